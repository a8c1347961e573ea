/* A rank's part of a future is all from some item on. The plan's needs are followed backwards, from
 * the item that is needed, and each of them once. */
#include "explore/future.h"

#include "history/attributes.h"

/* To an item of a rank, or with CLEW_NONE for that to all who wait for a collective's members. */
typedef struct {
    guint32 from;
    guint32 rank;
    guint32 to;
} Edge;

typedef struct {
    GArray *edges; /* by `from` */
    guint n_left;  /* of them, which start before the future */
    guint32 start;
    guint64 *is_held_up;   /* by item */
    guint64 *is_rematched; /* by transfer */
} Rank;

struct ClewFuture {
    const ClewRun *run;
    Rank *ranks;
    GArray *waiters;      /* Edge, from a collective's first member */
    guint64 *has_arrived; /* by that */
    guint32 *releases;    /* by a synchronous send: its sender's item that needs the match */
    GArray *moved;
};

static int compare_edges(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Edge *)a)->from, ((const Edge *)b)->from);
}

static void add_edge(GArray *edges, Edge edge) {
    g_array_append_val(edges, edge);
}

static void add_needs(ClewFuture *future, guint32 rank) {
    const GArray *needs = future->run->plan->ranks[rank].needs;
    for (guint i = 0; i < needs->len; i++) {
        const ClewPlanNeed *need = &g_array_index(needs, ClewPlanNeed, i);
        add_edge(need->rank == CLEW_NONE ? future->waiters : future->ranks[need->rank].edges,
                 (Edge){need->target, rank, need->item});
    }
}

static void add_members(ClewFuture *future) {
    const ClewPlan *plan = future->run->plan;
    for (guint32 first = 0, end; first < plan->members->len; first = end) {
        end = clew_plan_collective_end(plan, first);
        for (guint32 i = first; i < end; i++) {
            const ClewMember *member = &g_array_index(plan->members, ClewMember, i);
            add_edge(future->ranks[member->rank].edges, (Edge){member->start, CLEW_NONE, first});
        }
    }
}

/* A blocking one starts and ends in one item, so it is the next that needs the receive. */
static void add_synchronous_sends(ClewFuture *future, guint32 rank) {
    const ClewRun *run = future->run;
    const ClewHistory *history = run->history;
    for (ClewEvent send = history->first[rank]; send < history->first[rank + 1]; send++)
        future->releases[send] = clew_run_item_of(run, send) + 1;
    for (guint i = 0; i < run->ranks[rank].transfers->len; i++) {
        const ClewTransfer *transfer = clew_run_transfer(run, rank, i);
        if (transfer->kind == CLEW_TRANSFER_OTHER && transfer->message != CLEW_NONE)
            future->releases[transfer->message] = transfer->end;
    }
    for (ClewEvent send = history->first[rank]; send < history->first[rank + 1]; send++) {
        if (run->takers[send] == CLEW_NONE ||
            !clew_history_has_trait(history, send, CLEW_TRAIT_SYNCHRONOUS))
            future->releases[send] = CLEW_NONE;
        if (future->releases[send] == CLEW_NONE)
            continue;
        guint32 receiver = (guint32)clew_history_code(history, CLEW_FIELD_PEER, send);
        add_edge(future->ranks[receiver].edges,
                 (Edge){clew_run_transfer(run, receiver, run->takers[send])->start, rank,
                        future->releases[send]});
    }
}

ClewFuture *clew_future_new(const ClewRun *run) {
    guint32 n_ranks = run->history->n_procs;
    ClewFuture *future = g_new(ClewFuture, 1);
    *future = (ClewFuture){run,
                           g_new0(Rank, n_ranks),
                           g_array_new(FALSE, FALSE, sizeof(Edge)),
                           NULL,
                           g_new(guint32, run->history->n_events),
                           clew_ids_new()};
    for (guint32 rank = 0; rank < n_ranks; rank++)
        future->ranks[rank].edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    add_members(future);
    for (guint32 rank = 0; rank < n_ranks; rank++) {
        add_needs(future, rank);
        add_synchronous_sends(future, rank);
    }
    for (guint32 rank = 0; rank < n_ranks; rank++)
        g_array_sort(future->ranks[rank].edges, compare_edges);
    g_array_sort(future->waiters, compare_edges);
    clew_future_empty(future);
    return future;
}

