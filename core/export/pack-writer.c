/* Packs a trace as formats/pack-format.h lays out. */
#include "base/error.h"
#include "export/export.h"
#include "export/output.h"
#include "formats/formats.h"
#include "formats/otf2.h"
#include "formats/pack-format.h"
#include "formats/pack.h"

#include <glib/gstdio.h>
#include <string.h>
#include <zstd.h>

/* The strongest level takes about a second for every two megabytes. */
enum { STRONG_LEVEL = 19, QUICK_LEVEL = 9, MOST_BYTES_FOR_STRONG = 16 << 20 };
enum { CHUNK_BYTES = 1 << 17 };

/* The size field has eleven octal digits, and a twelfth in place of its terminator. */
G_STATIC_ASSERT(CLEW_PACK_MAX_BYTES <= (guint64)1 << 36);

typedef struct {
    char *name;
    char *path; /* or NULL, with `bytes` */
    GBytes *bytes;
    guint64 size;
} Member;

typedef struct {
    ClewOutput *output;
    ZSTD_CCtx *context;
    guint64 size;
    guint64 done;
} Packer;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)

static void clear_member(gpointer data) {
    Member *member = data;
    g_free(member->name);
    g_free(member->path);
    g_clear_pointer(&member->bytes, g_bytes_unref);
}

static void add_attachment(GArray *members, const char *trace, const char *name, GBytes *given) {
    GBytes *bytes = given ? g_bytes_ref(given) : clew_trace_read_attachment(trace, name);
    if (bytes)
        g_array_append_vals(members,
                            &(Member){g_strdup(name), NULL, bytes, g_bytes_get_size(bytes)}, 1);
}

static void add_file(GArray *members, const char *path, const char *name) {
    GStatBuf status;
    if (g_stat(path, &status) == 0 && S_ISREG(status.st_mode))
        g_array_append_vals(
            members, &(Member){g_strdup(name), g_strdup(path), NULL, (guint64)status.st_size}, 1);
}

/* Hidden files, backups and earlier packs stay behind, and links to folders are not followed. */
static void add_folder(GArray *members, const char *folder, const char *prefix) {
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *leaf = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, leaf, NULL);
        g_autofree char *name = g_build_filename(prefix, leaf, NULL);
        if (*leaf == '.' || g_str_has_suffix(leaf, "~") || g_str_has_suffix(leaf, ".clewz") ||
            g_str_equal(name, CLEW_ATTACHED_SESSION) || g_str_equal(name, CLEW_ATTACHED_VIEW))
            continue;
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            add_file(members, path, name);
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_folder(members, path, name);
    }
}

/* An OTF2 archive often lies among unrelated files, so just its own go in. */
static void add_otf2(GArray *members, const char *anchor) {
    g_autofree char *stem = g_strndup(anchor, strlen(anchor) - strlen(CLEW_OTF2_ENDING));
    g_autofree char *definitions = g_strconcat(stem, ".def", NULL);
    add_file(members, anchor, "traces" CLEW_OTF2_ENDING);
    add_file(members, definitions, "traces.def");
    add_folder(members, stem, "traces");
}

static gboolean add_trace(GArray *members, const char *trace, GError **error) {
    g_autofree char *anchor =
        clew_otf2_recognise(trace) ? clew_otf2_find_anchor(trace, NULL) : NULL;
    if (anchor)
        add_otf2(members, anchor);
    else if (g_file_test(trace, G_FILE_TEST_IS_DIR))
        add_folder(members, trace, "");
    else if (g_file_test(trace, G_FILE_TEST_IS_REGULAR))
        add_file(members, trace, CLEW_PACK_SINGLE_FILE);
    else
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: only a file or a folder can be packed",
                         trace);
    return TRUE;
}

static gboolean compress(Packer *packer, gconstpointer data, gsize size, ZSTD_EndDirective end,
                         GError **error) {
    GString *out = packer->output->buffer;
    ZSTD_inBuffer input = {data, size, 0};
    packer->done += size;
    for (gsize left = 1; end == ZSTD_e_end ? left > 0 : input.pos < size;) {
        gsize length = out->len;
        ZSTD_outBuffer room = {g_string_set_size(out, length + CHUNK_BYTES)->str + length,
                               CHUNK_BYTES, 0};
        left = ZSTD_compressStream2(packer->context, &room, &input, end);
        g_string_truncate(out, length + room.pos);
        if (ZSTD_isError(left))
            return clew_fail(error, CLEW_ERROR_INPUT, "%s: %s", packer->output->path,
                             ZSTD_getErrorName(left));
    }
    return clew_progress_step(packer->output->progress, "Writing",
                              (double)packer->done / (double)packer->size, error) &&
           clew_output_step(packer->output, packer->done, packer->size, error);
}

static gboolean add_zeros(Packer *packer, gsize count, GError **error) {
    static const char zeros[2 * CLEW_TAR_BLOCK];
    return compress(packer, zeros, count, ZSTD_e_continue, error);
}

