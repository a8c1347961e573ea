#include "match/trail.h"

#include "base/containers/hash.h"

typedef ClewMachineState State;

typedef struct {
    State state;
    guint32 n_nodes;
    guint32 n_frames;
    guint32 n_rebindings;
    ClewSplits *splits; /* what is left to try at a shuffle */
} Choice;

typedef struct {
    guint32 label;
    ClewEvent before;
} Rebinding;

static void clear_choice(gpointer choice) {
    g_clear_pointer(&((Choice *)choice)->splits, clew_splits_free);
}

void clew_trail_init(ClewMachine *machine) {
    machine->choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_set_clear_func(machine->choices, clear_choice);
    machine->frames = g_array_new(FALSE, FALSE, sizeof(ClewTrailFrame));
    machine->rebindings = g_array_new(FALSE, FALSE, sizeof(Rebinding));
}

void clew_trail_clear(ClewMachine *machine) {
    g_array_unref(machine->choices);
    g_array_unref(machine->frames);
    g_array_unref(machine->rebindings);
    clew_memo_clear(&machine->failures);
}

static inline void shrink(GArray *array, guint length) {
    if (array->len > length)
        g_array_set_size(array, length);
}

static guint64 frames_hash(const ClewMachine *machine, const State *state) {
    return state->frame == CLEW_NONE ? 0 : clew_trail_top_frame(machine, state)->hash;
}

void clew_trail_push_frame(ClewMachine *machine, State *state, ClewTrailFrame frame,
                           guint64 identity) {
    frame.parent = state->frame;
    frame.hash = clew_hash_mix(frames_hash(machine, state), identity);
    state->frame = machine->frames->len;
    g_array_append_val(machine->frames, frame);
}

/* What keeps its first match gets an identity of its own: a state within it that has failed once
 * says nothing about the next time, because the failure may have come after the cut. */
void clew_trail_push_sealed_frame(ClewMachine *machine, State *state, ClewTrailFrame frame) {
    frame.height = machine->choices->len;
    clew_trail_push_frame(machine, state, frame, G_MAXUINT32 + ++machine->serial);
}

ClewTrailFrame clew_trail_pop_frame(ClewMachine *machine, State *state) {
    const GArray *choices = machine->choices;
    ClewTrailFrame frame = *clew_trail_top_frame(machine, state);
    guint32 needed = choices->len ? g_array_index(choices, Choice, choices->len - 1).n_frames : 0;
    shrink(machine->frames, MAX(needed, state->frame));
    state->frame = frame.parent;
    return frame;
}

static ClewMemoKey key_of(const ClewMachine *machine, const State *state) {
    guint64 rest = (guint64)state->pid << 32 | (guint64)state->empty_loop << 1 | state->arrived;
    return (ClewMemoKey){state->pc, state->position,
                         clew_hash_mix(frames_hash(machine, state) ^ state->trace, rest)};
}

void clew_machine_push_choice(ClewMachine *machine, const State *state, ClewSplits *splits) {
    Choice choice = {*state, machine->builder->tree->n_nodes, machine->frames->len,
                     machine->rebindings->len, splits};
    g_array_append_val(machine->choices, choice);
}

void clew_trail_release_events(ClewMachine *machine, guint32 from_node) {
    const ClewTree *tree = machine->builder->tree;
    for (guint32 node = from_node; machine->program->jumps && node < tree->n_nodes; node++) {
        if (clew_tree_is_leaf(tree, node)) {
            clew_bits_unset(machine->taken, tree->subject[node]);
            clew_views_put_back(machine->views, tree->subject[node]);
        }
    }
}

static void undo_to(ClewMachine *machine, const Choice *choice) {
    clew_trail_release_events(machine, choice->n_nodes);
    machine->builder->tree->n_nodes = choice->n_nodes;
    shrink(machine->frames, choice->n_frames);
    for (guint i = machine->rebindings->len; i-- > choice->n_rebindings;) {
        const Rebinding *rebinding = &g_array_index(machine->rebindings, Rebinding, i);
        machine->labelled[rebinding->label] = rebinding->before;
    }
    shrink(machine->rebindings, choice->n_rebindings);
}

/* A split is noted as failed when its second way begins: nothing can reach it again before that
 * way has failed too. */
gboolean clew_trail_backtrack(ClewMachine *machine, State *state) {
    while (machine->choices->len > machine->floor && !machine->error) {
        Choice *choice = &g_array_index(machine->choices, Choice, machine->choices->len - 1);
        ClewSplits *splits = g_steal_pointer(&choice->splits);
        *state = choice->state;
        undo_to(machine, choice);
        shrink(machine->choices, machine->choices->len - 1);
        if (!splits) {
            const ClewInstruction *split = clew_program_at(machine->program, state->pc);
            if (!split->cannot_fail)
                clew_memo_add(&machine->failures, key_of(machine, state));
            state->pc = split->alternative;
            return TRUE;
        }
        if (clew_machine_resume_shuffle(machine, state, splits))
            return TRUE;
    }
    return FALSE;
}

gboolean clew_trail_split(ClewMachine *machine, State *state, const ClewInstruction *instruction) {
    if (machine->failures.count > 0 && clew_memo_has(&machine->failures, key_of(machine, state)))
        return FALSE;
    if (instruction->cannot_fail)
        shrink(machine->choices, 0);
    clew_machine_push_choice(machine, state, NULL);
    state->pc = instruction->target;
    return TRUE;
}

ClewTrailFrame clew_trail_pop_sealed_frame(ClewMachine *machine, State *state) {
    shrink(machine->choices, clew_trail_top_frame(machine, state)->height);
    return clew_trail_pop_frame(machine, state);
}

void clew_trail_bind_labels(ClewMachine *machine, State *state, guint64 labels, ClewEvent event) {
    for (; labels; labels &= labels - 1) {
        Rebinding rebinding = {clew_lowest_bit(labels), machine->labelled[clew_lowest_bit(labels)]};
        g_array_append_val(machine->rebindings, rebinding);
        machine->labelled[rebinding.label] = event;
        state->trace ^= clew_hash_mix(rebinding.label + 1, rebinding.before) ^
                        clew_hash_mix(rebinding.label + 1, event);
    }
}

void clew_trail_reset(ClewMachine *machine) {
    shrink(machine->choices, 0);
    shrink(machine->frames, 0);
    shrink(machine->rebindings, 0);
    clew_memo_reset(&machine->failures);
}
