#include "diagnosis.h"

#include "base/text.h"
#include "check/check.h"
#include "command.h"
#include "formats/bundle.h"

/* Reading the growing bundle takes at most a tenth of the time. */
enum { LEAST_PAUSE = 250 * G_TIME_SPAN_MILLISECOND, PAUSE_FACTOR = 10 };

void clew_print_findings(FILE *out, const GPtrArray *findings) {
    gboolean in_colour = g_log_writer_supports_color(fileno(out)) && !g_getenv("NO_COLOR");
    for (guint i = 0; i < findings->len; i++) {
        g_autofree char *text = clew_finding_text(findings->pdata[i], in_colour);
        fputs(text, out);
    }
}

void clew_print_tally(FILE *out, const GPtrArray *findings) {
    g_autoptr(GString) tally = g_string_new(NULL);
    for (ClewSeverity severity = CLEW_SEVERITY_ERROR; severity <= CLEW_SEVERITY_NOTE; severity++)
        clew_append_count(g_string_append(tally, tally->len ? ", " : ""),
                          clew_findings_count(findings, severity), clew_severity_name(severity));
    fprintf(out, "%s%s.\n", findings->len ? "\n" : "", tally->str);
}

static GPtrArray *find_errors(const char *bundle, GError **error) {
    g_autoptr(ClewHistory) history = clew_bundle_read(bundle, NULL, error);
    return history ? clew_check_errors(history, NULL, error) : NULL;
}

void clew_diagnose_bundle(const char *bundle) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) findings = find_errors(bundle, &error);
    if (findings)
        clew_print_findings(stderr, findings);
    else
        clew_print_error(error);
}

int clew_watch_for_deadlock(gpointer data) {
    ClewVigil *vigil = data;
    gint64 start = g_get_monotonic_time();
    if (start < vigil->next_look)
        return 0;
    g_autoptr(GPtrArray) findings = find_errors(vigil->bundle, NULL);
    vigil->next_look = start + MAX(LEAST_PAUSE, PAUSE_FACTOR * (g_get_monotonic_time() - start));
    for (guint i = 0; findings && i < findings->len; i++) {
        if (((const ClewFinding *)findings->pdata[i])->is_certain_hang) {
            fputs("clew: the run is deadlocked; ending it\n", stderr);
            return CLEW_EXIT_FAILED;
        }
    }
    return 0;
}
