/* The window offers to explore a race, and opens the run that fails. */
#include "driver.h"
#include "exploring.h"

static void test_offer(void) {
    record_good((Run){.n_ranks = 3, .program = "orders probe"});
    ClewWindow *window = driver_open(BUNDLE, NULL);
    g_signal_emit_by_name(clew_window_get_document(window), "finding-wanted", NULL);
    driver_click(driver_find_label("Explore…"));
    GtkWidget *explorer = driver_find(NULL, "ClewExplorer");
    driver_find_part(explorer, "mpich-orders");
    driver_assert_all_named(explorer);
    driver_click(driver_find(explorer, "explore_button"));
    GtkWidget *open = driver_find(explorer, "open_button");
    g_assert_true(driver_shows_text(driver_find(driver_find(explorer, "log"), "view"),
                                    "sees rank 2's message before rank 1's"));
    driver_click(open);
    ClewWindow *other = driver_await_other(window);
    g_assert_true(g_str_has_suffix(clew_document_get_path(clew_window_get_document(other)), KEPT));
    driver_close(other);
    driver_close(window);
}

static char *export(ClewWindow *window, const char *ending) {
    g_autofree char *name = g_strconcat("exported", ending, NULL);
    g_action_group_activate_action(G_ACTION_GROUP(window), "export-findings",
                                   g_variant_new_string(ending));
    driver_answer_chooser(name);
    await(g_file_test(name, G_FILE_TEST_EXISTS));
    return test_read_file(name);
}

static void test_exports(void) {
    record_good((Run){.n_ranks = 3, .program = "orders head-to-head"});
    ClewWindow *window = driver_open(BUNDLE, NULL);
    g_autofree char *line = line_of("head");
    g_action_group_activate_action(G_ACTION_GROUP(window), "with-source", NULL);
    g_autofree char *report = export(window, ".html");
    assert_contains(report, line);
    assert_contains(report, "/* head */");
    assert_contains(report, "<h2 id=\"script\">");
    g_autofree char *sarif = export(window, ".sarif");
    assert_contains(sarif, "\"ruleId\":\"unsafe-buffering\"");
    g_free(export(window, ".supp"));
    g_auto(TestResult) checked =
        test_clew("check", BUNDLE, "--fail-on=warning", "--suppress=exported.supp");
    g_assert_cmpint(checked.status, ==, 0);
    driver_close(window);
}

int main(int argc, char **argv) {
    driver_init(&argc, &argv);
    g_test_add_func("/window/explore", test_offer);
    g_test_add_func("/window/export-findings", test_exports);
    return driver_run();
}
