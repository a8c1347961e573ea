/* Gathers the members of each multicast and collective, and decides which way its data flows. */
#include "base/memory.h"
#include "history/comm-index.h"
#include "history/finish.h"
#include "history/functions.h"
#include "history/order/flow.h"

static ClewEvent member_among(const ClewHistory *history, ClewSlots slots, gint64 pid) {
    guint32 low = slots.first;
    for (guint32 high = slots.end; low < high;) {
        guint32 middle = low + (high - low) / 2;
        if (clew_history_pid(history, history->members[middle]) < pid)
            low = middle + 1;
        else
            high = middle;
    }
    gboolean found = low < slots.end && clew_history_pid(history, history->members[low]) == pid;
    return found ? history->members[low] : CLEW_NONE;
}

ClewEvent clew_history_member_on(const ClewHistory *history, const ClewInstance *instance,
                                 gint64 pid) {
    ClewEvent member = member_among(history, clew_instance_group(instance, 0), pid);
    return member != CLEW_NONE ? member
                               : member_among(history, clew_instance_group(instance, 1), pid);
}

static ClewEvent find_root(const ClewHistory *history, const ClewInstance *instance) {
    const ClewColumn *peers = clew_history_column(history, CLEW_FIELD_PEER);
    for (guint32 slot = instance->first; slot < instance->end; slot++) {
        ClewEvent member = history->members[slot];
        ClewType type = clew_history_type(history, member);
        if (type == CLEW_MULTICAST)
            return member;
        if (type == CLEW_COLLECTIVE && clew_column_code(peers, member) != CLEW_NIL_CODE)
            return clew_history_member_on(history, instance, clew_column_code(peers, member));
    }
    return CLEW_NONE;
}

/* A scan flows by rank in its communicator, which need not be the world's order. */
static void order_by_comm(ClewHistory *history, const ClewInstance *instance, const GArray *ranks) {
    g_autoptr(GArray) ordered = clew_ids_new();
    for (guint i = 0; i < ranks->len; i++) {
        ClewEvent member = clew_history_member_on(history, instance, clew_ids_get(ranks, i));
        if (member != CLEW_NONE)
            clew_ids_add(ordered, member);
    }
    /* A damaged trace may list a rank twice. */
    g_autoptr(GArray) distinct = g_array_copy(ordered);
    clew_ids_sort_unique(distinct);
    if (ordered->len != instance->end - instance->first || distinct->len != ordered->len)
        return;
    for (guint i = 0; i < ordered->len; i++)
        history->members[instance->first + i] = clew_ids_get(ordered, i);
}

/* The group of the lowest rank comes first. A member that is in neither leaves them one group. */
static void order_by_group(ClewHistory *history, ClewInstance *instance, const ClewCommIndex *comms,
                           const ClewComm *comm) {
    g_autoptr(GArray) ordered = clew_ids_new();
    g_autoptr(GArray) others = clew_ids_new();
    guint32 leading = CLEW_NONE;
    for (guint32 slot = instance->first; slot < instance->end; slot++) {
        ClewEvent member = history->members[slot];
        guint32 group = clew_comm_index_group(comms, comm, clew_history_pid(history, member));
        if (group == CLEW_NONE)
            return;
        leading = slot == instance->first ? group : leading;
        clew_ids_add(group == leading ? ordered : others, member);
    }
    instance->second = instance->first + ordered->len;
    g_array_append_vals(ordered, others->data, others->len);
    for (guint i = 0; i < ordered->len; i++)
        history->members[instance->first + i] = clew_ids_get(ordered, i);
}

/* Only an M and its Reads flow from a root. A C of no known kind may be any collective. */
static ClewFlow flow_of(const ClewHistory *history, ClewEvent member) {
    if (clew_history_type(history, member) != CLEW_COLLECTIVE)
        return CLEW_FLOW_FROM_ROOT;
    ClewFlow flow = clew_function_of_op(clew_history_quark(history, CLEW_FIELD_OP, member))->flow;
    return flow == CLEW_FLOW_NONE || flow == CLEW_FLOW_FROM_ROOT ? CLEW_FLOW_ALL : flow;
}

static void decide_flow(ClewHistory *history, ClewInstance *instance, const ClewCommIndex *comms) {
    instance->root = instance->second = CLEW_NONE;
    if (instance->first == instance->end)
        return;
    const ClewComm *comm = clew_comm_index_find(comms, history->members[instance->first]);
    ClewFlow flow = instance->flow = flow_of(history, history->members[instance->first]);
    if (flow == CLEW_FLOW_FROM_ROOT || flow == CLEW_FLOW_TO_ROOT) {
        instance->root = find_root(history, instance);
        if (instance->root == CLEW_NONE)
            instance->flow = CLEW_FLOW_NONE;
    }
    if (comm && flow == CLEW_FLOW_UPWARD)
        order_by_comm(history, instance, comm->members);
    else if (clew_comm_is_inter(comm) && (flow == CLEW_FLOW_ALL || flow == CLEW_FLOW_TO_ROOT))
        order_by_group(history, instance, comms, comm);
}

