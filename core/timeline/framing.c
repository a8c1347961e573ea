#include "timeline/framing.h"

#include "history/dropped.h"
#include "history/locations.h"

/* The least that a frame takes in: lanes, and events of each rank. */
enum { FRAMED_LANES = 12, FRAMED_EVENTS = 12 };

enum { SAMPLES = 1000, LEAST_READABLE_LANE = 18 /* pixels */ };

/* Of the largest time in view. Any closer, and pixels would share their times. */
#define FINEST 1e-11

ClewInterval clew_timeline_view(const ClewTimeline *timeline, ClewRange zoom) {
    double whole = clew_interval_length(timeline->clock.axis);
    double start = timeline->clock.axis.start + zoom.start * whole;
    return (ClewInterval){start, start + fmax(zoom.size * whole, fabs(start) * FINEST)};
}

static double count_lanes(const ClewRankLanes *lanes) {
    return MAX(clew_lane_of_rank(lanes, lanes->n_ranks), 1);
}

ClewTimeRange clew_timeline_range_at(const ClewTimeline *timeline, const ClewDrawing *drawing,
                                     cairo_rectangle_t box) {
    const cairo_rectangle_t *area = &drawing->area;
    ClewRankLanes lanes = clew_timeline_lanes(timeline);
    ClewInterval view = clew_timeline_view(timeline, drawing->zoom.x);
    ClewRange part = drawing->zoom.y;
    double pace = clew_interval_length(view) / area->width;
    double start = view.start + (box.x - area->x) * pace;
    ClewTimeRange range = {timeline->clock.in_seconds, start, start + box.width * pace, 0,
                           lanes.n_ranks};
    if (box.y < area->y)
        return range;
    double top = count_lanes(&lanes) * (part.start + part.size * (box.y - area->y) / area->height);
    double bottom = top + count_lanes(&lanes) * part.size * box.height / area->height;
    range.first_rank = clew_lane_at(&lanes, (guint32)top).rank;
    range.end_rank = clew_lane_at(&lanes, (guint32)fmax(ceil(bottom - 1e-6) - 1, top)).rank + 1;
    return range;
}

void clew_timeline_locate(const ClewTimeline *timeline, const ClewDrawing *drawing, double time,
                          guint32 rank, double *x, double *y) {
    ClewRankLanes lanes = clew_timeline_lanes(timeline);
    ClewInterval view = clew_timeline_view(timeline, drawing->zoom.x);
    double down = (clew_lane_of_rank(&lanes, rank) + 0.5) / count_lanes(&lanes);
    *x = drawing->area.x + (time - view.start) / clew_interval_length(view) * drawing->area.width;
    *y = drawing->area.y +
         (down - drawing->zoom.y.start) / drawing->zoom.y.size * drawing->area.height;
}

static ClewTimeRange no_range(const ClewTimeline *timeline) {
    return (ClewTimeRange){timeline->clock.in_seconds};
}

static void take_in(ClewTimeRange *range, ClewInterval interval, guint32 rank) {
    if (!clew_interval_is_empty(interval))
        clew_time_range_widen(range, &(ClewTimeRange){range->in_seconds, interval.start,
                                                      interval.end, rank, rank + 1});
}

/* Of a pending call, what counts is how it began. */
static void take_in_row(ClewTimeRange *range, const ClewClock *clock, ClewEvent row) {
    ClewInterval interval = clew_clock_row(clock, row);
    if (row >= clock->history->n_events || clock->history->flags[row] & CLEW_FLAG_PENDING)
        interval.end = MIN(interval.start, interval.end);
    take_in(range, interval, clew_history_pid(clock->history, row));
}

ClewTimeRange clew_timeline_range_of_rows(const ClewTimeline *timeline, const GArray *rows) {
    ClewTimeRange range = no_range(timeline);
    for (guint i = 0; i < rows->len; i += 1 + rows->len / (SAMPLES * 10))
        take_in_row(&range, &timeline->clock, clew_ids_get(rows, i));
    return range;
}

static ClewTimeRange range_of_node(const ClewTimeline *timeline, guint32 node) {
    const ClewTree *tree = timeline->table->tree;
    const ClewIdSet *leaves = clew_tree_leaves(tree);
    ClewTimeRange range = no_range(timeline);
    guint32 first = clew_id_set_rank(leaves, node);
    guint64 count = clew_tree_count_leaves(tree, node);
    for (guint64 i = 0, n = MIN(count, SAMPLES); i < n; i++) {
        guint32 leaf = clew_id_set_nth(leaves, first + (guint32)((count - 1) * i / MAX(n - 1, 1)));
        take_in_row(&range, &timeline->clock, tree->subject[leaf]);
    }
    return range;
}

