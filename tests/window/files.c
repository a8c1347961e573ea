/* Getting traces in and work out, through the real choosers and by dragging. */
#include "driver.h"
#include "pictures/canvas.h"

#include <glib/gstdio.h>

#define SCRIPT                                                                                     \
    "# One step of a ring.\n"                                                                      \
    "pch step = W R onall PROCS; match run = step\n"                                               \
    "\n"                                                                                           \
    "with run foreach proc compute sent = bytes(W) # in bytes\n"                                   \
    "with run foreach proc compute got = bytes(R)\n"                                               \
    "with run show got(proc) wrt proc\n"                                                           \
    "with run show sent(proc) wrt proc\n"                                                          \
    "(* The end. *)\n"

static guint32 await_ranks(ClewWindow *window) {
    ClewDocument *document = clew_window_get_document(window);
    await(clew_document_get_path(document));
    driver_settle(window);
    return clew_document_get_snapshot(document)->state->history->n_procs;
}

/* A bundle is a folder, and the chooser is one for files. */
static void test_bundle_chooser(void) {
    g_autofree char *original = test_source_path("tests/bundles/version-1.clew");
    g_autofree char *bundle = g_canonicalize_filename("a.clew", NULL);
    g_auto(TestResult) copied =
        test_spawn((const char *[]){"cp", "-r", original, bundle, NULL}, "");
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Open…");
    GtkWidget *list = driver_find(driver_find(NULL, "GtkFileChooserDialog"), "GtkTreeView");
    await(gtk_tree_view_get_model(GTK_TREE_VIEW(list)) &&
          gtk_tree_view_get_visible_range(GTK_TREE_VIEW(list), NULL, NULL));
    driver_click_at(list, 100, 38, GDK_BUTTON_PRIMARY);
    driver_click(gtk_dialog_get_widget_for_response(GTK_DIALOG(gtk_widget_get_root(list)),
                                                    GTK_RESPONSE_ACCEPT));
    g_assert_cmpuint(await_ranks(window), >, 1);
    g_assert_cmpstr(clew_document_get_path(clew_window_get_document(window)), ==, bundle);
    driver_close(window);
}

static void test_script_asks_for_its_trace(void) {
    ClewWindow *window = driver_open(NULL, NULL);
    driver_point_at(window, 5, 200, "key ctrl+shift+o");
    driver_answer_chooser("run.ari");
    driver_answer_chooser("run.csv");
    g_assert_cmpuint(await_ranks(window), ==, 3);
    g_assert_cmpstr(driver_last_statement(window), ==, "with run show sent(proc) wrt proc");
    driver_close(window);
}

static void test_read_only_bundle(void) {
    g_autofree char *bundle = test_source_path("tests/bundles/version-1.clew");
    g_auto(TestResult) copied =
        test_spawn((const char *[]){"cp", "-r", bundle, "locked.clew", NULL}, "");
    g_assert_no_errno(g_chmod("locked.clew", 0555));

    test_write_file("one.ari", "print 1");
    ClewWindow *window = driver_open("locked.clew", "one.ari");
    driver_choose("Save");
    driver_answer_chooser("mine.clew");
    driver_find_label("Saved with the command, hosts and paths, which Export leaves out");
    g_autofree char *script = test_read_file("mine.clew/session.ari");
    g_assert_cmpstr(script, ==, "print 1\n");
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(window)), ==, "mine.clew – Clew");
    driver_close(window);
    g_assert_no_errno(g_chmod("locked.clew", 0755));
}

/* It offers a file as a file manager does. */
static GtkWidget *present_drag_source(const char *path) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *uri = g_file_get_uri(file);
    g_autofree char *list = g_strconcat(uri, "\r\n", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(list, strlen(list));
    g_autoptr(GdkContentProvider) content =
        gdk_content_provider_new_for_bytes("text/uri-list", bytes);
    GtkDragSource *source = gtk_drag_source_new();
    GtkWidget *label = gtk_label_new(path);
    gtk_drag_source_set_content(source, content);
    gtk_widget_add_controller(label, GTK_EVENT_CONTROLLER(source));
    gtk_window_present(g_object_new(GTK_TYPE_WINDOW, "child", label, "decorated", FALSE,
                                    "default-width", 100, "default-height", 100, NULL));
    return driver_find(label, "GtkLabel");
}

