#include "infer/compare/places.h"

#include "base/text.h"

static const ClewIteration *iteration_at(const ClewWalk *walk, guint32 number) {
    return number == CLEW_NONE ? NULL : &g_array_index(walk->iterations, ClewIteration, number);
}

/* Outermost first, but from the main loop on if it is among them. */
static GPtrArray *list_iterations(const ClewWalk *walk, guint32 step) {
    GPtrArray *iterations = g_ptr_array_new();
    const ClewSpot *spot =
        step < walk->spots->len ? &g_array_index(walk->spots, ClewSpot, step) : NULL;
    for (const ClewIteration *own = spot && spot->leaf ? iteration_at(walk, spot->iteration) : NULL;
         own; own = own->loop == walk->model->main_loop ? NULL : iteration_at(walk, own->outer))
        g_ptr_array_insert(iterations, 0, (gpointer)own);
    return iterations;
}

/* The inner loop's iteration, or the one after which the step comes, through all outer ones. */
static guint32 find_overall(const ClewWalk *walk, guint32 step, const ClewIteration *outer) {
    for (guint32 at = step + 1; at-- > 0;) {
        g_autoptr(GPtrArray) iterations = list_iterations(walk, at);
        if (iterations->len == 0 || iterations->pdata[0] != outer)
            break;
        if (iterations->len > 1)
            return ((const ClewIteration *)iterations->pdata[1])->overall;
    }
    return CLEW_NONE;
}

/* The first term of that type and site; for a rank that has heard from another, the commonest. */
static const ClewTerm *find_term(const ClewRoundPattern *pattern, const ClewEventKey *key,
                                 gboolean has_heard) {
    const ClewTerm *best = NULL;
    for (guint i = 0; i < pattern->terms->len; i++) {
        const ClewTerm *term = clew_term_at(pattern, i);
        if (term->key.type == key->type && term->key.site == key->site &&
            (!best || (has_heard && term->n_events > best->n_events)))
            best = term;
    }
    return best;
}

/* In an irregular phase each rank has loops of its own, which it counts by their first events. */
static guint32 find_own_iteration(const ClewWalk *walk, const ClewLapse *lapse) {
    const ClewSpelling *spelling = walk->spelling;
    const ClewPhase *phase = clew_phase(walk->model, clew_ids_get(walk->string, lapse->step));
    const ClewRoundPattern *pattern = clew_pattern_of(phase, lapse->pid, walk->history->n_procs);
    guint32 at = lapse->at - (lapse->is_doubled ? 1 : 0);
    gboolean is_due = lapse->has_expected && !lapse->is_doubled;
    ClewEventKey key = is_due || at == spelling->first[lapse->pid + 1] ? lapse->expected.key
                                                                       : clew_key_at(spelling, at);
    guint32 counts[CLEW_N_TYPES] = {0};
    while (at-- > spelling->first[lapse->pid] && walk->steps[at] == lapse->step)
        counts[clew_symbol_at(spelling, at)->key.type]++;
    const ClewTerm *term = is_due && lapse->expected.term
                               ? lapse->expected.term
                               : find_term(pattern, &key, counts[CLEW_READ] > 0);
    if (!pattern->form || !term || term->head == CLEW_NONE || phase->rounds->len > 1)
        return CLEW_NONE;
    ClewType type = clew_term_at(pattern, term->head)->key.type;
    return counts[type] - (key.type != type && counts[type] > 0);
}

/* Whether the form comes to a letter before it comes to the main loop. */
static gboolean is_early(const ClewModel *model, const ClewForm *leaf) {
    return leaf->tally.onset < model->main_loop->tally.onset;
}

static void append_place(GString *out, const ClewModel *model, const ClewForm *leaf,
                         const GPtrArray *loops, const GArray *numbers) {
    for (guint i = 0; i < numbers->len; i++) {
        g_string_append_printf(out, i ? ", inner iteration %u" : "iteration %u",
                               clew_ids_get(numbers, i));
        if (i == 0 && model->main_loop &&
            (loops->len == 0 || ((ClewIteration *)loops->pdata[0])->loop != model->main_loop))
            g_string_append(out, is_early(model, leaf) ? " of a loop before the main one"
                                                       : " of a loop after the main one");
    }
    if (numbers->len == 0 && model->main_loop)
        g_string_append(out, is_early(model, leaf) ? "the set-up" : "the shut-down");
}

