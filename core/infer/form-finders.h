/* Two ways to find loops. Both give a sequence. */
#pragma once

#include "infer/form.h"

/* From which letter follows which. Each letter stands once, and what does not always occur is an
 * option. That suits a program in which each call has one place. */
ClewForm *clew_form_from_flow(ClewLetters string);

/* From runs of repeats. It has no options, but a letter may stand in several places, as for a
 * routine that is called from them. NULL if it would have more than `most_letters`. */
ClewForm *clew_form_from_repeats(ClewLetters string, guint most_letters);
