/* The one place where statements get at files, so that a stranger's script can be run safely. */
#pragma once

#include "session/run.h"

gboolean clew_run_may_write(const ClewRun *run);
