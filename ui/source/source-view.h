/* The source of the selection or of a stack, frame by frame. Its properties "place" and "path" are
 * the file's name and line, and where the file is, for a title. It works without a document too. */
#pragma once

#include "symbols/source-paths.h"
#include "widgets/pane.h"

#define CLEW_TYPE_SOURCE_VIEW (clew_source_view_get_type())
G_DECLARE_FINAL_TYPE(ClewSourceView, clew_source_view, CLEW, SOURCE_VIEW, ClewPane)

/* Takes ClewStackFrame, innermost first, and starts at the user's own code. For an outer part of
 * the stack that it shows, it only steps there. */
void clew_source_view_show(ClewSourceView *self, const GArray *frames);

/* Where the files are, if it has no document. */
void clew_source_view_set_paths(ClewSourceView *self, const ClewSourcePaths *paths);
