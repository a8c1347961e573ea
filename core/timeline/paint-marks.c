/* What lies over the bars: the range, cuts, the critical path, the witness and the selection. */
#include "history/locations.h"
#include "profile/critical-path.h"
#include "timeline/scene.h"

enum { MOST_HALOS = 3000, MOST_WAITING_RANKS = 64, ARC_BULGE = 18, BESIDE_BAR = 3 };

static cairo_rectangle_t box_of(const ClewScene *scene, guint32 bar, guint32 rank) {
    return clew_scene_box(scene, clew_bar_interval(scene->bars, bar),
                          clew_lane_of_rank(&scene->lanes, rank));
}

static gboolean is_in_view(const ClewScene *scene, guint32 bar, guint32 rank) {
    return bar != CLEW_NONE && clew_scene_has_rank(scene, rank) &&
           clew_intervals_meet(clew_bar_interval(scene->bars, bar), scene->view);
}

static double y_of_lane(const ClewScene *scene, double lane) {
    double y = clew_painter_y(&scene->painter, lane);
    return CLAMP(y, -CLEW_FARTHEST, CLEW_FARTHEST);
}

static double top_of_rank(const ClewScene *scene, guint32 rank) {
    return y_of_lane(scene, clew_lane_of_rank(&scene->lanes, rank));
}

static void paint_range(const ClewScene *scene) {
    const ClewTimeRange *range = &scene->timeline->range;
    if (range->first_rank == range->end_rank || range->in_seconds != scene->bars->clock.in_seconds)
        return;
    double left = round(clew_scene_x(scene, range->start));
    double top = round(top_of_rank(scene, range->first_rank));
    cairo_rectangle_t box = {left, top, fmax(round(clew_scene_x(scene, range->end)) - left, 2),
                             fmax(round(top_of_rank(scene, range->end_rank)) - top, 2)};
    clew_painter_use(&scene->painter, scene->theme->accent, 0.13);
    clew_painter_fill(&scene->painter, box);
    clew_painter_use(&scene->painter, scene->theme->accent, 1);
    clew_scene_outline(scene, box, -2, 2);
}

/* Just after the last event that the cut keeps, or else just before the first. */
static double x_of_cut(const ClewScene *scene, const GArray *cut, guint32 rank) {
    const ClewEvent *first = &scene->history->first[rank];
    guint32 kept = clew_ids_get(cut, rank);
    ClewInterval beside = first[0] < first[1]
                              ? clew_clock_row(&scene->bars->clock, first[0] + MAX(kept, 1) - 1)
                              : CLEW_NO_INTERVAL;
    if (clew_interval_is_empty(beside))
        return clew_scene_x(scene, scene->bars->clock.axis.start) + BESIDE_BAR;
    return kept ? clew_scene_x(scene, beside.end) + BESIDE_BAR
                : clew_scene_x(scene, beside.start) - BESIDE_BAR;
}

static void paint_cut(const ClewScene *scene, const GArray *cut, ClewColour colour, double dash) {
    const ClewPainter *painter = &scene->painter;
    const cairo_rectangle_t *area = &painter->area;
    guint32 step = (guint32)ceil((scene->end_rank - scene->first_rank) / area->height * 2);
    for (guint32 rank = scene->first_rank; cut && rank < scene->end_rank; rank += step) {
        double x =
            round(fmax(area->x - 2, fmin(x_of_cut(scene, cut, rank), area->x + area->width + 2)));
        cairo_line_to(painter->cr, x, round(top_of_rank(scene, rank)));
        cairo_line_to(painter->cr, x, round(top_of_rank(scene, MIN(rank + step, scene->end_rank))));
    }
    clew_painter_use(painter, colour, 0.9);
    cairo_set_line_width(painter->cr, 2);
    cairo_set_dash(painter->cr, &dash, dash > 0, 0);
    cairo_stroke(painter->cr);
    cairo_set_dash(painter->cr, NULL, 0, 0);
}

