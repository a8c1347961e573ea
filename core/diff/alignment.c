#include "diff/alignment.h"

#include "base/containers/flat-map.h"
#include "history/attributes.h"
#include "infer/model/extent.h"

#include <string.h>

typedef struct {
    guint64 channel;
    ClewEvent event;
    guint32 link; /* its start while it is sorted; then the next entry with its key */
} Entry;

/* Of one rank. */
typedef struct {
    ClewAlignment *alignment;
    guint32 pid;
    GArray *own; /* Entry: those that have no twin yet, in order */
    GArray *other;
} Pairing;

gboolean clew_read_is_wildcard(const ClewHistory *history, ClewEvent event) {
    return clew_history_integer(history, CLEW_FIELD_WILDCARD, event) == 1 ||
           clew_history_has_trait(history, event, CLEW_TRAIT_ANY_SOURCE | CLEW_TRAIT_ANY_TAG);
}

/* A table has no traits, but it may name the call. */
gboolean clew_event_races(const ClewHistory *history, ClewEvent event) {
    if (clew_history_type(history, event) != CLEW_READ)
        return FALSE;
    if (clew_read_is_wildcard(history, event) ||
        clew_history_has_trait(history, event, CLEW_TRAIT_CHOSEN))
        return TRUE;
    ClewQuark call = clew_history_quark(history, CLEW_FIELD_CALL, event);
    const ClewFunction *function = call ? clew_function_of_call(call) : NULL;
    return function && (function->is_poll || function->waits == CLEW_WAITS_ANY);
}

static guint64 channel_of(const ClewHistory *history, ClewEvent event, guint32 place) {
    guint64 key = clew_hash_pair(place, clew_history_quark(history, CLEW_FIELD_COMM, event));
    if (clew_history_type(history, event) != CLEW_WRITE &&
        clew_history_type(history, event) != CLEW_ONE_SIDED)
        return key;
    key = clew_hash_mix(key, (guint64)clew_history_code(history, CLEW_FIELD_PEER, event));
    return clew_hash_mix(key, (guint64)clew_history_code(history, CLEW_FIELD_TAG, event));
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Entry *)a)->link, ((const Entry *)b)->link);
}

/* In the order of their starts, since collectives may complete in another. `matches` is NULL for
 * the reference. */
static void list_givers(GArray *list, const ClewDataPlaces *places, const guint32 *matches,
                        guint32 pid) {
    const ClewHistory *history = places->history;
    gboolean is_sorted = TRUE;
    guint32 latest = 0;
    g_array_set_size(list, 0);
    for (ClewEvent event = history->first[pid], end = clew_string_end(history, pid); event < end;
         event++) {
        if (!clew_event_gives(history, event))
            continue;
        guint32 place = matches ? matches[places->of_event[event]] : places->of_event[event];
        Entry entry = {channel_of(history, event, place), event,
                       clew_history_start_number(history, event)};
        is_sorted &= entry.link >= latest;
        latest = entry.link;
        g_array_append_val(list, entry);
    }
    if (!is_sorted)
        g_array_sort(list, compare_starts);
}

static gint64 digest_of(const ClewHistory *history, ClewEvent event) {
    return clew_history_code(history, CLEW_FIELD_DIGEST, event);
}

static guint64 key_of(const ClewHistory *history, const Entry *entry, gboolean by_data) {
    return by_data ? clew_hash_mix(entry->channel, (guint64)digest_of(history, entry->event))
                   : entry->channel;
}

static void make_twins(ClewAlignment *alignment, ClewEvent own, ClewEvent other) {
    alignment->twins[own] = other;
    clew_bits_set(alignment->is_twin, other);
}

/* Pairs the k-th with the k-th of each key, among those that have no twin. */
static void pair_in_order(const Pairing *pairing, gboolean by_data) {
    ClewAlignment *alignment = pairing->alignment;
    Entry *others = (Entry *)pairing->other->data;
    g_auto(ClewFlatMap) heads = {0};
    for (guint i = pairing->other->len; i-- > 0;) {
        if (clew_bits_get(alignment->is_twin, others[i].event))
            continue;
        guint32 *head =
            clew_flat_map_at(&heads, key_of(alignment->reference, &others[i], by_data), CLEW_NONE);
        others[i].link = *head;
        *head = i;
    }
    for (guint i = 0; i < pairing->own->len; i++) {
        const Entry *own = &g_array_index(pairing->own, Entry, i);
        if (alignment->twins[own->event] != CLEW_NONE)
            continue;
        guint32 *head = clew_flat_map_at(&heads, key_of(alignment->run, own, by_data), CLEW_NONE);
        if (*head == CLEW_NONE)
            continue;
        make_twins(alignment, own->event, others[*head].event);
        *head = others[*head].link;
    }
}

