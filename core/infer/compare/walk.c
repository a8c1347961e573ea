#include "infer/compare/walk.h"

#include "infer/compare/evidence.h"
#include "infer/compare/reading.h"
#include "infer/model/extent.h"

#include <string.h>

/* A rank with more different lapses than that has lost its way, and is no longer followed. */
enum { MOST_LAPSES_OF_A_RANK = 8, STEPS_BETWEEN_REPORTS = 1024 };

typedef struct {
    guint32 n_ahead;
    guint32 n_lapses;
    guint32 twin_at; /* where it would be in the modelled run */
    gboolean is_lost;
} Rank;

/* One round, tried on all its ranks. */
typedef struct {
    ClewGuide guide;
    GArray *readings;
    GArray *lapses;
    guint32 n_fits; /* ranks that have events in it, all as expected */
    guint32 n_misfits;
    gboolean takes_events;
} Trial;

typedef struct {
    ClewWalk *walk;
    ClewExpecter expecter;
    guint32 *at; /* by rank */
    Rank *ranks;
    guint32 n_going; /* ranks that are followed and have events left */
    GPtrArray *next; /* the form's letters that may come next */
    gboolean may_end;
    gboolean has_left;  /* the run ends in the middle of an iteration */
    guint32 loop_exit;  /* how many steps end with the main loop's last, or 0 */
    gboolean has_raced; /* a race has shared out work, so later rounds may differ */
    ClewFlatMap known;  /* lapses, by what makes them alike */
    GArray *list;
    Trial trials[2]; /* the best so far, and the one at hand */
} Walker;

/* How many events a rank may take in a round that cannot be listed: all of the family, unless in
 * the modelled run it leaves some for a later round. */
static guint32 limit_of(const Walker *walker, ClewGuide guide, guint32 pid) {
    const ClewModel *model = walker->walk->model;
    if (!walker->expecter.has_same_ranks || guide.round != walker->walk->string->len ||
        walker->walk->fork != CLEW_NONE)
        return CLEW_NONE;
    const ClewShare *share = clew_find_share(&model->rounds, guide.round, pid);
    guint32 next =
        share ? share->end : MAX(walker->ranks[pid].twin_at, model->spelling->first[pid]);
    if (next == model->spelling->first[pid + 1] ||
        clew_family_at(model->spelling, model->kin, next) !=
            clew_round_at(&model->rounds, guide.round)->family)
        return CLEW_NONE;
    return share ? clew_share_length(share) : 0;
}

static void read_rank(Walker *walker, Trial *trial, guint32 pid, gboolean is_strict) {
    ClewReading reading = {&walker->expecter,          trial->guide, pid,          walker->at[pid],
                           walker->ranks[pid].n_ahead, walker->list, trial->lapses};
    if (walker->ranks[pid].is_lost)
        return;
    if (clew_can_list(&walker->expecter, trial->guide))
        clew_read_list(&reading, is_strict);
    else
        clew_read_loosely(&reading, limit_of(walker, trial->guide, pid));
    trial->n_fits += reading.n_edits == 0 && reading.at > walker->at[pid];
    trial->n_misfits += reading.n_edits > 0;
    trial->takes_events |= reading.at > walker->at[pid];
    g_array_append_val(trial->readings, reading);
}

static void run_trial(Walker *walker, Trial *trial, ClewGuide guide, gboolean is_strict) {
    const ClewModel *model = walker->walk->model;
    const ClewPhase *phase = clew_phase(model, clew_letter_of(model, guide.round));
    *trial =
        (Trial){guide, g_array_set_size(trial->readings, 0), g_array_set_size(trial->lapses, 0)};
    gboolean is_listed = walker->expecter.has_same_ranks &&
                         clew_can_list(&walker->expecter, guide) &&
                         ((ClewRoundPattern *)phase->patterns->pdata[0])->misfits->len == 0;
    const ClewRound *round =
        clew_round_at(&model->rounds, guide.is_exact ? guide.round : phase->typical);
    guint32 n_ranks = is_listed ? round->end - round->first : walker->walk->history->n_procs;
    if (is_listed)
        clew_expecter_vote(&walker->expecter, guide, walker->at);
    for (guint32 i = 0; i < n_ranks && !(is_strict && trial->n_misfits > 0); i++)
        read_rank(walker, trial,
                  is_listed ? clew_share_at(&model->rounds, round->first + i)->pid : i, is_strict);
}

