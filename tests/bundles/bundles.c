/* A bundle of each version of the format opens for ever, and no damage to one does harm. */
#include "support.h"

#include "formats/bundle/bundle.h"
#include "formats/stream/records.h"
#include "session/overview.h"

#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY "copy.clew"

static const char *const files[] = {"manifest.json", "rank-0.stream", "rank-1.stream"};

/* Each is a recording of `endings sample`. */
static const char *const versions[] = {"version-1", "version-2"};

/* From the bundle that the test's path names. */
static GByteArray *load(const char *name) {
    g_auto(GStrv) parts = g_strsplit(g_test_get_path(), "/", -1);
    g_autofree char *bundle = g_strconcat("tests/bundles/", parts[2], ".clew", NULL);
    g_autofree char *folder = test_source_path(bundle);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *data;
    gsize size;
    g_assert_true(g_file_get_contents(path, &data, &size, NULL));
    return g_byte_array_new_take((guint8 *)data, size);
}

static void store(const char *name, const GByteArray *bytes, gsize size) {
    g_autofree char *path = g_build_filename(COPY, name, NULL);
    test_write_bytes(path, bytes->data, size);
}

static void copy_bundle(void) {
    g_mkdir(COPY, 0777);
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GByteArray) bytes = load(files[i]);
        store(files[i], bytes, bytes->len);
    }
}

static void test_answers(gconstpointer unused G_GNUC_UNUSED) {
    copy_bundle();
    test_write_file(COPY "/session.ari", "# not the reader's business\n");
    test_write_file(COPY "/rank-01.stream", "nor this");
    g_autoptr(ClewHistory) history = clew_bundle_read(COPY, NULL, NULL);
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_free(test_query(session, "match all = REMAINDER"));
    g_autofree char *printed = test_query(
        session, "print type(leaf); print bytes(R); print tag(partner(W)); print set(comm(leaf))\n"
                 "print share(P); print state(P); print call(pending); print peer(pending)");
    g_assert_cmpstr(printed, ==,
                    "[P, C, R, W, R, W, R, W, P, C, M, W, R, W, R, R]\n[8, 4, 12, 4, 12, 4]\n"
                    "[5, 6, 1, 5, 6]\n{comm1,world}\n[0.5, 0.5]\n[warm, warm]\n"
                    "[MPI_Sendrecv, MPI_Sendrecv]\n[1, 1]\n");
    g_autofree char *overview = clew_overview_text(history);
    assert_contains(overview, "{1}: called MPI_Abort with code 3 at endings.c:");
    g_assert_cmpuint(history->gaps->len, ==, 0);
    g_assert_no_errno(g_unlink(COPY "/rank-01.stream"));
}

/* The program is gone, so the names are the manifest's. */
static void test_stacks(void) {
    g_autofree char *path = test_source_path("tests/bundles/version-2.clew");
    g_autoptr(ClewHistory) history = clew_bundle_read(path, NULL, NULL);
    g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_CALLPATH, 0), ==,
                    "main => run_scenario => sample");
    g_auto(TestResult) result = test_clew("check", path);
    assert_contains(result.out,
                    "The stack of rank 1:\n    MPI_Abort\n    sample at endings.c:141\n");
}

static void assert_refused(const char *part) {
    g_autoptr(GError) error = NULL;
    g_assert_null(clew_bundle_read(COPY, NULL, &error));
    assert_contains(error->message, part);
}

static void test_newer_version(void) {
    copy_bundle();
    g_autoptr(GByteArray) stream = load("rank-1.stream");
    stream->data[offsetof(ClewStreamHeader, version)] = 99;
    store("rank-1.stream", stream, stream->len);
    assert_refused("rank-1.stream: recorded by a newer Clew, in bundle format 99");
    copy_bundle();
    test_write_file(COPY "/manifest.json", "{\"format\": \"clew bundle\", \"version\": 98}");
    assert_refused("recorded by a newer Clew, in bundle format 98");
}

static void test_odd_files(void) {
    copy_bundle();
    g_assert_no_errno(g_unlink(COPY "/rank-0.stream"));
    g_autoptr(ClewHistory) history = clew_bundle_read(COPY, NULL, NULL);
    g_autofree char *overview = clew_overview_text(history);
    assert_contains(overview, "ranks that left no stream: 1");
    assert_contains(overview, "Unpaired   none");
    g_assert_no_errno(mkfifo(COPY "/rank-0.stream", 0666));
    assert_refused("rank-0.stream: not a plain file");
    g_assert_no_errno(g_unlink(COPY "/rank-0.stream"));
}

