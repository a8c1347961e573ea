#include "formats/otf2/otf2.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/parallel.h"
#include "formats/losses.h"
#include "formats/otf2/archive.h"
#include "formats/table/epochs.h"
#include "history/order/waits.h"

/* Each holds the definitions, and a whole rank's columns. */
enum { MOST_WORKERS = 4 };

typedef struct {
    ClewOtf2Shared shared;
    ClewOtf2Archive archives[MOST_WORKERS];
    const ClewOtf2Location *locations;
    GArray *first_locations; /* of each rank that has any, and their number at the end */
    const ClewProgress *progress;
} Reading;

static void clear_reading(Reading *reading) {
    ClewOtf2Shared *shared = &reading->shared;
    for (guint i = 0; i < MOST_WORKERS; i++)
        clew_otf2_archive_clear(&reading->archives[i]);
    g_array_unref(reading->first_locations);
    clew_pairing_free(shared->pairing);
    clew_table_links_free(shared->links);
    clew_otf2_clear_parts(shared->staged, shared->n_columns);
    for (ClewPart part = 0; part < CLEW_N_PARTS; part++)
        g_free(shared->staged[part].columns);
    g_array_unref(shared->first_rows);
    g_hash_table_unref(shared->groups);
    g_array_unref(shared->last_members);
    g_free(shared->lacks_sends);
    g_free(shared->lacks_receives);
    g_free(shared->damaged);
    g_hash_table_unref(shared->used_comms);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

static gboolean is_anchor(const char *path) {
    return clew_file_has_magic(path, 2, "OTF2", sizeof "OTF2");
}

static GPtrArray *list_anchors(const char *folder) {
    GPtrArray *names = clew_list_folder(folder);
    for (guint i = names->len; i-- > 0;) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_str_has_suffix(path, CLEW_OTF2_ENDING) || !is_anchor(path))
            g_ptr_array_remove_index(names, i);
    }
    return names;
}

gboolean clew_otf2_recognise(const char *path) {
    g_autoptr(GPtrArray) anchors = list_anchors(path);
    return anchors->len > 0 || is_anchor(path);
}

char *clew_otf2_find_anchor(const char *path, GError **error) {
    g_autoptr(GPtrArray) anchors = list_anchors(path);
    if (anchors->len > 1) {
        clew_fail(error, CLEW_ERROR_INPUT, "%s: holds %u OTF2 archives; name one, such as %s", path,
                  anchors->len, (const char *)anchors->pdata[0]);
        return NULL;
    }
    g_autofree char *named = g_build_filename(path, anchors->len ? anchors->pdata[0] : NULL, NULL);
    g_autofree char *real = realpath(named, NULL);
    /* The other files lie beside the anchor itself, not beside a link to it. */
    if (real && g_str_has_suffix(real, CLEW_OTF2_ENDING))
        return g_steal_pointer(&real);
    if (g_str_has_suffix(named, CLEW_OTF2_ENDING))
        return g_steal_pointer(&named);
    clew_fail(error, CLEW_ERROR_INPUT,
              "%s: an OTF2 anchor must be named NAME.otf2, and lie beside NAME.def and NAME/",
              path);
    return NULL;
}

static void prepare_rank(gpointer data, guint worker, guint item) {
    Reading *reading = data;
    GCancellable *cancellable = reading->progress ? reading->progress->cancellable : NULL;
    ClewOtf2Reader *reader = &reading->archives[worker].reader;
    guint first = clew_ids_get(reading->first_locations, item);
    guint end = clew_ids_get(reading->first_locations, item + 1);
    reader->rank.has_threads = end - first > 1 && !reader->dialect;
    clew_otf2_begin_rank(reader);
    for (guint i = first; i < end; i++)
        clew_otf2_archive_read(&reading->archives[worker], &reading->locations[i], cancellable);
    clew_otf2_end_rank(reader);
}

static gboolean commit_rank(gpointer data, guint worker, guint item, GError **error) {
    Reading *reading = data;
    return clew_progress_step(reading->progress, "Reading events",
                              (double)item / reading->first_locations->len, error) &&
           clew_otf2_add_rank(&reading->archives[worker].reader, error);
}

/* Rows are added in their final order, and these columns would take half of the history. */
static void pack_columns(ClewHistory *history) {
    static const ClewField fields[] = {CLEW_FIELD_TIME, CLEW_FIELD_DURATION, CLEW_FIELD_WAIT,
                                       CLEW_FIELD_POSTED};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        clew_column_pack(clew_history_edit_column(history, fields[i]));
    clew_column_pack(&history->details[CLEW_DETAIL_START_CALL]);
    clew_column_pack(&history->calls.columns[CLEW_CALLS_ENTRY]);
    clew_column_pack(&history->calls.columns[CLEW_CALLS_DURATION]);
}

