/* The stacks of a job that is not the open trace: one that runs, or several hosts' files. */
#pragma once

#include "widgets/dialogs.h"

#include <adwaita.h>

#define CLEW_TYPE_STACKS_WINDOW (clew_stacks_window_get_type())
G_DECLARE_FINAL_TYPE(ClewStacksWindow, clew_stacks_window, CLEW, STACKS_WINDOW, AdwWindow)

/* Without a folder of files, it begins by asking for a launcher. */
void clew_stacks_window_present(GtkWindow *parent, const char *folder);

void clew_stacks_choose_folder(GtkWidget *widget, ClewChosenFunc chosen);
