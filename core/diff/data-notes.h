/* Sentences on data that is no departure, or was not compared. */
#pragma once

#include "diff/onsets.h"

void clew_note_ignored_places(GPtrArray *notes, const ClewNoise *noise);

/* With one good run, nothing tells a wrong value from a timer. */
void clew_note_unconfirmed(GPtrArray *notes, const ClewDiagnostic *first);

/* For a run without a departure, whose `onsets` are no sources. */
void clew_note_unblamed(GPtrArray *notes, const ClewDifferences *differences,
                        const ClewOnset *first);
void clew_note_suspect(GPtrArray *notes, const ClewDifferences *differences);
