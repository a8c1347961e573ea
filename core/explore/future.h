/* What in a run depends on a choice, whatever MPI buffers. The rest can be replayed as it was while
 * the choice falls another way. A future only grows until it is emptied. */
#pragma once

#include "explore/run.h"

typedef struct ClewFuture ClewFuture;

ClewFuture *clew_future_new(const ClewRun *run);
void clew_future_free(ClewFuture *future);
void clew_future_empty(ClewFuture *future);

/* Adds what follows once the program has seen the choice. That costs only what is new. */
void clew_future_add_sequel(ClewFuture *future, guint32 rank, const ClewChoice *choice);

/* Makes it the whole future of one choice, with the receives whose matches hang on it. */
void clew_future_set(ClewFuture *future, guint32 rank, const ClewChoice *choice);

/* A rank's first item in it, or one past its last. */
guint32 clew_future_start(const ClewFuture *future, guint32 rank);

gboolean clew_future_has_event(const ClewFuture *future, ClewEvent event);

/* Whether a transfer cannot complete as it did without something in it. */
gboolean clew_future_holds_up(const ClewFuture *future, guint32 rank, const ClewTransfer *transfer);

/* Whether the choice has to be made anew. */
gboolean clew_future_has_choice(const ClewFuture *future, guint32 rank, const ClewChoice *choice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewFuture, clew_future_free)
