#include "stream/writer.h"

#include "stream/disk-budget.h"
#include "stream/output.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SMALLEST_WINDOW = 1 << 15,
    LARGEST_WINDOW = 1 << 20,
    RESERVE = 1 << 11, /* at the end of each window, for the lasting records after a stop */
    MOST_BOUNDARIES = 128,
};

/* A lasting record, or pages that are shared with the file. */
typedef struct Part {
    struct Part *next;
    off_t offset;
    ClewRecord type;
    size_t size;
    void *pages;
    uint8_t body[];
} Part;

ClewWriter clew_writer;

static struct {
    int rank;
    uint8_t *window;
    size_t window_size;
    off_t window_offset;
    uint8_t *spare; /* once tracing has stopped: where a lasting record goes, or NULL */
    off_t final_size;
    off_t boundaries[MOST_BOUNDARIES]; /* between records; each well beyond the one before */
    int n_boundaries;
    Part *parts;
    Part **last_part;
} stream = {.last_part = &stream.parts};

static off_t offset_of(const uint8_t *byte) {
    return stream.window_offset + (byte - stream.window);
}

static off_t page_start(off_t offset) {
    return offset - offset % sysconf(_SC_PAGESIZE);
}

static void *map(off_t start, size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, clew_output_stream(), start);
}

static int map_window(off_t start, off_t end) {
    uint8_t *window = map(start, (size_t)(end - start));
    if (window == MAP_FAILED)
        return errno;
    if (stream.window)
        munmap(stream.window, stream.window_size);
    stream.window = window;
    stream.window_size = (size_t)(end - start);
    stream.window_offset = start;
    return 0;
}

/* Pages that are written come in large pieces, at half the cost of those that a mapping reads in.
 * It does no harm if this fails. The C library's call would be a point of cancellation. */
static void provide_pages(int file, off_t end) {
    static char zeros[LARGEST_WINDOW];
    off_t start =
        page_start(stream.window_offset + (off_t)stream.window_size) + sysconf(_SC_PAGESIZE);
    if (sizeof(long) == sizeof(off_t) && end - start >= LARGEST_WINDOW / 2)
        syscall(SYS_pwrite64, file, zeros,
                (size_t)(end - start < LARGEST_WINDOW ? end - start : LARGEST_WINDOW), start);
}

/* The blocks are allocated first: touching a mapped page that a full disk cannot back is SIGBUS. */
static int move_window(off_t from, off_t end) {
    off_t start = page_start(from);
    int file = clew_output_stream();
    int failure = file < 0 ? errno : end > clew_file_size_limit() ? EFBIG : EINTR;
    while (failure == EINTR)
        failure = posix_fallocate(file, start, end - start);
    if (!failure)
        provide_pages(file, end);
    if (failure || (failure = map_window(start, end)))
        return failure;
#ifdef MADV_POPULATE_WRITE
    /* This is cheaper than a fault for each page. */
    madvise(stream.window, stream.window_size, MADV_POPULATE_WRITE);
#endif
    clew_writer.next = stream.window + (from - start);
    clew_writer.end = stream.window + stream.window_size - RESERVE;
    clew_writer.origin = (uintptr_t)stream.window - (uintptr_t)start;
    clew_writer.epoch++;
    return 0;
}

