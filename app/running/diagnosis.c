#include "running/diagnosis.h"

#include "check/check.h"
#include "common/command.h"
#include "common/output.h"
#include "formats/bundle/bundle.h"
#include "formats/storage/folder.h"
#include "running/launch.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* Reading the growing bundle takes at most a tenth of the time. */
enum { LEAST_PAUSE = 250 * G_TIME_SPAN_MILLISECOND, PAUSE_FACTOR = 10 };

/* No failure of the child itself has these. With the second, it asks its parent to look at the
 * ranks' threads, which the kernel may show only to an ancestor. */
enum { DEADLOCK_STATUS = 3, THREADS_STATUS };

void clew_diagnose_bundle(const char *bundle) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = clew_bundle_read(bundle, NULL, &error);
    g_autoptr(GPtrArray) findings = history ? clew_check_errors(history, NULL, &error) : NULL;
    if (findings)
        clew_print_findings(stderr, findings);
    else
        clew_print_error(error);
}

static gboolean has_doubtful_threads(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewExitState state = clew_history_exit_state(history, pid);
        if (state.other_threads != CLEW_THREADS_STILL &&
            state.seen_until - state.active_until > (gint64)LEAST_PAUSE * 1000)
            return TRUE;
    }
    return FALSE;
}

int clew_look_for_deadlock(const char *bundle) {
    g_autoptr(ClewHistory) history = clew_bundle_read(bundle, NULL, NULL);
    g_autoptr(GPtrArray) findings = history ? clew_check_errors(history, NULL, NULL) : NULL;
    for (guint i = 0; findings && i < findings->len; i++)
        if (((const ClewDiagnostic *)findings->pdata[i])->is_certain_hang)
            return DEADLOCK_STATUS;
    return history && has_doubtful_threads(history) ? THREADS_STATUS : CLEW_EXIT_FINE;
}

static void follow_parent(gpointer unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_look(ClewDeadlockWatch *watch) {
    g_autofree char *option = g_strconcat("--" CLEW_DEADLOCK_OPTION "=", watch->bundle, NULL);
    char *command[] = {"/proc/self/exe", "record", option, NULL};
    watch->started = g_get_monotonic_time();
    if (!g_spawn_async(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, follow_parent, NULL,
                       &watch->child, NULL))
        watch->next_look = watch->started + LEAST_PAUSE;
}

gboolean clew_deadlock_watch_poll(ClewDeadlockWatch *watch) {
    gint64 now = g_get_monotonic_time();
    int status = 0;
    if (!watch->child && now >= watch->next_look)
        start_look(watch);
    if (!watch->child || waitpid(watch->child, &status, WNOHANG) == 0)
        return FALSE;
    watch->child = 0;
    watch->next_look =
        now + MAX(LEAST_PAUSE, PAUSE_FACTOR * (now - watch->started - CLEW_WATCH_PERIOD));
    if (WIFEXITED(status) && WEXITSTATUS(status) == THREADS_STATUS)
        clew_bundle_note_threads(watch->bundle);
    return WIFEXITED(status) && WEXITSTATUS(status) == DEADLOCK_STATUS;
}

/* The child may have been reaped with the launcher's orphans. */
void clew_deadlock_watch_clear(ClewDeadlockWatch *watch) {
    if (watch->child && waitpid(watch->child, NULL, WNOHANG) == 0) {
        kill(watch->child, SIGKILL);
        waitpid(watch->child, NULL, 0);
    }
    watch->child = 0;
}
