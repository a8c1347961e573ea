/* The library reads past the end of a file that is cut off, and takes what lies in its buffer for
 * records. These look at a file first. */
#pragma once

#include <glib.h>

typedef enum { CLEW_OTF2_NO_FILE, CLEW_OTF2_NO_RECORDS, CLEW_OTF2_RECORDS } ClewOtf2Contents;

ClewOtf2Contents clew_otf2_file_contents(const char *path);

/* Whether a file of events or definitions exists and lacks its end. */
gboolean clew_otf2_file_is_cut(const char *path, guint64 chunk_size);

/* How many events lie in the whole chunks of an event file. */
guint64 clew_otf2_count_safe_events(const char *path, guint64 chunk_size);

/* Whether an anchor is cut off, or states more properties than it can hold, for which the library
 * would spend many seconds making room. */
gboolean clew_otf2_anchor_is_damaged(const char *path);
