/* Finds what each call in a part of the run cost. */
#include "profile/profile.h"

#include "base/parallel.h"
#include "history/dropped.h"
#include "history/locations.h"
#include "profile/ledger.h"
#include "profile/lifetime.h"
#include "profile/timing.h"

typedef struct {
    ClewProfile *profile;
    const ClewProfileScope *scope;
    ClewWaits *waits;         /* of a trace with calls */
    ClewEvent *last_arrivals; /* of one without */
} Work;

/* What a scope leaves of one rank. Times are nanoseconds since the rank's first call. */
typedef struct {
    guint32 first; /* of its calls or events */
    guint32 end;
    double start;
    double stop;
    double seen_from; /* of the calls that it has let through */
    double seen_until;
} Window;

static ClewEvent find_logical(const ClewHistory *history, guint32 pid, double time) {
    ClewEvent low = history->first[pid];
    for (ClewEvent high = history->first[pid + 1]; low < high;) {
        ClewEvent middle = low + (high - low) / 2;
        if (history->logical[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* From the call of the first event to that of the last. Pending calls stand after all events. */
static void narrow_logically(Window *window, const Work *work, guint32 pid) {
    const ClewHistory *history = work->profile->history;
    const ClewEvent *own = &history->first[pid];
    ClewEvent first = find_logical(history, pid, work->scope->start);
    ClewEvent end = find_logical(history, pid, floor(work->scope->end) + 1);
    window->first = work->waits ? CLEW_NONE : first;
    window->end = work->waits ? 0 : end;
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
    double after = own[0] == own[1] ? 0 : history->logical[own[1] - 1] + 1.0;
    if (after < work->scope->start || after > work->scope->end)
        n_pending = 0;
    for (guint32 i = 0; work->waits && first + i < end + n_pending; i++) {
        ClewEvent row = first + i < end ? first + i : pending[first + i - end];
        ClewCall call = clew_history_call_of(history, row);
        window->first = MIN(window->first, call);
        window->end = call == CLEW_NONE ? window->end : MAX(window->end, call + 1);
    }
}

static Window open_window(const Work *work, guint32 pid, double origin) {
    const ClewProfileScope *scope = work->scope;
    Window window = {0, CLEW_NONE, -INFINITY, INFINITY, INFINITY, -INFINITY};
    if (scope->is_logical) {
        narrow_logically(&window, work, pid);
    } else {
        window.start = round(scope->start * 1e9 - origin);
        window.stop = round(scope->end * 1e9 - origin);
    }
    return window;
}

/* Returns whether any of the call is left. Its wait lies at its start. */
static inline gboolean clip(Window *window, ClewCharge *charge) {
    double end = charge->entry + charge->cost.time;
    if (charge->call < window->first || charge->call >= window->end ||
        charge->entry > window->stop || (charge->entry < window->start && end <= window->start))
        return FALSE;
    if (charge->entry < window->start || end > window->stop) {
        double waited_until = MIN(charge->entry + charge->cost.wait, window->stop);
        charge->entry = MAX(charge->entry, window->start);
        charge->cost.time = MIN(end, window->stop) - charge->entry;
        charge->cost.wait = MAX(waited_until - charge->entry, 0);
    }
    window->seen_from = MIN(window->seen_from, charge->entry);
    window->seen_until = MAX(window->seen_until, end);
    return TRUE;
}

static double clip_run(const Work *work, const Window *window, double length) {
    if (work->scope->is_logical)
        return MAX(window->seen_until - window->seen_from, 0);
    return MAX(MIN(length, window->stop) - MAX(window->start, 0), 0);
}

/* What the operations say of each of a rank's calls. */
typedef struct {
    ClewCall first;
    guint64 *bytes;
    ClewQuark *comms;
    gboolean is_followed;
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
        /* Of a run that is read in parts, they count in the first that has the event. */
        if (G_LIKELY(!history->dropped) ||
            (row < history->n_events ? !clew_history_has_seen(history, row)
                                     : !operands.is_followed))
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

/* Of a run that is read in parts, a call counts in the first in which it has come to something. */
static inline gboolean is_in_part(const Work *work, guint32 pid, ClewCall call, ClewCall settled) {
    const ClewHistory *history = work->profile->history;
    return call < settled &&
           (!work->scope->is_followed ||
            clew_call_code(&history->calls, CLEW_CALLS_DURATION, call) != CLEW_NIL_CODE) &&
           (G_LIKELY(!history->dropped) || !clew_history_has_seen_call(history, pid, call));
}

/* What came before a slice is no part of it. Totals cannot be cut, so a scope has all or none. */
static gboolean takes_in(const ClewProfileScope *scope, const ClewHistory *history,
                         const ClewAbridgement *dropped) {
    if (dropped->is_seen ||
        (dropped->first == history->calls.first[dropped->pid] && !scope->is_from_start))
        return FALSE;
    return scope->is_logical ? scope->start <= 0 && isinf(scope->end)
                             : scope->start * 1e9 <= (double)MAX(dropped->from, 0) &&
                                   scope->end * 1e9 >= (double)dropped->to;
}

static void leave_out_before_slice(Window *window, const Work *work, guint32 pid, gint64 origin) {
    const ClewHistory *history = work->profile->history;
    const ClewAbridgement *first = clew_history_abridgements_of(history, pid, &(guint){0});
    if (first && first->first == history->calls.first[pid] && !first->is_seen &&
        !work->scope->is_from_start)
        window->start = MAX(window->start, (double)(first->to - origin + 1));
}

static void charge_dropped(ClewLedger *ledger, const Work *work, guint32 pid) {
    const ClewHistory *history = work->profile->history;
    guint n_abridgements, n_totals;
    const ClewAbridgement *abridgements =
        clew_history_abridgements_of(history, pid, &n_abridgements);
    const ClewDroppedTotals *totals = clew_history_dropped_totals_of(history, pid, &n_totals);
    for (const ClewDroppedTotals *own = totals; own && own < totals + n_totals; own++) {
        const ClewCallSite *from = clew_dropped_site(history, own->site);
        guint32 keys[] = {from->call,
                          from->site,
                          from->routine,
                          own->comm,
                          pid,
                          from->location,
                          work->scope->is_detailed || work->scope->has_paths ? own->site : 0};
        if (own->abridgement < n_abridgements &&
            takes_in(work->scope, history, &abridgements[own->abridgement]))
            clew_ledger_add(ledger, keys, (ClewCost){own->calls, own->bytes, (double)own->time});
    }
    for (guint i = 0; i < n_abridgements; i++)
        if (takes_in(work->scope, history, &abridgements[i]))
            work->profile->ranks[pid].mpi_time += (double)abridgements[i].busy;
}

static double charge_calls(ClewLedger *ledger, const Work *work, guint32 pid) {
    const ClewHistory *history = work->profile->history;
    const ClewCalls *calls = &history->calls;
    ClewCall first = calls->first[pid];
    ClewCall end = clew_end_of_traced_calls(history, pid);
    if (first == end)
        return 0;
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(ClewWait));
    g_autofree guint64 *bytes = g_new0(guint64, calls->first[pid + 1] - first);
    g_autofree ClewQuark *comms = g_new0(ClewQuark, calls->first[pid + 1] - first);
    clew_waits_list(work->waits, pid, waits);
    note_rank_operations(history, (Operands){first, bytes, comms, work->scope->is_followed}, pid);
    gint64 origin = clew_call_code(calls, CLEW_CALLS_ENTRY, first);
    gint64 seen = find_last_seen(history, pid, end);
    Window window = open_window(work, pid, (double)origin);
    leave_out_before_slice(&window, work, pid, origin);
    ClewCall settled = work->scope->is_followed ? clew_calls_end_of_settled(calls, pid) : end;
    guint n_waits = 0;
    for (ClewCall call = first; call < end; call++) {
        guint32 site = (guint32)clew_call_code(calls, CLEW_CALLS_SITE, call);
        const ClewCallSite *from = &g_array_index(calls->sites, ClewCallSite, site);
        ClewCharge charge = {{from->call, from->site, from->routine, comms[call - first], pid,
                              from->location,
                              work->scope->is_detailed || work->scope->has_paths ? site : 0},
                             call,
                             clew_call_thread(calls, call),
                             CLEW_NONE,
                             (double)(clew_call_code(calls, CLEW_CALLS_ENTRY, call) - origin),
                             {(guint64)MAX(clew_call_code(calls, CLEW_CALLS_MISSES, call), 1),
                              bytes[call - first], (double)duration_of(calls, pid, call, seen)}};
        if (n_waits < waits->len && g_array_index(waits, ClewWait, n_waits).call == call) {
            const ClewWait *wait = &g_array_index(waits, ClewWait, n_waits++);
            charge.cost.wait = (double)wait->nanoseconds;
            charge.latecomer = wait->latecomer;
            charge.keys[CLEW_BY_COMM] = clew_history_quark(history, CLEW_FIELD_COMM, wait->row);
        }
        gboolean is_own = is_in_part(work, pid, call, settled);
        if ((!is_own && charge.cost.bytes == 0) || !clip(&window, &charge))
            continue;
        if (is_own)
            clew_ledger_charge(ledger, &charge);
        else
            clew_ledger_add(ledger, charge.keys, (ClewCost){.bytes = charge.cost.bytes});
    }
    charge_dropped(ledger, work, pid);
    return clip_run(work, &window, (double)(seen - origin));
}

static double nanoseconds_of(const ClewHistory *history, ClewField field, ClewEvent event) {
    return MAX(round(clew_history_seconds(history, field, event) * 1e9), 0);
}

/* 0 for a mark that is no MPI call. */
static ClewQuark call_of(const ClewHistory *history, ClewEvent event) {
    ClewQuark call = clew_history_quark(history, CLEW_FIELD_CALL, event);
    ClewType type = clew_history_type(history, event);
    if (call || clew_type_is_mark(type))
        return call;
    ClewQuark op = clew_history_quark(history, CLEW_FIELD_OP, event);
    return op ? op : clew_type_name(type);
}

gboolean clew_profile_keys_of(const ClewHistory *history, guint32 call, guint32 *keys) {
    gboolean is_event = history->calls.count == 0;
    if (call >= (is_event ? history->n_events : history->calls.count))
        return FALSE;
    ClewEvent row = is_event ? call : clew_history_row_of_call(history, call);
    ClewCallSite from =
        is_event ? clew_history_call_site(history, row) : *clew_call_site(&history->calls, call);
    keys[CLEW_BY_CALL] = is_event ? call_of(history, row) : from.call;
    keys[CLEW_BY_SITE] = from.site;
    keys[CLEW_BY_ROUTINE] = from.routine;
    keys[CLEW_BY_COMM] = row == CLEW_NONE ? 0 : clew_history_quark(history, CLEW_FIELD_COMM, row);
    keys[CLEW_BY_RANK] =
        is_event ? clew_history_pid(history, row) : clew_history_rank_of_call(history, call);
    keys[CLEW_BY_LOCATION] = from.location;
    keys[CLEW_BY_PATH] =
        is_event ? from.callpath : (guint32)clew_call_code(&history->calls, CLEW_CALLS_SITE, call);
    return !is_event || keys[CLEW_BY_CALL];
}

static double find_origin(const ClewHistory *history, guint32 pid) {
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++)
        if (clew_history_code(history, CLEW_FIELD_TIME, event) != CLEW_NIL_CODE)
            return clew_history_seconds(history, CLEW_FIELD_TIME, event);
    return 0;
}

/* Of the events that one call made, the one that waited longest stands for it. */
static void add_event(ClewCharge *charge, const Work *work, ClewEvent event) {
    const ClewHistory *history = work->profile->history;
    double wait = nanoseconds_of(history, CLEW_FIELD_WAIT, event);
    charge->cost.bytes += bytes_of(history, event);
    charge->cost.time = MAX(charge->cost.time, nanoseconds_of(history, CLEW_FIELD_DURATION, event));
    if (wait > charge->cost.wait && work->last_arrivals)
        charge->latecomer = clew_event_latecomer(history, work->last_arrivals, event);
    if (charge->call == CLEW_NONE || wait > charge->cost.wait)
        charge->call = event;
    charge->cost.wait = MAX(charge->cost.wait, wait);
}

/* An event without a time follows the one before it. */
static double charge_events(ClewLedger *ledger, const Work *work, guint32 pid) {
    const ClewHistory *history = work->profile->history;
    const ClewCharge empty = {.call = CLEW_NONE, .latecomer = CLEW_NONE, .cost = {1}};
    double origin = find_origin(history, pid);
    Window window = open_window(work, pid, origin * 1e9);
    ClewCharge charge = empty;
    double length = 0;
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
        add_event(&charge, work, event);
        if (clew_event_shares_call(history, event))
            continue;
        gboolean is_call = clew_profile_keys_of(history, event, charge.keys);
        charge.keys[CLEW_BY_PATH] = work->scope->is_detailed ? charge.keys[CLEW_BY_PATH] : 0;
        charge.thread = (guint32)clew_history_code(history, CLEW_FIELD_THREAD, event);
        charge.entry = length;
        if (clew_history_code(history, CLEW_FIELD_TIME, event) != CLEW_NIL_CODE)
            charge.entry =
                round((clew_history_seconds(history, CLEW_FIELD_TIME, event) - origin) * 1e9);
        length = MAX(length, charge.entry + charge.cost.time);
        if (clip(&window, &charge) && is_call)
            clew_ledger_charge(ledger, &charge);
        charge = empty;
    }
    return clip_run(work, &window, length);
}

static void free_cell(gpointer cell) {
    g_clear_pointer(&((ClewProfileCell *)cell)->delays, g_array_unref);
    g_free(cell);
}

static void charge_earlier(ClewLedger *ledger, const Work *work, guint32 pid) {
    const ClewEarlierCost *all = (const ClewEarlierCost *)work->scope->earlier->data;
    guint low = 0;
    for (guint high = work->scope->earlier->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (all[middle].keys[CLEW_BY_RANK] < pid)
            low = middle + 1;
        else
            high = middle;
    }
    for (guint i = low; i < work->scope->earlier->len && all[i].keys[CLEW_BY_RANK] == pid; i++)
        if (all[i].keys[CLEW_BY_CALL])
            clew_ledger_add(ledger, all[i].keys, all[i].cost);
        else
            work->profile->ranks[pid].mpi_time += all[i].cost.time;
}

static void measure_rank(gpointer data, guint worker G_GNUC_UNUSED, guint pid) {
    const Work *work = data;
    ClewRankProfile *rank = &work->profile->ranks[pid];
    rank->cells = g_ptr_array_new_with_free_func(free_cell);
    if (pid < work->scope->first_rank || pid >= work->scope->end_rank)
        return;
    g_autoptr(ClewLedger) ledger = clew_ledger_new(work->profile->history, work->scope, rank);
    if (work->scope->earlier)
        charge_earlier(ledger, work, pid);
    rank->run_time =
        work->waits ? charge_calls(ledger, work, pid) : charge_events(ledger, work, pid);
}

gboolean clew_profile_is_setup(const guint32 *keys) {
    const ClewFunction *function = clew_function_of_call(keys[CLEW_BY_CALL]);
    return clew_function_starts_mpi(function) || clew_function_ends_mpi(function);
}

static gboolean add_rank(gpointer data, guint worker G_GNUC_UNUSED, guint pid,
                         GError **error G_GNUC_UNUSED) {
    ClewProfile *profile = ((const Work *)data)->profile;
    ClewRankProfile *rank = &profile->ranks[pid];
    g_ptr_array_extend(profile->cells, rank->cells, NULL, NULL);
    for (guint i = 0; i < rank->cells->len; i++) {
        const ClewProfileCell *cell = rank->cells->pdata[i];
        if (clew_profile_is_setup(cell->keys))
            rank->setup = MIN(rank->setup + cell->cost.time, rank->mpi_time);
    }
    return TRUE;
}

ClewProfile *clew_profile_new_within(const ClewHistory *history, ClewProfileScope scope) {
    gboolean has_calls = history->calls.count > 0;
    gboolean has_times = has_calls || clew_history_column(history, CLEW_FIELD_DURATION)->length;
    ClewProfile *profile = g_new(ClewProfile, 1);
    *profile = (ClewProfile){
        clew_history_ref(history),
        g_new0(ClewRankProfile, history->n_procs),
        g_ptr_array_new(),
        scope.end_rank - scope.first_rank,
        has_calls || (has_times && clew_history_column(history, CLEW_FIELD_TIME)->length),
        has_times,
        has_calls || clew_history_column(history, CLEW_FIELD_WAIT)->length};
    g_autoptr(ClewWaits) waits = has_calls ? clew_waits_new(history) : NULL;
    g_autofree ClewEvent *last_arrivals =
        !has_calls && scope.is_detailed ? clew_find_last_arrivals(history) : NULL;
    clew_pipeline_run(&(ClewPipeline){history->n_procs, clew_count_workers(CLEW_MOST_WORKERS),
                                      measure_rank, add_rank,
                                      &(Work){profile, &scope, waits, last_arrivals}},
                      NULL);
    return profile;
}

ClewProfile *clew_profile_new(const ClewHistory *history) {
    return clew_profile_new_within(history, clew_whole_run(history));
}

void clew_profile_free(ClewProfile *profile) {
    for (guint32 pid = 0; pid < profile->history->n_procs; pid++)
        g_ptr_array_unref(profile->ranks[pid].cells);
    g_ptr_array_unref(profile->cells);
    g_free(profile->ranks);
    clew_history_unref((ClewHistory *)profile->history);
    g_free(profile);
}
