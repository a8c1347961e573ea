/* One rank's epochs on one window, as its calls are gone through in order. */
#pragma once

#include "check/one-sided/survey.h"

/* Each row here is CLEW_NONE where there is none. */
typedef struct {
    const ClewWindowPart *part; /* or NULL */
    guint32 rank;
    ClewEvent lock;
    guint32 epoch;   /* of that lock, in the survey */
    ClewCall start;  /* the latest call of MPI_Win_start that had it in its group */
    guint32 writes;  /* lists of the open accesses: those that have to reach the target... */
    guint32 fetches; /* ...and those that are over once the origin has its buffer back */
    ClewEvent latest_access;
    gboolean is_busy;
} ClewTargetState;

typedef struct {
    ClewQuark name;
    guint32 pid;
    GHashTable *targets;           /* ClewTargetState, by rank */
    ClewTargetState *own, *latest; /* those of the rank itself and of the latest call, or NULL */
    GPtrArray *busy;               /* those that may have open accesses */
    ClewCall latest_step;
    ClewEvent fence;        /* the latest, unless it said that no access follows... */
    ClewEvent last_fence;   /* ...or whatever it said */
    ClewEvent fence_access; /* the first since then that no other epoch covers */
    ClewEvent start;
    ClewEvent post;
    guint32 exposure; /* the epoch of that post */
    ClewEvent lock_all;
    guint32 epoch_of_all;
    guint32 n_locks;
    guint32 store;        /* the first local write since the latest step; an index or CLEW_NONE */
    ClewEvent last_fetch; /* the latest access, if it fetches */
    ClewEvent idle_flush; /* a flush right after that, which had nothing to complete */
} ClewWindowState;

/* NULL if the rank has never named it. */
static inline ClewTargetState *clew_target_state(const ClewWindowState *window, guint32 rank) {
    return g_hash_table_lookup(window->targets, GUINT_TO_POINTER(rank));
}

/* Whether the rank has a lock on the target. */
static inline gboolean clew_has_locked(const ClewWindowState *window,
                                       const ClewTargetState *target) {
    return window->lock_all != CLEW_NONE || (target && target->lock != CLEW_NONE);
}

/* epoch-rules.c. These report what is wrong with a row in the state that it finds. The last is for
 * MPI_Win_free, or for MPI_Finalize with CLEW_NONE. */
void clew_check_step(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                     const ClewFunction *step);
void clew_check_access_epoch(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                             const ClewTargetState *target);
void clew_check_all_closed(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row);

/* When the epoch ends with the window's last fetch still open, after its idle flush. */
void clew_report_idle_flush(ClewSurvey *survey, const ClewWindowState *window, ClewEvent unlock);
