/* Explains why nodes are not in the order that their bracket asserts. */
#include "history/describe.h"
#include "match/matcher.h"
#include "tree/node.h"

enum { MOST_WITNESS_LINES = 12 };

void clew_match_append_offence(GString *out, const ClewMatch *match, guint index) {
    const ClewOffence *offence = &g_array_index(match->offences, ClewOffence, index);
    clew_value_append(out, clew_node(match->tree, offence->first));
    g_string_append_printf(out, " %s ", clew_relation_name(offence->relation));
    clew_value_append(out, clew_node(match->tree, offence->second));
}

static void append_holder(GString *out, const ClewTree *tree, guint32 bracket, ClewEvent event) {
    guint32 leaf = clew_tree_leaf_of(tree, event);
    if (leaf == CLEW_NONE || leaf <= bracket || leaf >= tree->end[bracket])
        return;
    g_string_append(out, ", in ");
    clew_value_append(out, clew_node(tree, clew_tree_branch(tree, bracket, leaf)));
}

static const char *describe_edge(const ClewHistory *history, ClewEvent from, ClewEvent to) {
    if (clew_history_pid(history, from) == clew_history_pid(history, to))
        return "comes before ";
    if (clew_history_type(history, to) == CLEW_ONE_SIDED)
        return "hands over to ";
    return clew_history_type(history, to) == CLEW_READ ? "is received by " : "feeds ";
}

static void append_witness(GString *out, const ClewMatch *match, guint32 bracket) {
    const ClewHistory *history = match->tree->history;
    const GArray *path = match->witness;
    for (guint i = 0; i < path->len; i++) {
        guint hidden = path->len - MOST_WITNESS_LINES;
        if (path->len > MOST_WITNESS_LINES + 1 && i == MOST_WITNESS_LINES / 2) {
            g_string_append_printf(out, "    ... %u more events ...\n", hidden);
            i += hidden;
        }
        ClewEvent event = clew_ids_get(path, i);
        g_string_append(out, "    ");
        if (i > 0)
            g_string_append(out, describe_edge(history, clew_ids_get(path, i - 1), event));
        clew_describe_event(out, history, event);
        append_holder(out, match->tree, bracket, event);
        if (clew_history_code(history, CLEW_FIELD_WILDCARD, event) == 1)
            g_string_append(out, ", a wildcard receive");
        g_string_append_c(out, '\n');
    }
}

void clew_match_append_order_details(GString *out, const ClewMatch *match) {
    const ClewOffence *offence = &g_array_index(match->offences, ClewOffence, 0);
    if (match->witness->len == 0)
        g_string_append(out, "  No message or program order leads from either to the other.\n");
    else if (match->status == CLEW_MATCH_PRECEDES_FAILURE)
        g_string_append(out, "  This path runs the wrong way:\n");
    else
        g_string_append(out, "  This path orders them:\n");
    append_witness(out, match, match->tree->parent[offence->first]);
    for (guint i = 1; i < match->offences->len; i++) {
        g_string_append(out, "  Also, ");
        clew_match_append_offence(out, match, i);
        g_string_append(out, ".\n");
    }
}
