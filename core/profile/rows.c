/* Sums a profile's cells by some of their keys. */
#include "base/error.h"
#include "base/hash.h"
#include "profile/profile.h"

#include <string.h>

const char *clew_profile_key_name(ClewProfileKey key) {
    static const char *const names[CLEW_N_PROFILE_KEYS] = {"call", "site", "routine",
                                                           "comm", "rank", "location"};
    return names[key];
}

gboolean clew_grouping_parse(const char *text, ClewGrouping *grouping, GError **error) {
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    guint seen = 0;
    *grouping = (ClewGrouping){0};
    for (char **name = names; *name; name++) {
        ClewProfileKey key = 0;
        g_strstrip(*name);
        while (key < CLEW_BY_LOCATION && !g_str_equal(*name, clew_profile_key_name(key)))
            key++;
        if (key == CLEW_BY_LOCATION)
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "unknown key '%s'; the keys are call, site, routine, rank and comm",
                             *name);
        if (!(seen >> key & 1))
            grouping->keys[grouping->n_keys++] = key;
        seen |= 1U << key;
    }
    return seen || clew_fail(error, CLEW_ERROR_INPUT, "name at least one key");
}

guint clew_profile_hash_keys(gconstpointer keys) {
    guint64 hash = 0;
    for (ClewProfileKey key = 0; key < CLEW_N_PROFILE_KEYS; key++)
        hash = clew_hash_mix(hash, ((const guint32 *)keys)[key]);
    return (guint)hash;
}

gboolean clew_profile_equal_keys(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, CLEW_N_PROFILE_KEYS * sizeof(guint32)) == 0;
}

void clew_spread_add(ClewSpread *spread, guint32 pid, double value) {
    if (spread->n_ranks++ == 0)
        *spread = (ClewSpread){value, value, pid, 1};
    spread->least = MIN(spread->least, value);
    if (value > spread->most) {
        spread->most = value;
        spread->most_rank = pid;
    }
}

typedef struct {
    ClewProfileRow row;
    guint32 pid; /* whose cells are being added */
    double time; /* of those so far */
} Group;

static int compare_rows(gconstpointer a, gconstpointer b) {
    const ClewCost *x = &(*(const ClewProfileRow *const *)a)->sum.cost;
    const ClewCost *y = &(*(const ClewProfileRow *const *)b)->sum.cost;
    if (x->time != y->time)
        return CLEW_COMPARE(y->time, x->time);
    return x->wait != y->wait ? CLEW_COMPARE(y->wait, x->wait) : CLEW_COMPARE(y->count, x->count);
}

static void add_cell(GPtrArray *rows, GHashTable *groups, const ClewGrouping *grouping,
                     const ClewProfileCell *cell) {
    Group wanted = {.pid = cell->keys[CLEW_BY_RANK]};
    for (guint i = 0; i < grouping->n_keys; i++)
        wanted.row.sum.keys[grouping->keys[i]] = cell->keys[grouping->keys[i]];
    if (wanted.row.sum.keys[CLEW_BY_SITE])
        wanted.row.sum.keys[CLEW_BY_LOCATION] = cell->keys[CLEW_BY_LOCATION];
    Group *group = g_hash_table_lookup(groups, &wanted);
    if (!group) {
        group = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(groups, group);
        g_ptr_array_add(rows, group);
    }
    if (group->pid != wanted.pid) {
        clew_spread_add(&group->row.spread, group->pid, group->time);
        *group = (Group){group->row, wanted.pid};
    }
    group->time += cell->cost.time;
    clew_cost_add(&group->row.sum.cost, cell->cost);
}

GPtrArray *clew_profile_rows(const ClewProfile *profile, const ClewGrouping *grouping) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) groups =
        g_hash_table_new(clew_profile_hash_keys, clew_profile_equal_keys);
    for (guint32 pid = 0; pid < profile->history->n_procs; pid++)
        for (guint i = 0; i < profile->ranks[pid].cells->len; i++)
            add_cell(rows, groups, grouping, profile->ranks[pid].cells->pdata[i]);
    for (guint i = 0; i < rows->len; i++) {
        Group *group = rows->pdata[i];
        clew_spread_add(&group->row.spread, group->pid, group->time);
        if (group->row.spread.n_ranks < profile->history->n_procs)
            group->row.spread.least = 0;
    }
    g_ptr_array_sort(rows, compare_rows);
    return rows;
}
