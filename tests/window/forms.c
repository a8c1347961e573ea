/* What lies behind the console, Open, Record, the help and the exports, without a display. */
#include "base/quoting.h"
#include "plot/label-room.h"
#include "support.h"
#include "view/dialogs/opening.h"
#include "view/dialogs/run-form.h"
#include "view/dialogs/view-help.h"
#include "view/figure-export.h"
#include "view/saved.h"
#include "view/script/counterparts.h"
#include "view/script/edits.h"
#include "view/script/provenance.h"

#include <glib/gstdio.h>

#define RING "pid,type,peer 0,W,1 0,R,1 0,W,1 0,R,1 1,W,0 1,R,0 1,W,0 1,R,0"

static ClewSnapshot *snapshot_after(const ClewHistory *history, const char *script) {
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *said = test_query(session, script);
    g_assert_null(strstr(said, "error"));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    return clew_snapshot_new(state, NULL, clew_transcript_new(NULL));
}

static void test_edits_follow(void) {
    static const char *const cases[][4] = {
        /* draft, old script, new script, result */
        {"A", "a\n", "a\nb\n", "A\nb\n"},    {"", "a\n", "a\nb\n", "b\n"},
        {"A\nb\n", "a\nb\n", "a\n", "A\n"},  {"a\nB\n", "a\nb\n", "a\n", NULL},
        {"a\n# b\n", "a\nb\n", "a\n", NULL}, {"A\n", "a\n", "c\n", NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *followed = clew_edits_follow(cases[i][0], cases[i][1], cases[i][2]);
        g_assert_cmpstr(followed, ==, cases[i][3]);
    }
    g_assert_false(clew_edits_differ("a\n\n ", "a"));
    g_assert_true(clew_edits_differ("a b", "a"));
}

static void test_counterparts(void) {
    g_autoptr(ClewHistory) history = test_history(RING);
    g_autoptr(ClewSnapshot) old = snapshot_after(history, "pch s = W R onall PROCS; match m = s+");
    g_autoptr(ClewSnapshot) one = snapshot_after(history, "pch s = W R onall {1}; match m = s+");
    const ClewTree *from = clew_state_latest_match(old->state)->tree;
    const ClewTree *to = clew_state_latest_match(one->state)->tree;
    guint32 step = clew_id_set_nth(clew_tree_named(to, clew_intern("s")), 1);
    guint32 last_read = clew_counterpart_node(to, from, clew_tree_leaf_of(from, 7));
    g_assert_cmpuint(last_read, ==, clew_tree_leaf_of(to, 7));
    g_assert_cmpuint(clew_counterpart_node(to, from, clew_tree_leaf_of(from, 3)), ==, step);
}

static ClewFileRights rights_of(const ClewStatement *statement, gpointer provenance) {
    return clew_provenance_rights(provenance, statement);
}

static void note_trusted(const ClewReport *report, gpointer provenance) {
    clew_provenance_trust(provenance, report->statement);
}

static gboolean run_with(const ClewSource *source, ClewRunOptions options) {
    g_autoptr(ClewHistory) history = test_history(RING);
    g_autoptr(ClewSession) session = clew_session_new(history);
    return clew_session_run(session, source, &options, NULL, NULL);
}

static gboolean rerun(ClewProvenance *provenance, const char *script) {
    g_autoptr(ClewSource) source = clew_source_new("script", script);
    return run_with(source, (ClewRunOptions){.rights_of = rights_of, .data = provenance});
}

static void test_provenance(void) {
    static const char foreign[] = "with m show pid(R) wrt R to \"theirs.svg\" # include \"here\"";
    g_autoptr(ClewProvenance) provenance = clew_provenance_new();
    clew_provenance_distrust(provenance, foreign, strlen(foreign));
    g_assert_true(rerun(provenance, "match n = REMAINDER\n"
                                    "with n show pid(W) wrt W to \"theirs.svg\"\n"
                                    "with n show pid(W) wrt W to \"mine.svg\""));
    g_assert_false(g_file_test("theirs.svg", G_FILE_TEST_EXISTS));
    g_assert_true(g_file_test("mine.svg", G_FILE_TEST_EXISTS));
    test_write_file("here.ari", "print 1");
    g_assert_false(rerun(provenance, "include \"here\""));

    g_assert_no_errno(g_mkdir("models", 0700));
    test_write_file("models/main.ari", "include \"beside\"");
    test_write_file("models/beside.ari", "print 1");
    g_autoptr(ClewSource) file = clew_source_load("models/main.ari", NULL);
    g_assert_false(rerun(provenance, file->text));
    g_assert_true(run_with(file, (ClewRunOptions){.on_report = note_trusted, .data = provenance}));
    g_assert_true(rerun(provenance, file->text));
}

static void assert_trace_of(const char *part, const char *whole) {
    g_autofree char *path = test_source_path(part);
    g_autofree char *expected = test_source_path(whole);
    g_autofree char *found = clew_opening_find_trace(path);
    g_autofree char *plain = g_canonicalize_filename(found, NULL);
    g_autofree char *wanted = g_canonicalize_filename(expected, NULL);
    g_assert_cmpstr(plain, ==, wanted);
}

static void test_opening(void) {
    assert_trace_of("tests/structure/stored.clew/rank-0.stream", "tests/structure/stored.clew");
    assert_trace_of("tests/structure/stored.clew/manifest.json", "tests/structure/stored.clew");
    assert_trace_of("tests/releases/0.1.0/hung/2.evt", "tests/releases/0.1.0/hung.otf2");
    assert_trace_of("tests/releases/0.1.0/hung.def", "tests/releases/0.1.0/hung.otf2");
    g_assert_no_errno(g_mkdir("b.clew", 0700));
    test_write_file("b.clew/manifest.json", "{}");
    test_write_file("b.clew/events.csv", "pid,type\n0,U\n");
    g_autofree char *export = clew_opening_find_trace("b.clew/events.csv");
    g_assert_cmpstr(export, ==, "b.clew/events.csv");
    g_assert_no_errno(g_rename("b.clew", "website"));
    g_assert_false(clew_opening_is_bundle("website"));

    static const char *const traces[] = {"releases/0.1.0/good.clewz", "releases/0.1.0/hung.csv",
                                         "releases/0.1.0/hung.otf2", "structure/profile.json"};
    g_autofree char *tests = test_source_path("tests");
    for (gsize i = 0; i < G_N_ELEMENTS(traces); i++) {
        g_autofree char *path = g_build_filename(tests, traces[i], NULL);
        g_assert_cmpint(clew_opening_of(path), ==, CLEW_OPENS_TRACE);
    }
    g_autofree char *machine = test_source_path("tests/releases/0.1.0/machine.json");
    g_assert_cmpint(clew_opening_of(machine), ==, CLEW_OPENS_MAP);
    for (guint n = 3; n <= 300; n *= 100) {
        g_autoptr(GString) matrix = g_string_new(NULL);
        for (guint i = 0; i < n * n; i++)
            g_string_append_printf(matrix, "%s%c", i % (n + 1) ? "1.25" : "0",
                                   ",\n"[i % n == n - 1]);
        test_write_file("matrix.csv", matrix->str);
        g_assert_cmpint(clew_opening_of("matrix.csv"), ==, CLEW_OPENS_MAP);
    }
}

static void assert_refused(ClewRunForm form, ClewRunField field, const char *text,
                           const char *part) {
    g_autoptr(GError) error = NULL;
    ClewRunField wrong;
    form.texts[field] = text;
    g_assert_null(clew_run_form_arguments(&form, &wrong, &error));
    g_assert_cmpint(wrong, ==, field);
    assert_contains(error->message, part);
}

static void test_run_form(void) {
    g_assert_no_errno(g_mkdir("work", 0700));
    test_write_file("work/my app", "");
    test_write_file("work/notes", "");
    g_assert_no_errno(g_chmod("work/my app", 0700));
    ClewRunForm form = {{"'./my app' \"a b\" $HOME", "work", "env -genv K 'v w'", "r.clew"}, 1, 9};
    ClewRunField wrong;
    g_auto(GStrv) arguments = clew_run_form_arguments(&form, &wrong, NULL);
    g_autofree char *line = clew_quote_command(arguments);
    assert_contains(line,
                    "/work/r.clew' --timeout=9 --stop-on-deadlock --light -- env -n 1 -genv K "
                    "'v w' './my app' 'a b' '$HOME'");
    g_auto(GStrv) counted = clew_launcher_split("env --ntasks=3", 8, "/", NULL);
    g_assert_cmpstrv(counted, ((const char *[]){"env", "--ntasks=3", NULL}));

    assert_refused(form, CLEW_RUN_PROGRAM, " ", "Name the program");
    assert_refused(form, CLEW_RUN_PROGRAM, "./gone 1", "/work/gone.");
    assert_refused(form, CLEW_RUN_PROGRAM, "gone", "or on the PATH");
    assert_refused(form, CLEW_RUN_PROGRAM, "notes", "not executable");
    assert_refused(form, CLEW_RUN_PROGRAM, "../work", "is a folder");
    assert_refused(form, CLEW_RUN_PROGRAM, "'./my app", "quotes");
    assert_refused(form, CLEW_RUN_PROGRAM, "mpiexec.mpich -n 2 ./gone", "under Launcher");
    assert_refused(form, CLEW_RUN_FOLDER, "nowhere", "no folder");
    assert_refused(form, CLEW_RUN_LAUNCHER, "gone -n 2", "“gone”");
    assert_refused(form, CLEW_RUN_BUNDLE, "notes", "exists already");

    g_autofree char *command = clew_command_with_program(" 'a b'\\ c -x \"y z\"", "/it's");
    g_assert_cmpstr(command, ==, "'/it'\\''s' -x \"y z\"");
}

static void test_help_search(void) {
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    g_ptr_array_add(pages, "matrix");
    g_autoptr(GArray) entries = clew_help_list_with_views(pages);
    g_assert_cmpstr(g_array_index(entries, ClewHelpEntry, 0).form, ==, "Matrix");
    g_autoptr(GArray) all = clew_help_search(entries, " ");
    g_assert_cmpuint(all->len, ==, entries->len);
    g_autoptr(GArray) named = clew_help_search(entries, "WAIT");
    g_assert_cmpuint(named->len, >, 1);
    g_assert_true(g_str_has_prefix(g_array_index(named, ClewHelpEntry, 0).form, "wait("));
    g_autoptr(GArray) none = clew_help_search(entries, "wait zebra");
    g_assert_cmpuint(none->len, ==, 0);
}

static void test_labels_keep_apart(void) {
    g_auto(ClewLabelRoom) room = clew_label_room_new((cairo_rectangle_t){0, 0, 200, 100});
    cairo_region_t *covered = cairo_region_create();
    guint n_placed = 0;
    for (int i = 0; i < 200; i++) {
        cairo_rectangle_t dot = {i * 37 % 200, i * 11 % 100, 8, 8};
        cairo_rectangle_t label = {0, 0, 30, 14};
        if (!clew_label_room_place(&room, dot, &label))
            continue;
        cairo_rectangle_int_t box = {(int)label.x, (int)label.y, 30, 14};
        g_assert_true(box.x >= 0 && box.y >= 0 && box.x <= 170 && box.y <= 86);
        g_assert_cmpint(cairo_region_contains_rectangle(covered, &box), ==,
                        CAIRO_REGION_OVERLAP_OUT);
        cairo_region_union_rectangle(covered, &box);
        n_placed++;
    }
    g_assert_cmpuint(n_placed, >, 15);
    cairo_region_destroy(covered);
}

static ClewHistory *run_on(const char *host, const char *folder) {
    g_autofree char *table = g_strdup_printf(
        "pid,type,input,clew:facts\n0,U,%sa.dat,host 0..1 %s\n1,U,%s,\n", folder, host, host);
    return test_open_table(table);
}

/* Text in a picture is outlines, so pictures are compared whole. */
static char *digest_of_plot(const char *host, const char *folder, ClewPrivacy privacy) {
    g_autoptr(ClewHistory) history = run_on(host, folder);
    g_autoptr(ClewSnapshot) snapshot =
        snapshot_after(history, "match m = REMAINDER; with m show input(U) wrt U");
    g_assert_true(clew_figure_export(snapshot->figures->pdata[0], NULL, privacy, "plot.png", NULL));
    g_autoptr(GMappedFile) file = g_mapped_file_new("plot.png", FALSE, NULL);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
}

static void test_exports_are_redacted(void) {
    g_autofree char *public = digest_of_plot("node0", "", CLEW_WITH_COMMAND);
    g_autofree char *hidden = digest_of_plot("secret", "/home/ann/", CLEW_REDACTED);
    g_autofree char *shown = digest_of_plot("secret", "/home/ann/", CLEW_WITH_COMMAND);
    g_assert_cmpstr(hidden, ==, public);
    g_assert_cmpstr(shown, !=, public);

    g_autoptr(ClewHistory) history = run_on("secret", "");
    ClewSaved saved = {"include \"/home/ann/m.ari\" # on secret\n", NULL, CLEW_REDACTED, history};
    for (int keeps = 0; keeps < 2; keeps++, saved.privacy = CLEW_WITH_COMMAND) {
        g_assert_true(clew_saved_write_as(&saved, "history.csv", "out.ari", NULL, NULL));
        g_autofree char *script = test_read_file("out.ari");
        g_assert_cmpstr(script, ==, keeps ? saved.script : "include \"m.ari\" # on node0\n");
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/forms/edits-follow", test_edits_follow);
    g_test_add_func("/forms/counterparts", test_counterparts);
    g_test_add_func("/forms/provenance", test_provenance);
    g_test_add_func("/forms/opening", test_opening);
    g_test_add_func("/forms/run-form", test_run_form);
    g_test_add_func("/forms/help-search", test_help_search);
    g_test_add_func("/forms/labels-keep-apart", test_labels_keep_apart);
    g_test_add_func("/forms/exports-are-redacted", test_exports_are_redacted);
    return test_run();
}
