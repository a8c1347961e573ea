/* clew-cc, clew-cxx and clew-fc as build systems and their users meet them. */
#include "building.h"

#include <unistd.h>

#define COMPILERS "CC=clew-cc CXX=clew-cxx FC=clew-fc"
#define MAKE "make -s -f ../project/Makefile VPATH=../project " COMPILERS
#define LANGUAGES "g++ gfortran"
#define PATHS "match all = REMAINDER; print callpath(leaf)"
#define ALL_PATHS                                                                                  \
    "[main => relax => mesh::Grid<double>::share, main => relax => mesh::Grid<double>::share, "    \
    "main => advance => outer_step => flow::meet, main]"

typedef struct {
    const char *needs;
    const char *command; /* that makes `mixed` in the current folder */
} Build;

static void test_build(gconstpointer data) {
    const Build *build = data;
    if (skips_without(LANGUAGES) || skips_without(build->needs))
        return;
    run("rm -rf b; mkdir b; cd b; export CLEW_CONFIG=gcc-mpi-callpath CLEW_OPTIONS=--no-fallback;"
        "%s",
        build->command);
    g_autoptr(ClewHistory) history = record_run(1, "b/mixed");
    assert_answer(history, PATHS, ALL_PATHS);
    assert_answer(history, "print name(map(relax, child)); print calls(`mesh::twice<int>`)",
                  "[mesh::Grid<double>::share, mesh::twice<int>, mesh::Grid<double>::share, "
                  "mesh::Grid<double>::~Grid] | 1");
}

static void test_open_mpi(void) {
    if (!g_getenv("CLEW_TEST_OPEN_MPI")) {
        g_test_skip("Open MPI is not installed");
        return;
    }
    run("CLEW_CONFIG=gcc-openmpi-profile clew-cc \"$HERE/programs/known.c\" -o known;"
        "clew record -o run.clew --force --timeout 120 -- mpiexec.openmpi --allow-run-as-root "
        "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -n 1 ./known steps");
    g_autoptr(ClewHistory) history = open_trace("run.clew");
    assert_answer(history, "print calls(work); match all = REMAINDER; print routine(W[0])",
                  "6 | swap");
}

/* A selection goes with the objects that were compiled under it, whoever links them. */
static void test_selection(void) {
    if (skips_without(LANGUAGES " make"))
        return;
    test_write_file("some.tau", "BEGIN_EXCLUDE_LIST\n"
                                "void mesh::Grid<double>::share(const char *)\n"
                                "OUTER_STEP\n"
                                "long total(const int *, unsigned long) C\n"
                                "END_EXCLUDE_LIST\n"
                                "BEGIN_INSTRUMENT_SECTION\n"
                                "memory routine=\"#\"\n"
                                "END_INSTRUMENT_SECTION\n");
    g_auto(TestResult) result =
        shell("rm -rf b; mkdir b; cd b; CLEW_OPTIONS=-optTauSelectFile=../some.tau " MAKE
              " main.o mesh.o flow.o; CLEW_CONFIG=gcc-mpi-callpath clew-fc *.o -o mixed");
    g_assert_cmpint(result.status, ==, 0);
    assert_contains(result.err, "some.tau:7: the entry 'memory' is not applied");
    g_autoptr(ClewHistory) history = record_run(1, "b/mixed");
    assert_answer(history, "print name(map(main, child));" PATHS,
                  "[relax, advance] | [main => relax, main => relax => mesh::Grid<double>::share, "
                  "main => advance => flow::meet, main]");

    test_write_file("files.tau", "BEGIN_FILE_EXCLUDE_LIST\nm?in.*\nEND_FILE_EXCLUDE_LIST\n");
    run("cd b; export CLEW_OPTIONS='--select ../files.tau' CLEW_CONFIG=gcc-mpi-callpath;"
        "clew-cc -c \"$HERE/project/main.c\"; clew-cxx *.o -o mixed");
    g_autofree char *imports = output_of("nm -u b/main.o");
    g_assert_null(strstr(imports, "__cyg_profile"));
    g_autoptr(ClewHistory) without_main = record_run(1, "b/mixed");
    assert_answer(without_main, "print name(map(thread, child))", "[relax, advance]");
}

static void test_passing_through(void) {
    static const char *const questions[] = {
        "--version", "-dumpversion",  "-print-search-dirs",    "-E a.c",
        "-M a.c",    "-MM -MT x a.c", "-E -dM -x c /dev/null",
    };
    test_write_file("a.c", "#include <mpi.h>\nint f(void) { return MPI_VERSION; }\n");
    for (gsize i = 0; i < G_N_ELEMENTS(questions); i++) {
        g_auto(TestResult) own = shell("CLEW_OPTIONS=--verbose clew-cc %s", questions[i]);
        g_auto(TestResult) plain = shell("mpicc.mpich %s", questions[i]);
        g_assert_cmpint(own.status, ==, 0);
        g_assert_cmpstr(own.out, ==, plain.out);
        g_assert_cmpstr(own.err, ==, plain.err);
    }
    run("mpicc.mpich -MMD -c a.c; mv a.d plain.d; clew-cc -MMD -c a.c; cmp a.d plain.d");
    run("echo '-c a.c -o \"a b.o\"' >words; clew-cc @words; nm -u 'a b.o' | grep -q __cyg_profile");
}

