/* A profile as text and as JSON. docs/profile.md describes every key. */
#include "diagnostics/render.h"
#include "diagnostics/words.h"
#include "formats/bundle/bundle.h"
#include "profile/profile.h"

typedef struct {
    ClewRankProfile sum;
    ClewSpread shares;
} Totals;

static double share_of(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static Totals find_totals(const ClewProfile *profile) {
    Totals totals = {clew_profile_sum(profile)};
    for (guint32 pid = 0; pid < profile->history->n_procs; pid++) {
        const ClewRankProfile *rank = &profile->ranks[pid];
        if (rank->run_time > 0)
            clew_spread_add(&totals.shares, pid, rank->mpi_time / rank->run_time);
    }
    return totals;
}

static double share_without_setup(ClewRankProfile sum) {
    return share_of(sum.mpi_time - sum.setup, sum.run_time - sum.setup);
}

static gboolean lacks_routines(const ClewProfile *profile) {
    for (guint i = 0; i < profile->cells->len; i++)
        if (((ClewProfileCell *)profile->cells->pdata[i])->keys[CLEW_BY_ROUTINE])
            return FALSE;
    return TRUE;
}

GPtrArray *clew_profile_notes(const ClewProfile *profile, const ClewGrouping *grouping) {
    const ClewHistory *history = profile->history;
    GPtrArray *notes = g_ptr_array_new();
    if (history->calls.count == 0 && history->n_events == 0) {
        g_ptr_array_add(notes, "This trace has neither MPI calls nor events.");
        return notes;
    }
    if (history->calls.count == 0)
        g_ptr_array_add(notes, "This trace has only events, so calls that make none are missing.");
    if (!profile->has_times)
        g_ptr_array_add(notes, "It gives no durations, so the time in MPI is unknown.");
    else if (!profile->has_run_times)
        g_ptr_array_add(notes, "It gives no times, so the share of the run in MPI is unknown.");
    if (!profile->has_waits)
        g_ptr_array_add(notes, "It gives no waits.");
    if (profile->is_spread)
        g_ptr_array_add(notes, "Waits in one-sided calls are left out, and those between hosts are "
                               "only as exact as their clocks.");
    gboolean is_live = clew_diagnostics_find(history->gaps, CLEW_GAP_OF_LIVE_RANKS) != NULL;
    if (is_live && clew_diagnostics_find(history->gaps, CLEW_GAP_BEFORE_SLICE))
        g_ptr_array_add(notes, "Of a run this large, waits are known only for the latest calls "
                               "until it has ended.");
    gboolean has_totals = clew_diagnostics_find(history->gaps, CLEW_GAP_IN_THE_MIDDLE) != NULL;
    if (has_totals)
        g_ptr_array_add(notes, "The calls that were dropped at the size limit have no waits, and "
                               "count only where all of them lie in the time asked for.");
    if (history->gaps->len > (has_totals ? 1 : 0))
        g_ptr_array_add(notes,
                        "Calls or waits may be missing: `clew info` lists the trace's gaps.");
    if (clew_grouping_has(grouping, CLEW_BY_ROUTINE) && lacks_routines(profile))
        g_ptr_array_add(notes, "No routines are known: the trace has no stacks.");
    return notes;
}

static ClewValue key_of(const ClewProfileRow *row, ClewProfileKey key) {
    guint32 value = row->keys[key];
    return key == CLEW_BY_RANK ? clew_int(value) : value ? clew_string(value) : clew_nil();
}

static void add_value(json_object *object, const char *key, ClewValue value) {
    json_object_object_add(object, key, clew_json_scalar(value));
}

static json_object *row_json(const ClewProfile *profile, const ClewGrouping *grouping,
                             const ClewProfileRow *row) {
    json_object *object = json_object_new_object();
    ClewCost cost = row->total.cost;
    for (guint i = 0; i < grouping->n_keys; i++)
        add_value(object, clew_profile_key_name(grouping->keys[i]), key_of(row, grouping->keys[i]));
    if (clew_grouping_has(grouping, CLEW_BY_SITE))
        add_value(object, "location", key_of(row, CLEW_BY_LOCATION));
    add_value(object, "count", clew_profile_count(cost.count));
    add_value(object, "seconds", clew_profile_seconds(profile->has_times, cost.time));
    add_value(object, "wait", clew_profile_seconds(profile->has_waits, cost.wait));
    add_value(object, "bytes", clew_profile_count(cost.bytes));
    if (!profile->has_times || clew_grouping_has(grouping, CLEW_BY_RANK))
        return object;
    add_value(object, "least",
              clew_profile_seconds(TRUE, row->total.spreads[CLEW_COST_TIME].least));
    add_value(object, "mean", clew_profile_seconds(TRUE, cost.time / profile->n_ranks));
    add_value(object, "most", clew_profile_seconds(TRUE, row->total.spreads[CLEW_COST_TIME].most));
    add_value(object, "most_rank", clew_int(row->total.spreads[CLEW_COST_TIME].most_rank));
    return object;
}

json_object *clew_profile_json(const ClewProfile *profile, const ClewGrouping *grouping) {
    json_object *object = json_object_new_object();
    ClewRankProfile sum = clew_profile_sum(profile);
    gboolean has_share = profile->has_run_times && sum.run_time > 0;
    clew_json_add_int(object, "ranks", profile->n_ranks);
    add_value(object, "run_seconds", clew_profile_seconds(profile->has_run_times, sum.run_time));
    add_value(object, "mpi_seconds", clew_profile_seconds(profile->has_times, sum.mpi_time));
    add_value(object, "share", has_share ? clew_real(sum.mpi_time / sum.run_time) : clew_nil());
    add_value(object, "share_without_setup",
              has_share ? clew_real(share_without_setup(sum)) : clew_nil());
    json_object *array = json_object_new_array();
    g_autoptr(GPtrArray) notes = clew_profile_notes(profile, grouping);
    for (guint i = 0; i < notes->len; i++)
        json_object_array_add(array, json_object_new_string(notes->pdata[i]));
    json_object_object_add(object, "notes", array);
    g_autoptr(GPtrArray) rows = clew_profile_rows(profile, profile->cells, grouping);
    json_object_object_add(object, "rows", array = json_object_new_array());
    for (guint i = 0; i < rows->len; i++)
        json_object_array_add(array, row_json(profile, grouping, rows->pdata[i]));
    return object;
}

static void append_share(GString *out, const ClewProfile *profile, ClewWords *words) {
    Totals totals = find_totals(profile);
    if (!profile->has_run_times || !(totals.sum.run_time > 0))
        return;
    g_string_append_printf(out, "MPI took %.1f%% of the run: %s of %s, summed over %s.\n",
                           100 * totals.sum.mpi_time / totals.sum.run_time,
                           clew_words_duration(words, totals.sum.mpi_time / 1e9),
                           clew_words_duration(words, totals.sum.run_time / 1e9),
                           clew_words_count(words, profile->n_ranks, "rank"));
    if (totals.shares.n_ranks > 1)
        g_string_append_printf(
            out, "A rank's share is from %.1f%% to %.1f%%, the most on rank %u.\n",
            100 * totals.shares.least, 100 * totals.shares.most, totals.shares.most_rank);
    if (totals.sum.setup > 0)
        g_string_append_printf(out, "Without starting and ending MPI, it took %.1f%%.\n",
                               100 * share_without_setup(totals.sum));
}

static void put(ClewProfileTable *table, const char *heading, const char *text) {
    if (!g_ptr_array_find_with_equal_func(table->headings, heading, g_str_equal, NULL))
        g_ptr_array_add(table->headings, (gpointer)heading);
    g_ptr_array_add(table->cells, (gpointer)text);
}

#define PUT(table, heading, ...)                                                                   \
    put(table, heading, clew_words_format(&(ClewWords){NULL, (table)->texts}, __VA_ARGS__))

static void put_row(ClewProfileTable *table, const ClewProfile *profile,
                    const ClewGrouping *grouping, const ClewProfileRow *row, double total) {
    ClewCost cost = row->total.cost;
    for (const ClewProfileKey *key = grouping->keys; key < grouping->keys + grouping->n_keys;
         key++) {
        guint32 value = row->keys[*key == CLEW_BY_SITE ? CLEW_BY_LOCATION : *key];
        if (*key == CLEW_BY_RANK)
            PUT(table, "rank", "%u", value);
        else
            put(table, clew_profile_key_name(*key), value ? clew_quark_text(value) : "-");
    }
    PUT(table, "count", "%" G_GUINT64_FORMAT, cost.count);
    if (profile->has_times) {
        PUT(table, "seconds", "%.6f", cost.time / 1e9);
        PUT(table, "of MPI", "%.1f%%", 100 * share_of(cost.time, total));
    }
    if (profile->has_waits)
        PUT(table, "wait", "%.6f", cost.wait / 1e9);
    PUT(table, "bytes", "%" G_GUINT64_FORMAT, cost.bytes);
    if (!profile->has_times || clew_grouping_has(grouping, CLEW_BY_RANK))
        return;
    PUT(table, "least", "%.6f", row->total.spreads[CLEW_COST_TIME].least / 1e9);
    PUT(table, "mean", "%.6f", cost.time / profile->n_ranks / 1e9);
    PUT(table, "most", "%.6f", row->total.spreads[CLEW_COST_TIME].most / 1e9);
    PUT(table, "on rank", "%u", row->total.spreads[CLEW_COST_TIME].most_rank);
}

/* The keys stand to the left of their columns, and the numbers to the right. */
static void append_table(GString *out, const ClewProfileTable *table, guint n_keys) {
    guint n_columns = table->headings->len;
    g_autoptr(GPtrArray) cells = g_ptr_array_copy(table->headings, NULL, NULL);
    g_ptr_array_extend(cells, table->cells, NULL, NULL);
    g_autofree glong *widths = g_new0(glong, n_columns);
    for (guint i = 0; i < cells->len; i++)
        widths[i % n_columns] = MAX(widths[i % n_columns], g_utf8_strlen(cells->pdata[i], -1));
    for (guint i = 0; i < cells->len; i++) {
        guint column = i % n_columns;
        const char *text = cells->pdata[i];
        int gap = (int)(widths[column] - g_utf8_strlen(text, -1));
        g_string_append_printf(out, "%*s%s%*s%s", column < n_keys ? 0 : gap, "", text,
                               column < n_keys ? gap : 0, "", column + 1 < n_columns ? "  " : "\n");
    }
}

ClewProfileTable clew_profile_tabulate(const ClewProfile *profile, const ClewGrouping *grouping,
                                       guint most_rows) {
    ClewProfileTable table = {g_string_new(NULL), g_ptr_array_new(), g_ptr_array_new(),
                              g_ptr_array_new_with_free_func(g_free)};
    append_share(table.lead, profile, &(ClewWords){profile->history, table.texts});
    g_autoptr(GPtrArray) notes = clew_profile_notes(profile, grouping);
    for (guint i = 0; i < notes->len; i++)
        g_string_append_printf(table.lead, "%s\n", (const char *)notes->pdata[i]);
    g_autoptr(GPtrArray) rows = clew_profile_rows(profile, profile->cells, grouping);
    double total = 0;
    for (guint i = 0; i < rows->len; i++)
        total += ((const ClewProfileRow *)rows->pdata[i])->total.cost.time;
    for (guint i = 0; i < MIN(rows->len, most_rows); i++)
        put_row(&table, profile, grouping, rows->pdata[i], total);
    table.n_rows = rows->len;
    return table;
}

void clew_profile_table_clear(ClewProfileTable *table) {
    g_string_free(table->lead, TRUE);
    g_ptr_array_unref(table->headings);
    g_ptr_array_unref(table->cells);
    g_ptr_array_unref(table->texts);
}

char *clew_profile_text(const ClewProfile *profile, const ClewGrouping *grouping) {
    g_auto(ClewProfileTable) table = clew_profile_tabulate(profile, grouping, G_MAXUINT);
    GString *out = g_string_new(table.lead->str);
    if (table.n_rows > 0)
        append_table(g_string_append(out, out->len ? "\n" : ""), &table, grouping->n_keys);
    return g_string_free(out, FALSE);
}
