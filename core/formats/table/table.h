/* Event tables: a history as CSV, one event a row. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

gboolean clew_table_recognise(const char *path);
ClewHistory *clew_table_read(const char *path, const ClewProgress *progress, GError **error);
