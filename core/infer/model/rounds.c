/* Each rank queues for the family of its next piece, and the queue that is most ready goes next. */
#include "infer/model/rounds.h"

#include "infer/model/pieces.h"

#include <stdlib.h>

/* A swap across two families leaves a rank two pieces behind. */
enum { FARTHEST_STRAGGLER = 2, ROUNDS_BETWEEN_REPORTS = 4096 };

typedef struct {
    GArray *ranks;
    guint32 n_members; /* ranks that have a piece of the family yet to come */
} Queue;

typedef struct {
    guint32 piece; /* the next, and where it starts */
    guint32 at;
    guint32 share; /* the last */
} Cursor;

typedef struct {
    const ClewSpelling *spelling;
    ClewRounds *rounds;
    const ClewPiece *pieces;
    const guint32 *first;
    Cursor *cursors;
    Queue *queues;  /* by family */
    GArray *active; /* the families with a queue, the newest last */
} Merger;

/* Of the piece so far ahead of the next, or CLEW_NONE. */
static guint32 family_ahead(const Merger *merger, guint32 pid, guint32 distance) {
    guint32 piece = merger->cursors[pid].piece + distance;
    return piece < merger->first[pid + 1] ? merger->pieces[piece].family : CLEW_NONE;
}

static void enqueue(const Merger *merger, guint32 pid) {
    guint32 family = family_ahead(merger, pid, 0);
    if (family == CLEW_NONE)
        return;
    Queue *queue = &merger->queues[family];
    if (queue->ranks->len == 0)
        clew_ids_add(merger->active, family);
    clew_ids_add(queue->ranks, pid);
}

static guint32 rank_at(const ClewSpelling *spelling, guint32 position) {
    return clew_history_pid(spelling->history, spelling->rows[position]);
}

/* A rank that has yet to come for a message or collective of those in the queue, or CLEW_NONE. */
static guint32 find_absentee(const Merger *merger, guint32 family) {
    const GArray *ranks = merger->queues[family].ranks;
    for (guint i = 0; i < ranks->len; i++) {
        const Cursor *cursor = &merger->cursors[clew_ids_get(ranks, i)];
        for (guint32 at = cursor->at; at < merger->pieces[cursor->piece].end; at++) {
            guint32 partner = clew_partner_at(merger->spelling, at);
            guint32 pid = partner == CLEW_NONE ? CLEW_NONE : rank_at(merger->spelling, partner);
            if (pid != CLEW_NONE && partner >= merger->cursors[pid].at &&
                family_ahead(merger, pid, 0) != family)
                return pid;
        }
    }
    return CLEW_NONE;
}

static gboolean is_complete(const Merger *merger, guint32 family) {
    return merger->queues[family].ranks->len == merger->queues[family].n_members;
}

static gboolean is_closed(const Merger *merger, guint32 family) {
    return find_absentee(merger, family) == CLEW_NONE;
}

/* The longest queue that passes the test, if there is one, or CLEW_NONE. */
static guint32 find_longest(const Merger *merger, gboolean (*test)(const Merger *, guint32)) {
    guint32 best = CLEW_NONE;
    for (guint i = merger->active->len; i-- > 0;) {
        guint32 family = clew_ids_get(merger->active, i);
        if ((best == CLEW_NONE ||
             merger->queues[family].ranks->len > merger->queues[best].ranks->len) &&
            (!test || test(merger, family)))
            best = family;
    }
    return best;
}

/* Where none is ready, some rank has gone wrong. It may catch up if it is near, or else the
 * majority goes on without it. */
static guint32 choose_family(const Merger *merger) {
    guint32 family = find_longest(merger, is_complete);
    family = family == CLEW_NONE ? find_longest(merger, is_closed) : family;
    if (family != CLEW_NONE)
        return family;
    family = find_longest(merger, NULL);
    guint32 straggler = find_absentee(merger, family);
    for (guint32 distance = 1; distance <= FARTHEST_STRAGGLER; distance++)
        if (family_ahead(merger, straggler, distance) == family)
            return family_ahead(merger, straggler, 0);
    return family;
}

static guint32 take_piece(const Merger *merger, guint32 pid) {
    Cursor *cursor = &merger->cursors[pid];
    const ClewPiece *piece = &merger->pieces[cursor->piece++];
    merger->queues[piece->family].n_members -= piece->is_last;
    return cursor->at = piece->end;
}

