/* The smaller controls of each view, one by one. */
#include "driver.h"
#include "picture.h"
#include "view/timeline.h"

static ClewWindow *open_run(void) {
    ClewWindow *window = driver_open("run.csv", "run.ari");
    driver_settle(window);
    return window;
}

static ClewPicture *picture_in(const char *view) {
    return driver_find(driver_find(NULL, view), "picture");
}

static cairo_rectangle_t box_of(ClewPicture *picture, guint32 subject) {
    cairo_rectangle_t box;
    await(clew_picture_locate(picture, subject, &box));
    return box;
}

static guint32 selected_in(ClewWindow *window) {
    return clew_document_get_selection(clew_window_get_document(window)).node;
}

static void test_zoom_pan_and_tooltip(void) {
    ClewWindow *window = open_run();
    ClewPicture *plot = picture_in("ClewCanvas");
    cairo_rectangle_t first = box_of(plot, 0);
    double apart = box_of(plot, 1).x - first.x;
    driver_point_at(plot, first.x + 2, first.y + 2, "mousemove_relative 2 2");
    driver_find_label("sent = 8\nrun/step[0]/proc[0]\non process 0");
    driver_click_at(plot, first.x + 4, first.y + 4, 4);
    await(box_of(plot, 1).x - box_of(plot, 0).x > apart * 1.1);
    cairo_rectangle_t zoomed = box_of(plot, 1);
    driver_point_at(plot, 200, 100, "mousedown 1");
    driver_point_at(plot, 180, 100, "mouseup 1");
    await(box_of(plot, 1).x < zoomed.x - 10);
    g_assert_cmpuint(selected_in(window), ==, 0);
    driver_close(window);
}

static void store_text(GObject *clipboard, GAsyncResult *result, gpointer text) {
    *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

static void test_copy_group_and_hide(void) {
    ClewWindow *window = open_run();
    g_autofree char *copied = NULL;
    driver_click(driver_find_cell(window, 1, "total"));
    driver_press("ctrl+c");
    gdk_clipboard_read_text_async(gtk_widget_get_clipboard(GTK_WIDGET(window)), NULL, store_text,
                                  &copied);
    await(copied);
    assert_contains(copied, "step[0]\t");
    assert_contains(copied, "\t56");

    driver_click_at(driver_find_label("sent"), 5, 5, GDK_BUTTON_SECONDARY);
    driver_choose("Group by sent");
    assert_contains(driver_last_statement(window), "create partition by_sent wrt sent");
    driver_find_label("Ungroup");
    driver_click_at(driver_find_label("total"), 5, 5, GDK_BUTTON_SECONDARY);
    driver_choose("Hide Column");
    await(!driver_find_cell(window, 1, "total"));
    driver_close(window);
}

static void test_cursor_assertion_and_recall(void) {
    ClewWindow *window = open_run();
    driver_click_at(driver_find_cell(window, 1, "total"), 9, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Assert total Is Never 0");
    g_assert_cmpstr(driver_last_statement(window), ==, "with run foreach step assert total");
    driver_click(driver_find(window, "node_button"));
    driver_choose("Cursors");
    driver_choose("Right Cursor After");
    g_assert_cmpstr(driver_last_statement(window), ==, "cursor right after map(run, step[0])");
    driver_click(driver_find_cell(window, 1, "total"));
    driver_press("ctrl+l");
    driver_type("print 6");
    driver_press("Return");
    driver_settle(window);
    driver_press("Up");
    driver_type("7");
    driver_press("Return");
    g_assert_cmpstr(driver_last_statement(window), ==, "print 67");
    driver_close(window);
}

static void test_timeline_partner_and_matrix(void) {
    enum { FIRST_WRITE = 0, ITS_READ = 3, PENDING_READ = 6 };
    ClewWindow *window = open_run();
    const ClewTree *tree = clew_document_get_table(clew_window_get_document(window))->tree;
    driver_choose("Timeline");
    driver_choose("Real Time");
    ClewPicture *timeline = picture_in("ClewTimelineView");
    await(clew_picture_is_current(timeline) &&
          ((const ClewTimeline *)clew_picture_get_scene(timeline))->in_seconds);
    cairo_rectangle_t write = box_of(timeline, FIRST_WRITE);
    g_assert_cmpfloat(box_of(timeline, PENDING_READ).x, >, box_of(timeline, ITS_READ).x);
    driver_click_at(timeline, write.x + write.width / 2, write.y + write.height / 2,
                    GDK_BUTTON_PRIMARY);
    driver_choose("Partner");
    await(selected_in(window) == clew_tree_leaf_of(tree, ITS_READ));

    driver_choose("Matrix");
    gtk_drop_down_set_selected(driver_find(window, "measure"), 2);
    box_of(picture_in("ClewMatrixView"), 0 * 3 + 1);
    driver_close(window);
}

static void test_step_through_siblings(void) {
    ClewWindow *window = open_run();
    ClewDocument *document = clew_window_get_document(window);
    guint32 second = clew_tree_right(clew_document_get_table(document)->tree, 2);
    driver_choose("Tree");
    clew_document_select(document, 2, 0);
    driver_click(driver_find(window, "next_sibling"));
    await(selected_in(window) == second && second != 2);
    driver_click(driver_find(window, "previous_sibling"));
    await(selected_in(window) == 2);
    driver_close(window);
}

/* Left alone, this statement would take hours. */
static void test_cancel(void) {
    g_autoptr(GString) table = g_string_new("pid,type\n");
    for (int i = 0; i < 20000; i++)
        g_string_append(table, "0,U\n");
    test_write_file("long.csv", table->str);
    test_write_file("all.ari", "match all = REMAINDER");
    ClewWindow *window = driver_open("long.csv", "all.ari");
    clew_document_run(clew_window_get_document(window),
                      "print sum(map(leaf, sum(map(sibling, count(sibling)))))", NULL, NULL);
    driver_find_label("Computing");
    driver_choose("Cancel");
    g_assert_cmpstr(driver_last_statement(window), ==, "match all = REMAINDER");
    driver_close(window);
}

static void test_drop(void) {
    ClewWindow *window = driver_open(NULL, NULL);
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(window));
    g_auto(GValue) file = G_VALUE_INIT;
    gboolean accepted = FALSE;
    g_value_take_object(g_value_init(&file, G_TYPE_FILE), g_file_new_for_path("run.csv"));
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_DROP_TARGET(controller))
            g_signal_emit_by_name(controller, "drop", &file, 0.0, 0.0, &accepted);
    }
    g_assert_true(accepted);
    driver_find_label("Match All Events");
    driver_close(window);
}

