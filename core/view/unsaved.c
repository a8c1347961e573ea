#include "view/unsaved.h"

#include <glib/gstdio.h>

static char *path_for(const char *trace) {
    g_autofree char *absolute = g_canonicalize_filename(trace, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
    return g_strdup_printf("%s/clew/unsaved/%s.ari", g_get_user_state_dir(), digest);
}

gboolean clew_unsaved_write(const char *trace, const char *script, GError **error) {
    g_autofree char *path = path_for(trace);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents(path, script, -1, error);
}

char *clew_unsaved_read(const char *trace) {
    g_autofree char *path = path_for(trace);
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return NULL;
    return g_utf8_make_valid(text, (gssize)length);
}

void clew_unsaved_discard(const char *trace) {
    g_autofree char *path = path_for(trace);
    g_remove(path);
}
