/* Replaces records by an *abridgement*: far fewer, after which the stream reads on as before.
 *
 * It keeps the definitions, and the calls that still matter: those that are open, or have an open
 * request or epoch. Of the others it keeps how many turns they took on each channel and in each
 * collective, and their totals. The tracer drops the middle of a run in this way, and the core cuts
 * a run into parts. It uses only libc. */
#pragma once

#include "format/byte-array.h"

typedef struct {
    unsigned version;
    /* What a reader will have read before the abridgement, or an abridgement of that. */
    ClewBytes context;
    ClewBytes records[2]; /* the first may be an earlier abridgement with the same context */
    /* Calls to keep as well, by their order among all those in the context and the records. The
     * pinned ones ascend, and are given the places that they have afterwards. */
    const uint32_t *kept;
    size_t n_kept;
    uint32_t *pinned;
    size_t n_pinned;
    bool keeps_faults; /* the calls in which the tracer saw a misuse or a broken rule */
} ClewAbridging;

/* It holds the memory, which spares getting it anew each time. */
typedef struct ClewAbridger ClewAbridger;

ClewAbridger *clew_abridger_new(void);
void clew_abridger_free(ClewAbridger *abridger);

/* Appends the abridgement. Returns false at damage, or if `out->has_failed` for lack of memory. */
bool clew_abridge(ClewAbridger *abridger, const ClewAbridging *wish, ClewByteArray *out);

/* The time of the first event in what was last abridged, or CLEW_LATEST_TIME. */
int64_t clew_abridger_first_event(const ClewAbridger *abridger);
