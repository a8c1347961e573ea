/* What the window says of a run before the user has written anything. */
#include "driver.h"
#include "panes/finding-list.h"
#include "pictures/canvas.h"
#include "timeline/timeline.h"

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

/* Rank 0 takes a message from each of the others, with wildcards, in this order. */
static void write_race(const char *path, int first, int second) {
    g_autofree char *table =
        g_strdup_printf("pid,type,peer,wildcard,site\n0,R,%d,1,race.c:3\n0,R,%d,1,race.c:3\n"
                        "1,W,0,,race.c:5\n2,W,0,,race.c:5\n",
                        first, second);
    test_write_file(path, table);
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
    driver_choose("Details");
    driver_find_label("Pending Read on rank 0");
    driver_choose("Source");
    driver_choose("Timeline");
    assert_pointed_out(FIRST_PENDING);
    await(driver_shows_text(driver_find(window, "source"), "receive();"));
    driver_assert_all_named(window);

    driver_choose("Unread Message");
    await(selected_event(window) == UNREAD);
    assert_pointed_out(UNREAD);
    driver_close(window);
}

static void test_suppressions(void) {
    g_autofree char *trace = test_source_path("tests/releases/0.2.0/hung.clewz");
    test_write_file("cut.supp", "{\n  cut\n");
    test_write_file("known.supp", "{\n  known\n  Clew:unread-message\n  fun:MPI_Isend\n}\n");
    ClewWindow *window = driver_open(trace, NULL);
    GtkWidget *view = driver_find(window, "ClewFindingsView");
    driver_choose("Silence…");
    driver_answer_chooser("cut.supp");
    driver_find_part(view, "cut.supp:");
    driver_find_part(view, "Unread Message");
    driver_choose("Silence…");
    driver_answer_chooser("known.supp");
    driver_find_part(view, "Known findings silenced: 1");
    driver_find_part(view, "Deadlock");
    g_assert_cmpuint(clew_finding_list_count(driver_find(view, "faults")), ==, 1);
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

static void test_compare_options(void) {
    write_race("first.csv", 1, 2);
    write_race("second.csv", 2, 1);
    ClewWindow *window = driver_open("second.csv", NULL);
    driver_click(driver_find_part(driver_find(window, "side_switcher"), "Findings"));
    compare_with("first.csv");
    driver_find_label("This run does what the good one does.");
    driver_choose("Compare");
    driver_choose("Order of Wildcard Receives");
    driver_find_label("First Departure");
    driver_press("Escape");
    driver_choose("Compare");
    driver_choose("Timing");
    driver_find_part(driver_find(window, "AdwToastWidget"), "has no times to compare");
    driver_press("Escape");
    driver_close(window);
}

/* Rank 0 sends three messages to rank 1, and then the time. The second may hold NaN. */
static void write_data(const char *path, int time, int n_nans) {
    const int digests[] = {1, 2 + n_nans, 5, time};
    g_autoptr(GString) table = g_string_new("pid,type,peer,site,clew:digest,clew:nans\n");
    for (int pid = 0; pid < 2; pid++)
        for (int i = 0; i < 4; i++)
            g_string_append_printf(table, "%d,%c,%d,a.c:%d,%d,%d\n", pid, "WR"[pid], 1 - pid,
                                   10 * pid + (i == 3), digests[i], i == 1 ? n_nans : 0);
    test_write_file(path, table->str);
}

/* The second message, and no other. */
static gboolean colours_wrong_data(ClewColourBy by) {
    const ClewTimeline *timeline = clew_picture_get_scene(driver_picture("ClewTimelineView"));
    const ClewIdSet *rows =
        timeline && timeline->colour_by == by ? timeline->indexes.colouring->wrong_rows : NULL;
    return rows && rows->count == 2 && clew_id_set_has(rows, 1) && clew_id_set_has(rows, 5);
}

static void test_compare_data(void) {
    write_data("first.csv", 100, 0);
    write_data("second.csv", 200, 0);
    write_data("wrong.csv", 300, 1);
    ClewWindow *window = driver_open("wrong.csv", NULL);
    driver_click(driver_find_part(driver_find(window, "side_switcher"), "Findings"));
    compare_with("first.csv");
    driver_find_label("First Difference");
    driver_choose("Compare");
    driver_choose("Add Another Good Run…");
    driver_answer_chooser("second.csv");
    driver_find_label("Compared with first.csv and second.csv");
    driver_find_label("First Departure");
    await(selected_event(window) == 1 && colours_wrong_data(CLEW_COLOUR_BY_DIFFERENCE));
    driver_close(window);

    window = driver_open("wrong.csv", NULL);
    driver_click(driver_find_part(driver_find(window, "side_switcher"), "Findings"));
    driver_click(driver_find_part(driver_find(window, "ClewFindingsView"), "Not a Number"));
    await(colours_wrong_data(CLEW_COLOUR_BY_NAN));
    driver_close(window);
}

static void write_barriers(const char *path, int n_rounds) {
    g_autoptr(GString) table = g_string_new("pid,type,name\n");
    for (int i = 0; i < n_rounds; i++)
        g_string_append(table, "0,C,barrier\n1,C,barrier\n");
    test_write_file(path, table->str);
}

static void test_compare_loop_counts(void) {
    write_barriers("long.csv", 20);
    write_barriers("short.csv", 7);
    ClewWindow *window = driver_open("short.csv", NULL);
    driver_click(driver_find_part(driver_find(window, "side_switcher"), "Findings"));
    compare_with("long.csv");
    driver_find_label("This run does what the good one does.");
    driver_choose("Compare");
    driver_choose("Loop Counts");
    driver_find_label("First Departure");
    driver_press("Escape");
    driver_click(driver_find_label("First Departure"));
    driver_find_part(driver_find(window, "ClewFindingsView"), "20 iterations");
    driver_close(window);
}

static void click_stop(GtkWidget *window) {
    g_signal_emit_by_name(driver_find_hidden(window, "stop_button"), "clicked");
}

/* The checks of so small a run would be over before a pointer could reach the button. */
static void test_stop_and_resume(void) {
    test_write_file("unread.csv", "pid,type,peer\n0,W,1\n1,U,\n");
    ClewWindow *window = driver_open(NULL, NULL);
    g_signal_connect_swapped(clew_window_get_document(window), "opened", G_CALLBACK(click_stop),
                             window);
    clew_window_open(window, "unread.csv", NULL);
    driver_settle(window);
    driver_choose("Sheet");
    driver_choose("Findings");
    driver_find_label("The checks were stopped");
    g_assert_false(gtk_widget_get_visible(driver_find_hidden(window, "faults")));
    driver_choose("Resume Checks");
    driver_find_label("Unread Message");
    driver_settle(window);
    g_assert_false(gtk_widget_get_visible(driver_find_hidden(window, "stop_button")));
    g_assert_false(gtk_widget_get_visible(driver_find_hidden(window, "resume_button")));
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_ring("good.csv", FALSE);
    write_ring("bad.csv", TRUE);
    g_test_add_func("/window/findings/deadlock", test_deadlock);
    g_test_add_func("/window/findings/suppressions", test_suppressions);
    g_test_add_func("/window/findings/inferred-model", test_inferred_model);
    g_test_add_func("/window/findings/exception", test_exception);
    g_test_add_func("/window/findings/compare", test_compare);
    g_test_add_func("/window/findings/compare-options", test_compare_options);
    g_test_add_func("/window/findings/compare-data", test_compare_data);
    g_test_add_func("/window/findings/compare-loop-counts", test_compare_loop_counts);
    g_test_add_func("/window/findings/stop-and-resume", test_stop_and_resume);
    return driver_run();
}
