/* Gives each event a logical time by replaying the history: a process runs until its next event
 * needs one that has no time yet. Processes that can never go on again wait in a cycle. */
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "history/describe.h"
#include "history/finish.h"
#include "history/order/flow.h"

#include <string.h>

/* In place of a time. From STOPPED on, a process has stopped at the event and must be woken; its
 * number is added, which spares a look at the column of pids. */
#define UNREACHED CLEW_NONE
#define STOPPED (UNREACHED - CLEW_MAX_PROCESSES)

G_STATIC_ASSERT(STOPPED > CLEW_MAX_EVENTS);

typedef struct {
    ClewHistory *history;
    ClewEvent *head;   /* by process: its first event without a time */
    guint32 *runnable; /* processes, each at most once */
    guint32 n_runnable;
    /* By slot: when the member's data is ready, or CLEW_NONE. Below its group's `gathered`, the
     * latest such time up to that slot. */
    guint32 *arrival;
    guint32 *gathered; /* by group of an instance: its first slot that has not arrived */
} Replay;

static inline void wake(Replay *replay, ClewEvent event) {
    guint32 pid = replay->history->logical[event] - STOPPED;
    if (pid >= CLEW_MAX_PROCESSES)
        return;
    replay->history->logical[event] = UNREACHED;
    replay->runnable[replay->n_runnable++] = pid;
}

static void wake_members(Replay *replay, ClewSlots slots) {
    for (guint32 slot = slots.first; slot < slots.end; slot++)
        wake(replay, replay->history->members[slot]);
}

static void arrive(Replay *replay, guint32 slot, guint32 time) {
    const ClewHistory *history = replay->history;
    if (replay->arrival[slot] != CLEW_NONE)
        return;
    replay->arrival[slot] = time;
    const ClewInstance *instance = &history->instances[history->instance_of_slot[slot]];
    ClewSlots group = clew_instance_group(instance, clew_instance_side(instance, slot));
    guint32 *next = &replay->gathered[clew_history_group_of_slot(history, slot)];
    for (; *next < group.end && replay->arrival[*next] != CLEW_NONE; ++*next) {
        if (*next > group.first)
            replay->arrival[*next] = MAX(replay->arrival[*next], replay->arrival[*next - 1]);
        if (instance->flow == CLEW_FLOW_UPWARD)
            wake(replay, history->members[*next]);
    }
    if (*next == group.end && instance->flow != CLEW_FLOW_UPWARD)
        wake_members(replay, clew_instance_peers(instance, slot));
}

/* The next five return an event that must have its time first, or else CLEW_NONE and raise
 * `time` to what the edges demand. */

static ClewEvent wait_for_event(const Replay *replay, ClewEvent earlier, guint32 *time) {
    if (replay->history->logical[earlier] >= STOPPED)
        return earlier;
    *time = MAX(*time, replay->history->logical[earlier] + 1);
    return CLEW_NONE;
}

static ClewEvent wait_for_sources(const Replay *replay, ClewEvent event, guint32 *time) {
    guint n;
    const ClewEdge *edges = clew_history_neighbours_to(replay->history, event, &n);
    for (guint i = 0; i < n && edges[i].from != event; i++) {
        ClewEvent departure = clew_history_departure_to_list(replay->history, edges[i].from);
        if (departure != CLEW_NONE && wait_for_event(replay, departure, time) != CLEW_NONE)
            return departure;
    }
    return CLEW_NONE;
}

static ClewEvent wait_for_handovers(const Replay *replay, ClewEvent event, guint32 *time) {
    guint n;
    const ClewEdge *edges = clew_history_handovers_to(replay->history, event, &n);
    for (guint i = 0; i < n; i++)
        if (edges[i].from != event && wait_for_event(replay, edges[i].from, time) != CLEW_NONE)
            return edges[i].from;
    return CLEW_NONE;
}

static ClewEvent wait_for_members(Replay *replay, const ClewInstance *instance, ClewEvent event,
                                  guint32 *time) {
    const ClewHistory *history = replay->history;
    guint32 slot = history->link[event];
    if (!clew_instance_has_only_lists(instance))
        arrive(replay, slot, *time);
    if (clew_history_has_list(history, instance, event))
        return wait_for_sources(replay, event, time);
    ClewSlots peers = clew_instance_peers(instance, slot);
    if (peers.first == peers.end ||
        (instance->flow == CLEW_FLOW_TO_ROOT && event != instance->root))
        return CLEW_NONE;
    guint32 last_needed = instance->flow == CLEW_FLOW_UPWARD ? slot : peers.end - 1;
    guint32 gathered = replay->gathered[clew_history_group_of_slot(history, last_needed)];
    if (gathered <= last_needed)
        return history->members[gathered];
    *time = MAX(*time, replay->arrival[last_needed]);
    return CLEW_NONE;
}

