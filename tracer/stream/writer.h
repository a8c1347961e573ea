/* Appends records to a shared mapping of the stream's open block, so that they outlive the process.
 */
#pragma once

#include "format/bytes.h"
#include "hints.h"
#include "stream/table.h"

typedef struct {
    uint8_t *next; /* both NULL while nothing is traced */
    uint8_t *end;
    uint64_t epoch; /* goes up when the records so far may no longer be changed in place */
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

/* Gives these whole pages of tallies a place in the file, and maps that in their place. */
void clew_writer_share(void *pages, size_t size);

CLEW_COLD bool clew_writer_make_room(size_t room);
CLEW_COLD uint8_t *clew_writer_widen_length(uint8_t *end);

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

/* Ends a definition unless an equal one has been written. Returns its number in `written`. */
uint32_t clew_writer_define(ClewRecord type, uint8_t *end, ClewTable *written);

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

uint8_t *clew_put_text(uint8_t *out, const char *text);
size_t clew_text_room(const char *text);
