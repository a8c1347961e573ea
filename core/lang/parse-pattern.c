/* Chains and pt-chains. They share one grammar, and a later check keeps the levels apart. */
#include "base/limits.h"
#include "base/suggestion.h"
#include "lang/grammar.h"
#include "lang/slips.h"

static void count_part(ClewPattern *pattern, const ClewPattern *part) {
    pattern->holds |= part->holds;
    pattern->size = MIN(pattern->size + part->size, CLEW_MAX_PATTERN_SIZE + 1);
    pattern->depth = MAX(pattern->depth, part->depth + 1);
}

static ClewPattern *check_limits(ClewParser *parser, ClewPattern *pattern) {
    if (pattern->depth > CLEW_MAX_PATTERN_DEPTH)
        return clew_parser_fail(parser, pattern->span,
                                "with its names written out, this is nested deeper than the "
                                "limit of %d",
                                CLEW_MAX_PATTERN_DEPTH);
    if (pattern->size > CLEW_MAX_PATTERN_SIZE)
        return clew_parser_fail(parser, pattern->span,
                                "with its names written out, this has more than the limit of %d "
                                "parts",
                                CLEW_MAX_PATTERN_SIZE);
    return pattern;
}

static ClewPattern *new_pattern(ClewParser *parser, ClewPatternKind kind, const ClewToken *first,
                                ClewPattern *const *parts, guint n_parts) {
    if (parser->error)
        return NULL;
    ClewArena *arena = &parser->statement->arena;
    ClewPattern *pattern = clew_arena_new(arena, ClewPattern, 1);
    *pattern = (ClewPattern){
        .kind = kind, .span = clew_parser_span_from(parser, first), .n_parts = n_parts, .size = 1};
    pattern->parts = clew_arena_copy(arena, parts, n_parts * sizeof(gpointer));
    if (kind == CLEW_PATTERN_FOLLOW || kind == CLEW_PATTERN_RETURN)
        pattern->holds = kind == CLEW_PATTERN_FOLLOW ? CLEW_HOLDS_FOLLOW : CLEW_HOLDS_RETURN;
    for (guint i = 0; i < n_parts; i++)
        count_part(pattern, parts[i]);
    return check_limits(parser, pattern);
}

static ClewPattern *combine(ClewParser *parser, ClewPatternKind kind, const ClewToken *first,
                            const GPtrArray *parts) {
    if (parts->len == 1 && !parser->error)
        return parts->pdata[0];
    return new_pattern(parser, kind, first, (ClewPattern **)parts->pdata, parts->len);
}

static const ClewStatement *definition_at(const ClewParser *parser, const ClewToken *token) {
    if (token->kind != CLEW_TOKEN_WORD)
        return NULL;
    return clew_find_definition(parser->definitions, clew_intern(token->text));
}

static gboolean is_one_of(const ClewToken *token, const char *const *texts) {
    for (; *texts; texts++)
        if (clew_token_is(token, *texts))
            return TRUE;
    return FALSE;
}

static gboolean starts_item(const ClewParser *parser, const ClewToken *token) {
    static const char *const openers[] = {"(", "<:", "<", "|[", "{", NULL};
    static const char *const keywords[] = {"onall", "onsome", "wrt", "on", NULL};
    if (token->kind != CLEW_TOKEN_WORD)
        return is_one_of(token, openers);
    const ClewStatement *definition = definition_at(parser, token);
    return !is_one_of(token, keywords) || clew_token_is(token + 1, ":") ||
           (definition && clew_statement_defines_pattern(definition));
}

gboolean clew_starts_ptchain(const ClewParser *parser, const ClewToken *token) {
    static const char *const starters[] = {"<", "|[", "FIND", "REMAINDER", "END", NULL};
    while (clew_token_is(token, "(") || clew_token_is(token, "{"))
        token++;
    const ClewStatement *definition = definition_at(parser, token);
    if (!definition)
        return is_one_of(token, starters) && !clew_token_is(token + 1, ":");
    return !clew_token_is(token + 1, ":") && (definition->kind == CLEW_STATEMENT_PCHAIN ||
                                              definition->kind == CLEW_STATEMENT_PTCHAIN);
}

