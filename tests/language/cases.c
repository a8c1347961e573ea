/* Each folder of tests/cases holds a trace, a script, and the lines and status that they give. */
#include "support.h"

static void test_case(gconstpointer folder) {
    g_autofree char *events = g_build_filename(folder, "events.csv", NULL);
    g_autofree char *script = g_build_filename(folder, "script.ari", NULL);
    g_autofree char *expected_path = g_build_filename(folder, "expected.txt", NULL);
    g_autofree char *expected = test_read_file(expected_path);
    g_auto(TestResult) result = test_clew("query", events, script);
    g_autofree char *lines = test_without_detail(result.out);
    g_autofree char *got = g_strdup_printf("%sexit %d\n", lines, result.status);
    g_assert_cmpstr(got, ==, expected);
    if (result.status == 2)
        g_assert_true(
            g_regex_match_simple("^.*script.ari:\\d+:\\d+: .*\n.*\n +\\^+\n$", result.err, 0, 0));
    else
        g_assert_cmpstr(result.err, ==, "");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_autofree char *cases = test_source_path("tests/cases");
    g_autoptr(GDir) dir = g_dir_open(cases, 0, NULL);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_strconcat("/cases/", name, NULL);
        g_test_add_data_func_full(path, g_build_filename(cases, name, NULL), test_case, g_free);
    }
    return test_run();
}
