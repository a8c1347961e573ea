/* One pass makes the finest channels, with every tag and source. What those show about a line of
 * the program decides which of them become one. */
#include "infer/census.h"

#include "base/hash.h"
#include "history/attributes.h"
#include "infer/fans.h"

#include <string.h>

enum {
    MOST_LABELS = 32,
    MOST_LABELS_OF_PAIR = 10,
    MOST_RARE_USES = 2,
    EVENTS_PER_PROGRESS_STEP = 1 << 18
};

/* A line of the program. */
typedef struct {
    ClewDeed deed;
    gboolean has_counters; /* labels that count something, so that each is used once */
    gboolean is_crowded;   /* two ranks have many labels between them */
    gboolean labels_follow_pid;
    gboolean labels_follow_peer;
    guint32 n_labels;
    guint32 n_common_labels;
    guint32 n_plain_names;
} Base;

/* The events of one rank with one line, label and peer: the finest that a channel can be. */
typedef struct {
    guint32 base;
    guint32 peer;
    ClewEvent example;
    guint32 count;
    guint64 label;
    ClewMajority size;
    guint32 sort;
    guint64 print; /* of its events' raw fields */
    guint32 next;  /* the strand that came after it last */
} Strand;

typedef struct {
    ClewCensus *census;
    GArray *bases;
    GArray *strands;
    const ClewColumn *varying[CLEW_N_FIELDS]; /* the columns that can tell strands apart */
    guint n_varying;
    guint64 *fans; /* or NULL */
    ClewFlatMap base_numbers;
    ClewFlatMap label_uses; /* by base and label: the most uses in one strand */
    ClewFlatMap sort_numbers;
    ClewFlatMap sources; /* by sort and rank: the first of a wildcard receive */
} Sorter;

static void sorter_clear(Sorter *sorter) {
    g_clear_pointer(&sorter->census, clew_census_free);
    g_array_unref(sorter->bases);
    g_array_unref(sorter->strands);
    g_free(sorter->fans);
    clew_flat_map_clear(&sorter->base_numbers);
    clew_flat_map_clear(&sorter->label_uses);
    clew_flat_map_clear(&sorter->sort_numbers);
    clew_flat_map_clear(&sorter->sources);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sorter, sorter_clear)

static ClewDeed blurred_deed(const ClewCensus *census, ClewEvent event) {
    ClewDeed deed = clew_deed_of(census->history, event);
    gboolean is_message = clew_type_is_message(deed.type);
    if (census->grain > (is_message ? CLEW_GRAIN_MESSAGE_SITES : CLEW_GRAIN_FULL))
        deed.site = deed.comm = 0;
    if (census->grain >= CLEW_GRAIN_OPS || deed.label.kind == CLEW_REAL)
        deed.label = clew_nil();
    if (census->grain >= CLEW_GRAIN_TYPES)
        deed.op = 0;
    if (!is_message)
        deed.peer = CLEW_NONE;
    deed.reduction = 0;
    return deed;
}

static guint32 base_of(Sorter *sorter, const ClewDeed *deed, guint64 key) {
    guint32 base = *clew_flat_map_at(&sorter->base_numbers, key, sorter->bases->len);
    if (base == sorter->bases->len) {
        Base added = {*deed, .labels_follow_pid = TRUE, .labels_follow_peer = TRUE};
        g_array_append_val(sorter->bases, added);
    }
    return base;
}

static guint32 find_strand(Sorter *sorter, ClewFlatMap *numbers, ClewEvent event) {
    ClewDeed deed = blurred_deed(sorter->census, event);
    guint64 base_key = clew_hash_mix(clew_hash_pair(deed.op, deed.site),
                                     deed.type * 4 + (deed.is_wildcard ? 2 : 0) +
                                         (clew_comm_is_world(deed.comm) ? 1 : 0));
    if (sorter->fans && clew_bits_get(sorter->fans, event))
        base_key = clew_hash_mix(base_key, clew_history_pid(sorter->census->history, event) == 0);
    guint64 label = clew_label_code(deed.label);
    guint32 number = *clew_flat_map_at(numbers, clew_hash_mix(base_key + deed.peer, label),
                                       sorter->strands->len);
    if (number == sorter->strands->len) {
        Strand added = {base_of(sorter, &deed, base_key), deed.peer, event, .label = label,
                        .next = CLEW_NONE};
        g_array_append_val(sorter->strands, added);
    }
    return number;
}

static void add_if_varying(Sorter *sorter, const ClewColumn *column) {
    if (column->length > 0 &&
        (column->width > 0 || column->length < sorter->census->history->n_events))
        sorter->varying[sorter->n_varying++] = column;
}

static void list_varying_columns(Sorter *sorter) {
    static const ClewField fields[] = {CLEW_FIELD_OP,   CLEW_FIELD_PEER, CLEW_FIELD_TAG,
                                       CLEW_FIELD_COMM, CLEW_FIELD_SITE, CLEW_FIELD_WILDCARD};
    const ClewHistory *history = sorter->census->history;
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        add_if_varying(sorter, clew_history_column(history, fields[i]));
    add_if_varying(sorter, &history->details[CLEW_DETAIL_ATTRIBUTES]);
}

