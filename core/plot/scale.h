/* Where numbers lie on the gradient. A column has one scale, which only rises, so a colour means
 * the same on every node and in every view.
 *
 * It starts at 0, so that values which are nearly equal look it. Most of it goes to the parts,
 * which are the nodes with no value below them, and it bends so that a few large ones do not leave
 * the rest in one colour. What remains goes to the totals above the largest part. */
#pragma once

#include "base/units.h"
#include "base/value.h"

typedef struct {
    double low;
    double bend; /* it is logarithmic from about this far above `low`; 0 if it is linear */
    double knee; /* the largest part */
    double high;
} ClewScale;

enum { CLEW_SURVEY_OCTAVES = 128 };

/* What a scale is made from. The order of the values makes no difference. */
typedef struct {
    double least;
    double most;
    double largest_part;
    guint32 n_parts; /* that are positive */
    guint32 octaves[CLEW_SURVEY_OCTAVES];
} ClewScaleSurvey;

#define CLEW_EMPTY_SURVEY ((ClewScaleSurvey){INFINITY, -INFINITY, -INFINITY})

/* Ignores what is no number. */
void clew_scale_survey_add(ClewScaleSurvey *survey, ClewValue value, gboolean is_part);
ClewScale clew_scale_fit(const ClewScaleSurvey *survey, ClewUnit unit);

/* From 0 to 1. */
double clew_scale_fraction(const ClewScale *scale, double value);
