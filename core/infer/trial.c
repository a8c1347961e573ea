#include "infer/trial.h"

#include <string.h>

/* An event with a wrong peer, tag or size speaks for a phase this much as a right one. */
#define WORTH_OF_SIMILAR 0.6

static void free_ranks(gpointer ranks) {
    if (ranks)
        g_array_unref(ranks);
}

void clew_front_init(ClewFront *front, ClewExpecter *expecter) {
    const ClewHistory *history = expecter->history;
    *front = (ClewFront){expecter,
                         g_memdup2(history->first, (history->n_procs + 1) * sizeof(ClewEvent)),
                         g_new0(gboolean, history->n_procs + 1),
                         0,
                         g_ptr_array_new_with_free_func(free_ranks),
                         g_array_new(FALSE, FALSE, sizeof(ClewExpected))};
    g_ptr_array_set_size(front->ranks, (gint)expecter->model->phases->len);
}

void clew_front_clear(ClewFront *front) {
    g_free(front->at);
    g_free(front->is_lost);
    g_ptr_array_unref(front->ranks);
    g_array_unref(front->list);
}

gboolean clew_front_has_ended(const ClewFront *front, guint32 pid) {
    const ClewHistory *history = front->expecter->history;
    return front->at[pid] == history->first[pid + 1] &&
           clew_blocking_call(history, pid) == CLEW_NONE;
}

gboolean clew_front_has_run_out(const ClewFront *front, guint32 pid) {
    const ClewHistory *history = front->expecter->history;
    return front->at[pid] == history->first[pid + 1] && clew_rank_is_truncated(history, pid);
}

static const ClewHabit *habit_of(const ClewFront *front, const ClewPhase *phase, guint32 pid) {
    for (guint i = 0; i < phase->habits->len; i++) {
        const ClewHabit *habit = phase->habits->pdata[i];
        if (clew_rank_rule_has(&habit->ranks, pid, front->expecter->history->n_procs))
            return habit;
    }
    return NULL;
}

static const GArray *ranks_of(ClewFront *front, guint32 letter) {
    const ClewPhase *phase = clew_model_phase(front->expecter->model, letter);
    if (front->ranks->pdata[letter])
        return front->ranks->pdata[letter];
    GArray *ranks = front->ranks->pdata[letter] = clew_ids_new();
    for (guint32 pid = 0; pid < front->expecter->history->n_procs; pid++)
        if (phase->habits ? habit_of(front, phase, pid) != NULL
                          : clew_expect_by_rule(front->expecter, letter, pid)->len > 0)
            clew_ids_add(ranks, pid);
    return ranks;
}

static void compare_with(ClewReading *reading, GArray *list) {
    clew_compare_list(reading, &g_array_index(list, ClewExpected, 0), list->len);
}

/* Until its first race, a rank does the same in every run. Returns whether it departs by then. */
static gboolean departs_before_races(ClewFront *front, ClewReading *reading, ClewShare example) {
    const ClewCensus *census = front->expecter->model->census;
    guint n_before = reading->lapses->len;
    for (ClewEvent event = example.start; event < example.end; event++)
        if (clew_sort_of(census, event)->deed.type == CLEW_READ)
            example.end = event;
    clew_expect_by_example(front->expecter, reading->phase, &example, front->list);
    ClewReading copy = *reading;
    compare_with(&copy, front->list);
    if (reading->lapses->len == n_before)
        return FALSE;
    ClewLapse *lapse = &g_array_index(reading->lapses, ClewLapse, n_before);
    lapse->own_round = lapse->position - reading->start -
                       (lapse->kind == CLEW_DEPARTURE_EXTRA && lapse->position > reading->start);
    g_array_set_size(reading->lapses, n_before + 1);
    *reading = copy;
    reading->is_lost = TRUE;
    return TRUE;
}

/* Once a round of a uniform phase has passed, the same channels will pass again. */
static gboolean passes_again(const ClewFront *front, ClewReading *reading, guint32 letter) {
    const ClewModel *model = front->expecter->model;
    guint32 typical =
        front->is_proven >> letter & 1 ? reading->phase->typical[reading->pid] : CLEW_NONE;
    if (typical == CLEW_NONE || front->round >= model->string->len)
        return FALSE;
    const ClewShare *share = clew_share_at(&model->rounds, typical);
    const guint32 *channels = model->census->channel_of;
    guint32 length = clew_share_length(share);
    if (reading->at + length > model->history->n_events ||
        memcmp(channels + reading->at, channels + share->start, length * sizeof *channels) != 0)
        return FALSE;
    reading->at += length;
    reading->n_matched = length;
    return TRUE;
}

/* `example` is the rank's share of the round that is due, or NULL. */
static void read_rank(ClewFront *front, ClewReading *reading, guint32 letter,
                      const ClewShare *example) {
    ClewExpecter *expecter = front->expecter;
    const ClewPhase *phase = reading->phase;
    const ClewHabit *habit = phase->habits ? habit_of(front, phase, reading->pid) : NULL;
    if (example && expecter->is_own && example->start == reading->at &&
        !(habit && phase->is_racy &&
          (!phase->keeps_habits || clew_rank_is_unfinished(expecter->history, reading->pid)))) {
        reading->at = example->end;
        reading->n_matched = clew_share_length(example);
    } else if (example && !expecter->is_own && phase->is_repeatable) {
        clew_expect_by_example(expecter, phase, example, front->list);
        compare_with(reading, front->list);
    } else if (habit) {
        if (!example || expecter->is_own || !departs_before_races(front, reading, *example))
            clew_compare_habit(reading, habit);
    } else if (!passes_again(front, reading, letter)) {
        reading->round = &front->facts;
        compare_with(reading, clew_expect_by_rule(expecter, letter, reading->pid));
    }
}

