/* Appears over the window when work takes long, with a button to cancel it. */
#pragma once

#include "document/worker.h"

#include <adwaita.h>

#define CLEW_TYPE_PROGRESS_BAR (clew_progress_bar_get_type())

G_DECLARE_FINAL_TYPE(ClewProgressBar, clew_progress_bar, CLEW, PROGRESS_BAR, AdwBin)

/* The worker has to outlive the bar. */
void clew_progress_bar_watch(ClewProgressBar *self, ClewWorker *worker);
