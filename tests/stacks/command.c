/* `clew stacks` on jobs that run. */
#include "recording.h"
#include "stacks/job.h"
#include "stacks/tracee.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static const char stuck[] = "3 ranks {0..2}\n"
                            "main at stuck.c:34\n"
                            "├─ 1 rank {1}\n"
                            "│  step at stuck.c:23\n"
                            "│  await_go at stuck.c:9\n"
                            "│  usleep\n"
                            "└─ 2 ranks {0,2}\n"
                            "   step at stuck.c:24\n"
                            "   meet at stuck.c:18\n"
                            "   MPI_Barrier\n"
                            "\n"
                            "Other threads of 3 ranks {0..2}\n";

/* The command has the program as $0. */
static GSubprocess *start(const char *command) {
    g_autofree char *program = test_build_path("tests/stacks/mpich-stuck");
    g_unlink("go");
    return g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL, "timeout", "-k", "5", "120",
                            "sh", "-c", command, program, NULL);
}

static void finish(GSubprocess *job) {
    test_write_file("go", "");
    g_assert_true(g_subprocess_wait_check(job, NULL, NULL));
}

/* Asks until the ranks have got there. */
static void await_stacks(const char *option, const char *operand, const char *part) {
    for (gint64 end = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND;; g_usleep(20000)) {
        g_auto(TestResult) result = test_clew("stacks", operand, option);
        if (strstr(result.out, part))
            return;
        if (g_get_monotonic_time() > end)
            g_error("%s%s does not have:\n%s", result.out, result.err, part);
    }
}

static char *pid_option(GSubprocess *job) {
    return g_strconcat("--pid=", g_subprocess_get_identifier(job), NULL);
}

static int pid_of_rank(GSubprocess *job, guint rank) {
    int launcher = (int)g_ascii_strtoll(g_subprocess_get_identifier(job), NULL, 10);
    g_autoptr(GArray) ranks = clew_job_find_ranks(launcher, NULL);
    return g_array_index(ranks, ClewJobRank, rank).pid;
}

/* The batch system's rank reaches every process, a script stands before each program, and the
 * program is removed while it runs. */
static void test_attach(void) {
    g_autoptr(GSubprocess) job =
        start("cp \"$0\" program; SLURM_PROCID=0 mpiexec.mpich -n 3 sh -c './program | cat; exit'");
    g_autofree char *option = pid_option(job);
    await_stacks(NULL, option, stuck);
    g_unlink("program");
    await_stacks(NULL, option, stuck);
    await_stacks("--all", option, "_start");
    for (guint rank = 0; rank < 3; rank++) {
        g_auto(TestResult) host = run_shell("\"$CLEW\" stacks --json --pid %d >host%u.json",
                                            pid_of_rank(job, rank), rank);
        g_assert_cmpint(host.status, ==, 0);
    }
    g_auto(TestResult) merged = test_clew("stacks", "host2.json", "host1.json", "host0.json");
    assert_contains(merged.out, "└─ 2 ranks {0,2}\n   step at stuck.c:24\n");
    finish(job);
}

static void die(int thread G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED) {
    raise(SIGKILL);
}

static void test_killed_while_attached(void) {
    if (g_test_subprocess()) {
        clew_visit_threads((int)g_ascii_strtoll(g_getenv("RANK"), NULL, 10), die, NULL);
        return;
    }
    g_autoptr(GSubprocess) job = start("mpiexec.mpich -n 3 \"$0\"");
    g_autofree char *option = pid_option(job);
    await_stacks(NULL, option, stuck);
    g_autofree char *rank = g_strdup_printf("%d", pid_of_rank(job, 1));
    g_setenv("RANK", rank, TRUE);
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_failed();
    finish(job);
}

