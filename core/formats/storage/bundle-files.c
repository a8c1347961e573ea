#include "formats/storage/bundle-files.h"

#include "format/thread-stacks-format.h"

#include "base/containers/ids.h"
#include "base/limits.h"
#include "formats/storage/manifest.h"

#include <glib/gstdio.h>

enum { LARGEST_ANSWER = 1 << 26 };

static char *path_of(const char *bundle, guint32 rank, const char *ending) {
    g_autofree char *name = g_strdup_printf(CLEW_STREAM_PREFIX "%u%s", rank, ending);
    return g_build_filename(bundle, name, NULL);
}

char *clew_bundle_stream_path(const char *bundle, guint32 rank) {
    return path_of(bundle, rank, CLEW_STREAM_ENDING);
}

char *clew_bundle_answer_path(const char *bundle, guint32 rank) {
    return path_of(bundle, rank, CLEW_ANSWER_ENDING);
}

static GArray *list_apart(const char *path) {
    GArray *ranks = clew_ids_new();
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_str_has_prefix(name, CLEW_STREAM_PREFIX))
            continue;
        guint64 rank = g_ascii_strtoull(name + strlen(CLEW_STREAM_PREFIX), NULL, 10);
        g_autofree char *proper = clew_bundle_stream_path("", (guint32)rank);
        if (rank < CLEW_MAX_PROCESSES && g_str_equal(name, proper))
            clew_ids_add(ranks, (guint32)rank);
    }
    clew_ids_sort_unique(ranks);
    return ranks;
}

/* The files apart are listed first, since they go only once the joined one is there. */
static GArray *add_joined(GArray *ranks, const ClewJoined *joined) {
    if (joined) {
        clew_joined_list_ranks(joined, ranks);
        clew_ids_sort_unique(ranks);
    }
    return ranks;
}

GArray *clew_bundle_list_ranks(const char *path) {
    GArray *ranks = list_apart(path);
    g_autoptr(ClewJoined) joined = clew_joined_open(path);
    return add_joined(ranks, joined);
}

ClewBundle *clew_bundle_open(const char *path, GError **error) {
    ClewBundle bundle = {0};
    if (!(bundle.manifest = clew_manifest_load(path, &bundle.is_manifest_damaged, error)))
        return NULL;
    bundle.path = g_strdup(path);
    bundle.has_ended = clew_manifest_run_end(bundle.manifest).time != 0;
    bundle.is_being_recorded = clew_manifest_is_being_recorded(bundle.manifest, path);
    bundle.apart = list_apart(path);
    bundle.joined = clew_joined_open(path);
    bundle.ranks = add_joined(g_array_copy(bundle.apart), bundle.joined);
    return g_memdup2(&bundle, sizeof bundle);
}

void clew_bundle_free(ClewBundle *bundle) {
    json_object_put(bundle->manifest);
    g_array_unref(bundle->ranks);
    g_array_unref(bundle->apart);
    g_clear_pointer(&bundle->joined, clew_joined_free);
    g_free(bundle->path);
    g_free(bundle);
}

gboolean clew_bundle_is_apart(const ClewBundle *bundle, guint32 rank) {
    return !bundle->joined || g_array_binary_search(bundle->apart, &rank, clew_compare_ids, NULL);
}

gboolean clew_bundle_is_elsewhere(const ClewBundle *bundle, guint32 rank) {
    g_autofree char *path =
        clew_bundle_is_apart(bundle, rank) ? clew_bundle_stream_path(bundle->path, rank) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
           !g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean open_apart(const ClewBundle *bundle, guint32 rank, const char *path,
                           ClewRecords *records, GError **error) {
    if (!clew_records_open(records, path, error))
        return FALSE;
    clew_records_look_at_threads(records);
    records->has_checksum = clew_manifest_find_checksum(bundle->manifest, rank, &records->checksum);
    if (records->presence == CLEW_PRESENCE_UNKNOWN && (bundle->has_ended || records->has_checksum))
        clew_records_set_presence(records, CLEW_PRESENCE_ENDED);
    else if (records->presence == CLEW_PRESENCE_UNKNOWN && !records->is_copy &&
             bundle->is_being_recorded)
        clew_records_set_presence(records, CLEW_PRESENCE_RUNNING);
    return TRUE;
}

gboolean clew_bundle_open_stream(const ClewBundle *bundle, guint32 rank, ClewRecords *records,
                                 GError **error) {
    g_autofree char *path = clew_bundle_stream_path(bundle->path, rank);
    ClewJoinedRank joined;
    if (clew_bundle_is_apart(bundle, rank) || !clew_joined_find(bundle->joined, rank, &joined)) {
        if (!open_apart(bundle, rank, path, records, error))
            return FALSE;
    } else {
        if (!clew_records_open_stretch(records, joined.stream, path, error))
            return FALSE;
        records->has_checksum = TRUE;
        records->checksum = joined.checksum;
    }
    if (!records->awake_threads)
        clew_manifest_recall_threads(bundle->manifest, rank, records);
    return TRUE;
}

static GBytes *read_joined_answer(ClewFileStretch answer) {
    gsize size = answer.size <= LARGEST_ANSWER ? answer.size : 0;
    gpointer data = g_malloc(size);
    return g_bytes_new_take(data, clew_stretch_read(answer, 0, data, size));
}

GBytes *clew_bundle_read_answer(const ClewBundle *bundle, guint32 rank) {
    ClewJoinedRank joined;
    if (!clew_bundle_is_apart(bundle, rank) && clew_joined_find(bundle->joined, rank, &joined))
        return joined.answer.size ? read_joined_answer(joined.answer) : NULL;
    g_autofree char *path = clew_bundle_answer_path(bundle->path, rank);
    GStatBuf status;
    char *data;
    gsize size;
    if (g_stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_ANSWER)
        return g_bytes_new(NULL, 0);
    return g_file_get_contents(path, &data, &size, NULL) ? g_bytes_new_take(data, size) : NULL;
}
