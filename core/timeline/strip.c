#include "timeline/strip.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

/* Of more ranks in one strip, a sample says what prevails. */
enum { N_CANDIDATES = 4, MOST_RANKS_BLENDED = 32, SAMPLES_AN_EDGE = 8, CELLS_A_SLIVER = 4 };

/* The share of a cell that a bar of no length counts for. */
#define LEAST_WEIGHT 1e-4F

typedef struct {
    float weight;
    float longest;
    guint32 bar;
    guint16 tone;
    guint16 family;
} Candidate;

/* The few heaviest families of a cell. A further one takes over the lightest's weight, so one that
 * is frequent cannot be kept out. */
typedef struct {
    Candidate candidates[N_CANDIDATES];
    guint32 count;
} Tally;

typedef struct {
    const ClewStrip *strip;
    Tally *tallies;
    guint cell; /* the first that the next bar may touch */
} Blender;

static inline void tally(Tally *tally, Candidate bar) {
    Candidate *lightest = tally->candidates;
    for (Candidate *old = lightest; old < tally->candidates + N_CANDIDATES; old++) {
        if (old->family == bar.family || old->weight == 0) {
            lightest = old;
            break;
        }
        lightest = old->weight < lightest->weight ? old : lightest;
    }
    bar.weight += lightest->weight;
    if (lightest->family != bar.family || bar.longest > lightest->longest)
        *lightest = bar;
    else
        lightest->weight = bar.weight;
}

static inline void blend(Blender *blender, ClewInterval interval, ClewTimeCell content) {
    const ClewStrip *strip = blender->strip;
    const double *edges = strip->edges;
    guint16 family = clew_colouring_swatch(strip->colouring, content.tone)->family;
    float density = (float)content.busy / G_MAXUINT8;
    while (blender->cell + 1 < strip->n_cells && edges[blender->cell + 1] <= interval.start)
        blender->cell++;
    for (guint i = blender->cell;; i++) {
        double overlap = MIN(interval.end, edges[i + 1]) - MAX(interval.start, edges[i]);
        float weight =
            density * (float)(MAX(overlap, 0) / (edges[i + 1] - edges[i])) + LEAST_WEIGHT;
        tally(&blender->tallies[i], (Candidate){weight, weight, content.bar, content.tone, family});
        blender->tallies[i].count += 1U + content.is_crowded;
        if (i + 1 == strip->n_cells || edges[i + 1] >= interval.end)
            break;
    }
}

static ClewInterval interval_of(const ClewStrip *strip) {
    return (ClewInterval){strip->edges[0], strip->edges[strip->n_cells]};
}

static guint32 first_track_of(const ClewStrip *strip, guint32 rank) {
    return strip->track == CLEW_NONE ? strip->colouring->bars->first_track[rank] : strip->track;
}

static guint32 end_track_of(const ClewStrip *strip, guint32 end_rank) {
    return strip->track == CLEW_NONE ? strip->colouring->bars->first_track[end_rank]
                                     : strip->track + 1;
}

/* These return how many layers they have laid over each other. */
static guint blend_bars(const ClewStrip *strip, Tally *tallies) {
    const ClewBars *bars = strip->colouring->bars;
    guint32 n_ranks = strip->end_rank - strip->first_rank;
    guint32 n_blended = MIN(n_ranks, MOST_RANKS_BLENDED);
    for (guint64 i = 0; i < n_blended; i++) {
        guint32 rank = strip->first_rank + (guint32)(i * n_ranks / n_blended);
        for (guint32 track = first_track_of(strip, rank); track < end_track_of(strip, rank + 1);
             track++) {
            Blender blender = {strip, tallies};
            ClewTrack part = clew_bars_within(bars, track, interval_of(strip));
            for (guint32 bar = part.first; bar < part.end; bar++)
                blend(&blender, clew_bar_interval(bars, bar),
                      (ClewTimeCell){bar, strip->colouring->tones[bar], G_MAXUINT8});
        }
    }
    return n_blended;
}

static guint blend_summary(const ClewStrip *strip, const ClewSummary *summary, Tally *tallies) {
    guint first =
        MIN((strip->first_rank + summary->n_ranks / 2) / summary->n_ranks, summary->n_strips - 1);
    guint end = CLAMP((strip->end_rank + summary->n_ranks / 2) / summary->n_ranks, first + 1,
                      summary->n_strips);
    ClewInterval view = interval_of(strip);
    guint from = 0;
    while (from < summary->n_cells && summary->edges[from + 1] <= view.start)
        from++;
    for (gsize row = first; row < end; row++) {
        const ClewTimeCell *cells = summary->cells + row * summary->n_cells;
        Blender blender = {strip, tallies};
        for (guint i = from; i < summary->n_cells && summary->edges[i] < view.end; i++)
            if (cells[i].bar != CLEW_NONE)
                blend(&blender, (ClewInterval){summary->edges[i], summary->edges[i + 1]}, cells[i]);
    }
    return end - first;
}

