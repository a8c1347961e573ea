#include "formats/pack/pack.h"

#include "base/error.h"
#include "formats/pack/pack-format.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <zstd.h>

#define TOO_MUCH "it holds more than the size it states"

enum { CHUNK_BYTES = 1 << 16 };

/* libarchive reads the archive. The frame around it is read here, to bound it by its label. */
typedef struct {
    const char *path;
    GMappedFile *file;
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    gboolean frame_ended;
    guint64 size; /* as stated */
    guint64 left; /* of that, still in the frame */
    char *chunk;
    GError *frame_error; /* which libarchive cannot pass on */
    struct archive *archive;
    guint64 room; /* what the files so far leave of the stated size */
    guint n_files;
} Pack;

typedef struct {
    const char *name; /* until the next entry; NULL at the end of the archive */
    guint64 size;
} Entry;

static void clear_pack(Pack *pack) {
    g_clear_pointer(&pack->archive, archive_read_free);
    g_clear_pointer(&pack->file, g_mapped_file_unref);
    g_clear_error(&pack->frame_error);
    g_free(pack->chunk);
    ZSTD_freeDCtx(pack->context);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pack, clear_pack)

gboolean clew_pack_recognise(const char *path) {
    return clew_file_has_magic(path, 0, CLEW_PACK_MAGIC, sizeof CLEW_PACK_MAGIC - 1);
}

static gboolean refuse(const Pack *pack, const char *fault, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT, "%s: the packed trace is damaged: %s", pack->path,
                     fault);
}

static gboolean read_label(Pack *pack, const char *path, GError **error) {
    ClewPackLabel label;
    *pack = (Pack){.path = path, .file = g_mapped_file_new(path, FALSE, error)};
    if (!pack->file)
        return FALSE;
    pack->input = (ZSTD_inBuffer){g_mapped_file_get_contents(pack->file),
                                  g_mapped_file_get_length(pack->file), sizeof label};
    if (pack->input.size < sizeof label)
        return refuse(pack, "it is cut off", error);
    memcpy(&label, pack->input.src, sizeof label);
    if (GUINT16_FROM_LE(label.version) != CLEW_PACK_VERSION)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: packed in version %u of the format, but this Clew reads version %d",
                         path, GUINT16_FROM_LE(label.version), CLEW_PACK_VERSION);
    pack->size = pack->left = pack->room = GUINT64_FROM_LE(label.size);
    return pack->size <= CLEW_PACK_MAX_BYTES ||
           clew_fail(error, CLEW_ERROR_LIMIT, "%s: unpacks to more than the limit of %u GiB", path,
                     (guint)(CLEW_PACK_MAX_BYTES >> 30));
}

static gboolean decompress(Pack *pack, ZSTD_outBuffer *output, GError **error) {
    gsize before = output->pos + pack->input.pos;
    gsize result = ZSTD_decompressStream(pack->context, output, &pack->input);
    if (ZSTD_isError(result))
        return refuse(pack, ZSTD_getErrorName(result), error);
    pack->frame_ended = result == 0;
    return output->pos + pack->input.pos > before || refuse(pack, "it is cut off", error);
}

/* Returns the size of the next chunk, or -1. The frame's checksum is read with the last. */
static gssize read_chunk(Pack *pack, GError **error) {
    ZSTD_outBuffer output = {pack->chunk, MIN(pack->left, CHUNK_BYTES), 0};
    while (output.pos < output.size)
        if (!decompress(pack, &output, error))
            return -1;
    pack->left -= output.size;
    while (pack->left == 0 && !pack->frame_ended) {
        ZSTD_outBuffer extra = {&(char){0}, 1, 0};
        if (!decompress(pack, &extra, error) || (extra.pos > 0 && !refuse(pack, TOO_MUCH, error)))
            return -1;
    }
    return (gssize)output.size;
}

static la_ssize_t feed_archive(struct archive *archive G_GNUC_UNUSED, void *data,
                               const void **chunk) {
    Pack *pack = data;
    *chunk = pack->chunk;
    return pack->frame_error ? -1 : read_chunk(pack, &pack->frame_error);
}

static gboolean fail_in_archive(const Pack *pack, GError **error) {
    const char *reason = archive_error_string(pack->archive);
    if (!pack->frame_error)
        return refuse(pack, reason ? reason : "its archive cannot be read", error);
    g_propagate_error(error, g_error_copy(pack->frame_error));
    return FALSE;
}

static gboolean open_pack(Pack *pack, const char *path, GError **error) {
    if (!read_label(pack, path, error))
        return FALSE;
    pack->context = ZSTD_createDCtx();
    pack->chunk = g_malloc(CHUNK_BYTES);
    pack->archive = archive_read_new();
    archive_read_support_format_tar(pack->archive);
    return archive_read_open(pack->archive, pack, NULL, feed_archive, NULL) == ARCHIVE_OK ||
           fail_in_archive(pack, error);
}

static gboolean finish(Pack *pack, GError **error) {
    while (pack->left > 0)
        if (read_chunk(pack, error) < 0)
            return FALSE;
    return !pack->frame_error || fail_in_archive(pack, error);
}

static gboolean stays_inside(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    for (char **part = parts; *part; part++)
        if (!**part || g_str_equal(*part, ".") || g_str_equal(*part, ".."))
            return FALSE;
    return *name != 0;
}

