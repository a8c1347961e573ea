/* Journeys through the sheet and the canvas, on the image example's race. */
#include "driver.h"
#include "pictures/canvas.h"
#include "spreadsheet/rows.h"
#include "widgets/code-entry.h"
#include "widgets/picture.h"

#define MODEL                                                                                      \
    "pch compr = offer: W @ R W @ R onsome PROCS\n"                                                \
    "match run = < compr* >\n"
#define SIZES "with run foreach compr compute size = count(proc)\n"

static ClewWindow *open_race(const char *script) {
    g_autofree char *trace = test_source_path("tests/cases/paper-image-race/events.csv");
    test_write_file("model.ari", script);
    return driver_open(trace, "model.ari");
}

static const ClewTable *table_of(ClewWindow *window) {
    driver_settle(window);
    return clew_document_get_table(clew_window_get_document(window));
}

static guint32 node_of(ClewWindow *window, const char *name, guint32 index) {
    return clew_id_set_nth(clew_tree_named(table_of(window)->tree, clew_intern(name)), index);
}

static gint64 value_of(ClewWindow *window, const char *column, guint32 node) {
    const ClewTable *table = table_of(window);
    return clew_table_get(table, clew_table_find(table, clew_intern(column)), node).integer;
}

static guint32 selected_in(ClewWindow *window) {
    return clew_document_get_selection(clew_window_get_document(window)).node;
}

static const ClewFigure *figure_of(ClewWindow *window) {
    driver_settle(window);
    return clew_canvas_get_figure(driver_find(NULL, "ClewCanvas"));
}

static ClewRows *rows_of(ClewWindow *window) {
    return CLEW_ROWS(gtk_column_view_get_model(driver_find(window, "GtkColumnView")));
}