/* The parent of a vfork() stays in the kernel until its child has ended. */
static void test_held_in_kernel(void) {
    int gate[2];
    g_assert_cmpint(pipe(gate), ==, 0);
    int held = fork();
    if (held == 0) {
        close(gate[1]);
        if (syscall(SYS_clone, CLONE_VFORK | SIGCHLD, NULL, NULL, NULL, NULL) == 0)
            _exit((int)read(gate[0], &(char){0}, 1));
        _exit(0);
    }
    g_autofree char *state = NULL;
    while (!state || state[0] != 'D') {
        g_free(state);
        state = clew_process_status(held, "State");
    }
    g_assert_cmpint(clew_visit_threads(held, die, NULL), ==, ETIMEDOUT);
    close(gate[0]);
    close(gate[1]);
    int status = -1;
    while (waitpid(held, &status, 0) == held && WIFSTOPPED(status))
        continue;
    g_assert_cmpint(status, ==, 0);
}

static void test_already_traced(void) {
    g_autoptr(GSubprocess) job = start("mpiexec.mpich -n 3 \"$0\"");
    g_autofree char *option = pid_option(job);
    await_stacks(NULL, option, stuck);
    int rank = pid_of_rank(job, 2);
    g_assert_cmpint(ptrace(PTRACE_SEIZE, rank, NULL, NULL), ==, 0);
    g_auto(TestResult) result = test_clew("stacks", option);
    g_assert_cmpint(result.status, ==, 0);
    assert_contains(result.out, "1 rank {2}: cannot attach: test-stacks-com");
    assert_contains(result.out, "is tracing it already");
    ptrace(PTRACE_INTERRUPT, rank, NULL, NULL);
    waitpid(rank, NULL, __WALL);
    ptrace(PTRACE_DETACH, rank, NULL, NULL);
    finish(job);
}

static void test_bundle(void) {
    g_autoptr(GSubprocess) job =
        start("exec \"$CLEW\" record --yield -o " BUNDLE " -- mpiexec.mpich -n 3 \"$0\"");
    await_stacks(NULL, BUNDLE, stuck);
    g_autofree char *option = pid_option(job);
    await_stacks(NULL, option, stuck);
    finish(job);
    g_auto(TestResult) result = test_clew("stacks", BUNDLE);
    g_assert_cmpstr(result.out, ==, "No rank has a stack.\n\n3 ranks {0..2}: finished\n");
}

static void test_python(void) {
    if (!g_file_test("/usr/bin/python3", G_FILE_TEST_EXISTS)) {
        g_test_skip("needs Python");
        return;
    }
    test_write_file("job.py",
                    "import ctypes, os, time\n"
                    "def r\u00e9st(_):\n"
                    "    while not os.path.exists('go'): time.sleep(0.001)\n"
                    "ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1)) # PR_SET_PTRACER\n"
                    "sorted([1], key=r\u00e9st)\n");
    g_autoptr(GSubprocess) job = start("PMI_RANK=4 exec /usr/bin/python3 job.py");
    g_autofree char *option = pid_option(job);
    await_stacks(NULL, option, "1 rank {4}\n<module> at job.py:5\nr\u00e9st at job.py:3\n");
    finish(job);
}

static void test_no_job(void) {
    static const char *const cases[][2] = {
        {"--pid $$", "(sh) has no MPI ranks below it on this host"},
        {"--pid 2147483647", "there is no process 2147483647 on this host"},
        {"--pid '1 2'", "--pid takes one process id, not '1 2'"},
        {"--pid $$ run.clew", "name either"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(TestResult) result = run_shell("\"$CLEW\" stacks %s; exit", cases[i][0]);
        g_assert_cmpint(result.status, ==, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_autofree char *clew = test_build_path("app/clew");
    g_setenv("CLEW", clew, TRUE);
    g_test_add_func("/stacks/attach", test_attach);
    g_test_add_func("/stacks/killed-while-attached", test_killed_while_attached);
    g_test_add_func("/stacks/held-in-kernel", test_held_in_kernel);
    g_test_add_func("/stacks/already-traced", test_already_traced);
    g_test_add_func("/stacks/bundle", test_bundle);
    g_test_add_func("/stacks/python", test_python);
    g_test_add_func("/stacks/no-job", test_no_job);
    return test_run();
}
