#include "diagnostics/render.h"

void clew_json_add_text(json_object *object, const char *key, const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    json_object_object_add(object, key, valid ? json_object_new_string(valid) : NULL);
}

void clew_json_add_int(json_object *object, const char *key, gint64 integer) {
    json_object_object_add(object, key, json_object_new_int64(integer));
}

/* With the fewest digits that read back as the same number. */
static json_object *json_real(double real) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", real);
    if (g_ascii_strtod(digits, NULL) != real)
        g_ascii_dtostr(digits, sizeof digits, real);
    return json_object_new_double_s(real, digits);
}

json_object *clew_json_scalar(ClewValue value) {
    if (value.kind == CLEW_STRING)
        return json_object_new_string(clew_quark_text(value.string));
    if (value.kind == CLEW_INT)
        return json_object_new_int64(value.integer);
    return value.kind == CLEW_REAL ? json_real(value.real) : NULL;
}

json_object *clew_json_ids(const GArray *ids) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < ids->len; i++)
        json_object_array_add(array, json_object_new_int64(clew_ids_get(ids, i)));
    return array;
}

json_object *clew_json_event(const ClewHistory *history, ClewEvent row) {
    static const ClewField fields[] = {CLEW_FIELD_PID, CLEW_FIELD_OP,   CLEW_FIELD_PEER,
                                       CLEW_FIELD_TAG, CLEW_FIELD_CALL, CLEW_FIELD_SITE};
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "type",
                       clew_quark_text(clew_type_name(clew_history_type(history, row))));
    if (row < history->n_events)
        clew_json_add_int(object, "position", row - history->first[clew_history_pid(history, row)]);
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_object_add(object, clew_field_name(fields[i]),
                               clew_json_scalar(clew_history_get(history, fields[i], row)));
    return object;
}

static void add_id(json_object *object, const char *key, guint32 id) {
    json_object_object_add(object, key, id == CLEW_NONE ? NULL : json_object_new_int64(id));
}

static json_object *json_frames(const GArray *frames) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        json_object *object = json_object_new_object();
        clew_json_add_text(object, "function", clew_quark_text(frame->function));
        clew_json_add_text(object, "file", clew_quark_text(frame->file));
        add_id(object, "line", frame->file ? frame->line : CLEW_NONE);
        clew_json_add_text(object, "place", clew_quark_text(frame->place));
        json_object_array_add(array, object);
    }
    return array;
}

static void add_stacks(json_object *object, const ClewDiagnostic *diagnostic) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < diagnostic->stacks->len; i++) {
        const ClewRankStack *stack = &g_array_index(diagnostic->stacks, ClewRankStack, i);
        json_object *item = json_object_new_object();
        json_object_object_add(item, "ranks", clew_json_ids(stack->ranks));
        json_object_object_add(item, "frames", json_frames(stack->frames));
        json_object_array_add(array, item);
    }
    json_object_object_add(object, "stacks", array);
}

static void add_departure(json_object *object, const ClewDiagnostic *departure,
                          const ClewHistory *history) {
    const GArray *iterations = departure->iterations;
    const GArray *events = departure->events;
    add_id(object, "rank", clew_diagnostic_rank(departure));
    add_id(object, "iteration", iterations->len ? clew_ids_get(iterations, 0) : CLEW_NONE);
    json_object_object_add(object, "iterations", clew_json_ids(iterations));
    add_id(object, "overall", departure->overall);
    clew_json_add_text(object, "site", clew_quark_text(clew_diagnostic_site(departure)));
    clew_json_add_int(object, "repeats", (gint64)departure->count - 1);
    json_object_object_add(object, "event",
                           events->len ? clew_json_event(history, clew_ids_get(events, 0)) : NULL);
    clew_json_add_text(object, "expected", clew_diagnostic_expected(departure));
    clew_json_add_text(object, "found", departure->found);
    clew_json_add_text(object, "text", departure->message);
}

static void add_finding(json_object *object, const ClewDiagnostic *finding) {
    json_object *sites = json_object_new_array();
    for (guint i = 0; i < finding->sites->len; i++)
        json_object_array_add(sites,
                              clew_json_scalar(clew_string(clew_ids_get(finding->sites, i))));
    clew_json_add_text(object, "severity", clew_severity_name(finding->severity));
    json_object_object_add(object, "ranks", clew_json_ids(finding->ranks));
    json_object_object_add(object, "sites", sites);
    clew_json_add_text(object, "message", finding->message);
    if (finding->explanation)
        clew_json_add_text(object, "detail", finding->explanation);
    if (finding->iterations->len > 0)
        add_id(object, "iteration", clew_ids_get(finding->iterations, 0));
}

/* Each command has keys of its own, which its page of the manual promises. */
static json_object *json_diagnostic(const ClewDiagnostic *diagnostic, const ClewHistory *history) {
    json_object *object = json_object_new_object();
    if (diagnostic->kind == CLEW_GAP) {
        clew_json_add_text(object, "reason", diagnostic->message);
        json_object_object_add(object, "count", json_object_new_uint64(diagnostic->count));
        return object;
    }
    clew_json_add_text(object, "kind", clew_diagnostic_name(diagnostic));
    if (history && diagnostic->found)
        add_departure(object, diagnostic, history);
    else
        add_finding(object, diagnostic);
    add_stacks(object, diagnostic);
    return object;
}

json_object *clew_json_diagnostics(const GPtrArray *diagnostics, const ClewHistory *history) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < diagnostics->len; i++)
        json_object_array_add(array, json_diagnostic(diagnostics->pdata[i], history));
    return array;
}

json_object *clew_diagnostics_json(const GPtrArray *findings) {
    json_object *object = json_object_new_object();
    json_object_object_add(object, "findings", clew_json_diagnostics(findings, NULL));
    return object;
}
