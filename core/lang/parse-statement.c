/* Statements. */
#include "base/suggestion.h"
#include "lang/grammar.h"

typedef struct {
    const char *keyword;
    ClewStatementKind kind;
    void (*parse)(ClewParser *parser, ClewStatement *statement);
} Form;

static gboolean expect_new_name(ClewParser *parser, ClewWord *name) {
    if (!clew_parser_expect_word(parser, "a name", name))
        return FALSE;
    if (clew_event_class_is_reserved(clew_word_text(*name)))
        clew_parser_fail(parser, name->span, "'%s' is an event type and cannot be redefined",
                         clew_word_text(*name));
    return !parser->error;
}

static gboolean expect_definition(ClewParser *parser, ClewStatement *statement) {
    return expect_new_name(parser, &statement->name) && clew_parser_expect(parser, "=");
}

/* Returns whether the first of the two came. */
static gboolean expect_either(ClewParser *parser, const char *first, const char *second) {
    if (clew_parser_accept(parser, first))
        return TRUE;
    g_autofree char *what = g_strdup_printf("'%s' or '%s'", first, second);
    if (!clew_parser_accept(parser, second))
        clew_parser_expected(parser, what);
    return FALSE;
}

/* These keywords continue a statement from the start of a line, unless they are being defined. */
static gboolean accept_clause(ClewParser *parser, const char *keyword) {
    return clew_token_is(parser->token, keyword) && !clew_token_is(parser->token + 1, "=") &&
           clew_parser_accept(parser, keyword);
}

static void parse_optional_filter(ClewParser *parser, ClewStatement *statement) {
    if (accept_clause(parser, "wrt"))
        statement->filter = clew_parse_filter(parser);
}

static void parse_file(ClewParser *parser, ClewStatement *statement) {
    const ClewToken *token = parser->token;
    if (token->kind != CLEW_TOKEN_LITERAL || token->value.kind != CLEW_STRING) {
        clew_parser_expected(parser, "a file name in double quotes");
        return;
    }
    statement->file = (ClewWord){token->value.string, clew_parser_span(parser, token)};
    parser->token++;
}

/* words := [WORD {',' WORD}] closer, with the opener already read */
static void parse_words(ClewParser *parser, ClewStatement *statement, const char *closer) {
    const ClewToken *opener = parser->token - 1;
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(ClewWord));
    if (clew_parser_open(parser) && !clew_token_is(parser->token, closer)) {
        ClewWord word;
        while (clew_parser_expect_word(parser, "a name", &word)) {
            g_array_append_val(words, word);
            if (!clew_parser_accept(parser, ","))
                break;
        }
    }
    clew_parser_close(parser, opener, closer);
    statement->words =
        clew_arena_copy(&statement->arena, words->data, words->len * sizeof(ClewWord));
    statement->n_words = words->len;
}

/* ('set' | 'tag') NAME '=' expr */
static void parse_value(ClewParser *parser, ClewStatement *statement) {
    if (expect_definition(parser, statement))
        statement->expr = clew_parse_expr(parser);
}

static ClewPattern *parse_unfinished_chain(ClewParser *parser) {
    parser->unfinished++;
    ClewPattern *chain = clew_parse_pattern(parser);
    parser->unfinished--;
    return clew_check_pattern_level(parser, chain, TRUE) ? chain : NULL;
}

/* binding := ('onall' | 'onsome') operand */
static void parse_binding(ClewParser *parser, ClewStatement *statement) {
    statement->kind = CLEW_STATEMENT_PCHAIN;
    statement->on_all = expect_either(parser, "onall", "onsome");
    statement->expr = clew_parse_operand(parser);
}

static gboolean at_binding(const ClewParser *parser) {
    return clew_token_is(parser->token, "onall") || clew_token_is(parser->token, "onsome");
}

/* body := pattern [binding] ['wrt' filter] */
static void parse_body(ClewParser *parser, ClewStatement *statement, gboolean may_bind) {
    statement->pattern = clew_parse_pattern(parser);
    gboolean is_chain = statement->kind == CLEW_STATEMENT_CHAIN;
    if (!clew_check_pattern_level(parser, statement->pattern, is_chain))
        return;
    if (is_chain && may_bind && at_binding(parser))
        parse_binding(parser, statement);
    else if (is_chain && at_binding(parser))
        clew_parser_fail(parser, clew_parser_span(parser, parser->token),
                         "a chain with '%s' is a p-chain; define it with 'pch'",
                         parser->token->text);
    parse_optional_filter(parser, statement);
}

