/* The frames of a stack in a row, the outermost at the left. Emits "chosen" (index) when the user
 * picks one or steps to it. */
#pragma once

#include <adwaita.h>

#define CLEW_TYPE_FRAME_BAR (clew_frame_bar_get_type())
G_DECLARE_FINAL_TYPE(ClewFrameBar, clew_frame_bar, CLEW, FRAME_BAR, AdwBin)

/* Takes ClewStackFrame, innermost first, and the index of the current one. */
void clew_frame_bar_show(ClewFrameBar *self, GArray *frames, guint current);
