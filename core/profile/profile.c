/* Charges each moment that a thread spent in MPI to one call. */
#include "profile/profile.h"

#include "base/parallel.h"
#include "history/locations.h"
#include "history/waits.h"
#include "profile/lifetime.h"

#include <math.h>
#include <string.h>

enum { N_RECENT = 251 };

/* A call is held open until one begins after its end, since others may lie within it. */
typedef struct {
    ClewProfileCell *cell;
    double entry;
    double end;
    ClewCost cost;
} Charge;

typedef struct {
    guint depth;
    guint room;
    Charge *open;
} Thread;

typedef struct {
    ClewRankProfile *rank;
    GHashTable *cells;
    ClewProfileCell *recent[N_RECENT]; /* spares nearly every look into the table */
    GHashTable *threads;
    Thread *thread; /* of the latest call */
    guint32 thread_number;
    double charged_until;
} Ledger;

static inline ClewProfileCell *find_cell(Ledger *ledger, const guint32 *keys) {
    ClewProfileCell **recent =
        &ledger
             ->recent[(keys[CLEW_BY_CALL] * 31 + keys[CLEW_BY_LOCATION] + keys[CLEW_BY_COMM] * 7) %
                      N_RECENT];
    if (*recent && memcmp(*recent, keys, sizeof(*recent)->keys) == 0)
        return *recent;
    *recent = g_hash_table_lookup(ledger->cells, keys);
    if (!*recent) {
        *recent = memcpy(g_new0(ClewProfileCell, 1), keys, sizeof(*recent)->keys);
        g_hash_table_add(ledger->cells, *recent);
        g_ptr_array_add(ledger->rank->cells, *recent);
    }
    return *recent;
}

static inline void close_call(Thread *thread) {
    Charge *call = &thread->open[--thread->depth];
    call->cost.time = MAX(call->cost.time, 0);
    if (thread->depth > 0 || call->cost.time < call->end - call->entry)
        call->cost.wait = MIN(call->cost.wait, call->cost.time);
    clew_cost_add(&call->cell->cost, call->cost);
}

static void close_thread(gpointer data) {
    Thread *thread = data;
    while (thread->depth > 0)
        close_call(thread);
    g_free(thread->open);
    g_free(thread);
}

static inline Thread *find_thread(Ledger *ledger, guint32 number) {
    if (ledger->thread && number == ledger->thread_number)
        return ledger->thread;
    ledger->thread_number = number;
    ledger->thread = g_hash_table_lookup(ledger->threads, GUINT_TO_POINTER(number));
    if (!ledger->thread)
        g_hash_table_insert(ledger->threads, GUINT_TO_POINTER(number),
                            ledger->thread = g_new0(Thread, 1));
    return ledger->thread;
}

/* Takes the calls in the order of their entries. */
static inline void charge(Ledger *ledger, const guint32 *keys, guint32 thread_number, double entry,
                          ClewCost cost) {
    Thread *thread = find_thread(ledger, thread_number);
    double end = entry + cost.time;
    while (thread->depth > 0 && (thread->open[thread->depth - 1].end <= entry ||
                                 thread->open[thread->depth - 1].entry > entry))
        close_call(thread);
    if (thread->depth > 0) {
        Charge *outer = &thread->open[thread->depth - 1];
        outer->cost.time -= MIN(end, outer->end) - entry;
    }
    if (thread->depth == thread->room)
        thread->open = g_renew(Charge, thread->open, thread->room = 2 * thread->room + 2);
    thread->open[thread->depth++] = (Charge){find_cell(ledger, keys), entry, end, cost};
    ledger->rank->mpi_time += MAX(end - MAX(entry, ledger->charged_until), 0);
    ledger->charged_until = MAX(ledger->charged_until, end);
}

/* What the operations say of each of a rank's calls. */
typedef struct {
    ClewCall first;
    guint64 *bytes;
    ClewQuark *comms;
} Operands;

static inline guint64 bytes_of(const ClewHistory *history, ClewEvent row) {
    return (guint64)MAX(clew_history_integer(history, CLEW_FIELD_BYTES, row), 0);
}

