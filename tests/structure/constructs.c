/* The source stages: OpenMP's constructs and selected loops as nodes of the call tree. The programs
 * stand here since their lines matter. */
#include "building.h"

#define STRICTLY "export CLEW_OPTIONS=--no-fallback;"

static const char team_in_c[] = "#include <mpi.h>\n"
                                "#include <stdio.h>\n"
                                "#include \"beside.h\"\n"
                                "int main(int argc, char **argv) {\n"
                                "    int level, sum = 0;\n"
                                "    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);\n"
                                "#pragma omp parallel num_threads(2) default(none) shared(sum)\n"
                                "    {\n"
                                "#ifdef NEVER\n"
                                "#pragma omp single\n"
                                "#else\n"
                                "#pragma omp for\n"
                                "#endif\n"
                                "        for (int i = 0; i < 4; i++) {\n"
                                "#pragma omp critical\n"
                                "            sum += i;\n"
                                "        }\n"
                                "#pragma omp master\n"
                                "        { linger(); MPI_Barrier(MPI_COMM_WORLD); }\n"
                                "#pragma omp barrier\n"
                                "    }\n"
                                "#pragma omp parallel for simd reduction(+ : sum)\n"
                                "    for (int i = 0; i < 4; i++)\n"
                                "        sum += i;\n"
                                "    printf(\"%d %s:%d\\n\", sum, __FILE__, __LINE__);\n"
                                "    return MPI_Finalize();\n"
                                "}\n";

static const char team_in_fortran[] = "program team\n"
                                      "  use mpi\n"
                                      "  implicit none\n"
                                      "  integer :: i, error, total\n"
                                      "  include 'beside.inc'\n"
                                      "  call MPI_Init(error)\n"
                                      "  total = 0\n"
                                      "  !$omp parallel do num_threads(2)\n"
                                      "  do i = 1, last\n"
                                      "    !$omp critical\n"
                                      "    total = total + i\n"
                                      "    !$omp end critical\n"
                                      "  end do\n"
                                      "  !$omp parallel do simd &\n"
                                      "  !$omp reduction(+:total)\n"
                                      "  do i = 1, last\n"
                                      "    total = total + i\n"
                                      "  end do\n"
                                      "  !$omp end parallel do simd\n"
                                      "  call MPI_Barrier(MPI_COMM_WORLD, error)\n"
                                      "  print '(i0)', total\n"
                                      "  call MPI_Finalize(error)\n"
                                      "  call inner\ncontains\nsubroutine inner\n!$omp "
                                      "parallel\n!$omp end parallel\nend subroutine\nend program\n";

static const char sweeps[] =
    "#include <mpi.h>\n"
    "#define TWICE(what) for (int k = 0; k < 2; k++) what; what\n"
    "namespace grid {\n"
    "template <class T> T sweep(T n) {\n"
    "    T sum = 0, cells[] = {1, 2};\n"
    "    for (T i = 0; i < n; i++)\n"
    "        for (T cell : cells) sum += cell;\n"
    "    if (n > 1) do sum++; while (sum < 9); else while (sum < 1) sum++;\n"
    "#ifdef _OPENMP\n"
    "#pragma omp parallel for reduction(+ : sum)\n"
    "#endif\n"
    "    for (T i = 0; i < n; i++) sum += i;\n"
    "    TWICE(sum++);\n"
    "    if (n < 0) goto inside;\n"
    "    while (sum < 20) { inside: sum++; }\n"
    "    for (;;) { MPI_Barrier(MPI_COMM_WORLD); if (sum) return sum; }\n"
    "}\n"
    "constexpr int sweeps() { int n = 0; while (n < 3) n++; return n; }\n"
    "}\n"
    "int other() { for (;;) return 0; }\n"
    "int main() {\n"
    "    static_assert(grid::sweeps() == 3, \"\");\n"
    "    MPI_Init(0, 0);\n"
    "    int sum = grid::sweep(3) + grid::sweep(3) + other();\n"
    "    MPI_Finalize();\n"
    "    return sum != 40;\n"
    "}\n";

static void write_team(void) {
    run("rm -rf src; mkdir src");
    test_write_file("src/team.c", team_in_c);
    test_write_file("src/beside.h",
                    "#include <unistd.h>\nstatic void linger(void) { usleep(200000); }\n");
}

