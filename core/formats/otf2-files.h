/* The library reads past the end of a file that is cut off, and takes what lies in its buffer for
 * records. These look at a file first. */
#pragma once

#include <glib.h>

/* Whether the file exists and lacks the mark that ends every OTF2 file. */
gboolean clew_otf2_file_is_cut(const char *path);

/* How many events lie in the whole chunks of an event file. */
guint64 clew_otf2_count_safe_events(const char *path, guint64 chunk_size);

/* Whether an anchor is cut off, or states more properties than it can hold, for which the library
 * would spend many seconds making room. */
gboolean clew_otf2_anchor_is_damaged(const char *path);
