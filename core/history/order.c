/* What an event reaches on a process is a suffix of it (a prefix, going back), so a search keeps
 * one frontier for each process. It scans each newly reached stretch once, breadth first.
 *
 * Both directions share the code through keys: an event's key is its id times the direction, so
 * the search always moves towards higher keys. */
#include "history/order.h"

enum { FORWARD = 1, BACKWARD = -1 };

#define UNREACHED G_MAXINT64
#define NO_GOAL G_MININT64
#define HUB_SPENT (CLEW_NONE - 1)

typedef struct {
    gint64 start; /* keys start..stop-1 are to be scanned */
    gint64 stop;
    ClewEvent via;  /* where the edge that led here leaves from */
    guint32 parent; /* the stretch that holds `via`; CLEW_NONE if that is a seed */
} Stretch;

typedef struct {
    gint64 frontier; /* the lowest key reached */
    gint64 goal;     /* reaching this key or a lower one ends the search */
    gint64 seed;     /* the lowest key among the starting events */
} Process;

struct ClewOrder {
    const ClewHistory *history;
    Process *processes;
    guint32 *hub_marks; /* by hub: the slot that last spread through it, or CLEW_NONE */
    GArray *touched_processes;
    GArray *touched_hubs;
    GArray *goal_processes;
    GArray *stretches;
    gint64 direction;
    gint64 horizon;  /* events whose logical time, as a key, is higher cannot reach the goal */
    guint32 current; /* the stretch being scanned */
    gboolean found;  /* the last stretch starts at or before a goal */
};

ClewOrder *clew_order_new(const ClewHistory *history) {
    ClewOrder *order = g_new0(ClewOrder, 1);
    order->history = history;
    order->processes = g_new(Process, history->n_procs);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        order->processes[pid] = (Process){UNREACHED, NO_GOAL, UNREACHED};
    order->hub_marks = g_new(guint32, history->n_hubs);
    for (guint32 i = 0; i < history->n_hubs; i++)
        order->hub_marks[i] = CLEW_NONE;
    order->touched_processes = clew_ids_new();
    order->touched_hubs = clew_ids_new();
    order->goal_processes = clew_ids_new();
    order->stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    return order;
}

void clew_order_free(ClewOrder *order) {
    g_free(order->processes);
    g_free(order->hub_marks);
    g_array_unref(order->touched_processes);
    g_array_unref(order->touched_hubs);
    g_array_unref(order->goal_processes);
    g_array_unref(order->stretches);
    g_free(order);
}

const char *clew_relation_name(ClewRelation relation) {
    static const char *const names[] = {"parallels", "precedes", "follows", "overlaps"};
    return names[relation];
}

