/* Trees that come with a trace, and have no events. */
#include "driver.h"
#include "pictures/canvas.h"
#include "view/diagram.h"

enum { RANKS = 3, STEPS = 4, SLOW_RANK = 1, SLOW_STEP = 2 };

static void write_profile(void) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "{\"schema_version\": 2, \"n_mpi_ranks\": %d, \"total_frames\": %d, "
                    "\"frame_metric_names\": [\"step\", \"wall_step\"], \"region_paths\": "
                    "[\"<b>solve\"], \"ranks\": [",
                    RANKS, RANKS * STEPS);
    for (int rank = 0; rank < RANKS; rank++) {
        g_string_append_printf(text, "%s{\"mpi_rank\": %d, \"n_frames\": %d, \"frames\": [",
                               rank ? "," : "", rank, STEPS);
        for (int step = 0; step < STEPS; step++)
            g_string_append_printf(text,
                                   "%s{\"scalars\": [%d, %d], \"regions\": {\"<b>solve\": "
                                   "{\"inclusive\": %d, \"exclusive\": 1}}}",
                                   step ? "," : "", step,
                                   rank == SLOW_RANK && step == SLOW_STEP ? 9 : 4 + rank, 1 + rank);
        g_string_append(text, "]}");
    }
    test_write_file("frames.json", g_string_append(text, "]}")->str);
}

static void test_slowest_rank(void) {
    ClewWindow *window = driver_open("frames.json", NULL);
    ClewDocument *document = clew_window_get_document(window);
    driver_find_label("3 ranks, 12 frames");
    g_assert_cmpstr(clew_canvas_get_figure(driver_find(window, "ClewCanvas"))->plot->title, ==,
                    "slowest(iteration) wrt iteration");
    driver_click_subject("ClewCanvas", SLOW_STEP);
    driver_find_label("slowest comes from iteration[2] › rank 1");
    guint32 frame = clew_document_get_selection(document).node;
    g_assert_cmpuint(clew_tree_pid(clew_document_get_table(document)->tree, frame), ==, SLOW_RANK);
    await(driver_find_cell(window, frame, "wall_step"));
    driver_close(window);
}

static void test_stored_columns(void) {
    enum { FIRST_ITERATION = 1 };
    ClewWindow *window = driver_open("frames.json", NULL);
    ClewDocument *document = clew_window_get_document(window);
    driver_click_at(driver_find_cell(window, FIRST_ITERATION, ""), 80, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Add Attribute");
    driver_choose("Largest inclusive");
    await(driver_find_cell(window, FIRST_ITERATION, "max_inclusive"));
    const ClewTable *table = clew_document_get_table(document);
    const ClewTableColumn *column = clew_table_find(table, clew_intern("max_inclusive"));
    g_assert_cmpfloat(clew_value_to_real(clew_table_get(table, column, FIRST_ITERATION)), ==,
                      RANKS);

    driver_choose("Tree");
    clew_document_select(document, FIRST_ITERATION + 2, clew_intern("inclusive"));
    driver_choose("Details");
    driver_find_label("profile/iteration[0]/frame[0]/`<b>solve`[0]");
    ClewPicture *picture = driver_picture("ClewDiagramView");
    await(clew_picture_get_scene(picture) &&
          ((const ClewDiagram *)clew_picture_get_scene(picture))->selected == FIRST_ITERATION + 2);
    g_assert_nonnull(((const ClewDiagram *)clew_picture_get_scene(picture))->column->stored);
    static const char *const views[][2] = {{"Timeline", "ClewTimelineView"},
                                           {"Matrix", "ClewMatrixView"}};
    for (guint i = 0; i < G_N_ELEMENTS(views); i++) {
        driver_choose(views[i][0]);
        await(clew_picture_is_current(driver_picture(views[i][1])));
    }
    driver_close(window);
}

static void test_mpi_profile(void) {
    enum { FIRST_RANK = 1 };
    test_write_file("timed.csv", "pid,type,peer,call,time,duration,wait\n"
                                 "0,R,1,MPI_Recv,0,4,3\n1,W,0,MPI_Send,3,1,0\n");
    ClewWindow *window = driver_open("timed.csv", NULL);
    ClewDocument *document = clew_window_get_document(window);
    g_assert_null(clew_document_get_table(document)->tree->stored);
    driver_click(driver_find(window, "matches"));
    driver_choose("mpi_profile");
    await(driver_find_cell(window, FIRST_RANK, "seconds"));
    g_assert_cmpstr(driver_last_statement(window), ==,
                    "with mpi_profile show seconds(proc) wrt proc");
    const ClewTable *table = clew_document_get_table(document);
    const ClewTableColumn *column = clew_table_find(table, clew_intern("wait"));
    g_assert_cmpfloat(clew_value_to_real(clew_table_get(table, column, FIRST_RANK)), ==, 3);
    driver_press("ctrl+z");
    await(!clew_document_get_table(document)->tree->stored);
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_profile();
    g_test_add_func("/window/profile/slowest-rank", test_slowest_rank);
    g_test_add_func("/window/profile/stored-columns", test_stored_columns);
    g_test_add_func("/window/profile/mpi-profile", test_mpi_profile);
    return driver_run();
}