static gboolean next_entry(Pack *pack, Entry *entry, GError **error) {
    struct archive_entry *header;
    int status = archive_read_next_header(pack->archive, &header);
    *entry = (Entry){0};
    if (status != ARCHIVE_OK)
        return status == ARCHIVE_EOF || fail_in_archive(pack, error);
    *entry = (Entry){archive_entry_pathname(header), (guint64)archive_entry_size(header)};
    if (archive_entry_filetype(header) != AE_IFREG || archive_entry_hardlink(header))
        return refuse(pack, "it holds something other than a regular file", error);
    if (!entry->name || !stays_inside(entry->name))
        return refuse(pack, "it names a file outside its own folder", error);
    /* Counted by their sizes, since sparse files take no room in the frame. */
    if (entry->size > pack->room || pack->room - entry->size < CLEW_TAR_BLOCK)
        return refuse(pack, TOO_MUCH, error);
    pack->room -= CLEW_TAR_BLOCK + entry->size;
    return ++pack->n_files <= CLEW_PACK_MAX_FILES ||
           clew_fail(error, CLEW_ERROR_LIMIT, "%s: holds more than the limit of %d files",
                     pack->path, CLEW_PACK_MAX_FILES);
}

static gboolean take(Pack *pack, char *buffer, gsize size, GError **error) {
    return size == 0 || archive_read_data(pack->archive, buffer, size) == (la_ssize_t)size ||
           fail_in_archive(pack, error);
}

static gboolean fail_to_unpack(const Pack *pack, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT, "%s: cannot be unpacked in %s: %s", pack->path,
                     g_get_tmp_dir(), g_strerror(errno));
}

static gboolean copy_out(Pack *pack, guint64 size, FILE *file, const ClewProgress *progress,
                         GError **error) {
    char chunk[CHUNK_BYTES];
    do {
        gsize n = MIN(size, sizeof chunk);
        double done = 1 - (double)pack->left / (double)pack->size;
        if (!clew_progress_step(progress, "Unpacking", done, error) || !take(pack, chunk, n, error))
            return FALSE;
        if (fwrite(chunk, 1, n, file) != n)
            return fail_to_unpack(pack, error);
        size -= n;
    } while (size > 0);
    return fflush(file) == 0 || fail_to_unpack(pack, error);
}

static gboolean extract(Pack *pack, const Entry *entry, const char *folder,
                        const ClewProgress *progress, GError **error) {
    g_autofree char *path = g_build_filename(folder, entry->name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(parent, 0700) == 0 ? fopen(path, "wbxe") : NULL;
    if (!file)
        return fail_to_unpack(pack, error);
    gboolean copied = copy_out(pack, entry->size, file, progress, error);
    fclose(file);
    return copied;
}

static gboolean check_room(const Pack *pack, const char *folder, GError **error) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || pack->size / MAX(disk.f_frsize, 1) <= disk.f_bavail)
        return TRUE;
    g_autofree char *size = g_format_size(pack->size);
    return clew_fail(error, CLEW_ERROR_LIMIT,
                     "%s: unpacks to %s, more than is free in %s; set TMPDIR to a larger folder",
                     pack->path, size, g_get_tmp_dir());
}

/* Millions of files take minutes to make and to remove again, so a pack that has room for too many
 * is looked through first. */
static gboolean check_file_count(const char *path, const ClewProgress *progress, GError **error) {
    g_auto(Pack) pack = {0};
    if (!open_pack(&pack, path, error))
        return FALSE;
    while (pack.n_files + pack.room / CLEW_TAR_BLOCK > CLEW_PACK_MAX_FILES) {
        Entry entry;
        if (!next_entry(&pack, &entry, error))
            return FALSE;
        if (!entry.name)
            break;
        if (!clew_progress_step(progress, "Counting files", -1, error))
            return FALSE;
    }
    return TRUE;
}

ClewScratch *clew_pack_unpack(const char *path, const ClewProgress *progress, GError **error) {
    g_auto(Pack) pack = {0};
    g_autoptr(ClewScratch) folder =
        open_pack(&pack, path, error) ? clew_scratch_new(NULL, error) : NULL;
    if (!folder || !check_room(&pack, folder, error) || !check_file_count(path, progress, error))
        return NULL;
    for (;;) {
        Entry entry;
        if (!next_entry(&pack, &entry, error))
            return NULL;
        if (!entry.name)
            return finish(&pack, error) ? g_steal_pointer(&folder) : NULL;
        if (!extract(&pack, &entry, folder, progress, error))
            return NULL;
    }
}

char *clew_pack_find_trace(const ClewScratch *folder) {
    g_autofree char *file = g_build_filename(folder, CLEW_PACK_SINGLE_FILE, NULL);
    return g_strdup(g_file_test(file, G_FILE_TEST_IS_REGULAR) ? file : folder);
}

static gboolean find_entry(Pack *pack, const char *path, const char *pattern, Entry *entry) {
    if (!open_pack(pack, path, NULL))
        return FALSE;
    while (next_entry(pack, entry, NULL) && entry->name)
        if (g_pattern_match_simple(pattern, entry->name))
            return TRUE;
    return FALSE;
}

static GBytes *take_bytes(Pack *pack, gsize size) {
    g_autofree char *data = g_malloc0(size + 1);
    return take(pack, data, size, NULL) ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}

GBytes *clew_pack_read_file(const char *path, const char *name, gsize max_size) {
    g_auto(Pack) pack = {0};
    Entry entry;
    return find_entry(&pack, path, name, &entry) && entry.size <= max_size
               ? take_bytes(&pack, entry.size)
               : NULL;
}

GBytes *clew_pack_read_start(const char *path, const char *pattern, gsize size) {
    g_auto(Pack) pack = {0};
    Entry entry;
    return find_entry(&pack, path, pattern, &entry) ? take_bytes(&pack, MIN(size, entry.size))
                                                    : NULL;
}
