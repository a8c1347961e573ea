/* The tracer's own thread, which writes the other threads' stacks into the bundle: when asked to,
 * at a stop, and when any rank dies. All but the first function are safe in a signal handler, and
 * wait for a bounded time. */
#pragma once

#include "thread-stacks/stack.h"

typedef enum {
    CLEW_DEATH_ON_REQUEST,
    CLEW_DEATH_BY_CHOICE, /* an exit or an abort, which may be the answer to a request */
    CLEW_DEATH_BY_FAULT,
} ClewDeath;

/* Call it within the start of MPI, so that the thread does not count as the program's. */
void clew_start_watcher(const char *bundle, int rank, int n_ranks);

/* A signal asks the process to end, though its handler may let it live on. */
void clew_note_request_to_end(const ClewStackOrigin *origin);

/* This thread is about to end the process, after which a launcher kills the other ranks. Returns
 * when they have answered too. */
void clew_hold_death(ClewDeath death, const ClewStackOrigin *origin);

/* While one thread's death is held, no other may end the process in its own way. */
void clew_await_other_death(void);
