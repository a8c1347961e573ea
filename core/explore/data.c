/* A worker may get any task, so a buffer counts as the same whichever rank sends it, and when. */
#include "explore/data.h"

#include "base/containers/hash.h"
#include "history/details/contents.h"
#include "history/locations.h"

/* 0 for an event that sends nothing, or nothing known. */
static ClewQuark sending_stack(const ClewRun *run, ClewEvent event, GHashTable *varying) {
    if (clew_history_gave_code(run->history, CLEW_FIELD_DIGEST, event) == CLEW_NIL_CODE)
        return 0;
    ClewQuark stack = clew_run_stack(run, clew_history_start_call(run->history, event));
    return varying && g_hash_table_contains(varying, GUINT_TO_POINTER(stack)) ? 0 : stack;
}

static gpointer buffer_of(const ClewRun *run, ClewEvent event, ClewQuark stack) {
    return GSIZE_TO_POINTER(clew_hash_mix(
        stack, (guint64)clew_history_gave_code(run->history, CLEW_FIELD_DIGEST, event)));
}

static gssize add_to_count(GHashTable *counts, gpointer key, gssize more) {
    gssize count = (gssize)GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + more;
    g_hash_table_insert(counts, key, GSIZE_TO_POINTER((gsize)count));
    return count;
}

/* The events of `run` with a buffer that `before` does not send from their stack. Where a stack
 * sends as often in both, so is a buffer that comes more often now. */
static GArray *list_new_data(const ClewRun *before, const ClewRun *run, GHashTable *varying) {
    g_autoptr(GHashTable) buffers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) surplus = g_hash_table_new(NULL, NULL);
    GArray *events = clew_ids_new();
    for (ClewEvent event = 0; event < before->history->n_events; event++) {
        ClewQuark stack = sending_stack(before, event, varying);
        add_to_count(surplus, GUINT_TO_POINTER(stack), -1);
        if (stack)
            add_to_count(buffers, buffer_of(before, event, stack), 1);
    }
    for (ClewEvent event = 0; event < run->history->n_events; event++) {
        ClewQuark stack = sending_stack(run, event, varying);
        add_to_count(surplus, GUINT_TO_POINTER(stack), 1);
        if (stack && g_hash_table_contains(buffers, buffer_of(run, event, stack)))
            add_to_count(buffers, buffer_of(run, event, stack), -1);
    }
    for (ClewEvent event = 0; event < run->history->n_events; event++) {
        ClewQuark stack = sending_stack(run, event, varying);
        if (stack && (!g_hash_table_contains(buffers, buffer_of(run, event, stack)) ||
                      (add_to_count(buffers, buffer_of(run, event, stack), 0) < 0 &&
                       add_to_count(surplus, GUINT_TO_POINTER(stack), 0) == 0)))
            clew_ids_add(events, event);
    }
    return events;
}

GHashTable *clew_list_varying_stacks(const ClewRun *before, const ClewRun *run) {
    g_autoptr(GArray) events = list_new_data(before, run, NULL);
    GHashTable *stacks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < events->len; i++)
        g_hash_table_add(stacks,
                         GUINT_TO_POINTER(sending_stack(run, clew_ids_get(events, i), NULL)));
    return stacks;
}

static guint64 hash_traffic(const ClewRun *run, GHashTable *varying) {
    guint64 hash = 0;
    for (ClewEvent event = 0; event < run->history->n_events; event++) {
        ClewQuark stack = sending_stack(run, event, varying);
        if (!stack)
            continue;
        hash = clew_hash_mix(hash, GPOINTER_TO_SIZE(buffer_of(run, event, stack)));
        hash = clew_hash_mix(hash, clew_history_pid(run->history, event));
        hash =
            clew_hash_mix(hash, (guint64)clew_history_code(run->history, CLEW_FIELD_PEER, event));
    }
    return hash;
}

static const ClewChoice *find_choice(const ClewRun *run, guint32 rank, guint32 key) {
    for (guint i = 0; i < run->ranks[rank].choices->len; i++)
        if (clew_run_choice(run, rank, i)->key == key)
            return clew_run_choice(run, rank, i);
    return NULL;
}

static gboolean sends_within(const ClewRun *run, const ClewFuture *future) {
    for (ClewEvent event = 0; event < run->history->n_events; event++)
        if (sending_stack(run, event, NULL) && clew_future_has_event(future, event))
            return TRUE;
    return FALSE;
}

/* The earliest of those that lie within the future, or else of those outside it. */
static ClewEvent find_first(const ClewRun *run, const GArray *events, const ClewFuture *future,
                            gboolean is_within) {
    ClewEvent first = CLEW_NONE;
    for (guint i = 0; i < events->len; i++) {
        ClewEvent event = clew_ids_get(events, i);
        if (clew_future_has_event(future, event) == is_within &&
            (first == CLEW_NONE || run->history->logical[event] < run->history->logical[first]))
            first = event;
    }
    return first;
}

/* Makes the future that of the races at other stacks which fell otherwise than before. */
static void follow_other_races(const ClewRun *before, const ClewRun *run, ClewFuture *future,
                               const GArray *options, ClewQuark own_stack) {
    g_autoptr(GArray) order = clew_order_of_run(before);
    clew_future_empty(future);
    for (guint i = 0; i < options->len; i++) {
        const ClewOption *option = &g_array_index(options, ClewOption, i);
        const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
        ClewDecision decision = {option->rank, choice->key, .outcome = choice->taken.outcome};
        if (clew_run_stack(run, choice->taken.call) != own_stack &&
            !clew_order_has(order, &decision))
            clew_future_add_sequel(future, option->rank, choice);
    }
}

ClewDataEffect clew_weigh_data(const ClewRun *before, const ClewRun *run, ClewFuture *future,
                               const GArray *options, const ClewDecision *change,
                               GHashTable *varying) {
    const ClewChoice *choice = find_choice(run, change->rank, change->key);
    if (!choice || !clew_history_has_contents(before->history, CLEW_FIELD_DIGEST))
        return (ClewDataEffect){CLEW_DATA_UNKNOWN};
    clew_future_set(future, change->rank, choice);
    if (!sends_within(run, future))
        return (ClewDataEffect){CLEW_DATA_NONE_SENT};
    g_autoptr(GArray) new_data = list_new_data(before, run, varying);
    g_autoptr(GArray) afterwards = clew_ids_new();
    for (guint i = 0; i < new_data->len; i++)
        if (clew_future_has_event(future, clew_ids_get(new_data, i)))
            clew_ids_add(afterwards, clew_ids_get(new_data, i));
    if (afterwards->len == 0)
        return (ClewDataEffect){hash_traffic(before, varying) == hash_traffic(run, varying)
                                    ? CLEW_DATA_SAME
                                    : CLEW_DATA_REARRANGED};
    follow_other_races(before, run, future, options, clew_run_stack(run, choice->taken.call));
    ClewEvent own = find_first(run, afterwards, future, FALSE);
    return (ClewDataEffect){
        own == CLEW_NONE ? CLEW_DATA_UNCLEAR : CLEW_DATA_CHANGED,
        clew_history_call_site(run->history,
                               own == CLEW_NONE ? find_first(run, afterwards, future, TRUE) : own)};
}