static gboolean is_fine_enough(const ClewSummary *summary, const ClewStrip *strip) {
    const guint32 *first_track = strip->colouring->bars->first_track + strip->first_rank;
    guint32 n_ranks = strip->end_rank - strip->first_rank;
    if (!summary || (strip->track != CLEW_NONE && first_track[1] - first_track[0] > 1))
        return FALSE;
    return summary->n_ranks < 2 * n_ranks;
}

static ClewTimeCell winner_of(const Tally *tally, guint n_layers) {
    const Candidate *best = tally->candidates;
    float total = 0;
    for (const Candidate *other = best; other < tally->candidates + N_CANDIDATES; other++) {
        total += other->weight;
        best = other->weight > best->weight ? other : best;
    }
    if (tally->count == 0)
        return (ClewTimeCell){CLEW_NONE};
    float busy = fminf(total / (float)n_layers, 1) * G_MAXUINT8;
    return (ClewTimeCell){best->bar, best->tone, (guint8)ceilf(busy), tally->count > 1};
}

void clew_strip_blend(const ClewStrip *strip, const ClewSummary *summary, ClewTimeCell *cells) {
    g_autofree Tally *tallies = g_new0(Tally, strip->n_cells);
    guint n_layers = is_fine_enough(summary, strip) ? blend_summary(strip, summary, tallies)
                                                    : blend_bars(strip, tallies);
    for (guint i = 0; i < strip->n_cells; i++)
        cells[i] = winner_of(&tallies[i], n_layers);
}

/* The last cell that begins by `time`, or the first. */
static guint cell_at(const ClewStrip *strip, guint cell, double time) {
    for (guint end = strip->n_cells; cell + 1 < end;) {
        guint middle = cell + (end - cell) / 2;
        *(strip->edges[middle] <= time ? &cell : &end) = middle;
    }
    return cell;
}

void clew_strip_add_slivers(const ClewStrip *strip, ClewTimeCell *cells) {
    const ClewBars *bars = strip->colouring->bars;
    guint32 end = end_track_of(strip, strip->end_rank);
    for (guint32 track = first_track_of(strip, strip->first_rank); track < end; track++) {
        ClewTrack part = clew_bars_within(bars, track, interval_of(strip));
        if (part.end - part.first > strip->n_cells / CELLS_A_SLIVER)
            continue;
        for (guint32 bar = part.first; bar < part.end; bar++)
            if (bars->lengths[bar] < strip->edges[1] - strip->edges[0])
                cells[cell_at(strip, 0, bars->starts[bar])] =
                    (ClewTimeCell){bar, strip->colouring->tones[bar], G_MAXUINT8};
    }
}

/* Skips the cells that have a find, so that it takes no longer for a full set. */
static void find_in_track(const ClewStrip *strip, const ClewTrack *track, const ClewIdSet *set,
                          guint32 *found) {
    const ClewBars *bars = strip->colouring->bars;
    if (clew_id_set_rank(set, track->first) == clew_id_set_rank(set, track->end))
        return;
    for (guint32 bar = track->first, cell = 0; bar < track->end; bar++) {
        while (cell < strip->n_cells && found[cell] != CLEW_NONE)
            cell++;
        if (cell == strip->n_cells)
            return;
        bar = clew_id_set_next(set, clew_bars_seek(bars, bar, track->end, strip->edges[cell]));
        if (bar >= track->end || bars->starts[bar] > strip->edges[strip->n_cells])
            return;
        ClewInterval interval = clew_bar_interval(bars, bar);
        cell = cell_at(strip, cell, interval.start);
        do
            found[cell++] = bar;
        while (cell < strip->n_cells && strip->edges[cell] < interval.end);
    }
}

void clew_strip_find(const ClewStrip *strip, const ClewIdSet *set, guint32 *found) {
    memset(found, 0xff, strip->n_cells * sizeof *found);
    guint32 end = end_track_of(strip, strip->end_rank);
    for (guint32 track = first_track_of(strip, strip->first_rank); set && track < end; track++)
        find_in_track(strip, clew_bars_track(strip->colouring->bars, track), set, found);
}

