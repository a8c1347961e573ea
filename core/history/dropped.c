#include "history/dropped.h"

static GArray *new_table(gsize element_size) {
    return g_array_new(FALSE, TRUE, (guint)element_size);
}

ClewDropped *clew_history_edit_dropped(ClewHistory *history) {
    if (!history->dropped) {
        history->dropped = g_new(ClewDropped, 1);
        *history->dropped = (ClewDropped){new_table(sizeof(ClewAbridgement)),
                                          new_table(sizeof(ClewDroppedTurns)),
                                          new_table(sizeof(ClewDroppedTotals)),
                                          new_table(sizeof(ClewInstanceTurn)),
                                          new_table(sizeof(ClewSkippedTurns)),
                                          clew_ids_new(),
                                          clew_ids_new(),
                                          new_table(sizeof(ClewDarkTime))};
    }
    return history->dropped;
}

void clew_dropped_free(ClewDropped *dropped) {
    GArray *tables[] = {dropped->abridgements,   dropped->turns,   dropped->totals,
                        dropped->instance_turns, dropped->skipped, dropped->severed,
                        dropped->doubtful,       dropped->dark};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_array_unref(tables[i]);
    g_free(dropped);
}

/* In a table whose elements start with their process. */
static guint count_before(GArray *table, guint32 pid) {
    gsize size = g_array_get_element_size(table);
    guint low = 0;
    for (guint high = table->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (*(const guint32 *)(table->data + middle * size) < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gconstpointer share_of(GArray *table, guint32 pid, guint *n) {
    guint first = table ? count_before(table, pid) : 0;
    *n = table ? count_before(table, pid + 1) - first : 0;
    return *n ? table->data + (gsize)first * g_array_get_element_size(table) : NULL;
}

const ClewAbridgement *clew_history_abridgements_of(const ClewHistory *history, guint32 pid,
                                                    guint *n) {
    return share_of(history->dropped ? history->dropped->abridgements : NULL, pid, n);
}

const ClewDroppedTurns *clew_history_dropped_turns_of(const ClewHistory *history, guint32 pid,
                                                      guint *n) {
    return share_of(history->dropped ? history->dropped->turns : NULL, pid, n);
}

const ClewDroppedTotals *clew_history_dropped_totals_of(const ClewHistory *history, guint32 pid,
                                                        guint *n) {
    return share_of(history->dropped ? history->dropped->totals : NULL, pid, n);
}

gboolean clew_history_lacks_calls(const ClewHistory *history, guint32 pid) {
    if (pid == CLEW_NONE)
        return history->dropped && history->dropped->abridgements->len > 0;
    return clew_history_abridgements_of(history, pid, &(guint){0}) != NULL;
}

const ClewAbridgement *clew_history_abridgement_at(const ClewHistory *history, guint32 pid,
                                                   ClewCall call) {
    const GArray *table = history->dropped ? history->dropped->abridgements : NULL;
    const ClewAbridgement *all = table ? (const ClewAbridgement *)table->data : NULL;
    /* A part has one for each rank, and is asked about every call. */
    gboolean is_at_hand =
        table && pid < table->len && all[pid].pid == pid && (pid == 0 || all[pid - 1].pid != pid);
    for (guint i = is_at_hand ? pid
                   : table    ? count_before(history->dropped->abridgements, pid)
                              : 0;
         table && i < table->len && all[i].pid == pid; i++)
        if (call >= all[i].first && call < all[i].end)
            return &all[i];
    return NULL;
}

static gboolean has_returned_by(const ClewHistory *history, ClewCall call, gint64 time) {
    gint64 duration = clew_call_code(&history->calls, CLEW_CALLS_DURATION, call);
    return duration != CLEW_NIL_CODE &&
           clew_call_code(&history->calls, CLEW_CALLS_ENTRY, call) + duration <= time;
}

gboolean clew_history_has_seen_call(const ClewHistory *history, guint32 pid, ClewCall call) {
    const ClewAbridgement *own = clew_history_abridgement_at(history, pid, call);
    return own && own->is_seen && call < own->settled && has_returned_by(history, call, own->to);
}

gboolean clew_history_has_seen(const ClewHistory *history, ClewEvent row) {
    if (!history->dropped || row >= history->n_events)
        return FALSE;
    ClewCall call = clew_history_timing_call(history, row);
    const ClewAbridgement *own =
        clew_history_abridgement_at(history, clew_history_pid(history, row), call);
    return own && own->is_seen &&
           (clew_history_sends(history, row) || has_returned_by(history, call, own->to));
}

gboolean clew_history_is_severed(const ClewHistory *history, ClewEvent row) {
    return history->dropped && history->flags[row] & CLEW_FLAG_UNCERTAIN &&
           g_array_binary_search(history->dropped->severed, &row, clew_compare_ids, NULL);
}

static int compare_to_skipped(gconstpointer range, gconstpointer key) {
    const ClewSkippedTurns *a = range;
    const ClewSkippedTurns *b = key;
    return a->lane != b->lane ? CLEW_COMPARE(a->lane, b->lane)
           : a->pid != b->pid ? CLEW_COMPARE(a->pid, b->pid)
                              : (a->first > b->first) - (a->end <= b->first);
}

gboolean clew_history_dropped_member(const ClewHistory *history, guint32 instance, guint32 pid) {
    if (!history->dropped || instance >= history->dropped->instance_turns->len)
        return FALSE;
    ClewInstanceTurn own =
        g_array_index(history->dropped->instance_turns, ClewInstanceTurn, instance);
    return g_array_binary_search(history->dropped->skipped,
                                 &(ClewSkippedTurns){own.lane, pid, own.turn}, compare_to_skipped,
                                 NULL);
}

gboolean clew_history_is_dark_between(const ClewHistory *history, ClewCall one, ClewCall other) {
    if (!history->dropped)
        return FALSE;
    gint64 a = clew_call_code(&history->calls, CLEW_CALLS_ENTRY, one);
    gint64 b = clew_call_code(&history->calls, CLEW_CALLS_ENTRY, other);
    /* A call that began before may have lasted into it. */
    a += a > b ? MAX(clew_call_code(&history->calls, CLEW_CALLS_DURATION, one), 0) : 0;
    b += b >= a ? MAX(clew_call_code(&history->calls, CLEW_CALLS_DURATION, other), 0) : 0;
    CLEW_FOREACH_DROPPED(ClewDarkTime, dark, history, dark)
    if (MIN(a, b) <= dark->to && MAX(a, b) >= dark->from)
        return TRUE;
    return FALSE;
}

double clew_history_dark_seconds(const ClewHistory *history, double from, double to) {
    double seconds = 0;
    CLEW_FOREACH_DROPPED(ClewDarkTime, dark, history, dark)
    if (dark->to < G_MAXINT64)
        seconds += MAX(MIN(to, (double)dark->to / 1e9) - MAX(from, (double)dark->from / 1e9), 0);
    return seconds;
}

gint64 clew_dropped_count(const ClewDroppedTurns *turns, gint64 tag) {
    if (tag == CLEW_NIL_CODE) /* the differences of a stride cancel beyond the last tag */
        return turns->stride ? (gint64)((guint64)turns->count * (guint64) -
                                        (gint64)((guint32)turns->tag / turns->stride))
                             : turns->count;
    return (turns->stride ? tag >= turns->tag && (tag - turns->tag) % turns->stride == 0
                          : tag == turns->tag)
               ? turns->count
               : 0;
}

guint64 clew_history_count_dropped_like(const ClewHistory *history, ClewEvent row,
                                        gboolean with_tag) {
    guint n;
    const ClewDroppedTurns *all =
        clew_history_dropped_turns_of(history, clew_history_pid(history, row), &n);
    ClewCall call = n ? clew_history_start_call(history, row) : CLEW_NONE;
    ClewTurnKind kind = clew_history_instance_index(history, row) != CLEW_NONE
                            ? CLEW_TURN_COLLECTIVE
                        : clew_history_sends(history, row) ? CLEW_TURN_SEND
                                                           : CLEW_TURN_RECEIVE;
    gboolean is_message = kind != CLEW_TURN_COLLECTIVE;
    gint64 tag =
        with_tag && is_message ? clew_history_code(history, CLEW_FIELD_TAG, row) : CLEW_NIL_CODE;
    guint64 count = 0;
    for (guint i = 0; i < n && all[i].before <= call; i++)
        if (all[i].kind == kind &&
            all[i].site == clew_call_code(&history->calls, CLEW_CALLS_SITE, call) &&
            (!is_message || all[i].peer == clew_history_code(history, CLEW_FIELD_PEER, row)))
            count += (guint64)clew_dropped_count(&all[i], tag);
    return count;
}
