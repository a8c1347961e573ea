#include "modelling/snapping.h"

#include "history/one-sided/direction.h"
#include "modelling/event-kind.h"
#include "modelling/rounds.h"

/* An edge may pass one event for so many in the range. */
enum { EVENTS_PER_MOVE = 3 };

/* Logical times that are tried on each side of an edge's median. */
enum { MOST_LEVELS = 16 };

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

/* They hold an epoch together from its post to its wait. A lock may come any time after an unlock.
 */
static void add_handovers(const ClewHistory *history, ClewEvent event, GArray *ends) {
    if (clew_history_type(history, event) != CLEW_ONE_SIDED ||
        clew_history_op(history, event)->epoch > CLEW_EPOCH_WAIT)
        return;
    guint n;
    const ClewEdge *edges = clew_history_handovers_to(history, event, &n);
    for (guint i = 0; i < n; i++)
        clew_ids_add(ends, edges[i].from);
    edges = clew_history_handovers_from(history, event, &n);
    for (guint i = 0; i < n; i++)
        clew_ids_add(ends, edges[i].to);
}

static void close_over(Closing *closing, ClewEvent event, guint limit) {
    const ClewInstance *instance = clew_history_instance(closing->history, event);
    if (instance && !g_hash_table_add(closing->instances, (gpointer)instance))
        return;
    GArray *ends = g_array_set_size(closing->ends, 0);
    clew_ids_add(ends, event);
    clew_history_add_partners(closing->history, event, ends);
    add_handovers(closing->history, event, ends);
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

static Closing begin_closing(const ClewHistory *history, const ClewTimeRange *range, GArray *cut,
                             gboolean forward) {
    return (Closing){history,           range,          forward,
                     g_array_copy(cut), clew_ids_new(), g_hash_table_new(NULL, NULL),
                     clew_ids_new()};
}

static GArray *find_nearest_cut(const ClewHistory *history, const ClewTimeRange *range,
                                const GArray *events, GArray *edge) {
    GArray *nearest = g_array_ref(edge);
    guint limit = events->len / EVENTS_PER_MOVE;
    for (gboolean forward = FALSE; forward <= TRUE; forward++) {
        g_auto(Closing) closing = begin_closing(history, range, edge, forward);
        close_cut(&closing, events, limit);
        if (closing.passed->len <= limit) {
            limit = closing.passed->len;
            g_array_unref(nearest);
            nearest = g_array_ref(closing.cut);
        }
    }
    return nearest;
}

static GArray *events_between(const GArray *one, const GArray *other) {
    GArray *events = clew_ids_new();
    for (guint i = 0; i < one->len; i++) {
        ClewEvent end = MAX(clew_ids_get(one, i), clew_ids_get(other, i));
        for (ClewEvent event = MIN(clew_ids_get(one, i), clew_ids_get(other, i)); event < end;
             event++)
            clew_ids_add(events, event);
    }
    return events;
}

/* A cut at one logical time. Ranks that do the same then stand at the same place in their code. */
typedef struct {
    GArray *cut;
    double pause;     /* between the events on its two sides, summed over the ranks */
    guint64 distance; /* from the edge, in events */
} Level;

static void clear_level(gpointer level) {
    g_array_unref(((Level *)level)->cut);
}

static Level make_level(const ClewHistory *history, const ClewTimeRange *range, const GArray *edge,
                        guint32 logical) {
    Level level = {clew_ids_new()};
    for (guint32 rank = range->first_rank; rank < range->end_rank; rank++) {
        ClewEvent at = history->first[rank];
        for (ClewEvent end = history->first[rank + 1]; at < end;) {
            ClewEvent middle = at + (end - at) / 2;
            if (history->logical[middle] < logical)
                at = middle + 1;
            else
                end = middle;
        }
        level.distance += (guint64)ABS((gint64)at - clew_ids_get(edge, level.cut->len));
        clew_ids_add(level.cut, at);
        if (range->in_seconds && at > history->first[rank] && at < history->first[rank + 1])
            level.pause += clew_history_seconds(history, CLEW_FIELD_TIME, at) -
                           clew_history_seconds(history, CLEW_FIELD_TIME, at - 1) -
                           clew_history_seconds(history, CLEW_FIELD_DURATION, at - 1);
    }
    return level;
}

/* The eye takes the longest pause for the end of a step. */
static int compare_levels(gconstpointer a, gconstpointer b) {
    const Level *x = a;
    const Level *y = b;
    return x->pause != y->pause ? CLEW_COMPARE(y->pause, x->pause)
                                : CLEW_COMPARE(x->distance, y->distance);
}

/* Those between the rank that is most behind at the edge and the one most ahead, best first. */
static GArray *list_levels(const ClewHistory *history, const ClewTimeRange *range,
                           const GArray *edge) {
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(Level));
    g_array_set_clear_func(levels, clear_level);
    g_autoptr(GArray) times = clew_ids_new();
    for (guint i = 0; i < edge->len; i++)
        if (clew_ids_get(edge, i) < history->first[range->first_rank + i + 1])
            clew_ids_add(times, history->logical[clew_ids_get(edge, i)]);
    if (times->len == 0)
        return levels;
    g_array_sort(times, clew_compare_ids);
    guint32 median = clew_ids_get(times, times->len / 2);
    guint32 last = MIN(clew_ids_get(times, times->len - 1), median + MOST_LEVELS);
    for (guint32 time = MAX(clew_ids_get(times, 0), median - MIN(median, MOST_LEVELS));
         time <= last; time++) {
        Level level = make_level(history, range, edge, time);
        g_array_append_val(levels, level);
    }
    g_array_sort(levels, compare_levels);
    return levels;
}

