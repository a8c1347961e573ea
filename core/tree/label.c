#include "tree/label.h"

#include "history/describe.h"
#include "tree/node.h"

/* Markers have the program's own names, which say more than the call that made them. */
static const char *name_event(const ClewHistory *history, ClewEvent row) {
    static const char *const nouns[CLEW_N_TYPES] = {
        "send",         "receive",    "multicast",      "collective",
        "phase marker", "user event", "one-sided call", "file access",
    };
    ClewType type = clew_history_type(history, row);
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    const char *op = clew_history_text(history, CLEW_FIELD_OP, row);
    if (op && (!call || clew_type_is_mark(type)))
        return op;
    return call ? call : nouns[type];
}

char *clew_event_label(const ClewHistory *history, ClewEvent row) {
    GString *label = g_string_new(name_event(history, row));
    clew_describe_peer(label, history, row);
    return g_string_free(label, FALSE);
}

static char *label_leaf(const ClewTree *tree, guint32 leaf) {
    g_autofree char *event = clew_event_label(tree->history, tree->subject[leaf]);
    ClewQuark name = clew_tree_kind(tree, leaf)->name;
    return name ? g_strconcat(clew_quark_text(name), ": ", event, NULL) : g_steal_pointer(&event);
}

/* `lead` and the node's value of a stored attribute, or NULL if it has none. */
static char *label_by(const ClewTree *tree, guint32 node, const char *lead, const char *attribute) {
    ClewValue value = clew_stored_get(
        tree->stored, clew_stored_find(tree->stored, clew_quark_find(attribute)), node);
    if (value.kind == CLEW_NIL)
        return NULL;
    GString *label = g_string_new(lead);
    clew_scalar_append(label, value);
    return g_string_free(label, FALSE);
}

/* NULL where its name and number say as much. */
static char *label_stored(const ClewTree *tree, guint32 node) {
    const ClewStoredNode *stored = clew_stored_node(tree->stored, node);
    switch (stored->tier) {
    case CLEW_TIER_THREAD:
        return label_by(tree, node, "thread ", "thread");
    case CLEW_TIER_PHASE:
        return label_by(tree, node, "phase ", "phase");
    case CLEW_TIER_CALLSITE:
        return label_by(tree, node, "at ", "site");
    case CLEW_TIER_TIMED:
        return g_strdup(clew_quark_text(stored->name));
    default:
        return NULL;
    }
}

char *clew_node_label(const ClewTree *tree, guint32 node) {
    if (node == 0)
        return g_strdup(clew_quark_text(clew_tree_name(tree, 0)));
    if (clew_tree_role(tree, node) == CLEW_ROLE_PROC)
        return g_strdup_printf("rank %u", clew_tree_pid(tree, node));
    if (clew_tree_is_leaf(tree, node))
        return label_leaf(tree, node);
    char *label = tree->stored ? label_stored(tree, node) : NULL;
    return label ? label : clew_value_to_string(clew_node(tree, node));
}

gboolean clew_node_is_bracket(const ClewTree *tree, guint32 node) {
    return node != 0 && clew_tree_role(tree, node) == CLEW_ROLE_GROUP &&
           g_str_equal(clew_quark_text(clew_tree_name(tree, node)), "group");
}

char *clew_node_path_label(const ClewTree *tree, guint32 node) {
    g_autoptr(GArray) above = clew_ids_new();
    for (guint32 at = node; at != 0 && tree->parent[at] != 0; at = tree->parent[at])
        if (!clew_node_is_bracket(tree, tree->parent[at]))
            clew_ids_add(above, tree->parent[at]);
    GString *path = g_string_new(NULL);
    for (guint i = above->len; i-- > 0;) {
        g_autofree char *label = clew_node_label(tree, clew_ids_get(above, i));
        g_string_append(g_string_append(path, label), " › ");
    }
    g_autofree char *label = clew_node_label(tree, node);
    return g_string_free(g_string_append(path, label), FALSE);
}
