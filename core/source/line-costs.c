#include "source/line-costs.h"

#include "base/text.h"
#include "base/units.h"
#include "source/frames.h"

/* Cells with the same number have the same frames. */
static guint32 site_number(const ClewHistory *history, const guint32 *keys) {
    return keys[history->calls.count ? CLEW_BY_PATH : CLEW_BY_SITE];
}

static GArray *frames_of(const ClewHistory *history, const guint32 *keys) {
    ClewCallSite from = {keys[CLEW_BY_CALL], keys[CLEW_BY_SITE], keys[CLEW_BY_ROUTINE]};
    if (history->calls.count)
        from = g_array_index(history->calls.sites, ClewCallSite, keys[CLEW_BY_PATH]);
    return clew_frames_of_call_site(history, &from);
}

GArray *clew_costs_find_worst_site(const ClewCosts *costs) {
    const ClewProfile *profile = costs->profile;
    ClewGrouping by_site = {{CLEW_BY_CALL, CLEW_BY_SITE, CLEW_BY_ROUTINE, CLEW_BY_PATH},
                            4,
                            profile->has_waits ? CLEW_ORDER_WAIT : CLEW_ORDER_TIME};
    g_autoptr(GPtrArray) rows = clew_profile_rows(profile, profile->cells, &by_site);
    for (guint i = 0; i < rows->len; i++) {
        const ClewProfileRow *row = rows->pdata[i];
        g_autoptr(GArray) frames = frames_of(profile->history, row->keys);
        if (clew_frames_step(frames, CLEW_NONE, 1) != CLEW_NONE)
            return g_steal_pointer(&frames);
    }
    return NULL;
}

typedef struct {
    ClewSourceFinder *finder;
    ClewQuark name;
    const char *origin;
} File;

/* A recursion is at one line many times, but its call counts once. */
static GArray *list_lines(const File *file, const GArray *frames) {
    GArray *lines = clew_ids_new();
    for (guint i = 0; i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        if (frame->file != file->name || clew_ids_contain(lines, frame->line))
            continue;
        g_autofree char *origin = clew_source_finder_origin(file->finder, frame);
        if (g_strcmp0(origin, file->origin) == 0)
            clew_ids_add(lines, frame->line);
    }
    return lines;
}

static void charge(ClewLineCosts *costs, const GArray *lines, const ClewProfileCell *cell) {
    for (guint i = 0; i < lines->len; i++) {
        gpointer line = GUINT_TO_POINTER(clew_ids_get(lines, i));
        ClewTotal *total = g_hash_table_lookup(costs->totals, line);
        if (!total)
            g_hash_table_insert(costs->totals, line, total = g_new0(ClewTotal, 1));
        clew_total_add(total, cell);
    }
}

ClewLineCosts *clew_line_costs_new(const ClewCosts *sites, ClewSourceFinder *finder,
                                   const ClewStackFrame *frame) {
    const ClewProfile *profile = sites->profile;
    ClewLineCosts *costs = g_new(ClewLineCosts, 1);
    *costs = (ClewLineCosts){clew_costs_ref(sites), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             profile->has_waits ? CLEW_COST_WAIT : CLEW_COST_TIME};
    g_autofree char *origin = clew_source_finder_origin(finder, frame);
    g_autoptr(GHashTable) lines_by_site =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < profile->cells->len; i++) {
        const ClewProfileCell *cell = profile->cells->pdata[i];
        gpointer site = GUINT_TO_POINTER(site_number(sites->history, cell->keys));
        GArray *lines = g_hash_table_lookup(lines_by_site, site);
        if (!lines) {
            g_autoptr(GArray) frames = frames_of(sites->history, cell->keys);
            lines = list_lines(&(File){finder, frame->file, origin}, frames);
            g_hash_table_insert(lines_by_site, site, lines);
        }
        charge(costs, lines, cell);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, costs->totals);
    for (ClewTotal *total; g_hash_table_iter_next(&each, NULL, (gpointer *)&total);) {
        clew_total_finish(total, profile);
        costs->most = MAX(costs->most, clew_cost_of(total->cost, costs->kind));
    }
    return costs;
}

void clew_line_costs_free(ClewLineCosts *costs) {
    g_hash_table_unref(costs->totals);
    clew_costs_unref(costs->sites);
    g_free(costs);
}

static void append_time(GString *text, const char *before, double nanoseconds, const char *after) {
    g_autofree char *time = clew_nanoseconds_text(nanoseconds);
    g_string_append_printf(text, "%s%s%s", before, time, after);
}

char *clew_line_costs_describe(const ClewLineCosts *costs, const ClewTotal *total) {
    const ClewSpread *spread = &total->spreads[costs->kind];
    g_autofree char *count = clew_quantity_text((double)total->cost.count, CLEW_UNIT_NONE);
    GString *text = g_string_new(count);
    g_string_append_printf(text, " MPI call%s from this line on ", clew_plural(total->cost.count));
    clew_append_count(text, spread->n_ranks, "rank");
    if (costs->sites->profile->has_times)
        append_time(text, "\n", total->cost.time, " in MPI");
    if (costs->kind == CLEW_COST_WAIT)
        append_time(text, "\n", total->cost.wait, " waiting for other ranks");
    if (spread->n_ranks > 1 && spread->most > 0) {
        append_time(text, ", of that ", spread->most, "");
        g_string_append_printf(text, " on rank %u", spread->most_rank);
    }
    g_autofree char *peak = clew_costs_describe_peak(costs->sites, total, costs->kind);
    g_string_append_printf(text, "\n%s\nA click selects that call.", peak);
    return g_string_free(text, FALSE);
}
