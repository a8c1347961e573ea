/* The harnesses for the readers of traces. */
#include "harness.h"
#include "support.h"

#include "base/io/files.h"
#include "check/check.h"
#include "formats/bundle/bundle.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/formats.h"
#include "formats/frames/profile.h"
#include "formats/pack/pack-format.h"
#include "formats/parts/slice.h"
#include "formats/storage/manifest.h"
#include "profile/profile.h"
#include "replay/plan.h"

#include <glib/gstdio.h>
#include <zstd.h>

enum { MOST_STREAMS = 8 };

typedef ClewHistory *Reader(const char *path, const ClewProgress *progress, GError **error);

static void read_trace(Reader *read, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = read(path, NULL, &error);
    if (is_accepted(history, error))
        exercise_history(history);
}

/* Replay has a reader of its own, which follows the calls and the manifest's command. */
static void read_bundle(const char *path) {
    g_autoptr(GError) error = NULL;
    read_trace(clew_bundle_read, path);
    g_autoptr(ClewPlan) plan = clew_plan_read(path, NULL, &error);
    is_accepted(plan, error);
}

/* The abridger reads the same records as the decoder, and the decoder then reads what it wrote. */
static void read_in_parts(const char *bundle) {
    g_autoptr(GError) error = NULL;
    g_autofree char *part = g_build_filename(bundle, "part", NULL);
    g_setenv("CLEW_PART_SIZE", "600", TRUE);
    g_autoptr(GPtrArray) findings = clew_check_trace(bundle, (ClewCheckWish){0}, NULL, &error);
    g_autoptr(ClewProfile) profile =
        clew_profile_trace(bundle, -INFINITY, INFINITY, NULL, NULL, NULL);
    g_unsetenv("CLEW_PART_SIZE");
    if (is_accepted(findings, error) &&
        clew_slice(bundle, &(ClewSliceWish){1e-5, 1e-3}, part, NULL, NULL))
        read_trace(clew_bundle_read, part);
}

void feed_table(const guint8 *bytes, gsize size) {
    test_write_bytes("table.csv", bytes, size);
    read_trace(clew_history_open, "table.csv");
}

void feed_profile(const guint8 *bytes, gsize size) {
    test_write_bytes("profile.json", bytes, size);
    read_trace(clew_profile_read, "profile.json");
}

/* The input is the streams of a bundle end to end. Without a manifest, no checksum is in the way.
 */
void feed_streams(const guint8 *bytes, gsize size) {
    g_autoptr(ClewScratch) bundle = clew_scratch_new(".", NULL);
    for (guint32 rank = 0; size > 0 && rank < MOST_STREAMS; rank++) {
        g_autofree char *path = clew_bundle_stream_path(bundle, rank);
        const guint8 *next =
            memmem(bytes + 1, size - 1, CLEW_STREAM_MAGIC, strlen(CLEW_STREAM_MAGIC));
        gsize length = next ? (gsize)(next - bytes) : size;
        test_write_bytes(path, bytes, length);
        bytes += length;
        size -= length;
    }
    read_bundle(bundle);
    read_in_parts(bundle);
}

static void link_streams(const char *original, const char *bundle) {
    g_autofree char *folder = test_source_path(original);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(folder);
    g_assert_cmpuint(ranks->len, >, 0);
    for (guint32 rank = 0; rank < ranks->len; rank++) {
        g_autofree char *stream = clew_bundle_stream_path(folder, rank);
        g_autofree char *link = clew_bundle_stream_path(bundle, rank);
        g_assert_no_errno(symlink(stream, link));
    }
}

/* The input is the entries of a rank's threads' stacks. They count if the run was stopped. */
void feed_answer(const guint8 *bytes, gsize size) {
    g_auto(ClewRecords) records = {0};
    if (g_mkdir("answered.clew", 0777) == 0) {
        link_streams("tests/bundles/version-2.clew", "answered.clew");
        g_assert_true(clew_bundle_end("answered.clew", &(ClewRunEnd){1, 1, TRUE}, NULL));
    }
    g_assert_true(clew_records_open(&records, "answered.clew/rank-0.stream", NULL));
    ClewAnswerHeader header = {
        CLEW_ANSWER_MAGIC, GUINT64_TO_LE(clew_answer_checksum(CLEW_EMPTY_CHECKSUM, bytes, size)),
        records.state.pid, .is_final = TRUE};
    g_autoptr(GByteArray) file =
        g_byte_array_append(g_byte_array_new(), (guint8 *)&header, sizeof header);
    g_byte_array_append(file, bytes, (guint)size);
    test_write_bytes("answered.clew/rank-0.stacks", file->data, file->len);
    read_trace(clew_bundle_read, "answered.clew");
}

/* These have call sites, stacks and routines for the manifest to name. */
void feed_manifest(const guint8 *bytes, gsize size) {
    static const char *const originals[] = {"tests/bundles/version-1.clew",
                                            "tests/bundles/version-2.clew",
                                            "tests/structure/stored.clew"};
    for (gsize i = 0; i < G_N_ELEMENTS(originals); i++) {
        g_autofree char *bundle = g_path_get_basename(originals[i]);
        g_autofree char *manifest = g_build_filename(bundle, CLEW_MANIFEST, NULL);
        if (g_mkdir(bundle, 0777) == 0)
            link_streams(originals[i], bundle);
        test_write_bytes(manifest, bytes, size);
        read_bundle(bundle);
    }
}

static void write_packed(const char *path, const guint8 *archive, gsize size) {
    ClewPackLabel label = {CLEW_PACK_MAGIC, GUINT16_TO_LE(CLEW_PACK_VERSION), GUINT64_TO_LE(size)};
    gsize room = ZSTD_compressBound(size);
    g_autofree guint8 *pack = g_malloc(sizeof label + room);
    memcpy(pack, &label, sizeof label);
    gsize length = ZSTD_compress(pack + sizeof label, room, archive, size, 1);
    g_assert_false(ZSTD_isError(length));
    test_write_bytes(path, pack, sizeof label + length);
}

/* A change to compressed bytes would get no further than zstd, so any input without a pack's label
 * is taken as the archive and is packed here. */
void feed_pack(const guint8 *bytes, gsize size) {
    gsize magic_size = sizeof CLEW_PACK_MAGIC - 1;
    if (size >= magic_size && memcmp(bytes, CLEW_PACK_MAGIC, magic_size) == 0)
        test_write_bytes("pack.clewz", bytes, size);
    else
        write_packed("pack.clewz", bytes, size);
    read_trace(clew_history_open, "pack.clewz");
    g_bytes_unref(clew_trace_read_attachment("pack.clewz", CLEW_ATTACHED_SESSION));
}
