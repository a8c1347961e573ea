#include "plot/drawing.h"

#define SMALLEST_RANGE 1e-8

/* How many pixels from a target still point at it. */
#define REACH 5.0

const ClewTheme clew_light_theme = {
    {1, 1, 1}, {0.12, 0.12, 0.14}, {0.11, 0.44, 0.85}, {0.84, 0.20, 0.05}};
const ClewTheme clew_dark_theme = {
    {0.118, 0.118, 0.118}, {0.93, 0.93, 0.93}, {0.47, 0.68, 0.93}, {1, 0.48, 0.33}};

ClewRange clew_range_pan(ClewRange range, double distance) {
    range.start = fmax(0, fmin(range.start + distance * range.size, 1 - range.size));
    return range;
}

ClewRange clew_range_zoom(ClewRange range, double factor, double pivot) {
    double size = fmax(SMALLEST_RANGE, fmin(range.size / factor, 1));
    return clew_range_pan((ClewRange){range.start + pivot * (range.size - size), size}, 0);
}

static double distance_to(const cairo_rectangle_t *box, double x, double y) {
    return fmax(fmax(box->x - x, x - box->x - box->width), 0) +
           fmax(fmax(box->y - y, y - box->y - box->height), 0);
}

const ClewTarget *clew_targets_find(const GArray *targets, double x, double y) {
    const ClewTarget *nearest = NULL;
    double least = REACH;
    for (guint i = targets->len; i-- > 0 && least > 0;) {
        const ClewTarget *target = &g_array_index(targets, ClewTarget, i);
        double distance = distance_to(&target->box, x, y);
        if (distance < least) {
            least = distance;
            nearest = target;
        }
    }
    return nearest;
}