static void note_operations(const ClewHistory *history, Operands operands, ClewEvent from,
                            ClewEvent to) {
    for (ClewEvent row = from; row < to; row++) {
        ClewCall calls[] = {clew_history_start_call(history, row),
                            clew_history_call(history, CLEW_DETAIL_END_CALL, row),
                            clew_history_call(history, CLEW_DETAIL_PROBE, row)};
        ClewQuark comm = clew_history_quark(history, CLEW_FIELD_COMM, row);
        if (calls[0] == CLEW_NONE)
            continue;
        operands.bytes[calls[0] - operands.first] += bytes_of(history, row);
        for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
            if (calls[i] != CLEW_NONE && !operands.comms[calls[i] - operands.first])
                operands.comms[calls[i] - operands.first] = comm;
    }
}

static void note_rank_operations(const ClewHistory *history, Operands operands, guint32 pid) {
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
    note_operations(history, operands, history->first[pid], history->first[pid + 1]);
    for (guint i = 0; i < n_pending; i++)
        if (pending[i] >= history->n_events)
            note_operations(history, operands, pending[i], pending[i] + 1);
    note_operations(history, operands, clew_history_first_other(history, pid),
                    clew_history_first_other(history, pid + 1));
}

/* A rank that has finished is done with its last call. One whose trace breaks off may have done
 * anything since. */
static gint64 find_last_seen(const ClewHistory *history, guint32 pid, ClewCall end) {
    const ClewProcess *process = &history->processes[pid];
    gint64 last = G_MININT64;
    for (ClewCall call = history->calls.first[pid]; call < end; call++)
        last = MAX(last, clew_call_end(&history->calls, call));
    gint64 silence = process->exit.seen_until - process->exit.active_until;
    gboolean went_on = process->fate != CLEW_FATE_FINISHED && process->fate != CLEW_FATE_UNKNOWN &&
                       process->exit.active_until > 0 && silence > 0;
    return last + (went_on ? MIN(silence, G_MAXINT64 / 4) : 0);
}

static inline gint64 duration_of(const ClewCalls *calls, guint32 pid, ClewCall call, gint64 seen) {
    gint64 duration = clew_call_code(calls, CLEW_CALLS_DURATION, call);
    if (duration == CLEW_NIL_CODE)
        return seen - clew_call_code(calls, CLEW_CALLS_ENTRY, call);
    return MAX(duration, clew_calls_spin(calls, pid, call, seen));
}

static void charge_calls(Ledger *ledger, const ClewHistory *history, const GArray *waits,
                         guint32 pid) {
    const ClewCalls *calls = &history->calls;
    ClewCall first = calls->first[pid];
    ClewCall end = clew_end_of_traced_calls(history, pid);
    if (first == end)
        return;
    g_autofree guint64 *bytes = g_new0(guint64, calls->first[pid + 1] - first);
    g_autofree ClewQuark *comms = g_new0(ClewQuark, calls->first[pid + 1] - first);
    note_rank_operations(history, (Operands){first, bytes, comms}, pid);
    gint64 origin = clew_call_code(calls, CLEW_CALLS_ENTRY, first);
    gint64 seen = find_last_seen(history, pid, end);
    guint n_waits = 0;
    for (ClewCall call = first; call < end; call++) {
        const ClewCallSite *from = clew_call_site(calls, call);
        guint32 keys[] = {from->call,          from->site, from->routine,
                          comms[call - first], pid,        from->location};
        ClewCost cost = {(guint64)MAX(clew_call_code(calls, CLEW_CALLS_MISSES, call), 1),
                         bytes[call - first], (double)duration_of(calls, pid, call, seen)};
        if (n_waits < waits->len && g_array_index(waits, ClewWait, n_waits).call == call) {
            const ClewWait *wait = &g_array_index(waits, ClewWait, n_waits++);
            cost.wait = (double)wait->nanoseconds;
            keys[CLEW_BY_COMM] = clew_history_quark(history, CLEW_FIELD_COMM, wait->row);
        }
        charge(ledger, keys, clew_call_thread(calls, call),
               (double)(clew_call_code(calls, CLEW_CALLS_ENTRY, call) - origin), cost);
    }
    ledger->rank->run_time = (double)(seen - origin);
}

static double nanoseconds_of(const ClewHistory *history, ClewField field, ClewEvent event) {
    return MAX(round(clew_history_seconds(history, field, event) * 1e9), 0);
}

/* 0 for a mark that is no MPI call. */
static ClewQuark call_of(const ClewHistory *history, ClewEvent event) {
    ClewQuark call = clew_history_quark(history, CLEW_FIELD_CALL, event);
    ClewType type = clew_history_type(history, event);
    if (call || type >= CLEW_PHASE)
        return call;
    ClewQuark op = clew_history_quark(history, CLEW_FIELD_OP, event);
    return op ? op : clew_type_name(type);
}

