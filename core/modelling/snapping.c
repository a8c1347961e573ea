#include "modelling/snapping.h"

/* An edge may pass one event for so many in the range. */
enum { EVENTS_PER_MOVE = 3 };

/* Moves a cut one way until it is closed. A cut has the first event after it on each rank. */
typedef struct {
    const ClewHistory *history;
    const ClewTimeRange *range;
    gboolean forward;
    GArray *cut;
    GArray *passed;        /* events, which may cross the cut in their turn */
    GHashTable *instances; /* that were looked at */
    GArray *ends;
} Closing;

static void clear_closing(Closing *closing) {
    g_array_unref(closing->cut);
    g_array_unref(closing->passed);
    g_hash_table_unref(closing->instances);
    g_array_unref(closing->ends);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Closing, clear_closing)

/* NULL for a rank outside the range. */
static ClewEvent *edge_of(const Closing *closing, ClewEvent event) {
    guint32 rank = clew_history_pid(closing->history, event);
    if (rank < closing->range->first_rank || rank >= closing->range->end_rank)
        return NULL;
    return &g_array_index(closing->cut, ClewEvent, rank - closing->range->first_rank);
}

static void pass(Closing *closing, ClewEvent *edge, ClewEvent event, guint limit) {
    while ((closing->forward ? *edge <= event : *edge > event) && closing->passed->len <= limit)
        clew_ids_add(closing->passed, closing->forward ? (*edge)++ : --*edge);
}

static void close_over(Closing *closing, ClewEvent event, guint limit) {
    const ClewInstance *instance = clew_history_instance(closing->history, event);
    if (instance && !g_hash_table_add(closing->instances, (gpointer)instance))
        return;
    GArray *ends = g_array_set_size(closing->ends, 0);
    clew_ids_add(ends, event);
    clew_history_add_partners(closing->history, event, ends);
    gboolean is_behind = FALSE;
    for (guint i = 0; i < ends->len; i++) {
        const ClewEvent *edge = edge_of(closing, clew_ids_get(ends, i));
        is_behind |= edge && (clew_ids_get(ends, i) < *edge) == closing->forward;
    }
    for (guint i = 0; is_behind && i < ends->len; i++) {
        ClewEvent *edge = edge_of(closing, clew_ids_get(ends, i));
        if (edge && clew_ids_get(ends, i) < closing->history->n_events)
            pass(closing, edge, clew_ids_get(ends, i), limit);
    }
}

static void close_cut(Closing *closing, const GArray *events, guint limit) {
    for (guint i = 0; i < events->len && closing->passed->len <= limit; i++)
        close_over(closing, clew_ids_get(events, i), limit);
    g_hash_table_remove_all(closing->instances);
    for (guint i = 0; i < closing->passed->len && closing->passed->len <= limit; i++)
        close_over(closing, clew_ids_get(closing->passed, i), limit);
}

static GArray *snap_cut(const ClewHistory *history, const ClewTimeRange *range,
                        const GArray *events, GArray *cut) {
    GArray *nearest = g_array_ref(cut);
    guint limit = events->len / EVENTS_PER_MOVE;
    for (gboolean forward = FALSE; forward <= TRUE; forward++) {
        g_auto(Closing) closing = {history,        range, forward, g_array_copy(cut),
                                   clew_ids_new(), g_hash_table_new(NULL, NULL), clew_ids_new()};
        close_cut(&closing, events, limit);
        if (closing.passed->len <= limit) {
            limit = closing.passed->len;
            g_array_unref(nearest);
            nearest = g_array_ref(closing.cut);
        }
    }
    return nearest;
}

static void find_edges(const ClewHistory *history, const ClewTimeRange *range, GArray *starts,
                       GArray *ends) {
    for (guint32 rank = range->first_rank; rank < range->end_rank; rank++) {
        ClewEvent last = history->first[rank + 1];
        ClewEvent start = history->first[rank];
        while (start < last && !clew_time_range_holds(range, history, start) &&
               !(clew_row_time(history, start, range->in_seconds) > range->end))
            start++;
        ClewEvent end = last;
        while (end > start && !clew_time_range_holds(range, history, end - 1))
            end--;
        clew_ids_add(starts, start);
        clew_ids_add(ends, end);
    }
}

static GArray *events_between(const GArray *starts, const GArray *ends) {
    GArray *events = clew_ids_new();
    for (guint i = 0; i < starts->len; i++)
        for (ClewEvent event = clew_ids_get(starts, i); event < clew_ids_get(ends, i); event++)
            clew_ids_add(events, event);
    return events;
}

GArray *clew_snap_range(const ClewHistory *history, const ClewTimeRange *range) {
    g_autoptr(GArray) starts = clew_ids_new();
    g_autoptr(GArray) ends = clew_ids_new();
    find_edges(history, range, starts, ends);
    g_autoptr(GArray) events = events_between(starts, ends);
    g_autoptr(GArray) snapped_starts = snap_cut(history, range, events, starts);
    g_autoptr(GArray) snapped_ends = snap_cut(history, range, events, ends);
    return events_between(snapped_starts, snapped_ends);
}
