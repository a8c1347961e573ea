/* The calls that have broken a rule of MPI, as format/rules-format.h has them, and their words. */
#pragma once

#include "base/quark.h"
#include "format/rules-format.h"

typedef struct {
    ClewRule rule; /* CLEW_N_RULES if this Clew does not know it */
    gint64 serial;
    gint64 value;
    gint64 limit;
    ClewSubject subject;
    gint64 position;
    gint64 element;
    ClewQuark function; /* 0 in a sequel */
} ClewViolation;

/* From an annotation's numbers, which may be any. */
ClewViolation clew_violation_read(const gint64 *numbers, gsize n);

/* The name that an annotation's numbers have from `first` on. */
ClewQuark clew_function_name_read(const gint64 *numbers, gsize n, gsize first);

const char *clew_subject_noun(ClewSubject subject);

static inline gboolean clew_rule_is_sequel(ClewRule rule) {
    return rule < CLEW_RULE_BEFORE_INIT;
}

static inline gboolean clew_rule_is_about_threads(ClewRule rule) {
    return rule >= CLEW_RULE_OTHER_THREAD && rule < CLEW_RULE_NULL_POINTER;
}

static inline gboolean clew_rule_is_about_arguments(ClewRule rule) {
    return rule >= CLEW_RULE_NULL_POINTER && rule < CLEW_N_RULES;
}

/* Whether MPI may answer it by ending the run. */
static inline gboolean clew_rule_may_be_fatal(ClewRule rule) {
    return !clew_rule_is_sequel(rule) && !clew_rule_is_about_threads(rule) &&
           rule != CLEW_RULE_UNPORTABLE_REDUCTION && rule < CLEW_N_RULES;
}

/* What the rank did, where `call` is "MPI_Send" or "MPI_Send at halo.c:41": "gave MPI_Send the tag
 * -1, where the least is 0". */
char *clew_violation_text(const ClewViolation *violation, const char *call);
