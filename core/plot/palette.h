/* The colours of equivalence classes. They stay apart under the common kinds of colour blindness.
 */
#pragma once

#include "sheet/classes.h"

typedef struct {
    double red;
    double green;
    double blue;
} ClewColour;

/* The values at the ends of a gradient. Each kind of node has its own, since a total would leave
 * all of its parts in one colour. */
typedef struct {
    double low;
    double high;
} ClewScale;

#define CLEW_EMPTY_SCALE ((ClewScale){INFINITY, -INFINITY})
/* On a gradient nearly every class is rare, so what counts is how rare its stretch is. */
enum { CLEW_N_GRADIENT_SHADES = 256, CLEW_SHADES_IN_STRETCH = 16 };

void clew_scale_widen(ClewScale *scale, ClewValue value);

/* A shade stands for a colour: it is the class itself, or a place on the gradient. */
guint32 clew_class_shade(const ClewClasses *classes, guint32 class, ClewScale scale);
ClewColour clew_shade_colour(const ClewClasses *classes, guint32 shade);

/* Whether there are too many numbers for a colour each, so that they lie on a gradient. */
gboolean clew_classes_use_gradient(const ClewClasses *classes);

/* From 0 to 1. */
ClewColour clew_gradient_colour(double fraction);
