#include "formats/bundle/folder.h"

#include "base/error.h"
#include "base/io/files.h"
#include "formats/bundle/bundle.h"
#include "formats/bundle/endings.h"
#include "formats/bundle/exceptions.h"
#include "formats/bundle/manifest.h"
#include "formats/bundle/routines.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/json-walk.h"

#include <errno.h>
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
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, NULL);
    ClewManifestFacts facts = clew_manifest_facts(manifest, path);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    if (!manifest)
        return;
    for (guint i = 0; i < ranks->len; i++) {
        g_auto(ClewRecords) records = {0};
        if (clew_manifest_open_stream(&facts, clew_ids_get(ranks, i), &records, NULL) &&
            records.awake_threads)
            clew_manifest_add_threads(manifest, clew_ids_get(ranks, i), &records);
    }
    clew_manifest_save(manifest, path, NULL);
}

gboolean clew_bundle_is_live(const char *path) {
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, NULL);
    ClewManifestFacts facts = clew_manifest_facts(manifest, path);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    for (guint i = 0; manifest && i < ranks->len; i++) {
        g_auto(ClewRecords) records = {0};
        if (clew_manifest_open_stream(&facts, clew_ids_get(ranks, i), &records, NULL) &&
            records.presence == CLEW_PRESENCE_RUNNING)
            return TRUE;
    }
    return FALSE;
}

/* A link in a stranger's bundle must not get any other file moved. */
static gboolean gather_stream(json_object *manifest, const char *bundle, guint32 rank,
                              gboolean *moved, GError **error) {
    ClewManifestFacts facts = clew_manifest_facts(manifest, bundle);
    g_autofree char *link = clew_bundle_stream_path(bundle, rank);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *name = g_path_get_basename(target ? target : "");
    g_auto(ClewRecords) records = {0};
    if (!target || !g_path_is_absolute(target) || !g_str_has_prefix(name, CLEW_SCRATCH_PREFIX) ||
        !clew_manifest_open_stream(&facts, rank, &records, NULL) ||
        clew_records_may_grow(&records) || records.header.version == 0)
        return TRUE;
    *moved = g_file_set_contents(link, g_mapped_file_get_contents(records.file),
                                 (gssize)g_mapped_file_get_length(records.file), error);
    if (*moved)
        g_unlink(target);
    return *moved;
}

gboolean clew_bundle_gather(const char *path, guint *n_moved, guint *n_left, GError **error) {
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, error);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    *n_moved = *n_left = 0;
    for (guint i = 0; manifest && i < ranks->len; i++) {
        g_autofree char *stream = clew_bundle_stream_path(path, clew_ids_get(ranks, i));
        gboolean moved = FALSE;
        if (!gather_stream(manifest, path, clew_ids_get(ranks, i), &moved, error))
            return FALSE;
        *n_moved += (guint)moved;
        *n_left += (guint)g_file_test(stream, G_FILE_TEST_IS_SYMLINK);
    }
    return manifest != NULL;
}

void clew_bundle_resolve_sites(ClewSites *sites, ClewRecords *records) {
    ClewBytes body;
    clew_sites_begin_stream(sites);
    for (ClewRecord type; (type = clew_records_next(records, &body));) {
        if (type == CLEW_RECORD_MODULE)
            clew_sites_read_module(sites, &body);
        else if (type == CLEW_RECORD_SITE || type == CLEW_RECORD_FAULT)
            clew_sites_read_site(sites, &body);
        else if (type == CLEW_RECORD_CALLER || type == CLEW_RECORD_SCRIPT_CALLER)
            clew_sites_read_caller(sites, type, &body);
        else if (type == CLEW_RECORD_VARIABLE)
            clew_sites_read_variable(sites, clew_bytes_part(&body));
        else if (type == CLEW_RECORD_CONTEXT)
            clew_resolve_context(sites, &body);
        else if (type == CLEW_RECORD_EXCEPTION)
            clew_exception_note_sources(&body, clew_sites_get_sources(sites));
    }
    clew_resolve_state(sites, &records->state);
}

