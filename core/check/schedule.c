#include "check/schedule.h"

#include "check/inquiry.h"

/* In a trace without details, a send is known to block only by the name of its call. */
static gboolean blocks_by_name(const ClewHistory *history, ClewEvent event) {
    static const char *const calls[] = {"MPI_Send",    "MPI_Ssend",    "MPI_Rsend", "MPI_Bcast",
                                        "MPI_Scatter", "MPI_Scatterv", NULL};
    ClewType type = clew_history_type(history, event);
    if (type != CLEW_WRITE && type != CLEW_MULTICAST)
        return TRUE;
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, event);
    return call && g_strv_contains(calls, call);
}

/* The start number that comes after the wait for the event, or CLEW_NONE. */
static guint32 finish_number(const ClewHistory *history, ClewEvent event, guint32 start,
                             guint32 position) {
    if (history->flags[event] & (CLEW_FLAG_PENDING | CLEW_FLAG_UNCERTAIN) ||
        history->link[event] == CLEW_NONE)
        return CLEW_NONE;
    if (history->ledger->manners->len == 0)
        return blocks_by_name(history, event) ? 2 * position + 2 : CLEW_NONE;
    gint64 between = clew_column_code(&history->ledger->details[CLEW_DETAIL_FINISH], event);
    return between == CLEW_NIL_CODE ? CLEW_NONE : start + 1 + (guint32)between;
}

/* Orders the steps of a process. A wait comes before the start that has its number. */
static gsize key_of(guint32 number, ClewStep step) {
    return 2 * (gsize)number + (clew_step_is_wait(step) ? 0 : 1);
}

/* A counting sort. Returns how many steps there are. */
static gsize place_steps(const ClewHistory *history, guint32 pid, ClewStep *steps) {
    ClewEvent first = history->first[pid];
    guint32 n_steps = 2 * (history->first[pid + 1] - first);
    gboolean waits = clew_count_threads(history, pid, FALSE) <= 1;
    g_autofree guint32 *numbers =
        g_new0(guint32, n_steps); /* by step, counted within the process */
    gsize n_keys = 0;
    for (ClewStep step = 0; step < n_steps; step += 2) {
        guint32 position = clew_step_event(step);
        guint32 start = clew_history_start_number(history, first + position);
        guint32 finish =
            waits ? finish_number(history, first + position, start, position) : CLEW_NONE;
        numbers[step] = start;
        numbers[step + 1] = finish;
        n_keys = MAX(n_keys, key_of(finish == CLEW_NONE ? start : MAX(start, finish), step) + 1);
    }
    g_autofree guint32 *places = g_new0(guint32, n_keys + 1);
    for (ClewStep step = 0; step < n_steps; step++)
        if (numbers[step] != CLEW_NONE)
            places[key_of(numbers[step], step) + 1]++;
    for (gsize key = 0; key < n_keys; key++)
        places[key + 1] += places[key];
    for (ClewStep step = 0; step < n_steps; step++)
        if (numbers[step] != CLEW_NONE)
            steps[places[key_of(numbers[step], step)]++] = 2 * first + step;
    return places[n_keys];
}

ClewSchedule clew_schedule_make(const ClewHistory *history) {
    ClewSchedule schedule = {g_new(ClewStep, 2 * (gsize)history->n_events + 1),
                             g_new0(gsize, history->n_procs + 1)};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        schedule.first[pid + 1] =
            schedule.first[pid] + place_steps(history, pid, schedule.steps + schedule.first[pid]);
    return schedule;
}

void clew_schedule_clear(ClewSchedule *schedule) {
    g_free(schedule->steps);
    g_free(schedule->first);
}
