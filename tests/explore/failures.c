/* Explore makes a failure happen that never comes by itself, and names its cause. */
#include "exploring.h"

static json_object *find_failure(const char *mpi, const char *scenario, const char *arguments) {
    g_autofree char *program = g_strconcat("orders ", scenario, NULL);
    record_good((Run){mpi, 3, .program = program});
    g_autoptr(json_object) result = explore_as_json(arguments, 1);
    json_object *failure = json_object_object_get(result, "failure");
    g_assert_cmpstr(text_at(failure, "bundle"), ==, KEPT);
    return json_object_get(failure);
}

static json_object *item_at(json_object *object, const char *key, gsize i, gsize length) {
    json_object *array = json_object_object_get(object, key);
    g_assert_cmpuint(json_object_array_length(array), ==, length);
    return json_object_array_get_idx(array, i);
}

static void test_stolen_message(gconstpointer mpi) {
    if (skip_without_mpi(mpi))
        return;
    record_good((Run){mpi, 3, .program = "orders stolen"});
    g_auto(TestResult) result = explore("", 1);
    g_autofree char *chooser = line_of("any");
    g_autofree char *starved = line_of("starved");
    g_autofree char *cause = g_strdup_printf(
        "The run fails when rank 0's receive at %s takes rank 2's message before rank 1's.\n",
        chooser);
    g_assert_true(g_str_has_prefix(result.out, cause));
    assert_contains(result.out, "error: deadlock");
    assert_contains(result.out, starved);
    assert_contains(result.err, "run 1 of at most 100");
    g_auto(TestResult) replayed = run_clew("", "replay " KEPT " --timeout 100 --json", 0);
    g_autofree char *halts = list_halts(replayed.out);
    g_assert_true(g_str_has_prefix(halts, "MPI_Recv"));
    assert_contains(replayed.out, starved);
}

static void test_way_of_choosing(gconstpointer scenario) {
    g_autoptr(json_object) failure = find_failure(NULL, scenario, "");
    json_object *change = item_at(failure, "changes", 0, 1);
    g_assert_cmpint(number_at(failure, "status"), ==, 3);
    g_assert_cmpint(number_at(change, "rank"), ==, 0);
    assert_contains(text_at(change, "message"), "rank 2's message before rank 1's");
    assert_contains(text_at(failure, "output"), "the result is wrong");
    g_auto(TestResult) replayed = run_clew("", "replay " KEPT " --timeout 100", 3);
}

static void test_poll_that_misses(void) {
    g_autoptr(json_object) failure = find_failure(NULL, "one-test", "");
    g_autofree char *line = line_of("one test");
    g_assert_cmpstr(text_at(item_at(failure, "changes", 0, 1), "site"), ==, line);
}

static void test_fewest_changes(void) {
    g_autoptr(json_object) failure = find_failure(NULL, "two-changes", "");
    g_assert_null(strstr(text_at(item_at(failure, "changes", 0, 2), "message"), "turn"));
    assert_contains(text_at(item_at(failure, "changes", 1, 2), "message"), "in its turn 3,");
    g_assert_cmpint(number_at(failure, "untested"), ==, 0);
}

static void assert_needs_buffers(const char *mpi, const char *scenario, const char *mark) {
    g_autoptr(json_object) failure = find_failure(mpi, scenario, "");
    g_autofree char *line = line_of(mark);
    json_object *finding = item_at(failure, "findings", 0, 1);
    g_assert_cmpstr(text_at(failure, "synchronous"), ==, "true");
    g_assert_cmpstr(text_at(finding, "kind"), ==, "deadlock");
    assert_contains(text_at(finding, "sites"), line);
}

static void test_without_buffers(gconstpointer mpi) {
    if (skip_without_mpi(mpi))
        return;
    assert_needs_buffers(mpi, "head-to-head", "head");
    assert_needs_buffers(mpi, "across-a-broadcast", "broadcast");
}

/* Left to chance, the recording itself may lose the race. */
static void test_image(void) {
    g_autofree char *image = program_path("../../data/examples/image");
    g_autofree char *path = test_source_path("data/examples/image.ari");
    g_autofree char *model = test_read_file(path);
    g_autofree char *launch = g_strdup_printf("mpiexec.mpich -n 4 %s --bug --by-chance", image);
    test_write_file("image.ari", model);
    for (int status = 1, n_tries = 0; status != 0; n_tries++) {
        g_assert_cmpint(n_tries, <, 50);
        g_free(record_launch(launch, "--yield", 0));
        g_auto(TestResult) matched = test_clew("query", BUNDLE, "image.ari");
        status = matched.status;
    }
    g_autoptr(json_object) plain = explore_as_json("", 0);
    g_assert_cmpstr(text_at(item_at(plain, "races", 0, 1), "data"), ==, "changed");
    g_auto(TestResult) modelled = explore("--script image.ari", 1);
    assert_contains(modelled.out, "takes rank 2's message before rank 1's");
    assert_contains(modelled.out, "error: script");
}

static void test_no_bundle_is_replaced(void) {
    record_good((Run){.n_ranks = 3, .program = "orders stolen"});
    g_auto(TestResult) refused = explore("-o " BUNDLE, 2);
    g_auto(TestResult) first = explore("", 1);
    g_auto(TestResult) second = run_clew("", "explore " BUNDLE, 1);
    assert_contains(second.out, "It is kept as test-failing-2.clew");
    g_auto(TestResult) hung = run_clew("", "explore " KEPT, 2);
    assert_contains(hung.err, "this run did not finish");
}

int main(int argc, char **argv) {
    static const char *const ways[] = {"probe",   "iprobe",   "mprobe",  "sendrecv", "persistent",
                                       "waitany", "waitsome", "testany", "test"};
    test_init(&argc, &argv);
    g_test_add_data_func("/explore/stolen/mpich", NULL, test_stolen_message);
    g_test_add_data_func("/explore/stolen/openmpi", "openmpi", test_stolen_message);
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *name = g_strconcat("/explore/choosing/", ways[i], NULL);
        g_test_add_data_func(name, ways[i], test_way_of_choosing);
    }
    g_test_add_func("/explore/poll-that-misses", test_poll_that_misses);
    g_test_add_func("/explore/fewest-changes", test_fewest_changes);
    g_test_add_data_func("/explore/without-buffers/mpich", NULL, test_without_buffers);
    g_test_add_data_func("/explore/without-buffers/openmpi", "openmpi", test_without_buffers);
    g_test_add_func("/explore/image", test_image);
    g_test_add_func("/explore/no-bundle-is-replaced", test_no_bundle_is_replaced);
    return test_run();
}
