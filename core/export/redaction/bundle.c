#include "export/redaction/bundle.h"

#include "export/own-files.h"
#include "export/redaction/json.h"
#include "export/redaction/stream.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/json-walk.h"
#include "formats/storage/manifest.h"

#include <string.h>

/* The keys of a manifest that are packed as they are. `sites` and `checksums` are made anew, and
 * any other stays behind. */
static const char *const harmless_keys[] = {
    "format",  "version", "status",  "yield",        "ended",
    "stopped", "mpi",     "threads", CLEW_SLICE_KEY, NULL,
};

/* For a stream that did not match its checksum, and so must not match in the pack. */
#define WRONG_CHECKSUM G_MAXUINT64

struct ClewRedactedBundle {
    ClewRedactor *redactor;
    const GArray *files;
    char *draft; /* holds one file at a time, so that the bundle is never on the disk twice */
    GHashTable *module_names;
    ClewBundle *original;
    json_object *manifest;
    gboolean keeps_data;
};

void clew_redacted_bundle_free(ClewRedactedBundle *bundle) {
    g_clear_pointer(&bundle->original, clew_bundle_free);
    json_object_put(bundle->manifest);
    g_hash_table_unref(bundle->module_names);
    g_free(bundle->draft);
    g_free(bundle);
}

static gboolean add_checksum(ClewRedactedBundle *bundle, guint32 rank, const ClewRecords *original,
                             GError **error) {
    g_auto(ClewRecords) redacted = {0};
    if (!original->has_checksum)
        return TRUE;
    if (!clew_records_open(&redacted, bundle->draft, error))
        return FALSE;
    clew_manifest_set_checksum(bundle->manifest, rank,
                               clew_records_are_unchanged(original)
                                   ? clew_stretch_checksum(redacted.file->stretch)
                                   : WRONG_CHECKSUM);
    return TRUE;
}

static gboolean draft_stream(ClewRedactedBundle *bundle, const ClewOwnFile *file,
                             ClewRecords *records, GError **error) {
    return clew_bundle_open_stream(bundle->original, file->rank, records, error) &&
           clew_records_load(records, bundle->original->path, error) &&
           clew_redact_stream(bundle->redactor, bundle->module_names, bundle->keeps_data, *records,
                              bundle->draft, error);
}

/* The manifest comes first in a pack, so each stream is redacted once for it and once more. */
static gboolean survey_streams(ClewRedactedBundle *bundle, const char *path,
                               const ClewProgress *progress, GError **error) {
    g_autoptr(ClewSites) sites =
        clew_sites_new(clew_manifest_section(bundle->original->manifest, "sites"), path, NULL);
    for (guint i = 0; i < bundle->files->len; i++) {
        const ClewOwnFile *file = &g_array_index(bundle->files, ClewOwnFile, i);
        g_auto(ClewRecords) records = {0};
        if (!file->is_stream)
            continue;
        if (!clew_progress_step(progress, "Reading streams", (double)i / bundle->files->len,
                                error) ||
            !draft_stream(bundle, file, &records, error) ||
            !add_checksum(bundle, file->rank, &records, error))
            return FALSE;
        /* Without their paths, the modules could not be found later. */
        clew_bundle_resolve_sites(bundle->original, sites, file->rank, &records);
    }
    return TRUE;
}

/* A key is a build id, or else a module's path, and then an offset. */
static char *redact_site_key(const ClewRedactedBundle *bundle, const char *key) {
    const char *offset = g_strrstr(key, "0x");
    if (!offset || offset == key)
        return NULL;
    g_autofree char *module = g_strndup(key, (gsize)(--offset - key));
    const char *name = g_hash_table_lookup(bundle->module_names, module);
    if (name)
        return g_strconcat(name, offset, NULL);
    return strchr(key, '/') ? NULL : g_strdup(key);
}

static void copy_sites(ClewRedactedBundle *bundle) {
    json_object *sites = clew_manifest_section(bundle->manifest, "sites");
    json_object_object_foreach(clew_manifest_section(bundle->original->manifest, "sites"), key,
                               value) {
        g_autofree char *redacted = redact_site_key(bundle, key);
        if (!redacted)
            continue;
        clew_redact_json_strings(NULL, value);
        json_object_object_add(sites, redacted, json_object_get(value));
    }
}

static void copy_keys(ClewRedactedBundle *bundle) {
    json_object_object_foreach(bundle->original->manifest, key, value) {
        if (bundle->redactor ? g_strv_contains(harmless_keys, key) : !g_str_equal(key, "checksums"))
            json_object_object_add(bundle->manifest, key, json_object_get(value));
    }
}

ClewRedactedBundle *clew_redact_bundle(ClewRedactor *redactor, gboolean keeps_data,
                                       const char *path, const GArray *files, const char *folder,
                                       const ClewProgress *progress, GError **error) {
    g_autoptr(ClewRedactedBundle) bundle = g_new(ClewRedactedBundle, 1);
    *bundle = (ClewRedactedBundle){redactor,
                                   files,
                                   g_build_filename(folder, "redacted", NULL),
                                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                   clew_bundle_open(path, error),
                                   json_object_new_object(),
                                   keeps_data};
    if (!bundle->original)
        return NULL;
    copy_keys(bundle);
    if (!survey_streams(bundle, path, progress, error))
        return NULL;
    if (redactor)
        copy_sites(bundle);
    return g_steal_pointer(&bundle);
}

static gboolean copy_answer(const ClewRedactedBundle *bundle, guint32 rank, GError **error) {
    g_autoptr(GBytes) answer = clew_bundle_read_answer(bundle->original, rank);
    return g_file_set_contents_full(bundle->draft, answer ? g_bytes_get_data(answer, NULL) : "",
                                    answer ? (gssize)g_bytes_get_size(answer) : 0,
                                    G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static gboolean draft_file(ClewRedactedBundle *bundle, const ClewOwnFile *file, GError **error) {
    g_auto(ClewRecords) records = {0};
    if (file->is_stream)
        return draft_stream(bundle, file, &records, error);
    if (file->rank == CLEW_NONE)
        return clew_redact_measurement(bundle->redactor, file->path, bundle->draft, error);
    return bundle->redactor ? clew_redact_answer(bundle->module_names, bundle->original, file->rank,
                                                 bundle->draft, error)
                            : copy_answer(bundle, file->rank, error);
}

gboolean clew_redacted_bundle_pack(ClewRedactedBundle *bundle, ClewPacker *packer, GError **error) {
    const char *text = json_object_to_json_string_ext(
        bundle->manifest, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
    g_autoptr(GBytes) manifest = g_bytes_new_static(text, strlen(text));
    if (!clew_packer_add_bytes(packer, CLEW_MANIFEST, manifest, error))
        return FALSE;
    for (guint i = 0; i < bundle->files->len; i++) {
        const ClewOwnFile *file = &g_array_index(bundle->files, ClewOwnFile, i);
        if (g_str_equal(file->name, CLEW_MANIFEST))
            continue;
        gboolean is_kept = !bundle->redactor && file->rank == CLEW_NONE;
        if ((!is_kept && !draft_file(bundle, file, error)) ||
            !clew_packer_add_file(packer, file->name, is_kept ? file->path : bundle->draft, error))
            return FALSE;
    }
    return TRUE;
}
