/* The tracer changes nothing that a correct program does, and never loses how a rank ended. */
#include "recording.h"

#include <glib/gstdio.h>

/* For keeping the end of a run, so that tracing stops. */
#define TOO_SMALL "--max-size 30K"
#define SMALL_DISK "unshare --user --map-root-user --mount"
#define OTHER_NODE "unshare --user --map-root-user --pid --fork --mount-proc"

static void assert_says_at(const char *text, const char *words, const char *mark) {
    g_autofree char *line = marked_line("bystander.c", mark);
    g_autofree char *expected = g_strconcat(words, " at ", line, NULL);
    assert_contains(text, expected);
}

static TestResult record_with(const char *settings, Run run) {
    g_autofree char *command = record_command(run);
    g_autofree char *mock = program_path("libmock-system.so");
    return run_shell("ulimit -c 0; ln -sf %s .; LD_PRELOAD=./libmock-system.so %s %s", mock,
                     settings, command);
}

static char *check_text(int status) {
    g_auto(TestResult) check = test_clew("check", BUNDLE);
    if (check.status != status)
        g_printerr("%s", check.out);
    g_assert_cmpint(check.status, ==, status);
    return g_steal_pointer(&check.out);
}

static void assert_results_are_whole(void) {
    g_auto(TestResult) sizes = run_shell("stat -c %%s result-* | uniq; cat result-* | tr -d '\\0'");
    g_assert_cmpstr(sizes.out, ==, "100000\n");
}

static void test_descriptors(void) {
    g_autoptr(ClewHistory) at_end = record((Run){NULL, 1, "", "bystander closes-at-end"}, 0);
    assert_results_are_whole();
    g_autoptr(ClewHistory) whole = record((Run){NULL, 1, "", "bystander closes-in-mid-run"}, 0);
    assert_results_are_whole();
    g_assert_cmpuint(whole->n_events, ==, 120000);
    g_autoptr(ClewHistory) unwarned =
        record((Run){NULL, 1, "--max-size 100K", "bystander closes-in-mid-run"}, 0);
    assert_results_are_whole();
}

static TestResult record_on_small_disk(const char *settings) {
    g_autofree char *command = record_command((Run){NULL, 2, "--yield", "bystander saves"});
    g_autofree char *script = g_strdup_printf(
        "mkdir -p small && mount -t tmpfs -o size=4m none small && cd small && %s %s && "
        "cp -r " BUNDLE " ..",
        settings, command);
    g_autofree char *quoted = g_shell_quote(script);
    return run_shell(SMALL_DISK " sh -c %s", quoted);
}

static void test_half_of_the_disk(void) {
    if (skip_without(SMALL_DISK))
        return;
    g_auto(TestResult) half = record_on_small_disk("SAVE=2097152");
    g_assert_cmpstr(half.out, ==, "saved\n");
    g_autoptr(ClewHistory) history = open_bundle();
    /* An event with its digest takes about 30 bytes of the 2 MB. */
    g_assert_cmpuint(history->n_events, >, 50000);
    assert_overview_has(history, "{0,1}: finished\n");
    g_auto(TestResult) all = record_on_small_disk("SAVE=9999999");
    g_assert_cmpstr(all.out, ==, "not saved\n");
    g_autofree char *manifest = test_read_file(BUNDLE "/manifest.json");
    assert_contains(manifest, "\"checksums\"");
    assert_contains(manifest, "bystander.c:");
}

static void test_quota(void) {
    g_auto(TestResult) result = record_with("LATE=fault MOCK_QUOTA=600000",
                                            (Run){NULL, 2, "--yield", "bystander ends-late"});
    assert_contains(result.err, "Disk quota exceeded");
    for (int rank = 0; rank < 2; rank++) {
        g_autofree char *path = g_strdup_printf(BUNDLE "/rank-%d.stream", rank);
        GStatBuf status;
        g_assert_no_errno(g_stat(path, &status));
        g_assert_cmpint(status.st_size, <, 450000);
    }
    g_autofree char *text = check_text(1);
    assert_says_at(text, "Rank 1 died first: killed by SIGSEGV", "faults late");
    g_assert_null(strstr(text, "damaged"));
}

static void test_dispositions(gconstpointer mpi) {
    Run run = {mpi, 1, "", "bystander dispositions"};
    g_autofree char *launch = launch_command(run);
    g_auto(TestResult) untraced = run_shell("%s", launch);
    g_auto(TestResult) traced = record_with("", run);
    assert_contains(untraced.out, "after each");
    g_assert_cmpstr(traced.out, ==, untraced.out);
    g_assert_cmpint(traced.status, ==, 0);
    g_autofree char *text = check_text(0);
}

typedef struct {
    const char *program;
    const char *settings;
    const char *words;
    const char *mark;
} Death;

