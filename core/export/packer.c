#include "export/packer.h"

#include "base/error.h"
#include "export/output.h"
#include "formats/pack/pack-format.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

/* The strongest level takes about a second for every two megabytes. */
enum { STRONG_LEVEL = 19, QUICK_LEVEL = 9, MOST_BYTES_FOR_STRONG = 16 << 20 };
enum { CHUNK_BYTES = 1 << 17 };

/* libarchive writes the archive. Its own zstd filter would leave out the frame's checksum. */
struct ClewPacker {
    ClewOutput output;
    ZSTD_CCtx *context;
    struct archive *archive;
    GError *error; /* which libarchive cannot pass on */
    guint64 expected;
    guint64 size; /* of the archive so far */
    guint n_files;
};

static gboolean compress(ClewPacker *packer, gconstpointer data, gsize size, ZSTD_EndDirective end,
                         GError **error) {
    ClewOutput *output = &packer->output;
    ZSTD_inBuffer input = {data, size, 0};
    packer->size += size;
    if (packer->size > CLEW_PACK_MAX_BYTES || packer->n_files > CLEW_PACK_MAX_FILES)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: a pack holds at most %u GiB in %d files",
                         output->draft.name, (guint)(CLEW_PACK_MAX_BYTES >> 30),
                         CLEW_PACK_MAX_FILES);
    for (gsize left = 1; end == ZSTD_e_end ? left > 0 : input.pos < size;) {
        gsize length = output->buffer->len;
        g_string_set_size(output->buffer, length + CHUNK_BYTES);
        ZSTD_outBuffer room = {output->buffer->str + length, CHUNK_BYTES, 0};
        left = ZSTD_compressStream2(packer->context, &room, &input, end);
        g_string_truncate(output->buffer, length + room.pos);
        if (ZSTD_isError(left))
            return clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", output->draft.name,
                             ZSTD_getErrorName(left));
    }
    guint64 total = MAX(packer->expected, packer->size);
    return clew_progress_step(output->progress, "Writing", (double)packer->size / (double)total,
                              error) &&
           clew_output_step(output, packer->size, total, error);
}

static la_ssize_t take_from_archive(struct archive *archive G_GNUC_UNUSED, void *data,
                                    const void *bytes, size_t size) {
    ClewPacker *packer = data;
    return !packer->error && compress(packer, bytes, size, ZSTD_e_continue, &packer->error)
               ? (la_ssize_t)size
               : -1;
}

static gboolean fail_in_archive(const ClewPacker *packer, GError **error) {
    if (!packer->error)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", packer->output.draft.name,
                         archive_error_string(packer->archive));
    g_propagate_error(error, g_error_copy(packer->error));
    return FALSE;
}

static void append_label(ClewPacker *packer) {
    ClewPackLabel label = {CLEW_PACK_MAGIC, GUINT16_TO_LE(CLEW_PACK_VERSION),
                           GUINT64_TO_LE(packer->size)};
    g_string_append_len(packer->output.buffer, (const char *)&label, sizeof label);
}

ClewPacker *clew_packer_new(const char *path, guint64 expected, const ClewProgress *progress,
                            GError **error) {
    g_autoptr(ClewPacker) packer = g_new(ClewPacker, 1);
    *packer = (ClewPacker){
        .context = ZSTD_createCCtx(), .archive = archive_write_new(), .expected = expected};
    if (!clew_output_open(&packer->output, path, progress, error))
        return NULL;
    append_label(packer); /* once more at the end, with the size */
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel,
                           expected <= MOST_BYTES_FOR_STRONG ? STRONG_LEVEL : QUICK_LEVEL);
    archive_write_set_format_pax_restricted(packer->archive);
    archive_write_set_bytes_per_block(packer->archive, 0);
    if (archive_write_open(packer->archive, packer, NULL, take_from_archive, NULL) == ARCHIVE_OK)
        return g_steal_pointer(&packer);
    fail_in_archive(packer, error);
    return NULL;
}

void clew_packer_free(ClewPacker *packer) {
    /* Or libarchive would have the rest of an unfinished file padded and compressed. */
    if (!packer->error)
        clew_fail(&packer->error, CLEW_ERROR_INPUT, "closed");
    archive_write_free(packer->archive);
    ZSTD_freeCCtx(packer->context);
    clew_output_clear(&packer->output);
    g_error_free(packer->error);
    g_free(packer);
}

/* Owners and dates are left out: a bug report needs neither, and equal traces pack equally. */
static gboolean add_header(ClewPacker *packer, const char *name, gint64 size, GError **error) {
    struct archive_entry *header = archive_entry_new();
    archive_entry_set_pathname(header, name);
    archive_entry_set_mode(header, AE_IFREG | 0644);
    archive_entry_set_size(header, size);
    packer->n_files++;
    int status = archive_write_header(packer->archive, header);
    archive_entry_free(header);
    return status == ARCHIVE_OK || fail_in_archive(packer, error);
}

static gboolean add_content(ClewPacker *packer, gconstpointer data, gsize size, GError **error) {
    return size == 0 || archive_write_data(packer->archive, data, size) == (la_ssize_t)size ||
           fail_in_archive(packer, error);
}

gboolean clew_packer_add_bytes(ClewPacker *packer, const char *name, GBytes *bytes,
                               GError **error) {
    gsize size = 0;
    gconstpointer data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return !bytes || (add_header(packer, name, (gint64)size, error) &&
                      add_content(packer, data, size, error));
}

static gboolean copy_in(ClewPacker *packer, const char *name, const char *path, int file,
                        GError **error) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return clew_fail_on_file(error, path);
    if (!add_header(packer, name, status.st_size, error))
        return FALSE;
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    for (gssize left = status.st_size, n; left > 0; left -= n) {
        n = TEMP_FAILURE_RETRY(read(file, chunk, (gsize)MIN(left, CHUNK_BYTES)));
        if (n < 0)
            return clew_fail_on_file(error, path);
        if (n == 0)
            return clew_fail(error, CLEW_ERROR_INPUT, "%s: changed while it was packed", path);
        if (!add_content(packer, chunk, (gsize)n, error))
            return FALSE;
    }
    return TRUE;
}

gboolean clew_packer_add_file(ClewPacker *packer, const char *name, const char *path,
                              GError **error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return clew_fail_on_file(error, path);
    gboolean is_copied = copy_in(packer, name, path, file, error);
    close(file);
    return is_copied;
}

gboolean clew_packer_commit(ClewPacker *packer, GError **error) {
    if (archive_write_close(packer->archive) != ARCHIVE_OK || packer->error)
        return fail_in_archive(packer, error);
    if (!compress(packer, NULL, 0, ZSTD_e_end, error) ||
        !clew_output_rewind(&packer->output, error))
        return FALSE;
    append_label(packer);
    return clew_output_commit(&packer->output, error);
}
