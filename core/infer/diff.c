#include "infer/diff.h"

#include "base/error.h"
#include "base/text.h"
#include "infer/causes.h"
#include "infer/wording.h"

static gboolean has_times(const ClewHistory *history) {
    return history->n_events == 0 || clew_history_get(history, CLEW_FIELD_TIME, 0).kind != CLEW_NIL;
}

static gboolean check_options(const ClewHistory *good, const ClewHistory *bad,
                              ClewDiffOptions options, GError **error) {
    if (options.timing && !(has_times(good) && has_times(bad)))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s has no times to compare",
                         has_times(good) ? bad->path : good->path);
    if (options.wildcard_order && good->n_procs != bad->n_procs)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "the order of wildcards can be compared only between runs with the same "
                         "number of ranks, but %s has %u and %s has %u",
                         good->path, good->n_procs, bad->path, bad->n_procs);
    return TRUE;
}

static guint64 key_of(const ClewWalk *walk, const ClewLapse *lapse) {
    ClewDeed found =
        lapse->found == CLEW_NONE ? (ClewDeed){0} : clew_deed_of(walk->history, lapse->found);
    guint64 key = clew_hash_pair(lapse->pid, lapse->position - walk->history->first[lapse->pid]);
    key = clew_hash_mix(key, (guint64)lapse->kind << 32 | found.peer);
    return clew_hash_mix(clew_hash_mix(key, clew_label_code(found.label)), (guint64)found.size);
}

/* What the good run does too is no departure, even if the model fails to allow for it. */
static void drop_shared_lapses(ClewWalk *walk, const ClewWalk *own) {
    g_auto(ClewFlatMap) shared = {0};
    guint n_kept = 0;
    for (guint i = 0; i < own->lapses->len; i++)
        clew_flat_map_at(&shared, key_of(own, &g_array_index(own->lapses, ClewLapse, i)), 0);
    for (guint i = 0; i < walk->lapses->len; i++) {
        ClewLapse lapse = g_array_index(walk->lapses, ClewLapse, i);
        if (clew_flat_map_get(&shared, key_of(walk, &lapse)) == CLEW_NONE)
            g_array_index(walk->lapses, ClewLapse, n_kept++) = lapse;
    }
    g_array_set_size(walk->lapses, n_kept);
}

static gboolean has_rules(const ClewModel *model) {
    for (guint i = 0; i < model->phases->len; i++) {
        const ClewPhase *phase = clew_model_phase(model, i);
        for (guint j = 0; j < phase->terms->len; j++) {
            const ClewTerm *term = clew_term_at(phase->terms, j);
            if (!term->count.is_known ||
                (clew_type_is_message(term->deed.type) && !term->sort->sources_vary &&
                 term->peers.kind == CLEW_PEER_ANY))
                return FALSE;
        }
        if (phase->habits && !phase->is_racy)
            return FALSE;
    }
    return TRUE;
}

static gboolean terms_use_grid(const GArray *terms) {
    for (guint i = 0; i < terms->len; i++)
        if (clew_term_at(terms, i)->peers.kind == CLEW_PEER_GRID ||
            clew_term_at(terms, i)->count.per.kind == CLEW_PEER_GRID)
            return TRUE;
    return FALSE;
}

/* A few links often fit some grid by chance. */
static gboolean uses_grid(const ClewModel *model) {
    for (guint i = 0; i < model->phases->len; i++) {
        const ClewPhase *phase = clew_model_phase(model, i);
        if (terms_use_grid(phase->terms))
            return TRUE;
        for (guint j = 0; phase->habits && j < phase->habits->len; j++)
            if (terms_use_grid(((const ClewHabit *)phase->habits->pdata[j])->terms))
                return TRUE;
    }
    return FALSE;
}

static void note_ranks(GPtrArray *notes, const ClewWalk *walk) {
    const ClewModel *model = walk->model;
    GString *note = g_string_new(NULL);
    g_string_printf(note, "The good run has %u rank%s and the bad one %u", model->history->n_procs,
                    clew_plural(model->history->n_procs), walk->history->n_procs);
    guint n_axes = uses_grid(model) ? walk->grid.n_axes : 0;
    for (guint axis = 0; axis < n_axes; axis++)
        g_string_append_printf(note, "%s%u", axis ? " x " : ", taken as a grid of ",
                               walk->grid.length[axis]);
    g_string_append(note, ", so it was held to the good run's rules and to its own usual sizes.");
    g_ptr_array_add(notes, g_string_free(note, FALSE));
    if (!has_rules(model) || (uses_grid(model) && walk->grid.n_axes != model->grid.n_axes))
        g_ptr_array_add(
            notes,
            g_strdup(
                "Some peers or counts follow no rule that carries over, and were not checked."));
}

/* A shorter or longer run is often what was meant, so that is only a note unless `departs`. */
static void compare_loop_counts(ClewDiff *diff, const ClewWalk *walk, gboolean departs) {
    g_autoptr(ClewWording) wording = clew_wording_new(walk);
    ClewDeparture *departure = clew_describe_other_count(wording);
    if (departure && departs) {
        g_ptr_array_add(diff->departures, departure);
    } else if (departure) {
        g_ptr_array_add(diff->notes, g_steal_pointer(&departure->text));
        clew_departure_free(departure);
    }
}

static void add_notes(ClewDiff *diff, const ClewWalk *walk) {
    const ClewModel *model = walk->model;
    if (walk->history->n_procs != model->history->n_procs)
        note_ranks(diff->notes, walk);
    if (clew_run_is_unfinished(model->history))
        g_ptr_array_add(diff->notes, g_strdup("The good run did not finish."));
    if (model->history->gaps->len > 0 || walk->history->gaps->len > 0)
        g_ptr_array_add(
            diff->notes,
            g_strdup_printf("The trace of the %s run has gaps, which 'clew info' lists.",
                            walk->history->gaps->len > 0 ? "bad" : "good"));
}

ClewDiff *clew_diff(const ClewHistory *good, const ClewHistory *bad, ClewDiffOptions options,
                    const ClewProgress *progress, GError **error) {
    if (!check_options(good, bad, options, error))
        return NULL;
    g_autoptr(ClewModel) model = clew_model_new(good, CLEW_GRAIN_FULL, TRUE, progress, error);
    g_autoptr(ClewWalk) walk = model ? clew_walk(model, bad, &options, progress, error) : NULL;
    if (!walk)
        return NULL;
    if (walk->lapses->len > 0 && good->n_procs == bad->n_procs) {
        g_autoptr(ClewWalk) own = clew_walk(model, good, &options, progress, error);
        if (!own)
            return NULL;
        drop_shared_lapses(walk, own);
    }
    ClewDiff *diff = g_new(ClewDiff, 1);
    *diff = (ClewDiff){g_ptr_array_new_with_free_func((GDestroyNotify)clew_departure_free),
                       g_ptr_array_new_with_free_func((GDestroyNotify)clew_departure_free),
                       g_ptr_array_new_with_free_func(g_free)};
    clew_sort_out_causes(walk, diff->departures, diff->consequences);
    if (diff->departures->len == 0)
        compare_loop_counts(diff, walk, options.loop_counts);
    add_notes(diff, walk);
    return diff;
}

void clew_diff_free(ClewDiff *diff) {
    g_ptr_array_unref(diff->departures);
    g_ptr_array_unref(diff->consequences);
    g_ptr_array_unref(diff->notes);
    g_free(diff);
}
