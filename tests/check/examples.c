/* The examples of docs/findings.md, in their faulty and their corrected form. */
#include "../mpi/recording.h"
#include "check/check.h"

/* The window is there only for the examples that use it. */
static const char start[] =
    "int main(int argc, char **argv) {\n"
    "    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &rank);\n"
    "    MPI_Comm_rank(WORLD, &rank);\n"
    "    int example = atoi(argv[1]), faulty = atoi(argv[2]), has_window = atoi(argv[3]), done;\n"
    "    cells = calloc(4, sizeof *cells);\n"
    "    if (has_window)\n"
    "        MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, WORLD, &cells, &window);\n";
static const char end[] = "    if (has_window)\n"
                          "        MPI_Win_free(&window);\n"
                          "    MPI_Finalized(&done);\n"
                          "    return done ? 0 : MPI_Finalize();\n"
                          "}\n";

typedef struct {
    guint number;
    char *kind;
    char *lines;
} Example;

static void append_form(GString *source, const Example *example, gboolean is_faulty) {
    g_auto(GStrv) lines = g_strsplit(example->lines, "\n", -1);
    g_string_append_printf(source, "if (example == %u && faulty == %d) {\n", example->number,
                           is_faulty);
    for (char **line = lines; *line; line++)
        if (**line == ' ' || **line == (is_faulty ? '-' : '+'))
            g_string_append_printf(source, "%s\n", *line + 1);
    g_string_append(source, "}\n");
}

static void free_example(gpointer data) {
    Example *example = data;
    g_free(example->kind);
    g_free(example->lines);
    g_free(example);
}

static GPtrArray *write_program(const char *page) {
    GPtrArray *examples = g_ptr_array_new_with_free_func(free_example);
    g_auto(GStrv) blocks = g_regex_split_simple("```c?\n", page, 0, 0);
    g_autoptr(GString) source =
        g_string_new("#include <mpi.h>\n#include <omp.h>\n#include <stdlib.h>\n");
    g_string_append(g_string_append(source, blocks[1]), start);
    g_autoptr(GRegex) pattern =
        g_regex_new("### `([a-z-]+)`\n\n```diff\n(.*?)```", G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, page, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Example example = {examples->len, g_match_info_fetch(match, 1),
                           g_match_info_fetch(match, 2)};
        append_form(source, &example, TRUE);
        append_form(source, &example, FALSE);
        g_ptr_array_add(examples, g_memdup2(&example, sizeof example));
    }
    test_write_file("examples.c", g_string_append(source, end)->str);
    return examples;
}

static GPtrArray *check_form(const Example *example, gboolean is_faulty) {
    g_autofree char *number = g_strdup_printf("%u", example->number);
    remove_bundle();
    g_auto(TestResult) result =
        test_clew("record", "-o", BUNDLE, "--yield", "--stop-on-deadlock", "--timeout", "120", "--",
                  "mpiexec.mpich", "-n", "2", "./examples", number, is_faulty ? "1" : "0",
                  strstr(example->lines, "window") ? "1" : "0");
    g_assert_true(is_faulty || result.status == 0);
    g_autoptr(ClewHistory) history = open_bundle();
    return clew_check(history, NULL, NULL);
}

static void test_example(gconstpointer data) {
    const Example *example = data;
    g_autoptr(GPtrArray) faults = check_form(example, TRUE);
    const ClewDiagnostic *first = faults->pdata[0];
    g_assert_cmpstr(clew_diagnostic_name(first), ==, example->kind);
    g_assert_cmpint(first->severity, !=, CLEW_SEVERITY_NOTE);
    assert_contains(clew_quark_text(clew_diagnostic_site(first)), "examples.c:");
    g_autoptr(GPtrArray) rest = check_form(example, FALSE);
    g_assert_cmpuint(clew_diagnostics_count(rest, CLEW_SEVERITY_NOTE), ==, rest->len);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_autofree char *path = test_source_path("docs/findings.md");
    g_autofree char *page = test_read_file(path);
    g_autoptr(GPtrArray) examples = write_program(page);
    g_auto(TestResult) built = run_shell("mpicc.mpich -g -w -fopenmp examples.c -o examples");
    g_assert_cmpstr(built.err, ==, "");
    g_auto(GStrv) headings = g_strsplit(page, "\n### ", -1);
    g_assert_cmpuint(examples->len, ==, g_strv_length(headings) - 1);
    for (guint i = 0; i < examples->len; i++) {
        const Example *example = examples->pdata[i];
        g_autofree char *name = g_strconcat("/examples/", example->kind, NULL);
        g_test_add_data_func(name, example, test_example);
    }
    return test_run();
}
