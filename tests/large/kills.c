/* SIGKILL leaves a stream as it is at that instant. So this stops a rank at every system call, and
 * at every instruction after a write to its stream, and reads each state that the file has. */
#include "answers.h"

#include "formats/bundle/bundle.h"
#include "formats/storage/folder.h"
#include "history/dropped.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { STEPS_AFTER_A_WRITE = 600, SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

typedef struct {
    GBytes *stream;
    guint64 n_calls;
    guint64 n_dropped;
    guint n_states;
    guint n_drops;
} Seen;

static void assert_sound(Seen *seen) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewHistory) history = clew_bundle_read("killed.clew", NULL, &error);
    g_assert_no_error(error);
    const ClewDiagnostic *gap = clew_diagnostics_find(history->gaps, CLEW_GAP_IN_THE_MIDDLE);
    guint64 n_dropped = gap ? gap->count : 0;
    for (guint i = 0; i < history->gaps->len; i++)
        g_assert_cmpstr(clew_diagnostics_get(history->gaps, i)->message, ==,
                        CLEW_GAP_IN_THE_MIDDLE);
    g_assert_cmpuint(history->calls.count + n_dropped, >=, seen->n_calls);
    assert_pairs_fit(history);
    seen->n_calls = history->calls.count + n_dropped;
    seen->n_drops += n_dropped > seen->n_dropped;
    seen->n_dropped = n_dropped;
    seen->n_states++;
}

static void look(Seen *seen) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(BUNDLE "/rank-0.stream", FALSE, NULL);
    g_autoptr(GBytes) now = g_mapped_file_get_bytes(file);
    if (seen->stream && g_bytes_equal(now, seen->stream))
        return;
    g_clear_pointer(&seen->stream, g_bytes_unref);
    seen->stream = g_bytes_new(g_bytes_get_data(now, NULL), g_bytes_get_size(now));
    g_assert_true(g_file_set_contents_full("killed.clew/rank-0.stream", g_bytes_get_data(now, NULL),
                                           (gssize)g_bytes_get_size(now), G_FILE_SET_CONTENTS_NONE,
                                           0666, NULL));
    assert_sound(seen);
}

static void be_traced(gpointer unused G_GNUC_UNUSED) {
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

static GPid start_rank(void) {
    g_autofree char *program = test_build_path("tests/large/mpich-marathon");
    g_autofree char *tracers = test_build_path("tracer");
    GStrv settings = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", tracers, TRUE);
    settings = g_environ_setenv(settings, "LD_PRELOAD", "libclew-mpich.so", TRUE);
    settings = g_environ_setenv(settings, "CLEW_OUTPUT", BUNDLE, TRUE);
    settings = g_environ_setenv(settings, "CLEW_MAX_SIZE", "65536", TRUE);
    GPid rank = 0;
    g_assert_true(g_spawn_async(NULL, (char *[]){program, "is-stepped", "1300", NULL}, settings,
                                G_SPAWN_DO_NOT_REAP_CHILD, be_traced, NULL, &rank, NULL));
    g_strfreev(settings);
    return rank;
}

/* Returns the signal that it stops with. */
static int resume(GPid rank, int request) {
    int status;
    g_assert_no_errno((int)ptrace(request, rank, NULL, NULL));
    g_assert_cmpint(waitpid(rank, &status, 0), ==, rank);
    g_assert_true(WIFSTOPPED(status));
    return WSTOPSIG(status);
}

static gboolean enters_write(GPid rank) {
    struct __ptrace_syscall_info call;
    return ptrace(PTRACE_GET_SYSCALL_INFO, rank, sizeof call, &call) > 0 &&
           call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_pwrite64;
}

static void step_through(GPid rank, Seen *seen) {
    for (int n_steps = 0, signal = 0; signal != SIGUSR2;) {
        signal = resume(rank, n_steps > 0 ? PTRACE_SINGLESTEP : PTRACE_SYSCALL);
        look(seen);
        n_steps = signal == SYSTEM_CALL_STOP && enters_write(rank) ? STEPS_AFTER_A_WRITE
                                                                   : MAX(n_steps - 1, 0);
    }
}

static void test_every_step(void) {
    int status;
    Seen seen = {0};
    g_assert_no_errno(g_mkdir("killed.clew", 0777));
    g_assert_true(clew_bundle_end("killed.clew", &(ClewRunEnd){128 + SIGKILL, 1}, NULL));
    GPid rank = start_rank();
    g_assert_cmpint(waitpid(rank, &status, 0), ==, rank);
    g_assert_no_errno((int)ptrace(PTRACE_SETOPTIONS, rank, NULL,
                                  (long)(PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)));
    while (resume(rank, PTRACE_CONT) != SIGUSR2)
        continue;
    step_through(rank, &seen);
    kill(rank, SIGKILL);
    g_assert_cmpint(waitpid(rank, &status, 0), ==, rank);
    g_test_message("%u states, %u drops", seen.n_states, seen.n_drops);
    g_assert_cmpuint(seen.n_drops, >=, 3);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(history->calls.count + seen.n_dropped, ==, seen.n_calls);
    g_bytes_unref(seen.stream);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/kills/every-step", test_every_step);
    return test_run();
}
