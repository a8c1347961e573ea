#include "history/order/order-search.h"

#include "history/order/flow.h"

#define SPENT (CLEW_NONE - 1)

ClewOrder *clew_order_new(const ClewHistory *history) {
    ClewOrder *order = g_new0(ClewOrder, 1);
    order->history = history;
    order->processes = g_new(Process, history->n_procs);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        order->processes[pid] = (Process){UNREACHED, NO_GOAL, UNREACHED};
    order->group_marks = g_new(guint32, 2 * (gsize)history->n_instances);
    for (gsize i = 0; i < 2 * (gsize)history->n_instances; i++)
        order->group_marks[i] = CLEW_NONE;
    order->touched_processes = clew_ids_new();
    order->touched_groups = clew_ids_new();
    order->goal_processes = clew_ids_new();
    order->stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    return order;
}

void clew_order_free(ClewOrder *order) {
    g_free(order->processes);
    g_free(order->group_marks);
    g_array_unref(order->touched_processes);
    g_array_unref(order->touched_groups);
    g_array_unref(order->goal_processes);
    g_array_unref(order->stretches);
    g_free(order);
}

static gboolean is_beyond_horizon(const ClewOrder *order, ClewEvent event) {
    return order->direction * order->history->logical[event] > order->horizon;
}

/* One past the highest key of a process. */
static gint64 end_key(const ClewOrder *order, guint32 pid) {
    const ClewEvent *first = order->history->first;
    return order->direction == FORWARD ? first[pid + 1] : 1 - (gint64)first[pid];
}

static void touch(ClewOrder *order, guint32 pid) {
    const Process *process = &order->processes[pid];
    if (process->frontier == UNREACHED && process->seed == UNREACHED)
        clew_ids_add(order->touched_processes, pid);
}

static void reach(ClewOrder *order, ClewEvent event, ClewEvent via) {
    if (event == CLEW_NONE || order->found || is_beyond_horizon(order, event))
        return;
    guint32 pid = clew_history_pid(order->history, event);
    Process *process = &order->processes[pid];
    gint64 key = order->direction * event;
    if (key >= process->frontier)
        return;
    Stretch stretch = {key, MIN(process->frontier, end_key(order, pid)), via, order->current};
    g_array_append_val(order->stretches, stretch);
    touch(order, pid);
    process->frontier = key;
    order->found = key <= process->goal;
}

static void reach_slots(ClewOrder *order, ClewSlots slots, guint32 own, ClewEvent via) {
    const ClewHistory *history = order->history;
    const ClewInstance *instance = &history->instances[history->instance_of_slot[own]];
    for (guint32 slot = slots.first; slot < slots.end && !order->found; slot++) {
        ClewEvent member = history->members[slot];
        if (slot == own)
            continue;
        if (order->direction == BACKWARD)
            reach(order, clew_history_departure(history, member), via);
        else if (instance->n_lists == 0 || !clew_history_has_list(history, instance, member))
            reach(order, member, via);
    }
}

/* The marks let each search pass over an instance's members once, however many of them it meets. */
static void spread_to_many(ClewOrder *order, const ClewInstance *instance, guint32 slot,
                           ClewEvent via) {
    gsize group = clew_history_group_of_slot(order->history, slot);
    guint32 mark = order->group_marks[group];
    if (mark == CLEW_NONE)
        clew_ids_add(order->touched_groups, (guint32)group);
    if (instance->flow == CLEW_FLOW_UPWARD && order->direction == FORWARD) {
        reach_slots(order, (ClewSlots){slot, mark == CLEW_NONE ? instance->end : mark + 1}, slot,
                    via);
        order->group_marks[group] = MIN(mark, slot);
    } else if (instance->flow == CLEW_FLOW_UPWARD) {
        reach_slots(order, (ClewSlots){mark == CLEW_NONE ? instance->first : mark, slot}, slot,
                    via);
        order->group_marks[group] = mark == CLEW_NONE ? slot : MAX(mark, slot);
    } else if (mark == CLEW_NONE) {
        reach_slots(order, clew_instance_peers(instance, slot), slot, via);
        order->group_marks[group] = instance->second == CLEW_NONE ? slot : SPENT;
    } else if (mark != SPENT && mark != slot) {
        reach_slots(order, (ClewSlots){mark, mark + 1}, slot, via);
        order->group_marks[group] = SPENT;
    }
}

/* Follows the edges that end at members without a list. */
static void spread(ClewOrder *order, ClewEvent member, ClewEvent via) {
    const ClewInstance *instance = clew_history_instance(order->history, member);
    guint32 slot = order->history->link[member];
    if (instance->flow == CLEW_FLOW_NONE || clew_instance_has_only_lists(instance))
        return;
    if (instance->flow == CLEW_FLOW_FROM_ROOT || instance->flow == CLEW_FLOW_TO_ROOT) {
        gboolean outward = (instance->flow == CLEW_FLOW_FROM_ROOT) == (order->direction == FORWARD);
        if (outward != (member == instance->root))
            return;
        if (!outward) {
            guint32 root = order->history->link[instance->root];
            ClewSlots peers = clew_instance_peers(instance, slot);
            if (root >= peers.first && root < peers.end)
                reach_slots(order, (ClewSlots){root, root + 1}, slot, via);
            return;
        }
    }
    spread_to_many(order, instance, slot, via);
}