/* event := TYPE ['[' expr ']'], with the type already read */
static ClewPattern *parse_event(ClewParser *parser, const ClewEventClass *event_class) {
    const ClewToken *first = parser->token - 1;
    ClewExpr *guard = NULL;
    if (clew_parser_accept_more(parser, "[")) {
        guard = clew_parser_open(parser) ? clew_parse_expr(parser) : NULL;
        clew_parser_close(parser, first + 1, "]");
    }
    ClewPattern *pattern = new_pattern(parser, CLEW_PATTERN_EVENT, first, NULL, 0);
    if (pattern) {
        pattern->event = *event_class;
        pattern->expr = guard;
    }
    return pattern;
}

static ClewPattern *refer_to(ClewParser *parser, const ClewStatement *definition) {
    const ClewToken *token = parser->token - 1;
    if (!clew_statement_defines_pattern(definition))
        return clew_parser_fail(parser, clew_parser_span(parser, token),
                                "'%s' is a %s, not a pattern", token->text,
                                clew_statement_kind_name(definition->kind));
    ClewPattern *pattern = new_pattern(parser, CLEW_PATTERN_NAMED, token, NULL, 0);
    if (!pattern)
        return NULL;
    pattern->definition = definition;
    pattern->holds = definition->filter ? CLEW_HOLDS_FILTER : 0;
    count_part(pattern, definition->pattern);
    clew_statement_use(parser->statement, definition);
    return check_limits(parser, pattern);
}

static ClewPattern *refuse_unknown(ClewParser *parser, ClewWord word) {
    static const char *const builtins[] = {"FIND",  "REMAINDER", "END", "ANY",
                                           "onall", "onsome",    "wrt"};
    ClewSuggestion suggestion = {.wanted = clew_word_text(word)};
    for (gsize i = 0; i < G_N_ELEMENTS(builtins); i++)
        clew_suggestion_offer(&suggestion, builtins[i]);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, parser->definitions);
    for (gpointer definition; g_hash_table_iter_next(&iter, NULL, &definition);)
        if (clew_statement_defines_pattern(definition))
            clew_suggestion_offer(&suggestion, clew_word_text(((ClewStatement *)definition)->name));
    g_autofree char *capitalised = g_strdup(suggestion.wanted);
    capitalised[0] = g_ascii_toupper(capitalised[0]);
    if (clew_event_class_parse(capitalised, &(ClewEventClass){0}))
        clew_suggestion_offer(&suggestion, capitalised);
    g_autofree char *hint = clew_slip_hint(suggestion.wanted, CLEW_SLIP_IN_PATTERN);
    if (!hint)
        hint = clew_suggestion_format(&suggestion);
    return clew_parser_fail(parser, word.span, "unknown pattern '%s'%s", suggestion.wanted, hint);
}

/* word := NAME | event | 'REMAINDER' | 'END' */
static ClewPattern *parse_word(ClewParser *parser, const char *what) {
    const ClewToken *token = parser->token;
    ClewWord word;
    if (!starts_item(parser, token))
        return clew_parser_expected(parser, what);
    if (!clew_parser_expect_word(parser, what, &word))
        return NULL;
    const ClewStatement *definition = definition_at(parser, token);
    ClewEventClass event_class;
    /* A set or a constant named F is of no use here, so it leaves the name to the events. */
    if (definition && (clew_statement_defines_pattern(definition) ||
                       !clew_event_class_parse(token->text, &event_class)))
        return refer_to(parser, definition);
    const char *type = clew_token_is(token, "any") ? "ANY" : token->text;
    if (clew_resolve_event_class(parser->definitions, type, &event_class))
        return parse_event(parser, &event_class);
    if (clew_token_is(token, "REMAINDER"))
        return new_pattern(parser, CLEW_PATTERN_REMAINDER, token, NULL, 0);
    if (clew_token_is(token, "END"))
        return new_pattern(parser, CLEW_PATTERN_END, token, NULL, 0);
    return refuse_unknown(parser, word);
}

static ClewPattern *parse_enclosed(ClewParser *parser, const char *closer) {
    const ClewToken *opener = parser->token - 1;
    ClewPattern *inner = clew_parser_open(parser) ? clew_parse_pattern(parser) : NULL;
    return clew_parser_close(parser, opener, closer) ? inner : NULL;
}

static ClewPattern *parse_bracket(ClewParser *parser, ClewBracket bracket, const char *closer) {
    const ClewToken *first = parser->token - 1;
    ClewPattern *inner = parse_enclosed(parser, closer);
    if (bracket == CLEW_BRACKET_PARALLELS)
        clew_parser_expect(parser, "|");
    ClewPattern *pattern = new_pattern(parser, CLEW_PATTERN_BRACKET, first, &inner, 1);
    if (pattern)
        pattern->bracket = bracket;
    return pattern;
}

