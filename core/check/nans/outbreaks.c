#include "check/nans/outbreaks.h"

#include "history/one-sided/direction.h"
#include "history/order/flow.h"

/* Once a rank has a new NaN, the trace cannot tell that it ever lost it. */
typedef struct {
    ClewOutbreak *outbreak; /* or NULL */
    guint32 since;
} Infection;

typedef struct {
    const ClewHistory *history;
    const ClewNanPlaces *places;
    Infection *ranks;    /* and after them one for all files */
    GHashTable *origins; /* by instance: the buffer that brought NaN into it */
    GPtrArray *outbreaks;
} Tracking;

ClewEvent clew_events_before(const ClewHistory *history, ClewBuffer buffer) {
    ClewEvent row = clew_buffer_row(buffer);
    if (row < history->n_events && (clew_buffer_is_got(buffer) || clew_history_sends(history, row)))
        return row;
    guint32 pid = clew_history_pid(history, row);
    return MIN(history->first[pid] + clew_history_posted(history, row), history->first[pid + 1]);
}

ClewEvent clew_sender_of(const ClewHistory *history, ClewEvent row) {
    if (clew_history_type(history, row) != CLEW_READ)
        return CLEW_NONE;
    const ClewInstance *instance = clew_history_instance(history, row);
    return instance ? instance->root : history->link[row];
}

static guint32 rank_of(const Tracking *tracking, ClewBuffer buffer) {
    return clew_history_pid(tracking->history, clew_buffer_row(buffer));
}

/* It grows along every edge. A collective's members give before any of them gets. */
static guint32 time_of(const ClewHistory *history, ClewBuffer buffer) {
    ClewEvent row = clew_buffer_row(buffer);
    if (clew_buffer_is_got(buffer) && row < history->n_events)
        return 2 * history->logical[row] + 1;
    ClewEvent end = clew_events_before(history, buffer);
    return end > history->first[clew_history_pid(history, row)] ? 2 * history->logical[end - 1] + 2
                                                                : 0;
}

static ClewOutbreak *outbreak_of(const Tracking *tracking, ClewBuffer buffer) {
    const Infection *infection = &tracking->ranks[rank_of(tracking, buffer)];
    return tracking->places->kinds[buffer] > CLEW_NAN_USUAL &&
                   time_of(tracking->history, buffer) >= infection->since
               ? infection->outbreak
               : NULL;
}

/* The one of the two that explains more. Either may be CLEW_NONE. */
static ClewBuffer choose_origin(const Tracking *tracking, ClewBuffer best, ClewBuffer other) {
    const guint8 *kinds = tracking->places->kinds;
    if (kinds[other] == CLEW_NAN_NONE)
        return best;
    if (best == CLEW_NONE)
        return other;
    gboolean is_known = outbreak_of(tracking, other) != NULL;
    if (is_known != (outbreak_of(tracking, best) != NULL))
        return is_known ? other : best;
    return kinds[other] > kinds[best] ? other : best;
}

