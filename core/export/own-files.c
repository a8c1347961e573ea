#include "export/own-files.h"

#include "base/error.h"
#include "base/io/files.h"
#include "formats/bundle/bundle.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/otf2/otf2.h"
#include "formats/pack/pack-format.h"
#include "formats/storage/manifest.h"

#include <glib/gstdio.h>
#include <string.h>

static void clear_file(gpointer data) {
    ClewOwnFile *file = data;
    g_free(file->name);
    g_free(file->path);
}

static gboolean refuse_link(const char *path, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: is a link, and a pack follows none; put a copy in its place", path);
}

/* A trace may lack any of its files. */
static gboolean add_file(GArray *files, const char *path, const char *name, guint32 rank,
                         GError **error) {
    GStatBuf status;
    if (g_lstat(path, &status) != 0)
        return errno == ENOENT || clew_fail_on_file(error, path);
    if (S_ISLNK(status.st_mode))
        return refuse_link(path, error);
    if (!S_ISREG(status.st_mode))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a plain file", path);
    ClewOwnFile file = {g_strdup(name), g_strdup(path), (guint64)status.st_size, rank,
                        g_str_has_suffix(name, CLEW_STREAM_ENDING) && rank != CLEW_NONE};
    g_array_append_val(files, file);
    return TRUE;
}

/* A link in a stranger's bundle must not get any other file packed. */
static gboolean add_stream(GArray *files, const char *bundle, guint32 rank, GError **error) {
    g_autofree char *path = clew_bundle_stream_path(bundle, rank);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *target = g_file_read_link(path, NULL);
    g_autofree char *pattern = g_strdup_printf("/*" CLEW_SCRATCH_PREFIX "%u-??????", rank);
    if (!target || !g_pattern_match_simple(pattern, target))
        return add_file(files, path, name, rank, error);
    if (!g_file_test(target, G_FILE_TEST_EXISTS))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: is still on another node's disk; run `clew gather` there, or remove "
                         "the link to pack the rest",
                         path);
    if (!clew_file_has_magic(target, 0, CLEW_STREAM_MAGIC, strlen(CLEW_STREAM_MAGIC)))
        return refuse_link(path, error);
    return add_file(files, target, name, rank, error);
}

static gboolean add_answer(GArray *files, const char *bundle, guint32 rank, GError **error) {
    g_autofree char *path = clew_bundle_answer_path(bundle, rank);
    g_autofree char *name = g_path_get_basename(path);
    return add_file(files, path, name, rank, error);
}

static void add_joined(GArray *files, const ClewBundle *bundle, guint32 rank) {
    ClewJoinedRank own = {0};
    clew_joined_find(bundle->joined, rank, &own);
    g_array_append_vals(
        files, &(ClewOwnFile){clew_bundle_stream_path("", rank), NULL, own.stream.size, rank, TRUE},
        1);
    if (own.answer.size > 0)
        g_array_append_vals(
            files, &(ClewOwnFile){clew_bundle_answer_path("", rank), NULL, own.answer.size, rank},
            1);
}

static gboolean add_bundle(GArray *files, const char *bundle, GError **error) {
    g_autofree char *manifest = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    g_autofree char *topology = g_build_filename(bundle, CLEW_PACKED_TOPOLOGY, NULL);
    g_autoptr(ClewBundle) opened = clew_bundle_open(bundle, error);
    if (!opened || !add_file(files, manifest, CLEW_MANIFEST, CLEW_NONE, error))
        return FALSE;
    for (guint i = 0; i < opened->ranks->len; i++) {
        guint32 rank = clew_ids_get(opened->ranks, i);
        if (!clew_bundle_is_apart(opened, rank))
            add_joined(files, opened, rank);
        else if (!add_stream(files, bundle, rank, error) || !add_answer(files, bundle, rank, error))
            return FALSE;
    }
    return add_file(files, topology, CLEW_PACKED_TOPOLOGY, CLEW_NONE, error);
}

gboolean clew_is_location_file(const char *name) {
    return g_regex_match_simple("^[0-9]+\\.(evt|def|snap)$", name, G_REGEX_DOLLAR_ENDONLY, 0);
}

static gboolean add_locations(GArray *files, const char *folder, GError **error) {
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
        return refuse_link(folder, error);
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *name = g_build_filename(CLEW_PACKED_ARCHIVE, names->pdata[i], NULL);
        if (clew_is_location_file(names->pdata[i]) &&
            !add_file(files, path, name, CLEW_NONE, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_otf2(GArray *files, const char *trace, const char *real, GError **error) {
    g_autofree char *anchor = clew_otf2_find_anchor(trace, error);
    if (!anchor)
        return FALSE;
    g_autofree char *parent = g_path_get_dirname(anchor);
    if (g_file_test(trace, G_FILE_TEST_IS_DIR) && !g_str_equal(parent, real))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: its anchor is a link, and a pack follows none; name the anchor",
                         trace);
    g_autofree char *stem = g_strndup(anchor, strlen(anchor) - strlen(CLEW_OTF2_ENDING));
    g_autofree char *definitions = g_strconcat(stem, ".def", NULL);
    return add_file(files, anchor, CLEW_PACKED_ARCHIVE CLEW_OTF2_ENDING, CLEW_NONE, error) &&
           add_file(files, definitions, CLEW_PACKED_ARCHIVE ".def", CLEW_NONE, error) &&
           add_locations(files, stem, error);
}

/* The trace itself may be named by a link. */
static gboolean add_trace(GArray *files, const char *trace, GError **error) {
    g_autofree char *real = realpath(trace, NULL);
    if (clew_bundle_recognise(trace))
        return add_bundle(files, trace, error);
    if (real && clew_otf2_recognise(trace))
        return add_otf2(files, trace, real, error);
    if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return add_file(files, real, CLEW_PACK_SINGLE_FILE, CLEW_NONE, error);
    return clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: only a bundle, an OTF2 archive or a plain file can be packed", trace);
}

GArray *clew_list_own_files(const char *trace, GError **error) {
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(ClewOwnFile));
    g_array_set_clear_func(files, clear_file);
    return add_trace(files, trace, error) ? g_steal_pointer(&files) : NULL;
}
