#include "diff/causes.h"

#include "history/order/order.h"

/* Its rank's first event that it may have spoilt; CLEW_NONE if it lies after them all. */
static ClewEvent position_of(const ClewDiagnostic *departure, const ClewHistory *run) {
    gboolean is_at_end =
        departure->kind == CLEW_DEPARTURE_BLOCKED || departure->kind == CLEW_DEPARTURE_STOPPED;
    ClewEvent event = departure->events->len ? clew_ids_get(departure->events, 0) : CLEW_NONE;
    return is_at_end || event >= run->n_events ? CLEW_NONE : event;
}

static GArray *find_future(const ClewHistory *run, const GArray *events) {
    g_autoptr(ClewOrder) order = clew_order_new(run);
    return clew_order_future(order, events);
}

static GArray *future_of_sources(const ClewHistory *run, const GArray *onsets) {
    g_autoptr(GArray) events = clew_ids_new();
    for (guint i = 0; i < onsets->len; i++) {
        const ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        if (onset->is_source)
            clew_ids_add(events, onset->start);
    }
    return find_future(run, events);
}

static void demote_after_structure(GArray *onsets, const ClewHistory *run, const ClewDiff *diff) {
    g_autoptr(GArray) events = clew_ids_new();
    for (guint i = 0; i < diff->departures->len; i++) {
        const ClewDiagnostic *departure = diff->departures->pdata[i];
        if (position_of(departure, run) != CLEW_NONE && departure->kind != CLEW_DEPARTURE_TIMING)
            clew_ids_add(events, position_of(departure, run));
    }
    g_autoptr(GArray) future = find_future(run, events);
    g_autofree guint64 *departs = clew_bits_new(run->n_events);
    for (guint i = 0; i < events->len; i++)
        clew_bits_set(departs, clew_ids_get(events, i));
    for (guint i = 0; i < onsets->len; i++) {
        ClewOnset *onset = &g_array_index(onsets, ClewOnset, i);
        ClewEvent spoilt = clew_ids_get(future, onset->pid);
        onset->is_source &= spoilt >= onset->start + (onset->is_got ? 1 : 0) &&
                            !clew_bits_get(departs, onset->event);
    }
}

void clew_keep_first_sources(GArray *onsets, const ClewHistory *run, const ClewDiff *diff) {
    demote_after_structure(onsets, run, diff);
    g_autoptr(GArray) future = future_of_sources(run, onsets);
    guint n_kept = 0;
    for (guint i = 0; i < onsets->len; i++) {
        ClewOnset onset = g_array_index(onsets, ClewOnset, i);
        ClewEvent spoilt = clew_ids_get(future, onset.pid);
        onset.is_source &= spoilt >= onset.start;
        /* No edge leaves from the very start of a collective that does not block. */
        gboolean shares_source =
            onset.is_got && clew_history_instance(run, onset.event) && n_kept > 0;
        if (spoilt <= onset.event || shares_source)
            g_array_index(onsets, ClewOnset, n_kept++) = onset;
    }
    g_array_set_size(onsets, n_kept);
}

static guint32 time_of(const ClewDiagnostic *departure, const ClewHistory *run) {
    ClewEvent position = position_of(departure, run);
    if (departure->kind == CLEW_DEPARTURE_COUNT)
        return 0; /* It speaks for all ranks, so a long list must not hide it. */
    return position == CLEW_NONE ? CLEW_NONE : run->logical[position];
}

void clew_merge_departures(GPtrArray *departures, GPtrArray *added, const ClewHistory *run) {
    gsize n_old;
    gsize n_new;
    g_autofree gpointer *old = g_ptr_array_steal(departures, &n_old);
    g_autofree gpointer *new = g_ptr_array_steal(added, &n_new);
    for (gsize i = 0, k = 0; i < n_old || k < n_new;) {
        gboolean takes_new =
            i == n_old || (k < n_new && time_of(new[k], run) <= time_of(old[i], run));
        g_ptr_array_add(departures, takes_new ? new[k++] : old[i++]);
    }
    g_ptr_array_unref(added);
}

/* A rank that only waits is blamed for want of anything else. */
static gboolean follows(const ClewDiagnostic *departure, const ClewHistory *run,
                        const GArray *future) {
    guint32 pid = clew_diagnostic_rank(departure);
    return pid == CLEW_NONE || departure->kind == CLEW_DEPARTURE_BLOCKED ||
           clew_ids_get(future, pid) < position_of(departure, run);
}

void clew_demote_departures(ClewDiff *diff, const ClewHistory *run, const GArray *onsets) {
    g_autoptr(GArray) future = future_of_sources(run, onsets);
    GPtrArray *demoted = clew_diagnostics_new();
    gsize n;
    g_autofree ClewDiagnostic **all = (ClewDiagnostic **)g_ptr_array_steal(diff->departures, &n);
    for (gsize i = 0; i < n; i++) {
        gboolean is_consequence = follows(all[i], run, future);
        all[i]->severity = is_consequence ? CLEW_SEVERITY_NOTE : all[i]->severity;
        g_ptr_array_add(is_consequence ? demoted : diff->departures, all[i]);
    }
    clew_merge_departures(diff->consequences, demoted, run);
}
