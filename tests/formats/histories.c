#include "histories.h"

#include "base/io/files.h"
#include "base/text.h"
#include "check/check.h"
#include "formats/formats.h"
#include "history/order/waits.h"

#include <stdio.h>

ClewHistory *open_history(const char *path) {
    g_autoptr(GError) error = NULL;
    ClewHistory *history = clew_history_open(path, NULL, &error);
    g_assert_no_error(error);
    return history;
}

char *refusal_of(const char *path) {
    g_autoptr(GError) error = NULL;
    g_assert_null(clew_history_open(path, NULL, &error));
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    return g_strdup(error->message);
}

static void dump_ids(GString *out, const char *label, const GArray *ids) {
    g_string_append_printf(out, " %s", label);
    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(out, " %u", clew_ids_get(ids, i));
}

static void dump_fields(GString *out, const ClewHistory *history, ClewEvent row) {
    g_autoptr(GList) texts = NULL;
    for (guint field = 0; field < history->fields->len; field++) {
        ClewValue value = field == CLEW_FIELD_POSTED ? clew_int(clew_history_posted(history, row))
                                                     : clew_history_get(history, field, row);
        const char *name =
            clew_quark_text(g_array_index(history->fields, ClewFieldColumn, field).name);
        char *text = NULL;
        if (value.kind == CLEW_STRING)
            text = g_strdup_printf(" %s='%s'", name, clew_quark_text(value.string));
        else if (value.kind == CLEW_REAL)
            text = g_strdup_printf(" %s=%.17g", name, value.real);
        else if (value.kind == CLEW_INT)
            text = g_strdup_printf(" %s=%" G_GINT64_FORMAT, name, value.integer);
        if (text)
            texts = g_list_insert_sorted(texts, text, (GCompareFunc)strcmp);
    }
    for (GList *item = texts; item; item = item->next) {
        g_string_append(out, item->data);
        g_free(item->data);
    }
}

static void dump_row(GString *out, const ClewHistory *history, ClewEvent row) {
    g_string_append_printf(out, "\n%u: flags %x", row, history->flags[row]);
    dump_fields(out, history, row);
    if (row >= history->n_events)
        return;
    g_autoptr(GArray) partners = clew_ids_new();
    g_autoptr(GArray) neighbours = clew_ids_new();
    guint n;
    const ClewEdge *edges = clew_history_neighbours_to(history, row, &n);
    for (guint i = 0; i < n; i++)
        clew_ids_add(neighbours, edges[i].from);
    edges = clew_history_handovers_to(history, row, &n);
    for (guint i = 0; i < n; i++)
        clew_ids_add(neighbours, edges[i].from);
    clew_ids_sort_unique(neighbours);
    clew_history_add_partners(history, row, partners);
    dump_ids(out, "partners", partners);
    dump_ids(out, "neighbours", neighbours);
    const ClewInstance *instance = clew_history_instance(history, row);
    if (instance)
        g_string_append_printf(out, " flow %d slot %u", instance->flow,
                               history->link[row] - instance->first);
    g_string_append_printf(out, " logical %u", history->logical[row]);
}

char *dump_history(const ClewHistory *history) {
    GString *out = g_string_new(history->command);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        g_string_append_printf(out, "\nprocess %u from %u, host %u, ending %u", pid,
                               history->first[pid], history->processes[pid].host,
                               history->processes[pid].ending);
    for (guint i = 0; i < history->gaps->len; i++) {
        const ClewDiagnostic *gap = history->gaps->pdata[i];
        g_string_append_printf(out, "\ngap %s %" G_GUINT64_FORMAT, gap->message, gap->count);
    }
    for (guint i = 0; i < history->comms->len; i++) {
        ClewComm comm = g_array_index(history->comms, ClewComm, i);
        dump_ids(out, clew_quark_text(comm.name), comm.members);
    }
    dump_ids(out, "pending", history->pending);
    for (ClewEvent row = 0; row < history->n_rows; row++)
        dump_row(out, history, row);
    return g_string_free(out, FALSE);
}

static void assert_same_lines(const char *first, const char *second) {
    g_auto(GStrv) expected = g_strsplit(first, "\n", -1);
    g_auto(GStrv) found = g_strsplit(second, "\n", -1);
    guint i = 0;
    while (expected[i] && g_strcmp0(expected[i], found[i]) == 0)
        i++;
    g_assert_cmpstr(expected[i], ==, found[i]);
}

void assert_same_history(const ClewHistory *one, const ClewHistory *other) {
    g_autofree char *first = dump_history(one);
    g_autofree char *second = dump_history(other);
    assert_same_lines(first, second);
}

static void dump_call_of(GString *out, ClewCall call) {
    g_string_append_printf(out, call == CLEW_NONE ? " -" : " %u", call);
}

