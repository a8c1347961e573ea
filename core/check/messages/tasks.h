/* What a process starts and may wait for: its events, and the calls that make a communicator,
 * window or file. Those are numbered on from the events, as they stand in the ledger. */
#pragma once

#include "history/attributes.h"

typedef guint32 ClewTask;

typedef struct {
    const ClewHistory *history;
    guint32 count;
    guint32 n_meetings;           /* the history's instances, then the meetings of creations */
    guint32 *meeting_of_creation; /* or CLEW_NONE for one that needs no other rank */
    GPtrArray *creators;          /* the tasks of each of those meetings */
} ClewTasks;

ClewTasks clew_tasks_make(const ClewHistory *history);
void clew_tasks_clear(ClewTasks *tasks);

/* NULL for an event. */
static inline const ClewCreation *clew_task_creation(const ClewHistory *history, ClewTask task) {
    if (task < history->n_events)
        return NULL;
    return &g_array_index(history->creations, ClewCreation, task - history->n_events);
}

static inline guint32 clew_task_pid(const ClewHistory *history, ClewTask task) {
    const ClewCreation *creation = clew_task_creation(history, task);
    return creation ? creation->pid : clew_history_pid(history, task);
}

/* The collective, multicast or creation that it is part of, or CLEW_NONE. */
static inline guint32 clew_tasks_meeting_of(const ClewTasks *tasks, ClewTask task) {
    const ClewHistory *history = tasks->history;
    if (task >= history->n_events)
        return tasks->meeting_of_creation[task - history->n_events];
    return history->flags[task] & CLEW_FLAG_IN_INSTANCE
               ? history->instance_of_slot[history->link[task]]
               : CLEW_NONE;
}

const ClewTask *clew_tasks_members(const ClewTasks *tasks, guint32 meeting, guint32 *n);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewTasks, clew_tasks_clear)
