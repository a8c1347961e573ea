/* From the stacks of a run to its source, and within that. */
#include "driver.h"
#include "history/locations.h"
#include "source/cost-gutter.h"

#include <glib/gstdio.h>

static char *current_line(GtkTextView *view) {
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(view);
    GtkTextIter start;
    gtk_text_buffer_get_start_iter(buffer, &start);
    GtkTextTag *tag = gtk_text_tag_table_lookup(gtk_text_buffer_get_tag_table(buffer), "current");
    if (!gtk_text_iter_has_tag(&start, tag))
        gtk_text_iter_forward_to_tag_toggle(&start, tag);
    GtkTextIter end = start;
    gtk_text_iter_forward_to_tag_toggle(&end, tag);
    GdkRectangle line;
    GdkRectangle sight;
    gtk_text_view_get_iter_location(view, &start, &line);
    gtk_text_view_get_visible_rect(view, &sight);
    return line.y >= sight.y && line.y < sight.y + sight.height
               ? gtk_text_iter_get_text(&start, &end)
               : g_strdup("");
}

static gboolean marks(gpointer view, const char *part) {
    g_autofree char *line = current_line(view);
    return strstr(line, part) != NULL;
}

/* The marked line is in sight, and the title names it. */
static void await_line(ClewWindow *window, const char *place, const char *code) {
    driver_find_part(driver_find(window, "ClewSelectionTabs"), place);
    await(marks(driver_find(window, "source"), code));
}

static char *tooltip_at(GtkWidget *gutter, guint line) {
    const ClewLineCosts *costs = clew_cost_gutter_get_costs(CLEW_COST_GUTTER(gutter));
    const ClewTotal *total = costs ? clew_line_costs_at(costs, line) : NULL;
    return total ? clew_line_costs_describe(costs, total) : g_strdup("");
}

/* With NULL, whether it says nothing. */
static gboolean gutter_says(ClewWindow *window, guint line, const char *part) {
    g_autofree char *text = tooltip_at(driver_find(window, "ClewCostGutter"), line);
    return part ? g_str_has_prefix(text, part) : !*text;
}

static void click_gutter(ClewWindow *window, int line) {
    GtkTextView *view = driver_find(window, "source");
    driver_settle(window);
    GtkTextIter place;
    int top;
    int height;
    gtk_text_buffer_get_iter_at_line(gtk_text_view_get_buffer(view), &place, line - 1);
    gtk_text_view_get_line_yrange(view, &place, &top, &height);
    gtk_text_view_buffer_to_window_coords(view, GTK_TEXT_WINDOW_LEFT, 0, top, NULL, &top);
    driver_click_at(driver_find(window, "ClewCostGutter"), 10, top + height / 2.0,
                    GDK_BUTTON_PRIMARY);
}

static void assert_selected_call(ClewWindow *window, const char *function, guint32 rank) {
    ClewDocument *document = clew_window_get_document(window);
    const ClewHistory *history = clew_document_get_snapshot(document)->state->history;
    ClewCall call = clew_document_get_call(document);
    g_assert_cmpuint(call, !=, CLEW_NONE);
    g_assert_cmpstr(clew_quark_text(clew_call_site(&history->calls, call)->call), ==, function);
    g_assert_cmpuint(clew_history_rank_of_call(history, call), ==, rank);
}

static void test_hung_run(void) {
    g_autofree char *program = test_build_path("tests/window/mpich-wrapped");
    g_auto(TestResult) recorded =
        test_clew("record", "-o", "hung.clew", "--yield", "--stop-on-deadlock", "--timeout", "60",
                  "--", "mpiexec.mpich", "-n", "3", program);
    g_assert_cmpint(recorded.status, ==, 1);
    ClewWindow *window = driver_open("hung.clew", NULL);
    gpointer stacks = driver_find(window, "ClewStacksView");
    driver_find_part(stacks, "The run was stopped");
    await_line(window, "util.c:12", "MPI_Recv(");
    assert_selected_call(window, "MPI_Recv", 2);
    driver_assert_all_named(window);

    driver_click(driver_find_part(stacks, "main.c:15"));
    await_line(window, "main.c:15", "the verdict");
    driver_click(driver_find(window, "callee_button"));
    await_line(window, "util.c:12", "MPI_Recv(");
    driver_click(driver_find_part(driver_find(window, "ClewFrameBar"), "main"));
    await_line(window, "main.c:15", "the verdict");
    driver_click(driver_find_part(stacks, "2 ranks {0,1}"));
    await_line(window, "main.c:16", "MPI_Barrier(");
    assert_selected_call(window, "MPI_Barrier", 0);

    /* Three steps of two calls on three ranks, through two files of one name. */
    await(gutter_says(window, 13, "18 MPI calls from this line on 3 ranks"));
    click_gutter(window, 13);
    await_line(window, "main.c:13", "halo_exchange(");
    driver_press("alt+Down");
    await(driver_shows_text(driver_find(window, "source"), "the same name"));
    await(gutter_says(window, 6, "9 MPI calls"));
    g_assert_true(gutter_says(window, 7, NULL));
    driver_close(window);
}

static const char table[] = "pid,type,peer,call,site,time,duration\n"
                            "0,W,1,MPI_Send,ring.c:300,1,1\n0,W,1,MPI_Send,ring.c:300,3,1\n"
                            "1,R,0,MPI_Recv,<b>.c:1,0,2\n1,R,0,MPI_Recv,<b>.c:1,3,2\n";

static ClewWindow *open_at_first_event(void) {
    ClewWindow *window = driver_open("ring.csv", NULL);
    clew_document_select_event(clew_window_get_document(window), 0);
    return window;
}

static void test_missing_file(void) {
    g_autoptr(GString) ring = g_string_new(NULL);
    for (int line = 1; line <= 20000; line++)
        g_string_append_printf(ring, "line_%d(); /* caf\xe9 */\r\n", line);
    g_mkdir("elsewhere", 0700);
    test_write_file("elsewhere/ring.c", ring->str);
    test_write_file("elsewhere/<b>.c", "receive();\n");
    test_write_file("ring.csv", table);
    ClewWindow *window = open_at_first_event();
    driver_find_label("Where Is ring.c?");
    driver_choose("Locate File…");
    driver_answer_chooser("elsewhere/ring.c");
    await_line(window, "ring.c:300", "line_300(); /* café */");
    await(gutter_says(window, 300, "2 MPI calls"));
    clew_document_set_range(clew_window_get_document(window), &(ClewTimeRange){TRUE, 0, 2.5, 0, 2});
    await(gutter_says(window, 300, "1 MPI call "));
    ClewDocument *document = clew_window_get_document(window);
    g_autoptr(ClewSearch) search =
        clew_search_new(clew_document_get_snapshot(document)->state->history, "MPI_Send", NULL);
    clew_document_set_search(document, search);
    await(clew_line_costs_at(clew_cost_gutter_get_costs(driver_find(window, "ClewCostGutter")), 300)
              ->is_found);
    driver_close(window);

    window = open_at_first_event();
    await_line(window, "ring.c:300", "line_300();");
    driver_choose("Partner");
    await_line(window, "<b>.c:1", "receive();");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/window/source/hung-run", test_hung_run);
    g_test_add_func("/window/source/missing-file", test_missing_file);
    return driver_run();
}