static void try_rank(ClewTrial *trial, ClewFront *front, guint32 pid, const ClewShare *example) {
    ClewExpecter *expecter = front->expecter;
    ClewReading reading = {expecter,
                           clew_model_phase(expecter->model, trial->letter),
                           pid,
                           front->at[pid],
                           front->at[pid],
                           trial->lapses};
    guint n_before = trial->lapses->len;
    if (front->is_lost[pid] || clew_front_has_run_out(front, pid))
        return;
    read_rank(front, &reading, trial->letter, example);
    /* No pattern takes a share that the end of the trace has cut short. */
    ClewTaking taking = {{pid, reading.start, reading.at},
                         reading.is_lost,
                         reading.is_broken_off || (reading.is_lost && !reading.phase->habits)};
    for (guint i = n_before; i < trial->lapses->len; i++) {
        ClewDepartureKind kind = g_array_index(trial->lapses, ClewLapse, i).kind;
        taking.is_odd |=
            kind != CLEW_DEPARTURE_SIZE && kind != CLEW_DEPARTURE_COMM &&
            kind != CLEW_DEPARTURE_REDUCTION &&
            (kind != CLEW_DEPARTURE_BLOCKED || !reading.phase->habits || reading.is_broken_off);
    }
    if (reading.at == reading.start && trial->lapses->len == n_before)
        return;
    guint32 n_events = reading.n_matched + reading.n_similar + reading.n_different;
    gboolean has_ended = reading.at == reading.start && clew_front_has_ended(front, pid);
    g_array_append_val(trial->takings, taking);
    trial->n_taken += reading.at - reading.start;
    trial->n_voters++;
    trial->n_ended += has_ended ? 1 : 0;
    trial->n_misfits += has_ended || reading.n_matched < n_events;
    trial->agreement +=
        (reading.n_matched + WORTH_OF_SIMILAR * reading.n_similar) / MAX(n_events, 1);
    trial->n_foreign +=
        reading.at > reading.start &&
        clew_site_is_foreign(expecter, reading.phase,
                             clew_history_quark(expecter->history, CLEW_FIELD_SITE, reading.start));
}

/* A run is held to its own rules, and another run to the very events of the modelled one. */
static gboolean follows_example(const ClewFront *front, guint32 letter) {
    const ClewExpecter *expecter = front->expecter;
    const ClewModel *model = expecter->model;
    const ClewPhase *phase = clew_model_phase(model, letter);
    if (!expecter->has_same_ranks || front->round >= model->string->len ||
        clew_ids_get(model->string, front->round) != letter)
        return FALSE;
    return expecter->is_own ? !phase->is_steady : phase->habits || phase->is_repeatable;
}

static void try_all_ranks(ClewTrial *trial, ClewFront *front, gboolean is_strict) {
    const GArray *ranks = ranks_of(front, trial->letter);
    for (guint i = 0; i < ranks->len && !(is_strict && trial->n_misfits); i++)
        try_rank(trial, front, clew_ids_get(ranks, i), NULL);
}

static void try_example(ClewTrial *trial, ClewFront *front, gboolean is_strict) {
    const ClewModel *model = front->expecter->model;
    const ClewPhase *phase = clew_model_phase(model, trial->letter);
    const ClewRound *round = clew_round_at(&model->rounds, front->round);
    /* A worker that got no work in one run may get some in the next. */
    gboolean may_have_others = phase->habits && phase->is_racy;
    g_autofree guint64 *tried = may_have_others ? clew_bits_new(model->history->n_procs) : NULL;
    for (guint32 i = round->first; i < round->end && !(is_strict && trial->n_misfits); i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        try_rank(trial, front, share->pid, share);
        if (tried)
            clew_bits_set(tried, share->pid);
    }
    const GArray *ranks = tried && !front->expecter->is_own ? ranks_of(front, trial->letter) : NULL;
    for (guint i = 0; ranks && i < ranks->len; i++)
        if (!clew_bits_get(tried, clew_ids_get(ranks, i)))
            try_rank(trial, front, clew_ids_get(ranks, i), NULL);
}

static void reset(ClewTrial *trial, guint32 letter) {
    *trial = (ClewTrial){letter, g_array_set_size(trial->takings, 0),
                         g_array_set_size(trial->lapses, 0)};
}

void clew_trial_run(ClewTrial *trial, ClewFront *front, guint32 letter, gboolean is_strict) {
    ClewRoundFacts *facts = &front->facts;
    guint n_terms = clew_model_phase(front->expecter->model, letter)->terms->len;
    facts->number = front->n_rounds[letter];
    facts->has_voted = FALSE;
    memset(facts->sizes, 0, n_terms * sizeof *facts->sizes);
    memset(facts->n_votes, 0, n_terms * sizeof *facts->n_votes);
    reset(trial, letter);
    if (follows_example(front, letter))
        try_example(trial, front, is_strict);
    else
        try_all_ranks(trial, front, is_strict);
    for (guint i = 0; i < n_terms; i++)
        facts->has_voted |= facts->sizes[i].lead < facts->n_votes[i];
    if (facts->has_voted) {
        reset(trial, letter);
        try_all_ranks(trial, front, is_strict);
    }
}

void clew_trial_init(ClewTrial *trial) {
    *trial = (ClewTrial){.takings = g_array_new(FALSE, FALSE, sizeof(ClewTaking)),
                         .lapses = g_array_new(FALSE, FALSE, sizeof(ClewLapse))};
}

void clew_trial_clear(ClewTrial *trial) {
    g_clear_pointer(&trial->takings, g_array_unref);
    g_clear_pointer(&trial->lapses, g_array_unref);
}
