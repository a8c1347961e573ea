#include "sheet/sheet.h"

#include "base/limits.h"
#include "sheet/frame.h"

static void clear_formula(gpointer data) {
    ClewFormula *formula = data;
    clew_column_clear(&formula->values);
    clew_id_set_unref(formula->anchors);
    clew_tree_unref(formula->tree);
    clew_statement_unref(formula->statement);
}

static void unref_formula(gpointer formula) {
    g_atomic_rc_box_release_full(formula, clear_formula);
}

static ClewFormula *new_formula(const ClewStatement *statement, const ClewTree *tree,
                                const ClewIdSet *anchors) {
    ClewFormula *formula = g_atomic_rc_box_new0(ClewFormula);
    formula->name = statement->name.text;
    formula->statement = clew_statement_ref(statement);
    formula->tree = clew_tree_ref(tree);
    formula->anchors = clew_id_set_ref(anchors);
    return formula;
}

ClewSheet *clew_sheet_new(void) {
    ClewSheet *sheet = g_atomic_rc_box_new0(ClewSheet);
    sheet->formulas = g_ptr_array_new_with_free_func(unref_formula);
    return sheet;
}

ClewSheet *clew_sheet_ref(const ClewSheet *sheet) {
    return g_atomic_rc_box_acquire((ClewSheet *)sheet);
}

static void clear_sheet(gpointer sheet) {
    g_ptr_array_unref(((ClewSheet *)sheet)->formulas);
}

void clew_sheet_unref(ClewSheet *sheet) {
    g_atomic_rc_box_release_full(sheet, clear_sheet);
}

gboolean clew_sheet_has(const ClewSheet *sheet, ClewQuark name) {
    for (guint i = 0; i < sheet->formulas->len; i++)
        if (((const ClewFormula *)sheet->formulas->pdata[i])->name == name)
            return TRUE;
    return FALSE;
}

GPtrArray *clew_sheet_find(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name) {
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < sheet->formulas->len; i++) {
        ClewFormula *formula = sheet->formulas->pdata[i];
        if (formula->name == name && formula->tree == tree)
            g_ptr_array_add(found, formula);
    }
    return found;
}

ClewIdSet *clew_sheet_find_holders(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name) {
    const ClewStoredAttribute *stored = clew_stored_find(tree->stored, name);
    g_autoptr(GPtrArray) formulas = clew_sheet_find(sheet, tree, name);
    guint64 *bits = clew_bits_new(tree->n_nodes);
    for (guint i = 0; i < formulas->len; i++)
        for (gsize word = 0; word < clew_bits_words(tree->n_nodes); word++)
            bits[word] |= ((const ClewFormula *)formulas->pdata[i])->anchors->bits[word];
    for (guint32 node = 0; stored && node < tree->n_nodes; node++)
        if (clew_stored_get(tree->stored, stored, node).kind != CLEW_NIL)
            clew_bits_set(bits, node);
    return clew_id_set_new(bits, tree->n_nodes);
}

static ClewIdSet *subtract(const ClewIdSet *set, const ClewIdSet *taken) {
    guint64 *bits = clew_bits_new(set->limit);
    for (gsize i = 0; i < clew_bits_words(set->limit); i++)
        bits[i] = set->bits[i] & ~taken->bits[i];
    return clew_id_set_new(bits, set->limit);
}

/* Returns what is left of `old` once `added` has taken over its own anchors, or NULL. */
static ClewFormula *give_way(ClewFormula *old, const ClewFormula *added) {
    if (old->name != added->name || old->tree != added->tree)
        return g_atomic_rc_box_acquire(old);
    g_autoptr(ClewIdSet) left = subtract(old->anchors, added->anchors);
    if (left->count == old->anchors->count)
        return g_atomic_rc_box_acquire(old);
    return left->count > 0 ? new_formula(old->statement, old->tree, left) : NULL;
}

/* The new formula takes the place of the one it replaces, so that columns keep their order. */
static ClewSheet *insert_formula(const ClewSheet *old, ClewFormula *added) {
    ClewSheet *sheet = clew_sheet_new();
    int place = -1;
    for (guint i = 0; i < old->formulas->len; i++) {
        ClewFormula *kept = give_way(old->formulas->pdata[i], added);
        if (kept)
            g_ptr_array_add(sheet->formulas, kept);
        else if (place < 0)
            place = (int)sheet->formulas->len;
    }
    g_ptr_array_insert(sheet->formulas, place, added);
    return sheet;
}

