/* The result of a comparison, for people and for programs. */
#include "infer/diff.h"

#include "base/text.h"

enum { MOST_LINES = 8, SMALLEST_GROUP = 3 };

static void append_place(GString *out, const ClewDeparture *departure, const char *lead) {
    if (!g_str_equal(departure->place, "the run"))
        g_string_append_printf(out, "%s%s", lead, departure->place);
    if (departure->site)
        g_string_append_printf(out, ", at %s", clew_quark_text(departure->site));
}

static gboolean wait_alike(const ClewDeparture *a, const ClewDeparture *b) {
    return a->kind == CLEW_DEPARTURE_BLOCKED && b->kind == a->kind && a->site == b->site &&
           g_str_equal(a->place, b->place);
}

/* Ranks that wait in one place share a line. Marks the departures that it has told of. */
static void append_line(GString *out, const GPtrArray *departures, guint first, gboolean *is_told) {
    const ClewDeparture *departure = departures->pdata[first];
    g_autoptr(GArray) ranks = clew_ids_new();
    gboolean is_one_call = TRUE;
    for (guint i = first; i < departures->len; i++) {
        const ClewDeparture *other = departures->pdata[i];
        if (!wait_alike(departure, other))
            continue;
        clew_ids_add(ranks, other->pid);
        is_one_call &= g_str_equal(departure->expected, other->expected);
    }
    is_told[first] = TRUE;
    if (ranks->len < SMALLEST_GROUP) {
        g_string_append_printf(out, "  %s\n", departure->text);
        return;
    }
    for (guint i = first; i < departures->len; i++)
        is_told[i] |= wait_alike(departure, departures->pdata[i]);
    clew_ids_sort_unique(ranks);
    g_string_append(out, "  Ranks ");
    clew_append_ids_briefly(out, ranks);
    g_string_append(out, " are blocked");
    if (is_one_call && !departure->is_end_due)
        g_string_append_printf(out, " in %s", departure->expected);
    append_place(out, departure, " in ");
    g_string_append(out, ".\n");
}

static void append_list(GString *out, const char *title, const GPtrArray *departures, guint first) {
    g_autoptr(GArray) untold = clew_ids_new();
    g_autofree gboolean *is_told = g_new0(gboolean, departures->len + 1);
    if (departures->len > first)
        g_string_append_printf(out, "\n%s\n", title);
    for (guint i = first, n_lines = 0; i < departures->len; i++) {
        if (!is_told[i] && n_lines++ < MOST_LINES)
            append_line(out, departures, i, is_told);
        if (!is_told[i])
            clew_ids_add(untold, ((ClewDeparture *)departures->pdata[i])->pid);
    }
    if (untold->len == 0)
        return;
    g_string_append_printf(out, "  And %u more, on ", untold->len);
    clew_ids_sort_unique(untold);
    clew_append_ids_briefly(out, untold);
    g_string_append(out, ".\n");
}

static void append_first(GString *out, const ClewDeparture *first) {
    if (first->pid == CLEW_NONE)
        g_string_append(out, "First departure: all ranks");
    else
        g_string_append_printf(out, "First departure: rank %u", first->pid);
    append_place(out, first, ", in ");
    g_string_append_printf(out, "\n  %s", clew_departure_kind_headline(first->kind));
    if (first->n_repeats > 0)
        g_string_append_printf(out, ", here and %u more time%s", first->n_repeats,
                               clew_plural(first->n_repeats));
    g_string_append_printf(out, ".\n  Expected  %s\n  Found     %s\n", first->expected,
                           first->found);
}

char *clew_diff_text(const ClewDiff *diff) {
    GString *out = g_string_new(NULL);
    if (diff->departures->len == 0)
        g_string_append(out, "No departure.\n");
    else
        append_first(out, diff->departures->pdata[0]);
    append_list(out, "Other departures, which do not follow from it:", diff->departures, 1);
    append_list(out, "Consequences:", diff->consequences, 0);
    for (guint i = 0; i < diff->notes->len; i++)
        g_string_append_printf(out, "%s%s\n", i == 0 && diff->departures->len ? "\n" : "",
                               (char *)diff->notes->pdata[i]);
    return g_string_free(out, FALSE);
}

json_object *clew_diff_json(const ClewDiff *diff, const ClewHistory *bad) {
    json_object *object = json_object_new_object();
    json_object *notes = json_object_new_array();
    for (guint i = 0; i < diff->notes->len; i++)
        json_object_array_add(notes, json_object_new_string(diff->notes->pdata[i]));
    json_object_object_add(object, "departures", clew_departures_json(diff->departures, bad));
    json_object_object_add(object, "consequences", clew_departures_json(diff->consequences, bad));
    json_object_object_add(object, "notes", notes);
    return object;
}
