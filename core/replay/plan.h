/* A plan: each rank's calls with their recorded outcomes, and what each needs from other ranks.
 * A step is a call. Its items are the parts between which a rank can halt, such as the requests of
 * a Waitall. */
#pragma once

#include "base/progress.h"
#include "format/plan-format.h"
#include "formats/storage/invocation.h"
#include "history/history.h"

/* An item cannot be done until one of another rank has been. */
typedef struct {
    guint32 item;
    guint32 rank;   /* or CLEW_NONE if every member of a collective must have started */
    guint32 target; /* that rank's item, or the collective's first member */
    gboolean is_message;
} ClewPlanNeed;

/* Whose start the end of a member waits for, if the collective crosses the cut. */
typedef enum {
    CLEW_COLLECTIVE_OF_ALL,
    CLEW_COLLECTIVE_FROM_ROOT,
    CLEW_COLLECTIVE_TO_ROOT,
    CLEW_COLLECTIVE_IN_CHAIN,
    CLEW_COLLECTIVE_OF_NEIGHBOURS,
} ClewCollectiveKind;

/* A rank's part in a collective: a collective, or another call that ranks make together. */
typedef struct {
    guint32 instance;
    ClewQuark comm;
    guint32 rank;
    guint32 start;            /* items */
    guint32 end;              /* or CLEW_NONE */
    const GArray *neighbours; /* world ranks, or NULL */
    guint8 kind;              /* ClewCollectiveKind */
    guint8 is_root;
    guint8 is_idle; /* in the root's group of an inter-communicator */
    guint8 blocks;
    guint8 is_collective; /* a blocking or immediate one on a communicator */
} ClewMember;

typedef struct {
    GArray *steps;   /* ClewPlanStep */
    GArray *items;   /* ClewItem */
    GArray *debts;   /* ClewDebt */
    GArray *needs;   /* ClewPlanNeed, by item */
    GArray *events;  /* the item that makes each */
    GArray *origins; /* by item: the item that started the event it makes, or CLEW_NONE */
    GArray *calls;   /* by step, but for the unfinished ones */
    guint32 n_requests;
    guint32 n_threads;
    guint32 n_owed; /* the steps before MPI_Finalize or the end of the trace */
    guint32 halt;   /* or CLEW_NO_ITEM */
    gboolean has_finished;
} ClewRankPlan;

typedef struct {
    ClewHistory *history;
    ClewRankPlan *ranks;
    GArray *members;   /* ClewMember, by collective and then by rank */
    GArray *names;     /* of calls; the first is 0 */
    GHashTable *comms; /* ClewComm, by its name */
    ClewInvocation *invocation;
    gboolean has_finished; /* every rank has returned from MPI_Finalize */
    gboolean orders_locks; /* some lock waits for an unlock */
    gboolean is_whole;     /* the streams hold every call that was made */
    gboolean has_died;     /* a rank ended the run itself, before MPI_Finalize */
    gboolean is_recorded;  /* it guides a run that the tracer records */
    gboolean synchronises; /* no send is buffered, and every collective waits for all members */
} ClewPlan;

/* `path` is a bundle or its pack. */
ClewPlan *clew_plan_read(const char *path, const ClewProgress *progress, GError **error);
void clew_plan_free(ClewPlan *plan);
void clew_rank_plan_clear(ClewRankPlan *rank);

gboolean clew_plan_write(const ClewPlan *plan, const char *folder, gboolean yields, GError **error);

static inline ClewPlanStep *clew_plan_step(const ClewRankPlan *rank, guint32 step) {
    return &g_array_index(rank->steps, ClewPlanStep, step);
}

static inline ClewItem *clew_plan_item(const ClewRankPlan *rank, guint32 item) {
    return &g_array_index(rank->items, ClewItem, item);
}

const ClewPlanStep *clew_plan_step_of_item(const ClewRankPlan *rank, guint32 item);

/* NULL for the step that stands for whatever follows a trace's end. */
const char *clew_plan_call(const ClewPlan *plan, const ClewPlanStep *step);

/* One past the last member of the collective that begins at `first`. */
guint32 clew_plan_collective_end(const ClewPlan *plan, guint32 first);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPlan, clew_plan_free)
