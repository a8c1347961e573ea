/* One rank's stream, decoded without a look at any other. Calls, objects, datatypes and stacks have
 * the stream's own numbers, and times are on its own clock. */
#pragma once

#include "formats/stream/flaws.h"
#include "formats/stream/records.h"
#include "history/attributes.h"
#include "history/details/arguments.h"
#include "history/dropped.h"
#include "history/order/pairing.h"

typedef struct {
    guint32 holder; /* the module's number + 1, or 0 */
    guint64 offset;
    guint32 caller; /* the number + 1 of its stack's innermost frame, or 0 */
    ClewQuark call;
    ClewQuark op; /* of its function, or else its name as an op */
    const char *unmodelled;
    ClewCallRole role; /* these two say how its records are laid out */
    ClewCallForm form;
    const ClewFunction *function;
    guint16 traits; /* of what it starts or completes */
    guint32 n_calls;
    guint32 context; /* of its latest call, and that call's stack */
    guint32 stack;
} ClewSite;

typedef struct {
    guint32 site;
    guint32 context; /* of the instrumented routine, or 0 */
} ClewStreamStack;

typedef struct {
    guint64 size;
    ClewQuark name;
    guint32 n_parts;
    ClewBytes parts;
} ClewDatatype;

/* A list of ranks, which stays short at any size. */
typedef struct {
    ClewBytes stored;
    guint32 count;
    guint32 first_run; /* in the stream's `runs` */
    guint32 n_runs;
} ClewRankList;

typedef struct {
    guint32 index; /* of its first rank in the list */
    guint64 first;
    guint64 step;
} ClewRankRun;

/* A communicator, window or file. */
typedef struct {
    ClewObjectKind kind;
    guint32 parent; /* its number + 1, or 0 */
    gint64 tag;
    ClewRankList group;
    ClewRankList remote;
    ClewRankList sources; /* its topology's incoming neighbours, as ranks in it */
    guint32 n_persistent; /* collectives that were prepared on it so far */
    ClewBytes origins;    /* the lists of a window's latest post and start */
    ClewBytes targets;
} ClewStreamObject;

typedef enum {
    CLEW_OPERATION_OPEN,
    CLEW_OPERATION_DONE,
    CLEW_OPERATION_VOID,  /* cancelled or refused: it never was */
    CLEW_OPERATION_FREED, /* it goes on where the program no longer looks */
} ClewOperationState;

/* Lanes keep apart what pairs only with its own kind. Persistent requests have one each. */
enum { CLEW_LANE_EVENTS, CLEW_LANE_OTHERS, CLEW_LANE_MAKING, CLEW_LANE_PERSISTENT };

/* What only some kinds of operation have. They share these. */
typedef struct {
    gint64 received_bytes;
    guint32 received_datatype;
    guint32 reduction;
    guint32 lane;
    guint32 made;     /* the object that it made, or CLEW_NONE */
    guint32 probe;    /* how many calls before its start its message was first seen, or CLEW_NONE */
    ClewQuark name;   /* its op, if that is not its site's */
    guint64 type_map; /* these two as in ClewFootprint */
    gint64 skipped;
    /* A mark's fields, or the sources of a collective that has a list of them. */
    ClewBytes rest;
} ClewExtra;

/* All that is known of an operation but when it was. */
typedef struct {
    gint64 bytes; /* these two are negative if unknown */
    gint64 capacity;
    gint32 peer; /* a world rank, or one of the stream's negative codes */
    gint32 tag;
    guint32 object; /* these two may be CLEW_NONE */
    guint32 datatype;
    guint32 extra;
    guint16 traits;
    guint8 flags; /* of its row, with the type */
    guint8 state : 2;
    guint8 is_wildcard : 1;
    guint8 is_cancelling : 1;
    guint8 ignores_status : 1;
    guint8 is_idle : 1;    /* it is with MPI_PROC_NULL */
    guint8 takes_turn : 1; /* on its channel, or among its object's collectives */
    guint8 is_shared : 1;  /* so it no longer changes */
} ClewOperationKind;

/* A send, a receive, a part in a collective, a mark, or what another call does to an object. While
 * it is open it has a kind of its own. Then it shares one with the other turns of its loop. */
typedef struct {
    guint32 kind;
    ClewCall start;
    ClewCall end;     /* that completed it or hangs on it, or CLEW_NONE */
    guint32 posted;   /* how many events came before its start */
    guint32 position; /* among the events, or CLEW_NONE */
} ClewOperation;

typedef struct {
    gint64 entry;
    guint32 stack;
    guint32 duration; /* CLEW_NONE if it is pending, or among the `long_durations` */
} ClewStreamCall;

/* What a data record says. The bytes after its address stay in the stream until they are needed. */
typedef struct {
    guint64 address;
    guint64 offset : 48; /* of those bytes, from the stream's `start`; 0 if there is no record */
    guint64 length : 8;
    guint64 flags : 8;
} ClewStreamBuffer;

/* A buffer that a misuse or variable record is about. */
typedef struct {
    guint32 operation;
    gboolean is_incoming;
} ClewStreamSide;

