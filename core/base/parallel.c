#include "base/parallel.h"

#include <sched.h>

enum { RANGE_LENGTH = 1 << 18 };

typedef struct {
    const ClewPipeline *pipeline;
    GMutex lock;
    GCond turn_changed;
    guint next_worker;
    guint next_item;
    guint turn;
    gboolean failed;
    GError *error;
} Run;

guint clew_count_workers(guint most) {
    const char *wish = g_getenv("CLEW_THREADS");
    guint64 count = wish ? g_ascii_strtoull(wish, NULL, 10) : 0;
    cpu_set_t allowed;
    if (count == 0)
        count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                                    : g_get_num_processors();
    return (guint)MAX(MIN(count, MIN(most, CLEW_MOST_WORKERS)), 1);
}

/* The lock is held before and after, but not during the work. */
static void work_on(Run *run, guint worker, guint item) {
    const ClewPipeline *pipeline = run->pipeline;
    g_mutex_unlock(&run->lock);
    pipeline->prepare(pipeline->data, worker, item);
    g_mutex_lock(&run->lock);
    while (pipeline->commit && run->turn != item && !run->failed)
        g_cond_wait(&run->turn_changed, &run->lock);
    if (!pipeline->commit || run->failed)
        return;
    g_mutex_unlock(&run->lock);
    gboolean is_committed = pipeline->commit(pipeline->data, worker, item, &run->error);
    g_mutex_lock(&run->lock);
    run->failed = !is_committed;
    run->turn++;
    g_cond_broadcast(&run->turn_changed);
}

static void work(Run *run, guint worker) {
    g_mutex_lock(&run->lock);
    while (!run->failed && run->next_item < run->pipeline->n_items)
        work_on(run, worker, run->next_item++);
    g_mutex_unlock(&run->lock);
}

static gpointer help(gpointer data) {
    Run *run = data;
    work(run, (guint)g_atomic_int_add(&run->next_worker, 1));
    return NULL;
}

gboolean clew_pipeline_run(const ClewPipeline *pipeline, GError **error) {
    Run run = {pipeline, .next_worker = 1};
    GThread *helpers[CLEW_MOST_WORKERS] = {0};
    g_mutex_init(&run.lock);
    g_cond_init(&run.turn_changed);
    /* Where no more threads may be made, fewer do the work. */
    for (guint i = 1; i < MIN(MIN(pipeline->n_workers, pipeline->n_items), CLEW_MOST_WORKERS); i++)
        helpers[i] = g_thread_try_new("clew-worker", help, &run, NULL);
    work(&run, 0);
    for (guint i = 1; i < CLEW_MOST_WORKERS; i++)
        if (helpers[i])
            g_thread_join(helpers[i]);
    g_cond_clear(&run.turn_changed);
    g_mutex_clear(&run.lock);
    if (run.error)
        g_propagate_error(error, run.error);
    return !run.failed;
}

typedef struct {
    guint32 n;
    ClewRangeFunc func;
    gpointer data;
} Ranges;

static void do_range(gpointer data, guint worker G_GNUC_UNUSED, guint item) {
    const Ranges *ranges = data;
    guint32 from = item * RANGE_LENGTH;
    ranges->func(ranges->data, from, from + MIN(RANGE_LENGTH, ranges->n - from));
}

void clew_for_ranges(guint32 n, ClewRangeFunc func, gpointer data) {
    guint n_items = n / RANGE_LENGTH + (n % RANGE_LENGTH != 0);
    if (n_items <= 1)
        func(data, 0, n);
    else
        clew_pipeline_run(&(ClewPipeline){n_items, clew_count_workers(n_items), do_range,
                                          .data = &(Ranges){n, func, data}},
                          NULL);
}