static void drag(const char *path, GtkWidget *target) {
    GtkWidget *label = present_drag_source(path);
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(label);
    g_autoptr(GObject) controller = g_list_model_get_item(controllers, 0);
    GtkDragSource *source = GTK_DRAG_SOURCE(controller);
    driver_point_at(label, 20, 20, "mousedown 1");
    for (int step = 0; !gtk_drag_source_get_drag(source); step++) {
        g_assert_cmpint(step, <, 100);
        driver_point_at(label, 50, 40 + step % 2, "sleep 0");
    }
    for (int step = 0; !gdk_drag_get_selected_action(gtk_drag_source_get_drag(source)); step++) {
        g_assert_cmpint(step, <, 100);
        driver_point_at(target, 300 + step % 2, 10, "sleep 0");
    }
    driver_point_at(target, 300, 10, "mouseup 1");
    await(!gtk_drag_source_get_drag(source));
    gtk_window_destroy(GTK_WINDOW(gtk_widget_get_root(label)));
}

static void test_drag_and_drop(void) {
    ClewWindow *window = driver_open(NULL, NULL);
    drag("run.csv", driver_find(window, "ClewStartPage"));
    g_assert_cmpuint(await_ranks(window), ==, 3);
    drag("run.ari", driver_find(window, "prompt"));
    await(g_str_equal(driver_last_statement(window), "with run show sent(proc) wrt proc"));
    driver_close(window);
}

static ClewZoom zoom_in(const char *view) {
    ClewPicture *picture = driver_picture(view);
    await(clew_picture_is_current(picture));
    driver_click_at(picture, 200, 100, 4);
    await(clew_picture_get_zoom(picture).x.size < 1);
    return clew_picture_get_zoom(picture);
}

static void assert_zoom(const char *view, ClewZoom expected) {
    ClewZoom zoom = clew_picture_get_zoom(driver_picture(view));
    g_assert_cmpfloat_with_epsilon(zoom.x.start, expected.x.start, 1e-9);
    g_assert_cmpfloat_with_epsilon(zoom.y.size, expected.y.size, 1e-9);
}

static void test_pack_and_reopen(void) {
    ClewWindow *window = driver_open("run.csv", "run.ari");
    driver_click(driver_find(window, "close_plot"));
    ClewZoom plot = zoom_in("ClewCanvas");
    driver_choose("Tree");
    gtk_drop_down_set_selected(driver_find(window, "colours"), 0);
    driver_choose("Save");
    driver_answer_chooser("kept.clewz");
    driver_choose("Timeline");
    ClewZoom timeline = zoom_in("ClewTimelineView");
    driver_choose("Save");
    driver_settle(window);
    driver_close(window);

    window = driver_open(NULL, NULL);
    driver_choose("Open…");
    driver_answer_chooser("kept.clewz");
    g_assert_cmpuint(await_ranks(window), ==, 3);
    g_assert_cmpstr(
        clew_document_get_snapshot(clew_window_get_document(window))->transcript->script->str, ==,
        SCRIPT);
    g_assert_cmpstr(clew_canvas_get_figure(driver_find(window, "ClewCanvas"))->plot->title, ==,
                    "got(proc) wrt proc");
    assert_zoom("ClewCanvas", plot);
    assert_zoom("ClewTimelineView", timeline);
    driver_choose("Tree");
    g_assert_cmpuint(gtk_drop_down_get_selected(driver_find(window, "colours")), ==, 0);
    driver_close(window);
}

static char *export_as(ClewWindow *window, const char *item, const char *name) {
    driver_click(driver_find(window, "menu_button"));
    driver_choose("Export");
    driver_choose(item);
    driver_answer_chooser(name);
    driver_settle(window);
    return test_read_file(name);
}

