/* Sums a profile's cells by some of their keys. */
#include "base/containers/hash.h"
#include "base/error.h"
#include "profile/profile.h"

#include <string.h>

const char *clew_profile_key_name(ClewProfileKey key) {
    static const char *const names[CLEW_N_PROFILE_KEYS] = {"call", "site",     "routine", "comm",
                                                           "rank", "location", "path"};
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

const char *clew_profile_order_name(ClewProfileOrder order) {
    static const char *const names[CLEW_N_PROFILE_ORDERS] = {"seconds", "wait", "count",
                                                             "bytes",   "most", "name"};
    return names[order];
}

gboolean clew_grouping_parse_order(const char *name, ClewGrouping *grouping, GError **error) {
    for (ClewProfileOrder order = 0; order < CLEW_N_PROFILE_ORDERS; order++) {
        if (g_strcmp0(name, clew_profile_order_name(order)) == 0) {
            grouping->order = order;
            return TRUE;
        }
    }
    return clew_fail(error, CLEW_ERROR_INPUT,
                     "unknown column '%s'; choose seconds, wait, count, bytes, most or name", name);
}

gboolean clew_grouping_has(const ClewGrouping *grouping, ClewProfileKey key) {
    for (guint i = 0; i < grouping->n_keys; i++)
        if (grouping->keys[i] == key)
            return TRUE;
    return FALSE;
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

static int compare_names(const ClewProfileRow *x, const ClewProfileRow *y,
                         const ClewGrouping *grouping) {
    int order = 0;
    for (guint i = 0; i < grouping->n_keys && order == 0; i++) {
        ClewProfileKey key =
            grouping->keys[i] == CLEW_BY_SITE ? CLEW_BY_LOCATION : grouping->keys[i];
        const char *one = key == CLEW_BY_RANK ? NULL : clew_quark_text(x->keys[key]);
        const char *other = key == CLEW_BY_RANK ? NULL : clew_quark_text(y->keys[key]);
        order = one && other ? strverscmp(one, other) : CLEW_COMPARE(x->keys[key], y->keys[key]);
    }
    return order;
}

static double size_of(const ClewProfileRow *row, const ClewGrouping *grouping) {
    const ClewCost *cost = &row->total.cost;
    const double sizes[CLEW_N_PROFILE_ORDERS] = {cost->time, cost->wait, (double)cost->count,
                                                 (double)cost->bytes,
                                                 row->total.spreads[grouping->kind].most};
    return sizes[grouping->order];
}

static int compare_rows(const ClewProfileRow *one, const ClewProfileRow *other,
                        const ClewGrouping *grouping) {
    const ClewCost *x = &one->total.cost;
    const ClewCost *y = &other->total.cost;
    if (grouping->order == CLEW_ORDER_NAME)
        return compare_names(one, other, grouping);
    if (size_of(one, grouping) != size_of(other, grouping))
        return CLEW_COMPARE(size_of(other, grouping), size_of(one, grouping));
    if (x->time != y->time)
        return CLEW_COMPARE(y->time, x->time);
    return x->wait != y->wait ? CLEW_COMPARE(y->wait, x->wait) : CLEW_COMPARE(y->count, x->count);
}

static int order_rows(gconstpointer a, gconstpointer b, gpointer data) {
    const ClewGrouping *grouping = data;
    int order = compare_rows(*(const gconstpointer *)a, *(const gconstpointer *)b, grouping);
    return grouping->is_reversed ? -order : order;
}

static void add_cell(GPtrArray *rows, GHashTable *groups, const ClewGrouping *grouping,
                     ClewProfileCell *cell) {
    guint32 keys[CLEW_N_PROFILE_KEYS] = {0};
    for (guint i = 0; i < grouping->n_keys; i++)
        keys[grouping->keys[i]] = cell->keys[grouping->keys[i]];
    if (keys[CLEW_BY_SITE])
        keys[CLEW_BY_LOCATION] = cell->keys[CLEW_BY_LOCATION];
    ClewProfileRow *row = g_hash_table_lookup(groups, keys);
    if (!row) {
        row = memcpy(g_new0(ClewProfileRow, 1), keys, sizeof keys);
        row->cells = g_ptr_array_new();
        g_hash_table_add(groups, row);
        g_ptr_array_add(rows, row);
    }
    g_ptr_array_add(row->cells, cell);
    clew_total_add(&row->total, cell);
}

static void free_row(gpointer row) {
    g_ptr_array_unref(((ClewProfileRow *)row)->cells);
    g_free(row);
}

GPtrArray *clew_profile_rows(const ClewProfile *profile, const GPtrArray *cells,
                             const ClewGrouping *grouping) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) groups =
        g_hash_table_new(clew_profile_hash_keys, clew_profile_equal_keys);
    for (guint i = 0; i < cells->len; i++)
        add_cell(rows, groups, grouping, cells->pdata[i]);
    for (guint i = 0; i < rows->len; i++)
        clew_total_finish(&((ClewProfileRow *)rows->pdata[i])->total, profile);
    g_ptr_array_sort_with_data(rows, order_rows, (gpointer)grouping);
    return rows;
}
