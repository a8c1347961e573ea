/* A trace's findings as a project's CI wants them: with the failures of its own script, and without
 * those that it knows. */
#pragma once

#include "check/check.h"
#include "lang/source.h"
#include "review/suppressions.h"

typedef struct {
    const char *trace;
    GPtrArray *findings;
    GPtrArray *suppressions; /* NULL unless any file was given */
    guint n_silenced;
} ClewReview;

/* Adds an error for each match or assertion that fails. */
gboolean clew_check_with_script(const ClewHistory *history, const ClewSource *script,
                                GPtrArray *findings, const ClewProgress *progress, GError **error);

/* "1 error, 0 warnings, 2 notes; 1 silenced." */
char *clew_review_tally(const ClewReview *review);

/* A sentence on what became of an entry. */
char *clew_suppression_outcome(const ClewSuppression *suppression);

json_object *clew_review_json(const ClewReview *review);

/* Lines as a compiler prints them, and a log in SARIF 2.1.0. */
char *clew_review_as_gcc(const ClewReview *review);
json_object *clew_review_as_sarif(const ClewReview *review);
