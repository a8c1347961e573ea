#include "check/collectives/part-lists.h"

#include "base/containers/hash.h"
#include "format/agreement-format.h"
#include "history/comm-index.h"

struct ClewPartLists {
    const ClewAnnotations *annotations;
    guint32 *numbers;  /* by call, plus 1; NULL without any list */
    guint64 *balances; /* by number; 0 until it is known */
    GArray *runs;
};

typedef struct {
    guint32 first;
    guint32 end;
} Positions;

static const ClewAnnotation *list_at(const ClewPartLists *lists, guint32 number) {
    return &g_array_index(lists->annotations->by_kind[CLEW_ANNOTATION_PARTS], ClewAnnotation,
                          number);
}

/* Counts from the end of its signatures. */
static gint64 number_at(const ClewPartLists *lists, const ClewAnnotation *list, guint32 index) {
    return clew_annotation_value(lists->annotations, list, list->n_signatures + index);
}

ClewPartLists *clew_part_lists_new(const ClewHistory *history) {
    guint32 n_lists = history->annotations.by_kind[CLEW_ANNOTATION_PARTS]->len;
    ClewPartLists lists = {
        &history->annotations, g_new0(guint32, n_lists ? history->calls.count : 0),
        g_new0(guint64, n_lists), g_array_new(FALSE, FALSE, sizeof(ClewPartRun))};
    for (guint32 i = 0; i < n_lists; i++) {
        const ClewAnnotation *list = list_at(&lists, i);
        guint64 distance = (guint64)number_at(&lists, list, CLEW_PARTS_REPEATS);
        if (distance <= list->call - history->calls.first[list->pid])
            lists.numbers[list->call] = distance ? lists.numbers[list->call - distance] : i + 1;
    }
    return g_memdup2(&lists, sizeof lists);
}

void clew_part_lists_free(ClewPartLists *lists) {
    g_free(lists->numbers);
    g_free(lists->balances);
    g_array_unref(lists->runs);
    g_free(lists);
}

guint32 clew_part_lists_find(const ClewPartLists *lists, ClewCall call) {
    return lists->numbers && call != CLEW_NONE ? lists->numbers[call] - 1 : CLEW_NONE;
}

/* Returns the rank's position, or CLEW_NONE. */
static guint32 locate(const ClewPartLists *lists, const ClewAnnotation *list, const ClewComm *comm,
                      Positions *peers) {
    *peers = (Positions){0, 1};
    if (!comm)
        return 0;
    guint32 n = comm->members->len;
    guint32 split = clew_comm_is_inter(comm) ? comm->n_first_group : n;
    const Positions groups[] = {{0, split}, {split, n}};
    guint64 rank = (guint64)number_at(lists, list, CLEW_PARTS_RANK);
    for (int i = 0; list->object == comm->name && i < 2; i++) {
        *peers = groups[number_at(lists, list, CLEW_PARTS_REMOTE) ? 1 - i : i];
        if (rank < groups[i].end - groups[i].first &&
            clew_ids_get(comm->members, groups[i].first + rank) == list->pid)
            return groups[i].first + (guint32)rank;
    }
    return CLEW_NONE;
}

/* Moves `at` past the segment. Returns FALSE if that is damaged. */
static gboolean read_segment(const ClewPartLists *lists, const ClewAnnotation *list, guint32 *at,
                             Positions peers, guint32 signature, GArray *runs) {
    guint64 first = (guint64)number_at(lists, list, *at + CLEW_SEGMENT_FIRST_PEER);
    guint64 n_items = (guint64)number_at(lists, list, *at + CLEW_SEGMENT_N_ITEMS);
    ClewPartRun run = {(guint32)number_at(lists, list, *at + CLEW_SEGMENT_WAY),
                       .end = peers.first + (guint32)first, signature};
    *at += CLEW_N_SEGMENT_FIELDS;
    if (first > peers.end - peers.first || n_items > list->n_values ||
        *at + n_items > list->n_values - list->n_signatures)
        return FALSE;
    for (guint32 end = *at + (guint32)n_items; *at < end; ++*at) {
        gint64 item = number_at(lists, list, *at);
        guint64 n_peers = item < 0 ? -(guint64)item : 1;
        if (n_peers > peers.end - run.end)
            return FALSE;
        run.bytes = item < 0 ? run.bytes : item;
        run.first = run.end;
        run.end += (guint32)n_peers;
        if (run.bytes > 0)
            g_array_append_val(runs, run);
    }
    return TRUE;
}

guint32 clew_part_lists_read(const ClewPartLists *lists, guint32 number, const ClewComm *comm,
                             GArray *runs) {
    const ClewAnnotation *list = list_at(lists, number);
    Positions peers;
    guint32 position = locate(lists, list, comm, &peers);
    guint32 at = CLEW_N_PARTS_FIELDS;
    for (guint32 i = 0; position != CLEW_NONE && i < list->n_signatures; i++)
        if (!read_segment(lists, list, &at, peers,
                          (guint32)clew_annotation_value(lists->annotations, list, i), runs))
            return CLEW_NONE;
    return position;
}

/* Each position has a weight as sender and another as receiver. These are differences of hashes, so
 * that a range's add up at once. */
static guint64 weigh(guint32 first, guint32 end, gboolean as_receiver) {
    return clew_hash_mix((guint64)as_receiver + 1, end) -
           clew_hash_mix((guint64)as_receiver + 1, first);
}

/* A part counts as the product of its ends' weights and a hash of its data. */
guint64 clew_part_lists_balance(ClewPartLists *lists, guint32 list, const ClewComm *comm) {
    guint64 *balance = &lists->balances[list];
    if (*balance)
        return *balance;
    guint32 own = clew_part_lists_read(lists, list, comm, g_array_set_size(lists->runs, 0));
    for (guint i = 0; own != CLEW_NONE && i < lists->runs->len; i++) {
        const ClewPartRun *run = &g_array_index(lists->runs, ClewPartRun, i);
        gboolean receives = clew_part_is_received(run);
        guint64 data =
            clew_hash_mix((guint64)run->bytes, (guint64)(run->way / 2) << 32 | run->signature);
        guint64 sum =
            (data | 1) * weigh(own, own + 1, receives) * weigh(run->first, run->end, !receives);
        *balance += receives ? -sum : sum;
    }
    return *balance;
}