static void add_guides(GArray *guides, const ClewModel *model, const GPtrArray *leaves) {
    for (guint i = 0; i < leaves->len; i++) {
        guint32 letter = ((const ClewForm *)leaves->pdata[i])->letter;
        guint k = 0;
        while (k < guides->len &&
               clew_letter_of(model, g_array_index(guides, ClewGuide, k).round) != letter)
            k++;
        if (k == guides->len)
            g_array_append_vals(guides, &(ClewGuide){clew_phase(model, letter)->typical}, 1);
    }
}

/* That a finished run never makes a call is no choice of path: it leaves the call out. */
static gboolean is_left_out(const Walker *walker, guint32 round) {
    const ClewModel *model = walker->walk->model;
    const ClewShare *share =
        clew_share_at(&model->rounds, clew_round_at(&model->rounds, round)->first);
    return !clew_bits_get(walker->expecter.used,
                          clew_channel_at(model->spelling, share->start)->symbol) &&
           clew_phase(model, clew_letter_of(model, round))->regularity != CLEW_IRREGULAR &&
           !clew_strings_are_open(walker->walk->history);
}

/* The modelled run's next round comes first, as long as the walk has kept to its path. */
static GArray *list_guides(const Walker *walker) {
    const ClewWalk *walk = walker->walk;
    GArray *guides = g_array_new(FALSE, FALSE, sizeof(ClewGuide));
    ClewGuide due = {walk->string->len,
                     !walker->expecter.is_own && walker->expecter.has_same_ranks};
    gboolean is_on_path = walk->fork == CLEW_NONE && due.round < walk->model->string->len;
    if (is_on_path)
        g_array_append_val(guides, due);
    if (!is_on_path || !due.is_exact || !is_left_out(walker, due.round))
        add_guides(guides, walk->model, walker->next);
    return guides;
}

static double support_of(const Trial *trial) {
    return trial->n_fits / (trial->n_fits + trial->n_misfits + 1.0);
}

/* Tries each guide, or with `is_strict` looks for one without edits. The best gets to be first. */
static gboolean try_guides(Walker *walker, const GArray *guides, gboolean is_strict) {
    Trial *trials = walker->trials;
    for (guint i = 0; i < guides->len; i++) {
        run_trial(walker, &trials[1], g_array_index(guides, ClewGuide, i), is_strict);
        gboolean is_due =
            trials[1].guide.round == walker->walk->string->len && walker->walk->fork == CLEW_NONE;
        gboolean is_perfect =
            trials[1].n_misfits == 0 && (trials[1].n_fits > 0 || (is_due && walker->n_going > 0));
        if (is_perfect || i == 0 || support_of(&trials[1]) > support_of(&trials[0])) {
            Trial best = trials[1];
            trials[1] = trials[0];
            trials[0] = best;
        }
        if (is_perfect)
            return TRUE;
    }
    return !is_strict && guides->len > 0;
}

/* Whether the modelled run has another whole iteration of its main loop to go. */
static gboolean has_iteration_left(const ClewWalk *walk) {
    const ClewForm *loop = walk->model->main_loop;
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    guint32 n_steps = 0;
    clew_form_add_leaves(loop, leaves);
    for (guint i = 0; i < leaves->len; i++)
        n_steps += ((const ClewForm *)leaves->pdata[i])->tally.n_rounds;
    return walk->string->len + n_steps / loop->tally.n_rounds <= loop->tally.onset + n_steps;
}

/* A run of another length may leave the main loop in the middle of an iteration. And what a short
 * run does once, after that loop, a longer one may do every so often within it. */
