/* A source file as text that a view can hold. */
#pragma once

#include <glib.h>

/* UTF-8 without a mark, whose lines end in newlines and are not endless. It takes UTF-16 with a
 * mark too, and any other text as Latin-1. It never waits for a pipe or a device. */
GBytes *clew_source_text_read(const char *path, GError **error);
