#include "widgets/remembered.h"

static char *state_path(void) {
    return g_build_filename(g_get_user_state_dir(), "clew", "window.ini", NULL);
}

GKeyFile *clew_remembered_load(void) {
    g_autofree char *path = state_path();
    g_autoptr(GKeyFile) state = g_key_file_new();
    return g_key_file_load_from_file(state, path, G_KEY_FILE_NONE, NULL) ? g_steal_pointer(&state)
                                                                         : g_key_file_new();
}

/* A command may hold a password, so only the user can read it. */
void clew_remembered_store(GKeyFile *state) {
    g_autofree char *path = state_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = g_key_file_to_data(state, NULL, NULL);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

int clew_remembered_int(GKeyFile *state, const char *group, const char *key, int low, int high,
                        int otherwise) {
    g_autofree char *text = g_key_file_get_value(state, group, key, NULL);
    gint64 number;
    return text && g_ascii_string_to_signed(text, 10, low, high, &number, NULL) ? (int)number
                                                                                : otherwise;
}

char *clew_remembered_text(GKeyFile *state, const char *group, const char *key,
                           const char *otherwise) {
    char *text = g_key_file_get_string(state, group, key, NULL);
    return text ? text : g_strdup(otherwise);
}
