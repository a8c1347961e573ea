#include "infer/walk.h"

#include "infer/dismissal.h"
#include "infer/dissent.h"
#include "infer/extras.h"
#include "infer/skipped-peer.h"
#include "infer/trial.h"
#include "infer/truncation.h"
#include "infer/verbatim.h"

/* A trial's score is the share of its ranks that go on as expected, but for these. */
#define PERFECT_SCORE 2.0
#define SCORE_OF_DUE_ROUND 0.99 /* beats all but a perfect trial */
#define CONVINCING_SCORE 0.9    /* goes on even if as many ranks have ended */
#define COST_OF_FOREIGN_SITES 0.1

/* Of those that suit a run equally well: the ways to order three axes. */
enum { MOST_GRIDS = 6 };

enum { MOST_LAPSES_OF_RANK = 8, MOST_ODD_SHARES = 256, EVENTS_PER_PROGRESS_STEP = 1 << 17 };

/* When and where a round took place. */
typedef struct {
    ClewSpot spot;
    guint32 step;
    guint32 overall;
} Moment;

typedef struct {
    Moment last; /* its last round */
    guint32 n_lapses;
    guint32 lapses[MOST_LAPSES_OF_RANK];
} Rank;

typedef struct {
    ClewWalk *walk;
    const ClewAutomaton *automaton;
    const ClewForm *main_loop;
    ClewFront front;
    ClewExtras extras;
    Rank *ranks;
    guint64 *dissenters;
    /* The model may leave it open for a while which of several states the run is in. */
    guint64 states;
    ClewSpot spots[CLEW_START + 1];
    guint32 n_visits[CLEW_START + 1];
    Moment now;
    guint64 n_taken;
    ClewTrial best;
    ClewTrial other;
} Walker;

static void walker_clear(Walker *walker) {
    clew_front_clear(&walker->front);
    clew_extras_clear(&walker->extras);
    clew_trial_clear(&walker->best);
    clew_trial_clear(&walker->other);
    g_free(walker->ranks);
    g_free(walker->dissenters);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walker, walker_clear)

static gboolean is_repeat(const ClewHistory *history, const ClewLapse *a, const ClewLapse *b) {
    return a->kind == b->kind && a->spot.state == b->spot.state &&
           a->expected.term == b->expected.term && a->expected.deed.peer == b->expected.deed.peer &&
           a->found != CLEW_NONE && b->found != CLEW_NONE &&
           clew_deed_of(history, a->found).peer == clew_deed_of(history, b->found).peer;
}

static void place_in_time(ClewLapse *lapse, const Moment *moment) {
    lapse->spot = moment->spot;
    lapse->step = moment->step;
    lapse->overall = moment->overall;
}

/* A free phase has no rounds that the ranks share. */
static void place_sought(Walker *walker, const ClewShare *share) {
    ClewLapse *sought = &walker->walk->sought[share->pid];
    if (sought->position >= share->start && sought->position < share->end &&
        !clew_model_phase(walker->walk->model, walker->best.letter)->habits)
        place_in_time(sought, &walker->now);
}

static void record(Walker *walker, ClewLapse lapse) {
    GArray *lapses = walker->walk->lapses;
    Rank *rank = &walker->ranks[lapse.pid];
    place_in_time(&lapse, lapse.repeats_last ? &rank->last : &walker->now);
    for (guint i = 0; i < rank->n_lapses; i++) {
        ClewLapse *earlier = &g_array_index(lapses, ClewLapse, rank->lapses[i]);
        if (is_repeat(walker->walk->history, earlier, &lapse)) {
            earlier->n_repeats++;
            return;
        }
    }
    if (rank->n_lapses == MOST_LAPSES_OF_RANK) {
        walker->front.is_lost[lapse.pid] = TRUE;
        return;
    }
    rank->lapses[rank->n_lapses++] = lapses->len;
    g_array_append_val(lapses, lapse);
}

/* The first of a kind keeps its own entry, and the second stands for all the rest. */
static void record_odd(ClewWalk *walk, guint32 letter, ClewShare share) {
    ClewOddShare added = {letter, share, 1};
    guint n_alike = 0;
    for (guint i = 0; i < walk->odd_shares->len; i++) {
        ClewOddShare *odd = &g_array_index(walk->odd_shares, ClewOddShare, i);
        if (clew_odd_shares_are_alike(odd, &added) && ++n_alike == 2) {
            odd->count++;
            return;
        }
    }
    if (walk->odd_shares->len < MOST_ODD_SHARES)
        g_array_append_val(walk->odd_shares, added);
}