static gboolean read_ranks(Reading *reading, const char *path, GError **error) {
    const ClewOtf2Reader *first = &reading->archives[0].reader;
    const GArray *locations = clew_otf2_locations(first->definitions);
    reading->locations = (const ClewOtf2Location *)locations->data;
    for (guint i = 0; i <= locations->len; i++)
        if (i == 0 || i == locations->len ||
            reading->locations[i].rank != reading->locations[i - 1].rank)
            clew_ids_add(reading->first_locations, i);
    if (first->dialect == CLEW_OTF2_FOREIGN || first->dialect == CLEW_OTF2_OWN_CALLS)
        pack_columns(clew_builder_peek(reading->shared.builder));
    guint n_ranks = reading->first_locations->len - 1;
    ClewPipeline pipeline = {n_ranks, clew_count_workers(MIN(n_ranks, MOST_WORKERS)), prepare_rank,
                             commit_rank, reading};
    reading->shared.lacks_sends =
        clew_bits_new(clew_builder_count_processes(reading->shared.builder));
    reading->shared.lacks_receives =
        clew_bits_new(clew_builder_count_processes(reading->shared.builder));
    for (guint i = 1; i < pipeline.n_workers; i++)
        if (!clew_otf2_archive_open(&reading->archives[i], path, &reading->shared, error))
            return FALSE;
    return clew_pipeline_run(&pipeline, error);
}

static void note_gaps(const Reading *reading) {
    g_autoptr(GPtrArray) definitions = g_ptr_array_new();
    for (guint i = 0; i < MOST_WORKERS && reading->archives[i].callbacks; i++)
        g_ptr_array_add(definitions, reading->archives[i].reader.definitions);
    clew_otf2_note_gaps(&reading->shared, definitions);
}

static gboolean read_archive(ClewBuilder *builder, ClewFacts *facts, GHashTable *outsiders,
                             const ClewProgress *progress, GError **error) {
    const char *path = clew_builder_peek(builder)->path;
    g_auto(Reading) reading = {
        .shared = {builder, facts, clew_pairing_new(builder), clew_table_links_new(builder),
                   .first_rows = clew_ids_new(), .used_comms = g_hash_table_new(NULL, NULL),
                   .groups = g_hash_table_new(NULL, NULL), .last_members = clew_ids_new(),
                   .outsiders = outsiders},
        .first_locations = clew_ids_new(),
        .progress = progress,
    };
    clew_builder_use_nanoseconds(builder);
    if (!clew_otf2_archive_open(&reading.archives[0], path, &reading.shared, error) ||
        !read_ranks(&reading, path, error))
        return FALSE;
    ClewOtf2Dialect dialect = reading.archives[0].reader.dialect;
    if (dialect == CLEW_OTF2_OWN_WITH_IDS)
        clew_table_links_finish(reading.shared.links);
    else if (dialect != CLEW_OTF2_FOREIGN)
        clew_otf2_link_stated(&reading.shared);
    if (!clew_otf2_add_staged(&reading.shared, error))
        return FALSE;
    if (dialect == CLEW_OTF2_FOREIGN)
        note_gaps(&reading);
    if (reading.shared.damaged)
        clew_note_losses(builder, reading.shared.damaged);
    return TRUE;
}

ClewHistory *clew_otf2_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewBuilder) builder = clew_builder_new(path, "OTF2");
    g_autoptr(GHashTable) outsiders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    ClewFacts facts = {0};
    gboolean is_read = read_archive(builder, &facts, outsiders, progress, error);
    /* Only the records tell who an inter-communicator's self side is, so they are read again. */
    if (is_read && g_hash_table_size(outsiders) > 0) {
        clew_builder_free(builder);
        builder = clew_builder_new(path, "OTF2");
        is_read = read_archive(builder, &facts, outsiders, progress, error);
    }
    ClewHistory *history =
        is_read ? clew_builder_finish(builder, CLEW_CYCLES_BREAK, progress, error) : NULL;
    if (history) {
        clew_facts_restore_gaps(&facts, history);
        clew_table_add_handovers(history);
    }
    if (history && history->calls.count > 0)
        clew_history_settle_waits(history);
    clew_facts_clear(&facts);
    return history;
}
