/* A history: the events of a run as columns, and the links that order them. It is immutable.
 *
 * Rows 0..n_events-1 are the events, process by process in program order. Rows from n_events on
 * are the pending calls that are no events, and from n_rows to n_operations the other operations:
 * what is still open, and what calls do to objects. Those have fields but no links and no logical
 * time. */
#pragma once

#include "base/containers/bits.h"
#include "base/containers/column.h"
#include "base/diagnostic.h"
#include "history/details/annotations.h"
#include "history/details/arguments.h"
#include "history/details/signatures.h"
#include "history/one-sided/footprints.h"

typedef guint32 ClewEvent;

typedef enum {
    CLEW_WRITE,
    CLEW_READ,
    CLEW_MULTICAST,
    CLEW_COLLECTIVE,
    CLEW_PHASE,
    CLEW_USER,
    CLEW_ONE_SIDED, /* a remote access, or a step of an epoch other than a fence */
    CLEW_FILE,
    CLEW_N_TYPES,
} ClewType;

/* The letter of each ClewType, in order. */
#define CLEW_TYPE_LETTERS "WRMCPUOF"

static inline gboolean clew_type_is_mark(ClewType type) {
    return type == CLEW_PHASE || type == CLEW_USER;
}

enum {
    CLEW_FLAG_TYPE = 7,             /* mask of the ClewType */
    CLEW_FLAG_PENDING = 1 << 3,     /* its call never completed */
    CLEW_FLAG_IN_INSTANCE = 1 << 4, /* its link is a slot of `members`, not an event */
    CLEW_FLAG_LAUNCHES = 1 << 5,    /* some of `launches` leave from it, or it has a handover */
    CLEW_FLAG_UNCERTAIN = 1 << 6,   /* the trace cannot tell who its partner was */
    CLEW_FLAG_OPEN =
        1 << 7, /* its request was neither completed nor freed, and no call waits for it */
};

typedef enum {
    CLEW_FIELD_PID,
    CLEW_FIELD_OP,
    CLEW_FIELD_PEER,
    CLEW_FIELD_TAG,
    CLEW_FIELD_BYTES,
    CLEW_FIELD_COMM,
    CLEW_FIELD_DATATYPE,
    CLEW_FIELD_THREAD,
    CLEW_FIELD_CALL,
    CLEW_FIELD_SITE,
    CLEW_FIELD_TIME,
    CLEW_FIELD_DURATION,
    CLEW_FIELD_WAIT,
    CLEW_FIELD_POSTED, /* nil where it is the event's own position; see clew_history_posted() */
    CLEW_FIELD_WILDCARD,
    CLEW_FIELD_CAPACITY,
    CLEW_FIELD_ROUTINE,
    CLEW_FIELD_CALLPATH,
    CLEW_FIELD_OFFSET, /* a displacement in the target's window, or bytes into a file */
    /* The buffer of a Read, or the one that any other row gave; see history/details/contents.h. */
    CLEW_FIELD_DIGEST,
    CLEW_FIELD_NANS,
    CLEW_FIELD_INFINITIES,
    CLEW_FIELD_LEAST,
    CLEW_FIELD_GREATEST,
    CLEW_FIELD_TOTAL,
    CLEW_FIELD_ADDRESS,
    /* The same for the buffer that a collective filled. */
    CLEW_FIELD_GOT_DIGEST,
    CLEW_FIELD_GOT_NANS,
    CLEW_FIELD_GOT_INFINITIES,
    CLEW_FIELD_GOT_LEAST,
    CLEW_FIELD_GOT_GREATEST,
    CLEW_FIELD_GOT_TOTAL,
    CLEW_FIELD_GOT_ADDRESS,
    CLEW_N_FIELDS, /* user fields follow */
} ClewField;

/* What a row has beside its fields. Each is nil where the trace does not say. */
typedef enum {
    CLEW_DETAIL_START_CALL,
    CLEW_DETAIL_END_CALL, /* that completed it or still waits for it, counted from the start's */
    CLEW_DETAIL_PROBE,    /* the first call that saw a receive's message, counted in the same way */
    CLEW_DETAIL_ATTRIBUTES,
    CLEW_DETAIL_INSTANCE, /* of a row that is no event */
    CLEW_N_DETAILS,
} ClewDetail;

typedef struct {
    ClewQuark name;
    ClewColumn column;
} ClewFieldColumn;

