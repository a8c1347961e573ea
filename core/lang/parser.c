#include "base/limits.h"
#include "base/text.h"
#include "lang/grammar.h"
#include "lang/slips.h"

ClewParser *clew_parser_new(const ClewSource *source) {
    ClewParser *parser = g_new0(ClewParser, 1);
    parser->source = clew_source_ref(source);
    parser->tokens = clew_tokenize(source);
    parser->token = &g_array_index(parser->tokens, ClewToken, 0);
    return parser;
}

void clew_parser_free(ClewParser *parser) {
    clew_source_unref(parser->source);
    g_array_unref(parser->tokens);
    g_free(parser);
}

gboolean clew_parser_has_more(ClewParser *parser) {
    while (clew_parser_accept(parser, ";"))
        continue;
    return parser->token->kind != CLEW_TOKEN_END;
}

guint32 clew_parser_offset(const ClewParser *parser) {
    return parser->token->start;
}

gboolean clew_token_is(const ClewToken *token, const char *text) {
    return (token->kind == CLEW_TOKEN_WORD || token->kind == CLEW_TOKEN_SYMBOL) &&
           g_ascii_strcasecmp(token->text, text) == 0;
}

gboolean clew_parser_accept(ClewParser *parser, const char *text) {
    if (parser->error || !clew_token_is(parser->token, text))
        return FALSE;
    parser->token++;
    return TRUE;
}

gboolean clew_parser_goes_on(const ClewParser *parser) {
    return !parser->error && (parser->unfinished > 0 || !parser->token->starts_line);
}

gboolean clew_parser_accept_more(ClewParser *parser, const char *text) {
    return clew_parser_goes_on(parser) && clew_parser_accept(parser, text);
}

gpointer clew_parser_fail(ClewParser *parser, ClewSpan span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!parser->error)
        clew_fail_at(&parser->error, span, CLEW_ERROR_SCRIPT, "%s", message);
    return NULL;
}

gpointer clew_parser_expected(ClewParser *parser, const char *what) {
    const ClewToken *token = parser->token;
    ClewSpan span = clew_parser_span(parser, token);
    if (parser->error)
        return NULL;
    if (token->kind == CLEW_TOKEN_END) {
        clew_fail_at(&parser->error, span, CLEW_ERROR_INCOMPLETE,
                     "expected %s, but the text ends here", what);
    } else if (token->kind == CLEW_TOKEN_UNFINISHED || token->kind == CLEW_TOKEN_BAD) {
        clew_fail_at(&parser->error, span,
                     token->kind == CLEW_TOKEN_BAD ? CLEW_ERROR_SCRIPT : CLEW_ERROR_INCOMPLETE,
                     "%s", token->text);
    } else {
        g_autoptr(GString) found = g_string_new(NULL);
        clew_span_append(found, span);
        clew_shorten(found, 0, 40);
        g_autofree char *hint = clew_slip_hint(found->str, CLEW_SLIP_IN_FORMULA);
        clew_parser_fail(parser, span, "expected %s, but found '%s'%s", what, found->str,
                         hint ? hint : "");
    }
    return NULL;
}

gboolean clew_parser_expect(ClewParser *parser, const char *text) {
    if (clew_parser_accept(parser, text))
        return TRUE;
    g_autofree char *quoted = g_strdup_printf("'%s'", text);
    clew_parser_expected(parser, quoted);
    return FALSE;
}

gboolean clew_parser_expect_word(ClewParser *parser, const char *what, ClewWord *word) {
    if (parser->error || parser->token->kind != CLEW_TOKEN_WORD) {
        clew_parser_expected(parser, what);
        return FALSE;
    }
    *word = (ClewWord){clew_intern(parser->token->text), clew_parser_span(parser, parser->token)};
    parser->token++;
    return TRUE;
}

gboolean clew_parser_open(ClewParser *parser) {
    parser->unfinished++;
    if (++parser->nesting > CLEW_MAX_NESTING)
        clew_parser_fail(parser, clew_parser_span(parser, parser->token - 1),
                         "this is nested deeper than the limit of %d", CLEW_MAX_NESTING);
    return !parser->error;
}

gboolean clew_parser_close(ClewParser *parser, const ClewToken *opener, const char *closer) {
    parser->unfinished--;
    parser->nesting--;
    if (parser->error || clew_parser_accept(parser, closer))
        return !parser->error;
    guint line;
    guint column;
    clew_span_locate(clew_parser_span(parser, opener), &line, &column);
    g_autofree char *what =
        g_strdup_printf("'%s' to close the '%s' at %u:%u", closer, opener->text, line, column);
    clew_parser_expected(parser, what);
    return FALSE;
}
