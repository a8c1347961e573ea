/* Runs that outgrow memory, and runs that outgrow one process. */
#include "base/io/files.h"
#include "measure.h"

enum { EVENTS_A_STEP = 5, MOST_KILOBYTES = 2000000 };

#define FAULT "1 error, 0 warnings"

static void write_halo(const char *path, guint n_ranks, guint64 n_events) {
    clew_remove_tree(path);
    workload_write_bundle((Workload){WORKLOAD_HALO, n_ranks,
                                     (guint)(n_events / n_ranks / EVENTS_A_STEP), .is_sealed = TRUE,
                                     .has_fault = TRUE},
                          path);
}

static Measure measure_capped(guint n_runs, const char *command, const char *trace) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *script = g_strdup_printf("ulimit -d %d && exec \"$@\"", MOST_KILOBYTES);
    return measure_command(n_runs,
                           (const char *[]){"sh", "-c", script, "sh", clew, command, trace, NULL});
}

/* Each is a first open, with the cache as users have it. */
static Measure measure_first_open(const char *command, const char *trace) {
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "clew", NULL);
    Measure best = {G_MAXDOUBLE};
    for (int i = 0; i < 3; i++) {
        clew_remove_tree(cache);
        g_auto(Measure) next = measure_capped(1, command, trace);
        best = next.seconds < best.seconds ? (Measure){next.seconds, next.megabytes} : best;
    }
    return best;
}

static void bench_beyond_memory(void) {
    enum { N_RANKS = 1024, FEW = 10000000, TIMES = 30 };
    write_halo("few.clew", N_RANKS, FEW);
    write_halo("many.clew", N_RANKS, (guint64)FEW * TIMES);
    for (const char *const *name = (const char *[]){"info", "check", "profile", NULL}; *name;
         name++) {
        g_auto(Measure) few = measure_first_open(*name, "few.clew");
        g_auto(Measure) many = measure_capped(1, *name, "many.clew");
        g_print("# %s: 10M events in %.2f s and %.0f MB; 300M in %.1f s\n", *name, few.seconds,
                few.megabytes, many.seconds);
        assert_contains(many.out, g_str_equal(*name, "check") ? FAULT : "1024");
        hold_to("megabytes", many.megabytes, 2000);
        hold_to("time for an event, over that of 10M", many.seconds / few.seconds / TIMES, 1.3);
    }
    clew_remove_tree("many.clew");
}

/* Its memory is the most that any process has held. */
static Measure measure_spread(const char *n_processes) {
    g_autofree char *program = test_build_path("app/clew-mpi");
    g_autofree char *script = g_strdup_printf(
        "CLEW_MPI_COST=1 timeout 280 mpiexec.mpich -n %s \"$0\" check wide.clew 2>cost.txt",
        n_processes);
    Measure measure = measure_command(2, (const char *[]){"sh", "-c", script, program, NULL});
    g_autofree char *cost = test_read_file("cost.txt");
    g_auto(GStrv) lines = g_strsplit(cost, "\n", -1);
    double n_bytes = 0;
    measure.megabytes = 0;
    for (char **line = lines; *line && strchr(*line, ','); line++) {
        measure.megabytes =
            MAX(measure.megabytes, g_ascii_strtod(strchr(*line, ':') + 1, NULL) * 1024 / 1e6);
        n_bytes += g_ascii_strtod(strchr(*line, ',') + 1, NULL);
    }
    assert_contains(measure.out, FAULT);
    g_print("# %s processes: %.1f s, %.0f MB in one, %.2f MB sent in all\n", n_processes,
            measure.seconds, measure.megabytes, n_bytes / 1e6);
    return measure;
}

static void bench_over_mpi(void) {
    g_autofree char *launcher = g_find_program_in_path("mpiexec.mpich");
    if (!launcher) {
        g_test_skip("there is no MPICH");
        return;
    }
    write_halo("wide.clew", 65536, 100000000);
    g_auto(Measure) one = measure_spread("1");
    g_auto(Measure) two = measure_spread("2");
    g_auto(Measure) eight = measure_spread("8");
    g_assert_cmpstr(two.out, ==, one.out);
    g_assert_cmpstr(eight.out, ==, one.out);
    hold_to("time of 2 processes, over that of one", two.seconds / one.seconds, 0.65);
    hold_to("memory of any of 8, over that of one", eight.megabytes / one.megabytes, 0.2);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/large/beyond-memory", bench_beyond_memory);
    g_test_add_func("/large/over-mpi", bench_over_mpi);
    return test_run();
}
