/* Clocks of different hosts disagree, so a cut by time may hold an effect without its cause. */
#pragma once

#include "formats/parts/reel.h"

/* Cuts the tapes back until no call has completed whose cause comes later. The history is theirs,
 * read with `is_cut` and `keeps_turns`. */
void clew_make_cut_consistent(ClewReel *reel, const ClewHistory *history);
