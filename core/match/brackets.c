/* Checks the order that brackets assert, and explains an offence. */
#include "base/text.h"
#include "history/describe.h"
#include "match/matcher.h"
#include "tree/node.h"

enum { MOST_OFFENCES = 11, MOST_WITNESS_LINES = 12 };

typedef struct {
    ClewMatch *match;
    ClewOrder *order;
    const ClewProgress *progress;
    GError **error;
} Checker;

static GArray *events_of(const ClewTree *tree, guint32 node) {
    GArray *events = clew_ids_new();
    clew_tree_add_events(tree, node, events);
    return events;
}

static gboolean wants_more(const Checker *checker) {
    return checker->match->offences->len < MOST_OFFENCES;
}

static void check_pair(Checker *checker, ClewOffence pair, const GArray *first,
                       const GArray *second) {
    ClewMatch *match = checker->match;
    ClewRelation wanted = pair.relation;
    pair.relation = clew_order_relate(checker->order, first, second);
    if (pair.relation == wanted)
        return;
    g_array_append_val(match->offences, pair);
    if (match->status != CLEW_MATCH_SUCCEEDED)
        return;
    match->status =
        wanted == CLEW_PRECEDES ? CLEW_MATCH_PRECEDES_FAILURE : CLEW_MATCH_PARALLELS_FAILURE;
    gboolean backwards = wanted == CLEW_PRECEDES || pair.relation == CLEW_FOLLOWS;
    g_array_unref(match->witness);
    match->witness =
        clew_order_witness(checker->order, backwards ? second : first, backwards ? first : second);
}

static gboolean report_progress(const Checker *checker, guint32 node) {
    return clew_progress_step(checker->progress, "Checking order",
                              (double)node / checker->match->tree->n_nodes, checker->error);
}

static gboolean check_precedes(Checker *checker, guint32 node) {
    const ClewTree *tree = checker->match->tree;
    g_autoptr(GArray) earlier = NULL;
    guint32 previous = CLEW_NONE;
    CLEW_FOREACH_CHILD (child, tree, node) {
        if (!wants_more(checker))
            break;
        if (!report_progress(checker, child))
            return FALSE;
        GArray *later = events_of(tree, child);
        if (earlier) {
            check_pair(checker, (ClewOffence){previous, child, CLEW_PRECEDES}, earlier, later);
            g_array_unref(earlier);
        }
        earlier = later;
        previous = child;
    }
    return TRUE;
}

/* Only nodes that are ordered against some other are compared pair by pair. */
static gboolean check_parallels(Checker *checker, guint32 node) {
    const ClewTree *tree = checker->match->tree;
    g_autoptr(GArray) children = clew_ids_new();
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    CLEW_FOREACH_CHILD (child, tree, node) {
        clew_ids_add(children, child);
        g_ptr_array_add(sets, events_of(tree, child));
    }
    g_autoptr(GArray) suspects = clew_order_find_entangled(checker->order, sets);
    for (guint i = 0; i < suspects->len && wants_more(checker); i++) {
        guint a = clew_ids_get(suspects, i);
        if (!report_progress(checker, clew_ids_get(children, a)))
            return FALSE;
        for (guint j = i + 1; j < suspects->len && wants_more(checker); j++) {
            guint b = clew_ids_get(suspects, j);
            ClewOffence pair = {clew_ids_get(children, a), clew_ids_get(children, b),
                                CLEW_PARALLELS};
            check_pair(checker, pair, sets->pdata[a], sets->pdata[b]);
        }
    }
    return TRUE;
}

gboolean clew_match_check_order(ClewMatch *match, const GArray *claims,
                                const ClewProgress *progress, GError **error) {
    if (claims->len == 0)
        return TRUE;
    g_autoptr(ClewOrder) order = clew_order_new(match->tree->history);
    Checker checker = {match, order, progress, error};
    for (guint i = 0; i < claims->len && wants_more(&checker); i++) {
        const ClewOrderClaim *claim = &g_array_index(claims, ClewOrderClaim, i);
        if (!(claim->bracket == CLEW_BRACKET_PRECEDES ? check_precedes(&checker, claim->node)
                                                      : check_parallels(&checker, claim->node)))
            return FALSE;
    }
    return TRUE;
}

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
        if (clew_column_code(clew_history_column(history, CLEW_FIELD_WILDCARD), event) == 1)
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