static Process *process_of(const ClewOrder *order, ClewEvent event) {
    return &order->processes[clew_history_pid(order->history, event)];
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

static void reach_slots(ClewOrder *order, guint32 first, guint32 end, guint32 own, ClewEvent via) {
    for (guint32 slot = first; slot < end && !order->found; slot++) {
        ClewEvent member = order->history->members[slot];
        if (order->direction == BACKWARD)
            member = clew_history_flow_source(order->history, member);
        if (slot != own)
            reach(order, member, via);
    }
}

/* The marks let each search pass over a hub's members once, however many of them it meets. */
static void spread_to_many(ClewOrder *order, const ClewHub *hub, guint32 slot, ClewEvent via) {
    guint32 index = order->history->hub_of_slot[slot];
    guint32 mark = order->hub_marks[index];
    if (mark == CLEW_NONE)
        clew_ids_add(order->touched_hubs, index);
    if (hub->flow == CLEW_FLOW_UPWARD && order->direction == FORWARD) {
        reach_slots(order, slot, mark == CLEW_NONE ? hub->end : mark + 1, slot, via);
        order->hub_marks[index] = MIN(mark, slot);
    } else if (hub->flow == CLEW_FLOW_UPWARD) {
        reach_slots(order, mark == CLEW_NONE ? hub->first : mark, slot, slot, via);
        order->hub_marks[index] = mark == CLEW_NONE ? slot : MAX(mark, slot);
    } else if (mark == CLEW_NONE) {
        reach_slots(order, hub->first, hub->end, slot, via);
        order->hub_marks[index] = slot;
    } else if (mark != HUB_SPENT && mark != slot) {
        reach_slots(order, mark, mark + 1, slot, via);
        order->hub_marks[index] = HUB_SPENT;
    }
}

static void spread(ClewOrder *order, ClewEvent member, ClewEvent via) {
    const ClewHub *hub = clew_history_hub(order->history, member);
    if (hub->flow == CLEW_FLOW_NONE || hub->flow == CLEW_FLOW_NEIGHBOURS)
        return;
    if (hub->flow == CLEW_FLOW_FROM_ROOT || hub->flow == CLEW_FLOW_TO_ROOT) {
        gboolean outward = (hub->flow == CLEW_FLOW_FROM_ROOT) == (order->direction == FORWARD);
        if (outward != (member == hub->root))
            return;
        if (!outward) {
            reach(order, hub->root, via);
            return;
        }
    }
    spread_to_many(order, hub, order->history->link[member], via);
}

static void follow_forward(ClewOrder *order, ClewEvent event) {
    const ClewHistory *history = order->history;
    if (clew_history_type(history, event) == CLEW_WRITE)
        reach(order, history->link[event], event);
    else if (clew_history_hub(history, event) && clew_history_flow_source(history, event) == event)
        spread(order, event, event);
    if (!(history->flags[event] & CLEW_FLAG_LAUNCHES))
        return;
    guint n;
    const ClewEdge *edges = clew_history_launches_from(history, event, &n);
    for (guint i = 0; i < n; i++) {
        if (clew_history_hub(history, edges[i].to)->flow == CLEW_FLOW_NEIGHBOURS)
            reach(order, edges[i].to, event);
        else
            spread(order, edges[i].to, event);
    }
}

static void follow_backward(ClewOrder *order, ClewEvent event) {
    const ClewHistory *history = order->history;
    const ClewHub *hub = clew_history_hub(history, event);
    if (!hub) {
        if (clew_history_type(history, event) == CLEW_READ)
            reach(order, history->link[event], event);
    } else if (hub->flow == CLEW_FLOW_NEIGHBOURS) {
        guint n;
        const ClewEdge *edges = clew_history_neighbours_to(history, event, &n);
        for (guint i = 0; i < n; i++)
            reach(order, edges[i].from, event);
    } else {
        spread(order, event, event);
    }
}

static void follow(ClewOrder *order, ClewEvent event) {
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
    for (guint i = 0; i < order->touched_hubs->len; i++)
        order->hub_marks[clew_ids_get(order->touched_hubs, i)] = CLEW_NONE;
    g_array_set_size(order->touched_processes, 0);
    g_array_set_size(order->touched_hubs, 0);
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

static gboolean search(ClewOrder *order, const GArray *seeds) {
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

static void clear_goals(ClewOrder *order, gint64 direction) {
    for (guint i = 0; i < order->goal_processes->len; i++)
        order->processes[clew_ids_get(order->goal_processes, i)].goal = NO_GOAL;
    g_array_set_size(order->goal_processes, 0);
    order->direction = direction;
    order->horizon = NO_GOAL;
}

static void add_goals(ClewOrder *order, const GArray *goals) {
    for (guint i = 0; i < goals->len; i++) {
        ClewEvent event = clew_ids_get(goals, i);
        Process *process = process_of(order, event);
        if (process->goal == NO_GOAL)
            clew_ids_add(order->goal_processes, clew_history_pid(order->history, event));
        process->goal = MAX(process->goal, order->direction * event);
        order->horizon = MAX(order->horizon, order->direction * order->history->logical[event]);
    }
}

static gboolean reaches(ClewOrder *order, const GArray *from, const GArray *to) {
    clear_goals(order, FORWARD);
    add_goals(order, to);
    return search(order, from);
}

typedef struct {
    guint32 earliest;
    guint32 latest;
} Times;

static Times times_of(const ClewHistory *history, const GArray *events) {
    Times times = {G_MAXUINT32, 0};
    for (guint i = 0; i < events->len; i++) {
        times.earliest = MIN(times.earliest, history->logical[clew_ids_get(events, i)]);
        times.latest = MAX(times.latest, history->logical[clew_ids_get(events, i)]);
    }
    return times;
}

/* Whether the first of `from` comes before one of `to` on its own process, as in most loops. */
static gboolean leads_on_process(const ClewHistory *history, const GArray *from, const GArray *to) {
    ClewEvent first = clew_ids_get(from, 0);
    ClewEvent end = history->first[clew_history_pid(history, first) + 1];
    for (guint i = 0; i < to->len; i++)
        if (clew_ids_get(to, i) > first && clew_ids_get(to, i) < end)
            return TRUE;
    return FALSE;
}

ClewRelation clew_order_relate(ClewOrder *order, const GArray *a, const GArray *b) {
    const ClewHistory *history = order->history;
    if (a->len == 0 || b->len == 0)
        return CLEW_PARALLELS;
    Times of_a = times_of(history, a);
    Times of_b = times_of(history, b);
    gboolean precedes =
        of_a.earliest <= of_b.latest && (leads_on_process(history, a, b) || reaches(order, a, b));
    gboolean follows =
        of_b.earliest <= of_a.latest && (leads_on_process(history, b, a) || reaches(order, b, a));
    return (precedes ? CLEW_PRECEDES : 0) | (follows ? CLEW_FOLLOWS : 0);
}

/* The member of `events` nearest to `event` on its process, at it or on the given side. */
static ClewEvent nearest(const ClewOrder *order, const GArray *events, ClewEvent event,
                         gint64 side) {
    gint64 best = UNREACHED;
    for (guint i = 0; i < events->len; i++) {
        ClewEvent other = clew_ids_get(events, i);
        if (process_of(order, other) == process_of(order, event) && side * other >= side * event)
            best = MIN(best, side * other);
    }
    return (ClewEvent)(best * side);
}

static void prepend_step(GArray *path, ClewEvent event) {
    if (path->len == 0 || clew_ids_get(path, 0) != event)
        g_array_prepend_val(path, event);
}

GArray *clew_order_witness(ClewOrder *order, const GArray *from, const GArray *to) {
    GArray *path = clew_ids_new();
    if (!reaches(order, from, to))
        return path;
    const Stretch *stretch = &g_array_index(order->stretches, Stretch, order->stretches->len - 1);
    prepend_step(path, nearest(order, to, (ClewEvent)stretch->start, FORWARD));
    ClewEvent latest_start = clew_ids_get(path, 0) - 1;
    for (;; stretch = &g_array_index(order->stretches, Stretch, stretch->parent)) {
        gboolean is_seed = stretch->parent == CLEW_NONE;
        if (is_seed && stretch->start == stretch->via + 1 &&
            process_of(order, stretch->via) == process_of(order, stretch->via + 1))
            break;
        prepend_step(path, (ClewEvent)stretch->start);
        prepend_step(path, stretch->via);
        latest_start = stretch->via;
        if (is_seed)
            break;
    }
    prepend_step(path, nearest(order, from, latest_start, BACKWARD));
    return path;
}

/* The highest goal of a process, whose set it is from, and the highest from any other set. */
typedef struct {
    gint64 best;
    gint64 runner_up;
    guint owner;
} Rivals;

static Rivals *rank_rivals(ClewOrder *order, const GPtrArray *sets) {
    Rivals *rivals = g_new0(Rivals, order->history->n_procs);
    for (guint i = 0; i < order->goal_processes->len; i++)
        rivals[clew_ids_get(order->goal_processes, i)] = (Rivals){NO_GOAL, NO_GOAL, CLEW_NONE};
    for (guint owner = 0; owner < sets->len; owner++) {
        const GArray *events = sets->pdata[owner];
        for (guint i = 0; i < events->len; i++) {
            Rivals *rival = &rivals[clew_history_pid(order->history, clew_ids_get(events, i))];
            gint64 key = order->direction * clew_ids_get(events, i);
            if (rival->owner != owner)
                rival->runner_up = MAX(rival->runner_up, MIN(key, rival->best));
            if (key > rival->best) {
                rival->best = key;
                rival->owner = owner;
            }
        }
    }
    return rivals;
}

/* Leaves the goals of all sets but `excluded` on the processes of `events`. */
static void exclude_goals(ClewOrder *order, const Rivals *rivals, const GArray *events,
                          guint excluded) {
    for (guint i = 0; i < events->len; i++) {
        guint32 pid = clew_history_pid(order->history, clew_ids_get(events, i));
        const Rivals *rival = &rivals[pid];
        order->processes[pid].goal = rival->owner == excluded ? rival->runner_up : rival->best;
    }
}

static void mark_entangled(ClewOrder *order, const GPtrArray *sets, gint64 direction,
                           guint64 *entangled) {
    clear_goals(order, direction);
    for (guint i = 0; i < sets->len; i++)
        add_goals(order, sets->pdata[i]);
    g_autofree Rivals *rivals = rank_rivals(order, sets);
    for (guint i = 0; i < sets->len; i++) {
        exclude_goals(order, rivals, sets->pdata[i], i);
        if (!clew_bits_get(entangled, i) && search(order, sets->pdata[i]))
            clew_bits_set(entangled, i);
        exclude_goals(order, rivals, sets->pdata[i], CLEW_NONE);
    }
}

GArray *clew_order_find_entangled(ClewOrder *order, const GPtrArray *sets) {
    g_autofree guint64 *entangled = clew_bits_new(sets->len);
    mark_entangled(order, sets, FORWARD, entangled);
    mark_entangled(order, sets, BACKWARD, entangled);
    GArray *indexes = clew_ids_new();
    for (guint i = 0; i < sets->len; i++)
        if (clew_bits_get(entangled, i))
            clew_ids_add(indexes, i);
    return indexes;
}

static void search_everywhere(ClewOrder *order, const GArray *seeds, gint64 direction) {
    clear_goals(order, direction);
    order->horizon = UNREACHED;
    search(order, seeds);
}

GArray *clew_order_cut(ClewOrder *order, const GArray *events, ClewCutSide side) {
    const ClewHistory *history = order->history;
    GArray *cut = clew_ids_new();
    search_everywhere(order, events, BACKWARD);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        gint64 key = MIN(order->processes[pid].frontier, order->processes[pid].seed);
        clew_ids_add(cut, key == UNREACHED ? 0 : (guint32)(1 - key - history->first[pid]));
    }
    if (side == CLEW_CUT_AFTER)
        return cut;
    search_everywhere(order, events, FORWARD);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        gint64 key = MIN(order->processes[pid].frontier, order->processes[pid].seed);
        if (key - history->first[pid] < clew_ids_get(cut, pid))
            g_array_index(cut, guint32, pid) = (guint32)(key - history->first[pid]);
    }
    return cut;
}
