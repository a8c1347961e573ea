#include "writer.h"

#include "output.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_WINDOW = 1 << 15, LARGEST_WINDOW = 1 << 20 };

ClewWriter clew_writer;

static struct {
    int file;
    int rank;
    off_t cap;
    off_t final_size; /* once tracing has stopped */
    uint8_t *window;
    size_t window_size;
    off_t window_offset;
} stream = {.file = -1};

static off_t position(void) {
    return stream.window_offset + (clew_writer.next - stream.window);
}

/* The zero that ends the records is kept, which tells a whole file from one that was cut. */
static void stop(void) {
    if (clew_writer.next)
        stream.final_size = position() + 1;
    clew_writer_move(NULL);
    clew_writer.end = NULL;
}

void clew_writer_give_up(int failure) {
    stop();
    if (clew_writer.header)
        clew_writer.header->stop = failure == EFBIG ? CLEW_STOP_AT_CAP : CLEW_STOP_NO_ROOM;
    clew_warn_once("tracing stops on rank %d, and perhaps on others: %s. The program runs on",
                   stream.rank,
                   failure == EFBIG ? "its stream has reached the size limit" : strerror(failure));
}

static void *map(off_t start, size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, stream.file, start);
}

/* The blocks are allocated first: touching a mapped page that a full disk cannot back is SIGBUS. */
static int map_window(off_t start, size_t size) {
    int failure;
    do
        failure = posix_fallocate(stream.file, start, (off_t)size);
    while (failure == EINTR);
    if (failure)
        return failure;
    uint8_t *window = map(start, size);
    if (window == MAP_FAILED)
        return errno;
#ifdef MADV_POPULATE_WRITE
    madvise(window, size, MADV_POPULATE_WRITE); /* cheaper than a fault for each page */
#endif
    if (stream.window)
        munmap(stream.window, stream.window_size);
    stream.window = window;
    stream.window_size = size;
    stream.window_offset = start;
    return 0;
}

static int move_window(off_t from, size_t room) {
    off_t start = from - from % sysconf(_SC_PAGESIZE);
    size_t needed = (size_t)(from - start) + room;
    size_t allowed = (size_t)(stream.cap - start);
    if (needed > allowed)
        return EFBIG;
    size_t size = stream.window_size < LARGEST_WINDOW ? stream.window_size * 2 : LARGEST_WINDOW;
    if (size < needed + SMALLEST_WINDOW)
        size = needed + SMALLEST_WINDOW;
    int failure = map_window(start, size < allowed ? size : allowed);
    if (failure)
        return failure;
    clew_writer_move(stream.window + (from - start));
    clew_writer.end = stream.window + stream.window_size;
    clew_writer.epoch++;
    return 0;
}

bool clew_writer_make_room(size_t room) {
    if (!clew_writer.next)
        return false;
    int programs_errno = errno;
    int failure = move_window(position(), room);
    if (failure)
        clew_writer_give_up(failure);
    errno = programs_errno;
    return !failure;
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
    if (mmap(pages, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, stream.file,
             stream.window_offset + (shared - stream.window)) == MAP_FAILED) {
        clew_writer_give_up(errno);
        return;
    }
    __atomic_store_n(start, (uint8_t)type, __ATOMIC_RELEASE);
    clew_writer_move(shared + size);
}

/* Growing a file past the process's own limit would be SIGXFSZ. */
static off_t size_cap(int n_ranks) {
    const char *setting = getenv("CLEW_MAX_SIZE");
    long long total = setting ? strtoll(setting, NULL, 10) : 0;
    off_t cap = total > 0 ? total / n_ranks : INT64_MAX;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)cap)
        cap = (off_t)limit.rlim_cur;
    return cap;
}

static int write_header(void) {
    int failure = move_window(0, sizeof(ClewStreamHeader) + 1);
    if (failure)
        return failure;
    ClewStreamHeader *header = map(0, sizeof *header);
    if (header == MAP_FAILED)
        return errno;
    *header = (ClewStreamHeader){.magic = CLEW_STREAM_MAGIC};
    __atomic_store_n(&header->version, CLEW_STREAM_VERSION, __ATOMIC_RELEASE);
    clew_writer.header = header;
    clew_writer.next += sizeof *header;
    return 0;
}

bool clew_writer_open(const char *bundle, int rank, int n_ranks) {
    stream.rank = rank;
    stream.cap = size_cap(n_ranks);
    stream.file = clew_output_create(bundle, rank);
    if (stream.file < 0)
        return false;
    int failure = write_header();
    if (failure)
        clew_writer_give_up(failure);
    return !failure;
}

void clew_writer_close(void) {
    if (stream.file < 0)
        return;
    stop();
    clew_output_finish(stream.file, stream.final_size);
    stream.file = -1;
}

void clew_writer_abandon(void) {
    clew_writer = (ClewWriter){0};
    stream.file = -1;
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
