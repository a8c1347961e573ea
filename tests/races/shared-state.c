/* Any thread may read a state, so several do all that the window does with one, at once. The
 * history is large enough for each of those to share out its work too. */
#include "../scale/workloads.h"
#include "support.h"

#include "base/parallel.h"
#include "check/check.h"
#include "formats/formats.h"
#include "session/overview.h"
#include "timeline/timeline.h"

enum { N_READERS = 3, WIDTH = 500, HEIGHT = 300 };

static void draw_timeline(ClewState *state) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(ClewTarget));
    ClewDrawing drawing = {cairo_create(surface), &clew_light_theme, WIDTH, HEIGHT,
                           CLEW_ZOOMED_OUT,       .targets = targets};
    ClewClock clock = clew_clock_make(state->history, TRUE);
    ClewTimeline plain = clew_timeline_plain(state, &clock);
    g_autoptr(ClewTimeline) timeline = clew_timeline_new(&plain);
    clew_timeline_prepare(timeline, NULL);
    clew_timeline_draw(timeline, &drawing);
    g_assert_cmpint(cairo_status(drawing.cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_destroy(drawing.cr);
    cairo_surface_destroy(surface);
}

/* Returns all that it was told. The tree's indexes are made by whoever needs them first. */
static gpointer read_state(gpointer data) {
    static guint n_plots;
    ClewState *state = data;
    g_autoptr(ClewSession) session = clew_session_new(state->history);
    clew_session_set_state(session, state);
    g_autofree char *script = g_strdup_printf(
        "print sum(sent(proc)); print index(R[7]); print shape(step[3])\n"
        "print precedes(step[0], step[9]); with run foreach proc compute sent = count(C)\n"
        "with run show bytes(leaf) wrt step to \"%u.png\"\n"
        "restore; pch hop = <: W @ R :> onall PROCS wrt {W}; match again = hop^9",
        (guint)g_atomic_int_add(&n_plots, 1));
    g_autofree char *printed = test_query(session, script);
    g_autofree char *overview = clew_overview_text(state->history);
    g_autoptr(GPtrArray) findings = clew_check(state->history, NULL, NULL);
    draw_timeline(state);
    assert_contains(printed, "Match succeeded.");
    g_assert_cmpuint(clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR), ==, 0);
    return g_strconcat(strtok_r(printed, "\n", &(char *){NULL}), overview, NULL);
}

static void test_readers(void) {
    g_setenv("CLEW_THREADS", "3", TRUE);
    workload_write_table((Workload){WORKLOAD_HALO, 100, 1100}, "halo.csv");
    g_autoptr(ClewHistory) history = clew_history_open("halo.csv", NULL, NULL);
    g_autoptr(ClewSession) session = clew_session_new(history);
    g_free(test_query(session, "pch step = W W R R C onall PROCS; match run = step*\n"
                               "with run foreach proc compute sent = sum(bytes(W))"));
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    GThread *threads[N_READERS];
    for (int i = 0; i < N_READERS; i++)
        threads[i] = g_thread_new("reader", read_state, state);
    g_autofree char *first = g_thread_join(threads[0]);
    for (int i = 1; i < N_READERS; i++) {
        g_autofree char *told = g_thread_join(threads[i]);
        g_assert_cmpstr(told, ==, first);
    }
}

/* Both workers come, and then write in turn, led by an atomic that orders nothing. The sanitizer
 * can miss two writes that fall at the very same moment. */
static void race(gpointer data, guint worker G_GNUC_UNUSED, guint item) {
    static guint n_steps;
    __atomic_add_fetch(&n_steps, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&n_steps, __ATOMIC_RELAXED) < 2 + item)
        g_thread_yield();
    *(volatile guint *)data = item;
    __atomic_add_fetch(&n_steps, 1, __ATOMIC_RELAXED);
}

/* What glib-order.c tells the sanitizer must not blind it to a race within a pipeline. */
static void test_planted_race(void) {
    if (g_test_subprocess()) {
        clew_pipeline_run(&(ClewPipeline){2, 2, race, .data = &(guint){0}}, NULL);
        return;
    }
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_stderr("*ThreadSanitizer: data race*in race*");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/races/planted", test_planted_race);
    g_test_add_func("/races/readers", test_readers);
    return test_run();
}
