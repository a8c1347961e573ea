/* What the benchmarks share. They run in a scratch folder, with a cache of their own. */
#pragma once

#include "support.h"
#include "workloads.h"

typedef struct {
    double seconds;
    double megabytes; /* at its peak */
    char *out;
} Measure;

void measure_clear(Measure *measure);

/* The quickest of some runs of a command, which must not fail for bad input. */
Measure measure_command(guint n_runs, const char *const *argv);
Measure measure_clew_with(guint n_runs, const char *const *arguments);
#define measure_clew(n_runs, ...)                                                                  \
    measure_clew_with(n_runs, (const char *const[]){__VA_ARGS__, NULL})

/* Prints a figure beside the most that it may be, and marks the benchmark as failed if it is more.
 */
void hold_to(const char *what, double figure, double most);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measure, measure_clear)
