/* Menus that are made as they are needed. */
#pragma once

#include <gtk/gtk.h>

/* Adds an item whose label is plain text. `target` may be NULL. */
void clew_menu_add(GMenu *menu, const char *label, const char *action, const char *target);

/* The menu owns what these return. */
GMenu *clew_menu_add_section(GMenu *menu);
GMenu *clew_menu_add_submenu(GMenu *menu, const char *label);

/* Without a compositor, as over ssh -X, the space beside a menu's arrow would be solid black. */
void clew_remove_menu_arrows(GtkWidget *widget);