/* ('ch' | 'ptch' | 'match') NAME '=' body */
static void parse_named_pattern(ClewParser *parser, ClewStatement *statement) {
    if (expect_definition(parser, statement))
        parse_body(parser, statement, FALSE);
}

/* 'pch' NAME '=' pattern binding ['wrt' filter] */
static void parse_pchain(ClewParser *parser, ClewStatement *statement) {
    if (!expect_definition(parser, statement))
        return;
    statement->pattern = parse_unfinished_chain(parser);
    parse_binding(parser, statement);
    parse_optional_filter(parser, statement);
}

static gboolean at_set(const ClewParser *parser) {
    const ClewToken *token = parser->token;
    if (token->kind != CLEW_TOKEN_WORD)
        return clew_token_is(token, "{");
    const ClewStatement *definition =
        clew_find_definition(parser->definitions, clew_intern(token->text));
    if (clew_token_is(token + 1, ":"))
        return FALSE;
    return definition ? definition->kind == CLEW_STATEMENT_SET : clew_token_is(token, "PROCS");
}

/* NAME '=' ('match' body | expr | body): the level follows from what comes first */
static void parse_bare_definition(ClewParser *parser, ClewStatement *statement) {
    if (!expect_definition(parser, statement))
        return;
    if (clew_parser_accept(parser, "match"))
        statement->kind = CLEW_STATEMENT_MATCH;
    else if (clew_starts_ptchain(parser, parser->token))
        statement->kind = CLEW_STATEMENT_PTCHAIN;
    else
        statement->kind = at_set(parser) ? CLEW_STATEMENT_SET : CLEW_STATEMENT_CHAIN;
    if (statement->kind == CLEW_STATEMENT_SET)
        statement->expr = clew_parse_expr(parser);
    else
        parse_body(parser, statement, TRUE);
}

/* 'matchchain' pattern 'on' expr ['wrt' filter] */
static void parse_matchchain(ClewParser *parser, ClewStatement *statement) {
    statement->pattern = parse_unfinished_chain(parser);
    if (clew_parser_expect(parser, "on"))
        statement->expr = clew_parse_expr(parser);
    parse_optional_filter(parser, statement);
}

/* ('restore' | 'help') [NAME] */
static void parse_optional_name(ClewParser *parser, ClewStatement *statement) {
    if (clew_parser_goes_on(parser) && parser->token->kind == CLEW_TOKEN_WORD)
        clew_parser_expect_word(parser, "a name", &statement->name);
}

/* 'drop' NAME */
static void parse_drop(ClewParser *parser, ClewStatement *statement) {
    clew_parser_expect_word(parser, "an attribute", &statement->name);
}

/* cut := ('before' | 'after') expr */
static void parse_cut(ClewParser *parser, ClewStatement *statement) {
    statement->before = expect_either(parser, "before", "after");
    statement->expr = clew_parse_expr(parser);
}

/* range := ('seconds' | 'ticks') expr 'to' expr ['on' expr] */
static void parse_range(ClewParser *parser, ClewStatement *statement) {
    statement->in_seconds = expect_either(parser, "seconds", "ticks");
    statement->expr = clew_parse_expr(parser);
    if (clew_parser_expect(parser, "to"))
        statement->until = clew_parse_expr(parser);
    if (accept_clause(parser, "on"))
        statement->ranks = clew_parse_expr(parser);
}

/* 'cursor' ('reset' | range | ('left' | 'right') cut) */
static void parse_cursor(ClewParser *parser, ClewStatement *statement) {
    if (clew_parser_accept(parser, "reset"))
        return;
    if (clew_token_is(parser->token, "seconds") || clew_token_is(parser->token, "ticks")) {
        parse_range(parser, statement);
        return;
    }
    statement->left = expect_either(parser, "left", "right");
    parse_cut(parser, statement);
}

/* ('print' | 'assert') expr */
static void parse_formula(ClewParser *parser, ClewStatement *statement) {
    statement->expr = clew_parse_expr(parser);
}

/* 'show' attribute '(' NAME ')' 'wrt' NAME ['as' STYLE] ['to' FILE] */
static void parse_show(ClewParser *parser, ClewStatement *statement) {
    statement->kind = CLEW_STATEMENT_SHOW;
    statement->expr = clew_parse_bare_name(parser, "an attribute");
    if (!clew_parser_expect(parser, "(") ||
        !clew_parser_expect_word(parser, "a node name", &statement->each) ||
        !clew_parser_expect(parser, ")") || !clew_parser_expect(parser, "wrt") ||
        !clew_parser_expect_word(parser, "a node name", &statement->wrt))
        return;
    if (accept_clause(parser, "as"))
        clew_parser_expect_word(parser, "a plot style", &statement->style);
    if (accept_clause(parser, "to"))
        parse_file(parser, statement);
}

