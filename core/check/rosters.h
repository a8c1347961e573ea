/* Who belongs to each communicator, and who has come to each collective. */
#pragma once

#include "history/history.h"

typedef struct ClewRosters ClewRosters;

ClewRosters *clew_rosters_new(const ClewHistory *history);
void clew_rosters_free(ClewRosters *rosters);

/* The ranks of a row's communicator, as one array for all its rows. Where the trace lists none,
 * they are the world's, or else those that use it. For `self` it is empty. */
const GArray *clew_rosters_members(ClewRosters *rosters, ClewEvent row);

/* Hubs count on past the history's own, for collectives that only pending calls have come to. */
guint32 clew_rosters_count_hubs(const ClewRosters *rosters);

/* The hub that a row is in or would join, or CLEW_NONE. */
guint32 clew_rosters_hub_of(const ClewRosters *rosters, ClewEvent row);

/* Replaces the contents of `rows` with a hub's events, then its pending calls. */
void clew_rosters_list_present(const ClewRosters *rosters, guint32 hub, GArray *rows);

/* The members that have not started the collective. `present` is its rows, at least one. */
GArray *clew_rosters_list_absent(ClewRosters *rosters, guint32 hub, const GArray *present);
