/* Whether the members of a communicator, window or file come to the same setups, and at the same
 * turns among its other collectives. */
#pragma once

#include "check/collectives/review.h"

typedef struct ClewTurns ClewTurns;

/* It keeps the review, and changes its subject. */
ClewTurns *clew_turns_new(ClewReview *review);
void clew_turns_free(ClewTurns *turns);

/* For a collective that is no setup, whose rows the review has. Reviews the setups before it, and
 * derails its object if a member made one in its place. Returns FALSE if its rows may be those of
 * different calls through no fault of their order. */
gboolean clew_turns_advance(ClewTurns *turns, guint32 instance);

/* Reviews the setups that are left. */
void clew_turns_finish(ClewTurns *turns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTurns, clew_turns_free)
