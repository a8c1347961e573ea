#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_WINDOW = 1 << 16, LARGEST_WINDOW = 1 << 22, LONG_LENGTH_BYTES = 5 };

static struct {
    int file;
    int rank;
    uint8_t *window;
    size_t window_size;
    off_t window_offset;
    uint8_t *next; /* NULL once tracing has stopped */
    uint8_t *body; /* of the record being written */
} writer;

static off_t bytes_written(void) {
    return writer.window_offset + (writer.next - writer.window);
}

static bool give_up(const char *what, int failure) {
    fprintf(stderr, "clew: rank %d cannot %s its stream and runs on untraced: %s\n", writer.rank,
            what, strerror(failure));
    writer.next = NULL;
    return false;
}

/* The blocks are allocated first: touching a mapped page that a full disk cannot back is SIGBUS. */
static bool map_window(off_t position, size_t room) {
    off_t start = position - position % sysconf(_SC_PAGESIZE);
    size_t size = writer.window_size < LARGEST_WINDOW ? writer.window_size * 2 : LARGEST_WINDOW;
    while (size < (size_t)(position - start) + room + SMALLEST_WINDOW / 2)
        size += SMALLEST_WINDOW;
    int failure = posix_fallocate(writer.file, start, (off_t)size);
    if (failure)
        return give_up("extend", failure);
    uint8_t *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, writer.file, start);
    if (window == MAP_FAILED)
        return give_up("map", errno);
    if (writer.window)
        munmap(writer.window, writer.window_size);
    writer.window = window;
    writer.window_size = size;
    writer.window_offset = start;
    writer.next = window + (position - start);
    return true;
}

bool clew_writer_open(const char *folder, int rank) {
    static const char magic[sizeof CLEW_STREAM_MAGIC - 1] = CLEW_STREAM_MAGIC;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" CLEW_STREAM_PREFIX "%d" CLEW_STREAM_ENDING, folder, rank);
    writer.rank = rank;
    writer.file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (writer.file < 0)
        return give_up("create", errno);
    if (!map_window(0, sizeof magic + 1))
        return false;
    memcpy(writer.next, magic, sizeof magic);
    writer.next[sizeof magic] = CLEW_STREAM_VERSION;
    writer.next += sizeof magic + 1;
    return true;
}

void clew_writer_close(void) {
    if (!writer.next)
        return;
    off_t size = bytes_written();
    writer.next = NULL;
    munmap(writer.window, writer.window_size);
    if (ftruncate(writer.file, size) != 0)
        perror("clew: cannot trim a stream");
    close(writer.file);
}

uint8_t *clew_writer_begin(size_t most) {
    if (!writer.next)
        return NULL;
    size_t header = 1 + (most < 0x80 ? 1 : LONG_LENGTH_BYTES);
    if ((size_t)(writer.window + writer.window_size - writer.next) <= header + most &&
        !map_window(bytes_written(), header + most))
        return NULL;
    writer.body = writer.next + header;
    return writer.body;
}

/* A long record's length is padded to the room that was left for it. */
void clew_writer_finish(ClewRecord type, const uint8_t *end) {
    size_t length = (size_t)(end - writer.body);
    uint8_t *out = writer.next + 1;
    for (; out + 1 < writer.body; length >>= 7)
        *out++ = (uint8_t)(length | 0x80);
    *out = (uint8_t)length;
    __atomic_store_n(writer.next, (uint8_t)type, __ATOMIC_RELEASE);
    writer.next += end - writer.next;
}

uint8_t *clew_put_text(uint8_t *out, const char *text) {
    size_t length = strlen(text);
    return mempcpy(clew_put(out, length), text, length);
}
