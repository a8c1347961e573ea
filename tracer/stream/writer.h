/* Appends records to a shared mapping of the stream, so that they outlive the process. */
#pragma once

#include "format/stream-format.h"
#include "hints.h"

#include <stdbool.h>
#include <stddef.h>

/* The most that a number takes, and that a record takes beyond its body. */
#define CLEW_NUMBER_BYTES ((size_t)10)
#define CLEW_FRAME_BYTES (CLEW_NUMBER_BYTES + 2)

typedef struct {
    uint8_t *next; /* both NULL while nothing is traced */
    uint8_t *end;
    uintptr_t origin; /* where the file would begin in memory */
    uint64_t epoch;   /* goes up when the records so far may no longer be changed in place */
    /* Both NULL without a stream. They stay when tracing stops. */
    volatile ClewStreamHeader *header;
    ClewStreamState *state;
} ClewWriter;

extern ClewWriter clew_writer __attribute__((visibility("hidden")));

/* Begins the file of output.h with the bodies of its process and state records. */
bool clew_writer_open(int rank, const uint8_t *process, size_t size, const ClewStreamState *state);
void clew_writer_close(void);

/* Ends tracing for lack of memory or disk, with a warning. */
void clew_writer_give_up(int failure);

/* For the child of a fork, which must leave its parent's stream alone. */
void clew_writer_abandon(void);

/* Appends a record that the state refers to. It is written even after tracing has stopped. */
void clew_writer_add_lasting(ClewRecord type, const uint8_t *body, size_t size);

/* Appends a record that ends in these whole pages, and maps that part of the file in their place.
 */
void clew_writer_share(ClewRecord type, void *pages, size_t size);

CLEW_COLD bool clew_writer_make_room(size_t room);
CLEW_COLD uint8_t *clew_writer_widen_length(uint8_t *end);

/* The bytes of the stream so far, or 0 if tracing has stopped. */
static inline size_t clew_writer_size(void) {
    return clew_writer.next ? (uintptr_t)clew_writer.next - clew_writer.origin : 0;
}

/* Returns where to put a body of at most `most` bytes, or NULL if tracing has stopped. */
static inline uint8_t *clew_writer_begin(size_t most) {
    size_t room = most + CLEW_FRAME_BYTES;
    if ((size_t)(clew_writer.end - clew_writer.next) < room && !clew_writer_make_room(room))
        return NULL;
    return clew_writer.next + 2;
}

/* The type is stored last: a zero there is the end, however the process died. */
static inline void clew_writer_commit(ClewRecord type, uint8_t *end) {
    __atomic_store_n(clew_writer.next, (uint8_t)type, __ATOMIC_RELEASE);
    clew_writer.next = end;
}

/* For a body of less than 128 bytes. */
static inline void clew_writer_finish_short(ClewRecord type, uint8_t *end) {
    clew_writer.next[1] = (uint8_t)(end - clew_writer.next - 2);
    clew_writer_commit(type, end);
}

static inline void clew_writer_finish(ClewRecord type, uint8_t *end) {
    if (end - clew_writer.next - 2 < 0x80)
        clew_writer_finish_short(type, end);
    else
        clew_writer_commit(type, clew_writer_widen_length(end));
}

static inline uint8_t *clew_put(uint8_t *out, uint64_t number) {
    for (; CLEW_RARELY(number >= 0x80); number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out = (uint8_t)number;
    return out + 1;
}

/* The ticks between records straddle 128, where a branch would often be guessed wrong. The byte
 * after a short number is left zero, since it may be where the records end. */
static inline uint8_t *clew_put_ticks(uint8_t *out, uint64_t ticks) {
    if (CLEW_RARELY(ticks >= 1 << 14))
        return clew_put(out, ticks);
    uint64_t is_long = (ticks + (1 << 14) - 0x80) >> 14;
    out[0] = (uint8_t)(ticks | is_long << 7);
    out[1] = (uint8_t)(ticks >> 7);
    return out + 1 + is_long;
}

static inline uint8_t *clew_put_signed(uint8_t *out, int64_t number) {
    return clew_put(out, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

/* Eight bytes, little-endian. */
uint8_t *clew_put_fixed(uint8_t *out, uint64_t number);

uint8_t *clew_put_bytes(uint8_t *out, const char *bytes, size_t length);
uint8_t *clew_put_text(uint8_t *out, const char *text);
size_t clew_text_room(const char *text);
