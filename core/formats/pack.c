#include "formats/pack.h"

#include "base/error.h"
#include "formats/pack-format.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <zstd.h>

enum { CHUNK_BYTES = 1 << 16 };

typedef struct {
    const char *path;
    GMappedFile *file;
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    gboolean frame_ended;
    guint64 size; /* as stated */
    guint64 left; /* of that */
    guint n_files;
} Pack;

typedef struct {
    char *name; /* NULL at the end of the archive */
    guint64 size;
} Entry;

static void clear_pack(Pack *pack) {
    g_clear_pointer(&pack->file, g_mapped_file_unref);
    ZSTD_freeDCtx(pack->context);
}

static void clear_entry(Entry *entry) {
    g_free(entry->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pack, clear_pack)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, clear_entry)

gboolean clew_pack_recognise(const char *path) {
    return clew_file_has_magic(path, 0, CLEW_PACK_MAGIC, sizeof CLEW_PACK_MAGIC - 1);
}

static gboolean refuse(const Pack *pack, const char *fault, GError **error) {
    return clew_fail(error, CLEW_ERROR_INPUT, "%s: the packed trace is damaged: %s", pack->path,
                     fault);
}

static gboolean open_pack(Pack *pack, const char *path, GError **error) {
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
    pack->size = pack->left = GUINT64_FROM_LE(label.size);
    if (pack->size > CLEW_PACK_MAX_BYTES)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: unpacks to more than the limit of %u GiB",
                         path, (guint)(CLEW_PACK_MAX_BYTES >> 30));
    pack->context = ZSTD_createDCtx();
    return TRUE;
}

static gboolean decompress(Pack *pack, ZSTD_outBuffer *output, GError **error) {
    gsize before = output->pos + pack->input.pos;
    gsize result = ZSTD_decompressStream(pack->context, output, &pack->input);
    if (ZSTD_isError(result))
        return refuse(pack, ZSTD_getErrorName(result), error);
    pack->frame_ended = result == 0;
    return output->pos + pack->input.pos > before || refuse(pack, "it is cut off", error);
}

static gboolean take(Pack *pack, gpointer buffer, gsize size, GError **error) {
    if (size > pack->left)
        return refuse(pack, "it holds more than the size it states", error);
    pack->left -= size;
    for (ZSTD_outBuffer output = {buffer, size, 0}; output.pos < size;)
        if (!decompress(pack, &output, error))
            return FALSE;
    return TRUE;
}

static gboolean skip(Pack *pack, guint64 size, GError **error) {
    char chunk[CLEW_TAR_BLOCK * 8];
    for (; size > 0; size -= MIN(size, sizeof chunk))
        if (!take(pack, chunk, MIN(size, sizeof chunk), error))
            return FALSE;
    return TRUE;
}

/* The frame's checksum comes last. */
static gboolean finish(Pack *pack, GError **error) {
    if (!skip(pack, pack->left, error))
        return FALSE;
    while (!pack->frame_ended) {
        char extra;
        ZSTD_outBuffer output = {&extra, 1, 0};
        if (!decompress(pack, &output, error))
            return FALSE;
        if (output.pos > 0)
            return refuse(pack, "it holds more than the size it states", error);
    }
    return TRUE;
}

static gboolean stays_inside(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    for (char **part = parts; *part; part++)
        if (!**part || g_str_equal(*part, ".") || g_str_equal(*part, ".."))
            return FALSE;
    return TRUE;
}

static gboolean next_entry(Pack *pack, Entry *entry, GError **error) {
    ClewTarHeader header = {0};
    if (!take(pack, &header, sizeof header, error))
        return FALSE;
    if (!header.name[0])
        return TRUE;
    g_autofree char *size = g_strndup(header.size, sizeof header.size);
    entry->size = g_ascii_strtoull(size, NULL, 8);
    entry->name =
        g_strdup_printf("%.*s%s%.*s", (int)sizeof header.prefix, header.prefix,
                        header.prefix[0] ? "/" : "", (int)sizeof header.name, header.name);
    if (header.type != '0')
        return refuse(pack, "it holds something other than a regular file", error);
    if (!stays_inside(entry->name))
        return refuse(pack, "it names a file outside its own folder", error);
    if (entry->size > pack->left)
        return refuse(pack, "it holds more than the size it states", error);
    return ++pack->n_files <= CLEW_PACK_MAX_FILES ||
           clew_fail(error, CLEW_ERROR_LIMIT, "%s: holds more than the limit of %d files",
                     pack->path, CLEW_PACK_MAX_FILES);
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
    return copied && skip(pack, clew_tar_padding(entry->size), error);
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
    while (pack.n_files + pack.left / CLEW_TAR_BLOCK > CLEW_PACK_MAX_FILES) {
        g_auto(Entry) entry = {0};
        if (!next_entry(&pack, &entry, error))
            return FALSE;
        if (!entry.name)
            break;
        if (pack.n_files + (pack.left - entry.size) / CLEW_TAR_BLOCK <= CLEW_PACK_MAX_FILES)
            break;
        if (!clew_progress_step(progress, "Counting files", -1, error) ||
            !skip(&pack, entry.size + clew_tar_padding(entry.size), error))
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
        g_auto(Entry) entry = {0};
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

GBytes *clew_pack_read_file(const char *path, const char *name, gsize max_size) {
    g_auto(Pack) pack = {0};
    for (gboolean sound = open_pack(&pack, path, NULL); sound;) {
        g_auto(Entry) entry = {0};
        if (!next_entry(&pack, &entry, NULL) || !entry.name)
            break;
        if (!g_str_equal(entry.name, name)) {
            sound = skip(&pack, entry.size + clew_tar_padding(entry.size), NULL);
            continue;
        }
        g_autofree char *data = entry.size <= max_size ? g_malloc0(entry.size + 1) : NULL;
        if (data && take(&pack, data, entry.size, NULL))
            return g_bytes_new_take(g_steal_pointer(&data), entry.size);
        break;
    }
    return NULL;
}
