/* How the preloaded library comes to a tracer. */
#include "recording.h"

static const char *name_of(const char *mpi) {
    return mpi ? mpi : "mpich";
}

static void test_calls_pass_no_stub(gconstpointer mpi) {
    g_autofree char *command = record_command((Run){mpi, 1, "", "imports"});
    g_auto(TestResult) result = run_shell("%s", command);
    g_autofree char *expected =
        g_strdup_printf("libclew-tracer-%s.so, as MPI has it\n", name_of(mpi));
    g_assert_cmpstr(result.out, ==, expected);
}

/* Its library calls PMPI_Init itself. */
static void test_late_fortran(gconstpointer mpi) {
    g_autofree char *relative = g_strdup_printf("tests/mpi/%s-ring.so", name_of(mpi));
    g_autofree char *module = test_build_path(relative);
    if (!g_file_test(module, G_FILE_TEST_EXISTS)) {
        g_test_skip("there is no Fortran compiler");
        return;
    }
    g_autofree char *quoted = g_shell_quote(module);
    g_autofree char *program = g_strconcat("late ", quoted, NULL);
    g_autoptr(ClewHistory) history = record((Run){mpi, 2, "--yield", program}, 0);
    assert_prints(history, "print count(partner(R))", "10");
}

/* A tracer is linked without its MPI, so the linker cannot object to a missing function. */
static void test_tracers_lack_only_mpi(gconstpointer mpi) {
    g_autofree char *folder = program_path("../../tracer");
    g_auto(TestResult) result =
        run_shell("cd %s; nm -Du libclew-tracer-%s.so replay/libclew-tracer-%s.so | grep ' U ' | "
                  "grep -vE '@| (P?MPI[A-Z]*|ompi|OMPI)_' | awk '{ print $2 }' | sort -u",
                  folder, name_of(mpi), name_of(mpi));
    g_assert_cmpstr(result.out, ==, "clew_next_definition\nclew_wrapper_of\n");
}

static void add_tests(const char *mpi) {
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {{"no-stub", test_calls_pass_no_stub},
                 {"late-fortran", test_late_fortran},
                 {"undefined", test_tracers_lack_only_mpi}};
    for (gsize i = 0; i < G_N_ELEMENTS(tests); i++) {
        g_autofree char *path = g_strdup_printf("/dispatch/%s/%s", name_of(mpi), tests[i].name);
        g_test_add_data_func(path, mpi, tests[i].run);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    add_tests(NULL);
    if (g_getenv("CLEW_TEST_OPEN_MPI"))
        add_tests("openmpi");
    return test_run();
}
