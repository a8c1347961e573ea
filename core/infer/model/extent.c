#include "infer/model/extent.h"

#include "history/dropped.h"

static gboolean is_at_start(const ClewHistory *history, const ClewAbridgement *gap) {
    return gap->first == history->calls.first[gap->pid];
}

static const ClewAbridgement *find_gap(const ClewHistory *history, guint32 pid) {
    guint count;
    const ClewAbridgement *gaps = clew_history_abridgements_of(history, pid, &count);
    for (guint i = 0; i < count; i++)
        if (!is_at_start(history, &gaps[i]))
            return &gaps[i];
    return NULL;
}

ClewEvent clew_string_end(const ClewHistory *history, guint32 pid) {
    const ClewAbridgement *gap = find_gap(history, pid);
    ClewEvent end = history->first[gap ? pid : pid + 1];
    for (; gap && end < history->first[pid + 1]; end++) {
        ClewCall call = clew_history_timing_call(history, end);
        if (call >= gap->first ||
            clew_call_code(&history->calls, CLEW_CALLS_ENTRY, call) +
                    MAX(clew_call_code(&history->calls, CLEW_CALLS_DURATION, call), 0) >
                gap->from)
            break;
    }
    return end;
}

gboolean clew_string_is_cut(const ClewHistory *history, guint32 pid) {
    return clew_rank_is_truncated(history, pid) || find_gap(history, pid);
}

gboolean clew_string_is_open(const ClewHistory *history, guint32 pid) {
    return clew_rank_is_unfinished(history, pid) || find_gap(history, pid);
}

static gboolean breaks_off(const ClewHistory *history, guint32 pid) {
    return clew_string_is_open(history, pid) && !clew_string_is_cut(history, pid);
}

static gboolean holds_for_any(const ClewHistory *history,
                              gboolean (*holds)(const ClewHistory *, guint32)) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (holds(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_strings_are_cut(const ClewHistory *history) {
    return holds_for_any(history, clew_string_is_cut);
}

gboolean clew_strings_are_open(const ClewHistory *history) {
    return holds_for_any(history, clew_string_is_open);
}

gboolean clew_strings_break_off(const ClewHistory *history) {
    return holds_for_any(history, breaks_off);
}

gboolean clew_lacks_beginning(const ClewHistory *history) {
    CLEW_FOREACH_DROPPED(ClewAbridgement, gap, history, abridgements)
    if (is_at_start(history, gap) && gap->n_calls > 0)
        return TRUE;
    return FALSE;
}
