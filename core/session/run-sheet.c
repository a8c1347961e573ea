/* compute, drop, print and assert. */
#include "base/text.h"
#include "history/describe.h"
#include "session/json.h"
#include "session/run.h"
#include "sheet/names.h"
#include "tree/node.h"

enum { MOST_EXPLAINED_FAILURES = 5 };

static gboolean bind_at_anchors(ClewRun *run, ClewAnchors *anchors) {
    return (!run->statement->scope || clew_run_find_anchors(run, anchors)) &&
           clew_bind_expr(&run->scope, run->statement, run->statement->expr, run->error);
}

gboolean clew_run_compute(ClewRun *run) {
    ClewState *draft = run->draft;

    g_auto(ClewAnchors) anchors = {0};
    if (!clew_run_find_anchors(run, &anchors) ||
        !clew_bind_expr(&run->scope, run->statement, run->statement->expr, run->error))
        return FALSE;
    ClewContext context = clew_run_context(run);
    g_autoptr(GPtrArray) hints = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) changed = clew_ids_new();
    ClewSheet *sheet = clew_sheet_compute(&context, run->statement, anchors.tree, anchors.nodes,
                                          hints, changed, run->error);
    if (!sheet)
        return FALSE;
    clew_state_set_sheet(draft, sheet);
    clew_run_claim_name(run);
    clew_run_add_hints(run, hints);
    clew_run_add_json(run, "anchors", json_object_new_int64(anchors.nodes->count));
    return clew_run_update_plots(run, changed, FALSE);
}

gboolean clew_run_drop(ClewRun *run) {
    ClewState *draft = run->draft;
    ClewWord name = run->statement->name;
    if (!clew_sheet_has(draft->sheet, name.text)) {
        g_autofree char *hint = clew_scope_suggest(&run->scope, CLEW_NAMES_ATTRIBUTES, name.text);
        return clew_fail_at(run->error, name.span, CLEW_ERROR_SCRIPT, "no formula computes '%s'%s",
                            clew_word_text(name), hint);
    }
    ClewSheet *sheet = clew_sheet_drop(draft->sheet, name.text, run->error);
    if (!sheet)
        return FALSE;
    clew_state_set_sheet(draft, sheet);
    for (guint i = draft->partitions->len; i-- > 0;)
        if (g_array_index(draft->partitions, ClewPartition, i).statement->expr->name.text ==
            name.text)
            g_array_remove_index(draft->partitions, i);
    g_autoptr(GArray) dropped = clew_ids_new();
    clew_ids_add(dropped, name.text);
    return clew_run_update_plots(run, dropped, TRUE);
}

/* Without `with`, the one anchor is the root of the latest match. */
static gboolean evaluate_at_anchors(ClewRun *run, ClewEval *eval, const ClewAnchors *anchors,
                                    ClewSink sink, gpointer data) {
    const ClewExpr *expr = run->statement->expr;
    if (anchors->nodes)
        return clew_eval_nodes(eval, expr, anchors->tree, anchors->nodes, sink, data, run->error);
    ClewValue root = run->scope.tree ? clew_node(run->scope.tree, 0) : clew_nil();
    return clew_eval_each(eval, expr, &root, 1, sink, data, run->error);
}

typedef struct {
    GString *text;
    json_object *values; /* or NULL */
} Printer;

static gboolean print_value(ClewValue anchor, ClewValue value, gpointer data,
                            GError **error G_GNUC_UNUSED) {
    const Printer *printer = data;
    clew_value_append(printer->text, value);
    g_string_append_c(printer->text, '\n');
    if (printer->values)
        json_object_array_add(printer->values, clew_json_cell(anchor, value));
    return TRUE;
}

