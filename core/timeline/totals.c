#include "timeline/totals.h"

#include "base/text.h"
#include "base/units.h"
#include "history/one-sided/direction.h"
#include "profile/profile.h"

/* They are the profile's, so that the two agree. */
static void add_costs(ClewRangeTotals *totals, const ClewHistory *history,
                      const ClewTimeRange *range) {
    ClewProfileScope scope = {range->first_rank, range->end_rank, range->start, range->end,
                              !range->in_seconds};
    g_autoptr(ClewProfile) profile = clew_profile_new_within(history, scope);
    ClewCost sum = {0};
    for (guint i = 0; i < profile->cells->len; i++)
        clew_cost_add(&sum, ((const ClewProfileCell *)profile->cells->pdata[i])->cost);
    totals->n_calls = sum.count;
    totals->mpi_seconds = profile->has_times ? sum.time / 1e9 : NAN;
    totals->wait_seconds = profile->has_waits ? sum.wait / 1e9 : NAN;
}

ClewRangeTotals clew_range_totals(const ClewHistory *history, const ClewTimeRange *range) {
    g_autoptr(GArray) events = clew_time_range_events(range, history);
    ClewRangeTotals totals = {events->len};
    for (guint i = 0; i < events->len; i++) {
        ClewEvent event = clew_ids_get(events, i);
        gint64 bytes = clew_history_integer(history, CLEW_FIELD_BYTES, event);
        totals.n_messages +=
            clew_history_sends(history, event) || clew_history_is_remote_access(history, event);
        if (bytes > 0 && clew_history_type(history, event) != CLEW_READ &&
            clew_history_type(history, event) != CLEW_FILE)
            totals.bytes += (double)bytes;
    }
    add_costs(&totals, history, range);
    return totals;
}

static void append_quantity(GString *out, double value, ClewUnit unit, const char *words) {
    g_autofree char *text = clew_quantity_text(value, unit);
    g_string_append_printf(out, "%s %s", text, words);
}

static void append_count(GString *out, guint64 count, const char *noun) {
    append_quantity(out, (double)count, CLEW_UNIT_NONE, noun);
    g_string_append(out, clew_plural(count));
}

char *clew_range_extent_text(const ClewTimeRange *range, const ClewRangeTotals *totals) {
    GString *text = g_string_new(NULL);
    if (range->in_seconds)
        append_quantity(text, range->end - range->start, CLEW_UNIT_SECONDS, "on ");
    else
        append_count(text, (guint64)(floor(range->end) - ceil(range->start) + 1), "tick");
    g_string_append(text, range->in_seconds ? "" : " on ");
    if (range->first_rank + 1 == range->end_rank)
        g_string_append_printf(text, "rank %u", range->first_rank);
    else
        g_string_append_printf(text, "ranks %u–%u", range->first_rank, range->end_rank - 1);
    if (totals) {
        append_count(g_string_append(text, ": "), totals->n_calls, "call");
        append_count(g_string_append(text, ", "), totals->n_messages, "message");
    }
    return g_string_free(text, FALSE);
}

char *clew_range_totals_text(const ClewRangeTotals *totals) {
    GString *text = g_string_new(NULL);
    append_quantity(text, totals->bytes, CLEW_UNIT_BYTES, "sent");
    if (!isnan(totals->mpi_seconds))
        append_quantity(g_string_append(text, ", "), totals->mpi_seconds, CLEW_UNIT_SECONDS,
                        "in MPI");
    if (!isnan(totals->wait_seconds))
        append_quantity(g_string_append(text, ", "), totals->wait_seconds, CLEW_UNIT_SECONDS,
                        "waiting");
    return g_string_free(text, FALSE);
}

/* To the nanosecond, on the outer side. */
static void append_time(GString *out, double time, double (*outwards)(double)) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out,
                    g_ascii_formatd(digits, sizeof digits, "%.9f", outwards(time * 1e9) / 1e9));
    while (g_str_has_suffix(out->str, "0") && !g_str_has_suffix(out->str, ".0"))
        g_string_truncate(out, out->len - 1);
}

char *clew_range_cursor_statement(const ClewHistory *history, const ClewTimeRange *range) {
    GString *text = g_string_new("cursor ");
    if (range->in_seconds) {
        append_time(g_string_append(text, "seconds "), range->start, floor);
        append_time(g_string_append(text, " to "), range->end, ceil);
    } else {
        g_string_append_printf(text, "ticks %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                               (gint64)ceil(range->start), (gint64)floor(range->end));
    }
    if (range->first_rank + 1 == range->end_rank && history->n_procs > 1)
        g_string_append_printf(text, " on %u", range->first_rank);
    else if (range->end_rank - range->first_rank < history->n_procs)
        g_string_append_printf(text, " on {%u..%u}", range->first_rank, range->end_rank - 1);
    return g_string_free(text, FALSE);
}
