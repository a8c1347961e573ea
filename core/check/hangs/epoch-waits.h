/* What a pending call on a window waits for, by the epochs that the ranks have left open. */
#pragma once

#include "check/context.h"

typedef struct ClewOpenEpochs ClewOpenEpochs;

/* One of `peer` and `holders` is set if the call waits for a rank. */
typedef struct {
    guint32 peer;          /* or CLEW_NONE */
    const GArray *holders; /* of the locks that keep it out, which like calls share; or NULL */
    ClewEvent lock;        /* one of those */
    gboolean is_firm;      /* no MPI can let it go without them */
    gboolean can_complete;
} ClewEpochWait;

ClewOpenEpochs *clew_open_epochs_new(const ClewHistory *history);
void clew_open_epochs_free(ClewOpenEpochs *epochs);

ClewEpochWait clew_epoch_wait_of(ClewOpenEpochs *epochs, ClewEvent row);
