/* What each instruction does. */
#include "base/containers/hash.h"
#include "match/trail.h"
#include "tree/node.h"

#include <string.h>

enum { STEPS_PER_CHECK = 1 << 16, STEPS_PER_PART_AND_EVENT = 16 };

typedef ClewMachineState State;

ClewMachine *clew_machine_new(ClewViews *views, ClewTreeBuilder *builder,
                              const ClewProgress *progress) {
    ClewMachine *machine = g_new0(ClewMachine, 1);
    machine->history = views->history;
    machine->views = views;
    machine->builder = builder;
    machine->progress = progress;
    clew_trail_init(machine);
    machine->taken = clew_bits_new(views->history->n_events);
    return machine;
}

void clew_machine_free(ClewMachine *machine) {
    g_clear_pointer(&machine->splitter, clew_splitter_free);
    clew_trail_clear(machine);
    g_free(machine->taken);
    g_free(machine);
}

gboolean clew_machine_spend(ClewMachine *machine, guint64 steps) {
    machine->steps += steps;
    if (machine->error || machine->steps < machine->next_check)
        return !machine->error;
    machine->next_check = machine->steps + STEPS_PER_CHECK;
    const ClewProgram *program = machine->program;
    guint64 reach = MAX(machine->reach, machine->mismatch.n_taken);
    guint64 limit = CLEW_BASE_STEPS + STEPS_PER_PART_AND_EVENT * program->weight * reach;
    if (machine->steps > limit)
        return clew_fail_at(&machine->error, program->span, CLEW_ERROR_LIMIT,
                            "this chain reached the step limit of %" G_GUINT64_FORMAT
                            "; it can match the same events in too many ways",
                            limit);
    return clew_tree_builder_check_size(machine->builder, &machine->error) &&
           clew_progress_step(machine->progress, "Matching", -1, &machine->error);
}

gboolean clew_machine_mismatch(ClewMachine *machine, const State *state, ClewMismatchKind kind,
                               const ClewPattern *expected, ClewEvent found) {
    ClewMismatch *best = &machine->mismatch;
    if (!clew_machine_is_furthest(machine, state))
        return FALSE;
    best->kind = kind;
    best->n_taken = state->n_taken;
    best->pid = state->pid;
    best->previous = state->previous;
    best->found = found;
    best->expected = expected;
    best->n_wanted = 0;
    best->loop = (ClewLoop){NULL, state->rounds};
    if (state->loop_entry != CLEW_NONE)
        best->loop.pattern = clew_program_at(machine->program, state->loop_entry)->pattern;
    memcpy(best->labelled, machine->labelled, machine->program->labels->len * sizeof(ClewEvent));
    return FALSE;
}

ClewEvent clew_machine_next_event(const ClewMachine *machine, const State *state,
                                  const ClewView *view, guint32 *after) {
    if (machine->tape) {
        const GArray *events = machine->tape->events;
        for (*after = state->position + 1; *after <= events->len; ++*after)
            if (!clew_bits_get(machine->taken, clew_ids_get(events, *after - 1)))
                return clew_ids_get(events, *after - 1);
        return CLEW_NONE;
    }
    ClewEvent event = state->arrived && !clew_bits_get(machine->taken, state->position)
                          ? state->position
                          : clew_view_next(view, machine->history, state->pid, state->position);
    *after = event + 1;
    return event;
}

static gboolean take(ClewMachine *machine, State *state, const ClewInstruction *instruction) {
    const ClewPattern *pattern = instruction->pattern;
    guint32 after;
    ClewEvent event = clew_machine_next_event(machine, state, instruction->view, &after);
    if (event == CLEW_NONE)
        return clew_machine_mismatch(machine, state, CLEW_MISMATCH_NO_EVENT, pattern, event);
    if (!clew_event_class_has(&pattern->event, machine->history, event))
        return clew_machine_mismatch(machine, state, CLEW_MISMATCH_CLASS, pattern, event);
    if (pattern->expr && !clew_views_test_guard(machine->views, pattern, event, &machine->error))
        return clew_machine_mismatch(machine, state, CLEW_MISMATCH_GUARD, pattern, event);
    clew_tree_builder_add(machine->builder, instruction->kind, state->parent, event);
    if (instruction->labels)
        clew_trail_bind_labels(machine, state, instruction->labels, event);
    if (machine->program->jumps) {
        clew_bits_set(machine->taken, event);
        clew_views_remove(machine->views, event);
        state->trace ^= clew_hash_mix(0, event);
    }
    state->position = after;
    state->previous = event;
    state->arrived = state->empty_loop = 0;
    state->n_taken++;
    machine->reach = MAX(machine->reach, state->n_taken);
    state->pc++;
    return TRUE;
}

