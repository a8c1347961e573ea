#include "view/saved.h"

#include "base/error.h"
#include "formats/formats.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

#define SCRIPT_FILE "session.ari"
#define VIEW_FILE "view.json"

enum { VIEW_VERSION = 1 };

void clew_saved_clear(ClewSaved *saved) {
    g_clear_pointer(&saved->script, g_free);
    json_object_put(g_steal_pointer(&saved->view));
}

static char *read_text(const char *path) {
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &length, NULL))
        return NULL;
    return g_utf8_make_valid(text, (gssize)length);
}

static char *read_attachment(const char *trace, const char *name) {
    g_autoptr(GBytes) bytes = clew_trace_read_attachment(trace, name);
    if (!bytes || g_bytes_get_size(bytes) == 0)
        return NULL;
    return g_utf8_make_valid(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

ClewSaved clew_saved_read(const char *trace) {
    g_autofree char *text = read_attachment(trace, VIEW_FILE);
    ClewSaved saved = {read_attachment(trace, SCRIPT_FILE), text ? json_tokener_parse(text) : NULL};
    if (clew_view_get_int(saved.view, "version", VIEW_VERSION, VIEW_VERSION, 0) == 0)
        json_object_put(g_steal_pointer(&saved.view));
    return saved;
}

gboolean clew_saved_can_write(const char *trace) {
    return g_file_test(trace, G_FILE_TEST_IS_DIR) && g_access(trace, W_OK) == 0;
}

static gboolean write_file(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents(path, text, -1, error);
}

/* The script that is replaced stays as a backup, since it may have been another session's. */
gboolean clew_saved_write(const ClewSaved *saved, const char *bundle, GError **error) {
    g_autofree char *old = read_attachment(bundle, SCRIPT_FILE);
    if (old && !g_str_has_prefix(saved->script, old) &&
        !write_file(bundle, SCRIPT_FILE "~", old, error))
        return FALSE;
    clew_view_set_int(saved->view, "version", VIEW_VERSION);
    return write_file(bundle, SCRIPT_FILE, saved->script, error) &&
           write_file(bundle, VIEW_FILE,
                      json_object_to_json_string_ext(saved->view, JSON_C_TO_STRING_PRETTY), error);
}

static gboolean copy_files(const char *from, const char *to, GError **error) {
    g_autoptr(GDir) dir = g_dir_open(from, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autoptr(GFile) source = g_file_new_build_filename(from, name, NULL);
        g_autoptr(GFile) target = g_file_new_build_filename(to, name, NULL);
        if (g_file_query_file_type(source, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL) ==
                G_FILE_TYPE_REGULAR &&
            !g_file_copy(source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error))
            return FALSE;
    }
    return dir != NULL;
}

static void remove_folder(const char *folder) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
}

static gboolean refuse(const char *path, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT, "cannot make %s: %s", path, g_strerror(errno));
}

gboolean clew_saved_write_copy(const ClewSaved *saved, const char *bundle, const char *copy,
                               GError **error) {
    g_autofree char *draft = g_strconcat(copy, ".XXXXXX", NULL);
    if (!g_mkdtemp_full(draft, 0777))
        return refuse(copy, error);
    if (copy_files(bundle, draft, error) && clew_saved_write(saved, draft, error) &&
        (g_rename(draft, copy) == 0 || refuse(copy, error)))
        return TRUE;
    remove_folder(draft);
    return FALSE;
}

static char *unsaved_path(const char *trace) {
    g_autofree char *absolute = g_canonicalize_filename(trace, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
    return g_strdup_printf("%s/clew/unsaved/%s.ari", g_get_user_state_dir(), digest);
}

gboolean clew_unsaved_write(const char *trace, const char *script, GError **error) {
    g_autofree char *path = unsaved_path(trace);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents(path, script, -1, error);
}

char *clew_unsaved_read(const char *trace) {
    g_autofree char *path = unsaved_path(trace);
    return read_text(path);
}

void clew_unsaved_discard(const char *trace) {
    g_autofree char *path = unsaved_path(trace);
    g_remove(path);
}

const char *clew_view_get_text(json_object *view, const char *key) {
    json_object *value = json_object_object_get(view, key);
    const char *text =
        json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
    return text && g_utf8_validate(text, -1, NULL) ? text : NULL;
}

gint64 clew_view_get_int(json_object *view, const char *key, gint64 low, gint64 high,
                         gint64 otherwise) {
    json_object *value = json_object_object_get(view, key);
    gint64 number = json_object_get_int64(value);
    return json_object_is_type(value, json_type_int) && number >= low && number <= high ? number
                                                                                        : otherwise;
}

void clew_view_set_text(json_object *view, const char *key, const char *text) {
    if (text)
        json_object_object_add(view, key, json_object_new_string(text));
}

void clew_view_set_int(json_object *view, const char *key, gint64 number) {
    json_object_object_add(view, key, json_object_new_int64(number));
}
