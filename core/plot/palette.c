#include "plot/palette.h"

/* Okabe and Ito's palette, with grey for its black so that it works on a dark background. */
static const guint32 distinct[] = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                   0x56b4e9, 0xd55e00, 0xf0e442, 0x999999};

/* Along the viridis map, short of its darkest end for the same reason. */
static const guint32 gradient[] = {0x482878, 0x3e4989, 0x31688e, 0x26828e, 0x1f9e89,
                                   0x35b779, 0x6ece58, 0xb5de2b, 0xfde725};

static ClewColour unpack(guint32 rgb) {
    return (ClewColour){(rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0};
}

gboolean clew_classes_use_gradient(const ClewClasses *classes) {
    return classes->numeric &&
           (classes->has_fractions || classes->values->len > G_N_ELEMENTS(distinct));
}

ClewColour clew_gradient_colour(double fraction) {
    const guint last = G_N_ELEMENTS(gradient) - 1;
    double position = fraction > 0 ? MIN(fraction, 1) * last : 0;
    guint step = MIN((guint)position, last - 1);
    double mix = position - step;
    ClewColour low = unpack(gradient[step]);
    ClewColour high = unpack(gradient[step + 1]);
    return (ClewColour){low.red + (high.red - low.red) * mix,
                        low.green + (high.green - low.green) * mix,
                        low.blue + (high.blue - low.blue) * mix};
}

guint32 clew_scale_shade(const ClewScale *scale, double value) {
    return (guint32)(clew_scale_fraction(scale, value) * (CLEW_N_GRADIENT_SHADES - 1));
}

ClewColour clew_scale_colour(const ClewScale *scale, double value) {
    return clew_gradient_colour(clew_scale_shade(scale, value) / (CLEW_N_GRADIENT_SHADES - 1.0));
}

guint32 clew_class_shade(const ClewClasses *classes, guint32 class, const ClewScale *scale) {
    if (class == CLEW_NONE || !clew_classes_use_gradient(classes))
        return class;
    return clew_scale_shade(scale, clew_value_to_real(clew_classes_value(classes, class)));
}

ClewColour clew_shade_colour(const ClewClasses *classes, guint32 shade) {
    return clew_classes_use_gradient(classes)
               ? clew_gradient_colour(shade / (CLEW_N_GRADIENT_SHADES - 1.0))
               : unpack(distinct[shade % G_N_ELEMENTS(distinct)]);
}
