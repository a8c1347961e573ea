/* From the overview and the profile to the rank and line that cost the most waiting. */
#include "driver.h"
#include "history/locations.h"
#include "summaries/icicle-view.h"

enum { WAITING = 1, LATE = 2 };

static char *caller; /* "latecomer.c:43" */

static void record(void) {
    g_autofree char *program = test_build_path("tests/window/mpich-latecomer");
    g_auto(TestResult) result = test_clew("record", "-o", "run.clew", "--yield", "--timeout", "120",
                                          "--", "mpiexec.mpich", "-n", "3", program);
    g_assert_cmpint(result.status, ==, 0);
    caller = g_strdup_printf("latecomer.c:%d", (int)g_ascii_strtoll(result.out, NULL, 10));
}

static gboolean selects(ClewWindow *window, guint32 rank, const char *name) {
    ClewDocument *document = clew_window_get_document(window);
    const ClewHistory *history = clew_document_get_snapshot(document)->state->history;
    ClewCall call = clew_document_get_call(document);
    return call != CLEW_NONE && clew_history_rank_of_call(history, call) == rank &&
           g_str_equal(clew_quark_text(clew_call_site(&history->calls, call)->call), name);
}

static void choose_in(const char *view, const char *part) {
    driver_click(driver_find_part(driver_find(NULL, view), part));
}

static void test_overview_leads(void) {
    ClewWindow *window = driver_open_as_is("run.clew", NULL);
    GtkWidget *page = driver_find(window, "ClewOverviewPage");
    driver_find_part(page, "3 ranks ran for");
    driver_find_label("The run finished normally");
    driver_find_label("The checks found no errors");
    driver_assert_all_named(window);
    assert_contains(gtk_label_get_text(driver_find_part(page, "waiting went into MPI_Recv")),
                    caller);
    choose_in("ClewOverviewPage", "waiting went into");
    driver_find_part(driver_find(window, "ClewProfileView"), "Longest wait: rank 1 waited");
    g_assert_true(selects(window, WAITING, "MPI_Recv"));

    driver_choose("Overview");
    driver_choose("Rank 2 was waited for the most");
    await(selects(window, LATE, "MPI_Send"));
    g_assert_cmpstr(driver_page(window), ==, "timeline");

    driver_choose("Overview");
    driver_choose("The main loop runs 5 times");
    await(g_str_equal(driver_page(window), "sheet"));
    ClewDocument *document = clew_window_get_document(window);
    g_assert_cmpuint(clew_tree_name(clew_document_get_table(document)->tree,
                                    clew_document_get_selection(document).node),
                     ==, clew_document_get_inference(document)->gist.loop);
    driver_close(window);
}

static const ClewIcicleScene *await_icicle(ClewPicture *picture) {
    await(clew_picture_get_scene(picture) && clew_picture_is_current(picture));
    return clew_picture_get_scene(picture);
}

static void keep_place(char **place, GArray *frames) {
    *place = (char *)clew_quark_text(g_array_index(frames, ClewStackFrame, 0).place);
}

static void test_most_waiting(void) {
    ClewWindow *window = driver_open_as_is("run.clew", NULL);
    driver_choose("Profile");
    GtkWidget *view = driver_find(window, "ClewProfileView");
    driver_find_part(view, "MPI took");
    choose_in("ClewCostList", "Wait");
    driver_find_label("Wait per Rank");
    GtkWidget *first = driver_find(driver_find(view, "GtkColumnListView"), "GtkTreeExpander");
    assert_contains(gtk_label_get_text(driver_find_part(first, ", from ")), caller);
    driver_find_part(gtk_widget_get_parent(gtk_widget_get_parent(first)), "100% for rank 2");
    driver_click(driver_find_part(first, "MPI_Recv"));
    await(selects(window, WAITING, "MPI_Recv"));
    driver_click(driver_find(first, "GtkBuiltinIcon"));
    driver_find_label("rank 1");
    driver_assert_all_named(window);

    char *place = NULL;
    ClewPicture *picture = driver_picture("ClewIcicleView");
    const ClewIcicleScene *scene = await_icicle(picture);
    guint32 wrapper = clew_icicle_frame(scene->icicle, scene->look.selected)->caller;
    g_signal_connect_swapped(clew_window_get_document(window), "source-wanted",
                             G_CALLBACK(keep_place), &place);
    driver_click_subject("ClewIcicleView", wrapper);
    await(g_strcmp0(place, caller) == 0);
    driver_click_subject("ClewIcicleView", wrapper);
    await(await_icicle(picture)->look.zoomed == wrapper);
    driver_click_subject("ClewIcicleView", 0);
    await(await_icicle(picture)->look.zoomed == 0);

    driver_choose("Late Call");
    await(selects(window, LATE, "MPI_Send"));
    driver_close(window);
}

static void search_for(ClewWindow *window, const char *text) {
    ClewDocument *document = clew_window_get_document(window);
    g_autoptr(ClewSearch) search =
        clew_search_new(clew_document_get_snapshot(document)->state->history, text, NULL);
    clew_document_set_search(document, search);
}