/* plain := word | '(' pattern ')' | '<:' pattern ':>'
 *       | '<' pattern '>' | '|[' pattern ']|' | '{' pattern '}' */
static ClewPattern *parse_plain(ClewParser *parser) {
    const ClewToken *first = parser->token;
    if (clew_parser_accept(parser, "(")) {
        ClewPattern *inner = parse_enclosed(parser, ")");
        if (inner)
            inner->in_parentheses = TRUE;
        return inner;
    }
    if (clew_parser_accept(parser, "<:")) {
        ClewPattern *inner = parse_enclosed(parser, ":>");
        return new_pattern(parser, CLEW_PATTERN_RETURN, first, &inner, 1);
    }
    if (clew_parser_accept(parser, "<"))
        return parse_bracket(parser, CLEW_BRACKET_PRECEDES, ">");
    if (clew_parser_accept(parser, "|["))
        return parse_bracket(parser, CLEW_BRACKET_PARALLELS, "]");
    if (clew_parser_accept(parser, "{"))
        return parse_bracket(parser, CLEW_BRACKET_PLAIN, "}");
    return parse_word(parser, "a pattern");
}

/* item := ['FIND'] plain */
static ClewPattern *parse_item(ClewParser *parser) {
    const ClewToken *first = parser->token;
    if (definition_at(parser, first) || !clew_parser_accept(parser, "FIND"))
        return parse_plain(parser);
    ClewPattern *sought = parse_plain(parser);
    return new_pattern(parser, CLEW_PATTERN_FIND, first, &sought, 1);
}

static gboolean touches_previous(const ClewToken *token) {
    return token->start == token[-1].end;
}

static gboolean accept_repeat(ClewParser *parser, ClewRepeat *repeat) {
    const ClewToken *token = parser->token;
    if (clew_parser_accept_more(parser, "*")) {
        gboolean lazy = touches_previous(token + 1) && clew_parser_accept(parser, "?");
        *repeat = lazy ? CLEW_REPEAT_LAZY : CLEW_REPEAT_STAR;
    } else if (clew_parser_accept_more(parser, "?")) {
        *repeat = CLEW_REPEAT_OPTIONAL;
    } else if (clew_parser_accept_more(parser, "^")) {
        *repeat = CLEW_REPEAT_COUNTED;
    } else if (clew_token_is(token, "+") && touches_previous(token) &&
               !(touches_previous(token + 1) && starts_item(parser, token + 1)) &&
               clew_parser_accept(parser, "+")) {
        *repeat = CLEW_REPEAT_PLUS;
    }
    return parser->token != token;
}

/* repetition := item {'*' | '*?' | '+' | '?' | '^' count} */
static ClewPattern *parse_repetition(ClewParser *parser) {
    const ClewToken *first = parser->token;
    ClewPattern *pattern = parse_item(parser);
    for (ClewRepeat repeat = 0; accept_repeat(parser, &repeat);) {
        ClewExpr *count = repeat == CLEW_REPEAT_COUNTED ? clew_parse_count(parser) : NULL;
        pattern = new_pattern(parser, CLEW_PATTERN_REPEAT, first, &pattern, 1);
        if (pattern) {
            pattern->repeat = repeat;
            pattern->expr = count;
        }
    }
    return pattern;
}

/* labelled := {WORD ':'} repetition */
static ClewPattern *parse_labelled(ClewParser *parser) {
    const ClewToken *first = parser->token;
    while (parser->token->kind == CLEW_TOKEN_WORD && clew_token_is(parser->token + 1, ":"))
        parser->token += 2;
    const ClewToken *label = parser->token;
    ClewPattern *pattern = parse_repetition(parser);
    while (pattern && label > first) {
        label -= 2;
        if (clew_event_class_is_reserved(label->text))
            return clew_parser_fail(parser, clew_parser_span(parser, label),
                                    "'%s' is an event type and cannot be a label", label->text);
        pattern = new_pattern(parser, CLEW_PATTERN_LABEL, label, &pattern, 1);
        if (pattern) {
            pattern->label = clew_intern(label->text);
            clew_quarks_add(parser->statement->labels, pattern->label);
        }
    }
    return pattern;
}

static gboolean sequence_goes_on(const ClewParser *parser) {
    return clew_parser_goes_on(parser) && !clew_parser_at_statement(parser) &&
           (clew_token_is(parser->token, "@") || starts_item(parser, parser->token));
}

