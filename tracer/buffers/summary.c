/* It calls nothing that a sanitizer intercepts, so that reading draws no report. And it leaves the
 * floating-point flags and traps alone, which are the program's. */
#include "buffers/summary.h"

#include "hints.h"

#include <float.h>
#include <string.h>

typedef uint64_t __attribute__((may_alias, aligned(1))) Word;

__attribute__((always_inline)) static inline void *copy(void *to, const void *from, size_t size) {
    if (__builtin_constant_p(size))
        return __builtin_memcpy(to, from, size);
    size_t i = 0;
    for (; i + sizeof(Word) <= size; i += sizeof(Word)) {
        *(Word *)((char *)to + i) = *(const Word *)((const char *)from + i);
        __asm__("" : "+r"(i)); /* or the compiler would make the loop a call again */
    }
    for (; i < size; i++) {
        ((char *)to)[i] = ((const char *)from)[i];
        __asm__("" : "+r"(i));
    }
    return to;
}

#undef memcpy
#define memcpy copy
#define XXH_INLINE_ALL
#define XXH_FORCE_MEMORY_ACCESS 1
#include <xxhash.h>

#ifdef __AVX2__
#include "buffers/stripes.h"
#endif

/* A chunk stays in the first cache from its hash to its count. */
enum { CHUNK = 16 << 10, STAGE = 2 << 10, SHORTEST_DIRECT = 512, LONGEST_AT_ONCE = 1 << 10 };

/* x86 pads its 80 bits. */
enum { LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double) };

#define LOAD(Type, at)                                                                             \
    ({                                                                                             \
        Type loaded;                                                                               \
        __builtin_memcpy(&loaded, at, sizeof loaded);                                              \
        loaded;                                                                                    \
    })

static const uint64_t double_exponent = 0x7ff0000000000000U;
static const uint32_t float_exponent = 0x7f800000U;
static const uint64_t float_exponents = 0x7f8000007f800000U;

/* An exponent of all ones carries into the sign. Each mask covers a word's one or two numbers. */
static inline bool has_irregular(const char *at, size_t size, uint64_t exponents) {
    typedef uint64_t Vector __attribute__((vector_size(64), may_alias, aligned(1)));
    uint64_t ones = exponents & ~(exponents << 1);
    Vector carries = {0};
    size_t i = 0;
    for (; i + sizeof carries <= size; i += sizeof carries)
        carries |= (*(const Vector *)(at + i) & exponents) + ones;
    uint64_t found = 0;
    for (size_t lane = 0; lane < sizeof carries / sizeof found; lane++)
        found |= carries[lane];
    for (; i + sizeof found <= size; i += sizeof found)
        found |= (*(const Word *)(at + i) & exponents) + ones;
    return i < size || (found & (exponents + ones));
}

static inline void count_bits(ClewSummary *summary, uint64_t magnitude, uint64_t exponent) {
    summary->n_nans += magnitude > exponent;
    summary->n_infinities += magnitude == exponent;
}

static void count_long_double(ClewSummary *summary, const char *at) {
#if LDBL_MANT_DIG == 64
    if ((LOAD(uint16_t, at + 8) & INT16_MAX) == INT16_MAX)
        ++*(LOAD(uint64_t, at) << 1 ? &summary->n_nans : &summary->n_infinities);
#else
    summary->n_nans += __builtin_isnan(LOAD(long double, at)) != 0;
    summary->n_infinities += __builtin_isinf(LOAD(long double, at)) != 0;
#endif
}

static inline void count_irregular(ClewSummary *summary, const char *at, size_t size,
                                   ClewElement element) {
    bool is_short = size < SHORTEST_DIRECT;
    if (element == CLEW_ELEMENT_DOUBLE && (is_short || has_irregular(at, size, double_exponent)))
        for (size_t i = 0; i + sizeof(double) <= size; i += sizeof(double))
            count_bits(summary, LOAD(uint64_t, at + i) & INT64_MAX, double_exponent);
    if (element == CLEW_ELEMENT_FLOAT && (is_short || has_irregular(at, size, float_exponents)))
        for (size_t i = 0; i + sizeof(float) <= size; i += sizeof(float))
            count_bits(summary, LOAD(uint32_t, at + i) & INT32_MAX, float_exponent);
    if (element == CLEW_ELEMENT_LONG_DOUBLE)
        for (size_t i = 0; i + sizeof(long double) <= size; i += sizeof(long double))
            count_long_double(summary, at + i);
}

static inline void add_value(ClewSummary *summary, double value) {
    if (value != value)
        return;
    summary->least = summary->has_numbers && summary->least < value ? summary->least : value;
    summary->greatest =
        summary->has_numbers && summary->greatest > value ? summary->greatest : value;
    summary->total += value;
    summary->has_numbers = true;
}

/* The caller has set the program's floating-point environment aside for this. */
static void add_values(ClewSummary *summary, const char *at, size_t size, ClewElement element) {
    ClewSummary sum = *summary;
#define ADD_ALL(name, Type)                                                                        \
    for (size_t i = 0; element == CLEW_ELEMENT_##name && i + sizeof(Type) <= size;                 \
         i += sizeof(Type))                                                                        \
    add_value(&sum, (double)LOAD(Type, at + i))
    ADD_ALL(INT8, int8_t);
    ADD_ALL(INT16, int16_t);
    ADD_ALL(INT32, int32_t);
    ADD_ALL(INT64, int64_t);
    ADD_ALL(UINT8, uint8_t);
    ADD_ALL(UINT16, uint16_t);
    ADD_ALL(UINT32, uint32_t);
    ADD_ALL(UINT64, uint64_t);
    ADD_ALL(FLOAT, float);
    ADD_ALL(DOUBLE, double);
    ADD_ALL(LONG_DOUBLE, long double);
    *summary = sum;
}

