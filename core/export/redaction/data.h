/* The user's data: the digests, values and addresses of buffers. Counts of NaN are none. */
#pragma once

#include "formats/stream/records.h"
#include "sheet/sheet.h"

gboolean clew_history_has_data(const ClewHistory *history);

/* The history's fields with those columns empty. The others are borrowed. */
GArray *clew_fields_without_data(const ClewHistory *history);

/* Whether an attribute is computed from data, by however many steps. */
gboolean clew_is_computed_from_data(const ClewSheet *sheet, ClewQuark name);

gboolean clew_stream_has_data(const ClewRecords *records);
