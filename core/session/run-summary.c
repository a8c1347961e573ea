/* destinations, sources, owners and eventtypes. */
#include "base/text.h"
#include "history/event-class.h"
#include "history/one-sided/direction.h"
#include "session/json.h"
#include "session/run.h"
#include "sheet/names.h"
#include "tree/node.h"

/* Keeps the leaves that answer to the name, or lie under a node that does. */
static void add_named_rows(const ClewHistory *history, ClewValue node, ClewQuark name,
                           GArray *rows) {
    if (node.kind == CLEW_LOOSE_LEAF) {
        ClewEventClass event_class;
        if (clew_event_class_parse(clew_quark_text(name), &event_class) &&
            clew_event_class_has(&event_class, history, node.id))
            clew_ids_add(rows, node.id);
        return;
    }
    const ClewIdSet *named = clew_tree_named(node.tree, name);
    for (guint32 found = clew_id_set_next(named, node.id); found < node.tree->end[node.id];
         found = clew_id_set_next(named, node.tree->end[found]))
        clew_tree_add_events(node.tree, found, rows);
}

static gboolean resolve_filter(ClewRun *run, GArray *names) {
    for (guint i = 0; i < run->statement->n_words; i++) {
        ClewWord word = run->statement->words[i];
        ClewQuark name = clew_scope_resolve_node_name(&run->scope, word.text);
        if (!name) {
            g_autofree char *hint = clew_scope_suggest(&run->scope, CLEW_NAMES_NODES, word.text);
            return clew_fail_at(run->error, word.span, CLEW_ERROR_SCRIPT, "unknown label '%s'%s",
                                clew_word_text(word), hint);
        }
        clew_ids_add(names, name);
    }
    return TRUE;
}

static void drop_repeats(GArray *rows, guint32 limit) {
    g_autofree guint64 *seen = clew_bits_new(limit);
    guint n_kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        ClewEvent row = clew_ids_get(rows, i);
        if (!clew_bits_get(seen, row))
            g_array_index(rows, ClewEvent, n_kept++) = row;
        clew_bits_set(seen, row);
    }
    g_array_set_size(rows, n_kept);
}

static gboolean gather_rows(ClewRun *run, GArray *rows) {
    ClewStatement *statement = run->statement;
    g_autoptr(GArray) names = clew_ids_new();
    ClewValue value;
    if (!clew_run_evaluate(run, statement->expr, &value) || !resolve_filter(run, names))
        return FALSE;
    if (!statement->words)
        clew_ids_add(names, clew_intern("ANY"));
    value = clew_value_flatten(value, &statement->arena);
    for (guint32 i = 0; i < clew_value_count(value); i++) {
        ClewValue node = clew_value_items(&value)[i];
        if (!clew_value_is_node(node))
            return clew_fail_at(run->error, statement->expr->span, CLEW_ERROR_SCRIPT,
                                "a summary needs nodes, but this gives %s",
                                clew_value_describe_kind(node));
        for (guint k = 0; k < names->len; k++)
            add_named_rows(run->draft->history, node, clew_ids_get(names, k), rows);
    }
    drop_repeats(rows, run->draft->history->n_rows);
    return TRUE;
}

static void mark_processes(const ClewHistory *history, ClewStatementKind kind, ClewEvent row,
                           guint64 *marks) {
    ClewType type = clew_history_type(history, row);
    ClewValue peer = clew_history_get(history, CLEW_FIELD_PEER, row);
    const ClewInstance *instance = clew_history_instance(history, row);
    if (kind == CLEW_STATEMENT_OWNERS) {
        clew_bits_set(marks, clew_history_pid(history, row));
    } else if (type == (kind == CLEW_STATEMENT_SOURCES ? CLEW_READ : CLEW_WRITE) ||
               (type == CLEW_ONE_SIDED &&
                (kind == CLEW_STATEMENT_SOURCES ? clew_history_op(history, row)->reads
                                                : clew_history_op(history, row)->writes))) {
        if (peer.kind == CLEW_INT)
            clew_bits_set(marks, (gsize)peer.integer);
    } else if (kind == CLEW_STATEMENT_DESTINATIONS && type == CLEW_MULTICAST && instance) {
        for (guint32 slot = instance->first; slot < instance->end; slot++)
            if (history->members[slot] != row)
                clew_bits_set(marks, clew_history_pid(history, history->members[slot]));
    }
}

static void report_processes(ClewRun *run, const GArray *rows) {
    const ClewHistory *history = run->draft->history;
    ClewStatementKind kind = run->statement->kind;
    GString *out = run->report.text;
    g_autofree guint64 *marks = clew_bits_new(history->n_procs);
    for (guint i = 0; i < rows->len; i++)
        mark_processes(history, kind, clew_ids_get(rows, i), marks);
    g_autoptr(GArray) pids = clew_bits_list(marks, history->n_procs);
    if (kind == CLEW_STATEMENT_OWNERS) {
        clew_append_count(out, pids->len, "owner");
        g_string_append(out, pids->len == 1 ? ": on process " : ": on processes ");
    } else {
        g_string_append(out, kind == CLEW_STATEMENT_SOURCES ? "Values read from "
                                                            : "Values written to ");
        clew_append_count(out, pids->len, "process");
        g_string_append(out, ": ");
    }
    clew_append_ids(out, pids);
    g_string_append(out, ".\n");
    clew_run_add_json(run, "processes", clew_json_ids(pids));
}

static void report_types(ClewRun *run, const GArray *rows) {
    guint64 counts[CLEW_N_TYPES] = {0};
    for (guint i = 0; i < rows->len; i++)
        counts[clew_history_type(run->draft->history, clew_ids_get(rows, i))]++;
    static const ClewType order[] = {CLEW_WRITE,      CLEW_MULTICAST, CLEW_READ,      CLEW_PHASE,
                                     CLEW_COLLECTIVE, CLEW_USER,      CLEW_ONE_SIDED, CLEW_FILE};
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++) {
        if (counts[order[i]] == 0 && order[i] > CLEW_MULTICAST && order[i] != CLEW_PHASE)
            continue;
        clew_append_count(run->report.text, counts[order[i]], clew_type_noun(order[i]));
        g_string_append_c(run->report.text, '\n');
    }
    clew_run_add_json(run, "counts", clew_json_type_counts(counts));
}

gboolean clew_run_summary(ClewRun *run) {
    g_autoptr(GArray) rows = clew_ids_new();
    if (!gather_rows(run, rows))
        return FALSE;
    if (run->statement->kind == CLEW_STATEMENT_EVENTTYPES)
        report_types(run, rows);
    else
        report_processes(run, rows);
    return TRUE;
}
