#include "history/order/waits.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "history/builder.h"
#include "history/comm-index.h"
#include "history/order/flow.h"

#include <string.h>

#define NEVER G_MININT64

enum { BLOCK = CLEW_ROWS_A_PACKED_BLOCK };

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
    ClewCommIndex *comms; /* NULL if there is no inter-communicator */
    Arrivals *groups;     /* two for each instance */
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
static inline guint32 group_of(const ClewWaits *waits, ClewEvent row) {
    if (!waits->comms)
        return CLEW_NONE;
    return clew_comm_index_group(waits->comms, clew_comm_index_find(waits->comms, row),
                                 clew_history_pid(waits->history, row));
}

/* The same times for up to BLOCK rows, with NEVER for CLEW_NONE. */
static void gather_arrivals(const ClewHistory *history, const ClewEvent *rows, guint32 count,
                            gint64 *times) {
    G_STATIC_ASSERT(NEVER == CLEW_NIL_CODE);
    ClewCall starts[BLOCK] = {0};
    clew_column_gather(&history->details[CLEW_DETAIL_START_CALL], rows, count, times);
    for (guint32 i = 0; i < count; i++)
        starts[i] = times[i] == CLEW_NIL_CODE ? CLEW_NONE : (ClewCall)times[i];
    clew_column_gather(&history->calls.columns[CLEW_CALLS_ENTRY], starts, count, times);
}

static void note_arrival(const ClewWaits *waits, guint32 instance, Arrival own) {
    Arrivals *arrivals = &waits->groups[2 * (gsize)instance + (group_of(waits, own.row) == 1)];
    if (own.time > arrivals->latest.time)
        *arrivals = (Arrivals){own, arrivals->latest};
    else if (own.time > arrivals->runner_up.time)
        arrivals->runner_up = own;
}

static guint32 start_of_instance_at(const ClewHistory *history, guint32 slot) {
    return slot < history->n_slots ? history->instances[history->instance_of_slot[slot]].first
                                   : slot;
}

/* An instance falls to the range in which it ends. */
static void note_members(gpointer data, guint32 from, guint32 to) {
    const ClewWaits *waits = data;
    const ClewHistory *history = waits->history;
    guint32 end = start_of_instance_at(history, to);
    for (guint32 slot = start_of_instance_at(history, from); slot < end; slot += BLOCK) {
        gint64 times[BLOCK];
        guint32 count = MIN(BLOCK, end - slot);
        gather_arrivals(history, history->members + slot, count, times);
        for (guint32 i = 0; i < count; i++)
            note_arrival(waits, history->instance_of_slot[slot + i],
                         (Arrival){times[i], history->members[slot + i]});
    }
}

ClewWaits *clew_waits_new(const ClewHistory *history) {
    ClewWaits *waits = g_new(ClewWaits, 1);
    gsize n_groups = 2 * (gsize)history->n_instances;
    *waits = (ClewWaits){history, NULL, g_new0(Arrivals, n_groups + 1)};
    for (guint i = 0; i < history->comms->len && !waits->comms; i++)
        if (clew_comm_is_inter(&g_array_index(history->comms, ClewComm, i)))
            waits->comms = clew_comm_index_new(history);
    for (gsize i = 0; i < n_groups; i++)
        waits->groups[i] = (Arrivals){nobody, nobody};
    clew_for_ranges(history->n_slots, note_members, waits);
    for (ClewEvent row = history->n_events; row < history->n_operations; row++)
        if (clew_history_instance_index(history, row) != CLEW_NONE)
            note_arrival(waits, clew_history_instance_index(history, row),
                         arrival_of(history, row));
    return waits;
}

void clew_waits_free(ClewWaits *waits) {
    g_clear_pointer(&waits->comms, clew_comm_index_free);
    g_free(waits->groups);
    g_free(waits);
}

static Arrival last_other(const ClewWaits *waits, guint32 instance, ClewEvent row) {
    const Arrivals *arrivals = &waits->groups[2 * (gsize)instance + (group_of(waits, row) == 0)];
    return arrivals->latest.row == row ? arrivals->runner_up : arrivals->latest;
}

