#include "formats/bundle/dropped.h"

static ClewQuark name_of(const ClewRankReader *reader, guint32 object) {
    return object ? clew_rank_object(reader, object - 1)->name : 0;
}

static void add_abridgements(const ClewRankReader *reader, ClewCall first_call, GArray *all) {
    const GArray *own = reader->stream->abridgements;
    for (guint i = 0; i < own->len; i++) {
        ClewAbridgement one = g_array_index(own, ClewAbridgement, i);
        one.pid = reader->rank;
        one.first += first_call;
        one.end += first_call;
        one.settled += first_call;
        g_array_append_val(all, one);
        if (!one.is_seen)
            clew_builder_add_gap(reader->bundle->builder,
                                 one.from ? CLEW_GAP_IN_THE_MIDDLE : CLEW_GAP_BEFORE_SLICE,
                                 one.n_calls);
    }
}

guint32 clew_add_dropped(const ClewRankReader *reader, ClewCall first_call) {
    const ClewStream *stream = reader->stream;
    if (stream->abridgements->len + stream->turns->len + stream->totals->len == 0)
        return 0;
    const ClewDropped *dropped =
        clew_history_edit_dropped(clew_builder_peek(reader->bundle->builder));
    add_abridgements(reader, first_call, dropped->abridgements);
    for (guint i = 0; i < stream->turns->len; i++) {
        ClewDroppedTurns turns = g_array_index(stream->turns, ClewStreamTurns, i).turns;
        turns.pid = reader->rank;
        turns.before += first_call;
        turns.site = clew_ids_get(reader->stacks, turns.site);
        turns.comm = name_of(reader, turns.comm);
        g_array_append_val(dropped->turns, turns);
    }
    for (guint i = 0; i < stream->totals->len; i++) {
        ClewDroppedTotals totals = g_array_index(stream->totals, ClewDroppedTotals, i);
        totals.pid = reader->rank;
        totals.site = clew_ids_get(reader->stacks, totals.site);
        totals.comm = name_of(reader, totals.comm);
        g_array_append_val(dropped->totals, totals);
    }
    return dropped->turns->len - stream->turns->len;
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewDarkTime *)a)->from, ((const ClewDarkTime *)b)->from);
}

static void merge(GArray *times) {
    g_array_sort(times, compare_starts);
    ClewDarkTime *all = (ClewDarkTime *)times->data;
    guint n_kept = 0;
    for (guint i = 0; i < times->len; i++)
        if (n_kept > 0 && all[i].from <= all[n_kept - 1].to)
            all[n_kept - 1].to = MAX(all[n_kept - 1].to, all[i].to);
        else
            all[n_kept++] = all[i];
    g_array_set_size(times, n_kept);
}

static gint64 entry_if_open(const ClewCalls *calls, ClewCall start, ClewCall end) {
    return end == CLEW_NONE || clew_call_code(calls, CLEW_CALLS_DURATION, end) == CLEW_NIL_CODE
               ? clew_call_code(calls, CLEW_CALLS_ENTRY, start)
               : G_MAXINT64;
}

/* Others may have left a collective or an epoch in which a cut has caught a rank. The order that
 * this gives is not in the history. Returns the earliest entry of such a call. */
static gint64 find_horizon(const ClewBundleReader *bundle, const ClewHistory *history) {
    enum { MOST_SEARCHED = 64 };
    const ClewRankFacts *ranks = (const ClewRankFacts *)bundle->ranks->data;
    const ClewCalls *calls = &history->calls;
    gint64 horizon = G_MAXINT64;
    for (ClewEvent row = history->n_events; row < history->n_operations; row++)
        if (ranks[clew_history_pid(history, row)].is_cut &&
            clew_history_instance_index(history, row) != CLEW_NONE)
            horizon =
                MIN(horizon, entry_if_open(calls, clew_history_start_call(history, row),
                                           clew_history_call(history, CLEW_DETAIL_END_CALL, row)));
    for (guint32 pid = 0; pid < bundle->ranks->len; pid++) {
        ClewCall end = calls->first[pid + 1];
        for (ClewCall call = end - MIN(end - calls->first[pid], MOST_SEARCHED);
             ranks[pid].is_cut && call < end; call++)
            if (entry_if_open(calls, call, call) < horizon &&
                clew_call_function(calls, call)->epoch)
                horizon = entry_if_open(calls, call, call);
    }
    return horizon;
}

static void sever_reads_of_dropped_roots(ClewHistory *history) {
    GArray *severed = history->dropped->severed;
    guint n_before = severed->len;
    for (guint32 i = 0; i < history->n_instances; i++) {
        const ClewInstance *instance = &history->instances[i];
        for (guint32 slot = instance->first; instance->root == CLEW_NONE && slot < instance->end;
             slot++) {
            ClewEvent read = history->members[slot];
            if (clew_history_type(history, read) != CLEW_READ ||
                !clew_history_dropped_member(
                    history, i, (guint32)clew_history_code(history, CLEW_FIELD_PEER, read)))
                break;
            history->flags[read] |= CLEW_FLAG_UNCERTAIN;
            clew_ids_add(severed, read);
        }
    }
    if (severed->len > n_before)
        clew_ids_sort_unique(severed);
}

/* Order may also pass through a rank that a slice leaves out. */
void clew_bundle_align_dropped(const ClewBundleReader *bundle, ClewHistory *history) {
    gint64 horizon = bundle->n_missing > 0 && (bundle->is_slice || history->dropped)
                         ? G_MININT64
                         : find_horizon(bundle, history);
    const ClewDropped *dropped =
        horizon < G_MAXINT64 ? clew_history_edit_dropped(history) : history->dropped;
    if (!dropped)
        return;
    for (guint i = 0; i < dropped->abridgements->len; i++) {
        ClewAbridgement *own = &g_array_index(dropped->abridgements, ClewAbridgement, i);
        gint64 shift = g_array_index(bundle->ranks, ClewRankFacts, own->pid).shift;
        own->from += shift;
        own->to += shift;
        if (own->n_calls > 0)
            g_array_append_vals(dropped->dark, &(ClewDarkTime){own->from, own->to}, 1);
    }
    sever_reads_of_dropped_roots(history);
    merge(dropped->dark);
    if (horizon < G_MAXINT64)
        g_array_append_vals(dropped->dark, &(ClewDarkTime){horizon, G_MAXINT64}, 1);
    GHashTableIter hidden;
    g_hash_table_iter_init(&hidden, bundle->hidden);
    for (gpointer pattern; g_hash_table_iter_next(&hidden, &pattern, NULL);)
        clew_ids_add(dropped->doubtful, ((const ClewChannel *)pattern)->destination);
    clew_ids_sort_unique(dropped->doubtful);
}
