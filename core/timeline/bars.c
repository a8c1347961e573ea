#include "timeline/bars.h"

#include "base/parallel.h"
#include "history/locations.h"
#include "timeline/frames.h"

/* Overlaps beyond that many, or as slight as a rounding error, cut the earlier bar short. */
enum { MOST_NESTED = 8 };
#define SLIGHT 1e-6

typedef struct {
    ClewInterval interval;
    guint32 id;
    guint32 thread;
    guint32 nesting;
} Entry;

typedef struct {
    ClewBars *bars;
    guint32 *first_bar; /* of each rank */
    GArray *entries[CLEW_MOST_WORKERS];
    GArray *tracks[CLEW_MOST_WORKERS];
} Indexing;

static void add_entry(GArray *entries, ClewInterval interval, guint32 id, gint64 thread) {
    Entry entry = {interval, id,
                   clew_interval_is_empty(interval) ? CLEW_NONE
                                                    : (guint32)CLAMP(thread, 0, CLEW_NONE - 1)};
    g_array_append_val(entries, entry);
}

static void list_entries(const ClewClock *clock, guint32 rank, GArray *entries) {
    const ClewHistory *history = clock->history;
    const ClewCalls *calls = &history->calls;
    if (clew_clock_shows_calls(clock)) {
        for (ClewCall call = calls->first[rank]; call < calls->first[rank + 1]; call++)
            add_entry(entries, clew_clock_call(clock, call), call, clew_call_thread(calls, call));
        return;
    }
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, rank, &n_pending);
    for (ClewEvent row = history->first[rank]; row < history->first[rank + 1]; row++)
        add_entry(entries, clew_clock_row(clock, row), row,
                  clew_history_integer(history, CLEW_FIELD_THREAD, row));
    for (guint i = 0; i < n_pending; i++)
        if (pending[i] >= history->n_events)
            add_entry(entries, clew_clock_row(clock, pending[i]), pending[i],
                      clew_history_integer(history, CLEW_FIELD_THREAD, pending[i]));
}

static int compare_entries(gconstpointer left, gconstpointer right) {
    const Entry *a = left;
    const Entry *b = right;
    if (a->thread != b->thread)
        return CLEW_COMPARE(a->thread, b->thread);
    if (a->nesting != b->nesting)
        return CLEW_COMPARE(a->nesting, b->nesting);
    if (a->interval.start != b->interval.start)
        return CLEW_COMPARE(a->interval.start, b->interval.start);
    return CLEW_COMPARE(a->interval.end, b->interval.end);
}

static void sort_entries(GArray *entries) {
    const Entry *all = (const Entry *)entries->data;
    for (guint i = 1; i < entries->len; i++) {
        if (compare_entries(&all[i - 1], &all[i]) > 0) {
            g_array_sort(entries, compare_entries);
            return;
        }
    }
}

static gboolean overlaps(const Entry *earlier, const Entry *entry) {
    return earlier && earlier->thread == entry->thread &&
           earlier->interval.end - entry->interval.start >
               SLIGHT * clew_interval_length(earlier->interval);
}

static void nest_entries(GArray *entries) {
    Entry *latest[MOST_NESTED] = {NULL};
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        while (entry->nesting + 1 < MOST_NESTED && overlaps(latest[entry->nesting], entry))
            entry->nesting++;
        Entry *earlier = latest[entry->nesting];
        if (earlier && earlier->thread == entry->thread)
            earlier->interval.end = MIN(earlier->interval.end, entry->interval.start);
        latest[entry->nesting] = entry;
    }
}

static void store_entry(ClewBars *bars, guint32 bar, const Entry *entry) {
    bars->starts[bar] = entry->interval.start;
    bars->lengths[bar] = (float)MAX(clew_interval_length(entry->interval), 0);
    if (entry->id != bar) {
        bars->to_id[bar] = entry->id - bar;
        bars->to_bar[entry->id] = bar - entry->id;
    }
}

