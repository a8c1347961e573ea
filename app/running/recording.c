#include "running/recording.h"

#include "base/text.h"
#include "common/command.h"
#include "common/output.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/storage/folder.h"
#include "running/caretaker.h"
#include "running/diagnosis.h"

/* A launcher may return while the ranks that it killed are still dying. */
static void await_ranks(const char *bundle) {
    gint64 deadline = g_get_monotonic_time() + 3 * G_TIME_SPAN_SECOND;
    while (clew_bundle_is_live(bundle) && g_get_monotonic_time() < deadline)
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
}

static void report(GError **error) {
    clew_print_error(*error);
    g_clear_error(error);
}

/* The streams are a bundle without all this, so a failure here leaves the status alone. */
static void conclude(const char *bundle, const ClewRunEnd *end) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(bundle);
    g_autoptr(GError) error = NULL;
    guint n_left = 0;
    if (ranks->len == 0) {
        clew_bundle_remove(bundle, NULL);
        fputs("clew: nothing was recorded: no process got through MPI_Init with the tracer loaded. "
              "The program must use MPICH or Open MPI as a shared library\n",
              stderr);
        return;
    }
    if (!clew_bundle_end(bundle, end, &error))
        report(&error);
    await_ranks(bundle);
    if (!clew_bundle_gather(bundle, &(guint){0}, &n_left, &error))
        report(&error);
    if (!clew_bundle_seal(bundle, &error))
        report(&error);
    fprintf(stderr, "clew: recorded %u rank%s in %s\n", ranks->len, clew_plural(ranks->len),
            bundle);
    if (n_left > 0)
        fprintf(stderr, "clew: %u stream%s still on other nodes; run `clew gather %s` on each\n",
                n_left, n_left == 1 ? " is" : "s are", bundle);
}

typedef struct {
    ClewDeadlockWatch watch;
    gint64 stopped_at; /* as g_get_real_time() has it, or 0 */
} Run;

static int watch_for_deadlock(gpointer run) {
    if (!clew_deadlock_watch_poll(&((Run *)run)->watch))
        return 0;
    fputs("clew: the run is deadlocked; ending it\n", stderr);
    return CLEW_EXIT_FAILED;
}

/* Giving their stacks wakes no thread, but would hold up one that runs. */
static void note_stop(gpointer data) {
    Run *run = data;
    clew_bundle_note_threads(run->watch.bundle);
    run->stopped_at = g_get_real_time();
    clew_bundle_ask_before_stop(run->watch.bundle);
}

static gboolean launch(const ClewRecording *recording, ClewRunEnd *end, GError **error) {
    Run run = {{recording->bundle}};
    ClewLaunch wish = recording->launch;
    wish.watch = recording->stops_on_deadlock ? watch_for_deadlock : NULL;
    wish.before_stop = note_stop;
    wish.data = &run;
    gboolean has_run = clew_launch(&wish, &end->status, error);
    end->time = (run.stopped_at ? run.stopped_at : g_get_real_time()) * 1000;
    end->was_stopped = run.stopped_at != 0;
    clew_deadlock_watch_clear(&run.watch);
    return has_run;
}

gboolean clew_record(const ClewRecording *recording, int *status, GError **error) {
    ClewRunEnd end = {0};
    ClewCaretaker *caretaker = clew_caretaker_start(recording->bundle);
    gboolean has_run = launch(recording, &end, error);
    clew_caretaker_stop(caretaker);
    if (has_run)
        conclude(recording->bundle, &end);
    else
        clew_bundle_remove(recording->bundle, NULL);
    clew_caretaker_free(caretaker);
    *status = end.status;
    return has_run;
}
