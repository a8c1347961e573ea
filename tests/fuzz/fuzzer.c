/* Joins libFuzzer to the harness that CLEW_HARNESS names. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const guint8 *bytes, gsize size);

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
