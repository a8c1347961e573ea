#include "profile/ledger.h"

#include <string.h>

/* A cell's latest delays are searched for a rank; past those, it gets another. */
enum { N_RECENT = 251, MOST_DELAYS_SEARCHED = 32 };

/* A call is held open until one begins after its end, since others may lie within it. */
typedef struct {
    ClewProfileCell *cell;
    guint32 call;
    ClewEvent latecomer;
    double entry;
    double end;
    ClewCost cost;
} OpenCall;

typedef struct {
    guint depth;
    guint room;
    OpenCall *open;
} Thread;

struct ClewLedger {
    const ClewHistory *history;
    const ClewProfileScope *scope;
    ClewRankProfile *rank;
    GHashTable *cells;
    ClewProfileCell *recent[N_RECENT]; /* spares nearly every look into the table */
    GHashTable *threads;
    Thread *thread; /* of the latest call */
    guint32 thread_number;
    double charged_until;
};

static inline ClewProfileCell *find_cell(ClewLedger *ledger, const guint32 *keys) {
    guint32 mix = keys[CLEW_BY_CALL] * 31 + keys[CLEW_BY_LOCATION] + keys[CLEW_BY_COMM] * 7 +
                  keys[CLEW_BY_PATH] * 3;
    ClewProfileCell **recent = &ledger->recent[mix % N_RECENT];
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

static void add_delay(ClewProfileCell *cell, ClewDelay delay) {
    if (!cell->delays)
        cell->delays = g_array_new(FALSE, FALSE, sizeof(ClewDelay));
    for (guint back = 1; back <= MIN(cell->delays->len, MOST_DELAYS_SEARCHED); back++) {
        ClewDelay *earlier = &g_array_index(cell->delays, ClewDelay, cell->delays->len - back);
        if (earlier->rank == delay.rank) {
            clew_delay_add(earlier, delay);
            return;
        }
    }
    g_array_append_val(cell->delays, delay);
}

static void add_details(const ClewLedger *ledger, const OpenCall *call) {
    ClewProfileCell *cell = call->cell;
    double wait = call->cost.wait;
    ClewEvent late = wait > 0 ? call->latecomer : CLEW_NONE;
    for (ClewCostKind kind = 0; kind < CLEW_N_COST_KINDS; kind++) {
        double amount = clew_cost_of(call->cost, kind);
        if (cell->cost.count == 0 || amount > cell->peaks[kind].amount)
            cell->peaks[kind] = (ClewPeak){call->call, cell->keys[CLEW_BY_RANK], late, amount};
    }
    if (late != CLEW_NONE)
        add_delay(cell, (ClewDelay){clew_history_pid(ledger->history, late), late, wait, wait});
    if (ledger->scope->found)
        cell->is_found |= clew_id_set_has(ledger->scope->found, call->call);
}

static inline void close_call(const ClewLedger *ledger, Thread *thread) {
    OpenCall *call = &thread->open[--thread->depth];
    call->cost.time = MAX(call->cost.time, 0);
    if (thread->depth > 0 || call->cost.time < call->end - call->entry)
        call->cost.wait = MIN(call->cost.wait, call->cost.time);
    if (ledger->scope->is_detailed)
        add_details(ledger, call);
    clew_cost_add(&call->cell->cost, call->cost);
}

static void close_thread(gpointer number G_GNUC_UNUSED, gpointer data, gpointer ledger) {
    Thread *thread = data;
    while (thread->depth > 0)
        close_call(ledger, thread);
    g_free(thread->open);
}

static inline Thread *find_thread(ClewLedger *ledger, guint32 number) {
    if (ledger->thread && number == ledger->thread_number)
        return ledger->thread;
    ledger->thread_number = number;
    ledger->thread = g_hash_table_lookup(ledger->threads, GUINT_TO_POINTER(number));
    if (!ledger->thread)
        g_hash_table_insert(ledger->threads, GUINT_TO_POINTER(number),
                            ledger->thread = g_new0(Thread, 1));
    return ledger->thread;
}

void clew_ledger_charge(ClewLedger *ledger, const ClewCharge *charge) {
    Thread *thread = find_thread(ledger, charge->thread);
    double entry = charge->entry;
    double end = entry + charge->cost.time;
    while (thread->depth > 0 && (thread->open[thread->depth - 1].end <= entry ||
                                 thread->open[thread->depth - 1].entry > entry))
        close_call(ledger, thread);
    if (thread->depth > 0) {
        OpenCall *outer = &thread->open[thread->depth - 1];
        outer->cost.time -= MIN(end, outer->end) - entry;
    }
    if (thread->depth == thread->room)
        thread->open = g_renew(OpenCall, thread->open, thread->room = 2 * thread->room + 2);
    thread->open[thread->depth++] = (OpenCall){
        find_cell(ledger, charge->keys), charge->call, charge->latecomer, entry, end, charge->cost};
    ledger->rank->mpi_time += MAX(end - MAX(entry, ledger->charged_until), 0);
    ledger->charged_until = MAX(ledger->charged_until, end);
}

void clew_ledger_add(ClewLedger *ledger, const guint32 *keys, ClewCost cost) {
    ClewProfileCell *cell = find_cell(ledger, keys);
    for (ClewCostKind kind = 0; kind < CLEW_N_COST_KINDS && cell->cost.count == 0; kind++)
        cell->peaks[kind] = (ClewPeak){CLEW_NONE, keys[CLEW_BY_RANK], CLEW_NONE, -1};
    clew_cost_add(&cell->cost, cost);
}

ClewLedger *clew_ledger_new(const ClewHistory *history, const ClewProfileScope *scope,
                            ClewRankProfile *rank) {
    ClewLedger ledger = {history, scope, rank,
                         g_hash_table_new(clew_profile_hash_keys, clew_profile_equal_keys),
                         .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&ledger, sizeof ledger);
}

void clew_ledger_free(ClewLedger *ledger) {
    g_hash_table_foreach(ledger->threads, close_thread, ledger);
    g_hash_table_unref(ledger->threads);
    g_hash_table_unref(ledger->cells);
    g_free(ledger);
}
