/* Journeys that record, open and save real bundles. */
#include "driver.h"
#include "pictures/canvas.h"
#include "view/diagram.h"
#include "view/unsaved.h"
#include "widgets/picture.h"

#include <glib/gstdio.h>

static void record(const char *bundle) {
    g_autofree char *program = test_build_path("data/examples/image");
    g_auto(TestResult) result = test_clew("record", "-o", bundle, "--yield", "--timeout", "60",
                                          "--", "mpiexec.mpich", "-n", "4", program);
    g_assert_cmpint(result.status, ==, 0);
}

static ClewDocument *await_trace(ClewWindow *window) {
    ClewDocument *document = clew_window_get_document(window);
    await(clew_document_get_path(document));
    driver_settle(window);
    return document;
}

static void enter(ClewWindow *window, const char *statement) {
    driver_click(driver_find(window, "prompt"));
    driver_type(statement);
    driver_press("Return");
    g_assert_cmpstr(driver_last_statement(window), ==, statement);
}

static void test_example_by_mouse(void) {
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Image Compression");
    ClewDocument *document = await_trace(window);
    const ClewTable *table = clew_document_get_table(document);
    driver_choose("Show Why");
    await(driver_shows_text(driver_find(window, "source"), "MPI_Recv(&offered"));

    ClewEvent early = clew_ids_get(table->match->witness, 0);
    driver_click_row(early);
    g_assert_cmpuint(clew_document_get_selection(document).node, ==,
                     clew_tree_leaf_of(table->tree, early));
    driver_choose("Tree");
    driver_click_subject("ClewDiagramView", 1);
    driver_choose("Details");
    driver_find_label("compression/compr[0]");
    driver_choose("Matrix");
    driver_find_label("Messages of compr[0]");
    ClewPicture *matrix = driver_find(driver_find(window, "ClewMatrixView"), "picture");
    await(clew_picture_is_current(matrix));
    g_assert_true(clew_picture_locate(matrix, 1 * 32 + 0, &(cairo_rectangle_t){0}));
    g_assert_false(clew_picture_locate(matrix, 2 * 32 + 0, &(cairo_rectangle_t){0}));
    driver_close(window);
}

static void test_hung_example(void) {
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Permutation");
    await_trace(window);
    driver_find_part(driver_find(window, "ClewFindingsView"), "Deadlock");
    driver_find(window, "ClewStacksView");
    await(driver_shows_text(driver_find(window, "source"), "MPI_Recv(&received"));
    driver_close(window);
}

static void test_save_and_reopen(void) {
    record("saved.clew");
    g_autofree char *manifest = test_read_file("saved.clew/manifest.json");
    ClewWindow *window = driver_open("saved.clew", NULL);

    enter(window, "match trace = REMAINDER");
    enter(window, "with trace show pid(proc) wrt proc as bar");
    driver_click(driver_find_cell(window, 1, ""));
    driver_click(driver_find(window, "node_button"));
    driver_choose("Add Attribute");
    driver_choose("Count of Ranks");
    assert_contains(driver_last_statement(window), "foreach REMAINDER compute ranks");
    driver_choose("Timeline");
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(window)), ==, "• saved.clew – Clew");
    g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
    gtk_window_close(GTK_WINDOW(window));
    driver_find_label("Save Your Work?");
    driver_press("alt+s");
    await(window == NULL);

    window = driver_open(NULL, NULL);
    driver_choose("saved.clew");
    ClewDocument *document = await_trace(window);
    g_assert_false(clew_document_is_modified(document));
    g_assert_cmpuint(clew_document_get_selection(document).node, ==, 1);
    g_assert_cmpint(clew_canvas_get_figure(driver_find(window, "ClewCanvas"))->style, ==,
                    CLEW_PLOT_BAR);
    driver_find(window, "ClewTimelineView");
    driver_close(window);
    g_autofree char *after = test_read_file("saved.clew/manifest.json");
    g_assert_cmpstr(after, ==, manifest);
}

static void test_strangers_script(void) {
    record("stranger.clew");
    test_write_file("own.ari", "print 1");
    test_write_file("stranger.clew/session.ari",
                    "match all = REMAINDER\n"
                    "with all show pid(proc) wrt proc to \"plot.png\"\n"
                    "include \"own.ari\"\n");
    ClewWindow *window = driver_open("stranger.clew", NULL);
    assert_contains(driver_last_statement(window), "plot.png");
    g_assert_false(g_file_test("plot.png", G_FILE_TEST_EXISTS));
    driver_close(window);
}

/* Destroying a window without closing it leaves what a crash would. */
static void test_recovery(void) {
    test_write_file("lost.csv", "pid,type\n0,U\n");
    ClewWindow *window = driver_open("lost.csv", NULL);
    enter(window, "print 42");
    gtk_window_destroy(GTK_WINDOW(window));
    window = driver_open("lost.csv", NULL);
    driver_choose("Restore");
    g_assert_cmpstr(driver_last_statement(window), ==, "print 42");
    driver_close(window);
    g_assert_null(clew_unsaved_read("lost.csv"));
}

static void test_record_and_stop(void) {
    g_autofree char *program = test_build_path("data/examples/permutation");
    g_autofree char *quoted = g_shell_quote(program);
    g_autofree char *command = g_strconcat(quoted, " --bug --bits 1", NULL);
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Record…");
    gtk_editable_set_text(driver_find(NULL, "command"), command);
    driver_click(driver_find(NULL, "record_button"));
    await(g_file_test("run.clew/rank-3.stream", G_FILE_TEST_EXISTS));
    driver_choose("Stop");
    driver_choose("Open Recording");
    g_assert_cmpuint(clew_document_get_snapshot(await_trace(window))->state->history->n_procs, ==,
                     4);
    driver_close(window);
}