static void test_exports(void) {
    ClewWindow *window = driver_open("run.csv", "run.ari");
    driver_click(driver_find(window, "style_button"));
    driver_choose("Export as PDF…");
    driver_answer_chooser("plot.pdf");
    driver_find_label("Wrote plot.pdf");
    g_autofree char *picture = test_read_file("plot.pdf");
    g_assert_true(g_str_has_prefix(picture, "%PDF"));
    g_autofree char *script = export_as(window, "Script…", "kept.ari");
    g_assert_cmpstr(script, ==, SCRIPT);
    g_autofree char *sheet = export_as(window, "Sheet as CSV…", "sheet.csv");
    assert_contains(sheet, ",sent,got");
    g_autofree char *events = export_as(window, "Trace for Perfetto…", "events.json");
    assert_contains(events, "traceEvents");
    driver_close(window);
}

static void test_exports_hide_the_command(void) {
    test_write_file("private.csv", "pid,type,clew:facts\n0,U,command /home/app --password=x\n");
    ClewWindow *window = driver_open("private.csv", NULL);
    for (int keeps = 0; keeps < 2; keeps++) {
        g_autofree char *table = g_strdup_printf("shown-%d.csv", keeps);
        g_autofree char *pack = g_strdup_printf("shown-%d.clewz", keeps);
        g_autofree char *events = export_as(window, "Events as CSV…", table);
        assert_contains(events, keeps ? "command /home/app --password=x," : "command app,");
        g_free(export_as(window, "Packed Bundle…", pack));
        g_auto(TestResult) info = test_clew("info", pack);
        g_assert_cmpint(strstr(info.out, "--password") != NULL, ==, keeps);
        driver_click(driver_find(window, "menu_button"));
        driver_choose("Export");
        driver_choose("With Command, Hosts and Paths");
        driver_press("Escape");
    }
    driver_close(window);
}

static void test_exports_hide_the_data(void) {
    test_write_file("data.csv", "pid,type,clew:digest\n0,U,0xabcdef\n");
    ClewWindow *window = driver_open("data.csv", NULL);
    g_autofree char *plain = export_as(window, "Events as CSV…", "plain.csv");
    g_assert_null(strstr(plain, "abcdef"));
    driver_click(driver_find(window, "menu_button"));
    driver_choose("Export");
    driver_choose("With Digests and Values");
    driver_press("Escape");
    g_autofree char *whole = export_as(window, "Events as CSV…", "whole.csv");
    assert_contains(whole, "0x0000000000abcdef");
    driver_close(window);
}

static void test_work_saved_by_a_release(void) {
    g_autofree char *pack = test_source_path("tests/releases/0.1.0/raced.clewz");
    ClewWindow *window = driver_open(pack, NULL);
    driver_find(window, "ClewTimelineView");
    driver_find_part(window, "compr[1] began before compr[0] had ended");
    g_assert_cmpstr(clew_canvas_get_figure(driver_find(window, "ClewCanvas"))->plot->title, ==,
                    "lag(proc) wrt compr");
    g_assert_cmpstr(driver_last_statement(window), ==, "break before compr[1]");
    driver_close(window);
}

static void test_export_names_what_it_omits(void) {
    g_autofree char *bundle = test_source_path("tests/structure/stored.clew");
    ClewWindow *window = driver_open(bundle, NULL);
    g_free(export_as(window, "Events as CSV…", "events.csv"));
    driver_find_label("Wrote events.csv, without the trees entries, calls and profile");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    test_write_file(
        "run.csv",
        "pid,type,peer,bytes\n0,W,1,8\n0,R,2,32\n1,W,2,16\n1,R,0,8\n2,W,0,32\n2,R,1,16\n");
    test_write_file("run.ari", SCRIPT);
    g_test_add_func("/window/files/bundle-chooser", test_bundle_chooser);
    g_test_add_func("/window/files/script-asks", test_script_asks_for_its_trace);
    g_test_add_func("/window/files/read-only-bundle", test_read_only_bundle);
    g_test_add_func("/window/files/drag-and-drop", test_drag_and_drop);
    g_test_add_func("/window/files/pack-and-reopen", test_pack_and_reopen);
    g_test_add_func("/window/files/exports", test_exports);
    g_test_add_func("/window/files/privacy", test_exports_hide_the_command);
    g_test_add_func("/window/files/release", test_work_saved_by_a_release);
    g_test_add_func("/window/files/data", test_exports_hide_the_data);
    g_test_add_func("/window/files/omissions", test_export_names_what_it_omits);
    return driver_run();
}
