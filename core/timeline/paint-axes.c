/* What stands around the lanes: times, bands and ranks. */
#include "base/units.h"
#include "timeline/scene.h"
#include "tree/label.h"

enum { LEAST_TICK_DISTANCE = 70, GAP_BETWEEN_LABELS = 24, MOST_TICKS = 64, TICK = 4, GAP = 6 };
enum { RANK_LABEL_DISTANCE = 26, TRIANGLE = 14, LEAST_PARTED_BAND = 4, LEAST_RULED_BAND = 24 };

static char *tick_text(const ClewScene *scene, double time, double step) {
    return clew_quantity_tick_text(
        time, scene->bars->clock.in_seconds ? CLEW_UNIT_INSTANT : CLEW_UNIT_NONE, step);
}

static double choose_step(const ClewScene *scene) {
    const ClewPainter *painter = &scene->painter;
    double step = clew_axis_step(&painter->x, painter->area.width / LEAST_TICK_DISTANCE);
    double widest = 0;
    for (int i = 0; i < 2; i++) {
        g_autofree char *text = tick_text(scene, (floor(scene->view.end / step) - i) * step, step);
        widest = fmax(widest, clew_painter_text_width(painter, text));
    }
    return clew_axis_step(&painter->x, painter->area.width /
                                           fmax(widest + GAP_BETWEEN_LABELS, LEAST_TICK_DISTANCE));
}

void clew_scene_paint_time_axis(const ClewScene *scene, double bottom) {
    const ClewPainter *painter = &scene->painter;
    const cairo_rectangle_t *area = &painter->area;
    double step = choose_step(scene);
    clew_painter_use_ink(painter, 0.25);
    clew_painter_fill(painter, (cairo_rectangle_t){area->x, bottom - 1, area->width, 1});
    for (int i = 0; i < MOST_TICKS; i++) {
        double time = (ceil(scene->view.start / step) + i) * step;
        if (!(time <= scene->view.end))
            break;
        g_autofree char *text = tick_text(scene, time, step);
        double x = floor(clew_scene_x(scene, time));
        clew_painter_use_ink(painter, 0.07);
        clew_painter_fill(painter, (cairo_rectangle_t){x, area->y, 1, area->height});
        clew_painter_use_ink(painter, 0.7);
        clew_painter_fill(painter, (cairo_rectangle_t){x, bottom - TICK, 1, TICK});
        if (x + clew_painter_text_width(painter, text) / 2 < painter->drawing->width)
            clew_painter_text(painter, text, x, bottom - TICK, 0.5, 1);
    }
}

/* Pale, so that bands are not taken for calls. */
static ClewColour colour_of_band(const ClewScene *scene, guint32 node) {
    const ClewTree *tree = scene->timeline->table->tree;
    if (node == scene->timeline->node)
        return scene->theme->accent;
    guint32 number = scene->timeline->indexes.bands->name_numbers[tree->kind[node]];
    return clew_colour_mix(scene->theme->background, clew_name_colour(number), 0.38);
}

static void paint_band(const ClewScene *scene, guint32 node, cairo_rectangle_t box) {
    const ClewTree *tree = scene->timeline->table->tree;
    ClewColour colour = colour_of_band(scene, node);
    clew_scene_add_target(scene, box, (ClewPart){CLEW_PART_NODE, node});
    box.width -= box.width >= LEAST_PARTED_BAND;
    clew_painter_use(&scene->painter, colour, 1);
    clew_painter_fill(&scene->painter, box);
    if (box.width >= LEAST_RULED_BAND) {
        g_autofree char *label = clew_node_label(tree, node);
        clew_scene_label(scene, label, box, colour);
    }
}

/* Of those that share a pixel, it draws one. */
static void paint_band_row(const ClewScene *scene, const GArray *row, double top) {
    const cairo_rectangle_t *area = &scene->painter.area;
    double pace = clew_interval_length(scene->view) / area->width;
    double done = area->x;
    for (guint i = clew_bands_seek(row, scene->view.start);
         i < row->len && done < area->x + area->width;) {
        const ClewBand *band = &g_array_index(row, ClewBand, i);
        if (band->interval.start > scene->view.end)
            return;
        double left = fmax(round(clew_scene_x(scene, band->interval.start)), done);
        done = fmin(fmax(round(clew_scene_x(scene, band->interval.end)), left + 1),
                    area->x + area->width);
        paint_band(scene, band->node,
                   (cairo_rectangle_t){left, top, done - left, CLEW_BAND_HEIGHT - 1});
        i = MAX(i + 1, clew_bands_seek(row, scene->view.start + (done + 0.5 - area->x) * pace));
    }
}