static inline void read_numbers(ClewReading *reading, const char *at, size_t size,
                                ClewElement element) {
    if (reading->depth >= CLEW_WITH_COUNTS)
        count_irregular(&reading->summary, at, size, element);
    if (reading->depth == CLEW_WITH_VALUES)
        add_values(&reading->summary, at, size, element);
}

/* Short runs are gathered, since each update of the hash has a price. */
typedef struct {
    XXH3_state_t hash;
    ClewReading *reading;
    size_t n_staged;
    char stage[STAGE];
} Pass;

static void flush(Pass *pass) {
    XXH3_64bits_update(&pass->hash, pass->stage, pass->n_staged);
    pass->n_staged = 0;
}

static inline void gather(Pass *pass, const char *at, size_t size) {
    if (pass->n_staged + size > STAGE)
        flush(pass);
    copy(pass->stage + pass->n_staged, at, size);
    pass->n_staged += size;
}

static inline void read_run(Pass *pass, const char *at, size_t size, ClewElement element) {
    if (element == CLEW_ELEMENT_LONG_DOUBLE) {
        for (size_t i = 0; i + sizeof(long double) <= size; i += sizeof(long double))
            gather(pass, at + i, LONG_DOUBLE_BYTES);
    } else if (size < SHORTEST_DIRECT) {
        gather(pass, at, size);
    } else {
        flush(pass);
        for (; size > CHUNK; at += CHUNK, size -= CHUNK) {
            XXH3_64bits_update(&pass->hash, at, CHUNK);
            read_numbers(pass->reading, at, CHUNK, element);
        }
        XXH3_64bits_update(&pass->hash, at, size);
    }
    read_numbers(pass->reading, at, size, element);
}

static bool read_runs(const ClewRuns *runs, void *pass) {
    for (int64_t i = 0; i < runs->repeats; i++)
        read_run(pass, (const char *)(runs->start + (uintptr_t)(i * runs->stride)),
                 (size_t)runs->size, runs->element);
    return true;
}

CLEW_APART static void read_in_pieces(ClewReading *reading) {
    Pass pass;
    pass.reading = reading;
    pass.n_staged = 0;
    XXH3_INITSTATE(&pass.hash);
    XXH3_64bits_reset(&pass.hash);
    clew_walk_buffer(reading->buffer, reading->size, read_runs, &pass);
    flush(&pass);
    reading->summary.digest = XXH3_64bits_digest(&pass.hash);
}

#ifdef __AVX2__
/* `exponents` masks those in a word, or is 0. Only a chunk that has a NaN or an infinity is read
 * again, to count them. */
CLEW_HOT void sweep(ClewReading *reading, const char *at, uint64_t exponents) {
    ClewElement element = reading->buffer->layout->element;
    size_t rest = (size_t)reading->size;
    Stripes stripes = begin_stripes();
    while (rest > BLOCK) {
        const char *chunk = at;
        for (; rest > BLOCK && at < chunk + CHUNK; at += BLOCK, rest -= BLOCK)
            add_block(&stripes, at, exponents);
        if (reading->depth == CLEW_WITH_VALUES ||
            (exponents && take_irregular(&stripes, exponents)))
            read_numbers(reading, chunk, (size_t)(at - chunk), element);
    }
    reading->summary.digest = finish_stripes(&stripes, at, rest, (size_t)reading->size);
    read_numbers(reading, at, rest, element);
}

CLEW_APART static void read_long(ClewReading *reading) {
    const char *at = (const char *)reading->buffer->low;
    ClewElement element = reading->buffer->layout->element;
    if (reading->depth == CLEW_DIGEST_ONLY || element < CLEW_ELEMENT_FLOAT)
        sweep(reading, at, 0);
    else if (element == CLEW_ELEMENT_FLOAT)
        sweep(reading, at, float_exponents);
    else
        sweep(reading, at, double_exponent);
}
#else
static void read_long(ClewReading *reading) {
    read_in_pieces(reading);
}
#endif

CLEW_HOT void read_at_once(ClewReading *reading) {
    const char *at = (const char *)reading->buffer->low;
    size_t size = (size_t)reading->size;
    reading->summary.digest = XXH3_64bits(at, size);
    read_numbers(reading, at, size, reading->buffer->layout->element);
}

CLEW_APART static void read_short(ClewReading *reading) {
    read_at_once(reading);
}

/* A number or two are common enough for a path of their own, which calls nothing. */
CLEW_FLAT void SUMMARISE(void *data) {
    ClewReading *reading = data;
    const ClewLayout *layout = reading->buffer->layout;
    if (CLEW_RARELY(!clew_copies_are_dense(layout, reading->buffer->count) ||
                    layout->element == CLEW_ELEMENT_LONG_DOUBLE))
        read_in_pieces(reading);
    else if ((size_t)reading->size <= 2 * sizeof(Word) && reading->depth != CLEW_WITH_VALUES)
        read_at_once(reading);
    else if (reading->size <= LONGEST_AT_ONCE)
        read_short(reading);
    else
        read_long(reading);
}
