/* From a drag over one step of a recorded run to a model, by the pointer; and searching. */
#include "driver.h"
#include "pictures/canvas.h"
#include "plot/wording.h"

/* Of stepper.c. A rank's second step starts after the first shift, a step and a sum. */
enum { RANKS = 3, STEPS = 5, ODD_RANK = 1, ODD_STEP = 2, ODD_BYTES = 17 * 8 };
enum { STEP_EVENTS = 4, SECOND_STEP = 2 + STEP_EVENTS + 1, SECOND_SEND = 2 };

static void record(void) {
    g_autofree char *program = test_build_path("tests/window/mpich-stepper");
    g_auto(TestResult) result = test_clew("record", "-o", "run.clew", "--yield", "--timeout", "120",
                                          "--", "mpiexec.mpich", "-n", "3", program);
    g_assert_cmpint(result.status, ==, 0);
}

static const ClewHistory *history_of(ClewWindow *window) {
    return clew_document_get_snapshot(clew_window_get_document(window))->state->history;
}

static const ClewMatch *match_of(ClewWindow *window) {
    driver_settle(window);
    return clew_document_get_table(clew_window_get_document(window))->match;
}

static const ClewIdSet *named(ClewWindow *window, const char *name) {
    return clew_tree_named(match_of(window)->tree, clew_intern(name));
}

/* In the pause before the first rank gets to that event of its own. */
static double time_before(const ClewHistory *history, guint32 position) {
    double time = INFINITY;
    for (guint32 rank = 0; rank < RANKS; rank++)
        time = fmin(time, clew_row_time(history, history->first[rank] + position, TRUE));
    return time - 0.02;
}

static ClewWindow *make_pattern(void) {
    ClewWindow *window = driver_open_as_is("run.clew", NULL);
    driver_choose("Timeline");
    driver_drag_range(window, time_before(history_of(window), SECOND_STEP),
                      time_before(history_of(window), SECOND_STEP + STEP_EVENTS), 0, RANKS - 1);
    driver_choose("Make Pattern");
    driver_find_label("The run has “pattern” 5 times");
    g_assert_cmpstr(driver_page(window), ==, "sheet");
    return window;
}

static void open_menu(ClewWindow *window, const char *name, guint32 index, const char *submenu) {
    guint32 node = clew_id_set_nth(named(window, name), index);
    await(driver_find_cell(window, node, ""));
    driver_click_at(driver_find_cell(window, node, ""), 110, 9, GDK_BUTTON_SECONDARY);
    driver_choose(submenu);
}

static void test_down_to_one_message(void) {
    ClewWindow *window = make_pattern();
    ClewDocument *document = clew_window_get_document(window);
    g_assert_cmpuint(clew_document_get_selection(document).node, ==,
                     clew_id_set_nth(named(window, "pattern"), 1));
    open_menu(window, "pattern", 1, "Plot");
    driver_choose("Bytes");
    driver_settle(window);
    driver_click_subject("ClewCanvas", ODD_STEP);
    driver_settle(window);
    driver_click_subject("ClewCanvas", ODD_RANK);
    driver_settle(window);
    g_autofree char *heading =
        clew_plot_heading(clew_canvas_get_figure(driver_find(window, "ClewCanvas"))->plot);
    g_assert_cmpstr(heading, ==, "Bytes of each event in pattern[2] › rank 1");
    driver_click_subject("ClewCanvas", SECOND_SEND);
    await(clew_document_get_event(document) != CLEW_NONE);
    ClewEvent message = clew_document_get_event(document);
    g_assert_cmpint(clew_history_type(history_of(window), message), ==, CLEW_WRITE);
    g_assert_cmpint(clew_history_integer(history_of(window), CLEW_FIELD_BYTES, message), ==,
                    ODD_BYTES);
    driver_close(window);
}

static void test_refine(void) {
    ClewWindow *window = make_pattern();
    open_menu(window, "pattern", 0, "Refine");
    driver_choose("Name It…");
    driver_find_label("Name It");
    driver_type("bytes");
    driver_find_label("“bytes” already means something else.");
    driver_press("ctrl+a");
    driver_type("halo");
    driver_choose("Name");
    await(named(window, "halo")->count == STEPS);

    open_menu(window, "skipped", 1, "Refine");
    driver_choose("Ignore Events Like These");
    await(named(window, "C")->count == 0);
    g_assert_cmpstr(clew_quark_text(clew_tree_name(match_of(window)->tree, 0)), ==, "repeats");

    open_menu(window, "halo", 0, "Refine");
    driver_choose("Split into Its Rounds");
    await(named(window, "halo_round")->count == 2 * STEPS);
    open_menu(window, "halo", 0, "Refine");
    driver_choose("Assert Order");
    driver_choose("The Parts of halo Are Parallel");
    await(match_of(window)->status == CLEW_MATCH_PARALLELS_FAILURE);
    driver_click(driver_find(window, "undo_button"));
    await(match_of(window)->status == CLEW_MATCH_SUCCEEDED);

    open_menu(window, "halo", 0, "Refine");
    driver_choose("Repeat halo");
    await(named(window, "halo_loop")->count == 1);
    g_assert_nonnull(clew_table_find(clew_document_get_table(clew_window_get_document(window)),
                                     clew_intern("total_bytes")));
    driver_close(window);
}

static void test_search(void) {
    ClewWindow *window = driver_open_as_is("run.clew", NULL);
    ClewDocument *document = clew_window_get_document(window);
    driver_press("ctrl+f");
    driver_type("ADD_up rank 2");
    driver_find_label("1 of 3 calls");
    g_assert_cmpstr(driver_page(window), ==, "timeline");
    driver_settle(window);
    driver_assert_all_named(window);
    driver_click(driver_find(window, "previous_find"));
    driver_find_label("3 of 3 calls");
    g_assert_cmpuint(clew_document_get_event(document), ==, history_of(window)->n_events - 1);
    driver_type("x");
    driver_find_label("No call found");
    driver_press("Escape");
    await(!clew_document_get_search(document));
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    record();
    g_test_add_func("/window/modelling/down-to-one-message", test_down_to_one_message);
    g_test_add_func("/window/modelling/refine", test_refine);
    g_test_add_func("/window/modelling/search", test_search);
    return driver_run();
}
