/* Every rank reaches its place, can be looked into there, and is continued or ended. */
#include "replaying.h"

#include <string.h>

#define AFTER_MARK "after P[0]"

typedef struct {
    const char *scenario;
    const char *cut;
    const char *halts;
    const char *extension; /* the ranks and calls, or NULL */
} Case;

static const Case cases[] = {
    {"sends", AFTER_MARK, "MPI_Finalize MPI_Recv MPI_Finalize MPI_Finalize"},
    {"from-root", AFTER_MARK, "MPI_Finalize MPI_Bcast MPI_Bcast MPI_Finalize"},
    {"to-root", AFTER_MARK, "MPI_Reduce MPI_Reduce MPI_Finalize MPI_Reduce"},
    {"scans", AFTER_MARK, "MPI_Scan MPI_Scan MPI_Finalize MPI_Finalize"},
    {"sendrecv", AFTER_MARK, "MPI_Sendrecv+ MPI_Send MPI_Finalize MPI_Finalize"},
    {"waitall", "after R[0]", "MPI_Waitall+ MPI_Finalize MPI_Finalize MPI_Startall+"},
    {"progress", AFTER_MARK, "MPI_Finalize clew_event clew_event clew_event"},
    {"creation", AFTER_MARK,
     "MPI_File_write_at_all MPI_File_write_at_all MPI_Finalize MPI_Finalize",
     "{1..3}*\n  MPI_Comm_split at cuts.c:*\n  MPI_Win_create at cuts.c:*\n  MPI_File_open at "
     "cuts.c:*"},
    {"creation", "before U[0]", "clew_event clew_event clew_event clew_event"},
    {"probes", AFTER_MARK, "MPI_Recv MPI_Finalize MPI_Probe MPI_Ssend",
     "{1}*\n  MPI_Probe at cuts.c:*"},
    {"neighbours", AFTER_MARK,
     "MPI_Finalize MPI_Neighbor_allgather+ MPI_Neighbor_allgather MPI_Neighbor_allgather"},
    {"stubborn", AFTER_MARK, "MPI_Finalize MPI_Wait MPI_Wait MPI_Wait",
     "{1..3}*\n  MPI_Wait at cuts.c:*"},
};

static TestResult replay_to(const char *commands, const char *cut, const char *options,
                            int status) {
    g_autofree char *prefix = g_strdup_printf("printf '%s' |", commands);
    g_autofree char *arguments =
        g_strdup_printf("--json -e 'match all = REMAINDER; break %s' %s", cut, options);
    return replay(prefix, arguments, status);
}

static void assert_halts(const char *output, const char *expected) {
    g_autofree char *halts = list_halts(output);
    g_assert_cmpstr(halts, ==, expected);
}

static void check_case(const Case *test, const char *mpi, const char *options) {
    g_autofree char *program = g_strconcat("cuts ", test->scenario, NULL);
    g_free(record_own((Run){mpi, 4, options, program}, 0));
    g_auto(TestResult) result = replay_to("continue", test->cut, options, 0);
    assert_halts(result.out, test->halts);
    assert_contains(result.out, "{\"event\":\"finished\",\"reason\":\"exited\",\"status\":0}\n");
    g_autoptr(json_object) breakpoint = find_event(result.out, "breakpoint");
    const char *note = strstr(text_at(breakpoint, "message"), "The cut is extended on ");
    g_assert_true(!note == !test->extension);
    if (note && !g_pattern_match_simple(test->extension, strchr(note, '{')))
        g_assert_cmpstr(note, ==, test->extension);
}

static void test_case(gconstpointer test) {
    check_case(test, NULL, "--yield");
}

/* The collectives are MPI's own blocking ones here. */
static void test_without_yield(void) {
    check_case(&cases[1], NULL, "");
    check_case(&cases[2], NULL, "");
}

static void test_open_mpi(void) {
    for (gsize i = 0; i < 3 && !skip_without_mpi("openmpi"); i++)
        check_case(&cases[i], "openmpi", "");
}

static void test_divided_waitall(void) {
    g_free(record_own((Run){NULL, 4, NULL, "cuts waitall"}, 0));
    g_auto(TestResult) result =
        replay_to("end", "after R[0]", "--gdb-command 'print {in[0], in[262144]}'", 0);
    assert_contains(result.out, "{\"ranks\":[0],\"text\":\"$1 = {10, 0}\"}");
}

/* A rank whose trace ends before a collective that crosses the cut still joins it afterwards. */
static void test_straggler(void) {
    g_free(record_own((Run){NULL, 4, NULL, "cuts straggler"}, 3));
    g_auto(TestResult) result = replay_to("continue", AFTER_MARK, "--yield", 0);
    g_autofree char *halts = list_halts(result.out);
    g_assert_true(g_str_has_prefix(halts, "MPI_Finalize "));
    assert_contains(result.out, "\"reason\":\"exited\"");
}

static void record_image(void) {
    g_autofree char *program = test_build_path("data/examples/image");
    g_autofree char *launch = g_strdup_printf("mpiexec.mpich -n 8 '%s' --bug", program);
    g_free(record_launch(launch, "--yield", 0));
}

static TestResult replay_image(const char *prefix, const char *options) {
    g_autofree char *script = test_source_path("data/examples/image.ari");
    g_autofree char *arguments = g_strdup_printf("--script '%s' %s", script, options);
    return replay(prefix, arguments, 0);
}