void clew_future_free(ClewFuture *future) {
    for (Rank *own = future->ranks; own < future->ranks + future->run->history->n_procs; own++) {
        g_array_unref(own->edges);
        g_free(own->is_held_up);
        g_free(own->is_rematched);
    }
    g_array_unref(future->waiters);
    g_array_unref(future->moved);
    g_free(future->has_arrived);
    g_free(future->releases);
    g_free(future->ranks);
    g_free(future);
}

static void renew(guint64 **bits, gsize n) {
    g_free(*bits);
    *bits = clew_bits_new(n);
}

void clew_future_empty(ClewFuture *future) {
    const ClewRun *run = future->run;
    for (guint32 rank = 0; rank < run->history->n_procs; rank++) {
        Rank *own = &future->ranks[rank];
        own->start = run->plan->ranks[rank].items->len;
        own->n_left = own->edges->len;
        renew(&own->is_held_up, own->start);
        renew(&own->is_rematched, run->ranks[rank].transfers->len);
    }
    renew(&future->has_arrived, run->plan->members->len);
}

static void begin_at(ClewFuture *future, guint32 rank, guint32 item) {
    if (item >= future->ranks[rank].start)
        return;
    future->ranks[rank].start = item;
    clew_ids_add(future->moved, rank);
}

static void hold_up(ClewFuture *future, guint32 rank, guint32 item) {
    if (item < future->run->plan->ranks[rank].items->len)
        clew_bits_set(future->ranks[rank].is_held_up, item);
    begin_at(future, rank, item);
}

static void hold_up_waiters(ClewFuture *future, guint32 first_member) {
    guint i;
    if (clew_bits_get(future->has_arrived, first_member) ||
        !g_array_binary_search(future->waiters, &(Edge){first_member}, compare_edges, &i))
        return;
    clew_bits_set(future->has_arrived, first_member);
    const Edge *waiters = (const Edge *)future->waiters->data;
    while (i > 0 && waiters[i - 1].from == first_member)
        i--;
    for (; i < future->waiters->len && waiters[i].from == first_member; i++)
        hold_up(future, waiters[i].rank, waiters[i].to);
}

static void spread(ClewFuture *future) {
    for (guint i = 0; i < future->moved->len; i++) {
        Rank *own = &future->ranks[clew_ids_get(future->moved, i)];
        const Edge *edges = (const Edge *)own->edges->data;
        while (own->n_left > 0 && edges[own->n_left - 1].from >= own->start) {
            const Edge *edge = &edges[--own->n_left];
            if (edge->rank == CLEW_NONE)
                hold_up_waiters(future, edge->to);
            else
                hold_up(future, edge->rank, edge->to);
        }
    }
    g_array_set_size(future->moved, 0);
}

void clew_future_add_sequel(ClewFuture *future, guint32 rank, const ClewChoice *choice) {
    begin_at(future, rank,
             choice->transfer == CLEW_NONE
                 ? choice->key / 2
                 : clew_run_transfer(future->run, rank, choice->transfer)->end);
    spread(future);
}

/* MPI offers a message to receives in the order of their posting, and keeps one sender's order. */
static gboolean is_matched_after(const ClewRun *run, const ClewTransfer *later,
                                 const ClewTransfer *earlier) {
    if (later->kind == CLEW_TRANSFER_OTHER || later->message == CLEW_NONE)
        return FALSE;
    return clew_run_admits(run, earlier->call, later->message) ||
           (earlier->message != CLEW_NONE && clew_run_admits(run, later->call, earlier->message) &&
            clew_history_pid(run->history, earlier->message) ==
                clew_history_pid(run->history, later->message));
}

