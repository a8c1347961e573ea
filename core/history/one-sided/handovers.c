#include "history/one-sided/handovers.h"

#include "history/finish.h"
#include "history/one-sided/locks.h"
#include "history/pairing.h"

/* The steps of the epochs that one rank has started on another's window, by kind. */
typedef struct {
    ClewChannel channel;
    GArray *steps[CLEW_EPOCH_WAIT - CLEW_EPOCH_POST + 1];
} Pair;

typedef struct {
    ClewHistory *history;
    GHashTable *pairs;
    GHashTable *exclusive; /* the locks that are held so, as channels */
    ClewSignals *signals;
} Search;

static void note_step(const Search *search, ClewChannel channel, ClewEpochStep step,
                      ClewEvent event) {
    if (step == CLEW_EPOCH_POST || step == CLEW_EPOCH_WAIT)
        channel = (ClewChannel){channel.destination, channel.source, 0, channel.comm};
    Pair *pair = g_hash_table_lookup(search->pairs, &channel);
    if (!pair) {
        pair = g_new(Pair, 1);
        *pair = (Pair){channel, {clew_ids_new(), clew_ids_new(), clew_ids_new(), clew_ids_new()}};
        g_hash_table_add(search->pairs, pair);
    }
    clew_ids_add(pair->steps[step - CLEW_EPOCH_POST], event);
}

static double end_of(const ClewHistory *history, ClewEvent event) {
    return clew_history_seconds(history, CLEW_FIELD_TIME, event) +
           clew_history_seconds(history, CLEW_FIELD_DURATION, event);
}

static void note_lock(const Search *search, ClewChannel channel, ClewEpochStep step,
                      ClewEvent event) {
    const ClewHistory *history = search->history;
    ClewLock lock = {(ClewQuark)channel.comm, channel.destination,
                     step == CLEW_EPOCH_LOCK_EXCLUSIVE};
    if (clew_history_code(history, CLEW_FIELD_TIME, event) == CLEW_NIL_CODE)
        return;
    if (step == CLEW_EPOCH_UNLOCK) {
        lock.is_exclusive = g_hash_table_remove(search->exclusive, &channel);
        clew_signal_unlock(search->signals, lock, event,
                           clew_history_seconds(history, CLEW_FIELD_TIME, event));
        return;
    }
    if (lock.is_exclusive)
        g_hash_table_add(search->exclusive, g_memdup2(&channel, sizeof channel));
    clew_signal_holding(search->signals, lock, event, end_of(history, event));
}

static void note_events(const Search *search) {
    const ClewHistory *history = search->history;
    ClewOpCache cache = {0};
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (G_LIKELY(clew_history_type(history, event) != CLEW_ONE_SIDED))
            continue;
        const ClewFunction *function =
            clew_cached_op(&cache, clew_history_quark(history, CLEW_FIELD_OP, event));
        if (function->epoch < CLEW_EPOCH_POST || function->epoch > CLEW_EPOCH_UNLOCK)
            continue;
        gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, event);
        ClewChannel channel = {clew_history_pid(history, event),
                               peer < 0 ? CLEW_NONE : (guint32)peer, 0,
                               clew_history_quark(history, CLEW_FIELD_COMM, event)};
        if (peer >= 0 || function->is_for_all)
            (function->epoch <= CLEW_EPOCH_WAIT ? note_step : note_lock)(search, channel,
                                                                         function->epoch, event);
    }
}

static void pair_steps(const ClewHistory *history, const Pair *pair, ClewEpochStep from,
                       ClewEpochStep to, GArray *edges) {
    const GArray *starts = pair->steps[from - CLEW_EPOCH_POST];
    const GArray *ends = pair->steps[to - CLEW_EPOCH_POST];
    for (guint i = 0; i < MIN(starts->len, ends->len); i++) {
        ClewEdge edge = {clew_ids_get(starts, i), clew_ids_get(ends, i)};
        if (to != CLEW_EPOCH_START ||
            clew_history_seconds(history, CLEW_FIELD_TIME, edge.from) <= end_of(history, edge.to))
            g_array_append_val(edges, edge);
    }
}

