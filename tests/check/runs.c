/* Records a faulty and a corrected program for each kind of finding. */
#include "../mpi/recording.h"

#include <glib/gstdio.h>
#include <json.h>
#include <signal.h>

enum { FAILS = -1 };

typedef struct {
    const char *scenario;
    const char *kind;
    const char *ranks; /* the first few */
    const char *words;
    int status; /* of `clew record` */
    gboolean with_open_mpi_too;
} Fault;

static const Fault faults[] = {
    {"receive-first", "deadlock", "0,3,2,1", "Ranks {0..3} wait for each other", 1},
    {"send-first", "deadlock", "0,1,2,3", "Blocked behind that: ranks {2,3} in MPI_Barrier", 1,
     TRUE},
    {"wrong-tag", "deadlock", "2,3", "rank 2 sent tag 3; rank 3 waits for tag 2", 1},
    {"one-too-many", "deadlock", "1,2,3,0", "Ranks {1..3} reached MPI_Finalize", 1},
    {"wait-any", "deadlock", "0,1,2,3", "Rank 0 waits in MPI_Waitany", 1},
    {"split-too-soon", "deadlock", "0,1,2,3", "in MPI_Comm_split", 1},
    {"fault", "crash", "2",
     "Rank 2 died first: killed by SIGSEGV at faults.c:76. Its last call was MPI_Barrier", FAILS},
    {"give-up", "crash", "1", "called MPI_Abort with code 7", FAILS, TRUE},
    {"leave-early", "crash", "3", "exited with status 5 without MPI_Finalize", FAILS},
    {"vanish", "crash", "2", "Rank 2 probably died first", FAILS, TRUE},
    {"beyond-the-edge", "invalid-argument", "3", "the source 4, in a group of 4", FAILS, TRUE},
    {"negative-peer", "invalid-argument", "1", "the destination -", FAILS},
    {"negative-tag", "invalid-argument", "1", "the tag -1", FAILS},
    {"negative-count", "invalid-argument", "1", "the count -2", FAILS},
    {"null-datatype", "invalid-argument", "1", "a null datatype", FAILS},
    {"null-comm", "invalid-argument", "1", "a null communicator", FAILS, TRUE},
    {"no-such-root", "invalid-argument", "2", "the root 4", FAILS},
    {"uncommitted", "invalid-argument", "3", "a datatype that is not committed", FAILS, TRUE},
    {"half-an-exchange", "deadlock", "0,2", "for a message from rank 2 with tag 5", 1},
    {"unread", "unread-message", "2,3,0", "There are 2 such cases"},
    {"other-operation", "collective-mismatch", "2,0,1,3", "Rank 2: bcast in MPI_Bcast", FAILS},
    {"other-root", "collective-mismatch", "1,0,2,3", "Ranks {0,2,3}: root 0"},
    {"other-reduction", "collective-mismatch", "0,1,2,3", "Rank 0: MPI_MAX", 0, TRUE},
    {"other-size", "collective-mismatch", "3,0,1,2", "Rank 3: 4 bytes to send"},
    {"other-sum", "collective-mismatch", "1,3,0,2", "Rank 1 expects 20 bytes from rank 3"},
    {"bridge-size", "collective-mismatch", "2,", "Rank 2: 8 bytes to send"},
    {"bridge-gathered", "collective-mismatch", "0,3,1,2", "Rank 0 expects 20 bytes from rank 3"},
    {"bridge-sum", "collective-mismatch", "2,0", "Rank 2 expects 12 bytes from rank 0"},
    {"neighbour-size", "collective-mismatch", "2,", "Rank 2: 12 bytes to receive"},
    {"skipped", "collective-mismatch", "1,0,2,3", "Rank 1 reached MPI_Finalize without the barrier",
     1},
    {"other-type", "type-mismatch", "2,0,1,3", "rank 2 gave MPI_FLOAT"},
    {"derived-types", "type-mismatch", "1,0", "agree for the first 20 bytes", 0, TRUE},
    {"plain-types", "type-mismatch", "1,0", "receives MPI_INT"},
    {"too-small", "truncation", "1,0", "has room for 20 bytes", FAILS},
    {"too-small-unfatally", "truncation", "1,0", "sent 40 bytes"},
    {"leaked-send", "leaked-request", "2", "MPI_Isend"},
    {"leaked-receive", "leaked-request", "3", "MPI_Irecv"},
    {"eager-ring", "unsafe-buffering", "0,1,2,3", "There are 3 such cases"},
    {"wait-too-soon", "unsafe-buffering", "0,1,2,3",
     "Rank 0 would wait for rank 1 to post the receive"},
    {"overtaken-broadcast", "unsafe-buffering", "0,1", "Rank 0 would wait in MPI_Bcast"},
    {"send-across-split", "unsafe-buffering", "0,1", "Rank 1 would wait in MPI_Comm_split"},
    {"race", "message-race", "0", "but could have got"},
};

