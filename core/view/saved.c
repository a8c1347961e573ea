#include "view/saved.h"

#include "base/error.h"
#include "base/io/draft.h"
#include "base/io/encoding.h"
#include "export/redaction/session.h"
#include "formats/formats.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

#define SCRIPT_FILE CLEW_ATTACHED_SESSION
#define VIEW_FILE CLEW_ATTACHED_VIEW
#define NEXT_VIEW_FILE VIEW_FILE ".new"

enum { VIEW_VERSION = 1 };

void clew_saved_clear(ClewSaved *saved) {
    g_clear_pointer(&saved->script, g_free);
    json_object_put(g_steal_pointer(&saved->view));
}

static char *read_attachment(const char *trace, const char *name) {
    g_autoptr(GBytes) bytes = clew_trace_read_attachment(trace, name);
    if (!bytes || g_bytes_get_size(bytes) == 0)
        return NULL;
    return g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static json_object *read_view(const char *trace, const char *name) {
    g_autofree char *text = read_attachment(trace, name);
    json_object *view = text && g_utf8_validate(text, -1, NULL) ? json_tokener_parse(text) : NULL;
    if (clew_member_int(view, "version", VIEW_VERSION, VIEW_VERSION, 0) == 0)
        json_object_put(g_steal_pointer(&view));
    return view;
}

static char *digest_of(const char *text) {
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
}

/* The view of a save that was cut short after it had replaced the script, or NULL. */
static json_object *read_next_view(const char *trace, const char *script) {
    json_object *view = read_view(trace, NEXT_VIEW_FILE);
    g_autofree char *digest = digest_of(script);
    if (g_strcmp0(clew_member_text(view, "script_sha256"), digest) != 0)
        json_object_put(g_steal_pointer(&view));
    return view;
}

gboolean clew_saved_check(const ClewSaved *saved, const char *trace, GError **error) {
    g_autofree char *path = g_build_filename(trace, SCRIPT_FILE, NULL);
    return !saved->script || clew_check_utf8(path, 1, saved->script, strlen(saved->script), error);
}

ClewSaved clew_saved_read(const char *trace) {
    char *script = read_attachment(trace, SCRIPT_FILE);
    json_object *next = read_next_view(trace, script);
    return (ClewSaved){script, next ? next : read_view(trace, VIEW_FILE)};
}

/* The system would let root write to a folder that was made read-only. */
gboolean clew_saved_can_write(const char *trace) {
    GStatBuf status;
    return g_stat(trace, &status) == 0 && S_ISDIR(status.st_mode) && (status.st_mode & 0222) &&
           g_access(trace, W_OK) == 0;
}

static gboolean write_file(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents(path, text, -1, error);
}

static gboolean refuse(const char *path, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT, "cannot make %s: %s", path, g_strerror(errno));
}

/* The view owns the text. */
static const char *seal_view(const ClewSaved *saved) {
    g_autofree char *digest = digest_of(saved->script);
    clew_member_set_int(saved->view, "version", VIEW_VERSION);
    clew_member_set_text(saved->view, "script_sha256", digest);
    return json_object_to_json_string_ext(saved->view, JSON_C_TO_STRING_PRETTY);
}

/* Moves the next view into its place if its script is there, and else removes it. */
static gboolean settle_view(const char *bundle, GError **error) {
    g_autofree char *next = g_build_filename(bundle, NEXT_VIEW_FILE, NULL);
    g_autofree char *place = g_build_filename(bundle, VIEW_FILE, NULL);
    g_auto(ClewSaved) found = {read_attachment(bundle, SCRIPT_FILE)};
    found.view = read_next_view(bundle, found.script);
    if (found.view)
        return g_rename(next, place) == 0 || refuse(place, error);
    g_remove(next);
    return TRUE;
}

/* Replacing the script is the one step that commits both files. The script that is replaced stays
 * as a backup, since it may have been another session's. */
static gboolean write_in_place(const ClewSaved *saved, const char *bundle, GError **error) {
    g_autofree char *old = read_attachment(bundle, SCRIPT_FILE);
    gboolean backs_up = old && !g_str_has_prefix(saved->script, old);
    gboolean is_written = settle_view(bundle, error) &&
                          (!backs_up || write_file(bundle, SCRIPT_FILE "~", old, error)) &&
                          write_file(bundle, NEXT_VIEW_FILE, seal_view(saved), error) &&
                          write_file(bundle, SCRIPT_FILE, saved->script, error);
    return settle_view(bundle, is_written ? error : NULL) && is_written;
}

static gboolean copy_files(const char *from, const char *to, const ClewProgress *progress,
                           GError **error) {
    g_autoptr(GDir) dir = g_dir_open(from, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autoptr(GFile) source = g_file_new_build_filename(from, name, NULL);
        g_autoptr(GFile) target = g_file_new_build_filename(to, name, NULL);
        if (g_file_query_file_type(source, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL) ==
                G_FILE_TYPE_REGULAR &&
            !g_file_copy(source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS,
                         progress ? progress->cancellable : NULL, NULL, NULL, error))
            return FALSE;
    }
    return dir != NULL;
}

static gboolean write_copy(const ClewSaved *saved, const char *bundle, const char *copy,
                           const ClewProgress *progress, GError **error) {
    g_autofree char *parent = g_path_get_dirname(copy);
    g_autoptr(ClewScratch) scratch = clew_scratch_new(parent, error);
    if (!scratch)
        return FALSE;
    g_autofree char *draft = g_build_filename(scratch, "draft", NULL);
    if (g_mkdir(draft, 0777) != 0)
        return refuse(copy, error);
    return copy_files(bundle, draft, progress, error) && write_in_place(saved, draft, error) &&
           (g_rename(draft, copy) == 0 || refuse(copy, error));
}

static gboolean write_pack(const ClewSaved *saved, const char *trace, const char *path,
                           const ClewProgress *progress, GError **error) {
    const char *text = seal_view(saved);
    g_autoptr(GBytes) script = g_bytes_new(saved->script, strlen(saved->script));
    g_autoptr(GBytes) view = g_bytes_new(text, strlen(text));
    return clew_export_pack(trace, script, view, saved->privacy, path, progress, error);
}

static gboolean write_script(const ClewSaved *saved, const char *path, GError **error) {
    g_autoptr(GBytes) script = g_bytes_new(saved->script, strlen(saved->script));
    g_autoptr(ClewRedactor) redactor = clew_redactor_new(saved->history);
    g_autoptr(GBytes) shown = !(saved->privacy & CLEW_WITH_COMMAND)
                                  ? clew_redact_script(redactor, script)
                                  : g_bytes_ref(script);
    return clew_file_write(path, g_bytes_get_data(shown, NULL), g_bytes_get_size(shown), error);
}

gboolean clew_saved_write_as(const ClewSaved *saved, const char *trace, const char *path,
                             const ClewProgress *progress, GError **error) {
    gboolean is_folder = g_file_test(trace, G_FILE_TEST_IS_DIR);
    if (g_str_equal(path, trace) && is_folder)
        return write_in_place(saved, trace, error);
    if (clew_is_same_file(path, trace) && !g_str_has_suffix(path, ".clewz"))
        return clew_fail(error, CLEW_ERROR_INPUT, "saving there would replace the trace");
    if (g_str_has_suffix(path, ".ari"))
        return write_script(saved, path, error);
    if (is_folder && !g_str_has_suffix(path, ".clewz"))
        return write_copy(saved, trace, path, progress, error);
    return write_pack(saved, trace, path, progress, error);
}
