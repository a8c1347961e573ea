/* The colours of equivalence classes. They stay apart under the common kinds of colour blindness.
 */
#pragma once

#include "sheet/classes.h"

typedef struct {
    double red;
    double green;
    double blue;
} ClewColour;

ClewColour clew_class_colour(const ClewClasses *classes, guint32 class);

/* Whether there are too many numbers for a colour each, so that they lie on a gradient. */
gboolean clew_classes_use_gradient(const ClewClasses *classes);

/* From 0 to 1. */
ClewColour clew_gradient_colour(double fraction);
