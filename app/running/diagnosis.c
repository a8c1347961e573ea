#include "running/diagnosis.h"

#include "check/check.h"
#include "common/command.h"
#include "common/output.h"
#include "formats/bundle.h"

/* Reading the growing bundle takes at most a tenth of the time. */
enum { LEAST_PAUSE = 250 * G_TIME_SPAN_MILLISECOND, PAUSE_FACTOR = 10 };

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
