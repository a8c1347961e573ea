/* The result of a comparison, for people and for programs. */
#include "infer/diff.h"

#include "base/text.h"
#include "history/describe.h"

static void append_list(GString *out, const char *title, const GPtrArray *departures, guint from) {
    if (departures->len > from)
        g_string_append_printf(out, "\n%s\n", title);
    clew_diagnostics_append_lines(out, departures, from, "  ");
}

static void append_first(GString *out, const ClewDiagnostic *first) {
    g_string_append(out, first->ranks->len ? "First departure: " : "First departure: all ranks");
    if (first->ranks->len)
        clew_describe_ranks(out, "rank", first->ranks);
    clew_diagnostic_append_place(out, first, ", in ");
    g_string_append_printf(out, "\n  %s", clew_diagnostic_title(first));
    if (first->count > 1)
        clew_append_count(g_string_append(out, ", here and "), first->count - 1, "more time");
    g_string_append_printf(out, ".\n  Expected  %s\n  Found     %s\n",
                           clew_diagnostic_expected(first), first->found);
    if (!first->explanation)
        return;
    g_auto(GStrv) sentences = g_strsplit(first->explanation, "\n", -1);
    for (guint i = 0; sentences[i]; i++)
        g_string_append_printf(out, "  %s\n", sentences[i]);
    clew_diagnostic_append_stack(out, first, "  ");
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
    json_object_object_add(object, "departures", clew_json_diagnostics(diff->departures, bad));
    json_object_object_add(object, "consequences", clew_json_diagnostics(diff->consequences, bad));
    json_object_object_add(object, "notes", notes);
    return object;
}
