/* Help on the views in front and on the language, with a search through both. */
#pragma once

#include <adwaita.h>

#define CLEW_TYPE_HELP_WINDOW (clew_help_window_get_type())

G_DECLARE_FINAL_TYPE(ClewHelpWindow, clew_help_window, CLEW, HELP_WINDOW, AdwWindow)

/* A window has one at most, which closes with it. */
void clew_help_window_present(GtkWindow *owner);
