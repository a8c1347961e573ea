/* Folders for a while. Each is named after its process, so that others can tell when it is left
 * over. Locks could not tell that on every file system. */
#include "base/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>

#define PREFIX ".clew-"

enum { SYSTEM_DIGITS = 12, ABANDONED_AFTER_SECONDS = 7 * 24 * 60 * 60 };

/* Equal for the processes that see each other's ids. */
static char *name_system(void) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    g_autofree char *boot = NULL;
    g_autofree char *space = g_file_read_link("/proc/self/ns/pid", NULL);
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    g_autofree char *all = g_strconcat(host, boot ? boot : "", space, NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    digest[SYSTEM_DIGITS] = '\0';
    return digest;
}

/* A process of another machine, or of before a restart, cannot be asked. */
static gboolean is_left_over(const char *path, const char *name, const char *system) {
    GStatBuf status;
    if (!g_str_has_prefix(name, PREFIX) ||
        !g_regex_match_simple("^\\" PREFIX "[0-9a-f]{12}-[1-9][0-9]{0,8}-\\w{6}$", name, 0, 0) ||
        g_lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return FALSE;
    if (!g_str_has_prefix(name + strlen(PREFIX), system))
        return time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS;
    pid_t owner = (pid_t)g_ascii_strtoll(name + strlen(PREFIX "-") + SYSTEM_DIGITS, NULL, 10);
    return kill(owner, 0) != 0 && errno == ESRCH;
}

static void sweep(const char *folder, const char *system) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_left_over(path, name, system))
            clew_remove_tree(path);
    }
}

static void leave_session(gpointer unused G_GNUC_UNUSED) {
    setsid();
}

/* No handler runs at SIGKILL, so a shell waits for this process's end of a pipe to close. It has
 * a session of its own, which signals for the whole job miss. */
static void start_cleaner(const char *stem) {
    const char *const command[] = {
        "/bin/sh",      "-c", "read -r _; command -p rm -rf --one-file-system \"$1\"??????",
        "clew-cleaner", stem, NULL};
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return;
    if (!g_spawn_async_with_fds("/", (char **)command, (char *[]){NULL},
                                G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                leave_session, NULL, NULL, ends[0], -1, -1, NULL))
        close(ends[1]);
    close(ends[0]);
}

/* One cleaner serves all of a process's folders in one place. */
static void ensure_cleaner(const char *stem) {
    static GMutex lock;
    static GHashTable *stems;
    g_mutex_lock(&lock);
    if (!stems)
        stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (g_hash_table_add(stems, g_strdup(stem)))
        start_cleaner(stem);
    g_mutex_unlock(&lock);
}

ClewScratch *clew_scratch_new(const char *parent, GError **error) {
    const char *named = parent ? parent : g_get_tmp_dir();
    g_autofree char *folder = realpath(named, NULL);
    if (!folder) {
        clew_fail_on_file(error, named);
        return NULL;
    }
    g_autofree char *system = name_system();
    g_autofree char *stem = g_strdup_printf("%s/" PREFIX "%s-%d-", folder, system, getpid());
    g_autofree char *path = g_strconcat(stem, "XXXXXX", NULL);
    sweep(folder, system);
    ensure_cleaner(stem);
    if (g_mkdtemp(path))
        return g_steal_pointer(&path);
    clew_fail_on_file(error, named);
    return NULL;
}

void clew_scratch_free(ClewScratch *scratch) {
    clew_remove_tree(scratch);
    g_free(scratch);
}
