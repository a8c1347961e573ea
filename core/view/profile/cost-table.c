#include "view/profile/cost-table.h"

#include "history/locations.h"

#define LEAST_SHARE_SAID 0.001
#define LEAST_BLAME 0.01

enum { MOST_ROWS = 10000 };

static ClewCostTable *new_table(const ClewCosts *costs, const GPtrArray *cells,
                                const ClewGrouping *grouping) {
    ClewCostTable *table = g_atomic_rc_box_new(ClewCostTable);
    GPtrArray *rows = clew_profile_rows(costs->profile, cells, grouping);
    *table = (ClewCostTable){clew_costs_ref(costs), *grouping, rows, MIN(rows->len, MOST_ROWS)};
    return table;
}

ClewCostTable *clew_cost_table_new(const ClewCosts *costs, const ClewGrouping *grouping) {
    ClewCostTable *table = new_table(costs, costs->profile->cells, grouping);
    table->laggards = g_array_new(FALSE, FALSE, sizeof(ClewDelay));
    for (guint i = 0; i < table->rows->len; i++)
        table->all_time += clew_cost_table_row(table, i)->total.cost.time;
    for (guint i = 0; i < table->n_shown; i++) {
        ClewDelay laggard = clew_find_laggard(clew_cost_table_row(table, i)->cells);
        g_array_append_val(table->laggards, laggard);
    }
    return table;
}

ClewCostTable *clew_cost_table_ref(const ClewCostTable *table) {
    return g_atomic_rc_box_acquire((ClewCostTable *)table);
}

static gpointer free_rows(gpointer rows) {
    g_ptr_array_unref(rows);
    return NULL;
}

static void clear_table(gpointer data) {
    ClewCostTable *table = data;
    g_clear_pointer(&table->laggards, g_array_unref);
    clew_discard(table->rows->len, free_rows, table->rows);
    clew_costs_unref(table->costs);
}

void clew_cost_table_unref(ClewCostTable *table) {
    g_atomic_rc_box_release_full(table, clear_table);
}

char *clew_cost_table_describe(const ClewCostTable *table) {
    const ClewProfile *profile = table->costs->profile;
    ClewRankProfile sum = clew_profile_sum(profile);
    GString *out = g_string_new(NULL);
    if (profile->has_run_times && sum.run_time > 0) {
        g_autofree char *share = clew_quantity_text(sum.mpi_time / sum.run_time, CLEW_UNIT_SHARE);
        g_autofree char *part = clew_nanoseconds_text(sum.mpi_time);
        g_autofree char *whole = clew_nanoseconds_text(sum.run_time);
        g_autofree char *ranks = clew_quantity_text(profile->n_ranks, CLEW_UNIT_NONE);
        g_string_printf(out, "MPI took %s of the time: %s of %s", share, part, whole);
        g_string_append_printf(out, profile->n_ranks > 1 ? ", summed over %s ranks." : ".", ranks);
    }
    g_autoptr(GPtrArray) notes = clew_profile_notes(profile, &table->grouping);
    for (guint i = 0; i < notes->len; i++)
        g_string_append_printf(out, "%s%s", out->len ? " " : "", (const char *)notes->pdata[i]);
    if (table->n_shown < table->rows->len)
        g_string_append_printf(out, "%sThese are the first %'u of %'u rows.", out->len ? " " : "",
                               table->n_shown, table->rows->len);
    g_string_replace(out, "`", "", 0);
    return g_string_free(out, FALSE);
}

