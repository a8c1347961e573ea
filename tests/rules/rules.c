/* Records programs that break MPI's rules, and their correct twins. */
#include "../mpi/recording.h"

#include "check/check.h"

#include <signal.h>

typedef struct {
    const char *scenario;
    ClewDiagnosticKind kind;
    ClewSeverity severity;
    guint32 rank; /* CLEW_NONE if either may come first */
    const char *words;
    gboolean with_open_mpi_too;
    gboolean hangs;
} Fault;

static const Fault faults[] = {
    {"early", CLEW_FINDING_OUTSIDE_MPI, CLEW_SEVERITY_ERROR, CLEW_NONE, "before MPI_Init", TRUE},
    {"late", CLEW_FINDING_OUTSIDE_MPI, CLEW_SEVERITY_ERROR, 1, "after MPI_Finalize", TRUE},
    {"large-tag", CLEW_FINDING_INVALID_ARGUMENT, CLEW_SEVERITY_ERROR, 1, "The run ended there"},
    {"funneled", CLEW_FINDING_THREAD_LEVEL, CLEW_SEVERITY_ERROR, 1, "only MPI_THREAD_FUNNELED"},
    {"serialized", CLEW_FINDING_THREAD_LEVEL, CLEW_SEVERITY_ERROR, 1, "was in MPI_Comm_dup"},
    {"one-comm", CLEW_FINDING_THREAD_LEVEL, CLEW_SEVERITY_ERROR, 1, "was in MPI_Barrier",
     .hangs = TRUE},
    {"one-request", CLEW_FINDING_THREAD_LEVEL, CLEW_SEVERITY_ERROR, 1, "the same request",
     .hangs = TRUE},
    {"growing", CLEW_FINDING_LEAKED_OBJECT, CLEW_SEVERITY_WARNING, 1, "never freed 100 datatypes",
     TRUE},
    {"exhausted", CLEW_FINDING_LEAKED_OBJECT, CLEW_SEVERITY_WARNING, 1, "had none left"},
    {"few", CLEW_FINDING_LEAKED_OBJECT, CLEW_SEVERITY_NOTE, 1, "never freed 1 communicator"},
};

static gboolean is_about_rules(const ClewDiagnostic *finding) {
    return finding->kind <= CLEW_FINDING_INVALID_ARGUMENT ||
           finding->kind == CLEW_FINDING_LEAKED_OBJECT;
}

/* Those about rules, and the number of crashes. */
static GPtrArray *check_bundle(guint *n_crashes) {
    g_autoptr(ClewHistory) history = open_bundle();
    GPtrArray *findings = clew_check(history, NULL, NULL);
    *n_crashes = 0;
    for (guint i = findings->len; i-- > 0;) {
        const ClewDiagnostic *finding = clew_diagnostics_get(findings, i);
        g_test_message("%s", finding->message);
        *n_crashes += finding->kind == CLEW_FINDING_CRASH;
        if (!is_about_rules(finding))
            g_ptr_array_remove_index(findings, i);
    }
    return findings;
}

static GStrv read_lines(const char *program) {
    g_autofree char *relative = g_build_filename("tests/rules/programs", program, NULL);
    g_autofree char *path = test_source_path(relative);
    g_autofree char *source = test_read_file(path);
    return g_strsplit(source, "\n", -1);
}

static guint line_of(const ClewDiagnostic *finding) {
    guint line = clew_line_of_site(clew_quark_text(clew_diagnostic_site(finding)));
    g_assert_cmpuint(line, >, 0);
    return line;
}

static char *command_for(const char *mpi, const char *scenario, const char *mode) {
    g_autofree char *program = g_strdup_printf("conduct %s %s", scenario, mode);
    return record_command((Run){mpi, 2, "--yield", program, "../rules"});
}

static gboolean live_check_says(const char *words) {
    g_auto(TestResult) live = test_clew("check", BUNDLE);
    return strstr(live.out, words) != NULL;
}

