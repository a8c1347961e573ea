/* What `clew check` and `clew record --check` share: their options, and what they print. */
#pragma once

#include "common/command.h"
#include "review/review.h"

#include <stdio.h>

typedef enum { CLEW_AS_TEXT, CLEW_AS_GCC, CLEW_AS_JSON, CLEW_AS_SARIF } ClewReviewFormat;

typedef struct {
    char *format_name;
    char *failing_name;
    char *script_path;
    char **suppression_paths;
    char *new_suppressions_path;

    /* What they come to. */
    ClewReviewFormat format;
    ClewSeverity mildest_failing;
    ClewSource *script;
    GPtrArray *suppressions;
} ClewReviewOptions;

/* clang-format off */
#define CLEW_REVIEW_OPTIONS(options, formats)                                                      \
    {"fail-on", 0, 0, G_OPTION_ARG_STRING, &(options).failing_name,                                \
     "Exit with 1 on a finding this grave (error)", "error|warning|note"},                         \
    {"script", 0, 0, G_OPTION_ARG_FILENAME, &(options).script_path,                                \
     "Count each match or assertion of this that fails as an error", "MODEL.ari"},                 \
    {"suppress", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).suppression_paths,                  \
     "Silence the findings that this file lists; may be repeated", "FILE"},                        \
    {"write-suppressions", 0, 0, G_OPTION_ARG_FILENAME, &(options).new_suppressions_path,          \
     "Add an entry to this file for each error and warning", "FILE"},                              \
    {"format", 0, 0, G_OPTION_ARG_STRING, &(options).format_name,                                  \
     "How to print the findings (text)", formats}
/* clang-format on */

gboolean clew_review_options_are_given(const ClewReviewOptions *options);

/* Reads the files that they name. On a fault it has printed the message. */
gboolean clew_review_options_check(ClewReviewOptions *options, const ClewCommand *command);
void clew_review_options_clear(ClewReviewOptions *options);

/* Checks the trace and prints its findings. Returns the exit status. */
int clew_review_trace(const char *trace, const ClewReviewOptions *options, FILE *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewReviewOptions, clew_review_options_clear)
