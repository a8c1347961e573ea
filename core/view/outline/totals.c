#include "view/outline/totals.h"

#include "history/details/contents.h"
#include "sheet/builtins.h"

/* Formulas and functions may use each other without end. */
enum { MOST_STEPS = 2000 };

/* A part of a formula that reads events one by one, such as 8 * count(W). */
typedef struct {
    const ClewIdSet *leaves;
    const ClewTableColumn *column; /* or NULL to count them */
    double factor;
} Term;

typedef struct {
    const ClewTable *table;
    guint32 anchor; /* one that stands for all of a formula's */
    guint *n_steps;
} Reading;

static const char *builtin_name(const ClewExpr *expr) {
    return expr->kind == CLEW_EXPR_BUILTIN ? ((const ClewBuiltin *)expr->target)->name : "";
}

static gboolean is_one_of(const char *name, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    return g_strv_contains((const char *const *)list, name);
}

static const ClewTableColumn *column_read(const ClewTable *table, const ClewExpr *expr) {
    const ClewTableColumn *column = clew_table_find(table, expr->name.text);
    const ClewBuiltin *builtin = expr->target;
    return column || !builtin ? column : clew_table_find(table, clew_quark_find(builtin->name));
}

/* What reads above or beside its anchor would be counted again at the next anchor. */
static gboolean looks_only_down(const Reading *reading, const ClewExpr *expr) {
    const ClewTree *tree = reading->table->tree;
    if (++*reading->n_steps > MOST_STEPS ||
        is_one_of(builtin_name(expr), "parent sibling ancestor left right pending"))
        return FALSE;
    if (expr->kind == CLEW_EXPR_NODES && !expr->target)
        return clew_id_set_next(clew_tree_named(tree, expr->name.text), reading->anchor) <
               tree->end[reading->anchor];
    if (expr->kind == CLEW_EXPR_USER_CALL &&
        !looks_only_down(reading, ((const ClewStatement *)expr->target)->expr))
        return FALSE;
    for (guint i = 0; i < expr->n_args; i++)
        if (!looks_only_down(reading, expr->args[i]))
            return FALSE;
    return TRUE;
}

/* The program's own numbers add up unless their names say that they number or gauge something. */
static ClewTotalKind kind_by_name(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, "_ `", -1);
    if (g_str_equal(lower, "wall_step"))
        return CLEW_TOTAL_SUM;
    if (strchr(lower, '/'))
        return CLEW_TOTAL_COMMON;
    for (char **word = words; *word; word++) {
        if (is_one_of(*word, "max peak memory mem rss heap"))
            return CLEW_TOTAL_MAX;
        if (is_one_of(*word, "min headroom"))
            return CLEW_TOTAL_MIN;
        if (is_one_of(*word, "id pid rank ranks peer tag root source dest thread class step iter "
                             "iteration level index line mean avg per rate ratio throttled"))
            return CLEW_TOTAL_COMMON;
    }
    return CLEW_TOTAL_SUM;
}

static ClewTotalKind kind_of_source(const ClewTableColumn *column) {
    if (column->unit == CLEW_UNIT_INSTANT)
        return CLEW_TOTAL_MIN;
    if (column->unit == CLEW_UNIT_ID || column->unit == CLEW_UNIT_BITS ||
        column->unit == CLEW_UNIT_SHARE)
        return CLEW_TOTAL_COMMON;
    if (column->stored || column->field >= CLEW_N_FIELDS)
        return kind_by_name(clew_quark_text(column->name));
    guint field = clew_field_without_side(column->field);
    if (field == CLEW_FIELD_CAPACITY || field == CLEW_FIELD_GREATEST)
        return CLEW_TOTAL_MAX;
    if (field == CLEW_FIELD_LEAST)
        return CLEW_TOTAL_MIN;
    return column->unit != CLEW_UNIT_NONE || field == CLEW_FIELD_WILDCARD ||
                   clew_field_is_contents(field)
               ? CLEW_TOTAL_SUM
               : CLEW_TOTAL_COMMON;
}

static ClewTotalKind kind_of_column(const ClewTable *table, const ClewTableColumn *column,
                                    guint *n_steps);

