/* Keeps the keyboard's focus where it is of use. */
#pragma once

#include <gtk/gtk.h>

/* GTK 4.8 leaves the focus inside a closed submenu, where no shortcut works. From now on it returns
 * to where it was before the menu opened. */
void clew_focus_guard(GtkWindow *window);

/* Goes to the page's picture if it has one, and else to its first control. */
void clew_focus_page(GtkWidget *page);
