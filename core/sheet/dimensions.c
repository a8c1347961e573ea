#include "sheet/dimensions.h"

#include "history/details/contents.h"
#include "sheet/builtins.h"

#include <stdlib.h>

/* Functions and attributes that use each other may double the work at every level. */
enum { MOST_STEPS = 20000, MOST_DEPTH = 200, MOST_POWER = 8 };

typedef enum {
    UNKNOWN,
    NOTHING, /* nil or 0, which goes with every unit */
    LITERAL, /* takes the unit of what it is added to, and may convert what it multiplies */
    MEASURE,
    INSTANT,
    SHARE,
    ID,
    BITS,
} Sort;

typedef struct {
    Sort sort;
    int seconds; /* the exponents of the two units */
    int bytes;
    double factor; /* the product of the literals that it was multiplied by */
} Dimension;

typedef struct {
    const ClewSheet *sheet;
    const ClewTree *tree;
    GPtrArray *open; /* the statements being looked into */
    guint n_steps;
    guint depth;
} Analysis;

static const Dimension unknown = {UNKNOWN};
static const Dimension nothing = {NOTHING};
static const Dimension of_unit[] = {
    [CLEW_UNIT_NONE] = {MEASURE, 0, 0, 1},
    [CLEW_UNIT_SECONDS] = {MEASURE, 1, 0, 1},
    [CLEW_UNIT_BYTES] = {MEASURE, 0, 1, 1},
    [CLEW_UNIT_BYTES_PER_SECOND] = {MEASURE, -1, 1, 1},
    [CLEW_UNIT_PER_SECOND] = {MEASURE, -1, 0, 1},
    [CLEW_UNIT_SHARE] = {SHARE, 0, 0, 1},
    [CLEW_UNIT_INSTANT] = {INSTANT, 1, 0, 1},
    [CLEW_UNIT_ID] = {ID, 0, 0, 1},
    [CLEW_UNIT_BITS] = {BITS, 0, 0, 1},
};

ClewUnit clew_field_unit(guint field) {
    static const ClewUnit units[CLEW_N_FIELDS] = {
        [CLEW_FIELD_PID] = CLEW_UNIT_ID,       [CLEW_FIELD_PEER] = CLEW_UNIT_ID,
        [CLEW_FIELD_TAG] = CLEW_UNIT_ID,       [CLEW_FIELD_THREAD] = CLEW_UNIT_ID,
        [CLEW_FIELD_BYTES] = CLEW_UNIT_BYTES,  [CLEW_FIELD_CAPACITY] = CLEW_UNIT_BYTES,
        [CLEW_FIELD_TIME] = CLEW_UNIT_INSTANT, [CLEW_FIELD_DURATION] = CLEW_UNIT_SECONDS,
        [CLEW_FIELD_WAIT] = CLEW_UNIT_SECONDS,
    };
    if (clew_field_is_bits(field))
        return CLEW_UNIT_BITS;
    return field < CLEW_N_FIELDS ? units[field] : CLEW_UNIT_NONE;
}

/* Of a frame's scalars, which are the program's own, only a few names have a fixed meaning. */
static Dimension of_stored(const ClewTree *tree, const ClewStoredAttribute *stored) {
    static const struct {
        const char *pattern;
        ClewUnit unit;
        gboolean may_be_scalar;
    } known[] = {
        {"wall_step", CLEW_UNIT_SECONDS, TRUE},
        {"*_bytes", CLEW_UNIT_BYTES, TRUE},
        {"step", CLEW_UNIT_ID, TRUE},
        {"mpi_rank", CLEW_UNIT_ID, TRUE},
        {"inclusive", CLEW_UNIT_SECONDS},
        {"exclusive", CLEW_UNIT_SECONDS},
        {"seconds", CLEW_UNIT_SECONDS},
        {"runtime", CLEW_UNIT_SECONDS},
        {"wait", CLEW_UNIT_SECONDS},
        {"time", CLEW_UNIT_INSTANT},
        {"bytes", CLEW_UNIT_BYTES},
        {"memory", CLEW_UNIT_BYTES},
        {"headroom", CLEW_UNIT_BYTES},
        {"share", CLEW_UNIT_SHARE},
        {"calls", CLEW_UNIT_NONE},
        {"timed", CLEW_UNIT_NONE},
        {"thread", CLEW_UNIT_ID},
        {"class", CLEW_UNIT_ID},
    };
    gboolean is_scalar = clew_stored_is_on(stored, CLEW_TIER_RANK) &&
                         clew_tree_name(tree, 0) == clew_quark_find(CLEW_PROFILE_TREE);
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        if ((known[i].may_be_scalar || !is_scalar) &&
            g_pattern_match_simple(known[i].pattern, clew_quark_text(stored->name)))
            return of_unit[known[i].unit];
    return unknown;
}

static double distance_from_one(double factor) {
    return fabs(log(fabs(factor)));
}

