/* Gives each operation of a rank its turn: on its channel, or among its object's collectives. */
#pragma once

#include "formats/bundle/columns.h"

/* Operations that are no events, each with its collective instance or CLEW_NONE. */
typedef struct {
    GArray *operations;
    GArray *instances;
} ClewUnplaced;

typedef struct {
    ClewUnplaced pending;
    ClewUnplaced others;
    GArray *awaited_sends; /* these two are operations */
    GArray *marks;
} ClewRankLinks;

/* The rank's events have rows already. They get their flags and neighbours too. It touches no
 * column, so those may be filled meanwhile. */
ClewRankLinks clew_link_operations(ClewPairing *pairing, const ClewRankRows *rank);
void clew_add_fields_of_marks(const ClewRankRows *rank, const GArray *marks);
void clew_rank_links_clear(ClewRankLinks *links);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRankLinks, clew_rank_links_clear)
