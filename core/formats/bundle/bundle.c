#include "formats/bundle/bundle.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "formats/bundle/call-trees.h"
#include "formats/bundle/clocks.h"
#include "formats/bundle/dropped.h"
#include "formats/bundle/frames.h"
#include "formats/bundle/rows.h"
#include "formats/json-walk.h"
#include "formats/storage/manifest.h"
#include "history/one-sided/handovers.h"
#include "history/order/waits.h"

#include <string.h>

gboolean clew_bundle_recognise(const char *path) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(path);
    return ranks->len > 0 || clew_manifest_exists(path);
}

/* What one worker has of the rank that it is at. */
typedef struct {
    char *path;
    ClewRecords records;
    ClewStream stream;
    gboolean is_unchanged;
    GError *error;
} Decoded;

typedef struct {
    ClewBundleReader *reader;
    const ClewProgress *progress;
    Decoded workers[CLEW_MOST_WORKERS];
} Decoding;

/* It keeps the memory. */
static void close_records(ClewRecords *records) {
    ClewByteArray plain = records->plain;
    records->plain = (ClewByteArray){0};
    clew_records_clear(records);
    *records = (ClewRecords){.plain = plain};
}

static void decode_stream(gpointer data, guint worker, guint item) {
    Decoding *decoding = data;
    const ClewReading *reading = decoding->reader->reading;
    Decoded *own = &decoding->workers[worker];
    g_free(own->path);
    close_records(&own->records);
    own->stream.path = own->path =
        clew_bundle_stream_path(decoding->reader->files->path, clew_ids_get(reading->ranks, item));
    if (!reading->load(reading->data, item, &own->records, &own->error) || !own->records.file)
        return;
    own->is_unchanged = clew_records_are_unchanged(&own->records);
    clew_stream_decode(&own->stream, &own->records, reading->with_arguments);
    own->error = g_steal_pointer(&own->stream.error);
}

static gboolean add_stream(gpointer data, guint worker, guint item, GError **error) {
    Decoding *decoding = data;
    ClewBundleReader *reader = decoding->reader;
    const ClewReading *reading = reader->reading;
    Decoded *own = &decoding->workers[worker];
    if (own->error) {
        g_propagate_error(error, g_steal_pointer(&own->error));
        return FALSE;
    }
    if (!own->records.file) {
        clew_builder_add_gap(reader->builder,
                             "streams still on other nodes' disks; run `clew gather` there", 1);
        return TRUE;
    }
    clew_builder_add_gap(reader->builder, "streams that were changed or cut after the run",
                         !own->is_unchanged);
    reader->budget.n_bytes += own->records.plain.size;
    if (!clew_progress_step(decoding->progress, "Reading streams",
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

static gboolean add_streams(Decoding *decoding, GError **error) {
    gboolean is_read = clew_pipeline_run(&(ClewPipeline){decoding->reader->reading->ranks->len,
                                                         clew_count_workers(CLEW_MOST_WORKERS),
                                                         decode_stream, add_stream, decoding},
                                         error);
    for (Decoded *own = decoding->workers; own < decoding->workers + CLEW_MOST_WORKERS; own++) {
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

static gboolean read_streams(ClewBundleReader *reader, const ClewProgress *progress,
                             GError **error) {
    const ClewReading *reading = reader->reading;
    const GArray *ranks = reading->meet ? reader->files->ranks : reading->ranks;
    if (!add_streams(&(Decoding){reader, progress}, error) ||
        (reading->meet && !reading->meet(reading->context, reader, error)))
        return FALSE;
    reader->n_missing = reader->ranks->len;
    if (reader->n_missing == 0 && !reading->meet)
        return refuse_empty(reader, reader->files->path, error);
    for (guint i = 0; i < ranks->len; i++)
        reader->n_missing -= clew_ids_get(ranks, i) < reader->ranks->len;
    clew_builder_add_gap(reader->builder,
                         reader->is_slice ? "ranks that this part of the run leaves out"
                                          : "ranks that left no stream",
                         reader->n_missing);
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

static ClewHistory *read_history(ClewBundleReader *reader, const ClewProgress *progress,
                                 GError **error) {
    json_object *manifest = reader->files->manifest;
    ClewHistory *history = clew_builder_peek(reader->builder);
    ClewRunEnd end = clew_manifest_run_end(manifest);
    clew_builder_use_nanoseconds(reader->builder);
    history->command = clew_manifest_command(manifest);
    history->status = end.status;
    history->was_stopped = end.was_stopped;
    reader->ended_at = end.time;
    reader->read_at = g_get_real_time() * 1000;
    if (!read_streams(reader, progress, error))
        return NULL;
    clew_sites_list_gaps(reader->sites, reader->builder);
    if (!clew_builder_finish(reader->builder, CLEW_CYCLES_BREAK, progress, error))
        return NULL;
    if (reader->reading->meet)
        return history;
    spread_doubts(reader, history);
    clew_bundle_align_clocks(reader, history);
    clew_bundle_align_dropped(reader, history);
    clew_bundle_align_entries(reader);
    clew_history_add_handovers(history);
    clew_history_settle_waits(history);
    complete_sizes(history);
    if (clew_frames_count(reader->frames) > 0) /* a program may repeat its steps */
        g_ptr_array_set_size(clew_frames_finish(reader->frames, history)->flaws, 0);
    return history;
}

static void init_reader(ClewBundleReader *reader, const ClewBundle *bundle,
                        const ClewReading *reading) {
    ClewBuilder *builder = clew_builder_new(bundle->path, "bundle");
    *reader = (ClewBundleReader){
        bundle,
        reading,
        json_object_object_get(bundle->manifest, CLEW_SLICE_KEY) != NULL,
        .builder = builder,
        .sites = clew_sites_new(clew_manifest_section(bundle->manifest, "sites"), bundle->path,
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

ClewHistory *clew_bundle_read_as(const ClewBundle *bundle, const ClewReading *reading,
                                 const ClewProgress *progress, GError **error) {
    ClewBundleReader reader;
    init_reader(&reader, bundle, reading);
    clew_builder_peek(reader.builder)->arguments =
        reading->with_arguments ? clew_arguments_new() : NULL;
    if (reading->keeps_turns)
        clew_history_edit_dropped(clew_builder_peek(reader.builder));
    clew_builder_add_gap(reader.builder, "manifests that are damaged, done without",
                         bundle->is_manifest_damaged ? 1 : 0);
    ClewHistory *history = read_history(&reader, progress, error);
    clear_reader(&reader);
    return history;
}

static gboolean load_whole(gpointer data, guint index, ClewRecords *records, GError **error) {
    const ClewBundle *bundle = data;
    guint32 rank = clew_ids_get(bundle->ranks, index);
    return clew_bundle_is_elsewhere(bundle, rank) ||
           (clew_bundle_open_stream(bundle, rank, records, error) &&
            clew_records_load(records, bundle->path, error));
}

static ClewHistory *read_bundle(const char *path, gboolean with_arguments,
                                const ClewProgress *progress, GError **error) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, error);
    return bundle ? clew_bundle_read_as(
                        bundle, &(ClewReading){bundle->ranks, load_whole, bundle, with_arguments},
                        progress, error)
                  : NULL;
}

ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error) {
    return read_bundle(path, FALSE, progress, error);
}

ClewHistory *clew_bundle_read_arguments(const char *path, const ClewProgress *progress,
                                        GError **error) {
    return read_bundle(path, TRUE, progress, error);
}
