/* What each kind of call starts, and what a status or an error makes of it. */
#pragma once

#include "formats/stream/requests.h"

/* A call that has been entered. */
typedef struct {
    ClewCallStamp stamp;
    ClewArguments arguments;
    guint64 n_known;  /* the requests that there were when it began */
    guint64 n_misses; /* of a poll */
    ClewOperation *operations[CLEW_MOST_OPERATIONS];
} ClewOpenCall;

/* Fills in the operations that the call's arguments describe. They are not started yet. */
void clew_call_describe_operations(ClewOpenCall *call, guint32 rank);

/* An operation that stands for a hung call which has none of its own. */
ClewOperation *clew_call_stand_in(const ClewOpenCall *call);

void clew_operation_apply_status(ClewOperation *operation, const ClewStatus *status);

/* `status` may be NULL. */
void clew_operation_complete(ClewSteps *steps, ClewOperation *operation, const ClewCallStamp *call,
                             const ClewStatus *status);
