/* Formulas. */
#include "base/limits.h"
#include "lang/grammar.h"

typedef struct {
    const char *symbol;
    ClewOperator op;
    int precedence;
} Binary;

static const Binary binaries[] = {
    {"||", CLEW_OP_OR, 1},      {"&&", CLEW_OP_AND, 2},      {"==", CLEW_OP_EQUAL, 3},
    {"!=", CLEW_OP_UNEQUAL, 3}, {"<", CLEW_OP_LESS, 4},      {"<=", CLEW_OP_AT_MOST, 4},
    {">", CLEW_OP_GREATER, 4},  {">=", CLEW_OP_AT_LEAST, 4}, {"+", CLEW_OP_ADD, 5},
    {"-", CLEW_OP_SUBTRACT, 5}, {"*", CLEW_OP_MULTIPLY, 6},  {"/", CLEW_OP_DIVIDE, 6},
    {"%", CLEW_OP_MODULO, 6},
};

static ClewExpr *new_expr(ClewParser *parser, ClewExprKind kind, const ClewToken *first,
                          ClewExpr *const *args, guint n_args) {
    if (parser->error)
        return NULL;
    ClewArena *arena = &parser->statement->arena;
    ClewExpr *expr = clew_arena_new(arena, ClewExpr, 1);
    *expr =
        (ClewExpr){.kind = kind, .span = clew_parser_span_from(parser, first), .n_args = n_args};
    expr->args = clew_arena_copy(arena, args, n_args * sizeof(gpointer));
    for (guint i = 0; i < n_args; i++)
        expr->depth = MAX(expr->depth, args[i]->depth + 1);
    if (expr->depth > CLEW_MAX_FORMULA_DEPTH)
        return clew_parser_fail(parser, clew_parser_span(parser, parser->token - 1),
                                "this formula chains more than the limit of %d operations",
                                CLEW_MAX_FORMULA_DEPTH);
    return expr;
}

static ClewExpr *new_operation(ClewParser *parser, ClewOperator op, const ClewToken *first,
                               ClewExpr *const *operands, guint n_operands) {
    ClewExpr *expr = new_expr(parser, CLEW_EXPR_OPERATOR, first, operands, n_operands);
    if (expr)
        expr->op = op;
    return expr;
}

/* element := expr ['..' expr] */
static ClewExpr *parse_element(ClewParser *parser) {
    const ClewToken *first = parser->token;
    ClewExpr *low = clew_parse_expr(parser);
    if (!clew_parser_accept(parser, ".."))
        return low;
    ClewExpr *high = clew_parse_expr(parser);
    return new_expr(parser, CLEW_EXPR_RANGE, first, (ClewExpr *[]){low, high}, 2);
}

/* list := opener [item {',' item}] closer, with the opener already read */
static ClewExpr *parse_list(ClewParser *parser, ClewExprKind kind, const ClewToken *first,
                            ClewExpr *(*parse_item)(ClewParser *), const char *closer) {
    const ClewToken *opener = parser->token - 1;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (clew_parser_open(parser) && !clew_token_is(parser->token, closer)) {
        do
            g_ptr_array_add(items, parse_item(parser));
        while (clew_parser_accept(parser, ","));
    }
    clew_parser_close(parser, opener, closer);
    return new_expr(parser, kind, first, (ClewExpr **)items->pdata, items->len);
}

ClewExpr *clew_parse_bare_name(ClewParser *parser, const char *what) {
    ClewWord name;
    if (!clew_parser_expect_word(parser, what, &name))
        return NULL;
    ClewExpr *expr = new_expr(parser, CLEW_EXPR_UNBOUND, parser->token - 1, NULL, 0);
    if (expr)
        expr->name = name;
    return expr;
}

/* name := WORD ['(' [expr {',' expr}] ')'] */
static ClewExpr *parse_name(ClewParser *parser) {
    const ClewToken *first = parser->token;
    ClewExpr *bare = clew_parse_bare_name(parser, "a value");
    if (!bare || !clew_parser_accept_more(parser, "("))
        return bare;
    ClewExpr *call = parse_list(parser, CLEW_EXPR_UNBOUND, first, clew_parse_expr, ")");
    if (call) {
        call->name = bare->name;
        call->is_call = TRUE;
    }
    return call;
}

