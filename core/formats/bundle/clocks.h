/* Brings the ranks' clocks onto one, on which no message arrives before it was sent, and which
 * starts at the first event. */
#pragma once

#include "formats/bundle/reader.h"

/* Edits the history after it has been ordered and before anybody else sees it. */
void clew_bundle_align_clocks(const ClewBundleReader *bundle, ClewHistory *history);
