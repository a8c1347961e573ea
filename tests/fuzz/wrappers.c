/* The harnesses for the files that the compiler wrappers read. */
#include "harness.h"
#include "support.h"

#include "instrumentation/config.h"
#include "instrumentation/selection.h"

void feed_selection(const guint8 *bytes, gsize size) {
    static const ClewSymbol symbols[] = {
        {.name = "solve", .signature = "int solve(int, double *)", .file = "src/solver.c"},
        {.name = "Grid::swap",
         .signature = "void Grid::swap(std::vector<double, std::allocator<double> > const&)",
         .declared = "void Grid::swap(const Row &)"},
        {.name = "mesh::refine", .signature = "mesh::refine", .is_fortran = TRUE},
    };
    g_autoptr(GError) error = NULL;
    test_write_bytes("select.tau", bytes, size);
    g_autoptr(ClewSelectionFile) selection = clew_selection_load("select.tau", &error);
    if (!is_accepted(selection, error))
        return;
    clew_selection_takes_file(selection, "/home/project/src/solver.c");
    for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++) {
        clew_selection_takes_routine(selection, &symbols[i]);
        clew_selection_takes_loops(selection, "src/solver.c", &symbols[i]);
    }
}

/* The first line is tried as a name too. */
void feed_config(const guint8 *bytes, gsize size) {
    g_autofree char *name = g_strdelimit(g_strndup((const char *)bytes, size), "\n", '\0');
    g_autoptr(GError) name_error = NULL;
    g_autoptr(ClewConfig) named = clew_config_new(name, &name_error);
    if (is_accepted(named, name_error)) {
        g_autoptr(ClewConfig) again = clew_config_new(named->name, NULL);
        g_assert_cmpuint(again->settings.modules, ==, named->settings.modules);
        g_assert_cmpuint(again->settings.depth, ==, named->settings.depth);
    }
    g_autoptr(GError) error = NULL;
    test_write_bytes("gcc-mpi-depth.conf", bytes, size);
    g_autoptr(ClewConfig) stored = clew_config_open("./gcc-mpi-depth.conf", &error);
    if (!is_accepted(stored, error))
        return;
    for (int i = 0; i < CLEW_N_PROGRAMS; i++)
        g_assert_cmpstr(stored->programs[i], !=, "");
}
