#include "check/messages/schedule.h"

#include "check/context.h"

/* Without attributes, a send is known to block only by its function. */
static gboolean blocks(const ClewHistory *history, ClewEvent event) {
    const ClewFunction *function =
        clew_function_of_call(clew_history_quark(history, CLEW_FIELD_CALL, event));
    return !clew_history_sends(history, event) ||
           (function->waits == CLEW_WAITS_ALL && function->mode != CLEW_SEND_BUFFERED &&
            function->role != CLEW_CALL_EXCHANGE);
}

/* The start number that comes after the wait for the row, or CLEW_NONE. A rank is not held up by a
 * send that it buffers, tests or could have passed over. */
static guint32 finish_number(const ClewHistory *history, guint32 pid, ClewEvent row) {
    if (history->flags[row] & (CLEW_FLAG_PENDING | CLEW_FLAG_UNCERTAIN) ||
        (row < history->n_events && history->link[row] == CLEW_NONE))
        return CLEW_NONE;
    if (history->attribute_sets->len == 0)
        return blocks(history, row) ? 2 * (row - history->first[pid]) + 2 : CLEW_NONE;
    ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
    gboolean may_pass =
        (clew_history_sends(history, row) || row >= history->n_events) &&
        clew_history_has_trait(history, row,
                               CLEW_TRAIT_BUFFERED | CLEW_TRAIT_CHOSEN | CLEW_TRAIT_END_UNSURE);
    return end == CLEW_NONE || may_pass ? CLEW_NONE : end - history->calls.first[pid] + 1;
}

/* Orders the steps of a process. A wait comes before the start that has its number. */
static gsize key_of(guint32 number, ClewStep step) {
    return 2 * (gsize)number + (clew_step_is_wait(step) ? 0 : 1);
}

/* The row tells where the trace has no such call. */
static guint32 thread_of(const ClewHistory *history, ClewEvent row, ClewCall call) {
    return call != CLEW_NONE ? clew_call_thread(&history->calls, call)
                             : (guint32)MAX(clew_history_code(history, CLEW_FIELD_THREAD, row), 0);
}

/* A thread may have no event: it may only make communicators, or wait for what another started. */
static gboolean are_of_one_thread(const ClewHistory *history, const GArray *rows) {
    if (history->calls.columns[CLEW_CALLS_THREAD].width == 0 &&
        clew_history_column(history, CLEW_FIELD_THREAD)->width == 0)
        return TRUE;
    guint32 thread = 0;
    for (guint i = 0; i < rows->len; i++) {
        ClewEvent row = clew_ids_get(rows, i);
        ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
        guint32 starter = thread_of(history, row, clew_history_start_call(history, row));
        if ((i > 0 && starter != thread) ||
            (end != CLEW_NONE && thread_of(history, row, end) != starter))
            return FALSE;
        thread = starter;
    }
    return TRUE;
}

/* A counting sort of a process's steps. Returns how many there are. */
static gsize place_steps(const ClewHistory *history, guint32 pid, const GArray *rows,
                         ClewStep *steps) {
    gboolean waits = are_of_one_thread(history, rows);
    guint32 n_steps = 2 * rows->len;
    g_autofree guint32 *numbers = g_new0(guint32, n_steps); /* by step, counted within `rows` */
    gsize n_keys = 0;
    for (ClewStep step = 0; step < n_steps; step++) {
        ClewEvent row = clew_ids_get(rows, clew_step_row(step));
        numbers[step] = !clew_step_is_wait(step) ? clew_history_start_number(history, row)
                        : waits                  ? finish_number(history, pid, row)
                                                 : CLEW_NONE;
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
                2 * clew_ids_get(rows, clew_step_row(step)) + step % 2;
    return places[n_keys];
}

/* Where one rank closes a file as another writes to it, the instance goes by its events alone. */
static void add_others(const ClewSchedule *schedule, guint32 pid, GArray *rows) {
    const ClewHistory *history = schedule->history;
    ClewEvent end = MIN(clew_history_first_other(history, pid + 1), G_MAXINT32);
    for (ClewEvent row = clew_history_first_other(history, pid); row < end; row++) {
        guint32 instance = clew_history_instance_index(history, row);
        if (instance == CLEW_NONE || !clew_history_has_trait(history, row, CLEW_TRAIT_STAND_IN) ||
            history->instances[instance].end > history->instances[instance].first)
            continue;
        if (!g_hash_table_contains(schedule->others, GUINT_TO_POINTER(instance)))
            g_hash_table_insert(schedule->others, GUINT_TO_POINTER(instance), clew_ids_new());
        clew_ids_add(g_hash_table_lookup(schedule->others, GUINT_TO_POINTER(instance)), row);
        clew_ids_add(rows, row);
    }
}

ClewSchedule clew_schedule_make(const ClewHistory *history) {
    ClewSchedule schedule = {
        history, g_new(ClewStep, 2 * (gsize)history->n_operations + 1),
        g_new0(gsize, history->n_procs + 1),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    g_autoptr(GArray) rows = clew_ids_new();
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        g_array_set_size(rows, history->first[pid + 1] - history->first[pid]);
        for (guint i = 0; i < rows->len; i++)
            g_array_index(rows, ClewEvent, i) = history->first[pid] + i;
        add_others(&schedule, pid, rows);
        schedule.first[pid + 1] =
            schedule.first[pid] +
            place_steps(history, pid, rows, schedule.steps + schedule.first[pid]);
    }
    return schedule;
}

void clew_schedule_clear(ClewSchedule *schedule) {
    g_free(schedule->steps);
    g_free(schedule->first);
    g_hash_table_unref(schedule->others);
}

const ClewEvent *clew_schedule_members(const ClewSchedule *schedule, guint32 instance, guint32 *n) {
    const ClewInstance *events = &schedule->history->instances[instance];
    *n = events->end - events->first;
    if (*n > 0)
        return schedule->history->members + events->first;
    const GArray *others = g_hash_table_lookup(schedule->others, GUINT_TO_POINTER(instance));
    *n = others->len;
    return &g_array_index(others, ClewEvent, 0);
}
