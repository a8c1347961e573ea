#include "history/waits.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "history/builder.h"
#include "history/comm-index.h"
#include "history/flow.h"

#include <string.h>

#define NEVER G_MININT64

/* When an operation's partner began. */
typedef struct {
    gint64 time;
    ClewEvent row;
} Arrival;

typedef struct {
    Arrival latest;
    Arrival runner_up;
} Arrivals;

struct ClewWaits {
    const ClewHistory *history;
    ClewCommIndex *comms;
    Arrivals *groups; /* two for each instance */
};

static const Arrival nobody = {NEVER, CLEW_NONE};

static inline gint64 entry_of(const ClewHistory *history, ClewCall call) {
    return clew_call_code(&history->calls, CLEW_CALLS_ENTRY, call);
}

static inline Arrival arrival_of(const ClewHistory *history, ClewEvent row) {
    ClewCall start = row == CLEW_NONE ? CLEW_NONE : clew_history_start_call(history, row);
    return start == CLEW_NONE ? nobody : (Arrival){entry_of(history, start), row};
}

/* CLEW_NONE unless it is on an inter-communicator. */
static guint32 group_of(const ClewWaits *waits, ClewEvent row) {
    return clew_comm_index_group(waits->comms, clew_comm_index_find(waits->comms, row),
                                 clew_history_pid(waits->history, row));
}

static void note_arrival(const ClewWaits *waits, guint32 instance, ClewEvent row) {
    Arrivals *arrivals = &waits->groups[2 * (gsize)instance + (group_of(waits, row) == 1)];
    Arrival own = arrival_of(waits->history, row);
    if (own.time > arrivals->latest.time)
        *arrivals = (Arrivals){own, arrivals->latest};
    else if (own.time > arrivals->runner_up.time)
        arrivals->runner_up = own;
}

ClewWaits *clew_waits_new(const ClewHistory *history) {
    ClewWaits *waits = g_new(ClewWaits, 1);
    gsize n_groups = 2 * (gsize)history->n_instances;
    *waits = (ClewWaits){history, clew_comm_index_new(history), g_new0(Arrivals, n_groups + 1)};
    for (gsize i = 0; i < n_groups; i++)
        waits->groups[i] = (Arrivals){nobody, nobody};
    for (guint32 slot = 0; slot < history->n_slots; slot++)
        note_arrival(waits, history->instance_of_slot[slot], history->members[slot]);
    for (ClewEvent row = history->n_events; row < history->n_operations; row++)
        if (clew_history_instance_index(history, row) != CLEW_NONE)
            note_arrival(waits, clew_history_instance_index(history, row), row);
    return waits;
}

void clew_waits_free(ClewWaits *waits) {
    clew_comm_index_free(waits->comms);
    g_free(waits->groups);
    g_free(waits);
}

static Arrival last_other(const ClewWaits *waits, guint32 instance, ClewEvent row) {
    const Arrivals *arrivals = &waits->groups[2 * (gsize)instance + (group_of(waits, row) == 0)];
    return arrivals->latest.row == row ? arrivals->runner_up : arrivals->latest;
}

static Arrival last_source(const ClewHistory *history, ClewEvent member) {
    Arrival last = nobody;
    guint n;
    const ClewEdge *edges = clew_history_neighbours_to(history, member, &n);
    for (guint i = 0; i < n && edges[i].from != member; i++) {
        Arrival source = arrival_of(history, edges[i].from);
        last = source.time > last.time ? source : last;
    }
    return last;
}

/* MPI may let a send or a member go without its partner. Then the call did not wait for that. */
static Arrival if_in_time(const ClewHistory *history, Arrival arrival, ClewCall call) {
    gint64 duration = clew_call_code(&history->calls, CLEW_CALLS_DURATION, call);
    return duration != CLEW_NIL_CODE && arrival.time <= entry_of(history, call) + duration ? arrival
                                                                                           : nobody;
}

static Arrival partner_in_instance(const ClewWaits *waits, ClewEvent row, ClewCall call) {
    const ClewHistory *history = waits->history;
    guint32 index = clew_history_instance_index(history, row);
    if (index == CLEW_NONE)
        return nobody;
    const ClewInstance *instance = &history->instances[index];
    if (clew_history_type(history, row) == CLEW_READ)
        return arrival_of(history, instance->root);
    if (row < history->n_events && clew_history_has_list(history, instance, row))
        return last_source(history, row);
    gboolean needs_all = instance->flow == CLEW_FLOW_ALL ||
                         (instance->flow == CLEW_FLOW_TO_ROOT && row == instance->root);
    Arrival last = last_other(waits, index, row);
    return needs_all ? last : if_in_time(history, last, call);
}