/* Returns the round of the inner loop that the state is in or follows, counted through all the
 * rounds of the outer one; or CLEW_NONE. */
static guint32 visit(Walker *walker, guint32 state) {
    const ClewAutomatonState *states = walker->automaton->states;
    guint32 inner = states[state].depth == 1 ? states[state].head : state;
    walker->n_visits[state]++;
    return states[inner].depth > 1 ? walker->n_visits[inner] - 1 : CLEW_NONE;
}

static void move_states(Walker *walker, guint64 letters) {
    const ClewAutomaton *automaton = walker->automaton;
    ClewSpot spots[CLEW_START];
    guint64 reached = 0;
    guint32 leading = CLEW_NONE;
    for (guint64 from = walker->states; from; from &= from - 1) {
        const ClewSpot *spot = &walker->spots[clew_lowest_bit(from)];
        for (guint64 to = automaton->states[spot->state].next & ~reached; to; to &= to - 1) {
            guint32 state = clew_lowest_bit(to);
            if (!(letters >> automaton->states[state].letter & 1))
                continue;
            spots[state] = clew_automaton_move(automaton, *spot, state);
            reached |= clew_bit(state);
            if (automaton->states[state].letter == walker->best.letter)
                leading = MIN(leading, state);
        }
    }
    for (walker->states = reached; reached; reached &= reached - 1)
        walker->spots[clew_lowest_bit(reached)] = spots[clew_lowest_bit(reached)];
    walker->now = (Moment){walker->spots[leading], walker->now.step + 1, visit(walker, leading)};
    if (automaton->states[leading].outer && automaton->states[leading].outer == walker->main_loop)
        walker->walk->n_iterations = walker->now.spot.rounds[0] + 1;
}

/* The letter of the modelled run's round that is due, or CLEW_NONE. */
static guint32 letter_due(const Walker *walker) {
    const GArray *string = walker->walk->model->string;
    return walker->front.round < string->len ? clew_ids_get(string, walker->front.round)
                                             : CLEW_NONE;
}

static void commit(Walker *walker, guint64 letters) {
    ClewWalk *walk = walker->walk;
    ClewTrial *trial = &walker->best;
    guint32 due = letter_due(walker);
    move_states(walker, letters);
    gboolean is_due = due != CLEW_NONE && letters >> due & 1;
    if (due != CLEW_NONE && !is_due) {
        walk->has_same_path = FALSE;
        walk->fork = walker->now.spot;
    }
    walker->front.round = is_due ? walker->front.round + 1 : CLEW_NONE;
    clew_report_dissenters(trial, walk->history, walker->dissenters);
    clew_report_missing_dismissals(trial, walker->front.expecter);
    for (guint i = 0; i < trial->takings->len; i++)
        clew_extras_check(&walker->extras, trial->letter,
                          &g_array_index(trial->takings, ClewTaking, i).share, trial->lapses);
    for (guint i = 0; i < trial->lapses->len; i++)
        record(walker, g_array_index(trial->lapses, ClewLapse, i));
    for (guint i = 0; i < trial->takings->len; i++) {
        const ClewTaking *taking = &g_array_index(trial->takings, ClewTaking, i);
        walker->front.at[taking->share.pid] = taking->share.end;
        walker->front.is_lost[taking->share.pid] |= taking->is_lost;
        walker->ranks[taking->share.pid].last = walker->now;
        if (walk->sought)
            place_sought(walker, &taking->share);
        if (taking->is_odd && walk->is_own && walker->now.step <= walk->model->string->len)
            record_odd(walk, trial->letter, taking->share);
    }
    walker->n_taken += trial->n_taken;
    walker->front.n_rounds[trial->letter]++;
    if (walk->is_own && is_due && trial->lapses->len == 0 &&
        clew_model_phase(walk->model, trial->letter)->is_uniform)
        walker->front.is_proven |= clew_bit(trial->letter);
}

static gboolean is_perfect(const ClewTrial *trial) {
    return trial->n_voters > 0 && trial->n_misfits == 0;
}

