#include "check/messages/tasks.h"

/* Whether every rank of its communicator makes the call, and may be held in it by the others.
 * Freeing is collective too, but no MPI is known to wait in it. */
static gboolean is_meeting(const ClewCreation *creation) {
    static const char *const apart[] = {"MPI_Init", "MPI_Init_thread", "MPI_Comm_create_group",
                                        "MPI_Comm_free", NULL};
    return creation->call && creation->comm && creation->comm != clew_intern("self") &&
           !g_strv_contains(apart, clew_quark_text(creation->call));
}

/* The k-th creation on a communicator meets the k-th of each other rank there. */
static void gather_creations(ClewTasks *tasks) {
    const ClewHistory *history = tasks->history;
    g_autoptr(GHashTable) meetings_by_comm =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    guint32 pid = CLEW_NONE;
    for (ClewTask task = history->n_events; task < tasks->count; task++) {
        const ClewCreation *creation = clew_task_creation(history, task);
        gpointer comm = GUINT_TO_POINTER(creation->comm);
        guint32 *meeting = &tasks->meeting_of_creation[task - history->n_events];
        *meeting = CLEW_NONE;
        if (!is_meeting(creation))
            continue;
        if (creation->pid != pid)
            g_hash_table_remove_all(turns);
        pid = creation->pid;
        guint turn = GPOINTER_TO_UINT(g_hash_table_lookup(turns, comm));
        g_hash_table_insert(turns, comm, GUINT_TO_POINTER(turn + 1));
        GArray *meetings = g_hash_table_lookup(meetings_by_comm, comm);
        if (!meetings)
            g_hash_table_insert(meetings_by_comm, comm, meetings = clew_ids_new());
        if (turn == meetings->len) {
            clew_ids_add(meetings, tasks->n_meetings++);
            g_ptr_array_add(tasks->creators, clew_ids_new());
        }
        *meeting = clew_ids_get(meetings, turn);
        clew_ids_add(tasks->creators->pdata[*meeting - history->n_instances], task);
    }
}

ClewTasks clew_tasks_make(const ClewHistory *history) {
    /* A step holds a task times two. */
    guint32 n_creations = MIN(history->creations->len, G_MAXINT32 - history->n_events);
    ClewTasks tasks = {history, history->n_events + n_creations, history->n_instances,
                       g_new(guint32, n_creations + 1),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    gather_creations(&tasks);
    return tasks;
}

void clew_tasks_clear(ClewTasks *tasks) {
    g_free(tasks->meeting_of_creation);
    g_ptr_array_unref(tasks->creators);
}

const ClewTask *clew_tasks_members(const ClewTasks *tasks, guint32 meeting, guint32 *n) {
    const ClewHistory *history = tasks->history;
    if (meeting < history->n_instances) {
        *n = history->instances[meeting].end - history->instances[meeting].first;
        return history->members + history->instances[meeting].first;
    }
    const GArray *creators = tasks->creators->pdata[meeting - history->n_instances];
    *n = creators->len;
    return &g_array_index(creators, ClewTask, 0);
}
