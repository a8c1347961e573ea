/* Matches one chain from one process: a backtracking search with its stack on the heap.
 * It never explores a failed state twice, which keeps plain chains linear. */
#pragma once

#include "base/limits.h"
#include "match/program.h"

typedef enum {
    CLEW_MISMATCH_NONE,
    CLEW_MISMATCH_NO_EVENT,
    CLEW_MISMATCH_CLASS,
    CLEW_MISMATCH_GUARD,
    CLEW_MISMATCH_NEVER_READ,
    CLEW_MISMATCH_READ_UNAVAILABLE,
    CLEW_MISMATCH_NO_MESSAGE,
    CLEW_MISMATCH_INTERLEAVING,
} ClewMismatchKind;

enum { CLEW_MOST_WANTED = 4 };

/* How far a repetition got. */
typedef struct {
    const ClewPattern *pattern; /* or NULL */
    guint32 rounds;
} ClewLoop;

/* The first failure among those that came with the most events taken. */
typedef struct {
    ClewMismatchKind kind;
    guint32 n_taken;
    guint32 pid;        /* where the chain stood */
    ClewEvent previous; /* the last event taken, or CLEW_NONE */
    ClewEvent found;    /* the event in the way, or CLEW_NONE */
    const ClewPattern *expected;
    ClewLoop loop;  /* the latest repetition that lies in no other */
    guint n_wanted; /* of an interleaving: the events that would have continued it */
    const ClewPattern *wanted[CLEW_MOST_WANTED];
    ClewEvent labelled[CLEW_MAX_GUARD_LABELS];
} ClewMismatch;

typedef struct {
    gboolean matched;
    gboolean left_home; /* the outcome depends on another process */
    guint32 n_taken;
    const ClewMismatch *mismatch; /* until the next run; also after a match */
} ClewChainOutcome;

typedef struct ClewMachine ClewMachine;

ClewMachine *clew_machine_new(ClewViews *views, ClewTreeBuilder *builder,
                              const ClewProgress *progress);
void clew_machine_free(ClewMachine *machine);

/* A match leaves its nodes under `parent`. The views are as they were either way. */
gboolean clew_machine_run(ClewMachine *machine, const ClewProgram *program, guint32 pid,
                          guint32 parent, ClewChainOutcome *outcome, GError **error);

/* Evaluates the n of X^n. */
gboolean clew_eval_count(ClewEval *eval, const ClewExpr *expr, guint32 *count, GError **error);
