/* Grouping the sheet by mouse, and keeping its labels and its selection in view. */
#include "driver.h"
#include "spreadsheet/rows.h"
#include "spreadsheet/sheet-view.h"
#include "view/outline/outline.h"

enum { N_RANKS = 3, N_STEPS = 60, N_WIDE = 9 };

#define MODEL                                                                                      \
    "pch step = W R onall PROCS\nmatch run = step*\n"                                              \
    "with run foreach proc compute waited = sum(wait(leaf))\n"

/* A ring, in which each receive waits for as many seconds as its rank. */
static ClewWindow *open_ring(const char *more) {
    g_autoptr(GString) table = g_string_new("pid,type,peer,wait,site\n");
    for (int rank = 0; rank < N_RANKS; rank++)
        for (int step = 0; step < N_STEPS; step++)
            g_string_append_printf(table, "%d,W,%d,0,<b>&.c:1\n%d,R,%d,%d,<b>&.c:2\n", rank,
                                   (rank + 1) % N_RANKS, rank, (rank + N_RANKS - 1) % N_RANKS,
                                   rank);
    g_autofree char *script = g_strconcat(MODEL, more, NULL);
    test_write_file("ring.csv", table->str);
    test_write_file("ring.ari", script);
    return driver_open("ring.csv", "ring.ari");
}

static ClewRows *rows_of(ClewWindow *window) {
    ClewSheetView *sheet = driver_find(window, "ClewSheetView");
    await(clew_sheet_view_is_current(sheet));
    return CLEW_ROWS(gtk_column_view_get_model(driver_find(sheet, "GtkColumnView")));
}

static guint count_rows(ClewWindow *window) {
    return g_list_model_get_n_items(G_LIST_MODEL(rows_of(window)));
}

static GtkWidget *cell_at(ClewWindow *window, guint position, const char *column) {
    guint32 row = clew_rows_get(rows_of(window), position);
    await(driver_find_cell(window, row, column));
    return driver_find_cell(window, row, column);
}

static gboolean is_in_view(ClewWindow *window, guint32 row, const char *column) {
    GtkWidget *cell = driver_find_cell(window, row, column);
    GtkWidget *view = driver_find(driver_find(window, "ClewSheetView"), "GtkColumnView");
    graphene_rect_t box;
    return cell && gtk_widget_compute_bounds(cell, view, &box) && box.origin.x >= 0 &&
           box.origin.y > 0 && box.origin.x + box.size.width <= (float)gtk_widget_get_width(view) &&
           box.origin.y + box.size.height <= (float)gtk_widget_get_height(view) + 1;
}

static void await_only_marked(ClewWindow *window, guint32 row) {
    await(is_in_view(window, row, ""));
    g_autoptr(GArray) marked = clew_rows_list_marked(rows_of(window));
    g_assert_cmpuint(marked->len, ==, 1);
    g_assert_cmpuint(clew_ids_get(marked, 0), ==, row);
}

static void assert_copied_from_root(ClewWindow *window, const char *start) {
    driver_click(cell_at(window, 0, ""));
    g_autofree char *copied = driver_copy();
    assert_contains(copied, start);
}

static void test_group_sort_and_reopen(void) {
    ClewWindow *window = open_ring("");
    driver_click(cell_at(window, 2, ""));
    driver_choose("Group By");
    driver_choose("rank");
    await(count_rows(window) == 1 + N_RANKS);
    await_only_marked(window, 0);
    driver_choose("waited");
    driver_choose("waited");
    assert_copied_from_root(window, "run\t180\t180\nrank 2\t60\t120\nrank 1\t60\t60\n");

    driver_choose("By rank");
    driver_choose("Then By");
    driver_choose("site");
    driver_find_label("By rank, then site");
    driver_click_at(cell_at(window, 1, ""), 28, 9, GDK_BUTTON_PRIMARY);
    await(count_rows(window) == 3 + N_RANKS);
    driver_click_at(cell_at(window, 2, ""), 44, 9, GDK_BUTTON_PRIMARY);
    await(count_rows(window) == 3 + N_RANKS + N_STEPS);
    assert_copied_from_root(window, "\n<b>&.c:2\t60\t120\t1\nstep[0] › receive from 1\t\t2\t1\n");

    guint32 last = clew_rows_get(rows_of(window), 2 + N_STEPS);
    clew_document_select(clew_window_get_document(window), last, 0);
    await_only_marked(window, last);
    driver_choose("Save");
    driver_answer_chooser("ring.clewz");
    driver_find_label("Saved");
    driver_close(window);

    window = driver_open("ring.clewz", NULL);
    await_only_marked(window, last);
    g_assert_cmpuint(clew_rows_get_selected(rows_of(window)), ==, 2 + N_STEPS);
    driver_choose("Ungroup");
    driver_find_label("Group By");
    await_only_marked(window, last);
    driver_close(window);
}

static void test_labels_stay_put(void) {
    g_autoptr(GString) more = g_string_new(NULL);
    for (int i = 0; i < N_WIDE; i++)
        g_string_append_printf(more, "with run foreach step compute a_long_name_%d = %d\n", i, i);
    ClewWindow *window = open_ring(more->str);
    driver_click(cell_at(window, 1, ""));
    for (int i = 0; i < N_WIDE; i++)
        driver_point_at(cell_at(window, 1, ""), 90, 9, "click 6");
    await(is_in_view(window, 1, "waited") && !is_in_view(window, 1, "a_long_name_8"));
    for (int i = 0; i < N_WIDE; i++)
        driver_point_at(cell_at(window, 1, ""), 90, 9, "click 7");
    await(is_in_view(window, 1, "a_long_name_8") && !is_in_view(window, 1, "waited"));
    g_assert_true(is_in_view(window, 1, ""));
    clew_document_select(clew_window_get_document(window), 1, clew_intern("a_long_name_0"));
    await(is_in_view(window, 1, "a_long_name_0"));
    driver_close(window);
}

static void test_selection_from_elsewhere(void) {
    ClewWindow *window = open_ring("with run show waited(proc) wrt step as scatter");
    ClewDocument *document = clew_window_get_document(window);
    driver_click(driver_find(window, "filter"));
    driver_type("waited > 5 s");
    await(count_rows(window) == 1);
    driver_click_subject("ClewCanvas", N_STEPS * N_RANKS - 1);
    g_assert_cmpuint(clew_document_get_selection(document).node, >, 0);
    await_only_marked(window, clew_document_get_selection(document).node);

    gtk_editable_set_text(driver_find(window, "filter"), "");
    await(count_rows(window) > N_STEPS);
    guint32 last = clew_document_get_table(document)->tree->n_nodes - 1;
    clew_document_show_page(document, "diagram");
    clew_document_select(document, last, 0);
    clew_document_show_page(document, "sheet");
    await_only_marked(window, last);
    guint32 proc = clew_document_get_table(document)->tree->parent[last];
    driver_click_at(driver_find_cell(window, proc, ""), 44, 9, GDK_BUTTON_PRIMARY);
    await_only_marked(window, proc);
    g_assert_cmpuint(clew_document_get_selection(document).node, ==, proc);
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/pivot/group-sort-and-reopen", test_group_sort_and_reopen);
    g_test_add_func("/pivot/labels-stay-put", test_labels_stay_put);
    g_test_add_func("/pivot/selection-from-elsewhere", test_selection_from_elsewhere);
    return driver_run();
}
