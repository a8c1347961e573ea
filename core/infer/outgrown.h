/* A small run fits many rules, and its model may have picked the wrong ones: on two ranks the next
 * one is also the last, and a grid of 4 x 1 is a line. */
#pragma once

#include "infer/walk.h"

/* Sets whether the walk's lapses speak against the model, and not against the run that was held
 * to it. Fails only if it is cancelled. */
gboolean clew_check_if_outgrown(const ClewWalk *walk, gboolean *is_outgrown,
                                const ClewProgress *progress, GError **error);
