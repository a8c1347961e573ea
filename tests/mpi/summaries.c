/* The pass over a buffer, in each set of instructions, against the library's XXH3. */
#include "buffers/summary.h"

#include <glib.h>
#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef void Summarise(void *reading);

enum { LONGEST = 50000, MOST_SHIFT = 64 };

static char data[LONGEST + MOST_SHIFT];

/* Any bytes will do, but for exponents of all ones. */
static void fill(void) {
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (char)(g_test_rand_int() & 0xbf);
}

static ClewSummary summarise(Summarise *pass, const char *at, size_t size, ClewElement element,
                             ClewSummaryDepth depth) {
    ClewLayout *layout = clew_layout_of_elements(element, (int64_t)size);
    ClewBuffer buffer = clew_buffer((uintptr_t)at, 1, layout);
    ClewReading reading = {&buffer, buffer.size, depth};
    pass(&reading);
    clew_layout_unref(layout);
    g_assert_cmphex(reading.summary.digest, ==, XXH3_64bits(at, size));
    return reading.summary;
}

static void test_digests(gconstpointer pass) {
    fill();
    for (size_t size = 1; size <= LONGEST; size += size < 4200 ? 1 : 8) {
        const char *at = data + size % (MOST_SHIFT - 1);
        summarise(pass, at, size, CLEW_ELEMENT_BYTE, CLEW_WITH_COUNTS);
        summarise(pass, at, size, CLEW_ELEMENT_FLOAT, CLEW_WITH_COUNTS);
        summarise(pass, at, size, CLEW_ELEMENT_DOUBLE, CLEW_WITH_COUNTS);
    }
}

static void assert_counted_anywhere(Summarise *pass, size_t size, ClewElement element, float odd) {
    size_t width = element == CLEW_ELEMENT_FLOAT ? sizeof(float) : sizeof(double);
    double wide = odd;
    for (char *at = data; at < data + size; at += width) {
        char before[sizeof wide];
        memcpy(before, at, width);
        memcpy(at, width == sizeof odd ? (void *)&odd : &wide, width);
        ClewSummary summary = summarise(pass, data, size, element, CLEW_WITH_COUNTS);
        g_assert_true(summary.n_nans == (isnan(odd) ? 1 : 0));
        g_assert_true(summary.n_infinities == (isinf(odd) ? 1 : 0));
        memcpy(at, before, width);
    }
}

static void test_counts(gconstpointer pass) {
    static const size_t sizes[] = {8, 16, 24, 1024, 1032, 2048, 18504};
    fill();
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        for (ClewElement element = CLEW_ELEMENT_FLOAT; element <= CLEW_ELEMENT_DOUBLE; element++) {
            assert_counted_anywhere(pass, sizes[i], element, NAN);
            assert_counted_anywhere(pass, sizes[i], element, -INFINITY);
        }
    }
}

static void test_values(gconstpointer pass) {
    static double numbers[LONGEST];
    for (int i = 0; i < LONGEST; i++)
        numbers[i] = i == 1 ? NAN : (double)i;
    ClewSummary summary =
        summarise(pass, (char *)numbers, sizeof numbers, CLEW_ELEMENT_DOUBLE, CLEW_WITH_VALUES);
    g_assert_cmpuint(summary.n_nans, ==, 1);
    g_assert_cmpfloat(summary.greatest, ==, LONGEST - 1);
    g_assert_cmpfloat(summary.total, ==, LONGEST * (LONGEST - 1.0) / 2 - 1);
}

static void add_tests(const char *instructions, Summarise *pass) {
    static const struct {
        const char *name;
        GTestDataFunc test;
    } tests[] = {{"digests", test_digests}, {"counts", test_counts}, {"values", test_values}};
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        g_autofree char *path = g_strdup_printf("/summaries/%s/%s", instructions, tests[i].name);
        g_test_add_data_func(path, pass, tests[i].test);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_tests("plain", clew_summarise_plainly);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        add_tests("avx2", clew_summarise_with_avx2);
    if (__builtin_cpu_supports("avx512f"))
        add_tests("avx512", clew_summarise_with_avx512);
#endif
    return g_test_run();
}
