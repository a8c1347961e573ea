/* One drawing of a timeline; private to its files. */
#pragma once

#include "plot/painter.h"
#include "view/timeline.h"

/* Of events that share a cell, the highest shows. */
typedef enum { CLEW_PLAIN, CLEW_SELECTED, CLEW_TROUBLED } ClewEmphasis;

typedef struct {
    const ClewTimeline *timeline;
    const ClewHistory *history;
    ClewPainter painter;
    guint32 first_pid; /* of those in view */
    guint32 end_pid;
    double radius;
    const guint32 *leaves; /* by event; NULL if nothing is selected */
    guint32 n_selected;    /* nodes */
} ClewScene;

static inline gboolean clew_is_unmatched(const ClewHistory *history, ClewEvent row) {
    return row < history->n_events && history->link[row] == CLEW_NONE &&
           clew_history_type(history, row) <= CLEW_READ;
}

static inline ClewEmphasis clew_scene_emphasis(const ClewScene *scene, ClewEvent row) {
    if (row >= scene->history->n_events || clew_is_unmatched(scene->history, row))
        return CLEW_TROUBLED;
    return scene->leaves && scene->leaves[row] - scene->timeline->selected < scene->n_selected
               ? CLEW_SELECTED
               : CLEW_PLAIN;
}

static inline ClewColour clew_scene_colour(const ClewScene *scene, ClewEmphasis emphasis) {
    const ClewTheme *theme = scene->painter.drawing->theme;
    return emphasis == CLEW_PLAIN      ? theme->ink
           : emphasis == CLEW_SELECTED ? theme->accent
                                       : theme->alarm;
}

static inline double clew_emphasis_alpha(ClewEmphasis emphasis, double alpha) {
    return emphasis == CLEW_PLAIN ? alpha * 0.6 : alpha;
}

static inline void clew_scene_use(const ClewScene *scene, ClewEmphasis emphasis, double alpha) {
    clew_painter_use(&scene->painter, clew_scene_colour(scene, emphasis),
                     clew_emphasis_alpha(emphasis, alpha));
}

/* The events in view. It stops at one more than `most`. */
GArray *clew_scene_list_events(const ClewScene *scene, guint most);
void clew_scene_paint_density(const ClewScene *scene);