/* A dashed arc joins a pending receive to the rank that it waits for, near the end of its bar. */
static void paint_waiting(const ClewScene *scene, ClewEvent row) {
    const ClewHistory *history = scene->history;
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    guint32 rank = clew_history_pid(history, row);
    guint32 bar = clew_bar_of_row(scene->bars, row);
    if (clew_history_type(history, row) != CLEW_READ || peer < 0 || peer >= history->n_procs ||
        !is_in_view(scene, bar, rank))
        return;
    cairo_t *cr = scene->painter.cr;
    cairo_rectangle_t box = box_of(scene, bar, rank);
    double right = fmin(box.x + box.width, scene->painter.area.x + scene->painter.area.width);
    double x =
        fmax(right - ARC_BULGE * (1 + rank % 3), (fmax(box.x, scene->painter.area.x) + right) / 2);
    double from = y_of_lane(scene, clew_lane_of_rank(&scene->lanes, (guint32)peer) + 0.5);
    double to = box.y + box.height / 2;
    double bulge = x + copysign(ARC_BULGE, to - from);
    clew_painter_use(&scene->painter, scene->theme->alarm, 1);
    cairo_set_line_width(cr, 1.5);
    cairo_set_dash(cr, (double[]){3}, 1, 0);
    cairo_move_to(cr, x, from);
    cairo_curve_to(cr, bulge, from, bulge, to, x, to);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
    cairo_arc(cr, x, from, 2.5, 0, 2 * G_PI);
    cairo_fill(cr);
}

static void paint_arcs(const ClewScene *scene) {
    for (guint32 rank = scene->first_rank;
         scene->end_rank - scene->first_rank <= MOST_WAITING_RANKS && rank < scene->end_rank;
         rank++) {
        guint count;
        const ClewEvent *pending = clew_history_pending_of(scene->history, rank, &count);
        for (guint i = 0; i < MIN(count, MOST_WAITING_RANKS); i++)
            if (pending[i] >= scene->history->n_events)
                paint_waiting(scene, pending[i]);
    }
}

