/* What each MPI function means, for the tracer and the core alike. It uses neither MPI nor GLib. */
#pragma once

#include "format/stream-format.h"

/* Which members of a collective happen before which. */
typedef enum {
    CLEW_FLOW_NONE,
    CLEW_FLOW_FROM_ROOT,
    CLEW_FLOW_TO_ROOT,
    CLEW_FLOW_UPWARD, /* each member to those of higher rank */
    CLEW_FLOW_ALL,
    CLEW_FLOW_NEIGHBOURS, /* each member from its own sources */
} ClewFlow;

/* What can keep a call from returning. */
typedef enum {
    CLEW_WAITS_UNKNOWN, /* a lock, a disk or another job, which the trace does not show */
    CLEW_WAITS_NOBODY,
    CLEW_WAITS_ALL, /* each of its operations or requests */
    CLEW_WAITS_ANY, /* one of its requests */
} ClewWaiting;

/* When no implementation can complete a member's part before all members have come. */
typedef enum {
    CLEW_SYNCS_PERHAPS,
    CLEW_SYNCS_AT_ROOT, /* at the root, if there is data */
    CLEW_SYNCS_WITH_DATA,
    CLEW_SYNCS_ALWAYS,
} ClewSynchrony;

/* The ranks that all have to make the call, in the same order. */
typedef enum {
    CLEW_OVER_NONE,
    CLEW_OVER_OBJECT,      /* those of the communicator, window or file that it names */
    CLEW_OVER_BOTH_GROUPS, /* the same, and those with the other leader: all of what it makes */
    CLEW_OVER_MADE,        /* those of the communicator that it makes */
} ClewCollectiveScope;

/* What MPI requires of the sizes that a collective's members give. */
typedef enum {
    CLEW_SIZES_FREE,
    CLEW_SIZES_EQUAL,
    CLEW_SIZES_EQUAL_OR_EMPTY,  /* a rank without neighbours has no reason to give a size */
    CLEW_SIZES_EQUAL_CROSSWISE, /* what one group sends, the other receives */
    CLEW_SIZES_EQUAL_SUMS,
    CLEW_SIZES_EACH_GETS_ALL,
    CLEW_SIZES_EACH_GETS_OTHER_GROUP,
} ClewSizeRule;

typedef enum {
    CLEW_EFFECT_NONE,
    CLEW_EFFECT_MAKES_COMM,
    CLEW_EFFECT_MAKES_WINDOW,
    CLEW_EFFECT_MAKES_FILE,
    CLEW_EFFECT_FREES,
    CLEW_EFFECT_STARTS_WORLD,
    CLEW_EFFECT_STARTS_SESSION,
    CLEW_EFFECT_ENDS_SESSION,
} ClewEffect;

typedef enum {
    CLEW_SEND_STANDARD,
    CLEW_SEND_BUFFERED,
    CLEW_SEND_SYNCHRONOUS,
    CLEW_SEND_READY,
} ClewSendMode;

/* What a call does to the epochs of a window. */
typedef enum {
    CLEW_EPOCH_NONE,
    CLEW_EPOCH_FENCE,
    CLEW_EPOCH_POST,
    CLEW_EPOCH_START,
    CLEW_EPOCH_COMPLETE,
    CLEW_EPOCH_WAIT,
    CLEW_EPOCH_LOCK,
    CLEW_EPOCH_LOCK_EXCLUSIVE, /* no function has this one: it is an argument of MPI_Win_lock */
    CLEW_EPOCH_UNLOCK,
    CLEW_EPOCH_FLUSH,
    CLEW_EPOCH_FLUSH_LOCAL,
    CLEW_EPOCH_SYNC,
} ClewEpochStep;

/* Which of its rank's open accesses to symmetric memory a call of OpenSHMEM completes. A fence only
 * orders writes, but nothing can tell that from completing them without a further call. */
typedef enum { CLEW_QUIETS_NOTHING, CLEW_QUIETS_WRITES, CLEW_QUIETS_ALL } ClewQuieting;

typedef struct {
    const char *name; /* its large-count form, NAME_c, has no row of its own */
    ClewCallRole role;
    ClewCallForm form;
    ClewWaiting waits;
    ClewSendMode mode;
    const char *op; /* what its forms share, as in "allreduce" or "put"; or NULL */
    ClewCollectiveScope scope;
    ClewFlow flow;
    ClewSynchrony synchrony;
    ClewSizeRule sizes;
    ClewSizeRule sizes_between_groups;
    ClewEffect effect;
    ClewObjectKind object; /* the kind that it names, if not a communicator */
    bool is_poll;          /* it returns at once, and says whether there was anything */
    bool reads;            /* a remote or file access that brings data to the caller */
    bool writes;           /* one that may change the window or the file */
    bool is_atomic;
    ClewEpochStep epoch;
    bool is_for_all; /* it locks, unlocks or flushes every rank of its window */
    bool syncs_file; /* what was written before it is seen by those who sync later */
    bool is_shmem;
    bool returns_buffers; /* of a remote access: they are the program's again once it returns */
    bool awaits_write;    /* it waits until a variable of its rank's own has changed */
    ClewQuieting quiets;
    const char *unmodelled; /* the ordering that it makes and that Clew does not follow, or NULL */
} ClewFunction;

typedef enum {
#define CLEW_FUNCTION(name, ...) CLEW_MPI_##name,
#include "format/functions.def"
#undef CLEW_FUNCTION
#define CLEW_SHMEM_FUNCTION(name, ...) CLEW_SHMEM_##name,
#include "format/shmem-functions.def"
#undef CLEW_SHMEM_FUNCTION
    CLEW_N_FUNCTIONS,
} ClewFunctionId;

extern const ClewFunction clew_functions[CLEW_N_FUNCTIONS] __attribute__((visibility("hidden")));
