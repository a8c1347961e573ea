#include "infer/script-private.h"

#include "infer/naming.h"

/* So many collectives in a row become one p-chain, outside any loop and within one. */
enum { FEWEST_MERGED_OUTSIDE = 3, FEWEST_MERGED_WITHIN = 5 };

static guint count_uses(const ClewForm *form, guint32 letter) {
    guint count = form->kind == CLEW_FORM_LETTER && form->letter == letter;
    for (guint i = 0; i < form->parts->len; i++)
        count += count_uses(clew_form_part(form, i), letter);
    return count;
}

static gboolean is_marker(const ClewModel *model, const ClewForm *form) {
    const ClewPhase *phase =
        form->kind == CLEW_FORM_LETTER ? clew_model_phase(model, form->letter) : NULL;
    return phase && !phase->habits && clew_phase_sort(model, phase)->deed.type == CLEW_PHASE;
}

static gboolean has_exceptions(const ClewWalk *walk, guint32 letter) {
    for (guint i = 0; i < walk->odd_shares->len; i++)
        if (g_array_index(walk->odd_shares, ClewOddShare, i).letter == letter)
            return TRUE;
    return FALSE;
}

static gboolean can_merge(const ClewScript *script, const ClewWalk *walk, const ClewForm *form,
                          guint i) {
    const ClewForm *part = i < form->parts->len ? clew_form_part(form, i) : NULL;
    return part && form->kind != CLEW_FORM_MIX && part->kind == CLEW_FORM_LETTER &&
           count_uses(script->model->form, part->letter) == 1 &&
           !has_exceptions(walk, part->letter);
}

/* Makes part `i` the prefix of the next. */
static void merge(ClewScript *script, const ClewForm *form, guint i) {
    script->prefix_of[clew_form_part(form, i + 1)->letter] = clew_form_part(form, i)->letter;
    script->prefixes |= clew_bit(clew_form_part(form, i)->letter);
}

/* A marker that begins several phases names their loop instead. */
static gboolean marks_one_phase(const ClewModel *model, const ClewForm *form, guint marker) {
    guint next = marker + 2;
    while (next < form->parts->len && clew_form_part(form, next)->kind == CLEW_FORM_OPTION)
        next++;
    return !is_marker(model, clew_form_part(form, marker + 1)) &&
           (next == form->parts->len || is_marker(model, clew_form_part(form, next)));
}

static gboolean is_collective(const ClewModel *model, const ClewForm *form) {
    const ClewPhase *phase = clew_model_phase(model, form->letter);
    ClewType type = clew_phase_sort(model, phase)->deed.type;
    return phase->is_steady && (type == CLEW_COLLECTIVE || type == CLEW_MULTICAST);
}

/* The `count` parts before `end` are collectives. */
static void merge_collectives(ClewScript *script, const ClewForm *form, guint end, guint count) {
    if (count < (form == script->model->form ? FEWEST_MERGED_OUTSIDE : FEWEST_MERGED_WITHIN))
        return;
    for (guint i = end - count; i + 1 < end; i++)
        merge(script, form, i);
}

/* A marker joins its phase, and a long row of collectives becomes one p-chain. */
static void merge_phases(ClewScript *script, const ClewWalk *walk, const ClewForm *form) {
    const ClewModel *model = script->model;
    guint n_collectives = 0;
    for (guint i = 0; i <= form->parts->len; i++) {
        if (i < form->parts->len)
            merge_phases(script, walk, clew_form_part(form, i));
        if (can_merge(script, walk, form, i) && is_collective(model, clew_form_part(form, i))) {
            n_collectives++;
            continue;
        }
        merge_collectives(script, form, i, n_collectives);
        n_collectives = 0;
        if (can_merge(script, walk, form, i) && can_merge(script, walk, form, i + 1) &&
            is_marker(model, clew_form_part(form, i)) && marks_one_phase(model, form, i))
            merge(script, form, i);
    }
}

gboolean clew_script_is_written(const ClewScript *script, const ClewForm *form) {
    return form->kind != CLEW_FORM_LETTER || !(script->prefixes >> form->letter & 1);
}

const ClewForm *clew_script_only_phase(const ClewScript *script, const ClewForm *form) {
    const ClewForm *last = clew_form_part(form, form->parts->len - 1);
    guint n_written = 0;
    for (guint i = 0; i < form->parts->len; i++)
        n_written += clew_script_is_written(script, clew_form_part(form, i)) ? 1 : 0;
    return n_written == 1 && last->kind == CLEW_FORM_LETTER ? last : NULL;
}

