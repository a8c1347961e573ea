/* Chooses the calls of a part that the next one needs: those whose partners are still to come. */
#pragma once

#include "base/exchange.h"
#include "formats/parts/reel.h"

/* What has become of a message whose other end another process reads. */
typedef enum { CLEW_PARTNER_NONE, CLEW_PARTNER_UNFINISHED, CLEW_PARTNER_DONE } ClewPartnerState;

/* Whether an event is a send whose call or request is still open. */
gboolean clew_is_unfinished_send(const ClewHistory *history, ClewEvent event);

typedef struct {
    const GArray *present;  /* the ranks that anybody reads */
    guint most_kept;        /* calls of one rank; beyond that only the oldest and the newest */
    ClewExchange *exchange; /* these two are NULL unless the ranks are spread */
    const guint8 *partners; /* ClewPartnerState, by event */
} ClewCarrying;

/* The history is that of the reel's tapes, read with `keeps_turns`. */
gboolean clew_carry_loose_ends(ClewReel *reel, const ClewHistory *history,
                               const ClewCarrying *carrying, GError **error);
