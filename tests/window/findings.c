/* What the window says of a run before the user has written anything. */
#include "driver.h"
#include "pictures/canvas.h"
#include "view/timeline.h"

enum {
    RANKS = 8,
    STEPS = 12,
    ODD_RANK = 5,
    ODD_STEP = 7,
    ODD_EVENT = 2 * (ODD_RANK * STEPS + ODD_STEP)
};

/* If it is faulty, one message is shorter than all the others. */
static void write_ring(const char *path, gboolean is_faulty) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,tag,bytes,time,duration,wait,site\n");
    for (int pid = 0; pid < RANKS; pid++) {
        for (int step = 0; step < STEPS; step++) {
            int left = (pid + RANKS - 1) % RANKS;
            gboolean is_odd = is_faulty && step == ODD_STEP;
            g_string_append_printf(
                table, "%d,W,%d,1,%d,%d,0,0,<i>ring.c:4\n%d,R,%d,1,%d,%d,0.5,0.%d,<i>ring.c:5\n",
                pid, (pid + 1) % RANKS, is_odd && pid == ODD_RANK ? 8 : 64, step, pid, left,
                is_odd && left == ODD_RANK ? 8 : 64, step, pid % 3);
        }
    }
    test_write_file(path, table->str);
}

static ClewEvent selected_event(ClewWindow *window) {
    return clew_document_get_event(clew_window_get_document(window));
}

static void assert_pointed_out(ClewEvent row) {
    ClewPicture *picture = driver_picture("ClewTimelineView");
    driver_box_of(picture, row);
    g_assert_true(clew_ids_contain(
        ((const ClewTimeline *)clew_picture_get_scene(picture))->pointed_out, row));
}

static void test_deadlock(void) {
    enum { FIRST_PENDING = 3, UNREAD = 2 };
    test_write_file("hung.csv", "pid,type,peer,tag,pending,site\n0,U,,,,\n0,R,1,1,1,hung.c:2\n1,U,,"
                                ",,\n1,R,0,1,1,hung.c:2\n2,W,3,9,,hung.c:3\n");
    test_write_file("hung.c", "start();\nreceive();\nsend();\n");
    ClewWindow *window = driver_open("hung.csv", NULL);
    driver_find_part(driver_find(window, "ClewFindingsView"), "wait for each other");
    driver_find_label("Pending Read on process 0");
    assert_pointed_out(FIRST_PENDING);
    await(driver_shows_text(driver_find(window, "source"), "receive();"));
    driver_assert_all_named(window);

    driver_choose("Unread Message");
    await(selected_event(window) == UNREAD);
    assert_pointed_out(UNREAD);
    driver_close(window);
}

static void test_inferred_model(void) {
    ClewWindow *window = driver_open("good.csv", NULL);
    ClewDocument *document = clew_window_get_document(window);
    driver_find_part(window, "found no exception");
    const ClewTable *table = clew_document_get_table(document);
    g_assert_cmpuint(clew_tree_count_leaves(table->tree, 0), ==, 2 * RANKS * STEPS);
    g_assert_nonnull(driver_find_cell(window, 0, "total_bytes"));
    g_assert_nonnull(driver_find_cell(window, 0, "total_wait"));
    g_assert_nonnull(clew_canvas_get_figure(driver_find(window, "ClewCanvas")));
    g_assert_false(clew_document_is_modified(document));
    GtkWidget *replay_tab = gtk_widget_get_last_child(driver_find(window, "side_switcher"));
    g_assert_false(gtk_widget_get_visible(replay_tab));
    clew_document_run(document, "match own = REMAINDER", NULL, NULL);
    driver_settle(window);
    g_assert_cmpuint(clew_tree_count_leaves(clew_document_get_table(document)->tree, 0), ==,
                     2 * RANKS * STEPS);
    driver_close(window);
}

static void test_exception(void) {
    test_write_file("all.ari", "match all = REMAINDER");
    ClewWindow *window = driver_open("bad.csv", "all.ari");
    driver_click(driver_find(window, "menu_button"));
    driver_choose("Infer a Model");
    driver_find_part(window, "An exception to the inferred model");
    driver_choose("Show Why");
    await(selected_event(window) == ODD_EVENT);
    driver_find_part(driver_find(window, "exceptions"), "<i>ring.c:4");
    assert_pointed_out(ODD_EVENT);
    driver_close(window);
}

static void compare_with(const char *path) {
    driver_choose("Compare");
    driver_choose("With a Good Trace File…");
    driver_answer_chooser(path);
}

static void test_compare(void) {
    ClewWindow *window = driver_open("bad.csv", NULL);
    driver_click(driver_find_part(driver_find(window, "side_switcher"), "Findings"));
    compare_with("good.csv");
    driver_find_label("Compared with good.csv");
    await(selected_event(window) == ODD_EVENT);
    driver_click(driver_find_part(driver_find(window, "departures"), "Consequence"));
    await(selected_event(window) == ODD_EVENT + 2 * STEPS + 1);
    driver_choose("First Departure");
    await(selected_event(window) == ODD_EVENT);

    compare_with("bad.csv");
    driver_find_label("This run does what the good one does.");
    test_write_file("notes.txt", "no trace");
    compare_with("notes.txt");
    driver_find_part(driver_find(window, "AdwToastWidget"), "notes.txt");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_ring("good.csv", FALSE);
    write_ring("bad.csv", TRUE);
    g_test_add_func("/window/findings/deadlock", test_deadlock);
    g_test_add_func("/window/findings/inferred-model", test_inferred_model);
    g_test_add_func("/window/findings/exception", test_exception);
    g_test_add_func("/window/findings/compare", test_compare);
    return driver_run();
}
