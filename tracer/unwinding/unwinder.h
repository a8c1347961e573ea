/* Walks any thread's stack from its registers. libgcc can walk only the calling thread's, may take
 * a lock to do so, and faults on a broken one. */
#pragma once

#include "unwinding/machine.h"
#include "unwinding/mappings.h"

typedef struct {
    const ClewMapping *mapping; /* NULL if there is no code */
    uintptr_t address;
    bool is_at_instruction;
    bool returns_from_signal;
    bool starts_thread;
    uintptr_t function; /* its start, or 0 */
} ClewUnwoundFrame;

/* Each stretch of unwinding has the modules as they are at its beginning. */
bool clew_unwinding_begin(void);
void clew_unwinding_end(void);

/* Gives the frame that the registers are in, and makes them its caller's. Returns false if there is
 * no caller, or it cannot be found. */
bool clew_unwind_frame(ClewRegisters *registers, ClewUnwoundFrame *frame);
