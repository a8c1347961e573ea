#include "formats/table/epochs.h"

#include "history/builder.h"
#include "history/one-sided/direction.h"

static gboolean is_start(const ClewHistory *history, ClewEvent event) {
    return clew_history_type(history, event) == CLEW_ONE_SIDED &&
           clew_history_op(history, event)->epoch == CLEW_EPOCH_START;
}

/* An MPI_Win_start makes an event for each target. Returns the one after those of its call. */
static ClewEvent find_end(const ClewHistory *history, ClewEvent first) {
    ClewEvent last = history->first[clew_history_pid(history, first) + 1];
    ClewEvent end = first + 1;
    while (end < last && is_start(history, end) &&
           clew_history_code(history, CLEW_FIELD_TIME, end) ==
               clew_history_code(history, CLEW_FIELD_TIME, first))
        end++;
    return end;
}

/* Only one event of a call has its duration, but each needs it to be held against its post. */
static ClewColumn spread_durations(const ClewHistory *history) {
    const ClewColumn *durations = clew_history_column(history, CLEW_FIELD_DURATION);
    ClewColumn spread = {0};
    for (ClewEvent first = 0, end; first < history->n_events; first = end) {
        end = is_start(history, first) ? find_end(history, first) : first + 1;
        double longest = 0;
        if (clew_history_type(history, first) != CLEW_ONE_SIDED || durations->length == 0)
            continue;
        for (ClewEvent event = first; event < end; event++)
            longest = MAX(longest, clew_history_seconds(history, CLEW_FIELD_DURATION, event));
        for (ClewEvent event = first; event < end; event++)
            clew_column_set(&spread, event, clew_real(longest));
    }
    return spread;
}

void clew_table_add_handovers(ClewHistory *history) {
    ClewColumn *durations = clew_history_edit_column(history, CLEW_FIELD_DURATION);
    ClewColumn own = *durations;
    *durations = spread_durations(history);
    clew_history_add_handovers(history);
    clew_column_clear(durations);
    *durations = own;
}
