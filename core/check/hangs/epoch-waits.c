#include "check/hangs/epoch-waits.h"

#include "history/one-sided/handovers.h"
#include "history/one-sided/locks.h"
#include "history/order/pairing.h"

/* What one rank has done to another's part of a window, or to all parts. */
typedef struct {
    ClewChannel key;
    guint64 n_steps[CLEW_EPOCH_WAIT + 1];
    ClewEvent lock; /* that it has not given up, plus 1 */
    gboolean is_exclusive;
    gboolean has_flushed; /* under that lock, which it therefore holds */
} Link;

typedef struct {
    ClewChannel key;
    GArray *ranks;
    ClewEvent lock;
} Holders;

struct ClewOpenEpochs {
    const ClewHistory *history;
    GHashTable *links;
    GPtrArray *locked; /* the links with a lock, by rank */
    GHashTable *holders;
    ClewOpCache ops;
};

static void free_holders(gpointer holders) {
    g_array_unref(((Holders *)holders)->ranks);
    g_free(holders);
}

static Link *find_link(const ClewOpenEpochs *epochs, ClewChannel key) {
    Link *link = g_hash_table_lookup(epochs->links, &key);
    if (!link)
        g_hash_table_add(epochs->links, link = g_memdup2(&(Link){key}, sizeof *link));
    return link;
}

static ClewChannel channel_of(const ClewHistory *history, ClewEvent row) {
    return (ClewChannel){clew_history_pid(history, row),
                         (guint32)MAX(clew_history_integer(history, CLEW_FIELD_PEER, row), -1), 0,
                         clew_history_quark(history, CLEW_FIELD_COMM, row)};
}

static const ClewFunction *function_of(ClewOpenEpochs *epochs, ClewEvent row) {
    return clew_cached_op(&epochs->ops, clew_history_quark(epochs->history, CLEW_FIELD_OP, row));
}

static gboolean is_unchecked(const ClewHistory *history, ClewEvent row) {
    const ClewAnnotations *all = &history->annotations;
    const ClewAnnotation *own =
        clew_annotation_of(all, CLEW_ANNOTATION_ASSERTIONS, clew_history_start_call(history, row));
    return own && clew_annotation_value(all, own, 0) & CLEW_ASSERTS_NOCHECK;
}

static void note_step(ClewOpenEpochs *epochs, ClewEvent event) {
    ClewEpochStep step = function_of(epochs, event)->epoch;
    Link *link = step ? find_link(epochs, channel_of(epochs->history, event)) : NULL;
    if (step && step <= CLEW_EPOCH_WAIT) {
        link->n_steps[step]++;
    } else if (step && step <= CLEW_EPOCH_UNLOCK) {
        link->lock = step == CLEW_EPOCH_UNLOCK ? 0 : event + 1;
        link->is_exclusive = step == CLEW_EPOCH_LOCK_EXCLUSIVE;
        link->has_flushed = FALSE;
    } else if (step == CLEW_EPOCH_FLUSH) {
        link->has_flushed = TRUE;
    }
}

static int compare_locks(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE((*(const Link *const *)a)->lock, (*(const Link *const *)b)->lock);
}

ClewOpenEpochs *clew_open_epochs_new(const ClewHistory *history) {
    ClewOpenEpochs *epochs = g_new(ClewOpenEpochs, 1);
    *epochs = (ClewOpenEpochs){history, clew_channel_set_new(), g_ptr_array_new(),
                               clew_channel_set_new_full(free_holders)};
    for (ClewEvent event = 0; event < history->n_events; event++)
        if (clew_history_type(history, event) == CLEW_ONE_SIDED)
            note_step(epochs, event);
    CLEW_FOREACH_DROPPED(ClewDroppedTurns, turns, history, turns)
    if (clew_dropped_step(history, turns))
        find_link(epochs, (ClewChannel){turns->pid, (guint32)turns->peer, 0, turns->comm})
            ->n_steps[clew_dropped_step(history, turns)] += (guint64)turns->count;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, epochs->links);
    for (gpointer link; g_hash_table_iter_next(&iterator, &link, NULL);)
        if (((Link *)link)->lock && !is_unchecked(history, ((Link *)link)->lock - 1))
            g_ptr_array_add(epochs->locked, link);
    g_ptr_array_sort(epochs->locked, compare_locks);
    return epochs;
}

void clew_open_epochs_free(ClewOpenEpochs *epochs) {
    g_hash_table_unref(epochs->links);
    g_ptr_array_unref(epochs->locked);
    g_hash_table_unref(epochs->holders);
    g_free(epochs);
}

