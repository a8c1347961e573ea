/* Ten and a hundred million events, beside DuckDB and a bare loop over libotf2. */
#include "base/io/files.h"
#include "formats/formats.h"
#include "measure.h"
#include "plot/draw.h"
#include "timeline/timeline.h"
#include "view/snapshot.h"

#include <string.h>

#define MATCH "pch step = W_1 W_2 R_1 R_2 C_allreduce onall PROCS; match run = < step* > END;"
#define FORMULA "with run foreach proc compute sent = sum(bytes(W));"
#define ANSWERS                                                                                    \
    "with run foreach step compute spread = max(sent(proc)) - min(sent(proc)); print "             \
    "sum(spread(step)); print sum(sent(proc))"

enum { N_RUNS = 3, N_RANKS = 1024, N_STEPS = 2000, GROUPING = 3 };

/* It loads and pairs the events, finds the steps, and computes the same; it checks neither pattern
 * nor order. Statement GROUPING is the counterpart of FORMULA. */
static const char queries[] =
    ".timer on\n.mode list\n.headers off\n"
    "CREATE TABLE events AS FROM read_csv('halo.csv');\n"
    "CREATE TABLE numbered AS SELECT *, (row_number() OVER (PARTITION BY pid ORDER BY rowid) - 1) "
    "// 5 AS step,"
    " row_number() OVER (PARTITION BY pid, type, peer, tag ORDER BY rowid) AS turn FROM events;\n"
    "SELECT count(*) FROM numbered AS send JOIN numbered AS receive ON send.type = 'W' AND "
    "receive.type = 'R'"
    " AND send.peer = receive.pid AND receive.peer = send.pid AND send.tag = receive.tag AND "
    "send.turn = receive.turn;\n"
    "CREATE TABLE procs AS SELECT step, pid, sum(bytes) FILTER (type = 'W') AS sent FROM numbered "
    "GROUP BY step, pid;\n"
    "SELECT sum(spread), sum(sent) FROM (SELECT max(sent) - min(sent) AS spread, sum(sent) AS sent "
    "FROM procs GROUP BY step);\n";

static void report(const char *what, const Measure *measure) {
    g_print("# %-44s %7.3f s %7.0f MB\n", what, measure->seconds, measure->megabytes);
}

static double seconds_of_statement(const char *timed_output, guint index) {
    g_auto(GStrv) parts = g_strsplit(timed_output, "Run Time (s): real ", -1);
    g_assert_cmpuint(g_strv_length(parts), >, index + 1);
    return g_ascii_strtod(parts[index + 1], NULL);
}

/* Each turn has a new tree, so the formula also pays for finding its nodes by name. */
static double time_formula(void) {
    g_autoptr(ClewHistory) history = clew_history_open("halo.csv", NULL, NULL);
    gint64 best = G_MAXINT64;
    for (guint i = 0; i < N_RUNS; i++) {
        g_autoptr(ClewSession) session = clew_session_new(history);
        g_free(test_query(session, MATCH));
        gint64 start = g_get_monotonic_time();
        g_free(test_query(session, FORMULA));
        best = MIN(best, g_get_monotonic_time() - start);
    }
    return (double)best / G_TIME_SPAN_SECOND;
}

