/* Glushkov's construction. */
#include "infer/automaton.h"

typedef struct {
    guint64 first;
    guint64 last;
    gboolean may_be_empty;
} Ends;

typedef struct {
    ClewAutomaton *automaton;
    gboolean loops_may_be_empty;
} Builder;

/* The first link between two states stays, so that an inner loop goes on before an outer one. */
static void link_states(ClewAutomaton *automaton, guint64 from, guint64 to, guint32 depth,
                        gboolean repeats) {
    for (; from; from &= from - 1) {
        ClewAutomatonState *state = &automaton->states[clew_lowest_bit(from)];
        for (guint64 added = to & ~state->next; added; added &= added - 1)
            state->n_kept[clew_lowest_bit(added)] = (guint8)MIN(depth, CLEW_DEEPEST_LOOP);
        state->repeats |= repeats && depth <= CLEW_DEEPEST_LOOP ? to & ~state->next : 0;
        state->next |= to;
    }
}

/* `around` describes the loops around the form. */
static Ends add_form(Builder *builder, const ClewForm *form, ClewAutomatonState around) {
    ClewAutomaton *automaton = builder->automaton;
    if (form->kind == CLEW_FORM_LETTER) {
        guint32 state = automaton->n_states++;
        around.letter = form->letter;
        around.depth = MIN(around.depth, CLEW_DEEPEST_LOOP);
        automaton->states[state] = around;
        return (Ends){clew_bit(state), clew_bit(state), FALSE};
    }
    gboolean is_loop = form->kind == CLEW_FORM_LOOP || form->kind == CLEW_FORM_MIX;
    if (is_loop && around.depth++ == 0) {
        around.outer = form;
        around.head = automaton->n_states;
    }
    Ends ends = {.may_be_empty = form->kind != CLEW_FORM_MIX};
    for (guint i = 0; i < form->parts->len; i++) {
        Ends part = add_form(builder, clew_form_part(form, i), around);
        if (form->kind == CLEW_FORM_MIX) {
            ends = (Ends){ends.first | part.first, ends.last | part.last, FALSE};
            continue;
        }
        link_states(automaton, ends.last, part.first, around.depth, FALSE);
        ends = (Ends){ends.first | (ends.may_be_empty ? part.first : 0),
                      part.last | (part.may_be_empty ? ends.last : 0),
                      ends.may_be_empty && part.may_be_empty};
    }
    if (is_loop)
        link_states(automaton, ends.last, ends.first, around.depth, TRUE);
    ends.may_be_empty |= is_loop ? builder->loops_may_be_empty : form->kind == CLEW_FORM_OPTION;
    return ends;
}

ClewAutomaton *clew_automaton_new(const ClewForm *form, gboolean loops_may_be_empty) {
    if (clew_form_count_letters(form) > CLEW_MOST_LETTERS)
        return NULL;
    Builder builder = {g_new0(ClewAutomaton, 1), loops_may_be_empty};
    Ends ends = add_form(&builder, form, (ClewAutomatonState){0});
    link_states(builder.automaton, clew_bit(CLEW_START), ends.first, 0, FALSE);
    builder.automaton->ends = ends.last | (ends.may_be_empty ? clew_bit(CLEW_START) : 0);
    return builder.automaton;
}

guint64 clew_automaton_next(const ClewAutomaton *automaton, guint64 states) {
    guint64 next = 0;
    for (; states; states &= states - 1)
        next |= automaton->states[clew_lowest_bit(states)].next;
    return next;
}

ClewSpot clew_automaton_move(const ClewAutomaton *automaton, ClewSpot from, guint32 to) {
    const ClewAutomatonState *state = &automaton->states[from.state];
    ClewSpot spot = {to};
    for (guint i = 0; i < state->n_kept[to]; i++)
        spot.rounds[i] = from.rounds[i] + (i + 1 == state->n_kept[to] && state->repeats >> to & 1);
    return spot;
}

guint64 clew_automaton_run(const ClewAutomaton *automaton, ClewLetters string) {
    guint64 with_letter[CLEW_MOST_LETTERS] = {0};
    for (guint32 state = 0; state < automaton->n_states; state++)
        with_letter[automaton->states[state].letter] |= clew_bit(state);
    guint64 states = clew_bit(CLEW_START);
    for (guint32 i = 0; i < string.length && states; i++)
        states = clew_automaton_next(automaton, states) & with_letter[string.letters[i]];
    return states;
}
