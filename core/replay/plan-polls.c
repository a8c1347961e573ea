/* Loops that read one place of a window and flush, until they find something there. What they read
 * cannot be forced, so they may go round any number of times, and a cut has to hold what they wait
 * for. */
#include "history/attributes.h"
#include "history/one-sided/direction.h"
#include "history/order/pairing.h"
#include "replay/planner.h"

static ClewChannel place_of(const ClewHistory *history, ClewEvent access) {
    return (ClewChannel){0, clew_history_target(history, access),
                         (guint64)clew_history_code(history, CLEW_FIELD_OFFSET, access),
                         clew_history_quark(history, CLEW_FIELD_COMM, access)};
}

static gboolean only_reads(const ClewHistory *history, ClewEvent access) {
    const ClewAttributes *attributes = clew_history_attributes(history, access);
    return !clew_history_op(history, access)->writes ||
           (attributes && g_strcmp0(clew_reduction_name(attributes->reduction), "MPI_NO_OP") == 0);
}

/* The event of a step that reads a window, if a flush follows; else CLEW_NONE. */
static ClewEvent find_flushed_read(const ClewHistory *history, const GArray *stepped, guint step) {
    if (step + 1 >= stepped->len)
        return CLEW_NONE;
    ClewPlannedCall call = clew_planned_call(history, clew_ids_get(stepped, step));
    if (call.function->role != CLEW_CALL_REMOTE_ACCESS || !call.function->reads ||
        call.function->form != CLEW_FORM_BLOCKING)
        return CLEW_NONE;
    ClewEpochStep next =
        clew_call_function(&history->calls, clew_ids_get(stepped, step + 1))->epoch;
    return next == CLEW_EPOCH_FLUSH || next == CLEW_EPOCH_FLUSH_LOCAL
               ? call.arguments->sent.operation
               : CLEW_NONE;
}

static gpointer site_of(const ClewHistory *history, const GArray *stepped, guint step) {
    return GUINT_TO_POINTER(
        clew_call_code(&history->calls, CLEW_CALLS_SITE, clew_ids_get(stepped, step)));
}

/* An atomic that only reads or that compares is taken to poll even if it was lucky each time. */
static gboolean shows_polling(const ClewHistory *history, const GArray *stepped, guint step) {
    ClewEvent read = find_flushed_read(history, stepped, step);
    if (read == CLEW_NONE)
        return FALSE;
    const ClewFunction *function = clew_history_op(history, read);
    if (function->is_atomic)
        return only_reads(history, read) || function == &clew_functions[CLEW_MPI_Compare_and_swap];
    ClewEvent next = find_flushed_read(history, stepped, step + 2);
    if (next == CLEW_NONE || site_of(history, stepped, step) != site_of(history, stepped, step + 2))
        return FALSE;
    ClewChannel places[] = {place_of(history, read), place_of(history, next)};
    return places[0].destination == places[1].destination && places[0].tag == places[1].tag &&
           places[0].comm == places[1].comm;
}

void clew_planner_mark_polls(const ClewPlanner *planner, const ClewRankPlanner *own,
                             const GArray *stepped) {
    const ClewHistory *history = planner->plan->history;
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    for (guint step = 0; step < stepped->len; step++)
        if (shows_polling(history, stepped, step))
            g_hash_table_add(sites, site_of(history, stepped, step));
    for (guint step = 0; g_hash_table_size(sites) > 0 && step < stepped->len; step++) {
        if (find_flushed_read(history, stepped, step) == CLEW_NONE ||
            !g_hash_table_contains(sites, site_of(history, stepped, step)))
            continue;
        clew_plan_step(&own->plan, step)->flags |= CLEW_STEP_POLLS;
        clew_plan_step(&own->plan, step + 1)->flags |= CLEW_STEP_POLLS;
    }
}

/* The accesses that write to one place. Those before `next` are needed by `reader` already. */
typedef struct {
    ClewChannel place;
    GArray *writes;
    guint32 reader;
    guint next;
} Place;

static gboolean polls(ClewPlanner *planner, ClewEvent event) {
    const ClewHistory *history = planner->plan->history;
    if (!clew_history_is_remote_access(history, event))
        return FALSE;
    const ClewRankPlan *own = &clew_planner_rank(planner, clew_history_pid(history, event))->plan;
    return (clew_plan_step_of_item(own, clew_planner_item_of(planner, event))->flags &
            CLEW_STEP_POLLS) != 0;
}

static int compare_times(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(clew_history_code(history, CLEW_FIELD_TIME, *(const ClewEvent *)a),
                        clew_history_code(history, CLEW_FIELD_TIME, *(const ClewEvent *)b));
}

static GHashTable *list_polled_places(ClewPlanner *planner) {
    const ClewHistory *history = planner->plan->history;
    GHashTable *places = clew_channel_set_new();
    for (ClewEvent event = 0; event < history->n_events; event++) {
        Place place = {polls(planner, event) ? place_of(history, event) : (ClewChannel){0},
                       .reader = CLEW_NONE};
        if (!place.place.comm || g_hash_table_contains(places, &place))
            continue;
        place.writes = clew_ids_new();
        g_hash_table_add(places, g_memdup2(&place, sizeof place));
    }
    for (ClewEvent event = 0; g_hash_table_size(places) > 0 && event < history->n_events; event++) {
        if (!clew_history_is_remote_access(history, event) || only_reads(history, event) ||
            polls(planner, event))
            continue;
        const Place *place = g_hash_table_lookup(places, (ClewChannel[]){place_of(history, event)});
        if (place)
            clew_ids_add(place->writes, event);
    }
    return places;
}

/* A poll needs the writes that began before its flush ended. */
static void link_poll(ClewPlanner *planner, Place *place, ClewEvent poll) {
    const ClewHistory *history = planner->plan->history;
    guint32 rank = clew_history_pid(history, poll);
    ClewEvent flush = MIN(poll + 1, history->first[rank + 1] - 1);
    double end = clew_history_seconds(history, CLEW_FIELD_TIME, flush) +
                 clew_history_seconds(history, CLEW_FIELD_DURATION, flush);
    if (place->reader == CLEW_NONE)
        g_array_sort_with_data(place->writes, compare_times, (gpointer)history);
    place->next = place->reader == rank ? place->next : 0;
    place->reader = rank;
    for (; place->next < place->writes->len; place->next++) {
        ClewEvent write = clew_ids_get(place->writes, place->next);
        if (clew_history_seconds(history, CLEW_FIELD_TIME, write) > end)
            break;
        clew_planner_add_need(planner, rank,
                              (ClewPlanNeed){clew_planner_item_of(planner, poll),
                                             clew_history_pid(history, write),
                                             clew_planner_item_of(planner, write)});
    }
}

void clew_planner_link_polls(ClewPlanner *planner) {
    const ClewHistory *history = planner->plan->history;
    g_autoptr(GHashTable) places = list_polled_places(planner);
    for (ClewEvent event = 0; g_hash_table_size(places) > 0 && event < history->n_events; event++)
        if (polls(planner, event))
            link_poll(planner,
                      g_hash_table_lookup(places, (ClewChannel[]){place_of(history, event)}),
                      event);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, places);
    for (gpointer place; g_hash_table_iter_next(&iterator, &place, NULL);)
        g_array_unref(((Place *)place)->writes);
}
