/* Reads what a rank kept in place: the cause of its ending, and its calls after tracing stopped. */
#pragma once

#include "formats/stream/stream.h"

/* Comes after the last record. A call that had not returned becomes a pending row. */
void clew_stream_read_state(ClewStream *stream, const ClewRecords *records);

/* Only looks up the places, so that `sites` knows them. */
void clew_resolve_state(ClewSites *sites, const ClewStreamState *state);