static gboolean jump_at_main_loop(Walker *walker) {
    ClewWalk *walk = walker->walk;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_autoptr(GArray) guides = g_array_new(FALSE, FALSE, sizeof(ClewGuide));
    gboolean is_within = walker->loop_exit == walk->string->len;
    if (walker->loop_exit == 0 || walker->expecter.is_own ||
        (is_within && walk->fork == CLEW_NONE && !has_iteration_left(walk)))
        return FALSE;
    if (is_within)
        walker->has_left = clew_form_add_followers(walk->model->main_loop, targets) &&
                           walker->n_going == 0 && !walker->expecter.has_symptom;
    else
        clew_form_add_firsts(walk->model->main_loop, targets);
    add_guides(guides, walk->model, targets);
    if (!try_guides(walker, guides, TRUE))
        return FALSE;
    walk->fork = MIN(walk->fork, walker->loop_exit);
    g_array_set_size(walk->string, walker->loop_exit);
    g_ptr_array_set_size(walker->next, 0);
    g_ptr_array_extend(walker->next, targets, NULL, NULL);
    return TRUE;
}

/* Past the end of a model that breaks off, what does not fit is merely unknown. */
static gboolean choose_round(Walker *walker) {
    const ClewWalk *walk = walker->walk;
    g_autoptr(GArray) guides = list_guides(walker);
    if (try_guides(walker, guides, TRUE) || jump_at_main_loop(walker))
        return TRUE;
    return !walker->has_left && try_guides(walker, guides, FALSE) &&
           (walk->model->n_whole == CLEW_NONE || walk->string->len < walk->model->string->len ||
            walker->trials[0].n_fits >= walker->trials[0].n_misfits);
}

static void lose_rank(Walker *walker, guint32 pid) {
    walker->n_going -=
        !walker->ranks[pid].is_lost && walker->at[pid] < walker->walk->spelling->first[pid + 1];
    walker->ranks[pid].is_lost = TRUE;
}

/* An extra call may stand between two steps. One that is made twice belongs to the first, and so
 * does one whose line ends the body of a loop. */
static gboolean trails_step(const ClewSpelling *spelling, const ClewLapse *lapse) {
    guint32 at = lapse->at;
    if (lapse->kind != CLEW_DEPARTURE_EXTRA || lapse->is_of_start ||
        at == spelling->first[lapse->pid])
        return FALSE;
    ClewStack path = clew_symbol_at(spelling, at)->path;
    ClewStack next = at + 1 < spelling->first[lapse->pid + 1]
                         ? clew_symbol_at(spelling, at + 1)->path
                         : CLEW_NO_STACK;
    return lapse->is_doubled ||
           (clew_compare_paths(spelling, clew_symbol_at(spelling, at - 1)->path, path) < 0 &&
            clew_compare_paths(spelling, path, next) > 0);
}

static void add_lapse(Walker *walker, ClewLapse lapse) {
    ClewWalk *walk = walker->walk;
    guint32 token = lapse.found == CLEW_NONE ? CLEW_NONE : walk->spelling->tokens[lapse.at];
    guint64 key = clew_hash_mix(
        clew_hash_pair(lapse.pid, lapse.kind),
        (guint64)token << 32 | (lapse.kind == CLEW_DEPARTURE_EXTRA ? 0 : lapse.expected.symbol));
    guint32 number = *clew_flat_map_at(&walker->known, key, walk->lapses->len);
    if (number < walk->lapses->len) {
        clew_lapse_at(walk->lapses, number)->n_repeats++;
        return;
    }
    lapse.step =
        trails_step(walk->spelling, &lapse) ? walk->steps[lapse.at - 1] : walk->string->len;
    lapse.is_unsure |= walker->has_raced;
    g_array_append_val(walk->lapses, lapse);
    if (++walker->ranks[lapse.pid].n_lapses >= MOST_LAPSES_OF_A_RANK)
        lose_rank(walker, lapse.pid);
}

