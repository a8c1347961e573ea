/* A plan while it is made: plan-calls.c follows the calls as the bundle is read, plan-collectives.c
 * gathers those that ranks make together, and plan-messages.c links sends and receives. */
#pragma once

#include "formats/stream/watcher.h"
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
    GArray *origins;         /* by item: the item that started the event it makes, or CLEW_NONE */
    GHashTable *threads;     /* from its number in the stream to that in the plan, plus 1 */
    GArray *misses;          /* ClewMisses, by thread */
    GArray *probes;          /* ClewProbe */
    GHashTable *partitioned; /* between the items that start and end such a transfer, plus 1 */
    GHashTable *turns;       /* the collectives so far, by communicator and lane */
    GHashTable *sources;     /* from a communicator's name to its neighbours' world ranks */
    GArray *files;           /* the communicators of those that are open */
    GArray *windows;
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

/* Sets the plan's history. */
gboolean clew_planner_read_calls(ClewPlanner *planner, const char *bundle,
                                 const ClewProgress *progress, GError **error);

enum { CLEW_LANE_SHARED, CLEW_LANE_MADE, CLEW_LANE_GUESSED, CLEW_LANE_PERSISTENT };

/* A member of a blocking or immediate collective, but for its items. `root` is a world rank, or
 * one of the stream's negative codes. */
ClewMember clew_describe_member(const ClewRankPlanner *own, ClewQuark comm, ClewQuark call,
                                ClewQuark op, gint64 root);

/* Whether it is a call on a file or window that all its ranks make, and then a member for it. */
gboolean clew_guess_member(ClewRankPlanner *own, ClewQuark call, ClewMember *member);

/* Gives the member its turn. Returns its index, or CLEW_NONE if it meets nobody. */
guint32 clew_planner_join(ClewPlanner *planner, ClewRankPlanner *own, ClewMember member);

/* These follow the reading, in this order. */
void clew_planner_end_ranks(ClewPlanner *planner, const char *bundle);
void clew_planner_link_collectives(ClewPlanner *planner);
void clew_planner_link_messages(ClewPlanner *planner);

static inline void clew_planner_add_need(ClewPlanner *planner, guint32 rank, ClewPlanNeed need) {
    g_array_append_val(clew_planner_rank(planner, rank)->plan.needs, need);
}
