/* The last steps in reading a bundle: the values that depend on other ranks. They edit the history
 * after it has been ordered and before anybody else sees it. */
#pragma once

#include "formats/stream.h"

/* Brings the ranks' clocks onto one, on which no message arrives before it was sent, and which
 * starts at the first event. */
void clew_bundle_align_clocks(const ClewBundleReader *bundle, ClewHistory *history);

/* Shares out the duration of calls that completed several events, and sets `wait`. */
void clew_bundle_settle_waits(const ClewBundleReader *bundle, ClewHistory *history);
