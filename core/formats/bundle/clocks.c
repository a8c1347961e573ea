/* The tracers exchange no messages, since a rank that is not traced would never answer. So clocks
 * are first set by their nodes' calendar time, then shifted until the program's own messages all
 * run forward, and what drift still leaves is put right event by event. */
#include "formats/bundle/clocks.h"

#include "base/limits.h"
#include "base/parallel.h"

enum { MOST_ROUNDS = 100, BLOCK = 1024 };

/* Clock `to` must be at least `lead` ahead of clock `from`. */
typedef struct {
    guint64 clocks; /* from << 32 | to */
    gint64 lead;
} Bound;

typedef struct {
    const ClewBundleReader *bundle;
    ClewHistory *history;
    GHashTable *bounds;
} Alignment;

static gint64 start_of(const ClewHistory *history, guint32 row) {
    return clew_history_code(history, CLEW_FIELD_TIME, row);
}

static gint64 duration_of(const ClewHistory *history, guint32 row) {
    return clew_history_code(history, CLEW_FIELD_DURATION, row);
}

static gint64 end_of(const ClewHistory *history, guint32 row) {
    return start_of(history, row) + MAX(duration_of(history, row), 0);
}

static void set(ClewHistory *history, ClewField field, guint32 row, gint64 value) {
    clew_column_set(clew_history_edit_column(history, field), row, clew_int(value));
}

static guint32 clock_of(const Alignment *alignment, guint32 row) {
    guint32 pid = clew_history_pid(alignment->history, row);
    return g_array_index(alignment->bundle->ranks, ClewRankFacts, pid).clock;
}

/* The Write or Multicast that a Read took, or CLEW_NONE. */
static inline ClewEvent source_of(const ClewHistory *history, ClewEvent event) {
    if (clew_history_type(history, event) != CLEW_READ)
        return CLEW_NONE;
    const ClewInstance *instance = clew_history_instance(history, event);
    if (!instance)
        return history->link[event];
    return instance->flow == CLEW_FLOW_FROM_ROOT ? instance->root : CLEW_NONE;
}

static void add_bound(const Alignment *alignment, ClewEvent cause, ClewEvent effect) {
    guint32 from = clock_of(alignment, cause);
    guint32 to = clock_of(alignment, effect);
    if (from == to || alignment->history->flags[effect] & CLEW_FLAG_UNCERTAIN)
        return;
    Bound bound = {(guint64)from << 32 | to,
                   start_of(alignment->history, cause) - end_of(alignment->history, effect)};
    Bound *known = g_hash_table_lookup(alignment->bounds, &bound);
    if (known)
        known->lead = MAX(known->lead, bound.lead);
    else
        g_hash_table_add(alignment->bounds, g_memdup2(&bound, sizeof bound));
}

/* Only a blocking member's time is when it joined, and one without data may leave early. */
static gboolean meets_all(const ClewHistory *history, ClewEvent member) {
    const ClewFunction *function =
        clew_function_of_call(clew_history_quark(history, CLEW_FIELD_CALL, member));
    return function->synchrony == CLEW_SYNCS_ALWAYS ||
           (function->synchrony == CLEW_SYNCS_WITH_DATA &&
            clew_history_code(history, CLEW_FIELD_BYTES, member) > 0);
}

static void gather_bounds(const Alignment *alignment) {
    const ClewHistory *history = alignment->history;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        const ClewInstance *instance = clew_history_instance(history, event);
        if (source_of(history, event) != CLEW_NONE) {
            add_bound(alignment, source_of(history, event), event);
        } else if (instance && instance->flow == CLEW_FLOW_ALL && instance->second == CLEW_NONE &&
                   meets_all(history, event)) {
            add_bound(alignment, history->members[instance->first], event);
            add_bound(alignment, event, history->members[instance->first]);
        }
    }
}

static gboolean raise_offsets(GHashTable *bounds, gint64 *offsets) {
    gboolean raised = FALSE;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, bounds);
    for (gpointer key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const Bound *bound = key;
        gint64 least = MIN(offsets[bound->clocks >> 32] + bound->lead, CLEW_LATEST_TIME);
        gint64 *offset = &offsets[(guint32)bound->clocks];
        raised |= *offset < least;
        *offset = MAX(*offset, least);
    }
    return raised;
}

/* Clocks that drift have no offsets that fit all bounds, and further rounds would only push them
 * apart from the rest. */
static gint64 *find_offsets(const Alignment *alignment) {
    const GArray *clocks = alignment->bundle->clocks;
    const ClewClockFacts *facts = (const ClewClockFacts *)clocks->data;
    gint64 *offsets = g_new0(gint64, clocks->len);
    for (guint i = 1; i < clocks->len; i++) {
        gint64 ahead =
            (gint64)((guint64)facts[i].calendar_offset - (guint64)facts->calendar_offset);
        offsets[i] = CLAMP(ahead, -CLEW_LATEST_TIME, CLEW_LATEST_TIME);
    }
    if (clocks->len > 1)
        gather_bounds(alignment);
    for (guint round = 0; round < MIN(clocks->len, MOST_ROUNDS); round++)
        if (!raise_offsets(alignment->bounds, offsets))
            break;
    return offsets;
}

