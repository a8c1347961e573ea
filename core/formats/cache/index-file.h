/* A history as one file whose large arrays can be mapped as they are. It is in this build's own
 * layout, and trusted once its checksum holds, so it is good only for a cache. */
#pragma once

#include "history/history.h"

#include <stdio.h>

guint64 clew_index_measure(const ClewHistory *history);

/* `stamp` says what it was made from. The file is open for reading too. */
/* If it `consumes`, the history gives up its memory as it is written, and can then only be freed.
 */
gboolean clew_index_write(ClewHistory *history, gboolean consumes, const char *stamp, FILE *file);

/* NULL if it has another stamp or is damaged. */
ClewHistory *clew_index_map(const char *index_path, const char *stamp, const char *trace_path);
