/* Where ranks are spread over processes: pins the calls of messages and collectives whose two sides
 * do not plainly agree. Of each sort the first is enough. The ordinary checks then judge those, in
 * one history of all ranks' abridgements. */
#pragma once

#include "formats/parts/meeting.h"

typedef struct ClewSieve ClewSieve;

ClewSieve *clew_sieve_new(const ClewMeeting *meeting);
void clew_sieve_free(ClewSieve *sieve);

gboolean clew_sieve_sift(ClewSieve *sieve, const ClewHistory *part, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSieve, clew_sieve_free)
