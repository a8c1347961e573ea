/* Where the view lies in the whole: an overview of the run below, and a slider for the ranks. */
#include "plot/raster.h"
#include "timeline/scene.h"

enum {
    LEAST_THUMB = 4,
    LEAST_SLIDER = 20,
    SLIDER_WIDTH = 6,
    FLAG_CELL = 3,
    FLAG_HEIGHT = 4,
    GAP = 6
};

static void paint_run(const ClewScene *scene, cairo_rectangle_t rail) {
    const ClewTimelineIndexes *indexes = &scene->timeline->indexes;
    const ClewSummary *overview = indexes->overview;
    ClewPainter painter = scene->painter;
    painter.area = rail;
    ClewStrip strip = {indexes->colouring, .track = CLEW_NONE};
    g_autofree double *edges =
        clew_scene_cut_cells(scene->bars->clock.axis, rail.width, 1, &strip.n_cells);
    g_autofree ClewTimeCell *cells = g_new(ClewTimeCell, strip.n_cells);
    ClewRaster raster = clew_raster_begin(&painter);
    strip.edges = edges;
    for (guint row = 0; row < overview->n_strips; row++) {
        double top = round(rail.y + rail.height * row / overview->n_strips);
        double bottom = round(rail.y + rail.height * (row + 1) / overview->n_strips);
        strip.first_rank = row * overview->n_ranks;
        strip.end_rank = strip.first_rank + overview->n_ranks;
        clew_strip_blend(&strip, overview, cells);
        for (guint i = 0; i < strip.n_cells; i++)
            if (cells[i].bar != CLEW_NONE)
                clew_raster_fill(&raster, (cairo_rectangle_t){rail.x + i, top, 1, bottom - top},
                                 clew_scene_cell_colour(scene, cells[i]), 1);
    }
    clew_raster_end(&raster, &painter);
}

/* Along the top of the rail, wherever a bar of the set lies. */
static void flag(const ClewScene *scene, cairo_rectangle_t rail, const ClewIdSet *set,
                 ClewColour colour) {
    if (!set || set->count == 0)
        return;
    ClewStrip strip = {scene->timeline->indexes.colouring, .end_rank = scene->history->n_procs,
                       .track = CLEW_NONE};
    g_autofree double *edges =
        clew_scene_cut_cells(scene->bars->clock.axis, rail.width, FLAG_CELL, &strip.n_cells);
    g_autofree guint32 *found = g_new(guint32, strip.n_cells);
    strip.edges = edges;
    clew_strip_find(&strip, set, found);
    clew_painter_use(&scene->painter, colour, 1);
    for (guint i = 0; i < strip.n_cells; i++)
        if (found[i] != CLEW_NONE)
            cairo_rectangle(scene->painter.cr, rail.x + i * FLAG_CELL, rail.y - FLAG_HEIGHT - 1,
                            FLAG_CELL, FLAG_HEIGHT - 1);
    cairo_fill(scene->painter.cr);
}

static void paint_thumb(const ClewScene *scene, cairo_rectangle_t rail) {
    const ClewPainter *painter = &scene->painter;
    ClewRange zoom = painter->drawing->zoom.x;
    double width = fmax(round(zoom.size * rail.width), LEAST_THUMB);
    double left = round(rail.x + fmin(zoom.start * rail.width, rail.width - width));
    clew_painter_use(painter, scene->theme->background, 0.6);
    clew_painter_fill(painter, (cairo_rectangle_t){rail.x, rail.y, left - rail.x, rail.height});
    clew_painter_fill(
        painter,
        (cairo_rectangle_t){left + width, rail.y, rail.x + rail.width - left - width, rail.height});
    clew_painter_use_ink(painter, 0.25);
    clew_scene_outline(scene, rail, 0, 1);
    clew_painter_use_ink(painter, 0.9);
    if (zoom.size < 1)
        clew_scene_outline(scene, (cairo_rectangle_t){left, rail.y, width, rail.height}, 0, 2);
}

static void paint_slider(const ClewScene *scene, cairo_rectangle_t rail) {
    const ClewPainter *painter = &scene->painter;
    ClewRange zoom = painter->drawing->zoom.y;
    double height = fmax(zoom.size * rail.height, LEAST_SLIDER);
    double x = rail.x + (rail.width - SLIDER_WIDTH) / 2;
    clew_painter_use_ink(painter, 0.1);
    clew_painter_fill(painter, (cairo_rectangle_t){x, rail.y, SLIDER_WIDTH, rail.height});
    clew_painter_use_ink(painter, 0.5);
    clew_painter_fill(painter,
                      (cairo_rectangle_t){
                          x, round(rail.y + zoom.start / (1 - zoom.size) * (rail.height - height)),
                          SLIDER_WIDTH, round(height)});
}

void clew_scene_paint_rails(const ClewScene *scene) {
    const ClewDrawing *drawing = scene->painter.drawing;
    const ClewTimelineIndexes *indexes = &scene->timeline->indexes;
    cairo_rectangle_t rail = drawing->x_rail;
    paint_run(scene, rail);
    flag(scene, rail, scene->bars->troubled, scene->theme->alarm);
    flag(scene, rail, indexes->selected, scene->theme->accent);
    flag(scene, rail, indexes->found, CLEW_HALO_COLOUR);
    paint_thumb(scene, rail);
    clew_painter_use_ink(&scene->painter, 0.6);
    clew_painter_text(&scene->painter, "run", rail.x - GAP, rail.y + rail.height / 2, 1, 0.5);
    if (drawing->y_rail.height > 0)
        paint_slider(scene, drawing->y_rail);
}
