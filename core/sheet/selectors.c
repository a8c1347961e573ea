/* Selecting nodes, by name and by relation. */
#include "sheet/frame.h"

enum { SELF, PARENT, CHILD, SIBLING, ANCESTOR, DESCENDANT, LEAF };
enum { LEFT, RIGHT };

/* What a relation's argument keeps of the nodes it is offered. */
typedef struct {
    const ClewIdSet *named; /* or NULL for any name */
    gint64 position;        /* or -1 for all */
    gboolean wants_last;
    GArray *kept;
} Narrowing;

static ClewValue list_nodes(ClewEval *eval, const ClewTree *tree, const GArray *ids) {
    if (ids->len < 2)
        return ids->len ? clew_node(tree, clew_ids_get(ids, 0)) : clew_nil();
    ClewValue *items = clew_eval_alloc(eval, ids->len);
    for (guint i = 0; i < ids->len; i++)
        items[i] = clew_node(tree, clew_ids_get(ids, i));
    return clew_list(items, ids->len);
}

static ClewValue list_range(ClewEval *eval, const ClewTree *tree, const ClewIdSet *set,
                            guint32 from, guint32 to) {
    guint32 count = clew_id_set_rank(set, to) - clew_id_set_rank(set, from);
    ClewValue *items = clew_eval_alloc(eval, count);
    for (guint32 i = 0; i < count; i++, from++) {
        from = clew_id_set_next(set, from);
        items[i] = clew_node(tree, from);
    }
    return clew_list(items, count);
}

static gboolean loose_leaf_is_named(const ClewEval *eval, const ClewExpr *name, ClewValue leaf) {
    return name->target && clew_event_class_has(name->target, eval->context.history, leaf.id);
}

static ClewValue named_siblings(ClewEval *eval, ClewValue anchor, const ClewIdSet *named) {
    GArray *ids = clew_eval_scratch(eval, 0);
    CLEW_FOREACH_CHILD (sibling, anchor.tree, anchor.tree->parent[anchor.id])
        if (clew_id_set_has(named, sibling))
            clew_ids_add(ids, sibling);
    return list_nodes(eval, anchor.tree, ids);
}

static ClewValue nodes_named(ClewEval *eval, const ClewExpr *expr, ClewValue anchor,
                             gboolean with_siblings) {
    if (anchor.kind != CLEW_NODE)
        return anchor.kind == CLEW_LOOSE_LEAF && loose_leaf_is_named(eval, expr, anchor)
                   ? anchor
                   : expr->value;
    const ClewTree *tree = anchor.tree;
    const ClewIdSet *named = clew_eval_named(eval, tree, expr->name.text);
    if (named->count == 0)
        return expr->value;
    if (clew_id_set_has(named, anchor.id))
        return with_siblings && anchor.id > 0 ? named_siblings(eval, anchor, named) : anchor;
    ClewValue below = list_range(eval, tree, named, anchor.id, tree->end[anchor.id]);
    if (below.kind != CLEW_NIL)
        return below;
    guint32 above = tree->parent[anchor.id];
    while (above != CLEW_NONE && !clew_id_set_has(named, above))
        above = tree->parent[above];
    return above == CLEW_NONE ? clew_nil() : clew_node(tree, above);
}

ClewValue *clew_eval_named_nodes(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    for (guint i = 0; i < frame->n; i++)
        results[i] = nodes_named(eval, expr, frame->anchors[i], frame->with_siblings);
    ClewValue anchor = frame->anchors[0];
    if (anchor.kind == CLEW_NODE && !expr->target && expr->value.kind == CLEW_NIL)
        clew_eval_note_lookup(eval, expr, clew_tree_knows(anchor.tree, expr->name.text), anchor);
    return results;
}

/* Returns FALSE once no more nodes are needed. */
static gboolean offer(Narrowing *narrowing, guint32 node) {
    if (narrowing->named && !clew_id_set_has(narrowing->named, node))
        return TRUE;
    if (narrowing->wants_last)
        g_array_set_size(narrowing->kept, 0);
    else if (narrowing->position > 0)
        return narrowing->position-- > 0;
    clew_ids_add(narrowing->kept, node);
    return narrowing->wants_last || narrowing->position < 0;
}

