/* Programs in other languages, built in other ways, and written by other people. */
#include "recording.h"

#include <glob.h>

typedef struct {
    const char *mpi;
    const char *program;
} Build;

static const Build fortran_builds[] = {
    {NULL, "ring-0"},      {NULL, "ring-1"},      {NULL, "ring-2"},
    {"openmpi", "ring-0"}, {"openmpi", "ring-1"}, {"openmpi", "ring-2"},
};

static gboolean skip_unbuilt(const char *mpi, const char *name) {
    g_autofree char *relative = g_strdup_printf("tests/mpi/%s-%s", mpi ? mpi : "mpich", name);
    g_autofree char *path = test_build_path(relative);
    gboolean is_missing = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (is_missing)
        g_test_skip("its compiler or MPI was not installed when the build was set up");
    return is_missing;
}

/* gfortran 12 gives some calls the line of their routine, so not all lines are compared. */
static void test_fortran(gconstpointer data) {
    const Build *build = data;
    if (skip_unbuilt(build->mpi, build->program))
        return;
    g_autoptr(ClewHistory) history = record((Run){build->mpi, 2, "", build->program}, 0);
    assert_prints(history, "print site(where(W, pid == 0)); print site(C[1])",
                  "[ring.F90:24, ring.F90:29, ring.F90:30, ring.F90:29, ring.F90:30]\nring.F90:27");
    assert_prints(history,
                  "print call(R[0]); print op(C); print peer(R[0]); print set(datatype(W))",
                  "MPI_Wait\n[barrier, allreduce, barrier, allreduce]\n1\n{MPI_INTEGER}");
    assert_overview_has(history, "Unpaired   none");
    assert_overview_has(history, "{0,1}: finished\n");
}

static void test_cxx_and_shared_library(void) {
    if (skip_unbuilt(NULL, "marks"))
        return;
    Run run = {NULL, 1, "", "marks"};
    g_autofree char *launch = launch_command(run);
    g_auto(TestResult) untraced = run_shell("%s", launch);
    g_assert_cmpint(untraced.status, ==, 0);
    g_autoptr(ClewHistory) history = record(run, 0);
    assert_prints(history, "print site(leaf); print arguments(U)", "[marks.cpp:8, library.c:6]\n1");
}

static void record_copy(const char *preparation) {
    remove_bundle();
    g_autofree char *program = program_path("mpich-endings");
    g_auto(TestResult) copied = run_shell("cp %s copy && %s copy", program, preparation);
    g_auto(TestResult) result = test_clew("record", "-o", BUNDLE, "--timeout", "120", "--",
                                          "mpiexec.mpich", "-n", "2", "./copy", "short");
    g_assert_cmpint(result.status, ==, 0);
    g_assert_no_errno(unlink("copy"));
}

static void assert_first_site(const char *start) {
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_true(g_str_has_prefix(clew_history_text(history, CLEW_FIELD_SITE, 0), start));
}

static void test_sites_outlive_the_program(void) {
    record_copy("true");
    assert_first_site("scenario.h:");
    record_copy("strip --strip-debug");
    assert_first_site("new_id+0x");
    record_copy("strip");
    assert_first_site("copy+0x");
}

static void test_other_mpi_without_its_tracer(void) {
    if (skip_unbuilt("openmpi", "endings"))
        return;
    g_autofree char *tracer = program_path("../../tracer/libclew-mpich.so");
    g_autofree char *launch = launch_command((Run){"openmpi", 1, "", "endings status"});
    g_auto(TestResult) result = run_shell(
        "mkdir alone && cp %s alone && LD_PRELOAD=alone/libclew-mpich.so CLEW_OUTPUT=none.clew %s",
        tracer, launch);
    assert_contains(result.err, "uses Open MPI, so it runs untraced");
    g_assert_cmpint(result.status, ==, 42);
    g_assert_false(g_file_test("none.clew", G_FILE_TEST_EXISTS));
}

/* `filter` keeps what must be the same with and without the tracer. */
static char *compare_with_untraced(const char *command, const char *filter, guint least_events) {
    remove_bundle();
    g_autofree char *clew = program_path("../../app/clew");
    g_auto(TestResult) untraced = run_shell("%s 2>&1 | %s", command, filter);
    g_auto(TestResult) traced =
        run_shell("%s record -o " BUNDLE " --timeout 240 -- %s 2>&1 | %s", clew, command, filter);
    g_assert_cmpstr(traced.out, ==, untraced.out);
    g_autoptr(ClewHistory) history = open_bundle();
    g_assert_cmpuint(history->n_events, >, least_events);
    g_assert_cmpuint(history->gaps->len + history->pending->len, ==, 0);
    assert_overview_has(history, "Unpaired   none\nEnded ");
    assert_check_finds_no_error(history);
    assert_prints(history, "print all(map(W, bytes == bytes(partner(self))))", "1");
    return g_strdup(traced.out);
}

static void test_netpipe(void) {
    g_autofree char *program = g_find_program_in_path("NPmpich2");
    if (!program) {
        g_test_skip("NetPIPE is not installed");
        return;
    }
    /* Without -I it sends from the buffer of an active receive, which is an error. */
    g_autofree char *out =
        compare_with_untraced("mpiexec.mpich -n 2 NPmpich2 -I -i -a -n 5 -u 100000",
                              "grep Integrity | grep -v Doing", 200);
    assert_contains(out, "Integrity check passed");
}

/* Smaller than the package's own inputs, which untraced take minutes on fewer than 4 cores. */
static const char *const scalapack_runs[][3] = {
    {"xdinv", "INV.dat", "'a'\n'b'\n'INV.out'\n6\n2\n'GEN' 'UPD'\n1\n5\n1\n2\n1\n2\n2\n1.0\n"},
    {"xdlu", "LU.dat", "'a'\n'b'\n'LU.out'\n6\n1\n5\n5\n1\n2\n1\n1\n1\n1\n1\n2\n2\n1.0\nF\n"},
};

static void test_scalapack(gconstpointer data) {
    const char *const *run = data;
    g_autofree char *pattern = g_strconcat("/usr/lib/*/scalapack/mpich-tests/", run[0], NULL);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) {
        g_test_skip("ScaLAPACK's tests are not installed");
        return;
    }
    test_write_file(run[1], run[2]);
    g_autofree char *command = g_strconcat("mpiexec.mpich -n 4 ", found.gl_pathv[0], NULL);
    globfree(&found);
    g_autofree char *out = compare_with_untraced(
        command, "awk '/tests completed/; /^WALL/ { print $(NF - 1), $NF }'", 100);
    assert_contains(out, "PASSED");
    assert_contains(out, " 0 tests completed and failed");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(fortran_builds); i++) {
        const Build *build = &fortran_builds[i];
        g_autofree char *path = g_strdup_printf("/languages/fortran/%s/%s",
                                                build->mpi ? build->mpi : "mpich", build->program);
        g_test_add_data_func(path, build, test_fortran);
    }
    g_test_add_func("/languages/c++", test_cxx_and_shared_library);
    g_test_add_func("/languages/sites", test_sites_outlive_the_program);
    g_test_add_func("/languages/other-mpi", test_other_mpi_without_its_tracer);
    g_test_add_func("/languages/netpipe", test_netpipe);
    g_test_add_data_func("/languages/scalapack/xdinv", scalapack_runs[0], test_scalapack);
    g_test_add_data_func("/languages/scalapack/xdlu", scalapack_runs[1], test_scalapack);
    return test_run();
}
