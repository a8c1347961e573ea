#include "history/waits.h"

/* When the calls of a multicast or collective began. */
typedef struct {
    gint64 root;
    gint64 latest;
    gint64 runner_up;
} Arrivals;

static gint64 get(const ClewHistory *history, ClewField field, guint32 row) {
    return clew_column_code(clew_history_column(history, field), row);
}

static GArray *gather_arrivals(const ClewHistory *history) {
    GArray *groups = g_array_new(FALSE, TRUE, sizeof(Arrivals));
    for (guint32 row = 0; row < history->n_rows; row++) {
        if (!(history->flags[row] & CLEW_FLAG_IN_HUB))
            continue;
        g_array_set_size(groups, MAX(groups->len, history->link[row] + 1));
        Arrivals *arrivals = &g_array_index(groups, Arrivals, history->link[row]);
        gint64 time = get(history, CLEW_FIELD_TIME, row);
        if (clew_history_type(history, row) == CLEW_MULTICAST)
            arrivals->root = time;
        arrivals->runner_up = MAX(arrivals->runner_up, MIN(time, arrivals->latest));
        arrivals->latest = MAX(arrivals->latest, time);
    }
    return groups;
}

/* When the last partner's call began, or 0 without one. */
static gint64 partner_time(const ClewHistory *history, const GArray *groups, guint32 row) {
    guint32 link = history->link[row];
    if (!(history->flags[row] & CLEW_FLAG_IN_HUB))
        return link == CLEW_NONE ? 0 : get(history, CLEW_FIELD_TIME, link);
    const Arrivals *arrivals = &g_array_index(groups, Arrivals, link);
    if (clew_history_type(history, row) == CLEW_READ)
        return arrivals->root;
    return get(history, CLEW_FIELD_TIME, row) == arrivals->latest ? arrivals->runner_up
                                                                  : arrivals->latest;
}

static void charge_batch(ClewBuilder *builder, const GArray *groups, guint32 first, guint32 count) {
    const ClewHistory *history = clew_builder_peek(builder);
    guint32 last_served = first;
    for (guint32 row = first; row < first + count; row++)
        if (partner_time(history, groups, row) >= partner_time(history, groups, last_served))
            last_served = row;
    for (guint32 row = first; row < first + count; row++)
        if (row != last_served)
            clew_builder_set(builder, CLEW_FIELD_DURATION, row, clew_int(0));
}

void clew_builder_settle_waits(ClewBuilder *builder, const GArray *batches) {
    const ClewHistory *history = clew_builder_peek(builder);
    g_autoptr(GArray) groups = gather_arrivals(history);
    for (guint i = 0; i < batches->len; i += 2)
        charge_batch(builder, groups, clew_ids_get(batches, i), clew_ids_get(batches, i + 1));
    for (guint32 row = 0; row < history->n_rows; row++) {
        gint64 duration = get(history, CLEW_FIELD_DURATION, row);
        gint64 early = partner_time(history, groups, row) - get(history, CLEW_FIELD_TIME, row);
        if (duration != CLEW_NIL_CODE)
            clew_builder_set(builder, CLEW_FIELD_WAIT, row, clew_int(CLAMP(early, 0, duration)));
    }
}
