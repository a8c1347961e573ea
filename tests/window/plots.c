/* Drilling down in the canvas, and what plots and the matrix mark. */
#include "driver.h"
#include "pictures/canvas.h"
#include "plot/draw.h"
#include "plot/wording.h"
#include "view/figure-export.h"
#include "view/matrix.h"

enum { RANKS = 8, STEPS = 6, ODD_RANK = 5, ODD_STEP = 3, NODES_IN_A_STEP = 1 + 3 * RANKS };

/* A ring, in which one message is too long. */
static void write_trace(void) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,bytes,time,duration,wait\n");
    for (int pid = 0; pid < RANKS; pid++)
        for (int step = 0; step < STEPS; step++)
            g_string_append_printf(table, "%d,W,%d,%d,%d,0.25,0\n%d,R,%d,,%d.5,0.25,0.125\n", pid,
                                   (pid + 1) % RANKS,
                                   pid == ODD_RANK && step == ODD_STEP ? 1008 : 1000, step, pid,
                                   (pid + RANKS - 1) % RANKS, step);
    test_write_file("ring.csv", table->str);
    test_write_file("ring.ari", "pch step = W R onall PROCS\nmatch run = step*\n");
}

static void assert_heading(ClewWindow *window, const char *expected) {
    driver_settle(window);
    g_autofree char *heading =
        clew_plot_heading(clew_canvas_get_figure(driver_find(window, "ClewCanvas"))->plot);
    g_assert_cmpstr(heading, ==, expected);
}

static guint count_tabs(ClewWindow *window) {
    guint count = 0;
    for (GtkWidget *tab = gtk_widget_get_first_child(driver_find(window, "handles")); tab;
         tab = gtk_widget_get_next_sibling(tab))
        count += gtk_widget_get_visible(tab) ? 1 : 0;
    return count;
}

static void test_down_and_back(void) {
    ClewWindow *window = driver_open("ring.csv", "ring.ari");
    ClewDocument *document = clew_window_get_document(window);
    driver_click_at(driver_find_cell(window, 1, ""), 90, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Plot");
    driver_choose("Bytes");
    assert_heading(window, "Total bytes of each step");
    driver_click_subject("ClewCanvas", 1);
    assert_heading(window, "Total bytes by rank in step[1]");
    driver_click(driver_find(window, "back_button"));
    assert_heading(window, "Total bytes of each step");

    driver_click_subject("ClewCanvas", ODD_STEP);
    assert_heading(window, "Total bytes by rank in step[3]");
    g_assert_cmpuint(clew_document_get_selection(document).node, ==,
                     1 + ODD_STEP * NODES_IN_A_STEP);
    driver_click_subject("ClewCanvas", ODD_RANK);
    assert_heading(window, "Bytes of each event in step[3] › rank 5");
    g_assert_cmpuint(count_tabs(window), ==, 2);
    driver_click_subject("ClewCanvas", 0);
    await(clew_document_get_event(document) == (ODD_RANK * STEPS + ODD_STEP) * 2);

    driver_press("ctrl+z");
    assert_heading(window, "Total bytes by rank in step[3]");
    driver_click(driver_find(window, "back_button"));
    assert_heading(window, "Total bytes of each step");
    g_assert_cmpuint(count_tabs(window), ==, 1);
    driver_close(window);
}

static void test_exception_in_the_first_plot(void) {
    ClewWindow *window = driver_open("ring.csv", NULL);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "canvas");
    assert_heading(window, "Total wait by rank and phase");
    ClewPicture *plot = driver_picture("ClewCanvas");
    cairo_rectangle_t cell = driver_box_of(plot, ODD_STEP * RANKS + ODD_RANK);
    driver_point_at(plot, cell.x + 4, cell.y + 4, "mousemove_relative 2 2");
    driver_find_part(NULL, "› rank 5\nException: ");
    driver_close(window);
}

static GBytes *bytes_of(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return g_mapped_file_get_bytes(file);
}

static void test_export_rings_the_exception(void) {
    ClewWindow *window = driver_open("ring.csv", NULL);
    assert_heading(window, "Total wait by rank and phase");
    const ClewFigure *figure = clew_canvas_get_figure(driver_find_hidden(window, "ClewCanvas"));
    clew_document_export_figure(clew_window_get_document(window), figure, "exported.png");
    driver_settle(window);
    g_autoptr(GArray) odd = clew_ids_new();
    clew_ids_add(odd, ODD_STEP * RANKS + ODD_RANK);
    g_assert_true(clew_figure_export(figure, odd, CLEW_WITH_COMMAND, "ringed.png", NULL));
    g_assert_true(clew_figure_save(figure, "plain.png", NULL));
    g_autoptr(GBytes) exported = bytes_of("exported.png");
    g_autoptr(GBytes) ringed = bytes_of("ringed.png");
    g_autoptr(GBytes) plain = bytes_of("plain.png");
    g_assert_true(g_bytes_equal(exported, ringed));
    g_assert_false(g_bytes_equal(exported, plain));
    driver_close(window);
}

static void test_matrix_cell_selects_a_message(void) {
    enum { ODD_CELL = ODD_RANK * RANKS + ODD_RANK + 1, STEP = 2 };
    ClewWindow *window = driver_open("ring.csv", "ring.ari");
    ClewDocument *document = clew_window_get_document(window);
    driver_choose("Matrix");
    driver_click_subject("ClewMatrixView", ODD_CELL);
    await(clew_document_get_event(document) == ODD_RANK * STEPS * 2);
    gtk_drop_down_set_selected(driver_find(driver_find(window, "ClewMatrixView"), "measure"),
                               CLEW_BY_BYTES);
    driver_click_subject("ClewMatrixView", ODD_CELL);
    await(clew_document_get_event(document) == (ODD_RANK * STEPS + ODD_STEP) * 2);
    driver_find_label("Messages of run");

    clew_document_select(document, 1 + STEP * NODES_IN_A_STEP, 0);
    driver_click_subject("ClewMatrixView", ODD_CELL);
    await(clew_document_get_event(document) == (ODD_RANK * STEPS + STEP) * 2);
    driver_click_subject("ClewMatrixView", 1);
    await(clew_document_get_event(document) == STEP * 2);
    driver_close(window);
}

static void test_matrix_follows_the_range(void) {
    ClewWindow *window = driver_open("ring.csv", "ring.ari");
    driver_choose("Matrix");
    ClewPicture *matrix = driver_picture("ClewMatrixView");
    clew_document_set_range(clew_window_get_document(window),
                            &(ClewTimeRange){TRUE, 0, 1.9, 0, RANKS});
    driver_find_label("Messages of run, in the selected range");
    cairo_rectangle_t cell = driver_box_of(matrix, 1);
    driver_point_at(matrix, cell.x + 4, cell.y + 4, "mousemove_relative 2 2");
    driver_find_label("From rank 0 to rank 1\nmessages: 2");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    write_trace();
    g_test_add_func("/window/plots/down-and-back", test_down_and_back);
    g_test_add_func("/window/plots/exception", test_exception_in_the_first_plot);
    g_test_add_func("/window/plots/export", test_export_rings_the_exception);
    g_test_add_func("/window/plots/matrix-click", test_matrix_cell_selects_a_message);
    g_test_add_func("/window/plots/matrix-range", test_matrix_follows_the_range);
    return driver_run();
}