static ClewTotalKind kind_of_attribute(const Reading *reading, const ClewExpr *expr) {
    const ClewTableColumn *column = column_read(reading->table, expr);
    if (!column || (expr->n_args == 0 && column->holders &&
                    !clew_id_set_has(column->holders, reading->anchor)))
        return CLEW_TOTAL_COMMON;
    return kind_of_column(reading->table, column, reading->n_steps);
}

/* The operand that a product or quotient scales by a constant, or NULL. */
static const ClewExpr *find_scaled(const ClewExpr *expr, double *factor) {
    if (expr->kind != CLEW_EXPR_OPERATOR ||
        (expr->op != CLEW_OP_MULTIPLY && expr->op != CLEW_OP_DIVIDE))
        return NULL;
    guint side = expr->op == CLEW_OP_MULTIPLY && expr->args[0]->kind == CLEW_EXPR_CONSTANT ? 0 : 1;
    const ClewExpr *constant = expr->args[side];
    if (constant->kind != CLEW_EXPR_CONSTANT || !clew_value_is_number(constant->value) ||
        clew_value_to_real(constant->value) <= 0)
        return NULL;
    double number = clew_value_to_real(constant->value);
    *factor = expr->op == CLEW_OP_MULTIPLY ? *factor * number : *factor / number;
    return expr->args[1 - side];
}

static gboolean is_sum_or_difference(const ClewExpr *expr) {
    return expr->kind == CLEW_EXPR_OPERATOR &&
           (expr->op == CLEW_OP_ADD || expr->op == CLEW_OP_SUBTRACT);
}

static ClewTotalKind kind_of(const Reading *reading, const ClewExpr *expr) {
    const char *name = builtin_name(expr);
    const ClewExpr *scaled = find_scaled(expr, &(double){1});
    if (++*reading->n_steps > MOST_STEPS)
        return CLEW_TOTAL_COMMON;
    if (scaled)
        return kind_of(reading, scaled);
    if (is_sum_or_difference(expr))
        return kind_of(reading, expr->args[0]) == CLEW_TOTAL_SUM &&
                       kind_of(reading, expr->args[1]) == CLEW_TOTAL_SUM
                   ? CLEW_TOTAL_SUM
                   : CLEW_TOTAL_COMMON;
    if (expr->kind == CLEW_EXPR_ATTRIBUTE)
        return kind_of_attribute(reading, expr);
    if (expr->kind == CLEW_EXPR_USER_CALL)
        return kind_of(reading, ((const ClewStatement *)expr->target)->expr);
    if (is_one_of(name, "sum count"))
        return CLEW_TOTAL_SUM;
    if (is_one_of(name, "max any"))
        return CLEW_TOTAL_MAX;
    return is_one_of(name, "min all") ? CLEW_TOTAL_MIN : CLEW_TOTAL_COMMON;
}

static ClewTotalKind kind_of_column(const ClewTable *table, const ClewTableColumn *column,
                                    guint *n_steps) {
    if (!clew_table_column_is_computed(column))
        return kind_of_source(column);
    ClewTotalKind agreed = CLEW_TOTAL_COMMON;
    for (guint i = 0; i < column->formulas->len; i++) {
        const ClewFormula *formula = column->formulas->pdata[i];
        guint own_steps = 0;
        Reading reading = {table, clew_id_set_next(formula->anchors, 0),
                           n_steps ? n_steps : &own_steps};
        ClewTotalKind kind = kind_of(&reading, formula->statement->expr);
        if (kind == CLEW_TOTAL_SUM &&
            (column->unit == CLEW_UNIT_ID || !looks_only_down(&reading, formula->statement->expr)))
            return CLEW_TOTAL_COMMON;
        if (i > 0 && kind != agreed)
            return CLEW_TOTAL_COMMON;
        agreed = kind;
    }
    return agreed;
}

