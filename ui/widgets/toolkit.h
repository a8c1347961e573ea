/* What every widget here needs, and small things that GTK lacks. */
#pragma once

#include <adwaita.h>

/* Where the templates lie, whichever folder they come from. */
#define CLEW_RESOURCES "/org/clew/Clew/"

void clew_widget_set_class(gpointer widget, const char *css_class, gboolean has_it);

/* Makes the drop-down's GtkStringList hold these, and selects one. */
void clew_drop_down_fill(GtkDropDown *drop_down, const GPtrArray *texts, guint selected);
