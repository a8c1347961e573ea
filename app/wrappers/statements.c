#include "statements.h"

#include <glib.h>
#include <string.h>

static gboolean is_word_byte(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || c & 0x80;
}

static gboolean starts_with_word(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0 && !is_word_byte(text[strlen(word)]);
}

const char *clew_skip_blanks(const char *text) {
    for (;; text += strcspn(text, "\n")) {
        text += strspn(text, " \t\r\n\f\v");
        if (*text != '#' || starts_with_word(text + 1, "pragma"))
            return text;
    }
}

static const char *skip_quoted(const char *text) {
    char quote = *text++;
    while (*text && *text != quote)
        text += *text == '\\' && text[1] ? 2 : 1;
    return text + (*text != '\0');
}

static const char *skip_raw_string(const char *text) {
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)strcspn(text + 1, "("), text + 1);
    const char *end = strstr(text, closing);
    return end ? end + strlen(closing) : text + 1;
}

static const char *skip_token(const char *text) {
    if (*text == '"' || *text == '\'')
        return skip_quoted(text);
    if (!is_word_byte(*text))
        return text + (*text == '#' ? strcspn(text, "\n") : *text != '\0');
    gboolean is_number = g_ascii_isdigit(*text);
    while (is_word_byte(*text) || (is_number && *text == '\''))
        text++;
    return text[-1] == 'R' && *text == '"' ? skip_raw_string(text) : text;
}

const char *clew_skip_group(const char *text) {
    int depth = 0;
    do {
        text = clew_skip_blanks(text);
        depth += (*text == '(' || *text == '[' || *text == '{') -
                 (*text == ')' || *text == ']' || *text == '}');
        text = skip_token(text);
    } while (depth > 0 && *text);
    return text;
}

/* Past the next bracket's group, or the next semicolon, outside other brackets. */
static const char *skip_through(const char *text, char first) {
    while (*(text = clew_skip_blanks(text)) && *text != first)
        text = clew_skip_group(text);
    return clew_skip_group(text);
}

const char *clew_skip_statement(const char *text) {
    text = clew_skip_blanks(text);
    if (*text == '{')
        return clew_skip_group(text);
    if (*text == '#')
        return clew_skip_statement(skip_token(text));
    if (starts_with_word(text, "for") || starts_with_word(text, "while") ||
        starts_with_word(text, "switch"))
        return clew_skip_statement(skip_through(text, '('));
    if (starts_with_word(text, "do"))
        return skip_through(clew_skip_statement(skip_token(text)), ';');
    if (starts_with_word(text, "if")) {
        text = clew_skip_statement(skip_through(text, '('));
        return starts_with_word(clew_skip_blanks(text), "else")
                   ? clew_skip_statement(clew_skip_group(text))
                   : text;
    }
    if (!starts_with_word(text, "try"))
        return skip_through(text, ';');
    do
        text = skip_through(text, '{');
    while (starts_with_word(clew_skip_blanks(text), "catch"));
    return text;
}
