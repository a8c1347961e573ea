#include "replaying/janitor.h"

#include "base/io/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TRIES = 50, PAUSE = 200 * G_TIME_SPAN_MILLISECOND };

static void await_end_of(int socket) {
    while (read(socket, &(char){0}, 1) < 0 && errno == EINTR)
        continue;
}

/* A program may have taken away the right to empty its folders. */
static void unlock_tree(const char *path) {
    GStatBuf status;
    if (g_lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || g_chmod(path, 0700) != 0)
        return;
    g_autoptr(GPtrArray) names = clew_list_folder(path);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        unlock_tree(child);
    }
}

/* It outlives the signals that end Clew, and holds none of Clew's pipes open. After a kill, the
 * ranks may go on writing for a moment. */
static G_NORETURN void serve(int socket, const char *folder) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    dup2(socket, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    await_end_of(STDIN_FILENO);
    for (int i = 0; i < MOST_TRIES && !clew_remove_tree(folder); i++) {
        unlock_tree(folder);
        g_usleep(PAUSE);
    }
    _exit(0);
}

/* It is a grandchild, because Clew kills its own children with the run. */
int clew_janitor_start(const char *folder, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        clew_fail_on_file(error, folder);
        return -1;
    }
    pid_t child = fork();
    if (child == 0) {
        pid_t grandchild = fork();
        if (grandchild == 0)
            serve(ends[1], folder);
        _exit(grandchild < 0 ? errno : 0);
    }
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) > 0)
        errno = WEXITSTATUS(status);
    gboolean serves = (child > 0 && status == 0) || clew_fail_on_file(error, folder);
    close(ends[1]);
    if (!serves)
        close(ends[0]);
    return serves ? ends[0] : -1;
}

void clew_janitor_finish(int janitor) {
    shutdown(janitor, SHUT_WR);
    await_end_of(janitor);
    close(janitor);
}
