#include "diff/comparison.h"

#include "base/error.h"
#include "diff/causes.h"
#include "diff/data-notes.h"
#include "diff/data-words.h"
#include "diff/noise.h"
#include "formats/formats.h"
#include "history/details/contents.h"
#include "infer/model/extent.h"

typedef struct {
    ClewComparison *comparison;
    const ClewHistory *bad;
    ClewComparisonOptions options;
    const ClewProgress *progress;
} Job;

GPtrArray *clew_open_runs(const char *const *paths, guint n_paths, const ClewProgress *progress,
                          GError **error) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)clew_history_unref);
    for (guint i = 0; i < n_paths; i++) {
        ClewHistory *run = clew_history_open(paths[i], progress, error);
        if (!run)
            return NULL;
        g_ptr_array_add(runs, run);
    }
    return g_steal_pointer(&runs);
}

static gboolean has_digests(const ClewHistory *run) {
    return clew_history_has_contents(run, CLEW_FIELD_DIGEST);
}

static gboolean check_values(const GPtrArray *goods, const ClewHistory *bad, GError **error) {
    for (guint i = 0; i <= goods->len; i++) {
        const ClewHistory *run = i < goods->len ? goods->pdata[i] : bad;
        if (!clew_history_has_contents(run, CLEW_FIELD_TOTAL) &&
            !clew_history_has_contents(run, CLEW_FIELD_LEAST))
            return clew_fail(
                error, CLEW_ERROR_INPUT,
                "%s has no values to hold to a tolerance; record every run with --values",
                run->path);
    }
    return TRUE;
}

/* The likest first: one with the bad run's ranks and length, else the longest. */
static int compare_likeness(gconstpointer a, gconstpointer b, gpointer data) {
    const ClewHistory *bad = data;
    const ClewHistory *x = *(const ClewHistory *const *)a;
    const ClewHistory *y = *(const ClewHistory *const *)b;
    int order = CLEW_COMPARE(y->n_procs == bad->n_procs, x->n_procs == bad->n_procs);
    order =
        order ? order : CLEW_COMPARE(y->n_events == bad->n_events, x->n_events == bad->n_events);
    return order ? order : CLEW_COMPARE(y->n_events, x->n_events);
}

/* How far the bad run keeps to a good one. */
static guint64 measure_agreement(const ClewDiff *diff, const ClewHistory *bad) {
    if (diff->departures->len == 0)
        return G_MAXUINT64;
    const ClewDiagnostic *first = diff->departures->pdata[0];
    if (first->kind == CLEW_DEPARTURE_COUNT)
        return G_MAXUINT64 - 1;
    ClewEvent event = first->events->len ? clew_ids_get(first->events, 0) : CLEW_NONE;
    return event < bad->n_events ? bad->logical[event] : CLEW_NONE;
}

/* What any good run does is no departure. Loop counts always depart here, as data may explain them.
 */
static gboolean compare_structure(const Job *job, const GPtrArray *goods, GError **error) {
    g_return_val_if_fail(goods->len > 0, FALSE);
    ClewDiffOptions options = job->options.structure;
    ClewDiff **best = &job->comparison->diff;
    guint32 n_procs = ((const ClewHistory *)goods->pdata[0])->n_procs;
    options.loop_counts = TRUE;
    for (guint i = 0; i < goods->len && (!*best || (*best)->departures->len > 0); i++) {
        const ClewHistory *good = goods->pdata[i];
        if (n_procs == job->bad->n_procs && good->n_procs != n_procs)
            break;
        g_autoptr(ClewDiff) diff = clew_diff(good, job->bad, options, job->progress, error);
        if (!diff)
            return FALSE;
        if (*best && measure_agreement(diff, job->bad) <= measure_agreement(*best, job->bad))
            continue;
        g_clear_pointer(best, clew_diff_free);
        *best = g_steal_pointer(&diff);
    }
    return TRUE;
}

