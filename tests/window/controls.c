/* The smaller controls of each view, one by one. */
#include "driver.h"
#include "pictures/canvas.h"
#include "spreadsheet/rows.h"
#include "timeline/timeline.h"
#include "view/unsaved.h"
#include "widgets/picture.h"

/* The run hangs, so the window opens on its findings. */
static ClewWindow *open_run(void) {
    ClewWindow *window = driver_open("run.csv", "run.ari");
    clew_document_select(clew_window_get_document(window), 0, 0);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "canvas");
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "sheet");
    driver_settle(window);
    return window;
}

static guint32 selected_in(ClewWindow *window) {
    return clew_document_get_selection(clew_window_get_document(window)).node;
}

static void test_zoom_pan_and_tooltip(void) {
    ClewWindow *window = open_run();
    ClewPicture *plot = driver_picture("ClewCanvas");
    cairo_rectangle_t first = driver_box_of(plot, 0);
    double apart = driver_box_of(plot, 1).x - first.x;
    driver_point_at(plot, first.x + 2, first.y + 2, "mousemove_relative 2 2");
    driver_find_label("sent: 8 B\nstep[0] › rank 0");
    driver_click_at(plot, first.x + 4, first.y + 4, 4);
    await(driver_box_of(plot, 1).x - driver_box_of(plot, 0).x > apart * 1.1);
    cairo_rectangle_t zoomed = driver_box_of(plot, 1);
    driver_point_at(plot, 200, 100, "mousedown 1");
    driver_point_at(plot, 180, 100, "mouseup 1");
    await(driver_box_of(plot, 1).x < zoomed.x - 10);
    g_assert_cmpuint(selected_in(window), ==, 0);
    driver_close(window);
}

static void test_copy_group_and_hide(void) {
    ClewWindow *window = open_run();

    driver_click(driver_find_cell(window, 1, "total"));
    g_autofree char *copied = driver_copy();
    assert_contains(copied, "step[0]\t");
    assert_contains(copied, "\t56");

    driver_click_at(driver_find_label("sent"), 5, 5, GDK_BUTTON_SECONDARY);
    driver_choose("Group by sent");
    assert_contains(driver_last_statement(window), "create partition by_sent wrt sent");
    driver_choose("Ungroup");
    driver_click_at(driver_find_label("total"), 5, 5, GDK_BUTTON_SECONDARY);
    driver_choose("Hide Column");
    await(!driver_find_cell(window, 1, "total"));
    driver_close(window);
}