static void offer_children(Narrowing *narrowing, const ClewTree *tree, guint32 parent,
                           guint32 except) {
    if (narrowing->wants_last && tree->end[parent] > parent + 1) {
        guint32 last = clew_tree_branch(tree, parent, tree->end[parent] - 1);
        last = last == except ? clew_tree_left(tree, last) : last;
        if (last != CLEW_NONE)
            offer(narrowing, last);
        return;
    }
    CLEW_FOREACH_CHILD (child, tree, parent)
        if (child != except && !offer(narrowing, child))
            return;
}

static void offer_related(Narrowing *narrowing, int relation, const ClewTree *tree, guint32 node) {
    guint32 parent = tree->parent[node];
    if (relation == SELF)
        offer(narrowing, node);
    else if (relation == CHILD)
        offer_children(narrowing, tree, node, CLEW_NONE);
    else if (relation == SIBLING && parent != CLEW_NONE)
        offer_children(narrowing, tree, parent, node);
    else if (relation == PARENT && parent != CLEW_NONE)
        offer(narrowing, parent);
    while (relation == ANCESTOR && parent != CLEW_NONE && offer(narrowing, parent))
        parent = tree->parent[parent];
}

/* Leaves and descendants are ranges of ids, so a position among them takes no walk. */
static ClewValue pick_below(const Narrowing *narrowing, const ClewTree *tree,
                            const ClewIdSet *leaves, guint32 from, guint32 to) {
    guint32 first = leaves ? clew_id_set_rank(leaves, from) : from;
    gint64 count = (leaves ? clew_id_set_rank(leaves, to) : to) - first;
    gint64 position = narrowing->wants_last ? count - 1 : narrowing->position;
    if (position < 0 || position >= count)
        return clew_nil();
    guint32 rank = first + (guint32)position;
    if (!leaves)
        return clew_node(tree, rank);
    if (position == count - 1 && clew_id_set_has(leaves, to - 1))
        return clew_node(tree, to - 1);
    return clew_node(tree,
                     position ? clew_id_set_nth(leaves, rank) : clew_id_set_next(leaves, from));
}

static ClewValue select_below(ClewEval *eval, Narrowing *narrowing, int relation,
                              ClewValue anchor) {
    const ClewTree *tree = anchor.tree;
    const ClewIdSet *leaves = relation == LEAF ? clew_tree_leaves(tree) : NULL;
    guint32 from = relation == LEAF ? anchor.id : anchor.id + 1;
    guint32 to = tree->end[anchor.id];
    if (narrowing->position >= 0)
        return pick_below(narrowing, tree, leaves, from, to);
    if (!narrowing->named != !leaves)
        return list_range(eval, tree, leaves ? leaves : narrowing->named, from, to);
    for (guint32 node = from; node < to; node++)
        if (!leaves || clew_id_set_has(leaves, node))
            offer(narrowing, node);
    return list_nodes(eval, tree, narrowing->kept);
}

static ClewValue select_related(ClewRowCall *call, const ClewExpr *name, gint64 position) {
    ClewEval *eval = call->eval;
    ClewValue anchor = call->anchor;
    if (anchor.kind != CLEW_NODE) {
        gboolean is_itself = anchor.kind == CLEW_LOOSE_LEAF && position <= 0 &&
                             (call->variant == SELF || call->variant == LEAF);
        return is_itself && (!name || loose_leaf_is_named(eval, name, anchor)) ? anchor
                                                                               : clew_nil();
    }
    Narrowing narrowing = {name ? clew_eval_named(eval, anchor.tree, name->name.text) : NULL,
                           position, call->expr->from_end, clew_eval_scratch(eval, 0)};
    if (call->variant >= DESCENDANT)
        return select_below(eval, &narrowing, call->variant, anchor);
    offer_related(&narrowing, call->variant, anchor.tree, anchor.id);
    return list_nodes(eval, anchor.tree, narrowing.kept);
}

static ClewValue *relation(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    const ClewExpr *argument = expr->n_args ? expr->args[0] : NULL;
    const ClewExpr *name = argument && argument->kind == CLEW_EXPR_NODES ? argument : NULL;
    const ClewValue *positions = argument && !name ? clew_eval_column(eval, argument, frame) : NULL;
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    ClewRowCall call = {eval, expr, clew_nil(), ((const ClewBuiltin *)expr->target)->variant};
    for (guint i = 0; i < frame->n && !eval->error; i++) {
        gint64 position = -1;
        call.anchor = frame->anchors[i];
        if (positions && (!clew_need_integer(&call, positions[i], &position) || position < 0))
            results[i] = clew_nil();
        else
            results[i] = select_related(&call, name, position);
    }
    return results;
}

