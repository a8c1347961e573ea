#include "export/redaction/history.h"

#include "export/redaction/program-name.h"
#include "history/stored-tree.h"

typedef struct {
    ClewRedactor *redactor;
    ClewRedactedHistory *result;
} Work;

ClewValue clew_redact_field(ClewRedactor *redactor, guint field, ClewValue value) {
    if (field >= CLEW_N_FIELDS || value.kind != CLEW_STRING)
        return clew_redact_value(redactor, value);
    return clew_string(clew_redact_name(redactor, value.string));
}

static void change(const Work *work, ClewQuark *quark, ClewQuark redacted) {
    work->result->differs |= *quark != redacted;
    *quark = redacted;
}

static void redact_name(const Work *work, ClewQuark *name) {
    change(work, name, clew_redact_name(work->redactor, *name));
}

static gboolean is_private(ClewRedactor *redactor, guint field, const ClewColumn *column) {
    if (!column->kinds && column->kind != CLEW_STRING)
        return FALSE;
    for (guint32 row = 0; row < column->length; row++) {
        ClewValue value = clew_column_get(column, row);
        if (value.kind == CLEW_STRING &&
            clew_redact_field(redactor, field, value).string != value.string)
            return TRUE;
    }
    return FALSE;
}

static void free_column(gpointer column) {
    clew_column_clear(column);
    g_free(column);
}

static void redact_column(const Work *work, guint field, ClewColumn *column) {
    if (!is_private(work->redactor, field, column))
        return;
    ClewColumn *own = g_new0(ClewColumn, 1);
    for (guint32 row = 0; row < column->length; row++)
        clew_column_set(own, row,
                        clew_redact_field(work->redactor, field, clew_column_get(column, row)));
    g_ptr_array_add(work->result->own_columns, own);
    work->result->differs = TRUE;
    *column = *own;
}

/* Without the original's function to clear the elements. */
static GArray *borrow_elements(GArray *array) {
    return g_array_append_vals(g_array_new(FALSE, FALSE, g_array_get_element_size(array)),
                               array->data, array->len);
}

static void free_tree(gpointer tree) {
    g_array_unref(((ClewStoredTree *)tree)->nodes);
    g_free(tree);
}

static GPtrArray *redact_trees(const Work *work, const GPtrArray *originals) {
    GPtrArray *trees = g_ptr_array_new_with_free_func(free_tree);
    for (guint i = 0; originals && i < originals->len; i++) {
        ClewStoredTree *tree = g_memdup2(originals->pdata[i], sizeof *tree);
        tree->nodes = borrow_elements(tree->nodes);
        for (guint node = 0; node < tree->nodes->len; node++)
            redact_name(work, &g_array_index(tree->nodes, ClewStoredNode, node).name);
        g_ptr_array_add(trees, tree);
    }
    return trees;
}

static GArray *redact_call_sites(const Work *work, GArray *originals) {
    GArray *sites = borrow_elements(originals);
    for (guint i = 0; i < sites->len; i++) {
        ClewCallSite *from = &g_array_index(sites, ClewCallSite, i);
        redact_name(work, &from->call);
        redact_name(work, &from->site);
        redact_name(work, &from->routine);
        redact_name(work, &from->callpath);
        redact_name(work, &from->location);
    }
    return sites;
}

static ClewStacks *redact_stacks(const Work *work, const ClewStacks *originals) {
    ClewStacks *stacks = clew_stacks_new();
    g_array_append_vals(stacks->frames, clew_stack_top(originals, 0) + 1,
                        originals->frames->len - 1);
    for (guint i = 1; i < stacks->frames->len; i++) {
        ClewStackFrame *frame = &g_array_index(stacks->frames, ClewStackFrame, i);
        redact_name(work, &frame->function);
        redact_name(work, &frame->file);
        redact_name(work, &frame->place);
        frame->module = 0;
    }
    return stacks;
}

ClewRedactedHistory clew_redact_history(ClewRedactor *redactor, const ClewHistory *original) {
    ClewRedactedHistory result = {*original, FALSE, g_ptr_array_new_with_free_func(free_column)};
    const Work work = {redactor, &result};
    ClewHistory *history = &result.history;
    history->command = clew_find_program_name(original);
    result.differs = g_strcmp0(history->command, original->command) != 0;
    history->processes = g_memdup2(original->processes, original->n_procs * sizeof(ClewProcess));
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewProcess *process = &history->processes[pid];
        change(&work, &process->host, clew_redact_host(redactor, process->host));
        redact_name(&work, &process->ending);
    }
    history->fields = borrow_elements(original->fields);
    for (guint field = 0; field < history->fields->len; field++)
        redact_column(&work, field, &g_array_index(history->fields, ClewFieldColumn, field).column);
    history->gaps = clew_diagnostics_new();
    for (guint i = 0; i < original->gaps->len; i++) {
        const ClewDiagnostic *gap = original->gaps->pdata[i];
        ClewQuark reason = clew_intern(gap->message);
        redact_name(&work, &reason);
        g_ptr_array_add(history->gaps, clew_diagnostic_new(CLEW_GAP, CLEW_NONE,
                                                           clew_quark_text(reason), gap->count));
    }
    history->comms = borrow_elements(original->comms);
    for (guint i = 0; i < history->comms->len; i++)
        redact_name(&work, &g_array_index(history->comms, ClewComm, i).name);
    history->calls.sites = redact_call_sites(&work, original->calls.sites);
    history->stacks = redact_stacks(&work, original->stacks);
    history->trees = redact_trees(&work, original->trees);
    return result;
}

void clew_redacted_history_clear(ClewRedactedHistory *redacted) {
    ClewHistory *history = &redacted->history;
    g_free(history->command);
    g_free(history->processes);
    g_array_unref(history->fields);
    g_ptr_array_unref(history->gaps);
    g_array_unref(history->comms);
    g_array_unref(history->calls.sites);
    clew_stacks_free(history->stacks);
    g_ptr_array_unref(history->trees);
    g_ptr_array_unref(redacted->own_columns);
}
