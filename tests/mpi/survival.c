/* Nothing is lost when a run ends badly, and nothing is disturbed when tracing does. */
#include "recording.h"

#include "formats/formats.h"

#include <glib/gstdio.h>

#define WITHOUT_ROOT "unshare --user --map-root-user"

typedef struct {
    const char *scenario;
    const char *ending;
} Death;

static const Death deaths[] = {
    {"segfault", "{1}: killed by SIGSEGV at endings.c:36\n"},
    {"overflows", "{1}: killed by SIGSEGV at endings.c:"},
    {"killed", "cut off without a record\n"},
    {"aborts", "{1}: called MPI_Abort with code 7 at endings.c:"},
    {"exits", "{1}: exited with status 5 without MPI_Finalize\n"},
};

static guint count_occurrences(const char *text, const char *part) {
    guint count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void test_death(gconstpointer data) {
    const Death *death = data;
    g_autofree char *program = g_strconcat("endings ", death->scenario, NULL);
    g_autofree char *command = record_command((Run){NULL, 2, "", program});
    g_auto(TestResult) result = run_shell("ulimit -c 0; %s", command);
    g_assert_cmpint(result.status, !=, 0);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(check_pairing(history), ==, 21);
    assert_overview_has(history, death->ending);
    assert_prints(history, "print set(pid(pending))", "{0}");
    assert_overview_has(history, "{0}: MPI_Sendrecv at endings.c:");
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

static void test_status_is_unchanged(void) {
    Run run = {NULL, 1, "", "endings status"};
    g_autofree char *launch = launch_command(run);
    g_auto(TestResult) untraced = run_shell("%s", launch);
    g_assert_cmpint(untraced.status, ==, 42);
    g_autoptr(ClewHistory) history = record(run, 42);
    assert_overview_has(history, "finished with exit status 42");
}

/* Watches the live bundle until `n_pending` calls hang and some or no rank has the ending. */
static ClewHistory *await_state(guint n_pending, const char *ending, gboolean present) {
    gint64 deadline = g_get_monotonic_time() + 100 * G_TIME_SPAN_SECOND;
    for (;; g_usleep(10000)) {
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
        g_autoptr(ClewHistory) history = clew_history_open(BUNDLE, NULL, NULL);
        gboolean found = FALSE;
        for (guint32 pid = 0; history && pid < history->n_procs; pid++)
            found |= history->processes[pid].ending == clew_intern(ending);
        if (history && history->pending->len == n_pending && found == present)
            return g_steal_pointer(&history);
    }
}

static void test_hang(gconstpointer signal_number) {
    enum { N_PENDING = 7 };
    g_autofree char *command = record_command((Run){NULL, 6, "--yield", "endings hang"});
    g_autofree char *script = g_strconcat("exec ", command, NULL);
    g_autoptr(GSubprocess) process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                         NULL, "sh", "-c", script, NULL);
    g_autoptr(ClewHistory) live = await_state(N_PENDING, "still running", TRUE);
    g_auto(TestResult) forced = test_clew("record", "--force", "-o", BUNDLE, "--", "true");
    assert_contains(forced.err, "is still being recorded");
    g_subprocess_send_signal(process, GPOINTER_TO_INT(signal_number));
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_autoptr(ClewHistory) history = await_state(N_PENDING, "still running", FALSE);
    assert_prints(history, "print call(pending); print type(pending); print tag(pending)",
                  "[MPI_Wait, MPI_Probe, MPI_Waitall, MPI_Waitall, MPI_Test, MPI_Ssend, "
                  "MPI_Comm_dup]\n[W, R, R, R, R, W, C]\n[9, 8, 1, 2, 3, 4]");
    assert_overview_has(history, "{1}: MPI_Probe at endings.c:");
}

static void assert_stopped_softly(const TestResult *result, const char *cause) {
    g_assert_cmpint(result->status, ==, 0);
    assert_contains(result->out, "done\n");
    assert_contains(result->err, cause);
    g_assert_cmpuint(count_occurrences(result->err, "tracing stops"), ==, 1);
}

static void assert_partial_and_sound(const char *gap) {
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(history->n_events, >, 100);
    g_assert_cmpuint(history->pending->len, ==, 0);
    assert_overview_has(history, gap);
    assert_overview_has(history, "Unpaired   none");
}

static void test_size_cap(void) {
    g_autofree char *command =
        record_command((Run){NULL, 2, "--yield --max-size 100K", "endings long"});
    g_auto(TestResult) result = run_shell("%s", command);
    g_assert_cmpint(result.status, ==, 0);
    assert_contains(result.out, "done\n");
    assert_partial_and_sound("calls dropped from the middle of the run, at the size limit");
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    assert_contains(check.out, "Calls dropped from the middle of the run, at the size");
    g_assert_cmpint(check.status, ==, 0);
    g_auto(TestResult) size = run_shell("cat " BUNDLE "/*.stream | wc -c");
    g_assert_cmpint(g_ascii_strtoll(size.out, NULL, 10), <=, 100 * 1024);
}

static void test_tiny_size_cap(void) {
    g_autofree char *command =
        record_command((Run){NULL, 2, "--yield --max-size 30K", "endings long"});
    g_auto(TestResult) result = run_shell("%s", command);
    assert_stopped_softly(&result, "size limit");
    assert_partial_and_sound("tracing stopped at the size limit: 2");
}

static void test_full_disk(void) {
    if (skip_without(WITHOUT_ROOT " --mount"))
        return;
    g_autofree char *command = record_command((Run){NULL, 2, "--yield", "endings long"});
    g_autofree char *script = g_strdup_printf("mkdir -p small && mount -t tmpfs -o size=300k none "
                                              "small && cd small && %s && cp -r " BUNDLE " ..",
                                              command);
    g_autofree char *quoted = g_shell_quote(script);
    g_auto(TestResult) result = run_shell(WITHOUT_ROOT " --mount sh -c %s", quoted);
    g_assert_cmpint(result.status, ==, 0);
    assert_contains(result.out, "done\n");
    assert_partial_and_sound("calls dropped from the middle of the run");
}

static void test_force(void) {
    Run run = {NULL, 2, "", "endings short"};
    g_autofree char *plain = record_command(run);
    run.options = "--force";
    g_autofree char *forced = record_command(run);
    g_auto(TestResult) first = run_shell("%s && echo kept >" BUNDLE "/session.ari", plain);
    g_auto(TestResult) second = run_shell("%s", plain);
    g_assert_cmpint(second.status, ==, 2);
    g_auto(TestResult) typo = test_clew("record", "--force", "-o", BUNDLE, "--", "./no-such");
    g_assert_cmpint(typo.status, ==, 2);
    g_assert_true(g_file_test(BUNDLE "/session.ari", G_FILE_TEST_EXISTS));
    g_auto(TestResult) third = run_shell("%s", forced);
    g_assert_cmpint(third.status, ==, 0);
    g_assert_false(g_file_test(BUNDLE "/session.ari", G_FILE_TEST_EXISTS));

    g_auto(TestResult) made = run_shell("mkdir own.clew && echo {} >own.clew/manifest.json && "
                                        "cp -r " BUNDLE " work && echo text >work/thesis.txt");
    g_auto(TestResult) other = test_clew("record", "--force", "-o", "own.clew", "--", "true");
    assert_contains(other.err, "is not a bundle");
    g_auto(TestResult) mixed = test_clew("record", "--force", "-o", "work", "--", "true");
    assert_contains(mixed.err, "holds other files");
    g_assert_true(g_file_test("work/thesis.txt", G_FILE_TEST_EXISTS));
}

static void test_children_leave_no_streams(void) {
    g_autoptr(ClewHistory) history = record((Run){NULL, 2, "", "endings children"}, 0);
    g_assert_cmpuint(check_pairing(history), ==, 4);
    assert_overview_has(history, "{0,1}: finished\n");
    g_auto(TestResult) listing = run_shell("ls " BUNDLE);
    g_assert_cmpstr(listing.out, ==, "manifest.json\nrank-0.stream\nrank-1.stream\n");
}

static void test_preload_by_hand(void) {
    Run run = {NULL, 2, "", "endings short"};
    remove_bundle();
    g_autofree char *launch = launch_command(run);
    g_autofree char *tracers = program_path("../../tracer");
    g_autofree char *command =
        g_strdup_printf("LD_LIBRARY_PATH=%s LD_PRELOAD=libclew-mpich.so CLEW_OUTPUT=" BUNDLE " %s",
                        tracers, launch);
    g_auto(TestResult) first = run_shell("%s", command);
    g_auto(TestResult) second = run_shell("%s", command);
    g_assert_cmpint(second.status, ==, 0);
    g_assert_cmpuint(count_occurrences(second.err, "already holds a run"), ==, 1);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(check_pairing(history), ==, 100);
    assert_prints(history, "print count(set(site(W))); print call(C)",
                  "1\n[MPI_Barrier, MPI_Barrier]");
}

static void test_scratch(void) {
    g_autoptr(ClewHistory) whole = record((Run){NULL, 2, "--scratch disk", "endings short"}, 0);
    g_assert_cmpuint(check_pairing(whole), ==, 100);
    g_autofree char *command = record_command((Run){NULL, 2, "--scratch disk", "endings killed"});
    g_auto(TestResult) result = run_shell("%s", command);
    g_assert_no_errno(g_rmdir("disk"));
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(check_pairing(history), ==, 21);
}

/* Rank 1 has a disk of its own, which is out of sight when the run has ended. */
static void test_gather(void) {
    remove_bundle();
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *program = program_path("mpich-endings killed");
    g_autofree char *script = g_strdup_printf(
        "mpiexec.mpich -n 1 %s : -n 1 -env CLEW_SCRATCH far %s; mv far gone", program, program);
    g_autofree char *quoted = g_shell_quote(script);
    g_auto(TestResult) result =
        run_shell("%s record -o " BUNDLE " --scratch near -- sh -c %s", clew, quoted);
    assert_contains(result.err, "1 stream is still on other nodes");
    g_autoptr(ClewHistory) partial = open_bundle();
    assert_overview_has(partial, "run `clew gather` there: 1");
    g_assert_no_errno(g_rename("gone", "far"));
    g_auto(TestResult) gathered = test_clew("gather", BUNDLE);
    g_assert_cmpint(gathered.status, ==, 0);
    g_assert_no_errno(g_rmdir("far"));
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(check_pairing(history), ==, 21);
}

static void test_skewed_clock(void) {
    if (skip_without(WITHOUT_ROOT " --time --monotonic 1000 --fork"))
        return;
    remove_bundle();
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *program = program_path("mpich-endings short");
    g_auto(TestResult) result = run_shell(
        WITHOUT_ROOT
        " %s record -o " BUNDLE " --yield --timeout 120 -- mpiexec.mpich -launcher "
        "fork -iface lo -hosts 127.0.0.1,127.0.0.2 -ppn 1 -genv UCX_NET_DEVICES lo -n 1 %s : -n 1 "
        "unshare --time --monotonic 1000 --fork %s",
        clew, program, program);
    g_assert_cmpint(result.status, ==, 0);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(check_pairing(history), ==, 100);
    assert_prints(history,
                  "print all(map(R, time + duration + 1e-12 >= time(partner(self))))\n"
                  "print max(time(leaf) + duration(leaf)) < 120",
                  "1\n1");
}

/* The pipe stays open as long as the launcher lives. */
static void test_deaf_launcher(void) {
    remove_bundle();
    g_autofree char *clew = program_path("../../app/clew");
    g_auto(TestResult) result =
        run_shell("%s record -o " BUNDLE " -- sh -c 'trap \"\" TERM; sleep 0.5; kill -KILL $PPID; "
                  "sleep 20 >&- 2>&-; echo alive' | cat",
                  clew);
    g_assert_cmpstr(result.out, ==, "");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(deaths); i++) {
        g_autofree char *path = g_strconcat("/survival/death/", deaths[i].scenario, NULL);
        g_test_add_data_func(path, &deaths[i], test_death);
    }
    g_test_add_func("/survival/status", test_status_is_unchanged);
    g_test_add_data_func("/survival/hang/interrupted", GINT_TO_POINTER(SIGINT), test_hang);
    g_test_add_data_func("/survival/hang/recorder-killed", GINT_TO_POINTER(SIGKILL), test_hang);
    g_test_add_func("/survival/deaf-launcher", test_deaf_launcher);
    g_test_add_func("/survival/size-cap", test_size_cap);
    g_test_add_func("/survival/tiny-size-cap", test_tiny_size_cap);
    g_test_add_func("/survival/full-disk", test_full_disk);
    g_test_add_func("/survival/force", test_force);
    g_test_add_func("/survival/children", test_children_leave_no_streams);
    g_test_add_func("/survival/preload-by-hand", test_preload_by_hand);
    g_test_add_func("/survival/scratch", test_scratch);
    g_test_add_func("/survival/gather", test_gather);
    g_test_add_func("/survival/skewed-clock", test_skewed_clock);
    return test_run();
}
