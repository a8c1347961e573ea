/* Exports that have lost events since they were written. */
#include "formats/formats.h"
#include "histories.h"

#include <glib/gstdio.h>

/* A correct run. Only the messages through rank 2 keep rank 1's send out of the first wildcard
 * receive. */
static const char run[] = "pid,type,peer,wildcard,name,posted,note,clew:facts\n"
                          "0,R,3,1,,,\"café, au lait\",ending 0..3 finished\n"
                          "0,W,2,,,,,fate 0..3 finished\n"
                          "0,R,1,1\n0,W,3\n0,C,,,barrier\n"
                          "1,R,2\n1,W,0\n1,U\n1,C,,,barrier,2\n"
                          "2,R,0\n2,W,1\n2,C,,,barrier\n"
                          "3,W,0\n3,R,0\n3,C,,,barrier\n";
enum { N_ROWS = 15 };

static char *export_run(const char *path) {
    test_write_file("run.csv", run);
    assert_exports("run.csv", "-o", path);
    return test_read_file(path);
}

static void assert_only_incomplete(const ClewHistory *history) {
    g_autofree char *findings = findings_of(history);
    g_assert_cmpuint(count_text(findings, "\"kind\""), ==, count_text(findings, "\"note\""));
    assert_contains(findings, "trace has gaps");
}

static guint64 count_missing_rows(const char *path) {
    g_autoptr(ClewHistory) history = open_history(path);
    guint64 count = count_gaps(history, "cut off or deleted");
    if (count == 0)
        return 0;
    assert_only_incomplete(history);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        g_assert_true(history->processes[pid].fate == CLEW_FATE_UNKNOWN &&
                      !strstr(clew_quark_text(history->processes[pid].ending), "finished"));
    return count;
}

static void test_cut_at_every_byte(void) {
    g_autofree char *text = export_run("whole.csv");
    gsize first_row_end = (gsize)(strstr(text, " row") - text) + strlen(" row");
    for (gsize length = 0; length < strlen(text) - 1; length++) {
        test_write_bytes("cut.csv", text, length);
        g_autoptr(ClewHistory) opened = clew_history_open("cut.csv", NULL, NULL);
        if (opened || length >= first_row_end)
            g_assert_cmpuint(count_missing_rows("cut.csv"), >, 0);
    }
    test_write_bytes("cut.csv", text, strlen(text) - 1);
    g_assert_cmpuint(count_missing_rows("cut.csv"), ==, 0);
}

static void test_deleted_rows(void) {
    g_autofree char *text = export_run("whole.csv");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint deleted = 1; deleted <= N_ROWS; deleted++) {
        g_autoptr(GString) rest = g_string_new(NULL);
        for (guint i = 0; i <= N_ROWS; i++)
            g_string_append_printf(rest, "%s\n", i == deleted ? "" : lines[i]);
        test_write_file("edited.csv", rest->str);
        g_assert_cmpuint(count_missing_rows("edited.csv"), ==, 1);
    }
}

static void test_sorted_and_saved_again(void) {
    g_autofree char *text = export_run("whole.csv");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) sorted = g_string_new(lines[0]);
    for (int pid = '3'; pid >= '0'; pid--)
        for (guint i = 1; i <= N_ROWS; i++)
            if (*lines[i] == pid)
                g_string_append_printf(sorted, "\r\n%s", lines[i]);
    test_write_file("sorted.csv", sorted->str);
    g_autoptr(ClewHistory) original = open_history("run.csv");
    g_autoptr(ClewHistory) history = open_history("sorted.csv");
    g_autofree char *findings = findings_of(history);
    assert_same_history(original, history);
    g_assert_cmpuint(count_text(findings, "\"kind\""), ==, 0);
}

/* Such tables do not count their rows, but a recorded receive has a send. */
static void test_table_without_count(void) {
    g_autofree char *path = test_source_path("tests/releases/0.1.0/hung.csv");
    g_autofree char *text = test_read_file(path);
    g_assert_cmpuint(count_missing_rows(path), ==, 0);
    test_write_bytes("cut.csv", text, (gsize)(strstr(text, "\n3,W") - text) + 1);
    g_assert_cmpuint(count_missing_rows("cut.csv"), ==, 1);
    test_write_bytes("cut.csv", text, (gsize)(strstr(text, "\n3,R") - text) + 10);
    g_assert_cmpuint(count_missing_rows("cut.csv"), ==, 1);
}

static void test_archive_without_a_rank(void) {
    g_free(export_run("out.otf2"));
    g_assert_no_errno(g_remove("out/2.evt"));
    g_autoptr(ClewHistory) history = open_history("out.otf2");
    assert_only_incomplete(history);
    g_assert_cmpint(history->processes[1].fate, ==, CLEW_FATE_FINISHED);
    g_assert_cmpint(history->processes[2].fate, ==, CLEW_FATE_UNKNOWN);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/cut-exports/every-byte", test_cut_at_every_byte);
    g_test_add_func("/cut-exports/deleted-rows", test_deleted_rows);
    g_test_add_func("/cut-exports/sorted", test_sorted_and_saved_again);
    g_test_add_func("/cut-exports/without-count", test_table_without_count);
    g_test_add_func("/cut-exports/archive", test_archive_without_a_rank);
    return test_run();
}
