/* What a trace can no longer vouch for once some of its events are known to be lost. */
#pragma once

#include "history/builder.h"

/* `ranks` has a bit for each rank that may have lost events; NULL stands for all. The rows are
 * linked by now, and the caller has added a gap. */
void clew_note_losses(ClewBuilder *builder, const guint64 *ranks);
