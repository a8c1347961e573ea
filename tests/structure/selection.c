/* Selection files and configurations. */
#include "instrumentation/selection.h"
#include "support.h"
#include "symbols/routine-names.h"

static const ClewSymbol routines[] = {
    {"sort_5", "void sort_5(int *, int)", .file = "/src/sort.c", .unit = "../src/sort.c"},
    {"interpolate", "double interpolate(const double *)", .file = "/src/util.h", .unit = "io.c"},
    {"main", "int main()", .file = "/src/main.c", .unit = "main.c"},
    {"ns::Grid<int>::at", "ns::Grid<int>::at(ns::Point const&) const",
     "int ns::Grid<int>::at(const Point &)", "/src/grid.cpp", .unit = "grid.cpp"},
    {"flow::step", "flow::step", .file = "/src/flow.f90", .unit = "flow.f90", .is_fortran = TRUE},
};

static char *list_taken(const ClewSelectionFile *selection) {
    GString *taken = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(routines); i++)
        if (clew_selection_takes_routine(selection, &routines[i]))
            g_string_append_printf(taken, "%zu", i);
    return g_string_free(taken, FALSE);
}

static void assert_takes(const char *text, const char *expected) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewSelectionFile) selection = clew_selection_parse("s", text, &error);
    g_assert_no_error(error);
    g_autofree char *taken = list_taken(selection);
    g_test_message("%s", text);
    g_assert_cmpstr(taken, ==, expected);
}