typedef struct {
    ClewMisuse kind;
    ClewStreamSide side;
    guint64 size;
    ClewStreamSide other; /* the rest is as the kind has it */
    guint64 before[2];    /* bytes of data before the shared or the unmapped ones */
    ClewCall noticed;
    guint32 depth;
    ClewRelease release;
    guint32 caller;
} ClewStreamMisuse;

/* A buffer in a frame or in a module's data. */
typedef struct {
    ClewBytes place;
    ClewStreamSide side;
    guint64 reach;
    ClewNumberClass numbers;
    guint64 width;
    gboolean is_regular;
    gboolean is_offer; /* the reach is that of a receive's count, not of its data */
} ClewStreamVariable;

/* Its calls, window, stack and type map have the stream's numbers; the stack is a caller + 1. */
typedef struct {
    ClewLocalAccess access;
    ClewStreamSide side; /* of a buffer */
} ClewStreamLocalAccess;

typedef struct {
    ClewAnnotationKind kind;
    ClewCall call;
    guint32 object; /* these two are a number + 1, or 0 */
    guint32 caller;
    guint32 n_datatypes;
    ClewBytes values; /* the numbers of those, and then the others */
    guint32 repeats;  /* of parts that repeat an earlier list: how many kept calls before */
} ClewStreamAnnotation;

/* Its site is a stack, and its communicator an object's number + 1. */
typedef struct {
    ClewDroppedTurns turns;
    guint32 n_started; /* operations, before them */
    guint32 lane;
} ClewStreamTurns;

/* A record that needs what all ranks share, such as the program's symbols. */
typedef struct {
    ClewRecord type;
    guint32 thread;
    ClewBytes body;
} ClewLaterRecord;

typedef struct {
    gboolean is_read; /* it starts as a stream does */
    guint64 rank;
    guint32 n_procs;
    guint64 clock;
    gint64 calendar_offset;
    ClewQuark host;
    ClewBytes command;
} ClewStreamProcess;

/* How far the rank had come with MPI itself. */
typedef struct {
    gboolean has_world;
    gboolean has_shmem;
    gboolean entered_finalize;
    gboolean ran_callbacks;
    gboolean left_finalize;
    guint32 n_sessions;
    guint32 n_ended_sessions;
    ClewCall abort;  /* these two may be CLEW_NONE */
    ClewCall flawed; /* it never returned from a bad argument */
    gint64 abort_code;
    ClewArgumentFlaw flaw;
    ClewStoredPlace fault; /* as version 1 has it */
    ClewQuark main_call;   /* that the main thread never left, or 0 */
    guint64 n_polls;       /* these two are as in ClewExitState */
    ClewOtherThreads other_threads;
    ClewBytes exception; /* the body of its record, or NULLs */
    guint32 n_calls_before_exception;
} ClewStreamEnding;

/* An array that is too large and too busy for a GArray. */
#define CLEW_LARGE_ARRAY(Type)                                                                     \
    struct {                                                                                       \
        Type *at;                                                                                  \
        guint32 count;                                                                             \
        guint32 capacity;                                                                          \
    }

enum { CLEW_RECENT_BITS = 10 };

typedef struct {
    const char *path;
    ClewStreamProcess process;
    GArray *sites;          /* ClewSite */
    GArray *stacks;         /* ClewStreamStack */
    GArray *datatypes;      /* ClewDatatype */
    GArray *objects;        /* ClewStreamObject */
    GArray *runs;           /* ClewRankRun */
    GArray *later;          /* ClewLaterRecord */
    GArray *misuses;        /* ClewStreamMisuse */
    GArray *variables;      /* ClewStreamVariable */
    GArray *annotations;    /* ClewStreamAnnotation */
    GArray *type_maps;      /* the bodies of their records */
    GArray *local_accesses; /* ClewStreamLocalAccess */
    GArray *abridgements;   /* ClewAbridgement */
    GArray *turns;          /* ClewStreamTurns */
    GArray *totals;         /* ClewDroppedTotals, with a stack and an object's number + 1 */
    gint64 first_event;     /* among the dropped, or CLEW_LATEST_TIME */
    CLEW_LARGE_ARRAY(ClewStreamCall) calls;
    ClewColumn threads; /* these by call, and nil for most */
    ClewColumn outcomes;
    ClewColumn misses;
    ClewColumn long_durations;
    ClewColumn overlaps;                        /* how many calls were entered while it lasted */
    CLEW_LARGE_ARRAY(ClewOperation) operations; /* in the order of their starts */
    CLEW_LARGE_ARRAY(ClewOperationKind) kinds;
    ClewColumn offsets; /* by operation */
    GArray *extras;     /* ClewExtra */
    const guint8 *start;
    /* By operation, up to the last that has one: a Read's, or the one that any other gave. */
    CLEW_LARGE_ARRAY(ClewStreamBuffer) buffers;
    CLEW_LARGE_ARRAY(ClewStreamBuffer) filled_buffers; /* of collectives */
    ClewColumn filled_buffer_of;                       /* by operation */
    CLEW_LARGE_ARRAY(guint32) events;                  /* operations, in program order */
    GArray *hidden;           /* ClewChannel patterns whose messages may have been taken unseen */
    ClewArguments *arguments; /* NULL unless they are wanted */
    gint64 time;              /* of the latest call */
    guint64 n_errors;
    gboolean is_damaged;
    gboolean is_whole; /* it goes on to the last call that the rank made */
    gboolean has_doubts;
    ClewStreamEnding ending;
    GError *error;
    guint32 free_kind;                           /* a list through `extra` */
    guint32 recent_kinds[1 << CLEW_RECENT_BITS]; /* these two by a hash */
    guint32 recent_extras[1 << CLEW_RECENT_BITS];
} ClewStream;

