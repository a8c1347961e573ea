/* Runs a habit's automaton over a rank's events. Where no state goes on, the fault may lie a little
 * earlier, since a wrong turn can look right for a step or two. */
#include "infer/compare.h"

enum { MEMORY = 3, LOOKAHEAD = 8, MOST_REPAIRS = 8 };

typedef struct {
    guint64 states;
    ClewEvent at;
    guint32 last_source;
} Progress;

typedef struct {
    ClewReading *reading;
    const ClewHabit *habit;
    const ClewHistory *history;
    ClewEvent end;
    Progress past[MEMORY]; /* the present first */
    guint n_past;
} Runner;

static const ClewTerm *term_of(const Runner *runner, guint32 state) {
    return clew_term_at(runner->habit->terms, runner->habit->automaton->states[state].letter);
}

static ClewExpected expect(const Runner *runner, guint32 state, guint32 last_source) {
    const ClewTerm *term = term_of(runner, state);
    return clew_expect_term(runner->reading->expecter, term, runner->reading->pid,
                            term->is_answer ? last_source : CLEW_NONE);
}

/* The next states that take the event, even if its size is wrong. */
static guint64 states_after(const Runner *runner, const Progress *from, const ClewDeed *deed) {
    guint64 taking = 0;
    for (guint64 next = clew_automaton_next(runner->habit->automaton, from->states); next;
         next &= next - 1) {
        ClewExpected expected = expect(runner, clew_lowest_bit(next), from->last_source);
        ClewDepartureKind difference = clew_difference(runner->reading, &expected, deed, FALSE);
        if (difference == CLEW_NO_DIFFERENCE || difference == CLEW_DEPARTURE_SIZE)
            taking |= next & -next;
    }
    return taking;
}

static gboolean advance(const Runner *runner, Progress *progress, ClewEvent event) {
    if (event >= runner->end)
        return FALSE;
    ClewDeed deed = clew_deed_of(runner->history, event);
    guint64 states = states_after(runner, progress, &deed);
    if (states)
        *progress = (Progress){states, progress->at + 1,
                               deed.type == CLEW_READ ? deed.peer : progress->last_source};
    return states != 0;
}

/* A loop's rounds are counted by its first event, so that the loop in which a server dismisses its
 * clients goes on counting. `is_due` means that the state's event is not among those before `at`.
 */
static guint32 round_at(const Runner *runner, guint32 state, ClewEvent at, gboolean is_due) {
    const ClewAutomatonState *place = &runner->habit->automaton->states[state];
    if (!place->outer)
        return CLEW_NONE;
    const ClewDeed *head = &term_of(runner, place->head)->deed;
    guint32 count = is_due && state == place->head;
    for (ClewEvent event = runner->reading->start; event < at; event++) {
        ClewDeed deed = clew_deed_of(runner->history, event);
        count += deed.type == head->type &&
                 (head->label.kind == CLEW_NIL ||
                  clew_label_code(deed.label) == clew_label_code(head->label));
    }
    return MAX(count, 1) - 1;
}

static void report(Runner *runner, ClewDepartureKind kind, const Progress *from, guint32 state) {
    ClewExpected expected = expect(runner, state, from->last_source);
    guint32 last = clew_lowest_bit(from->states);
    runner->reading->at = from->at;
    clew_reading_report(runner->reading, kind, &expected)->own_round =
        kind == CLEW_DEPARTURE_EXTRA && last != CLEW_START
            ? round_at(runner, last, from->at, FALSE)
            : round_at(runner, state, from->at, TRUE);
}

typedef struct {
    ClewDepartureKind kind;
    Progress from;
    guint32 state; /* that was due */
    Progress after;
    gint score;
} Repair;

/* A repair is as good as the number of events that follow it, from the dead end on. */
static void consider(const Runner *runner, Repair *best, Repair repair) {
    Progress onward = repair.after;
    ClewEvent dead_end = runner->past[0].at;
    while (onward.at < dead_end + LOOKAHEAD && advance(runner, &onward, onward.at))
        continue;
    gboolean is_whole = onward.states & runner->habit->automaton->ends &&
                        (onward.at == runner->end ||
                         !clew_type_is_message(clew_history_type(runner->history, onward.at)));
    repair.score = onward.at <= dead_end ? 0 : is_whole ? LOOKAHEAD : (gint)(onward.at - dead_end);
    if (repair.score > best->score)
        *best = repair;
}

static void consider_repairs_at(const Runner *runner, Repair *best, Progress from) {
    ClewDeed found = clew_deed_of(runner->history, from.at);
    guint64 next = clew_automaton_next(runner->habit->automaton, from.states);
    Progress skipped = {from.states, from.at + 1, from.last_source};
    guint32 first = clew_lowest_bit(next ? next : from.states);
    if (!next)
        return;
    if (clew_repeats_previous(runner->history, from.at) && found.type != CLEW_READ)
        consider(runner, best, (Repair){CLEW_DEPARTURE_EXTRA, from, first, skipped});
    for (guint64 rest = next; rest; rest &= rest - 1) {
        guint32 state = clew_lowest_bit(rest);
        ClewExpected expected = expect(runner, state, from.last_source);
        ClewDepartureKind kind = clew_difference(runner->reading, &expected, &found, FALSE);
        Progress replaced = {clew_bit(state), from.at + 1,
                             found.type == CLEW_READ ? found.peer : from.last_source};
        if (kind != CLEW_NO_DIFFERENCE && kind != CLEW_DEPARTURE_OTHER)
            consider(runner, best, (Repair){kind, from, state, replaced});
    }
    for (guint64 rest = next; rest; rest &= rest - 1)
        consider(runner, best,
                 (Repair){CLEW_DEPARTURE_MISSING,
                          from,
                          clew_lowest_bit(rest),
                          {rest & -rest, from.at, from.last_source}});
    Progress swapped = from;
    if (advance(runner, &swapped, from.at + 1)) {
        guint32 state = clew_lowest_bit(swapped.states);
        if (advance(runner, &swapped, from.at))
            consider(runner, best, (Repair){CLEW_DEPARTURE_SWAPPED, from, state, swapped});
    }
    consider(runner, best, (Repair){CLEW_DEPARTURE_EXTRA, from, first, skipped});
}

