#include "view/snapshot.h"

#include "session/offered-trees.h"

static ClewFigure *make_figure(const ClewShownPlot *shown, const ClewSnapshot *earlier) {
    for (guint i = 0; earlier && i < earlier->figures->len; i++) {
        const ClewFigure *figure = earlier->figures->pdata[i];
        if (figure->plot == shown->plot && figure->style == shown->style)
            return clew_figure_ref(figure);
    }
    return clew_figure_new(shown->plot, shown->style);
}

ClewSnapshot *clew_snapshot_new(const ClewState *state, const ClewSnapshot *earlier,
                                ClewTranscript *transcript) {
    ClewSnapshot *snapshot = g_atomic_rc_box_new0(ClewSnapshot);
    snapshot->state = clew_state_ref(state);
    snapshot->transcript = transcript;
    snapshot->offers = clew_state_list_offers(state);
    snapshot->tables = g_ptr_array_new_with_free_func((GDestroyNotify)clew_table_unref);
    snapshot->figures = g_ptr_array_new_with_free_func((GDestroyNotify)clew_figure_unref);
    for (guint i = 0; i < state->matches->len; i++) {
        const ClewMatch *match = state->matches->pdata[i];
        const ClewTable *old =
            earlier ? clew_snapshot_find_table(earlier, clew_tree_name(match->tree, 0)) : NULL;
        gboolean is_same = old && old->match == match && old->sheet == state->sheet;
        g_ptr_array_add(snapshot->tables,
                        is_same ? clew_table_ref(old) : clew_table_new(match, state->sheet, old));
    }
    snapshot->closed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < state->plots->len; i++) {
        const ClewShownPlot *shown = &g_array_index(state->plots, ClewShownPlot, i);
        g_ptr_array_add(snapshot->figures, make_figure(shown, earlier));
        if (earlier && clew_snapshot_is_closed(earlier, shown->plot))
            g_hash_table_add(snapshot->closed, (gpointer)shown->plot->statement);
    }
    return snapshot;
}

ClewSnapshot *clew_snapshot_set_closed(const ClewSnapshot *snapshot, const ClewStatement *statement,
                                       gboolean is_closed) {
    g_autoptr(ClewSnapshot) copy =
        clew_snapshot_new(snapshot->state, snapshot, clew_transcript_new(snapshot->transcript));
    gboolean differs = FALSE;
    for (guint i = 0; i < copy->figures->len; i++) {
        const ClewPlot *plot = ((const ClewFigure *)copy->figures->pdata[i])->plot;
        if (!statement || plot->statement == statement)
            differs |= is_closed ? g_hash_table_add(copy->closed, (gpointer)plot->statement)
                                 : g_hash_table_remove(copy->closed, plot->statement);
    }
    return differs ? g_steal_pointer(&copy) : NULL;
}

ClewSnapshot *clew_snapshot_ref(const ClewSnapshot *snapshot) {
    return g_atomic_rc_box_acquire((ClewSnapshot *)snapshot);
}

static void clear_snapshot(gpointer data) {
    ClewSnapshot *snapshot = data;
    g_hash_table_unref(snapshot->closed);
    g_ptr_array_unref(snapshot->figures);
    g_ptr_array_unref(snapshot->tables);
    g_ptr_array_unref(snapshot->offers);
    clew_state_unref(snapshot->state);
    clew_transcript_free(snapshot->transcript);
}

void clew_snapshot_unref(ClewSnapshot *snapshot) {
    g_atomic_rc_box_release_full(snapshot, clear_snapshot);
}

const ClewTable *clew_snapshot_find_table(const ClewSnapshot *snapshot, ClewQuark name) {
    for (guint i = 0; i < snapshot->tables->len; i++) {
        const ClewTable *table = snapshot->tables->pdata[i];
        if (clew_tree_name(table->tree, 0) == name)
            return table;
    }
    return NULL;
}

const ClewTable *clew_snapshot_table_of(const ClewSnapshot *snapshot, const ClewTree *tree) {
    const ClewTable *table = clew_snapshot_find_table(snapshot, clew_tree_name(tree, 0));
    return table && table->tree == tree ? table : NULL;
}
