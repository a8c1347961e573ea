/* What the machine shares with its shuffle instruction. */
#pragma once

#include "match/machine.h"
#include "match/memo.h"
#include "match/splits.h"

typedef struct {
    guint32 pc;
    guint32 pid;
    guint32 position; /* the first event that may be next; within an operand, an index of `tape` */
    ClewEvent previous;
    guint32 frame;  /* the innermost, or CLEW_NONE */
    guint32 parent; /* the open node */
    guint32 n_taken;
    guint32 loop_entry; /* of the latest repetition that lies in no other, or CLEW_NONE */
    guint32 rounds;     /* that it has completed */
    guint16 empty_loop; /* the innermost repetition whose round has taken nothing yet, or 0 */
    guint16 arrived;    /* by @: the event at `position` is next, whatever the filters say */
    guint64 trace;      /* a hash of the label bindings and, where it matters, of what is taken */
} ClewMachineState;

/* The events that one operand of a shuffle has to take, all of them. */
typedef struct {
    const GArray *events;
    guint32 n_taken_at_end;
} ClewTape;

struct ClewMachine {
    const ClewHistory *history;
    ClewViews *views;
    ClewTreeBuilder *builder;
    const ClewProgress *progress;
    const ClewProgram *program;
    const ClewTape *tape; /* or NULL */
    ClewSplitter *splitter;
    GArray *choices;
    GArray *frames;
    GArray *rebindings;
    guint floor; /* the choices below it belong to an outer run */
    guint64 *taken;
    ClewEvent labelled[CLEW_MAX_GUARD_LABELS];
    ClewMemo failures;
    ClewMismatch mismatch;
    gboolean left_home;
    guint64 steps;
    guint64 next_check;
    guint64 reach; /* how many events the search has evidently had to look at */
    guint64 serial;
    GError *error;
};

/* Returns FALSE, with `machine->error` set, at the step limit or when cancelled. */
gboolean clew_machine_spend(ClewMachine *machine, guint64 steps);

/* Also gives the position just after that event. */
ClewEvent clew_machine_next_event(const ClewMachine *machine, const ClewMachineState *state,
                                  const ClewView *view, guint32 *after);

/* Whether a mismatch here would be the one to report. */
static inline gboolean clew_machine_is_furthest(const ClewMachine *machine,
                                                const ClewMachineState *state) {
    const ClewMismatch *best = &machine->mismatch;
    return !machine->tape && (best->kind == CLEW_MISMATCH_NONE || state->n_taken > best->n_taken);
}

/* Notes why the search fails here, and returns FALSE. */
gboolean clew_machine_mismatch(ClewMachine *machine, const ClewMachineState *state,
                               ClewMismatchKind kind, const ClewPattern *expected, ClewEvent found);

/* Makes `state` the place to come back to. Takes over `splits`, which may be NULL. */
void clew_machine_push_choice(ClewMachine *machine, const ClewMachineState *state,
                              ClewSplits *splits);

/* Matches the code at `pc` against exactly these events, and keeps the first way that works. */
gboolean clew_machine_run_operand(ClewMachine *machine, ClewMachineState *state, guint32 pc,
                                  const GArray *events);

void clew_machine_stand_on(ClewMachine *machine, guint32 pid);

gboolean clew_machine_shuffle(ClewMachine *machine, ClewMachineState *state);

/* Takes over `splits` and goes on with the next of them. */
gboolean clew_machine_resume_shuffle(ClewMachine *machine, ClewMachineState *state,
                                     ClewSplits *splits);
