#include "accesses/verdicts.h"

#include "buffers/active.h"

/* With more buffers than this, only those close by are looked at. One with more runs is taken to
 * have none here. */
enum { MOST_BUFFERS = 64, NEAR = 1 << 12, MOST_RUNS = 1 << 12 };

typedef struct {
    ClewSpanOfBytes bytes;
    ClewVerdict verdict;
    int n_left;
    ClewSide *side; /* these three of the buffer at hand */
    int64_t before;
    int n_runs;
} Trial;

/* Returns whether the access touches the span. If not, the verdict holds only up to there. */
static bool narrow(Trial *trial, uintptr_t low, uintptr_t high) {
    ClewSpanOfBytes *alike = &trial->verdict.alike;
    if (high <= trial->bytes.low)
        alike->low = high > alike->low ? high : alike->low;
    else if (low >= trial->bytes.high)
        alike->high = low < alike->high ? low : alike->high;
    return high > trial->bytes.low && low < trial->bytes.high;
}

static void keep_within(Trial *trial, uintptr_t low, uintptr_t high) {
    narrow(trial, 0, low < trial->bytes.low ? low : trial->bytes.low);
    narrow(trial, high > trial->bytes.high ? high : trial->bytes.high, UINTPTR_MAX);
}

/* Only the stretches on either side of the access's first byte matter. */
static bool try_runs(const ClewRuns *runs, void *data) {
    Trial *trial = data;
    int64_t nearest = runs->stride ? (int64_t)(trial->bytes.low - runs->start) / runs->stride : 0;
    nearest = nearest < 0 ? 0 : nearest < runs->repeats ? nearest : runs->repeats - 1;
    for (int64_t i = nearest - (nearest > 0); i <= nearest + 1 && i < runs->repeats; i++) {
        uintptr_t start = runs->start + (uintptr_t)(i * runs->stride);
        if (!narrow(trial, start, start + (uintptr_t)runs->size))
            continue;
        keep_within(trial, start, start + (uintptr_t)runs->size);
        trial->verdict.buffer = trial->side;
        trial->verdict.before =
            trial->before + i * runs->size +
            (trial->bytes.low > start ? (int64_t)(trial->bytes.low - start) : 0);
        return false;
    }
    trial->before += runs->size * runs->repeats;
    return ++trial->n_runs < MOST_RUNS;
}

static bool try_buffer(ClewInterval *interval, void *data) {
    Trial *trial = data;
    trial->side = (ClewSide *)interval;
    trial->before = trial->n_runs = 0;
    if (!trial->side->transfer->is_memory && !trial->side->is_released &&
        narrow(trial, interval->buffer.low, interval->buffer.high))
        clew_walk_buffer(&interval->buffer, interval->buffer.size, try_runs, trial);
    return trial->verdict.buffer || --trial->n_left == 0;
}

static bool try_region(ClewInterval *interval, void *data) {
    Trial *trial = data;
    if (narrow(trial, interval->buffer.low, interval->buffer.high)) {
        keep_within(trial, interval->buffer.low, interval->buffer.high);
        trial->verdict.window = &((ClewRegion *)interval)->exposure;
    }
    return --trial->n_left == 0;
}

static void try_set(Trial *trial, ClewInterval *set, bool (*try)(ClewInterval *, void *)) {
    const ClewSpanOfBytes *alike = &trial->verdict.alike;
    for (uintptr_t reach = NEAR;; reach /= NEAR) {
        trial->n_left = MOST_BUFFERS;
        if (set)
            clew_intervals_find(set, alike->low, alike->high, try, trial);
        if (trial->n_left > 0 ||
            (alike->low == trial->bytes.low && alike->high == trial->bytes.high))
            return;
        keep_within(trial, trial->bytes.low - reach, trial->bytes.high + reach);
    }
}

ClewVerdict clew_judge_access(ClewSpanOfBytes bytes, bool writes) {
    Trial trial = {bytes, {{0, UINTPTR_MAX}}};
    try_set(&trial, clew_regions, try_region);
    try_set(&trial, clew_active_buffers[true], try_buffer);
    if (writes && !trial.verdict.buffer)
        try_set(&trial, clew_active_buffers[false], try_buffer);
    return trial.verdict;
}
