/* One pass over a buffer's data. */
#pragma once

#include "buffers/layout.h"

typedef struct {
    uint64_t digest;
    uint64_t n_nans;
    uint64_t n_infinities;
    bool has_numbers; /* then these are of those that are not NaN */
    double least;
    double greatest;
    double total;
} ClewSummary;

typedef enum { CLEW_DIGEST_ONLY, CLEW_WITH_COUNTS, CLEW_WITH_VALUES } ClewSummaryDepth;

typedef struct {
    const ClewBuffer *buffer;
    int64_t size; /* of the data to read */
    ClewSummaryDepth depth;
    ClewSummary summary; /* zeros at first */
} ClewReading;

/* Each takes a ClewReading. They are one source, compiled for three sets of instructions, and give
 * the same results. */
void clew_summarise_plainly(void *reading);
void clew_summarise_with_avx2(void *reading);
void clew_summarise_with_avx512(void *reading);