/* Hops from one node so named to the next, rather than over every sibling. */
static guint32 nearest_named(const ClewTree *tree, guint32 node, const ClewIdSet *named, int side) {
    guint32 parent = tree->parent[node];
    while (parent != CLEW_NONE) {
        guint32 found = side == LEFT ? clew_id_set_nth(named, clew_id_set_rank(named, node) - 1)
                                     : clew_id_set_next(named, tree->end[node]);
        if (found <= parent || found >= tree->end[parent])
            break;
        node = clew_tree_branch(tree, parent, found);
        if (clew_id_set_has(named, node))
            return node;
    }
    return CLEW_NONE;
}

static guint32 find_neighbour(ClewEval *eval, const ClewExpr *expr, ClewValue anchor) {
    int side = ((const ClewBuiltin *)expr->target)->variant;
    if (anchor.kind != CLEW_NODE)
        return CLEW_NONE;
    if (expr->n_args)
        return nearest_named(anchor.tree, anchor.id,
                             clew_eval_named(eval, anchor.tree, expr->args[0]->name.text), side);
    return side == LEFT ? clew_tree_left(anchor.tree, anchor.id)
                        : clew_tree_right(anchor.tree, anchor.id);
}

static ClewValue *neighbour(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    for (guint i = 0; i < frame->n; i++) {
        guint32 node = find_neighbour(eval, expr, frame->anchors[i]);
        results[i] = node == CLEW_NONE ? clew_nil() : clew_node(frame->anchors[i].tree, node);
    }
    return results;
}

static ClewValue pending(ClewRowCall *call, const ClewValue *args G_GNUC_UNUSED) {
    const ClewHistory *history = call->eval->context.history;
    ClewValue *items = clew_eval_alloc(call->eval, history->pending->len);
    for (guint i = 0; i < history->pending->len; i++)
        items[i] = clew_loose_leaf(history, clew_ids_get(history->pending, i));
    return clew_list(items, history->pending->len);
}

#define RELATION(which)                                                                            \
    .kind = CLEW_BUILTIN_RELATION, .max_args = 1, .column = relation, .variant = (which)
#define NEIGHBOUR(side)                                                                            \
    .kind = CLEW_BUILTIN_NEIGHBOUR, .max_args = 1, .column = neighbour, .variant = (side)

const ClewBuiltin clew_selectors[] = {
    {"self", "self", "The anchor.", "self", "run[0]", RELATION(SELF)},
    {"parent", "parent", "The node above the anchor.", "map(proc[5], parent)", "step[1]",
     RELATION(PARENT)},
    {"child", "child, child(NAME | k | first | last)", "The nodes directly below the anchor.",
     "child(last)", "step[1]", RELATION(CHILD)},
    {"sibling", "sibling, sibling(NAME | k | first | last)", "The other children of its parent.",
     "map(proc[1], sibling)", "[proc[0], proc[2], proc[3]]", RELATION(SIBLING)},
    {"descendant", "descendant, descendant(NAME | k | first | last)",
     "All nodes below the anchor, depth first.", "count(descendant)", "26", RELATION(DESCENDANT)},
    {"ancestor", "ancestor, ancestor(NAME | k | first | last)",
     "All nodes above the anchor, nearest first.", "map(proc[5], ancestor)", "[step[1], run[0]]",
     RELATION(ANCESTOR)},
    {"leaf", "leaf, leaf(NAME | k | first | last)", "The events at or below the anchor.",
     "leaf(last)", "receive[7]", RELATION(LEAF)},
    {"left", "left, left(NAME)", "The nearest sibling before the anchor, or the nearest so named.",
     "map(step[1], left)", "step[0]", NEIGHBOUR(LEFT)},
    {"right", "right, right(NAME)",
     "The nearest sibling after the anchor, or the nearest so named.", "map(send[0], right(R))",
     "receive[0]", NEIGHBOUR(RIGHT)},
    {"pending", "pending", "The calls that never completed, by rank, as leaves outside any tree.",
     "count(pending)", "0", .row = pending},
    {0},
};