void clew_scene_paint_bands(const ClewScene *scene, double top) {
    const ClewBands *bands = scene->timeline->indexes.bands;
    clew_painter_use_font(&scene->painter, "Sans 11px");
    for (guint i = 0; bands && i < bands->n_rows; i++) {
        double y = top + 1 + i * CLEW_BAND_HEIGHT;
        guint32 node = g_array_index(bands->rows[i], ClewBand, 0).node;
        gboolean are_phases =
            clew_tree_role(scene->timeline->table->tree, node) == CLEW_ROLE_PCHAIN;
        paint_band_row(scene, bands->rows[i], y);
        clew_painter_use_ink(&scene->painter, 0.6);
        if (are_phases || i == 0)
            clew_painter_text(&scene->painter, are_phases ? "phases" : "steps",
                              scene->painter.area.x - GAP, y + CLEW_BAND_HEIGHT / 2.0, 1, 0.5);
    }
    clew_painter_use_font(&scene->painter, NULL);
}

static void paint_triangle(const ClewScene *scene, double y, gboolean is_open) {
    cairo_t *cr = scene->painter.cr;
    cairo_save(cr);
    cairo_translate(cr, TRIANGLE - 2, round(y));
    cairo_rotate(cr, is_open ? G_PI / 2 : 0);
    cairo_move_to(cr, -2, -4);
    cairo_line_to(cr, 3, 0);
    cairo_line_to(cr, -2, 4);
    cairo_fill(cr);
    cairo_restore(cr);
}

static void paint_rank(const ClewScene *scene, guint32 rank, double y) {
    const ClewPainter *painter = &scene->painter;
    g_autofree char *label = g_strdup_printf("rank %u", rank);
    clew_painter_use_ink(painter, 0.85);
    clew_painter_text(painter, label, TRIANGLE + GAP, y, 0, 0.5);
    if (clew_count_inner_lanes(scene->bars, rank) == 0)
        return;
    clew_painter_use_ink(painter, 0.6);
    paint_triangle(scene, y, clew_lanes_are_unfolded(&scene->lanes, rank));
    clew_scene_add_target(
        scene, (cairo_rectangle_t){GAP, y - CLEW_LINE / 2.0, painter->area.x - 2 * GAP, CLEW_LINE},
        (ClewPart){CLEW_PART_RANK, rank});
}

/* It stands at the top of the track. */
static void paint_track_name(const ClewScene *scene, ClewLane lane, double y) {
    const ClewTrack *track = clew_bars_track(scene->bars, lane.track);
    const guint32 *first_track = scene->bars->first_track + lane.rank;
    gboolean is_alone = clew_bars_track(scene->bars, first_track[0])->thread ==
                        clew_bars_track(scene->bars, first_track[1] - 1)->thread;
    if (lane.frame != (track->n_frames ? 0 : CLEW_NONE))
        return;
    g_autofree char *thread = g_strdup_printf("thread %u", track->thread);
    clew_painter_use_ink(&scene->painter, 0.6);
    clew_painter_text(&scene->painter,
                      track->nesting                ? "nested"
                      : is_alone && track->n_frames ? "stack"
                                                    : thread,
                      scene->painter.area.x - GAP, y, 1, 0.5);
}

void clew_scene_paint_ranks(const ClewScene *scene) {
    const ClewPainter *painter = &scene->painter;
    const cairo_rectangle_t *area = &painter->area;
    gboolean has_room = scene->pitch >= CLEW_LEAST_LABELLED_LANE;
    for (guint32 number = scene->first_lane; has_room && number < scene->end_lane; number++) {
        ClewLane lane = clew_lane_at(&scene->lanes, number);
        double y = clew_painter_y(painter, number + 0.5);
        if (scene->end_lane - scene->first_lane == 1)
            y = area->y + area->height / 2;
        if (y < area->y + TICK || y > area->y + area->height - TICK)
            continue;
        if (lane.track == CLEW_NONE)
            paint_rank(scene, lane.rank, y);
        else
            paint_track_name(scene, lane, y);
    }
    guint32 step = (guint32)clew_axis_step(&painter->y, area->height / RANK_LABEL_DISTANCE);
    for (guint32 rank = (scene->first_rank + step - 1) / step * step;
         !has_room && rank < scene->end_rank; rank += step)
        paint_rank(scene, rank, fmax(clew_scene_y(scene, rank), area->y + TICK));
}
