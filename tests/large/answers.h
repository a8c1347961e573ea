/* What the tests of large runs share. */
#pragma once

#include "recording.h"

Run marathon(int n_ranks, const char *options, const char *scenario);

/* "marathon.c:LINE" of the line with that comment. */
char *marathon_line(const char *mark);

/* `words` are as in a shell, and `settings` are variables for it. */
TestResult run_clew(const char *settings, const char *words);
TestResult run_spread(int n_processes, const char *settings, const char *words);

/* The kind and words of each error and warning in the JSON of a check, a line for each. */
char *list_faults(const char *json);

/* The call, location, count and bytes of each row in the JSON of a profile, sorted. */
char *list_counts(const char *json);

/* Of all its rows. */
double sum_column(const char *json, const char *column);

void assert_same_counts(TestResult one, TestResult other);

/* Each message is linked with one of its size, or is known to have lost its other end. Returns how
 * many are linked. */
guint assert_pairs_fit(const ClewHistory *history);
