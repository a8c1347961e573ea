/* Makes the trees `calls` and `entries` of a bundle, a stream at a time. */
#pragma once

#include "formats/bundle/routines.h"

/* Call this once the stream's ending has been noted. */
void clew_stream_plant_calls(const ClewRankReader *reader);

/* Puts the entries on the events' time axis, once the clocks are aligned. */
void clew_bundle_align_entries(const ClewBundleReader *bundle);