static const Death deaths[] = {
    {"bystander survives", "", "called MPI_Abort with code 3", "survives"},
    {"bystander handler-raises", "", "killed by SIGSEGV", "faults"},
    {"bystander handler-raises-within", "", "killed by SIGSEGV", "faults"},
    {"bystander handler-returns", "", "killed by SIGSEGV", "faults"},
    {"bystander handler-aborts", "", "killed by SIGSEGV", "faults"},
    {"bystander handler-exits", "", "exited with status 11 in its handler for SIGSEGV", "faults"},
    {"bystander handler-aborts-mpi", "", "called MPI_Abort with code 11 in its handler for SIGSEGV",
     "faults"},
    {"bystander abort-is-handled", "", "killed by SIGABRT", "aborts"},
    {"bystander thread-faults", "", "killed by SIGSEGV", "thread faults"},
    {"sanitized overruns", "", "aborted by a sanitizer for heap-buffer-overflow", "overruns"},
    {"sanitized ends-late", "LATE=fault UCX_HANDLE_ERRORS=none",
     "aborted by a sanitizer for SIGSEGV", "faults late"},
    {"bystander ends-late", "LATE=fault", "killed by SIGSEGV", "faults late"},
    {"bystander ends-late", "LATE=abort", "called MPI_Abort with code 9", "aborts late"},
};

/* The limit stops only the runs that end late. */
static void test_death(gconstpointer data) {
    const Death *death = data;
    g_auto(TestResult) result =
        record_with(death->settings, (Run){NULL, 2, TOO_SMALL, death->program});
    g_assert_cmpint(result.status, !=, 0);
    g_autofree char *text = check_text(1);
    g_autofree char *words = g_strconcat("Rank 1 died first: ", death->words, NULL);
    assert_says_at(text, words, death->mark);
    g_auto(GStrv) parts = g_strsplit(text, "note: wait", 2);
    g_assert_null(strstr(parts[0], "Rank 0 "));
}

static void test_sanitized_run_is_clean(void) {
    g_auto(TestResult) result =
        record_with("ASAN_OPTIONS=detect_leaks=0", (Run){NULL, 2, "", "sanitized ends-late"});
    g_assert_cmpint(result.status, ==, 0);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(history->n_events, ==, 240002);
    assert_check_finds_no_error(history);
}

/* MPI has leaks of its own, so only those that name the tracer's work count. */
static void test_valgrind(void) {
    g_autofree char *valgrind = NULL;
#ifndef __SANITIZE_ADDRESS__
    valgrind = g_find_program_in_path("valgrind");
#endif
    if (!valgrind) {
        g_test_skip("it needs valgrind, and a build without sanitizers");
        return;
    }
    remove_bundle();
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *program = program_path("mpich-unset");
    g_auto(TestResult) result =
        run_shell("%s record -o " BUNDLE " --timeout 120 -- mpiexec.mpich -n 1 valgrind "
                  "--leak-check=full %s",
                  clew, program);
    assert_contains(result.err, "ERROR SUMMARY");
    g_assert_null(strstr(result.err, "clew_unwind"));
    g_assert_null(strstr(result.err, "clew_summarise"));
    g_assert_null(strstr(result.err, "clew_start_watcher"));
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(history->n_events, ==, 2);
}

static void test_yield_with_files(gconstpointer mpi) {
    g_autoptr(ClewHistory) history =
        record((Run){mpi, 2, "--yield", "bystander waits-for-files"}, 0);
    assert_check_finds_no_error(history);
    g_auto(TestResult) replay = test_clew("replay", BUNDLE, "--timeout", "120");
    g_assert_cmpint(replay.status, ==, 0);
}

/* Stops the run once its check says `words`. */
static char *check_of_late_hang(const char *how, const char *words, int status) {
    g_autofree char *command =
        record_command((Run){NULL, 2, "--yield " TOO_SMALL, "bystander ends-late"});
    g_autofree char *script = g_strdup_printf("LATE=%s exec %s", how, command);
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *says = g_strdup_printf("%s check " BUNDLE " | grep -q '%s'", clew, words);
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell(says);
    g_subprocess_send_signal(process, SIGTERM);
    finish_shell(process, 128 + SIGTERM);
    return check_text(status);
}

static void test_hang_beyond_limit(void) {
    g_autofree char *cycle = check_of_late_hang("receive", "deadlock", 1);
    assert_says_at(cycle, "Rank 0 waits in MPI_Recv", "hangs late");
    assert_contains(cycle, "for a message from rank 1 with tag 7");
    g_autofree char *deserted = check_of_late_hang("desert", "deadlock", 1);
    assert_contains(deserted, "Rank 0 reached MPI_Finalize");
    g_autofree char *unknown = check_of_late_hang("wait", "may hang", 0);
    assert_says_at(unknown, "Ranks {0,1}: in MPI_Wait", "waits late");
    g_autofree char *busy = check_of_late_hang("compute", "may hang", 0);
    assert_says_at(busy, "Rank 1: outside MPI, in ends_late", "computes late");
}