static void test_routines(void) {
    static const char *const cases[][2] = {
        {"sort_5", "0"},
        {"sort", ""},
        {"SORT_5", ""},
        {"sort_?", "0"},
        {"sort_#", "0"},
        {"sort*", ""},
        {"#ort_5\nmain", "2"},
        {"\"#ort_5\"", "0"},
        {"  \"#\"  ", "01234"},
        {"int#", "1"},
        {"void sort_5(int *, int)", "0"},
        {"void sort_5(int*,int) C ", "0"},
        {"void sort_5(int *, int) C [{sort.c} {3,1}-{9,1}]", "0"},
        {"void\u00a0sort_5(int *, int)", "0"},
        {"void sort_5(int, int)", ""},
        {"int sort_5(int *, int)", ""},
        {"sort_5(#)", "0"},
        {"void sort_#(int *#)", "0"},
        {"int main(void) C", "2"},
        {"\"#(const double *)\"", "1"},
        {"at", "3"},
        {"Grid::at", "3"},
        {"ns::#", "3"},
        {"int ns::Grid<int>::at(const ns::Point &) const", "3"},
        {"int ns::Grid<int>::at(const Point &)", "3"},
        {"STEP", "4"},
        {"FLOW::STEP", "4"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("BEGIN_INCLUDE_LIST\n%s\nEND_INCLUDE_LIST\n", cases[i][0]);
        assert_takes(text, cases[i][1]);
    }
}

static void test_lists(void) {
    assert_takes("", "01234");
    assert_takes("BEGIN_INCLUDE_LIST\n# none\nEND_INCLUDE_LIST", "01234");
    assert_takes("BEGIN_EXCLUDE_LIST\r\nmain\r\nEND_EXCLUDE_LIST\r\n"
                 "BEGIN_INCLUDE_LIST\r\nmain\r\nat\r\nEND_INCLUDE_LIST\r\n",
                 "3");
    assert_takes("BEGIN_FILE_INCLUDE_LIST\n*.c\nEND_FILE_INCLUDE_LIST\n"
                 "BEGIN_FILE_EXCLUDE_LIST\nma?n.c\nEND_FILE_EXCLUDE_LIST\n",
                 "01");
    assert_takes("BEGIN_FILE_EXCLUDE_LIST\nutil.h\nsrc/s*\nEND_FILE_EXCLUDE_LIST\n", "234");
    assert_takes("BEGIN_FILE_EXCLUDE_LIST\nrc*\nort.c\nEND_FILE_EXCLUDE_LIST\n", "01234");
}

static void test_mistakes(void) {
    static const char *const cases[][2] = {
        {"\nmain\n", "s:2: 'main' is in no list"},
        {"BEGIN_INSTRUMENT_SECTION\nloops file=a.c\n", "s:2: expected loops routine="},
        {"BEGIN_INSTRUMENT_SECTION\nloops routine=\"f\n", "s:2: expected loops routine="},
        {"BEGIN_INSTRUMENT_SECTION\nloops routin=f\n", "s:2: a 'loops' entry has no 'routin'"},
        {"BEGIN_EXCLUDE\n", "s:1: 'BEGIN_EXCLUDE' is in no list"},
        {"\nBEGIN_EXCLUDE_LIST\nmain\n", "s:2: BEGIN_EXCLUDE_LIST has no END_EXCLUDE_LIST"},
        {"BEGIN_INCLUDE_LIST\nEND_EXCLUDE_LIST\n",
         "s:1: BEGIN_INCLUDE_LIST has no END_INCLUDE_LIST"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(clew_selection_parse("s", cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void test_names(void) {
    static const char *const cases[][2] = {
        {"solve", "solve"},
        {"solve.lto_priv.0", "solve"},
        {"__flow_MOD_step", "flow::step"},
        {"_ZN4GridC2Ei", "Grid::Grid"},
        {"_ZNK4GridclEii", "Grid::operator()"},
        {"_ZNK4GridltERKS_", "Grid::operator<"},
        {"_ZN4GridnwEm", "Grid::operator new"},
        {"_ZN12_GLOBAL__N_14helpEv", "(anonymous namespace)::help"},
        {"_Z3maxIjET_S0_S0_", "max<unsigned int>"},
        {"_Z4nameB5cxx11PFviE", "name"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ClewSymbol) symbol = {0};
        clew_name_routine(&symbol, cases[i][0], NULL);
        g_assert_cmpstr(symbol.name, ==, cases[i][1]);
    }
}

static void test_configurations(void) {
    g_autofree char *scratch = g_get_current_dir();
    g_setenv("XDG_CONFIG_HOME", scratch, TRUE);
    g_unsetenv("CLEW_CONFIG");
    g_auto(TestResult) standard = test_clew("config", "show");
    assert_contains(standard.out, "mpi       mpich\nrecords   routine\n");
    g_auto(TestResult) made =
        test_clew("config", "make", "gcc-mpi-memory-depth-callpath", "--depth", "3", "--cc", "sh");
    g_assert_cmpint(made.status, ==, 0);
    g_auto(TestResult) shown = test_clew("config", "show", "gcc-mpi-depth-memory-callpath");
    assert_contains(shown.out, "routine, callpath, depth, memory\ndepth     3\ncc        sh\n");
    g_auto(TestResult) listed = test_clew("config");
    assert_contains(listed.out, "* gcc-mpi ");
    assert_contains(listed.out, "clew/gcc-mpi-callpath-depth-memory.conf\n");

    g_auto(TestResult) again = test_clew("config", "make", "gcc-mpi-callpath-depth-memory");
    g_assert_cmpint(again.status, ==, 2);
    assert_contains(again.err, "--force replaces it");
    g_auto(TestResult) unknown = test_clew("config", "make", "gcc-upc");
    g_assert_cmpint(unknown.status, ==, 2);
    test_write_file("clew/gcc-mpi.conf", "[Configuration]\rcc = sh  # checked\r");
    g_auto(TestResult) typed = test_clew("config", "show");
    assert_contains(typed.out, "cc        sh\n");
    test_write_file("clew/gcc-mpi.conf", "[Configuration]\ncompiler=gcc\n");
    g_auto(TestResult) damaged = test_clew("config", "show");
    assert_contains(damaged.err, "gcc-mpi.conf: unknown key 'compiler'");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/selection/routines", test_routines);
    g_test_add_func("/selection/lists", test_lists);
    g_test_add_func("/selection/mistakes", test_mistakes);
    g_test_add_func("/selection/names", test_names);
    g_test_add_func("/selection/configurations", test_configurations);
    return test_run();
}
