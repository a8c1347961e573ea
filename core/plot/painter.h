/* What drawings share: text, colours, axes and targets. */
#pragma once

#include "plot/draw.h"

#include <pango/pangocairo.h>

enum { CLEW_MARGIN = 12, CLEW_LINE = 18, CLEW_MANY_MARKS = 4000 };

typedef struct {
    ClewDrawing *drawing;
    const ClewFigure *figure; /* NULL in a drawing that is no plot */
    cairo_t *cr;
    PangoLayout *layout;
    cairo_rectangle_t area; /* between the axes */
    ClewAxis x;             /* the part in view */
    ClewAxis y;
    gboolean y_runs_down;
    const ClewPlotOverlay *overlay; /* of the figure */
} ClewPainter;

/* Paints the background. Clearing the painter leaves the cairo context as it was. */
ClewPainter clew_painter_begin(ClewDrawing *drawing);
void clew_painter_clear(ClewPainter *painter);

/* Zooms `x` and `y`, paints them with room left above and to the right, and sets `area`.
 * Returns FALSE if nothing fits. */
gboolean clew_painter_add_axes(ClewPainter *painter, double top, double right);

/* Until the matching cairo_restore(). */
void clew_painter_clip(const ClewPainter *painter);

static inline double clew_painter_x(const ClewPainter *painter, double x) {
    return painter->area.x +
           (x - painter->x.low) / (painter->x.high - painter->x.low) * painter->area.width;
}

static inline double clew_painter_y(const ClewPainter *painter, double y) {
    double from_top = painter->y_runs_down ? y - painter->y.low : painter->y.high - y;
    return painter->area.y + from_top / (painter->y.high - painter->y.low) * painter->area.height;
}

/* Cairo's coordinates overflow far outside the picture, where zooming in can put them. */
static inline double clew_within_reach(double pixels) {
    return fmax(-1e6, fmin(pixels, 1e6));
}

/* For what a search does not find. */
ClewColour clew_painter_dim(const ClewPainter *painter, ClewColour colour);

void clew_painter_use(const ClewPainter *painter, ClewColour colour, double alpha);
void clew_painter_use_ink(const ClewPainter *painter, double alpha);

/* NULL is the usual font. */
void clew_painter_use_font(const ClewPainter *painter, const char *description);

/* Text is never markup. `across` and `down`, from 0 to 1, say which of its points lies at x, y. */
void clew_painter_text(const ClewPainter *painter, const char *text, double x, double y,
                       double across, double down);
double clew_painter_text_width(const ClewPainter *painter, const char *text);

typedef ClewColour (*ClewRamp)(double fraction);

/* A ramp of colours, rising, with a label at each end. */
void clew_painter_scale(const ClewPainter *painter, ClewRamp ramp, const char *low,
                        const char *high, double x, double y);

void clew_painter_fill(const ClewPainter *painter, cairo_rectangle_t box);
void clew_painter_add_target(const ClewPainter *painter, cairo_rectangle_t box, guint32 subject);

/* The stretch of a scale that a drawing shows. */
typedef struct {
    ClewScale scale;
    ClewUnit unit;
    double least;
    double most;
} ClewKey;

double clew_key_width(const ClewPainter *painter, ClewKey key);
void clew_paint_key(const ClewPainter *painter, ClewKey key, double x, double y);

/* The parts of a plot. */
ClewColour clew_painter_mark_colour(const ClewPainter *painter, const ClewMark *mark);
void clew_paint_marks(const ClewPainter *painter);
void clew_paint_lines(const ClewPainter *painter);
void clew_paint_alarm(const ClewPainter *painter, double x, double y);
double clew_legend_width(const ClewPainter *painter, double height);
void clew_paint_legend(const ClewPainter *painter, double x);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewPainter, clew_painter_clear)