/* action := 'compute' NAME '=' expr | 'print' expr | 'assert' expr
 *         | 'create' 'partition' NAME 'wrt' attribute */
static void parse_action(ClewParser *parser, ClewStatement *statement) {
    if (clew_parser_accept(parser, "compute")) {
        statement->kind = CLEW_STATEMENT_COMPUTE;
        parse_value(parser, statement);
    } else if (clew_parser_accept(parser, "print") || clew_parser_accept(parser, "assert")) {
        gboolean prints = clew_token_is(parser->token - 1, "print");
        statement->kind = prints ? CLEW_STATEMENT_PRINT : CLEW_STATEMENT_ASSERT;
        parse_formula(parser, statement);
    } else if (clew_parser_accept(parser, "create")) {
        statement->kind = CLEW_STATEMENT_PARTITION;
        if (clew_parser_expect(parser, "partition") && expect_new_name(parser, &statement->name) &&
            clew_parser_expect(parser, "wrt"))
            statement->expr = clew_parse_bare_name(parser, "an attribute");
    } else {
        clew_parser_expected(parser, "'compute', 'print', 'assert' or 'create partition'");
    }
}

/* 'with' operand (show | 'foreach' NAME action) */
static void parse_with(ClewParser *parser, ClewStatement *statement) {
    statement->scope = clew_parse_operand(parser);
    if (!expect_either(parser, "foreach", "show"))
        parse_show(parser, statement);
    else if (clew_parser_expect_word(parser, "a node name", &statement->each))
        parse_action(parser, statement);
}

/* 'view' operand 'through' 'partition' NAME */
static void parse_view(ClewParser *parser, ClewStatement *statement) {
    statement->scope = clew_parse_operand(parser);
    if (clew_parser_expect(parser, "through") && clew_parser_expect(parser, "partition"))
        clew_parser_expect_word(parser, "a partition", &statement->name);
}

/* 'def' NAME ['(' words] '=' expr */
static void parse_def(ClewParser *parser, ClewStatement *statement) {
    if (!expect_new_name(parser, &statement->name))
        return;
    if (clew_parser_accept(parser, "("))
        parse_words(parser, statement, ")");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < statement->n_words; i++)
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(statement->words[i].text)))
            clew_parser_fail(parser, statement->words[i].span, "two parameters are named '%s'",
                             clew_word_text(statement->words[i]));
    if (clew_parser_expect(parser, "="))
        statement->expr = clew_parse_expr(parser);
}

/* SUMMARY '(' expr ['wrt' '{' words] ')' */
static void parse_summary(ClewParser *parser, ClewStatement *statement) {
    const ClewToken *opener = parser->token;
    if (!clew_parser_expect(parser, "(") || !clew_parser_open(parser))
        return;
    statement->expr = clew_parse_expr(parser);
    if (clew_parser_accept(parser, "wrt") && clew_parser_expect(parser, "{"))
        parse_words(parser, statement, "}");
    clew_parser_close(parser, opener, ")");
}

static const Form forms[] = {
    {"set", CLEW_STATEMENT_SET, parse_value},
    {"tag", CLEW_STATEMENT_TAG, parse_value},
    {"ch", CLEW_STATEMENT_CHAIN, parse_named_pattern},
    {"pch", CLEW_STATEMENT_PCHAIN, parse_pchain},
    {"ptch", CLEW_STATEMENT_PTCHAIN, parse_named_pattern},
    {"def", CLEW_STATEMENT_DEF, parse_def},
    {"match", CLEW_STATEMENT_MATCH, parse_named_pattern},
    {"matchchain", CLEW_STATEMENT_MATCHCHAIN, parse_matchchain},
    {"restore", CLEW_STATEMENT_RESTORE, parse_optional_name},
    {"cursor", CLEW_STATEMENT_CURSOR, parse_cursor},
    {"break", CLEW_STATEMENT_BREAK, parse_cut},
    {"with", CLEW_STATEMENT_PRINT, parse_with},
    {"drop", CLEW_STATEMENT_DROP, parse_drop},
    {"print", CLEW_STATEMENT_PRINT, parse_formula},
    {"assert", CLEW_STATEMENT_ASSERT, parse_formula},
    {"view", CLEW_STATEMENT_VIEW, parse_view},
    {"destinations", CLEW_STATEMENT_DESTINATIONS, parse_summary},
    {"sources", CLEW_STATEMENT_SOURCES, parse_summary},
    {"owners", CLEW_STATEMENT_OWNERS, parse_summary},
    {"eventtypes", CLEW_STATEMENT_EVENTTYPES, parse_summary},
    {"include", CLEW_STATEMENT_INCLUDE, parse_file},
    {"help", CLEW_STATEMENT_HELP, parse_optional_name},
};

