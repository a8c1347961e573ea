/* The findings about buffers, in real runs at two levels of optimisation. */
#include "../mpi/recording.h"
#include "check/check.h"

#include <glib/gstdio.h>

static char *line_of(const char *mark) {
    g_autofree char *path = marked_line("../../check/programs/buffers.c", mark);
    return g_path_get_basename(path);
}

static ClewHistory *record_buffers(const char *level, const char *scenario, const char *options) {
    g_autofree char *program = g_strdup_printf("buffers-%s %s", level, scenario);
    return record((Run){NULL, 2, options, program, "../check"}, 0);
}

/* Returns the finding whose line to look at has that mark. */
static const ClewDiagnostic *expect(const GPtrArray *findings, const char *kind, const char *mark,
                                    const char *words) {
    g_autofree char *line = line_of(mark);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        if (g_strcmp0(clew_quark_text(clew_diagnostic_site(finding)), line) != 0)
            continue;
        g_assert_cmpstr(clew_diagnostic_name(finding), ==, kind);
        g_assert_cmpuint(clew_diagnostic_rank(finding), ==, 0);
        assert_contains(finding->message, words);
        return finding;
    }
    g_error("no %s at %s", kind, line);
}

static void assert_second_stack(const ClewDiagnostic *finding, const char *mark) {
    g_autofree char *line = line_of(mark);
    g_autofree char *text = clew_diagnostic_text(finding);
    const char *second = g_strrstr(text, "The stack of ");
    g_assert_true(second != strstr(text, "The stack of "));
    assert_contains(second, line);
}

static void assert_faults(const ClewHistory *history) {
    g_autoptr(GPtrArray) all = clew_check_errors(history, NULL, NULL);
    assert_second_stack(
        expect(all, "buffer-modified", "modified", "In iteration 3, rank 0 changed"),
        "modified-wait");
    assert_second_stack(expect(all, "buffer-overlap", "shared", "was still active"),
                        "shared-first");
    expect(all, "buffer-lifetime", "returned", "returned from start_in_frame");
    assert_second_stack(expect(all, "buffer-lifetime", "freed", "freed the send"), "started");
    expect(all, "buffer-lifetime", "reallocated", "reallocated the");
    expect(all, "buffer-lifetime", "unmapped", "unmapped the");
    expect(all, "buffer-lifetime", "given-back", "freed the");
    expect(all, "buffer-lifetime", "freed-elsewhere", "freed the");
    expect(all, "buffer-size", "wrapper", "28 bytes, and `row`, of type int[8], has 24 bytes");
    expect(all, "buffer-size", "mistyped", "sent `total`, of type long int, as MPI_INT");
    expect(all, "buffer-size", "member", "`body.y`, of type double");
    expect(all, "buffer-size", "overrun", "In iteration 1, rank 0 received data past the end");
    g_assert_cmpuint(clew_diagnostics_count(all, CLEW_SEVERITY_ERROR), ==, 12);
}

static void assert_pack_has_faults(void) {
    g_unlink("run.clewz");
    g_auto(TestResult) packed = test_clew("export", BUNDLE, "-o", "run.clewz");
    g_auto(TestResult) check = test_clew("check", "run.clewz");
    assert_contains(check.out, "of type int[8]");
    assert_contains(check.out, "12 errors");
}

static gboolean is_of_a_buffer(ClewRecord type) {
    return type == CLEW_RECORD_MISUSE || type == CLEW_RECORD_VARIABLE;
}

static void test_faults(gconstpointer level) {
    g_autoptr(ClewHistory) history = record_buffers(level, "faults", "--yield");
    assert_faults(history);
    if (g_str_equal(level, "0"))
        assert_pack_has_faults();
    else
        check_damaged_records(0, is_of_a_buffer, 1);
}

static void test_lawful(gconstpointer level) {
    g_autoptr(ClewHistory) history = record_buffers(level, "lawful", "--yield");
    assert_check_finds_no_error(history);
    g_autoptr(GPtrArray) all = clew_check(history, NULL, NULL);
    expect(all, "buffer-size", "overstated", "The count spans 128 bytes, and `data`");
    g_assert_cmpuint(clew_diagnostics_count(all, CLEW_SEVERITY_WARNING), ==, 1);
}

static void test_light(void) {
    g_autoptr(ClewHistory) history = record_buffers("0", "faults", "--yield --light");
    g_assert_cmpuint(history->misuses->len, ==, 0);
}

static void test_crash(void) {
    g_autofree char *command =
        record_command((Run){NULL, 2, "--yield", "buffers-0 crash", "../check"});
    g_auto(TestResult) result = run_shell("%s", command);
    g_autoptr(ClewHistory) history = open_bundle();
    g_autoptr(GPtrArray) findings = clew_check_errors(history, NULL, NULL);
    const ClewDiagnostic *finding = expect(findings, "buffer-size", "beyond", "ends after 4 bytes");
    g_assert_true(finding == findings->pdata[0]);
    g_assert_cmpuint(finding->count, ==, 1);
}

static void test_fortran(gconstpointer level) {
    g_autofree char *program = g_strconcat("sections-", level, NULL);
    g_autofree char *path = test_build_path("tests/check/mpich-sections-0");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_test_skip("there is no Fortran compiler");
        return;
    }
    g_autoptr(ClewHistory) history = record((Run){NULL, 2, "--yield", program, "../check"}, 0);
    g_autoptr(GPtrArray) findings = clew_check_errors(history, NULL, NULL);
    const char *const expected[] = {"`own`, of type real(kind=8), as MPI_REAL",
                                    "`sizes`, of type integer(kind=4), dimension(3)",
                                    "temporary copy",
                                    "temporary copy",
                                    "temporary copy",
                                    "temporary copy"};
    g_assert_cmpuint(findings->len, ==, G_N_ELEMENTS(expected));
    for (guint i = 0; i < findings->len; i++) {
        const char *message = clew_diagnostics_get(findings, i)->message;
        assert_contains(message, expected[i]);
        if (strstr(message, "passed a section"))
            assert_contains(message, "a section of `field`");
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_data_func("/check/buffers/faults", "0", test_faults);
    g_test_add_data_func("/check/buffers/optimised-faults", "2", test_faults);
    g_test_add_data_func("/check/buffers/lawful", "0", test_lawful);
    g_test_add_data_func("/check/buffers/optimised-lawful", "2", test_lawful);
    g_test_add_data_func("/check/buffers/fortran", "0", test_fortran);
    g_test_add_data_func("/check/buffers/optimised-fortran", "2", test_fortran);
    g_test_add_func("/check/buffers/light", test_light);
    g_test_add_func("/check/buffers/crash", test_crash);
    return test_run();
}
