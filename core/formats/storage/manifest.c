#include "formats/storage/manifest.h"

#include "base/containers/ids.h"
#include "base/quoting.h"
#include "formats/json-walk.h"

#include <glib/gstdio.h>

#define FORMAT_NAME "clew bundle"

/* It allows for clocks that differ, and for a file server that is slow to show a change. */
enum { LONGEST_UNTOUCHED_SECONDS = 30 };

static json_object *parse(const char *path) {
    g_autoptr(json_object) manifest =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_object_from_file(path) : NULL;
    const char *format = json_object_get_string(json_object_object_get(manifest, "format"));
    return g_strcmp0(format, FORMAT_NAME) == 0 ? g_steal_pointer(&manifest) : NULL;
}

gboolean clew_manifest_exists(const char *bundle) {
    g_autofree char *path = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    g_autoptr(json_object) manifest = parse(path);
    return manifest != NULL;
}

json_object *clew_manifest_load(const char *bundle, gboolean *is_damaged, GError **error) {
    g_autofree char *path = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    g_autoptr(json_object) manifest = parse(path);
    if (is_damaged)
        *is_damaged = !manifest && g_file_test(path, G_FILE_TEST_EXISTS);
    if (!manifest) {
        manifest = json_object_new_object();
        json_object_object_add(manifest, "format", json_object_new_string(FORMAT_NAME));
        json_object_object_add(manifest, "version", json_object_new_int(CLEW_STREAM_VERSION));
    }
    gint64 version = json_object_get_int64(json_object_object_get(manifest, "version"));
    return clew_check_bundle_version(bundle, version, error) ? g_steal_pointer(&manifest) : NULL;
}

gboolean clew_manifest_save(json_object *manifest, const char *bundle, GError **error) {
    g_autofree char *path = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE;
    return g_file_set_contents(path, json_object_to_json_string_ext(manifest, style), -1, error);
}

json_object *clew_manifest_section(json_object *manifest, const char *key) {
    if (!json_object_is_type(json_object_object_get(manifest, key), json_type_object))
        json_object_object_add(manifest, key, json_object_new_object());
    return json_object_object_get(manifest, key);
}

char *clew_manifest_command(json_object *manifest) {
    g_autoptr(ClewInvocation) invocation = clew_invocation_read(manifest);
    return invocation->command ? clew_quote_command(invocation->command) : NULL;
}

ClewRunEnd clew_manifest_run_end(json_object *manifest) {
    json_object *status = json_object_object_get(manifest, "status");
    gint64 time = json_object_get_int64(json_object_object_get(manifest, "ended"));
    return (ClewRunEnd){status ? json_object_get_int(status) : -1, MAX(time, 0),
                        json_object_get_boolean(json_object_object_get(manifest, "stopped"))};
}

void clew_manifest_set_run_end(json_object *manifest, const ClewRunEnd *end) {
    json_object_object_add(manifest, "status", json_object_new_int(end->status));
    json_object_object_add(manifest, "ended", json_object_new_int64(end->time));
    json_object_object_add(manifest, "stopped", json_object_new_boolean(end->was_stopped));
}

void clew_manifest_touch(const char *bundle) {
    g_autofree char *path = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    g_utime(path, NULL);
}

gboolean clew_manifest_is_being_recorded(json_object *manifest, const char *bundle) {
    g_autofree char *path = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    GStatBuf status;
    return json_object_object_get(manifest, "command") && g_stat(path, &status) == 0 &&
           g_get_real_time() / G_USEC_PER_SEC - status.st_mtime < LONGEST_UNTOUCHED_SECONDS;
}

void clew_manifest_add_threads(json_object *manifest, guint32 rank, const ClewRecords *records) {
    json_object *look = json_object_new_object();
    json_object *awake = json_object_new_array();
    for (guint i = 0; i < records->awake_threads->len; i++)
        json_object_array_add(awake,
                              json_object_new_int64(clew_ids_get(records->awake_threads, i)));
    json_object_object_add(look, "at", json_object_new_int64(records->looked_at));
    json_object_object_add(look, "awake", awake);
    g_autofree char *key = g_strdup_printf("%u", rank);
    json_object_object_add(clew_manifest_section(manifest, "threads"), key, look);
}

void clew_manifest_recall_threads(json_object *manifest, guint32 rank, ClewRecords *records) {
    g_autofree char *key = g_strdup_printf("%u", rank);
    json_object *look = json_object_object_get(json_object_object_get(manifest, "threads"), key);
    json_object *awake = json_object_object_get(look, "awake");
    if (!json_object_is_type(awake, json_type_array))
        return;
    records->looked_at = json_object_get_int64(json_object_object_get(look, "at"));
    records->awake_threads = clew_ids_new();
    for (gsize i = 0; i < json_object_array_length(awake); i++)
        clew_ids_add(records->awake_threads,
                     (guint32)json_object_get_int64(json_object_array_get_idx(awake, i)));
}

gboolean clew_manifest_find_checksum(json_object *manifest, guint32 rank, guint64 *checksum) {
    g_autofree char *key = g_strdup_printf("%u", rank);
    const char *text = json_object_get_string(
        json_object_object_get(json_object_object_get(manifest, "checksums"), key));
    *checksum = text ? g_ascii_strtoull(text, NULL, 16) : 0;
    return text != NULL;
}

void clew_manifest_set_checksum(json_object *manifest, guint32 rank, guint64 checksum) {
    g_autofree char *key = g_strdup_printf("%u", rank);
    g_autofree char *text = g_strdup_printf("%016" G_GINT64_MODIFIER "x", checksum);
    json_object_object_add(clew_manifest_section(manifest, "checksums"), key,
                           json_object_new_string(text));
}
