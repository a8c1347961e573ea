/* Where the user has said that source files are now. It is kept from one start to the next. */
#pragma once

#include <glib.h>

/* The file that was at the absolute path `from` is at `to`. So are its neighbours, as far out as
 * the two paths end alike. */
gboolean clew_moves_add(const char *from, const char *to, GError **error);

/* A file that stands for the one that was at that path, or NULL. */
char *clew_moves_follow(const char *from);
