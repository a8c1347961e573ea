/* Records what a member of a collective has for each peer, where its totals do not tell. */
#pragma once

#include "mpi/collectives.h"

static inline bool clew_has_parts(const ClewFunction *function, const ClewCollective *collective) {
    return collective->sent.span > CLEW_SPAN_SCALAR ||
           collective->received.span > CLEW_SPAN_SCALAR || function->flow == CLEW_FLOW_NEIGHBOURS;
}

/* With the lock held, after the call's entry. */
void clew_note_parts(const ClewFunction *function, const ClewCollective *collective);
