/* The MPI calls of a run: process by process, in the order of their entries. An event table has
 * none. Times are nanoseconds on the history's axis. */
#pragma once

#include "base/containers/column.h"
#include "base/stacks.h"
#include "history/functions.h"

typedef guint32 ClewCall;

/* A function as it was called from one place, by one chain of callers. Calls share these. */
typedef struct {
    ClewQuark call; /* the function's name; the others may be 0 */
    ClewQuark site;
    ClewQuark routine;
    ClewQuark callpath;
    ClewStack stack;    /* of its caller, in the history's `stacks` */
    ClewQuark location; /* see history/locations.h; 0 until the history is finished */
} ClewCallSite;

typedef enum {
    CLEW_CALLS_SITE,   /* an index into `sites` */
    CLEW_CALLS_THREAD, /* nil as 0 */
    CLEW_CALLS_ENTRY,
    CLEW_CALLS_DURATION, /* nil if it is pending: it never returned */
    CLEW_CALLS_OUTCOME,  /* a ClewOutcome; nil as CLEW_OUTCOME_DONE */
    CLEW_CALLS_MISSES,   /* of a poll that got nothing done: how many it stands for; else nil */
    CLEW_N_CALL_COLUMNS,
} ClewCallColumn;

typedef struct {
    guint32 count;
    ClewCall *first; /* of each process, and `count` at the end */
    ClewColumn columns[CLEW_N_CALL_COLUMNS];
    GArray *sites; /* ClewCallSite */
} ClewCalls;

static inline gint64 clew_call_code(const ClewCalls *calls, ClewCallColumn column, ClewCall call) {
    return clew_column_code(&calls->columns[column], call);
}

static inline const ClewCallSite *clew_call_site(const ClewCalls *calls, ClewCall call) {
    return &g_array_index(calls->sites, ClewCallSite, clew_call_code(calls, CLEW_CALLS_SITE, call));
}

static inline guint32 clew_call_thread(const ClewCalls *calls, ClewCall call) {
    return (guint32)MAX(clew_call_code(calls, CLEW_CALLS_THREAD, call), 0);
}

static inline const ClewFunction *clew_call_function(const ClewCalls *calls, ClewCall call) {
    return clew_function_of_call(clew_call_site(calls, call)->call);
}

gboolean clew_calls_use_shmem(const ClewCalls *calls);
