/* Draws a figure on any cairo surface, so that the window, PNG, SVG and PDF agree. */
#pragma once

#include "plot/figure.h"
#include "plot/palette.h"

#include <cairo.h>

typedef struct {
    ClewColour background;
    ClewColour ink;
} ClewTheme;

extern const ClewTheme clew_light_theme;
extern const ClewTheme clew_dark_theme;

void clew_figure_draw(const ClewFigure *figure, const ClewTheme *theme, cairo_t *cr, double width,
                      double height);

/* The format follows from the name's ending. The file appears whole or not at all. */
gboolean clew_figure_save(const ClewFigure *figure, const char *path, GError **error);

/* Appends a small picture in characters, as detail lines. */
void clew_figure_append_text(const ClewFigure *figure, GString *out);
