/* The layout of a timeline, and what its parts share. */
#include "timeline/scene.h"

#include "timeline/framing.h"

/* In pixels. */
enum { TALLEST_LANE = 56, TALLEST_BAR = 30, LEAST_BAR = 3, LABEL_PAD = 4, LEAST_LABEL = 16 };
enum { AXIS_HEIGHT = 22, RIGHT_MARGIN = 18, OVERVIEW_HEIGHT = 26, GAP = 8, ROOM_FOR_TRIANGLE = 30 };

cairo_rectangle_t clew_scene_box(const ClewScene *scene, ClewInterval interval, guint32 lane) {
    double gap = scene->pitch >= CLEW_LEAST_ROOMY_LANE
                     ? fmax(scene->pitch * 0.12, (scene->pitch - TALLEST_BAR) / 2)
                     : 0;
    double top = round(clew_painter_y(&scene->painter, lane) + gap);
    double left = floor(clew_scene_x(scene, interval.start));
    return (cairo_rectangle_t){left, CLAMP(top, -CLEW_FARTHEST, CLEW_FARTHEST),
                               fmax(ceil(clew_scene_x(scene, interval.end)) - left, LEAST_BAR),
                               fmax(round(scene->pitch - 2 * gap), 2)};
}

void clew_scene_add_target(const ClewScene *scene, cairo_rectangle_t box, ClewPart part) {
    guint32 subject = clew_timeline_subject(scene->timeline, part);
    if (subject != CLEW_NONE)
        clew_painter_add_target(&scene->painter, box, subject);
}

ClewPart clew_scene_part_of_bar(const ClewScene *scene, guint32 bar) {
    return (ClewPart){clew_clock_shows_calls(&scene->bars->clock) ? CLEW_PART_CALL : CLEW_PART_ROW,
                      clew_bar_id(scene->bars, bar)};
}

void clew_scene_label(const ClewScene *scene, const char *text, cairo_rectangle_t box,
                      ClewColour ground) {
    const ClewPainter *painter = &scene->painter;
    double room = box.width - 2 * LABEL_PAD;
    if (room < LEAST_LABEL / 2.0 ||
        (room < 2 * LEAST_LABEL && clew_painter_text_width(painter, text) > room))
        return;
    gboolean is_light = 0.3 * ground.red + 0.59 * ground.green + 0.11 * ground.blue > 0.52;
    clew_painter_use(painter, is_light ? clew_light_theme.ink : clew_light_theme.background, 1);
    pango_layout_set_width(painter->layout, (int)room * PANGO_SCALE);
    pango_layout_set_ellipsize(painter->layout, PANGO_ELLIPSIZE_END);
    clew_painter_text(painter, text, box.x + LABEL_PAD, box.y + box.height / 2, 0, 0.5);
    pango_layout_set_width(painter->layout, -1);
}

void clew_scene_outline(const ClewScene *scene, cairo_rectangle_t box, double distance,
                        double width) {
    double out = distance + width / 2;
    cairo_rectangle(scene->painter.cr, box.x - out, box.y - out, box.width + 2 * out,
                    box.height + 2 * out);
    cairo_set_line_width(scene->painter.cr, width);
    cairo_stroke(scene->painter.cr);
}

double *clew_scene_cut_cells(ClewInterval view, double width, guint pixels, guint *n_cells) {
    *n_cells = (guint)ceil(width / pixels);
    double *edges = g_new(double, *n_cells + 1);
    for (guint i = 0; i <= *n_cells; i++)
        edges[i] = view.start + clew_interval_length(view) * (i * pixels / width);
    return edges;
}

ClewColour clew_scene_cell_colour(const ClewScene *scene, ClewTimeCell cell) {
    ClewColour colour =
        clew_colouring_swatch(scene->timeline->indexes.colouring, cell.tone)->colour;
    if (!cell.is_crowded || !scene->bars->clock.in_seconds)
        return colour;
    return clew_colour_mix(scene->theme->background, colour, 0.55 + 0.45 * cell.busy / G_MAXUINT8);
}

static double width_of_gutter(const ClewScene *scene) {
    g_autofree char *last = g_strdup_printf("rank %u", scene->history->n_procs - 1);
    return ROOM_FOR_TRIANGLE + fmax(clew_painter_text_width(&scene->painter, last),
                                    clew_painter_text_width(&scene->painter, "thread 0") - GAP);
}

