/* Appends records to this rank's stream through a shared mapping, so that each is in the file the
 * moment it is finished. Callers hold the tracer's lock. */
#pragma once

#include "stream-format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CLEW_NUMBER_BYTES = 10 };

bool clew_writer_open(const char *folder, int rank);
void clew_writer_close(void);

/* Returns where to put a body of at most `most` bytes, or NULL once tracing has stopped. */
uint8_t *clew_writer_begin(size_t most);
void clew_writer_finish(ClewRecord type, const uint8_t *end);

static inline uint8_t *clew_put(uint8_t *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

static inline uint8_t *clew_put_signed(uint8_t *out, int64_t number) {
    return clew_put(out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

uint8_t *clew_put_text(uint8_t *out, const char *text);
