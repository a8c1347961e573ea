/* Gathers the members of each collective, and says whose start each one's end needs. */
#include "replay/planner.h"

/* An immediate scan may complete on one rank while a lower one has halted before its wait, where a
 * chain would break. So it takes all members. MPI has no way round a persistent collective. */
static ClewCollectiveKind kind_of(const ClewFunction *function) {
    switch (function->form == CLEW_FORM_PERSISTENT ? CLEW_FLOW_ALL : function->flow) {
    case CLEW_FLOW_FROM_ROOT:
        return CLEW_COLLECTIVE_FROM_ROOT;
    case CLEW_FLOW_TO_ROOT:
        return CLEW_COLLECTIVE_TO_ROOT;
    case CLEW_FLOW_UPWARD:
        return function->form == CLEW_FORM_BLOCKING ? CLEW_COLLECTIVE_IN_CHAIN
                                                    : CLEW_COLLECTIVE_OF_ALL;
    case CLEW_FLOW_NEIGHBOURS:
        return CLEW_COLLECTIVE_OF_NEIGHBOURS;
    default:
        return CLEW_COLLECTIVE_OF_ALL;
    }
}

ClewMember clew_describe_member(const ClewRankPlanner *own, const ClewFunction *function,
                                const ClewCallArguments *arguments) {
    return (ClewMember){arguments->instance,
                        function->scope > CLEW_OVER_OBJECT ? arguments->made : arguments->comm,
                        .neighbours = arguments->neighbours,
                        .kind = (guint8)kind_of(function),
                        .is_root = arguments->sent.world_rank == (gint32)own->rank,
                        .is_idle = arguments->sent.world_rank == CLEW_STREAM_NO_PROCESS,
                        .is_collective = function->op && function->object == CLEW_OBJECT_COMM &&
                                         function->form != CLEW_FORM_PERSISTENT};
}

guint32 clew_planner_join(ClewPlanner *planner, ClewRankPlanner *own, ClewMember member) {
    if (member.instance == CLEW_NONE ||
        !g_hash_table_contains(planner->plan->comms, GUINT_TO_POINTER(member.comm)))
        return CLEW_NONE;
    member.rank = own->rank;
    return g_array_append_val(planner->plan->members, member)->len - 1;
}

static int compare_collectives(const ClewMember *a, const ClewMember *b) {
    return CLEW_COMPARE(a->instance, b->instance);
}

static int compare_members(gconstpointer a, gconstpointer b) {
    int order = compare_collectives(a, b);
    return order ? order
                 : CLEW_COMPARE(((const ClewMember *)a)->rank, ((const ClewMember *)b)->rank);
}

guint32 clew_plan_collective_end(const ClewPlan *plan, guint32 first) {
    const ClewMember *members = (const ClewMember *)plan->members->data;
    guint32 end = first + 1;
    while (end < plan->members->len && compare_collectives(&members[first], &members[end]) == 0)
        end++;
    return end;
}

typedef struct {
    ClewPlanner *planner;
    guint32 first;
    const ClewMember *members;
    guint32 n;
} Collective;

static const ClewMember *member_on(const Collective *collective, guint32 rank) {
    ClewMember key = collective->members[0];
    key.rank = rank;
    return bsearch(&key, collective->members, collective->n, sizeof key, compare_members);
}

static void need_start(const Collective *collective, const ClewMember *member,
                       const ClewMember *other) {
    if (member && other && member != other && member->end != CLEW_NONE)
        clew_planner_add_need(collective->planner, member->rank,
                              (ClewPlanNeed){member->end, other->rank, other->start});
}

/* A large part cannot leave before the neighbour that it goes to has started. */
static void link_neighbours(const Collective *collective, const ClewMember *member) {
    const GArray *sources = member->neighbours;
    for (guint i = 0; sources && i < sources->len; i++) {
        const ClewMember *source = member_on(collective, clew_ids_get(sources, i));
        need_start(collective, member, source);
        need_start(collective, source, member);
    }
}

static void link_chain(const Collective *collective) {
    const ClewComm *comm = g_hash_table_lookup(collective->planner->plan->comms,
                                               GUINT_TO_POINTER(collective->members->comm));
    const GArray *ranks = comm->members;
    for (guint i = 1; i < ranks->len; i++)
        need_start(collective, member_on(collective, clew_ids_get(ranks, i)),
                   member_on(collective, clew_ids_get(ranks, i - 1)));
}

static void link_collective(const Collective *collective) {
    const ClewMember *members = collective->members;
    const ClewMember *root = NULL;
    for (const ClewMember *member = members; member < members + collective->n; member++)
        root = member->is_root ? member : root;
    if (members->kind == CLEW_COLLECTIVE_IN_CHAIN)
        link_chain(collective);
    for (const ClewMember *member = members; member < members + collective->n; member++) {
        gboolean needs_all = member->kind == CLEW_COLLECTIVE_OF_ALL ||
                             (member->kind == CLEW_COLLECTIVE_TO_ROOT && member->is_root);
        if (needs_all && member->end != CLEW_NONE)
            clew_planner_add_need(collective->planner, member->rank,
                                  (ClewPlanNeed){member->end, CLEW_NONE, collective->first});
        else if (member->kind == CLEW_COLLECTIVE_FROM_ROOT && !member->is_idle)
            need_start(collective, member, root);
        else if (member->kind == CLEW_COLLECTIVE_OF_NEIGHBOURS)
            link_neighbours(collective, member);
    }
}

void clew_planner_link_collectives(ClewPlanner *planner) {
    GArray *members = planner->plan->members;
    g_array_sort(members, compare_members);
    for (guint32 first = 0, end; first < members->len; first = end) {
        end = clew_plan_collective_end(planner->plan, first);
        link_collective(
            &(Collective){planner, first, &g_array_index(members, ClewMember, first), end - first});
    }
}
