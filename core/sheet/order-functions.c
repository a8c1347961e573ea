/* Functions that look along the edges of the history. */
#include "base/limits.h"
#include "sheet/frame.h"

static ClewOrder *order_of(ClewEval *eval) {
    if (!eval->order)
        eval->order = clew_order_new(eval->context.history);
    return eval->order;
}

static GArray *events_of(ClewEval *eval, ClewValue node, guint scratch) {
    GArray *events = clew_eval_scratch(eval, scratch);
    clew_node_add_events(eval->context.history, node, events);
    return events;
}

static ClewValue relate_two_nodes(ClewRowCall *call, const ClewValue *nodes) {
    ClewEval *eval = call->eval;
    if (!clew_need_node(call, nodes[0]) || !clew_need_node(call, nodes[1]))
        return clew_nil();
    ClewRelation relation = clew_order_relate(order_of(eval), events_of(eval, nodes[0], 0),
                                              events_of(eval, nodes[1], 1));
    return clew_int((int)relation == call->variant);
}

static ClewValue relate(ClewRowCall *call, const ClewValue *args) {
    return clew_each_pair(call, relate_two_nodes, args[0], args[1]);
}

static ClewValue cut(ClewRowCall *call, const ClewValue *args) {
    ClewEval *eval = call->eval;
    if (!clew_need_node(call, args[0]))
        return clew_nil();
    g_autoptr(GArray) kept =
        clew_order_cut(order_of(eval), events_of(eval, args[0], 0), (ClewCutSide)call->variant);
    ClewValue *items = clew_eval_alloc(eval, kept->len);
    for (guint i = 0; i < kept->len; i++)
        items[i] = clew_int(clew_ids_get(kept, i));
    return clew_list(items, kept->len);
}

static ClewValue leaf_near(const ClewHistory *history, ClewValue anchor, ClewEvent event) {
    guint32 leaf = anchor.kind == CLEW_NODE ? clew_tree_leaf_of(anchor.tree, event) : CLEW_NONE;
    return leaf == CLEW_NONE ? clew_loose_leaf(history, event) : clew_node(anchor.tree, leaf);
}

static ClewValue partner(ClewRowCall *call, const ClewValue *args) {
    ClewEval *eval = call->eval;
    const ClewHistory *history = eval->context.history;
    ClewValue nodes = clew_value_flatten(args[0], eval->arena);
    GArray *events = clew_eval_scratch(eval, 0);
    for (guint32 i = 0; i < clew_value_count(nodes); i++)
        if (clew_need_node(call, clew_value_items(&nodes)[i]))
            clew_node_add_events(history, clew_value_items(&nodes)[i], events);
    GArray *partners = clew_eval_scratch(eval, 1);
    for (guint i = 0; i < events->len && partners->len <= CLEW_MAX_LIST_ITEMS; i++)
        clew_history_add_partners(history, clew_ids_get(events, i), partners);
    ClewValue *items = clew_eval_alloc(eval, partners->len);
    if (eval->error || !clew_check_list_size(eval->arena, &eval->error))
        return clew_nil();
    for (guint i = 0; i < partners->len; i++)
        items[i] = leaf_near(history, call->anchor, clew_ids_get(partners, i));
    return clew_list(items, partners->len);
}

static gboolean holds_event(ClewValue node, ClewEvent event) {
    guint32 leaf = node.kind == CLEW_NODE ? clew_tree_leaf_of(node.tree, event) : CLEW_NONE;
    return leaf != CLEW_NONE && leaf >= node.id && leaf < node.tree->end[node.id];
}

/* One member of an instance looks for all the others, and they only for that one. */
static gboolean holds_partners(const ClewHistory *history, ClewValue node, ClewEvent event) {
    ClewType type = clew_history_type(history, event);
    if (!clew_history_has_partner(history, event))
        return type > CLEW_MULTICAST;
    const ClewInstance *instance = clew_history_instance(history, event);
    if (!instance)
        return holds_event(node, history->link[event]);
    ClewEvent leader = type == CLEW_COLLECTIVE ? history->members[instance->first] : instance->root;
    if (event != leader)
        return holds_event(node, leader);
    for (guint32 slot = instance->first; slot < instance->end; slot++)
        if (!holds_event(node, history->members[slot]))
            return FALSE;
    return TRUE;
}

static ClewValue node_is_closed(ClewRowCall *call, const ClewValue *node) {
    if (!clew_need_node(call, *node))
        return clew_nil();
    const GArray *events = events_of(call->eval, *node, 0);
    for (guint i = 0; i < events->len; i++)
        if (!holds_partners(call->eval->context.history, *node, clew_ids_get(events, i)))
            return clew_int(0);
    return clew_int(1);
}

static ClewValue closed(ClewRowCall *call, const ClewValue *args) {
    return clew_each_element(call, node_is_closed, args[0]);
}

#define RELATE(which)                                                                              \
    .min_args = 2, .max_args = 2, .row = relate, .variant = (which), .is_test = TRUE
#define CUT(side) .min_args = 1, .max_args = 1, .row = cut, .variant = (side)

const ClewBuiltin clew_order_functions[] = {
    {"precedes", "precedes(a, b)",
     "1 if an event of a happens before one of b, and none of b before one of a.",
     "precedes(step[0], step[1])", "1", RELATE(CLEW_PRECEDES)},
    {"parallels", "parallels(a, b)", "1 if no event of either happens before one of the other.",
     "parallels(send[0], send[1])", "1", RELATE(CLEW_PARALLELS)},
    {"overlaps", "overlaps(a, b)", "1 if each has an event that happens before one of the other.",
     "overlaps(proc[0], proc[1])", "0", RELATE(CLEW_OVERLAPS)},
    {"before", "before(node)", "The cut just before a node, as the events kept on each rank.",
     "before(step[1])", "[2, 2, 2, 2]", CUT(CLEW_CUT_BEFORE)},
    {"after", "after(node)", "The cut of a node's events and all that happens before them.",
     "after(receive[1])", "[1, 2, 0, 0]", CUT(CLEW_CUT_AFTER)},
    {"partner", "partner(leaves)", "The other ends of each message, multicast or collective.",
     "partner(send[0])", "receive[1]", .kind = CLEW_BUILTIN_ANCHORED, .min_args = 1, .max_args = 1,
     .row = partner},
    {"closed", "closed(nodes)", "For each node, 1 if no message crosses into or out of it.",
     "closed(step)", "[1, 1]", .min_args = 1, .max_args = 1, .row = closed},
    {0},
};