/* Rank 0 is still at level 0, and about to take the offer that rank 2 makes at level 1. */
static void test_image(void) {
    record_image();
    g_autoptr(ClewHistory) history = open_bundle();
    assert_prints(history, "print peer(leaf(first))", "2");
    g_auto(TestResult) result = replay_image("", "--gdb-command 'print level'");
    g_autofree char *row = g_strdup_printf("*\n       0  %s *  image.c:26  before MPI_Recv\n*"
                                           "\n       2  * image.c:19  before MPI_Send\n*",
                                           g_get_host_name());
    assert_contains(result.out, "Breakpoint before compr[1]: core {0,2,4,6}; ");
    g_assert_true(g_pattern_match_simple(row, result.out));
    g_assert_true(
        g_str_has_suffix(result.out, "(gdb) print level\n  {0}: $1 = 0\n  {2,4,6}: $1 = 1\n"));
}

static void test_commands(void) {
    record_image();
    g_auto(TestResult) result = replay_image(
        "printf 'rank 2\\nprint sibling\\nquit\\nstack 0,2,4\\nranks 9\\nranks 3\\ngdb print "
        "absent\\nnonsense\\ncontinue\\n' |",
        "--gdb=0,2");
    assert_contains(result.out, " in judge (");
    assert_contains(result.out, " in offer (");
    assert_contains(result.out, "$1 = 0\n");
    assert_contains(result.out, "{0,4}:\n  judge at image.c:26\n  main at image.c:");
    assert_contains(result.err, "'9' is no set of ranks from 0 to 7");
    assert_contains(result.out, "  {3}: No symbol \"absent\" in current context.\n");
    assert_contains(result.err, "the commands are continue, end, ");
    g_assert_true(g_str_has_suffix(result.out, "the image is mixed\n"));
}

static void test_equal_answers(void) {
    record_image();
    g_auto(TestResult) result = replay_image(
        "", "--gdb=0,2 --gdb-command 'print &offered != 0' --gdb-command 'print options.size' "
            "--gdb-command bt --gdb-command 'echo \\033[2J\\302\\233'");
    assert_contains(result.out, "  {0,2}: \\u001b[2J\\u009b\n");
    assert_contains(result.out, "  {2}: No symbol \"offered\" in current context.\n");
    assert_contains(result.out, "(gdb) print options.size\n  {0,2}: $2 = 8\n");
    assert_contains(result.out, " in judge (");
    g_assert_null(strstr(result.out, "clew_halt"));
}

static void test_ending(void) {
    record_image();
    g_auto(TestResult) result = replay_image("echo end |", "--json");
    g_autoptr(json_object) halted = find_event(result.out, "halted");
    json_object *first = json_object_array_get_idx(json_object_object_get(halted, "ranks"), 0);
    json_object *stack = json_object_object_get(first, "stack");
    g_autofree char *source = test_source_path("data/examples/image.c");
    g_assert_cmpstr(text_at(first, "site"), ==, "image.c:26");
    g_assert_cmpstr(text_at(first, "host"), ==, g_get_host_name());
    g_assert_cmpuint(json_object_array_length(stack), ==, 2);
    g_assert_cmpstr(text_at(json_object_array_get_idx(stack, 0), "file"), ==, source);
    g_assert_cmpstr(text_at(json_object_array_get_idx(stack, 1), "function"), ==, "main");
    assert_contains(result.out, "{\"event\":\"finished\",\"reason\":\"ended\",\"status\":0}\n");
    g_assert_null(strstr(result.err, "image is"));
    assert_all_gone(result.out, "halted");
}

static void test_hang(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 6, "--yield --stop-on-deadlock", "endings hang"}, 1);
    g_auto(TestResult) result = replay("", "--json --yield", 0);
    assert_halts(result.out, "MPI_Wait MPI_Probe MPI_Waitall MPI_Test MPI_Ssend+ MPI_Comm_dup");
    assert_all_gone(result.out, "halted");
}

static void test_deaths(void) {
    static const struct {
        const char *program;
        const char *place;
    } deaths[] = {
        {"endings segfault", "at SIGSEGV\n"},
        {"endings aborts", "before MPI_Abort\n"},
        {"endings exits", "at exit\n"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(deaths); i++) {
        g_autofree char *command = record_command((Run){NULL, 2, "", deaths[i].program});
        g_auto(TestResult) recorded = run_shell("%s", command);
        g_auto(TestResult) result = replay("", "--gdb-command 'print rank'", 0);
        assert_contains(result.out, "Halted 2 ranks where the trace ends.\n");
        assert_contains(result.out, deaths[i].place);
        assert_contains(result.out, "\n  {1}: $1 = 1\n");
    }
}

static void test_death_again(void) {
    g_autoptr(ClewHistory) history = record((Run){NULL, 2, "", "endings aborts"}, 7);
    g_auto(TestResult) result = replay("", "", 7);
    assert_contains(result.out, "before MPI_Abort\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/breakpoints/image", test_image);
    g_test_add_func("/breakpoints/commands", test_commands);
    g_test_add_func("/breakpoints/equal-answers", test_equal_answers);
    g_test_add_func("/breakpoints/ending", test_ending);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup_printf("/breakpoints/cut/%zu-%s", i, cases[i].scenario);
        g_test_add_data_func(name, &cases[i], test_case);
    }
    g_test_add_func("/breakpoints/without-yield", test_without_yield);
    g_test_add_func("/breakpoints/open-mpi", test_open_mpi);
    g_test_add_func("/breakpoints/divided-waitall", test_divided_waitall);
    g_test_add_func("/breakpoints/straggler", test_straggler);
    g_test_add_func("/breakpoints/hang", test_hang);
    g_test_add_func("/breakpoints/deaths", test_deaths);
    g_test_add_func("/breakpoints/death-again", test_death_again);
    return test_run();
}
