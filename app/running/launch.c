#include "running/launch.h"

#include "base/error.h"
#include "common/shell.h"

#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_MILLISECONDS = 5000 };

typedef struct {
    const ClewLaunch *wish;
    GPid launcher;
    gboolean ended;
    int status;
    int own_status; /* if Clew ended the run, else 0 */
    guint grace;
} Launch;

static gboolean kill_launcher(gpointer data) {
    kill(((const Launch *)data)->launcher, SIGKILL);
    return G_SOURCE_CONTINUE;
}

/* The launcher gets a chance to end its ranks itself, which reaches other nodes too. */
static gboolean stop(Launch *launch, int status) {
    if (!launch->own_status) {
        launch->own_status = status;
        if (launch->wish->before_stop)
            launch->wish->before_stop(launch->wish->data);
        launch->grace = g_timeout_add(GRACE_MILLISECONDS, kill_launcher, launch);
        kill(launch->launcher, SIGTERM);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean on_timeout(gpointer data) {
    if (!((Launch *)data)->own_status)
        fputs("clew: the time is up; ending the run\n", stderr);
    return stop(data, CLEW_EXIT_TIMED_OUT);
}

static gboolean on_watch(gpointer data) {
    Launch *launch = data;
    int status = launch->own_status ? 0 : launch->wish->watch(launch->wish->data);
    return status ? stop(launch, status) : G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(gpointer launch) {
    return stop(launch, CLEW_SIGNAL_STATUS + SIGINT);
}

static volatile sig_atomic_t terminating_signal = SIGTERM;

static gboolean on_terminate(gpointer launch) {
    return stop(launch, CLEW_SIGNAL_STATUS + terminating_signal);
}

/* GLib cannot wait for SIGXCPU, with which some batch systems end a job. */
static void pass_on_as_terminate(int number) {
    terminating_signal = number;
    kill(getpid(), SIGTERM);
}

static void watch_signals(Launch *launch) {
    g_unix_signal_add(SIGINT, on_interrupt, launch);
    g_unix_signal_add(SIGTERM, on_terminate, launch);
    if (signal(SIGXCPU, pass_on_as_terminate) == SIG_IGN)
        signal(SIGXCPU, SIG_IGN);
}

static void on_exit_of_launcher(GPid pid G_GNUC_UNUSED, int wait_status, gpointer data) {
    Launch *launch = data;
    launch->ended = TRUE;
    launch->status = clew_shell_status(wait_status);
}

/* As a subreaper, this process inherits whatever the launcher leaves, generation by generation. */
static void end_orphans(void) {
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    for (;;) {
        g_autofree char *list = NULL;
        if (!g_file_get_contents(path, &list, NULL, NULL) || !*g_strstrip(list))
            return;
        g_auto(GStrv) children = g_strsplit(list, " ", -1);
        for (char **child = children; *child; child++)
            kill((pid_t)g_ascii_strtoll(*child, NULL, 10), SIGKILL);
        for (char **child = children; *child; child++)
            waitpid((pid_t)g_ascii_strtoll(*child, NULL, 10), NULL, 0);
    }
}

/* If Clew itself is killed, the run ends too instead of spinning unwatched. */
static void follow_parent(gpointer unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* MPICH's launcher loses a SIGTERM that comes while it starts, and then hangs. */
static G_NORETURN void outlast_clew(int clew, int launcher) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int file = 0; file < MAX(clew, launcher); file++)
        if (file != clew && file != launcher)
            close(file);
    closefrom(MAX(clew, launcher) + 1);
    struct pollfd ends[] = {{launcher, POLLIN}, {clew, POLLIN}};
    if (poll(ends, G_N_ELEMENTS(ends), -1) > 0 && poll(ends, 1, GRACE_MILLISECONDS) == 0)
        syscall(SYS_pidfd_send_signal, launcher, SIGKILL, NULL, 0);
    _exit(0);
}

/* Returns a process that ends with the launcher, and kills it if it outlives Clew; or -1. */
static pid_t start_guard(GPid launcher) {
    int own = (int)syscall(SYS_pidfd_open, getpid(), 0);
    int other = (int)syscall(SYS_pidfd_open, launcher, 0);
    pid_t guard = own >= 0 && other >= 0 ? fork() : -1;
    if (guard == 0)
        outlast_clew(own, other);
    close(own);
    close(other);
    return guard;
}

gboolean clew_launch(const ClewLaunch *wish, int *status, GError **error) {
    Launch launch = {wish};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        (wish->keeps_input ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);
    if (!g_spawn_async(wish->folder, wish->command, wish->environment, flags, follow_parent, NULL,
                       &launch.launcher, error))
        return FALSE;
    pid_t guard = start_guard(launch.launcher);
    g_child_watch_add(launch.launcher, on_exit_of_launcher, &launch);
    watch_signals(&launch);
    if (wish->timeout > 0)
        g_timeout_add((guint)MAX(wish->timeout * 1000, 1), on_timeout, &launch);
    if (wish->watch)
        g_timeout_add(CLEW_WATCH_PERIOD / G_TIME_SPAN_MILLISECOND, on_watch, &launch);
    while (!launch.ended)
        g_main_context_iteration(NULL, TRUE);
    while (g_source_remove_by_user_data(&launch))
        continue;
    if (guard > 0)
        waitpid(guard, NULL, 0);
    if (launch.own_status)
        end_orphans();
    *status = launch.own_status ? launch.own_status : launch.status;
    return TRUE;
}
