#include "export/time-axis.h"

#include "history/one-sided/direction.h"

/* Without times, a step of logical time is a microsecond. */
enum { LOGICAL_STEP = 1000 };

/* Later than this, times are dates, whose digits viewers cannot hold. */
#define LATEST_OWN_ORIGIN ((gint64)1e15)

typedef struct {
    const ClewHistory *history;
    ClewTimeAxis *axis;
    ClewLanes lanes;
    gint64 origin;
    GHashTable *cursors; /* by thread: the row that ends its latest call, plus 1 */
} Layout;

ClewValue clew_time_axis_nanoseconds(const ClewHistory *history, ClewField field, ClewEvent row) {
    const double limit = 0x1p61;
    ClewValue seconds = clew_history_get(history, field, row);
    if (!clew_value_is_number(seconds))
        return clew_nil();
    double nanoseconds = round(clew_value_to_real(seconds) * 1e9);
    return clew_int((gint64)CLAMP(nanoseconds, -limit, limit));
}

static gboolean continues_call(const ClewHistory *history, ClewEvent first, ClewEvent row) {
    static const ClewField shared[] = {CLEW_FIELD_TIME, CLEW_FIELD_PID, CLEW_FIELD_CALL,
                                       CLEW_FIELD_SITE, CLEW_FIELD_THREAD};
    for (gsize i = 0; i < G_N_ELEMENTS(shared); i++)
        if (clew_history_code(history, shared[i], row) !=
            clew_history_code(history, shared[i], first))
            return FALSE;
    return !clew_type_is_mark(clew_history_type(history, row));
}

ClewEvent clew_time_axis_end_of_call(const ClewHistory *history, ClewEvent row) {
    ClewEvent end = row + 1;
    if (clew_history_code(history, CLEW_FIELD_TIME, row) == CLEW_NIL_CODE ||
        clew_history_code(history, CLEW_FIELD_CALL, row) == CLEW_NIL_CODE ||
        clew_type_is_mark(clew_history_type(history, row)))
        return end;
    while (end < history->n_events && continues_call(history, row, end))
        end++;
    return end;
}

ClewQuark clew_time_axis_call_name(const ClewHistory *history, ClewEvent row) {
    ClewValue call = clew_history_get(history, CLEW_FIELD_CALL, row);
    const char *op = clew_history_text(history, CLEW_FIELD_OP, row);
    ClewType type = clew_history_type(history, row);
    if (call.kind == CLEW_STRING && (!clew_type_is_mark(type) || !op))
        return call.string;
    const ClewFunction *function =
        clew_function_of_op(clew_history_quark(history, CLEW_FIELD_OP, row));
    if (!clew_type_is_mark(type) && function->name)
        return clew_intern(function->name);
    if (type == CLEW_FILE)
        return clew_intern(clew_functions[clew_history_direction(history, row) == CLEW_INWARD
                                              ? CLEW_MPI_File_read
                                              : CLEW_MPI_File_write]
                               .name);
    if (type == CLEW_MULTICAST || (type == CLEW_READ && clew_history_instance(history, row)))
        return clew_intern(clew_functions[CLEW_MPI_Bcast].name);
    if (type <= CLEW_READ)
        return clew_intern(clew_functions[type == CLEW_WRITE ? CLEW_MPI_Send : CLEW_MPI_Recv].name);
    return clew_intern(op ? op : clew_type_noun(type));
}

static gint64 find_origin(const ClewHistory *history) {
    gint64 earliest = G_MAXINT64;
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        ClewValue time = clew_time_axis_nanoseconds(history, CLEW_FIELD_TIME, row);
        earliest = time.kind == CLEW_NIL ? earliest : MIN(earliest, time.integer);
    }
    return earliest < 0 || earliest > LATEST_OWN_ORIGIN ? earliest : 0;
}

static void place_call(Layout *layout, ClewEvent first, ClewEvent end) {
    const ClewHistory *history = layout->history;
    ClewTimeAxis *axis = layout->axis;
    gboolean by_thread = layout->lanes == CLEW_LANES_BY_THREAD;
    gpointer lane =
        GUINT_TO_POINTER(by_thread ? clew_history_code(history, CLEW_FIELD_THREAD, first) : 0);
    guint previous = GPOINTER_TO_UINT(g_hash_table_lookup(layout->cursors, lane));
    gint64 start = previous ? axis->end[previous - 1] : 0;
    gint64 duration = by_thread ? end - first + 1 : 0;
    ClewValue time = clew_time_axis_nanoseconds(history, CLEW_FIELD_TIME, first);
    gboolean is_logical = clew_history_column(history, CLEW_FIELD_TIME)->length == 0;
    if (time.kind != CLEW_NIL)
        start = MAX(start, time.integer - layout->origin);
    else if (is_logical && first < history->n_events)
        start = (gint64)history->logical[first] * LOGICAL_STEP;
    for (ClewEvent row = first; row < end; row++)
        duration =
            MAX(duration,
                is_logical ? LOGICAL_STEP / 2
                           : clew_time_axis_nanoseconds(history, CLEW_FIELD_DURATION, row).integer);
    start = MIN(start, G_MAXINT64 / 2);
    for (ClewEvent row = first; row < end; row++) {
        axis->start[row] = start;
        axis->end[row] = start + duration;
    }
    axis->length = MAX(axis->length, start + duration);
    if (first < history->n_events || !by_thread)
        g_hash_table_insert(layout->cursors, lane, GUINT_TO_POINTER(end));
}

ClewTimeAxis clew_time_axis_make(const ClewHistory *history, ClewLanes lanes) {
    ClewTimeAxis axis = {g_new0(gint64, history->n_rows + 1), g_new0(gint64, history->n_rows + 1),
                         0};
    g_autoptr(GHashTable) cursors = g_hash_table_new(NULL, NULL);
    Layout layout = {history, &axis, lanes, find_origin(history), cursors};
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        g_hash_table_remove_all(cursors);
        for (ClewEvent row = history->first[pid], end; row < history->first[pid + 1]; row = end)
            place_call(&layout, row, end = clew_time_axis_end_of_call(history, row));
        guint n;
        const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
        for (guint i = 0; i < n; i++)
            if (pending[i] >= history->n_events)
                place_call(&layout, pending[i], pending[i] + 1);
    }
    return axis;
}

void clew_time_axis_clear(ClewTimeAxis *axis) {
    g_free(axis->start);
    g_free(axis->end);
}
