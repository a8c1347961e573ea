/* Writes one rank's rows as OTF2 records. */
#pragma once

#include "export/otf2-catalog.h"
#include "export/timeline.h"

void clew_otf2_write_events(OTF2_EvtWriter *out, ClewCatalog *catalog, const ClewHistory *history,
                            const ClewTimeline *timeline, guint32 pid);