static void take_reading(Walker *walker, const ClewReading *reading, guint32 letter) {
    ClewWalk *walk = walker->walk;
    Rank *rank = &walker->ranks[reading->pid];
    ClewOddShare odd = {letter, {reading->pid, walker->at[reading->pid], reading->at}};
    if (walker->expecter.is_own && walk->string->len < walk->model->n_whole &&
        (reading->n_edits > 0 || rank->n_ahead > 0))
        g_array_append_val(walk->odd_shares, odd);
    for (guint32 at = odd.share.start; at < odd.share.end; at++)
        walk->steps[at] = walk->string->len;
    if (reading->has_raced)
        walker->has_raced = TRUE;
    walker->n_going -= odd.share.start < reading->at && reading->at == clew_reading_end(reading);
    walker->at[reading->pid] = reading->at;
    rank->n_ahead = reading->n_ahead;
    if (reading->is_lost)
        lose_rank(walker, reading->pid);
}

/* A letter may stand in several places, so all that it could be are followed. */
static void advance_in_form(Walker *walker, guint32 letter) {
    g_autoptr(GPtrArray) leaves = g_steal_pointer(&walker->next);
    walker->next = g_ptr_array_new();
    walker->may_end = FALSE;
    for (guint i = 0, first; i < leaves->len; i++) {
        const ClewForm *leaf = leaves->pdata[i];
        if (leaf->letter != letter || (g_ptr_array_find(leaves, leaf, &first) && first < i))
            continue;
        walker->may_end |= clew_form_add_followers(leaf, walker->next);
        for (; leaf; leaf = leaf->parent)
            if (leaf == walker->walk->model->main_loop)
                walker->loop_exit = walker->walk->string->len;
    }
}

static void take_step(Walker *walker) {
    ClewWalk *walk = walker->walk;
    const Trial *trial = &walker->trials[0];
    guint32 step = walk->string->len;
    guint32 letter = clew_letter_of(walk->model, trial->guide.round);
    for (guint i = 0; i < trial->readings->len; i++)
        take_reading(walker, &g_array_index(trial->readings, ClewReading, i), letter);
    for (guint i = 0; i < trial->lapses->len; i++)
        add_lapse(walker, *clew_lapse_at(trial->lapses, i));
    if (step >= walk->model->string->len || letter != clew_letter_of(walk->model, step))
        walk->fork = MIN(walk->fork, step);
    if (walk->fork == CLEW_NONE && walker->expecter.has_same_ranks)
        CLEW_FOREACH_SHARE (share, &walk->model->rounds, step)
            walker->ranks[share->pid].twin_at = share->end;

    clew_ids_add(walk->string, letter);
    advance_in_form(walker, letter);
}

static void report_leftovers(Walker *walker) {
    ClewWalk *walk = walker->walk;
    for (guint32 pid = 0; pid < walk->history->n_procs; pid++) {
        if (walker->ranks[pid].is_lost || walker->at[pid] == walk->spelling->first[pid + 1])
            continue;
        ClewLapse lapse = clew_walk_lapse_at(walk, CLEW_DEPARTURE_EXTRA, pid, walker->at[pid]);
        lapse.is_doubled = clew_is_doubled(walk->spelling, pid, lapse.at);
        lapse.is_unsure =
            walk->fork != CLEW_NONE || walker->expecter.is_own || !walker->expecter.has_same_ranks;
        add_lapse(walker, lapse);
    }
}

/* It gives up after as many steps without an event as would pass every phase. */
static gboolean go(Walker *walker, const ClewProgress *progress, GError **error) {
    ClewWalk *walk = walker->walk;
    const ClewModel *model = walk->model;
    guint32 last = walker->expecter.is_own ? CLEW_NONE : model->n_whole;
    for (guint n_idle = 0;
         (walker->n_going > 0 || !walker->may_end) &&
         (n_idle <= model->phases->len || (walk->fork == CLEW_NONE && walker->n_going > 0)) &&
         (walk->string->len < last || walk->fork != CLEW_NONE) && choose_round(walker);) {
        n_idle = walker->trials[0].takes_events ? 0 : n_idle + 1;
        if (walk->string->len % STEPS_BETWEEN_REPORTS == 0 &&
            !clew_progress_step(progress, "Comparing", -1, error))
            return FALSE;
        take_step(walker);
    }
    if (model->n_whole == CLEW_NONE)
        report_leftovers(walker);
    if (walk->string->len < model->string->len)
        walk->fork = MIN(walk->fork, walk->string->len);
    walk->spots = clew_form_follow(model->form,
                                   (ClewLetters){(guint32 *)walk->string->data, walk->string->len},
                                   walk->iterations);
    clew_weigh_evidence(walk, &walker->expecter);
    return TRUE;
}

