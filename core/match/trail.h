/* What the machine keeps in order to go back: choices, frames, label bindings and the states that
 * have failed. Private to this folder. */
#pragma once

#include "match/machine-private.h"

/* What an unfinished X^n, <: :>, @ or operand has to remember. Frames form a tree, since a choice
 * may come back to any of them. */
typedef struct {
    guint32 parent;
    guint32 count;  /* the rounds left, or the slot of the multicast branch; else CLEW_NONE */
    guint32 height; /* of the choices when it began; what keeps its first match cuts back to it */
    guint32 pc;     /* where a branch begins */
    guint32 pid;    /* with the next two, the position to return to */
    guint32 position;
    guint16 arrived;
    guint64 hash; /* of this frame and those around it */
} ClewTrailFrame;

void clew_trail_init(ClewMachine *machine);
void clew_trail_clear(ClewMachine *machine);
void clew_trail_reset(ClewMachine *machine);

static inline ClewTrailFrame *clew_trail_top_frame(const ClewMachine *machine,
                                                   const ClewMachineState *state) {
    return &g_array_index(machine->frames, ClewTrailFrame, state->frame);
}

void clew_trail_push_frame(ClewMachine *machine, ClewMachineState *state, ClewTrailFrame frame,
                           guint64 identity);
ClewTrailFrame clew_trail_pop_frame(ClewMachine *machine, ClewMachineState *state);

/* Popping a sealed frame drops the choices made within it, so that its first match is kept. */
void clew_trail_push_sealed_frame(ClewMachine *machine, ClewMachineState *state,
                                  ClewTrailFrame frame);
ClewTrailFrame clew_trail_pop_sealed_frame(ClewMachine *machine, ClewMachineState *state);

/* `labels` has a bit for each label to bind. */
void clew_trail_bind_labels(ClewMachine *machine, ClewMachineState *state, guint64 labels,
                            ClewEvent event);

/* Takes the first way of a SPLIT, unless both are known to fail from this state. */
gboolean clew_trail_split(ClewMachine *machine, ClewMachineState *state,
                          const ClewInstruction *instruction);

/* Goes back to the latest choice that has another way. Returns FALSE if there is none. */
gboolean clew_trail_backtrack(ClewMachine *machine, ClewMachineState *state);

/* Makes the events of the nodes from `from_node` on visible again. */
void clew_trail_release_events(ClewMachine *machine, guint32 from_node);