/* The leaves that `W`, a label, `leaf` or `leaf(W)` picks from; NULL for anything else. */
static const ClewIdSet *find_leaves(const ClewTree *tree, const ClewExpr *expr) {
    if (g_str_equal(builtin_name(expr), "leaf"))
        return expr->n_args == 0 ? clew_tree_leaves(tree) : find_leaves(tree, expr->args[0]);
    const ClewIdSet *named =
        expr->kind == CLEW_EXPR_NODES ? clew_tree_named(tree, expr->name.text) : NULL;
    return named && (expr->target ||
                     (named->count > 0 && clew_tree_is_leaf(tree, clew_id_set_next(named, 0))))
               ? named
               : NULL;
}

static gboolean add_term(const ClewTable *table, const ClewExpr *read, gboolean counts,
                         double factor, GArray *terms) {
    if (!counts && (read->kind != CLEW_EXPR_ATTRIBUTE || read->n_args != 1))
        return FALSE;
    Term term = {find_leaves(table->tree, counts ? read : read->args[0]),
                 counts ? NULL : column_read(table, read), factor};
    if (!term.leaves || (!counts && !term.column))
        return FALSE;
    guint32 first = clew_id_set_next(term.leaves, 0);
    if (!counts && term.column->holders && first != CLEW_NONE &&
        !clew_id_set_has(term.column->holders, first))
        return FALSE;
    g_array_append_val(terms, term);
    return TRUE;
}

/* Fails unless the whole formula is made of terms. It has a total, so none mixes sums and maxima.
 */
static gboolean add_terms(const ClewTable *table, const ClewExpr *expr, double factor,
                          GArray *terms) {
    const char *name = builtin_name(expr);
    const ClewExpr *scaled = find_scaled(expr, &factor);
    if (scaled)
        return add_terms(table, scaled, factor, terms);
    if (is_sum_or_difference(expr))
        return add_terms(table, expr->args[0], factor, terms) &&
               add_terms(table, expr->args[1], expr->op == CLEW_OP_ADD ? factor : -factor, terms);
    if (expr->n_args == 1 && is_one_of(name, "sum count max min"))
        return add_term(table, expr->args[0], g_str_equal(name, "count"), factor, terms);
    return add_term(table, expr, FALSE, factor, terms);
}

/* For each formula; NULL unless all that lie nearest to the events have terms. */
static GPtrArray *list_terms(const ClewTable *table, const ClewTableColumn *column) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < column->formulas->len; i++) {
        const ClewFormula *formula = column->formulas->pdata[i];
        guint32 anchor = clew_id_set_next(formula->anchors, 0);
        GArray *terms = g_array_new(FALSE, FALSE, sizeof(Term));
        g_ptr_array_add(all, terms);
        if (clew_tree_is_leaf(table->tree, anchor) ||
            add_terms(table, formula->statement->expr, 1, terms))
            continue;
        if (clew_id_set_next(column->holders, anchor + 1) >= table->tree->end[anchor])
            return NULL;
        g_array_set_size(terms, 0);
    }
    return g_steal_pointer(&all);
}

static gboolean excludes_below(const ClewTable *table, const ClewTableColumn *column) {
    return column->stored && !table->tree->own_stored &&
           is_one_of(clew_quark_text(column->name), "exclusive calls timed");
}

static void clear_rule(gpointer data) {
    g_clear_pointer(&((ClewTotalRule *)data)->terms, g_ptr_array_unref);
}

GArray *clew_total_rules_new(const ClewTable *table) {
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(ClewTotalRule));
    g_array_set_clear_func(rules, clear_rule);
    for (guint i = 0; i < table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(table, i);
        ClewTotalRule rule = {table, column, kind_of_column(table, column, NULL),
                              excludes_below(table, column)};
        if (rule.kind != CLEW_TOTAL_COMMON && clew_table_column_is_computed(column))
            rule.terms = list_terms(table, column);
        g_array_append_val(rules, rule);
    }
    return rules;
}

gboolean clew_total_rule_sums(const ClewTotalRule *rule, const ClewTableColumn *field) {
    for (guint i = 0; rule->kind == CLEW_TOTAL_SUM && rule->terms && i < rule->terms->len; i++) {
        const GArray *terms = rule->terms->pdata[i];
        for (guint j = 0; j < terms->len; j++)
            if (g_array_index(terms, Term, j).column == field)
                return TRUE;
    }
    return FALSE;
}