static void record_until(const char *command, const char *words) {
    g_autofree char *script = g_strconcat("exec ", command, NULL);
    g_autoptr(GSubprocess) process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                         NULL, "sh", "-c", script, NULL);
    gint64 deadline = g_get_monotonic_time() + 100 * G_TIME_SPAN_SECOND;
    while (!live_check_says(words))
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
    g_subprocess_send_signal(process, SIGTERM);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
}

static void check_fault(const Fault *fault, const char *mpi) {
    g_autofree char *command = command_for(mpi, fault->scenario, "bug");
    if (fault->hangs) {
        record_until(command, fault->words);
    } else {
        g_auto(TestResult) run = run_shell("%s", command);
    }
    guint n_crashes;
    g_autoptr(GPtrArray) findings = check_bundle(&n_crashes);
    g_assert_cmpuint(findings->len, ==, 1);
    const ClewDiagnostic *finding = clew_diagnostics_get(findings, 0);
    g_assert_cmpint(finding->kind, ==, fault->kind);
    g_assert_cmpint(finding->severity, ==, fault->severity);
    assert_contains(finding->message, fault->words);
    if (fault->rank != CLEW_NONE)
        g_assert_cmpuint(clew_diagnostic_rank(finding), ==, fault->rank);
    g_auto(GStrv) lines = read_lines("conduct.c");
    g_autofree char *mark = g_strdup_printf("/* %s */", fault->scenario);
    assert_contains(lines[line_of(finding) - 1], mark);
    g_assert_cmpuint(n_crashes, ==, g_str_equal(fault->scenario, "exhausted"));
}

static void test_faulty(gconstpointer fault) {
    check_fault(fault, NULL);
}

static void test_open_mpi(gconstpointer fault) {
    check_fault(fault, "openmpi");
}

static void test_corrected(gconstpointer data) {
    const Fault *fault = data;
    g_autofree char *command = command_for(NULL, fault->scenario, "");
    g_auto(TestResult) run = run_shell("%s", command);
    g_assert_cmpint(run.status, ==, 0);
    guint n_crashes;
    g_autoptr(GPtrArray) findings = check_bundle(&n_crashes);
    g_assert_cmpuint(findings->len + n_crashes, ==, 0);
}

/* Just the lines with a comment have a finding, which is a note if MPI has refused the call. */
static void test_arguments(void) {
    g_autoptr(ClewHistory) history =
        record((Run){NULL, 2, "--yield --stop-on-deadlock", "arguments", "../rules"}, 0);
    guint n_crashes;
    g_autoptr(GPtrArray) findings = check_bundle(&n_crashes);
    g_auto(GStrv) lines = read_lines("arguments.c");
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = clew_diagnostics_get(findings, i);
        char *line = lines[line_of(finding) - 1];
        assert_contains(line, "// ");
        assert_contains(finding->message, strstr(line, "// ") + strlen("// "));
        g_assert_cmpint(finding->kind, ==, CLEW_FINDING_INVALID_ARGUMENT);
        g_assert_cmpuint(finding->ranks->len, ==, 2);
        gboolean is_note = strstr(finding->message, "MPI refused") || strstr(line, "MPI_CHAR");
        g_assert_cmpint(finding->severity, ==, is_note ? CLEW_SEVERITY_NOTE : CLEW_SEVERITY_ERROR);
        *line = '\0';
    }
    for (char **line = lines; *line; line++)
        g_assert_cmpstr(strstr(*line, "// "), ==, NULL);
}

static void add_case(const char *group, const Fault *fault, GTestDataFunc function) {
    g_autofree char *path = g_strdup_printf("/rules/%s/%s", group, fault->scenario);
    g_test_add_data_func(path, fault, function);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/rules/arguments", test_arguments);
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        add_case("faulty", &faults[i], test_faulty);
        add_case("corrected", &faults[i], test_corrected);
        if (faults[i].with_open_mpi_too && g_getenv("CLEW_TEST_OPEN_MPI"))
            add_case("openmpi", &faults[i], test_open_mpi);
    }
    return test_run();
}