/* Keeps those whose data can be held against the bad run's, and says why if that is not all. */
static void keep_comparable(const Job *job, GPtrArray *goods, GPtrArray *notes) {
    if (!has_digests(job->bad)) {
        g_ptr_array_add(notes, g_strdup("Data was not compared: the bad run has no digests."));
        g_ptr_array_set_size(goods, 0);
    }
    for (guint i = 0, n_given = goods->len; i < goods->len;) {
        const ClewHistory *good = goods->pdata[i];
        const char *why = good->n_procs != job->bad->n_procs ? "has another number of ranks"
                          : has_digests(good)                ? NULL
                                                             : "has no digests";
        if (!why) {
            i++;
            continue;
        }
        g_autofree char *name = g_filename_display_name(good->path);
        g_ptr_array_add(
            notes, n_given == 1
                       ? g_strdup_printf("Data was not compared: the good run %s.", why)
                       : g_strdup_printf("Data was not compared with %s, which %s.", name, why));
        g_ptr_array_remove_index(goods, i);
    }
}

static ClewNoise *find_noise(const Job *job, const ClewDataPlaces *reference,
                             const GPtrArray *goods, GError **error) {
    g_autoptr(ClewNoise) noise = clew_noise_new(reference, job->options.data || goods->len == 1);
    for (guint i = 1; i < goods->len; i++) {
        g_autoptr(ClewDifferences) differences = clew_differences_new(
            goods->pdata[i], reference, NULL, job->options.tolerance, job->progress, error);
        if (!differences)
            return NULL;
        clew_noise_add(noise, differences);
    }
    return g_steal_pointer(&noise);
}

static void drop_sizes_that_vary(GPtrArray *departures, const ClewDifferences *differences) {
    gsize n;
    g_autofree ClewDiagnostic **all = (ClewDiagnostic **)g_ptr_array_steal(departures, &n);
    for (gsize i = 0; i < n; i++) {
        ClewEvent event =
            all[i]->kind == CLEW_DEPARTURE_SIZE ? clew_ids_get(all[i]->events, 0) : CLEW_NONE;
        if (event < differences->alignment->run->n_events &&
            clew_noise_has(differences->noise, clew_alignment_place(differences->alignment, event),
                           CLEW_NOISE_SIZE))
            clew_diagnostic_free(all[i]);
        else
            g_ptr_array_add(departures, all[i]);
    }
}

/* What followed only from such a size is a departure of its own. */
static void excuse_sizes(ClewDiff *diff, const ClewDifferences *differences) {
    drop_sizes_that_vary(diff->departures, differences);
    drop_sizes_that_vary(diff->consequences, differences);
    if (diff->departures->len > 0 || diff->consequences->len == 0)
        return;
    ClewDiagnostic *first = g_ptr_array_steal_index(diff->consequences, 0);
    first->severity = CLEW_SEVERITY_WARNING;
    g_ptr_array_add(diff->departures, first);
}

static void keep_marks(ClewComparison *comparison, const ClewDifferences *differences) {
    guint32 n_events = differences->alignment->run->n_events;
    guint64 *bits = clew_bits_new(n_events);
    comparison->n_compared = differences->n_compared;
    for (ClewEvent event = 0; event < n_events; event++)
        if (differences->marks[event] & CLEW_MARK_DIFFERS)
            clew_bits_set(bits, event);
    comparison->differing = clew_id_set_new(bits, n_events);
}

static gboolean report_sources(const Job *job, const ClewDifferences *differences,
                               const GArray *onsets, GPtrArray *notes, GError **error) {
    ClewComparison *comparison = job->comparison;
    g_autoptr(GPtrArray) sources = clew_diagnostics_new();
    g_autoptr(GPtrArray) consequences = clew_diagnostics_new();
    if (!clew_describe_onsets(comparison, differences, onsets, job->options.shows_data, sources,
                              consequences, job->progress, error))
        return FALSE;
    if (differences->noise->n_runs == 1 && !job->options.data) {
        comparison->unconfirmed = g_ptr_array_steal_index(sources, 0);
        comparison->unconfirmed->severity = CLEW_SEVERITY_NOTE;
        clew_note_unconfirmed(notes, comparison->unconfirmed);
        return TRUE;
    }
    clew_demote_departures(comparison->diff, job->bad, onsets);
    clew_merge_departures(comparison->diff->departures, g_steal_pointer(&sources), job->bad);
    clew_merge_departures(comparison->diff->consequences, g_steal_pointer(&consequences), job->bad);
    return TRUE;
}

