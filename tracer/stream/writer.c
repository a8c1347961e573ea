#include "stream/writer.h"

#include "stream/output.h"
#include "stream/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALLEST_STEP = 1 << 15,
    RESERVE = 1 << 11, /* at the end of the open block, for the lasting records after a stop */
    BLOCKS_A_LOOK = 4, /* for word of a full disk */
};

typedef struct Lasting {
    struct Lasting *next;
    uint64_t position;
    ClewRecord type;
    size_t size;
    uint8_t body[];
} Lasting;

ClewWriter clew_writer;

static struct {
    int rank;
    uint8_t *mapping;
    size_t mapped;
    ClewExtent open_block;
    uint8_t *start; /* these two of the open block */
    uint8_t *end;
    uint8_t *spare; /* once tracing has stopped: where a lasting record goes, or NULL */
    off_t final_size;
    unsigned n_blocks;
    Lasting *lasting;
    Lasting **last_lasting;
} stream = {.last_lasting = &stream.lasting};

static void *map(off_t start, size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, clew_output_stream(), start);
}

/* It holds `used` bytes of records. A place that is new to it may hold anything. */
static int map_open_block(ClewExtent extent, size_t used) {
    off_t page = extent.start - extent.start % sysconf(_SC_PAGESIZE);
    uint8_t *mapping = map(page, (size_t)(extent.end - page));
    if (mapping == MAP_FAILED)
        return errno;
    if (stream.mapping)
        munmap(stream.mapping, stream.mapped);
    stream.mapping = mapping;
    stream.mapped = (size_t)(extent.end - page);
    stream.open_block = extent;
    stream.start = mapping + (extent.start - page);
    stream.end = mapping + stream.mapped;
#ifdef MADV_POPULATE_WRITE
    /* This is cheaper than a fault for each page. */
    madvise(mapping, stream.mapped, MADV_POPULATE_WRITE);
#endif
    memset(stream.start + used, 0, (size_t)(stream.end - stream.start) - used);
    clew_writer.next = stream.start + used;
    clew_writer.end = stream.end - RESERVE;
    clew_writer.epoch++;
    return 0;
}

/* The zero that ends the records is kept, which tells a whole file from one that was cut. */
static void stop_at(uint8_t *end) {
    stream.spare = end;
    stream.final_size = stream.open_block.start + (end - stream.start) + 1;
    clew_writer.next = clew_writer.end = NULL;
    clew_writer.epoch++;
}

static void stop(ClewStop why, const char *reason) {
    if (clew_writer.next)
        stop_at(clew_writer.next);
    if (clew_writer.header)
        clew_writer.header->stop = (uint8_t)why;
    clew_warn_once("tracing stops on rank %d, and perhaps on others: %s. The program runs on",
                   stream.rank, reason);
}

void clew_writer_give_up(int failure) {
    if (clew_writer.next)
        stop(CLEW_STOP_NO_ROOM, strerror(failure));
}

/* Lasting records are numbered by their order, so none follows one that did not fit. */
static void write_in_reserve(const Lasting *record) {
    uint8_t *start = stream.spare;
    if (!start || record->size + CLEW_FRAME_BYTES > (size_t)(stream.end - start)) {
        stream.spare = NULL;
        return;
    }
    uint8_t *end = clew_put_bytes(start + 1, record->body, record->size);
    __atomic_store_n(start, (uint8_t)record->type, __ATOMIC_RELEASE);
    stop_at(end);
}

static void give_room_back(void) {
    ClewExtent open_block;
    if (!clew_store_shrink(&open_block))
        return;
    stream.spare = NULL;
    if (map_open_block(open_block, 0) != 0)
        return;
    stop_at(stream.start);
    for (const Lasting *record = stream.lasting; record; record = record->next)
        if (record->position >= clew_store_position())
            write_in_reserve(record);
    clew_store_open();
}

/* The free room that a disk reports need not be there, as under a quota. */
static void meet_full_disk(int failure) {
    stop(CLEW_STOP_NO_ROOM, strerror(failure));
    give_room_back();
    if (!clew_output_is_on_scratch())
        clew_output_mark(CLEW_FULL_FILE);
}

static void meet(int failure) {
    if (failure == ENOSPC || failure == EDQUOT)
        meet_full_disk(failure);
    else if (failure == CLEW_STORE_IS_FULL && clew_store_limit() == CLEW_STOP_AT_CAP)
        stop(CLEW_STOP_AT_CAP, "the size limit is too small to keep the end of its stream");
    else if (failure == CLEW_STORE_IS_FULL)
        stop(CLEW_STOP_NO_ROOM,
             "its share of the disk's free room is too small to keep the end of its stream");
    else if (failure)
        clew_writer_give_up(failure);
}

static size_t count_used(void) {
    return (size_t)(clew_writer.next - stream.start);
}

/* A short run gets by with a small file. */
static int widen(size_t least, size_t most) {
    ClewExtent wider;
    size_t used = count_used();
    int failure = clew_store_widen(least, most > least ? most : least, used == 0, &wider);
    if (!failure && !(failure = map_open_block(wider, used)))
        clew_store_open();
    return failure;
}

static int finish_block(void) {
    int failure = clew_store_finish((ClewBytes){stream.start, clew_writer.next});
    if (failure)
        return failure;
    memset(stream.start, 0, count_used());
    clew_store_open();
    clew_writer.next = stream.start;
    clew_writer.epoch++;
    return 0;
}

