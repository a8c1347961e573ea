/* Where the events of a rank start to repeat. */
#pragma once

#include "history/history.h"

/* `from` and `to` are places before events of one rank, in either order. Returns the length of the
 * longest stretch from `from`, and no further than `to`, that comes again at once and is itself no
 * repetition; or 0. Tags play no part, since they may count the rounds. */
guint32 clew_longest_round(const ClewHistory *history, ClewEvent from, ClewEvent to);
