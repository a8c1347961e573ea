#include "running/diagnosis.h"

#include "check/check.h"
#include "common/command.h"
#include "common/output.h"
#include "formats/parts/follower.h"
#include "formats/storage/folder.h"

#include <glib-unix.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* Looking takes at most a tenth of the time. */
enum { LEAST_PAUSE = 250 * G_TIME_SPAN_MILLISECOND, PAUSE_FACTOR = 10 };

/* The bytes of the latest records that a look goes by. */
enum { MOST_KEPT = 1 << 20 };

/* What the child writes. With the second, it asks its parent to look at the ranks' threads, which
 * the kernel may show only to an ancestor. */
enum { DEADLOCK = 'd', DOUBTFUL_THREADS = 't' };

void clew_diagnose_bundle(const char *bundle) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) findings =
        clew_check_trace(bundle, (ClewCheckWish){.only_errors = TRUE}, NULL, &error);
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

static char look(ClewFollower *follower) {
    g_autoptr(ClewHistory) history =
        clew_follower_sees_all_busy(follower) ? NULL : clew_follower_look(follower, NULL, NULL);
    g_autoptr(GPtrArray) findings = history ? clew_check_errors(history, NULL, NULL) : NULL;
    for (guint i = 0; findings && i < findings->len; i++)
        if (((const ClewDiagnostic *)findings->pdata[i])->is_certain_hang)
            return DEADLOCK;
    return history && has_doubtful_threads(history) ? DOUBTFUL_THREADS : 0;
}

/* A look that had much to catch up on says nothing of what the next will cost. */
int clew_look_for_deadlock(const char *bundle) {
    g_autoptr(ClewFollower) follower = clew_follower_new(bundle, MOST_KEPT);
    for (gint64 last_cost = 0;;) {
        gint64 start = g_get_monotonic_time();
        char news = look(follower);
        if (news && write(STDOUT_FILENO, &news, 1) < 1)
            return CLEW_EXIT_BAD_INPUT;
        gint64 cost = g_get_monotonic_time() - start;
        g_usleep((gulong)MAX(LEAST_PAUSE, PAUSE_FACTOR * MIN(cost, last_cost)));
        last_cost = cost;
    }
}

static void follow_parent(gpointer unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_child(ClewDeadlockWatch *watch) {
    g_autofree char *option = g_strconcat("--" CLEW_DEADLOCK_OPTION "=", watch->bundle, NULL);
    char *command[] = {"/proc/self/exe", "record", option, NULL};
    watch->next_start = g_get_monotonic_time() + (gint64)PAUSE_FACTOR * LEAST_PAUSE;
    if (g_spawn_async_with_pipes(NULL, command, NULL,
                                 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, follow_parent,
                                 NULL, &watch->child, NULL, &watch->news, NULL, NULL))
        g_unix_set_fd_nonblocking(watch->news, TRUE, NULL);
}

gboolean clew_deadlock_watch_poll(ClewDeadlockWatch *watch) {
    char news[64];
    if (!watch->child && g_get_monotonic_time() >= watch->next_start)
        start_child(watch);
    ssize_t count = watch->child ? read(watch->news, news, sizeof news) : -1;
    if (count == 0)
        clew_deadlock_watch_clear(watch);
    if (count <= 0)
        return FALSE;
    if (memchr(news, DEADLOCK, (gsize)count))
        return TRUE;
    clew_bundle_note_threads(watch->bundle);
    return FALSE;
}

/* The child may have been reaped with the launcher's orphans. */
void clew_deadlock_watch_clear(ClewDeadlockWatch *watch) {
    if (!watch->child)
        return;
    if (waitpid(watch->child, NULL, WNOHANG) == 0) {
        kill(watch->child, SIGKILL);
        waitpid(watch->child, NULL, 0);
    }
    close(watch->news);
    watch->child = 0;
}
