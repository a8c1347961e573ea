/* What is done to the streams once their ranks have ended. */
#include "base/io/files.h"
#include "formats/bundle/endings.h"
#include "formats/bundle/exceptions.h"
#include "formats/bundle/routines.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/storage/compression.h"
#include "formats/storage/manifest.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum {
    MOST_FILES_APART = 64,
    LARGEST_REWRITTEN = 1 << 26, /* bytes of records; an open block is little beside more */
};

static void resolve_records(ClewSites *sites, ClewBytes records) {
    ClewBytes body;
    for (ClewRecord type; (type = clew_bytes_record(&records, &body));) {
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
}

void clew_bundle_resolve_sites(const ClewBundle *bundle, ClewSites *sites, guint32 rank,
                               const ClewRecords *records) {
    g_auto(ClewByteArray) piece = {0};
    ClewStreamCursor cursor = {0};
    /* A running rank could be followed for ever. */
    guint64 end = records->file->index.blocks_end + records->file->stretch.size;
    clew_sites_begin_stream(sites);
    for (; records->header.version && cursor.position < end &&
           clew_stream_file_read_definitions(records->file, &cursor, &piece) == CLEW_PIECE_READ;
         piece.size = 0)
        resolve_records(sites, clew_byte_array_bytes(&piece));
    clew_resolve_state(sites, &records->state);
    clew_resolve_answer(sites, bundle, rank);
}

void clew_bundle_list_sources(const char *path, ClewSourcePaths *sources) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, NULL);
    if (!bundle)
        return;
    g_autoptr(ClewSites) sites =
        clew_sites_new(clew_manifest_section(bundle->manifest, "sites"), path, NULL);
    clew_sites_note_sources(sites, sources);
    for (guint i = 0; i < bundle->ranks->len; i++) {
        g_auto(ClewRecords) records = {0};
        if (clew_bundle_open_stream(bundle, clew_ids_get(bundle->ranks, i), &records, NULL))
            clew_bundle_resolve_sites(bundle, sites, clew_ids_get(bundle->ranks, i), &records);
    }
}

static gboolean is_sound(ClewBytes records) {
    for (ClewBytes body; clew_bytes_record(&records, &body);)
        continue;
    return !records.damaged;
}

/* Frees the room that a rank had taken in advance, and needs none itself. The bytes stay the same.
 */
static void dig_holes(ClewFileStretch stretch, const char *path) {
    static const char zeros[1 << 12];
    char page[sizeof zeros];
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return;
    for (guint64 at = 0, n; (n = clew_stretch_read(stretch, at, page, sizeof page)); at += n)
        if (memcmp(page, zeros, n) == 0)
            fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)at, sizeof page);
    close(file);
}

/* Returns whether the file is a new one. A stream that cannot be rewritten only stays larger. */
static gboolean compact(ClewRecords *records, const char *path, const char *folder) {
    g_auto(ClewByteArray) stored = {0};
    guint64 size = records->file->stretch.size;
    if (!folder || !records->file->indexes ||
        clew_stream_file_measure(records->file) > LARGEST_REWRITTEN ||
        !clew_records_load(records, path, NULL) || !is_sound(records->rest))
        return FALSE;
    clew_stream_compress(clew_byte_array_bytes(&records->plain), &stored);
    g_autofree char *draft = g_build_filename(folder, "stream", NULL);
    if (stored.has_failed || stored.size + sizeof(ClewStreamIndexes) * 2 >= size - size / 32)
        return FALSE;
    if (g_file_set_contents_full(draft, (const char *)stored.data, (gssize)stored.size,
                                 G_FILE_SET_CONTENTS_NONE, 0666, NULL) &&
        g_rename(draft, path) == 0)
        return TRUE;
    /* On a full disk, it would keep the room that the manifest needs. */
    g_unlink(draft);
    return FALSE;
}

/* Returns whether its rank has ended. Replacing a file would lose what its process still writes,
 * so that takes more than a record's word. `folder` is for drafts, and may be NULL. */
