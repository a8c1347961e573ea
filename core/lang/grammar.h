/* What the parts of the parser share, private to this folder.
 * The first error sticks; after it, parsing functions return NULL or FALSE. */
#pragma once

#include "lang/lexer.h"
#include "lang/parser.h"

struct ClewParser {
    ClewSource *source;
    GArray *tokens;
    const ClewToken *token; /* the next one */
    GHashTable *definitions;
    ClewStatement *statement;
    GError *error;
    guint nesting;
    guint unfinished; /* above 0 where the statement cannot end, so line ends mean nothing */
};

static inline ClewSpan clew_parser_span(const ClewParser *parser, const ClewToken *token) {
    return (ClewSpan){parser->source, token->start, token->end};
}

/* From `first` to the last token read. */
static inline ClewSpan clew_parser_span_from(const ClewParser *parser, const ClewToken *first) {
    return (ClewSpan){parser->source, first->start, parser->token[-1].end};
}

/* Whether a token is that symbol, or that word in any letter case. */
gboolean clew_token_is(const ClewToken *token, const char *text);
gboolean clew_parser_accept(ClewParser *parser, const char *text);

/* Whether the next token can still belong to a statement that is complete without it. */
gboolean clew_parser_goes_on(const ClewParser *parser);
gboolean clew_parser_accept_more(ClewParser *parser, const char *text);

gboolean clew_parser_expect(ClewParser *parser, const char *text);
gboolean clew_parser_expect_word(ClewParser *parser, const char *what, ClewWord *word);

/* Between these two, the nesting is one deeper. A missing closer names its opener. */
gboolean clew_parser_open(ClewParser *parser);
gboolean clew_parser_close(ClewParser *parser, const ClewToken *opener, const char *closer);

/* These return NULL. */
gpointer clew_parser_fail(ClewParser *parser, ClewSpan span, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
gpointer clew_parser_expected(ClewParser *parser, const char *what);

gboolean clew_parser_at_statement(const ClewParser *parser);
ClewExpr *clew_parse_expr(ClewParser *parser);
ClewExpr *clew_parse_operand(ClewParser *parser);
ClewExpr *clew_parse_count(ClewParser *parser);
ClewExpr *clew_parse_bare_name(ClewParser *parser, const char *what);
ClewPattern *clew_parse_pattern(ClewParser *parser);
ClewPattern *clew_parse_filter(ClewParser *parser);

/* Whether the tokens from `token` on are a pt-chain, by the first that tells. */
gboolean clew_starts_ptchain(const ClewParser *parser, const ClewToken *token);

/* Refuses the parts that belong to the other level. */
gboolean clew_check_pattern_level(ClewParser *parser, const ClewPattern *pattern, gboolean chain);
