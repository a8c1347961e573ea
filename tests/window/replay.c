/* Replays of a real run, from a node's menu to the halted ranks. */
#include "base/quoting.h"
#include "driver.h"
#include "timeline/timeline.h"

#include <glib/gstdio.h>
#include <signal.h>

enum { RANKS = 4 };

/* The launcher leaves a mark, to show when the command has been run in place. */
static void record(void) {
    test_write_file("options", "");
    g_autofree char *program = test_build_path("data/examples/image");
    g_auto(TestResult) result =
        test_clew("record", "-o", "run.clew", "--yield", "--timeout", "60", "--", "sh", "-c",
                  "touch launched; exec mpiexec.mpich -n 4 \"$0\" $(cat options)", program);
    g_assert_cmpint(result.status, ==, 0);
    g_remove("launched");
    test_write_file("run.clew/session.ari",
                    "pch compr = W @ R W @ R onsome PROCS\nmatch run = compr*\n"
                    "with run show pid(proc) wrt proc to \"planted.png\"\n");
}

static ClewWindow *halt(void) {
    ClewWindow *window = driver_open("run.clew", NULL);
    const ClewTree *tree = clew_document_get_table(clew_window_get_document(window))->tree;
    driver_click_at(driver_find_cell(window, tree->end[1], ""), 80, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Break Before");
    driver_find_label("Breakpoint before compr[1]");
    assert_contains(gtk_label_get_text(driver_find(window, "command")),
                    "sh -c 'touch launched; exec mpiexec.mpich");
    g_assert_false(gtk_widget_get_visible(driver_find_hidden(window, "warning")));
    driver_choose("Run Replay");
    driver_find(window, "continue_button");
    g_assert_false(g_file_test("launched", G_FILE_TEST_EXISTS));
    g_assert_false(g_file_test("planted.png", G_FILE_TEST_EXISTS));
    return window;
}

static int find_process(ClewWindow *window, int rank) {
    g_autofree char *title = g_strdup_printf("Rank %d: ", rank);
    GtkWidget *label = driver_find_part(driver_find(window, "ClewRankList"), title);
    const char *text = gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(label)));
    g_assert_true(g_str_has_prefix(text, g_get_host_name()));
    int process = (int)g_ascii_strtoll(strrchr(text, ' '), NULL, 10);
    g_assert_cmpint(process, >, 1);
    g_assert_no_errno(kill(process, 0));
    return process;
}

static void test_halt_and_continue(void) {
    ClewWindow *window = halt();
    GtkWidget *ranks = driver_find(window, "ClewRankList");
    ClewPicture *timeline = driver_picture("ClewTimelineView");
    await(clew_picture_is_current(timeline));
    g_assert_cmpuint(((const ClewTimeline *)clew_picture_get_scene(timeline))->halted_at->len, ==,
                     RANKS);
    driver_find_part(ranks, "main  image.c:");
    driver_assert_all_named(window);
    driver_click(driver_find_part(ranks, "Rank 2: MPI_Send at image.c:"));
    await(driver_shows_text(driver_find(window, "source"), "MPI_Send("));
    driver_choose("Details");
    driver_find_part(driver_find(window, "ClewInspector"), "run/compr[1]/proc[2]/W[");

    driver_click(driver_find(window, "question"));
    driver_type("print 6 * 7");
    driver_press("Return");
    gtk_editable_set_text(driver_find(window, "question"), "the next question");
    GtkLabel *answer = driver_find_part(driver_find(window, "ClewReplayView"), "= 42");
    assert_contains(gtk_label_get_text(answer), "(gdb) print 6 * 7\n");
    int process = find_process(window, 0);
    driver_choose("Continue");
    driver_find_label("The program exited with status 0.");
    await(driver_is_gone(process));
    driver_find_label("Run Replay");
    driver_close(window);
}

static void test_end(void) {
    ClewWindow *window = halt();
    int process = find_process(window, 2);
    driver_choose("End");
    driver_find_label("The replay was ended.");
    await(driver_is_gone(process));
    driver_close(window);
}

static void test_close(void) {
    ClewWindow *window = halt();
    int process = find_process(window, 2);
    driver_close(window);
    await(driver_is_gone(process));
}

/* With --bug, the program receives from any rank where the recorded one named its sibling. */
static void test_departure(void) {
    ClewWindow *window = driver_open("run.clew", NULL);
    test_write_file("options", "--bug");
    driver_choose("Replay");
    driver_choose("Run Replay");
    driver_find_part(driver_find(window, "ClewReplayView"), "departs from the trace");
    driver_find_part(driver_find(window, "ClewRankList"), "MPI_Recv at image.c:");
    driver_choose("End");
    driver_find_label("Run Replay");
    driver_find_part(driver_find(window, "ClewReplayView"), "departs from the trace");
    test_write_file("options", "");
    driver_close(window);
}

static ClewWindow *open_copy(const char *manifest_edit) {
    g_autofree char *script = g_strdup_printf(
        "rm -rf copy.clew; cp -r run.clew copy.clew; sed -i '%s' copy.clew/manifest.json",
        manifest_edit);
    g_auto(TestResult) result = test_spawn((const char *[]){"sh", "-c", script, NULL}, "");
    g_assert_cmpint(result.status, ==, 0);
    ClewWindow *window = driver_open("copy.clew", NULL);
    driver_choose("Replay");
    return window;
}

static void test_stranger_in_place(void) {
    ClewWindow *window = open_copy("s/touch launched/touch changed/");
    driver_find_part(driver_find(window, "ClewReplayView"), "Nothing shows that you recorded");
    driver_click(driver_find(window, "in_place"));
    await(gtk_check_button_get_active(driver_find(window, "in_place")));
    g_assert_false(g_file_test("changed", G_FILE_TEST_EXISTS));
    driver_choose("Run Replay");
    driver_find_label("The program exited with status 0.");
    g_assert_true(g_file_test("changed", G_FILE_TEST_EXISTS));
    driver_close(window);
}

static void test_typed_command(void) {
    ClewWindow *window = open_copy("s/\"command\"/\"other\"/; /\"folder\"/d");
    g_autofree char *program = test_build_path("data/examples/image");
    g_autofree char *command =
        clew_quote_command((char *[]){"mpiexec.mpich", "-n", "4", program, NULL});
    driver_choose("Run Replay");
    driver_find_part(driver_find(window, "ClewReplayView"), "Type the command to run.");
    gtk_editable_set_text(driver_find(window, "own_command"), command);
    driver_assert_all_named(window);
    driver_choose("Run Replay");
    driver_find_label("The program exited with status 0.");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    record();
    g_test_add_func("/window/replay/halt-and-continue", test_halt_and_continue);
    g_test_add_func("/window/replay/end", test_end);
    g_test_add_func("/window/replay/departure", test_departure);
    g_test_add_func("/window/replay/close", test_close);
    g_test_add_func("/window/replay/stranger-in-place", test_stranger_in_place);
    g_test_add_func("/window/replay/typed-command", test_typed_command);
    return driver_run();
}