/* Owners and dates are left out: a bug report needs neither, and equal traces pack equally. */
static gboolean add_header(Packer *packer, const Member *member, GError **error) {
    ClewTarHeader header = {
        .mode = "0000644", .type = '0', .magic = {'u', 's', 't', 'a', 'r', 0, '0', '0'}};
    const char *slash = strrchr(member->name, '/');
    const char *leaf = slash ? slash + 1 : member->name;
    gsize folder_length = slash ? (gsize)(slash - member->name) : 0;
    if (strlen(leaf) > sizeof header.name || folder_length > sizeof header.prefix)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: the name is too long to pack", member->path);
    memcpy(header.name, leaf, strnlen(leaf, sizeof header.name));
    memcpy(header.prefix, member->name, folder_length);
    char size[sizeof header.size + 1] = "";
    g_snprintf(size, sizeof size, "%011" G_GINT64_MODIFIER "o", member->size);
    memcpy(header.size, size, sizeof header.size);
    memset(header.checksum, ' ', sizeof header.checksum);
    guint sum = 0;
    for (gsize i = 0; i < sizeof header; i++)
        sum += ((const guchar *)&header)[i];
    g_snprintf(header.checksum, sizeof header.checksum, "%06o", sum);
    return compress(packer, &header, sizeof header, ZSTD_e_continue, error);
}

static gboolean copy_in(Packer *packer, const Member *member, FILE *file, GError **error) {
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    for (guint64 left = member->size; left > 0; left -= MIN(left, CHUNK_BYTES)) {
        gsize n = MIN(left, CHUNK_BYTES);
        if (fread(chunk, 1, n, file) != n)
            return ferror(file) ? clew_fail_on_file(error, member->path)
                                : clew_fail(error, CLEW_ERROR_INPUT,
                                            "%s: changed while it was packed", member->path);
        if (!compress(packer, chunk, n, ZSTD_e_continue, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_content(Packer *packer, const Member *member, GError **error) {
    if (member->bytes)
        return compress(packer, g_bytes_get_data(member->bytes, NULL), member->size,
                        ZSTD_e_continue, error);
    FILE *file = fopen(member->path, "rbe");
    if (!file)
        return clew_fail_on_file(error, member->path);
    gboolean copied = copy_in(packer, member, file, error);
    fclose(file);
    return copied;
}

static gboolean write_pack(ClewOutput *output, const GArray *members, GError **error) {
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    Packer packer = {output, context, 2 * CLEW_TAR_BLOCK, 0};
    for (guint i = 0; i < members->len; i++) {
        guint64 size = g_array_index(members, Member, i).size;
        packer.size += CLEW_TAR_BLOCK + size + clew_tar_padding(size);
    }
    if (packer.size > CLEW_PACK_MAX_BYTES || members->len > CLEW_PACK_MAX_FILES)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: a pack holds at most %u GiB in %d files",
                         output->path, (guint)(CLEW_PACK_MAX_BYTES >> 30), CLEW_PACK_MAX_FILES);
    ClewPackLabel label = {.version = GUINT16_TO_LE(CLEW_PACK_VERSION),
                           .size = GUINT64_TO_LE(packer.size)};
    memcpy(label.magic, CLEW_PACK_MAGIC, sizeof label.magic);
    g_string_append_len(output->buffer, (const char *)&label, sizeof label);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel,
                           packer.size <= MOST_BYTES_FOR_STRONG ? STRONG_LEVEL : QUICK_LEVEL);
    ZSTD_CCtx_setPledgedSrcSize(context, packer.size);
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        if (!add_header(&packer, member, error) || !add_content(&packer, member, error) ||
            !add_zeros(&packer, clew_tar_padding(member->size), error))
            return FALSE;
    }
    return add_zeros(&packer, 2 * CLEW_TAR_BLOCK, error) &&
           compress(&packer, NULL, 0, ZSTD_e_end, error);
}

gboolean clew_export_pack(const char *trace, GBytes *session, GBytes *view, const char *path,
                          const ClewProgress *progress, GError **error) {
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    g_array_set_clear_func(members, clear_member);
    /* These come first, so that they are read without unpacking the rest. */
    add_attachment(members, trace, CLEW_ATTACHED_SESSION, session);
    add_attachment(members, trace, CLEW_ATTACHED_VIEW, view);
    g_autoptr(ClewScratch) unpacked = NULL;
    if (clew_pack_recognise(trace) && !(unpacked = clew_pack_unpack(trace, progress, error)))
        return FALSE;
    g_autofree char *source = unpacked ? clew_pack_find_trace(unpacked) : g_strdup(trace);
    g_auto(ClewOutput) output = {0};
    return add_trace(members, source, error) && clew_output_open(&output, path, progress, error) &&
           write_pack(&output, members, error) && clew_output_commit(&output, error);
}
