/* Inference and comparison on real runs. */
#include "../mpi/recording.h"
#include "checks.h"
#include "infer/diff.h"

#include <glob.h>

/* The run may crash. */
static ClewHistory *record_pattern(int n_ranks, const char *arguments) {
    g_autofree char *program = g_strconcat("patterns ", arguments, NULL);

    g_autofree char *command =
        record_command((Run){NULL, n_ranks, "--yield", program, .folder = "../infer"});
    g_auto(TestResult) result = run_shell("%s", command);
    return open_bundle();
}

static ClewHistory *record_program(int n_ranks, const char *program) {
    g_autofree char *clew = program_path("../../app/clew");
    g_auto(TestResult) result =
        run_shell("%s record --force --yield --timeout 120 -o " BUNDLE " -- mpiexec.mpich -n %d %s",
                  clew, n_ranks, program);
    g_assert_cmpint(result.status, ==, 0);
    return open_bundle();
}

/* The names in a script hold line numbers, for which `pattern` has a '*'. */
static void assert_regular(const ClewHistory *history, const char *pattern) {
    g_autoptr(ClewInference) inference = infer_and_check(history);
    if (!g_pattern_match_simple(pattern, inference->script) || inference->exceptions->len > 0 ||
        count_statements(inference->script) > 25 || strstr(inference->script, "irregular"))
        g_error("expected %s in\n%s", pattern, inference->script);
}

typedef struct {
    const char *name;
    int n_ranks;
    const char *pattern;
} Regular;

static const Regular regulars[] = {
    {"heat", 6,
     "*corner {0,1,4,5}; edge {2,3}*once in every 5\nptch step = < exchange_halo dot? >\n*12 "
     "times\n*"},
    {"solver", 4,
     "*ptch step = < exchange_halo dot dot >\n# step: 12 times\nmatch run = < exchange_halo dot "
     "step+ barrier_*"},
    {"multigrid", 4,
     "*within(\"coarsen\")*# coarsen: 3 times*; smooth: 2 times*\nptch v_cycle = < coarsen+ "
     "smooth+ smooth_2 >\n"
     "# dot: in 11 of 12\nptch step = < dot? v_cycle >\n# step: 12 times\nmatch run = < v_cycle "
     "step+ > END\n"},
    {"levels", 6, "*ptch descend = < ring_*? shift_*? dot* >*step: 12 times*"},
    {"cube", 8, "*P_halo*neighbour(0, 0, -1)*ptch cube_step = < halo residual >*"},
    {"ring", 4, "*(pid + 1) % NPROCS*^(pid % 2 == 0)*match run = < ring+ > END\n"},
    {"butterfly", 4, "*tag == log2(xor(pid, peer))*^(log2(NPROCS))*"},
    {"tree", 7, "*^(tree_children(pid, 1))*W_1[peer == tree_parent(pid)]*"},
    {"pipeline", 4, "*pipeline: 12 times*"},
    {"farm", 4, "*ch master = *W_1[peer == peer(request)]*ch worker = *"},
    {"nested", 4,
     "*in any order*# substep: 2 to 4 times, 36 in all\nptch nested_step = < substep+ gather_*"},
    {"split", 6, "*in groups of 3*in groups of 2*the tag goes by the round*"},
};

static void test_regular(gconstpointer data) {
    const Regular *regular = data;
    g_autofree char *arguments = g_strconcat(regular->name, " 12", NULL);
    g_autoptr(ClewHistory) history = record_pattern(regular->n_ranks, arguments);
    assert_regular(history, regular->pattern);
}

typedef struct {
    const char *name;
    int n_good_ranks;
    int n_bad_ranks;
    ClewDiagnosticKind kind;
} Faulty;

static const Faulty faulties[] = {
    {"heat", 4, 6, CLEW_DEPARTURE_SIZE},
    {"cube", 8, 8, CLEW_DEPARTURE_STOPPED},
    {"norms", 4, 4, CLEW_DEPARTURE_REDUCTION},
};

