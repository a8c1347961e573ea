/* Records each example on 32 ranks, with and without its bug, and runs its script. */
#include "support.h"

typedef struct {
    const char *name;
    const char *flag;
    int record_status;
    int query_status;
    const char *lines[6];
    const char *finding; /* with its bug */
} Example;

static const Example examples[] = {
    {"permutation",
     NULL,
     0,
     0,
     {"Found 32 p-chains on {0..31}; using 32 processes.\nMatch succeeded.",
      "Values written to 32 processes: {0..31}.", "Assertion holds."}},
    {"permutation",
     "--bug",
     128 + SIGTERM,
     1,
     {"Match failed: Search failure.\nLooking for permutation.\nFound 16 chains on {0..15}; using "
      "16",
      "  {16..31}: after the W_0 at permutation.c:13, expected R; blocked in MPI_Recv at "
      "permutation.c:14.",
      "Values written to 16 processes: {0..15}."},
     "error: deadlock"},
    {"compression", NULL, 0, 0, {"Found 20 p-chains", "0 Writes\n", "Assertion holds."}},
    {"compression",
     "--bug",
     0,
     1,
     {"Match succeeded.\nFound 16 p-chains", "4 Writes\n0 Multicasts\n0 Reads\n",
      "Values written to 4 processes: {0..3}."},
     "error: unread-message"},
    {"image",
     NULL,
     0,
     0,
     {"Match succeeded.\nFound 31 p-chains on {1..31}; using 32 processes.",
      "lag(proc) wrt compr: 31 points, 1 class."}},
    {"image",
     "--bug",
     0,
     1,
     {"Match failed: Precedes failure.\ncompr[0] overlaps compr[1].\nFound 31 p-chains on {1..31}",
      "R_1 from 9 on rank 8 (event 2, image.c:26), in compr[0], a wildcard receive",
      "o = 1 (1), x = 2 (1), + = 4 (1), * = 8 (1), # = 16 (1)\n"
      "Assertion holds on 5 compr.\nAssertion holds on 5 compr.\n",
      "lag(proc) wrt compr: 31 points, 3 classes.", "; other {9}."},
     "note: message-race"},
};

/* Watches the live bundle until the run has certainly hung, so that no timing is assumed. */
static void await_hang(const char *bundle) {
    gint64 deadline = g_get_monotonic_time() + 100 * G_TIME_SPAN_SECOND;
    for (gboolean hung = FALSE; !hung;) {
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
        g_auto(TestResult) live = test_clew("query", bundle, "-e",
                                            "match all = REMAINDER; print count(W) == 32 && "
                                            "count(R) == 16 && count(pending) == 16");
        hung = g_str_has_suffix(live.out, "\n1\n");
    }
}

static int record(const Example *example, const char *bundle) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *folder = test_build_path("data/examples");
    g_autofree char *program = g_build_filename(folder, example->name, NULL);
    g_autoptr(GSubprocess) process = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL, clew, "record", "-o", bundle, "--yield",
        "--timeout", "120", "--", "mpiexec.mpich", "-n", "32", program, example->flag, NULL);
    if (example->record_status != 0) {
        await_hang(bundle);
        g_subprocess_send_signal(process, SIGTERM);
    }
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    return g_subprocess_get_exit_status(process);
}

static void test_example(gconstpointer data) {
    const Example *example = data;
    g_autofree char *bundle =
        g_strconcat(example->name, example->flag ? "-bug" : "", ".clew", NULL);
    g_assert_cmpint(record(example, bundle), ==, example->record_status);
    g_autofree char *relative = g_strdup_printf("data/examples/%s.ari", example->name);
    g_autofree char *script = test_source_path(relative);
    g_auto(TestResult) result = test_clew("query", bundle, script);
    for (const char *const *line = example->lines; *line; line++)
        assert_contains(result.out, *line);
    g_assert_cmpint(result.status, ==, example->query_status);
    g_auto(TestResult) check = test_clew("check", bundle);
    if (example->finding)
        assert_contains(check.out, example->finding);
    else
        g_assert_cmpint(check.status, ==, 0);
}

/* The run never ends by itself, so the outcome does not depend on when the time is up. */
static void test_timeout(void) {
    g_autofree char *program = test_build_path("data/examples/permutation");
    g_auto(TestResult) result = test_clew("record", "-o", "hung.clew", "--yield", "--timeout", "5",
                                          "--", "mpiexec.mpich", "-n", "2", program, "--bug");
    g_assert_cmpint(result.status, ==, 124);
    assert_contains(result.err, "error: deadlock\n  Rank 1 waits in MPI_Recv at permutation.c:14");
    g_auto(TestResult) info = test_clew("info", "hung.clew");
    assert_contains(info.out, "{1}: MPI_Recv at permutation.c:14");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *path = g_strdup_printf("/examples/%s/%s", examples[i].name,
                                                examples[i].flag ? "bug" : "correct");
        g_test_add_data_func(path, &examples[i], test_example);
    }
    g_test_add_func("/examples/timeout", test_timeout);
    return test_run();
}
