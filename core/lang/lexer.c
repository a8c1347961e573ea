#include "lang/lexer.h"

#include "base/text.h"

#include <string.h>

#define OPENING_QUOTE "\u201c"
#define CLOSING_QUOTE "\u201d"

static gboolean is_word_character(gunichar c) {
    return c == '_' || g_unichar_isalnum(c);
}

static const char *skip_word(const char *c) {
    while (is_word_character(g_utf8_get_char(c)))
        c = g_utf8_next_char(c);
    return c;
}

/* Skips blanks, comments and prompts, but stops at a comment that is never closed. */
static const char *skip_space(const char *c, gboolean *starts_line) {
    for (;;) {
        const char *comment_end = g_str_has_prefix(c, "(*") ? strstr(c + 2, "*)") : NULL;
        if (comment_end) {
            *starts_line |= memchr(c, '\n', (gsize)(comment_end - c)) != NULL;
            c = comment_end + 2;
        } else if (*c == '#') {
            c += strcspn(c, "\n");
        } else if (*starts_line && *c == '?' && (g_ascii_isspace(c[1]) || !c[1])) {
            c++;
        } else if (g_ascii_isspace(*c) || g_unichar_isspace(g_utf8_get_char(c))) {
            *starts_line |= *c == '\n';
            c = g_utf8_next_char(c);
        } else {
            return c;
        }
    }
}

static const char *reject(ClewToken *token, const char *reason, const char *end) {
    token->kind = CLEW_TOKEN_BAD;
    token->text = reason;
    return end;
}

static const char *take_word(const char *start, const char *end, ClewToken *token) {
    g_autofree char *word = g_strndup(start, (gsize)(end - start));
    token->kind = CLEW_TOKEN_WORD;
    token->text = clew_intern_string(word);
    return end;
}

static const char *skip_digits(const char *c) {
    return c + strspn(c, "0123456789");
}

static const char *read_number(const char *start, ClewToken *token) {
    const char *whole_end = skip_digits(start);
    const char *c = whole_end;
    if (*c == '.' && g_ascii_isdigit(c[1]))
        c = skip_digits(c + 1);
    if (*c == 'e' || *c == 'E') {
        const char *exponent = c + 1 + (c[1] == '+' || c[1] == '-');
        c = g_ascii_isdigit(*exponent) ? skip_digits(exponent) : c;
    }
    if (skip_word(c) != c)
        return reject(token, "this is neither a number nor a name", skip_word(c));
    g_autofree char *text = g_strndup(start, (gsize)(c - start));
    token->kind = CLEW_TOKEN_LITERAL;
    token->value = clew_value_parse_number(text);
    if (token->value.kind != (c == whole_end ? CLEW_INT : CLEW_REAL))
        return reject(token, "this number is too large", c);
    return c;
}

static const char *read_string(const char *start, ClewToken *token) {
    const char *closer = *start == '"' ? "\"" : CLOSING_QUOTE;
    g_autoptr(GString) text = g_string_new(NULL);
    const char *c = g_utf8_next_char(start);
    for (; !g_str_has_prefix(c, closer); c++) {
        if (!*c || *c == '\n')
            return reject(token, "this string is not closed on its line", c);
        if (*c == '\\' && (c[1] == '"' || c[1] == '\\'))
            c++;
        g_string_append_c(text, *c);
    }
    token->kind = CLEW_TOKEN_LITERAL;
    token->value = clew_string(clew_intern(text->str));
    return c + strlen(closer);
}

/* The backquotes stay part of the name, which keeps it apart from every keyword. */
static const char *read_quoted_name(const char *start, ClewToken *token) {
    const char *closer = start + 1 + strcspn(start + 1, "`\n");
    if (*closer != '`')
        return reject(token, "this name in backquotes is not closed on its line", closer);
    return take_word(start, closer + 1, token);
}

static const char *read_symbol(const char *start, ClewToken *token) {
    /* Longer symbols come before those they start with. */
    static const char *const symbols[] = {
        "..", "<:", ":>", "|[", "==", "!=", "<=", ">=", "&&", "||", "(", ")", "[", "]", "{", "}",
        "<",  ">",  "+",  "-",  "*",  "/",  "%",  "^",  "?",  "@",  "|", "!", "=", ":", ";", ",",
    };
    token->kind = CLEW_TOKEN_SYMBOL;
    if (g_str_has_prefix(start, "||[")) { /* between two brackets, as in |[a]||[b]| */
        token->text = "|";
        return start + 1;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (g_str_has_prefix(start, symbols[i])) {
            token->text = symbols[i];
            return start + strlen(symbols[i]);
        }
    }
    if (*start == '\'')
        return reject(token, "a string stands in double quotes", start + 1);
    return reject(token, "this character has no meaning here", g_utf8_next_char(start));
}

static const char *read_token(const char *start, ClewToken *token) {
    if (g_str_has_prefix(start, "(*")) {
        token->kind = CLEW_TOKEN_UNFINISHED;
        token->text = "this comment is never closed";
        return start + strlen(start);
    }
    if (g_ascii_isdigit(*start))
        return read_number(start, token);
    if (*start == '"' || g_str_has_prefix(start, OPENING_QUOTE))
        return read_string(start, token);
    if (*start == '`')
        return read_quoted_name(start, token);
    const char *end = skip_word(start);
    return end == start ? read_symbol(start, token) : take_word(start, end, token);
}

GArray *clew_tokenize(const ClewSource *source) {
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(ClewToken));
    const char *c = source->text;
    for (;;) {
        ClewToken token = {.starts_line = tokens->len == 0, .text = ""};
        const char *start = skip_space(c, &token.starts_line);
        if (*start)
            c = read_token(start, &token);
        else
            start = c; /* so that "the text ends too soon" points just after the last token */
        token.start = (guint32)(start - source->text);
        token.end = (guint32)(c - source->text);
        g_array_append_val(tokens, token);
        if (token.kind == CLEW_TOKEN_END)
            return tokens;
    }
}
