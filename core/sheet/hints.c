/* Says why a name gave nothing: it was asked of nodes that do not have it. */
#include "sheet/frame.h"

typedef struct {
    const ClewExpr *expr;
    gboolean found;
    ClewValue asked;
} Miss;

GArray *clew_misses_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(Miss));
}

void clew_eval_note_lookup(ClewEval *eval, const ClewExpr *expr, gboolean found, ClewValue asked) {
    if (!found && asked.kind == CLEW_NIL)
        return;
    for (guint i = 0; i < eval->misses->len; i++) {
        Miss *miss = &g_array_index(eval->misses, Miss, i);
        if (miss->expr->name.text == expr->name.text) {
            miss->found |= found;
            return;
        }
    }
    Miss miss = {expr, found, asked};
    g_array_append_val(eval->misses, miss);
}

void clew_eval_take_misses(ClewEval *eval, ClewEval *other) {
    for (guint i = 0; i < other->misses->len; i++) {
        const Miss *miss = &g_array_index(other->misses, Miss, i);
        clew_eval_note_lookup(eval, miss->expr, miss->found, miss->asked);
    }
    g_array_set_size(other->misses, 0);
}

static void append_homes(GString *out, const ClewSheet *sheet, const Miss *miss) {
    const char *lead = "computed on ";
    for (guint i = 0; i < sheet->formulas->len; i++) {
        const ClewFormula *formula = sheet->formulas->pdata[i];
        if (formula->name != miss->expr->name.text)
            continue;
        g_string_append_printf(out, "%s%s", lead, clew_word_text(formula->statement->each));
        if (miss->asked.kind != CLEW_NODE || formula->tree != miss->asked.tree)
            g_string_append_printf(out, " of %s",
                                   clew_quark_text(clew_tree_name(formula->tree, 0)));
        lead = " and ";
    }
}

static const char *tier_name(const ClewStoredTree *tree, ClewTier tier) {
    if (tier == CLEW_TIER_TIMED && tree->n_rows[CLEW_TIER_CALLSITE] > 0)
        return "the functions";
    if (tier == CLEW_TIER_TIMED)
        return clew_stored_node(tree, 0)->name == clew_quark_find(CLEW_PROFILE_TREE) ? "regions"
                                                                                     : "routines";
    for (guint32 node = 0; node < tree->nodes->len; node++)
        if (clew_stored_node(tree, node)->tier == tier)
            return clew_quark_text(clew_stored_node(tree, node)->name);
    return "no node";
}

/* Returns NULL if the miss has nothing to do with a ready-made tree. */
static char *describe_stored_miss(const ClewHistory *history, const Miss *miss) {
    const ClewStoredTree *asked = miss->asked.kind == CLEW_NODE ? miss->asked.tree->stored : NULL;
    const char *name = clew_word_text(miss->expr->name);
    const char *node = clew_quark_text(clew_node_name(miss->asked));
    const ClewStoredTree *home = asked;
    gboolean is_of_events = miss->expr->target || miss->expr->index != CLEW_NONE;
    for (guint i = 0; !is_of_events && history->trees && i < history->trees->len; i++)
        if (!clew_stored_find(home, miss->expr->name.text))
            home = history->trees->pdata[i];
    const ClewStoredAttribute *attribute = clew_stored_find(home, miss->expr->name.text);
    if (home && attribute) {
        ClewTier tier = (ClewTier)g_bit_nth_msf(attribute->tiers, -1);
        return g_strdup_printf("%s is defined on %s of %s, not on %s.", name, tier_name(home, tier),
                               clew_quark_text(clew_stored_node(home, 0)->name), node);
    }
    if (asked && miss->expr->index == CLEW_FIELD_PID)
        return g_strdup_printf("%s is defined on %s and below, not on %s.", name,
                               tier_name(asked, CLEW_TIER_RANK), node);
    return asked
               ? g_strdup_printf("%s is defined on events, and a ready-made tree holds none.", name)
               : NULL;
}

static char *describe_miss(const ClewEval *eval, const Miss *miss) {
    const ClewExpr *expr = miss->expr;
    const char *name = clew_word_text(expr->name);
    const char *asked = clew_quark_text(clew_node_name(miss->asked));
    if (expr->kind == CLEW_EXPR_NODES)
        return g_strdup_printf("%s is no part of the match %s; 'with' chooses another match.", name,
                               clew_quark_text(clew_tree_name(miss->asked.tree, 0)));
    char *stored = expr->is_computed ? NULL : describe_stored_miss(eval->context.history, miss);
    if (stored)
        return stored;
    if (!expr->is_computed && expr->index != CLEW_NONE &&
        clew_history_column(eval->context.history, expr->index)->length == 0)
        return g_strdup_printf("No event of this trace has a value for %s.", name);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%s is ", name);
    if (expr->is_computed)
        append_homes(out, eval->context.sheet, miss);
    else if (expr->index == CLEW_FIELD_PID)
        g_string_append(out, "defined on proc and below");
    else
        g_string_append(out, "defined on leaves");
    g_string_append_printf(out, ", not on %s", asked);
    if (!expr->is_computed)
        g_string_append_printf(out, "; try %s(%s)", name,
                               expr->index == CLEW_FIELD_PID ? "proc" : "leaf");
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

void clew_eval_add_hints(const ClewEval *eval, GPtrArray *hints) {
    for (guint i = 0; i < eval->misses->len; i++) {
        const Miss *miss = &g_array_index(eval->misses, Miss, i);
        if (!miss->found)
            g_ptr_array_add(hints, describe_miss(eval, miss));
    }
}