/* The partner that `call` may have waited for, if it ended the row or probed for it. */
static inline Arrival partner_of(const ClewWaits *waits, ClewEvent row, ClewCall call) {
    const ClewHistory *history = waits->history;
    if (row >= history->n_events || history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        return partner_in_instance(waits, row, call);
    Arrival other = arrival_of(history, history->link[row]);
    return clew_history_type(history, row) == CLEW_READ ? other : if_in_time(history, other, call);
}

/* By a process's calls: the row whose partner came last, or CLEW_NONE. */
typedef struct {
    ClewCall first;
    ClewEvent *rows;
} Choice;

static Choice new_choice(const ClewHistory *history, guint32 pid) {
    guint32 count = history->calls.first[pid + 1] - history->calls.first[pid];
    ClewEvent *rows = clew_renew_large(ClewEvent, NULL, count + 1);
    return (Choice){history->calls.first[pid], memset(rows, 0xff, count * sizeof *rows)};
}

static inline void offer(const ClewWaits *waits, Choice choice, ClewEvent row, ClewCall call) {
    if (call == CLEW_NONE)
        return;
    ClewEvent *best = &choice.rows[call - choice.first];
    if (*best == CLEW_NONE ||
        partner_of(waits, row, call).time >= partner_of(waits, *best, call).time)
        *best = row;
}

static void offer_rows(const ClewWaits *waits, Choice choice, ClewEvent from, ClewEvent to) {
    const ClewHistory *history = waits->history;
    for (ClewEvent row = from; row < to; row++) {
        offer(waits, choice, row, clew_history_call(history, CLEW_DETAIL_END_CALL, row));
        offer(waits, choice, row, clew_history_call(history, CLEW_DETAIL_PROBE, row));
    }
}

static Choice choose_causes(const ClewWaits *waits, guint32 pid) {
    const ClewHistory *history = waits->history;
    Choice causes = new_choice(history, pid);
    offer_rows(waits, causes, history->first[pid], history->first[pid + 1]);
    offer_rows(waits, causes, clew_history_first_other(history, pid),
               clew_history_first_other(history, pid + 1));
    return causes;
}

static inline ClewWait wait_of(const ClewWaits *waits, Choice causes, ClewCall call) {
    const ClewHistory *history = waits->history;
    ClewEvent row = causes.rows[call - causes.first];
    Arrival partner = row == CLEW_NONE ? nobody : partner_of(waits, row, call);
    gint64 entry = entry_of(history, call);
    if (partner.time <= entry)
        return (ClewWait){call};
    gint64 duration = clew_call_code(&history->calls, CLEW_CALLS_DURATION, call);
    return (ClewWait){call, row, partner.row, MIN(partner.time - entry, MAX(duration, 0))};
}

void clew_waits_list(const ClewWaits *waits, guint32 pid, GArray *list) {
    Choice causes = choose_causes(waits, pid);
    for (ClewCall call = causes.first; call < waits->history->calls.first[pid + 1]; call++) {
        ClewWait wait = wait_of(waits, causes, call);
        if (wait.nanoseconds > 0)
            g_array_append_val(list, wait);
    }
    g_free(causes.rows);
}

typedef struct {
    ClewHistory *history;
    ClewWaits *waits;
    ClewColumn columns[CLEW_MOST_WORKERS]; /* a process's waits, or GIVES_UP_TIME */
} Settling;

enum { GIVES_UP_TIME = -1, BLOCK = CLEW_ROWS_A_PACKED_BLOCK };

static Choice choose_carriers(const ClewWaits *waits, guint32 pid) {
    const ClewHistory *history = waits->history;
    Choice carriers = new_choice(history, pid);
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
        ClewCall call = clew_history_timing_call(history, event);
        ClewEvent *best = call == CLEW_NONE ? NULL : &carriers.rows[call - carriers.first];
        if (best && (*best == CLEW_NONE || clew_history_sends(history, *best)))
            *best = event;
        else if (!clew_history_sends(history, event))
            offer(waits, carriers, event, call);
    }
    return carriers;
}

static void find_waits(gpointer data, guint worker, guint pid) {
    Settling *settling = data;
    const ClewHistory *history = settling->history;
    ClewEvent first = history->first[pid];
    gint64 block[BLOCK];
    clew_column_pack(&settling->columns[worker]);
    Choice causes = choose_causes(settling->waits, pid);
    Choice carriers = choose_carriers(settling->waits, pid);
    for (ClewEvent event = first; event < history->first[pid + 1]; event++) {
        ClewCall call = clew_history_timing_call(history, event);
        guint32 place = (event - first) % BLOCK;
        if (call == CLEW_NONE ||
            clew_call_code(&history->calls, CLEW_CALLS_DURATION, call) == CLEW_NIL_CODE)
            block[place] = CLEW_NIL_CODE;
        else if (carriers.rows[call - carriers.first] != event)
            block[place] = GIVES_UP_TIME;
        else
            block[place] = wait_of(settling->waits, causes, call).nanoseconds;
        if (place + 1 == BLOCK || event + 1 == history->first[pid + 1])
            clew_column_append_codes(&settling->columns[worker], event - first - place, block,
                                     place + 1, CLEW_INT);
    }
    g_free(causes.rows);
    g_free(carriers.rows);
}

/* The other workers read neither of these columns. */
static gboolean store_waits(gpointer data, guint worker, guint pid, GError **error G_GNUC_UNUSED) {
    Settling *settling = data;
    ClewHistory *history = settling->history;
    ClewColumn *column = &settling->columns[worker];
    for (guint32 done = 0; done < column->length; done += BLOCK) {
        gint64 block[BLOCK];
        ClewEvent first = history->first[pid] + done;
        guint32 count = MIN(BLOCK, column->length - done);
        clew_column_read(column, done, count, block);
        for (guint32 i = 0; i < count; i++) {
            if (block[i] != GIVES_UP_TIME)
                continue;
            block[i] = 0;
            clew_column_set(clew_history_edit_column(history, CLEW_FIELD_DURATION), first + i,
                            clew_int(0));
        }
        clew_column_append_codes(clew_history_edit_column(history, CLEW_FIELD_WAIT), first, block,
                                 count, CLEW_INT);
    }
    clew_column_clear(column);
    return TRUE;
}

void clew_history_settle_waits(ClewHistory *history) {
    g_autoptr(ClewWaits) waits = clew_waits_new(history);
    Settling settling = {history, waits};
    clew_pipeline_run(&(ClewPipeline){history->n_procs, clew_count_workers(CLEW_MOST_WORKERS),
                                      find_waits, store_waits, &settling},
                      NULL);
}