/* A loop that has few of the events is no landmark for what lies outside it. */
static gboolean has_bearings(const ClewModel *model, const GPtrArray *loops) {
    return !model->main_loop ||
           (loops->len > 0 && ((ClewIteration *)loops->pdata[0])->loop == model->main_loop) ||
           4 * clew_model_weigh(model, model->main_loop) > model->history->n_events;
}

void clew_put_iteration(const ClewWalk *walk, const ClewLapse *lapse, ClewDiagnostic *departure) {
    const ClewForm *leaf = lapse->step < walk->spots->len
                               ? g_array_index(walk->spots, ClewSpot, lapse->step).leaf
                               : NULL;
    if (!leaf)
        return;
    g_autoptr(GPtrArray) loops = list_iterations(walk, lapse->step);
    GString *place = g_string_new(NULL);
    guint32 own = find_own_iteration(walk, lapse);
    for (guint i = 0; i < loops->len; i++)
        clew_ids_add(departure->iterations, ((const ClewIteration *)loops->pdata[i])->index);
    if (own != CLEW_NONE)
        clew_ids_add(departure->iterations, own);
    if (has_bearings(walk->model, loops))
        append_place(place, walk->model, leaf, loops, departure->iterations);
    else
        g_string_printf(place, "its event %u", lapse->at - walk->spelling->first[lapse->pid]);
    if (loops->len > 0)
        departure->overall = find_overall(walk, lapse->step, loops->pdata[0]);
    if (departure->overall != CLEW_NONE)
        g_string_append_printf(
            place, loops->len > 1 ? " (%u overall)" : " (after inner iteration %u overall)",
            departure->overall);
    departure->phase = g_string_free(place, place->len == 0);
}

static ClewDiagnostic *describe_counts(const char *what, const char *noun, guint32 n_good,
                                       guint32 n_bad) {
    ClewDiagnostic *departure = clew_diagnostic_new(CLEW_DEPARTURE_COUNT, CLEW_NONE, NULL, 1);
    departure->expected = g_strdup_printf("%u %s%s", n_good, noun, clew_plural(n_good));
    departure->found = g_strdup_printf("%u %s%s", n_bad, noun, clew_plural(n_bad));
    departure->message = g_strdup_printf("%s has %s in the good run and %u in the bad one.", what,
                                         departure->expected, n_bad);
    return departure;
}

static ClewDiagnostic *describe_fork(const ClewWalk *walk) {
    ClewDiagnostic *departure = clew_diagnostic_new(CLEW_DEPARTURE_COUNT, CLEW_NONE, NULL, 1);
    guint32 step = MIN(walk->fork, walk->string->len - 1);
    clew_put_iteration(walk, &(ClewLapse){.step = step, .at = walk->spelling->first[1]}, departure);
    departure->expected = g_strdup("the phase that comes next in the good run");
    departure->found = g_strdup("another one that its model allows");
    departure->message = g_strdup_printf(
        "In %s all ranks take another path than in the good run, which its model allows.",
        departure->phase ? departure->phase : "the run");
    return departure;
}

ClewDiagnostic *clew_describe_other_count(const ClewWalk *walk) {
    const ClewModel *model = walk->model;
    guint32 n_bad = 0;
    for (guint i = 0; i < walk->iterations->len; i++)
        n_bad += iteration_at(walk, i)->loop == model->main_loop;
    if (walk->fork != CLEW_NONE && model->main_loop && n_bad != model->main_loop->tally.n_rounds) {
        guint32 n_good = model->main_loop->tally.n_rounds;
        ClewDiagnostic *departure = describe_counts("The main loop", "iteration", n_good, n_bad);
        clew_ids_add(departure->iterations, MIN(n_good, n_bad));
        departure->phase = g_strdup_printf("iteration %u", MIN(n_good, n_bad));
        return departure;
    }
    if (walk->fork != CLEW_NONE)
        return describe_fork(walk);
    /* The loops within an irregular phase are not counted, and races may change them a little. */
    guint64 n_good = model->history->n_events;
    guint64 n_events = walk->history->n_events;
    return walk->history->n_procs == model->history->n_procs &&
                   2 * MIN(n_good, n_events) <= MAX(n_good, n_events) && n_good != n_events
               ? describe_counts("The program", "event", (guint32)n_good, (guint32)n_events)
               : NULL;
}
