/* Keeps one vector clock, for the rank that is asked about, and works it out only as far as each
 * question needs. So no call is looked at twice for one rank. */
#include "check/messages/pasts.h"

enum { COLLECTIVES_TRIED = 4, STEPS_AN_OPERATION = 4, SPARE_STEPS = 20000000 };

/* A call that cannot have returned before some partners of the row had begun theirs. */
typedef struct {
    ClewCall call;
    ClewEvent row;
} Arrival;

typedef struct {
    GArray *arrivals;     /* by call; NULL until they are needed */
    ClewCall first_doubt; /* after which it may know anything, or CLEW_NONE */
    ClewCall n_begun;     /* its calls below this are in the past */
    guint32 n_followed;   /* of its arrivals */
    gboolean is_due;      /* it is in `due` */
} Process;

struct ClewPasts {
    const ClewHistory *history;
    Process *processes;
    GHashTable *others; /* by instance: the rows of its members that are no events */
    guint32 *crossed;   /* by instance: the latest rank, plus 1, whose past has all its members */
    guint32 pid;
    GArray *reached;     /* the processes with calls in the past */
    GArray *due;         /* those of them with arrivals to follow */
    GArray *collectives; /* instances whose members are still to be added */
    gboolean is_in_doubt;
    gint64 budget;
};

static void add_others(ClewPasts *pasts) {
    const ClewHistory *history = pasts->history;
    for (ClewEvent row = history->n_events; row < history->n_operations; row++) {
        guint32 instance = clew_history_instance_index(history, row);
        if (instance == CLEW_NONE)
            continue;
        if (!g_hash_table_contains(pasts->others, GUINT_TO_POINTER(instance)))
            g_hash_table_insert(pasts->others, GUINT_TO_POINTER(instance), clew_ids_new());
        clew_ids_add(g_hash_table_lookup(pasts->others, GUINT_TO_POINTER(instance)), row);
    }
}

ClewPasts *clew_pasts_new(const ClewHistory *history) {
    ClewPasts pasts = {history,
                       g_new0(Process, history->n_procs),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                       g_new0(guint32, history->n_instances),
                       CLEW_NONE,
                       clew_ids_new(),
                       clew_ids_new(),
                       clew_ids_new(),
                       .budget = STEPS_AN_OPERATION * (gint64)history->n_operations + SPARE_STEPS};
    add_others(&pasts);
    for (guint i = 0; i < history->comms->len; i++)
        if (g_array_index(history->comms, ClewComm, i).has_strangers)
            pasts.budget = 0;
    return g_memdup2(&pasts, sizeof pasts);
}

void clew_pasts_free(ClewPasts *pasts) {
    for (guint32 pid = 0; pid < pasts->history->n_procs; pid++)
        g_clear_pointer(&pasts->processes[pid].arrivals, g_array_unref);
    g_free(pasts->processes);
    g_hash_table_unref(pasts->others);
    g_free(pasts->crossed);
    g_array_unref(pasts->reached);
    g_array_unref(pasts->due);
    g_array_unref(pasts->collectives);
    g_free(pasts);
}

static void add_arrival(const ClewHistory *history, Process *process, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    gboolean is_member = clew_history_instance_index(history, row) != CLEW_NONE;
    if (type == CLEW_ONE_SIDED)
        process->first_doubt = MIN(process->first_doubt, clew_history_start_call(history, row));
    if (!is_member && type != CLEW_READ &&
        !(type == CLEW_WRITE && clew_history_has_trait(history, row, CLEW_TRAIT_SYNCHRONOUS)))
        return;
    Arrival arrival = {MIN(clew_history_call(history, CLEW_DETAIL_END_CALL, row),
                           clew_history_call(history, CLEW_DETAIL_PROBE, row)),
                       row};
    /* Which of several sends with one handle a wait has ended is not known. */
    if (clew_history_has_trait(history, row, CLEW_TRAIT_END_UNSURE))
        arrival.call = clew_history_start_call(history, row);
    if (!is_member && (row >= history->n_events || history->link[row] == CLEW_NONE ||
                       history->flags[row] & CLEW_FLAG_UNCERTAIN))
        process->first_doubt = MIN(process->first_doubt, arrival.call);
    else if (arrival.call != CLEW_NONE)
        g_array_append_val(process->arrivals, arrival);
}

/* These may have waited for a rank without leaving a row that says which. */
static gboolean hides_order(const ClewCalls *calls, ClewCall call) {
    const ClewFunction *function = clew_call_function(calls, call);
    return function->role == CLEW_CALL_UNMODELLED ||
           function == &clew_functions[CLEW_MPI_Win_allocate_shared] ||
           function == &clew_functions[CLEW_MPI_Parrived] ||
           clew_call_code(calls, CLEW_CALLS_OUTCOME, call) >= CLEW_OUTCOME_FAILED;
}

static ClewCall find_hidden_order(const ClewCalls *calls, guint32 pid) {
    g_autofree guint64 *seen = clew_bits_new(calls->sites->len);
    for (ClewCall call = calls->first[pid]; call < calls->first[pid + 1]; call++) {
        guint32 site = (guint32)clew_call_code(calls, CLEW_CALLS_SITE, call);
        if ((!clew_bits_get(seen, site) ||
             clew_call_code(calls, CLEW_CALLS_OUTCOME, call) != CLEW_NIL_CODE) &&
            hides_order(calls, call))
            return call;
        clew_bits_set(seen, site);
    }
    return CLEW_NONE;
}

static int compare_arrivals(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Arrival *)a)->call, ((const Arrival *)b)->call);
}

