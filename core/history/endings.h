/* How a run and its ranks came to their end. */
#pragma once

#include "history/history.h"

/* Whether the trace says how the rank ended, that it did not reach its end, and that it broke off
 * by itself. */
gboolean clew_rank_has_ending(const ClewHistory *history, guint32 pid);
gboolean clew_rank_is_unfinished(const ClewHistory *history, guint32 pid);
gboolean clew_rank_crashed(const ClewHistory *history, guint32 pid);

/* Whether the rank went on after its trace ends, as at the size limit or in a damaged stream. */
gboolean clew_rank_is_truncated(const ClewHistory *history, guint32 pid);

gboolean clew_run_is_truncated(const ClewHistory *history);
gboolean clew_run_is_unfinished(const ClewHistory *history);

/* Whether some rank hung, died or is still running, and not just its trace ends early. */
gboolean clew_run_broke_off(const ClewHistory *history);
gboolean clew_run_has_unread_message(const ClewHistory *history);