/* Events of one rank with the same print are of the same strand. */
static guint64 print_of(const Sorter *sorter, ClewEvent event) {
    const ClewHistory *history = sorter->census->history;
    guint64 print =
        history->flags[event] + (sorter->fans && clew_bits_get(sorter->fans, event) ? 256U : 0);
    for (guint i = 0; i < sorter->n_varying; i++) {
        const ClewColumn *column = sorter->varying[i];
        guint64 code = (guint64)clew_column_code(column, event);
        print = (print * 31 + (column->kinds && event < column->length ? column->kinds[event] : 0) +
                 (code ^ code >> 37)) *
                0x9e3779b97f4a7c15U;
    }
    if (clew_history_type(history, event) == CLEW_READ && clew_history_instance(history, event))
        print += clew_deed_of(history, event).op;
    return print;
}

/* In a loop, the strand that came next the last time nearly always does again. */
static guint32 add_to_strand(Sorter *sorter, ClewFlatMap *numbers, ClewEvent event,
                             guint32 previous) {
    guint64 print = print_of(sorter, event);
    guint32 number =
        previous == CLEW_NONE ? CLEW_NONE : g_array_index(sorter->strands, Strand, previous).next;
    if (number == CLEW_NONE || g_array_index(sorter->strands, Strand, number).print != print)
        number = find_strand(sorter, numbers, event);
    if (previous != CLEW_NONE)
        g_array_index(sorter->strands, Strand, previous).next = number;
    Strand *strand = &g_array_index(sorter->strands, Strand, number);
    strand->print = print;
    strand->count++;
    clew_majority_vote(&strand->size,
                       clew_history_integer(sorter->census->history, CLEW_FIELD_BYTES, event));
    return sorter->census->channel_of[event] = number;
}

static gboolean make_strands(Sorter *sorter, const ClewProgress *progress, GError **error) {
    const ClewHistory *history = sorter->census->history;
    list_varying_columns(sorter);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        g_auto(ClewFlatMap) numbers = {0};
        guint32 previous = CLEW_NONE;
        for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
            if (event % EVENTS_PER_PROGRESS_STEP == 0 &&
                !clew_progress_step(progress, "Sorting events", (double)event / history->n_events,
                                    error))
                return FALSE;
            previous = add_to_strand(sorter, &numbers, event, previous);
        }
    }
    return TRUE;
}

static guint32 *uses_of(Sorter *sorter, const Strand *strand) {
    return clew_flat_map_at(&sorter->label_uses, clew_hash_mix(strand->base, strand->label), 0);
}

/* "setup" names a part of the program, where "step 17" counts. */
static gboolean is_plain_name(const Sorter *sorter, const Strand *strand) {
    ClewValue label = clew_deed_of(sorter->census->history, strand->example).label;
    return label.kind == CLEW_STRING && !strpbrk(clew_quark_text(label.string), "0123456789");
}

static void study_labels(Sorter *sorter) {
    for (guint i = 0; i < sorter->strands->len; i++) {
        const Strand *strand = &g_array_index(sorter->strands, Strand, i);
        Base *base = &g_array_index(sorter->bases, Base, strand->base);
        guint32 pid = clew_history_pid(sorter->census->history, strand->example);
        guint32 *uses = uses_of(sorter, strand);
        base->n_labels += *uses == 0;
        base->n_plain_names += *uses == 0 && is_plain_name(sorter, strand);
        base->n_common_labels += *uses <= MOST_RARE_USES && strand->count > MOST_RARE_USES;
        *uses = MAX(*uses, strand->count);
        base->labels_follow_pid &= strand->label == pid;
        base->labels_follow_peer &= strand->label == strand->peer;
    }
}

/* So many rare labels between two ranks are taken for a counter. A program has many markers that it
 * passes once, and without sites the tags of several lines fall together. */
static guint32 fewest_counter_values(const ClewDeed *deed) {
    enum { OF_A_LINE = 3, WITHOUT_SITES = 4, OF_MARKERS = 9 };
    if (clew_type_is_marker(deed->type))
        return OF_MARKERS;
    return deed->site ? OF_A_LINE : WITHOUT_SITES;
}

static void find_counters(Sorter *sorter) {
    g_auto(ClewFlatMap) n_rare = {0};
    g_auto(ClewFlatMap) n_common = {0};
    for (guint i = 0; i < sorter->strands->len; i++) {
        const Strand *strand = &g_array_index(sorter->strands, Strand, i);
        Base *base = &g_array_index(sorter->bases, Base, strand->base);
        guint32 pid = clew_history_pid(sorter->census->history, strand->example);
        guint64 key = clew_hash_mix(clew_hash_pair(strand->base, pid), strand->peer);
        if (*uses_of(sorter, strand) > MOST_RARE_USES) {
            base->is_crowded |= clew_type_is_message(base->deed.type) &&
                                ++*clew_flat_map_at(&n_common, key, 0) > MOST_LABELS_OF_PAIR;
            continue;
        }
        guint32 enough = fewest_counter_values(&base->deed);
        base->has_counters |= ++*clew_flat_map_at(&n_rare, key, 0) >= enough;
    }
}

