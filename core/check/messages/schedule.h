/* The order in which each process starts its tasks and waits for them. */
#pragma once

#include "check/messages/tasks.h"

/* A task times two, plus one where the process waits for it. */
typedef guint32 ClewStep;

static inline ClewTask clew_step_task(ClewStep step) {
    return step / 2;
}

static inline gboolean clew_step_is_wait(ClewStep step) {
    return step % 2 == 1;
}

typedef struct {
    ClewStep *steps;
    gsize *first; /* by process, and the number of steps at the end */
} ClewSchedule;

/* A process with several threads waits for nothing, since the trace has no order among them. */
ClewSchedule clew_schedule_make(const ClewTasks *tasks);
void clew_schedule_clear(ClewSchedule *schedule);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSchedule, clew_schedule_clear)
