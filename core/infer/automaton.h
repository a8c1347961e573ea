/* A form as an automaton. Its states are the places of the form's letters, and a start. */
#pragma once

#include "infer/form.h"

enum { CLEW_START = CLEW_MOST_LETTERS, CLEW_DEEPEST_LOOP = 4 };

/* A state, and the round that each loop around it is in. */
typedef struct {
    guint32 state;
    guint32 rounds[CLEW_DEEPEST_LOOP];
} ClewSpot;

typedef struct {
    guint32 letter;
    guint32 depth;         /* of loops, up to CLEW_DEEPEST_LOOP */
    const ClewForm *outer; /* the outermost loop, or NULL */
    guint32 head;          /* the first state of that loop */
    guint64 next;
    guint8 n_kept[CLEW_START]; /* by next state: how many loops go on */
    guint64 repeats;           /* the next states at which the last of those begins a round */
} ClewAutomatonState;

typedef struct {
    guint32 n_states;
    guint64 ends;
    ClewAutomatonState states[CLEW_START + 1];
} ClewAutomaton;

/* NULL if the form has more than CLEW_MOST_LETTERS letters. g_free() it. */
ClewAutomaton *clew_automaton_new(const ClewForm *form, gboolean loops_may_be_empty);

/* The states that can follow any of these. */
guint64 clew_automaton_next(const ClewAutomaton *automaton, guint64 states);
ClewSpot clew_automaton_move(const ClewAutomaton *automaton, ClewSpot from, guint32 to);

/* The states that a string leads to from the start. It is accepted if one of them is an end. */
guint64 clew_automaton_run(const ClewAutomaton *automaton, ClewLetters string);

static inline guint64 clew_bit(guint32 i) {
    return (guint64)1 << i;
}