static void list_arrivals(const ClewHistory *history, guint32 pid, Process *process) {
    process->arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
    process->first_doubt = find_hidden_order(&history->calls, pid);
    for (ClewEvent row = history->first[pid]; row < history->first[pid + 1]; row++)
        add_arrival(history, process, row);
    for (ClewEvent row = clew_history_first_other(history, pid),
                   end = clew_history_first_other(history, pid + 1);
         row < end; row++)
        add_arrival(history, process, row);
    g_array_sort(process->arrivals, compare_arrivals);
}

static void reach(ClewPasts *pasts, guint32 pid, ClewCall call) {
    Process *process = &pasts->processes[pid];
    if (call < process->n_begun)
        return;
    if (process->n_begun == 0)
        clew_ids_add(pasts->reached, pid);
    if (!process->is_due)
        clew_ids_add(pasts->due, pid);
    process->n_begun = call + 1;
    process->is_due = TRUE;
}

static void reach_row(ClewPasts *pasts, ClewEvent row) {
    reach(pasts, clew_history_pid(pasts->history, row),
          clew_history_start_call(pasts->history, row));
}

/* In a scan or a neighbourhood, a member counts as having waited for all. */
static void follow(ClewPasts *pasts, ClewEvent row) {
    const ClewHistory *history = pasts->history;
    guint32 index = clew_history_instance_index(history, row);
    const ClewInstance *instance = clew_history_instance(history, row);
    if (index == CLEW_NONE)
        reach_row(pasts, history->link[row]);
    else if (instance && instance->flow == CLEW_FLOW_FROM_ROOT)
        reach_row(pasts, instance->root);
    else if (!instance || instance->flow != CLEW_FLOW_TO_ROOT || instance->root == row)
        clew_ids_add(pasts->collectives, index);
}

/* Follows the arrivals before the latest call that has begun. Returns how many were new. */
static guint32 follow_arrivals(ClewPasts *pasts, guint32 pid) {
    Process *process = &pasts->processes[pid];
    guint32 n_before = process->n_followed;
    if (!process->arrivals)
        list_arrivals(pasts->history, pid, process);
    for (; process->n_followed < process->arrivals->len; process->n_followed++) {
        Arrival arrival = g_array_index(process->arrivals, Arrival, process->n_followed);
        if (arrival.call >= process->n_begun - 1)
            break;
        follow(pasts, arrival.row);
    }
    pasts->is_in_doubt |= process->first_doubt < process->n_begun - 1;
    return process->n_followed - n_before;
}

/* Returns how many members it has gone through. */
static guint32 cross(ClewPasts *pasts, guint32 index) {
    const ClewHistory *history = pasts->history;
    if (pasts->crossed[index] == pasts->pid + 1)
        return 0;
    pasts->crossed[index] = pasts->pid + 1;
    const ClewInstance *instance = &history->instances[index];
    const GArray *others = g_hash_table_lookup(pasts->others, GUINT_TO_POINTER(index));
    for (guint32 slot = instance->first; slot < instance->end; slot++)
        reach_row(pasts, history->members[slot]);
    for (guint i = 0; others && i < others->len; i++)
        reach_row(pasts, clew_ids_get(others, i));
    return instance->end - instance->first + (others ? others->len : 0);
}

void clew_pasts_move_to(ClewPasts *pasts, guint32 pid, ClewCall call) {
    if (pid != pasts->pid) {
        for (guint i = 0; i < pasts->reached->len; i++) {
            Process *process = &pasts->processes[clew_ids_get(pasts->reached, i)];
            *process = (Process){process->arrivals, process->first_doubt};
        }
        g_array_set_size(pasts->reached, 0);
        g_array_set_size(pasts->due, 0);
        g_array_set_size(pasts->collectives, 0);
        pasts->is_in_doubt = FALSE;
        pasts->pid = pid;
    }
    reach(pasts, pid, call);
    follow_arrivals(pasts, pid);
}

static gboolean is_known(const ClewPasts *pasts, guint32 pid, ClewCall call) {
    return call < pasts->processes[pid].n_begun || pasts->is_in_doubt || pasts->budget <= 0;
}

gboolean clew_pasts_plainly_has(ClewPasts *pasts, guint32 pid, ClewCall call) {
    const ClewHistory *history = pasts->history;
    const GArray *collectives = pasts->collectives;
    for (guint i = 1; i <= MIN(collectives->len, COLLECTIVES_TRIED) && !is_known(pasts, pid, call);
         i++) {
        guint32 index = clew_ids_get(collectives, collectives->len - i);
        ClewEvent member = clew_history_member_on(history, &history->instances[index], pid);
        if (member != CLEW_NONE)
            reach_row(pasts, member);
    }
    return is_known(pasts, pid, call);
}

static guint32 pop(GArray *ids) {
    guint32 id = clew_ids_get(ids, ids->len - 1);
    g_array_set_size(ids, ids->len - 1);
    return id;
}

gboolean clew_pasts_may_have(ClewPasts *pasts, guint32 pid, ClewCall call) {
    if (clew_pasts_plainly_has(pasts, pid, call))
        return TRUE;
    while (!is_known(pasts, pid, call) && pasts->collectives->len + pasts->due->len > 0) {
        if (pasts->collectives->len > 0) {
            pasts->budget -= 1 + (gint64)cross(pasts, pop(pasts->collectives));
        } else {
            guint32 other = pop(pasts->due);
            pasts->processes[other].is_due = FALSE;
            pasts->budget -= 1 + (gint64)follow_arrivals(pasts, other);
        }
    }
    return is_known(pasts, pid, call);
}
