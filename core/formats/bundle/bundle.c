#include "formats/bundle/bundle.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "formats/bundle/call-trees.h"
#include "formats/bundle/clocks.h"
#include "formats/bundle/frames.h"
#include "formats/bundle/manifest.h"
#include "formats/bundle/rows.h"
#include "formats/json-walk.h"
#include "history/one-sided/handovers.h"
#include "history/waits.h"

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

/* What one worker has of the rank that it is at. */
typedef struct {
    char *path;
    ClewRecords records;
    ClewStream stream;
    gboolean is_elsewhere;
    gboolean is_unchanged;
    GError *error;
} Decoded;

typedef struct {
    ClewBundleReader *reader;
    const ClewManifestFacts *manifest;
    const char *path;
    const GArray *ranks;
    const ClewProgress *progress;
    Decoded workers[CLEW_MOST_WORKERS];
} Reading;

static void decode_stream(gpointer data, guint worker, guint item) {
    Reading *reading = data;
    Decoded *own = &reading->workers[worker];
    guint32 rank = clew_ids_get(reading->ranks, item);
    g_free(own->path);
    clew_records_clear(&own->records);
    own->stream.path = own->path = clew_bundle_stream_path(reading->path, rank);
    own->is_elsewhere = is_elsewhere(own->path);
    if (own->is_elsewhere ||
        !clew_manifest_open_stream(reading->manifest, rank, &own->records, &own->error))
        return;
    own->is_unchanged = clew_manifest_vouches_for(reading->manifest->root, rank, &own->records);
    clew_stream_decode(&own->stream, &own->records,
                       clew_builder_peek(reading->reader->builder)->arguments != NULL);
    own->error = g_steal_pointer(&own->stream.error);
}

static gboolean add_stream(gpointer data, guint worker, guint item, GError **error) {
    Reading *reading = data;
    ClewBundleReader *reader = reading->reader;
    Decoded *own = &reading->workers[worker];
    if (own->error) {
        g_propagate_error(error, g_steal_pointer(&own->error));
        return FALSE;
    }
    if (own->is_elsewhere) {
        clew_builder_add_gap(reader->builder,
                             "streams still on other nodes' disks; run `clew gather` there", 1);
        return TRUE;
    }
    clew_builder_add_gap(reader->builder, "streams that were changed or cut after the run",
                         !own->is_unchanged);
    reader->budget.n_bytes += g_mapped_file_get_length(own->records.file);
    if (!clew_progress_step(reading->progress, "Reading streams",
                            (double)item / reading->ranks->len, error) ||
        !clew_bundle_add_rank(reader, &own->stream, &own->records,
                              clew_ids_get(reading->ranks, item), error))
        return FALSE;
    /* Where ranks are few, the next one needs this memory to join the history. */
    if (reading->ranks->len <= CLEW_MOST_WORKERS) {
        clew_stream_clear(&own->stream);
        clew_records_clear(&own->records);
    }
    return clew_rank_budget_holds(&reader->budget) ||
           clew_fail(error, CLEW_ERROR_LIMIT, "%s: " CLEW_TOO_MANY_RANKS, own->path);
}

static gboolean add_streams(Reading *reading, GError **error) {
    gboolean is_read = clew_pipeline_run(&(ClewPipeline){reading->ranks->len,
                                                         clew_count_workers(CLEW_MOST_WORKERS),
                                                         decode_stream, add_stream, reading},
                                         error);
    for (Decoded *own = reading->workers; own < reading->workers + CLEW_MOST_WORKERS; own++) {
        g_free(own->path);
        clew_records_clear(&own->records);
        clew_stream_clear(&own->stream);
        g_clear_error(&own->error);
    }
    return is_read;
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
    ClewManifestFacts facts = clew_manifest_facts(manifest, path);
    if (!add_streams(&(Reading){reader, &facts, path, ranks, progress}, error))
        return FALSE;
    guint n_missing = reader->ranks->len;
    if (n_missing == 0)
        return refuse_empty(reader, path, error);
    for (guint i = 0; i < ranks->len; i++)
        n_missing -= clew_ids_get(ranks, i) < reader->ranks->len;
    clew_builder_add_gap(reader->builder, "ranks that left no stream", n_missing);
    return clew_rows_finish(reader->rows, error);
}

static gboolean is_unpaired_for_a_reason(const ClewBundleReader *reader, const ClewHistory *history,
                                         ClewEvent event) {
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, event);
    if (peer < 0 || clew_history_has_partner(history, event))
        return FALSE;
    if (!g_array_index(reader->ranks, ClewRankFacts, peer).is_whole)
        return TRUE;
    ClewChannel channel = {clew_history_pid(history, event), (guint32)peer,
                           (guint64)clew_history_code(history, CLEW_FIELD_TAG, event),
                           clew_history_quark(history, CLEW_FIELD_COMM, event)};
    return clew_history_type(history, event) == CLEW_WRITE &&
           clew_channel_matches_any(reader->hidden, channel);
}

