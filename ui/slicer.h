/* A window that runs `clew slice`, and opens the part. */
#pragma once

#include "window.h"

#define CLEW_TYPE_SLICER (clew_slicer_get_type())

G_DECLARE_FINAL_TYPE(ClewSlicer, clew_slicer, CLEW, SLICER, AdwWindow)

/* It suggests the trace and the range. Either may be NULL. */
void clew_slicer_present(ClewWindow *owner, const char *trace, const ClewTimeRange *range);