gboolean clew_run_print(ClewRun *run) {
    g_auto(ClewAnchors) anchors = {0};
    ClewContext context = clew_run_context(run);
    g_autoptr(ClewEval) eval = clew_eval_new(&context);
    Printer printer = {run->report.text, NULL};
    printer.values = clew_run_add_json_array(run, "values");
    if (!bind_at_anchors(run, &anchors) ||
        !evaluate_at_anchors(run, eval, &anchors, print_value, &printer))
        return FALSE;
    clew_run_add_eval_hints(run, eval);
    return TRUE;
}

static gboolean note_failure(ClewValue anchor, ClewValue value, gpointer failures,
                             GError **error G_GNUC_UNUSED) {
    if (!clew_value_holds(value))
        clew_ids_add(failures, anchor.id);
    return TRUE;
}

static void append_whereabouts(GString *out, const ClewTree *tree, guint32 node) {
    clew_node_append_path(out, tree, node);
    if (clew_tree_is_leaf(tree, node))
        clew_describe_event(g_string_append(out, ", the "), tree->history, tree->subject[node]);
    else if (clew_tree_pid(tree, node) != CLEW_NONE)
        g_string_append_printf(out, ", on rank %u", clew_tree_pid(tree, node));
}

static void explain_failures(ClewRun *run, ClewEval *eval, const GArray *failures) {
    const ClewTree *tree = run->scope.tree;
    GString *out = run->report.text;
    for (guint i = 0; i < MIN(failures->len, MOST_EXPLAINED_FAILURES); i++) {
        guint32 node = clew_ids_get(failures, i);
        g_autoptr(GString) values = g_string_new(NULL);
        clew_eval_explain(eval, run->statement->expr, tree ? clew_node(tree, node) : clew_nil(),
                          values);
        if (tree && run->statement->scope) {
            append_whereabouts(g_string_append(out, "  "), tree, node);
            g_string_append_printf(out, "%s%s\n", values->len ? ": " : "", values->str);
        } else if (values->len) {
            g_string_append_printf(out, "  %s\n", values->str);
        }
    }
    if (failures->len > MOST_EXPLAINED_FAILURES)
        g_string_append_printf(out, "  ... and %u more.\n",
                               failures->len - MOST_EXPLAINED_FAILURES);
}

static void report_anchored_verdict(ClewRun *run, const ClewAnchors *anchors,
                                    const GArray *failures) {
    GString *out = run->report.text;
    const char *each = clew_word_text(run->statement->each);
    clew_run_add_json(run, "anchors", json_object_new_int64(anchors->nodes->count));
    clew_run_add_json(run, "failures", clew_json_nodes(anchors->tree, failures));
    if (failures->len == 0) {
        g_string_append_printf(out, "Assertion holds on %u %s.\n", anchors->nodes->count, each);
        return;
    }
    g_autoptr(GArray) indexes = clew_ids_new();
    for (guint i = 0; i < failures->len; i++)
        clew_ids_add(indexes, clew_id_set_rank(anchors->named, clew_ids_get(failures, i)));
    g_string_append_printf(out, "Assertion failed on %u of %u %s: ", failures->len,
                           anchors->nodes->count, each);
    clew_append_ids(out, indexes);
    g_string_append(out, ".\n");
}

gboolean clew_run_assert(ClewRun *run) {
    g_auto(ClewAnchors) anchors = {0};
    ClewContext context = clew_run_context(run);
    g_autoptr(ClewEval) eval = clew_eval_new(&context);
    g_autoptr(GArray) failures = clew_ids_new();
    if (!bind_at_anchors(run, &anchors) ||
        !evaluate_at_anchors(run, eval, &anchors, note_failure, failures))
        return FALSE;
    run->report.failed = failures->len > 0;
    if (anchors.nodes)
        report_anchored_verdict(run, &anchors, failures);
    else
        g_string_append(run->report.text,
                        failures->len ? "Assertion failed.\n" : "Assertion holds.\n");
    explain_failures(run, eval, failures);
    clew_run_add_eval_hints(run, eval);
    return TRUE;
}
