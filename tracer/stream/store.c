#include "stream/store.h"

#include "stream/disk-budget.h"
#include "stream/middle.h"
#include "stream/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALLEST_BLOCK = 1 << 14,
    SHARES = 16,            /* a block, the room kept free and one drop each take one at most */
    LARGEST_STEP = 1 << 20, /* of asking for room, and of dropping */
    LONGEST_BEGINNING = 1 << 26, /* abridging it holds the rank up once, for about a second */
    MOST_TALLIES = 32,
};

typedef struct {
    ClewExtent extent;
    uint64_t end; /* its position */
} Block;

typedef struct {
    ClewExtent extent;
    off_t header;
    void *pages;
    size_t size;
} Tallies;

static struct {
    ClewStreamIndexes *published;
    ClewStreamIndex index; /* in this machine's byte order */
    ClewExtent first_open_block;
    ClewExtent open_block;
    ClewExtent abridgement;
    Tallies tallies[MOST_TALLIES];
    int n_tallies;
    Block *blocks; /* those of the beginning, and then those of the ring from the oldest on */
    size_t n_blocks;
    size_t capacity;
    size_t n_beginning; /* 0 until there is a ring */
    off_t size;
    off_t cursor;  /* the end of the latest extent */
    off_t granted; /* the file may get this large */
    ClewAllowance allowance;
    size_t block_bytes;
    ClewBlockCodec codec;
    ClewByteArray packed;
} store;

static off_t smaller(off_t a, off_t b) {
    return a < b ? a : b;
}

static off_t larger(off_t a, off_t b) {
    return a > b ? a : b;
}

static off_t size_of(ClewExtent extent) {
    return extent.end - extent.start;
}

static void publish(void) {
    uint8_t generation = (uint8_t)(store.published->generation + 1);
    const ClewStreamIndex *own = &store.index;
    store.published->indexes[generation % 2] = (ClewStreamIndex){
        htole64(own->first_block), htole64(own->abridgement), htole64(own->gap_start),
        htole64(own->gap_end),     htole64(own->blocks_end),  htole64(own->open_block),
        htole64(own->last_tallies)};
    __atomic_store_n(&store.published->generation, generation, __ATOMIC_SEQ_CST);
}

void clew_store_open(void) {
    store.index.open_block = (uint64_t)store.open_block.start;
    publish();
}

void clew_store_begin(ClewStreamIndexes *indexes, ClewExtent open_block) {
    store.published = indexes;
    store.first_open_block = store.open_block = open_block;
    store.size = store.cursor = store.granted = open_block.end;
    store.allowance = clew_budget_allowance(store.size);
    store.block_bytes = (size_t)larger(
        smaller(store.allowance.size / SHARES, CLEW_USUAL_BLOCK_BYTES), SMALLEST_BLOCK);
    clew_store_open();
}

size_t clew_store_block_bytes(void) {
    return store.block_bytes;
}

ClewStop clew_store_limit(void) {
    return store.allowance.stop;
}

uint64_t clew_store_position(void) {
    return store.index.blocks_end;
}

off_t clew_store_size(void) {
    return store.size > store.open_block.end || store.n_blocks > 0 ? store.size : 0;
}

/* Room that has been granted is never taken back, so what is kept free stays. */
static void ask_for(off_t size) {
    if (size <= store.granted || store.n_beginning)
        return;
    store.allowance = clew_budget_allowance(store.size);
    store.granted =
        larger(store.granted, smaller(size + smaller(size, LARGEST_STEP), store.allowance.size));
}

static bool overlaps(ClewExtent a, ClewExtent b) {
    return a.start < b.end && b.start < a.end;
}

/* Of something that stays where it is; or 0. */
static off_t find_end_of_obstacle(ClewExtent wanted) {
    for (int i = 0; i < store.n_tallies; i++)
        if (overlaps(wanted, store.tallies[i].extent))
            return store.tallies[i].extent.end;
    if (overlaps(wanted, store.open_block))
        return store.open_block.end;
    return overlaps(wanted, store.abridgement) ? store.abridgement.end : 0;
}

/* The next free place from `at` on, or 0. */
static off_t find_place(off_t at, off_t size) {
    const Block *oldest = store.n_beginning ? &store.blocks[store.n_beginning] : NULL;
    for (bool may_wrap = oldest;;) {
        ClewExtent wanted = {at, at + size};
        off_t beyond = find_end_of_obstacle(wanted);
        if (oldest && overlaps(wanted, oldest->extent))
            return 0;
        if (!beyond && wanted.end <= store.granted)
            return at;
        if (!beyond && !may_wrap)
            return 0;
        may_wrap = may_wrap && beyond;
        at = beyond ? beyond : oldest[-1].extent.end;
    }
}