static ClewExpr *parse_enclosed(ClewParser *parser, const char *closer) {
    const ClewToken *opener = parser->token - 1;
    ClewExpr *expr = clew_parser_open(parser) ? clew_parse_expr(parser) : NULL;
    return clew_parser_close(parser, opener, closer) ? expr : NULL;
}

/* primary := LITERAL | name | '(' expr ')' | '{' [element {',' element}] '}' */
static ClewExpr *parse_primary(ClewParser *parser) {
    const ClewToken *first = parser->token;
    if (clew_parser_accept(parser, "("))
        return parse_enclosed(parser, ")");
    if (clew_parser_accept(parser, "{"))
        return parse_list(parser, CLEW_EXPR_SET, first, parse_element, "}");
    if (first->kind != CLEW_TOKEN_LITERAL)
        return parse_name(parser);
    parser->token++;
    ClewExpr *expr = new_expr(parser, CLEW_EXPR_CONSTANT, first, NULL, 0);
    if (expr)
        expr->value = first->value;
    return expr;
}

/* count := LITERAL | WORD | '(' expr ')'; in W^n (R), the parentheses are no call */
ClewExpr *clew_parse_count(ClewParser *parser) {
    if (parser->token->kind == CLEW_TOKEN_LITERAL || clew_token_is(parser->token, "("))
        return parse_primary(parser);
    return clew_parse_bare_name(parser, "a count such as 4, NPROCS or (NPROCS - 1)");
}

/* operand := primary {'[' expr ']'} */
ClewExpr *clew_parse_operand(ClewParser *parser) {
    const ClewToken *first = parser->token;
    ClewExpr *expr = parse_primary(parser);
    while (clew_parser_accept_more(parser, "[")) {
        ClewExpr *index = parse_enclosed(parser, "]");
        expr = new_expr(parser, CLEW_EXPR_INDEX, first, (ClewExpr *[]){expr, index}, 2);
    }
    return expr;
}

/* unary := {'-' | '!'} operand */
static ClewExpr *parse_unary(ClewParser *parser) {
    const ClewToken *first = parser->token;
    while (clew_parser_accept(parser, "-") || clew_parser_accept(parser, "!"))
        continue;
    const ClewToken *sign = parser->token;
    ClewExpr *expr = clew_parse_operand(parser);
    while (expr && sign > first) {
        sign--;
        expr = new_operation(parser, clew_token_is(sign, "-") ? CLEW_OP_NEGATE : CLEW_OP_NOT, sign,
                             &expr, 1);
    }
    return expr;
}

static const Binary *accept_binary(ClewParser *parser, int lowest_precedence) {
    for (gsize i = 0; i < G_N_ELEMENTS(binaries); i++)
        if (binaries[i].precedence >= lowest_precedence &&
            clew_parser_accept_more(parser, binaries[i].symbol))
            return &binaries[i];
    return NULL;
}

/* expr := unary {BINARY unary} */
static ClewExpr *parse_binary(ClewParser *parser, int lowest_precedence) {
    const ClewToken *first = parser->token;
    ClewExpr *left = parse_unary(parser);
    for (const Binary *binary; (binary = accept_binary(parser, lowest_precedence));) {
        ClewExpr *right = parse_binary(parser, binary->precedence + 1);
        left = new_operation(parser, binary->op, first, (ClewExpr *[]){left, right}, 2);
    }
    return left;
}

ClewExpr *clew_parse_expr(ClewParser *parser) {
    ClewExpr *expr = parse_binary(parser, 0);
    if (clew_parser_goes_on(parser) && clew_token_is(parser->token, "="))
        return clew_parser_fail(parser, clew_parser_span(parser, parser->token),
                                "'=' defines a name; compare with '=='");
    return expr;
}