static void index_rank(gpointer data, guint worker, guint rank) {
    Indexing *indexing = data;
    ClewBars *bars = indexing->bars;
    guint32 first = indexing->first_bar[rank];
    GArray *entries = g_array_set_size(indexing->entries[worker], 0);
    GArray *tracks = g_array_set_size(indexing->tracks[worker], 0);
    list_entries(&bars->clock, rank, entries);
    sort_entries(entries);
    nest_entries(entries);
    sort_entries(entries);
    ClewFrameCounter counter = {bars->clock.history->stacks};
    ClewTrack *track = NULL;
    for (guint32 i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        store_entry(bars, first + i, entry);
        if (entry->thread == CLEW_NONE)
            continue;
        if (!track || track->thread != entry->thread || track->nesting != entry->nesting) {
            ClewTrack next = {first + i, first + i, entry->thread, (guint16)entry->nesting};
            g_array_append_val(tracks, next);
            track = &g_array_index(tracks, ClewTrack, tracks->len - 1);
        }
        guint n_frames =
            track->nesting ? 0 : clew_count_frames(&counter, clew_bar_site(bars, first + i));
        track->n_frames = (guint16)MAX(track->n_frames, n_frames);
        track->end++;
    }
}

static gboolean add_tracks(gpointer data, guint worker, guint rank, GError **error G_GNUC_UNUSED) {
    const Indexing *indexing = data;
    const GArray *tracks = indexing->tracks[worker];
    indexing->bars->first_track[rank + 1] =
        g_array_append_vals(indexing->bars->tracks, tracks->data, tracks->len)->len;
    return TRUE;
}

static guint32 *number_bars(const ClewClock *clock) {
    const ClewHistory *history = clock->history;
    gsize size = (history->n_procs + 1) * sizeof(guint32);
    if (clew_clock_shows_calls(clock))
        return g_memdup2(history->calls.first, size);
    guint32 *first = g_malloc0(size);
    for (guint32 rank = 0; rank < history->n_procs; rank++) {
        guint n_pending;
        const ClewEvent *pending = clew_history_pending_of(history, rank, &n_pending);
        first[rank + 1] = first[rank] + history->first[rank + 1] - history->first[rank];
        for (guint i = 0; i < n_pending; i++)
            first[rank + 1] += pending[i] >= history->n_events;
    }
    return first;
}

static ClewIdSet *find_troubled(const ClewBars *bars) {
    const ClewHistory *history = bars->clock.history;
    guint64 *bits = clew_bits_new(bars->count);
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        gboolean is_troubled = row >= history->n_events || clew_is_unmatched(history, row);
        if (is_troubled && clew_bar_of_row(bars, row) != CLEW_NONE)
            clew_bits_set(bits, clew_bar_of_row(bars, row));
    }
    for (guint32 bar = 0; clew_clock_shows_calls(&bars->clock) && bar < bars->count; bar++)
        if (clew_bar_interval(bars, bar).end >= bars->clock.end - SLIGHT * bars->lengths[bar] &&
            clew_bar_is_pending(bars, bar))
            clew_bits_set(bits, bar);
    return clew_id_set_new(bits, bars->count);
}

ClewBars *clew_bars_new(const ClewClock *clock) {
    const ClewHistory *history = clew_history_ref(clock->history);
    guint32 count = clew_clock_shows_calls(clock) ? history->calls.count : history->n_rows;
    ClewBars *bars = g_atomic_rc_box_new(ClewBars);
    *bars = (ClewBars){*clock,
                       count,
                       g_new0(double, count),
                       g_new0(float, count),
                       g_new0(guint32, count),
                       g_new0(guint32, count),
                       g_array_new(FALSE, FALSE, sizeof(ClewTrack)),
                       g_new0(guint32, history->n_procs + 1)};
    g_autofree guint32 *first_bar = number_bars(clock);
    Indexing indexing = {bars, first_bar};
    guint n_workers = clew_count_workers(CLEW_MOST_WORKERS);
    for (guint i = 0; i < n_workers; i++) {
        indexing.entries[i] = g_array_new(FALSE, FALSE, sizeof(Entry));
        indexing.tracks[i] = g_array_new(FALSE, FALSE, sizeof(ClewTrack));
    }
    clew_pipeline_run(
        &(ClewPipeline){history->n_procs, n_workers, index_rank, add_tracks, &indexing}, NULL);
    for (guint i = 0; i < n_workers; i++) {
        g_array_unref(indexing.entries[i]);
        g_array_unref(indexing.tracks[i]);
    }
    bars->troubled = find_troubled(bars);
    return bars;
}