char *clew_cost_table_write(const ClewCostTable *table, gboolean as_json) {
    if (!as_json)
        return clew_profile_text(table->costs->profile, &table->grouping);
    json_object *object = clew_profile_json(table->costs->profile, &table->grouping);
    char *text = g_strdup(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(object);
    return text;
}

static gboolean has_key(const ClewCostTable *table, ClewProfileKey key) {
    return clew_grouping_has(&table->grouping, key);
}

gboolean clew_cost_table_can_open(const ClewCostTable *table) {
    return !table->is_part && !(has_key(table, CLEW_BY_RANK) && has_key(table, CLEW_BY_SITE));
}

ClewCostTable *clew_cost_table_open(const ClewCostTable *table, guint row) {
    ClewGrouping grouping = has_key(table, CLEW_BY_RANK)
                                ? (ClewGrouping){{CLEW_BY_CALL, CLEW_BY_SITE}, 2}
                                : (ClewGrouping){{CLEW_BY_RANK}, 1};
    grouping.order = table->grouping.order;
    grouping.kind = table->grouping.kind;
    grouping.is_reversed = table->grouping.is_reversed;
    ClewCostTable *part =
        new_table(table->costs, clew_cost_table_row(table, row)->cells, &grouping);
    part->all_time = table->all_time;
    part->is_part = TRUE;
    return part;
}

gboolean clew_cost_table_has_column(const ClewCostTable *table, ClewProfileOrder column) {
    const ClewProfile *profile = table->costs->profile;
    if (column == CLEW_ORDER_MOST)
        return (table->grouping.kind == CLEW_COST_WAIT ? profile->has_waits : profile->has_times) &&
               profile->n_ranks > 1 && !table->is_part && !has_key(table, CLEW_BY_RANK);
    return column == CLEW_ORDER_TIME   ? profile->has_times
           : column == CLEW_ORDER_WAIT ? profile->has_waits
                                       : TRUE;
}

static void append_key(GString *out, const ClewProfileRow *row, ClewProfileKey key) {
    static const char *const blanks[] = {[CLEW_BY_CALL] = "unknown call",
                                         [CLEW_BY_ROUTINE] = "unknown routine",
                                         [CLEW_BY_COMM] = "no communicator"};
    g_string_append(out, out->len ? " · " : "");
    if (key == CLEW_BY_RANK)
        g_string_append_printf(out, "rank %u", row->keys[key]);
    else
        g_string_append(out, row->keys[key] ? clew_quark_text(row->keys[key]) : blanks[key]);
}

static ClewCostText name_row(const ClewCostTable *table, const ClewProfileRow *row) {
    g_autoptr(GString) keys = g_string_new(NULL);
    const char *location = clew_quark_text(row->keys[CLEW_BY_LOCATION]);
    for (guint i = 0; i < table->grouping.n_keys; i++)
        if (table->grouping.keys[i] != CLEW_BY_SITE)
            append_key(keys, row, table->grouping.keys[i]);
    if (keys->len == 0)
        return (ClewCostText){g_strdup(location ? location : "unknown site")};
    return (ClewCostText){g_strdup(keys->str), g_strdup(location)};
}

static ClewCostText describe_time(const ClewCostTable *table, double time) {
    if (!(time > LEAST_SHARE_SAID * table->all_time))
        return (ClewCostText){clew_nanoseconds_text(time)};
    char *share = clew_quantity_text(time / table->all_time, CLEW_UNIT_SHARE);
    return (ClewCostText){clew_nanoseconds_text(time), share,
                          g_strdup_printf("%s of the time in MPI", share)};
}

static ClewCostText describe_wait(const ClewCostTable *table, guint index) {
    const ClewProfileRow *row = clew_cost_table_row(table, index);
    ClewDelay laggard = table->laggards ? g_array_index(table->laggards, ClewDelay, index)
                                        : clew_find_laggard(row->cells);
    ClewCostText text = {clew_nanoseconds_text(row->total.cost.wait)};
    if (!(laggard.wait > LEAST_BLAME * row->total.cost.wait))
        return text;
    g_autofree char *part = clew_nanoseconds_text(laggard.wait);
    text.detail = g_strdup_printf("%.0f%% for rank %u", 100 * laggard.wait / row->total.cost.wait,
                                  laggard.rank);
    text.tip =
        g_strdup_printf("These calls waited %s for late partners, and %s of that for rank %u",
                        text.text, part, laggard.rank);
    return text;
}

static ClewCostText describe_spread(const ClewCostTable *table, const ClewTotal *total) {
    ClewCostKind kind = table->grouping.kind;
    const ClewSpread *spread = &total->spreads[kind];
    if (spread->most <= 0)
        return (ClewCostText){0};
    g_autofree char *least = clew_nanoseconds_text(spread->least);
    g_autofree char *most = clew_nanoseconds_text(spread->most);
    if (g_str_equal(least, most))
        return (ClewCostText){g_steal_pointer(&most), g_strdup("on every rank")};
    g_autofree char *mean =
        clew_nanoseconds_text(clew_cost_of(total->cost, kind) / table->costs->profile->n_ranks);
    return (ClewCostText){
        g_strdup_printf("%s to %s", least, most),
        g_strdup_printf(kind == CLEW_COST_WAIT ? "rank %u waited most" : "most on rank %u",
                        spread->most_rank),
        g_strdup_printf("Of one rank: least %s, mean %s, most %s", least, mean, most)};
}

ClewCostText clew_cost_table_text(const ClewCostTable *table, guint row, ClewProfileOrder column) {
    const ClewTotal *total = &clew_cost_table_row(table, row)->total;
    if (!clew_cost_table_has_column(table, column))
        return (ClewCostText){0};
    switch (column) {
    case CLEW_ORDER_TIME:
        return describe_time(table, total->cost.time);
    case CLEW_ORDER_WAIT:
        return describe_wait(table, row);
    case CLEW_ORDER_COUNT:
        return (ClewCostText){clew_quantity_text((double)total->cost.count, CLEW_UNIT_NONE)};
    case CLEW_ORDER_BYTES:
        return (ClewCostText){clew_quantity_text((double)total->cost.bytes, CLEW_UNIT_BYTES)};
    case CLEW_ORDER_MOST:
        return describe_spread(table, total);
    default:
        return name_row(table, clew_cost_table_row(table, row));
    }
}

void clew_cost_text_clear(ClewCostText *text) {
    g_free(text->text);
    g_free(text->detail);
    g_free(text->tip);
}

static gboolean has_keys(const ClewCostTable *table, const ClewProfileRow *row,
                         const guint32 *keys) {
    for (guint i = 0; i < table->grouping.n_keys; i++)
        if (row->keys[table->grouping.keys[i]] != keys[table->grouping.keys[i]])
            return FALSE;
    return !row->keys[CLEW_BY_SITE] || row->keys[CLEW_BY_LOCATION] == keys[CLEW_BY_LOCATION];
}

guint clew_cost_table_find(const ClewCostTable *table, guint32 call) {
    guint32 keys[CLEW_N_PROFILE_KEYS];
    guint found = CLEW_NONE;
    if (!clew_profile_keys_of(table->costs->history, call, keys))
        return CLEW_NONE;
    for (guint i = 0; i < table->n_shown; i++) {
        const ClewProfileRow *row = clew_cost_table_row(table, i);
        if (clew_total_peak(&row->total, table->grouping.kind)->call == call)
            return i;
        found = found == CLEW_NONE && has_keys(table, row, keys) ? i : found;
    }
    return found;
}
