/* What reading and writing OTF2 share. */
#pragma once

#include "history/history.h"

#include <otf2/otf2.h>

/* What OTF2 has no place for travels in attributes named by this prefix and a column of an event
 * table, and in properties that hold the history's facts. An attribute of type UINT8 is nil. */
#define CLEW_OTF2_PREFIX "CLEW::"
#define CLEW_OTF2_FACT CLEW_OTF2_PREFIX "fact"

/* The name of the region of a frame whose routine is not known. */
#define CLEW_OTF2_NO_ROUTINE "(unknown)"

/* The fact that says what the regions are. 0.1.0 wrote none, and refuses an archive with it. The
 * second is followed by the history's time at the archive's first tick. */
#define CLEW_OTF2_OF_EVENTS "regions events"
#define CLEW_OTF2_OF_CALLS "regions calls "

/* The roles of attributes that are no columns of a table. A rank's calls are numbered in the order
 * of their regions, and its rows in that of their records. */
enum {
    CLEW_OTF2_FIRST_ROLE = -64,
    CLEW_OTF2_SEND = CLEW_OTF2_FIRST_ROLE, /* of a receive: that row of its peer */
    CLEW_OTF2_INSTANCE,
    CLEW_OTF2_OPERATION,  /* of one that is neither event nor pending: whether it is open */
    CLEW_OTF2_START_CALL, /* these three in the order of ClewDetail */
    CLEW_OTF2_END_CALL,
    CLEW_OTF2_PROBE,
    /* The others are of a region. This one makes it part of an earlier call, or if nil of none. */
    CLEW_OTF2_CALL,
    CLEW_OTF2_ENTRY,
    CLEW_OTF2_DURATION,
    CLEW_OTF2_STACK, /* a calling context */
    CLEW_OTF2_SITE,
    /* These hold for the rank's later calls too. */
    CLEW_OTF2_THREAD,
    CLEW_OTF2_OUTCOME,
    CLEW_OTF2_MISSES,
    CLEW_OTF2_ROUTINE,
    CLEW_OTF2_CALLPATH,
    CLEW_OTF2_END_OF_ROLES,
    CLEW_OTF2_N_ROLES = CLEW_OTF2_END_OF_ROLES - CLEW_OTF2_FIRST_ROLE,
    CLEW_OTF2_N_CALL_DETAILS = CLEW_DETAIL_PROBE + 1,
};

extern const char *const clew_otf2_role_names[CLEW_OTF2_N_ROLES];

/* A bit for each field whose attribute holds for the rank's later rows of that type too. */
enum {
    CLEW_OTF2_LASTING_FIELDS = 1 << CLEW_FIELD_DATATYPE | 1 << CLEW_FIELD_THREAD |
                               1 << CLEW_FIELD_WILDCARD | 1 << CLEW_FIELD_CAPACITY |
                               1 << CLEW_FIELD_ROUTINE | 1 << CLEW_FIELD_CALLPATH |
                               1 << CLEW_FIELD_NANS | 1 << CLEW_FIELD_INFINITIES |
                               1 << CLEW_FIELD_GOT_NANS | 1 << CLEW_FIELD_GOT_INFINITIES,
};

static inline gboolean clew_otf2_sends(ClewType type) {
    return type == CLEW_WRITE || type == CLEW_MULTICAST;
}

/* The call whose times a row has: a send's start, and the end of anything else. */
static inline ClewDetail clew_otf2_timing_detail(ClewType type) {
    return clew_otf2_sends(type) ? CLEW_DETAIL_START_CALL : CLEW_DETAIL_END_CALL;
}

/* The blocking function, or NULL for an operation that moves no user data. */
const ClewFunction *clew_otf2_function_of(OTF2_CollectiveOp op);

/* The reverse, or -1. */
int clew_otf2_op_of(const ClewFunction *function);

static inline gboolean clew_otf2_has_root(const ClewFunction *function) {
    return function->flow == CLEW_FLOW_FROM_ROOT || function->flow == CLEW_FLOW_TO_ROOT;
}

/* Keeps the library from printing its errors, and forgets this thread's. */
void clew_otf2_catch_errors(void);

/* The cause of this thread's first error since then, or NULL. */
const char *clew_otf2_first_error(void);
