/* Says how a rank ended. */
#pragma once

#include "formats/bundle/reader.h"

void clew_stream_note_ending(const ClewRankReader *reader, const ClewRecords *records);

/* Only looks up the places that a state names, so that `sites` knows them. */
void clew_resolve_state(ClewSites *sites, const ClewStreamState *state);