static ClewBuffer find_giver(const Tracking *tracking, const ClewInstance *instance,
                             ClewEvent member) {
    const ClewHistory *history = tracking->history;
    ClewBuffer best = CLEW_NONE;
    if (clew_history_has_list(history, instance, member)) {
        guint n;
        const ClewEdge *edges = clew_history_neighbours_to(history, member, &n);
        for (guint i = 0; i < n; i++)
            best = choose_origin(tracking, best, clew_given_buffer(edges[i].from));
        return choose_origin(tracking, best, clew_given_buffer(member));
    }
    gpointer key = GSIZE_TO_POINTER(clew_history_group_of_slot(history, history->link[member]));
    gpointer known;
    if (g_hash_table_lookup_extended(tracking->origins, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    ClewSlots peers = clew_instance_peers(instance, history->link[member]);
    for (guint32 slot = peers.first; slot < peers.end; slot++)
        best = choose_origin(tracking, best, clew_given_buffer(history->members[slot]));
    g_hash_table_insert(tracking->origins, key, GUINT_TO_POINTER(best));
    return best;
}

/* The given buffer whose NaN a row got, or CLEW_NONE. */
static ClewBuffer find_origin(const Tracking *tracking, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(tracking->history, row);
    if (instance && clew_history_type(tracking->history, row) != CLEW_READ)
        return find_giver(tracking, instance, row);
    ClewEvent sender = clew_sender_of(tracking->history, row);
    return sender == CLEW_NONE ? CLEW_NONE
                               : choose_origin(tracking, CLEW_NONE, clew_given_buffer(sender));
}

static void infect(const Tracking *tracking, ClewBuffer buffer, ClewOutbreak *outbreak) {
    Infection *infection = &tracking->ranks[rank_of(tracking, buffer)];
    if (infection->outbreak)
        return;
    *infection = (Infection){outbreak, time_of(tracking->history, buffer)};
    if (clew_buffer_is_got(buffer) && buffer != outbreak->source->buffer)
        clew_ids_add(outbreak->arrivals, buffer);
}

/* Of the window's owner or the file that an access reaches; NULL for any other row. */
static Infection *holder_of(const Tracking *tracking, ClewEvent row) {
    const ClewHistory *history = tracking->history;
    guint32 holder = clew_history_type(history, row) == CLEW_FILE
                         ? history->n_procs
                         : clew_history_target(history, row);
    return holder == CLEW_NONE ? NULL : &tracking->ranks[holder];
}

/* The holder has the NaN, whether the access put it there or found it there. */
static void infect_holder(const Tracking *tracking, ClewBuffer buffer, ClewOutbreak *outbreak) {
    ClewEvent row = clew_buffer_row(buffer);
    Infection *holder = holder_of(tracking, row);
    if (!holder || holder->outbreak)
        return;
    *holder = (Infection){outbreak, time_of(tracking->history, buffer)};
    if (!clew_buffer_is_got(buffer) && clew_history_type(tracking->history, row) != CLEW_FILE)
        clew_ids_add(outbreak->arrivals, buffer);
}

guint32 clew_rank_reached(const ClewHistory *history, ClewBuffer arrival) {
    ClewEvent row = clew_buffer_row(arrival);
    return clew_buffer_is_got(arrival) ? clew_history_pid(history, row)
                                       : clew_history_target(history, row);
}

/* Whether a given NaN was the first of its place, and has not passed again without harm. */
static gboolean is_suspect(const Tracking *tracking, ClewBuffer given, guint32 from, guint32 to) {
    const ClewNanOnset *onset =
        given != CLEW_NONE && tracking->places->kinds[given] > CLEW_NAN_USUAL
            ? clew_nan_onset(tracking->places, given)
            : NULL;
    return onset && time_of(tracking->history, given) > from &&
           (onset->repeat == CLEW_NONE ||
            time_of(tracking->history, clew_given_buffer(onset->repeat)) > to);
}

/* The earliest buffer of the same rank, before `buffer` and between two times, that gave or got a
 * suspect NaN; or CLEW_NONE. */
static ClewBuffer find_suspect(const Tracking *tracking, ClewBuffer buffer, guint32 from,
                               guint32 to) {
    const ClewHistory *history = tracking->history;
    ClewEvent first = history->first[rank_of(tracking, buffer)];
    ClewBuffer found = CLEW_NONE;
    for (ClewEvent row = clew_events_before(history, buffer);
         row-- > first && time_of(history, clew_got_buffer(row)) > from;) {
        if (tracking->places->kinds[clew_got_buffer(row)] != CLEW_NAN_NONE &&
            is_suspect(tracking, find_origin(tracking, row), from, to))
            found = clew_got_buffer(row);
        if (is_suspect(tracking, clew_given_buffer(row), from, to))
            found = clew_given_buffer(row);
    }
    return found;
}

/* The NaN may have left its rank by a place that had no past. That is the source if it came since
 * the witness's place last carried numbers. */
static ClewOutbreak *trace_back(const Tracking *tracking, const ClewNanOnset *witness) {
    const ClewHistory *history = tracking->history;
    guint32 to = time_of(history, witness->buffer);
    guint32 from = witness->previous == CLEW_NONE
                       ? to
                       : time_of(history, clew_given_buffer(witness->previous));
    g_autoptr(GArray) path = clew_ids_new();
    ClewBuffer source = witness->buffer;
    ClewOutbreak *outbreak = NULL;
    while (!outbreak && !clew_buffer_is_got(source) && path->len < history->n_procs) {
        ClewBuffer suspect = find_suspect(tracking, source, from, to);
        source = suspect == CLEW_NONE ? source : suspect;
        if (!clew_buffer_is_got(source))
            break;
        clew_ids_add(path, source);
        source = find_origin(tracking, clew_buffer_row(source));
        outbreak = tracking->ranks[rank_of(tracking, source)].outbreak;
    }
    if (!outbreak) {
        ClewOutbreak fresh = {clew_nan_onset(tracking->places, source), witness, clew_ids_new(),
                              CLEW_NONE};
        g_ptr_array_add(tracking->outbreaks, outbreak = g_memdup2(&fresh, sizeof fresh));
        infect(tracking, source, outbreak);
    }
    for (guint i = path->len; i-- > 0;)
        infect(tracking, clew_ids_get(path, i), outbreak);
    return outbreak;
}

static void follow(const Tracking *tracking, ClewBuffer buffer) {
    const ClewHistory *history = tracking->history;
    ClewEvent row = clew_buffer_row(buffer);
    ClewOutbreak *outbreak = tracking->ranks[rank_of(tracking, buffer)].outbreak;
    ClewBuffer origin =
        !outbreak && clew_buffer_is_got(buffer) ? find_origin(tracking, row) : CLEW_NONE;
    if (origin != CLEW_NONE) {
        if ((outbreak = outbreak_of(tracking, origin)))
            infect(tracking, buffer, outbreak);
        return;
    }
    const Infection *holder = holder_of(tracking, row);
    if (holder && holder->outbreak && clew_buffer_is_got(buffer)) {
        infect(tracking, buffer, holder->outbreak);
        return;
    }
    const ClewNanOnset *onset = clew_nan_onset(tracking->places, buffer);
    if (!onset || (outbreak ? clew_buffer_is_got(buffer) : onset->kind != CLEW_NAN_NEW))
        return;
    outbreak = outbreak ? outbreak : trace_back(tracking, onset);
    infect_holder(tracking, buffer, outbreak);
    if (outbreak->reduction == CLEW_NONE && clew_is_reduction(history, row))
        outbreak->reduction = row;
    outbreak->has_moved_on |= onset->iteration > outbreak->source->iteration;
}

/* A message is as new as its sender takes it to be, whose place may be the finer one. */
static gboolean is_unusual(const Tracking *tracking, ClewBuffer buffer) {
    const guint8 *kinds = tracking->places->kinds;
    ClewEvent send = kinds[buffer] <= CLEW_NAN_USUAL && clew_buffer_is_got(buffer)
                         ? clew_history_other_end(tracking->history, clew_buffer_row(buffer))
                         : CLEW_NONE;
    return kinds[send == CLEW_NONE ? buffer : clew_given_buffer(send)] > CLEW_NAN_USUAL;
}

static int compare_steps(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

/* Each is a time, and then a ClewBuffer. */
static GArray *list_steps(const Tracking *tracking) {
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (ClewBuffer buffer = 0; buffer < clew_given_buffer(tracking->history->n_rows); buffer++) {
        if (!is_unusual(tracking, buffer))
            continue;
        guint64 step = (guint64)time_of(tracking->history, buffer) << 32 | buffer;
        g_array_append_val(steps, step);
    }
    g_array_sort(steps, compare_steps);
    return steps;
}

static void free_outbreak(gpointer outbreak) {
    g_array_unref(((ClewOutbreak *)outbreak)->arrivals);
    g_free(outbreak);
}

ClewOutbreaks clew_outbreaks_find(const ClewHistory *history, const ClewNanPlaces *places) {
    ClewOutbreaks found = {g_ptr_array_new_with_free_func(free_outbreak), clew_ids_new(),
                           clew_ids_new()};
    g_autofree Infection *ranks = g_new0(Infection, history->n_procs + 1);
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    Tracking tracking = {history, places, ranks, origins, found.all};
    g_autoptr(GArray) steps = list_steps(&tracking);
    for (guint i = 0; i < steps->len; i++)
        follow(&tracking, (ClewBuffer)g_array_index(steps, guint64, i));
    for (guint i = 0; i < steps->len; i++) {
        ClewBuffer buffer = (ClewBuffer)g_array_index(steps, guint64, i);
        gboolean is_left = !clew_buffer_is_got(buffer) && places->kinds[buffer] != CLEW_NAN_NEW &&
                           clew_nan_onset(places, buffer) && !outbreak_of(&tracking, buffer);
        if (is_left)
            clew_ids_add(places->kinds[buffer] == CLEW_NAN_STRAY ? found.strays : found.fills,
                         buffer);
    }
    return found;
}

void clew_outbreaks_clear(ClewOutbreaks *outbreaks) {
    g_ptr_array_unref(outbreaks->all);
    g_array_unref(outbreaks->fills);
    g_array_unref(outbreaks->strays);
}
