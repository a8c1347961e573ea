/* Where a rank's calls begin and end, for the profile and the notes on waiting alike. */
#pragma once

#include "history/history.h"

/* After the last of a rank's calls but those that it left word of once tracing had stopped. */
static inline ClewCall clew_end_of_traced_calls(const ClewHistory *history, guint32 pid) {
    const ClewCall *first = history->calls.first + pid;
    return first[1] - MIN(history->processes[pid].exit.n_untraced_threads, first[1] - first[0]);
}

static inline gboolean clew_function_starts_mpi(const ClewFunction *function) {
    return function->effect == CLEW_EFFECT_STARTS_WORLD ||
           function->effect == CLEW_EFFECT_STARTS_SESSION;
}

static inline gboolean clew_function_ends_mpi(const ClewFunction *function) {
    return function->role == CLEW_CALL_FINALIZE || function->effect == CLEW_EFFECT_ENDS_SESSION;
}

/* In a trace without calls: whether an event and the next come from one call, as a Sendrecv's do.
 */
static inline gboolean clew_event_shares_call(const ClewHistory *history, ClewEvent event) {
    static const ClewField fields[] = {CLEW_FIELD_TIME, CLEW_FIELD_CALL, CLEW_FIELD_SITE,
                                       CLEW_FIELD_THREAD, CLEW_FIELD_PID};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        if (clew_history_code(history, fields[i], event) !=
            clew_history_code(history, fields[i], event + 1))
            return FALSE;
    return event + 1 < history->n_events &&
           clew_history_code(history, CLEW_FIELD_TIME, event) != CLEW_NIL_CODE &&
           clew_history_quark(history, CLEW_FIELD_CALL, event) != 0;
}
