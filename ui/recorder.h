/* A window that runs `clew record`, follows the run and its output, and opens what it recorded. */
#pragma once

#include "window.h"

#define CLEW_TYPE_RECORDER (clew_recorder_get_type())

G_DECLARE_FINAL_TYPE(ClewRecorder, clew_recorder, CLEW, RECORDER, AdwWindow)

/* With the name of an example it starts at once; with NULL it asks what to run. */
void clew_recorder_present(ClewWindow *owner, const char *example);
