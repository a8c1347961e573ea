/* The key to a stretch of the gradient. */
#include "plot/painter.h"

enum { WIDTH = 11, TALLEST = 160, GAP = 7, N_LABELS = 3, HALVINGS = 64 };

/* The value whose colour lies halfway between those of the ends, which shows how the scale bends.
 */
static double find_middle(ClewKey key) {
    double wanted =
        (clew_scale_fraction(&key.scale, key.least) + clew_scale_fraction(&key.scale, key.most)) /
        2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = key.least / 2 + key.most / 2;
        *(clew_scale_fraction(&key.scale, middle) < wanted ? &key.least : &key.most) = middle;
    }
    return key.most;
}

/* From the top. */
static char *label_at(ClewKey key, int i) {
    double value = i == 0 ? key.most : i == 1 ? find_middle(key) : key.least;
    gboolean is_whole = key.least == floor(key.least) && key.most == floor(key.most) &&
                        key.most - key.least >= 2 && key.unit != CLEW_UNIT_SECONDS;
    return clew_quantity_text_apart(is_whole ? round(value) : value, key.unit,
                                    fmax((key.most - key.least) / 2, fabs(value) * 1e-6));
}

double clew_key_width(const ClewPainter *painter, ClewKey key) {
    double widest = 0;
    for (int i = 0; i < N_LABELS; i++) {
        g_autofree char *label = label_at(key, i);
        widest = fmax(widest, clew_painter_text_width(painter, label));
    }
    return WIDTH + GAP + widest;
}

void clew_paint_key(const ClewPainter *painter, ClewKey key, double x, double y) {
    gboolean is_one = key.least == key.most;
    int height =
        is_one ? WIDTH + 4 : (int)fmin(TALLEST, painter->area.y + painter->area.height - y);
    double low = clew_scale_fraction(&key.scale, key.least);
    double high = clew_scale_fraction(&key.scale, key.most);
    for (int i = 0; i < height; i++) {
        clew_painter_use(painter, clew_gradient_colour(high - (high - low) * i / height), 1);
        clew_painter_fill(painter, (cairo_rectangle_t){round(x), round(y) + i, WIDTH, 1});
    }
    clew_painter_use_ink(painter, 0.9);
    int stride = height < N_LABELS * CLEW_LINE ? 2 : 1;
    for (int i = 0; i < (height < 2 * CLEW_LINE ? 1 : N_LABELS); i += stride) {
        g_autofree char *label = label_at(key, i);
        clew_painter_text(painter, label, x + WIDTH + GAP, y + height * i / 2.0, 0, i / 2.0);
    }
}
