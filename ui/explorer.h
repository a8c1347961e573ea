/* A window that runs `clew explore`, and opens the run that fails. */
#pragma once

#include "window.h"

#define CLEW_TYPE_EXPLORER (clew_explorer_get_type())

G_DECLARE_FINAL_TYPE(ClewExplorer, clew_explorer, CLEW, EXPLORER, AdwWindow)

void clew_explorer_present(ClewWindow *owner, const char *trace);
