/* The shuffle instruction: finds how the next events can be dealt to the operands, then has the
 * machine match each operand against its share. */
#include "match/machine-private.h"

/* The mismatch counts as coming at the shuffle's start, but says how far the dealing got. */
static void note_dead_shuffle(ClewMachine *machine, ClewMachineState state,
                              const ClewSplits *splits) {
    ClewMismatch *best = &machine->mismatch;
    if (!clew_machine_is_furthest(machine, &state))
        return;
    if (splits->events->len > 0)
        state.previous = clew_ids_get(splits->events, splits->events->len - 1);
    clew_machine_mismatch(machine, &state, CLEW_MISMATCH_INTERLEAVING,
                          clew_program_at(machine->program, state.pc)->pattern, splits->obstacle);
    g_autoptr(GPtrArray) wanted = clew_splitter_list_wanted(machine->splitter);
    best->n_wanted = wanted->len;
    for (guint i = 0; i < MIN(wanted->len, CLEW_MOST_WANTED); i++)
        best->wanted[i] = wanted->pdata[i];
}

gboolean clew_machine_shuffle(ClewMachine *machine, ClewMachineState *state) {
    const ClewInstruction *shuffle = clew_program_at(machine->program, state->pc);
    if (!machine->splitter)
        machine->splitter = clew_splitter_new(machine->views);
    clew_machine_stand_on(machine, state->pid);
    ClewSplits *splits = clew_splitter_begin(machine->splitter, shuffle->pattern,
                                             shuffle->labels != 0, &machine->error);
    ClewMachineState ahead = *state;
    ClewEvent event = CLEW_NONE;
    for (gboolean fits = TRUE; fits && !machine->error; ahead.arrived = FALSE) {
        event = clew_machine_next_event(machine, &ahead, shuffle->view, &ahead.position);
        fits =
            event != CLEW_NONE &&
            clew_machine_spend(machine, clew_splitter_cost(machine->splitter)) &&
            clew_splitter_deal(machine->splitter, splits, event, ahead.position, &machine->error);
    }
    splits->obstacle = event;
    if (splits->candidates->len == 0)
        note_dead_shuffle(machine, *state, splits);
    return clew_machine_resume_shuffle(machine, state, splits);
}

static void move_past(ClewMachineState *state, const ClewSplits *splits, guint32 length) {
    if (length == 0)
        return;
    state->position = clew_ids_get(splits->positions, length - 1);
    state->previous = clew_ids_get(splits->events, length - 1);
    state->arrived = state->empty_loop = 0;
}

/* Looks one event past the run, so that giving back a long run event by event does not match the
 * operands again for each length. */
static gboolean is_dead_end(ClewMachine *machine, ClewMachineState after, const ClewSplits *splits,
                            guint32 length) {
    const ClewInstruction *next =
        clew_program_at(machine->program, clew_program_at(machine->program, after.pc)->target);
    while (next->opcode == CLEW_DO_CLOSE || next->opcode == CLEW_DO_OPEN)
        next++;
    if (splits->unverified || next->opcode != CLEW_DO_TAKE)
        return FALSE;
    move_past(&after, splits, length);
    after.n_taken += length;
    ClewEvent event = clew_machine_next_event(machine, &after, next->view, &(guint32){0});
    if (event != CLEW_NONE && clew_event_class_has(&next->pattern->event, machine->history, event))
        return FALSE;
    clew_machine_mismatch(machine, &after,
                          event == CLEW_NONE ? CLEW_MISMATCH_NO_EVENT : CLEW_MISMATCH_CLASS,
                          next->pattern, event);
    return TRUE;
}

static gboolean match_operands(ClewMachine *machine, ClewMachineState *state,
                               const ClewSplits *splits, ClewSplit split) {
    const ClewInstruction *shuffle = clew_program_at(machine->program, state->pc);
    g_autofree guint32 *owners = clew_splits_owners(splits, split);
    g_autoptr(GArray) share = clew_ids_new();
    guint32 pc = state->pc + 1;
    for (guint32 operand = 0; pc != shuffle->target; operand++) {
        g_array_set_size(share, 0);
        for (guint32 i = 0; i < split.length; i++)
            if (owners[i] == operand)
                clew_ids_add(share, clew_ids_get(splits->events, i));
        if (!clew_machine_run_operand(machine, state, pc + 1, share))
            return FALSE;
        pc = clew_program_at(machine->program, pc)->target;
    }
    move_past(state, splits, split.length);
    state->pc = shuffle->target;
    return TRUE;
}

gboolean clew_machine_resume_shuffle(ClewMachine *machine, ClewMachineState *state,
                                     ClewSplits *splits) {
    ClewSplit split;
    while (!machine->error && clew_splits_next(splits, &split)) {
        if (is_dead_end(machine, *state, splits, split.length)) {
            splits->verified_length = split.length;
            continue;
        }
        clew_machine_push_choice(machine, state, splits);
        if (!match_operands(machine, state, splits, split))
            return FALSE;
        splits->verified_length = split.length;
        if (splits->candidates->len == 0) /* drops the choice, and `splits` with it */
            g_array_set_size(machine->choices, machine->choices->len - 1);
        return TRUE;
    }
    if (splits->verified_length == CLEW_NONE)
        clew_machine_mismatch(machine, state, CLEW_MISMATCH_INTERLEAVING,
                              clew_program_at(machine->program, state->pc)->pattern,
                              splits->obstacle);
    clew_splits_free(splits);
    return FALSE;
}
