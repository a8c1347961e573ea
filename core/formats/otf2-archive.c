#include "formats/otf2-archive.h"

#include "base/error.h"
#include "formats/otf2-files.h"
#include "formats/otf2.h"

enum { RECORDS_PER_STEP = 1 << 18 };

static gboolean open_library(ClewOtf2Archive *archive, const char *path, ClewBuilder *builder,
                             GError **error) {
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
        clew_otf2_definitions_read(archive->library, builder, &reader->facts, error);
    if (!reader->definitions)
        g_prefix_error(error, "%s: ", path);
    return reader->definitions != NULL;
}

gboolean clew_otf2_archive_open(ClewOtf2Archive *archive, const char *path, ClewOtf2Shared *shared,
                                GError **error) {
    *archive = (ClewOtf2Archive){
        .callbacks = clew_otf2_new_callbacks(),
        .reader = {.shared = shared,
                   .notes = clew_builder_new(path, "OTF2"),
                   .roles = g_hash_table_new(NULL, NULL),
                   .actions = g_array_new(FALSE, FALSE, sizeof(ClewAction)),
                   .extras = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Extra)),
                   .frames = clew_otf2_new_frames()},
    };
    gboolean is_first = clew_builder_count_processes(shared->builder) == 0;
    if (!open_library(archive, path, is_first ? shared->builder : archive->reader.notes, error))
        return FALSE;
    g_array_set_size(clew_builder_peek(archive->reader.notes)->gaps, 0);
    const GArray *locations = clew_otf2_locations(archive->reader.definitions);
    for (guint i = 0; i < locations->len; i++)
        OTF2_Reader_SelectLocation(archive->library,
                                   g_array_index(locations, ClewOtf2Location, i).id);
    OTF2_Reader_OpenDefFiles(archive->library);
    OTF2_Reader_OpenEvtFiles(archive->library);
    return TRUE;
}

void clew_otf2_archive_clear(ClewOtf2Archive *archive) {
    ClewOtf2Reader *reader = &archive->reader;
    if (!archive->callbacks)
        return;
    g_free(archive->stem);
    g_clear_pointer(&archive->library, OTF2_Reader_Close);
    g_clear_pointer(&archive->callbacks, OTF2_EvtReaderCallbacks_Delete);
    g_clear_pointer(&reader->definitions, clew_otf2_definitions_free);
    clew_builder_free(reader->notes);
    clew_facts_clear(&reader->facts);
    g_hash_table_unref(reader->roles);
    g_array_unref(reader->actions);
    g_array_unref(reader->extras);
    g_array_unref(reader->frames);
}

/* They map the location's own ids to the global ones, and correct its clock. Not every tool
 * writes them. */
static gboolean read_local_definitions(ClewOtf2Archive *archive, OTF2_LocationRef location) {
    g_autofree char *path =
        g_strdup_printf("%s/%" G_GUINT64_FORMAT ".def", archive->stem, location);
    if (clew_otf2_file_is_cut(path))
        return FALSE;
    /* The library clears megabytes before it looks for the file. */
    OTF2_DefReader *definitions = g_file_test(path, G_FILE_TEST_EXISTS)
                                      ? OTF2_Reader_GetDefReader(archive->library, location)
                                      : NULL;
    if (!definitions)
        return TRUE;
    uint64_t n_read;
    OTF2_ErrorCode status =
        OTF2_Reader_ReadAllLocalDefinitions(archive->library, definitions, &n_read);
    OTF2_Reader_CloseDefReader(archive->library, definitions);
    return status == OTF2_SUCCESS;
}

/* G_MAXUINT64 for all of them. */
static guint64 count_readable_events(const ClewOtf2Archive *archive, OTF2_LocationRef location) {
    g_autofree char *path =
        g_strdup_printf("%s/%" G_GUINT64_FORMAT ".evt", archive->stem, location);
    uint64_t event_chunk = 0;
    uint64_t definition_chunk = 0;
    OTF2_Reader_GetChunkSize(archive->library, &event_chunk, &definition_chunk);
    return clew_otf2_file_is_cut(path) ? clew_otf2_count_safe_events(path, event_chunk)
                                       : G_MAXUINT64;
}

void clew_otf2_archive_read(ClewOtf2Archive *archive, const ClewOtf2Location *location,
                            GCancellable *cancellable) {
    ClewOtf2Reader *reader = &archive->reader;
    reader->rank = location->rank;
    reader->thread = location->thread;
    guint64 left = count_readable_events(archive, location->id);
    OTF2_EvtReader *events = left > 0 && read_local_definitions(archive, location->id)
                                 ? OTF2_Reader_GetEvtReader(archive->library, location->id)
                                 : NULL;
    if (!events) {
        clew_otf2_doubt_rank(reader, "threads whose files are missing, cut off or unreadable");
        return;
    }
    OTF2_Reader_RegisterEvtCallbacks(archive->library, events, archive->callbacks, reader);
    gboolean is_whole = left == G_MAXUINT64;
    while (left > 0 && !g_cancellable_is_cancelled(cancellable)) {
        uint64_t wanted = MIN(left, RECORDS_PER_STEP);
        uint64_t n = 0;
        OTF2_ErrorCode status = OTF2_Reader_ReadLocalEvents(archive->library, events, wanted, &n);
        is_whole &= status == OTF2_SUCCESS;
        left = status == OTF2_SUCCESS && n == wanted ? left - n : 0;
    }
    OTF2_Reader_CloseEvtReader(archive->library, events);
    if (!is_whole)
        clew_otf2_doubt_rank(reader, "threads whose events are damaged, read up to the damage");
    clew_otf2_end_thread(reader, is_whole);
}