static void test_cursor_assertion_and_recall(void) {
    ClewWindow *window = open_run();
    driver_click_at(driver_find_cell(window, 1, "total"), 9, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Assert");
    driver_choose("total Is Never 0");
    g_assert_cmpstr(driver_last_statement(window), ==, "with run foreach step assert total");
    driver_click(driver_find(window, "node_button"));
    driver_choose("Cursors");
    driver_choose("Right Cursor After");
    g_assert_cmpstr(driver_last_statement(window), ==, "cursor right after map(run, step[0])");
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
    ClewPicture *timeline = driver_picture("ClewTimelineView");
    await(clew_picture_is_current(timeline) &&
          ((const ClewTimeline *)clew_picture_get_scene(timeline))->clock.in_seconds);
    cairo_rectangle_t write = driver_box_of(timeline, FIRST_WRITE);
    g_assert_cmpfloat(driver_box_of(timeline, PENDING_READ).x, >,
                      driver_box_of(timeline, ITS_READ).x);
    driver_click_at(timeline, write.x + write.width / 2, write.y + write.height / 2,
                    GDK_BUTTON_PRIMARY);
    driver_choose("Partner");
    await(selected_in(window) == clew_tree_leaf_of(tree, ITS_READ));

    driver_choose("Matrix");
    gtk_drop_down_set_selected(driver_find(window, "measure"), 2);
    driver_box_of(driver_picture("ClewMatrixView"), 0 * 3 + 1);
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
    driver_assert_all_named(window);
    driver_choose("Cancel");
    g_assert_cmpstr(driver_last_statement(window), ==, "match all = REMAINDER");
    driver_close(window);
}

static void test_copy_several_rows(void) {
    enum { FIRST_PROC = 2, SECOND_PROC = 5, THIRD_PROC = 8 };
    ClewWindow *window = open_run();
    driver_click(driver_find_cell(window, FIRST_PROC, "sent"));
    driver_point_at(driver_find_cell(window, THIRD_PROC, "sent"), 9, 9,
                    "keydown shift click 1 keyup shift");
    driver_point_at(driver_find_cell(window, SECOND_PROC, "sent"), 9, 9,
                    "keydown ctrl click 1 keyup ctrl");
    g_autofree char *copied = driver_copy();
    g_assert_cmpstr(copied, ==, "node\tsent\ttotal\nrank 0\t8\t\nrank 2\t32\t\n");
    g_assert_cmpuint(selected_in(window), ==, FIRST_PROC);
    driver_close(window);
}

static void test_pending_call(void) {
    enum { PENDING_READ = 6 };
    ClewWindow *window = open_run();
    driver_choose("Timeline");
    driver_click_subject("ClewTimelineView", PENDING_READ);
    driver_choose("Details");
    driver_find_label("Pending Read on rank 2");
    driver_find_label("9 s");

    driver_close(window);
}

static void test_menu_from_the_keyboard(void) {
    ClewWindow *window = open_run();
    driver_point_at(window, 1, 1, "key alt+3");
    await(clew_picture_is_current(driver_picture("ClewTimelineView")));
    driver_press("Right");
    driver_press("shift+F10");
    driver_choose("Break After");
    g_assert_cmpstr(driver_last_statement(window), ==, "break after map(run, W[0])");
    driver_close(window);
}

static const char *front_title(ClewCanvas *canvas) {
    return clew_canvas_get_figure(canvas) ? clew_canvas_get_figure(canvas)->plot->title : "";
}

static void test_several_plots(void) {
    ClewWindow *window = open_run();
    ClewCanvas *canvas = driver_find(window, "ClewCanvas");
    GtkWidget *first = GTK_WIDGET(driver_picture("ClewCanvas"));
    driver_click_at(driver_find_cell(window, 1, "total"), 9, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Plot total");
    await(g_str_equal(front_title(canvas), "total(step) wrt step"));
    GtkWidget *second = GTK_WIDGET(driver_picture("ClewCanvas"));
    g_assert_false(gtk_widget_get_mapped(first));
    driver_click(driver_find(canvas, "tile_button"));
    await(gtk_widget_get_mapped(first) && gtk_widget_get_mapped(second));
    driver_click(driver_find(canvas, "close_plot"));
    g_assert_cmpstr(front_title(canvas), ==, "sent(proc) wrt proc");
    g_assert_false(gtk_widget_get_mapped(second));
    driver_click(driver_find(canvas, "close_plot"));
    g_assert_cmpstr(front_title(canvas), ==, "");
    driver_press("ctrl+z");
    await(g_str_equal(front_title(canvas), "sent(proc) wrt proc"));
    driver_press("ctrl+z");
    await(g_str_equal(front_title(canvas), "total(step) wrt step"));
    assert_contains(driver_last_statement(window), "show total(step)");
    driver_press("ctrl+shift+z");
    driver_press("ctrl+shift+z");
    await(!*front_title(canvas));
    clew_document_run(clew_window_get_document(window), "with run foreach proc compute sent = 1",
                      NULL, NULL);
    driver_settle(window);
    g_assert_cmpstr(front_title(canvas), ==, "");
    driver_choose("Reopen Closed Plots");
    await(*front_title(canvas));
    driver_click(driver_find_part(driver_find(canvas, "handles"), "sent"));
    g_assert_cmpstr(front_title(canvas), ==, "sent(proc) wrt proc");
    driver_close(window);
}

/* These rows are too many to be listed on the main thread. */
static void test_many_rows(void) {
    enum { EVENTS = 30000, FIRST_LEAF = 3, ODD = 12345 };
    g_autoptr(GString) table = g_string_new("pid,type,weight\n");
    for (int i = 0; i < EVENTS; i++)
        g_string_append_printf(table, "0,U,%d\n", i == ODD ? -1 : i % 2);
    test_write_file("many.csv", table->str);
    test_write_file("many.ari", "match all = REMAINDER");
    ClewWindow *window = driver_open("many.csv", "many.ari");
    ClewRows *rows = CLEW_ROWS(gtk_column_view_get_model(driver_find(window, "GtkColumnView")));
    clew_document_select(clew_window_get_document(window), FIRST_LEAF + EVENTS - 1, 0);
    await(driver_find_cell(window, FIRST_LEAF + EVENTS - 1, ""));
    driver_choose("Timeline");
    driver_click(driver_find(window, "find_button"));
    g_assert_cmpfloat(clew_picture_get_zoom(driver_picture("ClewTimelineView")).x.start, >, 0.9);
    driver_choose("Sheet");
    driver_choose("weight");
    await(clew_rows_get(rows, FIRST_LEAF) == FIRST_LEAF + ODD);
    driver_click_at(driver_find_label("weight"), 5, 5, GDK_BUTTON_SECONDARY);
    driver_choose("Group by weight");
    await(g_list_model_get_n_items(G_LIST_MODEL(rows)) == 4);
    clew_document_select(clew_window_get_document(window), FIRST_LEAF + ODD, 0);
    await(clew_rows_get_selected(rows) == 2);
    driver_choose("Ungroup");
    driver_click(driver_find(window, "filter"));
    driver_type("weight < 0");
    await(g_list_model_get_n_items(G_LIST_MODEL(rows)) == FIRST_LEAF + 1);
    driver_close(window);
}

static void test_accessible_names(void) {
    static const char *const pages[] = {"sheet",    "diagram", "timeline", "matrix",
                                        "topology", "canvas",  "findings"};
    ClewWindow *window = driver_open(NULL, NULL);
    driver_assert_all_named(window);
    driver_choose("Record…");
    GtkWindow *recorder = driver_find(NULL, "ClewRecorder");
    driver_assert_all_named(recorder);
    gtk_window_destroy(recorder);
    clew_window_open(window, "run.csv", "run.ari");
    for (guint i = 0; i < G_N_ELEMENTS(pages); i++) {
        gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", pages[i]);
        driver_settle(window);
        driver_assert_all_named(window);
    }
    driver_close(window);
}

static void test_half_a_screen(void) {
    enum { WIDTH = 960, HEIGHT = 540 };
    ClewWindow *window = open_run();
    gtk_window_set_default_size(GTK_WINDOW(window), WIDTH, HEIGHT);
    await(gtk_widget_get_width(GTK_WIDGET(window)) <= WIDTH);
    clew_document_run(clew_window_get_document(window),
                      "with run foreach step compute a_name_that_takes_room = 1\n"
                      "with run foreach step compute another_that_takes_room = 2\n",
                      NULL, NULL);
    clew_document_run(clew_window_get_document(window), "with run foreach step compute latest = 3",
                      NULL, NULL);
    driver_settle(window);
    GtkWidget *sheet = driver_find(window, "GtkColumnView");
    graphene_rect_t header;
    g_assert_true(gtk_widget_compute_bounds(driver_find_label("latest"), sheet, &header));
    g_assert_cmpfloat(header.origin.x + header.size.width, <=, gtk_widget_get_width(sheet));
    driver_click(driver_find(window, "page_menu"));
    driver_choose("Timeline");
    driver_picture("ClewTimelineView");
    driver_close(window);
}

static gboolean has_unsaved_work(void) {
    g_autofree char *script = clew_unsaved_read("run.csv");
    return script != NULL;
}

/* The main loop does not turn, so the window closes before it has heard that the statement ran. */
static void test_close_during_work(void) {
    ClewWindow *window = open_run();
    ClewDocument *document = clew_window_get_document(window);
    g_object_add_weak_pointer(G_OBJECT(document), (gpointer *)&document);
    clew_document_run(document, "print 1", NULL, NULL);
    for (gint64 start = g_get_monotonic_time(); !has_unsaved_work(); g_thread_yield())
        g_assert_cmpint(g_get_monotonic_time() - start, <, G_TIME_SPAN_MINUTE);
    driver_close(window);
    await(document == NULL);
    g_assert_false(has_unsaved_work());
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
    g_test_add_func("/window/controls/copy-several-rows", test_copy_several_rows);
    g_test_add_func("/window/controls/pending-call", test_pending_call);
    g_test_add_func("/window/controls/menu-from-the-keyboard", test_menu_from_the_keyboard);
    g_test_add_func("/window/controls/several-plots", test_several_plots);
    g_test_add_func("/window/controls/many-rows", test_many_rows);
    g_test_add_func("/window/controls/accessible-names", test_accessible_names);
    g_test_add_func("/window/controls/half-a-screen", test_half_a_screen);
    g_test_add_func("/window/controls/close-during-work", test_close_during_work);
    return driver_run();
}
