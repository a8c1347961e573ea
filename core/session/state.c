#include "session/state.h"

static void clear_shown_plot(gpointer shown) {
    clew_plot_unref(((ClewShownPlot *)shown)->plot);
}

static void clear_partition(gpointer data) {
    ClewPartition *partition = data;
    clew_statement_unref(partition->statement);
    clew_tree_unref(partition->tree);
    clew_id_set_unref(partition->nodes);
}

ClewState *clew_state_new(const ClewHistory *history) {
    ClewState *state = g_atomic_rc_box_new0(ClewState);
    state->history = clew_history_ref(history);
    state->definitions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)clew_statement_unref);
    state->matches = g_ptr_array_new_with_free_func((GDestroyNotify)clew_match_unref);
    state->removers = g_ptr_array_new_with_free_func((GDestroyNotify)clew_match_unref);
    state->sheet = clew_sheet_new();
    state->plots = g_array_new(FALSE, FALSE, sizeof(ClewShownPlot));
    g_array_set_clear_func(state->plots, clear_shown_plot);
    state->partitions = g_array_new(FALSE, FALSE, sizeof(ClewPartition));
    g_array_set_clear_func(state->partitions, clear_partition);
    state->script = g_ptr_array_new_with_free_func((GDestroyNotify)g_ref_string_release);
    return state;
}

void clew_state_add_plot(ClewState *draft, const ClewPlot *plot, ClewPlotStyle style) {
    ClewShownPlot shown = {clew_plot_ref(plot), style};
    g_array_append_val(draft->plots, shown);
}

void clew_state_add_partition(ClewState *draft, const ClewPartition *partition) {
    ClewPartition copy = {clew_statement_ref(partition->statement), clew_tree_ref(partition->tree),
                          clew_id_set_ref(partition->nodes), partition->named};
    g_array_append_val(draft->partitions, copy);
}

void clew_state_set_sheet(ClewState *draft, ClewSheet *sheet) {
    clew_sheet_unref(draft->sheet);
    draft->sheet = sheet;
}

static void copy_definition(gpointer name, gpointer definition, gpointer definitions) {
    g_hash_table_insert(definitions, name, clew_statement_ref(definition));
}

static gpointer copy_match(gconstpointer match, gpointer data G_GNUC_UNUSED) {
    return clew_match_ref(match);
}

static gpointer copy_line(gconstpointer line, gpointer data G_GNUC_UNUSED) {
    return g_ref_string_acquire((char *)line);
}

static GArray *share_cut(GArray *cut) {
    return cut ? g_array_ref(cut) : NULL;
}

ClewState *clew_state_copy(const ClewState *state) {
    ClewState *draft = clew_state_new(state->history);
    g_hash_table_foreach(state->definitions, copy_definition, draft->definitions);
    g_ptr_array_extend(draft->matches, state->matches, copy_match, NULL);
    g_ptr_array_extend(draft->removers, state->removers, copy_match, NULL);
    g_ptr_array_extend(draft->script, state->script, copy_line, NULL);
    clew_state_set_sheet(draft, clew_sheet_ref(state->sheet));
    for (guint i = 0; i < state->plots->len; i++) {
        const ClewShownPlot *shown = &g_array_index(state->plots, ClewShownPlot, i);
        clew_state_add_plot(draft, shown->plot, shown->style);
    }
    for (guint i = 0; i < state->partitions->len; i++)
        clew_state_add_partition(draft, &g_array_index(state->partitions, ClewPartition, i));
    draft->left_cursor = share_cut(state->left_cursor);
    draft->right_cursor = share_cut(state->right_cursor);
    draft->breakpoint = share_cut(state->breakpoint);
    return draft;
}

ClewState *clew_state_ref(const ClewState *state) {
    return g_atomic_rc_box_acquire((ClewState *)state);
}

static void clear_state(gpointer data) {
    ClewState *state = data;
    g_ptr_array_unref(state->script);
    g_clear_pointer(&state->left_cursor, g_array_unref);
    g_clear_pointer(&state->right_cursor, g_array_unref);
    g_clear_pointer(&state->breakpoint, g_array_unref);
    g_array_unref(state->partitions);
    g_array_unref(state->plots);
    clew_sheet_unref(state->sheet);
    g_ptr_array_unref(state->removers);
    g_ptr_array_unref(state->matches);
    g_hash_table_unref(state->definitions);
    clew_history_unref(state->history);
}

void clew_state_unref(ClewState *state) {
    g_atomic_rc_box_release_full(state, clear_state);
}

const ClewMatch *clew_state_find_match(const ClewState *state, ClewQuark name) {
    for (guint i = 0; i < state->matches->len; i++) {
        const ClewMatch *match = state->matches->pdata[i];
        if (clew_tree_name(match->tree, 0) == name)
            return match;
    }
    return NULL;
}

const ClewMatch *clew_state_latest_match(const ClewState *state) {
    return state->matches->len ? state->matches->pdata[state->matches->len - 1] : NULL;
}

GPtrArray *clew_state_list_trees(const ClewState *state) {
    GPtrArray *trees = g_ptr_array_new_with_free_func((GDestroyNotify)clew_tree_unref);
    for (guint i = 0; i < state->matches->len; i++)
        g_ptr_array_add(trees, clew_tree_ref(((const ClewMatch *)state->matches->pdata[i])->tree));
    return trees;
}

guint64 *clew_state_available_events(const ClewState *state) {
    const ClewHistory *history = state->history;
    guint64 *available = clew_bits_new(history->n_events);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewEvent first = history->first[pid];
        ClewEvent from = first + (state->left_cursor ? clew_ids_get(state->left_cursor, pid) : 0);
        ClewEvent to = state->right_cursor ? first + clew_ids_get(state->right_cursor, pid)
                                           : history->first[pid + 1];
        clew_bits_set_range(available, from, to);
    }
    for (guint i = 0; i < state->removers->len; i++) {
        const ClewTree *tree = ((const ClewMatch *)state->removers->pdata[i])->tree;
        CLEW_FOREACH_NODE (leaf, clew_tree_leaves(tree))
            clew_bits_unset(available, tree->subject[leaf]);
    }
    return available;
}

void clew_state_forget_match(ClewState *draft, ClewQuark name) {
    const ClewMatch *match = clew_state_find_match(draft, name);
    if (!match)
        return;
    clew_state_set_sheet(draft, clew_sheet_forget_tree(draft->sheet, match->tree));
    for (guint i = draft->plots->len; i-- > 0;)
        if (g_array_index(draft->plots, ClewShownPlot, i).plot->nodes.tree == match->tree)
            g_array_remove_index(draft->plots, i);
    for (guint i = draft->partitions->len; i-- > 0;)
        if (g_array_index(draft->partitions, ClewPartition, i).tree == match->tree)
            g_array_remove_index(draft->partitions, i);
    g_ptr_array_remove(draft->matches, (gpointer)match);
}
