/* The lines of source that a finding points at. */
#pragma once

#include "base/diagnostic.h"
#include "source/finder.h"

/* Arrays of ClewStackFrame. The first has the MPI call on top. The second has a frame for each of
 * the finding's sites, from its stacks where they have it. */
GArray *clew_frames_of_stack(const ClewRankStack *stack);
GArray *clew_frames_of_sites(const ClewDiagnostic *finding);

/* For a frame with a file: its path, relative if it lies in the current folder; or just its name.
 */
char *clew_path_to_show(ClewSourceFinder *finder, const ClewStackFrame *frame);
