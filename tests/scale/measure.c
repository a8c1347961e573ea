#include "measure.h"

void measure_clear(Measure *measure) {
    g_clear_pointer(&measure->out, g_free);
}

/* A forked child starts with its parent's peak, so GNU time stands in between. */
static Measure measure_once(const char *const *argv) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "time", "--quiet", "--format=%M", "--output=peak.txt", NULL);
    g_strv_builder_addv(builder, (const char **)argv);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    gint64 start = g_get_monotonic_time();
    g_auto(TestResult) result = test_spawn((const char *const *)words, "");
    double seconds = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
    if (result.status > 1)
        g_error("%s failed: %s", argv[0], result.err);
    g_autofree char *peak = test_read_file("peak.txt");
    return (Measure){seconds, g_ascii_strtod(peak, NULL) * 1024 / 1e6,
                     g_steal_pointer(&result.out)};
}

Measure measure_command(guint n_runs, const char *const *argv) {
    Measure best = measure_once(argv);
    for (guint i = 1; i < n_runs; i++) {
        g_auto(Measure) next = measure_once(argv);
        best.seconds = MIN(best.seconds, next.seconds);
    }
    return best;
}

Measure measure_clew_with(guint n_runs, const char *const *arguments) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *clew = test_build_path("app/clew");
    g_strv_builder_add(builder, clew);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return measure_command(n_runs, (const char *const *)words);
}

void hold_to(const char *what, double figure, double most) {
    g_print("#   %s: %.3g (at most %.3g)%s\n", what, figure, most,
            figure <= most ? "" : "  MISSED");
    if (figure > most)
        g_test_fail();
}