ClewBars *clew_bars_ref(const ClewBars *bars) {
    return g_atomic_rc_box_acquire((ClewBars *)bars);
}

static void clear_bars(gpointer data) {
    ClewBars *bars = data;
    clew_history_unref((ClewHistory *)bars->clock.history);
    g_free(bars->starts);
    g_free(bars->lengths);
    g_free(bars->to_id);
    g_free(bars->to_bar);
    g_array_unref(bars->tracks);
    g_free(bars->first_track);
    clew_id_set_unref(bars->troubled);
}

void clew_bars_unref(ClewBars *bars) {
    g_atomic_rc_box_release_full(bars, clear_bars);
}

guint32 clew_bar_of_row(const ClewBars *bars, ClewEvent row) {
    gboolean is_call = clew_clock_shows_calls(&bars->clock);
    return clew_bar_with_id(bars, is_call ? clew_history_call_of(bars->clock.history, row) : row);
}

void clew_bars_of_row(const ClewBars *bars, ClewEvent row, guint32 ends[2]) {
    const ClewHistory *history = bars->clock.history;
    gboolean are_calls = clew_clock_shows_calls(&bars->clock);
    ends[0] = clew_bar_with_id(bars, are_calls ? clew_history_start_call(history, row) : row);
    ends[1] = clew_bar_with_id(
        bars, are_calls ? clew_history_call(history, CLEW_DETAIL_END_CALL, row) : row);
}

ClewCallSite clew_bar_site(const ClewBars *bars, guint32 bar) {
    const ClewHistory *history = bars->clock.history;
    guint32 id = clew_bar_id(bars, bar);
    return clew_clock_shows_calls(&bars->clock) ? *clew_call_site(&history->calls, id)
                                                : clew_history_call_site(history, id);
}

gboolean clew_bar_is_pending(const ClewBars *bars, guint32 bar) {
    const ClewHistory *history = bars->clock.history;
    guint32 id = clew_bar_id(bars, bar);
    if (clew_clock_shows_calls(&bars->clock))
        return clew_call_code(&history->calls, CLEW_CALLS_DURATION, id) == CLEW_NIL_CODE;
    return id >= history->n_events || history->flags[id] & CLEW_FLAG_PENDING;
}

guint32 clew_bars_seek(const ClewBars *bars, guint32 from, guint32 end, double time) {
    for (guint32 step = 1; step < end - from; step *= 4) {
        if (clew_bar_interval(bars, from + step - 1).end >= time) {
            end = from + step - 1;
            break;
        }
        from += step;
    }
    while (from < end) {
        guint32 middle = from + (end - from) / 2;
        if (clew_bar_interval(bars, middle).end < time)
            from = middle + 1;
        else
            end = middle;
    }
    return from;
}

ClewTrack clew_bars_within(const ClewBars *bars, guint32 track, ClewInterval interval) {
    ClewTrack part = *clew_bars_track(bars, track);
    part.first = clew_bars_seek(bars, part.first, part.end, interval.start);
    guint32 end = clew_bars_seek(bars, part.first, part.end, interval.end);
    while (end < part.end && bars->starts[end] <= interval.end)
        end++;
    part.end = end;
    return part;
}

ClewIdSet *clew_bars_with_ids(const ClewBars *bars, const ClewIdSet *ids) {
    guint64 *bits = clew_bits_new(bars->count);
    CLEW_FOREACH_NODE (id, ids)
        clew_bits_set(bits, clew_bar_with_id(bars, id));
    return clew_id_set_new(bits, bars->count);
}

ClewEvent clew_first_event_from_call(const ClewHistory *history, guint32 rank, ClewCall call) {
    ClewEvent first = history->first[rank];
    for (ClewEvent end = history->first[rank + 1]; first < end;) {
        ClewEvent middle = first + (end - first) / 2;
        if (clew_history_timing_call(history, middle) < call)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
