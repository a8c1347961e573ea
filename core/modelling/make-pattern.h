/* Turns some events into a p-chain, and a match of all its repeats. */
#pragma once

#include "session/state.h"

typedef struct {
    char *script;      /* to run on the state */
    guint32 node;      /* in its match: the repeat that has most of the events */
    guint32 n_repeats; /* that one among them */
    ClewQuark name;    /* of the p-chain */
} ClewMadePattern;

/* `events` ascend. */
gboolean clew_make_pattern(const ClewState *state, const GArray *events, ClewMadePattern *made,
                           const ClewProgress *progress, GError **error);

void clew_made_pattern_clear(ClewMadePattern *made);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewMadePattern, clew_made_pattern_clear)
