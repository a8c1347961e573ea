#include "agreement/part-lists.h"

#include "format/agreement-format.h"
#include "mpi/annotations.h"
#include "mpi/calls.h"

#include <stdlib.h>

enum { N_RECENT = 256 };

/* Uneven lists that change with every call would grow with the square of the ranks. So a run starts
 * with an allowance of numbers, which its ranks share evenly and each call adds to. */
enum { FIRST_ALLOWANCE = 1 << 23, ALLOWANCE_A_CALL = 32 };

static struct {
    int64_t *numbers;
    uint32_t *datatypes; /* with as much room */
    size_t n_numbers;
    size_t n_datatypes;
    size_t room;
    size_t segment; /* where the latest begins */
    int next_peer;
    int64_t bytes; /* of the peer before that */
    bool is_spoilt;
} list;

static struct {
    uint64_t digest;
    uint64_t call;
} recent[N_RECENT];

static bool make_room(size_t n) {
    if (list.n_numbers + n <= list.room)
        return true;
    size_t room = 2 * (list.n_numbers + n);
    int64_t *numbers = realloc(list.numbers, room * sizeof *numbers);
    list.numbers = numbers ? numbers : list.numbers;
    uint32_t *datatypes = realloc(list.datatypes, room * sizeof *datatypes);
    list.datatypes = datatypes ? datatypes : list.datatypes;
    if (!numbers || !datatypes) {
        list.is_spoilt = true;
        return false;
    }
    list.room = room;
    return true;
}

void clew_begin_parts(int rank, bool are_peers_remote) {
    list.n_numbers = list.n_datatypes = 0;
    list.is_spoilt = false;
    if (!make_room(CLEW_N_PARTS_FIELDS))
        return;
    list.numbers[CLEW_PARTS_REPEATS] = 0;
    list.numbers[CLEW_PARTS_RANK] = rank;
    list.numbers[CLEW_PARTS_REMOTE] = are_peers_remote;
    list.n_numbers = CLEW_N_PARTS_FIELDS;
}

void clew_spoil_parts(void) {
    list.is_spoilt = true;
}

static void add_item(int64_t item) {
    list.numbers[list.n_numbers++] = item;
    list.numbers[list.segment + CLEW_SEGMENT_N_ITEMS]++;
}

static void extend_segment(int64_t bytes, int n_peers) {
    list.next_peer += n_peers;
    if (n_peers > 0 && bytes != list.bytes) {
        add_item(list.bytes = bytes);
        n_peers--;
    }
    if (n_peers > 0 && list.numbers[list.n_numbers - 1] < 0)
        list.numbers[list.n_numbers - 1] -= n_peers;
    else if (n_peers > 0)
        add_item(-n_peers);
}

static void begin_segment(int64_t way, int first_peer, uint32_t datatype) {
    int64_t *fields = &list.numbers[list.segment = list.n_numbers];
    fields[CLEW_SEGMENT_WAY] = way;
    fields[CLEW_SEGMENT_FIRST_PEER] = list.next_peer = first_peer;
    fields[CLEW_SEGMENT_N_ITEMS] = list.bytes = 0;
    list.n_numbers += CLEW_N_SEGMENT_FIELDS;
    list.datatypes[list.n_datatypes++] = datatype;
}

void clew_add_parts(ClewParts parts) {
    enum { MOST_ITEMS = 4 };
    int64_t way = 2 * (int64_t)parts.edge + parts.is_received;
    if (parts.bytes == 0 || list.is_spoilt || !make_room(CLEW_N_SEGMENT_FIELDS + MOST_ITEMS))
        return;
    if (list.n_datatypes == 0 || list.numbers[list.segment + CLEW_SEGMENT_WAY] != way ||
        list.datatypes[list.n_datatypes - 1] != parts.datatype || parts.first_peer < list.next_peer)
        begin_segment(way, parts.first_peer, parts.datatype);
    extend_segment(0, parts.first_peer - list.next_peer);
    extend_segment(parts.bytes, parts.n_peers);
}

static uint64_t digest_list(uint32_t comm) {
    uint64_t digest = clew_hash_word(list.n_numbers, (uint64_t)comm << 32);
    for (size_t i = 0; i < list.n_numbers; i++)
        digest = clew_hash_word(digest, (uint64_t)list.numbers[i]);
    for (size_t i = 0; i < list.n_datatypes; i++)
        digest = clew_hash_word(digest, list.datatypes[i]);
    return digest;
}

/* A list of any length goes through while something is left, so the first always does. */
static bool may_spend(size_t n_numbers) {
    static int64_t allowance;
    static int n_ranks;
    if (n_ranks == 0 && PMPI_Group_size(clew_tracer.world, &n_ranks) == MPI_SUCCESS && n_ranks > 0)
        allowance = FIRST_ALLOWANCE / n_ranks;
    allowance += ALLOWANCE_A_CALL;
    if (allowance <= 0 && n_numbers > ALLOWANCE_A_CALL)
        return false;
    allowance -= (int64_t)n_numbers;
    return true;
}

void clew_finish_parts(uint32_t comm) {
    if (list.is_spoilt)
        return;
    uint64_t digest = digest_list(comm);
    size_t slot = digest % N_RECENT;
    if (recent[slot].call && recent[slot].digest == digest) {
        clew_annotate(&(ClewAnnotation){
            CLEW_ANNOTATION_PARTS, CLEW_NUMBERS((int64_t)(clew_thread.call - recent[slot].call))});
    } else if (may_spend(list.n_numbers + list.n_datatypes)) {
        clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_PARTS, list.numbers, list.n_numbers,
                                        comm + 1, .datatypes = list.datatypes,
                                        .n_datatypes = list.n_datatypes});
    } else {
        return;
    }
    recent[slot].digest = digest;
    recent[slot].call = clew_thread.call;
}
