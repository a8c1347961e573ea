#include "infer/diff.h"

#include "base/error.h"
#include "base/hash.h"
#include "infer/causes.h"
#include "infer/diff-notes.h"
#include "infer/infer.h"
#include "infer/outgrown.h"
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

/* A shorter or longer run is often what was meant, so that is only a note unless `departs`. */
static void compare_loop_counts(ClewDiff *diff, const ClewWalk *walk, gboolean departs) {
    g_autoptr(ClewWording) wording = clew_wording_new(walk);
    ClewDiagnostic *departure = clew_describe_other_count(wording);
    if (departure && departs) {
        g_ptr_array_add(diff->departures, departure);
    } else if (departure) {
        g_ptr_array_add(diff->notes, g_steal_pointer(&departure->message));
        clew_diagnostic_free(departure);
    }
}

static gboolean hold_to_own_rules(ClewDiff *diff, const ClewWalk *walk,
                                  const ClewProgress *progress, GError **error) {
    g_autoptr(ClewInference) inference = clew_infer(walk->history, progress, error);
    if (!inference)
        return FALSE;
    g_ptr_array_extend_and_steal(diff->departures, g_ptr_array_ref(inference->exceptions));
    g_ptr_array_extend_and_steal(diff->consequences, g_ptr_array_ref(inference->consequences));
    clew_diff_add_notes(diff, walk, TRUE);
    return TRUE;
}

static void hold_to_good_run(ClewDiff *diff, const ClewWalk *walk, ClewDiffOptions options) {
    clew_sort_out_causes(walk, diff->departures, diff->consequences);
    if (diff->departures->len == 0 && !walk->is_verbatim &&
        !clew_run_is_truncated(walk->model->history) && !clew_run_is_truncated(walk->history))
        compare_loop_counts(diff, walk, options.loop_counts);
    clew_diff_add_notes(diff, walk, FALSE);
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
    gboolean is_outgrown;
    if (!clew_check_if_outgrown(walk, &is_outgrown, progress, error))
        return NULL;
    g_autoptr(ClewDiff) diff = g_new(ClewDiff, 1);
    *diff = (ClewDiff){clew_diagnostics_new(), clew_diagnostics_new(),
                       g_ptr_array_new_with_free_func(g_free)};
    if (!is_outgrown)
        hold_to_good_run(diff, walk, options);
    else if (!hold_to_own_rules(diff, walk, progress, error))
        return NULL;
    return g_steal_pointer(&diff);
}

void clew_diff_free(ClewDiff *diff) {
    g_ptr_array_unref(diff->departures);
    g_ptr_array_unref(diff->consequences);
    g_ptr_array_unref(diff->notes);
    g_free(diff);
}
