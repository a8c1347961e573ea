#include "view/stripes.h"

#include "base/containers/ids.h"

enum { NARROWEST = 3 };

GArray *clew_stripes_new(const GArray *shades, double width) {
    GArray *stripes = g_array_new(FALSE, FALSE, sizeof(ClewStripe));
    for (guint i = 0; i < shades->len; i++) {
        ClewStripe next = {clew_ids_get(shades, i)};
        if (i == 0 || next.shade != clew_ids_get(shades, i - 1))
            g_array_append_val(stripes, next);
        g_array_index(stripes, ClewStripe, stripes->len - 1).width += 1.0 / shades->len;
    }
    double reserved = MIN(NARROWEST * stripes->len, width / 2);
    double start = 0;
    for (guint i = 0; i < stripes->len; i++) {
        ClewStripe *stripe = &g_array_index(stripes, ClewStripe, i);
        stripe->start = start;
        stripe->width = reserved / stripes->len + stripe->width * (width - reserved);
        start += stripe->width;
    }
    return stripes;
}
