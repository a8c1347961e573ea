/* How the calls of a recorded run were made, for checks. Other traces do not say. */
#pragma once

#include "history/details/signatures.h"
#include "history/history.h"

enum {
    CLEW_TRAIT_ANY_SOURCE = 1 << 0, /* as posted, or as its message was probed for */
    CLEW_TRAIT_ANY_TAG = 1 << 1,
    CLEW_TRAIT_CHOSEN = 1 << 2, /* by a Waitany, test or poll, which could have gone another way */
    CLEW_TRAIT_BUFFERED = 1 << 3,
    CLEW_TRAIT_SYNCHRONOUS = 1 << 4,
    CLEW_TRAIT_IMMEDIATE = 1 << 5,     /* a collective that does not block */
    CLEW_TRAIT_ONLY_RECEIVES = 1 << 6, /* a collective's `bytes` is not what it sends */
    CLEW_TRAIT_STAND_IN = 1 << 7,      /* a row for a call that makes no event */
    CLEW_TRAIT_UNTRACED = 1 << 8,      /* a pending row for a call after tracing had stopped */
    CLEW_TRAIT_END_UNSURE = 1 << 9,    /* its wait may have been for another with its handle */
    CLEW_TRAIT_ACCESS = 1 << 10,       /* to a window or a file */
    CLEW_TRAIT_READY = 1 << 11,
};

/* How a row's call was made. Rows share these. */
typedef struct {
    /* Of a collective, counted as its `bytes` is; of a remote access, those of its buffer at the
     * origin. Negative if none. */
    gint64 received_bytes;
    guint32 received_signature;
    guint32 signature; /* goes with the row's `datatype` */
    guint32 reduction; /* as a stream stores it */
    guint32 traits;
    guint64 type_map; /* these two as in ClewFootprint, of a remote or file access */
    gint64 skipped;
} ClewAttributes;

/* NULL where the trace does not say. */
static inline const ClewAttributes *clew_history_attributes(const ClewHistory *history,
                                                            ClewEvent row) {
    gint64 index = clew_column_code(&history->details[CLEW_DETAIL_ATTRIBUTES], row);
    return index == CLEW_NIL_CODE ? NULL
                                  : &g_array_index(history->attribute_sets, ClewAttributes, index);
}

static inline gboolean clew_history_has_trait(const ClewHistory *history, ClewEvent row,
                                              guint32 traits) {
    const ClewAttributes *attributes = clew_history_attributes(history, row);
    return attributes && attributes->traits & traits;
}

/* Where a trace has no signatures, the names of MPI's own datatypes still tell. */
ClewSignatureClash clew_history_compare_types(const ClewHistory *history, ClewEvent send,
                                              ClewEvent receive);

/* "MPI_SUM" and the like; NULL for none. */
const char *clew_reduction_name(guint32 reduction);