char *list_calls(const ClewHistory *history) {
    const ClewCalls *calls = &history->calls;
    GString *out = g_string_new(NULL);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        for (ClewCall call = calls->first[pid]; call < calls->first[pid + 1]; call++) {
            g_string_append_printf(out, "%u %s", pid,
                                   clew_quark_text(clew_call_site(calls, call)->call));
            for (ClewCallColumn i = CLEW_CALLS_THREAD; i <= CLEW_CALLS_DURATION; i++)
                clew_scalar_append(g_string_append_c(out, ' '),
                                   clew_column_get(&calls->columns[i], call));
            g_string_append_c(out, '\n');
        }
    }
    for (ClewEvent row = 0; row < history->n_operations; row++) {
        g_string_append_c(out, CLEW_TYPE_LETTERS[clew_history_type(history, row)]);
        dump_call_of(out, clew_history_start_call(history, row));
        dump_call_of(out, clew_history_call(history, CLEW_DETAIL_END_CALL, row));
        dump_call_of(out, clew_history_call(history, CLEW_DETAIL_PROBE, row));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

static char *describe_calls(const ClewHistory *history) {
    g_autofree char *listed = list_calls(history);
    GString *out = g_string_new(listed);
    g_autoptr(ClewWaits) waits = clew_waits_new(history);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(ClewWait));
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        clew_waits_list(waits, pid, list);
    for (const ClewWait *wait = (ClewWait *)list->data;
         list->len && wait < (ClewWait *)list->data + list->len; wait++)
        g_string_append_printf(out, "%u waits %" G_GINT64_FORMAT "\n", wait->call,
                               wait->nanoseconds);
    for (ClewCall call = 0; call < history->calls.count; call++) {
        const ClewCallSite *from = clew_call_site(&history->calls, call);
        g_string_append_printf(out, "%u at %u %u %u, %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n",
                               call, from->site, from->routine, from->callpath,
                               clew_call_code(&history->calls, CLEW_CALLS_OUTCOME, call),
                               clew_call_code(&history->calls, CLEW_CALLS_MISSES, call));
        for (ClewStack at = from->stack; at; at = clew_stack_caller(history->stacks, at)) {
            const ClewStackFrame *frame = clew_stack_top(history->stacks, at);
            g_string_append_printf(out, "  %u %u %u %u %u\n", frame->function, frame->file,
                                   frame->line, frame->place, frame->owner);
        }
    }
    for (ClewEvent row = history->n_rows; row < history->n_operations; row++)
        dump_row(out, history, row);
    return g_string_free(out, FALSE);
}

void assert_same_calls(const ClewHistory *one, const ClewHistory *other) {
    g_autofree char *first = describe_calls(one);
    g_autofree char *second = describe_calls(other);
    assert_same_lines(first, second);
}

char *findings_of(const ClewHistory *history) {
    g_autoptr(GPtrArray) findings = clew_check(history, NULL, NULL);
    json_object *report = clew_diagnostics_json(findings);
    char *text = g_strdup(json_object_to_json_string(report));
    json_object_put(report);
    return text;
}

static ClewValue attribute_of(const ClewHistory *history, const char *attribute, ClewEvent row) {
    if (g_str_equal(attribute, "type"))
        return clew_string(clew_type_name(clew_history_type(history, row)));
    if (g_str_equal(attribute, "posted"))
        return clew_int(clew_history_posted(history, row));
    if (g_str_equal(attribute, "uncertain"))
        return clew_int((history->flags[row] & CLEW_FLAG_UNCERTAIN) != 0);
    for (guint field = 0; field < history->fields->len; field++)
        if (g_array_index(history->fields, ClewFieldColumn, field).name == clew_intern(attribute))
            return clew_history_get(history, field, row);
    g_assert_not_reached();
}

char *list_field(const ClewHistory *history, const char *attribute) {
    GString *out = g_string_new(NULL);
    for (ClewEvent event = 0; event < history->n_events; event++)
        clew_scalar_append(g_string_append(out, event ? " " : ""),
                           attribute_of(history, attribute, event));
    return g_string_free(out, FALSE);
}

char *list_partners(const ClewHistory *history) {
    GString *out = g_string_new(NULL);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        g_autoptr(GArray) partners = clew_ids_new();
        clew_history_add_partners(history, event, partners);
        g_string_append_printf(out, "%s%s", event ? " " : "", partners->len ? "" : "-");
        for (guint i = 0; i < partners->len; i++)
            g_string_append_printf(out, "%s%u", i ? "," : "", clew_ids_get(partners, i));
    }
    return g_string_free(out, FALSE);
}

guint64 count_gaps(const ClewHistory *history, const char *part_of_reason) {
    guint64 count = 0;
    for (guint i = 0; i < history->gaps->len; i++) {
        const ClewDiagnostic *gap = history->gaps->pdata[i];
        count += strstr(gap->message, part_of_reason) ? gap->count : 0;
    }
    return count;
}

char *print_otf2(const char *anchor) {
    g_auto(TestResult) result = test_spawn(
        (const char *[]){"otf2-print", "--show-all", "--warnings-as-errors", anchor, NULL}, "");
    g_assert_cmpstr(result.err, ==, "");
    g_assert_cmpint(result.status, ==, 0);
    g_assert_null(strstr(result.out, "INVALID"));
    return g_steal_pointer(&result.out);
}

guint count_text(const char *text, const char *part) {
    guint count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

char *list_folder(const char *path) {
    g_autoptr(GPtrArray) names = clew_list_folder(path);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" ", (char **)names->pdata);
}

void assert_secret(const char *path, gboolean is_there) {
    static const char search[] =
        "case $1 in *.clewz) zstd -dc \"$1\" ;;"
        "*.otf2) cat \"$1\" \"${1%.*}\".def \"${1%.*}\"/* ;;"
        "*) cat \"$1\" ;; esac | grep -ao '[[:print:]]*SECRET[[:print:]]*'";
    g_auto(TestResult) found =
        test_spawn((const char *[]){"sh", "-c", search, "sh", path, NULL}, "");
    g_assert_cmpstr(found.err, ==, "");
    if (is_there)
        assert_contains(found.out, "SECRET");
    else
        g_assert_cmpstr(found.out, ==, "");
}
