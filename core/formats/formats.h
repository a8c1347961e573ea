/* Opens a trace of any supported format, recognised by its content. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

ClewHistory *clew_history_open(const char *path, const ClewProgress *progress, GError **error);

/* Reads just the beginning, to refuse a missing, empty or foreign file quickly. */
gboolean clew_history_check(const char *path, GError **error);
