/* Joins libFuzzer to the harness that CLEW_HARNESS names. */
#include "harness.h"

#include <sanitizer/lsan_interface.h>

int LLVMFuzzerTestOneInput(const guint8 *bytes, gsize size);
void spare_first_table(const void *block, gsize size) __asm__("__sanitizer_malloc_hook");
GQuark real_quark(const char *text) __asm__("__real_g_quark_from_string");
GQuark unwatched_quark(const char *text) __asm__("__wrap_g_quark_from_string");

/* GLib leaks its table of quarks on purpose whenever it outgrows it. The first is made before
 * main(), and is known by its size. */
void spare_first_table(const void *block, gsize size) {
    static const void *volatile first_table;
    if (!first_table && size == 2048 * sizeof(char *))
        first_table = block;
}

GQuark unwatched_quark(const char *text) {
    __lsan_disable();
    GQuark quark = real_quark(text);
    __lsan_enable();
    return quark;
}

static const Harness *find_harness(void) {
    for (const Harness *harness = harnesses; harness->name; harness++)
        if (g_strcmp0(harness->name, g_getenv("CLEW_HARNESS")) == 0)
            return harness;
    g_error("CLEW_HARNESS names no harness");
}

int LLVMFuzzerTestOneInput(const guint8 *bytes, gsize size) {
    find_harness()->feed(bytes, size);
    return 0;
}
