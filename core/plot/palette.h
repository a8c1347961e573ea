/* The colours of equivalence classes. They stay apart under the common kinds of colour blindness.
 */
#pragma once

#include "plot/scale.h"
#include "sheet/classes.h"

typedef struct {
    double red;
    double green;
    double blue;
} ClewColour;

/* On a gradient nearly every class is rare, so what counts is how rare its stretch is. */
enum { CLEW_N_GRADIENT_SHADES = 256, CLEW_SHADES_IN_STRETCH = 16 };

/* A shade stands for a colour: it is the class itself, or a place on the gradient. */
guint32 clew_class_shade(const ClewClasses *classes, guint32 class, const ClewScale *scale);
guint32 clew_scale_shade(const ClewScale *scale, double value);
ClewColour clew_shade_colour(const ClewClasses *classes, guint32 shade);

/* Whether they lie on a gradient: measured numbers do, and those too many for a colour each. */
gboolean clew_classes_use_gradient(const ClewClasses *classes);

/* As its class has, on a gradient. */
ClewColour clew_scale_colour(const ClewScale *scale, double value);

/* From 0 to 1. */
ClewColour clew_gradient_colour(double fraction);