static void gather_members(ClewHistory *history) {
    guint32 n_events = history->n_instances > 0 ? history->n_events : 0;
    for (ClewEvent event = 0; event < n_events; event++)
        if (history->flags[event] & CLEW_FLAG_IN_INSTANCE)
            history->instances[history->link[event]].end++;
    for (guint32 i = 0; i < history->n_instances; i++) {
        ClewInstance *instance = &history->instances[i];
        instance->first = history->n_slots;
        history->n_slots += instance->end;
        instance->end = instance->first;
    }
    history->members = clew_renew_large(ClewEvent, NULL, history->n_slots);
    history->instance_of_slot = clew_renew_large(guint32, NULL, history->n_slots);
    for (ClewEvent event = 0; event < n_events; event++) {
        if (history->flags[event] & CLEW_FLAG_IN_INSTANCE) {
            guint32 slot = history->instances[history->link[event]].end++;
            history->members[slot] = event;
            history->instance_of_slot[slot] = history->link[event];
        }
    }
}

static void add_launch(ClewHistory *history, ClewEdge edge) {
    history->flags[edge.from] |= CLEW_FLAG_LAUNCHES;
    g_array_append_val(history->launches, edge);
}

static void add_early_starts(ClewHistory *history) {
    for (guint32 slot = 0; slot < history->n_slots; slot++) {
        ClewEvent member = history->members[slot];
        ClewEvent departure = clew_history_slot_departure(history, slot);
        if (departure != member && departure != CLEW_NONE &&
            !clew_instance_has_only_lists(clew_history_instance(history, member)))
            add_launch(history, (ClewEdge){departure, member});
    }
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewEdge *)a)->from, ((const ClewEdge *)b)->from);
}

/* A member's edge from itself comes after its others. */
static int compare_ends(gconstpointer a, gconstpointer b) {
    const ClewEdge *left = a;
    const ClewEdge *right = b;
    return left->to != right->to ? CLEW_COMPARE(left->to, right->to)
                                 : CLEW_COMPARE(left->from == left->to ? CLEW_NONE : left->from,
                                                right->from == right->to ? CLEW_NONE : right->from);
}

static void add_source(ClewHistory *history, ClewNeighbour neighbour) {
    const ClewInstance *instance = clew_history_instance(history, neighbour.row);
    if (!instance || !(instance->flow == CLEW_FLOW_NEIGHBOURS || instance->flow == CLEW_FLOW_ALL ||
                       (instance->flow == CLEW_FLOW_TO_ROOT && neighbour.row == instance->root)))
        return;
    ClewEdge edge = {clew_history_member_on(history, instance, neighbour.source), neighbour.row};
    if (edge.from == CLEW_NONE || neighbour.source == clew_history_pid(history, edge.to))
        edge.from = edge.to;
    if (edge.from != edge.to || instance->flow != CLEW_FLOW_NEIGHBOURS)
        g_array_append_val(history->neighbour_edges, edge);
}

/* Keeps each source once, and a member's edge from itself only where it has no other. */
static void settle_lists(ClewHistory *history) {
    g_array_sort(history->neighbour_edges, compare_ends);
    ClewEdge *edges = (ClewEdge *)history->neighbour_edges->data;
    guint n_kept = 0;
    for (guint i = 0; i < history->neighbour_edges->len; i++) {
        ClewEdge edge = edges[i];
        if (n_kept == 0 || edges[n_kept - 1].to != edge.to)
            history->instances[history->instance_of_slot[history->link[edge.to]]].n_lists++;
        else if (edge.from == edge.to || edge.from == edges[n_kept - 1].from)
            continue;
        edges[n_kept++] = edge;
        ClewEvent departure = clew_history_departure_to_list(history, edge.from);
        if (edge.from != edge.to && departure != CLEW_NONE)
            add_launch(history, (ClewEdge){departure, edge.to});
    }
    g_array_set_size(history->neighbour_edges, n_kept);
}

void clew_history_make_instances(ClewHistory *history, guint32 n_groups, const GArray *neighbours) {
    history->n_instances = n_groups;
    history->instances = g_new0(ClewInstance, n_groups);
    gather_members(history);
    g_autoptr(ClewCommIndex) comms = clew_comm_index_new(history);
    for (guint32 i = 0; i < history->n_instances; i++)
        decide_flow(history, &history->instances[i], comms);
    for (guint32 slot = 0; slot < history->n_slots; slot++)
        history->link[history->members[slot]] = slot;

    for (guint i = 0; i < neighbours->len; i++)
        add_source(history, g_array_index(neighbours, ClewNeighbour, i));
    settle_lists(history);
    add_early_starts(history);
    g_array_sort(history->launches, compare_starts);
}