static ClewEvent wait_for_edges(Replay *replay, ClewEvent event, guint32 *time) {
    const ClewHistory *history = replay->history;
    const ClewInstance *instance = clew_history_instance(history, event);
    ClewEvent awaited = history->flags[event] & CLEW_FLAG_LAUNCHES
                            ? wait_for_handovers(replay, event, time)
                            : CLEW_NONE;
    if (awaited != CLEW_NONE)
        return awaited;
    if (!instance) {
        ClewEvent send = history->link[event];
        gboolean receives = send != CLEW_NONE && clew_history_type(history, event) == CLEW_READ;
        return receives ? wait_for_event(replay, send, time) : CLEW_NONE;
    }
    if (instance->flow == CLEW_FLOW_NONE)
        return CLEW_NONE;
    if (instance->flow == CLEW_FLOW_FROM_ROOT)
        return event == instance->root ? CLEW_NONE : wait_for_event(replay, instance->root, time);
    return wait_for_members(replay, instance, event, time);
}

static void wake_successors(Replay *replay, ClewEvent event) {
    const ClewHistory *history = replay->history;
    ClewType type = clew_history_type(history, event);
    if (type == CLEW_WRITE && history->link[event] != CLEW_NONE)
        wake(replay, history->link[event]);
    else if (type == CLEW_MULTICAST && clew_history_instance(history, event))
        wake_members(replay, clew_instance_peers(clew_history_instance(history, event),
                                                 history->link[event]));
    if (!(history->flags[event] & CLEW_FLAG_LAUNCHES))
        return;
    guint n;
    const ClewEdge *edges = clew_history_handovers_from(history, event, &n);
    for (guint i = 0; i < n; i++)
        wake(replay, edges[i].to);
    edges = clew_history_launches_from(history, event, &n);
    for (guint i = 0; i < n; i++) {
        if (clew_history_launches_to_list(history, edges[i]))
            wake(replay, edges[i].to);
        else
            arrive(replay, history->link[edges[i].to], history->logical[event] + 1);
    }
}

/* Visiting every process in turn reads more places at once than a processor foresees. */
static inline void prefetch_after(const ClewHistory *history, ClewEvent event) {
    ClewEvent near = MIN(event + 16, history->n_events);
    __builtin_prefetch(&history->logical[near]);
    __builtin_prefetch(&history->link[near]);
    __builtin_prefetch(&history->flags[near]);
}

/* Returns the event that the process now waits for, or CLEW_NONE at its end. */
static ClewEvent run_process(Replay *replay, guint32 pid) {
    ClewHistory *history = replay->history;
    ClewEvent event = replay->head[pid];
    ClewEvent awaited = CLEW_NONE;
    prefetch_after(history, event);
    guint32 time = event > history->first[pid] ? history->logical[event - 1] + 1 : 0;
    for (ClewEvent end = history->first[pid + 1]; event < end; event++, time++) {
        guint8 flags = history->flags[event];
        ClewEvent other = history->link[event];
        if (flags == CLEW_WRITE && other != CLEW_NONE) {
            history->logical[event] = time;
            wake(replay, other);
            continue;
        }
        awaited = flags == CLEW_READ && other != CLEW_NONE ? wait_for_event(replay, other, &time)
                                                           : wait_for_edges(replay, event, &time);
        if (awaited != CLEW_NONE) {
            history->logical[event] = STOPPED + pid;
            break;
        }
        history->logical[event] = time;
        if (flags != CLEW_READ)
            wake_successors(replay, event);
    }
    replay->head[pid] = event;
    return awaited;
}

static void run_all(Replay *replay) {
    while (replay->n_runnable > 0)
        run_process(replay, replay->runnable[--replay->n_runnable]);
}

static guint32 awaited_process(Replay *replay, guint32 stuck) {
    return clew_history_pid(replay->history, run_process(replay, stuck));
}

/* Returns the waiting events of the cycle that holds up `stuck`. */
static GArray *find_cycle(Replay *replay, guint32 stuck) {
    guint32 slow = stuck;
    guint32 fast = stuck;
    do {
        slow = awaited_process(replay, slow);
        fast = awaited_process(replay, awaited_process(replay, fast));
    } while (slow != fast);
    GArray *cycle = clew_ids_new();
    do {
        clew_ids_add(cycle, replay->head[slow]);
        slow = awaited_process(replay, slow);
    } while (slow != fast);
    return cycle;
}

