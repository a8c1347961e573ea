/* Follows a run while it is recorded: its timeline, where its ranks are, and its errors so far.
 *
 * Signals: ended (), once no rank runs any more. */
#pragma once

#include <adwaita.h>

#define CLEW_TYPE_LIVE_VIEW (clew_live_view_get_type())

G_DECLARE_FINAL_TYPE(ClewLiveView, clew_live_view, CLEW, LIVE_VIEW, AdwBin)

/* The bundle need not be there yet. With NULL it stops, and goes on showing what it saw last. */
void clew_live_view_follow(ClewLiveView *self, const char *bundle);

/* NULL while it follows none. */
const char *clew_live_view_get_bundle(ClewLiveView *self);
