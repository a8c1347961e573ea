/* Gathers the members of each multicast and collective, and decides which way its data flows. */
#include "base/memory.h"
#include "history/finish.h"

#include <stdlib.h>

static ClewFlow flow_of_op(const char *op) {
    static const struct {
        const char *op;
        ClewFlow flow;
    } flows[] = {
        {"reduce", CLEW_FLOW_TO_ROOT},  {"gather", CLEW_FLOW_TO_ROOT},
        {"gatherv", CLEW_FLOW_TO_ROOT}, {"scan", CLEW_FLOW_UPWARD},
        {"exscan", CLEW_FLOW_UPWARD},
    };
    for (gsize i = 0; op && i < G_N_ELEMENTS(flows); i++)
        if (g_ascii_strcasecmp(op, flows[i].op) == 0)
            return flows[i].flow;
    return op && g_str_has_prefix(op, "neighbor_") ? CLEW_FLOW_NEIGHBOURS : CLEW_FLOW_ALL;
}

ClewEvent clew_history_member_on(const ClewHistory *history, const ClewInstance *instance,
                                 gint64 pid) {
    guint32 low = instance->first;
    for (guint32 high = instance->end; low < high;) {
        guint32 middle = low + (high - low) / 2;
        if (clew_history_pid(history, history->members[middle]) < pid)
            low = middle + 1;
        else
            high = middle;
    }
    gboolean found = low < instance->end && clew_history_pid(history, history->members[low]) == pid;
    return found ? history->members[low] : CLEW_NONE;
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
static void order_by_comm(ClewHistory *history, const ClewInstance *instance, GHashTable *comms) {
    ClewValue name = clew_history_get(history, CLEW_FIELD_COMM, history->members[instance->first]);
    const GArray *ranks =
        name.kind == CLEW_STRING ? g_hash_table_lookup(comms, GUINT_TO_POINTER(name.string)) : NULL;
    if (!ranks)
        return;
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

static void decide_flow(ClewHistory *history, ClewInstance *instance, GHashTable *comms) {
    instance->root = CLEW_NONE;
    if (instance->first == instance->end)
        return;
    ClewEvent first = history->members[instance->first];
    instance->flow = clew_history_type(history, first) == CLEW_COLLECTIVE
                         ? flow_of_op(clew_history_text(history, CLEW_FIELD_OP, first))
                         : CLEW_FLOW_FROM_ROOT;
    if (instance->flow == CLEW_FLOW_FROM_ROOT || instance->flow == CLEW_FLOW_TO_ROOT) {
        instance->root = find_root(history, instance);
        if (instance->root == CLEW_NONE)
            instance->flow = CLEW_FLOW_NONE;
    } else if (instance->flow == CLEW_FLOW_UPWARD) {
        order_by_comm(history, instance, comms);
    }
}

static void gather_members(ClewHistory *history) {
    for (ClewEvent event = 0; event < history->n_events; event++)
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
    for (ClewEvent event = 0; event < history->n_events; event++) {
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

static void add_nonblocking_launches(ClewHistory *history) {
    for (guint32 slot = 0; slot < history->n_slots; slot++) {
        ClewEvent member = history->members[slot];
        ClewEvent source = clew_history_flow_source(history, member);
        if (source != member && source != CLEW_NONE &&
            history->instances[history->instance_of_slot[slot]].flow != CLEW_FLOW_NEIGHBOURS)
            add_launch(history, (ClewEdge){source, member});
    }
}

/* The edge leaves from just before the neighbour's own member. From the member itself, edges would
 * chain through one collective and order ranks that are no neighbours. */
static void add_neighbour_edge(ClewHistory *history, ClewNeighbour neighbour) {
    const ClewInstance *instance = clew_history_instance(history, neighbour.row);
    if (!instance || instance->flow != CLEW_FLOW_NEIGHBOURS)
        return;
    ClewEvent sender = clew_history_member_on(history, instance, neighbour.source);
    if (sender == CLEW_NONE || sender == neighbour.row)
        return;
    ClewEvent first = history->first[neighbour.source];
    guint32 posted = MIN(clew_history_posted(history, sender), sender - first);
    if (posted == 0)
        return;
    ClewEdge edge = {first + posted - 1, neighbour.row};
    add_launch(history, edge);
    g_array_append_val(history->neighbour_edges, edge);
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewEdge *)a)->from, ((const ClewEdge *)b)->from);
}

static int compare_ends(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewEdge *)a)->to, ((const ClewEdge *)b)->to);
}

void clew_history_make_instances(ClewHistory *history, guint32 n_groups, const GArray *neighbours) {
    history->n_instances = n_groups;
    history->instances = g_new0(ClewInstance, n_groups);
    gather_members(history);

    g_autoptr(GHashTable) comms = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < history->comms->len; i++) {
        const ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        g_hash_table_insert(comms, GUINT_TO_POINTER(comm->name), comm->members);
    }
    for (guint32 i = 0; i < history->n_instances; i++)
        decide_flow(history, &history->instances[i], comms);
    for (guint32 slot = 0; slot < history->n_slots; slot++)
        history->link[history->members[slot]] = slot;

    add_nonblocking_launches(history);
    for (guint i = 0; i < neighbours->len; i++)
        add_neighbour_edge(history, g_array_index(neighbours, ClewNeighbour, i));
    g_array_sort(history->launches, compare_starts);
    g_array_sort(history->neighbour_edges, compare_ends);
}
