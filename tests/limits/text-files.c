/* The limits of docs/topology.md and docs/structure.md. */
#include "capped.h"

#include "base/limits.h"
#include "instrumentation/selection.h"
#include "topology/topology.h"

#define TOO_LARGE_A_MAP ": a map takes from 2 to 4096 ranks"

static void test_map(void) {
    write_many("m.csv", "", "0,1\n", 100000, "");
    assert_refused("topology layout m.csv", "m.csv" TOO_LARGE_A_MAP ", and this has 100000");
    write_many("m.json", "{\"kind\": \"clew-topology\", \"ranks\": [", "{},",
               CLEW_MAX_TOPOLOGY_RANKS, "{}]}");
    assert_refused("topology layout m.json", "m.json" TOO_LARGE_A_MAP ", and this has 4097");
    test_write_file("t.csv", "pid,type\n4096,U\n");
    assert_refused("topology layout t.csv", "t.csv" TOO_LARGE_A_MAP ", and this has 4097");
}

/* A sixteenth of the largest, in a fifth of the memory. The last row is missing, which spares the
 * annealing. */
static void test_large_measurement(void) {
    enum { N = CLEW_MAX_TOPOLOGY_RANKS / 4 };
    g_autoptr(GString) row = append_many(g_string_new("["), "1.5,", N - 1);
    g_autoptr(GString) head =
        append_many(g_string_new("{\"kind\": \"clew-topology\", \"ranks\": [{}"), ",{}", N - 1);
    append_many(g_string_append(head, "], \"bandwidth\": ["), g_string_append(row, "1],")->str, N);
    write_many("m.json", g_string_append(head, "], \"latency\": [")->str, row->str, N - 1, "]}");
    assert_capped(USUAL_MEGABYTES / 5, "topology layout m.json", 2,
                  "m.json: row 1023 of 'latency'");
}

static void test_depth(void) {
    assert_refused("config make gcc-mpi-depth --depth 1000001", "--depth takes 1 to 1000000");
    assert_refused("config make gcc-mpi-depth1000001", "there is no module 'depth1000001'");
}

/* Only the compiler wrappers read one, so this has no cap. Replacing each blank by moving the rest
 * of the file would take hours. */
static void test_selection(void) {
    g_autoptr(GError) error = NULL;
    write_many("s.tau", "", "\u00a0\u00a0\u00a0\u00a0", CLEW_MAX_SCRIPT_BYTES / 8, "\n");
    g_assert_null(clew_selection_load("s.tau", &error));
    g_assert_cmpstr(error->message, ==, "s.tau: a selection may have at most 16 MiB");
    write_many("s.tau", "", "\u00a0       ", CLEW_MAX_SCRIPT_BYTES / 9, "");
    g_autoptr(ClewSelectionFile) selection = clew_selection_load("s.tau", NULL);
    g_assert_nonnull(selection);
}

void add_text_file_tests(void) {
    g_test_add_func("/limits/map/ranks", test_map);
    g_test_add_func("/limits/config/depth", test_depth);
    add_heavy_test("/limits/map/measurement", test_large_measurement);
    add_heavy_test("/limits/selection/size", test_selection);
}
