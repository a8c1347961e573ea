/* Holds calls against the standard, before MPI sees them. */
#pragma once

#include "rules/call.h"

typedef struct {
    /* The thread that may call MPI without more ado. NULL outside MPI, and where all may. */
    const ClewThread *owner;
    bool admits_all;
    unsigned tag_ub;
    uint32_t n_active; /* persistent requests */
} ClewRules;

extern ClewRules clew_rules __attribute__((visibility("hidden")));

/* Returns whether clew_finish_call() has to follow the real call. */
CLEW_APART bool clew_examine_call(ClewCheckedCall *call, ClewCaller *caller,
                                  const ClewPrototype *prototype, const int64_t *values);

/* Returns `error`. */
CLEW_APART int clew_finish_call(ClewCheckedCall *call, int error);

/* Before MPI_Init, which has to be the first. */
void clew_check_init(ClewCaller *caller);

/* With the lock held, once MPI_Init or MPI_Session_init has succeeded, or what they began is over.
 */
void clew_begin_world(int level);
void clew_begin_session(void);
void clew_end_world(void);
void clew_end_session(void);

/* After a Wait or Test of `n` requests. `indexes` may be NULL for 0 to n_done - 1. */
void clew_note_completions(const MPI_Request *requests, int n, int error, int n_done,
                           const int *indexes);