static ClewWalk *walk_on_grid(const ClewModel *model, const ClewSpelling *spelling,
                              const ClewGrid *grid, const ClewProgress *progress, GError **error) {
    guint32 n_procs = spelling->history->n_procs;
    g_autoptr(ClewWalk) walk = g_new(ClewWalk, 1);
    g_autofree guint32 *at = g_memdup2(spelling->first, (n_procs + 1) * sizeof *at);
    g_autofree Rank *ranks = g_new0(Rank, n_procs + 1);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(ClewExpected));
    Walker walker = {walk, .at = at, .ranks = ranks, .next = g_ptr_array_new(), .list = list};
    *walk = (ClewWalk){model,
                       spelling,
                       spelling->history,
                       *grid,
                       clew_ids_new(),
                       g_new(guint32, at[n_procs] + 1),
                       CLEW_NONE,
                       .iterations = g_array_new(FALSE, FALSE, sizeof(ClewIteration)),
                       .lapses = g_array_new(FALSE, FALSE, sizeof(ClewLapse)),
                       .odd_shares = g_array_new(FALSE, FALSE, sizeof(ClewOddShare))};
    memset(walk->steps, 0xff, at[n_procs] * sizeof(guint32));
    clew_expecter_init(&walker.expecter, model, spelling, grid);
    walker.may_end = clew_form_add_firsts(model->form, walker.next);
    for (guint32 pid = 0; pid < n_procs; pid++)
        walker.n_going += at[pid] < at[pid + 1];
    for (guint i = 0; i < G_N_ELEMENTS(walker.trials); i++)
        walker.trials[i] = (Trial){.readings = g_array_new(FALSE, FALSE, sizeof(ClewReading)),
                                   .lapses = g_array_new(FALSE, FALSE, sizeof(ClewLapse))};
    gboolean is_done = go(&walker, progress, error);
    for (guint i = 0; i < G_N_ELEMENTS(walker.trials); i++) {
        g_array_unref(walker.trials[i].readings);
        g_array_unref(walker.trials[i].lapses);
    }
    g_ptr_array_unref(walker.next);
    clew_flat_map_clear(&walker.known);
    clew_expecter_clear(&walker.expecter);
    return is_done ? g_steal_pointer(&walk) : NULL;
}

ClewWalk *clew_walk(const ClewModel *model, const ClewSpelling *spelling,
                    const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) grids = clew_list_likely_grids(model, spelling);
    ClewWalk *walk = NULL;
    for (guint i = 0; i < grids->len && (i == 0 || (walk && walk->has_misfits)); i++) {
        g_clear_pointer(&walk, clew_walk_free);
        walk = walk_on_grid(model, spelling, &g_array_index(grids, ClewGrid, i), progress, error);
    }
    return walk;
}

void clew_walk_free(ClewWalk *walk) {
    g_array_unref(walk->string);
    g_free(walk->steps);
    g_clear_pointer(&walk->spots, g_array_unref);
    g_array_unref(walk->iterations);
    g_array_unref(walk->lapses);
    g_array_unref(walk->odd_shares);
    g_free(walk);
}

ClewLapse clew_walk_lapse_at(const ClewWalk *walk, ClewDiagnosticKind kind, guint32 pid,
                             guint32 position) {
    const ClewSpelling *spelling = walk->spelling;
    gboolean has_row = position < spelling->first[pid + 1];
    ClewLapse lapse = {kind,
                       pid,
                       position,
                       has_row ? spelling->rows[position] : CLEW_NONE,
                       .expected.reference = CLEW_NONE,
                       .step = has_row ? walk->steps[position] : CLEW_NONE};
    if (lapse.step == CLEW_NONE && position > spelling->first[pid])
        lapse.step = walk->steps[position - 1];
    return lapse;
}