static void follow_forward(ClewOrder *order, ClewEvent event) {
    const ClewHistory *history = order->history;
    if (clew_history_type(history, event) == CLEW_WRITE)
        reach(order, history->link[event], event);
    else if (clew_history_instance(history, event) &&
             clew_history_departure(history, event) == event)
        spread(order, event, event);
    if (!(history->flags[event] & CLEW_FLAG_LAUNCHES))
        return;
    guint n;
    const ClewEdge *edges = clew_history_launches_from(history, event, &n);
    for (guint i = 0; i < n; i++) {
        if (!clew_history_launches_to_list(history, edges[i]))
            spread(order, edges[i].to, event);
        else if (clew_history_instance(history, edges[i].to)->flow != CLEW_FLOW_NONE)
            reach(order, edges[i].to, event);
    }
}

static void follow_backward(ClewOrder *order, ClewEvent event) {
    const ClewHistory *history = order->history;
    const ClewInstance *instance = clew_history_instance(history, event);
    if (!instance) {
        if (clew_history_type(history, event) == CLEW_READ)
            reach(order, history->link[event], event);
    } else if (instance->flow != CLEW_FLOW_NONE &&
               clew_history_has_list(history, instance, event)) {
        guint n;
        const ClewEdge *edges = clew_history_neighbours_to(history, event, &n);
        for (guint i = 0; i < n && edges[i].from != event; i++)
            reach(order, clew_history_departure_to_list(history, edges[i].from), event);
    } else {
        spread(order, event, event);
    }
}

static void follow_handovers(ClewOrder *order, ClewEvent event) {
    gboolean forward = order->direction == FORWARD;
    guint n;
    const ClewEdge *edges = (forward ? clew_history_handovers_from
                                     : clew_history_handovers_to)(order->history, event, &n);
    for (guint i = 0; i < n; i++)
        reach(order, forward ? edges[i].to : edges[i].from, event);
}

static void follow(ClewOrder *order, ClewEvent event) {
    if (order->history->flags[event] & CLEW_FLAG_LAUNCHES)
        follow_handovers(order, event);
    if (order->direction == FORWARD)
        follow_forward(order, event);
    else
        follow_backward(order, event);
}

static void forget_search(ClewOrder *order) {
    for (guint i = 0; i < order->touched_processes->len; i++) {
        Process *process = &order->processes[clew_ids_get(order->touched_processes, i)];
        process->frontier = process->seed = UNREACHED;
    }
    for (guint i = 0; i < order->touched_groups->len; i++)
        order->group_marks[clew_ids_get(order->touched_groups, i)] = CLEW_NONE;
    g_array_set_size(order->touched_processes, 0);
    g_array_set_size(order->touched_groups, 0);
    g_array_set_size(order->stretches, 0);
    order->found = FALSE;
}

/* A path needs an edge, so seeds are not reached themselves. All program order comes first,
 * since it costs no message. */
static void plant_seeds(ClewOrder *order, const GArray *seeds) {
    for (guint i = 0; i < seeds->len; i++) {
        ClewEvent event = clew_ids_get(seeds, i);
        Process *process = process_of(order, event);
        touch(order, clew_history_pid(order->history, event));
        process->seed = MIN(process->seed, order->direction * event);
    }
    order->current = CLEW_NONE;
    guint n_seeded = order->touched_processes->len;
    for (guint i = 0; i < n_seeded; i++) {
        guint32 pid = clew_ids_get(order->touched_processes, i);
        gint64 key = order->processes[pid].seed;
        if (key + 1 < end_key(order, pid))
            reach(order, (ClewEvent)((key + 1) * order->direction),
                  (ClewEvent)(key * order->direction));
    }
    for (guint i = 0; i < n_seeded && !order->found; i++) {
        gint64 key = order->processes[clew_ids_get(order->touched_processes, i)].seed;
        if (!is_beyond_horizon(order, (ClewEvent)(key * order->direction)))
            follow(order, (ClewEvent)(key * order->direction));
    }
}

gboolean clew_order_search(ClewOrder *order, const GArray *seeds) {
    forget_search(order);
    plant_seeds(order, seeds);
    for (guint i = 0; i < order->stretches->len && !order->found; i++) {
        Stretch stretch = g_array_index(order->stretches, Stretch, i);
        order->current = i;
        for (gint64 key = stretch.start; key < stretch.stop && !order->found; key++) {
            ClewEvent event = (ClewEvent)(key * order->direction);
            if (is_beyond_horizon(order, event))
                break;
            follow(order, event);
        }
    }
    return order->found;
}

void clew_order_clear_goals(ClewOrder *order, gint64 direction) {
    for (guint i = 0; i < order->goal_processes->len; i++)
        order->processes[clew_ids_get(order->goal_processes, i)].goal = NO_GOAL;
    g_array_set_size(order->goal_processes, 0);
    order->direction = direction;
    order->horizon = NO_GOAL;
}

void clew_order_add_goals(ClewOrder *order, const GArray *goals) {
    for (guint i = 0; i < goals->len; i++) {
        ClewEvent event = clew_ids_get(goals, i);
        Process *process = process_of(order, event);
        if (process->goal == NO_GOAL)
            clew_ids_add(order->goal_processes, clew_history_pid(order->history, event));
        process->goal = MAX(process->goal, order->direction * event);
        order->horizon = MAX(order->horizon, order->direction * order->history->logical[event]);
    }
}
