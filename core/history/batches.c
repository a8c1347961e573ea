#include "history/batches.h"

#include "history/finish.h"

/* When the calls of a multicast or collective began. */
typedef struct {
    gint64 latest;
    gint64 runner_up;
} Arrivals;

static void set(ClewHistory *history, ClewField field, guint32 row, gint64 value) {
    clew_column_set(clew_history_edit_column(history, field), row, clew_int(value));
}

static Arrivals *gather_arrivals(const ClewHistory *history) {
    Arrivals *hubs = g_new0(Arrivals, history->n_instances + 1);
    for (guint32 slot = 0; slot < history->n_slots; slot++) {
        Arrivals *arrivals = &hubs[history->instance_of_slot[slot]];
        gint64 time = clew_history_code(history, CLEW_FIELD_TIME, history->members[slot]);
        arrivals->runner_up = MAX(arrivals->runner_up, MIN(time, arrivals->latest));
        arrivals->latest = MAX(arrivals->latest, time);
    }
    return hubs;
}

/* When the last partner's call began, or 0 without one. */
static gint64 partner_time(const ClewHistory *history, const Arrivals *hubs, ClewEvent event) {
    const ClewInstance *hub = clew_history_instance(history, event);
    if (!hub || clew_history_type(history, event) == CLEW_READ) {
        ClewEvent partner = hub ? hub->root : history->link[event];
        return partner == CLEW_NONE ? 0 : clew_history_code(history, CLEW_FIELD_TIME, partner);
    }
    const Arrivals *arrivals = &hubs[hub - history->instances];
    return clew_history_code(history, CLEW_FIELD_TIME, event) == arrivals->latest
               ? arrivals->runner_up
               : arrivals->latest;
}

static void charge_batch(ClewHistory *history, const Arrivals *hubs, const ClewBatch *batch) {
    ClewEvent first = history->first[batch->pid] + batch->first;
    ClewEvent last_served = first;
    for (ClewEvent event = first; event < first + batch->count; event++)
        if (partner_time(history, hubs, event) >= partner_time(history, hubs, last_served))
            last_served = event;
    for (ClewEvent event = first; event < first + batch->count; event++)
        if (event != last_served)
            set(history, CLEW_FIELD_DURATION, event, 0);
}

void clew_history_settle_batches(ClewHistory *history, const GArray *batches) {
    g_autofree Arrivals *hubs = gather_arrivals(history);
    for (guint i = 0; i < batches->len; i++)
        charge_batch(history, hubs, &g_array_index(batches, ClewBatch, i));
    for (ClewEvent event = 0; event < history->n_events; event++) {
        gint64 duration = clew_history_code(history, CLEW_FIELD_DURATION, event);
        gint64 early =
            partner_time(history, hubs, event) - clew_history_code(history, CLEW_FIELD_TIME, event);
        if (duration != CLEW_NIL_CODE)
            set(history, CLEW_FIELD_WAIT, event, CLAMP(early, 0, duration));
    }
}