/* The zero that ends the records is kept, which tells a whole file from one that was cut. */
static void stop_at(uint8_t *end) {
    stream.spare = end;
    stream.final_size = offset_of(end) + 1;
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
static void write_in_reserve(const Part *part) {
    uint8_t *start = stream.spare;
    if (!start || start + part->size + CLEW_FRAME_BYTES > stream.window + stream.window_size) {
        stream.spare = NULL;
        return;
    }
    uint8_t *end = clew_put_bytes(start + 1, (const char *)part->body, part->size);
    __atomic_store_n(start, (uint8_t)part->type, __ATOMIC_RELEASE);
    stop_at(end);
}

static void rescue(const Part *part) {
    if (!part->pages)
        write_in_reserve(part);
    else
        (void)mmap(part->pages, part->size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

/* Drops the later half of a stream that has stopped. */
static void give_room_back(void) {
    int i = stream.n_boundaries - 1;
    while (i > 0 && stream.boundaries[i] > stream.final_size / 2)
        i--;
    off_t cut = stream.boundaries[i];
    if (map_window(page_start(cut), cut + RESERVE) != 0)
        return;
    stop_at(stream.window + (cut - stream.window_offset));
    __atomic_store_n(stream.spare, CLEW_RECORD_END, __ATOMIC_SEQ_CST);
    memset(stream.spare, 0, RESERVE);
    for (const Part *part = stream.parts; part; part = part->next)
        if (part->offset >= cut)
            rescue(part);
    (void)!ftruncate(clew_output_stream(), cut + RESERVE);
}

/* The free room that a disk reports need not be there, as under a quota. */
static void meet_full_disk(int failure) {
    stop(CLEW_STOP_NO_ROOM, strerror(failure));
    give_room_back();
    if (!clew_output_is_on_scratch())
        clew_output_mark(CLEW_FULL_FILE);
}

static void note_boundary(off_t offset) {
    off_t last = stream.n_boundaries ? stream.boundaries[stream.n_boundaries - 1] : 0;
    if (stream.n_boundaries < MOST_BOUNDARIES && offset > last + last / 4)
        stream.boundaries[stream.n_boundaries++] = offset;
}

static void grow(off_t from, off_t needed) {
    off_t size = stream.window_offset + (off_t)stream.window_size;
    ClewAllowance allowed = clew_budget_allowance(size);
    off_t step = size < SMALLEST_WINDOW  ? SMALLEST_WINDOW
                 : size < LARGEST_WINDOW ? size
                                         : LARGEST_WINDOW;
    off_t end = needed + step < allowed.size ? needed + step : allowed.size;
    note_boundary(from);
    if (faccessat(clew_output_bundle(), CLEW_FULL_FILE, F_OK, 0) == 0) {
        meet_full_disk(ENOSPC);
    } else if (end < needed) {
        stop(allowed.stop, allowed.stop == CLEW_STOP_AT_CAP
                               ? "its stream has reached the size limit"
                               : "its stream has taken its share of the disk's free room");
    } else {
        int failure = move_window(from, end);
        if (failure == ENOSPC || failure == EDQUOT)
            meet_full_disk(failure);
        else if (failure)
            clew_writer_give_up(failure);
    }
}

bool clew_writer_make_room(size_t room) {
    if (!clew_writer.next)
        return false;
    int programs_errno = errno;
    off_t from = offset_of(clew_writer.next);
    grow(from, from + (off_t)room + RESERVE);
    errno = programs_errno;
    return clew_writer.next;
}

static void add_part(Part *part) {
    *stream.last_part = part;
    stream.last_part = &part->next;
}

void clew_writer_add_lasting(ClewRecord type, const uint8_t *body, size_t size) {
    uint8_t *out = clew_writer_begin(size);
    Part *part = malloc(sizeof *part + size);
    if (!part) {
        clew_writer_give_up(ENOMEM);
        stream.spare = NULL;
        return;
    }
    *part = (Part){.offset = out ? offset_of(clew_writer.next) : 0, type, size};
    memcpy(part->body, body, size);
    add_part(part);
    if (out)
        clew_writer_finish(type, mempcpy(out, body, size));
    else
        write_in_reserve(part);
}

/* The length is padded to a fixed width, so that the pages' place is known beforehand. */
void clew_writer_share(ClewRecord type, void *pages, size_t size) {
    enum { LENGTH_BYTES = 5 };
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    if (!clew_writer_begin(page_size + sizeof(uint64_t) + size))
        return;
    uint8_t *start = clew_writer.next;
    uint8_t *body = start + 1 + LENGTH_BYTES;
    uint8_t *shared = clew_put_fixed(body, size);
    shared += -(uintptr_t)shared % page_size;
    size_t length = (size_t)(shared + size - body);
    for (int i = 0; i < LENGTH_BYTES; i++)
        start[1 + i] = (uint8_t)((length >> 7 * i & 0x7f) | (i + 1 < LENGTH_BYTES ? 0x80 : 0));
    memcpy(shared, pages, size);
    Part *part = malloc(sizeof *part);
    if (!part || mmap(pages, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                      clew_output_stream(), offset_of(shared)) == MAP_FAILED) {
        memset(start, 0, (size_t)(shared + size - start));
        clew_writer_give_up(errno);
        free(part);
        return;
    }
    *part = (Part){.offset = offset_of(start), type, size, pages};
    add_part(part);
    clew_writer_commit(type, shared + size);
}

/* No limit on size applies to this much, since every stream has to tell how its rank ended. */
static int write_opening(const uint8_t *process, size_t size, const ClewStreamState *state) {
    size_t room = sizeof(ClewStreamHeader) + size + sizeof *state + 2 * CLEW_FRAME_BYTES;
    int failure = move_window(0, (off_t)room + RESERVE);
    uint8_t *opening = failure ? MAP_FAILED : map(0, room);
    if (opening == MAP_FAILED)
        return failure ? failure : errno;
    ClewStreamHeader *header = (ClewStreamHeader *)opening;
    *header = (ClewStreamHeader){.magic = CLEW_STREAM_MAGIC};
    clew_writer.next += sizeof *header;
    clew_writer_finish(CLEW_RECORD_PROCESS, mempcpy(clew_writer.next + 2, process, size));
    clew_writer_finish(CLEW_RECORD_STATE, mempcpy(clew_writer.next + 2, state, sizeof *state));
    __atomic_store_n(&header->version, CLEW_STREAM_VERSION, __ATOMIC_RELEASE);
    note_boundary(offset_of(clew_writer.next));
    clew_writer.header = header;
    clew_writer.state = (ClewStreamState *)(opening + offset_of(clew_writer.next)) - 1;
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
    clew_output_finish(stream.final_size);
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

uint8_t *clew_put_fixed(uint8_t *out, uint64_t number) {
    uint64_t stored = htole64(number);
    return mempcpy(out, &stored, sizeof stored);
}

uint8_t *clew_put_bytes(uint8_t *out, const char *bytes, size_t length) {
    return mempcpy(clew_put(out, length), bytes, length);
}

uint8_t *clew_put_text(uint8_t *out, const char *text) {
    return clew_put_bytes(out, text, strlen(text));
}

size_t clew_text_room(const char *text) {
    return strlen(text) + CLEW_NUMBER_BYTES;
}
