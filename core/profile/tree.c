/* A profile as a ready-made tree: ranks, their MPI functions, and the places that call those. */
#include "profile/profile.h"

static void set(ClewStoredTree *tree, guint32 node, const char *name, ClewValue value) {
    clew_stored_set(tree, clew_stored_declare(tree, clew_stored_node(tree, node)->tier, name), node,
                    value);
}

static void set_cost(ClewStoredTree *tree, const ClewProfile *profile, guint32 node,
                     ClewCost cost) {
    set(tree, node, "calls", clew_profile_count(cost.count));
    set(tree, node, "seconds", clew_profile_seconds(profile->has_times, cost.time));
    set(tree, node, "wait", clew_profile_seconds(profile->has_waits, cost.wait));
    set(tree, node, "bytes", clew_profile_count(cost.bytes));
}

static void set_share(ClewStoredTree *tree, const ClewProfile *profile, guint32 node,
                      ClewRankProfile rank) {
    set(tree, node, "share",
        profile->has_run_times && rank.run_time > 0 ? clew_real(rank.mpi_time / rank.run_time)
                                                    : clew_nil());
    set(tree, node, "runtime", clew_profile_seconds(profile->has_run_times, rank.run_time));
}

static void set_key(ClewStoredTree *tree, guint32 node, const ClewProfileCell *cell,
                    ClewProfileKey key) {
    set(tree, node, clew_profile_key_name(key),
        cell->keys[key] ? clew_string(cell->keys[key]) : clew_nil());
}

static const char *call_of(gconstpointer cell) {
    ClewQuark call = ((const ClewProfileCell *)cell)->keys[CLEW_BY_CALL];
    return call ? clew_quark_text(call) : "unknown";
}

static int compare_calls(gconstpointer a, gconstpointer b) {
    return g_strcmp0(call_of(*(const gconstpointer *)a), call_of(*(const gconstpointer *)b));
}

/* Takes the cells from `next` on that are of one function. */
static ClewCost plant_function(ClewStoredTree *tree, const ClewProfile *profile, guint32 proc,
                               const GPtrArray *cells, guint *next) {
    gconstpointer *first = (gconstpointer *)&cells->pdata[*next];
    guint32 function =
        clew_stored_add_node(tree, proc, CLEW_TIER_TIMED, clew_intern(call_of(*first)), CLEW_NONE);
    ClewCost sum = {0};
    for (; *next < cells->len && compare_calls(first, &cells->pdata[*next]) == 0; ++*next) {
        const ClewProfileCell *cell = cells->pdata[*next];
        guint32 node = clew_stored_add_node(tree, function, CLEW_TIER_CALLSITE,
                                            clew_intern("callsite"), CLEW_NONE);
        set_cost(tree, profile, node, cell->cost);
        for (ClewProfileKey key = CLEW_BY_SITE; key <= CLEW_BY_COMM; key++)
            set_key(tree, node, cell, key);
        set_key(tree, node, cell, CLEW_BY_LOCATION);
        clew_cost_add(&sum, cell->cost);
    }
    set_cost(tree, profile, function, sum);
    set_key(tree, function, *first, CLEW_BY_CALL);
    return sum;
}

ClewStoredTree *clew_profile_tree(const ClewProfile *profile) {
    ClewStoredTree *tree = clew_stored_tree_new(CLEW_MPI_PROFILE_TREE);
    ClewCost total = {0};
    ClewRankProfile run = {0};
    for (guint32 pid = 0; pid < profile->history->n_procs; pid++) {
        const ClewRankProfile *rank = &profile->ranks[pid];
        guint32 proc = clew_stored_add_node(tree, 0, CLEW_TIER_RANK, clew_intern("proc"), pid);
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        g_ptr_array_extend(cells, rank->cells, NULL, NULL);
        g_ptr_array_sort(cells, compare_calls);
        ClewCost sum = {0};
        for (guint next = 0; next < cells->len;)
            clew_cost_add(&sum, plant_function(tree, profile, proc, cells, &next));
        set_cost(tree, profile, proc, sum);
        set_share(tree, profile, proc, *rank);
        clew_cost_add(&total, sum);
        run.mpi_time += rank->mpi_time;
        run.run_time += rank->run_time;
    }
    set_cost(tree, profile, 0, total);
    set_share(tree, profile, 0, run);
    return tree;
}
