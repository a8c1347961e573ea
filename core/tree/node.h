/* Nodes as values: those of a tree and loose leaves alike. */
#pragma once

#include "base/units.h"
#include "tree/tree.h"

static inline ClewValue clew_loose_leaf(const ClewHistory *history, ClewEvent row) {
    return (ClewValue){.kind = CLEW_LOOSE_LEAF,
                       .id = row,
                       .string = clew_type_name(clew_history_type(history, row))};
}

/* The history row of a leaf, or CLEW_NONE for any other value. */
static inline ClewEvent clew_node_row(ClewValue node) {
    if (node.kind == CLEW_NODE && clew_tree_is_leaf(node.tree, node.id))
        return node.tree->subject[node.id];
    return node.kind == CLEW_LOOSE_LEAF ? node.id : CLEW_NONE;
}

static inline ClewQuark clew_node_name(ClewValue node) {
    return node.kind == CLEW_NODE ? clew_tree_name(node.tree, node.id) : node.string;
}

/* Appends the events at or below a node. A pending call that is no event adds none. */
void clew_node_add_events(const ClewHistory *history, ClewValue node, GArray *events);

/* Prints any value as the language does. */
void clew_value_append(GString *out, ClewValue value);
char *clew_value_to_string(ClewValue value);

/* The same within about `max_chars`, and as fast however long the value. */
void clew_value_append_briefly(GString *out, ClewValue value, guint max_chars);

/* For a cell or a legend: the same, with a number rounded and in its unit. */
char *clew_value_label(ClewValue value, ClewUnit unit, guint max_chars);

/* "run/step[2]/proc[7]", from the root down. */
void clew_node_append_path(GString *out, const ClewTree *tree, guint32 node);

/* A formula that gives this node at any anchor of any match: "map(run, step[2])". */
void clew_node_append_address(GString *out, ClewValue node);
