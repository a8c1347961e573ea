/* Makes rows of the ranks' calls and operations, and pairs them. */
#pragma once

#include "formats/bundle/reader.h"

ClewRows *clew_rows_new(ClewBuilder *builder);
void clew_rows_free(ClewRows *rows);

/* Ranks come in ascending order. */
gboolean clew_rows_add(ClewRows *rows, const ClewRankReader *reader, GError **error);

/* After the last rank: adds the rows that are no events, behind all that are. */
gboolean clew_rows_finish(ClewRows *rows, GError **error);

ClewPairing *clew_rows_pairing(const ClewRows *rows);