/* One multicast or collective. It stands for all its edges, which may number members squared. */
typedef struct {
    guint32 first; /* slots first..end-1 of `members` */
    guint32 end;
    ClewEvent root; /* or CLEW_NONE */
    guint32 second; /* between two groups, the slot where the second begins; else CLEW_NONE */
    ClewFlow flow : 8;
    guint32 n_lists : 24; /* of members that receive from only some ranks */
} ClewInstance;

typedef struct {
    ClewEvent from;
    ClewEvent to;
} ClewEdge;

/* A communicator, or the window or file that was made on one. */
typedef struct {
    ClewQuark name;        /* as in the comm field */
    GArray *members;       /* world ranks, by rank in the communicator */
    guint32 n_first_group; /* of an inter-communicator, whose other group follows; else 0 */
    ClewObjectKind kind;
    ClewQuark parent;       /* that it was made from, or 0 */
    gboolean has_strangers; /* it also has processes of other jobs */
    guint64 identity;       /* the same in every part of a bundle, where the name may differ */
} ClewComm;

typedef enum {
    CLEW_FATE_UNKNOWN,
    CLEW_FATE_FINISHED, /* it reached MPI_Finalize */
    CLEW_FATE_RUNNING,
    CLEW_FATE_DIED,      /* by its own fault or will */
    CLEW_FATE_SIGNALLED, /* it was asked to end */
    CLEW_FATE_CUT_OFF,
    CLEW_N_FATES,
} ClewFate;

/* Whether a thread that is in no MPI call could make one while the pending calls last. */
typedef enum {
    CLEW_THREADS_UNTOLD, /* the trace does not give the thread level */
    CLEW_THREADS_UNSEEN, /* the level allows it, and nobody looked at them */
    CLEW_THREADS_STILL,
    CLEW_THREADS_AWAKE,
} ClewOtherThreads;

/* The end of a recorded process. Times are calendar nanoseconds, or 0 if unknown. */
typedef struct {
    ClewQuark call; /* the last that it entered */
    ClewQuark site;
    gint64 active_until; /* its last record */
    gint64 seen_until;   /* when it ended, or the bundle was read */
    guint64 n_polls;     /* failed, in the pending calls of the thread that polls least */
    gint64 signal;       /* that ended it, or 0 */
    ClewOtherThreads other_threads;
    /* Where tracing had stopped: the fate that the process really had, else CLEW_FATE_UNKNOWN; the
     * threads that have called MPI since; and the bytes of its largest transfer since. */
    ClewFate untraced_fate;
    guint32 n_untraced_threads;
    guint64 largest_transfer;
    /* It died of an uncaught exception, so its later calls are only those of its exit. */
    gboolean has_raised;
    guint32 n_calls_before_raising;
    gboolean lingers; /* in one of them */
} ClewExitState;

typedef struct {
    ClewQuark host;
    ClewQuark ending; /* how the process ended, in words; 0 if the trace does not say */
    ClewFate fate;
    ClewExitState exit;
} ClewProcess;

typedef struct {
    char *path;
    const char *format;
    char *command; /* or NULL */

    guint32 n_procs;
    guint32 n_events;
    guint32 n_rows;
    guint32 n_operations;
    ClewEvent *first; /* of each process, and n_events at the end */
    ClewProcess *processes;

    guint8 *flags;
    guint32 *link;    /* the other end of a message, a slot, or CLEW_NONE */
    guint32 *logical; /* never decreases along an edge, so it bounds every search */
    GArray *fields;   /* ClewFieldColumn, by ClewField */

    ClewInstance *instances;
    guint32 n_instances;
    guint32 n_slots;
    ClewEvent *members;        /* by slot */
    guint32 *instance_of_slot; /* by slot */
    /* Sorted by `from`: the edges to members with a list of sources, and from where a member's flow
     * starts to the member, if that is an earlier event. See history/order/flow.h. */
    GArray *launches;
    /* Sorted by `to`: each member with a list, from the members that it lists, or else itself. */
    GArray *neighbour_edges;
    /* Both sorted, by `from` and by `to`; see history/one-sided/handovers.h. */
    GArray *handovers_out;
    GArray *handovers_in;

    ClewCalls calls;
    ClewStacks *stacks;
    GArray *thread_stacks;              /* ClewThreadStack, by process and thread */
    GArray *misuses;                    /* ClewBufferMisuse, by process */
    ClewColumn details[CLEW_N_DETAILS]; /* by row */
    ClewAnnotations annotations;
    ClewTypeMaps type_maps;
    GArray *local_accesses; /* ClewLocalAccess, by position */

    GArray *pending;        /* rows by rank, started sends included */
    GPtrArray *gaps;        /* ClewDiagnostic */
    GArray *comms;          /* ClewComm */
    GArray *attribute_sets; /* ClewAttributes, by CLEW_DETAIL_ATTRIBUTES */
    ClewSignatures *signatures;
    ClewArguments *arguments; /* NULL unless the reader was asked for them */
    int status;               /* of the launcher, or negative */
    gboolean was_stopped;     /* by `clew record` */
    GMappedFile *mapping;     /* holds the large arrays, or is NULL */

    struct ClewDropped *dropped; /* NULL unless calls are missing; see history/dropped.h */
    /* Where ranks are spread over processes: by row, when its last partner began. Else empty. */
    ClewColumn arrivals;

    GPtrArray *trees; /* ClewStoredTree: those that the trace itself holds; may be NULL */
} ClewHistory;