/* The index of the last leg in time that begins by then. Legs run from the last to the first. */
static guint seek_leg(const GArray *legs, guint first, double time) {
    for (guint end = legs->len; first < end;) {
        guint middle = first + (end - first) / 2;
        if (g_array_index(legs, ClewLeg, middle).start > time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Of legs that share a pixel, it takes one. */
static void trace_legs(const ClewScene *scene, const GArray *legs, gboolean joins) {
    cairo_t *cr = scene->painter.cr;
    double pace = clew_interval_length(scene->view) / scene->painter.area.width;
    for (guint i = seek_leg(legs, 0, scene->view.end);
         i < legs->len && g_array_index(legs, ClewLeg, i).end >= scene->view.start;) {
        const ClewLeg *leg = &g_array_index(legs, ClewLeg, i);
        double y = round(y_of_lane(scene, clew_lane_of_rank(&scene->lanes, leg->rank) + 0.5)) - 0.5;
        (joins ? cairo_line_to : cairo_move_to)(cr, round(clew_scene_x(scene, leg->end)) + 0.5, y);
        cairo_line_to(cr, round(clew_scene_x(scene, leg->start)) + 0.5, y);
        i = joins ? i + 1 : seek_leg(legs, i + 1, leg->start - pace);
    }
}

/* Its hops from rank to rank are thin, and are left out where they would hide the bars. */
static void paint_path(const ClewScene *scene) {
    enum { PIXELS_A_HOP = 5 };
    const GArray *legs = scene->timeline->shows_path ? scene->timeline->indexes.path : NULL;
    cairo_t *cr = scene->painter.cr;
    if (!legs)
        return;
    guint n_hops = seek_leg(legs, 0, scene->view.start) - seek_leg(legs, 0, scene->view.end);
    cairo_save(cr);
    if (n_hops < scene->painter.area.width / PIXELS_A_HOP)
        trace_legs(scene, legs, TRUE);
    clew_painter_use_ink(&scene->painter, 0.7);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
    trace_legs(scene, legs, FALSE);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_SQUARE);
    clew_painter_use(&scene->painter, scene->theme->background, 0.8);
    cairo_set_line_width(cr, 5);
    cairo_stroke_preserve(cr);
    clew_painter_use_ink(&scene->painter, 1);
    cairo_set_line_width(cr, 3);
    cairo_stroke(cr);
    cairo_restore(cr);
}

/* What is singled out can be pointed at, even if it shares its pixel with longer bars. */
static cairo_rectangle_t single_out(const ClewScene *scene, guint32 bar, guint32 rank) {
    const cairo_rectangle_t *area = &scene->painter.area;
    cairo_rectangle_t box = box_of(scene, bar, rank);
    if (box.width <= 2 * BESIDE_BAR && box.x >= area->x && box.y >= area->y)
        clew_scene_add_target(scene, box, clew_scene_part_of_bar(scene, bar));
    return box;
}

static void paint_halos(const ClewScene *scene) {
    const GArray *rows = scene->timeline->pointed_out;
    clew_painter_use(&scene->painter, CLEW_HALO_COLOUR, 0.8);
    for (guint i = 0; rows && i < MIN(rows->len, MOST_HALOS); i++) {
        guint32 bar = clew_bar_of_row(scene->bars, clew_ids_get(rows, i));
        guint32 rank = clew_history_pid(scene->history, clew_ids_get(rows, i));
        if (is_in_view(scene, bar, rank))
            clew_scene_outline(scene, single_out(scene, bar, rank), 0,
                               scene->pitch >= CLEW_LEAST_ROOMY_LANE ? 5 : 2);
    }
}

static void paint_witness(const ClewScene *scene) {
    const GArray *witness = scene->timeline->table ? scene->timeline->table->match->witness : NULL;
    clew_painter_use(&scene->painter, scene->theme->alarm, 1);
    cairo_set_line_width(scene->painter.cr, 2.5);
    for (guint i = 1; witness && i < MIN(witness->len, MOST_HALOS); i++)
        clew_scene_paint_arrow(scene, clew_ids_get(witness, i - 1), clew_ids_get(witness, i), 10);
}

static void ring_selection(const ClewScene *scene) {
    const ClewTimeline *timeline = scene->timeline;
    gboolean is_call = clew_clock_shows_calls(&timeline->clock);
    guint32 id = is_call ? timeline->call : timeline->event;
    if (id >= scene->bars->count)
        return;
    guint32 bar = clew_bar_with_id(scene->bars, id);
    guint32 rank = (is_call ? clew_history_rank_of_call : clew_history_pid)(scene->history, id);
    if (!is_in_view(scene, bar, rank))
        return;
    clew_painter_use(&scene->painter, scene->theme->background, 1);
    clew_scene_outline(scene, box_of(scene, bar, rank), 0, 1);
    clew_painter_use_ink(&scene->painter, 1);
    clew_scene_outline(scene, single_out(scene, bar, rank), 1, 2);
}

void clew_scene_paint_marks(const ClewScene *scene) {
    const ClewTimeline *timeline = scene->timeline;
    const ClewState *state = timeline->state;
    paint_range(scene);
    paint_halos(scene);
    paint_path(scene);
    paint_cut(scene, state->left_cursor, scene->theme->ink, 0);
    paint_cut(scene, state->right_cursor, scene->theme->ink, 0);
    if (timeline->halted_at)
        paint_cut(scene, timeline->halted_at, CLEW_HALT_COLOUR, 0);
    else
        paint_cut(scene, state->breakpoint, scene->theme->ink, 3);
    paint_arcs(scene);
    paint_witness(scene);
    ring_selection(scene);
}
