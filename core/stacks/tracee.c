#include "stacks/tracee.h"

#include "base/io/files.h"
#include "stacks/job.h"

#include <errno.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* In microseconds. A thread needs a core to stop, and one in state D may never leave the kernel. */
enum { SHORTEST_NAP = 20, LONGEST_NAP = 2000, PATIENCE = 10000000, PATIENCE_IN_KERNEL = 500000 };

typedef struct {
    int thread;
    ClewStoppedFunc visit;
    gpointer data;
} Visit;

static gboolean is_in_state(int thread, char state) {
    g_autofree char *text = clew_process_status(thread, "State");
    return text[0] == state;
}

/* WNOWAIT leaves a signal with the thread, so that it is not lost if Clew is killed. */
static int await_stop(int thread, siginfo_t *stop) {
    gint64 start = g_get_monotonic_time();
    for (gulong nap = SHORTEST_NAP;; nap = MIN(nap + nap / 4, LONGEST_NAP)) {
        *stop = (siginfo_t){0};
        if (waitid(P_PID, (id_t)thread, stop, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return ESRCH;
        if (stop->si_pid)
            return stop->si_code == CLD_TRAPPED ? 0 : ESRCH;
        gint64 waited = g_get_monotonic_time() - start;
        if (waited > PATIENCE || (waited > PATIENCE_IN_KERNEL && is_in_state(thread, 'D')))
            return ETIMEDOUT;
        g_usleep(nap);
    }
}

/* PTRACE_ATTACH, which libdw would use, sends a SIGSTOP that outlives a tracer that is killed. */
static gpointer trace(gpointer data) {
    const Visit *visit = data;
    if (ptrace(PTRACE_SEIZE, visit->thread, NULL, NULL) != 0 ||
        ptrace(PTRACE_INTERRUPT, visit->thread, NULL, NULL) != 0)
        return GINT_TO_POINTER(errno);
    siginfo_t stop;
    int failure = await_stop(visit->thread, &stop);
    if (failure)
        return GINT_TO_POINTER(failure);
    visit->visit(visit->thread, visit->data);
    intptr_t signal = stop.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : stop.si_status;
    ptrace(PTRACE_DETACH, visit->thread, NULL, signal);
    return NULL;
}

/* Only its tracer's end frees a thread that has not stopped, so each has a tracer of its own. */
static int visit_thread(Visit visit) {
    int failure = GPOINTER_TO_INT(g_thread_join(g_thread_new("attach", trace, &visit)));
    gboolean has_ended =
        failure == EPERM && (is_in_state(visit.thread, 'Z') || is_in_state(visit.thread, '\0'));
    return failure == ESRCH || has_ended ? 0 : failure;
}

int clew_visit_threads(int pid, ClewStoppedFunc visit, gpointer data) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    int first_failure = visit_thread((Visit){pid, visit, data});
    for (guint i = 0; i < names->len; i++) {
        int thread = (int)g_ascii_strtoll(names->pdata[i], NULL, 10);
        int failure = thread == pid ? 0 : visit_thread((Visit){thread, visit, data});
        first_failure = first_failure ? first_failure : failure;
    }
    return first_failure;
}
