/* The console and its script, the help, and what a window remembers. */
#include "driver.h"

#include <glib/gstdio.h>

#define MODEL "pch step = W R onall PROCS\nmatch run = step+\n"
#define PLOT "with run show bytes(W) wrt step"

static const char *script_of(ClewWindow *window) {
    driver_settle(window);
    return clew_document_get_snapshot(clew_window_get_document(window))->transcript->script->str;
}

static gboolean is_unfolded(ClewWindow *window) {
    return gtk_widget_get_visible(
        driver_find_hidden(driver_find_hidden(window, "ClewConsole"), "pages"));
}

static GtkTextView *text_of(ClewWindow *window, const char *page) {
    gpointer console = driver_find_hidden(window, "ClewConsole");
    return driver_find_hidden(driver_find_hidden(console, page), "GtkSourceView");
}

static void type_at_top(ClewWindow *window, const char *line) {
    driver_click_at(driver_find(window, "ClewScriptEditor"), 200, 20, GDK_BUTTON_PRIMARY);
    driver_press("ctrl+Home");
    driver_type(line);
    driver_press("Return");
}

static void test_folding(void) {
    ClewWindow *window = driver_open("run.csv", NULL);
    ClewDocument *document = clew_window_get_document(window);
    GtkTextBuffer *log = gtk_text_view_get_buffer(text_of(window, "output"));
    g_assert_nonnull(clew_document_get_inference(document));
    g_assert_false(clew_document_can_step(document, -1));
    g_assert_false(clew_document_is_modified(document));
    gtk_widget_activate_action(GTK_WIDGET(window), "win.run", "s", "def a = 1\ndef b = 2");
    driver_settle(window);
    g_assert_cmpint(gtk_text_buffer_get_line_count(log), ==, 2);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.run", "s", "print 6 * 7");
    driver_find_part(driver_find(window, "AdwToastWidget"), "42");
    g_assert_false(is_unfolded(window));

    clew_document_rewrite(document, script_of(window), NULL, NULL);
    driver_settle(window);
    g_assert_true(clew_document_shows_inference(document));
    g_assert_cmpint(gtk_text_buffer_get_line_count(log), ==, 5);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.run", "s", "print nothing");
    await(is_unfolded(window));
    driver_click(driver_find(window, "fold_button"));
    g_assert_false(is_unfolded(window));
    driver_click_at(driver_find(window, "prompt"), 20, 15, GDK_BUTTON_PRIMARY);
    driver_type("print 8 * 9");
    driver_press("Return");
    await(is_unfolded(window) && driver_shows_text(text_of(window, "output"), "72"));
    driver_close(window);
}

static void test_edit_and_run(void) {
    ClewWindow *window = driver_open("run.csv", "run.ari");
    ClewDocument *document = clew_window_get_document(window);
    const ClewFigure *figure = clew_document_get_snapshot(document)->figures->pdata[0];
    clew_document_set_plot_closed(document, figure->plot, TRUE);
    clew_document_select(document, 5, 0);
    driver_choose("Script");
    type_at_top(window, "def e = 1; print nosuch");
    driver_press("ctrl+Return");
    driver_find_part(window, "Line 1: unknown name 'nosuch'");
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(text_of(window, "script"));
    GtkTextIter place;
    gtk_text_buffer_get_iter_at_offset(buffer, &place, 17);
    g_assert_true(gtk_text_iter_starts_tag(
        &place, gtk_text_tag_table_lookup(gtk_text_buffer_get_tag_table(buffer), "error")));
    g_assert_cmpstr(script_of(window), ==, MODEL PLOT "\n");

    driver_choose("Revert");
    g_assert_false(clew_document_is_modified(document));
    type_at_top(window, "def one = 1");
    clew_document_run(document, "def clicked = 2", NULL, NULL);
    await(driver_shows_text(text_of(window, "script"), "clicked"));
    driver_choose("Run");
    g_assert_cmpstr(script_of(window), ==, "def one = 1\n" MODEL PLOT "\ndef clicked = 2\n");
    g_assert_null(clew_document_get_draft(document));
    g_assert_cmpuint(clew_document_get_selection(document).node, ==, 5);
    figure = clew_document_get_snapshot(document)->figures->pdata[0];
    g_assert_true(clew_snapshot_is_closed(clew_document_get_snapshot(document), figure->plot));

    type_at_top(window, "# not run");
    clew_document_step(document, -1);
    g_assert_cmpstr(script_of(window), ==, MODEL PLOT "\ndef clicked = 2\n");
    g_assert_cmpuint(clew_document_get_selection(document).node, ==, 5);
    driver_find_part(window, "The script has changed since");
    assert_contains(clew_document_get_draft(document), "# not run");
    driver_close(window);
}

