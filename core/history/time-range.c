#include "history/time-range.h"

#include "history/locations.h"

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

/* Of the events that share a call, only one has its duration as a field. */
static double duration_of(const ClewHistory *history, ClewEvent row) {
    ClewCall call = clew_history_call_of(history, row);
    if (call == CLEW_NONE)
        return clew_history_seconds(history, CLEW_FIELD_DURATION, row);
    gint64 duration = clew_call_code(&history->calls, CLEW_CALLS_DURATION, call);
    return duration == CLEW_NIL_CODE ? INFINITY : (double)duration / 1e9;
}

static gboolean overlaps(const ClewTimeRange *range, const ClewHistory *history, ClewEvent row) {
    double time = clew_row_time(history, row, range->in_seconds);
    if (time >= range->start)
        return time <= range->end;
    return range->in_seconds && time + duration_of(history, row) > range->start;
}

void clew_time_range_widen(ClewTimeRange *range, const ClewTimeRange *other) {
    if (range->first_rank == range->end_rank)
        *range = *other;
    else if (other->first_rank < other->end_rank)
        *range = (ClewTimeRange){
            range->in_seconds, MIN(range->start, other->start), MAX(range->end, other->end),
            MIN(range->first_rank, other->first_rank), MAX(range->end_rank, other->end_rank)};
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
