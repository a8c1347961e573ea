/* Adds up cells: their costs, how the ranks differ in those, and who was waited for. */
#include "profile/profile.h"

void clew_spread_add(ClewSpread *spread, guint32 pid, double value) {
    if (spread->n_ranks++ == 0)
        *spread = (ClewSpread){value, value, pid, 1};
    spread->least = MIN(spread->least, value);
    if (value > spread->most) {
        spread->most = value;
        spread->most_rank = pid;
    }
}

static void close_rank(ClewTotal *total) {
    for (ClewCostKind kind = 0; kind < CLEW_N_COST_KINDS && total->on_pid.count > 0; kind++)
        clew_spread_add(&total->spreads[kind], total->pid, clew_cost_of(total->on_pid, kind));
    total->on_pid = (ClewCost){0};
}

void clew_total_add(ClewTotal *total, const ClewProfileCell *cell) {
    if (total->pid != cell->keys[CLEW_BY_RANK])
        close_rank(total);
    total->pid = cell->keys[CLEW_BY_RANK];
    for (ClewCostKind kind = 0; kind < CLEW_N_COST_KINDS; kind++)
        if (total->cost.count == 0 || cell->peaks[kind].amount > total->peaks[kind].amount)
            total->peaks[kind] = cell->peaks[kind];
    clew_cost_add(&total->on_pid, cell->cost);
    clew_cost_add(&total->cost, cell->cost);
    total->is_found |= cell->is_found;
}

void clew_total_finish(ClewTotal *total, const ClewProfile *profile) {
    close_rank(total);
    for (ClewCostKind kind = 0; kind < CLEW_N_COST_KINDS; kind++)
        if (total->spreads[kind].n_ranks < profile->n_ranks)
            total->spreads[kind].least = 0;
}

const ClewPeak *clew_total_peak(const ClewTotal *total, ClewCostKind kind) {
    return &total->peaks[total->peaks[kind].amount > 0 ? kind : CLEW_COST_TIME];
}

static const ClewDelay *add_delay(GHashTable *by_rank, const ClewDelay *delay) {
    ClewDelay *sum = g_hash_table_lookup(by_rank, GUINT_TO_POINTER(delay->rank));
    if (!sum)
        g_hash_table_insert(by_rank, GUINT_TO_POINTER(delay->rank), sum = g_new0(ClewDelay, 1));
    clew_delay_add(sum, *delay);
    return sum;
}

ClewDelay clew_find_laggard(const GPtrArray *cells) {
    g_autoptr(GHashTable) by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ClewDelay worst = {CLEW_NONE, CLEW_NONE};
    for (guint i = 0; i < cells->len; i++) {
        const GArray *delays = ((const ClewProfileCell *)cells->pdata[i])->delays;
        for (guint j = 0; delays && j < delays->len; j++) {
            const ClewDelay *sum = add_delay(by_rank, &g_array_index(delays, ClewDelay, j));
            worst = sum->wait > worst.wait ? *sum : worst;
        }
    }
    return worst;
}

ClewRankProfile clew_profile_sum(const ClewProfile *profile) {
    ClewRankProfile sum = {profile->cells};
    for (guint32 pid = 0; pid < profile->history->n_procs; pid++) {
        sum.run_time += profile->ranks[pid].run_time;
        sum.mpi_time += profile->ranks[pid].mpi_time;
        sum.setup += profile->ranks[pid].setup;
    }
    return sum;
}