/* A stream can be decoded again and again, which spares getting its memory anew. */
void clew_stream_decode(ClewStream *stream, ClewRecords *records, gboolean with_arguments);
void clew_stream_clear(ClewStream *stream);

/* The end of the calls from `first` on that have come to something: after it are only polls that
 * missed, and calls that are open. */
ClewCall clew_stream_end_of_settled(const ClewStream *stream, ClewCall first);

/* Keeps the stream's negative codes. A rank that is not in the world is no process. */
G_ALWAYS_INLINE static inline gint32
clew_stream_world_rank(const ClewStream *stream, const ClewStreamObject *object, gint64 rank) {
    const ClewRankList *peers = object->remote.count ? &object->remote : &object->group;
    if (rank < 0 || rank >= peers->count)
        return rank < 0 && rank >= CLEW_STREAM_NO_ROOT ? (gint32)rank : CLEW_STREAM_NO_PROCESS;
    const ClewRankRun *run = &g_array_index(stream->runs, ClewRankRun, peers->first_run);
    for (guint32 n = peers->n_runs; n > 1; n -= n / 2)
        run += run[n / 2].index <= rank ? n / 2 : 0;
    guint64 found = run->first + run->step * ((guint64)rank - run->index);
    return found < stream->process.n_procs ? (gint32)found : CLEW_STREAM_NO_PROCESS;
}

/* The codes of the fields from CLEW_FIELD_DIGEST to CLEW_FIELD_TOTAL, of which it sets those that
 * the record has. */
void clew_read_contents(ClewBytes *body, guint flags, gint64 *codes);

/* Appends a stored list, with CLEW_NONE for each rank that is not below `limit`. */
void clew_expand_ranks(ClewBytes stored, guint32 limit, GArray *ranks);

/* Returns FALSE after the last field of a mark. */
gboolean clew_read_field(ClewBytes *fields, ClewQuark *name, ClewValue *value);

static inline ClewSite *clew_stream_site(const ClewStream *stream, ClewCall call) {
    guint32 site =
        g_array_index(stream->stacks, ClewStreamStack, stream->calls.at[call].stack).site;
    return &g_array_index(stream->sites, ClewSite, site);
}

static inline ClewStreamObject *clew_stream_object(const ClewStream *stream, guint32 number) {
    return &g_array_index(stream->objects, ClewStreamObject, number);
}

/* CLEW_NIL_CODE if it is pending. */
static inline gint64 clew_stream_duration(const ClewStream *stream, ClewCall call) {
    guint32 duration = stream->calls.at[call].duration;
    return G_LIKELY(duration != CLEW_NONE) ? duration
                                           : clew_column_code(&stream->long_durations, call);
}

static inline const ClewOperationKind *clew_stream_kind(const ClewStream *stream,
                                                        const ClewOperation *operation) {
    return &stream->kinds.at[operation->kind];
}

/* A kind without one has the first, which says nothing. */
static inline const ClewExtra *clew_stream_extra(const ClewStream *stream,
                                                 const ClewOperationKind *kind) {
    return &g_array_index(stream->extras, ClewExtra, kind->extra);
}

static inline ClewType clew_kind_type(const ClewOperationKind *kind) {
    return kind->flags & CLEW_FLAG_TYPE;
}

static inline gboolean clew_kind_sends(const ClewOperationKind *kind) {
    ClewType type = clew_kind_type(kind);
    return (type == CLEW_WRITE || type == CLEW_MULTICAST) && !kind->is_idle;
}

/* A remote or file access. It is an event where it starts, and done once that call returns. */
static inline gboolean clew_kind_accesses(const ClewOperationKind *kind) {
    return kind->traits & CLEW_TRAIT_ACCESS && !kind->is_idle;
}

static inline gboolean clew_kind_takes_turn(const ClewOperationKind *kind) {
    return kind->takes_turn && kind->state != CLEW_OPERATION_VOID;
}

/* Whether it is a point-to-point receive that takes its turn. */
static inline gboolean clew_kind_receives(const ClewOperationKind *kind) {
    return (kind->flags & (CLEW_FLAG_TYPE | CLEW_FLAG_IN_INSTANCE)) == CLEW_READ &&
           clew_kind_takes_turn(kind);
}