ClewHistory *clew_history_ref(const ClewHistory *history);
void clew_history_unref(ClewHistory *history);

static inline ClewType clew_history_type(const ClewHistory *history, ClewEvent row) {
    return history->flags[row] & CLEW_FLAG_TYPE;
}

static inline const ClewColumn *clew_history_column(const ClewHistory *history, guint field) {
    return &g_array_index(history->fields, ClewFieldColumn, field).column;
}

static inline ClewValue clew_history_get(const ClewHistory *history, guint field, ClewEvent row) {
    return clew_column_get(clew_history_column(history, field), row);
}

static inline guint32 clew_history_pid(const ClewHistory *history, ClewEvent row) {
    return (guint32)clew_column_code(clew_history_column(history, CLEW_FIELD_PID), row);
}

/* Spares a look at the column of pids. FALSE if `pid` is CLEW_NONE. */
static inline gboolean clew_history_runs_on(const ClewHistory *history, ClewEvent event,
                                            guint32 pid) {
    return pid != CLEW_NONE && event >= history->first[pid] && event < history->first[pid + 1];
}

/* The same as clew_history_pid(), but quicker if `likely` is right. That may be CLEW_NONE. */
static inline guint32 clew_history_pid_near(const ClewHistory *history, ClewEvent event,
                                            guint32 likely) {
    return clew_history_runs_on(history, event, likely) ? likely : clew_history_pid(history, event);
}

/* An integer field's value or a string field's quark, or CLEW_NIL_CODE. */
static inline gint64 clew_history_code(const ClewHistory *history, guint field, ClewEvent row) {
    return clew_column_code(clew_history_column(history, field), row);
}

/* The same, but CLEW_NIL_CODE also for a value of another kind. */
static inline gint64 clew_history_code_of_kind(const ClewHistory *history, guint field,
                                               ClewEvent row, ClewKind kind) {
    const ClewColumn *column = clew_history_column(history, field);
    gint64 code = clew_column_code(column, row);
    if (code == CLEW_NIL_CODE || (column->kinds ? column->kinds[row] : column->kind) != kind)
        return CLEW_NIL_CODE;
    return code;
}

/* CLEW_NIL_CODE where the field holds no integer. */
static inline gint64 clew_history_integer(const ClewHistory *history, guint field, ClewEvent row) {
    return clew_history_code_of_kind(history, field, row, CLEW_INT);
}

/* 0 where the field holds no text. */
static inline ClewQuark clew_history_quark(const ClewHistory *history, guint field, ClewEvent row) {
    gint64 code = clew_history_code_of_kind(history, field, row, CLEW_STRING);
    return code == CLEW_NIL_CODE ? 0 : (ClewQuark)code;
}

/* 0 where the field holds no number. */
static inline double clew_history_seconds(const ClewHistory *history, guint field, ClewEvent row) {
    ClewValue value = clew_history_get(history, field, row);
    return clew_value_is_number(value) ? clew_value_to_real(value) : 0;
}

/* These give CLEW_NONE where there is no such call. */
static inline ClewCall clew_history_start_call(const ClewHistory *history, ClewEvent row) {
    gint64 call = clew_column_code(&history->details[CLEW_DETAIL_START_CALL], row);
    return call == CLEW_NIL_CODE ? CLEW_NONE : (ClewCall)call;
}