static void bench_table(void) {
    workload_write_table((Workload){WORKLOAD_HALO, N_RANKS, N_STEPS}, "halo.csv");
    g_auto(Measure) clew = measure_clew(N_RUNS, "query", "halo.csv", "-e", MATCH FORMULA ANSWERS);
    double formula = time_formula();
    report("Clew: 10.2M events of CSV, whole script", &clew);
    g_print("# %-44s %7.3f s\n", "Clew: one formula", formula);
    g_autofree char *duckdb = g_find_program_in_path("duckdb");
    if (!duckdb) {
        g_test_skip("there is no duckdb to compare with");
        return;
    }
    test_write_file("halo.sql", queries);
    g_auto(Measure) peer =
        measure_command(N_RUNS, (const char *const[]){duckdb, "-f", "halo.sql", NULL});
    double grouping = seconds_of_statement(peer.out, GROUPING);
    report("DuckDB", &peer);
    g_print("# %-44s %7.3f s\n", "DuckDB: its GROUP BY", grouping);
    g_auto(GStrv) lines = g_strsplit(clew.out, "\n", -1);
    g_autofree char *answers = g_strdup_printf("\n%s|%s\n", lines[2], lines[3]);
    g_assert_cmpstr(lines[0], ==, "Match succeeded.");
    assert_contains(peer.out, answers);
    hold_to("time against DuckDB's", clew.seconds / peer.seconds, 1.0 / 4);
    hold_to("memory against DuckDB's", clew.megabytes / peer.megabytes, 1.0 / 3);
    hold_to("formula against GROUP BY", formula / grouping, 1.0 / 10);
}

static void bench_archive(void) {
    g_autofree char *loop = test_build_path("tests/scale/bare-otf2");
    workload_write_archive((Workload){WORKLOAD_HALO, 64, 9766}, "archive");
    g_auto(Measure) clew = measure_clew(N_RUNS, "info", "archive/traces.otf2");
    g_auto(Measure) peer =
        measure_command(N_RUNS, (const char *const[]){loop, "archive/traces.otf2", NULL});
    report("Clew: 10M OTF2 records, paired", &clew);
    report("A bare loop over libotf2", &peer);
    g_assert_cmpstr(peer.out, ==, "1250048 Writes in 10000384 records\n");
    assert_contains(clew.out, "1250048 Writes, 1250048 Reads");
    assert_contains(clew.out, "Unpaired   none");
    hold_to("time against the loop's", clew.seconds / peer.seconds, 1.5);
    hold_to("megabytes", clew.megabytes, 300);
}

/* With an empty cache. */
static Measure measure_first(const char *what, const char *command, const char *bundle,
                             const char *script) {
    clew_remove_tree("cache");
    Measure measure = measure_clew(1, command, bundle, script ? "-e" : NULL, script);
    report(what, &measure);
    return measure;
}

static void bench_bundles(void) {
    workload_write_bundle((Workload){WORKLOAD_HALO, N_RANKS, N_STEPS}, "small.clew");
    g_auto(Measure) open =
        measure_first("10M events of a bundle: first open", "info", "small.clew", NULL);
    g_auto(Measure) check = measure_first("  first open and check", "check", "small.clew", NULL);
    g_auto(Measure) small =
        measure_first("  first open and script", "query", "small.clew", MATCH FORMULA ANSWERS);
    assert_contains(check.out, "0 errors, 0 warnings");
    hold_to("check against the first open", check.seconds / open.seconds, 2);

    workload_write_bundle((Workload){WORKLOAD_HALO, N_RANKS, 10 * N_STEPS}, "large.clew");
    g_auto(Measure) large = measure_first("100M events: first open and script", "query",
                                          "large.clew", MATCH FORMULA ANSWERS);
    g_auto(Measure) first = measure_first("  first open", "info", "large.clew", NULL);
    g_auto(Measure) again = measure_clew(N_RUNS, "info", "large.clew");
    report("  open again", &again);
    assert_contains(large.out, "Match succeeded.\nFound 20480000 p-chains");
    g_assert_cmpstr(again.out, ==, first.out);
    hold_to("time against 10M's", large.seconds / small.seconds, 11);
    hold_to("megabytes", large.megabytes, 6000);
    hold_to("open again against the first", again.seconds / first.seconds, 1.0 / 50);
}