/* The round that is due needs only half of the ranks that can still speak. */
static double score_of(const Walker *walker, const ClewTrial *trial) {
    double score = trial->agreement / MAX(trial->n_voters, 1);
    if (trial->letter == letter_due(walker) && trial->agreement > 0 &&
        2 * trial->agreement >= trial->n_voters - trial->n_ended)
        score = MAX(score, SCORE_OF_DUE_ROUND);
    return (is_perfect(trial) ? PERFECT_SCORE : score) *
           (1 - COST_OF_FOREIGN_SITES * trial->n_foreign / MAX(trial->n_voters, 1));
}

/* Leaves the best trial in the walker, and returns its letter with those that did just as well. */
static guint64 hold_vote(Walker *walker, guint64 next) {
    guint32 due = MIN(letter_due(walker), CLEW_MOST_LETTERS);
    guint64 tried = 0;
    guint64 winners = 0;
    for (int wants_due = TRUE; wants_due >= FALSE; wants_due--) {
        for (guint64 rest = next; rest; rest &= rest - 1) {
            guint32 letter = walker->automaton->states[clew_lowest_bit(rest)].letter;
            if (tried >> letter & 1 || (letter == due) != wants_due)
                continue;
            const ClewTrial *best = &walker->best;
            ClewTrial *trial = &walker->other;
            clew_trial_run(trial, &walker->front, letter, tried && is_perfect(best));
            gboolean is_equal = tried && is_perfect(best) && is_perfect(trial) &&
                                best->n_taken == trial->n_taken &&
                                best->n_voters == trial->n_voters;
            gboolean is_better = !tried || score_of(walker, trial) > score_of(walker, best);
            winners = is_equal    ? winners | clew_bit(letter)
                      : is_better ? clew_bit(letter)
                                  : winners;
            tried |= clew_bit(letter);
            if (is_better) {
                ClewTrial spare = walker->best;
                walker->best = walker->other;
                walker->other = spare;
            }
        }
    }
    return winners;
}

static gboolean prefers_end(const Walker *walker) {
    guint32 n_live = 0;
    guint32 n_ended = 0;
    double score = score_of(walker, &walker->best);
    if (is_perfect(&walker->best) || !(walker->states & walker->automaton->ends))
        return FALSE;
    for (guint32 pid = 0; pid < walker->walk->history->n_procs; pid++) {
        if (walker->front.is_lost[pid] || clew_front_has_run_out(&walker->front, pid))
            continue;
        n_live++;
        n_ended += clew_front_has_ended(&walker->front, pid) ? 1 : 0;
    }
    return score == 0 || (score < CONVINCING_SCORE && n_ended >= score * n_live);
}

static void report_leftovers(Walker *walker) {
    const ClewWalk *walk = walker->walk;
    g_autoptr(GArray) lapses = g_array_new(FALSE, FALSE, sizeof(ClewLapse));
    /* A run's own model ends where the run comes apart, and says nothing of the rest. */
    gboolean skips_rest =
        walk->is_own && walk->model->string->len < walk->model->rounds.rounds->len;
    for (guint32 pid = 0; pid < walk->history->n_procs; pid++) {
        ClewEvent at = skips_rest ? walk->history->first[pid + 1] : walker->front.at[pid];
        if (!walker->front.is_lost[pid])
            clew_reading_report_leftover(
                &(ClewReading){walker->front.expecter, NULL, pid, at, at, lapses});
    }
    for (guint i = 0; i < lapses->len; i++)
        record(walker, g_array_index(lapses, ClewLapse, i));
}

static gboolean defies_model(const ClewWalk *walk) {
    const ClewForm *loop = clew_model_main_loop(walk->model);
    if (loop && loop->kind == CLEW_FORM_MIX)
        return TRUE;
    /* Without a lapse, a floating collective may still upset the count of rounds. */
    if (walk->lapses->len == 0 && walk->history->n_events != walk->model->history->n_events)
        return FALSE;
    return clew_has_floating_collective(walk->model->history) ||
           clew_has_floating_collective(walk->history);
}

/* Keeps only what the options asked for, and leaves the rest to a comparison event by event. */
static void redo_verbatim(ClewWalk *walk, ClewExpecter *expecter) {
    guint n_kept = 0;
    for (guint i = 0; i < walk->lapses->len; i++) {
        ClewLapse lapse = g_array_index(walk->lapses, ClewLapse, i);
        if (lapse.kind >= CLEW_DEPARTURE_WILDCARD)
            g_array_index(walk->lapses, ClewLapse, n_kept++) = lapse;
    }
    walk->is_verbatim = TRUE;
    clew_compare_verbatim(expecter, g_array_set_size(walk->lapses, n_kept));
}

