/* Writes one rank's calls as regions, and its rows as the records within them. */
#pragma once

#include "export/otf2/catalog.h"
#include "export/time-axis.h"

/* `axis` is for a history without calls. Returns the last tick. */
guint64 clew_otf2_write_events(OTF2_EvtWriter *out, ClewCatalog *catalog,
                               const ClewHistory *history, const ClewTimeAxis *axis, guint32 pid);