static const Form *find_form(const ClewToken *token) {
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (clew_token_is(token, forms[i].keyword))
            return &forms[i];
    return NULL;
}

static gboolean at_bare_definition(const ClewToken *token) {
    return token->kind == CLEW_TOKEN_WORD && clew_token_is(token + 1, "=");
}

gboolean clew_parser_at_statement(const ClewParser *parser) {
    const ClewToken *token = parser->token;
    if (!token->starts_line || token->kind != CLEW_TOKEN_WORD || clew_token_is(token + 1, ":"))
        return FALSE;
    return at_bare_definition(token) ||
           (find_form(token) &&
            !clew_find_definition(parser->definitions, clew_intern(token->text)));
}

static void refuse_statement(ClewParser *parser) {
    const ClewToken *token = parser->token;
    ClewSpan span = clew_parser_span(parser, token);
    if (token->kind != CLEW_TOKEN_WORD) {
        clew_parser_expected(parser, "a statement");
    } else if (clew_token_is(token, "compute") || clew_token_is(token, "foreach")) {
        clew_parser_fail(parser, span, "write this as 'with X foreach Y compute NAME = EXPR'");
    } else if (clew_token_is(token, "show")) {
        clew_parser_fail(parser, span, "write this as 'with X show ATTR(Y) wrt Z'");
    } else {
        ClewSuggestion suggestion = {.wanted = token->text};
        for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
            clew_suggestion_offer(&suggestion, forms[i].keyword);
        g_autofree char *hint = clew_suggestion_format(&suggestion);
        clew_parser_fail(parser, span, "unknown statement '%s'%s", token->text,
                         *hint ? hint : "; 'help' lists them, and 'print' shows a value");
    }
}

static void parse_statement(ClewParser *parser, ClewStatement *statement) {
    const Form *form = find_form(parser->token);
    if (at_bare_definition(parser->token) && parser->token[2].kind == CLEW_TOKEN_LITERAL) {
        clew_parser_fail(parser, clew_parser_span(parser, parser->token + 2),
                         "this is no pattern; 'def %s = ...' names a value", parser->token->text);
    } else if (at_bare_definition(parser->token)) {
        parse_bare_definition(parser, statement);
    } else if (form) {
        parser->token++;
        statement->kind = form->kind;
        form->parse(parser, statement);
    } else {
        refuse_statement(parser);
    }
    const ClewToken *next = parser->token;
    if (next->kind != CLEW_TOKEN_END && !next->starts_line && !clew_token_is(next, ";"))
        clew_parser_expected(parser, "the end of the statement");
}

static void skip_rest_of_statement(ClewParser *parser, const ClewToken *first) {
    while (parser->token->kind != CLEW_TOKEN_END &&
           (parser->token == first ||
            !(clew_token_is(parser->token, ";") || parser->token->starts_line)))
        parser->token++;
}

static ClewStatement *read_next(ClewParser *parser, void (*parse)(ClewParser *, ClewStatement *),
                                GHashTable *definitions, GError **error) {
    g_autoptr(ClewStatement) statement = clew_statement_new(parser->source);
    const ClewToken *first = parser->token;
    parser->definitions = definitions;
    parser->statement = statement;
    parser->nesting = parser->unfinished = 0;
    parse(parser, statement);
    parser->statement = NULL;
    if (parser->error) {
        skip_rest_of_statement(parser, first);
        g_propagate_error(error, g_steal_pointer(&parser->error));
        return NULL;
    }
    statement->span = clew_parser_span_from(parser, first);
    return g_steal_pointer(&statement);
}

ClewStatement *clew_parser_next(ClewParser *parser, GHashTable *definitions, GError **error) {
    return read_next(parser, parse_statement, definitions, error);
}

static void parse_lone_formula(ClewParser *parser, ClewStatement *statement) {
    statement->kind = CLEW_STATEMENT_PRINT;
    parser->unfinished++;
    parse_formula(parser, statement);
    if (parser->token->kind != CLEW_TOKEN_END)
        clew_parser_expected(parser, "the end of the formula");
}

ClewStatement *clew_parse_lone_formula(const ClewSource *source, GHashTable *definitions,
                                       GError **error) {
    g_autoptr(ClewParser) parser = clew_parser_new(source);
    return read_next(parser, parse_lone_formula, definitions, error);
}