static void offer_rare(const ClewStrip *strip, guint32 bar, guint32 *found) {
    const ClewColouring *colouring = strip->colouring;
    ClewInterval interval = clew_bar_interval(colouring->bars, bar);
    if (!clew_intervals_meet(interval, interval_of(strip)))
        return;
    guint32 count = clew_bar_swatch(colouring, bar)->count;
    guint cell = cell_at(strip, 0, interval.start);
    do {
        if (found[cell] == CLEW_NONE || count < clew_bar_swatch(colouring, found[cell])->count)
            found[cell] = bar;
    } while (++cell < strip->n_cells && strip->edges[cell] < interval.end);
}

void clew_strip_find_rare(const ClewStrip *strip, double most, guint32 *found) {
    const ClewColouring *colouring = strip->colouring;
    guint32 first = first_track_of(strip, strip->first_rank);
    guint32 end = end_track_of(strip, strip->end_rank);
    memset(found, 0xff, strip->n_cells * sizeof *found);
    if (first == end)
        return;
    guint32 end_bar = clew_bars_track(colouring->bars, end - 1)->end;
    for (guint32 bar =
             clew_id_set_next(colouring->rare, clew_bars_track(colouring->bars, first)->first);
         bar < end_bar; bar = clew_id_set_next(colouring->rare, bar + 1))
        if (clew_bar_swatch(colouring, bar)->count <= most)
            offer_rare(strip, bar, found);
}

static int compare_times(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const double *)a, *(const double *)b);
}

/* The quantiles of a mix of even times and the starts of bars. Steps by the golden ratio keep the
 * sample from falling on the same calls of every rank. */
static void choose_edges(ClewSummary *summary, const ClewBars *bars, guint n_cells) {
    ClewInterval axis = bars->clock.axis;
    gsize n_samples = (gsize)n_cells * SAMPLES_AN_EDGE;
    g_autofree double *times = g_new(double, n_samples);
    for (gsize i = 0; i < n_samples; i++)
        times[i] = i % 2 && bars->count
                       ? bars->starts[(guint32)(fmod((double)i * 0.30901699437, 1) * bars->count)]
                       : axis.start + clew_interval_length(axis) * (double)i / (double)n_samples;
    qsort(times, n_samples, sizeof *times, compare_times);
    summary->edges = g_new(double, n_cells + 1);
    summary->edges[0] = axis.start;
    for (gsize i = SAMPLES_AN_EDGE; i < n_samples && times[i] < axis.end; i += SAMPLES_AN_EDGE)
        if (times[i] > summary->edges[summary->n_cells])
            summary->edges[++summary->n_cells] = times[i];
    summary->edges[++summary->n_cells] = axis.end;
}

typedef struct {
    ClewSummary *summary;
    const ClewColouring *colouring;
    const ClewSummary *finer;
} Summing;

static void sum_up_strip(gpointer data, guint worker G_GNUC_UNUSED, guint row) {
    const Summing *summing = data;
    const ClewSummary *summary = summing->summary;
    guint32 first = row * summary->n_ranks;
    ClewStrip strip = {
        summing->colouring,
        summary->edges,
        summary->n_cells,
        first,
        MIN(first + summary->n_ranks, summing->colouring->bars->clock.history->n_procs),
        CLEW_NONE};
    clew_strip_blend(&strip, summing->finer, summary->cells + (gsize)row * summary->n_cells);
}

ClewSummary *clew_summary_new(const ClewColouring *colouring, guint n_strips, guint n_cells,
                              const ClewSummary *finer) {
    guint32 n_ranks = colouring->bars->clock.history->n_procs;
    ClewSummary *summary = g_atomic_rc_box_new0(ClewSummary);
    summary->n_ranks = MAX((n_ranks + n_strips - 1) / n_strips, 1);
    summary->n_strips = (n_ranks + summary->n_ranks - 1) / summary->n_ranks;
    choose_edges(summary, colouring->bars, n_cells);
    summary->cells = g_new(ClewTimeCell, (gsize)summary->n_strips * summary->n_cells);
    clew_pipeline_run(&(ClewPipeline){summary->n_strips, clew_count_workers(CLEW_MOST_WORKERS),
                                      sum_up_strip, NULL, &(Summing){summary, colouring, finer}},
                      NULL);
    return summary;
}

ClewSummary *clew_summary_ref(const ClewSummary *summary) {
    return g_atomic_rc_box_acquire((ClewSummary *)summary);
}

static void clear_summary(gpointer data) {
    ClewSummary *summary = data;
    g_free(summary->edges);
    g_free(summary->cells);
}

void clew_summary_unref(ClewSummary *summary) {
    g_atomic_rc_box_release_full(summary, clear_summary);
}
