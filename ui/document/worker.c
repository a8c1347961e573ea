#include "document/worker.h"

#include "base/quark.h"

typedef struct {
    const ClewJobKind *kind;
    gpointer data;
} Job;

struct _ClewWorker {
    GObject parent;
    GQueue jobs; /* the first is running */
    GCancellable *cancellable;
    gboolean stopped;
    gboolean has_sequel; /* the next job to be added goes ahead of those that wait */
    GMutex lock;         /* of the two below */
    const char *stage;
    double fraction;
};

G_DEFINE_FINAL_TYPE(ClewWorker, clew_worker, G_TYPE_OBJECT)

static guint busy_changed;

static void free_job(gpointer data) {
    Job *job = data;
    job->kind->free(job->data);
    g_free(job);
}

static void note_progress(const char *stage, double fraction, gpointer data) {
    ClewWorker *self = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->stage = clew_intern_string(stage);
    self->fraction = fraction;
}

static void work(GTask *task, gpointer self, gpointer data, GCancellable *cancellable) {
    const Job *job = data;
    if (job->kind->work)
        job->kind->work(job->data, &(ClewProgress){cancellable, note_progress, self});
    g_task_return_boolean(task, TRUE);
}

static void start_next(ClewWorker *self);

static void on_done(GObject *object, GAsyncResult *result G_GNUC_UNUSED, gpointer data) {
    ClewWorker *self = CLEW_WORKER(object);
    Job *job = data;
    if (!self->stopped)
        job->kind->finish(job->data);
    free_job(g_queue_pop_head(&self->jobs));
    if (self->stopped)
        g_queue_clear_full(&self->jobs, free_job);
    if (self->jobs.length > 0)
        start_next(self);
    else
        g_signal_emit(self, busy_changed, 0);
}

static void start_next(ClewWorker *self) {
    Job *job = g_queue_peek_head(&self->jobs);
    if (job->kind->prepare)
        job->kind->prepare(job->data);
    note_progress("Working", -1, self);
    g_clear_object(&self->cancellable);
    self->cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(self, self->cancellable, on_done, job);
    g_task_set_task_data(task, job, NULL);
    g_task_run_in_thread(task, work);
}

void clew_worker_add(ClewWorker *self, const ClewJobKind *kind, gpointer job) {
    g_queue_push_nth(&self->jobs, g_memdup2(&(Job){kind, job}, sizeof(Job)),
                     self->has_sequel ? 1 : -1);
    self->has_sequel = FALSE;
    if (self->jobs.length == 1) {
        start_next(self);
        g_signal_emit(self, busy_changed, 0);
    }
}

void clew_worker_add_quick(ClewWorker *self, const ClewJobKind *kind, gpointer job) {
    if (clew_worker_is_busy(self)) {
        clew_worker_add(self, kind, job);
        return;
    }
    if (kind->prepare)
        kind->prepare(job);
    if (kind->work)
        kind->work(job, NULL);
    kind->finish(job);
    kind->free(job);
}

void clew_worker_expect_sequel(ClewWorker *self) {
    self->has_sequel = TRUE;
}

gboolean clew_worker_is_busy(ClewWorker *self) {
    return self->jobs.length > 0;
}

const char *clew_worker_get_progress(ClewWorker *self, double *fraction) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    *fraction = self->fraction;
    return self->stage;
}

void clew_worker_cancel(ClewWorker *self) {
    g_cancellable_cancel(self->cancellable);
}

void clew_worker_stop(ClewWorker *self) {
    self->stopped = TRUE;
    clew_worker_cancel(self);
}

void clew_worker_dismiss(ClewWorker *self) {
    clew_worker_stop(self);
    g_object_unref(self);
}

static void finalize(GObject *object) {
    ClewWorker *self = CLEW_WORKER(object);
    g_clear_object(&self->cancellable);
    g_mutex_clear(&self->lock);
    G_OBJECT_CLASS(clew_worker_parent_class)->finalize(object);
}

static void clew_worker_class_init(ClewWorkerClass *class) {
    G_OBJECT_CLASS(class)->finalize = finalize;
    busy_changed = g_signal_new("busy-changed", CLEW_TYPE_WORKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void clew_worker_init(ClewWorker *self) {
    g_mutex_init(&self->lock);
}
