#include "replaying/mounts.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

static gboolean tell_kernel(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return FALSE;
    gboolean is_told = write(file, text, strlen(text)) > 0;
    close(file);
    return is_told;
}

/* The user stays who they are, and the programs that Clew starts gain no rights. */
static gboolean enter_as_user(void) {
    g_autofree char *users = g_strdup_printf("%u %u 1", geteuid(), geteuid());
    g_autofree char *groups = g_strdup_printf("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && tell_kernel("/proc/self/uid_map", users) &&
           tell_kernel("/proc/self/setgroups", "deny") && tell_kernel("/proc/self/gid_map", groups);
}

/* Root would lose its right to others' files in a user namespace. */
gboolean clew_mounts_enter(void) {
    return (unshare(CLONE_NEWNS) == 0 || (geteuid() != 0 && enter_as_user())) &&
           mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

/* A child tries, since there is no way back from a namespace that proves useless. */
gboolean clew_mounts_are_possible(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(!clew_mounts_enter());
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void append_option(GString *options, const char *name, const char *path) {
    g_string_append_printf(options, "%s%s=", options->len ? "," : "", name);
    for (const char *c = path; *c; c++)
        g_string_append_printf(options, "%s%c", strchr(",:\\", *c) ? "\\" : "", *c);
}

char *clew_mounts_overlay(const char *folder, const char *layer) {
    g_autofree char *changes = g_build_filename(layer, "changes", NULL);
    g_autofree char *work = g_build_filename(layer, "work", NULL);
    g_autofree char *view = g_build_filename(layer, "view", NULL);
    g_autoptr(GString) options = g_string_new(NULL);
    append_option(options, "lowerdir", folder);
    append_option(options, "upperdir", changes);
    append_option(options, "workdir", work);
    gboolean is_mounted = g_mkdir_with_parents(changes, 0700) == 0 && g_mkdir(work, 0700) == 0 &&
                          g_mkdir(view, 0700) == 0 &&
                          mount("overlay", view, "overlay", 0, options->str) == 0;
    return is_mounted ? g_steal_pointer(&view) : NULL;
}

gboolean clew_mounts_bind(const char *source, const char *target) {
    return mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0;
}