ClewTimeRange clew_timeline_range_of_part(const ClewTimeline *timeline, ClewPart part) {
    const ClewClock *clock = &timeline->clock;
    ClewTimeRange range = no_range(timeline);
    if (part.kind == CLEW_PART_ROW)
        take_in(&range, clew_clock_row(clock, part.id), clew_history_pid(clock->history, part.id));
    if (part.kind == CLEW_PART_CALL)
        take_in(&range, clew_clock_call(clock, part.id),
                clew_history_rank_of_call(clock->history, part.id));
    if (part.kind == CLEW_PART_RANK)
        take_in(&range, clock->axis, part.id);
    const ClewBand *band =
        part.kind == CLEW_PART_NODE ? clew_bands_find(timeline->indexes.bands, part.id) : NULL;
    if (band)
        return (ClewTimeRange){clock->in_seconds, band->interval.start, band->interval.end, 0,
                               clock->history->n_procs};
    return range;
}

ClewTimeRange clew_timeline_range_of_selection(const ClewTimeline *timeline) {
    if (timeline->call != CLEW_NONE && clew_clock_shows_calls(&timeline->clock))
        return clew_timeline_range_of_part(timeline, (ClewPart){CLEW_PART_CALL, timeline->call});
    if (timeline->event != CLEW_NONE)
        return clew_timeline_range_of_part(timeline, (ClewPart){CLEW_PART_ROW, timeline->event});
    return timeline->table ? range_of_node(timeline, timeline->node) : no_range(timeline);
}

/* In fractions of the axes, which it may overstep. */
static ClewZoom place_of(const ClewTimeline *timeline, const ClewTimeRange *range) {
    ClewRankLanes lanes = clew_timeline_lanes(timeline);
    ClewInterval axis = timeline->clock.axis;
    double top = clew_lane_of_rank(&lanes, range->first_rank);
    double bottom = clew_lane_of_rank(&lanes, range->end_rank);
    return (ClewZoom){{(range->start - axis.start) / clew_interval_length(axis),
                       (range->end - range->start) / clew_interval_length(axis)},
                      {top / count_lanes(&lanes), (bottom - top) / count_lanes(&lanes)}};
}

static ClewRange centre_on(ClewRange part, double size) {
    size = fmin(size, 1);
    return clew_range_zoom((ClewRange){part.start + (part.size - size) / 2, size}, 1, 0);
}

ClewZoom clew_timeline_fit(const ClewTimeline *timeline, const ClewTimeRange *range) {
    ClewZoom place = place_of(timeline, range);
    return (ClewZoom){centre_on(place.x, place.x.size * 1.04), centre_on(place.y, place.y.size)};
}

/* From some events before it to some after it, on its first rank. That is right where calls come in
 * bursts, as an average would not be. */
static double length_of_surroundings(const ClewClock *clock, const ClewTimeRange *range) {
    const ClewHistory *history = clock->history;
    ClewEvent first = history->first[range->first_rank];
    ClewEvent end = history->first[range->first_rank + 1];
    ClewEvent near = first;
    for (ClewEvent after = end; near < after;) {
        ClewEvent middle = near + (after - near) / 2;
        if (clew_row_time(history, middle, clock->in_seconds) < range->start)
            near = middle + 1;
        else
            after = middle;
    }
    if (end - first <= FRAMED_EVENTS)
        return clew_interval_length(clock->axis);
    near = MIN(MAX(near, first + FRAMED_EVENTS / 2) - FRAMED_EVENTS / 2, end - 1 - FRAMED_EVENTS);
    double length = clew_row_time(history, near + FRAMED_EVENTS, clock->in_seconds) -
                    clew_row_time(history, near, clock->in_seconds);
    return length > 0 ? length : clew_interval_length(clock->axis) * FRAMED_EVENTS / (end - first);
}