static GArray *find_handovers(ClewHistory *history) {
    g_autoptr(GHashTable) pairs = clew_channel_set_new();
    g_autoptr(GHashTable) exclusive = clew_channel_set_new();
    g_autoptr(ClewSignals) signals = clew_signals_new();
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    note_events(&(Search){history, pairs, exclusive, signals});
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pairs);
    for (gpointer pair; g_hash_table_iter_next(&iterator, &pair, NULL);) {
        pair_steps(history, pair, CLEW_EPOCH_POST, CLEW_EPOCH_START, edges);
        pair_steps(history, pair, CLEW_EPOCH_POST, CLEW_EPOCH_COMPLETE, edges);
        pair_steps(history, pair, CLEW_EPOCH_COMPLETE, CLEW_EPOCH_WAIT, edges);
        for (gsize i = 0; i < G_N_ELEMENTS(((Pair *)pair)->steps); i++)
            g_array_unref(((Pair *)pair)->steps[i]);
    }
    clew_signals_list_edges(signals, history, edges);
    return edges;
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    const ClewEdge *x = a;
    const ClewEdge *y = b;
    return CLEW_COMPARE((guint64)x->from << 32 | x->to, (guint64)y->from << 32 | y->to);
}

static int compare_ends(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewEdge *)a)->to, ((const ClewEdge *)b)->to);
}

static GArray *sorted_copy(GArray *edges, GCompareFunc compare) {
    GArray *copy = g_array_copy(edges);
    g_array_sort(copy, compare);
    return copy;
}

/* Where handovers close a cycle, the assignment of times has turned one into a loop. */
static void remove_broken(ClewHistory *history) {
    ClewEdge *edges = (ClewEdge *)history->handovers_in->data;
    guint n_kept = 0;
    for (guint i = 0; i < history->handovers_in->len; i++)
        if (edges[i].from != edges[i].to)
            edges[n_kept++] = edges[i];
    if (n_kept == history->handovers_in->len)
        return;
    g_array_unref(history->handovers_out);
    history->handovers_out =
        sorted_copy(g_array_set_size(history->handovers_in, n_kept), compare_starts);
}

/* It replaces the handovers and `logical`, and does not free them. */
static void set_handovers(ClewHistory *history, GArray *edges) {
    for (guint i = 0; i < edges->len; i++) {
        history->flags[g_array_index(edges, ClewEdge, i).from] |= CLEW_FLAG_LAUNCHES;
        history->flags[g_array_index(edges, ClewEdge, i).to] |= CLEW_FLAG_LAUNCHES;
    }
    history->handovers_out = sorted_copy(edges, compare_starts);
    history->handovers_in = sorted_copy(history->handovers_out, compare_ends);
    clew_history_assign_logical_times(history, CLEW_CYCLES_BREAK, NULL);
    remove_broken(history);
}

static void free_order(const ClewHistory *history) {
    g_array_unref(history->handovers_out);
    g_array_unref(history->handovers_in);
    g_free(history->logical);
}

void clew_history_add_handovers(ClewHistory *history) {
    g_autoptr(GArray) edges = find_handovers(history);
    if (edges->len == 0)
        return;
    free_order(history);
    set_handovers(history, edges);
}

ClewHistory *clew_history_with_edges(const ClewHistory *history, GArray *edges) {
    ClewHistory *view = g_memdup2(history, sizeof *history);
    view->flags = g_memdup2(history->flags, history->n_operations);
    set_handovers(
        view, g_array_append_vals(edges, history->handovers_in->data, history->handovers_in->len));
    return view;
}

void clew_history_free_view(ClewHistory *view) {
    free_order(view);
    g_free(view->flags);
    g_free(view);
}

ClewEvent clew_history_handed_from(const ClewHistory *history, ClewEvent event) {
    const ClewEdge *edge = clew_history_handovers_to(history, event, &(guint){0});
    return edge ? edge->from : CLEW_NONE;
}

ClewEvent clew_history_handed_to(const ClewHistory *history, ClewEvent event) {
    const ClewEdge *edge = clew_history_handovers_from(history, event, &(guint){0});
    return edge ? edge->to : CLEW_NONE;
}
