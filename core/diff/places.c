#include "diff/places.h"

#include "base/containers/flat-map.h"

ClewCallSite clew_event_start_site(const ClewHistory *history, ClewEvent event) {
    ClewCall call = clew_history_start_call(history, event);
    const ClewCallSite *from = call == CLEW_NONE ? NULL : clew_call_site(&history->calls, call);
    return from && from->site ? *from : clew_history_call_site(history, event);
}

static guint64 kind_of(const ClewHistory *history, ClewEvent event) {
    ClewType type = clew_history_type(history, event);
    return clew_hash_pair(
        type, type == CLEW_WRITE ? 0 : clew_history_quark(history, CLEW_FIELD_OP, event));
}

static ClewDataPlace describe(const ClewHistory *history, ClewEvent event) {
    ClewCallSite from = clew_event_start_site(history, event);
    guint64 kind = kind_of(history, event);
    guint64 tag = from.site ? 0 : (guint64)clew_history_code(history, CLEW_FIELD_TAG, event);
    guint64 routines = clew_hash_mix(clew_hash_mix(kind, from.callpath), tag);
    guint64 lines = clew_hash_mix(routines, from.site);
    for (ClewStack at = from.stack; at != CLEW_NO_STACK;
         at = clew_stack_caller(history->stacks, at))
        if (clew_stack_top(history->stacks, at)->owner != CLEW_CODE_RUNTIME)
            lines = clew_hash_mix(lines, clew_stack_top(history->stacks, at)->place);
    return (ClewDataPlace){kind, routines, lines, event};
}

/* Events with one key have one place. It spares a walk up the stack. */
static guint64 quick_key(const ClewHistory *history, ClewEvent event) {
    ClewCall call = clew_history_start_call(history, event);
    if (call == CLEW_NONE || !clew_call_site(&history->calls, call)->site)
        return describe(history, event).lines;
    return clew_hash_mix(kind_of(history, event),
                         (guint64)clew_call_code(&history->calls, CLEW_CALLS_SITE, call));
}

static void place_givers(ClewDataPlaces *places) {
    const ClewHistory *history = places->history;
    g_auto(ClewFlatMap) by_key = {0};
    g_auto(ClewFlatMap) by_lines = {0};
    for (ClewEvent event = 0; event < history->n_events; event++) {
        places->of_event[event] = CLEW_NONE;
        if (!clew_event_gives(history, event))
            continue;
        guint32 *index = clew_flat_map_at(&by_key, quick_key(history, event), CLEW_NONE);
        if (*index == CLEW_NONE) {
            ClewDataPlace place = describe(history, event);
            *index = *clew_flat_map_at(&by_lines, place.lines, places->all->len);
            if (*index == places->all->len)
                g_array_append_val(places->all, place);
        }
        ClewDataPlace *place = &g_array_index(places->all, ClewDataPlace, *index);
        if (history->logical[event] < history->logical[place->example])
            place->example = event;
        places->of_event[event] = *index;
    }
}

ClewDataPlaces *clew_data_places_new(const ClewHistory *history) {
    ClewDataPlaces *places = g_new(ClewDataPlaces, 1);
    *places = (ClewDataPlaces){history, g_new(guint32, history->n_events + 1),
                               g_array_new(FALSE, FALSE, sizeof(ClewDataPlace))};
    place_givers(places);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) != CLEW_READ)
            continue;
        ClewEvent sender = clew_event_sender(history, event);
        if (sender < history->n_events)
            places->of_event[event] = places->of_event[sender];
    }
    return places;
}

void clew_data_places_free(ClewDataPlaces *places) {
    g_free(places->of_event);
    g_array_unref(places->all);
    g_free(places);
}

/* A place of either run, in a group of those that might be the same. */
typedef struct {
    guint64 group;
    gboolean is_other;
    guint32 time;
    guint32 index;
} Candidate;

typedef struct {
    const ClewDataPlaces *places;
    const ClewDataPlaces *other;
    guint32 *matches;
    guint64 *is_taken;    /* by place of the other */
    ClewFlatMap by_lines; /* of the other */
} Matching;

static int compare_candidates(gconstpointer a, gconstpointer b) {
    const Candidate *x = a;
    const Candidate *y = b;
    int order = CLEW_COMPARE(x->group, y->group);
    order = order ? order : CLEW_COMPARE(x->is_other, y->is_other);
    return order ? order : CLEW_COMPARE(x->time, y->time);
}

static GArray *list_unmatched(const Matching *matching, gboolean by_routines) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (int is_other = FALSE; is_other <= TRUE; is_other++) {
        const ClewDataPlaces *places = is_other ? matching->other : matching->places;
        for (guint32 i = 0; i < places->all->len; i++) {
            const ClewDataPlace *place = clew_data_place_at(places, i);
            Candidate candidate = {by_routines ? place->routines : place->kind, is_other,
                                   places->history->logical[place->example], i};
            if (is_other ? !clew_bits_get(matching->is_taken, i)
                         : matching->matches[i] == CLEW_NONE)
                g_array_append_val(list, candidate);
        }
    }
    g_array_sort(list, compare_candidates);
    return list;
}

static guint32 find_by_lines(const Matching *matching, const Candidate *own) {
    return clew_flat_map_get(&matching->by_lines,
                             clew_data_place_at(matching->places, own->index)->lines);
}

static void match(Matching *matching, guint32 own, guint32 other) {
    matching->matches[own] = other;
    if (other != CLEW_NONE)
        clew_bits_set(matching->is_taken, other);
}

/* A line that has moved may have taken the number of another. So lines count only where one run has
 * none that the other lacks. Otherwise places go by the order in which the runs came to them. */
static void match_group(Matching *matching, const Candidate *own, guint n_own, guint n_other,
                        gboolean by_routines) {
    guint n_same = 0;
    for (guint i = 0; by_routines && i < n_own; i++)
        n_same += find_by_lines(matching, &own[i]) != CLEW_NONE;
    for (guint i = 0; i < n_own; i++) {
        if (by_routines && n_same == MIN(n_own, n_other))
            match(matching, own[i].index, find_by_lines(matching, &own[i]));
        else if (by_routines ? i < n_other : n_own == n_other)
            match(matching, own[i].index, own[n_own + i].index);
    }
}

static void match_groups(Matching *matching, gboolean by_routines) {
    g_autoptr(GArray) list = list_unmatched(matching, by_routines);
    const Candidate *all = (const Candidate *)list->data;
    for (guint first = 0, end = 0; first < list->len; first = end) {
        guint n_other = 0;
        for (; end < list->len && all[end].group == all[first].group; end++)
            n_other += all[end].is_other ? 1 : 0;
        match_group(matching, &all[first], end - first - n_other, n_other, by_routines);
    }
}

/* The second round is for builds that name other routines, as when one makes tail calls. */
guint32 *clew_data_places_match(const ClewDataPlaces *places, const ClewDataPlaces *other) {
    g_autofree guint64 *is_taken = clew_bits_new(other->all->len);
    Matching matching = {places, other, g_new(guint32, places->all->len + 1), is_taken};
    for (guint32 i = 0; i < places->all->len; i++)
        matching.matches[i] = CLEW_NONE;
    for (guint32 i = 0; i < other->all->len; i++)
        clew_flat_map_at(&matching.by_lines, clew_data_place_at(other, i)->lines, i);
    match_groups(&matching, TRUE);
    match_groups(&matching, FALSE);
    clew_flat_map_clear(&matching.by_lines);
    return matching.matches;
}