static void test_c(gconstpointer command) {
    if (skips_without("opari2 g++ clang"))
        return;
    write_team();
    run(STRICTLY
        "%s -fopenmp -O2 -Wall -Werror -MMD -c src/team.c; %s -fopenmp -x none team.o -o team",
        (const char *)command, (const char *)command);
    g_autofree char *output = output_of("timeout 120 mpiexec.mpich -n 1 ./team; cat team.d");
    assert_contains(output, "12 src/team.c:25\nteam.o: src/team.c");
    assert_contains(output, "src/beside.h");
    g_assert_null(strstr(output, "clew-"));
    g_autoptr(ClewHistory) history = record_run(1, "./team");
    assert_answer(history,
                  "print site(omp_parallel); print calls(omp_critical); print site(omp_barrier)",
                  "[team.c:7, team.c:7] | [2, 2] | [team.c:12, team.c:20, team.c:7, team.c:12, "
                  "team.c:20, team.c:7]");
    assert_answer(history, "match all = REMAINDER; print site(C[0]); print routine(C[0])",
                  "team.c:19 | main");
    /* One thread lingers while the other waits for it, or is still on its way there. */
    g_assert_cmpfloat(ask_number(history, "inclusive(thread[0]) - wait(thread[0])"), >=, 0.2);
    g_assert_cmpfloat(ask_number(history, "wait(thread[1])"), >, 0);
    g_assert_cmpfloat_with_epsilon(
        ask_number(history, "sum(wait(thread))"),
        ask_number(history, "sum(exclusive(omp_barrier)) + sum(exclusive(omp_acquire))"), 1e-5);
}

static void test_fortran(gconstpointer name) {
    if (skips_without("opari2 gfortran"))
        return;
    run("rm -rf src; mkdir src");
    g_autofree char *path = g_build_filename("src", name, NULL);
    test_write_file(path, team_in_fortran);
    test_write_file("src/beside.inc", "integer, parameter :: last = 4\n");
    run(STRICTLY "CLEW_CONFIG=gcc-mpi-openmp clew-fc -fopenmp %s -o team", path);
    g_autofree char *output = output_of("timeout 120 mpiexec.mpich -n 1 ./team");
    g_assert_cmpstr(output, ==, "20\n");
    g_autoptr(ClewHistory) history = record_run(1, "./team");
    g_autofree char *expected =
        g_strdup_printf("%s:8 | [2, 2] | %s:20", (const char *)name, (const char *)name);
    assert_answer(history,
                  "print site(omp_for[1]); print calls(omp_critical); match all = REMAINDER; print "
                  "site(C[0])",
                  expected);
}

static void test_fixed_form(void) {
    if (skips_without("opari2 gfortran"))
        return;
    test_write_file("old.f",
                    "      program old\n      include 'mpif.h'\n      call MPI_Init(i)\n"
                    "c$omp parallel\nc$omp& num_threads(2)\nc$omp barrier\nc$omp end parallel\n"
                    "      call MPI_Finalize(i)\n      end\n");
    run(STRICTLY "CLEW_CONFIG=gcc-mpi-openmp clew-fc -fopenmp old.f -o old");
    g_autoptr(ClewHistory) history = record_run(1, "./old");
    assert_answer(history, "print site(omp_barrier)", "[old.f:6, old.f:4, old.f:6, old.f:4]");
}

/* Under any of these, opari2 by itself would change what the program does, or fail. */
static void test_statements(void) {
    if (skips_without("opari2 g++"))
        return;
    test_write_file(
        "lines.cc",
        "#include <mpi.h>\n#define BOTH(a, b) a; b\n"
        "int main() {\nMPI_Init(0, 0);\nint once = 0, each = 0;\n"
        "#pragma omp parallel num_threads(2) reduction(+ : each)\n{\n"
        "#pragma omp master\nBOTH(once++, each++);\n"
        "#pragma omp for\nfor (int i = 0; i < 4; i++) if (i) each++; else each += 2; each++;\n"
        "#pragma omp single\n[&] { once += int{';' == 59};\n}();\n"
        "#pragma omp critical\ntry { throw 1; } catch (int) { each++; }\n"
        "#pragma omp single\ndo once++; while (0);}\n"
        "MPI_Finalize();\nreturn once != 3 || each != 11;\n}\n");
    run(STRICTLY "CLEW_CONFIG=gcc-mpi-openmp clew-cxx -fopenmp lines.cc -o lines; timeout 120 "
                 "mpiexec.mpich -n 1 ./lines");
    g_autoptr(ClewHistory) history = record_run(1, "./lines");
    assert_answer(history, "print site(omp_single)",
                  "[lines.cc:12, lines.cc:17, lines.cc:12, lines.cc:17]");
}

static void test_options(void) {
    if (skips_without("opari2"))
        return;
    write_team();
    g_autofree char *shown = output_of(
        "rm -rf team*; CLEW_CONFIG=gcc-mpi-openmp clew-cc -show -fopenmp -c src/team.c; ls");
    assert_contains(shown, "\nopari2 ");
    g_assert_null(strstr(shown, "\nteam"));
    run("export CLEW_CONFIG=gcc-mpi-openmp; mkdir -p temporary; TMPDIR=$PWD/temporary clew-cc "
        "-fopenmp -c src/team.c;"
        "rmdir temporary; CLEW_OPTIONS=--keep clew-cc -fopenmp -c src/team.c;"
        "grep -q POMP2_Parallel_begin team.o.clew.sources/1/openmp/team.c");
}

