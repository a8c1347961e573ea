/* How long work reports how far it is and learns that it should stop. */
#pragma once

#include <gio/gio.h>

/* Called on the working thread. `fraction` is negative when the total is unknown. */
typedef void (*ClewProgressFunc)(const char *stage, double fraction, gpointer data);

typedef struct {
    GCancellable *cancellable; /* may be NULL */
    ClewProgressFunc report;   /* may be NULL */
    gpointer data;
} ClewProgress;

/* Returns FALSE, with G_IO_ERROR_CANCELLED, once cancelled. `progress` may be NULL. */
gboolean clew_progress_step(const ClewProgress *progress, const char *stage, double fraction,
                            GError **error);
