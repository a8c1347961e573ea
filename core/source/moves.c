#include "source/moves.h"

#include <glib/gstdio.h>
#include <string.h>

/* Each place that has moved has a file, with a line for each place that it has gone to. */
static char *record_for(const char *from) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, from, -1);
    return g_build_filename(g_get_user_state_dir(), "clew", "sources", digest, NULL);
}

/* The latest comes first. */
static GStrv read_record(const char *from) {
    g_autofree char *record = record_for(from);
    g_autofree char *text = NULL;
    g_file_get_contents(record, &text, NULL, NULL);
    return g_strsplit(text ? text : "", "\n", -1);
}

static gboolean add_to_record(const char *from, const char *to, GError **error) {
    g_autofree char *record = record_for(from);
    g_autofree char *folder = g_path_get_dirname(record);
    g_auto(GStrv) earlier = read_record(from);
    g_autoptr(GString) text = g_string_new(to);
    for (char **place = earlier; *place; place++)
        if (!g_str_equal(*place, to))
            g_string_append_printf(text, "\n%s", *place);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents(record, text->str, -1, error);
}

gboolean clew_moves_add(const char *from, const char *to, GError **error) {
    g_autofree char *old = g_strdup(from);
    g_autofree char *new = g_strdup(to);
    for (gboolean is_file = TRUE;; is_file = FALSE) {
        char *old_end = strrchr(old, '/');
        char *new_end = strrchr(new, '/');
        if (!add_to_record(old, new, error))
            return FALSE;
        if (!old_end || !new_end || old_end == old || !(is_file || g_str_equal(old_end, new_end)))
            return TRUE;
        *old_end = *new_end = '\0';
    }
}

char *clew_moves_follow(const char *from) {
    g_autofree char *old = g_strdup(from);
    for (char *end = old + strlen(old); end && end > old; end = strrchr(old, '/')) {
        *end = '\0';
        g_auto(GStrv) places = read_record(old);
        for (char **place = places; *place; place++) {
            g_autofree char *path = g_strconcat(*place, from + (end - old), NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}