/* Returns FALSE if the habit has simply come to its end. */
static gboolean get_past(Runner *runner) {
    enum { CONVINCING_EVENTS = 3 }; /* that have to match after a repair */
    const ClewAutomaton *automaton = runner->habit->automaton;
    Progress now = runner->past[0];
    Repair best = {0};
    for (guint i = 0; i < runner->n_past; i++)
        consider_repairs_at(runner, &best, runner->past[i]);
    gboolean may_end = (now.states & automaton->ends) != 0;
    if (may_end && (best.score < CONVINCING_EVENTS ||
                    !clew_type_is_message(clew_deed_of(runner->history, now.at).type)))
        return FALSE;
    if (best.score == 0) {
        report(runner, CLEW_DEPARTURE_MISSING, &now,
               clew_lowest_bit(clew_automaton_next(automaton, now.states)));
        return FALSE;
    }
    report(runner, best.kind, &best.from, best.state);
    runner->past[0] = best.after;
    runner->n_past = 1;
    runner->reading->is_lost =
        runner->reading->n_similar + runner->reading->n_different > MOST_REPAIRS;
    return !runner->reading->is_lost;
}

static void check_size(Runner *runner, const Progress *from, guint64 states) {
    ClewExpecter *expecter = runner->reading->expecter;
    ClewDeed deed = clew_deed_of(runner->history, from->at);
    for (guint64 rest = states; rest; rest &= rest - 1) {
        ClewExpected expected = expect(runner, clew_lowest_bit(rest), from->last_source);
        if (expecter->is_learning)
            clew_expecter_learn_size(expecter, expected.term, runner->reading->pid, &deed);
        if (clew_difference(runner->reading, &expected, &deed, FALSE) == CLEW_NO_DIFFERENCE)
            return;
    }
    if (runner->reading->n_similar < MOST_REPAIRS)
        report(runner, CLEW_DEPARTURE_SIZE, from, clew_lowest_bit(states));
}

static void report_end(Runner *runner) {
    const ClewAutomaton *automaton = runner->habit->automaton;
    const Progress *now = &runner->past[0];
    ClewEvent call = clew_blocking_call(runner->history, runner->reading->pid);
    guint64 next = clew_automaton_next(automaton, now->states);
    ClewDeed deed = call == CLEW_NONE ? (ClewDeed){0} : clew_deed_of(runner->history, call);
    guint64 awaited = call == CLEW_NONE ? 0 : states_after(runner, now, &deed);
    if (!awaited && now->states & automaton->ends)
        return;
    guint32 state = clew_lowest_bit(awaited ? awaited : next);
    ClewExpected expected = expect(runner, state, now->last_source);
    GArray *lapses = runner->reading->lapses;
    guint n_before = lapses->len;
    /* A receive for any tag waits for none of them in particular. */
    if (clew_count_bits(awaited) > 1)
        expected.deed.label = deed.label;
    runner->reading->is_broken_off = !(now->states & automaton->ends);
    clew_reading_report_end(runner->reading, &expected, 1);
    if (lapses->len == n_before)
        return;
    ClewLapse *lapse = &g_array_index(lapses, ClewLapse, n_before);
    lapse->own_round = round_at(runner, state, now->at, TRUE);
    lapse->dismissal = awaited & automaton->ends ? &runner->habit->dismissal : NULL;
}

void clew_compare_habit(ClewReading *reading, const ClewHabit *habit) {
    const ClewHistory *history = reading->expecter->history;
    Runner runner = {reading,
                     habit,
                     history,
                     history->first[reading->pid + 1],
                     {{clew_bit(CLEW_START), reading->at, CLEW_NONE}},
                     1};
    for (gboolean goes_on = TRUE; goes_on && runner.past[0].at < runner.end;) {
        Progress progress = runner.past[0];
        if (progress.states & habit->automaton->ends &&
            clew_site_is_foreign(reading->expecter, reading->phase,
                                 clew_history_quark(history, CLEW_FIELD_SITE, progress.at)))
            break;
        if (!advance(&runner, &progress, progress.at)) {
            goes_on = get_past(&runner);
            continue;
        }
        check_size(&runner, &runner.past[0], progress.states);
        for (guint i = MEMORY - 1; i > 0; i--)
            runner.past[i] = runner.past[i - 1];
        runner.past[0] = progress;
        runner.n_past = MIN(runner.n_past + 1, MEMORY);
        reading->n_matched++;
    }
    reading->at = runner.past[0].at;
    if (reading->at == runner.end && !reading->is_lost)
        report_end(&runner);
}
