/* Gives the history what the streams tell of their dropped calls. */
#pragma once

#include "formats/bundle/reader.h"

/* Returns the index of the rank's first dropped turns. */
guint32 clew_add_dropped(const ClewRankReader *reader, ClewCall first_call);

/* Once the clocks are aligned. */
void clew_bundle_align_dropped(const ClewBundleReader *bundle, ClewHistory *history);
