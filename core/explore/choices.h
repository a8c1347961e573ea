/* Goes through a rank's steps, and lists its transfers and choices. */
#pragma once

#include "explore/run.h"

void clew_run_find_choices(ClewRun *run, guint32 rank);
