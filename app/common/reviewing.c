#include "common/reviewing.h"

#include "base/io/files.h"
#include "common/output.h"
#include "common/progress-line.h"
#include "formats/formats.h"

gboolean clew_review_options_are_given(const ClewReviewOptions *options) {
    return options->format_name || options->failing_name || options->script_path ||
           options->suppression_paths || options->new_suppressions_path;
}

/* The first is the default. Returns the number of names if it is none of them. */
static guint find_name(const char *const *names, const char *name) {
    guint i = 0;
    while (name && names[i] && !g_str_equal(names[i], name))
        i++;
    return i;
}

/* The file that new entries go to need not exist yet, even if it is read too. */
static gboolean read_files(ClewReviewOptions *options, GError **error) {
    options->suppressions = options->suppression_paths ? clew_suppressions_new() : NULL;
    for (char **path = options->suppression_paths; path && *path; path++)
        if ((g_strcmp0(*path, options->new_suppressions_path) != 0 ||
             g_file_test(*path, G_FILE_TEST_EXISTS)) &&
            !clew_suppressions_read(options->suppressions, *path, error))
            return FALSE;
    return !options->script_path ||
           (options->script = clew_source_load(options->script_path, error)) != NULL;
}

gboolean clew_review_options_check(ClewReviewOptions *options, const ClewCommand *command) {
    static const char *const formats[] = {"text", "gcc", "json", "sarif", NULL};
    static const char *const severities[] = {"error", "warning", "note", NULL};
    options->format = find_name(formats, options->format_name);
    options->mildest_failing = find_name(severities, options->failing_name);
    if (!formats[options->format])
        return !clew_refuse_usage(command, "--format takes text, gcc, json or sarif");
    if (!severities[options->mildest_failing])
        return !clew_refuse_usage(command, "--fail-on takes error, warning or note");
    if (options->script_path && clew_program_exchange)
        return !clew_refuse_usage(command, "a script cannot be spread; run it on a slice");
    g_autoptr(GError) error = NULL;
    clew_print_errors_as_json(options->format == CLEW_AS_JSON);
    return read_files(options, &error) || !clew_print_error(error);
}

void clew_review_options_clear(ClewReviewOptions *options) {
    g_free(options->format_name);
    g_free(options->failing_name);
    g_free(options->script_path);
    g_strfreev(options->suppression_paths);
    g_free(options->new_suppressions_path);
    g_clear_pointer(&options->script, clew_source_unref);
    g_clear_pointer(&options->suppressions, g_ptr_array_unref);
}

static void print_text(const ClewReview *review, FILE *out) {
    g_autofree char *tally = clew_review_tally(review);
    clew_print_findings(out, review->findings);
    fprintf(out, "%s%s\n", review->findings->len ? "\n" : "", tally);
    for (guint i = 0; review->suppressions && i < review->suppressions->len; i++) {
        const ClewSuppression *entry = review->suppressions->pdata[i];
        g_autofree char *outcome = clew_suppression_outcome(entry);
        fprintf(out, "  %s:%u: %s\n", entry->file, entry->line, outcome);
    }
}

static void print_review(const ClewReview *review, ClewReviewFormat format, FILE *out) {
    g_autofree char *lines = format == CLEW_AS_GCC ? clew_review_as_gcc(review) : NULL;
    clew_progress_line_clear();
    if (lines)
        fputs(lines, out);
    else if (format == CLEW_AS_TEXT)
        print_text(review, out);
    else
        clew_print_json_result(format == CLEW_AS_JSON ? clew_review_json(review)
                                                      : clew_review_as_sarif(review));
}

/* Tests that run side by side may add to one file, so each does it in one write. */
static gboolean write_suppressions(const ClewReview *review, const ClewReviewOptions *options,
                                   GError **error) {
    const char *path = options->new_suppressions_path;
    g_autoptr(GPtrArray) left = g_ptr_array_copy(review->findings, NULL, NULL);
    g_autoptr(GPtrArray) present = clew_suppressions_new();
    g_ptr_array_set_free_func(left, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !clew_suppressions_read(present, path, error))
        return FALSE;
    clew_silence(left, present);
    guint n;
    g_autofree char *entries =
        clew_suppressions_for(left, MAX(options->mildest_failing, CLEW_SEVERITY_WARNING), &n);
    g_autofree char *text = g_strconcat(n > 0 && present->len > 0 ? "\n" : "", entries, NULL);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileOutputStream) stream = g_file_append_to(file, G_FILE_CREATE_NONE, NULL, error);
    fflush(stdout);
    if (!stream ||
        !g_output_stream_write_all(G_OUTPUT_STREAM(stream), text, strlen(text), NULL, NULL, error))
        return FALSE;
    fprintf(stderr, "clew: added %u %s to %s\n", n, n == 1 ? "entry" : "entries", path);
    return TRUE;
}

int clew_review_trace(const char *trace, const ClewReviewOptions *options, FILE *out) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) findings = clew_check_trace(
        trace, (ClewCheckWish){.exchange = clew_program_exchange}, &clew_progress_line, &error);
    if (!findings)
        return clew_print_error(error);
    if (clew_program_exchange && clew_program_exchange->index > 0)
        return CLEW_EXIT_FINE;
    ClewReview review = {trace, findings, options->suppressions};
    /* A fault in the script must not cost the findings. */
    g_autoptr(ClewHistory) history =
        options->script ? clew_history_open(trace, &clew_progress_line, &error) : NULL;
    if (history)
        clew_check_with_script(history, options->script, findings, &clew_progress_line, &error);
    if (error && options->format >= CLEW_AS_JSON)
        return clew_print_error(error);
    review.n_silenced = review.suppressions ? clew_silence(findings, review.suppressions) : 0;
    print_review(&review, options->format, out);
    if (error || (options->new_suppressions_path && !write_suppressions(&review, options, &error)))
        return clew_print_error(error);
    for (ClewSeverity severity = 0; severity <= options->mildest_failing; severity++)
        if (clew_diagnostics_count(findings, severity) > 0)
            return CLEW_EXIT_FAILED;
    return CLEW_EXIT_FINE;
}
