/* Keeps the locks on windows in their recorded order. Otherwise a rank could halt with a lock that
 * another still needs to reach its own place. */
#pragma once

#include "turns.h"

/* Before a lock, waits for the unlocks that preceded it. Before an unlock, tells those who wait. */
void clew_order_lock(const ClewTurn *turn);