/* A rank with one channel cannot tell how many messages make a round, but its partner can. */
static gboolean owes_unit(const Merger *merger, const ClewRound *round, guint32 pid) {
    const Cursor *cursor = &merger->cursors[pid];
    if (family_ahead(merger, pid, 0) != round->family || !merger->pieces[cursor->piece].is_unit)
        return FALSE;
    guint32 partner = clew_partner_at(merger->spelling, cursor->at);
    guint32 number = partner == CLEW_NONE
                         ? CLEW_NONE
                         : merger->cursors[rank_at(merger->spelling, partner)].share;
    if (number == CLEW_NONE || number < round->first)
        return FALSE;
    const ClewShare *share = clew_share_at(merger->rounds, number);
    return partner >= share->start && partner < share->end;
}

static void sort_ranks(GArray *ranks) {
    for (guint i = 1; i < ranks->len; i++)
        if (clew_ids_get(ranks, i - 1) > clew_ids_get(ranks, i))
            g_array_sort(ranks, clew_compare_ids);
}

static void add_round(const Merger *merger, guint32 family) {
    GArray *shares = merger->rounds->shares;
    GArray *ranks = merger->queues[family].ranks;
    ClewRound round = {family, shares->len, shares->len + ranks->len};
    g_array_append_val(merger->rounds->rounds, round);
    g_array_set_size(shares, round.end);
    ClewShare *own = &g_array_index(shares, ClewShare, round.first);
    sort_ranks(ranks);
    for (guint i = 0; i < ranks->len; i++) {
        guint32 pid = clew_ids_get(ranks, i);
        merger->cursors[pid].share = round.first + i;
        own[i] = (ClewShare){pid, merger->cursors[pid].at};
        own[i].end = take_piece(merger, pid);
    }
    g_array_set_size(ranks, 0);
    for (guint i = merger->active->len; i-- > 0;)
        if (clew_ids_get(merger->active, i) == family)
            g_array_remove_index(merger->active, i);
    for (guint i = 0; i < round.end - round.first; i++) {
        while (owes_unit(merger, &round, own[i].pid))
            own[i].end = take_piece(merger, own[i].pid);
        enqueue(merger, own[i].pid);
    }
}

static void clear_queue(gpointer queue) {
    g_array_unref(((Queue *)queue)->ranks);
}

static GArray *new_queues(guint32 n_families) {
    GArray *queues = g_array_sized_new(FALSE, FALSE, sizeof(Queue), n_families);
    g_array_set_clear_func(queues, clear_queue);
    for (guint32 i = 0; i < n_families; i++) {
        Queue queue = {.ranks = clew_ids_new()};
        g_array_append_val(queues, queue);
    }
    return queues;
}

gboolean clew_rounds_merge(ClewRounds *rounds, const ClewSpelling *spelling, ClewKinship *kin,
                           const ClewProgress *progress, GError **error) {
    guint32 n_procs = spelling->history->n_procs;
    g_autofree guint32 *first = g_new(guint32, n_procs + 1);
    g_autoptr(GArray) pieces = clew_cut_into_pieces(spelling, kin, first);
    g_autofree Cursor *cursors = g_new0(Cursor, n_procs + 1);
    g_autoptr(GArray) queues = new_queues(spelling->symbols->len);
    g_autoptr(GArray) active = clew_ids_new();
    Merger merger = {
        spelling, rounds, (ClewPiece *)pieces->data, first, cursors, (Queue *)queues->data, active};
    clew_rounds_clear(rounds);
    *rounds = (ClewRounds){g_array_new(FALSE, FALSE, sizeof(ClewRound)),
                           g_array_sized_new(FALSE, FALSE, sizeof(ClewShare), pieces->len + 1)};
    for (guint i = 0; i < pieces->len; i++)
        merger.queues[merger.pieces[i].family].n_members += merger.pieces[i].is_last;
    /* Among equals the newest queue goes first, and at the start that should be rank 0's. */
    for (guint32 pid = n_procs; pid-- > 0;) {
        cursors[pid] = (Cursor){first[pid], spelling->first[pid], CLEW_NONE};
        enqueue(&merger, pid);
    }
    while (active->len > 0 &&
           (rounds->rounds->len % ROUNDS_BETWEEN_REPORTS > 0 ||
            clew_progress_step(progress, "Aligning ranks",
                               (double)rounds->shares->len / pieces->len, error)))
        add_round(&merger, choose_family(&merger));
    return active->len == 0;
}

void clew_rounds_clear(ClewRounds *rounds) {
    g_clear_pointer(&rounds->rounds, g_array_unref);
    g_clear_pointer(&rounds->shares, g_array_unref);
}

const ClewShare *clew_find_share(const ClewRounds *rounds, guint32 round, guint32 pid) {
    const ClewRound *own = clew_round_at(rounds, round);
    return bsearch(&pid, clew_share_at(rounds, own->first), own->end - own->first,
                   sizeof(ClewShare), clew_compare_ids);
}