static void bench_requests(gconstpointer data) {
    guint n_ranks = GPOINTER_TO_UINT(data);
    Workload workload = {WORKLOAD_RING, n_ranks, 5 * N_RANKS * N_STEPS / 2 / n_ranks};
    workload_write_table(workload, "ring.csv");
    workload_write_bundle(workload, "ring.clew");
    g_auto(Measure) table = measure_clew(N_RUNS, "info", "ring.csv");
    report("10M events of a ring, as a table", &table);
    double best = G_MAXDOUBLE;
    for (guint i = 0; i < N_RUNS; i++) {
        g_auto(Measure) bundle = measure_first("  as a bundle", "info", "ring.clew", NULL);
        assert_contains(bundle.out, "5120000 Writes, 5120000 Reads");
        assert_contains(bundle.out, "Unpaired   none");
        best = MIN(best, bundle.seconds);
    }
    clew_remove_tree("ring.clew");
    hold_to("first open against the table's", best / table.seconds, 2);
}

/* The slowest of some zooms and selections, each at its best, with targets for the pointer as in
 * the window. */
static double time_redraws(const ClewSnapshot *snapshot, gboolean is_plot, gboolean in_seconds) {
    enum { WIDTH = 1280, HEIGHT = 720 };
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    ClewClock clock = clew_clock_make(snapshot->state->history, in_seconds);
    ClewTimeline wanted = clew_timeline_plain(snapshot->state, &clock);
    wanted.table = snapshot->tables->pdata[0];
    g_autoptr(ClewTimeline) timeline = NULL;
    gint64 worst = 0;
    for (guint32 view = 0; view < 6; view++) {
        gint64 best = G_MAXINT64;
        wanted.node = view % 2;
        g_autoptr(ClewTimeline) earlier = g_steal_pointer(&timeline);
        timeline = clew_timeline_new(&wanted);
        if (!is_plot)
            clew_timeline_prepare(timeline, earlier);
        for (guint i = 0; i < N_RUNS; i++) {
            g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget));
            ClewZoom zoom = {clew_range_zoom((ClewRange){0, 1}, pow(10, view), 0.9), {0, 1}};
            ClewDrawing drawing = {cairo_create(surface), &clew_light_theme, WIDTH, HEIGHT, zoom,
                                   .targets = targets};
            gint64 start = g_get_monotonic_time();
            if (is_plot)
                clew_figure_draw(snapshot->figures->pdata[0], view, &drawing);
            else
                clew_timeline_draw(timeline, &drawing);
            best = MIN(best, g_get_monotonic_time() - start);
            g_assert_true(view > 0 || targets->len > 50000);
            cairo_destroy(drawing.cr);
        }
        worst = MAX(worst, best);
    }
    cairo_surface_destroy(surface);
    return (double)worst / G_TIME_SPAN_MILLISECOND;
}

static void bench_pictures(void) {
    workload_write_bundle((Workload){WORKLOAD_HALO, N_RANKS, N_STEPS}, "drawn.clew");
    g_autoptr(ClewHistory) history = clew_history_open("drawn.clew", NULL, NULL);
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_autofree char *said =
        test_query(session, MATCH "with run show bytes(leaf) wrt step as scatter");
    assert_contains(said, "10240000 points");
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    g_autoptr(ClewSnapshot) snapshot = clew_snapshot_new(state, NULL, clew_transcript_new(NULL));
    hold_to("ms to redraw a scatter plot of 10M points", time_redraws(snapshot, TRUE, FALSE), 100);
    hold_to("ms to redraw their timeline", time_redraws(snapshot, FALSE, FALSE), 100);
    hold_to("ms to redraw it in real time", time_redraws(snapshot, FALSE, TRUE), 100);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/speed/table", bench_table);
    g_test_add_func("/speed/archive", bench_archive);
    g_test_add_func("/speed/pictures", bench_pictures);
    g_test_add_data_func("/speed/requests/2-ranks", GUINT_TO_POINTER(2), bench_requests);
    g_test_add_data_func("/speed/requests/1024-ranks", GUINT_TO_POINTER(N_RANKS), bench_requests);
    g_test_add_func("/speed/bundles", bench_bundles);
    return test_run();
}