static void assert_first(const GPtrArray *departures, ClewDiagnosticKind kind) {
    g_assert_cmpuint(departures->len, >, 0);
    const ClewDiagnostic *first = departures->pdata[0];
    g_assert_cmpint(first->kind, ==, kind);
    g_assert_cmpuint(clew_diagnostic_rank(first), ==, 3);
    g_assert_cmpuint(first_iteration(first), ==, 7);
    assert_contains(clew_quark_text(clew_diagnostic_site(first)), "patterns.c:");
}

static void test_faulty(gconstpointer data) {
    const Faulty *faulty = data;
    g_autofree char *sound = g_strconcat(faulty->name, " 10", NULL);
    g_autofree char *wrong = g_strconcat(faulty->name, " 12 3 7", NULL);
    g_autoptr(ClewHistory) good = record_pattern(faulty->n_good_ranks, sound);
    g_autoptr(ClewHistory) bad = record_pattern(faulty->n_bad_ranks, wrong);
    g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
    g_autoptr(ClewInference) inference = infer_and_check(bad);
    g_assert_cmpuint(diff->departures->len, ==, 1);
    assert_first(diff->departures, faulty->kind);
    assert_first(inference->exceptions, faulty->kind);
}

typedef struct {
    const char *name;
    const char *fault;
    const char *code; /* on its line */
    int call;         /* within an iteration of `solver` */
    ClewDiagnosticKind kind;
} Planted;

static const Planted planteds[] = {
    {"receive-peer", "peer", "MPI_Irecv(in[i]", 0, CLEW_DEPARTURE_PEER},
    {"receive-size", "size", "MPI_Irecv(in[i]", 1, CLEW_DEPARTURE_SIZE},
    {"receive-doubled", "double", "MPI_Irecv(in[i]", 0, CLEW_DEPARTURE_EXTRA},
    {"receives-swapped", "swap", "MPI_Irecv(in[i]", 0, CLEW_DEPARTURE_SWAPPED},
    {"send-tag", "tag", "MPI_Isend(out, length", 4, CLEW_DEPARTURE_TAG},
    {"send-dropped", "drop", "MPI_Isend(out, length", 5, CLEW_DEPARTURE_MISSING},
    {"collective-dropped", "drop", "MPI_Allreduce(out, &sum", 9, CLEW_DEPARTURE_MISSING},
    {"collective-doubled", "double", "MPI_Allreduce(out, &sum", 10, CLEW_DEPARTURE_EXTRA},
};

/* The run may hang. A preloaded library's path can have no blank. */
static ClewHistory *record_planted(const char *settings) {
    g_autofree char *clew = program_path("../../app/clew");
    g_autofree char *planter = program_path("../infer/libplanter.so");
    g_autofree char *program = program_path("../infer/mpich-patterns");
    g_auto(TestResult) result = run_shell(
        "ln -sf %s .; %s %s record --force --yield --stop-on-deadlock --timeout 60 -o " BUNDLE
        " -- mpiexec.mpich -n 6 sh -c 'LD_PRELOAD=./libplanter.so:$LD_PRELOAD exec \"$0\" solver "
        "10' %s",
        planter, settings, clew, program);
    return open_bundle();
}

