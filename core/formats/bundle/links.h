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
    GArray *awaited_sends; /* operations */
} ClewRankLinks;

/* The rank's events are rows already. They get their neighbours and the fields of marks too. */
ClewRankLinks clew_link_operations(ClewPairing *pairing, const ClewRankRows *rank);
void clew_rank_links_clear(ClewRankLinks *links);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRankLinks, clew_rank_links_clear)
