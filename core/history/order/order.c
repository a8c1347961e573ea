#include "history/order/order-search.h"

const char *clew_relation_name(ClewRelation relation) {
    static const char *const names[] = {"parallels", "precedes", "follows", "overlaps"};
    return names[relation];
}

static gboolean reaches(ClewOrder *order, const GArray *from, const GArray *to) {
    clew_order_clear_goals(order, FORWARD);
    clew_order_add_goals(order, to);
    return clew_order_search(order, from);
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

gboolean clew_order_leads_to(ClewOrder *order, ClewEvent from, ClewEvent to) {
    const ClewHistory *history = order->history;
    if (history->logical[from] > history->logical[to])
        return FALSE;
    if (clew_history_runs_on(history, to, clew_history_pid(history, from)))
        return from <= to;
    return reaches(order, &(GArray){(char *)&from, 1}, &(GArray){(char *)&to, 1});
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
    clew_order_clear_goals(order, direction);
    for (guint i = 0; i < sets->len; i++)
        clew_order_add_goals(order, sets->pdata[i]);
    g_autofree Rivals *rivals = rank_rivals(order, sets);
    for (guint i = 0; i < sets->len; i++) {
        exclude_goals(order, rivals, sets->pdata[i], i);
        if (!clew_bits_get(entangled, i) && clew_order_search(order, sets->pdata[i]))
            clew_bits_set(entangled, i);
        exclude_goals(order, rivals, sets->pdata[i], CLEW_NONE);
    }
}

GArray *clew_order_find_entangled(ClewOrder *order, const GPtrArray *sets) {
    g_autofree guint64 *entangled = clew_bits_new(sets->len);
    mark_entangled(order, sets, FORWARD, entangled);
    mark_entangled(order, sets, BACKWARD, entangled);
    return clew_bits_list(entangled, sets->len);
}

static void search_everywhere(ClewOrder *order, const GArray *seeds, gint64 direction) {
    clew_order_clear_goals(order, direction);
    order->horizon = UNREACHED;
    clew_order_search(order, seeds);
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

GArray *clew_order_future(ClewOrder *order, const GArray *events) {
    GArray *future = clew_ids_new();
    search_everywhere(order, events, FORWARD);
    for (guint32 pid = 0; pid < order->history->n_procs; pid++) {
        gint64 key = MIN(order->processes[pid].frontier, order->processes[pid].seed);
        clew_ids_add(future, key == UNREACHED ? CLEW_NONE : (ClewEvent)key);
    }
    return future;
}