static int grow(size_t room) {
    size_t usual = clew_store_block_bytes();
    size_t least = count_used() + room + RESERVE;
    size_t doubled = 2 * least + SMALLEST_STEP;
    if (stream.n_blocks % BLOCKS_A_LOOK == 0 &&
        faccessat(clew_output_bundle(), CLEW_FULL_FILE, F_OK, 0) == 0)
        return ENOSPC;
    int failure =
        least <= usual ? widen(least, doubled < usual ? doubled : usual) : CLEW_STORE_IS_FULL;
    if (failure != CLEW_STORE_IS_FULL || (count_used() > 0 && (failure = finish_block())))
        return failure;
    stream.n_blocks++;
    size_t size = (size_t)(stream.end - stream.start);
    if (size >= room + RESERVE && size >= usual / 2)
        return 0;
    failure = widen(room + RESERVE, room + RESERVE > usual ? 2 * room + RESERVE : usual);
    return failure == CLEW_STORE_IS_FULL && size >= room + RESERVE ? 0 : failure;
}

bool clew_writer_make_room(size_t room) {
    if (!clew_writer.next)
        return false;
    int programs_errno = errno;
    meet(grow(room));
    errno = programs_errno;
    return clew_writer.next;
}

void clew_writer_add_lasting(ClewRecord type, const uint8_t *body, size_t size) {
    uint8_t *out = clew_writer_begin(size);
    Lasting *record = malloc(sizeof *record + size);
    if (!record) {
        clew_writer_give_up(ENOMEM);
        stream.spare = NULL;
        return;
    }
    *record = (Lasting){.position = out ? clew_store_position() + count_used() : 0, type, size};
    memcpy(record->body, body, size);
    *stream.last_lasting = record;
    stream.last_lasting = &record->next;
    if (out)
        clew_writer_finish(type, mempcpy(out, body, size));
    else
        write_in_reserve(record);
}

void clew_writer_share(void *pages, size_t size) {
    int programs_errno = errno;
    if (clew_writer.next)
        meet(clew_store_share(pages, size));
    errno = programs_errno;
}

uint32_t clew_writer_define(ClewRecord type, uint8_t *end, ClewTable *written) {
    uint64_t digest = 0;
    for (const uint8_t *byte = clew_writer.next + 2; byte < end; byte++)
        digest = clew_hash_word(digest, *byte + 1U);
    ClewEntry *entry = clew_table_get(written, digest, written);
    if (entry->is_defined) {
        memset(clew_writer.next, 0, (size_t)(end - clew_writer.next));
        return entry->number;
    }
    uint32_t number = clew_table_define(written, entry)->number;
    if (clew_writer.next)
        clew_writer_finish(type, end);
    return number;
}

static uint8_t *put_record(uint8_t *out, ClewRecord type, const void *body, size_t size) {
    *out = (uint8_t)type;
    return clew_put_bytes(out + 1, body, size);
}

/* No limit on size applies to this much, since every stream has to tell how its rank ended. */
static int write_opening(const uint8_t *process, size_t size, const ClewStreamState *state) {
    static const ClewStreamIndexes no_indexes;
    size_t room =
        sizeof(ClewStreamHeader) + size + sizeof *state + sizeof no_indexes + 3 * CLEW_FRAME_BYTES;
    int failure = clew_output_allocate(0, (off_t)room + RESERVE);
    uint8_t *opening = failure ? MAP_FAILED : map(0, room);
    if (opening == MAP_FAILED)
        return failure ? failure : errno;
    ClewStreamHeader *header = (ClewStreamHeader *)opening;
    *header = (ClewStreamHeader){.magic = CLEW_STREAM_MAGIC};
    uint8_t *after_state =
        put_record(put_record(opening + sizeof *header, CLEW_RECORD_PROCESS, process, size),
                   CLEW_RECORD_STATE, state, sizeof *state);
    uint8_t *end = put_record(after_state, CLEW_RECORD_INDEX, &no_indexes, sizeof no_indexes);
    ClewExtent open_block = {end - opening, (off_t)room + RESERVE};
    if ((failure = map_open_block(open_block, 0)))
        return failure;
    clew_store_begin((ClewStreamIndexes *)end - 1, open_block);
    __atomic_store_n(&header->version, CLEW_STREAM_VERSION, __ATOMIC_RELEASE);
    clew_writer.header = header;
    clew_writer.state = (ClewStreamState *)after_state - 1;
    return 0;
}

bool clew_writer_open(int rank, const uint8_t *process, size_t size, const ClewStreamState *state) {
    stream.rank = rank;
    int failure = write_opening(process, size, state);
    if (failure)
        stop(CLEW_STOP_NO_ROOM, strerror(failure));
    return !failure;
}

void clew_writer_close(void) {
    if (!clew_writer.state)
        return;
    if (clew_writer.next)
        stop_at(clew_writer.next);
    stream.spare = NULL;
    clew_output_finish(clew_store_size() ? clew_store_size() : stream.final_size);
}

void clew_writer_abandon(void) {
    clew_writer = (ClewWriter){0};
    stream.spare = NULL;
}

uint8_t *clew_writer_widen_length(uint8_t *end) {
    uint8_t *body = clew_writer.next + 2;
    size_t length = (size_t)(end - body);
    uint8_t digits[CLEW_NUMBER_BYTES];
    size_t width = (size_t)(clew_put(digits, length) - digits);
    memmove(body + width - 1, body, length);
    memcpy(body - 1, digits, width);
    return end + width - 1;
}

uint8_t *clew_put_text(uint8_t *out, const char *text) {
    return clew_put_bytes(out, text, strlen(text));
}

size_t clew_text_room(const char *text) {
    return strlen(text) + CLEW_NUMBER_BYTES;
}
