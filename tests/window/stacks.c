/* The window of merged stacks, and their ready-made tree. */
#include "driver.h"

static void test_trace(void) {
    enum { FIRST_RANK = 1 };
    test_write_file("hung.csv", "pid,type,peer,call,site,pending\n0,R,2,MPI_Recv,<b>.c:5,1\n"
                                "1,R,2,MPI_Recv,<b>.c:5,1\n2,R,0,MPI_Recv,a.c:8,1\n");
    ClewWindow *window = driver_open("hung.csv", NULL);
    clew_document_show_tree(clew_window_get_document(window), "stacks");
    driver_settle(window);
    driver_choose("Sheet");
    await(driver_find_cell(window, FIRST_RANK, "class"));
    gtk_widget_activate_action(GTK_WIDGET(window), "win.stacks", NULL);
    gpointer stacks = driver_find(window, "ClewStacksView");
    driver_find_part(stacks, "never returned");
    driver_click(driver_find_part(stacks, "2 ranks {0,1}"));
    ClewDocument *document = clew_window_get_document(window);
    const ClewHistory *history = clew_document_get_snapshot(document)->state->history;
    g_assert_cmpuint(clew_history_pid(history, clew_document_get_event(document)), ==, 0);
    driver_find_part(stacks, "in MPI_Recv at <b>.c:5");
    driver_assert_all_named(stacks);
    driver_close(window);
}

static void test_attach(void) {
    g_autoptr(GSubprocess) rank =
        g_subprocess_new(0, NULL, "env", "PMI_RANK=5", "sleep", "120", NULL);
    ClewWindow *window = driver_open(NULL, NULL);
    driver_choose("Attach…");
    gpointer stacks = driver_find(NULL, "ClewStacksWindow");
    gpointer entry = driver_find(stacks, "launcher");
    gtk_editable_set_text(entry, g_subprocess_get_identifier(rank));
    driver_choose("Attach");
    driver_find_part(stacks, "Rank 5");
    driver_choose("Show All");
    driver_find_part(stacks, "__libc_start_main");
    g_subprocess_force_exit(rank);
    g_subprocess_wait(rank, NULL, NULL);
    driver_choose("Ask Again");
    driver_find_part(stacks, "there is no process");
    gtk_window_destroy(stacks);
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/window/stacks/trace", test_trace);
    g_test_add_func("/window/stacks/attach", test_attach);
    return driver_run();
}
