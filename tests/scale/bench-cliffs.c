/* Work that a careless method makes quadratic. Each is run at its full size, with a tenth of the
 * steps, and with a tenth of the ranks. */
#include "base/io/files.h"
#include "measure.h"

#include <sys/resource.h>

enum { N_RUNS = 3, MOST_GROWTH = 12, OPEN_FILES = 256 };

#define STEPS "pch step = W_1 W_2 R_1 R_2 C onall PROCS; match run = step*;"
#define ON_EVERY_NODE(formula)                                                                     \
    STEPS "with run foreach step compute a = " formula                                             \
          "; with run foreach proc compute b = " formula                                           \
          "; with run foreach leaf compute c = " formula "; print \"done\""

typedef struct {
    const char *name;
    Workload workload;
    enum { TABLE, BUNDLE } format;
    const char *script; /* NULL for `clew check` */
    const char *answer;
} Cliff;

#define HALO                                                                                       \
    { WORKLOAD_HALO, 640, 300 }

static const Cliff cliffs[] = {
    {"token",
     {WORKLOAD_TOKEN, 4096, 300},
     TABLE,
     "pch hop = W @ R onsome PROCS; match run = < hop* > END",
     "Match succeeded."},
    {"filter", HALO, TABLE, "pch sum = C onall PROCS wrt {C}; match run = < sum* >",
     "Match succeeded."},
    {"all-to-all",
     {WORKLOAD_ALLTOALL, 65536, 50},
     TABLE,
     "pch all = C onall PROCS; match run = < all* > END",
     "Match succeeded."},
    {"many-streams",
     {WORKLOAD_ALLTOALL, 65536, 10},
     BUNDLE,
     "pch all = C onall PROCS; match run = < all* > END",
     "Match succeeded."},
    {"closed", HALO, TABLE, ON_EVERY_NODE("closed(self)"), "done"},
    {"precedes", HALO, TABLE, ON_EVERY_NODE("precedes(left, self)"), "done"},
    {"shape", HALO, TABLE, ON_EVERY_NODE("shape"), "done"},
    {"left", HALO, TABLE, ON_EVERY_NODE("index(left)"), "done"},
    {"index", HALO, TABLE, ON_EVERY_NODE("index"), "done"},
    {"disjoint", HALO, TABLE,
     STEPS "with run foreach step compute a = disjoint(index(step)); with run foreach proc compute "
           "b = disjoint(pid(proc)); "
           "with run foreach W compute c = disjoint(peer(W)); print all(b(proc))",
     "\n1\n"},
    {"wildcards", {WORKLOAD_FARM, 1001, 1000}, BUNDLE, NULL, "0 errors, 0 warnings"},
};

static Measure measure_cliff(const Cliff *cliff, Workload workload) {
    clew_remove_tree("trace");
    (cliff->format == BUNDLE ? workload_write_bundle : workload_write_table)(workload, "trace");
    Measure measure = cliff->script ? measure_clew(N_RUNS, "query", "trace", "-e", cliff->script)
                                    : measure_clew(N_RUNS, "check", "trace");
    assert_contains(measure.out, cliff->answer);
    return measure;
}

static void compare(const char *what, const Measure *full, const Measure *tenth) {
    g_autofree char *time = g_strconcat("time for ten times the ", what, NULL);
    g_autofree char *memory = g_strconcat("memory for ten times the ", what, NULL);
    hold_to(time, full->seconds / tenth->seconds, MOST_GROWTH);
    hold_to(memory, full->megabytes / tenth->megabytes, MOST_GROWTH);
}

static void bench_cliff(gconstpointer data) {
    const Cliff *cliff = data;
    Workload whole = cliff->workload;
    g_auto(Measure) full = measure_cliff(cliff, whole);
    g_auto(Measure) brief =
        measure_cliff(cliff, (Workload){whole.kind, whole.n_ranks, whole.n_steps / 10});
    g_auto(Measure) narrow =
        measure_cliff(cliff, (Workload){whole.kind, (whole.n_ranks + 9) / 10, whole.n_steps});
    g_print("# %s: %.3f s, %.0f MB\n", cliff->name, full.seconds, full.megabytes);
    compare("steps", &full, &brief);
    compare("ranks", &full, &narrow);
}

/* Each rank's Writes are a node, and no rank has read anything before them. */
static Measure measure_parallels(guint n_ranks) {
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint rank = 0; rank < n_ranks; rank++) {
        g_string_append_printf(script, "pch p%u = W W onall {%u}\n", rank, rank);
        g_string_append_printf(names, " p%u", rank);
    }
    g_string_append_printf(script, "match run = |[%s ]|\n", names->str);
    test_write_file("parallels.ari", script->str);
    workload_write_table((Workload){WORKLOAD_HALO, n_ranks, 20}, "trace.csv");
    Measure measure = measure_clew(N_RUNS, "query", "trace.csv", "parallels.ari");
    assert_contains(measure.out, "Match succeeded.");
    return measure;
}

static void bench_parallels(void) {
    g_auto(Measure) full = measure_parallels(10000);
    g_auto(Measure) tenth = measure_parallels(1000);
    g_print("# parallels: %.3f s, %.0f MB\n", full.seconds, full.megabytes);
    compare("nodes", &full, &tenth);
}

static void bench_open_receive(void) {
    const Cliff ring = {.format = BUNDLE, .script = "print \"done\"", .answer = "done"};
    Workload workload = {WORKLOAD_RING, 2, 1000000};
    g_auto(Measure) plain = measure_cliff(&ring, workload);
    workload.has_open_receive = TRUE;
    g_auto(Measure) open = measure_cliff(&ring, workload);
    g_print("# open-receive: %.3f s, %.0f MB\n", open.seconds, open.megabytes);
    hold_to("time against a run without", open.seconds / plain.seconds, 1.2);
    hold_to("memory against a run without", open.megabytes / plain.megabytes, 1.1);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    g_setenv("CLEW_CACHE_SIZE", "0", TRUE);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){OPEN_FILES, OPEN_FILES});
    for (gsize i = 0; i < G_N_ELEMENTS(cliffs); i++) {
        g_autofree char *path = g_strconcat("/cliffs/", cliffs[i].name, NULL);
        g_test_add_data_func(path, &cliffs[i], bench_cliff);
    }
    g_test_add_func("/cliffs/parallels", bench_parallels);
    g_test_add_func("/cliffs/open-receive", bench_open_receive);
    return test_run();
}
