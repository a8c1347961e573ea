#include "formats/storage/folder.h"

#include "base/error.h"
#include "base/io/files.h"
#include "format/thread-stacks-format.h"
#include "formats/json-walk.h"
#include "formats/storage/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

gboolean clew_bundle_begin(const char *path, const ClewInvocation *invocation, GError **error) {
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, error);
    if (!manifest)
        return FALSE;
    clew_invocation_write(invocation, manifest);
    return clew_manifest_save(manifest, path, error);
}

gboolean clew_bundle_end(const char *path, const ClewRunEnd *end, GError **error) {
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, error);
    if (!manifest)
        return FALSE;
    clew_manifest_set_run_end(manifest, end);
    return clew_manifest_save(manifest, path, error);
}

void clew_bundle_note_threads(const char *path) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, NULL);
    if (!bundle)
        return;
    for (guint i = 0; i < bundle->apart->len; i++) {
        guint32 rank = clew_ids_get(bundle->apart, i);
        g_auto(ClewRecords) records = {0};
        if (clew_bundle_open_stream(bundle, rank, &records, NULL) && records.awake_threads)
            clew_manifest_add_threads(bundle->manifest, rank, &records);
    }
    clew_manifest_save(bundle->manifest, path, NULL);
}

gboolean clew_bundle_is_live(const char *path) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, NULL);
    for (guint i = 0; bundle && i < bundle->apart->len; i++) {
        g_auto(ClewRecords) records = {0};
        if (clew_bundle_open_stream(bundle, clew_ids_get(bundle->apart, i), &records, NULL) &&
            records.presence == CLEW_PRESENCE_RUNNING)
            return TRUE;
    }
    return FALSE;
}

/* The copy takes the place of the link, not of what that leads to. */
static gboolean copy_home(ClewFileStretch stream, const char *link, GError **error) {
    g_autofree char *partial = g_strconcat(link, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    gboolean is_copied = copy && clew_stretch_copy(stream, copy) && fflush(copy) == 0 &&
                         fsync(descriptor) == 0 && g_rename(partial, link) == 0;
    if (!is_copied)
        clew_fail_on_file(error, link);
    if (copy)
        fclose(copy);
    if (copy && !is_copied)
        g_unlink(partial);
    return is_copied;
}

/* A link in a stranger's bundle must not get any other file moved. */
static gboolean gather_stream(const ClewBundle *bundle, guint32 rank, gboolean *moved,
                              GError **error) {
    g_autofree char *link = clew_bundle_stream_path(bundle->path, rank);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *name = g_path_get_basename(target ? target : "");
    g_auto(ClewRecords) records = {0};
    if (!target || !g_path_is_absolute(target) || !g_str_has_prefix(name, CLEW_SCRATCH_PREFIX) ||
        !clew_bundle_open_stream(bundle, rank, &records, NULL) || clew_records_may_grow(&records) ||
        records.header.version == 0)
        return TRUE;
    *moved = copy_home(records.file->stretch, link, error);
    if (*moved)
        g_unlink(target);
    return *moved;
}

gboolean clew_bundle_gather(const char *path, guint *n_moved, guint *n_left, GError **error) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, error);
    *n_moved = *n_left = 0;
    for (guint i = 0; bundle && i < bundle->apart->len; i++) {
        g_autofree char *stream = clew_bundle_stream_path(path, clew_ids_get(bundle->apart, i));
        gboolean moved = FALSE;
        if (!gather_stream(bundle, clew_ids_get(bundle->apart, i), &moved, error))
            return FALSE;
        *n_moved += (guint)moved;
        *n_left += (guint)g_file_test(stream, G_FILE_TEST_IS_SYMLINK);
    }
    return bundle != NULL;
}

static guint count_entries(const char *path) {
    static const char *const own[] = {CLEW_MANIFEST,
                                      CLEW_WARNED_FILE,
                                      CLEW_FULL_FILE,
                                      CLEW_MODULES_FOLDER,
                                      CLEW_REQUESTS_FILE,
                                      CLEW_JOINED_FILE,
                                      NULL};
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    guint count = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        count += !g_strv_contains(own, name) &&
                 !g_pattern_match_simple(CLEW_STREAM_PREFIX "*" CLEW_ANSWER_ENDING "*", name);
    return count;
}

/* Streams may have been written into a folder of the user's own. So other files go with a bundle
 * only if the folder is named as one. */
gboolean clew_bundle_remove(const char *path, GError **error) {
    g_autofree char *folder = g_canonicalize_filename(path, NULL);
    g_autoptr(ClewBundle) bundle = clew_bundle_open(folder, NULL);
    g_autoptr(GArray) ranks = bundle ? g_array_ref(bundle->apart) : clew_bundle_list_ranks(folder);
    gboolean is_bundle = clew_manifest_exists(folder) || (bundle && bundle->joined);
    for (guint i = 0; i < ranks->len; i++) {
        g_autofree char *stream = clew_bundle_stream_path(folder, clew_ids_get(ranks, i));
        g_auto(ClewRecords) records = {0};
        is_bundle |= clew_records_open(&records, stream, NULL) && records.header.version > 0;
    }
    if (clew_bundle_is_live(folder))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s is still being recorded", path);
    if (!is_bundle || g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s is not a bundle, and is left as it is", path);
    if (!g_str_has_suffix(folder, ".clew") && count_entries(folder) > ranks->len)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s holds other files than a bundle's, and is left as it is", path);
    return clew_remove_tree(folder) ||
           clew_fail(error, CLEW_ERROR_INPUT, "cannot remove %s: %s", path, g_strerror(errno));
}
