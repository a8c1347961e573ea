/* Writes one rank's rows as OTF2 records. */
#pragma once

#include "export/otf2/catalog.h"
#include "export/time-axis.h"

void clew_otf2_write_events(OTF2_EvtWriter *out, ClewCatalog *catalog, const ClewHistory *history,
                            const ClewTimeAxis *axis, guint32 pid);
