/* Python programs: their frames, their late MPI, and the exceptions that end them. */
#include "recording.h"

#include "check/check.h"
#include "formats/formats.h"

#define PYTHON "/usr/bin/python3"
#define SCRIPT "tests/mpi/programs/raising.py"
#define MESSAGE "raised ValueError \"größe 3 is secret  [31m\" at "

typedef struct {
    const char *name;
    const char *options; /* of Python */
    const char *way;
    int status;
    const char *kind;
    const char *words; /* before the place */
    const char *mark;  /* of the line to look at */
} Raising;

/* A status of 1 after a deadlock is that of --stop-on-deadlock. */
static const Raising raisings[] = {
    {"uncaught", "", "uncaught", 1, "deadlock", MESSAGE, "raise"},
    {"barrier-at-exit", "", "barrier_at_exit", 1, "deadlock", MESSAGE, "raise"},
    {"aborting-hook", "", "aborting_hook", 7, "crash", MESSAGE, "raise"},
    {"in-library", "-m mpi4py", "in_library", 1, "crash", "exit status 1.\" at ", "library"},
    {"nobody-waits", "", "last", 1, "crash", MESSAGE, "raise"},
};

static gboolean skip_without_mpi4py(void) {
    g_auto(TestResult) result = run_shell(PYTHON " -c 'import mpi4py'");
    gboolean is_missing = result.status != 0 || !g_getenv("CLEW_TEST_OPEN_MPI");
    if (is_missing)
        g_test_skip("mpi4py for Open MPI is not installed");
    return is_missing;
}

static char *quoted_source(const char *relative) {
    g_autofree char *path = test_source_path(relative);
    return g_shell_quote(path);
}

/* "raising.py:15", of the line that ends in that comment. */
static ClewQuark marked_place(const char *mark) {
    g_autofree char *script = quoted_source(SCRIPT);
    g_auto(TestResult) result =
        run_shell("printf raising.py:%%s $(grep -n '# %s$' %s | cut -d: -f1)", mark, script);
    return clew_intern(result.out);
}

/* The launcher starts a shell, and nothing names the MPI. */
static TestResult record_script(const char *options, const char *python_options, const char *way) {
    g_autofree char *script = quoted_source(SCRIPT);
    g_autofree char *command = record_command((Run){"openmpi", 3, options, "late"});
    g_autofree char *program = program_path("./openmpi-late");
    *strstr(command, program) = '\0';
    return run_shell("%s sh -c '\"$@\"' sh " PYTHON " %s %s %s", command, python_options, script,
                     way);
}

static const ClewDiagnostic *only_finding(const GPtrArray *findings) {
    g_assert_cmpuint(clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR), ==, 1);
    g_assert_cmpuint(clew_diagnostics_count(findings, CLEW_SEVERITY_WARNING), ==, 0);
    return clew_diagnostics_get(findings, 0);
}

static void test_raising(gconstpointer data) {
    const Raising *raising = data;
    if (skip_without_mpi4py())
        return;
    g_auto(TestResult) result =
        record_script("--yield --stop-on-deadlock", raising->options, raising->way);
    g_assert_cmpint(result.status, ==, raising->status);
    if (g_str_equal(raising->way, "aborting_hook"))
        g_assert_cmpstr(result.out, ==, "own hook\n");
    else
        assert_contains(result.err, "Traceback (most recent call last):");
    g_autoptr(ClewHistory) history = open_bundle();
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    const ClewDiagnostic *finding = only_finding(findings);
    ClewQuark place = marked_place(raising->mark);
    g_autofree char *words = g_strconcat(raising->words, clew_quark_text(place), NULL);
    g_assert_cmpstr(clew_diagnostic_name(finding), ==, raising->kind);
    g_assert_cmpuint(clew_diagnostic_rank(finding), ==, 1);
    g_assert_cmpuint(clew_diagnostic_site(finding), ==, place);
    assert_contains(finding->message, words);
    if (!g_str_equal(raising->way, "uncaught"))
        return;
    g_auto(TestResult) report = test_clew("check", BUNDLE);
    g_autofree char *stack =
        g_strdup_printf("    check at %s\n    uncaught at %s\n", clew_quark_text(place),
                        clew_quark_text(marked_place("uncaught")));
    assert_contains(report.out, stack);
    g_assert_true(clew_ids_contain(finding->sites, marked_place("bcast")));
}