static void test_refine_and_restyle(void) {
    ClewWindow *window = open_race(MODEL);
    g_assert_cmpstr(gtk_window_get_title(GTK_WINDOW(window)), ==, "events.csv – Clew");
    guint32 level = node_of(window, "compr", 1);
    driver_click(driver_find_cell(window, level, ""));
    g_assert_cmpuint(selected_in(window), ==, level);

    driver_click(driver_find(window, "name"));
    driver_type("size");
    driver_choose("Formula for every compr");
    driver_type("count(proc)");
    driver_press("Return");
    g_assert_cmpstr(driver_last_statement(window), ==,
                    "with run foreach compr compute size = count(proc)");
    g_assert_cmpint(value_of(window, "size", level), ==, 8);

    driver_click_at(driver_find_cell(window, level, "size"), 9, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Plot size");
    const char *const styles[] = {"Scatter", "Line", "Bar", "Heatmap", "Histogram"};
    for (ClewPlotStyle style = 0; style < CLEW_N_PLOT_STYLES; style++) {
        driver_settle(window);
        driver_click(driver_find(window, "style_button"));
        driver_choose(styles[style]);
        await(figure_of(window)->style == style);
    }
    g_assert_cmpstr(driver_last_statement(window), ==,
                    "with run show size(compr) wrt compr as histogram");
    driver_close(window);
}

static void test_edit_and_undo(void) {
    ClewWindow *window = open_race(MODEL SIZES "with run foreach compr compute twice = 2 * size");
    guint32 level = node_of(window, "compr", 0);
    driver_click(driver_find_cell(window, level, "size"));
    driver_click(driver_find(window, "formula"));
    driver_type(" + cuont(leaf)");
    driver_press("Return");
    assert_contains(gtk_label_get_text(driver_find(window, "message")), "did you mean 'count'");
    g_assert_cmpint(value_of(window, "twice", level), ==, 32);

    driver_press("ctrl+a");
    driver_type("cou");
    driver_find_label("count(x)");
    driver_type("\t(leaf)");
    driver_press("Return");
    g_assert_cmpint(value_of(window, "twice", level), ==, 128);
    driver_click(driver_find_cell(window, level, ""));
    driver_press("ctrl+z");
    g_assert_cmpint(value_of(window, "twice", level), ==, 32);
    driver_press("ctrl+shift+z");
    g_assert_cmpint(value_of(window, "twice", level), ==, 128);
    driver_close(window);
}

static void test_ready_made(void) {
    ClewWindow *window = open_race(MODEL);
    guint32 level = node_of(window, "compr", 2);
    driver_click_at(driver_find_cell(window, level, ""), 80, 9, GDK_BUTTON_SECONDARY);
    driver_choose("Add Attribute");
    driver_choose("Count of Events");
    await(driver_find_cell(window, level, "events"));
    g_assert_cmpint(value_of(window, "events", level), ==, 16);
    driver_click(driver_find(window, "node_button"));
    driver_choose("Break Before");
    g_assert_cmpstr(driver_last_statement(window), ==, "break before map(run, compr[2])");
    driver_close(window);
}

static void test_drill_down(void) {
    ClewWindow *window =
        open_race(MODEL "with run foreach proc compute diff = pid(leaf(first)) - pid(leaf(last))\n"
                        "with run foreach compr compute idiff = eq(diff(proc), 0)\n"
                        "with run foreach run compute cdiff = all(idiff(compr))\n"
                        "with run show cdiff(run) wrt run");
    driver_click_subject("ClewCanvas", 0);
    g_assert_cmpstr(figure_of(window)->plot->title, ==, "idiff(compr) wrt compr");
    driver_click_subject("ClewCanvas", 2);
    g_assert_cmpuint(selected_in(window), ==, node_of(window, "compr", 2));
    g_assert_cmpstr(figure_of(window)->plot->title, ==, "diff(proc) wrt proc");
    g_assert_cmpuint(figure_of(window)->n_marks, ==, 4);
    driver_click_subject("ClewCanvas", 1);
    await(driver_find_cell(window, node_of(window, "proc", 25), "diff"));
    for (int level = 0; level < 3; level++)
        driver_click(driver_find(window, "back_button"));
    g_assert_cmpstr(figure_of(window)->plot->title, ==, "cdiff(run) wrt run");
    driver_close(window);
}

static void test_sort_filter_open(void) {
    ClewWindow *window = open_race(MODEL SIZES);
    GListModel *rows = G_LIST_MODEL(rows_of(window));
    driver_choose("size");
    g_assert_cmpuint(clew_rows_get(rows_of(window), 1), ==, node_of(window, "compr", 4));
    driver_choose("size");
    g_assert_cmpuint(clew_rows_get(rows_of(window), 1), ==, node_of(window, "compr", 0));
    driver_click(driver_find(window, "filter"));
    driver_type("size < 4");
    await(g_list_model_get_n_items(rows) == 3);
    driver_click_at(driver_find_cell(window, node_of(window, "compr", 3), ""), 28, 9, 1);
    g_assert_cmpuint(g_list_model_get_n_items(rows), ==, 5);
    driver_click(driver_find_cell(window, node_of(window, "compr", 3), ""));
    driver_press("Left");
    g_assert_cmpuint(g_list_model_get_n_items(rows), ==, 3);
    driver_press("Down");
    g_assert_cmpuint(selected_in(window), ==, node_of(window, "compr", 4));
    driver_close(window);
}

static void test_sort_from_the_menu(void) {
    ClewWindow *window = open_race(MODEL SIZES);
    static const struct {
        const char *item;
        guint32 first;
    } orders[] = {{"Sort Ascending", 4}, {"Tree Order", 0}};
    for (guint i = 0; i < G_N_ELEMENTS(orders); i++) {
        driver_click(driver_find_cell(window, node_of(window, "compr", 2), "size"));
        driver_press("shift+F10");
        driver_choose("Column");
        driver_choose(orders[i].item);
        await(clew_rows_get(rows_of(window), 1) == node_of(window, "compr", orders[i].first));
    }
    driver_close(window);
}

static void test_script_with_typo(void) {
    ClewWindow *window = open_race(MODEL "print cuont(compr)\nprint 2");
    ClewCodeEntry *prompt = driver_find(window, "prompt");
    g_autofree char *left = clew_code_entry_dup_text(prompt);
    g_assert_cmpstr(left, ==, "print cuont(compr)\nprint 2");
    driver_click(prompt);
    driver_press("ctrl+a");
    driver_type("print count(compr)");
    driver_press("Return");
    g_assert_cmpstr(driver_last_statement(window), ==, "print count(compr)");
    driver_close(window);
}

static void test_foreign_file(void) {
    test_write_file("<b>&.txt", "no trace");
    ClewWindow *window = driver_open("<b>&.txt", NULL);
    assert_contains(gtk_label_get_text(driver_find(window, "problem")), "<b>&.txt");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/sheet/refine-and-restyle", test_refine_and_restyle);
    g_test_add_func("/sheet/edit-and-undo", test_edit_and_undo);
    g_test_add_func("/sheet/ready-made", test_ready_made);
    g_test_add_func("/sheet/drill-down", test_drill_down);
    g_test_add_func("/sheet/sort-filter-open", test_sort_filter_open);
    g_test_add_func("/sheet/sort-from-the-menu", test_sort_from_the_menu);
    g_test_add_func("/sheet/script-with-typo", test_script_with_typo);
    g_test_add_func("/sheet/foreign-file", test_foreign_file);
    return driver_run();
}
