/* Real runs give the same answers in parts, in slices and over MPI as they do whole. */
#include "answers.h"

#include "formats/formats.h"

#include <glib/gstdio.h>

#define IN_PARTS "CLEW_PART_SIZE=40K"

static void record_as(const char *name, Run run, int status) {
    g_autoptr(ClewHistory) history = record(run, status);
    g_assert_no_errno(g_rename(BUNDLE, name));
}

static const char *errors(void) {
    if (!g_file_test("errs.clew", G_FILE_TEST_EXISTS))
        record_as("errs.clew", marathon(3, "--yield", "errs 600"), 0);
    return "errs.clew";
}

static const char *deadlock(void) {
    if (!g_file_test("hung.clew", G_FILE_TEST_EXISTS))
        record_as("hung.clew", marathon(2, "--max-size 200K --stop-on-deadlock", "deadlocks 9000"),
                  1);
    return "hung.clew";
}

static TestResult ask(const char *settings, const char *command, const char *trace) {
    g_autofree char *words = g_strdup_printf("%s --json %s", command, trace);
    return run_clew(settings, words);
}

static void assert_same_faults(TestResult whole, TestResult other) {
    g_autofree char *expected = list_faults(whole.out);
    g_autofree char *found = list_faults(other.out);
    g_assert_cmpstr(found, ==, expected);
    g_assert_cmpint(other.status, ==, 1);
}

static void assert_same_profile(TestResult whole, TestResult other) {
    double seconds = sum_column(whole.out, "seconds");
    double wait = sum_column(whole.out, "wait");
    assert_same_counts(whole, other);
    g_assert_cmpfloat_with_epsilon(sum_column(other.out, "seconds"), seconds, seconds / 1000);
    g_assert_cmpfloat(wait, >, 0);
    g_assert_cmpfloat(sum_column(other.out, "wait"), >, 0);
}

static void test_parts(gconstpointer make) {
    const char *trace = ((const char *(*)(void))make)();
    for (const char *const *command = (const char *[]){"info", "check", "profile", NULL}; *command;
         command++) {
        g_auto(TestResult) whole = ask("", *command, trace);
        g_auto(TestResult) parts = ask(IN_PARTS, *command, trace);
        if (g_str_equal(*command, "check"))
            assert_same_faults(whole, parts);
        else if (g_str_equal(*command, "profile"))
            assert_same_profile(whole, parts);
        else
            g_assert_cmpstr(parts.out, ==, whole.out);
    }
}

static void test_spread(gconstpointer make) {
    const char *trace = ((const char *(*)(void))make)();
    g_autofree char *check = g_strconcat("check --json ", trace, NULL);
    g_autofree char *profile = g_strconcat("profile --json ", trace, NULL);
    g_autofree char *stacks = g_strconcat("stacks ", trace, NULL);
    g_auto(TestResult) whole = run_clew("", check);
    g_auto(TestResult) one = run_spread(1, "", check);
    g_auto(TestResult) two = run_spread(2, IN_PARTS, check);
    g_auto(TestResult) too_many = run_spread(4, "", check);
    assert_same_faults(whole, one);
    assert_contains(one.out, "cannot be spread over processes, and were left out");
    g_assert_cmpstr(two.out, ==, one.out);
    g_assert_cmpstr(too_many.out, ==, one.out);
    g_auto(TestResult) costs = run_clew("", profile);
    g_auto(TestResult) spread_costs = run_spread(2, IN_PARTS, profile);
    assert_same_profile(costs, spread_costs);
    g_auto(TestResult) places = run_clew("", stacks);
    g_auto(TestResult) spread_places = run_spread(2, "", stacks);
    g_assert_cmpstr(spread_places.out, ==, places.out);
}

static void test_faults_are_found(void) {
    g_auto(TestResult) check = ask("", "check", errors());
    g_autofree char *faults = list_faults(check.out);
    for (const char *const *mark = (const char *[]){"real", "odd", "unread", NULL}; *mark; mark++) {
        g_autofree char *line = marathon_line(*mark);
        assert_contains(faults, line);
    }
}

static void test_open_mpi(void) {
    if (!g_getenv("CLEW_TEST_OPEN_MPI")) {
        g_test_skip("there is no Open MPI");
        return;
    }
    g_autofree char *program = program_path("../../app/clew-mpi");
    g_auto(TestResult) whole = ask("", "check", errors());
    g_auto(TestResult) spread =
        run_shell("mpiexec.openmpi --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl "
                  "self,vader --mca oob_tcp_if_include lo -n 2 %s check --json errs.clew",
                  program);
    assert_same_faults(whole, spread);
}

static void test_one_process_fails(void) {
    g_auto(TestResult) made =
        run_shell("cp -r %s broken.clew && echo 'This is a letter and no stream at all.' "
                  ">broken.clew/rank-2.stream",
                  errors());
    g_auto(TestResult) result = run_spread(3, "", "check broken.clew");
    g_assert_cmpint(result.status, ==, 2);
    g_assert_cmpstr(result.out, ==, "");
    g_assert_cmpstr(result.err, ==,
                    "clew: broken.clew/rank-2.stream: not a stream that Clew recorded\n");
}

static ClewHistory *open_part(TestResult sliced) {
    g_assert_cmpstr(sliced.err, ==, "");
    g_assert_cmpint(sliced.status, ==, 0);
    test_result_clear(&sliced);
    ClewHistory *part = clew_history_open("part.clew", NULL, NULL);
    g_assert_nonnull(part);
    assert_pairs_fit(part);
    return part;
}

static void test_slice_to_finding(void) {
    g_autoptr(ClewHistory) whole = clew_history_open(errors(), NULL, NULL);
    g_autoptr(ClewHistory) part =
        open_part(run_clew("", "slice errs.clew --force -o part.clew --finding type-mismatch"));
    g_auto(TestResult) check = ask("", "check", "part.clew");
    g_autofree char *faults = list_faults(check.out);
    g_assert_true(g_str_has_prefix(faults, "type-mismatch"));
    g_assert_cmpuint(part->n_events, <, whole->n_events);
    g_autoptr(ClewHistory) spread =
        open_part(run_spread(2, "", "slice errs.clew --force -o part.clew --finding 1"));
    g_assert_cmpuint(spread->n_events, ==, part->n_events);
}

static void test_slice_of_the_end(void) {
    g_auto(TestResult) whole = ask("", "check", deadlock());
    g_auto(TestResult) packed = test_clew("export", "hung.clew", "-o", "hung.clewz");
    g_autoptr(ClewHistory) part =
        open_part(run_clew("", "slice hung.clewz --force -o part.clew --last 0.0001"));
    g_auto(TestResult) check = ask("", "check", "part.clew");
    g_assert_cmpuint(part->n_events, <, 2000);
    assert_same_faults(whole, check);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/parts/faults-are-found", test_faults_are_found);
    g_test_add_data_func("/parts/errors", errors, test_parts);
    g_test_add_data_func("/parts/deadlock", deadlock, test_parts);
    g_test_add_data_func("/spread/errors", errors, test_spread);
    g_test_add_data_func("/spread/deadlock", deadlock, test_spread);
    g_test_add_func("/spread/open-mpi", test_open_mpi);
    g_test_add_func("/spread/one-process-fails", test_one_process_fails);
    g_test_add_func("/slice/finding", test_slice_to_finding);
    g_test_add_func("/slice/end", test_slice_of_the_end);
    return test_run();
}
