/* Packed traces, sound and not. */
#include "formats/formats.h"
#include "formats/pack/pack-format.h"
#include "histories.h"
#include "tar.h"

#include <glib/gstdio.h>
#include <zstd.h>

static const char table[] = "pid,type,peer 0,W,1 1,R,0";
static const char session[] = "pch one = ANY onall PROCS\nmatch run = one\n";

static void assert_attached(const char *path, const char *name, const char *expected) {
    g_autoptr(GBytes) bytes = clew_trace_read_attachment(path, name);
    g_assert_cmpstr(bytes ? g_bytes_get_data(bytes, NULL) : NULL, ==, expected);
}

static void assert_nothing_left(void) {
    g_autofree char *left = list_folder(g_get_tmp_dir());
    g_assert_null(strstr(left, ".clew-"));
}

static void test_table(void) {
    g_autoptr(ClewHistory) history = test_history(table);
    test_write_file("s.ari", session);
    assert_exports("history.csv", "--script", "s.ari", "-o", "t.clewz");
    assert_exports("t.clewz", "-o", "again.clewz");
    g_assert_no_errno(g_rename("again.clewz", "attachment.bin"));
    g_autoptr(ClewHistory) packed = open_history("attachment.bin");
    assert_same_history(history, packed);
    g_assert_cmpstr(packed->path, ==, "attachment.bin");
    assert_attached("attachment.bin", CLEW_ATTACHED_SESSION, session);
    assert_attached("attachment.bin", CLEW_ATTACHED_VIEW, NULL);
    assert_attached("history.csv", CLEW_ATTACHED_SESSION, NULL);
    assert_exports("t.clewz", "--sheet", "run", "-o", "sheet.csv");
    assert_nothing_left();
}

static void test_folder(void) {
    g_autoptr(ClewHistory) history = test_history(table);
    g_assert_no_errno(g_mkdir("run", 0777));
    assert_exports("history.csv", "-o", "run/x.otf2");
    test_write_file("run/" CLEW_ATTACHED_SESSION, session);
    test_write_file("run/" CLEW_ATTACHED_VIEW, "{}");
    test_write_file("run/private.txt", "not part of the archive");
    assert_attached("run", CLEW_ATTACHED_VIEW, "{}");
    assert_exports("run", "-o", "t.clewz");
    g_autoptr(ClewHistory) packed = open_history("t.clewz");
    assert_same_history(history, packed);
    assert_attached("t.clewz", CLEW_ATTACHED_VIEW, "{}");
    g_auto(TestResult) tar =
        test_spawn((const char *[]){"tar", "--zstd", "-tf", "t.clewz", NULL}, "");
    g_assert_cmpint(tar.status, ==, 0);
    g_assert_cmpstr(tar.out, ==,
                    "session.ari\nview.json\ntraces.otf2\ntraces.def\ntraces/0.def\ntraces/0.evt\n"
                    "traces/1.def\ntraces/1.evt\n");
}

static void test_packed_session_is_confined(void) {
    clew_history_unref(test_history(table));
    test_write_file("s.ari",
                    "match run = REMAINDER\nwith run show pid(proc) wrt run to \"plot.svg\"\n");
    assert_exports("history.csv", "--script", "s.ari", "-o", "t.clewz");
    assert_exports("t.clewz", "--sheet", "run", "-o", "sheet.csv");
    g_assert_false(g_file_test("plot.svg", G_FILE_TEST_EXISTS));
}

typedef struct {
    const char *name;
    guint type;
    guint version;
    guint64 file_size;   /* as its header says */
    guint64 stated_size; /* 0 for the true one */
    const char *refusal;
    const char *link;
} BadPack;

