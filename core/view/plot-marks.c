#include "view/plot-marks.h"

#include "tree/label.h"

/* Returns whether the node lies in a point. */
static gboolean add_alarm(ClewAlarms *alarms, const ClewFigure *figure, guint32 node,
                          const char *note) {
    guint32 point = clew_plot_find_point(figure->plot, node);
    if (point == CLEW_NONE)
        return FALSE;
    guint mark = clew_figure_mark_of(figure, point);
    if (!g_hash_table_contains(alarms->notes, GUINT_TO_POINTER(mark))) {
        g_hash_table_insert(alarms->notes, GUINT_TO_POINTER(mark), g_strdup(note));
        clew_ids_add(alarms->marks, mark);
    }
    return TRUE;
}

/* A call that never returned is in no tree, so the rank's last event stands for it. */
static guint32 leaf_near(const ClewTree *tree, ClewEvent row) {
    const ClewHistory *history = tree->history;
    guint32 pid = clew_history_pid(history, row);
    if (row >= history->n_events && history->first[pid] == history->first[pid + 1])
        return CLEW_NONE;
    return clew_tree_leaf_of(tree, row < history->n_events ? row : history->first[pid + 1] - 1);
}

/* Where the points lie within the two nodes, those of the witness's ends tell the ranks. */
static void add_offence(ClewAlarms *alarms, const ClewFigure *figure, const ClewOffence *offence,
                        const GArray *witness) {
    const ClewTree *tree = figure->plot->nodes.tree;
    g_autofree char *first = clew_node_label(tree, offence->first);
    g_autofree char *second = clew_node_label(tree, offence->second);
    g_autofree char *note =
        g_strdup_printf("%s and %s are not in the asserted order", first, second);
    gboolean is_marked = add_alarm(alarms, figure, offence->first, note);
    is_marked |= add_alarm(alarms, figure, offence->second, note);
    if (!is_marked && witness && witness->len > 0) {
        is_marked = add_alarm(alarms, figure, leaf_near(tree, clew_ids_get(witness, 0)), note);
        is_marked |= add_alarm(alarms, figure,
                               leaf_near(tree, clew_ids_get(witness, witness->len - 1)), note);
    }
    guint32 within = clew_id_set_next(figure->plot->nodes.ys, offence->second);
    if (!is_marked && figure->plot->holder == CLEW_NONE && within < tree->end[offence->second])
        add_alarm(alarms, figure, within, note);
}

void clew_alarms_init(ClewAlarms *alarms, const ClewFigure *figure, const ClewMatch *match,
                      const GPtrArray *exceptions) {
    const ClewTree *tree = figure->plot->nodes.tree;
    *alarms = (ClewAlarms){clew_ids_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = 0; exceptions && !tree->stored && i < exceptions->len; i++) {
        const ClewDiagnostic *exception = clew_diagnostics_get(exceptions, i);
        for (guint k = 0; k < exception->events->len; k++)
            add_alarm(alarms, figure, leaf_near(tree, clew_ids_get(exception->events, k)),
                      exception->message);
    }
    for (guint i = 0; match && match->offences && i < match->offences->len; i++)
        add_offence(alarms, figure, &g_array_index(match->offences, ClewOffence, i),
                    i == 0 ? match->witness : NULL);
}

void clew_alarms_clear(ClewAlarms *alarms) {
    g_clear_pointer(&alarms->marks, g_array_unref);
    g_clear_pointer(&alarms->notes, g_hash_table_unref);
}

static gboolean finds_stored(const ClewSearch *search, const ClewTree *tree, guint32 node) {
    g_autofree char *label = clew_node_path_label(tree, node);
    g_autoptr(GArray) ranks = clew_ids_new();
    if (clew_tree_pid(tree, node) != CLEW_NONE)
        clew_ids_add(ranks, clew_tree_pid(tree, node));
    return clew_search_finds(search, label, ranks);
}

static gboolean holds_find(const ClewSearch *search, const ClewTree *tree, guint32 node) {
    for (guint32 below = node; below < tree->end[node]; below++)
        if (tree->stored ? finds_stored(search, tree, below)
                         : clew_tree_is_leaf(tree, below) &&
                               clew_id_set_has(search->rows, tree->subject[below]))
            return TRUE;
    return FALSE;
}

guint64 *clew_figure_search(const ClewFigure *figure, const ClewSearch *search) {
    const ClewPlot *plot = figure->plot;
    guint64 *found = clew_bits_new(figure->n_marks);
    for (guint i = 0; i < plot->points->len; i++)
        if (holds_find(search, plot->nodes.tree, clew_plot_point(plot, i)->node))
            clew_bits_set(found, clew_figure_mark_of(figure, i));
    return found;
}