static void test_harmless(void) {
    if (skip_without_mpi4py())
        return;
    g_auto(TestResult) result = record_script("--yield", "", "harmless");
    g_assert_cmpint(result.status, ==, 0);
    g_autoptr(ClewHistory) history = open_bundle();
    assert_overview_has(history, "{0..2}: finished\n");
    assert_check_finds_no_error(history);
    g_assert_cmpuint(clew_history_quark(history, CLEW_FIELD_SITE, 0), ==, marked_place("bcast"));
    g_auto(TestResult) replayed = test_clew("replay", BUNDLE, "--timeout", "120");
    g_assert_cmpint(replayed.status, ==, 0);
}

/* As after Ctrl-C. */
static void test_interrupt(void) {
    if (skip_without_mpi4py())
        return;
    g_auto(TestResult) result = record_script("--yield", "", "all_interrupted");
    g_autoptr(ClewHistory) history = open_bundle();
    assert_overview_has(history, "{0..2}: raised KeyboardInterrupt at raising.py:");
    g_assert_cmpint(history->processes[0].fate, ==, CLEW_FATE_SIGNALLED);
    assert_check_finds_no_error(history);
}

/* Also once tracing has stopped. */
static void test_message_is_private(void) {
    if (skip_without_mpi4py())
        return;
    g_auto(TestResult) result = record_script("--yield --max-size 30K", "", "long");
    g_autoptr(ClewHistory) history = open_bundle();
    assert_overview_has(history, "tracing stopped");
    assert_overview_has(history, MESSAGE);
    g_auto(TestResult) exported = test_clew("export", BUNDLE, "-o", "test.clewz");
    g_assert_cmpint(exported.status, ==, 0);
    g_auto(TestResult) found = run_shell("zstd -dc test.clewz | grep -ac -e secret -e programs/");
    g_assert_cmpstr(found.out, ==, "0\n");
    g_assert_cmpstr(found.err, ==, "");
    g_autoptr(ClewHistory) packed = clew_history_open("test.clewz", NULL, NULL);
    g_autofree char *ending =
        g_strconcat("{1}: raised ValueError at ", clew_quark_text(marked_place("raise")), NULL);
    assert_overview_has(packed, ending);
}

/* CLEW_TEST_PYTHONS may list other interpreters, separated by blanks. */
static void test_frames(void) {
    const char *listed = g_getenv("CLEW_TEST_PYTHONS");
    g_auto(GStrv) pythons = g_strsplit(listed ? listed : PYTHON, " ", -1);
    g_autofree char *script = quoted_source("tests/mpi/programs/frames.py");
    g_autofree char *probe = program_path("libpython-probe.so");
    for (char **python = pythons; *python; python++) {
        g_auto(TestResult) result = run_shell("%s %s %s", *python, script, probe);
        g_assert_cmpstr(result.err, ==, "");
        g_assert_cmpstr(result.out, ==, "same\n");
        g_assert_cmpint(result.status, ==, 0);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    /* Or the launcher would wait for a second or two after each failure. */
    g_setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", TRUE);
    g_test_add_func("/python/frames", test_frames);
    for (gsize i = 0; i < G_N_ELEMENTS(raisings); i++) {
        g_autofree char *path = g_strconcat("/python/raising/", raisings[i].name, NULL);
        g_test_add_data_func(path, &raisings[i], test_raising);
    }
    g_test_add_func("/python/harmless", test_harmless);
    g_test_add_func("/python/interrupt", test_interrupt);
    g_test_add_func("/python/private-message", test_message_is_private);
    return test_run();
}
