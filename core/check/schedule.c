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

/* A counting sort, in which a wait comes before the start of its number. Returns how many steps
 * there are. */
static gsize place_steps(const ClewHistory *history, guint32 pid, ClewStep *steps) {
    ClewEvent first = history->first[pid];
    gsize n_events = history->first[pid + 1] - first;
    gboolean waits = clew_count_threads(history, pid, FALSE) <= 1;
    g_autofree guint32 *numbers = g_new0(guint32, 2 * n_events);
    gsize n_keys = 0;
    for (guint32 i = 0; i < n_events; i++) {
        guint32 start = numbers[2 * (gsize)i] = clew_history_start_number(history, first + i);
        guint32 finish = numbers[2 * (gsize)i + 1] =
            waits ? finish_number(history, first + i, start, i) : CLEW_NONE;
        n_keys = MAX(n_keys, 2 * (gsize)(finish == CLEW_NONE ? start : MAX(start, finish)) + 2);
    }
    g_autofree guint32 *places = g_new0(guint32, n_keys + 1);
    for (gsize i = 0; i < 2 * n_events; i++)
        if (numbers[i] != CLEW_NONE)
            places[2 * (gsize)numbers[i] + 2 - i % 2]++;
    for (gsize key = 0; key < n_keys; key++)
        places[key + 1] += places[key];
    for (gsize i = 0; i < 2 * n_events; i++)
        if (numbers[i] != CLEW_NONE)
            steps[places[2 * (gsize)numbers[i] + 1 - i % 2]++] = 2 * first + (guint32)i;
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
