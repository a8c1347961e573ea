/* One drawing of a timeline; private to this folder. */
#pragma once

#include "plot/painter.h"
#include "timeline/timeline.h"

/* With more bars in view, it draws from the summary. */
enum { CLEW_MOST_BARS_VISITED = 1500000 };

/* In pixels. */
enum {
    CLEW_BAND_HEIGHT = 18,
    CLEW_LEAST_ROOMY_LANE = 8, /* with space between the bars of two ranks */
    CLEW_LEAST_LABELLED_LANE = 14,
    CLEW_FARTHEST = 100000, /* cairo's fixed-point coordinates overflow at a few million */
};

#define CLEW_HALO_COLOUR ((ClewColour){0.96, 0.76, 0.07})
/* No kind of call that sends or receives is near it. */
#define CLEW_HALT_COLOUR ((ClewColour){0.64, 0.25, 0.95})

typedef struct {
    const ClewTimeline *timeline;
    const ClewHistory *history;
    const ClewBars *bars;
    const ClewTheme *theme;
    ClewPainter painter; /* its y counts lanes */
    ClewRankLanes lanes;
    ClewInterval view;
    double pitch;       /* of the lanes, in pixels */
    guint32 first_lane; /* of those in view */
    guint32 end_lane;
    guint32 first_rank;
    guint32 end_rank;
} ClewScene;

static inline double clew_scene_x(const ClewScene *scene, double time) {
    double x = clew_painter_x(&scene->painter, time);
    return CLAMP(x, -CLEW_FARTHEST, CLEW_FARTHEST);
}

/* Of the middle of a rank's own lane. */
static inline double clew_scene_y(const ClewScene *scene, guint32 rank) {
    return clew_painter_y(&scene->painter, clew_lane_of_rank(&scene->lanes, rank) + 0.5);
}

static inline gboolean clew_scene_has_rank(const ClewScene *scene, guint32 rank) {
    return rank >= scene->first_rank && rank < scene->end_rank;
}

/* The box of a bar in a lane. It lies on whole pixels, and is large enough to be seen. */
cairo_rectangle_t clew_scene_box(const ClewScene *scene, ClewInterval interval, guint32 lane);

void clew_scene_add_target(const ClewScene *scene, cairo_rectangle_t box, ClewPart part);
ClewPart clew_scene_part_of_bar(const ClewScene *scene, guint32 bar);

/* As much of the text as fits into the box, in a colour that stands out from `ground`. */
void clew_scene_label(const ClewScene *scene, const char *text, cairo_rectangle_t box,
                      ClewColour ground);

/* Strokes around a box, at a distance. */
void clew_scene_outline(const ClewScene *scene, cairo_rectangle_t box, double distance,
                        double width);

static inline ClewColour clew_colour_mix(ClewColour ground, ClewColour colour, double share) {
    return (ClewColour){ground.red + (colour.red - ground.red) * share,
                        ground.green + (colour.green - ground.green) * share,
                        ground.blue + (colour.blue - ground.blue) * share};
}

/* The times at which cells of about that many pixels begin, across `width`. */
double *clew_scene_cut_cells(ClewInterval view, double width, guint pixels, guint *n_cells);

/* Paler where little of it is in calls. */
ClewColour clew_scene_cell_colour(const ClewScene *scene, ClewTimeCell cell);

/* The parts. The legend returns where it ends. */
typedef struct {
    double right;
    double middle; /* of its last line */
    double bottom;
} ClewLegendEnd;

ClewLegendEnd clew_scene_paint_legend(const ClewScene *scene);
void clew_scene_paint_time_axis(const ClewScene *scene, double bottom);
void clew_scene_paint_ranks(const ClewScene *scene);
void clew_scene_paint_bands(const ClewScene *scene, double top);
void clew_scene_paint_rails(const ClewScene *scene);
void clew_scene_paint_gaps(const ClewScene *scene);
void clew_scene_paint_bars(const ClewScene *scene);
void clew_scene_paint_frames(const ClewScene *scene, guint32 lane);
void clew_scene_paint_marks(const ClewScene *scene);

/* Returns what to say of those that it leaves out, or NULL. */
char *clew_scene_paint_messages(const ClewScene *scene);

/* In the current colour and width. */
void clew_scene_paint_arrow(const ClewScene *scene, ClewEvent from, ClewEvent to, double head);