/* `wrapper` comes before Clew's other commands, and so shows them another system. */
static void test_live_without_locks(gconstpointer wrapper) {
    if (skip_without(wrapper))
        return;
    g_autofree char *command = record_command((Run){NULL, 2, "--yield", "bystander lingers"});
    g_autofree char *mock = program_path("libmock-system.so");
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *script = g_strdup_printf(
        "ln -sf %s .; LD_PRELOAD=./libmock-system.so MOCK_NO_LOCKS=1 exec %s", mock, command);
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell("test -e ready");
    g_auto(TestResult) looks =
        run_shell("for words in 'gather " BUNDLE "' 'info " BUNDLE "' 'check " BUNDLE
                  "' 'record --force -o " BUNDLE " true'; do %s %s $words 2>&1; done",
                  (const char *)wrapper, clew);
    assert_contains(looks.out, "{0,1}: still running\n");
    assert_contains(looks.out, "0 errors");
    assert_contains(looks.out, "is still being recorded");
    test_write_file("go", "");
    finish_shell(process, 0);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(history->n_events, ==, 240002);
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

/* Its handler for SIGTERM exits, which is no crash. */
static void test_stop_while_looking(void) {
    g_autofree char *command =
        record_command((Run){NULL, 2, "--yield --stop-on-deadlock", "bystander lingers"});
    g_autofree char *mock = program_path("libmock-system.so");
    g_autofree char *script = g_strdup_printf(
        "ln -sf %s .; LD_PRELOAD=./libmock-system.so MOCK_SLOW_LOOK=1 exec %s", mock, command);
    g_autoptr(GSubprocess) process = start_shell(script);
    await_shell("test -e ready && test -e looking");
    g_subprocess_send_signal(process, SIGTERM);
    finish_shell(process, 128 + SIGTERM);
    g_autofree char *text = check_text(0);
}

static GSubprocess *start_own_copy(const char *name) {
    g_autofree char *program = program_path(name);
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *script =
        g_strdup_printf("rm -rf " BUNDLE " program; cp %s program; exec %s record -o " BUNDLE
                        " --yield --timeout 120 -- mpiexec.mpich -n 2 ./program lingers",
                        program, clew);
    GSubprocess *process = start_shell(script);
    await_shell("test -e ready && find " BUNDLE "/modules -type f -name '[0-9a-f]*' | grep -q .");
    return process;
}

static void rebuild(void) {
    g_autofree char *other = program_path("mpich-endings");
    g_auto(TestResult) result = run_shell("rm program && cp %s program", other);
    g_assert_cmpint(result.status, ==, 0);
}

static void assert_has_lines(void) {
    g_autoptr(ClewHistory) history = open_bundle();
    g_autofree char *line = marked_line("bystander.c", "lingers");
    assert_prints(history, "print site(C)[0]", line);
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

static void test_rebuild_during_run(gconstpointer program) {
    g_autoptr(GSubprocess) process = start_own_copy(program);
    rebuild();
    test_write_file("go", "");
    finish_shell(process, 0);
    g_assert_false(g_file_test(BUNDLE "/modules", G_FILE_TEST_EXISTS));
    assert_has_lines();
}

static void test_rebuild_after_kill(gconstpointer program) {
    g_autoptr(GSubprocess) process = start_own_copy(program);
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *has_ended = g_strdup_printf("! %s info " BUNDLE " | grep -q running", clew);
    g_subprocess_force_exit(process);
    await_shell(has_ended);
    rebuild();
    assert_has_lines();
    g_auto(TestResult) removed = run_shell("rm -r " BUNDLE "/modules; %s gather " BUNDLE, clew);
    g_autoptr(ClewHistory) history = open_bundle();
    assert_overview_has(history,
                        "source lines are gone, since they were rebuilt or removed (program)");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/harm/descriptors", test_descriptors);
    g_test_add_func("/harm/half-of-the-disk", test_half_of_the_disk);
    g_test_add_func("/harm/quota", test_quota);
    g_test_add_data_func("/harm/dispositions/mpich", NULL, test_dispositions);
    g_test_add_data_func("/harm/yield-with-files/mpich", NULL, test_yield_with_files);
    if (g_getenv("CLEW_TEST_OPEN_MPI")) {
        g_test_add_data_func("/harm/dispositions/openmpi", "openmpi", test_dispositions);
        g_test_add_data_func("/harm/yield-with-files/openmpi", "openmpi", test_yield_with_files);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(deaths); i++) {
        g_autofree char *path = g_strdup_printf("/harm/death/%zu", i);
        g_test_add_data_func(path, &deaths[i], test_death);
    }
    g_test_add_func("/harm/sanitized", test_sanitized_run_is_clean);
    g_test_add_func("/harm/valgrind", test_valgrind);
    g_test_add_func("/harm/hang-beyond-limit", test_hang_beyond_limit);
    g_test_add_data_func("/harm/without-locks/here", "env", test_live_without_locks);
    g_test_add_data_func("/harm/without-locks/elsewhere", OTHER_NODE, test_live_without_locks);
    g_test_add_func("/harm/stop-while-looking", test_stop_while_looking);
    g_test_add_data_func("/harm/rebuild/during-run", "mpich-bystander", test_rebuild_during_run);
    g_test_add_data_func("/harm/rebuild/after-kill", "mpich-bystander", test_rebuild_after_kill);
    g_test_add_data_func("/harm/rebuild/without-id", "mpich-unnamed", test_rebuild_after_kill);
    return test_run();
}
