#include "formats/otf2.h"

#include "base/error.h"
#include "formats/folders.h"
#include "formats/otf2-files.h"
#include "formats/otf2-reader.h"
#include "history/waits.h"

enum { RECORDS_PER_PROGRESS_STEP = 1 << 18 };

typedef struct {
    char *stem; /* the anchor without its ending */
    OTF2_Reader *library;
    OTF2_EvtReaderCallbacks *callbacks;
    const ClewProgress *progress;
    ClewOtf2Reader reader;
} Archive;

static void clear_archive(Archive *archive) {
    ClewOtf2Reader *reader = &archive->reader;
    g_free(archive->stem);
    g_clear_pointer(&archive->library, OTF2_Reader_Close);
    OTF2_EvtReaderCallbacks_Delete(archive->callbacks);
    g_clear_pointer(&reader->definitions, clew_otf2_definitions_free);
    clew_facts_clear(&reader->facts);
    clew_pairing_free(reader->pairing);
    clew_table_links_free(reader->links);
    g_array_unref(reader->batches);
    g_free(reader->lacks_sends);
    g_free(reader->lacks_receives);
    g_hash_table_unref(reader->roles);
    g_array_unref(reader->actions);
    g_array_unref(reader->extras);
    g_array_unref(reader->frames);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Archive, clear_archive)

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

/* They map the location's own ids to the global ones, and correct its clock. Not every tool
 * writes them. */
static gboolean read_local_definitions(Archive *archive, OTF2_LocationRef location) {
    g_autofree char *path =
        g_strdup_printf("%s/%" G_GUINT64_FORMAT ".def", archive->stem, location);
    if (clew_otf2_file_is_cut(path))
        return FALSE;
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(archive->library, location);
    if (!definitions)
        return TRUE;
    uint64_t n_read;
    OTF2_ErrorCode status =
        OTF2_Reader_ReadAllLocalDefinitions(archive->library, definitions, &n_read);
    OTF2_Reader_CloseDefReader(archive->library, definitions);
    return status == OTF2_SUCCESS;
}

/* G_MAXUINT64 for all of them. */
static guint64 count_readable_events(const Archive *archive, OTF2_LocationRef location) {
    g_autofree char *path =
        g_strdup_printf("%s/%" G_GUINT64_FORMAT ".evt", archive->stem, location);
    uint64_t event_chunk = 0;
    uint64_t definition_chunk = 0;
    OTF2_Reader_GetChunkSize(archive->library, &event_chunk, &definition_chunk);
    return clew_otf2_file_is_cut(path) ? clew_otf2_count_safe_events(path, event_chunk)
                                       : G_MAXUINT64;
}

static gboolean read_thread(Archive *archive, OTF2_LocationRef location, double fraction,
                            GError **error) {
    ClewOtf2Reader *reader = &archive->reader;
    guint64 left = count_readable_events(archive, location);
    OTF2_EvtReader *events = left > 0 && read_local_definitions(archive, location)
                                 ? OTF2_Reader_GetEvtReader(archive->library, location)
                                 : NULL;
    if (!events) {
        clew_otf2_doubt_rank(reader, "threads whose files are missing, cut off or unreadable");
        return clew_progress_step(archive->progress, "Reading events", fraction, error);
    }
    OTF2_Reader_RegisterEvtCallbacks(archive->library, events, archive->callbacks, reader);
    gboolean is_whole = left == G_MAXUINT64;
    gboolean goes_on = TRUE;
    while (goes_on && left > 0) {
        uint64_t wanted = MIN(left, RECORDS_PER_PROGRESS_STEP);
        uint64_t n = 0;
        OTF2_ErrorCode status = OTF2_Reader_ReadLocalEvents(archive->library, events, wanted, &n);
        is_whole &= status == OTF2_SUCCESS;
        left = status == OTF2_SUCCESS && n == wanted ? left - n : 0;
        goes_on = clew_progress_step(archive->progress, "Reading events", fraction, error);
    }
    OTF2_Reader_CloseEvtReader(archive->library, events);
    if (!is_whole)
        clew_otf2_doubt_rank(reader, "threads whose events are damaged, read up to the damage");
    clew_otf2_end_thread(reader, is_whole);
    return goes_on;
}

