/* The order in which each process starts its operations and waits for them. Those are its events,
 * and its parts in other collectives, such as the making of a communicator. */
#pragma once

#include "history/attributes.h"

/* A row times two, plus one where the process waits for it. */
typedef guint32 ClewStep;

static inline ClewEvent clew_step_row(ClewStep step) {
    return step / 2;
}

static inline gboolean clew_step_is_wait(ClewStep step) {
    return step % 2 == 1;
}

typedef struct {
    const ClewHistory *history;
    ClewStep *steps;
    gsize *first;       /* by process, and the number of steps at the end */
    GHashTable *others; /* the rows of each instance that has no events */
} ClewSchedule;

/* A process with several threads waits for nothing, since the trace has no order among them. */
ClewSchedule clew_schedule_make(const ClewHistory *history);
void clew_schedule_clear(ClewSchedule *schedule);

const ClewEvent *clew_schedule_members(const ClewSchedule *schedule, guint32 instance, guint32 *n);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSchedule, clew_schedule_clear)
