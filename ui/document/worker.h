/* Does long work off the main thread, one job at a time and in order. Widgets use it in place of
 * a GTask of their own, whose thread could drop the last reference to them. */
#pragma once

#include "base/progress.h"

#define CLEW_TYPE_WORKER (clew_worker_get_type())

/* Emits "busy-changed". */
G_DECLARE_FINAL_TYPE(ClewWorker, clew_worker, CLEW, WORKER, GObject)

/* `work` runs on another thread, and the rest on the main one. `prepare` and `work` may be NULL. */
typedef struct {
    void (*prepare)(gpointer job);
    void (*work)(gpointer job, const ClewProgress *progress);
    void (*finish)(gpointer job);
    GDestroyNotify free;
} ClewJobKind;

void clew_worker_add(ClewWorker *self, const ClewJobKind *kind, gpointer job);

/* The same for a job too short to be worth a thread, which is done at once if no other is ahead. */
void clew_worker_add_quick(ClewWorker *self, const ClewJobKind *kind, gpointer job);

/* For a job's `finish`: the job that it adds next runs before those that are waiting. */
void clew_worker_expect_sequel(ClewWorker *self);
gboolean clew_worker_is_busy(ClewWorker *self);

/* The stage of the running job. `fraction` is negative when the total is unknown. */
const char *clew_worker_get_progress(ClewWorker *self, double *fraction);

/* Asks the running job to stop. */
void clew_worker_cancel(ClewWorker *self);

/* Cancels, and from now on jobs are freed without being finished. */
void clew_worker_stop(ClewWorker *self);

/* Stops it and drops a reference. Its jobs may then point to an owner that is gone. */
void clew_worker_dismiss(ClewWorker *self);
