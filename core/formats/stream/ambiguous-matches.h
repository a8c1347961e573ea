/* Marks the pairings that MPI leaves open, so that nobody takes them for facts. */
#pragma once

#include "formats/stream/events.h"

/* One rank's. */
typedef struct ClewDoubts ClewDoubts;

ClewDoubts *clew_doubts_new(void);
void clew_doubts_free(ClewDoubts *doubts);

/* A set of ClewChannel, for a bundle's `hidden`. */
GHashTable *clew_channel_set_new(void);

/* Call these in the order of posting. The first returns whether the receive's channel is known. */
gboolean clew_doubts_check_receive(const ClewStream *stream, ClewDoubts *doubts,
                                   const ClewOperation *receive);
void clew_doubts_check_threads(const ClewStream *stream, ClewDoubts *doubts,
                               const ClewChannel *channel, const ClewOperation *operation);

/* After all streams: marks as pending those sends of hung calls that may be what holds them up. */
void clew_bundle_blame_sends(const ClewBundleReader *bundle);

/* Carries doubts to the other end of each message, and to what is unpaired for a known reason. */
void clew_bundle_spread_doubts(const ClewBundleReader *bundle, ClewHistory *history);
