#include "plot/scale.h"

/* The share of the gradient for totals, once they reach so many times the largest part. */
#define TOTALS_SHARE 0.3
#define TOTALS_REACH 4.0

void clew_scale_survey_add(ClewScaleSurvey *survey, ClewValue value, gboolean is_part) {
    if (!clew_value_is_number(value))
        return;
    double number = clew_value_to_real(value);
    survey->least = MIN(survey->least, number);
    survey->most = MAX(survey->most, number);
    if (!is_part)
        return;
    survey->largest_part = MAX(survey->largest_part, number);
    if (number > 0) {
        int octave = ilogb(number) + CLEW_SURVEY_OCTAVES / 2;
        survey->octaves[CLAMP(octave, 0, CLEW_SURVEY_OCTAVES - 1)]++;
        survey->n_parts++;
    }
}

/* No less than the median of the positive parts, and at most twice that. */
static double estimate_median(const ClewScaleSurvey *survey) {
    int octave = 0;
    for (guint64 seen = survey->octaves[0]; 2 * seen < survey->n_parts;)
        seen += survey->octaves[++octave];
    return ldexp(2, octave - CLEW_SURVEY_OCTAVES / 2);
}

ClewScale clew_scale_fit(const ClewScaleSurvey *survey, ClewUnit unit) {
    if (survey->least > survey->most)
        return (ClewScale){0};
    /* Ranks and times of day are places, not amounts, so their 0 is nothing special. */
    if (unit == CLEW_UNIT_ID || unit == CLEW_UNIT_INSTANT || survey->least < 0)
        return (ClewScale){survey->least, 0, survey->most,
                           survey->least < 0 ? MAX(survey->most, 0) : survey->most};
    double knee = survey->n_parts > 0 ? survey->largest_part : survey->most;
    double median = estimate_median(survey);
    double ratio = knee / median;
    /* This bend puts the median a third of the way up the parts' share. */
    double bend = survey->n_parts > 0 && ratio > 3 ? 2 * median / (sqrt(4 * ratio - 3) - 3) : 0;
    return (ClewScale){0, bend, knee, survey->most};
}

static double within_parts(const ClewScale *scale, double value, double top) {
    /* Halving keeps the distance between any two numbers finite. */
    double fraction = scale->bend > 0 ? log1p(value / scale->bend) / log1p(top / scale->bend)
                                      : (value / 2 - scale->low / 2) / (top / 2 - scale->low / 2);
    return fraction > 0 ? MIN(fraction, 1) : 0;
}

double clew_scale_fraction(const ClewScale *scale, double value) {
    if (scale->knee <= 0 || scale->high <= scale->knee)
        return within_parts(scale, value, scale->high);
    double reach = log(scale->high) - log(scale->knee);
    double share = TOTALS_SHARE * MIN(reach / log(TOTALS_REACH), 1);
    if (value <= scale->knee)
        return (1 - share) * within_parts(scale, value, scale->knee);
    return value >= scale->high ? 1 : 1 - share * (log(scale->high) - log(value)) / reach;
}