static gboolean has_threads(const ClewHistory *history, guint32 pid) {
    ClewEvent first = history->first[pid];
    for (ClewEvent event = first + 1; event < history->first[pid + 1]; event++)
        if (clew_history_code(history, CLEW_FIELD_THREAD, event) !=
            clew_history_code(history, CLEW_FIELD_THREAD, first))
            return TRUE;
    return FALSE;
}

/* Threads share a channel in any order, and so do the messages that a rank passes on as they come.
 * Parts those of them whose data differs, and returns whether there were any. */
static gboolean part_movable(const Pairing *pairing) {
    ClewAlignment *alignment = pairing->alignment;
    const ClewHistory *run = alignment->run;
    gboolean is_threaded = has_threads(run, pairing->pid);
    gboolean follows_race = FALSE;
    gboolean has_parted = FALSE;
    ClewEvent last_read = CLEW_NONE;
    for (ClewEvent event = run->first[pairing->pid]; event < run->first[pairing->pid + 1];
         event++) {
        ClewType type = clew_history_type(run, event);
        ClewEvent twin = alignment->twins[event];
        if (type == CLEW_READ || type == CLEW_COLLECTIVE)
            last_read = event;
        if (type != CLEW_WRITE || twin == CLEW_NONE ||
            digest_of(run, event) == digest_of(alignment->reference, twin))
            continue;
        if (last_read != CLEW_NONE)
            follows_race = clew_event_races(run, last_read);
        last_read = CLEW_NONE;
        if (is_threaded || follows_race) {
            clew_bits_unset(alignment->is_twin, twin);
            alignment->twins[event] = CLEW_NONE;
            has_parted = TRUE;
        }
    }
    return has_parted;
}

static void pair_givers(Pairing *pairing) {
    const ClewAlignment *alignment = pairing->alignment;
    list_givers(pairing->own, alignment->places, alignment->matches, pairing->pid);
    list_givers(pairing->other, alignment->reference_places, NULL, pairing->pid);
    pair_in_order(pairing, FALSE);
    if (part_movable(pairing)) {
        pair_in_order(pairing, TRUE);
        pair_in_order(pairing, FALSE);
    }
}

static void pair_reads(ClewAlignment *alignment, guint32 pid) {
    const ClewHistory *run = alignment->run;
    const ClewHistory *reference = alignment->reference;
    for (ClewEvent event = run->first[pid], end = clew_string_end(run, pid); event < end; event++) {
        if (clew_history_type(run, event) != CLEW_READ)
            continue;
        ClewEvent sender = clew_event_sender(run, event);
        ClewEvent sent = sender < run->n_events ? alignment->twins[sender] : CLEW_NONE;
        if (sent == CLEW_NONE)
            continue;
        const ClewInstance *instance = clew_history_instance(reference, sent);
        ClewEvent twin =
            instance ? clew_history_member_on(reference, instance, pid) : reference->link[sent];
        if (clew_history_runs_on(reference, twin, pid))
            make_twins(alignment, event, twin);
    }
}

ClewAlignment *clew_alignment_new(const ClewHistory *run, const ClewDataPlaces *reference,
                                  const ClewProgress *progress, GError **error) {
    g_autoptr(ClewAlignment) alignment = g_new(ClewAlignment, 1);
    ClewDataPlaces *places = clew_data_places_new(run);
    *alignment = (ClewAlignment){run,
                                 reference->history,
                                 places,
                                 reference,
                                 clew_data_places_match(places, reference),
                                 g_new(ClewEvent, run->n_events + 1),
                                 clew_bits_new(reference->history->n_events)};
    memset(alignment->twins, 0xff, run->n_events * sizeof(ClewEvent));
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GArray) other = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint32 pid = 0; pid < run->n_procs; pid++) {
        if (!clew_progress_step(progress, "Comparing data", (double)pid / run->n_procs, error))
            return NULL;
        pair_givers(&(Pairing){alignment, pid, own, other});
    }
    for (guint32 pid = 0; pid < run->n_procs; pid++)
        pair_reads(alignment, pid);
    return g_steal_pointer(&alignment);
}

void clew_alignment_free(ClewAlignment *alignment) {
    clew_data_places_free(alignment->places);
    g_free(alignment->matches);
    g_free(alignment->twins);
    g_free(alignment->is_twin);
    g_free(alignment);
}
