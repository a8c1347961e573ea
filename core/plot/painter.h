/* What the parts of a drawing share; private to this folder. */
#pragma once

#include "plot/draw.h"

#include <pango/pangocairo.h>

typedef struct {
    const ClewFigure *figure;
    const ClewTheme *theme;
    cairo_t *cr;
    PangoLayout *layout;
    cairo_rectangle_t area; /* between the axes */
    ClewAxis x;             /* with a margin around the marks */
    ClewAxis y;
} ClewPainter;

static inline double clew_painter_x(const ClewPainter *painter, double x) {
    return painter->area.x +
           (x - painter->x.low) / (painter->x.high - painter->x.low) * painter->area.width;
}

static inline double clew_painter_y(const ClewPainter *painter, double y) {
    return painter->area.y +
           (painter->y.high - y) / (painter->y.high - painter->y.low) * painter->area.height;
}

void clew_painter_use_ink(const ClewPainter *painter, double alpha);
void clew_painter_use_class(const ClewPainter *painter, guint32 class);

/* Text is never markup. `across` and `down`, from 0 to 1, say which of its points lies at x, y. */
void clew_painter_text(const ClewPainter *painter, const char *text, double x, double y,
                       double across, double down);
double clew_painter_text_width(const ClewPainter *painter, const char *text);

void clew_paint_marks(const ClewPainter *painter);
double clew_legend_width(const ClewPainter *painter, double height);
void clew_paint_legend(const ClewPainter *painter, double x);