static gboolean read_ranks(Archive *archive, GError **error) {
    ClewOtf2Reader *reader = &archive->reader;
    const GArray *locations = clew_otf2_locations(reader->definitions);
    const ClewOtf2Location *all = (const ClewOtf2Location *)locations->data;
    reader->lacks_sends = clew_bits_new(clew_builder_count_processes(reader->builder));
    reader->lacks_receives = clew_bits_new(clew_builder_count_processes(reader->builder));
    for (guint i = 0; i < locations->len; i++)
        OTF2_Reader_SelectLocation(archive->library, all[i].id);
    OTF2_Reader_OpenDefFiles(archive->library);
    OTF2_Reader_OpenEvtFiles(archive->library);
    for (guint i = 0; i < locations->len; i++) {
        reader->rank = all[i].rank;
        reader->thread = all[i].thread;
        gboolean ends_rank = i + 1 == locations->len || all[i + 1].rank != all[i].rank;
        if (!read_thread(archive, all[i].id, (double)i / locations->len, error) ||
            (ends_rank && !clew_otf2_add_rows(reader, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean open_archive(Archive *archive, const char *path, GError **error) {
    ClewOtf2Reader *reader = &archive->reader;
    g_autofree char *anchor = clew_otf2_find_anchor(path, error);
    if (!anchor)
        return FALSE;
    archive->stem = g_strndup(anchor, strlen(anchor) - strlen(CLEW_OTF2_ENDING));
    g_autofree char *definitions = g_strconcat(archive->stem, ".def", NULL);
    if (clew_otf2_anchor_is_damaged(anchor))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the OTF2 anchor is damaged", path);
    if (clew_otf2_file_is_cut(definitions))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the .def file beside the anchor is cut off",
                         path);
    clew_otf2_catch_errors();
    archive->library = OTF2_Reader_Open(anchor);
    if (!archive->library ||
        OTF2_Reader_SetSerialCollectiveCallbacks(archive->library) != OTF2_SUCCESS)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the OTF2 anchor cannot be read: %s", path,
                         clew_otf2_first_error() ? clew_otf2_first_error() : "it is damaged");
    reader->definitions =
        clew_otf2_definitions_read(archive->library, reader->builder, &reader->facts, error);
    if (!reader->definitions)
        g_prefix_error(error, "%s: ", path);
    return reader->definitions != NULL;
}

ClewHistory *clew_otf2_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(ClewBuilder) builder = clew_builder_new(path, "OTF2");
    g_auto(Archive) archive = {
        .callbacks = clew_otf2_new_callbacks(),
        .progress = progress,
        .reader = {.builder = builder,
                   .pairing = clew_pairing_new(builder),
                   .links = clew_table_links_new(builder),
                   .batches = g_array_new(FALSE, FALSE, sizeof(ClewBatch)),
                   .roles = g_hash_table_new(NULL, NULL),
                   .actions = g_array_new(FALSE, FALSE, sizeof(ClewAction)),
                   .extras = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Extra)),
                   .frames = clew_otf2_new_frames()},
    };
    ClewOtf2Reader *reader = &archive.reader;
    clew_builder_use_nanoseconds(builder);
    if (!open_archive(&archive, path, error) || !read_ranks(&archive, error))
        return NULL;
    if (reader->facts.any)
        clew_table_links_finish(reader->links);
    else
        clew_otf2_note_gaps(reader);
    ClewHistory *history = clew_builder_finish(builder, CLEW_CYCLES_BREAK, progress, error);
    if (history && reader->facts.any)
        clew_facts_restore_gaps(&reader->facts, history);
    else if (history)
        clew_history_settle_waits(history, reader->batches);
    return history;
}