static gboolean seal_stream(const ClewBundle *bundle, ClewSites *sites, guint32 rank,
                            const char *folder) {
    g_autofree char *path = clew_bundle_stream_path(bundle->path, rank);
    g_auto(ClewRecords) records = {0};
    g_auto(ClewRecords) compacted = {0};
    if (!clew_bundle_open_stream(bundle, rank, &records, NULL))
        return FALSE;
    clew_bundle_resolve_sites(bundle, sites, rank, &records);
    if (clew_records_may_grow(&records) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return FALSE;
    gboolean is_gone = records.presence == CLEW_PRESENCE_GONE;
    gboolean is_final = is_gone || bundle->has_ended || records.header.ending == CLEW_ENDING_EXIT ||
                        !records.state.pid;
    if (records.has_checksum || !is_final || records.header.version == 0)
        return TRUE;
    gboolean is_new = (is_gone || records.header.ending) && compact(&records, path, folder) &&
                      clew_records_open(&compacted, path, NULL);
    if (!is_new && (is_gone || records.header.ending) &&
        records.file->stretch.size <= LARGEST_REWRITTEN)
        dig_holes(records.file->stretch, path);
    clew_manifest_set_checksum(
        bundle->manifest, rank,
        clew_stretch_checksum((is_new ? &compacted : &records)->file->stretch));
    return TRUE;
}

static gboolean join_rank(const ClewBundle *bundle, ClewJoining *joining, guint32 rank) {
    g_autofree char *path = clew_bundle_answer_path(bundle->path, rank);
    g_auto(ClewRecords) records = {0};
    ClewJoinedRank own = {0};
    if (!clew_bundle_is_apart(bundle, rank))
        return clew_joined_find(bundle->joined, rank, &own) &&
               clew_joining_add(joining, rank, &own);
    if (!clew_bundle_open_stream(bundle, rank, &records, NULL) ||
        (!records.has_checksum && records.header.version))
        return FALSE;
    own = (ClewJoinedRank){records.file->stretch,
                           {open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW)},
                           records.checksum};
    GStatBuf status;
    if (own.answer.descriptor >= 0 && fstat(own.answer.descriptor, &status) == 0 &&
        S_ISREG(status.st_mode))
        own.answer.size = (guint64)status.st_size;
    if (!records.has_checksum)
        own.checksum = clew_stretch_checksum(own.stream);
    gboolean is_added = clew_joining_add(joining, rank, &own);
    if (own.answer.descriptor >= 0)
        close(own.answer.descriptor);
    return is_added;
}

static gboolean write_joined(const ClewBundle *bundle, const char *folder) {
    g_autofree char *draft = g_build_filename(folder, CLEW_JOINED_FILE, NULL);
    g_autofree char *path = g_build_filename(bundle->path, CLEW_JOINED_FILE, NULL);
    g_auto(ClewJoining) joining = {0};
    FILE *file = fopen(draft, "wbe");
    gboolean is_written =
        file &&
        clew_joining_begin(&joining, file, clew_ids_get(bundle->ranks, bundle->ranks->len - 1) + 1);
    for (guint i = 0; is_written && i < bundle->ranks->len; i++)
        is_written = join_rank(bundle, &joining, clew_ids_get(bundle->ranks, i));
    is_written = is_written && clew_joining_finish(&joining);
    return file && fclose(file) == 0 && is_written && g_rename(draft, path) == 0;
}

/* The files go only once the joined one is on the disk. Without room for that, they stay. */
static gboolean join(const ClewBundle *bundle, const char *folder, GError **error) {
    if (!folder || bundle->apart->len == 0 || bundle->ranks->len <= MOST_FILES_APART ||
        !write_joined(bundle, folder))
        return TRUE;
    for (guint i = 0; i < bundle->apart->len; i++) {
        g_autofree char *stream =
            clew_bundle_stream_path(bundle->path, clew_ids_get(bundle->apart, i));
        g_autofree char *answer =
            clew_bundle_answer_path(bundle->path, clew_ids_get(bundle->apart, i));
        g_unlink(stream);
        g_unlink(answer);
    }
    json_object_object_del(bundle->manifest, "checksums");
    return clew_manifest_save(bundle->manifest, bundle->path, error);
}

/* Only a folder that `clew record` made is emptied, and a link to one is not followed. */
static void drop_modules(const ClewBundle *bundle) {
    g_autofree char *modules = g_build_filename(bundle->path, CLEW_MODULES_FOLDER, NULL);
    if (json_object_object_get(bundle->manifest, "command"))
        clew_remove_tree(modules);
}

static void drop_requests(const char *bundle) {
    g_autofree char *path = g_build_filename(bundle, CLEW_REQUESTS_FILE, NULL);
    if (clew_bundle_read_requests(bundle, &(ClewRequests){0}))
        g_unlink(path);
}

gboolean clew_bundle_seal(const char *path, GError **error) {
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, error);
    if (!bundle)
        return FALSE;
    g_autoptr(ClewSites) sites =
        clew_sites_new(clew_manifest_section(bundle->manifest, "sites"), path, NULL);
    g_autoptr(ClewScratch) folder = clew_scratch_new(path, NULL);
    gboolean has_ended = bundle->ranks->len > 0;
    for (guint i = 0; i < bundle->ranks->len; i++)
        has_ended &= seal_stream(bundle, sites, clew_ids_get(bundle->ranks, i), folder);
    if (!clew_manifest_save(bundle->manifest, path, error))
        return FALSE;
    if (!has_ended)
        return TRUE;
    drop_modules(bundle);
    drop_requests(path);
    return join(bundle, folder, error);
}
