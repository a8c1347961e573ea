#include "check/messages/schedule.h"

#include "check/context.h"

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
    if (history->attribute_sets->len == 0)
        return blocks_by_name(history, event) ? 2 * position + 2 : CLEW_NONE;
    gint64 between = clew_column_code(&history->details[CLEW_DETAIL_FINISH], event);
    return between == CLEW_NIL_CODE ? CLEW_NONE : start + 1 + (guint32)between;
}

/* Orders the steps of a process. A wait comes before the start that has its number. */
static gsize key_of(guint32 number, ClewStep step) {
    return 2 * (gsize)number + (clew_step_is_wait(step) ? 0 : 1);
}

/* The tasks of one process. They are counted from 0 here, the events first. */
typedef struct {
    ClewEvent first_event;
    guint32 n_events;
    ClewTask first_creation;
    guint32 n_creations;
} Share;

static ClewTask task_at(const Share *share, guint32 index) {
    return index < share->n_events ? share->first_event + index
                                   : share->first_creation + (index - share->n_events);
}

/* Sets the number of the task's start, and that of its wait or CLEW_NONE. */
static void number_task(const ClewTasks *tasks, ClewTask task, guint32 position,
                        guint32 numbers[2]) {
    const ClewCreation *creation = clew_task_creation(tasks->history, task);
    if (creation) {
        gboolean meets = clew_tasks_meeting_of(tasks, task) != CLEW_NONE;
        numbers[0] = meets ? creation->start : CLEW_NONE;
        numbers[1] = meets && !creation->has_threads ? creation->start + 1 : CLEW_NONE;
    } else {
        numbers[0] = clew_history_start_number(tasks->history, task);
        numbers[1] = finish_number(tasks->history, task, numbers[0], position);
    }
}

/* A counting sort. Returns how many steps there are. */
static gsize place_steps(const ClewTasks *tasks, const Share *share, gboolean waits,
                         ClewStep *steps) {
    guint32 n_steps = 2 * (share->n_events + share->n_creations);
    g_autofree guint32 *numbers = g_new0(guint32, n_steps); /* by step, counted within the share */
    gsize n_keys = 0;
    for (ClewStep step = 0; step < n_steps; step++) {
        if (!clew_step_is_wait(step))
            number_task(tasks, task_at(share, clew_step_task(step)), clew_step_task(step),
                        &numbers[step]);
        else if (!waits)
            numbers[step] = CLEW_NONE;
        if (numbers[step] != CLEW_NONE)
            n_keys = MAX(n_keys, key_of(numbers[step], step) + 1);
    }
    g_autofree guint32 *places = g_new0(guint32, n_keys + 1);
    for (ClewStep step = 0; step < n_steps; step++)
        if (numbers[step] != CLEW_NONE)
            places[key_of(numbers[step], step) + 1]++;
    for (gsize key = 0; key < n_keys; key++)
        places[key + 1] += places[key];
    for (ClewStep step = 0; step < n_steps; step++)
        if (numbers[step] != CLEW_NONE)
            steps[places[key_of(numbers[step], step)]++] =
                2 * task_at(share, clew_step_task(step)) + step % 2;
    return places[n_keys];
}

ClewSchedule clew_schedule_make(const ClewTasks *tasks) {
    const ClewHistory *history = tasks->history;
    ClewSchedule schedule = {g_new(ClewStep, 2 * (gsize)tasks->count + 1),
                             g_new0(gsize, history->n_procs + 1)};
    ClewTask creation = history->n_events;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        Share share = {history->first[pid], history->first[pid + 1] - history->first[pid],
                       creation};
        for (; creation < tasks->count && clew_task_pid(history, creation) == pid; creation++)
            share.n_creations++;
        gboolean waits = clew_count_threads(history, pid, FALSE) <= 1;
        schedule.first[pid + 1] =
            schedule.first[pid] +
            place_steps(tasks, &share, waits, schedule.steps + schedule.first[pid]);
    }
    return schedule;
}

void clew_schedule_clear(ClewSchedule *schedule) {
    g_free(schedule->steps);
    g_free(schedule->first);
}
