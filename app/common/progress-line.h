/* A progress bar on standard error, for work that takes a while at a terminal. */
#pragma once

#include "base/progress.h"

/* A ClewProgressFunc. It draws nothing away from a terminal, or for the first half second. */
void clew_progress_line_report(const char *stage, double fraction, gpointer unused);

/* Reports there, and cannot be cancelled. */
extern const ClewProgress clew_progress_line;

/* Call it before printing. The half second then starts again. */
void clew_progress_line_clear(void);