/* Returns FALSE if nothing fits. */
static gboolean lay_out(ClewScene *scene, double top) {
    ClewPainter *painter = &scene->painter;
    ClewDrawing *drawing = painter->drawing;
    double n_lanes = clew_lane_of_rank(&scene->lanes, scene->lanes.n_ranks);
    double left = width_of_gutter(scene);
    double bottom = drawing->height - OVERVIEW_HEIGHT - 2 * GAP;
    double n_shown = drawing->zoom.y.size * n_lanes;
    painter->area = (cairo_rectangle_t){left, top, drawing->width - left - RIGHT_MARGIN,
                                        fmin(bottom - top, ceil(fmax(n_shown, 1) * TALLEST_LANE))};
    if (painter->area.width < 1 || painter->area.height < 1)
        return FALSE;
    scene->view = clew_timeline_view(scene->timeline, drawing->zoom.x);
    painter->x =
        (ClewAxis){NULL, scene->view.start, scene->view.end, !scene->bars->clock.in_seconds};
    painter->y = (ClewAxis){NULL, drawing->zoom.y.start * n_lanes,
                            drawing->zoom.y.start * n_lanes + n_shown, TRUE};
    painter->y_runs_down = TRUE;
    scene->pitch = fmin(painter->area.height / n_shown, CLEW_FARTHEST);
    scene->first_lane = (guint32)fmin(painter->y.low + 1e-6, n_lanes - 1);
    scene->end_lane = (guint32)CLAMP(ceil(painter->y.high - 1e-6), scene->first_lane + 1, n_lanes);
    scene->first_rank = clew_lane_at(&scene->lanes, scene->first_lane).rank;
    scene->end_rank = clew_lane_at(&scene->lanes, scene->end_lane - 1).rank + 1;
    drawing->area = painter->area;
    drawing->x_rail = (cairo_rectangle_t){left, bottom + GAP, painter->area.width, OVERVIEW_HEIGHT};
    if (drawing->zoom.y.size < 1)
        drawing->y_rail = (cairo_rectangle_t){drawing->width - RIGHT_MARGIN, top, RIGHT_MARGIN,
                                              painter->area.height};
    return TRUE;
}

static void note_thinning(const ClewScene *scene, const char *note, ClewLegendEnd legend) {
    const ClewPainter *painter = &scene->painter;

    double right = painter->area.x + painter->area.width;
    clew_painter_use_ink(painter, 0.6);
    if (note && legend.right + clew_painter_text_width(painter, note) < right)
        clew_painter_text(painter, note, right, legend.middle, 1, 0.5);
}

void clew_timeline_draw(const ClewTimeline *timeline, ClewDrawing *drawing) {
    const ClewTimelineIndexes *indexes = &timeline->indexes;
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    ClewScene scene = {timeline, timeline->state->history,     indexes->bars, drawing->theme,
                       painter,  clew_timeline_lanes(timeline)};
    if (indexes->bars->count == 0) {
        clew_painter_use_ink(&painter, 0.6);
        clew_painter_text(&painter, "This trace has no events.", drawing->width / 2,
                          drawing->height / 2, 0.5, 0.5);
        return;
    }
    ClewLegendEnd legend = clew_scene_paint_legend(&scene);
    double bands_top = legend.bottom + AXIS_HEIGHT;
    guint n_band_rows = indexes->bands ? indexes->bands->n_rows : 0;
    if (!lay_out(&scene, bands_top + n_band_rows * CLEW_BAND_HEIGHT + 3))
        return;
    clew_scene_paint_time_axis(&scene, bands_top);
    clew_painter_clip(&scene.painter);
    clew_scene_paint_bars(&scene);
    clew_scene_paint_gaps(&scene);
    g_autofree char *note = timeline->shows_messages ? clew_scene_paint_messages(&scene) : NULL;
    clew_scene_paint_marks(&scene);
    cairo_restore(painter.cr);
    clew_scene_paint_bands(&scene, bands_top);
    clew_scene_paint_ranks(&scene);
    clew_scene_paint_rails(&scene);
    note_thinning(&scene, note, legend);
}