void clew_bundle_list_sources(const char *path, ClewSourcePaths *sources) {
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, NULL);
    if (!manifest)
        return;
    g_autoptr(ClewSites) sites =
        clew_sites_new(clew_manifest_section(manifest, "sites"), path, NULL);
    clew_sites_note_sources(sites, sources);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    for (guint i = 0; i < ranks->len; i++) {
        g_autofree char *stream = clew_bundle_stream_path(path, clew_ids_get(ranks, i));
        g_autofree char *answer = clew_bundle_answer_path(path, clew_ids_get(ranks, i));
        g_auto(ClewRecords) records = {0};
        if (clew_records_open(&records, stream, NULL))
            clew_bundle_resolve_sites(sites, &records);
        clew_resolve_answer(sites, answer);
    }
}

/* A rank that was killed leaves the zeros that it had reserved. */
static gboolean has_tail(const ClewRecords *read) {
    return !read->rest.damaged && read->rest.end - read->rest.next > 1;
}

/* A stream that cannot be cut only keeps its zeros. */
static void trim(const char *stream, const ClewRecords *read) {
    const ClewBytes *rest = &read->rest;
    for (const guint8 *byte = rest->next; has_tail(read) && byte < rest->end; byte++)
        if (*byte)
            return;
    const guint8 *start = (const guint8 *)g_mapped_file_get_contents(read->file);
    if (has_tail(read))
        (void)!truncate(stream, rest->next + 1 - start);
}

/* Returns whether its rank has ended. Cutting a file kills a process that still writes to it, so
 * that takes more than a record's word. */
static gboolean seal_stream(json_object *manifest, ClewSites *sites, const char *bundle,
                            guint32 rank) {
    ClewManifestFacts facts = clew_manifest_facts(manifest, bundle);
    g_autofree char *stream = clew_bundle_stream_path(bundle, rank);
    g_auto(ClewRecords) records = {0};
    g_auto(ClewRecords) trimmed = {0};
    if (!clew_manifest_open_stream(&facts, rank, &records, NULL))
        return FALSE;
    g_autofree char *answer = clew_bundle_answer_path(bundle, rank);
    clew_bundle_resolve_sites(sites, &records);
    clew_resolve_answer(sites, answer);
    if (clew_records_may_grow(&records) || g_file_test(stream, G_FILE_TEST_IS_SYMLINK))
        return FALSE;
    gboolean is_final =
        records.presence == CLEW_PRESENCE_GONE || facts.has_ended || !has_tail(&records);
    if (records.presence == CLEW_PRESENCE_GONE)
        trim(stream, &records);
    if (is_final && records.header.version > 0 && clew_records_open(&trimmed, stream, NULL))
        clew_manifest_add_checksum(manifest, rank, &trimmed);
    return TRUE;
}

/* Only a folder that `clew record` made is emptied, and a link to one is not followed. */
static void drop_modules(json_object *manifest, const char *bundle) {
    g_autofree char *modules = g_build_filename(bundle, CLEW_MODULES_FOLDER, NULL);
    if (json_object_object_get(manifest, "command"))
        clew_remove_tree(modules);
}

static void drop_requests(const char *bundle) {
    g_autofree char *path = g_build_filename(bundle, CLEW_REQUESTS_FILE, NULL);
    if (clew_bundle_read_requests(bundle, &(ClewRequests){0}))
        g_unlink(path);
}

gboolean clew_bundle_seal(const char *path, GError **error) {
    g_autoptr(json_object) manifest = clew_manifest_load(path, NULL, error);
    if (!manifest)
        return FALSE;
    g_autoptr(ClewSites) sites =
        clew_sites_new(clew_manifest_section(manifest, "sites"), path, NULL);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    gboolean has_ended = ranks->len > 0;
    for (guint i = 0; i < ranks->len; i++)
        has_ended &= seal_stream(manifest, sites, path, clew_ids_get(ranks, i));
    if (!clew_manifest_save(manifest, path, error))
        return FALSE;
    if (has_ended) {
        drop_modules(manifest, path);
        drop_requests(path);
    }
    return TRUE;
}

static guint count_entries(const char *path) {
    static const char *const own[] = {CLEW_MANIFEST,       CLEW_WARNED_FILE,   CLEW_FULL_FILE,
                                      CLEW_MODULES_FOLDER, CLEW_REQUESTS_FILE, NULL};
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
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(folder);
    gboolean is_bundle = clew_manifest_exists(folder);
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
