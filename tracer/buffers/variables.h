/* Notes where a buffer lies in a frame or in a module's data, so that the reader can hold it
 * against the variable there. A stack and an address have one record, and another whenever the data
 * reaches further. Hold the lock. */
#pragma once

#include "buffers/transfer.h"
#include "stream/table.h"

enum { CLEW_N_SETTLED = 1 << 10 };

/* The keys of recent buffers of which there is nothing more to learn. */
extern uint64_t clew_settled_buffers[CLEW_N_SETTLED] __attribute__((visibility("hidden")));

static inline uint64_t clew_key_of_side(const ClewSide *side) {
    const ClewBuffer *buffer = &side->interval.buffer;
    return clew_hash_word(side->transfer->place + buffer->layout->id + side->is_incoming,
                          buffer->low + (buffer->high << 24));
}

void clew_look_for_variable(ClewSide *side, const ClewCaller *caller);

/* Within the call that starts it. */
static inline void clew_note_variable(ClewSide *side, const ClewCaller *caller) {
    side->note = NULL;
    if (!clew_buffer_of(side)->layout)
        return;
    uint64_t key = clew_key_of_side(side);
    if (CLEW_RARELY(clew_settled_buffers[key % CLEW_N_SETTLED] != key))
        clew_look_for_variable(side, caller);
}

/* Of a side with a note, once it is known how many bytes of data it has. */
void clew_note_reach(ClewSide *side, int64_t size);
