#include "view/outline/places.h"

#include "history/locations.h"

enum { LONGEST_ROUTINE = 28 };

/* A place is a ClewStack, or in a trace without stacks the quark of a site. 0 is none. */
struct ClewPlaces {
    ClewTree *tree;
    guint32 *of_call_site; /* NULL without stacks */
    guint32 *of_inner;     /* of the nodes that are no leaves; CLEW_NONE without an event below */
};

static ClewStack place_of_call_site(const ClewStacks *stacks, const ClewCallSite *from) {
    ClewStack site = clew_stack_site(stacks, from->stack);
    ClewStack caller = clew_stack_caller(stacks, site);
    gboolean has_many_callers =
        from->location && strstr(clew_quark_text(from->location), ", from ");
    return has_many_callers && caller != CLEW_NO_STACK ? clew_stack_site(stacks, caller) : site;
}

static guint32 place_of_event(const ClewPlaces *places, ClewEvent event) {
    const ClewHistory *history = places->tree->history;
    if (!places->of_call_site)
        return clew_history_quark(history, CLEW_FIELD_SITE, event);
    ClewCall call = clew_history_call_of(history, event);
    return call == CLEW_NONE
               ? CLEW_NO_STACK
               : places->of_call_site[clew_call_code(&history->calls, CLEW_CALLS_SITE, call)];
}

static guint32 *slot_of(const ClewPlaces *places, guint32 node) {
    return &places->of_inner[node - clew_id_set_rank(clew_tree_leaves(places->tree), node)];
}

static guint32 place_of(const ClewPlaces *places, guint32 node) {
    return clew_tree_is_leaf(places->tree, node)
               ? place_of_event(places, places->tree->subject[node])
               : *slot_of(places, node);
}

/* A caller has a lower number than its callees. */
static guint32 share(const ClewPlaces *places, guint32 a, guint32 b) {
    if (a == CLEW_NONE || b == CLEW_NONE || a == b)
        return MIN(a, b);
    while (places->of_call_site && a != b) {
        guint32 *inner = a > b ? &a : &b;
        *inner = clew_stack_caller(places->tree->history->stacks, *inner);
    }
    return a == b ? a : 0;
}

ClewPlaces *clew_places_new(const ClewTree *tree) {
    const ClewHistory *history = tree->history;
    ClewPlaces *places = g_atomic_rc_box_new0(ClewPlaces);
    places->tree = clew_tree_ref(tree);
    if (tree->stored || clew_history_column(history, CLEW_FIELD_SITE)->length == 0)
        return places;
    if (history->stacks->frames->len > 1 && history->calls.count > 0) {
        const GArray *sites = history->calls.sites;
        places->of_call_site = g_new(guint32, sites->len);
        for (guint i = 0; i < sites->len; i++)
            places->of_call_site[i] =
                place_of_call_site(history->stacks, &g_array_index(sites, ClewCallSite, i));
    }
    places->of_inner = g_new(guint32, tree->n_nodes - clew_tree_leaves(tree)->count);
    for (guint32 node = tree->n_nodes; node-- > 0;) {
        if (clew_tree_is_leaf(tree, node))
            continue;
        guint32 shared = CLEW_NONE;
        for (guint32 child = node + 1; shared && child < tree->end[node]; child = tree->end[child])
            shared = share(places, shared, place_of(places, child));
        *slot_of(places, node) = shared;
    }
    return places;
}

ClewPlaces *clew_places_ref(const ClewPlaces *places) {
    return g_atomic_rc_box_acquire((ClewPlaces *)places);
}

static void clear_places(gpointer data) {
    ClewPlaces *places = data;
    g_free(places->of_inner);
    g_free(places->of_call_site);
    clew_tree_unref(places->tree);
}

void clew_places_unref(ClewPlaces *places) {
    g_atomic_rc_box_release_full(places, clear_places);
}

ClewStackFrame clew_places_get(const ClewPlaces *places, guint32 node) {
    guint32 place = places->of_inner ? place_of(places, node) : 0;
    if (place == CLEW_NONE || !places->of_call_site)
        return (ClewStackFrame){.place = place == CLEW_NONE ? 0 : place};
    const ClewStacks *stacks = places->tree->history->stacks;
    const ClewStackFrame *frame = clew_stack_top(stacks, clew_stack_site(stacks, place));
    return frame->owner == CLEW_CODE_RUNTIME ? (ClewStackFrame){0} : *frame;
}

char *clew_place_text(ClewStackFrame place, gboolean is_brief) {
    const char *routine = clew_quark_text(place.function);
    if (is_brief || !routine || !place.file || strlen(routine) > LONGEST_ROUTINE)
        return g_strdup(clew_quark_text(place.place));
    return g_strconcat(routine, ", ", clew_quark_text(place.place), NULL);
}