gboolean clew_eval_count(ClewEval *eval, const ClewExpr *expr, guint32 *count, GError **error) {
    ClewValue value;
    gint64 whole;
    if (!clew_eval_one(eval, expr, clew_nil(), &value, error))
        return FALSE;
    if (clew_value_to_int(value, &whole) && whole >= 0 && whole <= CLEW_MAX_REPEAT) {
        *count = (guint32)whole;
        return TRUE;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    clew_value_append_briefly(text, value, 40);
    return clew_fail_at(error, expr->span, CLEW_ERROR_SCRIPT,
                        "a repeat count is a whole number from 0 to the limit of %d, not %s",
                        CLEW_MAX_REPEAT, text->str);
}

void clew_machine_stand_on(ClewMachine *machine, guint32 pid) {
    clew_eval_set_place(machine->views->eval,
                        (ClewChainPlace){pid, machine->program->labels, machine->labelled});
}

static gboolean begin_count(ClewMachine *machine, State *state, const ClewExpr *expr) {
    guint32 *known = clew_views_recall_count(machine->views, expr, state->pid);
    guint32 count = known ? *known : CLEW_NONE;
    clew_machine_stand_on(machine, state->pid);
    if (count == CLEW_NONE && !clew_eval_count(machine->views->eval, expr, &count, &machine->error))
        return FALSE;
    if (known)
        *known = count;
    clew_trail_push_frame(machine, state, (ClewTrailFrame){.count = count}, count);
    state->pc++;
    return TRUE;
}

static void count_down(ClewMachine *machine, State *state, guint32 exit) {
    ClewTrailFrame frame = clew_trail_pop_frame(machine, state);
    state->pc = frame.count == 0 ? exit : state->pc + 1;
    if (frame.count-- > 0)
        clew_trail_push_frame(machine, state, frame, frame.count);
}

static gboolean move_to_read(ClewMachine *machine, State *state, ClewEvent read) {
    machine->left_home = TRUE;
    if (!clew_skip_set_has(&machine->views->whole->visible, read))
        return clew_machine_mismatch(machine, state, CLEW_MISMATCH_READ_UNAVAILABLE, NULL, read);
    state->pid = clew_history_pid(machine->history, read);
    state->position = read;
    state->arrived = TRUE;
    return TRUE;
}

static void return_to(State *state, const ClewTrailFrame *frame) {
    state->pid = frame->pid;
    state->position = frame->position;
    state->arrived = frame->arrived;
}

/* Begins the branch at `frame.count` or the first after it, or else leaves the multicast. */
static gboolean begin_branch(ClewMachine *machine, State *state, ClewTrailFrame frame) {
    const ClewHistory *history = machine->history;
    const ClewInstance *instance = clew_history_instance(history, frame.position - 1);
    if (frame.count < instance->end && history->members[frame.count] == instance->root)
        frame.count++;
    return_to(state, &frame);
    if (frame.count == instance->end)
        return TRUE;
    clew_trail_push_sealed_frame(machine, state, frame);
    state->pc = frame.pc;
    return move_to_read(machine, state, history->members[frame.count]);
}

static gboolean follow(ClewMachine *machine, State *state) {
    const ClewHistory *history = machine->history;
    ClewEvent sent = state->position - 1;
    gboolean just_taken = !state->arrived && state->position > history->first[state->pid] &&
                          clew_bits_get(machine->taken, sent);
    ClewType type = just_taken ? clew_history_type(history, sent) : CLEW_N_TYPES;
    if (type != CLEW_WRITE && type != CLEW_MULTICAST)
        return clew_machine_mismatch(machine, state, CLEW_MISMATCH_NO_MESSAGE, NULL, CLEW_NONE);
    if (!clew_history_has_partner(history, sent))
        return clew_machine_mismatch(machine, state, CLEW_MISMATCH_NEVER_READ, NULL, sent);
    state->pc++;
    if (type == CLEW_MULTICAST)
        return begin_branch(machine, state,
                            (ClewTrailFrame){.count = clew_history_instance(history, sent)->first,
                                             .pc = state->pc,
                                             .pid = state->pid,
                                             .position = state->position});
    clew_trail_push_frame(machine, state, (ClewTrailFrame){.count = CLEW_NONE}, CLEW_NONE);
    return move_to_read(machine, state, history->link[sent]);
}

static gboolean end_follow(ClewMachine *machine, State *state) {
    state->pc++;
    if (clew_trail_top_frame(machine, state)->count == CLEW_NONE) {
        clew_trail_pop_frame(machine, state);
        return TRUE;
    }
    ClewTrailFrame branch = clew_trail_pop_sealed_frame(machine, state);
    branch.count++;
    return begin_branch(machine, state, branch);
}

static void mark(ClewMachine *machine, State *state) {
    clew_trail_push_sealed_frame(machine, state,
                                 (ClewTrailFrame){.pid = state->pid,
                                                  .position = state->position,
                                                  .arrived = state->arrived});
}

static gboolean go_round(State *state, const ClewInstruction *instruction) {
    gboolean enters = instruction->opcode == CLEW_DO_ENTER_LOOP;
    if (instruction->loop == 1) {
        state->loop_entry = enters ? state->pc : state->loop_entry;
        state->rounds = enters ? 0 : state->rounds + 1;
    }
    state->pc = instruction->target;
    return enters || state->empty_loop != instruction->loop;
}

static gboolean step(ClewMachine *machine, State *state, const ClewInstruction *instruction) {
    ClewTrailFrame marked;
    switch (instruction->opcode) {
    case CLEW_DO_TAKE:
        return take(machine, state, instruction);
    case CLEW_DO_SPLIT:
        return clew_trail_split(machine, state, instruction);
    case CLEW_DO_JUMP:
        state->pc = instruction->target;
        return TRUE;
    case CLEW_DO_ENTER_LOOP:
    case CLEW_DO_END_ROUND:
        return go_round(state, instruction);
    case CLEW_DO_BEGIN_COUNT:
        return begin_count(machine, state, instruction->pattern->expr);
    case CLEW_DO_COUNT_DOWN:
        count_down(machine, state, instruction->target);
        return TRUE;
    case CLEW_DO_FOLLOW:
        return follow(machine, state);
    case CLEW_DO_END_FOLLOW:
        return end_follow(machine, state);
    case CLEW_DO_SHUFFLE:
        return clew_machine_shuffle(machine, state);
    case CLEW_DO_OPEN:
        state->parent =
            clew_tree_builder_add(machine->builder, instruction->kind, state->parent, CLEW_NONE);
        break;
    case CLEW_DO_CLOSE:
        state->parent = machine->builder->tree->parent[state->parent];
        break;
    case CLEW_DO_BEGIN_ROUND:
        state->empty_loop = instruction->loop;
        break;
    case CLEW_DO_MARK:
        mark(machine, state);
        break;
    case CLEW_DO_RETURN:
        marked = clew_trail_pop_sealed_frame(machine, state);
        return_to(state, &marked);
        break;
    default: /* an operand's end with events left over */
        return FALSE;
    }
    state->pc++;
    return TRUE;
}

static gboolean search(ClewMachine *machine, State *state) {
    for (;;) {
        const ClewInstruction *instruction = clew_program_at(machine->program, state->pc);
        if (instruction->opcode == CLEW_DO_ACCEPT &&
            (!machine->tape || state->n_taken == machine->tape->n_taken_at_end))
            return TRUE;
        if (++machine->steps >= machine->next_check && !clew_machine_spend(machine, 0))
            return FALSE;
        if (!step(machine, state, instruction) && !clew_trail_backtrack(machine, state))
            return FALSE;
    }
}

gboolean clew_machine_run_operand(ClewMachine *machine, State *state, guint32 pc,
                                  const GArray *events) {
    const ClewTape *outer_tape = machine->tape;
    guint outer_floor = machine->floor;
    ClewTape tape = {events, state->n_taken + events->len};
    machine->tape = &tape;
    machine->floor = machine->choices->len;
    State inner = *state;
    inner.pc = pc;
    inner.position = 0;
    inner.arrived = FALSE;
    clew_trail_push_sealed_frame(machine, &inner, (ClewTrailFrame){0});
    gboolean matched = search(machine, &inner);
    if (matched) {
        clew_trail_pop_sealed_frame(machine, &inner);
        state->n_taken = inner.n_taken;
        state->trace = inner.trace;
    }
    machine->tape = outer_tape;
    machine->floor = outer_floor;
    return matched;
}

static void reset(ClewMachine *machine, const ClewProgram *program, guint32 pid) {
    machine->program = program;
    machine->mismatch.kind = CLEW_MISMATCH_NONE;
    machine->mismatch.n_taken = 0;
    machine->left_home = FALSE;
    machine->steps = 0;
    machine->next_check = STEPS_PER_CHECK;
    machine->reach = machine->history->first[pid + 1] - machine->history->first[pid];
    clew_trail_reset(machine);
    for (guint i = 0; i < program->labels->len; i++)
        machine->labelled[i] = CLEW_NONE;
    clew_machine_stand_on(machine, pid);
}

gboolean clew_machine_run(ClewMachine *machine, const ClewProgram *program, guint32 pid,
                          guint32 parent, ClewChainOutcome *outcome, GError **error) {
    reset(machine, program, pid);
    guint32 first_node = machine->builder->tree->n_nodes;
    State state = {.pid = pid,
                   .position = machine->views->fronts[pid],
                   .previous = CLEW_NONE,
                   .frame = CLEW_NONE,
                   .loop_entry = CLEW_NONE,
                   .parent = parent};
    gboolean matched = search(machine, &state);
    clew_trail_release_events(machine, first_node);
    if (!matched)
        machine->builder->tree->n_nodes = first_node;
    *outcome = (ClewChainOutcome){matched, machine->left_home, matched ? state.n_taken : 0,
                                  &machine->mismatch};
    if (!machine->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&machine->error));
    return FALSE;
}
