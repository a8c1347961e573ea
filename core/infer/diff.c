#include "infer/diff.h"

#include "base/error.h"
#include "infer/compare/causes.h"
#include "infer/compare/extras.h"
#include "infer/compare/places.h"
#include "infer/diff-notes.h"
#include "infer/infer.h"
#include "infer/model/extent.h"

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

/* A shorter or longer run is often what was meant, so that is only a note unless `departs`. */
static void compare_loop_counts(ClewDiff *diff, const ClewWalk *walk, gboolean departs) {
    ClewDiagnostic *departure = clew_describe_other_count(walk);
    if (departure && departs) {
        g_ptr_array_add(diff->departures, departure);
    } else if (departure) {
        g_ptr_array_add(diff->notes, g_steal_pointer(&departure->message));
        clew_diagnostic_free(departure);
    }
}

/* Other ranks have other sizes, and may have other rules. The bad run then has to speak for itself.
 */
static gboolean needs_own_rules(const ClewDiff *diff, const ClewWalk *walk) {
    if (walk->history->n_procs == walk->model->history->n_procs)
        return FALSE;
    return diff->departures->len == 0 || walk->has_misfits ||
           clew_diagnostics_get(diff->departures, 0)->kind == CLEW_DEPARTURE_BLOCKED;
}

static gboolean hold_to_own_rules(ClewDiff *diff, const ClewHistory *bad,
                                  const ClewProgress *progress, GError **error) {
    g_ptr_array_set_size(diff->departures, 0);
    g_ptr_array_set_size(diff->consequences, 0);
    return clew_find_exceptions(bad, diff->departures, diff->consequences, progress, error);
}

static ClewDiff *report(ClewWalk *walk, ClewDiffOptions options, const ClewProgress *progress,
                        GError **error) {
    const ClewHistory *good = walk->model->history;
    gboolean is_outgrown = walk->has_misfits && good->n_procs != walk->history->n_procs;
    g_autoptr(ClewDiff) diff = g_new(ClewDiff, 1);
    *diff = (ClewDiff){clew_diagnostics_new(), clew_diagnostics_new(),
                       g_ptr_array_new_with_free_func(g_free)};
    if (options.timing)
        clew_compare_timing(walk);
    if (options.wildcard_order)
        clew_compare_wildcards(walk);
    clew_sort_out_causes(walk, diff->departures, diff->consequences);
    if (needs_own_rules(diff, walk) && !hold_to_own_rules(diff, walk->history, progress, error))
        return NULL;
    if (diff->departures->len == 0 && !is_outgrown && !clew_strings_are_open(good) &&
        !clew_strings_are_cut(walk->history))
        compare_loop_counts(diff, walk, options.loop_counts);
    clew_diff_add_notes(diff, walk);
    return g_steal_pointer(&diff);
}

ClewDiff *clew_diff(const ClewHistory *good, const ClewHistory *bad, ClewDiffOptions options,
                    const ClewProgress *progress, GError **error) {
    if (!check_options(good, bad, options, error))
        return NULL;
    ClewGrain grain = MAX(clew_finest_grain(good), clew_finest_grain(bad));
    g_autoptr(ClewSpelling) reference =
        clew_spelling_new(good, grain, CLEW_TAGS_AS_NEEDED, progress, error);
    g_autoptr(ClewModel) model =
        reference ? clew_model_new(reference, CLEW_STRICT, progress, error) : NULL;
    g_autoptr(ClewSpelling) spelling =
        model ? clew_spelling_new(bad, grain, reference->tag_use, progress, error) : NULL;
    g_autoptr(ClewWalk) walk = spelling ? clew_walk(model, spelling, progress, error) : NULL;
    return walk ? report(walk, options, progress, error) : NULL;
}

void clew_diff_free(ClewDiff *diff) {
    g_ptr_array_unref(diff->departures);
    g_ptr_array_unref(diff->consequences);
    g_ptr_array_unref(diff->notes);
    g_free(diff);
}
