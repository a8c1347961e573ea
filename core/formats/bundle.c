#include "formats/bundle.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/stream.h"

#include <string.h>

#define MANIFEST "manifest.json"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

static char *stream_path(const char *bundle, guint32 rank) {
    g_autofree char *name = g_strdup_printf(CLEW_STREAM_PREFIX "%u" CLEW_STREAM_ENDING, rank);
    return g_build_filename(bundle, name, NULL);
}

GArray *clew_bundle_list_ranks(const char *path) {
    GArray *ranks = clew_ids_new();
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_str_has_prefix(name, CLEW_STREAM_PREFIX))
            continue;
        char *ending;
        guint64 rank = g_ascii_strtoull(name + strlen(CLEW_STREAM_PREFIX), &ending, 10);
        if (rank < CLEW_MAX_PROCESSES && g_str_equal(ending, CLEW_STREAM_ENDING))
            clew_ids_add(ranks, (guint32)rank);
    }
    clew_ids_sort_unique(ranks);
    return ranks;
}

gboolean clew_bundle_recognise(const char *path) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    return ranks->len > 0;
}

static json_object *known_sites(json_object *manifest) {
    json_object *sites = json_object_object_get(manifest, "sites");
    return json_object_is_type(sites, json_type_object) ? json_object_get(sites)
                                                        : json_object_new_object();
}

static void read_command(json_object *manifest, ClewHistory *history) {
    json_object *words = json_object_object_get(manifest, "command");
    if (!json_object_is_type(words, json_type_array))
        return;
    g_autoptr(GString) command = g_string_new(NULL);
    for (gsize i = 0; i < json_object_array_length(words); i++) {
        const char *word = json_object_get_string(json_object_array_get_idx(words, i));
        g_autofree char *quoted = g_shell_quote(word ? word : "");
        gboolean is_plain = word && *word && !strpbrk(word, " \t\n'\"\\$`&|;<>()*?[]#~!");
        g_string_append_printf(command, "%s%s", i ? " " : "", is_plain ? word : quoted);
    }
    history->command = g_strdup(g_quark_to_string(clew_intern_text(command->str, -1)));
}

static gboolean read_streams(ClewBundleReader *reader, const char *path,
                             const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    for (guint i = 0; i < ranks->len; i++) {
        g_autofree char *stream = stream_path(path, clew_ids_get(ranks, i));
        if (!clew_progress_step(progress, "Reading streams", (double)i / ranks->len, error) ||
            !clew_stream_read(reader, stream, clew_ids_get(ranks, i), error))
            return FALSE;
    }
    clew_builder_add_gap(reader->builder, "ranks that left no stream",
                         clew_builder_count_processes(reader->builder) - ranks->len);
    return TRUE;
}

ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autofree char *manifest_path = g_build_filename(path, MANIFEST, NULL);
    g_autoptr(json_object) manifest = json_object_from_file(manifest_path);
    g_autoptr(json_object) known = known_sites(manifest);
    g_autoptr(ClewBuilder) builder = clew_builder_new(path, "bundle");
    g_autoptr(ClewPairing) pairing = clew_pairing_new(builder);
    g_autoptr(ClewSites) sites = clew_sites_new(known);
    g_autoptr(GHashTable) comm_numbers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GArray) batches = clew_ids_new();
    ClewBundleReader reader = {builder, pairing, sites, comm_numbers, batches, FALSE, 0};
    clew_builder_use_nanoseconds(builder);
    read_command(manifest, clew_builder_peek(builder));
    if (!read_streams(&reader, path, progress, error))
        return NULL;
    clew_bundle_settle_times(&reader);
    return clew_builder_finish(builder, CLEW_CYCLES_BREAK, progress, error);
}

static void resolve_sites(ClewSites *sites, const char *stream) {
    g_auto(ClewRecords) records = {0};
    ClewBytes body;
    clew_sites_begin_stream(sites);
    if (!clew_records_open(&records, stream, NULL))
        return;
    for (ClewRecord type; (type = clew_records_next(&records, &body));) {
        if (type == CLEW_RECORD_MODULE)
            clew_sites_read_module(sites, &body);
        else if (type == CLEW_RECORD_SITE)
            clew_sites_read_site(sites, &body);
    }
}

gboolean clew_bundle_seal(const char *path, const char *const *command, int status,
                          GError **error) {
    json_object *known = json_object_new_object();
    json_object *words = json_object_new_array();
    g_autoptr(ClewSites) sites = clew_sites_new(known);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    for (guint i = 0; i < ranks->len; i++) {
        g_autofree char *stream = stream_path(path, clew_ids_get(ranks, i));
        resolve_sites(sites, stream);
    }
    for (; *command; command++)
        json_object_array_add(words, json_object_new_string(*command));
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(json_object) manifest = json_object_new_object();
    json_object_object_add(manifest, "version", json_object_new_int(CLEW_STREAM_VERSION));
    json_object_object_add(manifest, "command", words);
    json_object_object_add(manifest, "folder", json_object_new_string(folder));
    json_object_object_add(manifest, "status", json_object_new_int(status));
    json_object_object_add(manifest, "sites", known);
    g_autofree char *manifest_path = g_build_filename(path, MANIFEST, NULL);
    return g_file_set_contents(
        manifest_path,
        json_object_to_json_string_ext(manifest,
                                       JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE),
        -1, error);
}
