/* Puts lapses into words. */
#pragma once

#include "infer/compare/walk.h"

/* `ranks` has all on which the same happens at once, the lapse's own first. */
ClewDiagnostic *clew_put_into_words(const ClewWalk *walk, const ClewLapse *lapse,
                                    const GArray *ranks);