static void test_show(void) {
    g_autofree char *both = output_of("clew-cc -show 'no such.c' -o shown; test ! -e shown");
    g_auto(GStrv) stages = g_strsplit(both, "\n", -1);
    g_assert_cmpuint(g_strv_length(stages), ==, 3);
    assert_contains(stages[0], "mpicc.mpich -g -finstrument-functions");
    assert_contains(stages[0], "-lclew-mpich -Wl,--pop-state 'no such.c' -o shown");
    assert_contains(stages[1], "objcopy");
    g_autofree char *compile = output_of("clew-cc -c a.c -show");
    g_assert_null(strstr(compile, "-lclew"));
}

static void test_options(void) {
    test_write_file("b.c", "static void f(void) {}\nint main(void) { f(); }\n");
    g_auto(TestResult) quiet = shell("mkdir q; clew-cc b.c -o q/b; ls q");
    g_assert_cmpstr(quiet.out, ==, "b\n");
    g_assert_cmpstr(quiet.err, ==, "");
    g_auto(TestResult) kept = shell("mkdir k; CLEW_OPTIONS='--verbose --keep' clew-cc b.c -o k/b;"
                                    "ls k; cat k/b.clew.routines");
    assert_contains(kept.err, "clew-cc: env MPICH_CC=gcc mpicc.mpich");
    assert_contains(kept.out, "b.s\n");
    assert_contains(kept.out, "included\tvoid f()\t");

    static const char *const mistakes[][2] = {
        {"CLEW_OPTIONS=--loud", "cannot use '--loud'"},
        {"CLEW_OPTIONS=--select", "cannot use '--select'"},
        {"CLEW_OPTIONS=--select=absent", "selection file absent: No such file"},
        {"CLEW_CONFIG=gcc-mpi-calpath", "did you mean 'callpath'?"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_auto(TestResult) result = shell("%s clew-cc -c b.c", mistakes[i][0]);
        g_assert_cmpint(result.status, ==, 2);
        assert_contains(result.err, mistakes[i][1]);
    }
}

/* A hook takes the routine's address, which an inline definition alone does not have. */
static void test_fallback(void) {
    test_write_file("c.c", "inline int f(void) { return 0; }\nint main(void) { return f(); }\n");
    g_auto(TestResult) fallen = shell("clew-cc -O2 c.c -o c; ./c");
    g_assert_cmpint(fallen.status, ==, 0);
    assert_contains(fallen.err, "undefined reference to `f'");
    assert_contains(fallen.err, "warning: instrumenting failed as above, so c is a plain build");
    g_auto(TestResult) failed = shell("rm c; CLEW_OPTIONS=--no-fallback clew-cc -O2 c.c -o c");
    g_assert_cmpint(failed.status, ==, 1);
    g_assert_false(g_file_test("c", G_FILE_TEST_EXISTS));

    test_write_file("d.c", "int main(void) { return x; }\n");
    g_auto(TestResult) own = shell("clew-cc -c d.c");
    g_auto(TestResult) plain = shell("mpicc.mpich -c d.c");
    g_assert_cmpint(own.status, ==, plain.status);
    g_assert_cmpstr(own.err, ==, plain.err);
    /* A second try would find the pipe empty, and succeed. */
    g_auto(TestResult) piped = shell("cat d.c | clew-cc -x c -c /dev/stdin -o d.o");
    g_assert_cmpint(piped.status, ==, 1);
}

static void test_stored_compiler(void) {
    test_write_file("own-cc", "#!/bin/sh\ntouch used\nexec gcc \"$@\"\n");
    test_write_file("e.c", "int e;\n");
    run("chmod +x own-cc; mkdir -p clew; printf '[Configuration]\\ncc=./own-cc\\n' "
        ">clew/gcc-mpi-headroom.conf;"
        "CLEW_CONFIG=gcc-mpi-headroom clew-cc -c e.c; test -e used");
}

int main(int argc, char **argv) {
    static const Build builds[] = {
        {"make", MAKE},
        {"cmake", COMPILERS " cmake \"$HERE/project\"; cmake --build ."},
        {"meson", COMPILERS " meson setup . \"$HERE/project\"; ninja"},
        {"clang", "CLEW_CONFIG=clang-mpi-callpath " MAKE},
    };
    building_init(&argc, &argv);
    /* The checkout's path may have a space, which make cannot take. */
    g_autofree char *project = test_source_path("tests/structure/project");
    g_assert_no_errno(symlink(project, "project"));
    for (gsize i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autofree char *name = g_strconcat("/wrappers/", builds[i].needs, NULL);
        g_test_add_data_func(name, &builds[i], test_build);
    }
    g_test_add_func("/wrappers/open-mpi", test_open_mpi);
    g_test_add_func("/wrappers/selection", test_selection);
    g_test_add_func("/wrappers/passing-through", test_passing_through);
    g_test_add_func("/wrappers/show", test_show);
    g_test_add_func("/wrappers/options", test_options);
    g_test_add_func("/wrappers/fallback", test_fallback);
    g_test_add_func("/wrappers/stored-compiler", test_stored_compiler);
    return test_run();
}