const char *clew_script_take_name(ClewScript *script, const char *wish) {
    return clew_make_name(script->taken, script->model->history, wish);
}

static const char *suggest_loop_name(const ClewScript *script, const ClewForm *loop, guint depth) {
    const GPtrArray *parts = script->model->form->parts;
    const ClewForm *main_loop = clew_model_main_loop(script->model);
    if (depth > 0 || loop == main_loop)
        return depth > 0 ? "substep" : "step";
    for (guint i = 0; parts->pdata[i] != main_loop; i++)
        if (parts->pdata[i] == loop)
            return "early_step";
    return "late_step";
}

/* A loop that begins with a named marker is called after it. */
static char *wish_for_loop(const ClewScript *script, const ClewForm *loop, guint depth) {
    const ClewModel *model = script->model;
    const ClewForm *first = clew_form_part(loop, 0);
    if (is_marker(model, first) && clew_script_is_written(script, first)) {
        const ClewPhase *marker = clew_model_phase(model, first->letter);
        if (clew_phase_sort(model, marker)->deed.label.kind != CLEW_NIL)
            return clew_suggest_phase_name(model, marker);
    }
    return g_strdup(suggest_loop_name(script, loop, depth));
}

static void name_loops(ClewScript *script, const ClewForm *form, guint depth) {
    if (form->kind == CLEW_FORM_LOOP && !clew_script_only_phase(script, form) &&
        !g_hash_table_contains(script->loop_names, form)) {
        g_autofree char *wish = wish_for_loop(script, form, depth);
        const char *name = clew_script_take_name(script, wish);
        g_hash_table_insert(script->loop_names, (gpointer)form, (gpointer)name);
        clew_ids_add(script->nodes, clew_intern(name));
    }
    for (guint i = 0; i < form->parts->len; i++)
        name_loops(script, clew_form_part(form, i), depth + (form->kind == CLEW_FORM_LOOP));
}

ClewScript *clew_script_new(const ClewWalk *walk) {
    const ClewModel *model = walk->model;
    g_autoptr(ClewScript) script = g_new(ClewScript, 1);
    *script = (ClewScript){model, g_hash_table_new(NULL, NULL),
                           .loop_names = g_hash_table_new(NULL, NULL),
                           .pchains = g_string_new(NULL), .nodes = clew_ids_new()};
    for (guint i = 0; i < CLEW_MOST_LETTERS; i++)
        script->prefix_of[i] = CLEW_NONE;
    merge_phases(script, walk, model->form);
    if (clew_model_main_loop(model))
        name_loops(script, clew_model_main_loop(model), 0);
    name_loops(script, model->form, 0);
    if (!clew_script_write_phases(script, walk, model->form))
        return NULL;
    if (model->string->len < model->rounds.rounds->len) {
        script->tail = clew_script_take_name(script, "unfinished");
        clew_ids_add(script->nodes, clew_intern(script->tail));
    }
    return g_steal_pointer(&script);
}

void clew_script_free(ClewScript *script) {
    g_hash_table_unref(script->taken);
    g_hash_table_unref(script->loop_names);
    g_string_free(script->pchains, TRUE);
    g_array_unref(script->nodes);
    g_free(script);
}

ClewQuark clew_script_tail(const ClewScript *script) {
    return clew_intern(script->tail);
}

/* A loop that stops early would leave its events to the tail. So the tail may hold the ragged
 * rounds, and at most a quarter of the run besides. */
static gboolean has_modest_tail(const ClewScript *script, const ClewTree *tree) {
    const ClewModel *model = script->model;
    guint32 tail = clew_id_set_next(clew_tree_named(tree, clew_script_tail(script)), 0);
    guint64 n_allowed = model->history->n_events / 4;
    for (guint32 i = clew_round_at(&model->rounds, model->string->len)->first;
         i < model->rounds.shares->len; i++)
        n_allowed += clew_share_length(clew_share_at(&model->rounds, i));
    return clew_tree_count_leaves(tree, tail) <= n_allowed;
}

gboolean clew_script_confirm(ClewScript *script, const ClewTree *tree) {
    if (script->tail && clew_tree_named(tree, clew_script_tail(script))->count == 0) {
        script->tail = NULL;
        g_array_set_size(script->nodes, script->nodes->len - 1);
    }
    for (guint i = 0; i < script->nodes->len; i++)
        if (clew_tree_named(tree, clew_ids_get(script->nodes, i))->count == 0)
            return FALSE;
    return !script->tail || has_modest_tail(script, tree);
}

const GArray *clew_script_nodes(const ClewScript *script) {
    return script->nodes;
}
