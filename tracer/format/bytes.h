/* Reads and writes the numbers and records that streams are made of. */
#pragma once

#include "format/stream-format.h"

#include <endian.h>
#include <stddef.h>
#include <string.h>

/* The most that a number takes, and that a record takes beyond its body. */
#define CLEW_NUMBER_BYTES ((size_t)10)
#define CLEW_FRAME_BYTES (CLEW_NUMBER_BYTES + 2)

/* Times are cut to this, so that sums of a few of them cannot overflow. */
#define CLEW_LATEST_TIME ((int64_t)1 << 59)

/* So that a ClewBytes whose address goes nowhere else lies in registers. */
#define CLEW_INLINE static inline __attribute__((always_inline))

typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    int damaged; /* something was read that is not there; it came as 0 */
} ClewBytes;

CLEW_INLINE size_t clew_bytes_length(ClewBytes bytes) {
    return (size_t)(bytes.end - bytes.next);
}

CLEW_INLINE uint64_t clew_bytes_number(ClewBytes *bytes) {
    if (__builtin_expect(bytes->next < bytes->end, 1) && __builtin_expect(*bytes->next < 0x80, 1))
        return *bytes->next++;
    uint64_t number = 0;
    for (unsigned shift = 0; bytes->next < bytes->end && shift < 64; shift += 7) {
        uint64_t byte = *bytes->next++;
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    bytes->damaged = true;
    return 0;
}

CLEW_INLINE int64_t clew_bytes_signed(ClewBytes *bytes) {
    uint64_t number = clew_bytes_number(bytes);
    return (int64_t)(number >> 1) ^ -(int64_t)(number & 1);
}

/* A number that has to be below `limit`. */
CLEW_INLINE uint32_t clew_bytes_index(ClewBytes *bytes, size_t limit) {
    uint64_t number = clew_bytes_number(bytes);
    if (__builtin_expect(number < limit, 1))
        return (uint32_t)number;
    bytes->damaged = true;
    return 0;
}

/* How many of something follow, at a byte each or more. */
CLEW_INLINE uint32_t clew_bytes_count(ClewBytes *bytes) {
    return clew_bytes_index(bytes, clew_bytes_length(*bytes));
}

CLEW_INLINE int64_t clew_bytes_time(ClewBytes *bytes) {
    uint64_t time = clew_bytes_number(bytes);
    return time < CLEW_LATEST_TIME ? (int64_t)time : CLEW_LATEST_TIME;
}

/* Eight bytes, little-endian. */
static inline uint64_t clew_bytes_fixed(ClewBytes *bytes) {
    uint64_t number = 0;
    bytes->damaged |= clew_bytes_length(*bytes) < sizeof number;
    if (bytes->damaged)
        return 0;
    memcpy(&number, bytes->next, sizeof number);
    bytes->next += sizeof number;
    return le64toh(number);
}

/* A length and that many bytes. */
CLEW_INLINE ClewBytes clew_bytes_part(ClewBytes *bytes) {
    uint64_t length = clew_bytes_number(bytes);
    const uint8_t *start = bytes->next;
    if (__builtin_expect(bytes->damaged || length > clew_bytes_length(*bytes), 0))
        bytes->damaged = true;
    else
        bytes->next += length;
    return (ClewBytes){start, bytes->next, false};
}

/* Returns CLEW_RECORD_END at the end; `rest->damaged` then says if no zero marked that. */
CLEW_INLINE ClewRecord clew_bytes_record(ClewBytes *rest, ClewBytes *body) {
    if (__builtin_expect(rest->damaged || rest->next == rest->end, 0)) {
        rest->damaged = true;
        return CLEW_RECORD_END;
    }
    ClewRecord type = *rest->next;
    if (__builtin_expect(type == CLEW_RECORD_END, 0))
        return type;
    rest->next++;
    *body = clew_bytes_part(rest);
    return __builtin_expect(rest->damaged, 0) ? CLEW_RECORD_END : type;
}

static inline bool clew_record_has_ticks(ClewRecord type) {
    return type >= CLEW_RECORD_ENTER && type <= CLEW_RECORD_MISS;
}

/* A stream's time, as its clock records and ticks have brought it so far. */
typedef struct {
    int64_t sampled;
    uint64_t stored_rate;
    double rate;
    uint64_t ticks;
    int64_t time;
} ClewStreamClock;

static inline void clew_stream_clock_set(ClewStreamClock *clock, ClewBytes *body) {
    clock->sampled = clew_bytes_time(body);
    clock->stored_rate = clew_bytes_number(body);
    clock->rate = (double)clock->stored_rate / (double)(1ULL << CLEW_RATE_BITS);
    clock->ticks = body->next < body->end ? clew_bytes_number(body) : 0;
}

CLEW_INLINE int64_t clew_stream_clock_span(const ClewStreamClock *clock, uint64_t ticks) {
    double span = (double)(int64_t)(ticks & INT64_MAX) * clock->rate;
    return span < (double)CLEW_LATEST_TIME ? (int64_t)span : CLEW_LATEST_TIME;
}

/* Returns the time, which never runs backwards. */
CLEW_INLINE int64_t clew_stream_clock_advance(ClewStreamClock *clock, uint64_t ticks) {
    int64_t time = clock->sampled + clew_stream_clock_span(clock, clock->ticks += ticks);
    time = time < CLEW_LATEST_TIME ? time : CLEW_LATEST_TIME;
    return clock->time = time > clock->time ? time : clock->time;
}

static inline uint8_t *clew_put(uint8_t *out, uint64_t number) {
    for (; __builtin_expect(number >= 0x80, 0); number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out = (uint8_t)number;
    return out + 1;
}

static inline uint64_t clew_zigzag(int64_t number) {
    return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline uint8_t *clew_put_signed(uint8_t *out, int64_t number) {
    return clew_put(out, clew_zigzag(number));
}

static inline uint8_t *clew_put_fixed(uint8_t *out, uint64_t number) {
    uint64_t stored = htole64(number);
    return mempcpy(out, &stored, sizeof stored);
}

static inline uint8_t *clew_put_bytes(uint8_t *out, const void *bytes, size_t length) {
    return mempcpy(clew_put(out, length), bytes, length);
}