static void assert_line_has(const GPtrArray *departures, const char *code) {
    g_autofree char *path = test_source_path("tests/infer/programs/patterns.c");
    g_autofree char *source = test_read_file(path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    const char *site = clew_quark_text(clew_diagnostic_site(departures->pdata[0]));
    assert_contains(lines[clew_line_of_site(site) - 1], code);
}

/* The solver makes 10 calls before its loop, and 11 in each iteration. */
static void test_planted(gconstpointer data) {
    static ClewHistory *good;
    const Planted *planted = data;
    g_autofree char *settings = g_strdup_printf("PLANT_RANK=3 PLANT_KIND=%s PLANT_CALL=%d",
                                                planted->fault, 10 + 7 * 11 + planted->call);
    g_autoptr(ClewHistory) bad = record_planted(settings);
    good = good ? good : record_planted("");
    g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
    g_autoptr(ClewInference) inference = infer_and_check(bad);
    assert_first(diff->departures, planted->kind);
    assert_line_has(diff->departures, planted->code);
    assert_first(inference->exceptions, planted->kind);
    assert_line_has(inference->exceptions, planted->code);
}

/* The second run has other timing, but never gets to its fault. */
static void test_timing_is_no_departure(gconstpointer name) {
    g_autofree char *sound = g_strconcat(name, " 12", NULL);
    g_autofree char *reordered = g_strconcat(name, " 12 3 99", NULL);
    g_autofree char *wrong = g_strconcat(name, " 12 3 7", NULL);
    g_autoptr(ClewHistory) good = record_pattern(6, sound);
    g_autoptr(ClewHistory) other = record_pattern(6, reordered);
    g_autoptr(ClewHistory) bad = record_pattern(6, wrong);
    g_autoptr(ClewDiff) same = clew_diff(good, other, (ClewDiffOptions){0}, NULL, NULL);
    g_autoptr(ClewDiff) diff = clew_diff(good, bad, (ClewDiffOptions){0}, NULL, NULL);
    g_autoptr(ClewInference) inference = infer_and_check(other);
    g_assert_cmpuint(same->departures->len + same->notes->len, ==, 0);
    g_assert_cmpuint(diff->departures->len, ==, 1);
    const ClewDiagnostic *found = diff->departures->pdata[0];
    g_assert_cmpstr(clew_diagnostic_name(found), ==, "size");
    g_assert_cmpuint(clew_diagnostic_rank(found), ==, 3);
}

static void test_examples(void) {
    static const char *const runs[][2] = {
        {"image", "*tree_parent*"},
        {"permutation", "*(5 * pid + 3) % NPROCS*"},
        {"compression", "*"},
        {"halo --nx 8 --iters 5 --output profile.json", "*neighbour(0, 0, 1)*step: 5 times*"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *name = g_strconcat("../../data/examples/", runs[i][0], NULL);
        g_autofree char *program = program_path(name);
        g_autoptr(ClewHistory) history = record_program(8, program);
        assert_regular(history, runs[i][1]);
    }
}

static void test_netpipe(void) {
    g_autofree char *program = g_find_program_in_path("NPmpich2");
    if (!program) {
        g_test_skip("NetPIPE is not installed");
        return;
    }
    g_autoptr(ClewHistory) history = record_program(2, "NPmpich2 -n 5 -u 1000");
    assert_regular(history, "*ptch substep = < barrier? ping_pong* >*");
}

static void test_scalapack(void) {
    glob_t found;
    if (glob("/usr/lib/*/scalapack/mpich-tests/xdinv", 0, NULL, &found) != 0) {
        g_test_skip("ScaLAPACK's tests are not installed");
        return;
    }
    test_write_file("INV.dat",
                    "'a'\n'b'\n'INV.out'\n6\n2\n'GEN' 'UPD'\n1\n5\n1\n2\n1\n2\n2\n1.0\n");
    g_autoptr(ClewHistory) first = record_program(4, found.gl_pathv[0]);
    g_autoptr(ClewHistory) second = record_program(4, found.gl_pathv[0]);
    globfree(&found);
    g_autoptr(ClewInference) inference = infer_and_check(first);
    g_autoptr(ClewDiff) diff = clew_diff(first, second, (ClewDiffOptions){0}, NULL, NULL);
    g_assert_cmpuint(first->n_events, >, 100);
    assert_contains(inference->script, "ptch pdgetrf = ");
    g_assert_cmpuint(diff->departures->len, ==, 0);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(regulars); i++) {
        g_autofree char *path = g_strconcat("/recorded/regular/", regulars[i].name, NULL);
        g_test_add_data_func(path, &regulars[i], test_regular);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(faulties); i++) {
        g_autofree char *path = g_strconcat("/recorded/faulty/", faulties[i].name, NULL);
        g_test_add_data_func(path, &faulties[i], test_faulty);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(planteds); i++) {
        g_autofree char *path = g_strconcat("/recorded/planted/", planteds[i].name, NULL);
        g_test_add_data_func(path, &planteds[i], test_planted);
    }
    g_test_add_data_func("/recorded/timing/sparse", "sparse", test_timing_is_no_departure);
    g_test_add_data_func("/recorded/timing/overlap", "overlap", test_timing_is_no_departure);
    g_test_add_func("/recorded/examples", test_examples);
    g_test_add_func("/recorded/netpipe", test_netpipe);
    g_test_add_func("/recorded/scalapack", test_scalapack);
    return test_run();
}
