/* Opens a trace of any supported format, recognised by its content. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

/* The files that are saved with a trace. */
#define CLEW_ATTACHED_SESSION "session.ari"
#define CLEW_ATTACHED_VIEW "view.json"

ClewHistory *clew_history_open(const char *path, const ClewProgress *progress, GError **error);

/* Reads just the beginning, to refuse a missing, empty or foreign file quickly. */
gboolean clew_history_check(const char *path, GError **error);

/* A file saved in a trace's folder or packed with it. Returns NULL if it is absent or larger than
 * a script may be. A NUL follows the bytes, so they can be used as a string. */
GBytes *clew_trace_read_attachment(const char *path, const char *name);