/* An event without a time follows the one before it. */
static void charge_events(Ledger *ledger, const ClewHistory *history, guint32 pid) {
    ClewCost cost = {1};
    double origin = NAN;
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
        cost.bytes += bytes_of(history, event);
        cost.time = MAX(cost.time, nanoseconds_of(history, CLEW_FIELD_DURATION, event));
        cost.wait = MAX(cost.wait, nanoseconds_of(history, CLEW_FIELD_WAIT, event));
        if (clew_event_shares_call(history, event))
            continue;
        double entry = ledger->rank->run_time;
        if (clew_history_code(history, CLEW_FIELD_TIME, event) != CLEW_NIL_CODE) {
            double time = clew_history_seconds(history, CLEW_FIELD_TIME, event);
            origin = isnan(origin) ? time : origin;
            entry = round((time - origin) * 1e9);
        }
        ClewCallSite from = clew_history_call_site(history, event);
        guint32 keys[] = {call_of(history, event),
                          from.site,
                          from.routine,
                          clew_history_quark(history, CLEW_FIELD_COMM, event),
                          pid,
                          from.location};
        if (keys[CLEW_BY_CALL])
            charge(ledger, keys, (guint32)clew_history_code(history, CLEW_FIELD_THREAD, event),
                   entry, cost);
        ledger->rank->run_time = MAX(ledger->rank->run_time, entry + cost.time);
        cost = (ClewCost){1};
    }
}

typedef struct {
    ClewProfile *profile;
    ClewWaits *waits; /* NULL in a trace without calls */
} Work;

static void measure_rank(gpointer data, guint worker G_GNUC_UNUSED, guint pid) {
    const Work *work = data;
    ClewRankProfile *rank = &work->profile->ranks[pid];
    rank->cells = g_ptr_array_new_with_free_func(g_free);
    Ledger ledger = {rank, g_hash_table_new(clew_profile_hash_keys, clew_profile_equal_keys),
                     .threads = g_hash_table_new_full(NULL, NULL, NULL, close_thread)};
    if (work->waits) {
        g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(ClewWait));
        clew_waits_list(work->waits, pid, waits);
        charge_calls(&ledger, work->profile->history, waits, pid);
    } else {
        charge_events(&ledger, work->profile->history, pid);
    }
    g_hash_table_unref(ledger.threads);
    g_hash_table_unref(ledger.cells);
}

static gboolean sum_setup(gpointer data, guint worker G_GNUC_UNUSED, guint pid,
                          GError **error G_GNUC_UNUSED) {
    ClewRankProfile *rank = &((const Work *)data)->profile->ranks[pid];
    for (guint i = 0; i < rank->cells->len; i++) {
        const ClewProfileCell *cell = rank->cells->pdata[i];
        const ClewFunction *function = clew_function_of_call(cell->keys[CLEW_BY_CALL]);
        if (clew_function_starts_mpi(function) || clew_function_ends_mpi(function))
            rank->setup = MIN(rank->setup + cell->cost.time, rank->mpi_time);
    }
    return TRUE;
}

ClewProfile *clew_profile_new(const ClewHistory *history) {
    gboolean has_calls = history->calls.count > 0;
    gboolean has_times = has_calls || clew_history_column(history, CLEW_FIELD_DURATION)->length;
    ClewProfile *profile = g_new(ClewProfile, 1);
    *profile = (ClewProfile){
        history, g_new0(ClewRankProfile, history->n_procs),
        has_calls || (has_times && clew_history_column(history, CLEW_FIELD_TIME)->length),
        has_times, has_calls || clew_history_column(history, CLEW_FIELD_WAIT)->length};
    g_autoptr(ClewWaits) waits = has_calls ? clew_waits_new(history) : NULL;
    clew_pipeline_run(&(ClewPipeline){history->n_procs, clew_count_workers(CLEW_MOST_WORKERS),
                                      measure_rank, sum_setup, &(Work){profile, waits}},
                      NULL);
    return profile;
}

void clew_profile_free(ClewProfile *profile) {
    for (guint32 pid = 0; pid < profile->history->n_procs; pid++)
        g_ptr_array_unref(profile->ranks[pid].cells);
    g_free(profile->ranks);
    g_free(profile);
}
