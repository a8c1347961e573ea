/* What an export does to the files around it, when it succeeds, fails or is killed. */
#include "base/io/draft.h"
#include "export/export.h"
#include "histories.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>
#include <utime.h>

static void assert_holds(const char *path, const char *expected) {
    g_autofree char *text = test_read_file(path);
    g_assert_cmpstr(text, ==, expected);
}

static void test_links(void) {
    static const char *const names[] = {"soft", "hard", "new"};
    test_write_file("old", "old");
    g_assert_no_errno(g_chmod("old", 0640));
    g_assert_no_errno(symlink("old", "soft"));
    g_assert_no_errno(link("old", "hard"));
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(ClewDraft) draft = {0};
        g_assert_true(clew_draft_begin(&draft, names[i], NULL));
        g_assert_true(clew_draft_write(&draft, "part", 4, NULL));
        g_assert_false(g_file_test("new", G_FILE_TEST_EXISTS));
    }
    assert_holds("old", "old");
    g_assert_true(clew_file_write("soft", "whole", 5, NULL));
    assert_holds("old", "whole");
    GStatBuf status;
    g_assert_no_errno(g_stat("old", &status));
    g_assert_cmpuint(status.st_mode & 0777, ==, 0640);
}

static void die_while_writing(const char *stage, double fraction G_GNUC_UNUSED,
                              gpointer data G_GNUC_UNUSED) {
    if (g_str_equal(stage, "Writing"))
        kill(0, SIGKILL);
}

static gboolean becomes_empty(const char *folder) {
    for (gint64 start = g_get_monotonic_time();
         g_get_monotonic_time() - start < 60 * G_TIME_SPAN_SECOND; g_usleep(1000)) {
        g_autofree char *left = list_folder(folder);
        if (!*left)
            return TRUE;
    }
    return FALSE;
}

/* The child's whole process group is killed, as a shell or `timeout` does. */
static void test_kill(void) {
    static ClewExportFunc *const writers[] = {clew_export_events, clew_export_otf2, NULL};
    const ClewProgress progress = {.report = die_while_writing};
    g_autoptr(ClewHistory) history = test_history("pid,type,peer 0,W,1 1,R,0");
    g_assert_no_errno(g_mkdir("a [killed] $place", 0777));
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        const char *path = "a [killed] $place/x.otf2";
        pid_t child = fork();
        if (child == 0) {
            g_assert_no_errno(setpgid(0, 0));
            _exit(writers[i] ? writers[i](history, path, &progress, NULL)
                             : clew_export_pack("history.csv", NULL, NULL, CLEW_WITH_COMMAND, path,
                                                &progress, NULL));
        }
        int status = 0;
        g_assert_cmpint(waitpid(child, &status, 0), ==, child);
        g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        g_assert_true(becomes_empty("a [killed] $place"));
    }
}

static gboolean is_swept(const char *path, time_t age) {
    time_t then = time(NULL) - age;
    g_assert_no_errno(g_mkdir(path, 0700));
    g_assert_no_errno(g_utime(path, &(struct utimbuf){then, then}));
    clew_scratch_free(clew_scratch_new(".", NULL));
    return g_rmdir(path) != 0;
}

/* As after a power cut, or a scheduler that kills every process of a job. */
static void test_sweep(void) {
    enum { DAY = 24 * 60 * 60 };
    g_autoptr(ClewScratch) own = clew_scratch_new(".", NULL);
    g_auto(GStrv) parts = g_strsplit(strrchr(own, '/'), "-", -1);
    g_autofree char *dead = g_strdup_printf(".clew-%s-99999999-abcdef", parts[1]);
    g_autofree char *alive = g_strdup_printf(".clew-%s-%d-abcdef", parts[1], getppid());
    g_assert_true(is_swept(dead, 0));
    g_assert_false(is_swept(alive, 30L * DAY));
    g_assert_false(is_swept(".clew-0123456789ab-99999999-abcdef", DAY));
    g_assert_true(is_swept(".clew-0123456789ab-99999999-abcdef", 8L * DAY));
    g_assert_false(is_swept(".clew-backup", 30L * DAY));
    g_assert_true(g_file_test(own, G_FILE_TEST_IS_DIR));
}

static void assert_refused(const char *option, const char *output, const char *reason) {
    g_auto(TestResult) result = test_clew("export", "t.csv", option, "-o", output);
    g_assert_cmpint(result.status, ==, 2);
    assert_contains(result.err, reason);
}

static void test_other_archive(void) {
    g_autofree char *original = test_source_path("tests/formats/eztrace");
    g_auto(TestResult) copied = test_spawn((const char *[]){"cp", "-r", original, "ez", NULL}, "");
    test_write_file("t.csv", "pid,type\n0,U\n");
    assert_refused("--format=otf2", "ez/eztrace_log.otf2", "Clew did not write it");
    g_auto(TestResult) same = test_spawn((const char *[]){"diff", "-r", original, "ez", NULL}, "");
    g_assert_cmpint(same.status, ==, 0);
    assert_exports("t.csv", "--force", "-o", "ez/eztrace_log.otf2");
    assert_exports("t.csv", "-o", "ez/eztrace_log.otf2");
    test_write_file("ez/eztrace_log/notes", "mine");
    assert_refused("--force", "ez/eztrace_log.otf2", "eztrace_log, which is taken");
    test_write_file("notes.otf2", "mine");
    assert_refused("--format=otf2", "notes.otf2", "Clew did not write it");
    test_write_file("notes.def", "mine");
    assert_refused("--force", "notes.otf2", "notes.def, which is taken");
    assert_holds("notes.otf2", "mine");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/leftovers/kill", test_kill);
    g_test_add_func("/leftovers/links", test_links);
    g_test_add_func("/leftovers/sweep", test_sweep);
    g_test_add_func("/leftovers/other-archive", test_other_archive);
    return test_run();
}
