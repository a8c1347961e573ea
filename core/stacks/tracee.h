/* Stops the threads of another process, one at a time and briefly. */
#pragma once

#include <glib.h>

/* Called while that thread stands still. */
typedef void (*ClewStoppedFunc)(int thread, gpointer data);

/* Visits the main thread first. Returns 0, or the errno of the first thread that could not be
 * stopped: ETIMEDOUT if it is held up in the kernel. However Clew ends, the process is left as it
 * was, with any signal that came meanwhile. */
int clew_visit_threads(int pid, ClewStoppedFunc visit, gpointer data);
