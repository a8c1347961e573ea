/* Scrolling text. As a log, which lines are appended to, it stays scrolled to its end. */
#pragma once

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

#define CLEW_TYPE_LOG_VIEW (clew_log_view_get_type())

G_DECLARE_FINAL_TYPE(ClewLogView, clew_log_view, CLEW, LOG_VIEW, AdwBin)

GtkTextView *clew_log_view_get_view(ClewLogView *self);
GtkTextBuffer *clew_log_view_get_buffer(ClewLogView *self);

/* Adds a line of any bytes, and lets the oldest go once there are thousands. `tag` may be NULL. */
void clew_log_view_append(ClewLogView *self, const char *line, const char *tag);