static void test_record_form(void) {
    g_autofree char *program = test_build_path("data/examples/image");
    g_assert_no_errno(g_mkdir("my work", 0700));
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Record…");
    driver_assert_all_named(driver_find(NULL, "ClewRecorder"));
    gtk_editable_set_text(driver_find(NULL, "command"), "./gone --bug");
    driver_click(driver_find(NULL, "choose_folder"));
    driver_answer_chooser("my work");
    driver_click(driver_find(NULL, "record_button"));
    driver_find_part(driver_find_part(NULL, "There is no program"), "/my work/gone.");
    driver_click(driver_find(NULL, "choose_program"));
    driver_answer_chooser(program);
    g_autofree char *command = g_strdup(gtk_editable_get_text(driver_find(NULL, "command")));
    g_assert_true(g_str_has_suffix(command, " --bug"));
    driver_click(driver_find(NULL, "record_button"));
    driver_choose("Open Recording");
    assert_contains(clew_document_get_path(await_trace(window)), "/my work/run.clew");

    gtk_widget_activate_action(GTK_WIDGET(window), "win.record", NULL);
    GtkWindow *recorder = driver_find(NULL, "ClewRecorder");
    g_assert_cmpstr(gtk_editable_get_text(driver_find(recorder, "command")), ==, command);
    g_assert_cmpstr(gtk_editable_get_text(driver_find(recorder, "output")), ==, "run-2.clew");
    gtk_window_close(recorder);

    driver_choose("Topology");
    driver_choose("Measure…");
    driver_assert_all_named(driver_find(NULL, "ClewMeasurer"));
    driver_click(driver_find(NULL, "measure_button"));
    driver_find_part(window, "4 ranks, from a measurement");
    driver_choose("Keep in the Bundle");
    driver_find_label("Kept the measurement in the bundle");
    g_assert_true(g_file_test("my work/run.clew/topology.json", G_FILE_TEST_EXISTS));
    driver_close(window);
}

static void test_detached_canvas(void) {
    test_write_file("one.csv", "pid,type\n0,U\n");
    test_write_file("one.ari", "match all = REMAINDER\nwith all show pid(proc) wrt proc");
    ClewWindow *window = driver_open("one.csv", "one.ari");
    ClewCanvas *canvas = driver_find(window, "ClewCanvas");
    driver_click(driver_find(window, "detach_button"));
    g_assert_true(gtk_widget_get_root(GTK_WIDGET(canvas)) != GTK_ROOT(window));
    driver_click(driver_find(NULL, "style_button"));
    driver_choose("Heatmap");
    await(clew_canvas_get_figure(canvas)->style == CLEW_PLOT_HEATMAP);
    clew_document_export_figure(clew_window_get_document(window), clew_canvas_get_figure(canvas),
                                "one.svg");
    driver_click(driver_find(window, "detach_button"));
    g_assert_true(driver_find(window, "ClewCanvas") == canvas);
    driver_settle(window);
    g_autofree char *picture = test_read_file("one.svg");
    assert_contains(picture, "<svg");
    driver_close(window);
}

static int read_process_id(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
}

static void test_close_while_recording(void) {
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Record…");
    gtk_editable_set_text(driver_find(NULL, "command"),
                          "sh -c 'echo $$ >rank-$PMI_RANK.pid; exec sleep 60'");
    driver_click(driver_find(NULL, "record_button"));
    await(read_process_id("rank-0.pid") > 0);
    gtk_window_close(driver_find(NULL, "ClewRecorder"));
    await(driver_is_gone(read_process_id("rank-0.pid")));
    driver_close(window);
}

static void test_cancel_measuring(void) {
    test_write_file("idle.csv", "pid,type\n0,U\n");
    test_write_file("launcher", "#!/bin/sh\necho $$ >launcher.pid; exec sleep 60\n");
    g_assert_no_errno(g_chmod("launcher", 0700));
    ClewWindow *window = driver_open("idle.csv", NULL);
    driver_choose("Topology");
    driver_choose("Measure the Machine…");
    gtk_editable_set_text(driver_find(NULL, "launcher"), "./launcher");
    driver_click(driver_find(NULL, "measure_button"));
    await(read_process_id("launcher.pid") > 0);
    driver_click(driver_find_part(driver_find(NULL, "ClewMeasurer"), "Cancel"));
    await(driver_is_gone(read_process_id("launcher.pid")));
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/bundles/save-and-reopen", test_save_and_reopen);
    g_test_add_func("/bundles/record-and-measure", test_record_form);
    g_test_add_func("/bundles/cancel-measuring", test_cancel_measuring);
    g_test_add_func("/bundles/strangers-script", test_strangers_script);
    g_test_add_func("/bundles/recovery", test_recovery);
    g_test_add_func("/bundles/detached-canvas", test_detached_canvas);
    g_test_add_func("/bundles/record-and-stop", test_record_and_stop);
    g_test_add_func("/bundles/example-by-mouse", test_example_by_mouse);
    g_test_add_func("/bundles/hung-example", test_hung_example);
    g_test_add_func("/bundles/close-while-recording", test_close_while_recording);
    return driver_run();
}
