/* Makes rows of a rank's operations, in program order, and pairs them.
 *
 * What an operation's start means is known only later: a send may yet be cancelled, and a wildcard
 * receive has no source. So the steps wait in a queue until the oldest one is settled. */
#pragma once

#include "formats/stream/arguments.h"

#include <stdbool.h>

typedef enum {
    CLEW_OPERATION_OPEN,
    CLEW_OPERATION_DONE,
    CLEW_OPERATION_VOID,  /* cancelled or refused: it never was */
    CLEW_OPERATION_FREED, /* it goes on where the program no longer looks */
} ClewOperationState;

/* A send, a receive, a rank's part in a collective, or a mark. It is a GRcBox. */
typedef struct {
    ClewType type;
    ClewOperationState state;
    ClewMessage message;       /* as posted */
    ClewMessage got;           /* of a receive; as posted until a status says more */
    ClewAttributes attributes; /* but for its signature, which `got` has */
    guint32 lane;              /* what is persistent pairs only with its own kind, in this lane */
    bool in_group;
    bool takes_no_turn; /* a probe or another call that is shown only because it hangs */
    bool ignores_status;
    bool is_cancelling;
    bool has_ending;
    ClewQuark name;
    ClewBytes fields;
    ClewCallStamp start;
    ClewCallStamp end; /* the call that completed it, or that hangs on it */
    guint32 posted;
    guint32 n_started; /* before it, on its rank */
    guint32 row;
    guint32 group;
} ClewOperation;

/* A Write or Multicast on which a hung call waits. */
typedef struct {
    guint32 row;
    guint32 pid;
    guint64 entered;
    ClewQuark call;
    ClewQuark place;
    gboolean waits_for_more; /* the call hangs on something else too */
    ClewQuark routine;
    ClewQuark callpath;
} ClewAwaitedSend;

static inline gboolean clew_operation_sends(const ClewOperation *operation) {
    return operation->type == CLEW_WRITE || operation->type == CLEW_MULTICAST;
}

ClewSteps *clew_steps_new(void);
void clew_steps_free(ClewSteps *steps);

void clew_steps_start(ClewSteps *steps, ClewOperation *operation);
void clew_steps_end(ClewSteps *steps, ClewOperation *operation, const ClewCallStamp *call);

/* With `all`, what is still open never completed. */
void clew_steps_flush(ClewStream *stream, gboolean all);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSteps, clew_steps_free)