static void test_edits_outlast_closing(void) {
    g_autofree char *bundle = test_source_path("tests/bundles/version-1.clew");
    g_auto(TestResult) copied =
        test_spawn((const char *[]){"cp", "-r", bundle, "b.clew", NULL}, "");
    test_write_file("b.clew/session.ari",
                    "match m = REMAINDER\nwith m show pid(proc) wrt proc to \"theirs.png\"\n");
    ClewWindow *window = driver_open("b.clew/manifest.json", NULL);
    ClewDocument *document = clew_window_get_document(window);
    const ClewFigure *figure = clew_document_get_snapshot(document)->figures->pdata[0];
    clew_document_set_plot_closed(document, figure->plot, TRUE);
    driver_choose("Script");
    type_at_top(window, "def kept = 1");
    g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
    gtk_window_close(GTK_WINDOW(window));
    driver_find_part(NULL, "edits that have not been run");
    driver_point_at(driver_find_label("Save Your Work?"), 1, 1, "key alt+s");
    await(window == NULL);

    window = driver_open("b.clew", NULL);
    document = clew_window_get_document(window);
    g_assert_false(clew_document_can_step(document, -1));
    g_assert_false(clew_document_is_modified(document));
    driver_choose("Run");
    g_assert_true(g_str_has_prefix(script_of(window), "def kept = 1\nmatch m"));
    g_assert_false(g_file_test("theirs.png", G_FILE_TEST_EXISTS));
    driver_close(window);
}

static void test_help(void) {
    ClewWindow *window = driver_open("run.csv", "run.ari");
    driver_choose("Matrix");
    driver_press("F1");
    GtkWidget *help = driver_find(NULL, "ClewHelpWindow");
    GtkTextView *text = driver_find(help, "GtkSourceView");
    g_assert_true(driver_shows_text(text, "In Front\nMatrix\n"));
    driver_assert_all_named(help);
    driver_click(driver_find(help, "search"));
    driver_type("median");
    await(driver_shows_text(text, "Best Match\nmedian("));
    g_assert_false(driver_shows_text(text, "Matrix"));
    g_object_add_weak_pointer(G_OBJECT(help), (gpointer *)&help);
    driver_close(window);
    await(help == NULL);
}

static void test_window_state(void) {
    g_assert_no_errno(g_mkdir_with_parents("clew", 0700));
    test_write_file("clew/window.ini", "[window]\nwidth=-4\nheight=\xff\n[dividers]\nacross=1e9\n");
    ClewWindow *window = driver_open("run.csv", "run.ari");
    int width;
    gtk_window_get_default_size(GTK_WINDOW(window), &width, &(int){0});
    g_assert_cmpint(width, ==, 1280);
    driver_choose("Sheet");
    driver_choose("Output");
    gtk_window_set_default_size(GTK_WINDOW(window), 1200, 700);
    await(gtk_widget_get_width(GTK_WIDGET(window)) <= 1200);
    gtk_paned_set_position(driver_find(window, "across"), 700);
    driver_settle(window);
    gtk_window_close(GTK_WINDOW(window));

    window = driver_open("run.csv", "run.ari");
    driver_choose("Sheet");
    gtk_window_get_default_size(GTK_WINDOW(window), &width, &(int){0});
    g_assert_cmpint(width, ==, 1200);
    g_assert_cmpint(gtk_paned_get_position(driver_find(window, "across")), ==, 700);
    g_assert_true(is_unfolded(window));
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    test_write_file("run.csv", "pid,type,peer,bytes\n0,W,1,8\n0,R,1,16\n1,W,0,16\n1,R,0,8\n");
    test_write_file("run.ari", MODEL PLOT);
    g_test_add_func("/window/console/folding", test_folding);
    g_test_add_func("/window/console/edit-and-run", test_edit_and_run);
    g_test_add_func("/window/console/edits-outlast-closing", test_edits_outlast_closing);
    g_test_add_func("/window/console/help", test_help);
    g_test_add_func("/window/console/window-state", test_window_state);
    return driver_run();
}