/* sequence := ['@'] labelled {['@'] labelled} */
static ClewPattern *parse_sequence(ClewParser *parser) {
    const ClewToken *first = parser->token;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    do {
        if (clew_parser_accept(parser, "@"))
            g_ptr_array_add(parts,
                            new_pattern(parser, CLEW_PATTERN_FOLLOW, parser->token - 1, NULL, 0));
        g_ptr_array_add(parts, parse_labelled(parser));
    } while (sequence_goes_on(parser));
    return combine(parser, CLEW_PATTERN_SEQUENCE, first, parts);
}

/* shuffle := sequence {'|' sequence} */
static ClewPattern *parse_shuffle(ClewParser *parser) {
    const ClewToken *first = parser->token;
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    do
        g_ptr_array_add(operands, parse_sequence(parser));
    while (clew_parser_accept_more(parser, "|"));
    for (guint i = 0; operands->len > 1 && i < operands->len && !parser->error; i++) {
        const ClewPattern *operand = operands->pdata[i];
        if (operand->holds & (CLEW_HOLDS_FOLLOW | CLEW_HOLDS_FILTER))
            clew_parser_fail(parser, operand->span, "an operand of a shuffle cannot hold %s",
                             operand->holds & CLEW_HOLDS_FOLLOW ? "'@'" : "a filter");
    }
    return combine(parser, CLEW_PATTERN_SHUFFLE, first, operands);
}

/* pattern := shuffle {'+' shuffle} */
ClewPattern *clew_parse_pattern(ClewParser *parser) {
    const ClewToken *first = parser->token;
    g_autoptr(GPtrArray) alternatives = g_ptr_array_new();
    do
        g_ptr_array_add(alternatives, parse_shuffle(parser));
    while (clew_parser_accept_more(parser, "+"));
    return combine(parser, CLEW_PATTERN_CHOICE, first, alternatives);
}

static ClewPattern *parse_filter_event(ClewParser *parser) {
    static const char what[] = "an event type such as W or R_7";
    ClewPattern *pattern = parse_word(parser, what);
    if (pattern && pattern->kind != CLEW_PATTERN_EVENT)
        return clew_parser_fail(parser, pattern->span, "expected %s; a filter lists only those",
                                what);
    return pattern;
}

/* filter := '{' [event {',' event}] '}' */
ClewPattern *clew_parse_filter(ClewParser *parser) {
    const ClewToken *first = parser->token;
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    if (!clew_parser_expect(parser, "{"))
        return NULL;
    if (clew_parser_open(parser) && !clew_token_is(parser->token, "}")) {
        do
            g_ptr_array_add(events, parse_filter_event(parser));
        while (clew_parser_accept(parser, ","));
    }
    clew_parser_close(parser, first, "}");
    return new_pattern(parser, CLEW_PATTERN_CHOICE, first, (ClewPattern **)events->pdata,
                       events->len);
}

static gboolean belongs_to_level(const ClewPattern *pattern, gboolean chain) {
    switch (pattern->kind) {
    case CLEW_PATTERN_NAMED:
        return (pattern->definition->kind == CLEW_STATEMENT_CHAIN) == chain;
    case CLEW_PATTERN_REPEAT:
    case CLEW_PATTERN_SEQUENCE:
    case CLEW_PATTERN_CHOICE:
        return TRUE;
    case CLEW_PATTERN_BRACKET:
    case CLEW_PATTERN_FIND:
    case CLEW_PATTERN_REMAINDER:
    case CLEW_PATTERN_END:
        return !chain;
    default:
        return chain;
    }
}

gboolean clew_check_pattern_level(ClewParser *parser, const ClewPattern *pattern, gboolean chain) {
    if (parser->error)
        return FALSE;
    if (!chain && pattern->kind == CLEW_PATTERN_REPEAT && pattern->repeat == CLEW_REPEAT_LAZY)
        clew_parser_fail(parser, pattern->span, "a pt-chain does not backtrack, so it has no '*?'");
    if (!belongs_to_level(pattern, chain)) {
        clew_parser_fail(parser, pattern->span, "%s",
                         chain ? "this belongs in a pt-chain or a match; a chain is made of events "
                                 "and other chains"
                               : "this belongs in a chain; bind it to ranks first, as in "
                                 "'pch p = W R onall PROCS', and use that name here");
        return FALSE;
    }
    for (guint i = 0; i < pattern->n_parts; i++)
        clew_check_pattern_level(parser, pattern->parts[i], chain);
    return !parser->error;
}
