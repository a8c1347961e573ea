/* XXH3 of more than 240 bytes, which watches the exponents of numbers while it has them in its
 * registers. The library's own loop would need a second sweep for that. Include xxhash.h first. */
#pragma once

#include "hints.h"

#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __AVX512F__
#define INTRINSIC(name, a, b) (Lanes) _mm512_##name((__m512i)(a), (__m512i)(b))
typedef uint64_t Lanes __attribute__((vector_size(64), may_alias, aligned(1)));
#define NEIGHBOURS 1, 0, 3, 2, 5, 4, 7, 6
#else
#define INTRINSIC(name, a, b) (Lanes) _mm256_##name((__m256i)(a), (__m256i)(b))
typedef uint64_t Lanes __attribute__((vector_size(32), may_alias, aligned(1)));
#define NEIGHBOURS 1, 0, 3, 2
#endif

enum {
    STRIPE = 64,
    STRIPES_A_BLOCK = 16,
    BLOCK = STRIPE * STRIPES_A_BLOCK,
    COLUMNS = STRIPE / sizeof(Lanes),
    /* Where in the secret the keys are. */
    KEY_STEP = 8,
    MERGING_KEY = 11,
    LAST_STRIPES_KEY = 121,
    SCRAMBLING_KEY = 128,
};

typedef struct {
    Lanes sums[COLUMNS];
    Lanes highest; /* of the exponents, in each half of a lane */
} Stripes;

CLEW_HOT Lanes lanes_at(const void *at, size_t column) {
    return ((const Lanes *)at)[column];
}

CLEW_HOT Stripes begin_stripes(void) {
    static const uint64_t first[] = XXH3_INIT_ACC;
    Stripes stripes = {0};
    for (size_t column = 0; column < COLUMNS; column++)
        stripes.sums[column] = lanes_at(first, column);
    return stripes;
}

/* The sums start from zero, so that a block need not wait for the one before it. And the lanes that
 * XXH3 swaps in each stripe are swapped once, in their sum. */
CLEW_HOT void add_stripes(Stripes *stripes, const char *at, size_t n, size_t key,
                          uint64_t exponents) {
#pragma GCC unroll 2
    for (size_t column = 0; column < COLUMNS; column++) {
        Lanes products = {0};
        Lanes words = {0};
        Lanes highest = {0};
#pragma GCC unroll 16
        for (size_t i = 0; i < n; i++) {
            Lanes data = lanes_at(at + i * STRIPE, column);
            __asm__("" : "+v"(data)); /* or the compiler would load it for each use */
            Lanes keyed = data ^ lanes_at(XXH3_kSecret + key + i * KEY_STEP, column);
            products += INTRINSIC(mul_epu32, keyed, keyed >> 32);
            words += data;
            if (exponents)
                highest = INTRINSIC(max_epu32, highest, data & exponents);
            __asm__("" : "+v"(products), "+v"(words)); /* or put off the sums, and spill */
        }
        stripes->sums[column] += products + __builtin_shufflevector(words, words, NEIGHBOURS);
        stripes->highest = INTRINSIC(max_epu32, stripes->highest, highest);
    }
}

CLEW_HOT void add_block(Stripes *stripes, const char *at, uint64_t exponents) {
    const Lanes prime = (Lanes){0} + XXH_PRIME32_1;
    add_stripes(stripes, at, STRIPES_A_BLOCK, 0, exponents);
#pragma GCC unroll 2
    for (size_t column = 0; column < COLUMNS; column++) {
        Lanes sum = stripes->sums[column];
        sum ^= sum >> 47 ^ lanes_at(XXH3_kSecret + SCRAMBLING_KEY, column);
        stripes->sums[column] =
            INTRINSIC(mul_epu32, sum, prime) + (INTRINSIC(mul_epu32, sum >> 32, prime) << 32);
    }
}

/* Whether an exponent was all ones since the last time that this was asked. */
CLEW_HOT bool take_irregular(Stripes *stripes, uint64_t exponents) {
    Lanes carries = stripes->highest + (exponents & ~(exponents << 1));
    uint64_t found = 0;
    for (size_t lane = 0; lane < sizeof carries / sizeof found; lane++)
        found |= carries[lane];
    stripes->highest = (Lanes){0};
    return found & exponents << 1 & ~exponents;
}

/* `rest` is what the blocks have left of the `size` bytes: from one byte to a whole block. */
CLEW_HOT uint64_t finish_stripes(Stripes *stripes, const char *at, size_t rest, size_t size) {
    add_stripes(stripes, at, (rest - 1) / STRIPE, 0, 0);
    add_stripes(stripes, at + rest - STRIPE, 1, LAST_STRIPES_KEY, 0);
    uint64_t sums[STRIPE / sizeof(uint64_t)];
    __builtin_memcpy(sums, stripes->sums, sizeof sums);
    return XXH3_mergeAccs(sums, XXH3_kSecret + MERGING_KEY, size * XXH_PRIME64_1);
}