static void mark_stale(ClewSheet *sheet, GArray *changed) {
    for (guint next = 0; next < changed->len; next++) {
        for (guint i = 0; i < sheet->formulas->len; i++) {
            ClewFormula *formula = sheet->formulas->pdata[i];
            if (formula->state != CLEW_FORMULA_READY ||
                !clew_ids_contain(formula->statement->attributes, clew_ids_get(changed, next)))
                continue;
            sheet->formulas->pdata[i] =
                new_formula(formula->statement, formula->tree, formula->anchors);
            clew_quarks_add(changed, formula->name);
            unref_formula(formula);
        }
    }
}

static gboolean refuse_cycle(const ClewEval *reader, const ClewFormula *formula, GError **error) {
    g_autoptr(GString) chain = g_string_new(clew_quark_text(formula->name));
    for (;; reader = reader->reader) {
        g_string_prepend(g_string_prepend(chain, " needs "),
                         clew_quark_text(reader->formula->name));
        if (reader->formula == formula)
            break;
    }
    return clew_fail(error, CLEW_ERROR_SCRIPT, "formulas form a cycle: %s", chain->str);
}

static gboolean run_formula(ClewFormula *formula, ClewEval *eval, GError **error) {
    formula->state = CLEW_FORMULA_RUNNING;
    eval->formula = formula;
    if (!clew_formula_fill(formula, eval, error))
        return FALSE;
    formula->state = CLEW_FORMULA_READY;
    return TRUE;
}

gboolean clew_formula_settle(ClewFormula *formula, const ClewEval *reader, GError **error) {
    if (formula->state == CLEW_FORMULA_RUNNING)
        return refuse_cycle(reader, formula, error);
    g_autoptr(ClewEval) eval = clew_eval_new(&reader->context);
    eval->reader = reader;
    eval->depth = reader->depth + CLEW_DEPTH_OF_A_FORMULA;
    return run_formula(formula, eval, error);
}

ClewSheet *clew_sheet_compute(const ClewContext *context, const ClewStatement *statement,
                              const ClewTree *tree, const ClewIdSet *anchors, GPtrArray *hints,
                              GArray *changed, GError **error) {
    ClewFormula *added = new_formula(statement, tree, anchors);
    g_autoptr(ClewSheet) sheet = insert_formula(context->sheet, added);
    clew_quarks_add(changed, added->name);
    mark_stale(sheet, changed);

    ClewContext fresh = {context->history, sheet, context->progress};
    g_autoptr(ClewEval) eval = clew_eval_new(&fresh);
    if (!run_formula(added, eval, error))
        return NULL;
    clew_eval_add_hints(eval, hints);
    for (guint i = 0; i < sheet->formulas->len; i++) {
        ClewFormula *formula = sheet->formulas->pdata[i];
        if (formula->state != CLEW_FORMULA_READY && !run_formula(formula, eval, error))
            return NULL;
    }
    return g_steal_pointer(&sheet);
}

ClewSheet *clew_sheet_drop(const ClewSheet *old, ClewQuark name, GError **error) {
    g_autoptr(ClewSheet) sheet = clew_sheet_new();
    for (guint i = 0; i < old->formulas->len; i++) {
        ClewFormula *formula = old->formulas->pdata[i];
        if (formula->name == name)
            continue;
        if (clew_ids_contain(formula->statement->attributes, name)) {
            clew_fail(error, CLEW_ERROR_SCRIPT, "'%s' depends on '%s'; drop or change it first",
                      clew_quark_text(formula->name), clew_quark_text(name));
            return NULL;
        }
        g_ptr_array_add(sheet->formulas, g_atomic_rc_box_acquire(formula));
    }
    return g_steal_pointer(&sheet);
}

ClewSheet *clew_sheet_forget_tree(const ClewSheet *old, const ClewTree *tree) {
    g_autoptr(ClewSheet) sheet = clew_sheet_new();
    for (guint i = 0; i < old->formulas->len; i++) {
        ClewFormula *formula = old->formulas->pdata[i];
        if (formula->tree == tree)
            continue;
        if (clew_statement_keeps(formula->statement, tree))
            return clew_sheet_ref(old);
        g_ptr_array_add(sheet->formulas, g_atomic_rc_box_acquire(formula));
    }
    return g_steal_pointer(&sheet);
}
