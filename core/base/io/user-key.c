#include "base/io/user-key.h"

#include "base/io/files.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum { KEY_BYTES = 32 };

static char *key_path(void) {
    return g_build_filename(g_get_user_state_dir(), "clew", "key", NULL);
}

static gboolean is_sound(const GStatBuf *status) {
    return S_ISREG(status->st_mode) && status->st_size == KEY_BYTES &&
           status->st_uid == geteuid() && !(status->st_mode & (S_IRWXG | S_IRWXO));
}

GBytes *clew_user_key_read(void) {
    g_autofree char *path = key_path();
    GStatBuf status;
    return g_stat(path, &status) == 0 && is_sound(&status) ? clew_file_read(path, KEY_BYTES, NULL)
                                                           : NULL;
}

/* Of jobs that start together, link() lets the first one win, so all sign with the same key. */
static gboolean make_key(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    char key[KEY_BYTES];
    if (getentropy(key, sizeof key) != 0 || g_mkdir_with_parents(folder, 0700) != 0)
        return FALSE;
    g_autoptr(ClewScratch) scratch = clew_scratch_new(folder, NULL);
    g_autofree char *draft = scratch ? g_build_filename(scratch, "key", NULL) : NULL;
    return draft &&
           g_file_set_contents_full(draft, key, sizeof key, G_FILE_SET_CONTENTS_DURABLE, 0600,
                                    NULL) &&
           link(draft, path) == 0;
}

GBytes *clew_user_key_ensure(void) {
    g_autofree char *path = key_path();
    GStatBuf status;
    gboolean exists = g_stat(path, &status) == 0;
    if (exists && !is_sound(&status) && status.st_uid == geteuid())
        exists = g_unlink(path) != 0;
    if (!exists)
        make_key(path);
    return clew_user_key_read();
}
