#include "review/review.h"

#include "base/text.h"
#include "session/session.h"

#include <string.h>

/* Its site has a folder, so that nobody looks for the script among the program's sources. */
static void note_failure(const ClewReport *report, gpointer findings) {
    if (!report->failed)
        return;
    const char *text = report->text->str;
    g_autofree char *summary = g_strndup(text, strcspn(text, "\n"));
    ClewDiagnostic *finding = clew_diagnostic_new(CLEW_FINDING_SCRIPT, CLEW_NONE, summary, 1);
    guint line, column;
    clew_span_locate(report->statement->span, &line, &column);
    g_autofree char *path = g_canonicalize_filename(report->statement->span.source->name, NULL);
    g_autofree char *site = g_strdup_printf("%s:%u", path, line);
    clew_ids_add(finding->sites, clew_intern_text(site, -1));
    finding->explanation = strchr(text, '\n') ? g_strdup(strchr(text, '\n') + 1) : NULL;
    g_ptr_array_insert(findings, (gint)clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR),
                       finding);
}

gboolean clew_check_with_script(const ClewHistory *history, const ClewSource *script,
                                GPtrArray *findings, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    ClewRunOptions options = {.progress = progress, .on_report = note_failure, .data = findings};
    return clew_session_run(session, script, &options, NULL, error);
}

char *clew_review_tally(const ClewReview *review) {
    GString *tally = g_string_new(NULL);
    for (ClewSeverity severity = CLEW_SEVERITY_ERROR; severity <= CLEW_SEVERITY_NOTE; severity++)
        clew_append_count(g_string_append(tally, tally->len ? ", " : ""),
                          clew_diagnostics_count(review->findings, severity),
                          clew_severity_name(severity));
    if (review->suppressions)
        g_string_append_printf(tally, "; %u silenced", review->n_silenced);
    return g_string_free(g_string_append_c(tally, '.'), FALSE);
}

char *clew_suppression_outcome(const ClewSuppression *suppression) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "The entry '%s' ", suppression->name);
    if (suppression->n_silenced > 0)
        clew_append_count(g_string_append(out, "silenced "), suppression->n_silenced, "finding");
    else if (suppression->has_matched)
        g_string_append(out, "matched only beside another entry, or only some cases of a finding");
    else if (suppression->would_match_later)
        g_string_append(out, "matched nothing, but would with a line ... before its frames");
    else
        g_string_append(out, "matched nothing");
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

json_object *clew_review_json(const ClewReview *review) {
    json_object *object = clew_diagnostics_json(review->findings);
    if (!review->suppressions)
        return object;
    json_object *entries = json_object_new_array();
    for (guint i = 0; i < review->suppressions->len; i++) {
        const ClewSuppression *suppression = review->suppressions->pdata[i];
        json_object *entry = json_object_new_object();
        clew_json_add_text(entry, "name", suppression->name);
        clew_json_add_text(entry, "file", suppression->file);
        clew_json_add_int(entry, "line", suppression->line);
        clew_json_add_int(entry, "silenced", suppression->n_silenced);
        json_object_object_add(entry, "matched", json_object_new_boolean(suppression->has_matched));
        json_object_array_add(entries, entry);
    }
    clew_json_add_int(object, "silenced", review->n_silenced);
    json_object_object_add(object, "suppressions", entries);
    return object;
}