static void write_bad_pack(const BadPack *bad) {
    enum { N_BLOCKS = 8 };
    char blocks[N_BLOCKS][CLEW_TAR_BLOCK] = {"", "pid,type\n0,X\n"};
    test_tar_header(blocks[0], bad->name, bad->type, bad->link, (gint64)bad->file_size);
    struct {
        ClewPackLabel label;
        char frame[ZSTD_COMPRESSBOUND(sizeof blocks)];
    } file = {{.version = GUINT16_TO_LE((guint16)bad->version),
               .size = GUINT64_TO_LE(bad->stated_size ? bad->stated_size : sizeof blocks)}};
    memcpy(file.label.magic, CLEW_PACK_MAGIC, sizeof file.label.magic);
    gsize size = ZSTD_compress(file.frame, sizeof file.frame, blocks, sizeof blocks, 1);
    test_write_bytes("bad.clewz", &file, sizeof file.label + size);
}

static void test_bad_packs(void) {
    g_autofree char *absolute = g_build_filename(g_get_tmp_dir(), "escaped", NULL);
    const BadPack packs[] = {
        {"../escaped", AE_IFREG, 1, 13, 0, "outside its own folder"},
        {"a/../../escaped", AE_IFREG, 1, 13, 0, "outside its own folder"},
        {absolute, AE_IFREG, 1, 13, 0, "outside its own folder"},
        {"link", AE_IFLNK, 1, 0, 0, "other than a regular file", "../escaped"},
        {"link", AE_IFREG, 1, 0, 0, "other than a regular file", "../escaped"},
        {"pipe", AE_IFIFO, 1, 0, 0, "other than a regular file"},
        {"trace", AE_IFREG, 1, 1 << 30, 0, "more than the size it states"},
        {"trace", AE_IFREG, 1, 13, 2048, "more than the size it states"},
        {"trace", AE_IFREG, 1, 13, 8192, "cut off"},
        {"trace", AE_IFREG, 1, 13, CLEW_PACK_MAX_BYTES + 1, "more than the limit of 64 GiB"},
        {"trace", AE_IFREG, 2, 13, 0, "version 2 of the format"},
        {"trace", AE_IFREG, 1, 13, 0, "bad.clewz:2: type is 'X'"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(packs); i++) {
        write_bad_pack(&packs[i]);
        g_autofree char *message = refusal_of("bad.clewz");
        assert_contains(message, packs[i].refusal);
        g_assert_false(g_file_test(absolute, G_FILE_TEST_EXISTS));
        assert_nothing_left();
    }
}

static void test_damage_at_every_byte(void) {
    g_autoptr(ClewHistory) history = test_history(table);
    assert_exports("history.csv", "-o", "t.clewz");
    g_autofree char *data = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents("t.clewz", &data, &size, NULL));
    for (gsize i = 0; i < size; i++) {
        test_write_bytes("bad.clewz", data, i);
        g_free(refusal_of("bad.clewz"));
        data[i] ^= 0x15;
        test_write_bytes("bad.clewz", data, size);
        data[i] ^= 0x15;
        g_autoptr(GError) error = NULL;
        g_autoptr(ClewHistory) read = clew_history_open("bad.clewz", NULL, &error);
        if (!error)
            assert_same_history(history, read);
    }
    assert_nothing_left();
}

int main(int argc, char **argv) {
    /* GLib reads TMPDIR once, so it is set first. The scratch folder is made inside it. */
    char temporary[] = "/tmp/clew-packs-XXXXXX";
    g_assert_nonnull(g_mkdtemp(temporary));
    g_setenv("TMPDIR", temporary, TRUE);
    test_init(&argc, &argv);
    g_test_add_func("/packs/table", test_table);
    g_test_add_func("/packs/folder", test_folder);
    g_test_add_func("/packs/packed-session-is-confined", test_packed_session_is_confined);
    g_test_add_func("/packs/bad-packs", test_bad_packs);
    g_test_add_func("/packs/damage-at-every-byte", test_damage_at_every_byte);
    int status = test_run();
    g_rmdir(temporary);
    return status;
}
