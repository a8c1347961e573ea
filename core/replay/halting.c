/* First each rank gets the items that it must do: the cut's, and all that those need. Then it goes
 * on towards its next event, as far as the others let it. */
#include "replay/halting.h"

enum { MOST_OBSTACLES = 8 };

/* As many tags as every MPI has. */
enum { N_DETOUR_TAGS = 32768 };

typedef struct {
    guint32 must;    /* items */
    guint32 natural; /* where it would halt if it needed nobody */
    guint32 n_met;   /* needs */
} Reach;

typedef struct {
    ClewPlan *plan;
    ClewHalting *halting;
    Reach *reaches;
    GArray *moved;    /* ranks whose `must` has grown */
    guint64 *has_met; /* by a collective's first member */
} Search;

static const ClewMember *member_at(const ClewPlan *plan, guint32 index) {
    return &g_array_index(plan->members, ClewMember, index);
}

/* The first item from `from` on that makes an event or ends the trace. */
static guint32 find_limit(const ClewRankPlan *rank, guint32 from) {
    guint32 limit = MAX(from, clew_plan_step(rank, rank->n_owed)->first_item);
    for (guint i = 0; i < rank->events->len; i++)
        if (clew_ids_get(rank->events, i) >= from)
            limit = MIN(limit, clew_ids_get(rank->events, i));
    return limit;
}

static void note_obstacle(const Search *search, guint32 rank, const ClewPlanNeed *need) {
    GArray *obstacles = search->halting->obstacles;
    const ClewPlanStep *step = clew_plan_step_of_item(&search->plan->ranks[rank], need->item);
    ClewObstacle obstacle = {clew_ids_get(search->plan->names, step->name), step->place};
    for (guint i = 0; i < obstacles->len; i++) {
        const ClewObstacle *known = &g_array_index(obstacles, ClewObstacle, i);
        if (known->call == obstacle.call && known->place == obstacle.place)
            return;
    }
    if (!need->is_message && obstacle.call && obstacles->len < MOST_OBSTACLES)
        g_array_append_val(obstacles, obstacle);
}

/* Returns whether that takes the rank past an event beyond the cut. */
static gboolean require(Search *search, guint32 rank, guint32 item) {
    Reach *reach = &search->reaches[rank];
    if (item < reach->must)
        return FALSE;
    reach->must = item + 1;
    clew_ids_add(search->moved, rank);
    return item >= reach->natural;
}

static gboolean meet_need(Search *search, const ClewPlanNeed *need) {
    if (need->rank != CLEW_NONE)
        return require(search, need->rank, need->target);
    if (clew_bits_get(search->has_met, need->target))
        return FALSE;
    clew_bits_set(search->has_met, need->target);
    gboolean extends = FALSE;
    for (guint32 i = need->target, end = clew_plan_collective_end(search->plan, i); i < end; i++)
        extends |=
            require(search, member_at(search->plan, i)->rank, member_at(search->plan, i)->start);
    return extends;
}

static void close_over_needs(Search *search) {
    for (guint i = 0; i < search->moved->len; i++) {
        guint32 rank = clew_ids_get(search->moved, i);
        const GArray *needs = search->plan->ranks[rank].needs;
        for (Reach *reach = &search->reaches[rank]; reach->n_met < needs->len; reach->n_met++) {
            const ClewPlanNeed *need = &g_array_index(needs, ClewPlanNeed, reach->n_met);
            if (need->item >= reach->must)
                break;
            if (meet_need(search, need))
                note_obstacle(search, rank, need);
        }
    }
}

/* A call is divided only where the cut or another rank demands it. */
static void halt_before(const Search *search, guint32 rank, guint32 item) {
    ClewRankPlan *own = &search->plan->ranks[rank];
    guint32 entry = item < own->items->len ? clew_plan_step_of_item(own, item)->first_item : item;
    own->halt = entry >= search->reaches[rank].must ? entry : item;
}

static gboolean has_started(const ClewPlan *plan, const ClewMember *member) {
    return member->start < plan->ranks[member->rank].halt;
}

/* `has_met` remembers the collectives that were found complete in this round. */
static gboolean is_met(const Search *search, const ClewPlanNeed *need) {
    const ClewPlan *plan = search->plan;
    if (need->rank != CLEW_NONE)
        return need->target < plan->ranks[need->rank].halt;
    if (clew_bits_get(search->has_met, need->target))
        return TRUE;
    guint32 end = clew_plan_collective_end(plan, need->target);
    const ClewMember *first = member_at(plan, need->target);
    for (const ClewMember *member = first; member < first + (end - need->target); member++)
        if (!has_started(plan, member))
            return FALSE;
    clew_bits_set(search->has_met, need->target);
    return TRUE;
}

static gboolean retreat(const Search *search, guint32 rank) {
    const ClewRankPlan *own = &search->plan->ranks[rank];
    for (guint i = search->reaches[rank].n_met; i < own->needs->len; i++) {
        const ClewPlanNeed *need = &g_array_index(own->needs, ClewPlanNeed, i);
        if (need->item >= own->halt)
            break;
        if (!is_met(search, need)) {
            halt_before(search, rank, need->item);
            return TRUE;
        }
    }
    return FALSE;
}

static void advance(Search *search) {
    const ClewPlan *plan = search->plan;
    for (guint32 rank = 0; rank < plan->history->n_procs; rank++)
        halt_before(search, rank, find_limit(&plan->ranks[rank], search->reaches[rank].must));
    for (gboolean has_changed = TRUE; has_changed;) {
        has_changed = FALSE;
        g_free(search->has_met);
        search->has_met = clew_bits_new(plan->members->len);
        for (guint32 rank = 0; rank < plan->history->n_procs; rank++)
            has_changed |= retreat(search, rank);
    }
}

