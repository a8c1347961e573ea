/* Cuts each rank's string into pieces: a collective, or one period of a stretch of one family. */
#pragma once

#include "infer/model/families.h"

typedef struct {
    guint32 end;
    guint32 family : 30;
    guint32 is_last : 1; /* of its family on its rank */
    guint32 is_unit : 1; /* a period of one message, of which a round may take several */
} ClewPiece;

/* Rank by rank. `first` gets each rank's first piece, and the end. A family that is most of a
 * rank's run and has no period becomes uncut. */
GArray *clew_cut_into_pieces(const ClewSpelling *spelling, ClewKinship *kin, guint32 *first);
