#include "formats/otf2/archive.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "formats/otf2/otf2.h"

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
    clew_otf2_catch_errors();
    archive->library = OTF2_Reader_Open(anchor);
    if (!archive->library ||
        OTF2_Reader_SetSerialCollectiveCallbacks(archive->library) != OTF2_SUCCESS)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the OTF2 anchor cannot be read: %s", path,
                         clew_otf2_first_error() ? clew_otf2_first_error() : "it is damaged");
    OTF2_Reader_GetChunkSize(archive->library, &archive->event_chunk, &archive->definition_chunk);
    if (clew_otf2_file_is_cut(definitions, archive->definition_chunk))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the .def file beside the anchor is cut off",
                         path);
    ClewFacts again = {0};
    ClewFacts *facts = builder == reader->notes ? &again : reader->shared->facts;
    reader->definitions = clew_otf2_definitions_read(archive->library, builder, facts, error);
    clew_facts_clear(&again);
    if (!reader->definitions)
        g_prefix_error(error, "%s: ", path);
    return reader->definitions != NULL;
}

static char *file_of(const ClewOtf2Archive *archive, OTF2_LocationRef location,
                     const char *ending) {
    return g_strdup_printf("%s/%" G_GUINT64_FORMAT ".%s", archive->stem, location, ending);
}

/* Nothing in an archive says whether it has local definitions, but a tool writes them for all its
 * locations or for none. Score-P's events mean nothing without them. */
static ClewOtf2Contents survey_local_definitions(const ClewOtf2Archive *archive) {
    const GArray *locations = clew_otf2_locations(archive->reader.definitions);
    g_autofree char *creator = NULL;
    OTF2_Reader_GetCreator(archive->library, &creator);
    ClewOtf2Contents most =
        creator && g_str_has_prefix(creator, "Score-P") ? CLEW_OTF2_RECORDS : CLEW_OTF2_NO_FILE;
    for (guint i = 0; i < locations->len && most < CLEW_OTF2_RECORDS; i++) {
        g_autofree char *path =
            file_of(archive, g_array_index(locations, ClewOtf2Location, i).id, "def");
        ClewOtf2Contents contents = clew_otf2_file_contents(path);
        most = MAX(most, contents);
    }
    return most;
}

static void prepare_reader(ClewOtf2Reader *reader) {
    ClewOtf2Shared *shared = reader->shared;
    reader->dialect = clew_otf2_dialect(reader->definitions);
    reader->stacks = clew_otf2_stacks_new(reader->definitions, reader->notes->history->stacks);
    reader->n_processes = clew_builder_count_processes(shared->builder);
    shared->n_columns = CLEW_RANK_FIELDS + shared->builder->history->fields->len;
    for (ClewPart part = 0; part < CLEW_N_PARTS; part++) {
        reader->parts[part].columns = g_new0(ClewColumn, shared->n_columns);
        reader->parts[part].buffers = g_new0(ClewColumnBuffer, CLEW_RANK_USER_FIELDS);
        if (!shared->staged[part].columns)
            shared->staged[part].columns = g_new0(ClewColumn, shared->n_columns);
    }
    g_ptr_array_set_size(clew_builder_peek(reader->notes)->gaps, 0);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, shared->outsiders);
    for (gpointer id, ranks; g_hash_table_iter_next(&iter, &id, &ranks);) {
        ClewOtf2Comm *comm = clew_otf2_comm(reader->definitions, GPOINTER_TO_UINT(id));
        if (comm && comm->n_self_sides > 0)
            clew_otf2_name_self_sides(comm, ranks);
    }
}

gboolean clew_otf2_archive_open(ClewOtf2Archive *archive, const char *path, ClewOtf2Shared *shared,
                                GError **error) {
    *archive = (ClewOtf2Archive){
        .callbacks = clew_otf2_new_callbacks(),
        .reader = {.shared = shared,
                   .notes = clew_builder_new(path, "OTF2"),
                   .shared_stacks = g_array_new(FALSE, TRUE, sizeof(guint32)),
                   .older_requests =
                       g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                   .hung_calls = clew_ids_new(),
                   .actions = g_array_new(FALSE, FALSE, sizeof(ClewAction)),
                   .frames = clew_otf2_new_frames()},
    };
    gboolean is_first = clew_builder_count_processes(shared->builder) == 0;
    if (!open_library(archive, path, is_first ? shared->builder : archive->reader.notes, error))
        return FALSE;
    if (is_first)
        shared->local_definitions = survey_local_definitions(archive);
    prepare_reader(&archive->reader);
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
    g_clear_pointer(&reader->stacks, clew_otf2_stacks_free);
    g_clear_pointer(&reader->definitions, clew_otf2_definitions_free);
    clew_builder_free(reader->notes);
    g_clear_error(&reader->error);
    clew_otf2_clear_parts(reader->parts, reader->shared->n_columns);
    for (ClewPart part = 0; part < CLEW_N_PARTS; part++) {
        g_free(reader->parts[part].columns);
        g_free(reader->parts[part].buffers);
    }
    g_array_unref(reader->shared_stacks);
    g_hash_table_unref(reader->older_requests);
    g_array_unref(reader->hung_calls);
    g_array_unref(reader->actions);
    g_array_unref(reader->frames);
}