static void rematch_one(ClewFuture *future, guint32 rank, guint32 number) {
    const ClewTransfer *transfer = clew_run_transfer(future->run, rank, number);
    clew_bits_set(future->ranks[rank].is_rematched, number);
    hold_up(future, rank, transfer->end);
    if (transfer->kind == CLEW_TRANSFER_RECEIVE && transfer->message != CLEW_NONE)
        hold_up(future, clew_history_pid(future->run->history, transfer->message),
                future->releases[transfer->message]);
}

/* Those that are posted within the future need no look. */
static void rematch(ClewFuture *future, guint32 rank, guint32 number) {
    const ClewRun *run = future->run;
    const Rank *own = &future->ranks[rank];
    g_autoptr(GArray) open = clew_ids_new();
    clew_ids_add(open, number);
    rematch_one(future, rank, number);
    for (guint32 i = number + 1; i < run->ranks[rank].transfers->len; i++) {
        const ClewTransfer *later = clew_run_transfer(run, rank, i);
        if (later->start >= own->start)
            break;
        for (guint k = 0; k < open->len && !clew_bits_get(own->is_rematched, i); k++) {
            if (!is_matched_after(run, later, clew_run_transfer(run, rank, clew_ids_get(open, k))))
                continue;
            rematch_one(future, rank, i);
            clew_ids_add(open, i);
        }
    }
    spread(future);
}

/* A receive that is posted before the future, and gets its message from within. */
static gboolean rematch_open_receives(ClewFuture *future, guint32 rank) {
    const Rank *own = &future->ranks[rank];
    gboolean has_grown = FALSE;
    for (guint32 i = 0; i < future->run->ranks[rank].transfers->len; i++) {
        const ClewTransfer *transfer = clew_run_transfer(future->run, rank, i);
        if (transfer->start >= own->start)
            break;
        if (transfer->kind != CLEW_TRANSFER_RECEIVE || transfer->message == CLEW_NONE ||
            clew_bits_get(own->is_rematched, i) ||
            !clew_future_has_event(future, transfer->message))
            continue;
        rematch(future, rank, i);
        has_grown = TRUE;
    }
    return has_grown;
}

void clew_future_set(ClewFuture *future, guint32 rank, const ClewChoice *choice) {
    clew_future_empty(future);
    clew_future_add_sequel(future, rank, choice);
    if (choice->transfer != CLEW_NONE)
        rematch(future, rank, choice->transfer);
    for (gboolean has_grown = TRUE; has_grown;) {
        has_grown = FALSE;
        for (guint32 other = 0; other < future->run->history->n_procs; other++)
            has_grown |= rematch_open_receives(future, other);
    }
}

guint32 clew_future_start(const ClewFuture *future, guint32 rank) {
    return future->ranks[rank].start;
}

gboolean clew_future_has_event(const ClewFuture *future, ClewEvent event) {
    return clew_run_item_of(future->run, event) >=
           future->ranks[clew_history_pid(future->run->history, event)].start;
}

gboolean clew_future_holds_up(const ClewFuture *future, guint32 rank,
                              const ClewTransfer *transfer) {
    const Rank *own = &future->ranks[rank];
    gsize number = (gsize)(transfer - clew_run_transfer(future->run, rank, 0));
    return clew_bits_get(own->is_rematched, number) ||
           (transfer->end != CLEW_NONE && clew_bits_get(own->is_held_up, transfer->end));
}

gboolean clew_future_has_choice(const ClewFuture *future, guint32 rank, const ClewChoice *choice) {
    const ClewPlanStep *step = clew_plan_step(&future->run->plan->ranks[rank], choice->step);
    return step->first_item + step->n_items > future->ranks[rank].start ||
           (choice->transfer != CLEW_NONE &&
            clew_bits_get(future->ranks[rank].is_rematched, choice->transfer));
}
