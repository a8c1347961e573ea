#include "building.h"

void building_init(int *argc, char ***argv) {
    test_init(argc, argv);
    g_autofree char *programs = test_build_path("app");
    g_autofree char *path = g_strjoin(":", programs, g_getenv("PATH"), NULL);
    g_autofree char *here = test_source_path("tests/structure");
    g_autofree char *examples = test_build_path("data/examples");
    g_autofree char *scratch = g_get_current_dir();
    g_setenv("PATH", path, TRUE);
    g_setenv("HERE", here, TRUE);
    g_setenv("EXAMPLES", examples, TRUE);
    g_setenv("XDG_CONFIG_HOME", scratch, TRUE);
    g_setenv("LC_ALL", "C", TRUE);
    g_unsetenv("CLEW_CONFIG");
    g_unsetenv("CLEW_OPTIONS");
}

G_GNUC_PRINTF(1, 0) static TestResult shell_with(const char *format, va_list arguments) {
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    g_test_message("%s", command);
    return test_spawn((const char *const[]){"sh", "-ec", command, NULL}, "");
}

TestResult shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TestResult result = shell_with(format, arguments);
    va_end(arguments);
    return result;
}

char *output_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_auto(TestResult) result = shell_with(format, arguments);
    va_end(arguments);
    if (result.status != 0)
        g_printerr("%s%s", result.out, result.err);
    g_assert_cmpint(result.status, ==, 0);
    return g_steal_pointer(&result.out);
}

ClewHistory *record_run(int n_ranks, const char *program) {
    g_auto(TestResult) result =
        shell("clew record -o run.clew --force --yield --timeout 120 -- mpiexec.mpich -n %d %s",
              n_ranks, program);
    assert_contains(result.err, "recorded");
    return open_trace("run.clew");
}

gboolean skips_without(const char *programs) {
    g_auto(GStrv) names = g_strsplit(programs, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *found = g_find_program_in_path(*name);
        if (!found) {
            g_test_skip_printf("%s is not installed", *name);
            return TRUE;
        }
    }
    return FALSE;
}