/* Whether no message crosses `cut`, of `events` and those between it and the edge. */
static gboolean is_closed(const ClewHistory *history, const ClewTimeRange *range,
                          const GArray *events, const GArray *edge, GArray *cut) {
    g_auto(Closing) closing = begin_closing(history, range, cut, TRUE);
    g_autoptr(GArray) passed = events_between(edge, cut);
    close_cut(&closing, passed, 0);
    close_cut(&closing, events, 0);
    return closing.passed->len == 0;
}

static GArray *snap_cut(const ClewHistory *history, const ClewTimeRange *range,
                        const GArray *events, GArray *edge) {
    g_autoptr(GArray) levels = list_levels(history, range, edge);
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        if (level->distance <= events->len / EVENTS_PER_MOVE &&
            is_closed(history, range, events, edge, level->cut))
            return g_array_ref(level->cut);
    }
    return find_nearest_cut(history, range, events, edge);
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

/* A drag from within a step's closing collective to within the next one's means one step. */
static gboolean has_two_closings(const ClewHistory *history, const ClewTimeRange *range,
                                 const GArray *starts, const GArray *ends) {
    gboolean is_cut = FALSE;
    for (guint i = 0; i < starts->len; i++) {
        ClewEvent first = clew_ids_get(starts, i);
        ClewEvent last = clew_ids_get(ends, i) - 1;
        if (clew_ids_get(ends, i) < first + 2)
            return FALSE;
        ClewEventKind kind = clew_event_kind_of(history, first);
        ClewEventKind last_kind = clew_event_kind_of(history, last);
        if (kind.type != CLEW_COLLECTIVE || !clew_event_kind_covers(&kind, &last_kind))
            return FALSE;
        is_cut |= clew_row_time(history, first, TRUE) < range->start ||
                  clew_row_time(history, last, TRUE) +
                          clew_history_seconds(history, CLEW_FIELD_DURATION, last) >
                      range->end;
    }
    return is_cut && range->in_seconds;
}

/* A cut one round of a loop away from `anchor`, towards `other` and close before it; or NULL. */
static GArray *cut_after_round(const ClewHistory *history, const GArray *anchor,
                               const GArray *other) {
    g_autoptr(GArray) cut = clew_ids_new();
    for (guint i = 0; i < anchor->len; i++) {
        ClewEvent from = clew_ids_get(anchor, i);
        ClewEvent to = clew_ids_get(other, i);
        guint32 count = MAX(from, to) - MIN(from, to);
        guint32 round = clew_longest_round(history, from, to);
        if (count - round > count / EVENTS_PER_MOVE)
            return NULL;
        clew_ids_add(cut, from < to ? from + round : from - round);
    }
    return g_steal_pointer(&cut);
}

static gboolean can_pass_collective(const ClewHistory *history, const GArray *cut,
                                    const GArray *ends) {
    for (guint i = 0; i < cut->len; i++)
        if (clew_ids_get(cut, i) >= clew_ids_get(ends, i) ||
            clew_history_type(history, clew_ids_get(cut, i)) != CLEW_COLLECTIVE)
            return FALSE;
    return cut->len > 0;
}

static void advance(GArray *cut) {
    for (guint i = 0; i < cut->len; i++)
        g_array_index(cut, ClewEvent, i)++;
}

/* A pattern of one step and a bit of the next would fit only every other step. The last step has
 * none after it, so it is measured from its end. Collectives that the range has twice close the
 * step. */
static GArray *keep_one_round(const ClewHistory *history, const ClewTimeRange *range,
                              GArray *starts, const GArray *ends) {
    g_autoptr(GArray) events = events_between(starts, ends);
    g_autoptr(GArray) end = cut_after_round(history, starts, ends);
    if (end && is_closed(history, range, events, ends, end)) {
        for (; can_pass_collective(history, end, ends); advance(end))
            advance(starts);
        return events_between(starts, end);
    }
    g_autoptr(GArray) start = cut_after_round(history, ends, starts);
    if (start && is_closed(history, range, events, starts, start))
        return events_between(start, ends);
    return g_steal_pointer(&events);
}

GArray *clew_snap_range(const ClewHistory *history, const ClewTimeRange *range) {
    g_autoptr(GArray) starts = clew_ids_new();
    g_autoptr(GArray) ends = clew_ids_new();
    find_edges(history, range, starts, ends);
    g_autoptr(GArray) events = events_between(starts, ends);
    g_autoptr(GArray) snapped_starts = snap_cut(history, range, events, starts);
    g_autoptr(GArray) snapped_ends = snap_cut(history, range, events, ends);
    if (has_two_closings(history, range, snapped_starts, snapped_ends))
        advance(snapped_starts);
    return keep_one_round(history, range, snapped_starts, snapped_ends);
}
