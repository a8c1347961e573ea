/* One run as an exploration sees it: on each rank, what was under way when, and the choices that
 * MPI made. Positions are the items of the run's plan. */
#pragma once

#include "replay/plan.h"

typedef enum { CLEW_TRANSFER_OTHER, CLEW_TRANSFER_RECEIVE, CLEW_TRANSFER_PROBE } ClewTransferKind;

/* A receive, a probe, or one activation of any request. */
typedef struct {
    ClewTransferKind kind;
    ClewCall call; /* that gave its arguments */
    guint32 request;
    guint32 start;
    guint32 end;       /* where the program first saw it complete, or CLEW_NONE */
    ClewEvent message; /* the send that it took or saw, or that it is; or CLEW_NONE */
    guint32 choice;    /* of its source, or CLEW_NONE */
    gboolean is_void;  /* it was cancelled or freed, or its peer is MPI_PROC_NULL */
    guint64 label;     /* the same in other runs of the program */
} ClewTransfer;

typedef enum {
    CLEW_OPTION_MESSAGE,
    CLEW_OPTION_REQUEST,
    CLEW_OPTION_ONE_MORE, /* a request beside those that a Waitsome or Testsome did complete */
    CLEW_OPTION_ALL,      /* the requests of a Testall */
    CLEW_OPTION_NOTHING,  /* a poll misses */
} ClewOptionKind;

/* One way in which a choice can fall. */
typedef struct {
    ClewOptionKind kind;
    guint32 rank;
    guint32 choice;
    ClewCall call;   /* that gets this outcome */
    guint32 n_polls; /* the different ones that miss before it */
    guint32 subject; /* a send's event, or the request's transfer */
    guint32 index;   /* of the request in the call's array */
    guint64 outcome; /* equal in all runs in which the choice falls so */
} ClewOption;

/* Either the source of one receive or probe, or which poll, Waitany or Waitsome gets what. */
typedef struct {
    guint32 key; /* grows along the rank, and is the same in all runs with the same past */
    guint32 step;
    guint32 transfer;    /* whose source it is, or CLEW_NONE */
    guint32 first_poll;  /* of those in `polls` that missed before the step */
    guint32 first_offer; /* in `offered`: the transfers of the polls' offers, and of the step's */
    ClewOption taken;
} ClewChoice;

/* The sends from one rank to another that one envelope can match, in their order. */
typedef struct {
    guint32 sender;
    GArray *sends;
    guint next; /* the first that no receive before the one at hand has taken */
} ClewLane;

typedef struct {
    GArray *transfers; /* ClewTransfer, by their starts */
    GArray *choices;   /* ClewChoice, by key */
    GArray *polls;     /* ClewCall */
    GArray *offered;
} ClewRankChoices;

typedef struct {
    ClewPlan *plan;
    const ClewHistory *history;
    ClewRankChoices *ranks;
    guint32 *takers;   /* by a send's event: the receiver's transfer, or CLEW_NONE */
    guint32 *turns;    /* by a send's event: how many like it went before */
    GHashTable *lanes; /* private */
    GArray *stacks;    /* private */
} ClewRun;

/* `path` is a bundle or its pack. */
ClewRun *clew_run_read(const char *path, const ClewProgress *progress, GError **error);
void clew_run_free(ClewRun *run);

/* A name for a call's function and stack, the same in every run of the program. */
ClewQuark clew_run_stack(const ClewRun *run, ClewCall call);

/* The lanes (ClewLane) to a rank that a call's envelope covers but for its source, or NULL. */
GArray *clew_run_lanes(const ClewRun *run, guint32 rank, ClewCall call);
void clew_run_rewind_lanes(const ClewRun *run);

/* The first send that was still there for a receive or probe at `item`, or CLEW_NONE. Items must
 * not decrease until the lanes are rewound. */
ClewEvent clew_lane_first(const ClewRun *run, guint32 rank, ClewLane *lane, guint32 item);

/* Whether the envelope of a receive or probe admits a send to its rank. */
gboolean clew_run_admits(const ClewRun *run, ClewCall call, ClewEvent send);

/* What a call's outcome is if it gets this message, or what this request adds to it. */
guint64 clew_outcome_of_message(const ClewRun *run, ClewCall call, ClewEvent send);
guint64 clew_outcome_of_request(const ClewRun *run, ClewCall call, ClewOffer offer);

/* What an option takes, the same in other runs of the program; 0 for nothing. */
guint64 clew_option_label(const ClewRun *run, const ClewOption *option);

static inline ClewTransfer *clew_run_transfer(const ClewRun *run, guint32 rank, guint32 i) {
    return &g_array_index(run->ranks[rank].transfers, ClewTransfer, i);
}

static inline ClewChoice *clew_run_choice(const ClewRun *run, guint32 rank, guint32 i) {
    return &g_array_index(run->ranks[rank].choices, ClewChoice, i);
}

static inline const ClewFunction *clew_run_function(const ClewRun *run, ClewCall call) {
    return clew_call_function(&run->history->calls, call);
}

static inline const ClewCallArguments *clew_run_arguments(const ClewRun *run, ClewCall call) {
    return clew_arguments_of(run->history->arguments, call);
}

static inline guint32 clew_run_item_of(const ClewRun *run, ClewEvent event) {
    guint32 rank = clew_history_pid(run->history, event);
    return clew_ids_get(run->plan->ranks[rank].events, event - run->history->first[rank]);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewRun, clew_run_free)