/* Of a value that is either of two, or their sum. */
static Dimension join(Dimension a, Dimension b) {
    if (a.sort > b.sort)
        return join(b, a);
    if (a.sort == UNKNOWN)
        return unknown;
    if (a.sort == NOTHING || (a.sort == LITERAL && b.sort != LITERAL))
        return b;
    if (a.seconds != b.seconds || a.bytes != b.bytes)
        return unknown;
    b.factor = distance_from_one(a.factor) > distance_from_one(b.factor) ? a.factor : b.factor;
    b.sort = b.sort == SHARE ? a.sort : b.sort;
    return b;
}

static Dimension literal(double number) {
    return number == 0 ? nothing : (Dimension){LITERAL, .factor = number};
}

static Dimension add(Dimension a, Dimension b, int sign) {
    if (a.sort == LITERAL && b.sort == LITERAL)
        return literal(a.factor + sign * b.factor);
    Dimension sum = join(a, b);
    if (sum.sort == INSTANT && sign < 0 && b.sort == INSTANT)
        sum.sort = MEASURE;
    return sum;
}

static Dimension multiply(Dimension a, Dimension b, int power) {
    if (a.sort == UNKNOWN || b.sort == UNKNOWN || a.sort >= ID || b.sort >= ID)
        return unknown;
    if (a.sort == NOTHING || b.sort == NOTHING)
        return nothing;
    return (Dimension){a.sort == LITERAL && b.sort == LITERAL ? LITERAL : MEASURE,
                       a.seconds + power * b.seconds, a.bytes + power * b.bytes,
                       a.factor * pow(b.factor, power)};
}

static Dimension analyse(Analysis *analysis, const ClewExpr *expr, const Dimension *parameters);

static Dimension of_operator(Analysis *analysis, const ClewExpr *expr,
                             const Dimension *parameters) {
    if (expr->op < CLEW_OP_ADD || expr->op == CLEW_OP_NOT)
        return of_unit[CLEW_UNIT_NONE];
    Dimension a = analyse(analysis, expr->args[0], parameters);
    if (expr->op == CLEW_OP_NEGATE) {
        a.factor = -a.factor;
        return a;
    }
    Dimension b = analyse(analysis, expr->args[1], parameters);
    if (expr->op == CLEW_OP_MODULO)
        return a.sort == ID ? a : join(a, b);
    if (expr->op >= CLEW_OP_MULTIPLY)
        return multiply(a, b, expr->op == CLEW_OP_MULTIPLY ? 1 : -1);
    return add(a, b, expr->op == CLEW_OP_ADD ? 1 : -1);
}

static Dimension of_arguments(Analysis *analysis, const ClewExpr *expr, guint first,
                              const Dimension *parameters) {
    Dimension all = nothing;
    for (guint i = first; i < expr->n_args; i++)
        all = join(all, analyse(analysis, expr->args[i], parameters));
    return all;
}

static Dimension of_builtin(Analysis *analysis, const ClewExpr *expr, const Dimension *parameters) {
    static const char *const keeping[] = {"min",   "max", "mean",      "median", "first", "last",
                                          "abs",   "set", "floor",     "ceil",   "outer", "union",
                                          "minus", "nil", "intersect", NULL};
    static const char *const counting[] = {"count", "sizeof", "NPROCS", "any",
                                           "all",   "eq",     "member", NULL};
    const char *name = ((const ClewBuiltin *)expr->target)->name;
    if (g_strv_contains(keeping, name))
        return of_arguments(analysis, expr, 0, parameters);
    if (g_str_equal(name, "if") || g_str_equal(name, "map"))
        return of_arguments(analysis, expr, 1, parameters);
    if (g_str_equal(name, "sum") || g_str_equal(name, "stddev")) {
        Dimension amount = of_arguments(analysis, expr, 0, parameters);
        amount.sort = amount.sort == INSTANT || amount.sort == LITERAL ? MEASURE : amount.sort;
        return amount;
    }
    if (g_str_equal(name, "latency"))
        return of_unit[CLEW_UNIT_SECONDS];
    return g_strv_contains(counting, name) ? of_unit[CLEW_UNIT_NONE] : unknown;
}

static Dimension of_statement(Analysis *analysis, const ClewStatement *statement,
                              const Dimension *parameters) {
    g_ptr_array_add(analysis->open, (gpointer)statement);
    Dimension result = analyse(analysis, statement->expr, parameters);
    g_ptr_array_remove_index(analysis->open, analysis->open->len - 1);
    return result;
}

static Dimension of_call(Analysis *analysis, const ClewExpr *expr, const Dimension *parameters) {
    if (g_ptr_array_find(analysis->open, expr->target, NULL))
        return unknown;
    g_autofree Dimension *arguments = g_new(Dimension, expr->n_args);
    for (guint i = 0; i < expr->n_args; i++)
        arguments[i] = analyse(analysis, expr->args[i], parameters);
    return of_statement(analysis, expr->target, arguments);
}

