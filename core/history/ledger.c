#include "history/ledger.h"

ClewLedger *clew_ledger_new(void) {
    ClewLedger *ledger = g_new(ClewLedger, 1);
    *ledger = (ClewLedger){.attribute_sets = g_array_new(FALSE, FALSE, sizeof(ClewAttributes)),
                           .signatures = clew_signatures_new(),
                           .open_requests = g_array_new(FALSE, FALSE, sizeof(ClewOpenRequest)),
                           .creations = g_array_new(FALSE, FALSE, sizeof(ClewCreation)),
                           .exit_states = g_array_new(FALSE, TRUE, sizeof(ClewExitState)),
                           .status = -1};
    return ledger;
}

void clew_ledger_free(ClewLedger *ledger) {
    g_array_unref(ledger->attribute_sets);
    clew_signatures_free(ledger->signatures);
    g_free(ledger->instance_of_pending);
    g_array_unref(ledger->open_requests);
    g_array_unref(ledger->creations);
    g_array_unref(ledger->exit_states);
    g_free(ledger);
}

guint32 clew_history_instance_index(const ClewHistory *history, ClewEvent row) {
    if (row >= history->n_events)
        return history->ledger->instance_of_pending[row - history->n_events];
    return history->flags[row] & CLEW_FLAG_IN_INSTANCE
               ? history->instance_of_slot[history->link[row]]
               : CLEW_NONE;
}

/* Without the detail, what was posted ahead of an event has an even number, and the event itself
 * the odd one after it. */
guint32 clew_history_start_number(const ClewHistory *history, ClewEvent row) {
    guint32 pid = clew_history_pid(history, row);
    guint32 position = MIN(row, history->first[pid + 1]) - history->first[pid];
    gint64 ahead = clew_column_code(&history->details[CLEW_DETAIL_START], row);
    if (ahead != CLEW_NIL_CODE)
        return (guint32)(position + ahead);
    guint32 posted = clew_history_posted(history, row);
    return posted < position ? 2 * posted : 2 * position + 1;
}

ClewExitState clew_history_exit_state(const ClewHistory *history, guint32 pid) {
    const GArray *acts = history->ledger->exit_states;
    return pid < acts->len ? g_array_index(acts, ClewExitState, pid) : (ClewExitState){0};
}

const char *clew_reduction_name(guint32 reduction) {
    static const char *const names[] = {
        NULL,         "an operation of the program's own",
        "MPI_MAX",    "MPI_MIN",
        "MPI_SUM",    "MPI_PROD",
        "MPI_LAND",   "MPI_BAND",
        "MPI_LOR",    "MPI_BOR",
        "MPI_LXOR",   "MPI_BXOR",
        "MPI_MINLOC", "MPI_MAXLOC",
    };
    return reduction < G_N_ELEMENTS(names) ? names[reduction] : NULL;
}
