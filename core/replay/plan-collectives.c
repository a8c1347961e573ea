/* Gathers the members of each collective, and says whose start each one's end needs. */
#include "replay/planner.h"

#include <string.h>

static const char *text_of(ClewQuark quark) {
    return quark ? clew_quark_text(quark) : "";
}

static gboolean is_one_of(ClewQuark quark, const char *const *words) {
    return g_strv_contains(words, text_of(quark));
}

/* An immediate scan may complete on one rank while a lower one has halted before its wait, where a
 * chain would break. So it takes all members. */
static ClewCollectiveKind kind_of(ClewQuark call, ClewQuark op) {
    if (is_one_of(op, (const char *[]){"bcast", "scatter", "scatterv", NULL}))
        return CLEW_COLLECTIVE_FROM_ROOT;
    if (is_one_of(op, (const char *[]){"reduce", "gather", "gatherv", NULL}))
        return CLEW_COLLECTIVE_TO_ROOT;
    if (is_one_of(op, (const char *[]){"scan", "exscan", NULL}))
        return g_str_has_prefix(text_of(call), "MPI_I") ? CLEW_COLLECTIVE_OF_ALL
                                                        : CLEW_COLLECTIVE_IN_CHAIN;
    return g_str_has_prefix(text_of(op), "neighbor_") ? CLEW_COLLECTIVE_OF_NEIGHBOURS
                                                      : CLEW_COLLECTIVE_OF_ALL;
}

ClewMember clew_describe_member(const ClewRankPlanner *own, ClewQuark comm, ClewQuark call,
                                ClewQuark op, gint64 root) {
    static const char *const others[] = {"comm_", "win_",  "file_", "cart_",
                                         "graph", "dist_", "inter"};
    ClewMember member = {comm, CLEW_LANE_SHARED, .call = call, .is_collective = TRUE};
    member.kind = (guint8)kind_of(call, op);
    member.is_root = root == own->rank;
    member.is_idle = root == CLEW_STREAM_NO_PROCESS;
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        member.is_collective &= !g_str_has_prefix(text_of(op), others[i]);
    return member;
}

static gboolean is_joint_file_call(const char *call) {
    static const char *const parts[] = {
        "_close", "_sync", "_set_", "_preallocate", "_seek_shared", "_all", "_ordered",
    };
    for (gsize i = 0; g_str_has_prefix(call, "MPI_File_") && i < G_N_ELEMENTS(parts); i++)
        if (strstr(call, parts[i]))
            return TRUE;
    return FALSE;
}

/* The trace does not say which file or window a call is on, so it is taken for the newest. */
gboolean clew_guess_member(ClewRankPlanner *own, ClewQuark call, ClewMember *member) {
    const char *name = text_of(call);
    gboolean frees_window = g_str_equal(name, "MPI_Win_free");
    GArray *open = frees_window ? own->windows : own->files;
    if (open->len == 0 || !(frees_window || is_joint_file_call(name)))
        return FALSE;
    *member = (ClewMember){clew_ids_get(open, open->len - 1), CLEW_LANE_GUESSED, .call = call};
    if (frees_window || g_str_equal(name, "MPI_File_close"))
        g_array_set_size(open, open->len - 1);
    return TRUE;
}

guint32 clew_planner_join(ClewPlanner *planner, ClewRankPlanner *own, ClewMember member) {
    if (!member.comm || g_str_equal(text_of(member.comm), "self"))
        return CLEW_NONE;
    guint64 key = (guint64)member.lane << 32 | member.comm;
    member.rank = own->rank;
    member.turn = GPOINTER_TO_UINT(g_hash_table_lookup(own->turns, &key));
    g_hash_table_insert(own->turns, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(member.turn + 1));
    g_array_append_val(planner->plan->members, member);
    return planner->plan->members->len - 1;
}

static int compare_collectives(const ClewMember *a, const ClewMember *b) {
    if (a->comm != b->comm)
        return CLEW_COMPARE(a->comm, b->comm);
    return a->lane != b->lane ? CLEW_COMPARE(a->lane, b->lane) : CLEW_COMPARE(a->turn, b->turn);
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
} Meeting;

static const ClewMember *member_on(const Meeting *collective, guint32 rank) {
    ClewMember key = collective->members[0];
    key.rank = rank;
    return bsearch(&key, collective->members, collective->n, sizeof key, compare_members);
}

static void need_start(const Meeting *collective, const ClewMember *member,
                       const ClewMember *other) {
    if (member && other && member != other && member->end != CLEW_NONE)
        clew_planner_add_need(collective->planner, member->rank,
                              (ClewPlanNeed){member->end, other->rank, other->start});
}

/* A large part cannot leave before the neighbour that it goes to has started. */
static void link_neighbours(const Meeting *collective, const ClewMember *member) {
    const GArray *sources =
        g_hash_table_lookup(clew_planner_rank(collective->planner, member->rank)->sources,
                            GUINT_TO_POINTER(member->comm));
    for (guint i = 0; sources && i < sources->len; i++) {
        const ClewMember *source = member_on(collective, clew_ids_get(sources, i));
        need_start(collective, member, source);
        need_start(collective, source, member);
    }
}

static void link_chain(const Meeting *collective) {
    const GArray *ranks = g_hash_table_lookup(collective->planner->plan->comms,
                                              GUINT_TO_POINTER(collective->members->comm));
    for (guint i = 1; ranks && i < ranks->len; i++)
        need_start(collective, member_on(collective, clew_ids_get(ranks, i)),
                   member_on(collective, clew_ids_get(ranks, i - 1)));
}

static void link_collective(const Meeting *collective) {
    const ClewMember *members = collective->members;
    const ClewMember *root = NULL;
    for (const ClewMember *member = members; member < members + collective->n; member++) {
        if (member->lane == CLEW_LANE_GUESSED && member->call != members->call)
            return;
        root = member->is_root ? member : root;
    }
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
            &(Meeting){planner, first, &g_array_index(members, ClewMember, first), end - first});
    }
}