static void spread_doubts(const ClewBundleReader *reader, ClewHistory *history) {
    gboolean has_doubts = reader->has_doubts;
    for (guint i = 0; i < reader->ranks->len; i++)
        has_doubts |= !g_array_index(reader->ranks, ClewRankFacts, i).is_whole;
    for (ClewEvent event = 0; has_doubts && event < history->n_events; event++) {
        if (clew_history_type(history, event) > CLEW_READ)
            continue;
        ClewEvent other = clew_history_other_end(history, event);
        if (other != CLEW_NONE ? history->flags[other] & CLEW_FLAG_UNCERTAIN
                               : is_unpaired_for_a_reason(reader, history, event))
            history->flags[event] |= CLEW_FLAG_UNCERTAIN;
    }
}

/* Where MPI gave no status, the sender knows the size. */
static void complete_sizes(ClewHistory *history) {
    enum { BLOCK = 1024 };
    ClewColumn *sizes = clew_history_edit_column(history, CLEW_FIELD_BYTES);
    for (ClewEvent from = 0; from < history->n_events; from += BLOCK) {
        gint64 codes[BLOCK];
        gint64 signs = 0;
        clew_column_read(sizes, from, BLOCK, codes);
#pragma omp simd reduction(| : signs)
        for (gsize i = 0; i < BLOCK; i++)
            signs |= codes[i];
        for (ClewEvent event = from; signs < 0 && event < MIN(from + BLOCK, history->n_events);
             event++)
            if (codes[event - from] == CLEW_NIL_CODE &&
                clew_history_other_end(history, event) != CLEW_NONE)
                clew_column_set(sizes, event, clew_column_get(sizes, history->link[event]));
    }
}

static ClewHistory *read_history(ClewBundleReader *reader, json_object *manifest, const char *path,
                                 const ClewProgress *progress, GError **error) {
    ClewHistory *history = clew_builder_peek(reader->builder);
    ClewRunEnd end = clew_manifest_run_end(manifest);
    clew_builder_use_nanoseconds(reader->builder);
    history->command = clew_manifest_command(manifest);
    history->status = end.status;
    history->was_stopped = end.was_stopped;
    reader->ended_at = end.time;
    reader->read_at = g_get_real_time() * 1000;
    if (!read_streams(reader, manifest, path, progress, error))
        return NULL;
    clew_sites_list_gaps(reader->sites, reader->builder);
    if (!clew_builder_finish(reader->builder, CLEW_CYCLES_BREAK, progress, error))
        return NULL;
    spread_doubts(reader, history);
    clew_bundle_align_clocks(reader, history);
    clew_bundle_align_entries(reader);
    clew_history_add_handovers(history);
    clew_history_settle_waits(history);
    complete_sizes(history);
    if (clew_frames_count(reader->frames) > 0) /* a program may repeat its steps */
        g_ptr_array_set_size(clew_frames_finish(reader->frames, history)->flaws, 0);
    return history;
}

static void init_reader(ClewBundleReader *reader, json_object *manifest, const char *path) {
    ClewBuilder *builder = clew_builder_new(path, "bundle");
    *reader = (ClewBundleReader){
        .builder = builder,
        .sites = clew_sites_new(clew_manifest_section(manifest, "sites"), path,
                                clew_builder_peek(builder)->stacks),
        .objects = clew_objects_new(builder, &reader->budget),
        .rows = clew_rows_new(builder),
        .ranks = g_array_new(FALSE, TRUE, sizeof(ClewRankFacts)),
        .clocks = g_array_new(FALSE, FALSE, sizeof(ClewClockFacts)),
        .hidden = clew_channel_set_new(),
        .type_maps =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .frames = clew_bundle_frames_new(),
    };
}

static void clear_reader(ClewBundleReader *reader) {
    clew_frames_free(reader->frames);
    g_hash_table_unref(reader->hidden);
    g_hash_table_unref(reader->type_maps);
    g_array_unref(reader->clocks);
    g_array_unref(reader->ranks);
    clew_rows_free(reader->rows);
    clew_objects_free(reader->objects);
    clew_sites_free(reader->sites);
    clew_builder_free(reader->builder);
}

static ClewHistory *read_bundle(const char *path, gboolean with_arguments,
                                const ClewProgress *progress, GError **error) {
    gboolean is_damaged = FALSE;
    g_autoptr(json_object) manifest = clew_manifest_load(path, &is_damaged, error);
    if (!manifest)
        return NULL;
    ClewBundleReader reader;
    init_reader(&reader, manifest, path);
    clew_builder_peek(reader.builder)->arguments = with_arguments ? clew_arguments_new() : NULL;
    clew_builder_add_gap(reader.builder, "manifests that are damaged, done without",
                         is_damaged ? 1 : 0);
    ClewHistory *history = read_history(&reader, manifest, path, progress, error);
    clear_reader(&reader);
    return history;
}

ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error) {
    return read_bundle(path, FALSE, progress, error);
}

ClewHistory *clew_bundle_read_arguments(const char *path, const ClewProgress *progress,
                                        GError **error) {
    return read_bundle(path, TRUE, progress, error);
}
