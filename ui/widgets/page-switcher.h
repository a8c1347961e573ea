/* Tabs for the pages of a stack, or one menu where those do not fit. */
#pragma once

#include <adwaita.h>

/* Its items run "win.page". */
GtkWidget *clew_page_switcher_new(AdwViewStack *stack);