/* `detail` is CLEW_DETAIL_END_CALL or CLEW_DETAIL_PROBE. */
static inline ClewCall clew_history_call(const ClewHistory *history, ClewDetail detail,
                                         ClewEvent row) {
    gint64 offset = clew_column_code(&history->details[detail], row);
    return offset == CLEW_NIL_CODE ? CLEW_NONE
                                   : clew_history_start_call(history, row) + (ClewCall)offset;
}

static inline gboolean clew_history_sends(const ClewHistory *history, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    return type == CLEW_WRITE || type == CLEW_MULTICAST;
}

/* The call whose times an event has: a send is an event where it starts, and others where they end.
 */
static inline ClewCall clew_history_timing_call(const ClewHistory *history, ClewEvent event) {
    return clew_history_sends(history, event)
               ? clew_history_start_call(history, event)
               : clew_history_call(history, CLEW_DETAIL_END_CALL, event);
}

/* The multicast or collective that it is part of, or NULL. */
static inline const ClewInstance *clew_history_instance(const ClewHistory *history, ClewEvent row) {
    if (!(history->flags[row] & CLEW_FLAG_IN_INSTANCE))
        return NULL;
    return &history->instances[history->instance_of_slot[history->link[row]]];
}

/* The index of the instance that any row is in or would join, or CLEW_NONE. */
static inline guint32 clew_history_instance_index(const ClewHistory *history, ClewEvent row) {
    if (history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        return history->instance_of_slot[history->link[row]];
    gint64 index = clew_column_code(&history->details[CLEW_DETAIL_INSTANCE], row);
    return index == CLEW_NIL_CODE ? CLEW_NONE : (guint32)index;
}

static inline ClewExitState clew_history_exit_state(const ClewHistory *history, guint32 pid) {
    return history->processes[pid].exit;
}

/* The other end of a point-to-point message, or CLEW_NONE. */
static inline ClewEvent clew_history_other_end(const ClewHistory *history, ClewEvent row) {
    return history->flags[row] & CLEW_FLAG_IN_INSTANCE ? CLEW_NONE : history->link[row];
}

/* "W", "R" and so on. */
ClewQuark clew_type_name(ClewType type);

/* "Write", "Phase Marker" and so on. */
const char *clew_type_noun(ClewType type);
const char *clew_field_name(ClewField field);

/* A string field's text, or NULL. */
const char *clew_history_text(const ClewHistory *history, guint field, ClewEvent row);

/* The index of a user field, or CLEW_NONE. */
guint clew_history_find_user_field(const ClewHistory *history, ClewQuark name);

/* How many events of its process came before it was started. */
guint32 clew_history_posted(const ClewHistory *history, ClewEvent row);

/* A number that grows with the order in which a process started its rows. */
guint32 clew_history_start_number(const ClewHistory *history, ClewEvent row);

/* Where a member's edges leave from: itself if it blocks, else the last event before it was
 * started, or CLEW_NONE. */
ClewEvent clew_history_flow_source(const ClewHistory *history, ClewEvent member);

/* Appends the other ends of its message, multicast or collective, in rank order. */
void clew_history_add_partners(const ClewHistory *history, ClewEvent row, GArray *partners);
gboolean clew_history_has_partner(const ClewHistory *history, ClewEvent row);

/* The member on a process, or CLEW_NONE. It is not for a finished scan, whose order is another. */
ClewEvent clew_history_member_on(const ClewHistory *history, const ClewInstance *instance,
                                 gint64 pid);

/* Where a process's operations start among those from n_rows on. `pid` may be n_procs. */
ClewEvent clew_history_first_other(const ClewHistory *history, guint32 pid);

/* The run of `launches` from an event, or of `neighbour_edges` to it. */
const ClewEdge *clew_history_launches_from(const ClewHistory *history, ClewEvent event, guint *n);
const ClewEdge *clew_history_neighbours_to(const ClewHistory *history, ClewEvent event, guint *n);

/* The same for handovers. */
const ClewEdge *clew_history_handovers_from(const ClewHistory *history, ClewEvent event, guint *n);
const ClewEdge *clew_history_handovers_to(const ClewHistory *history, ClewEvent event, guint *n);

/* The pending calls of one process. */
const ClewEvent *clew_history_pending_of(const ClewHistory *history, guint32 pid, guint *n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewHistory, clew_history_unref)