/* Returns whether the events can be read without the file. */
static gboolean do_without_local_definitions(ClewOtf2Reader *reader) {
    ClewOtf2Contents of_others = reader->shared->local_definitions;
    clew_builder_add_gap(reader->notes, "missing .def files, taken to be as empty as the others",
                         of_others == CLEW_OTF2_NO_RECORDS);
    return of_others != CLEW_OTF2_RECORDS;
}

/* They map the location's own ids to the global ones, and correct its clock. */
static gboolean read_local_definitions(ClewOtf2Archive *archive, OTF2_LocationRef location) {
    g_autofree char *path = file_of(archive, location, "def");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return do_without_local_definitions(&archive->reader);
    OTF2_DefReader *definitions = clew_otf2_file_is_cut(path, archive->definition_chunk)
                                      ? NULL
                                      : OTF2_Reader_GetDefReader(archive->library, location);
    if (!definitions)
        return FALSE;
    uint64_t n_read;
    OTF2_ErrorCode status =
        OTF2_Reader_ReadAllLocalDefinitions(archive->library, definitions, &n_read);
    OTF2_Reader_CloseDefReader(archive->library, definitions);
    return status == OTF2_SUCCESS;
}

/* G_MAXUINT64 for all of them. */
static guint64 count_readable_events(const ClewOtf2Archive *archive, OTF2_LocationRef location) {
    g_autofree char *path = file_of(archive, location, "evt");
    return clew_otf2_file_is_cut(path, archive->event_chunk)
               ? clew_otf2_count_safe_events(path, archive->event_chunk)
               : G_MAXUINT64;
}

static void note_damage(ClewOtf2Reader *reader, const char *reason) {
    clew_otf2_doubt_rank(reader, reason);
    reader->rank.is_damaged = TRUE;
}

static gboolean has_room(ClewOtf2Reader *reader) {
    enum { BYTES_PER_RECORD = 128 };
    const char *path = reader->notes->history->path;
    const ClewOtf2Rank *rank = &reader->rank;
    if (MAX(reader->parts->count, reader->actions->len / 2) > CLEW_MAX_EVENTS ||
        MAX(rank->n_calls, rank->n_turns) > G_MAXINT32)
        return clew_fail(&reader->error, CLEW_ERROR_LIMIT,
                         "%s: rank %u has more than the limit of %d events or %d calls", path,
                         rank->pid, CLEW_MAX_EVENTS, G_MAXINT32);
    return clew_check_memory((guint64)RECORDS_PER_STEP * BYTES_PER_RECORD, &reader->error,
                             "%s: " CLEW_TOO_BIG ": within rank %u", path, rank->pid);
}

void clew_otf2_archive_read(ClewOtf2Archive *archive, const ClewOtf2Location *location,
                            GCancellable *cancellable) {
    ClewOtf2Reader *reader = &archive->reader;
    reader->rank.pid = location->rank;
    reader->thread = location->thread;
    guint64 left = count_readable_events(archive, location->id);
    OTF2_EvtReader *events = left > 0 && read_local_definitions(archive, location->id)
                                 ? OTF2_Reader_GetEvtReader(archive->library, location->id)
                                 : NULL;
    if (!events) {
        note_damage(reader, "threads whose files are missing, cut off or unreadable");
        return;
    }
    OTF2_Reader_RegisterEvtCallbacks(archive->library, events, archive->callbacks, reader);
    gboolean is_whole = left == G_MAXUINT64;
    while (left > 0 && !reader->error && !g_cancellable_is_cancelled(cancellable)) {
        uint64_t wanted = MIN(left, RECORDS_PER_STEP);
        uint64_t n = 0;
        OTF2_ErrorCode status = OTF2_Reader_ReadLocalEvents(archive->library, events, wanted, &n);
        is_whole &= status == OTF2_SUCCESS;
        left = status == OTF2_SUCCESS && n == wanted && has_room(reader) ? left - n : 0;
    }
    OTF2_Reader_CloseEvtReader(archive->library, events);
    if (!is_whole)
        note_damage(reader, "threads whose events are damaged, read up to the damage");
    clew_otf2_end_thread(reader, is_whole);
}
