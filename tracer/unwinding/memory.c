#include "unwinding/memory.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 1024, N_PIECES = 64 };

static int memory = -1;
static uintptr_t starts[N_PIECES]; /* 0 for none */
static uint8_t pieces[N_PIECES][PIECE_BYTES];

/* /proc/self is empty once the main thread has left. */
bool clew_memory_open(void) {
    clew_memory_forget();
    memory = open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    return memory >= 0;
}

void clew_memory_close(void) {
    close(memory);
    memory = -1;
}

void clew_memory_forget(void) {
    memset(starts, 0, sizeof starts);
}

static const uint8_t *piece_at(uintptr_t start) {
    size_t i = start / PIECE_BYTES % N_PIECES;
    if (starts[i] != start)
        starts[i] = pread(memory, pieces[i], PIECE_BYTES, (off_t)start) == PIECE_BYTES ? start : 0;
    return starts[i] ? pieces[i] : NULL;
}

bool clew_peek(uintptr_t address, void *bytes, size_t size) {
    while (size > 0) {
        size_t skip = address % PIECE_BYTES;
        size_t n = size < PIECE_BYTES - skip ? size : PIECE_BYTES - skip;
        const uint8_t *piece = piece_at(address - skip);
        if (!piece)
            return false;
        bytes = mempcpy(bytes, piece + skip, n);
        address += n;
        size -= n;
    }
    return true;
}

uint64_t clew_take_unsigned(ClewCursor *cursor, size_t size) {
    uint64_t number = 0;
    size_t skip = BYTE_ORDER == BIG_ENDIAN ? sizeof number - size : 0;
    cursor->has_failed = !clew_cursor_has_more(cursor) || cursor->end - cursor->next < size ||
                         !clew_peek(cursor->next, (char *)&number + skip, size);
    cursor->next += size;
    return cursor->has_failed ? 0 : number;
}

static int64_t extend_sign(uint64_t number, size_t n_bits) {
    uint64_t sign = (uint64_t)1 << (n_bits - 1 < 63 ? n_bits - 1 : 63);
    return (int64_t)((number ^ sign) - sign);
}

int64_t clew_take_signed(ClewCursor *cursor, size_t size) {
    return extend_sign(clew_take_unsigned(cursor, size), 8 * size);
}

static uint64_t take_leb(ClewCursor *cursor, size_t *n_bits) {
    uint64_t number = 0;
    uint64_t byte = 0x80;
    for (*n_bits = 0; byte & 0x80 && *n_bits < 64; *n_bits += 7) {
        byte = clew_take_unsigned(cursor, 1);
        number |= (byte & 0x7f) << *n_bits;
    }
    return number;
}

uint64_t clew_take_uleb(ClewCursor *cursor) {
    return take_leb(cursor, &(size_t){0});
}

int64_t clew_take_sleb(ClewCursor *cursor) {
    size_t n_bits;
    uint64_t number = take_leb(cursor, &n_bits);
    return extend_sign(number, n_bits);
}

ClewCursor clew_take_block(ClewCursor *cursor) {
    uint64_t size = clew_take_uleb(cursor);
    cursor->has_failed |= size > cursor->end - cursor->next;
    ClewCursor block = {cursor->next, cursor->next + size, cursor->has_failed};
    cursor->next = block.end;
    return block;
}
