/* What a recorded run knows beneath its events, for checks. Other traces leave most of it empty. */
#pragma once

#include "history/history.h"
#include "history/signatures.h"

enum {
    CLEW_TRAIT_ANY_SOURCE = 1 << 0, /* as posted, or as probed for just before */
    CLEW_TRAIT_ANY_TAG = 1 << 1,
    CLEW_TRAIT_CHOSEN = 1 << 2, /* by a Waitany, test or poll, which could have gone another way */
    CLEW_TRAIT_BUFFERED = 1 << 3,
    CLEW_TRAIT_SYNCHRONOUS = 1 << 4,
    CLEW_TRAIT_IMMEDIATE = 1 << 5,     /* a collective that does not block */
    CLEW_TRAIT_INTER = 1 << 6,         /* a collective on an inter-communicator */
    CLEW_TRAIT_ONLY_RECEIVES = 1 << 7, /* a collective's `bytes` is not what it sends */
    CLEW_TRAIT_STAND_IN = 1 << 8,      /* a pending row for a call that makes no event */
    CLEW_TRAIT_CREATES = 1 << 9,       /* that call makes a communicator, window or file */
    CLEW_TRAIT_UNTRACED = 1 << 10,     /* a pending row for a call after tracing had stopped */
};

/* How a row's call was made. Rows share these. */
typedef struct {
    gint64 received_bytes; /* of a collective, counted as its `bytes` is; negative if none */
    guint32 received_signature;
    guint32 signature; /* goes with the row's `datatype` */
    guint32 reduction; /* as a stream stores it */
    guint32 traits;
} ClewAttributes;

/* A request that was neither completed nor freed, and on which no pending call waits. */
typedef struct {
    guint32 pid;
    ClewQuark call;
    ClewQuark site;
    ClewType type;    /* CLEW_N_TYPES if it would make no event */
    guint32 position; /* of a Write or Multicast among its process's events */
    guint32 start;    /* its number among its process's starts */
    guint32 instance; /* or CLEW_NONE */
    gint32 peer;      /* negative for any or none, as `tag` is */
    gint32 tag;
    ClewQuark comm;
} ClewOpenRequest;

/* A blocking call that made or freed a communicator, window or file. It is no event. */
typedef struct {
    guint32 pid;
    guint32 start; /* its number among its process's starts */
    ClewQuark call;
    ClewQuark site;
    ClewQuark comm; /* that it was called on */
    gboolean has_threads;
} ClewCreation;

/* The end of a process. Times are calendar nanoseconds, or 0 if unknown. */
typedef struct {
    ClewQuark call; /* the last that it entered */
    ClewQuark site;
    gint64 active_until; /* its last record */
    gint64 seen_until;   /* when it ended, or the bundle was read */
    guint64 n_polls;     /* failed, in its pending calls */
    gint64 signal;       /* that ended it, or 0 */
    /* Where tracing had stopped: the fate that the process really had, else CLEW_FATE_UNKNOWN; the
     * bytes of its largest message or collective since; and the threads that have called MPI since.
     */
    gint64 untraced_fate;
    guint64 largest_transfer;
    guint64 n_untraced_threads;
} ClewExitState;

struct ClewLedger {
    GArray *attribute_sets; /* ClewAttributes */
    ClewSignatures *signatures;
    guint32 *instance_of_pending; /* by row - n_events, or CLEW_NONE */
    GArray *open_requests;        /* ClewOpenRequest, by process */
    GArray *creations;            /* ClewCreation, by process and then in order */
    GArray *exit_states;          /* ClewExitState, by process; it may end early */
    int status;                   /* of the launcher, or negative */
    gboolean was_stopped;         /* by `clew record` */
    gboolean has_unmodelled_order;
};

ClewLedger *clew_ledger_new(void);
void clew_ledger_free(ClewLedger *ledger);

/* NULL where the trace does not say. */
static inline const ClewAttributes *clew_history_attributes(const ClewHistory *history,
                                                            ClewEvent row) {
    gint64 index = clew_column_code(&history->details[CLEW_DETAIL_ATTRIBUTES], row);
    return index == CLEW_NIL_CODE
               ? NULL
               : &g_array_index(history->ledger->attribute_sets, ClewAttributes, index);
}

static inline gboolean clew_history_has_trait(const ClewHistory *history, ClewEvent row,
                                              guint32 traits) {
    const ClewAttributes *attributes = clew_history_attributes(history, row);
    return attributes && attributes->traits & traits;
}

/* The index of the instance that an event is in or that a pending call would join, or CLEW_NONE. */
guint32 clew_history_instance_index(const ClewHistory *history, ClewEvent row);

/* A number that grows with the order in which a process started its rows. */
guint32 clew_history_start_number(const ClewHistory *history, ClewEvent row);

ClewExitState clew_history_exit_state(const ClewHistory *history, guint32 pid);

/* "MPI_SUM" and the like; NULL for none. */
const char *clew_reduction_name(guint32 reduction);
