/* Findings as a log in OASIS's Static Analysis Results Interchange Format, version 2.1.0. */
#include "base/layout.h"
#include "history/describe.h"
#include "review/places.h"
#include "review/review.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define BASE "SRCROOT"

static json_object *add_object(json_object *parent, const char *key) {
    json_object *object = json_object_new_object();
    if (key)
        json_object_object_add(parent, key, object);
    else
        json_object_array_add(parent, object);
    return object;
}

static json_object *add_array(json_object *parent, const char *key) {
    json_object *array = json_object_new_array();
    json_object_object_add(parent, key, array);
    return array;
}

/* A single brace would begin a placeholder. */
static void add_message(json_object *parent, const char *key, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    clew_json_add_text(add_object(parent, key), "text", g_strchomp(escaped->str));
}

static void add_place(json_object *location, const char *path, guint32 line) {
    json_object *physical = add_object(location, "physicalLocation");
    json_object *artifact = add_object(physical, "artifactLocation");
    g_autofree char *uri = g_path_is_absolute(path) ? g_filename_to_uri(path, NULL, NULL)
                                                    : g_uri_escape_string(path, "/", FALSE);
    clew_json_add_text(artifact, "uri", uri);
    if (!g_path_is_absolute(path))
        clew_json_add_text(artifact, "uriBaseId", BASE);
    if (line > 0)
        clew_json_add_int(add_object(physical, "region"), "startLine", line);
}

static void fill_location(json_object *location, ClewSourceFinder *finder,
                          const ClewStackFrame *frame) {
    g_autofree char *path = frame->file ? clew_path_to_show(finder, frame) : NULL;
    if (path)
        add_place(location, path, frame->line);
    if (frame->function || !path) {
        json_object *logical = add_object(add_array(location, "logicalLocations"), NULL);
        ClewQuark name = frame->function ? frame->function : frame->place;
        clew_json_add_text(logical, "fullyQualifiedName", name ? clew_quark_text(name) : "?");
        clew_json_add_text(logical, "kind", "function");
    }
}

static void add_stack(json_object *stacks, ClewSourceFinder *finder, const ClewRankStack *stack) {
    json_object *object = json_object_new_object();
    g_autoptr(GString) whose = g_string_new("The stack of ");
    g_autoptr(GArray) frames = clew_frames_of_stack(stack);
    clew_describe_ranks(whose, "rank", stack->ranks);
    add_message(object, "message", whose->str);
    json_object *list = add_array(object, "frames");
    for (guint i = 0; i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        json_object *item = add_object(list, NULL);
        g_autofree char *module =
            frame->module ? g_path_get_basename(clew_quark_text(frame->module)) : NULL;
        fill_location(add_object(item, "location"), finder, frame);
        if (module)
            clew_json_add_text(item, "module", module);
    }
    /* Two stacks may differ only in what a log does not show, and the schema allows no twins. */
    gboolean is_new = TRUE;
    for (gsize i = 0; i < json_object_array_length(stacks); i++)
        is_new &= !json_object_equal(json_object_array_get_idx(stacks, i), object);
    if (is_new)
        json_object_array_add(stacks, object);
    else
        json_object_put(object);
}

/* Viewers drop a result without a file, so one without a line points at the trace. */
static void add_locations(json_object *result, ClewSourceFinder *finder, const char *trace,
                          const ClewDiagnostic *finding) {
    g_autoptr(GArray) sites = clew_frames_of_sites(finding);
    json_object *first = add_object(add_array(result, "locations"), NULL);
    json_object *related = sites->len > 1 ? add_array(result, "relatedLocations") : NULL;
    for (guint i = 0; i < sites->len; i++) {
        json_object *location = i == 0 ? first : add_object(related, NULL);
        if (i > 0)
            clew_json_add_int(location, "id", i);
        fill_location(location, finder, &g_array_index(sites, ClewStackFrame, i));
    }
    if (!json_object_object_get(first, "physicalLocation"))
        add_place(first, trace, 0);
}

static gint64 find_rule(json_object *rules, const ClewDiagnostic *finding) {
    gsize n = json_object_array_length(rules);
    for (gsize i = 0; i < n; i++) {
        json_object *id = json_object_object_get(json_object_array_get_idx(rules, i), "id");
        if (g_str_equal(json_object_get_string(id), clew_diagnostic_name(finding)))
            return (gint64)i;
    }
    json_object *rule = add_object(rules, NULL);
    clew_json_add_text(rule, "id", clew_diagnostic_name(finding));
    add_message(rule, "shortDescription", clew_diagnostic_title(finding));
    return (gint64)n;
}

static void add_results(json_object *results, json_object *rules, const ClewReview *review) {
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new_for_path(review->trace);
    for (guint i = 0; i < review->findings->len; i++) {
        const ClewDiagnostic *finding = review->findings->pdata[i];
        json_object *result = add_object(results, NULL);
        g_autofree char *text = g_strjoin("\n", finding->message, finding->explanation, NULL);
        clew_json_add_text(result, "ruleId", clew_diagnostic_name(finding));
        clew_json_add_int(result, "ruleIndex", find_rule(rules, finding));
        clew_json_add_text(result, "level", clew_severity_name(finding->severity));
        add_message(result, "message", text);
        add_locations(result, finder, review->trace, finding);
        json_object *stacks = add_array(result, "stacks");
        for (guint k = 0; k < finding->stacks->len; k++)
            add_stack(stacks, finder, &g_array_index(finding->stacks, ClewRankStack, k));
        json_object_object_add(add_object(result, "properties"), "ranks",
                               clew_json_ids(finding->ranks));
    }
}

static void add_invocation(json_object *run, const ClewReview *review) {
    json_object *invocation = add_object(add_array(run, "invocations"), NULL);
    json_object_object_add(invocation, "executionSuccessful", json_object_new_boolean(TRUE));
    if (!review->suppressions)
        return;
    json_object *notes = add_array(invocation, "toolConfigurationNotifications");
    for (guint i = 0; i < review->suppressions->len; i++) {
        const ClewSuppression *entry = review->suppressions->pdata[i];
        g_autofree char *outcome = clew_suppression_outcome(entry);
        json_object *note = add_object(notes, NULL);
        clew_json_add_text(note, "level", "note");
        add_message(note, "message", outcome);
        add_place(add_object(add_array(note, "locations"), NULL), entry->file, entry->line);
    }
}

json_object *clew_review_as_sarif(const ClewReview *review) {
    json_object *log = json_object_new_object();
    clew_json_add_text(log, "$schema", SCHEMA);
    clew_json_add_text(log, "version", "2.1.0");
    json_object *run = add_object(add_array(log, "runs"), NULL);
    json_object *driver = add_object(add_object(run, "tool"), "driver");
    clew_json_add_text(driver, "name", "Clew");
    clew_json_add_text(driver, "version", CLEW_VERSION);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = g_build_filename(here, "/", NULL);
    g_autofree char *base = g_filename_to_uri(folder, NULL, NULL);
    clew_json_add_text(add_object(add_object(run, "originalUriBaseIds"), BASE), "uri", base);
    add_invocation(run, review);
    json_object *rules = add_array(driver, "rules");
    add_results(add_array(run, "results"), rules, review);
    return log;
}
