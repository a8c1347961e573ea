/* One pass of drawing on a cairo surface: what it is asked for, and what can then be pointed at. */
#pragma once

#include "plot/palette.h"

#include <cairo.h>

typedef struct {
    ClewColour background;
    ClewColour ink;
    ClewColour accent; /* of the selection */
    ClewColour alarm;
} ClewTheme;

extern const ClewTheme clew_light_theme;
extern const ClewTheme clew_dark_theme;

/* The part of an axis in view, in fractions of the whole, from the left or the top. */
typedef struct {
    double start;
    double size;
} ClewRange;

typedef struct {
    ClewRange x;
    ClewRange y;
} ClewZoom;

#define CLEW_ZOOMED_OUT ((ClewZoom){{0, 1}, {0, 1}})

/* Magnifies by `factor`, keeping still what lies at the fraction `pivot` of the view. */
ClewRange clew_range_zoom(ClewRange range, double factor, double pivot);

/* Moves by a fraction of the view. */
ClewRange clew_range_pan(ClewRange range, double distance);

/* Each kind of drawing says what its subjects are. */
typedef struct {
    cairo_rectangle_t box;
    guint32 subject;
} ClewTarget;

typedef struct {
    cairo_t *cr;
    const ClewTheme *theme;
    double width;
    double height;
    ClewZoom zoom;
    cairo_rectangle_t area; /* set to the part that zooms */
    GArray *targets;        /* if not NULL, gets a ClewTarget for each thing drawn, topmost last */
    /* Set to the strips that stand for the whole of each axis, if it draws any. */
    cairo_rectangle_t x_rail;
    cairo_rectangle_t y_rail;
} ClewDrawing;

/* The target at a place or within a few pixels of it, or NULL. */
const ClewTarget *clew_targets_find(const GArray *targets, double x, double y);

typedef void (*ClewDrawFunc)(gconstpointer subject, ClewDrawing *drawing);

typedef enum { CLEW_IMAGE_PNG, CLEW_IMAGE_SVG, CLEW_IMAGE_PDF } ClewImageFormat;

typedef struct {
    ClewDrawFunc draw;
    gconstpointer subject;
    int width;
    int height;
    ClewZoom zoom;
    const ClewTheme *theme;
    ClewImageFormat format;
} ClewImage;

GByteArray *clew_image_encode(const ClewImage *image, GError **error);

/* As PNG, SVG or PDF, by the name's ending. The file appears whole or not at all. */
gboolean clew_drawing_save(ClewDrawFunc draw, gconstpointer subject, int width, int height,
                           const char *path, GError **error);
