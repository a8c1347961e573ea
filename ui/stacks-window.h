/* Shows what `clew stacks` does: of the open trace, of a running job, or of several hosts' files.
 */
#pragma once

#include "history/history.h"

#include <adwaita.h>

#define CLEW_TYPE_STACKS_WINDOW (clew_stacks_window_get_type())
G_DECLARE_FINAL_TYPE(ClewStacksWindow, clew_stacks_window, CLEW, STACKS_WINDOW, AdwWindow)

/* Without a history, it begins by asking for a launcher. */
void clew_stacks_window_present(GtkWindow *parent, const char *path, const ClewHistory *history);
