/* Finds the form of the strings of one routine. Of several that take them, the cheapest wins: a
 * form costs its parts, and each change in the count of a loop or option. */
#pragma once

#include "infer/model/form.h"

/* Each letter stands once, as each call does in a program. `lines` may be NULL, or give each
 * letter's line in the routine, or 0 if that is not known. The form is a measured sequence. */
ClewForm *clew_fold_by_flow(const ClewSample *sample, const guint32 *lines);

/* A letter may also stand in several places, as where the trace does not say who called it. */
ClewForm *clew_fold_by_repeats(const ClewSample *sample);