static gboolean is_done(const ClewPlan *plan, ClewEvent event, ClewItem **item) {
    guint32 pid = clew_history_pid(plan->history, event);
    const ClewRankPlan *rank = &plan->ranks[pid];
    guint32 index = clew_ids_get(rank->events, event - plan->history->first[pid]);
    *item = clew_plan_item(rank, index);
    return index < rank->halt;
}

static void buffer_sends(const ClewPlan *plan) {
    const ClewHistory *history = plan->history;
    for (ClewEvent write = 0; write < history->n_events; write++) {
        ClewItem *item;
        if (clew_history_type(history, write) != CLEW_WRITE || !is_done(plan, write, &item) ||
            item->treatment == CLEW_UNAWAITED)
            continue;
        ClewEvent read = clew_history_other_end(history, write);
        if (read >= history->n_events || history->flags[write] & CLEW_FLAG_UNCERTAIN ||
            !is_done(plan, read, &(ClewItem *){NULL}))
            item->treatment = CLEW_BUFFERED;
    }
}

static void add_debts(ClewPlan *plan, const ClewMember *members, guint32 n, const GArray *ranks,
                      ClewItem item) {
    g_autofree guint64 *present = clew_bits_new(plan->history->n_procs);
    for (guint32 i = 0; i < n; i++)
        clew_bits_set(present, members[i].rank);
    ClewDebt debt = {members->comm, item};
    for (guint i = 0; i < ranks->len; i++)
        if (!clew_bits_get(present, clew_ids_get(ranks, i)))
            g_array_append_val(plan->ranks[clew_ids_get(ranks, i)].debts, debt);
}

static void detour_collective(ClewPlan *plan, const ClewMember *members, guint32 n, gint32 tag) {
    const ClewComm *comm = g_hash_table_lookup(plan->comms, GUINT_TO_POINTER(members->comm));
    const GArray *ranks = comm ? comm->members : NULL;
    guint32 n_started = 0;
    gboolean is_divided = FALSE;
    if (!ranks || !members->is_collective)
        return;
    for (const ClewMember *member = members; member < members + n; member++) {
        n_started += has_started(plan, member) ? 1 : 0;
        is_divided |= member->blocks && has_started(plan, member) &&
                      member->end >= plan->ranks[member->rank].halt;
    }
    gboolean crosses = n_started > 0 && (n_started < ranks->len || is_divided) &&
                       members->kind != CLEW_COLLECTIVE_OF_ALL;
    for (const ClewMember *member = members; crosses && member < members + n; member++) {
        ClewItem *item = clew_plan_item(&plan->ranks[member->rank], member->start);
        item->treatment = member->kind == CLEW_COLLECTIVE_OF_ALL ? CLEW_AS_GIVEN : CLEW_DETOURED;
        item->tag = tag;
    }
    if (n < ranks->len && n_started > 0)
        add_debts(plan, members, n, ranks,
                  (ClewItem){crosses ? CLEW_DETOURED : CLEW_AS_GIVEN, .tag = tag});
}

static void detour_collectives(ClewPlan *plan) {
    gint32 tag = 0;
    for (guint32 first = 0, end; first < plan->members->len; first = end) {
        end = clew_plan_collective_end(plan, first);
        detour_collective(plan, member_at(plan, first), end - first, tag);
        tag = (tag + 1) % N_DETOUR_TAGS;
    }
}

static void start_from_cut(Search *search, const GArray *cut) {
    for (guint32 rank = 0; rank < search->plan->history->n_procs; rank++) {
        const ClewRankPlan *own = &search->plan->ranks[rank];
        Reach *reach = &search->reaches[rank];
        for (guint32 i = 0; i < (cut ? clew_ids_get(cut, rank) : own->events->len); i++)
            reach->must = MAX(reach->must, clew_ids_get(own->events, i) + 1);
        reach->natural = find_limit(own, reach->must);
        clew_ids_add(search->moved, rank);
    }
}

static void sum_up(const Search *search) {
    for (guint32 rank = 0; rank < search->plan->history->n_procs; rank++) {
        const ClewRankPlan *own = &search->plan->ranks[rank];
        guint32 n_done = 0;
        for (guint i = 0; i < own->events->len; i++)
            n_done += clew_ids_get(own->events, i) < own->halt;
        clew_ids_add(search->halting->cut, n_done);
        if (own->halt > search->reaches[rank].natural)
            clew_ids_add(search->halting->extended, rank);
    }
}

ClewHalting *clew_plan_halt_at(ClewPlan *plan, const GArray *cut) {
    ClewHalting *halting = g_new(ClewHalting, 1);
    *halting = (ClewHalting){clew_ids_new(), clew_ids_new(),
                             g_array_new(FALSE, FALSE, sizeof(ClewObstacle))};
    g_autofree Reach *reaches = g_new0(Reach, plan->history->n_procs);
    g_autoptr(GArray) moved = clew_ids_new();
    Search search = {plan, halting, reaches, moved, clew_bits_new(plan->members->len)};
    start_from_cut(&search, cut);
    close_over_needs(&search);
    advance(&search);
    g_free(search.has_met);
    buffer_sends(plan);
    detour_collectives(plan);
    sum_up(&search);
    return halting;
}

void clew_halting_free(ClewHalting *halting) {
    g_array_unref(halting->cut);
    g_array_unref(halting->extended);
    g_array_unref(halting->obstacles);
    g_free(halting);
}