typedef struct {
    TestResult result;
    json_object *report;
} Check;

static void clear_check(Check *check) {
    test_result_clear(&check->result);
    json_object_put(check->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, clear_check)

static Check check_bundle(void) {
    Check check = {test_clew("check", BUNDLE, "--json")};
    check.report = json_tokener_parse(check.result.out);
    g_assert_nonnull(check.report);
    return check;
}

static json_object *finding_at(const Check *check, gsize index) {
    return json_object_array_get_idx(json_object_object_get(check->report, "findings"), index);
}

static const char *text_of(json_object *finding, const char *key) {
    return json_object_get_string(json_object_object_get(finding, key));
}

static guint count_with(const Check *check, const char *key, const char *value) {
    guint count = 0;
    for (gsize i = 0; finding_at(check, i); i++)
        count += g_str_equal(text_of(finding_at(check, i), key), value);
    return count;
}

static void assert_first_ranks(json_object *finding, const char *expected) {
    const char *list = json_object_to_json_string_ext(json_object_object_get(finding, "ranks"),
                                                      JSON_C_TO_STRING_PLAIN);
    g_autofree char *start = g_strndup(list + 1, strlen(expected));
    g_assert_cmpstr(start, ==, expected);
}

static void assert_first_site_is_marked(json_object *finding) {
    const char *site = json_object_get_string(
        json_object_array_get_idx(json_object_object_get(finding, "sites"), 0));
    g_assert_true(g_str_has_prefix(site, "faults.c:"));
    g_autofree char *path = test_source_path("tests/check/programs/faults.c");
    g_autofree char *source = test_read_file(path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    assert_contains(lines[g_ascii_strtoll(site + strlen("faults.c:"), NULL, 10) - 1], "/* here */");
}

static char *command_for(const char *mpi, const char *options, const char *scenario,
                         const char *mode) {
    g_autofree char *program = g_strdup_printf("faults %s %s", scenario, mode);
    return record_command((Run){mpi, 4, options, program, "../check"});
}

static TestResult record_scenario(const char *mpi, const char *scenario, const char *mode) {
    g_autofree char *command = command_for(mpi, "--yield --stop-on-deadlock", scenario, mode);
    return run_shell("%s", command);
}

static void check_fault(const Fault *fault, const char *mpi) {
    g_auto(TestResult) run = record_scenario(mpi, fault->scenario, "bug");
    g_auto(Check) check = check_bundle();
    json_object *finding = finding_at(&check, 0);
    g_test_message("%s", check.result.out);
    g_assert_cmpint(fault->status == FAILS && run.status != 0 ? FAILS : run.status, ==,
                    fault->status);
    g_assert_cmpstr(text_of(finding, "kind"), ==, fault->kind);
    assert_contains(text_of(finding, "message"), fault->words);
    assert_first_ranks(finding, fault->ranks);
    assert_first_site_is_marked(finding);
    gboolean is_error = g_str_equal(text_of(finding, "severity"), "error");
    g_assert_cmpint(check.result.status, ==, is_error);
    g_assert_cmpuint(count_with(&check, "severity", "error"), ==, (guint)is_error);
    if (fault->status != 0)
        assert_contains(run.err, fault->kind);
}

static void test_faulty(gconstpointer fault) {
    check_fault(fault, NULL);
}

static void test_open_mpi(gconstpointer fault) {
    check_fault(fault, "openmpi");
}

static void test_corrected(gconstpointer data) {
    const Fault *fault = data;
    g_auto(TestResult) run = record_scenario(NULL, fault->scenario, "corrected");
    g_auto(Check) check = check_bundle();
    g_test_message("%s", check.result.out);
    g_assert_cmpint(run.status, ==, 0);
    g_assert_cmpint(check.result.status, ==, 0);
    g_assert_cmpuint(
        count_with(&check, "kind", fault->kind) + count_with(&check, "severity", "warning"), ==, 0);
}

/* A busy machine may delay the corrected program too, but the pause shows whatever else does. */
static void test_late_sender(void) {
    g_auto(TestResult) run = record_scenario(NULL, "late-sender", "bug");
    g_auto(Check) check = check_bundle();
    json_object *finding = finding_at(&check, 0);
    g_assert_cmpstr(text_of(finding, "kind"), ==, "wait");
    assert_first_ranks(finding, "2,0");
    assert_first_site_is_marked(finding);
    assert_contains(check.result.out, "The critical path takes");
    g_assert_cmpint(check.result.status, ==, 0);
}

static gboolean live_check_says(const char *words) {
    g_auto(TestResult) live = test_clew("check", BUNDLE);
    return g_file_test("ready", G_FILE_TEST_EXISTS) && strstr(live.out, words);
}

/* Looks at the live run until it says `words`, then stops it. */
static void record_until(const char *scenario, const char *options, const char *words) {
    g_autofree char *command = command_for(NULL, options, scenario, "bug");
    g_autofree char *script = g_strconcat("exec ", command, NULL);
    g_unlink("ready");
    g_autoptr(GSubprocess) process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                         NULL, "sh", "-c", script, NULL);
    gint64 deadline = g_get_monotonic_time() + 100 * G_TIME_SPAN_SECOND;
    while (!live_check_says(words))
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
    g_subprocess_send_signal(process, SIGTERM);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_assert_cmpint(g_subprocess_get_exit_status(process), ==, 128 + SIGTERM);
}

static void test_progress_is_no_deadlock(gconstpointer scenario) {
    gboolean is_ring = g_str_equal(scenario, "busy-ring");
    record_until(scenario, "--yield --stop-on-deadlock",
                 is_ring ? "still going" : "Rank 2: polling with MPI_Iprobe");
    g_auto(Check) check = check_bundle();
    assert_contains(check.result.out, "stopped while its ranks could still make progress");
    g_assert_cmpint(check.result.status, ==, 0);
}

/* It is reported, but is never certain enough to end the run. */
static void test_spinning(void) {
    record_until("spin", "--stop-on-deadlock", "Rank 0 spins in MPI_Test");
    g_auto(Check) check = check_bundle();
    g_assert_cmpstr(text_of(finding_at(&check, 0), "kind"), ==, "deadlock");
    assert_first_ranks(finding_at(&check, 0), "0,1]");
}

static void test_exports_keep_the_diagnosis(void) {
    g_auto(TestResult) run = record_scenario(NULL, "fault", "bug");
    const char *const exports[] = {"crash.csv", "crash.otf2", "crash.clewz"};
    for (gsize i = 0; i < G_N_ELEMENTS(exports); i++) {
        g_auto(TestResult) exported = test_clew("export", BUNDLE, "-o", exports[i]);
        g_auto(TestResult) check = test_clew("check", exports[i]);
        assert_contains(check.out,
                        "error: crash\n  Rank 2 died first: killed by SIGSEGV at faults.c:76.\n");
        assert_contains(check.out, "\n1 error, 0 warnings");
    }
}

static void add_case(const char *group, const Fault *fault, GTestDataFunc function) {
    g_autofree char *path = g_strdup_printf("/check/%s/%s", group, fault->scenario);
    g_test_add_data_func(path, fault, function);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        add_case("faulty", &faults[i], test_faulty);
        add_case("corrected", &faults[i], test_corrected);
        if (faults[i].with_open_mpi_too && g_getenv("CLEW_TEST_OPEN_MPI"))
            add_case("openmpi", &faults[i], test_open_mpi);
    }
    g_test_add_func("/check/late-sender", test_late_sender);
    g_test_add_data_func("/check/progress/busy-ring", "busy-ring", test_progress_is_no_deadlock);
    g_test_add_data_func("/check/progress/long-work", "long-work", test_progress_is_no_deadlock);
    g_test_add_func("/check/spinning", test_spinning);
    g_test_add_func("/check/exports", test_exports_keep_the_diagnosis);
    return test_run();
}