static gint64 code_of(const ClewHistory *history, ClewField field, ClewEvent event) {
    return clew_column_code(clew_history_column(history, field), event);
}

static void assert_sound(const ClewHistory *history) {
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewEvent other = clew_history_other_end(history, event);
        g_assert_cmpint(code_of(history, CLEW_FIELD_PEER, event), <, history->n_procs);
        g_assert_cmpint(code_of(history, CLEW_FIELD_TIME, event), >=, 0);
        if (other == CLEW_NONE || clew_history_type(history, event) != CLEW_READ)
            continue;
        /* Damage to a clock is the wildest skew and drift. */
        g_assert_cmpint(code_of(history, CLEW_FIELD_TIME, event) +
                            code_of(history, CLEW_FIELD_DURATION, event),
                        >=, code_of(history, CLEW_FIELD_TIME, other));
        g_assert_cmpuint(history->link[other], ==, event);
        g_assert_cmpint(clew_history_type(history, other), ==, CLEW_WRITE);
        g_assert_cmpuint(history->logical[other], <, history->logical[event]);
        g_assert_cmpint(code_of(history, CLEW_FIELD_PEER, event), ==,
                        clew_history_pid(history, other));
    }
    g_free(clew_overview_text(history));
}

/* Returns the number of events. */
static guint32 open_damaged(gboolean must_say_so) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = clew_bundle_read(COPY, NULL, &error);
    if (!history) {
        assert_contains(error->message, COPY);
        return 0;
    }
    assert_sound(history);
    g_assert_true(history->gaps->len > 0 || !must_say_so);
    return history->n_events;
}

/* Without the manifest's checksums, so that the streams alone have to show the cut. */
static void test_cut_everywhere(gconstpointer name) {
    g_autoptr(GByteArray) bytes = load(name);
    guint32 n_events = 0;
    copy_bundle();
    g_assert_no_errno(g_unlink(COPY "/manifest.json"));
    for (gsize size = 0; size < bytes->len; size++) {
        store(name, bytes, size);
        guint32 n_now = open_damaged(TRUE);
        g_assert_cmpuint(n_now, >=, n_events);
        n_events = n_now;
    }
    g_assert_cmpuint(n_events, ==, 16);
}

static void test_corrupt_everywhere(gconstpointer name) {
    static const guint8 flips[] = {0x01, 0x02, 0x04, 0x08, 0x40, 0x80, 0xff};
    g_autoptr(GByteArray) bytes = load(name);
    gboolean is_stream = g_str_has_suffix(name, ".stream");
    copy_bundle();
    for (gsize at = 0; at < bytes->len; at++) {
        guint8 original = bytes->data[at];
        /* The manifest is text, for which every third kind of damage will do. */
        for (gsize i = is_stream ? 0 : at % 3; i <= G_N_ELEMENTS(flips); i += is_stream ? 1 : 3) {
            bytes->data[at] = i < G_N_ELEMENTS(flips) ? original ^ flips[i] : 0;
            store(name, bytes, bytes->len);
            open_damaged(is_stream && bytes->data[at] != original);
        }
        bytes->data[at] = original;
    }
}

static void add_test(const char *version, const char *name, const char *file, GTestDataFunc test) {
    g_autofree char *path = g_strjoin("/", "/bundles", version, name, file, NULL);
    g_test_add_data_func(path, file, test);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/bundles/version-2/newer-version", test_newer_version);
    g_test_add_func("/bundles/version-2/stacks", test_stacks);
    g_test_add_func("/bundles/version-2/odd-files", test_odd_files);
    for (gsize version = 0; version < G_N_ELEMENTS(versions); version++) {
        add_test(versions[version], "answers", NULL, test_answers);
        for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
            add_test(versions[version], "cut", files[i], test_cut_everywhere);
        add_test(versions[version], "corrupt", "rank-1.stream", test_corrupt_everywhere);
    }
    add_test("version-2", "corrupt", "manifest.json", test_corrupt_everywhere);
    return test_run();
}
