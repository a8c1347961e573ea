#include "formats/bundle/bundle.h"

#include "base/error.h"
#include "base/limits.h"
#include "formats/bundle/call-trees.h"
#include "formats/bundle/clocks.h"
#include "formats/bundle/manifest.h"
#include "formats/json-walk.h"
#include "formats/stream/ambiguous-matches.h"
#include "formats/stream/frames.h"
#include "formats/stream/ledger.h"
#include "formats/stream/watcher.h"

#include <string.h>

char *clew_bundle_stream_path(const char *bundle, guint32 rank) {
    g_autofree char *name = g_strdup_printf(CLEW_STREAM_PREFIX "%u" CLEW_STREAM_ENDING, rank);
    return g_build_filename(bundle, name, NULL);
}

GArray *clew_bundle_list_ranks(const char *path) {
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

/* A link to a node's own disk that cannot be followed from here. */
static gboolean is_elsewhere(const char *stream) {
    return g_file_test(stream, G_FILE_TEST_IS_SYMLINK) && !g_file_test(stream, G_FILE_TEST_EXISTS);
}

gboolean clew_bundle_recognise(const char *path) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    return ranks->len > 0 || clew_manifest_exists(path);
}

static gboolean read_stream(ClewBundleReader *reader, json_object *manifest, const char *bundle,
                            guint32 rank, GError **error) {
    g_autofree char *path = clew_bundle_stream_path(bundle, rank);
    g_auto(ClewRecords) records = {0};
    if (is_elsewhere(path)) {
        clew_builder_add_gap(reader->builder,
                             "streams still on other nodes' disks; run `clew gather` there", 1);
        return TRUE;
    }
    if (!clew_manifest_open_stream(manifest, bundle, rank, &records, error))
        return FALSE;
    clew_builder_add_gap(reader->builder, "streams that were changed or cut after the run",
                         !clew_manifest_vouches_for(manifest, rank, &records));
    reader->budget.n_bytes += g_mapped_file_get_length(records.file);
    return clew_stream_read(reader, &records, rank, error) &&
           (clew_rank_budget_holds(&reader->budget) ||
            clew_fail(error, CLEW_ERROR_LIMIT, "%s: " CLEW_TOO_MANY_RANKS, path));
}

static gboolean refuse_empty(ClewBundleReader *reader, const char *path, GError **error) {
    const GPtrArray *gaps = clew_builder_peek(reader->builder)->gaps;
    return clew_fail(error, CLEW_ERROR_INPUT, "%s: no rank's stream can be read; it has %s", path,
                     gaps->len ? clew_diagnostics_get(gaps, 0)->message
                               : "none, as no process has got through MPI_Init");
}

static gboolean read_streams(ClewBundleReader *reader, json_object *manifest, const char *path,
                             const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    for (guint i = 0; i < ranks->len; i++)
        if (!clew_progress_step(progress, "Reading streams", (double)i / ranks->len, error) ||
            !read_stream(reader, manifest, path, clew_ids_get(ranks, i), error))
            return FALSE;
    guint n_missing = reader->ranks->len;
    if (n_missing == 0)
        return refuse_empty(reader, path, error);
    for (guint i = 0; i < ranks->len; i++)
        n_missing -= clew_ids_get(ranks, i) < reader->ranks->len;
    clew_builder_add_gap(reader->builder, "ranks that left no stream", n_missing);
    return TRUE;
}

/* Where MPI gave no status, the sender knows the size. */
static void complete_sizes(ClewHistory *history) {
    ClewColumn *sizes = clew_history_edit_column(history, CLEW_FIELD_BYTES);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewEvent other = clew_history_other_end(history, event);
        if (other != CLEW_NONE && clew_column_code(sizes, event) == CLEW_NIL_CODE)
            clew_column_set(sizes, event, clew_column_get(sizes, other));
    }
}

static ClewHistory *read_history(ClewBundleReader *reader, json_object *manifest, const char *path,
                                 const ClewProgress *progress, GError **error) {
    clew_builder_use_nanoseconds(reader->builder);
    clew_builder_peek(reader->builder)->command = clew_manifest_command(manifest);
    ClewRunEnd end = clew_manifest_run_end(manifest);
    reader->ledger->status = end.status;
    reader->ledger->was_stopped = end.was_stopped;
    reader->ended_at = end.time;
    reader->read_at = g_get_real_time() * 1000;
    if (!read_streams(reader, manifest, path, progress, error))
        return NULL;
    clew_sites_list_gaps(reader->sites, reader->builder);
    clew_bundle_blame_sends(reader);
    ClewHistory *history = clew_builder_finish(reader->builder, CLEW_CYCLES_BREAK, progress, error);
    if (!history)
        return NULL;
    clew_bundle_spread_doubts(reader, history);
    clew_bundle_align_clocks(reader, history);
    clew_bundle_align_entries(reader);
    clew_history_settle_batches(history, reader->batches);
    complete_sizes(history);
    if (clew_frames_count(reader->frames) > 0) /* a program may repeat its steps */
        g_ptr_array_set_size(clew_frames_finish(reader->frames, history)->flaws, 0);
    return history;
}

static void init_reader(ClewBundleReader *reader, json_object *manifest, const char *path) {
    ClewBuilder *builder = clew_builder_new(path, "bundle");
    *reader = (ClewBundleReader){
        .builder = builder,
        .pairing = clew_pairing_new(builder),
        .sites = clew_sites_new(clew_manifest_section(manifest, "sites"), path),
        .comms = clew_comms_new(builder, &reader->budget),
        .ranks = g_array_new(FALSE, TRUE, sizeof(ClewRankFacts)),
        .clocks = g_array_new(FALSE, FALSE, sizeof(ClewClockFacts)),
        .batches = g_array_new(FALSE, FALSE, sizeof(ClewBatch)),
        .awaited_sends = g_array_new(FALSE, FALSE, sizeof(ClewAwaitedSend)),
        .hidden = clew_channel_set_new(),
        .attribute_sets = clew_attributes_index_new(),
        .ledger = clew_builder_peek(builder)->ledger,
        .frames = clew_bundle_frames_new(),
    };
}

static void clear_reader(ClewBundleReader *reader) {
    clew_frames_free(reader->frames);
    g_hash_table_unref(reader->attribute_sets);
    g_hash_table_unref(reader->hidden);
    g_array_unref(reader->awaited_sends);
    g_array_unref(reader->batches);
    g_array_unref(reader->clocks);
    g_array_unref(reader->ranks);
    clew_comms_free(reader->comms);
    clew_sites_free(reader->sites);
    clew_pairing_free(reader->pairing);
    clew_builder_free(reader->builder);
}

ClewHistory *clew_bundle_read_watched(const char *path, const ClewWatcher *watcher,
                                      const ClewProgress *progress, GError **error) {
    gboolean is_damaged = FALSE;
    g_autoptr(json_object) manifest = clew_manifest_load(path, &is_damaged, error);
    if (!manifest)
        return NULL;
    ClewBundleReader reader;
    init_reader(&reader, manifest, path);
    reader.watcher = watcher;
    clew_builder_add_gap(reader.builder, "manifests that are damaged, done without",
                         is_damaged ? 1 : 0);
    ClewHistory *history = read_history(&reader, manifest, path, progress, error);
    clear_reader(&reader);
    return history;
}

ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error) {
    return clew_bundle_read_watched(path, &(ClewWatcher){0}, progress, error);
}
