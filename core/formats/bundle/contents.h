/* Turns a rank's data records into the values of the history's columns. */
#pragma once

#include "formats/stream/stream.h"

/* For at most CLEW_ROWS_A_PACKED_BLOCK operations, whose rows begin at `first`. `columns` is by
 * field. */
void clew_add_contents_columns(const ClewStream *stream, const guint32 *operations, guint32 count,
                               ClewColumn *const *columns, guint32 first);
