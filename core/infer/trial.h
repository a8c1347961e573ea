/* Tries one round of a phase on all its ranks. */
#pragma once

#include "infer/compare.h"

typedef struct {
    ClewExpecter *expecter;
    ClewEvent *at;     /* by rank: its next event */
    gboolean *is_lost; /* by rank: it is no longer followed */
    /* The round of the modelled run that is due, while both runs take the same path. */
    guint32 round;
    GPtrArray *ranks; /* by phase, once known: those that take part */
    GArray *list;
    guint32 n_rounds[CLEW_MOST_LETTERS]; /* by phase, so far */
    guint64
        is_proven; /* by phase: it is uniform, and a round of the model's own run had no lapse */
    ClewRoundFacts facts; /* of the round on trial */
} ClewFront;

typedef struct {
    ClewShare share;
    gboolean is_lost;
    gboolean is_odd; /* the phase's pattern would not take these events */
} ClewTaking;

typedef struct {
    guint32 letter;
    GArray *takings;
    GArray *lapses;
    guint64 n_taken;
    guint32 n_voters;
    guint32 n_ended;   /* of the voters, those that had no event or call left */
    guint32 n_misfits; /* those that do not go on as expected */
    guint32 n_foreign; /* those whose next event is on a line of another phase */
    double agreement;  /* from 0 to `n_voters` */
} ClewTrial;

void clew_front_init(ClewFront *front, ClewExpecter *expecter);
void clew_front_clear(ClewFront *front);

void clew_trial_init(ClewTrial *trial);
void clew_trial_clear(ClewTrial *trial);

/* With `is_strict` it gives up at the first misfit. The front does not move. */
void clew_trial_run(ClewTrial *trial, ClewFront *front, guint32 letter, gboolean is_strict);

/* Whether the rank has no event left, and is in no call that could be one. */
gboolean clew_front_has_ended(const ClewFront *front, guint32 pid);

/* Whether the trace has no more of a rank that went on. It has no vote then. */
gboolean clew_front_has_run_out(const ClewFront *front, guint32 pid);