static gboolean follow(ClewWalk *walk, ClewExpecter *expecter, ClewDiffOptions options,
                       const ClewProgress *progress, GError **error) {
    g_auto(Walker) walker = {walk,
                             walk->model->automaton,
                             clew_model_main_loop(walk->model),
                             .ranks = g_new0(Rank, walk->history->n_procs + 1),
                             .dissenters = clew_find_dissenters(walk->history),
                             .states = clew_bit(CLEW_START),
                             .now = {{CLEW_START}, .overall = CLEW_NONE}};
    walker.spots[CLEW_START] = walker.now.spot;
    clew_front_init(&walker.front, expecter);
    clew_trial_init(&walker.best);
    clew_trial_init(&walker.other);
    clew_extras_init(&walker.extras, walk->model, walk->history, options);
    g_array_set_size(walk->lapses, 0);
    walk->has_same_path = TRUE;
    guint64 next_report = 0;
    for (guint n_idle = 0; n_idle <= walker.automaton->n_states;) {
        guint64 winners = hold_vote(&walker, clew_automaton_next(walker.automaton, walker.states));
        if (!winners || prefers_end(&walker))
            break;
        n_idle = walker.best.n_taken > 0 ? 0 : n_idle + 1;
        commit(&walker, winners);
        if (walker.n_taken < next_report)
            continue;
        next_report = walker.n_taken + EVENTS_PER_PROGRESS_STEP;
        if (!clew_progress_step(progress, "Comparing",
                                (double)walker.n_taken / MAX(walk->history->n_events, 1), error))
            return FALSE;
    }
    report_leftovers(&walker);
    return TRUE;
}

static ClewWalk *walk_on_grid(const ClewModel *model, const ClewHistory *history,
                              const ClewGrid *grid, const ClewDiffOptions *options,
                              ClewLapse *sought, const ClewProgress *progress, GError **error) {
    g_auto(ClewExpecter) expecter;
    clew_expecter_init(&expecter, model, history, grid, !options);
    g_autoptr(ClewWalk) walk = g_new(ClewWalk, 1);
    *walk = (ClewWalk){model,
                       history,
                       !options,
                       expecter.grid,
                       g_array_new(FALSE, FALSE, sizeof(ClewLapse)),
                       g_array_new(FALSE, FALSE, sizeof(ClewOddShare)),
                       .sought = sought};
    expecter.is_learning = !expecter.has_same_ranks;
    if (expecter.is_learning && !follow(walk, &expecter, (ClewDiffOptions){0}, progress, error))
        return NULL;
    expecter.is_learning = FALSE;
    if (!follow(walk, &expecter, options ? *options : (ClewDiffOptions){0}, progress, error))
        return NULL;
    if (options && expecter.has_same_ranks && defies_model(walk))
        redo_verbatim(walk, &expecter);
    if (clew_run_is_truncated(model->history))
        clew_drop_lapses_beyond_model(walk);
    if (walk->is_own)
        clew_report_skipped_peers(walk);
    return g_steal_pointer(&walk);
}

static guint64 count_lapses(const ClewWalk *walk) {
    guint64 count = walk->lapses->len;
    for (guint i = 0; i < walk->lapses->len; i++)
        count += g_array_index(walk->lapses, ClewLapse, i).n_repeats;
    return count;
}

ClewWalk *clew_walk(const ClewModel *model, const ClewHistory *history,
                    const ClewDiffOptions *options, const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) grids = clew_list_likely_grids(model, history);
    g_autoptr(ClewWalk) best = NULL;
    for (guint i = 0; i < MIN(grids->len, MOST_GRIDS) && (!best || best->lapses->len > 0); i++) {
        g_autoptr(ClewWalk) walk = walk_on_grid(model, history, &g_array_index(grids, ClewGrid, i),
                                                options, NULL, progress, error);
        if (!walk)
            return NULL;
        if (best && count_lapses(walk) >= count_lapses(best))
            continue;
        g_clear_pointer(&best, clew_walk_free);
        best = g_steal_pointer(&walk);
    }
    return g_steal_pointer(&best);
}

ClewWalk *clew_walk_seeking(const ClewModel *model, ClewLapse *sought, const ClewProgress *progress,
                            GError **error) {
    return walk_on_grid(model, model->history, &model->grid, NULL, sought, progress, error);
}

void clew_walk_free(ClewWalk *walk) {
    g_array_unref(walk->lapses);
    g_array_unref(walk->odd_shares);
    g_free(walk);
}
