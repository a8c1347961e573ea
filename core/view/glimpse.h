/* One look at a run that is being recorded: its latest calls, and what to say of them. */
#pragma once

#include "formats/parts/follower.h"
#include "session/state.h"

typedef struct {
    ClewState *state;
    gboolean is_running;
    char *summary;  /* "4 ranks, 1.2 M calls in 30 s" */
    char *places;   /* where the ranks are, a line for each group */
    char *findings; /* the errors so far, or NULL */
} ClewGlimpse;

/* For a follower with this many bytes. */
enum { CLEW_GLIMPSE_BYTES = 1 << 23 };

ClewGlimpse *clew_glimpse_take(ClewFollower *follower, const ClewProgress *progress,
                               GError **error);
void clew_glimpse_free(ClewGlimpse *glimpse);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewGlimpse, clew_glimpse_free)