ClewZoom clew_timeline_frame(const ClewTimeline *timeline, const ClewTimeRange *range) {
    if (range->first_rank == range->end_rank)
        return CLEW_ZOOMED_OUT;
    ClewRankLanes lanes = clew_timeline_lanes(timeline);
    ClewZoom place = place_of(timeline, range);
    double least = length_of_surroundings(&timeline->clock, range) /
                   clew_interval_length(timeline->clock.axis);
    ClewRange events = clew_timeline_first_zoom(&timeline->clock).x;
    gboolean is_among_events =
        place.x.start >= events.start && place.x.start + place.x.size <= events.start + events.size;
    return (ClewZoom){
        least >= events.size && is_among_events
            ? events
            : centre_on(place.x, fmax(1.5 * place.x.size, least)),
        centre_on(place.y, fmax(1.5 * place.y.size, FRAMED_LANES / count_lanes(&lanes)))};
}

/* When the first rank's calls are there again. */
static double find_end_of_gaps(const ClewClock *clock, double last_event) {
    double end = INFINITY;
    for (guint32 rank = 0; clock->in_seconds && rank < clock->history->n_procs; rank++) {
        guint count;
        const ClewAbridgement *gaps = clew_history_abridgements_of(clock->history, rank, &count);
        if (count > 0 && gaps[count - 1].n_calls > 0)
            end = MIN(end, (double)gaps[count - 1].to / 1e9);
    }
    return end < last_event ? end : -INFINITY;
}

ClewZoom clew_timeline_first_zoom(const ClewClock *clock) {
    const ClewHistory *history = clock->history;
    ClewTimeRange range = {clock->in_seconds};
    for (guint32 rank = 0; rank < history->n_procs; rank++) {
        if (history->first[rank] < history->first[rank + 1]) {
            take_in_row(&range, clock, history->first[rank]);
            take_in_row(&range, clock, history->first[rank + 1] - 1);
        }
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        take_in_row(&range, clock, row);
    double whole = clew_interval_length(clock->axis);
    range.start = MAX(range.start, find_end_of_gaps(clock, range.end));
    ClewRange events = {(range.start - clock->axis.start) / whole,
                        (range.end - range.start) / whole};
    if (!(events.size > 0 && events.size < 0.5))
        return CLEW_ZOOMED_OUT;
    events.start += events.size * (history->n_rows > history->n_events ? 0.1 : 0);
    return (ClewZoom){centre_on(events, events.size * 1.25), CLEW_ZOOMED_OUT.y};
}

/* What is longer than the view is shown from its start. */
static ClewRange reveal(ClewRange view, ClewRange part) {
    double slack = view.size * 1e-6;
    if (part.start + slack < view.start + view.size && part.start + part.size - slack > view.start)
        return view;
    return centre_on((ClewRange){part.start, fmin(part.size, 0.8 * view.size)}, view.size);
}

ClewZoom clew_timeline_reveal(const ClewTimeline *timeline, ClewZoom zoom,
                              const ClewTimeRange *range) {
    if (range->first_rank == range->end_rank)
        return zoom;
    ClewZoom place = place_of(timeline, range);
    return (ClewZoom){reveal(zoom.x, place.x), reveal(zoom.y, place.y)};
}

ClewRange clew_timeline_refold(const ClewRankLanes *before, const ClewRankLanes *after,
                               guint32 rank, ClewRange zoom, double height) {
    double n_lanes = count_lanes(after);
    double own = clew_lane_of_rank(after, rank);
    double n_own = clew_lane_of_rank(after, rank + 1) - own;
    double n_before = zoom.size * count_lanes(before);
    double n_shown = zoom.size < 1 ? fmax(n_before, n_own + 1) : n_lanes;
    if (n_own > 1)
        n_shown = fmin(n_shown, fmax(floor(height / LEAST_READABLE_LANE), 1));
    double above = (own - zoom.start * count_lanes(before)) * fmin(n_shown / n_before, 1);
    double top = own - fmax(fmin(above, n_shown - n_own), 0);
    return clew_range_zoom((ClewRange){top / n_lanes, n_shown / n_lanes}, 1, 0);
}

ClewRange clew_timeline_rebase(const ClewClock *clock, ClewRange zoom) {
    if (zoom.size == 1)
        return zoom;
    ClewInterval events = clew_clock_events_axis(clock);
    double start = events.start + zoom.start * clew_interval_length(events);
    double whole = clew_interval_length(clock->axis);
    return clew_range_zoom((ClewRange){(start - clock->axis.start) / whole,
                                       zoom.size * clew_interval_length(events) / whole},
                           1, 0);
}
