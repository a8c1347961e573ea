/* The uncaught exception that ended a Python rank. */
#pragma once

#include "formats/bundle/reader.h"

/* Puts it in the place of the ending that the rank's calls alone suggest, if there is one. */
void clew_stream_note_exception(const ClewRankReader *reader, const ClewRecords *records);

/* Takes the body of its record. */
void clew_exception_note_sources(ClewBytes *body, ClewSourcePaths *sources);
