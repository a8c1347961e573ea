/* The verdicts on recorded runs that stand still, for good or only for a time. */
#include "../mpi/recording.h"
#include "check/check.h"
#include "check/hangs/thresholds.h"
#include "formats/bundle/bundle.h"
#include "formats/storage/manifest.h"

#include <glib/gstdio.h>
#include <signal.h>

typedef struct {
    const char *scenario;
    const char *words;
    int n_ranks;
    int status; /* of `clew check` */
} Case;

/* Correct, but they wait for the test. */
static const Case pauses[] = {
    {"late-callback", "its ranks can make progress", 2},
    {"late-exit-handler", "its ranks can make progress", 2},
    {"late-thread", "while a thread outside MPI may yet call it", 2},
    {"any-with-idup", "its ranks can make progress", 3},
    {"any-with-file", "its ranks can make progress", 3},
    {"any-with-generalized", "may wait for a request or message that the trace does not show", 2},
    {"two-polls", "its ranks can make progress", 3},
    {"many-polls", "may wait for a request or message that the trace does not show", 3},
};

/* `clew record` ends these by itself. */
static const Case deadlocks[] = {
    {"after-lock", "every rank that could send one has finished or waits too", 2},
    {"in-finalize", "Ranks {0,1} wait for each other", 2},
    {"in-callback", "Ranks {0,1} wait for each other", 2},
    {"idle-pool", "Ranks {0,1} wait for each other", 2},
    {"workers", "Ranks {0,1} wait for each other", 2},
    {"leaders-tags", "for rank 1 to lead the other group, with tag 0", 3},
    {"absent-member", "Rank 1 waits in MPI_Intercomm_create", 3},
    {"in-window-free", "Rank 0 waits in MPI_Win_free", 2},
    {"held-lock", "for rank 0 to give up the lock of MPI_Win_lock", 2},
    {"in-file-call", "Rank 0 waits in MPI_File_write_at_all", 2},
};

/* These are never certain. */
static const Case doubts[] = {
    {"polling-workers", "Rank 0 spins in MPI_Testall", 2, 1},
    {"poll-gives-up", "Rank 0 waits in MPI_Recv", 3, 1},
    {"in-create-group", "Rank 0 waits in MPI_Comm_create_group", 2, 1},
    {"late-thread", "cannot tell whether ranks {0,1}", 2},
};

static char *command_for(const Case *test, const char *options) {
    g_autofree char *program = g_strconcat("hangs ", test->scenario, NULL);
    g_unlink("go");
    return record_command((Run){NULL, test->n_ranks, options, program, "../check"});
}

static void assert_check_says(const char *words, int status) {
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    assert_contains(check.out, words);
    g_assert_cmpint(check.status, ==, status);
}

/* Whether no rank has made a call for longer than certainty takes. Nothing may be certain by then.
 */
static gboolean stands_still(void) {
    g_autoptr(ClewHistory) history = clew_bundle_read(BUNDLE, NULL, NULL);
    g_autoptr(GPtrArray) findings = history ? clew_check_errors(history, NULL, NULL) : NULL;
    for (guint i = 0; findings && i < findings->len; i++)
        g_assert_false(clew_diagnostics_get(findings, i)->is_certain_hang);
    for (guint32 pid = 0; history && pid < history->n_procs; pid++)
        if (clew_seconds_silent(history, pid) < 1.5)
            return FALSE;
    return history != NULL;
}

static gboolean live_check_says(const char *words) {
    g_auto(TestResult) live = test_clew("check", BUNDLE);
    return strstr(live.out, words) != NULL;
}

static GSubprocess *record_until_still(const Case *test, const char *options) {
    g_autofree char *command = command_for(test, options);
    g_autofree char *script = g_strconcat("exec ", command, NULL);
    GSubprocess *process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                         NULL, "sh", "-c", script, NULL);
    gint64 deadline = g_get_monotonic_time() + 30 * G_TIME_SPAN_SECOND;
    while (!(stands_still() && live_check_says(test->words)) && g_get_monotonic_time() < deadline)
        g_usleep(100 * G_TIME_SPAN_MILLISECOND);
    return process;
}

static void assert_ends_with(GSubprocess *process, int status) {
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_assert_cmpint(g_subprocess_get_exit_status(process), ==, status);
}

static void test_pause(gconstpointer data) {
    const Case *test = data;
    g_autoptr(GSubprocess) process = record_until_still(test, "--yield --stop-on-deadlock");
    assert_check_says(test->words, 0);
    g_assert_true(g_file_set_contents("go", "", 0, NULL));
    assert_ends_with(process, 0);
    assert_check_says("0 errors", 0);
}

static void test_deadlock(gconstpointer data) {
    const Case *test = data;
    g_autofree char *command = command_for(test, "--yield --stop-on-deadlock");
    g_auto(TestResult) run = run_shell("%s", command);
    assert_contains(run.err, "the run is deadlocked");
    assert_check_says(test->words, 1);
}

static void test_doubt(gconstpointer data) {
    const Case *test = data;
    g_autoptr(GSubprocess) process = record_until_still(test, "--stop-on-deadlock");
    g_subprocess_send_signal(process, SIGTERM);
    assert_ends_with(process, 128 + SIGTERM);
    assert_check_says(test->words, test->status);
}

/* As for ranks on another host. */
static void forget_threads(void) {
    json_object *manifest = clew_manifest_load(BUNDLE, NULL, NULL);
    json_object_object_del(manifest, "threads");
    g_assert_true(clew_manifest_save(manifest, BUNDLE, NULL));
    json_object_put(manifest);
}

static void test_unseen_threads(void) {
    test_deadlock(&(Case){"idle-pool", "wait for each other", 2});
    g_assert_false(live_check_says("another thread"));
    forget_threads();
    assert_check_says("cannot tell whether ranks {0,1} had another thread", 1);
    stands_still();
}

/* Any call shows that a thread is there, even one that makes no event. */
static void test_unseen_caller(void) {
    test_doubt(&(Case){"late-main-thread", "0 errors", 2});
    forget_threads();
    assert_check_says("0 errors", 0);
}

static void test_exit_in_call(void) {
    g_autofree char *command = command_for(&(Case){"exit-in-call", NULL, 2}, "--yield");
    g_auto(TestResult) run = run_shell("%s", command);
    assert_check_says("Rank 0 died first: exited with status 3 within MPI_Send", 1);
}

static void add_cases(const char *group, const Case *cases, gsize n, GTestDataFunc function) {
    for (gsize i = 0; i < n; i++) {
        g_autofree char *path = g_strdup_printf("/hangs/%s/%s", group, cases[i].scenario);
        g_test_add_data_func(path, &cases[i], function);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    add_cases("pause", pauses, G_N_ELEMENTS(pauses), test_pause);
    add_cases("deadlock", deadlocks, G_N_ELEMENTS(deadlocks), test_deadlock);
    add_cases("doubt", doubts, G_N_ELEMENTS(doubts), test_doubt);
    g_test_add_func("/hangs/unseen-threads", test_unseen_threads);
    g_test_add_func("/hangs/unseen-caller", test_unseen_caller);
    g_test_add_func("/hangs/exit-in-call", test_exit_in_call);
    return test_run();
}
