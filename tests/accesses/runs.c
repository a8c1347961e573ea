/* Models, differences, exports and replays of real runs that use windows and files. */
#include "../formats/histories.h"
#include "../replay/replaying.h"
#include "formats/storage/folder.h"

#include <glib/gstdio.h>

typedef struct {
    const char *scenario;
    const char *model; /* part of it */
    const char *cut;   /* or NULL if it cannot be replayed */
    const char *halts; /* as a pattern */
    const char *fault; /* or NULL */
    const char *departure;
} Case;

static const Case cases[] = {
    {"fences", "O_put[peer == (pid + 1) % NPROCS]", "after where(O_put, pid == 1)[8]",
     "MPI_Put MPI_Put MPI_Put MPI_Put", "target",
     "Expected  a put to 3, which is (pid + 1) % NPROCS\n  Found     a put to 0"},
    {"epochs", "O_win_wait[peer == (pid - 1) % NPROCS]", "after where(O_win_wait, pid == 1)[3]",
     "MPI_Win_wait MPI_Win_post MPI_Win_wait MPI_Win_start", "put",
     "An event is missing.\n  Expected  a put to 1"},
    {"flushes", "O_win_flush[peer == (pid + 1) % NPROCS]", NULL, NULL, "flush",
     "Expected  a win_flush for 3"},
    {"polling", "(O_fetch_and_op O_win_flush)*", "after where(O_put, pid == 1)[8]", "* MPI_Put * *",
     "put", "Expected  a put to 1"},
    {"tasks", "O_fetch_and_op[peer == 0]"},
    {"files", "C_file_write_at_all", "after where(F_write, pid == 1)[4]",
     "MPI_File_write_at MPI_File_write_at MPI_File_write_at MPI_File_write_at"},
};

static Run run_of(const char *program) {
    return (Run){.n_ranks = 4, .options = "--yield", .program = program, .folder = "../accesses"};
}

static ClewHistory *record_scenario(const char *scenario, const char *fault) {
    g_autofree char *program = g_strjoin(" ", "windows", scenario, fault, NULL);
    return record(run_of(program), 0);
}

static void keep_as_good(void) {
    clew_bundle_remove("good.clew", NULL);
    g_assert_cmpint(g_rename(BUNDLE, "good.clew"), ==, 0);
}

static void assert_reads_back(const ClewHistory *history) {
    static const char *const outputs[] = {"run.csv", "run.otf2"};
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_exports(BUNDLE, "--with-command", "--with-data", "-o", outputs[i]);
        g_autoptr(ClewHistory) again = open_history(outputs[i]);
        assert_same_history(history, again);
    }
}

static void assert_halts(const char *cut, const char *command, const char *expected) {
    g_autofree char *arguments =
        g_strdup_printf("--yield --json -e 'match all = REMAINDER; break %s' %s", cut, command);
    g_auto(TestResult) result = replay("echo continue |", arguments, 0);
    g_autofree char *halts = list_halts(result.out);
    if (!g_pattern_match_simple(expected, halts))
        g_assert_cmpstr(halts, ==, expected);
    assert_contains(result.out, "\"reason\":\"exited\",\"status\":0");
}

static void test_case(gconstpointer data) {
    const Case *test = data;
    g_autoptr(ClewHistory) history = record_scenario(test->scenario, NULL);
    g_auto(TestResult) model = test_clew("infer", BUNDLE);
    g_assert_cmpuint(history->gaps->len, ==, 0);
    assert_contains(model.out, test->model);
    assert_reads_back(history);
    if (test->cut)
        assert_halts(test->cut, "", test->halts);
    keep_as_good();
    clew_history_unref(record_scenario(test->scenario, test->fault));
    g_auto(TestResult) diff = test_clew("diff", "good.clew", BUNDLE);
    assert_contains(diff.out,
                    test->fault ? "First departure: rank 2, in iteration 5" : "No departure.");
    if (test->fault)
        assert_contains(diff.out, test->departure);
}

/* The rank that computes it has no event with that data. */
static void test_data_of_a_get(void) {
    clew_history_unref(record_scenario("gets", NULL));
    keep_as_good();
    clew_history_unref(record_scenario("gets", "data"));
    g_auto(TestResult) diff = test_clew("diff", "--data", "good.clew", BUNDLE);
    assert_contains(diff.out, "First departure: rank 3, in iteration 5");
    assert_contains(diff.out, "All that rank 2 had received was the same");
    g_assert_cmpuint(count_text(diff.out, "All that rank"), ==, 1);
}

/* In the replay the ranks come to the lock in the reverse order, and the last halts with it. */
static void test_order_of_locks(void) {
    clew_history_unref(record_scenario("locks", NULL));
    g_autofree char *launch = launch_command(run_of("windows locks reversed"));
    g_autofree char *command = g_strconcat("-- ", launch, NULL);
    assert_halts("after where(U, pid == 3)", command,
                 "MPI_Barrier MPI_Barrier MPI_Barrier MPI_Put");
}

static void test_other_file(void) {
    clew_history_unref(record_scenario("files", NULL));
    g_autofree char *launch = launch_command(run_of("windows files file"));
    g_autofree char *arguments = g_strconcat("--yield -- ", launch, " 2>&1", NULL);
    g_auto(TestResult) result = replay("", arguments, 1);
    assert_contains(result.out, "recorded: MPI_File_write_at of 1 byte on file2");
    assert_contains(result.out, ", on another file");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat("/accesses/runs/", cases[i].scenario, NULL);
        g_test_add_data_func(name, &cases[i], test_case);
    }
    g_test_add_func("/accesses/runs/data-of-a-get", test_data_of_a_get);
    g_test_add_func("/accesses/runs/order-of-locks", test_order_of_locks);
    g_test_add_func("/accesses/runs/other-file", test_other_file);
    return test_run();
}
