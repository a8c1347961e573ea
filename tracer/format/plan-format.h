/* What `clew replay` and the ranks tell each other, through files in a folder that lasts for one
 * replay. It uses only libc. Both sides come from one build, so nothing here is a stored format. */
#pragma once

#include <stdint.h>

#define CLEW_REPLAY_VARIABLE "CLEW_REPLAY"
#define CLEW_PLAN_FILE "plan-%u"
#define CLEW_REPORT_FILE "report-%u"
/* Empty files. The first says that all ranks have halted, so none needs another's progress. */
#define CLEW_REST_FILE "rest"
#define CLEW_CONTINUE_FILE "continue"
#define CLEW_END_FILE "end"
/* Unless the replay is in place: what stands for /, and a link to the folder that it spares. */
#define CLEW_MIRROR_FOLDER "files"
#define CLEW_ORIGINAL_LINK "original"

#define CLEW_NO_ITEM UINT32_MAX

enum { CLEW_CALL_NAME_BYTES = 48, CLEW_HOST_BYTES = 72 };

typedef enum {
    CLEW_SHAPE_PLAIN,
    CLEW_SHAPE_SEND,
    CLEW_SHAPE_RECEIVE,
    CLEW_SHAPE_EXCHANGE,
    CLEW_SHAPE_ROOTED,
    CLEW_SHAPE_REQUESTS,
    CLEW_SHAPE_MARK,
    CLEW_SHAPE_ACCESS, /* to a window */
    CLEW_SHAPE_TARGET, /* a lock, unlock or flush */
    CLEW_SHAPE_FILE,
} ClewShape;

/* The arguments in which a call has to agree with the trace. Ranks are those of its communicator,
 * or the stream's negative codes. */
typedef struct {
    uint32_t shape; /* ClewShape */
    int32_t peer;   /* a destination, root or target */
    int32_t tag;
    int32_t source;
    int32_t wanted_tag;
    uint32_t comm; /* its number in the trace, or that of the window or file, or 0 */
    int64_t size;  /* the bytes sent, or negative if unknown; the requests; a mark's hash */
} ClewSignature;

enum {
    CLEW_STEP_NAME_ONLY = 1 << 0,  /* its arguments are not known, or not sound */
    CLEW_STEP_FAILED = 1 << 1,     /* it returned an error and did nothing */
    CLEW_STEP_NESTED = 1 << 2,     /* no call is held against it, as when a callback made it */
    CLEW_STEP_UNFINISHED = 1 << 3, /* its thread's trace ends in it; with no name, before it */
    CLEW_STEP_POLLS = 1 << 4, /* it reads a window, or flushes that, in a loop that may come round
                                 any number of times */
};

/* A call. Steps are in the order in which they returned. */
typedef struct {
    ClewSignature signature;
    uint64_t n_misses; /* the polls that got nothing done since its thread's previous step */
    uint32_t first_item;
    uint32_t n_items; /* at least one */
    uint32_t thread;
    uint32_t place; /* for `clew replay` alone */
    uint32_t name;
    uint16_t flags;
    uint16_t patience; /* the seconds for which further polls miss too; 0 if there were none */
} ClewPlanStep;

typedef enum {
    CLEW_AS_GIVEN,
    CLEW_FORCED,     /* a receive or probe takes the item's source and tag */
    CLEW_DIVERTED,   /* it was cancelled, so it must not match anything first */
    CLEW_SKIPPED,    /* a cancellation that came too late */
    CLEW_UNAWAITED,  /* a send whose request the trace leaves open, and which so holds nobody up */
    CLEW_BUFFERED,   /* a send whose receiver halts first */
    CLEW_DETOURED,   /* a collective that crosses the cut; the item's tag tells it from others */
    CLEW_MUST_LIVE,  /* a completion of some request that is not null */
    CLEW_MUST_WAIT,  /* the same of one that may advance only in a wait or test, as a file's does */
    CLEW_MUST_BE,    /* a completion of the very request that the item names */
    CLEW_TAKES_OVER, /* a lock waits for word from the item's source, with its tag */
    CLEW_HANDS_OVER, /* an unlock sends that word to the item's source */
} ClewTreatment;

/* One thing that a call starts or completes. A rank halts between two items. */
typedef struct {
    uint32_t treatment; /* ClewTreatment */
    uint32_t request;   /* requests are numbered from 1 as they are handed out */
    union {
        uint32_t index; /* in the call's array of requests */
        uint32_t made;  /* the number of the object that the call makes, or 0 */
    };
    int32_t source;
    int32_t tag;
} ClewItem;

/* A collective that crosses the cut, but that this rank had not reached when its trace ended. */
typedef struct {
    uint32_t comm;
    ClewItem item;
} ClewDebt;

/* It is followed by the steps, the items, the debts and the names. */
typedef struct {
    uint32_t n_ranks;
    uint32_t n_steps;
    uint32_t n_items;
    uint32_t n_debts;
    uint32_t n_names;
    uint32_t n_requests;
    uint32_t n_threads;
    uint32_t halt; /* the first item that is not done before halting, or CLEW_NO_ITEM */
    uint32_t yields;
    uint32_t orders_locks; /* some rank has an item that hands over */
    uint32_t is_recorded;  /* the tracer stands between the program and the replay's library */
    uint32_t synchronises; /* no send is buffered, and every collective waits for all members */
} ClewPlanHeader;

typedef enum {
    CLEW_REPLAY_ABSENT,
    CLEW_REPLAY_RUNNING,
    CLEW_REPLAY_HALTED,
    CLEW_REPLAY_DEPARTED,
} ClewReplayState;

typedef enum {
    CLEW_AT_CALL,
    CLEW_AT_EXIT,
    CLEW_AT_SIGNAL,
    CLEW_AT_OTHER_COMM,
    CLEW_AT_OTHER_REQUEST,
    CLEW_AT_OTHER_WORLD, /* the signature's size is the number of ranks */
} ClewOccasion;

/* Each rank keeps one in a mapped file. Its stack follows, from the program's own frame outwards,
 * as lines of the address, the offset in its module, and the module's path. */
typedef struct {
    uint32_t state;    /* ClewReplayState */
    uint32_t occasion; /* ClewOccasion */
    uint32_t pid;
    uint32_t signal;     /* a fault that it met, or 0 */
    uint32_t step;       /* the one that it is in, or that comes next */
    uint32_t is_midway;  /* it has done part of the call */
    ClewSignature found; /* where it departed */
    char call[CLEW_CALL_NAME_BYTES];
    char host[CLEW_HOST_BYTES];
} ClewRankReport;

/* Of a mark's first letters and digits, which no cleaning of its text changes. */
static inline int64_t clew_mark_hash(const char *name) {
    enum { MOST_HASHED = 32 };
    uint32_t hash = 0;
    for (int n = 0; name && *name && n < MOST_HASHED; name++) {
        if ((*name >= '0' && *name <= '9') || (*name >= 'a' && *name <= 'z') ||
            (*name >= 'A' && *name <= 'Z')) {
            hash = hash * 31 + (unsigned char)*name;
            n++;
        }
    }
    return hash;
}
