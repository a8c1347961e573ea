#include "history/one-sided/signals.h"

#include "base/containers/hash.h"

#include <string.h>

/* Beyond so many givers that nobody stands for, the next taker does. That orders a little more than
 * is certain, and keeps the edges from growing with the square of the ranks. */
enum { MOST_GIVERS = 64 };

typedef struct {
    double time;
    ClewEvent event;
    gboolean gives;
} Signal;

typedef struct {
    ClewMailbox mailbox;
    GArray *signals;
    gboolean has_givers;
    gboolean has_takers;
} Box;

struct ClewSignals {
    GHashTable *boxes;
    GPtrArray *in_order;
};

static guint hash_mailbox(gconstpointer key) {
    const ClewMailbox *mailbox = key;
    return (guint)clew_hash_mix((guint64)mailbox->window << 32 | mailbox->rank,
                                (guint64)mailbox->place);
}

static gboolean equal_mailboxes(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewMailbox)) == 0;
}

static void free_box(gpointer box) {
    g_array_unref(((Box *)box)->signals);
    g_free(box);
}

ClewSignals *clew_signals_new(void) {
    ClewSignals *signals = g_new(ClewSignals, 1);
    *signals = (ClewSignals){g_hash_table_new(hash_mailbox, equal_mailboxes),
                             g_ptr_array_new_with_free_func(free_box)};
    return signals;
}

void clew_signals_free(ClewSignals *signals) {
    g_hash_table_unref(signals->boxes);
    g_ptr_array_unref(signals->in_order);
    g_free(signals);
}

static void add_signal(ClewSignals *signals, ClewMailbox mailbox, Signal signal) {
    Box *box = g_hash_table_lookup(signals->boxes, &mailbox);
    if (!box) {
        box = g_new(Box, 1);
        *box = (Box){mailbox, g_array_new(FALSE, FALSE, sizeof(Signal))};
        g_hash_table_add(signals->boxes, box);
        g_ptr_array_add(signals->in_order, box);
    }
    *(signal.gives ? &box->has_givers : &box->has_takers) = TRUE;
    g_array_append_val(box->signals, signal);
}

void clew_signals_give(ClewSignals *signals, ClewMailbox mailbox, ClewEvent event, double time) {
    add_signal(signals, mailbox, (Signal){time, event, TRUE});
}

void clew_signals_take(ClewSignals *signals, ClewMailbox mailbox, ClewEvent event, double time) {
    add_signal(signals, mailbox, (Signal){time, event, FALSE});
}

static int compare_times(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Signal *)a)->time, ((const Signal *)b)->time);
}

typedef struct {
    ClewEvent event;
    guint32 pid;
    guint64 turn;
} Giver;

/* Turns count on from box to box, so what a rank has seen of an earlier one does no harm. */
typedef struct {
    const ClewHistory *history;
    GArray *edges;
    GArray *givers; /* that no later one is known to follow, by turn */
    guint64 turn;
    guint64 *seen;     /* by rank: the turn of its latest taking... */
    ClewEvent *takers; /* ...and that event */
} Listing;

static void give(Listing *listing, ClewEvent event, guint32 pid) {
    Giver *givers = (Giver *)listing->givers->data;
    guint64 seen = listing->takers[pid] <= event ? listing->seen[pid] : 0;
    guint n_kept = 0;
    for (guint i = 0; i < listing->givers->len; i++)
        if (givers[i].turn > seen && (givers[i].pid != pid || givers[i].event > event))
            givers[n_kept++] = givers[i];
    g_array_append_vals(g_array_set_size(listing->givers, n_kept),
                        &(Giver){event, pid, ++listing->turn}, 1);
}

static void take(Listing *listing, ClewEvent event, guint32 pid) {
    const Giver *givers = (const Giver *)listing->givers->data;
    guint64 seen = listing->takers[pid] <= event ? listing->seen[pid] : 0;
    for (guint i = listing->givers->len; i-- > 0 && givers[i].turn > seen;)
        if (givers[i].pid != pid)
            g_array_append_vals(listing->edges, &(ClewEdge){givers[i].event, event}, 1);
    listing->seen[pid] = listing->turn;
    listing->takers[pid] = event;
    if (listing->givers->len > MOST_GIVERS)
        give(listing, event, pid);
}

static void list_box(Listing *listing, const Box *box) {
    g_array_sort(box->signals, compare_times);
    g_array_set_size(listing->givers, 0);
    for (guint i = 0; i < box->signals->len; i++) {
        Signal signal = g_array_index(box->signals, Signal, i);
        (signal.gives ? give : take)(listing, signal.event,
                                     clew_history_pid(listing->history, signal.event));
    }
}

void clew_signals_list_edges(ClewSignals *signals, const ClewHistory *history, GArray *edges) {
    g_autoptr(GArray) givers = g_array_new(FALSE, FALSE, sizeof(Giver));
    g_autofree guint64 *seen = g_new0(guint64, history->n_procs);
    g_autofree ClewEvent *takers = g_new0(ClewEvent, history->n_procs);
    Listing listing = {history, edges, givers, 0, seen, takers};
    for (guint i = 0; i < signals->in_order->len; i++) {
        const Box *box = signals->in_order->pdata[i];
        if (box->has_givers && box->has_takers)
            list_box(&listing, box);
    }
}