/* The earliest time of a rank's events and pending calls. */
static gint64 find_earliest(const ClewHistory *history, guint32 pid) {
    gint64 times[BLOCK];
    gint64 earliest = CLEW_LATEST_TIME;
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event += BLOCK) {
        guint32 count = MIN(BLOCK, history->first[pid + 1] - event);
        clew_column_read(clew_history_column(history, CLEW_FIELD_TIME), event, count, times);
        for (guint32 i = 0; i < count; i++)
            earliest = MIN(earliest, times[i]);
    }
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        earliest = MIN(earliest, start_of(history, pending[i]));
    return earliest;
}

static void apply_offsets(const Alignment *alignment, const gint64 *offsets) {
    ClewHistory *history = alignment->history;
    ClewRankFacts *ranks = (ClewRankFacts *)alignment->bundle->ranks->data;
    ClewColumn *times = clew_history_edit_column(history, CLEW_FIELD_TIME);
    gint64 origin = G_MAXINT64;
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        origin =
            MIN(origin, MIN(find_earliest(history, pid),
                            ranks[pid].first_event ? ranks[pid].first_event : CLEW_LATEST_TIME) +
                            offsets[ranks[pid].clock]);
    for (guint32 pid = 0; history->n_rows > 0 && pid < history->n_procs; pid++) {
        ranks[pid].shift = offsets[ranks[pid].clock] - origin;
        clew_column_shift(times, history->first[pid], history->first[pid + 1], ranks[pid].shift);
        clew_column_shift(&history->calls.columns[CLEW_CALLS_ENTRY], history->calls.first[pid],
                          history->calls.first[pid + 1], ranks[pid].shift);
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        clew_column_shift(times, row, row + 1, ranks[clew_history_pid(history, row)].shift);
}

typedef struct {
    const ClewHistory *history;
    gint is_found;
} Search;

static void look_for_backward_message(gpointer data, guint32 from, guint32 to) {
    Search *search = data;
    const ClewColumn *times = clew_history_column(search->history, CLEW_FIELD_TIME);
    gboolean is_found = FALSE;
    for (guint32 count; (count = MIN(BLOCK, to - from)) > 0 && !is_found; from += count) {
        ClewEvent sources[BLOCK];
        gint64 starts[BLOCK], durations[BLOCK], sent[BLOCK];
        for (guint32 i = 0; i < count; i++)
            sources[i] = source_of(search->history, from + i);
        clew_column_gather(times, sources, count, sent);
        clew_column_read(times, from, count, starts);
        clew_column_read(clew_history_column(search->history, CLEW_FIELD_DURATION), from, count,
                         durations);
        for (guint32 i = 0; i < count; i++)
            is_found |= starts[i] + MAX(durations[i], 0) < sent[i];
    }
    if (is_found)
        g_atomic_int_set(&search->is_found, TRUE);
}

static ClewEvent *sort_by_logical_time(const ClewHistory *history) {
    g_autofree guint32 *starts = g_new0(guint32, history->n_events + 2);
    ClewEvent *sorted = g_new0(ClewEvent, history->n_events);
    for (ClewEvent event = 0; event < history->n_events; event++)
        starts[MIN(history->logical[event], history->n_events) + 1]++;
    for (guint32 time = 0; time < history->n_events; time++)
        starts[time + 1] += starts[time];
    for (ClewEvent event = 0; event < history->n_events; event++)
        sorted[starts[MIN(history->logical[event], history->n_events)]++] = event;
    return sorted;
}

/* A Read lasts until its Write has begun, and what follows on its rank starts no earlier. */
static void delay_reads(ClewHistory *history) {
    g_autofree ClewEvent *sorted = sort_by_logical_time(history);
    g_autofree gint64 *floors = g_new0(gint64, history->n_procs);
    for (guint32 i = 0; i < history->n_events; i++) {
        ClewEvent event = sorted[i];
        gint64 *floor = &floors[clew_history_pid(history, event)];
        gint64 start = MAX(start_of(history, event), *floor);
        gint64 end = MAX(end_of(history, event), start);
        ClewEvent source = source_of(history, event);
        if (source != CLEW_NONE && end < start_of(history, source))
            end = *floor = start_of(history, source);
        set(history, CLEW_FIELD_TIME, event, start);
        if (duration_of(history, event) != CLEW_NIL_CODE)
            set(history, CLEW_FIELD_DURATION, event, end - start);
    }
}

void clew_bundle_align_clocks(const ClewBundleReader *bundle, ClewHistory *history) {
    g_autoptr(GHashTable) bounds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Alignment alignment = {bundle, history, bounds};
    g_autofree gint64 *offsets = find_offsets(&alignment);
    apply_offsets(&alignment, offsets);
    Search search = {history};
    clew_for_ranges(history->n_events, look_for_backward_message, &search);
    if (search.is_found)
        delay_reads(history);
}