static ClewLock lock_of(const Link *link) {
    return (ClewLock){(ClewQuark)link->key.comm, link->key.destination, link->is_exclusive};
}

/* MPI may put a lock off, so a rank that is itself in a call on that part may still be asking. */
static gboolean may_be_asking(ClewOpenEpochs *epochs, const Link *link, ClewLock wanted) {
    guint n;
    const ClewEvent *rows = clew_history_pending_of(epochs->history, link->key.source, &n);
    for (guint i = 0; i < n; i++) {
        ClewChannel call = channel_of(epochs->history, rows[i]);
        ClewLock touched = {(ClewQuark)call.comm, call.destination, TRUE};
        if (clew_history_type(epochs->history, rows[i]) == CLEW_ONE_SIDED &&
            clew_locks_conflict(touched, wanted) && clew_locks_conflict(touched, lock_of(link)))
            return TRUE;
    }
    return FALSE;
}

static const Holders *find_holders(ClewOpenEpochs *epochs, ClewLock wanted) {
    ClewChannel key = {0, wanted.target, (guint64)wanted.is_exclusive, wanted.window};
    Holders *holders = g_hash_table_lookup(epochs->holders, &key);
    if (holders)
        return holders;
    holders = g_memdup2(&(Holders){key, clew_ids_new(), CLEW_NONE}, sizeof *holders);
    g_hash_table_add(epochs->holders, holders);
    for (guint i = 0; i < epochs->locked->len; i++) {
        const Link *link = epochs->locked->pdata[i];
        if (!clew_locks_conflict(lock_of(link), wanted) || may_be_asking(epochs, link, wanted))
            continue;
        clew_ids_add(holders->ranks, link->key.source);
        holders->lock = MIN(holders->lock, link->lock - 1);
    }
    clew_ids_sort_unique(holders->ranks);
    return holders;
}

/* A target outside MPI may hold up any call on its part, whoever has the lock. */
static ClewEpochWait wait_for_lock(ClewOpenEpochs *epochs, ClewEvent row, const Link *own) {
    ClewEpochStep step = function_of(epochs, row)->epoch;
    ClewChannel key = own->key;
    key.destination = CLEW_NONE;
    const Link *held = own->lock ? own : find_link(epochs, key);
    gboolean asks = step == CLEW_EPOCH_LOCK || step == CLEW_EPOCH_LOCK_EXCLUSIVE;
    ClewLock wanted = {(ClewQuark)key.comm, own->key.destination,
                       asks ? step == CLEW_EPOCH_LOCK_EXCLUSIVE : held->is_exclusive};
    if ((!asks && (!held->lock || own->has_flushed)) ||
        is_unchecked(epochs->history, asks ? row : held->lock - 1) ||
        (wanted.target != CLEW_NONE &&
         clew_rank_end_state(epochs->history, wanted.target) == CLEW_RANK_OUTSIDE_MPI))
        return (ClewEpochWait){CLEW_NONE};
    const Holders *holders = find_holders(epochs, wanted);
    return (ClewEpochWait){CLEW_NONE, holders->ranks->len ? holders->ranks : NULL, holders->lock};
}

ClewEpochWait clew_epoch_wait_of(ClewOpenEpochs *epochs, ClewEvent row) {
    ClewEpochStep step = function_of(epochs, row)->epoch;
    ClewChannel key = channel_of(epochs->history, row);
    const Link *own = find_link(epochs, key);
    const Link *back = find_link(epochs, (ClewChannel){key.destination, key.source, 0, key.comm});
    guint64 n_completed = own->n_steps[CLEW_EPOCH_COMPLETE];
    gboolean is_active =
        step ? step <= CLEW_EPOCH_WAIT : own->n_steps[CLEW_EPOCH_START] > n_completed;
    if (!is_active)
        return wait_for_lock(epochs, row, own);
    if (key.destination >= epochs->history->n_procs)
        return (ClewEpochWait){CLEW_NONE};
    gboolean waits = step == CLEW_EPOCH_WAIT
                         ? back->n_steps[CLEW_EPOCH_COMPLETE] <= own->n_steps[CLEW_EPOCH_WAIT]
                         : back->n_steps[CLEW_EPOCH_POST] <= n_completed;
    return waits ? (ClewEpochWait){key.destination, .is_firm = step == CLEW_EPOCH_WAIT}
                 : (ClewEpochWait){CLEW_NONE, .can_complete = TRUE};
}
