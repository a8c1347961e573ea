/* Writes an archive in a hidden folder beside its place, and then moves it there. */
#include "base/error.h"
#include "base/io/files.h"
#include "export/export.h"
#include "export/otf2/events.h"
#include "export/own-files.h"
#include "formats/otf2/files.h"
#include "formats/otf2/otf2.h"

#include <glib/gstdio.h>
#include <string.h>

#define CREATOR "Clew"

/* The parts of an archive, in the order in which they are put in place. */
static const char *const endings[] = {"", ".def", CLEW_OTF2_ENDING};
enum { N_PARTS = G_N_ELEMENTS(endings) };

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                                   OTF2_LocationRef location G_GNUC_UNUSED,
                                   void *caller G_GNUC_UNUSED, bool final G_GNUC_UNUSED) {
    return OTF2_FLUSH;
}

static gboolean write_contents(OTF2_Archive *archive, ClewCatalog *catalog,
                               const ClewHistory *history, const ClewProgress *progress,
                               GError **error) {
    g_auto(ClewTimeAxis) axis = history->calls.count > 0
                                    ? (ClewTimeAxis){0}
                                    : clew_time_axis_make(history, CLEW_LANES_BY_RANK);
    g_autofree guint64 *n_records = g_new0(guint64, history->n_procs);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (guint32 pid = 0; pid < history->n_procs && !clew_otf2_first_error(); pid++) {
        if (!clew_progress_step(progress, "Writing", (double)pid / history->n_procs, error))
            return FALSE;
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, pid);
        gint64 end = (gint64)clew_otf2_write_events(writer, catalog, history, &axis, pid);
        axis.length = MAX(axis.length, end);
        OTF2_EvtWriter_GetNumberOfEvents(writer, &n_records[pid]);
        OTF2_Archive_CloseEvtWriter(archive, writer);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, pid));
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    clew_catalog_write(catalog, OTF2_Archive_GetGlobalDefWriter(archive), axis.length, n_records);
    return clew_progress_step(progress, "Writing", 1, error);
}

static gboolean write_archive(const ClewHistory *history, const char *folder, const char *path,
                              const ClewProgress *progress, GError **error) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    g_autoptr(ClewCatalog) catalog = clew_catalog_new(history);
    clew_otf2_catch_errors();
    OTF2_Archive *archive = OTF2_Archive_Open(folder, "new", OTF2_FILEMODE_WRITE,
                                              OTF2_CHUNK_SIZE_MIN, clew_catalog_chunk_size(catalog),
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, CREATOR);
    gboolean went_on = write_contents(archive, catalog, history, progress, error);
    OTF2_Archive_Close(archive);
    return went_on && (!clew_otf2_first_error() ||
                       clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", path, clew_otf2_first_error()));
}

static gboolean is_plain_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static gboolean holds_only_locations(const char *folder) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!clew_is_location_file(name) || !is_plain_file(path))
            return FALSE;
    }
    return dir && !g_file_test(folder, G_FILE_TEST_IS_SYMLINK);
}

/* A chunk starts with its type and its byte order. */
static gboolean starts_with_chunk(const char *path) {
    return clew_file_has_magic(path, 0, "\3\x42", 2) || clew_file_has_magic(path, 0, "\3\x23", 2);
}

static gboolean is_own_anchor(const char *path) {
    if (!is_plain_file(path) || !clew_otf2_recognise(path) || clew_otf2_anchor_is_damaged(path))
        return FALSE;
    clew_otf2_catch_errors();
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    g_autofree char *creator = NULL;
    if (reader) {
        OTF2_Reader_GetCreator(reader, &creator);
        OTF2_Reader_Close(reader);
    }
    return g_strcmp0(creator, CREATOR) == 0;
}

static gboolean exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

static gboolean refuse_name(const char *path, const char *part, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: the archive needs the name %s, which is taken; choose another", path,
                     part);
}

/* Even by force, NAME and NAME.def are replaced only as parts of an archive. */
static gboolean check_place(const ClewHistory *history, const char *path, const char *stem,
                            gboolean forces, GError **error) {
    g_autofree char *source =
        clew_otf2_recognise(history->path) ? clew_otf2_find_anchor(history->path, NULL) : NULL;
    g_autofree char *definitions = g_strconcat(stem, ".def", NULL);
    if (source && clew_is_same_file(source, path))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: the output would replace the trace", path);
    if (exists(stem) && !(exists(path) && holds_only_locations(stem)))
        return refuse_name(path, stem, error);
    if (exists(definitions) &&
        !(exists(path) && is_plain_file(definitions) && starts_with_chunk(definitions)))
        return refuse_name(path, definitions, error);
    if (exists(path) && !is_plain_file(path))
        return refuse_name(path, path, error);
    return !exists(path) || forces || is_own_anchor(path) ||
           clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: exists, and Clew did not write it; choose another name, or replace it "
                     "with --force",
                     path);
}

static gboolean move_part(const char *from_stem, const char *to_stem, guint part) {
    g_autofree char *from = g_strconcat(from_stem, endings[part], NULL);
    g_autofree char *to = g_strconcat(to_stem, endings[part], NULL);
    return g_rename(from, to) == 0 || errno == ENOENT;
}

/* The old anchor leaves first and the new one comes last, so no anchor has the other's events. */
static gboolean swap_in(const char *folder, const char *stem, GError **error) {
    g_autofree char *fresh = g_build_filename(folder, "new", NULL);
    g_autofree char *old = g_build_filename(folder, "old", NULL);
    guint n_left = N_PARTS;
    guint n_placed = 0;
    while (n_left > 0 && move_part(stem, old, n_left - 1))
        n_left--;
    while (n_left == 0 && n_placed < N_PARTS && move_part(fresh, stem, n_placed))
        n_placed++;
    if (n_placed == N_PARTS)
        return TRUE;
    clew_fail_on_file(error, stem);
    while (n_placed > 0)
        move_part(stem, fresh, --n_placed);
    for (; n_left < N_PARTS; n_left++)
        move_part(old, stem, n_left);
    return FALSE;
}

static gboolean export(const ClewHistory *history, const char *path, gboolean forces,
                       const ClewProgress *progress, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    if (!g_str_has_suffix(path, CLEW_OTF2_ENDING) ||
        strspn(name, ".") + strlen("otf2") == strlen(name))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: an OTF2 anchor must be named NAME.otf2",
                         path);
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(CLEW_OTF2_ENDING));
    g_autofree char *parent = g_path_get_dirname(path);
    if (!check_place(history, path, stem, forces, error))
        return FALSE;
    g_autoptr(ClewScratch) folder = clew_scratch_new(parent, error);
    /* The place is checked again, since writing may take minutes. */
    return folder && write_archive(history, folder, path, progress, error) &&
           check_place(history, path, stem, forces, error) && swap_in(folder, stem, error);
}

gboolean clew_export_otf2(const ClewHistory *history, const char *path,
                          const ClewProgress *progress, GError **error) {
    return export(history, path, FALSE, progress, error);
}

gboolean clew_export_otf2_by_force(const ClewHistory *history, const char *path,
                                   const ClewProgress *progress, GError **error) {
    return export(history, path, TRUE, progress, error);
}
