/* The records about buffers. Hold the lock. */
#pragma once

#include "buffers/summary.h"
#include "buffers/transfer.h"
#include "format/stream-format.h"

/* Goes up when requests may have completed unseen. Older transfers are then no longer reported. */
extern uint64_t clew_era __attribute__((visibility("hidden")));

/* `summary` is NULL if the data could not be read. */
void clew_write_data(const ClewSide *side, const ClewSummary *summary);

/* Writes what has been added to the thread's overhead, if anything. */
void clew_write_overhead(void);

/* Returns where the rest of the record goes, with room for six numbers; or NULL if there have been
 * enough of the kind. `place` is that of the other call, as in a transfer, or 0. */
uint8_t *clew_begin_misuse(ClewMisuse kind, const ClewSide *side, uint64_t place);
uint8_t *clew_put_side(uint8_t *out, const ClewSide *side);

/* The thread's latest. */
uint8_t *clew_put_call(uint8_t *out);