static void name_in_chooser(const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    driver_click(driver_find(NULL, "GtkFileChooserEntry"));
    gtk_editable_set_text(driver_find(NULL, "GtkFileChooserEntry"), path);
    driver_press("Return");
    await(g_file_test(name, G_FILE_TEST_EXISTS));
}

static void test_save_as_and_export(void) {
    ClewWindow *window = open_run();
    driver_click(driver_find(window, "style_button"));
    driver_choose("Export as PDF…");
    name_in_chooser("plot.pdf");
    g_autofree char *picture = test_read_file("plot.pdf");
    g_assert_true(g_str_has_prefix(picture, "%PDF"));
    driver_click(driver_find_cell(window, 1, "total"));
    driver_press("ctrl+shift+s");
    name_in_chooser("kept.ari");
    g_autofree char *script = test_read_file("kept.ari");
    assert_contains(script, "with run show sent(proc) wrt proc");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    test_write_file("run.csv", "pid,type,peer,bytes,time,duration,wait,pending\n"
                               "0,W,1,8,1,1,0,\n0,R,2,32,3,1,0,\n1,W,2,16,0,0,0,\n1,R,0,8,0,2,1,\n"
                               "2,W,0,32,2,1,0,\n2,R,1,16,4,1,0,\n2,R,0,,9,,,1\n");
    test_write_file("run.ari", "pch step = W R onall PROCS; match run = step\n"
                               "with run foreach proc compute sent = bytes(W)\n"
                               "with run foreach step compute total = sum(sent(proc))\n"
                               "with run show sent(proc) wrt proc\n");
    g_test_add_func("/window/controls/zoom-pan-tooltip", test_zoom_pan_and_tooltip);
    g_test_add_func("/window/controls/copy-group-hide", test_copy_group_and_hide);
    g_test_add_func("/window/controls/cursor-assertion-recall", test_cursor_assertion_and_recall);
    g_test_add_func("/window/controls/timeline-partner-matrix", test_timeline_partner_and_matrix);
    g_test_add_func("/window/controls/siblings", test_step_through_siblings);
    g_test_add_func("/window/controls/cancel", test_cancel);
    g_test_add_func("/window/controls/drop", test_drop);
    g_test_add_func("/window/controls/save-as-export", test_save_as_and_export);
    return driver_run();
}
