/* The arguments of a recorded call, in the form in which a replayed one is held against them. */
#pragma once

#include "formats/stream/operations.h"
#include "replay/plan-format.h"

/* Finds a world rank within a communicator. It is good for one bundle's reading. */
typedef GHashTable ClewLocalRanks;

ClewLocalRanks *clew_local_ranks_new(void);

/* Returns FALSE if the trace does not tell enough. */
gboolean clew_sign_call(ClewLocalRanks *locals, const ClewOpenCall *call, ClewSignature *signature);

/* Such as "MPI_Send of 4 bytes to 3 with tag 7". */
void clew_append_call(GString *out, const char *name, const ClewSignature *signature);
