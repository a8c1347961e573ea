#include "history/endings.h"

#include "history/dropped.h"

gboolean clew_rank_has_ending(const ClewHistory *history, guint32 pid) {
    return history->processes[pid].ending || history->processes[pid].fate != CLEW_FATE_UNKNOWN;
}

/* A stream that was damaged or capped has an ending in words, but no fate. */
gboolean clew_rank_is_unfinished(const ClewHistory *history, guint32 pid) {
    const ClewProcess *process = &history->processes[pid];
    guint n_pending;
    if (clew_history_pending_of(history, pid, &n_pending))
        return TRUE;
    if (process->fate != CLEW_FATE_UNKNOWN)
        return process->fate != CLEW_FATE_FINISHED;
    return process->ending && !g_str_has_prefix(clew_quark_text(process->ending), "finished");
}

gboolean clew_rank_crashed(const ClewHistory *history, guint32 pid) {
    return history->processes[pid].fate == CLEW_FATE_DIED;
}

gboolean clew_rank_is_truncated(const ClewHistory *history, guint32 pid) {
    const ClewProcess *process = &history->processes[pid];
    return process->fate == CLEW_FATE_UNKNOWN && process->ending && history->gaps->len > 0 &&
           clew_rank_is_unfinished(history, pid);
}

gboolean clew_run_is_truncated(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_is_truncated(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_run_is_unfinished(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_is_unfinished(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_run_broke_off(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_is_unfinished(history, pid) && !clew_rank_is_truncated(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_run_has_unread_message(const ClewHistory *history) {
    for (ClewEvent event = 0; event < history->n_events; event++)
        if (clew_history_type(history, event) == CLEW_WRITE && history->link[event] == CLEW_NONE &&
            !clew_history_is_severed(history, event))
            return TRUE;
    return FALSE;
}