static ClewExtent take(off_t start, off_t size) {
    store.cursor = start + size;
    store.size = larger(store.size, store.cursor);
    return (ClewExtent){start, store.cursor};
}

static int pack_and_write(ClewBytes records, ClewBlockHeader facts,
                          int (*place)(off_t, ClewExtent *), ClewExtent *extent);

static int place_at_once(off_t size, ClewExtent *extent) {
    off_t start = find_place(store.cursor, size);
    if (start)
        *extent = take(start, size);
    return start ? 0 : CLEW_STORE_IS_FULL;
}

static int read_block(const Block *block, ClewByteArray *records) {
    static ClewByteArray packed;
    size_t size = (size_t)size_of(block->extent);
    uint8_t *bytes = clew_byte_array_reserve(&packed, size);
    int failure = bytes ? clew_output_read(bytes, size, block->extent.start) : ENOMEM;
    records->size = 0;
    return failure || clew_block_unpack(&store.codec, (ClewBytes){bytes, bytes + size}, records)
               ? failure
               : ENOMEM;
}

static int abridge_blocks(size_t first, size_t end, bool (*add)(ClewBytes records)) {
    static ClewByteArray records;
    int failure = 0;
    for (size_t i = first; i < end && !failure; i++)
        if (!(failure = read_block(&store.blocks[i], &records)) &&
            !add(clew_byte_array_bytes(&records)))
            failure = ENOMEM;
    return failure;
}

/* Returns where a run of blocks ends that takes about so many bytes. It has one at least, and
 * leaves `n_left`. */
static size_t find_end_of_run(size_t first, off_t bytes, size_t n_left) {
    size_t end = first + 1;
    for (bytes -= size_of(store.blocks[first].extent); end + n_left < store.n_blocks; end++)
        if ((bytes -= size_of(store.blocks[end].extent)) < 0)
            break;
    return end;
}

static int begin_ring(void) {
    if (store.n_blocks < 3)
        return CLEW_STORE_IS_FULL;
    size_t end = find_end_of_run(0, smaller(store.granted / 4, LONGEST_BEGINNING), 2);
    int failure = abridge_blocks(0, end, clew_middle_follow_beginning);
    store.n_beginning = failure ? 0 : end;
    return failure;
}

static off_t step_size(void) {
    return smaller(store.granted / SHARES, LARGEST_STEP);
}

/* The newest block always stays, since the next one is linked from it. */
static int drop_oldest(void) {
    int failure = store.n_beginning ? 0 : begin_ring();
    size_t first = store.n_beginning;
    if (failure || first + 2 > store.n_blocks)
        return failure ? failure : CLEW_STORE_IS_FULL;
    size_t end = find_end_of_run(first, larger(step_size(), size_of(store.abridgement)), 1);
    ClewBlockHeader facts = {.next = (uint64_t)store.blocks[end].extent.start,
                             .start = store.blocks[first - 1].end,
                             .end = store.blocks[end - 1].end};
    ClewExtent extent;
    if ((failure = abridge_blocks(first, end, clew_middle_drop)))
        return failure;
    /* It is read again with every block, which would hold the program up ever more. */
    if (clew_bytes_length(clew_middle_abridgement()) > (size_t)store.granted)
        return CLEW_STORE_IS_FULL;
    if ((failure = pack_and_write(clew_middle_abridgement(), facts, place_at_once, &extent)))
        return failure;
    store.abridgement = extent;
    store.index.abridgement = (uint64_t)extent.start;
    store.index.gap_start = facts.start;
    store.index.gap_end = facts.end;
    publish();
    memmove(&store.blocks[first], &store.blocks[end], (store.n_blocks - end) * sizeof(Block));
    store.n_blocks -= end - first;
    return 0;
}

/* Room has to stay free for the next abridgement, which is written before any block is given up. */
static int place_and_keep_room(off_t size, ClewExtent *extent) {
    for (int failure = 0;; failure = drop_oldest()) {
        off_t spare = 2 * size_of(store.abridgement) + step_size();
        ask_for(store.cursor + size + spare);
        off_t start = find_place(store.cursor, size);
        if (failure > 0)
            return failure;
        if (failure || (start && find_place(start + size, spare)))
            return store.n_beginning && failure ? failure : place_at_once(size, extent);
    }
}

static int pack_and_write(ClewBytes records, ClewBlockHeader facts,
                          int (*place)(off_t, ClewExtent *), ClewExtent *extent) {
    /* Placing a block may pack an abridgement meanwhile. */
    ClewByteArray packed = store.packed;
    store.packed = (ClewByteArray){0};
    int failure = clew_block_pack(&store.codec, records, facts.start, facts.end, &packed)
                      ? place((off_t)packed.size, extent)
                      : ENOMEM;
    if (!failure) {
        ((ClewBlockHeader *)packed.data)->next = htole64(facts.next);
        failure = clew_output_write(packed.data, packed.size, extent->start);
    }
    clew_byte_array_clear(&store.packed);
    store.packed = packed;
    return failure;
}

