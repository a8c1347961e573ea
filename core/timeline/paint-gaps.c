/* Hatches the time for which a rank's calls are missing, lest it seem to have made none. */
#include "history/dropped.h"
#include "timeline/scene.h"

enum { HATCH_PITCH = 9, LABEL_HEIGHT = 20 };

/* Returns the box around them all. Of ranks that share a pixel, it takes one. */
static cairo_rectangle_t trace_gaps(const ClewScene *scene) {
    const cairo_rectangle_t *area = &scene->painter.area;
    guint32 step = (guint32)ceil((scene->end_rank - scene->first_rank) / area->height);
    ClewInterval across = CLEW_NO_INTERVAL;
    for (guint32 rank = scene->first_rank; rank < scene->end_rank; rank += step) {
        guint count;
        const ClewAbridgement *gaps = clew_history_abridgements_of(scene->history, rank, &count);
        double top = clew_scene_y(scene, rank) - scene->pitch / 2;
        for (guint i = 0; i < count; i++) {
            ClewInterval own = {
                MAX(clew_scene_x(scene, MAX((double)gaps[i].from / 1e9, 0)), area->x),
                MIN(clew_scene_x(scene, (double)gaps[i].to / 1e9), area->x + area->width)};
            if (gaps[i].n_calls == 0 || clew_interval_is_empty(own))
                continue;
            cairo_rectangle(scene->painter.cr, own.start, top, clew_interval_length(own),
                            scene->pitch * step);
            clew_interval_widen(&across, own);
        }
    }
    return (cairo_rectangle_t){across.start, area->y, clew_interval_length(across), area->height};
}

void clew_scene_paint_gaps(const ClewScene *scene) {
    const ClewPainter *painter = &scene->painter;
    if (!scene->history->dropped || !scene->bars->clock.in_seconds)
        return;
    cairo_save(painter->cr);
    cairo_rectangle_t box = trace_gaps(scene);
    cairo_clip(painter->cr);
    for (int i = 0; box.width > 0 && i * HATCH_PITCH < box.width + box.height; i++) {
        cairo_move_to(painter->cr, box.x + i * HATCH_PITCH, box.y);
        cairo_rel_line_to(painter->cr, -box.height, box.height);
    }
    clew_painter_use_ink(painter, 0.18);
    cairo_set_line_width(painter->cr, 1);
    cairo_stroke(painter->cr);
    cairo_restore(painter->cr);
    if (box.width > 0)
        clew_scene_label(scene, "Calls left out",
                         (cairo_rectangle_t){box.x, box.y, box.width, LABEL_HEIGHT},
                         scene->theme->background);
}
