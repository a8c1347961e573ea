/* Work on several cores, with results that do not depend on how many there are. */
#pragma once

#include <glib.h>

enum { CLEW_MOST_WORKERS = 16 };

/* Items are prepared side by side, then committed one at a time and in order, each by the worker
 * that prepared it. So a worker's own scratch space can carry an item from the one step to the
 * other. */
typedef struct {
    guint n_items;
    guint n_workers;
    void (*prepare)(gpointer data, guint worker, guint item);
    gboolean (*commit)(gpointer data, guint worker, guint item, GError **error); /* may be NULL */
    gpointer data;
} ClewPipeline;

/* The cores that the process may use, or CLEW_THREADS; from 1 to `most`. */
guint clew_count_workers(guint most);

/* Stops at the first commit that fails. The calling thread is worker 0. */
gboolean clew_pipeline_run(const ClewPipeline *pipeline, GError **error);

/* Calls `func` on consecutive ranges of 0..n-1, each a multiple of 64 long but for the last. */
typedef void (*ClewRangeFunc)(gpointer data, guint32 from, guint32 to);
void clew_for_ranges(guint32 n, ClewRangeFunc func, gpointer data);
