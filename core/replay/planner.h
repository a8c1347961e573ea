/* A plan while it is made: plan-calls.c follows the calls, plan-collectives.c
 * gathers those that ranks make together, plan-messages.c links sends and receives, and
 * plan-epochs.c the steps of epochs. */
#pragma once

#include "replay/plan.h"

/* The polls of a thread that got nothing done since its last step. */
typedef struct {
    guint64 count;
    gint64 since;
    gboolean is_unfinished; /* the thread has its last step */
} ClewMisses;

/* What a probe saw, or with wildcards what it asked for, if its status was lost. */
typedef struct {
    guint32 item;
    ClewQuark comm;
    gint32 source; /* a world rank */
    gint32 tag;
} ClewProbe;

typedef struct {
    ClewRankPlan plan;
    guint32 rank;
    GHashTable *threads;     /* from its number in the stream to that in the plan, plus 1 */
    GArray *misses;          /* ClewMisses, by thread */
    GArray *probes;          /* ClewProbe */
    GHashTable *partitioned; /* between the items that start and end such a transfer, plus 1 */
    ClewCall finalize;       /* or CLEW_NONE */
} ClewRankPlanner;

typedef struct {
    ClewPlan *plan;
    GPtrArray *ranks;    /* ClewRankPlanner, or NULL */
    GHashTable *numbers; /* of names */
} ClewPlanner;

ClewRankPlanner *clew_planner_rank(ClewPlanner *planner, guint32 rank);
ClewMisses *clew_planner_misses(ClewRankPlanner *own, guint32 thread);

/* The step takes over its thread's misses, and has no items yet. */
ClewPlanStep *clew_planner_add_step(ClewPlanner *planner, ClewRankPlanner *own, ClewQuark call,
                                    ClewQuark place, guint32 thread);

/* To the latest step. Returns the item's number. */
guint32 clew_planner_add_item(ClewRankPlanner *own, ClewItem item, guint32 origin);

/* The step in which a thread's trace ends. Returns NULL if it has one already. */
ClewPlanStep *clew_planner_add_unfinished(ClewPlanner *planner, ClewRankPlanner *own,
                                          ClewQuark call, ClewQuark place, guint32 thread);

typedef struct {
    ClewCall call;
    guint32 thread;
    const ClewFunction *function;
    const ClewCallArguments *arguments;
} ClewPlannedCall;

static inline ClewPlannedCall clew_planned_call(const ClewHistory *history, ClewCall call) {
    return (ClewPlannedCall){call, clew_call_thread(&history->calls, call),
                             clew_call_function(&history->calls, call),
                             clew_arguments_of(history->arguments, call)};
}

/* A member of the call's collective, but for its items. */
ClewMember clew_describe_member(const ClewRankPlanner *own, const ClewFunction *function,
                                const ClewCallArguments *arguments);

/* Returns the member's index, or CLEW_NONE if it meets nobody. */
guint32 clew_planner_join(ClewPlanner *planner, ClewRankPlanner *own, ClewMember member);

/* If the call locks or unlocks, gives the latest step an item for each of its handovers. */
void clew_planner_order_lock(ClewPlanner *planner, ClewRankPlanner *own,
                             const ClewPlannedCall *call);

/* Gives each O and F the first item of its call. `stepped` has the call of each step. */
void clew_planner_place_accesses(const ClewPlanner *planner, ClewRankPlanner *own,
                                 const GArray *stepped);

/* Finds the steps that poll a window. */
void clew_planner_mark_polls(const ClewPlanner *planner, const ClewRankPlanner *own,
                             const GArray *stepped);

/* The item that makes an event. */
static inline guint32 clew_planner_item_of(ClewPlanner *planner, ClewEvent event) {
    const ClewHistory *history = planner->plan->history;
    guint32 rank = clew_history_pid(history, event);
    return clew_ids_get(clew_planner_rank(planner, rank)->plan.events,
                        event - history->first[rank]);
}

/* These make the plan, in this order. */
void clew_planner_follow_calls(ClewPlanner *planner);
void clew_planner_end_ranks(ClewPlanner *planner, const char *bundle);
void clew_planner_link_collectives(ClewPlanner *planner);
void clew_planner_link_messages(ClewPlanner *planner);
void clew_planner_link_epochs(ClewPlanner *planner);
void clew_planner_link_polls(ClewPlanner *planner);

static inline void clew_planner_add_need(ClewPlanner *planner, guint32 rank, ClewPlanNeed need) {
    g_array_append_val(clew_planner_rank(planner, rank)->plan.needs, need);
}