static void test_range_keys_and_search(void) {
    test_write_file("timed.csv", "pid,type,peer,call,time,duration,wait,site\n"
                                 "0,R,1,MPI_Recv,0,4,3,<b>&.c:1\n1,W,0,MPI_Send,3,1,0,a.c:2\n");
    ClewWindow *window = driver_open_as_is("timed.csv", NULL);
    ClewDocument *document = clew_window_get_document(window);
    choose_in("ClewOverviewPage", "MPI_Recv at <b>&.c:1");
    driver_find_label("Longest wait: rank 0 waited 3.00 s for rank 1");
    clew_document_set_range(document, &(ClewTimeRange){TRUE, 1, 2, 0, 2});
    driver_find_label("Longest wait: rank 0 waited 1.00 s for rank 1");
    driver_choose("Show Whole Run");
    driver_find_label("MPI_Send");
    g_assert_null(clew_document_get_range(document));

    search_for(window, "a.c:2");
    await(
        gtk_widget_has_css_class(gtk_widget_get_parent(driver_find_label("a.c:2")), "cost-found"));
    choose_in("key_buttons", "Rank");
    choose_in("ClewCostList", "MPI_Send · rank 1");
    await(clew_document_get_event(document) == 1);
    g_autofree char *copied = driver_copy();
    g_auto(TestResult) printed =
        test_clew("profile", "timed.csv", "--by", "call,site,rank", "--sort", "wait");
    g_assert_cmpstr(copied, ==, printed.out);
    driver_close(window);
}

/* Twenty ranks wait for rank 0, each longer than the one before. */
static void test_many_ranks_and_saving(void) {
    g_autoptr(GString) table =
        g_string_new("pid,type,name,time,duration,wait\n0,C,barrier,20,1,0\n");
    for (int pid = 1; pid <= 20; pid++)
        g_string_append_printf(table, "%d,C,barrier,%d,%d,%d\n", pid, 20 - pid, pid + 1, pid);
    test_write_file("many.csv", table->str);
    ClewWindow *window = driver_open_as_is("many.csv", NULL);
    ClewDocument *document = clew_window_get_document(window);
    driver_choose("Profile");
    driver_choose("Waiting");
    driver_find_label("rank 20 waited most");
    GtkWidget *list = driver_find(window, "ClewCostList");
    driver_click(driver_find(driver_find(list, "GtkTreeExpander"), "GtkBuiltinIcon"));
    driver_choose("rank 19");
    await(clew_document_get_event(document) == 19);
    for (guint32 pid = 18; pid >= 12; pid--) {
        if (pid == 12)
            driver_find_label("13 more…");
        driver_press("Down");
        await(pid == 12 || clew_document_get_event(document) == pid);
    }
    driver_find_label("rank 12");

    json_object *view = json_object_new_object();
    g_signal_emit_by_name(document, "saving", view);
    choose_in("key_buttons", "Rank");
    driver_find_label("Call, Site and Rank");
    clew_document_select_event(document, 1);
    driver_find_label("Longest wait: rank 1 waited 1.00 s for rank 0");
    g_signal_emit_by_name(document, "restoring", view);
    driver_find_label("rank 20 waited most");
    json_object_put(view);
    driver_close(window);
}

static void test_first_pages(void) {
    test_write_file("hung.csv", "pid,type,peer,pending\n0,R,1,1\n1,R,0,1\n");
    test_write_file("all.ari", "match all = REMAINDER");
    ClewWindow *window = driver_open_as_is("hung.csv", NULL);
    g_assert_cmpstr(driver_page(window), ==, "stacks");
    driver_find_part(driver_find(window, "ClewFindingsView"), "wait for each other");
    g_assert_cmpuint(clew_document_get_event(clew_window_get_document(window)), ==, 0);
    GtkListBox *faults = driver_find(driver_find(window, "faults"), "list");
    g_assert_nonnull(gtk_list_box_get_selected_row(faults));
    gtk_list_box_unselect_all(faults);
    search_for(window, "rank 1");
    g_assert_true(
        gtk_widget_has_css_class(GTK_WIDGET(gtk_list_box_get_row_at_index(faults, 0)), "found"));
    driver_choose("Overview");
    GtkWidget *worst = driver_find_part(driver_find(window, "worst"), "Deadlock");
    g_assert_true(
        gtk_widget_has_css_class(gtk_widget_get_ancestor(worst, GTK_TYPE_LIST_BOX_ROW), "found"));
    driver_click(worst);
    await(g_str_equal(driver_page(window), "timeline"));
    g_assert_nonnull(gtk_list_box_get_selected_row(faults));
    driver_close(window);

    window = driver_open_as_is("run.clew", "all.ari");
    g_assert_cmpstr(driver_page(window), ==, "sheet");
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    record();
    g_test_add_func("/window/overview/leads", test_overview_leads);
    g_test_add_func("/window/overview/most-waiting", test_most_waiting);
    g_test_add_func("/window/overview/range-keys-and-search", test_range_keys_and_search);
    g_test_add_func("/window/overview/many-ranks-and-saving", test_many_ranks_and_saving);
    g_test_add_func("/window/overview/first-pages", test_first_pages);
    return driver_run();
}