static gboolean report_data(const Job *job, const ClewDifferences *differences, GPtrArray *notes,
                            GError **error) {
    ClewDiff *diff = job->comparison->diff;
    g_autoptr(GArray) all = clew_find_onsets(differences);
    g_autoptr(GArray) onsets = g_array_copy(all);
    keep_marks(job->comparison, differences);
    excuse_sizes(diff, differences);
    if (onsets->len > 0)
        clew_keep_first_sources(onsets, job->bad, diff);
    if (onsets->len > 0 && !report_sources(job, differences, onsets, notes, error))
        return FALSE;
    if (onsets->len == 0 && all->len > 0 && diff->departures->len == 0)
        clew_note_unblamed(notes, differences, &g_array_index(all, ClewOnset, 0));
    if (differences->n_compared == 0)
        g_ptr_array_add(
            notes,
            g_strdup(
                "Data was not compared: the runs have no message in common that has a digest."));
    clew_note_ignored_places(notes, differences->noise);
    clew_note_suspect(notes, differences);
    return TRUE;
}

static gboolean compare_data(const Job *job, GPtrArray *goods, GPtrArray *notes, GError **error) {
    keep_comparable(job, goods, notes);
    if (goods->len == 0)
        return TRUE;
    g_autoptr(ClewDataPlaces) reference = clew_data_places_new(goods->pdata[0]);
    g_autoptr(ClewNoise) noise = find_noise(job, reference, goods, error);
    g_autoptr(ClewDifferences) differences =
        noise ? clew_differences_new(job->bad, reference, noise, job->options.tolerance,
                                     job->progress, error)
              : NULL;
    return differences && report_data(job, differences, notes, error);
}

/* A shorter or longer run is often what was meant. */
static void demote_loop_count(ClewDiff *diff) {
    if (diff->departures->len == 0 ||
        clew_diagnostics_get(diff->departures, 0)->kind != CLEW_DEPARTURE_COUNT)
        return;
    g_ptr_array_insert(diff->notes, 0,
                       g_steal_pointer(&clew_diagnostics_get(diff->departures, 0)->message));
    g_ptr_array_remove_index(diff->departures, 0);
}

static void drop_json(gpointer object) {
    json_object_put(object);
}

ClewComparison *clew_compare_runs(const GPtrArray *goods, const ClewHistory *bad,
                                  ClewComparisonOptions options, const ClewProgress *progress,
                                  GError **error) {
    for (guint i = 0; i <= goods->len; i++) {
        const ClewHistory *run = i < goods->len ? goods->pdata[i] : bad;
        if (clew_lacks_beginning(run)) {
            clew_fail(error, CLEW_ERROR_INPUT,
                      "%s: it begins in the middle of a run, so no step of it can be held against "
                      "another run's; compare slices that were made with only --to",
                      run->path);
            return NULL;
        }
    }
    if (options.tolerance > 0 && !check_values(goods, bad, error))
        return NULL;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)goods, NULL, NULL);
    g_ptr_array_sort_with_data(sorted, compare_likeness, (gpointer)bad);
    g_autoptr(ClewComparison) comparison = g_new0(ClewComparison, 1);
    comparison->details = g_hash_table_new_full(NULL, NULL, NULL, drop_json);
    Job job = {comparison, bad, options, progress};
    if (!compare_structure(&job, sorted, error) ||
        !compare_data(&job, sorted, comparison->diff->notes, error))
        return NULL;
    if (!options.structure.loop_counts)
        demote_loop_count(comparison->diff);
    return g_steal_pointer(&comparison);
}

void clew_comparison_free(ClewComparison *comparison) {
    g_clear_pointer(&comparison->diff, clew_diff_free);
    g_clear_pointer(&comparison->unconfirmed, clew_diagnostic_free);
    g_hash_table_unref(comparison->details);
    g_clear_pointer(&comparison->differing, clew_id_set_unref);
    g_free(comparison);
}