static bool has_room_for_a_block(void) {
    size_t capacity = 2 * store.capacity + 1;
    if (store.n_blocks < store.capacity)
        return true;
    Block *blocks = reallocarray(store.blocks, capacity, sizeof *blocks);
    store.blocks = blocks ? blocks : store.blocks;
    store.capacity = blocks ? capacity : store.capacity;
    return blocks;
}

int clew_store_finish(ClewBytes records) {
    Block block = {.end = store.index.blocks_end + clew_bytes_length(records)};
    ClewBlockHeader facts = {.start = store.index.blocks_end, .end = block.end};
    int failure = has_room_for_a_block()
                      ? pack_and_write(records, facts, place_and_keep_room, &block.extent)
                      : ENOMEM;
    uint64_t link = htole64((uint64_t)block.extent.start);
    if (!failure && store.n_blocks > 0)
        failure =
            clew_output_write(&link, sizeof link, store.blocks[store.n_blocks - 1].extent.start);
    if (failure)
        return failure;
    store.blocks[store.n_blocks++] = block;
    store.index.first_block = (uint64_t)store.blocks[0].extent.start;
    store.index.blocks_end = block.end;
    store.index.open_block = 0;
    publish();
    return 0;
}

int clew_store_widen(size_t least, size_t most, bool may_move, ClewExtent *open_block) {
    ClewExtent wider = store.open_block;
    int failure = CLEW_STORE_IS_FULL;
    if (wider.end == store.size && !store.n_beginning) {
        ask_for(wider.start + (off_t)most);
        wider.end = smaller(wider.start + (off_t)most, store.granted);
        failure = size_of(wider) >= (off_t)least ? 0 : failure;
    } else if (may_move) {
        failure = place_and_keep_room((off_t)most, &wider);
    }
    if (failure || (failure = clew_output_allocate(wider.start, size_of(wider))))
        return failure;
    if (wider.start == store.first_open_block.start)
        store.first_open_block = wider;
    *open_block = store.open_block = take(wider.start, size_of(wider));
    return 0;
}

int clew_store_share(void *pages, size_t size) {
    off_t page = sysconf(_SC_PAGESIZE);
    Tallies own = {.pages = pages, .size = size};
    ClewTalliesHeader header = {htole64(store.index.last_tallies), htole64(size)};
    int failure = store.n_tallies < MOST_TALLIES
                      ? place_and_keep_room((off_t)(sizeof header + size) + page, &own.extent)
                      : ENOMEM;
    off_t start = (own.extent.start + (off_t)sizeof header + page - 1) / page * page;
    own.header = start - (off_t)sizeof header;
    if (failure || (failure = clew_output_allocate(own.extent.start, size_of(own.extent))) ||
        (failure = clew_output_write(&header, sizeof header, own.header)) ||
        (failure = clew_output_write(pages, size, start)))
        return failure;
    if (mmap(pages, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, clew_output_stream(),
             start) == MAP_FAILED)
        return errno;
    store.tallies[store.n_tallies++] = own;
    store.index.last_tallies = (uint64_t)own.header;
    publish();
    return 0;
}

/* A page beyond the file's end would be SIGBUS. */
static void take_back_tallies(off_t size) {
    int n_kept = 0;
    while (n_kept < store.n_tallies && store.tallies[n_kept].extent.end <= size)
        n_kept++;
    for (const Tallies *own = store.tallies + n_kept; own < store.tallies + store.n_tallies; own++)
        (void)mmap(own->pages, own->size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    store.n_tallies = n_kept;
    store.index.last_tallies = n_kept ? (uint64_t)store.tallies[n_kept - 1].header : 0;
}

bool clew_store_shrink(ClewExtent *open_block) {
    if (store.n_blocks == 0)
        return false;
    size_t n_kept = store.n_beginning ? store.n_beginning : store.n_blocks;
    while (n_kept > 1 && store.blocks[n_kept - 1].extent.end > store.size / 2)
        n_kept--;
    store.n_blocks = n_kept;
    store.size = store.blocks[n_kept - 1].extent.end;
    store.index =
        (ClewStreamIndex){store.index.first_block, .blocks_end = store.blocks[n_kept - 1].end};
    take_back_tallies(store.size);
    publish();
    *open_block = store.open_block = store.first_open_block;
    (void)!ftruncate(clew_output_stream(), store.size);
    return true;
}
