/* Explore raises no alarm on a correct program, harms no file, and says what each race does. */
#include "exploring.h"

static json_object *race_at(json_object *result, gsize i) {
    return json_object_array_get_idx(json_object_object_get(result, "races"), i);
}

static void test_order_that_is_certain(gconstpointer scenario) {
    g_autofree char *program = g_strconcat("orders ", scenario, NULL);
    record_good((Run){.n_ranks = 3, .program = program});
    g_autoptr(json_object) result = explore_as_json("", 0);
    g_assert_null(race_at(result, 0));
    g_assert_cmpint(number_at(result, "runs"), ==, 1);
}

/* Either worker may report at each of the first five receives. */
static void test_master_and_workers(void) {
    record_good((Run){.n_ranks = 3, .program = "orders master"});
    g_autoptr(json_object) result = explore_as_json("", 0);
    g_assert_cmpint(number_at(result, "orders"), ==, 32);
    g_assert_cmpstr(text_at(result, "complete"), ==, "true");
    g_assert_cmpstr(text_at(race_at(result, 0), "data"), ==, "rearranged");
}

static void test_few_runs(gconstpointer mpi) {
    if (skip_without_mpi(mpi))
        return;
    record_good((Run){mpi, 3, .program = "orders master"});
    g_autoptr(json_object) result = explore_as_json("--runs 3", 0);
    g_assert_cmpint(number_at(result, "runs"), ==, 3);
    g_assert_cmpstr(text_at(result, "complete"), ==, "false");
    assert_contains(text_at(result, "message"), "not all that there are");
}

static void test_data(void) {
    record_good((Run){.n_ranks = 3, .program = "orders sums"});
    g_autoptr(json_object) result = explore_as_json("", 0);
    g_autofree char *line = line_of("total");
    g_assert_cmpstr(text_at(race_at(result, 0), "data"), ==, "same");
    g_assert_cmpstr(text_at(race_at(result, 1), "data"), ==, "changed");
    g_assert_cmpstr(text_at(race_at(result, 1), "changed_at"), ==, line);
}

static void test_each_stack_comes_first(void) {
    record_good((Run){.n_ranks = 4, .program = "orders sums"});
    g_autoptr(json_object) result = explore_as_json("--runs 2", 0);
    g_assert_cmpint(number_at(race_at(result, 0), "runs"), ==, 1);
    g_assert_cmpint(number_at(race_at(result, 1), "runs"), ==, 1);
}

static void test_files_stay(void) {
    record_good((Run){.n_ranks = 3, .program = "orders writes"});
    test_write_file("result", "precious");
    g_autoptr(json_object) result = explore_as_json("", 0);
    g_autofree char *text = test_read_file("result");
    g_assert_cmpint(number_at(result, "orders"), ==, 2);
    g_assert_cmpstr(text, ==, "precious");
    g_assert_false(g_file_test(KEPT, G_FILE_TEST_EXISTS));
}

static void test_consent(void) {
    record_good((Run){.n_ranks = 3, .program = "orders writes"});
    g_auto(TestResult) refused = run_clew("XDG_STATE_HOME=\"$PWD/other\"", "explore " BUNDLE, 2);
    assert_contains(refused.err, "--yes");
    g_auto(TestResult) allowed =
        run_clew("XDG_STATE_HOME=\"$PWD/other\"", "explore --yes " BUNDLE, 0);
}

static void test_failure_of_any_order(void) {
    g_setenv("LICENCE", "1", TRUE);
    record_good((Run){.n_ranks = 3, .program = "orders needy"});
    g_unsetenv("LICENCE");
    g_auto(TestResult) result = explore("", 2);
    assert_contains(result.err, "the recorded order itself now ends with status 3");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_data_func("/explore/certain/ssend", "ordered-by-ssend", test_order_that_is_certain);
    g_test_add_data_func("/explore/certain/barrier", "ordered-by-barrier",
                         test_order_that_is_certain);
    g_test_add_data_func("/explore/certain/sender", "ordered-by-sender",
                         test_order_that_is_certain);
    g_test_add_data_func("/explore/certain/test", "known", test_order_that_is_certain);
    g_test_add_func("/explore/master-and-workers", test_master_and_workers);
    g_test_add_data_func("/explore/few-runs/mpich", NULL, test_few_runs);
    g_test_add_data_func("/explore/few-runs/openmpi", "openmpi", test_few_runs);
    g_test_add_func("/explore/data", test_data);
    g_test_add_func("/explore/each-stack-comes-first", test_each_stack_comes_first);
    g_test_add_func("/explore/files-stay", test_files_stay);
    g_test_add_func("/explore/consent", test_consent);
    g_test_add_func("/explore/failure-of-any-order", test_failure_of_any_order);
    return test_run();
}
