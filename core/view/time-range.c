#include "view/time-range.h"

/* A pending call has no logical time, so it stands just after its rank's last event. */
double clew_row_time(const ClewHistory *history, ClewEvent row, gboolean in_seconds) {
    if (in_seconds) {
        ClewValue time = clew_history_get(history, CLEW_FIELD_TIME, row);
        return clew_value_is_number(time) ? clew_value_to_real(time) : NAN;
    }
    if (row < history->n_events)
        return history->logical[row];
    const ClewEvent *first = &history->first[clew_history_pid(history, row)];
    return first[0] == first[1] ? 0 : history->logical[first[1] - 1] + 1.0;
}

static gboolean overlaps(const ClewTimeRange *range, const ClewHistory *history, ClewEvent row) {
    double time = clew_row_time(history, row, range->in_seconds);
    if (time >= range->start)
        return time <= range->end;
    return range->in_seconds &&
           time + clew_history_seconds(history, CLEW_FIELD_DURATION, row) > range->start;
}

gboolean clew_time_range_holds(const ClewTimeRange *range, const ClewHistory *history,
                               ClewEvent row) {
    guint32 rank = clew_history_pid(history, row);
    return rank >= range->first_rank && rank < range->end_rank && overlaps(range, history, row);
}

GArray *clew_time_range_events(const ClewTimeRange *range, const ClewHistory *history) {
    GArray *events = clew_ids_new();
    ClewEvent end = history->first[range->end_rank];
    for (ClewEvent event = history->first[range->first_rank]; event < end; event++)
        if (overlaps(range, history, event))
            clew_ids_add(events, event);
    return events;
}
