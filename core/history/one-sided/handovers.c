#include "history/one-sided/handovers.h"

#include "history/dropped.h"
#include "history/finish.h"
#include "history/one-sided/locks.h"
#include "history/order/pairing.h"

enum { N_STEPS = CLEW_EPOCH_WAIT - CLEW_EPOCH_POST + 1 };

typedef struct {
    guint64 turn;
    ClewEvent event;
} Step;

/* The steps of the epochs that one rank has started on another's window, by kind. */
typedef struct {
    ClewChannel channel;
    GArray *steps[N_STEPS];
    guint64 n_taken[N_STEPS];
} Pair;

typedef struct {
    ClewHistory *history;
    GHashTable *pairs;
    GHashTable *exclusive; /* the locks that are held so, as channels */
    ClewSignals *signals;
    GHashTable *awaited; /* the variables that their ranks wait on, as channels */
} Search;

/* With CLEW_NONE for the event, so many steps were dropped. */
static void note_steps(const Search *search, ClewChannel channel, ClewEpochStep step,
                       ClewEvent event, guint64 count) {
    if (step == CLEW_EPOCH_POST || step == CLEW_EPOCH_WAIT)
        channel = (ClewChannel){channel.destination, channel.source, 0, channel.comm};
    Pair *pair = g_hash_table_lookup(search->pairs, &channel);
    if (!pair) {
        pair = g_memdup2(&(Pair){channel}, sizeof *pair);
        for (int i = 0; i < N_STEPS; i++)
            pair->steps[i] = g_array_new(FALSE, FALSE, sizeof(Step));
        g_hash_table_add(search->pairs, pair);
    }
    guint kind = step - CLEW_EPOCH_POST;
    if (event != CLEW_NONE)
        g_array_append_vals(pair->steps[kind], &(Step){pair->n_taken[kind], event}, 1);
    pair->n_taken[kind] += count;
}

/* Notes those from `next` on that came before the event, and returns the first of the others. */
static guint note_dropped_steps(const Search *search, guint next, ClewEvent event) {
    const ClewHistory *history = search->history;
    const GArray *all = history->dropped->turns;
    for (; next < all->len; next++) {
        const ClewDroppedTurns *turns = &g_array_index(all, ClewDroppedTurns, next);
        ClewEpochStep step = clew_dropped_step(history, turns);
        if (turns->before > clew_history_start_call(history, event))
            break;
        if (step)
            note_steps(search, (ClewChannel){turns->pid, (guint32)turns->peer, 0, turns->comm},
                       step, CLEW_NONE, (guint64)turns->count);
    }
    return next;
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

/* The rank whose variable it is as the destination, and its place as the tag. */
static ClewChannel variable_of(const ClewHistory *history, ClewEvent event) {
    return (ClewChannel){0, (guint32)clew_history_integer(history, CLEW_FIELD_PEER, event),
                         (guint64)clew_history_integer(history, CLEW_FIELD_OFFSET, event),
                         clew_history_quark(history, CLEW_FIELD_COMM, event)};
}

/* The trace lacks the values, so a wait follows every write that it could have seen. */
static void note_flags(const Search *search) {
    const ClewHistory *history = search->history;
    ClewOpCache cache = {0};
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) != CLEW_ONE_SIDED ||
            clew_history_code(history, CLEW_FIELD_TIME, event) == CLEW_NIL_CODE)
            continue;
        const ClewFunction *function =
            clew_cached_op(&cache, clew_history_quark(history, CLEW_FIELD_OP, event));
        ClewChannel variable = variable_of(history, event);
        ClewMailbox mailbox = {(ClewQuark)variable.comm, variable.destination,
                               (gint64)variable.tag};
        if (function->awaits_write)
            clew_signals_take(search->signals, mailbox, event, end_of(history, event));
        else if (function->writes && g_hash_table_contains(search->awaited, &variable))
            clew_signals_give(search->signals, mailbox, event,
                              clew_history_seconds(history, CLEW_FIELD_TIME, event));
    }
}

static void note_events(const Search *search) {
    const ClewHistory *history = search->history;
    ClewOpCache cache = {0};
    guint n_dropped = 0;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (G_LIKELY(clew_history_type(history, event) != CLEW_ONE_SIDED))
            continue;
        const ClewFunction *function =
            clew_cached_op(&cache, clew_history_quark(history, CLEW_FIELD_OP, event));
        if (function->awaits_write) {
            ClewChannel variable = variable_of(history, event);
            g_hash_table_add(search->awaited, g_memdup2(&variable, sizeof variable));
        }
        if (function->epoch < CLEW_EPOCH_POST || function->epoch > CLEW_EPOCH_UNLOCK)
            continue;
        gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, event);
        ClewChannel channel = {clew_history_pid(history, event),
                               peer < 0 ? CLEW_NONE : (guint32)peer, 0,
                               clew_history_quark(history, CLEW_FIELD_COMM, event)};
        if (history->dropped)
            n_dropped = note_dropped_steps(search, n_dropped, event);
        if (peer >= 0 && function->epoch <= CLEW_EPOCH_WAIT)
            note_steps(search, channel, function->epoch, event, 1);
        else if (peer >= 0 || function->is_for_all)
            note_lock(search, channel, function->epoch, event);
    }
}

static void pair_steps(const ClewHistory *history, const Pair *pair, ClewEpochStep from,
                       ClewEpochStep to, GArray *edges) {
    const GArray *starts = pair->steps[from - CLEW_EPOCH_POST];
    const GArray *ends = pair->steps[to - CLEW_EPOCH_POST];
    for (guint i = 0, k = 0; i < starts->len && k < ends->len;) {
        Step start = g_array_index(starts, Step, i);
        Step end = g_array_index(ends, Step, k);
        i += start.turn <= end.turn;
        k += end.turn <= start.turn;
        if (start.turn == end.turn &&
            (to != CLEW_EPOCH_START ||
             clew_history_seconds(history, CLEW_FIELD_TIME, start.event) <=
                 end_of(history, end.event)))
            g_array_append_vals(edges, &(ClewEdge){start.event, end.event}, 1);
    }
}

static GArray *find_handovers(ClewHistory *history) {
    g_autoptr(GHashTable) pairs = clew_channel_set_new();
    g_autoptr(GHashTable) exclusive = clew_channel_set_new();
    g_autoptr(ClewSignals) signals = clew_signals_new();
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    g_autoptr(GHashTable) awaited = clew_channel_set_new();
    Search search = {history, pairs, exclusive, signals, awaited};
    note_events(&search);
    if (g_hash_table_size(awaited) > 0)
        note_flags(&search);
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