static gboolean keeps_label(Sorter *sorter, const Base *base, const Strand *strand) {
    if (base->is_crowded ||
        (base->n_labels > 2 && (base->labels_follow_pid || base->labels_follow_peer)))
        return FALSE;
    if (clew_type_is_marker(base->deed.type) && base->n_plain_names <= MOST_LABELS &&
        is_plain_name(sorter, strand))
        return TRUE;
    if (base->has_counters || base->n_labels > MOST_LABELS)
        return base->n_common_labels <= MOST_LABELS &&
               *uses_of(sorter, strand) > 2 * MOST_RARE_USES;
    return TRUE;
}

static guint32 sort_of(Sorter *sorter, const Strand *strand) {
    ClewCensus *census = sorter->census;
    const Base *base = &g_array_index(sorter->bases, Base, strand->base);
    guint64 label = keeps_label(sorter, base, strand) ? strand->label : (guint64)CLEW_NIL_CODE;
    guint32 number = *clew_flat_map_at(&sorter->sort_numbers, clew_hash_mix(strand->base, label),
                                       census->sorts->len);
    if (number == census->sorts->len) {
        ClewSort added = {blurred_deed(census, strand->example), strand->base,
                          .example = strand->example,
                          .is_racy = clew_is_racy(census->history, strand->example)};
        added.deed.peer = CLEW_NONE;
        added.deed.size = CLEW_NO_SIZE;
        if (label != strand->label)
            added.deed.label = clew_nil();
        g_array_append_val(census->sorts, added);
    }
    ClewSort *sort = &g_array_index(census->sorts, ClewSort, number);
    guint64 key = clew_hash_pair(number, clew_history_pid(census->history, strand->example));
    sort->count += strand->count;
    sort->sources_vary |= sort->deed.is_wildcard &&
                          *clew_flat_map_at(&sorter->sources, key, strand->peer) != strand->peer;
    return number;
}

static void merge_sizes(ClewMajority *size, ClewMajority added) {
    if (size->value == added.value)
        size->lead += added.lead;
    else if (size->lead > added.lead)
        size->lead -= added.lead;
    else
        *size = (ClewMajority){added.value, added.lead - size->lead};
}

static void make_channels(Sorter *sorter) {
    ClewCensus *census = sorter->census;
    g_auto(ClewFlatMap) numbers = {0};
    g_autofree guint32 *channel_of_strand = g_new0(guint32, sorter->strands->len + 1);
    for (guint i = 0; i < sorter->strands->len; i++) {
        Strand *strand = &g_array_index(sorter->strands, Strand, i);
        strand->sort = sort_of(sorter, strand);
    }
    for (guint i = 0; i < sorter->strands->len; i++) {
        const Strand *strand = &g_array_index(sorter->strands, Strand, i);
        ClewSortChannel added = {strand->sort, clew_history_pid(census->history, strand->example),
                                 strand->peer};
        if (clew_census_sort(census, added.sort)->sources_vary)
            added.peer = CLEW_NONE;
        guint64 key = clew_hash_mix(clew_hash_pair(added.sort, added.pid), added.peer);
        channel_of_strand[i] = *clew_flat_map_at(&numbers, key, census->channels->len);
        if (channel_of_strand[i] == census->channels->len)
            g_array_append_val(census->channels, added);
        ClewSortChannel *channel =
            &g_array_index(census->channels, ClewSortChannel, channel_of_strand[i]);
        channel->count += strand->count;
        merge_sizes(&channel->size, strand->size);
    }
    for (ClewEvent event = 0; event < census->history->n_events; event++)
        census->channel_of[event] = channel_of_strand[census->channel_of[event]];
}

ClewCensus *clew_census_new(const ClewHistory *history, ClewGrain grain,
                            const ClewProgress *progress, GError **error) {
    g_auto(Sorter) sorter = {g_new(ClewCensus, 1), g_array_new(FALSE, FALSE, sizeof(Base)),
                             g_array_new(FALSE, FALSE, sizeof(Strand)),
                             .fans = grain < CLEW_GRAIN_TYPES ? clew_find_fans(history) : NULL};
    *sorter.census = (ClewCensus){history, grain, g_array_new(FALSE, FALSE, sizeof(ClewSort)),
                                  g_array_new(FALSE, FALSE, sizeof(ClewSortChannel)),
                                  g_new0(guint32, history->n_events + 1)};
    if (!make_strands(&sorter, progress, error) || sorter.bases->len > CLEW_MOST_SORTS)
        return NULL;
    study_labels(&sorter);
    find_counters(&sorter);
    make_channels(&sorter);
    return sorter.census->sorts->len > CLEW_MOST_SORTS ? NULL : g_steal_pointer(&sorter.census);
}

void clew_census_free(ClewCensus *census) {
    g_array_unref(census->sorts);
    g_array_unref(census->channels);
    g_free(census->channel_of);
    g_free(census);
}
