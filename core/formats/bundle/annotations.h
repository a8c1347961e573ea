/* Brings over what a rank has recorded for the checks, with the history's names and numbers. */
#pragma once

#include "formats/bundle/columns.h"

/* Returns the `type_maps` of the rank's reader. */
GArray *clew_share_type_maps(const ClewBundleReader *bundle, const ClewStream *stream);

/* Its local accesses too. */
void clew_add_annotations(const ClewRankRows *rank);

/* The call that completed an operation, or the request of an access; or CLEW_NONE. */
ClewCall clew_completing_call(const ClewRankRows *rank, guint32 operation);
