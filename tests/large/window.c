/* The window follows a running job, and slices a run. */
#include "answers.h"
#include "driver.h"
#include "timeline/timeline.h"

static double end_of_timeline(gpointer within) {
    const ClewTimeline *timeline =
        clew_picture_get_scene(driver_find(driver_find(within, "ClewLiveView"), "picture"));
    return timeline ? timeline->clock.end : 0;
}

static void await_growth(gpointer within) {
    await(end_of_timeline(within) > 0);
    double end = end_of_timeline(within);
    await(end_of_timeline(within) > end);
}

static const ClewHistory *history_of(ClewWindow *window) {
    return clew_document_get_snapshot(clew_window_get_document(window))->state->history;
}

static void test_following(void) {
    g_autofree char *command =
        record_command(marathon(2, "--yield --max-size 200K", "deadlocks 0"));
    g_autofree char *script = g_strconcat("exec ", command, NULL);
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell("test -s " BUNDLE "/rank-0.stream -a -s " BUNDLE "/rank-1.stream");
    ClewWindow *window = driver_open(NULL, NULL);
    clew_window_open(window, BUNDLE, NULL);
    await_growth(window);
    driver_assert_all_named(window);
    test_write_file("go", "");
    driver_find_part(window, "Deadlock: ");
    driver_find_part(window, "in MPI_Wait at marathon.c:");

    driver_click(driver_find(window, "examine_button"));
    ClewWindow *other = driver_await_other(window);
    g_assert_cmpint(history_of(other)->processes[0].fate, ==, CLEW_FATE_RUNNING);
    driver_close(other);

    g_subprocess_send_signal(process, SIGTERM);
    await(clew_document_get_path(clew_window_get_document(window)));
    driver_find_part(driver_find(window, "ClewFindingsView"), "Deadlock");
    driver_close(window);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
}

static void fill_in(const char *field, const char *text) {
    gtk_editable_set_text(driver_find(driver_find(NULL, "ClewSlicer"), field), text);
}

static void test_slicing(void) {
    g_autoptr(ClewHistory) whole = record(marathon(2, "", "finishes 200"), 0);
    ClewWindow *window = driver_open(BUNDLE, NULL);
    g_action_group_activate_action(G_ACTION_GROUP(window), "slice", NULL);
    driver_assert_all_named(driver_find(NULL, "ClewSlicer"));
    fill_in("ranks", "7");
    driver_click(driver_find(NULL, "slice_button"));
    driver_find_part(NULL, "it has no stream of rank 7");
    fill_in("ranks", "1");
    driver_click(driver_find(NULL, "slice_button"));
    ClewWindow *other = driver_await_other(window);
    g_assert_true(g_str_has_suffix(history_of(other)->path, "/test-part.clew"));
    g_assert_cmpuint(history_of(other)->n_events, ==, whole->n_events - whole->first[1]);
    driver_close(other);
    driver_close(window);
}

static void test_recording(void) {
    g_autofree char *program = program_path("../large/mpich-marathon finishes 0");
    g_auto(TestResult) removed = run_shell("rm -f go");
    ClewWindow *window = driver_open(NULL, NULL);
    g_action_group_activate_action(G_ACTION_GROUP(window), "record", NULL);
    GtkWidget *recorder = driver_find(NULL, "ClewRecorder");
    gtk_editable_set_text(driver_find(recorder, "command"), program);
    gtk_spin_button_set_value(driver_find(recorder, "ranks"), 2);
    driver_click(driver_find(recorder, "record_button"));
    await_growth(recorder);
    test_write_file("go", "");
    driver_find(recorder, "open_button");
    gtk_window_destroy(GTK_WINDOW(recorder));
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/window/following", test_following);
    g_test_add_func("/window/slicing", test_slicing);
    g_test_add_func("/window/recording", test_recording);
    return driver_run();
}