static ClewValue scale(ClewValue number, double factor) {
    if (factor == 1 || !clew_value_is_number(number))
        return number;
    ClewValue product = clew_real(clew_value_to_real(number) * factor);
    gint64 whole;
    return number.kind == CLEW_INT && clew_value_to_int(product, &whole) ? clew_int(whole)
                                                                         : product;
}

/* Those of the formula on the nearest node above that has one, or NULL. */
static const GArray *find_terms(const ClewTotalRule *rule, guint32 node) {
    const GPtrArray *formulas = rule->column->formulas;
    while (node != CLEW_NONE && !clew_id_set_has(rule->column->holders, node))
        node = rule->table->tree->parent[node];
    for (guint i = formulas->len; node != CLEW_NONE && i-- > 0;)
        if (clew_id_set_has(((const ClewFormula *)formulas->pdata[i])->anchors, node))
            return rule->terms->pdata[i];
    return NULL;
}

static gboolean holds(const ClewTableColumn *column, guint32 node) {
    return column->holders && clew_id_set_has(column->holders, node);
}

ClewValue clew_total_rule_get(const ClewTotalRule *rule, guint32 node) {
    if (!rule->column->holders || holds(rule->column, node))
        return clew_table_get(rule->table, rule->column, node);
    const GArray *terms =
        rule->terms && clew_tree_is_leaf(rule->table->tree, node) ? find_terms(rule, node) : NULL;
    ClewSubtotal part = {0};
    for (guint i = 0; terms && i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        if (!clew_id_set_has(term->leaves, node))
            continue;
        ClewValue value =
            term->column ? clew_table_get(rule->table, term->column, node) : clew_int(1);
        clew_subtotal_add(&part, rule->kind, scale(value, term->factor));
    }
    return part.value;
}

ClewValue clew_total_rule_gather(const ClewTotalRule *rule, guint32 node) {
    const ClewTree *tree = rule->table->tree;
    ClewValue own = clew_total_rule_get(rule, node);
    if (own.kind != CLEW_NIL || holds(rule->column, node))
        return own;
    ClewSubtotal total = {0};
    for (guint32 below = node + 1; below < tree->end[node] && !total.is_mixed;) {
        ClewValue value = clew_total_rule_get(rule, below);
        gboolean stands_for_all = value.kind != CLEW_NIL && !rule->excludes_below;
        if (value.kind != CLEW_NIL || tree->end[below] == below + 1)
            clew_subtotal_add(&total, rule->kind, value);
        below = stands_for_all ? tree->end[below] : below + 1;
    }
    return total.value;
}

static ClewValue add_numbers(ClewValue a, ClewValue b) {
    gint64 sum;
    if (a.kind == CLEW_INT && b.kind == CLEW_INT &&
        !__builtin_add_overflow(a.integer, b.integer, &sum))
        return clew_int(sum);
    return clew_real(clew_value_to_real(a) + clew_value_to_real(b));
}

/* Whatever is no number can only be the same on all. */
void clew_subtotal_add(ClewSubtotal *total, ClewTotalKind kind, ClewValue value) {
    if (total->is_mixed || (value.kind == CLEW_NIL && kind != CLEW_TOTAL_COMMON))
        return;
    if (value.kind == CLEW_LIST && kind != CLEW_TOTAL_COMMON) {
        for (guint32 i = 0; i < value.count; i++)
            clew_subtotal_add(total, kind, value.items[i]);
    } else if (total->value.kind == CLEW_NIL) {
        *total = (ClewSubtotal){value, value.kind == CLEW_NIL};
    } else if (kind == CLEW_TOTAL_COMMON || !clew_value_is_number(value) ||
               !clew_value_is_number(total->value)) {
        if (!clew_value_equal(&value, &total->value))
            *total = (ClewSubtotal){.is_mixed = TRUE};
    } else if (kind == CLEW_TOTAL_SUM) {
        total->value = add_numbers(total->value, value);
    } else if ((clew_value_compare(&value, &total->value) > 0) == (kind == CLEW_TOTAL_MAX)) {
        total->value = value;
    }
}