static gboolean is_being_computed(const Analysis *analysis, ClewQuark name) {
    for (guint i = 0; i < analysis->open->len; i++) {
        const ClewStatement *statement = analysis->open->pdata[i];
        if (statement->kind == CLEW_STATEMENT_COMPUTE && statement->name.text == name)
            return TRUE;
    }
    return FALSE;
}

/* Where an attribute reads itself on other nodes, the formulas that do not do so decide. */
static Dimension of_column(Analysis *analysis, ClewQuark name) {
    const ClewTree *tree = analysis->tree;
    const ClewStoredAttribute *stored = clew_stored_find(tree->stored, name);
    g_autoptr(GPtrArray) formulas = clew_sheet_find(analysis->sheet, tree, name);
    gboolean reads_itself = is_being_computed(analysis, name);
    Dimension all = stored ? of_stored(tree, stored) : nothing;
    for (guint i = 0; i < formulas->len; i++) {
        const ClewStatement *statement = ((const ClewFormula *)formulas->pdata[i])->statement;
        if (!g_ptr_array_find(analysis->open, statement, NULL) &&
            !(reads_itself && clew_ids_contain(statement->attributes, name)))
            all = join(all, of_statement(analysis, statement, NULL));
    }
    return all;
}

static gboolean has_column(const Analysis *analysis, ClewQuark name) {
    g_autoptr(GPtrArray) formulas = clew_sheet_find(analysis->sheet, analysis->tree, name);
    return formulas->len > 0 || clew_stored_find(analysis->tree->stored, name);
}

/* A mark's own `time` or `bytes` may be in any unit. */
static Dimension of_built_in(const ClewTree *tree, ClewQuark name) {
    const ClewBuiltin *builtin = clew_builtin_find(clew_quark_text(name));
    if (!builtin || !builtin->attribute ||
        clew_history_find_user_field(tree->history, name) != CLEW_NONE)
        return unknown;
    gboolean names = g_str_equal(builtin->name, "index") || g_str_equal(builtin->name, "shape");
    return of_unit[names ? CLEW_UNIT_ID : clew_field_unit((guint)builtin->variant)];
}

static Dimension of_attribute(Analysis *analysis, const ClewExpr *expr) {
    ClewQuark name = expr->name.text;
    if (!has_column(analysis, name))
        return expr->is_computed ? unknown : of_built_in(analysis->tree, name);
    Dimension column = of_column(analysis, name);
    gboolean hides = !analysis->tree->stored && (expr->target || expr->index != CLEW_NONE) &&
                     !clew_field_is_contents(expr->index);
    return hides ? join(column, of_built_in(analysis->tree, name)) : column;
}

static Dimension analyse_kind(Analysis *analysis, const ClewExpr *expr,
                              const Dimension *parameters) {
    switch (expr->kind) {
    case CLEW_EXPR_CONSTANT:
        return clew_value_is_number(expr->value) ? literal(clew_value_to_real(expr->value))
                                                 : unknown;
    case CLEW_EXPR_OPERATOR:
        return of_operator(analysis, expr, parameters);
    case CLEW_EXPR_INDEX:
        return analyse(analysis, expr->args[0], parameters);
    case CLEW_EXPR_SET:
        return of_arguments(analysis, expr, 0, parameters);
    case CLEW_EXPR_ATTRIBUTE:
        return of_attribute(analysis, expr);
    case CLEW_EXPR_BUILTIN:
        return of_builtin(analysis, expr, parameters);
    case CLEW_EXPR_USER_CALL:
        return of_call(analysis, expr, parameters);
    case CLEW_EXPR_PARAMETER:
        return parameters ? parameters[expr->index] : unknown;
    default:
        return unknown;
    }
}

static Dimension analyse(Analysis *analysis, const ClewExpr *expr, const Dimension *parameters) {
    if (++analysis->n_steps > MOST_STEPS || analysis->depth > MOST_DEPTH)
        return unknown;
    analysis->depth++;
    Dimension result = analyse_kind(analysis, expr, parameters);
    analysis->depth--;
    return abs(result.seconds) + abs(result.bytes) > MOST_POWER ? unknown : result;
}

/* Times are converted by 60 or more, but sizes already by the 4 bytes of an int. */
static gboolean may_be_converted(Dimension dimension) {
    double least = dimension.bytes ? 4 : dimension.seconds ? 60 : 1;
    return dimension.factor != 1 && distance_from_one(dimension.factor) > log(least) - 1e-3;
}

ClewUnit clew_sheet_unit(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    Analysis analysis = {sheet, tree, open};
    Dimension found =
        has_column(&analysis, name) ? of_column(&analysis, name) : of_built_in(tree, name);
    for (ClewUnit unit = 0; unit < G_N_ELEMENTS(of_unit) && !may_be_converted(found); unit++)
        if (found.sort == of_unit[unit].sort && found.seconds == of_unit[unit].seconds &&
            found.bytes == of_unit[unit].bytes)
            return unit;
    return CLEW_UNIT_NONE;
}
