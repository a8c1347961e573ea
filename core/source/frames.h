/* The frames of one stack, as an array of ClewStackFrame, innermost first. */
#pragma once

#include "view/table.h"

/* Whether any call is likely to have a site. It is quick to tell. */
gboolean clew_history_has_sites(const ClewHistory *history);

/* The MPI function, and then the stack or else the site. */
GArray *clew_frames_of_call_site(const ClewHistory *history, const ClewCallSite *from);

/* Those of a call, or with CLEW_NONE of a row. */
GArray *clew_frames_of_call(const ClewHistory *history, ClewCall call, ClewEvent row);

/* Those of a node's first event. In a tree without events, its `site`. */
GArray *clew_frames_of_node(const ClewTable *table, guint32 node);

/* A copy in which a place such as "src/halo.c:27" has given its frame a file and a line. */
GArray *clew_frames_with_lines(const GArray *frames);

/* The one that a user would look at first, as for clew_stack_site(). */
guint clew_frames_find_own(const GArray *frames);

/* Whether the outermost of `frames` are at the places of all of `outer`. */
gboolean clew_frames_end_with(const GArray *frames, const GArray *outer);

/* The next frame with a line, outwards for 1 and inwards for -1, or CLEW_NONE. */
guint clew_frames_step(const GArray *frames, guint from, int direction);
