/* Correct programs in the rarely used corners of MPI, under both MPIs. */
#include "recording.h"

#include <glib/gstdio.h>

typedef struct {
    const char *scenario;
    gint64 n_messages; /* of those that the program notes, if every one is to be checked */
    const char *statements;
    const char *expected;
    const char *overview;
    gint64 most_bytes; /* of rank 0's stream */
} Case;

static const Case cases[] = {
    {"jumps", 4, .overview = "calls that returned an error: 20"},
    {"handler-sends", 4, .overview = "calls that returned an error: 4"},
    {"callbacks", 4},
    {"one-at-a-time", 8000, .most_bytes = 400000},
    {"arrays-in-turn", 0, "print count(partner(R))", "130800"},
    {"poll-without-repeating", 4, .most_bytes = 100000},
    {"in-place", 0, "print bytes(M); print bytes(R)", "[40, 8]\n[4, 8, 12, 8, 16, 8]"},
    {"swap-in-place"},
    {"partless-types", 0, "print datatype(where(W, pid == 0))", "[f90_real8, empty]"},
    {"leaders-tag", 4},
    {"sparse", 0,
     "print pid(where(P, op == \"ring\" && precedes(self, outer(C[0]))))\n"
     "print pid(where(P, op == \"empty\" && precedes(self, outer(C[1]))))",
     "[0, 3]\n0"},
    {"objects", 0, "print set(comm(C))", "{file1,file2,win1,win2}",
     "calls that returned an error: 8"},
};

static void check(const Case *test, const char *mpi) {
    g_autofree char *program = g_strconcat("corners ", test->scenario, NULL);
    g_autoptr(ClewHistory) history = record((Run){mpi, 4, "--yield", program}, 0);
    GStatBuf stream;
    if (test->n_messages)
        g_assert_cmpint(check_pairing(history), ==, test->n_messages);
    if (test->statements)
        assert_prints(history, test->statements, test->expected);
    if (test->overview)
        assert_overview_has(history, test->overview);
    else
        g_assert_cmpuint(history->gaps->len, ==, 0);
    g_assert_no_errno(g_stat(BUNDLE "/rank-0.stream", &stream));
    if (test->most_bytes)
        g_assert_cmpint(stream.st_size, <, test->most_bytes);
    assert_overview_has(history, "Unpaired   none");
    g_assert_cmpuint(history->pending->len, ==, 0);
    assert_check_finds_no_error(history);
}

static void test_mpich(gconstpointer test) {
    check(test, NULL);
}

static void test_open_mpi(gconstpointer test) {
    check(test, "openmpi");
}

static void test_jump_before_exit(void) {
    g_autofree char *command = record_command((Run){NULL, 1, "", "corners jump-and-exit"});
    g_auto(TestResult) result = run_shell("%s", command);
    g_autoptr(ClewHistory) history = open_bundle();
    assert_overview_has(history, "calls that returned an error: 1");
    g_assert_cmpuint(history->pending->len, ==, 0);
}

static void test_polls_in_turn(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 4, "--yield --timeout 3", "corners poll-in-turn"}, 124);
    assert_prints(history, "print set(peer(where(pending, pid == 0)))", "{1..3}");
    assert_check_finds_no_error(history);
}

static void add_case(const char *group, const Case *test, GTestDataFunc function) {
    g_autofree char *path = g_strdup_printf("/corners/%s/%s", group, test->scenario);
    g_test_add_data_func(path, test, function);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_case("mpich", &cases[i], test_mpich);
        if (g_getenv("CLEW_TEST_OPEN_MPI"))
            add_case("openmpi", &cases[i], test_open_mpi);
    }
    g_test_add_func("/corners/jump-before-exit", test_jump_before_exit);
    g_test_add_func("/corners/polls-in-turn", test_polls_in_turn);
    return test_run();
}