static gboolean refuse_cycle(const ClewHistory *history, const GArray *cycle, GError **error) {
    enum { MOST_SHOWN = 4 };
    g_autoptr(GString) events = g_string_new(NULL);
    for (guint i = 0; i < MIN(cycle->len, MOST_SHOWN); i++) {
        g_string_append(events, i ? ", which waits for what follows " : "");
        clew_describe_event(events, history, clew_ids_get(cycle, i));
    }
    return clew_fail(error, CLEW_ERROR_INPUT, "%s: the order of events has a cycle: %s, %s",
                     history->path, events->str,
                     cycle->len > MOST_SHOWN ? "and so on"
                                             : "which waits for what follows the first");
}

/* Prefers a collective that moved no data, since MPI may let ranks leave just those early. */
static ClewEvent weakest_link(const ClewHistory *history, const GArray *cycle) {
    ClewEvent weakest = clew_ids_get(cycle, 0);
    for (guint i = 0; i < cycle->len; i++) {
        ClewEvent event = clew_ids_get(cycle, i);
        if (!clew_history_instance(history, event))
            continue;
        if (clew_history_code(history, CLEW_FIELD_BYTES, event) == 0)
            return event;
        weakest = event;
    }
    return weakest;
}

/* MPI need not wait where a handover says, so the loss of one is no gap. */
static gboolean break_handover(Replay *replay, const GArray *cycle) {
    for (guint i = 0; i < cycle->len; i++) {
        ClewEvent event = clew_ids_get(cycle, i);
        ClewEvent awaited = wait_for_handovers(replay, event, &(guint32){0});
        if (awaited == CLEW_NONE)
            continue;
        guint n;
        ClewEdge *edges = (ClewEdge *)clew_history_handovers_to(replay->history, event, &n);
        for (guint k = 0; k < n; k++)
            edges[k].from = edges[k].from == awaited ? event : edges[k].from;
        wake(replay, event);
        return TRUE;
    }
    return FALSE;
}

static void break_cycle(Replay *replay, const GArray *cycle) {
    ClewHistory *history = replay->history;
    if (break_handover(replay, cycle))
        return;
    ClewEvent event = weakest_link(history, cycle);
    if (clew_history_instance(history, event)) {
        ClewInstance *instance =
            &history->instances[history->instance_of_slot[history->link[event]]];
        instance->flow = CLEW_FLOW_NONE;
        wake_members(replay, (ClewSlots){instance->first, instance->end});
        clew_history_add_gap(history, "collectives whose edges would close a cycle", 1);
        return;
    }
    ClewEvent send = history->link[event];
    history->link[send] = history->link[event] = CLEW_NONE;
    history->flags[send] |= CLEW_FLAG_UNCERTAIN;
    history->flags[event] |= CLEW_FLAG_UNCERTAIN;
    wake(replay, event);
    clew_history_add_gap(history, "messages whose pairing would close a cycle", 1);
}

static gboolean replay_history(Replay *replay, ClewCyclePolicy cycles, GError **error) {
    const ClewHistory *history = replay->history;
    for (guint32 slot = 0; slot < history->n_slots; slot++)
        if (clew_history_slot_departure(history, slot) == CLEW_NONE)
            arrive(replay, slot, 0);
    for (guint32 pid = history->n_procs; pid-- > 0;)
        replay->runnable[replay->n_runnable++] = pid;
    run_all(replay);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        while (replay->head[pid] < history->first[pid + 1]) {
            g_autoptr(GArray) cycle = find_cycle(replay, pid);
            if (cycles == CLEW_CYCLES_REFUSE)
                return refuse_cycle(history, cycle, error);
            break_cycle(replay, cycle);
            run_all(replay);
        }
    }
    return TRUE;
}

static void set_unreached(gpointer times, guint32 from, guint32 to) {
    memset((guint32 *)times + from, 0xff, (to - from) * sizeof(guint32));
}

gboolean clew_history_assign_logical_times(ClewHistory *history, ClewCyclePolicy cycles,
                                           GError **error) {
    history->logical = clew_renew_large(guint32, NULL, history->n_events + 1);
    clew_for_ranges(history->n_events, set_unreached, history->logical);
    g_autofree ClewEvent *head =
        g_memdup2(history->first, (history->n_procs + 1) * sizeof(ClewEvent));
    g_autofree guint32 *arrival = clew_renew_large(guint32, NULL, history->n_slots + 1);
    g_autofree guint32 *gathered = g_new(guint32, 2 * (gsize)history->n_instances);
    g_autofree guint32 *runnable = g_new(guint32, history->n_procs + 1);
    clew_for_ranges(history->n_slots, set_unreached, arrival);
    for (gsize i = 0; i < 2 * (gsize)history->n_instances; i++)
        gathered[i] = clew_instance_group(&history->instances[i / 2], i % 2).first;
    Replay replay = {history, head, runnable, 0, arrival, gathered};
    return replay_history(&replay, cycles, error);
}
