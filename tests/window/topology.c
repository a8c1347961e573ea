/* The Topology view. */
#include "driver.h"
#include "pictures/topology-view.h"
#include "plot/machine-map.h"
#include "widgets/picture.h"

/* Six ranks on three nodes of two. The last node is slow to reach, and rank 0 writes to all. */
static void write_trace(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,bytes,time,duration\n");
    for (int a = 0, time = 0; a < 6; a++) {
        for (int b = a + 1; b < 6; b++, time++) {
            int microseconds = a / 2 == b / 2 ? 1 : 10 + 20 * (b / 2 == 2);
            g_string_append_printf(table, "%d,W,%d,8,%d,0\n%d,R,%d,8,%d,%de-6\n", a, b, time, b, a,
                                   time, microseconds);
        }
    }
    test_write_file("machine.csv", table->str);
    test_write_file("all.ari", "match all = REMAINDER");
}

static const ClewMachineMap *map_in(ClewPicture *picture) {
    return clew_picture_get_scene(picture);
}

static void test_run_of_a_trace(void) {
    ClewWindow *window = driver_open("machine.csv", "all.ari");
    driver_choose("Topology");
    ClewTopologyView *view = driver_find(window, "ClewTopologyView");
    ClewPicture *picture = driver_find(view, "ClewPicture");
    await(map_in(picture) && map_in(picture)->layout->is_final);
    g_assert_cmpuint(map_in(picture)->layout->topology->n_nodes, ==, 3);
    assert_contains(gtk_label_get_text(driver_find(view, "findings")),
                    "Slow node: node 2, with ranks {4,5}");

    clew_document_select(clew_pane_document(view), 2, 0);
    await(map_in(picture)->tree && map_in(picture)->node == 2);

    double x = map_in(picture)->layout->start[0].x;
    driver_click(driver_find(view, "again"));
    await(map_in(picture)->layout->start[0].x != x);

    test_write_file("bad.csv", "0,1\n1,<b>\n");
    clew_topology_view_open(view, "bad.csv");
    assert_contains(adw_status_page_get_description(driver_find(view, "problem")),
                    "bad.csv:2: value 2 is &apos;&lt;b&gt;");
    clew_topology_view_open(view, "machine.csv");
    driver_close(window);
}

static void test_trace_without_times(void) {
    test_write_file("untimed.csv", "pid,type,peer\n0,W,1\n1,R,0\n");
    ClewWindow *window = driver_open("untimed.csv", "all.ari");
    driver_choose("Topology");
    driver_find_part(window, "short messages that found their receiver waiting");
    driver_find_label("Measure the Machine…");
    driver_close(window);
}

static void test_matrix_without_a_trace(void) {
    ClewWindow *window = driver_open(NULL, NULL);

    test_write_file("matrix.csv", "0,3,4\n3,0,5\n4,5,0\n");
    g_assert_true(gtk_widget_activate_action(GTK_WIDGET(window), "win.open", NULL));
    driver_answer_chooser("matrix.csv");
    ClewPicture *picture = driver_find(driver_find(NULL, "ClewTopologyView"), "ClewPicture");
    await(map_in(picture) && map_in(picture)->layout->is_final);
    g_assert_true(gtk_widget_get_root(GTK_WIDGET(picture)) != GTK_ROOT(window));
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_trace();
    g_test_add_func("/window/topology/trace", test_run_of_a_trace);
    g_test_add_func("/window/topology/no-times", test_trace_without_times);
    g_test_add_func("/window/topology/matrix", test_matrix_without_a_trace);
    return driver_run();
}