static Arrival last_source(const ClewHistory *history, ClewEvent row) {
    Arrival last = nobody;
    guint n;
    const ClewEdge *edges = (clew_history_type(history, row) == CLEW_ONE_SIDED
                                 ? clew_history_handovers_to
                                 : clew_history_neighbours_to)(history, row, &n);
    for (guint i = 0; i < n && edges[i].from != row; i++) {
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

/* Where ranks are spread, only its time is known. */
static Arrival told_partner(const ClewHistory *history, ClewEvent row, ClewCall call) {
    const ClewInstance *instance = clew_history_instance(history, row);
    gint64 root = clew_history_code(history, CLEW_FIELD_PEER, row);
    Arrival partner = {clew_column_code(&history->arrivals, row), row};
    ClewFlow flow = instance
                        ? clew_function_of_op(clew_history_quark(history, CLEW_FIELD_OP, row))->flow
                        : CLEW_FLOW_NONE;
    gboolean needs_it = clew_history_type(history, row) == CLEW_READ || flow == CLEW_FLOW_ALL ||
                        (flow == CLEW_FLOW_TO_ROOT && root == clew_history_pid(history, row));
    return partner.time == NEVER ? nobody : needs_it ? partner : if_in_time(history, partner, call);
}

/* The partner that `call` may have waited for, if it ended the row or probed for it. */
static inline Arrival partner_of(const ClewWaits *waits, ClewEvent row, ClewCall call) {
    const ClewHistory *history = waits->history;
    if (G_UNLIKELY(history->arrivals.length > 0))
        return told_partner(history, row, call);
    if (row >= history->n_events || history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        return partner_in_instance(waits, row, call);
    Arrival other = G_UNLIKELY(clew_history_type(history, row) == CLEW_ONE_SIDED)
                        ? last_source(history, row)
                        : arrival_of(history, history->link[row]);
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

/* The calls of up to BLOCK rows, with CLEW_NONE where there is none. */
typedef struct {
    ClewCall starts[BLOCK];
    ClewCall ends[BLOCK];
} RowCalls;

CLEW_VECTORISED static void read_calls(const ClewHistory *history, ClewDetail detail,
                                       ClewEvent from, guint32 count, const ClewCall *starts,
                                       ClewCall *calls) {
    gint64 codes[BLOCK];
    clew_column_read(&history->details[detail], from, count, codes);
#pragma omp simd
    for (gsize i = 0; i < count; i++)
        calls[i] = codes[i] == CLEW_NIL_CODE ? CLEW_NONE : (ClewCall)codes[i] + starts[i];
}

static void read_row_calls(const ClewHistory *history, ClewEvent from, guint32 count,
                           RowCalls *calls) {
    static const ClewCall zeros[BLOCK];
    read_calls(history, CLEW_DETAIL_START_CALL, from, count, zeros, calls->starts);
    read_calls(history, CLEW_DETAIL_END_CALL, from, count, calls->starts, calls->ends);
}

/* Of the events that have the times of a call, the last send carries them, unless there are others.
 */
static inline void offer_carrier(const ClewWaits *waits, Choice carriers, ClewEvent event,
                                 ClewCall start, ClewCall end) {
    gboolean sends = clew_history_sends(waits->history, event);
    ClewCall call = sends ? start : end;
    if (call == CLEW_NONE)
        return;
    ClewEvent *best = &carriers.rows[call - carriers.first];
    if (*best == CLEW_NONE || clew_history_sends(waits->history, *best))
        *best = event;
    else if (!sends)
        offer(waits, carriers, event, call);
}

/* `carriers` may be NULL. */
static void offer_rows(const ClewWaits *waits, Choice causes, const Choice *carriers,
                       ClewEvent from, ClewEvent to) {
    const ClewHistory *history = waits->history;
    gboolean has_probes = history->details[CLEW_DETAIL_PROBE].length > from;
    for (guint32 count; (count = MIN(BLOCK, to - from)) > 0; from += count) {
        RowCalls calls;
        read_row_calls(history, from, count, &calls);
        for (guint32 i = 0; i < count; i++) {
            offer(waits, causes, from + i, calls.ends[i]);
            if (has_probes)
                offer(waits, causes, from + i,
                      clew_history_call(history, CLEW_DETAIL_PROBE, from + i));
            if (carriers)
                offer_carrier(waits, *carriers, from + i, calls.starts[i], calls.ends[i]);
        }
    }
}

static Choice choose_causes(const ClewWaits *waits, guint32 pid, const Choice *carriers) {
    const ClewHistory *history = waits->history;
    Choice causes = new_choice(history, pid);
    offer_rows(waits, causes, carriers, history->first[pid], history->first[pid + 1]);
    offer_rows(waits, causes, NULL, clew_history_first_other(history, pid),
               clew_history_first_other(history, pid + 1));
    return causes;
}

/* For up to BLOCK calls, each of which may be CLEW_NONE. One that is pending gets CLEW_NIL_CODE.
 * The partners of messages, which most are, are found a step at a time for all. */
static void measure_calls(const ClewWaits *waits, Choice causes, const ClewCall *calls,
                          guint32 count, ClewWait *results) {
    const ClewHistory *history = waits->history;
    ClewEvent partners[BLOCK] = {0};
    gint64 entries[BLOCK], durations[BLOCK], arrivals[BLOCK];
    for (guint32 i = 0; i < count; i++) {
        ClewEvent row = calls[i] == CLEW_NONE ? CLEW_NONE : causes.rows[calls[i] - causes.first];
        partners[i] = row < history->n_events ? clew_history_other_end(history, row) : CLEW_NONE;
        results[i] = (ClewWait){calls[i], row, partners[i], CLEW_NIL_CODE};
    }
    clew_column_gather(&history->calls.columns[CLEW_CALLS_ENTRY], calls, count, entries);
    clew_column_gather(&history->calls.columns[CLEW_CALLS_DURATION], calls, count, durations);
    gather_arrivals(history, partners, count, arrivals);
    for (guint32 i = 0; i < count; i++) {
        ClewWait *wait = &results[i];
        Arrival partner = {arrivals[i], partners[i]};
        if (durations[i] == CLEW_NIL_CODE)
            continue;
        if (partner.row == CLEW_NONE && wait->row != CLEW_NONE)
            partner = partner_of(waits, wait->row, calls[i]);
        else if (partner.time > entries[i] + durations[i] &&
                 clew_history_type(history, wait->row) != CLEW_READ)
            partner = nobody; /* as if_in_time() has it */
        wait->latecomer = partner.row;
        wait->nanoseconds = MIN(MAX(partner.time, entries[i]) - entries[i], MAX(durations[i], 0));
    }
}

static inline gint64 misses_of(const ClewCalls *calls, ClewCall call) {
    return MAX(clew_call_code(calls, CLEW_CALLS_MISSES, call), 0);
}

gint64 clew_calls_spin(const ClewCalls *calls, guint32 pid, ClewCall call, gint64 last_seen) {
    if (misses_of(calls, call) < 2)
        return 0;
    guint32 thread = clew_call_thread(calls, call);
    gboolean is_last = call + 1 == calls->first[pid + 1];
    if (!is_last && (misses_of(calls, call + 1) || clew_call_thread(calls, call + 1) != thread))
        return 0;
    double n_polls = 0;
    for (ClewCall poll = call + 1; poll-- > calls->first[pid] && misses_of(calls, poll);)
        n_polls += clew_call_thread(calls, poll) == thread ? (double)misses_of(calls, poll) : 0;
    gint64 span = (is_last ? last_seen : clew_call_code(calls, CLEW_CALLS_ENTRY, call + 1)) -
                  clew_call_code(calls, CLEW_CALLS_ENTRY, call);
    return (double)span <= n_polls * CLEW_MOST_NANOSECONDS_A_SPIN ? span : 0;
}

ClewCall clew_calls_end_of_settled(const ClewCalls *calls, guint32 pid) {
    ClewCall end = calls->first[pid + 1];
    while (end > calls->first[pid] &&
           (misses_of(calls, end - 1) ||
            clew_call_code(calls, CLEW_CALLS_DURATION, end - 1) == CLEW_NIL_CODE))
        end--;
    return end;
}

static inline ClewWait wait_of_miss(const ClewWaits *waits, Choice causes, guint32 pid,
                                    ClewCall miss) {
    const ClewCalls *calls = &waits->history->calls;
    ClewCall hit = miss + 1;
    ClewEvent row = hit < calls->first[pid + 1] ? causes.rows[hit - causes.first] : CLEW_NONE;
    if (row == CLEW_NONE || !clew_call_function(calls, hit)->is_poll)
        return (ClewWait){miss};
    Arrival partner = partner_of(waits, row, hit);
    gint64 entry = entry_of(waits->history, miss);
    gint64 spin = partner.time > entry ? clew_calls_spin(calls, pid, miss, 0) : 0;
    return (ClewWait){miss, row, partner.row, spin > 0 ? MIN(partner.time - entry, spin) : 0};
}

void clew_waits_list(const ClewWaits *waits, guint32 pid, GArray *list) {
    Choice causes = choose_causes(waits, pid, NULL);
    const ClewCalls *all = &waits->history->calls;
    for (ClewCall from = causes.first, count; from < all->first[pid + 1]; from += count) {
        ClewCall calls[BLOCK];
        ClewWait found[BLOCK];
        guint n_found = 0;
        count = MIN(BLOCK, all->first[pid + 1] - from);
        for (guint32 i = 0; i < BLOCK; i++)
            calls[i] = from + i;
        measure_calls(waits, causes, calls, count, found);
        for (guint32 i = 0; i < count; i++) {
            found[n_found] =
                misses_of(all, from + i) ? wait_of_miss(waits, causes, pid, from + i) : found[i];
            n_found += found[n_found].nanoseconds > 0;
        }
        g_array_append_vals(list, found, n_found);
    }
    g_free(causes.rows);
}

typedef struct {
    ClewHistory *history;
    ClewWaits *waits;
    ClewColumn columns[CLEW_MOST_WORKERS]; /* a process's waits, or GIVES_UP_TIME */
} Settling;

enum { GIVES_UP_TIME = -1 };

static void measure_events(const ClewWaits *waits, Choice causes, Choice carriers, ClewEvent from,
                           guint32 count, gint64 *results) {
    RowCalls own;
    ClewCall calls[BLOCK] = {0};
    ClewWait found[BLOCK];
    read_row_calls(waits->history, from, count, &own);
    for (guint32 i = 0; i < count; i++)
        calls[i] = clew_history_sends(waits->history, from + i) ? own.starts[i] : own.ends[i];
    measure_calls(waits, causes, calls, count, found);
    for (guint32 i = 0; i < count; i++)
        results[i] = found[i].nanoseconds == CLEW_NIL_CODE ||
                             carriers.rows[calls[i] - carriers.first] == from + i
                         ? found[i].nanoseconds
                         : GIVES_UP_TIME;
}

static void find_waits(gpointer data, guint worker, guint pid) {
    Settling *settling = data;
    const ClewHistory *history = settling->history;
    ClewEvent first = history->first[pid];
    clew_column_pack(&settling->columns[worker]);
    Choice carriers = new_choice(history, pid);
    Choice causes = choose_causes(settling->waits, pid, &carriers);
    for (ClewEvent from = first; from < history->first[pid + 1]; from += BLOCK) {
        gint64 block[BLOCK];
        guint32 count = MIN(BLOCK, history->first[pid + 1] - from);
        measure_events(settling->waits, causes, carriers, from, count, block);
        clew_column_append_codes(&settling->columns[worker], from - first, block, count, CLEW_INT);
    }
    g_free(causes.rows);
    g_free(carriers.rows);
}

/* The other workers read neither of these columns. */
static gboolean store_waits(gpointer data, guint worker, guint pid, GError **error G_GNUC_UNUSED) {
    Settling *settling = data;
    ClewHistory *history = settling->history;
    ClewColumn *column = &settling->columns[worker];
    for (guint32 done = 0, count; done < column->length; done += count) {
        gint64 block[BLOCK];
        ClewEvent first = history->first[pid] + done;
        count = MIN(BLOCK - first % BLOCK, column->length - done);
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
