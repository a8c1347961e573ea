#include "base/progress.h"

gboolean clew_progress_step(const ClewProgress *progress, const char *stage, double fraction,
                            GError **error) {
    if (!progress)
        return TRUE;
    if (progress->report)
        progress->report(stage, fraction, progress->data);
    return !g_cancellable_set_error_if_cancelled(progress->cancellable, error);
}