static void test_diagnostics(void) {
    if (skips_without("opari2"))
        return;
    test_write_file("wrong.c", "void f(void) {\n#pragma omp parallel\n    missing++;\n}\n");
    g_auto(TestResult) plain = shell("mpicc.mpich -fopenmp -c wrong.c");
    g_auto(TestResult) wrapped = shell("CLEW_CONFIG=gcc-mpi-openmp clew-cc -fopenmp -c wrong.c");
    assert_contains(wrapped.err, "wrong.c:3:5: error");
    g_assert_cmpstr(wrapped.err, ==, plain.err);
    g_assert_cmpint(wrapped.status, ==, plain.status);
}

static void test_fallback(void) {
    if (skips_without("opari2"))
        return;
    test_write_file("cancels.c",
                    "void f(void) {\n#pragma omp parallel\n{\n#pragma omp cancel parallel\n}\n}\n");
    g_auto(TestResult) strict =
        shell(STRICTLY "CLEW_CONFIG=gcc-mpi-openmp clew-cc -fopenmp -c cancels.c");
    g_assert_cmpint(strict.status, !=, 0);
    g_assert_false(g_file_test("cancels.o", G_FILE_TEST_EXISTS));
    g_auto(TestResult) result =
        shell("CLEW_CONFIG=gcc-mpi-openmp clew-cc -fopenmp -c cancels.c; nm -u cancels.o");
    assert_contains(result.err, "cancels.c gets no nodes for loops or OpenMP");
    assert_contains(result.out, "__cyg_profile_func_enter");
    g_assert_null(strstr(result.out, "POMP2"));
}

static void test_loops(gconstpointer config) {
    if (skips_without("clew-loops opari2 g++ clang"))
        return;
    test_write_file("sweeps.cc", sweeps);
    test_write_file(
        "loops.tau",
        "BEGIN_INSTRUMENT_SECTION\nloops file=\"sw*.cc\" routine=\"grid::sweep#\"\n"
        "loops file = \"none.c\" routine = \"#\"\nentry routine=\"main\" code=\"f();\"\n"
        "END_INSTRUMENT_SECTION\n");
    g_auto(TestResult) result =
        shell("CLEW_CONFIG=%s CLEW_OPTIONS='--no-fallback --select=loops.tau' "
              "clew-cxx -fopenmp sweeps.cc -o sweeps; timeout 120 mpiexec.mpich -n 1 ./sweeps",
              (const char *)config);
    g_assert_cmpstr(result.err, ==,
                    "clew-cxx: warning: loops.tau:4: the entry 'entry' is not applied; only "
                    "'loops' entries are\n");
    g_assert_cmpint(result.status, ==, 0);
    g_autoptr(ClewHistory) history = record_run(1, "./sweeps");
    assert_answer(history,
                  "print site(loop); print calls(loop); match all = REMAINDER; print site(C[0]); "
                  "print callpath(C[0])",
                  "[sweeps.cc:6, sweeps.cc:8, sweeps.cc:12, sweeps.cc:16] | [2, 2, 2, 2] | "
                  "sweeps.cc:16 | main => grid::sweep<int>");
}

int main(int argc, char **argv) {
    building_init(&argc, &argv);
    g_test_add_data_func("/openmp/c", "CLEW_CONFIG=gcc-mpi-openmp clew-cc", test_c);
    g_test_add_data_func("/openmp/c++", "CLEW_CONFIG=gcc-mpi-openmp clew-cxx", test_c);
    g_test_add_data_func("/openmp/clang", "CLEW_CONFIG=clang-mpi-openmp clew-cc", test_c);
    g_test_add_data_func("/openmp/fortran", "team.f90", test_fortran);
    g_test_add_data_func("/openmp/preprocessed-fortran", "team.F90", test_fortran);
    g_test_add_func("/openmp/fixed-form", test_fixed_form);
    g_test_add_func("/openmp/statements", test_statements);
    g_test_add_func("/openmp/options", test_options);
    g_test_add_func("/openmp/diagnostics", test_diagnostics);
    g_test_add_func("/openmp/fallback", test_fallback);
    g_test_add_data_func("/loops/gcc", "gcc-mpi-callpath", test_loops);
    g_test_add_data_func("/loops/clang", "clang-mpi-callpath", test_loops);
    g_test_add_data_func("/loops/with-openmp", "gcc-mpi-openmp", test_loops);
    return test_run();
}
