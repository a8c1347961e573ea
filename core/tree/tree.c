#include "tree/tree.h"

#include "base/containers/hash.h"
#include "base/parallel.h"
#include "history/event-class.h"

struct ClewTreeIndexes {
    GMutex lock;       /* of `named` */
    GHashTable *named; /* from a name's quark to its ClewIdSet */
    ClewIdSet *leaves; /* one of those */
    guint32 *leaf_of_event;
    ClewColumn *shapes;
};

ClewTree *clew_tree_new(const ClewHistory *history) {
    ClewTree *tree = g_atomic_rc_box_new0(ClewTree);
    tree->history = clew_history_ref(history);
    tree->kinds = g_array_new(FALSE, FALSE, sizeof(ClewNodeKind));
    tree->indexes = g_new0(ClewTreeIndexes, 1);
    g_mutex_init(&tree->indexes->lock);
    tree->indexes->named =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)clew_id_set_unref);
    return tree;
}

ClewTree *clew_tree_ref(const ClewTree *tree) {
    return g_atomic_rc_box_acquire((ClewTree *)tree);
}

static void clear_tree(gpointer data) {
    ClewTree *tree = data;
    ClewTreeIndexes *indexes = tree->indexes;
    g_mutex_clear(&indexes->lock);
    g_hash_table_unref(indexes->named);
    g_free(indexes->leaf_of_event);
    if (indexes->shapes)
        clew_column_clear(indexes->shapes);
    g_free(indexes->shapes);
    g_free(indexes);
    g_free(tree->kind);
    g_free(tree->parent);
    g_free(tree->end);
    g_free(tree->subject);
    g_free(tree->stored_indexes);
    g_clear_pointer(&tree->own_stored, clew_stored_tree_free);
    g_array_unref(tree->kinds);
    clew_history_unref(tree->history);
}

void clew_tree_unref(ClewTree *tree) {
    g_atomic_rc_box_release_full(tree, clear_tree);
}

ClewQuark clew_tree_name(const ClewTree *tree, guint32 node) {
    ClewQuark name = clew_tree_kind(tree, node)->name;
    return name ? name : clew_type_name(clew_history_type(tree->history, tree->subject[node]));
}

guint32 clew_tree_index(const ClewTree *tree, guint32 node) {
    if (tree->stored)
        return tree->stored_indexes[node];
    return clew_id_set_rank(clew_tree_named(tree, clew_tree_name(tree, node)), node);
}

gboolean clew_tree_knows(const ClewTree *tree, ClewQuark name) {
    for (guint i = 0; i < tree->kinds->len; i++)
        if (g_array_index(tree->kinds, ClewNodeKind, i).name == name)
            return TRUE;
    return FALSE;
}

typedef struct {
    const ClewTree *tree;
    guint8 *fits;                      /* by kind */
    const ClewEventClass *event_class; /* or NULL if the kind decides */
    guint64 *bits;
} Naming;

static void mark_named(gpointer data, guint32 from, guint32 to) {
    const Naming *naming = data;
    const ClewTree *tree = naming->tree;
    for (guint32 first = from; first < to; first += 64) {
        guint64 word = 0;
        for (guint32 node = MIN(first + 64, to); node-- > first;)
            word = word << 1 | naming->fits[tree->kind[node]];
        for (guint64 rest = naming->event_class ? word : 0; rest; rest &= rest - 1)
            if (!clew_event_class_has(naming->event_class, tree->history,
                                      tree->subject[first + clew_lowest_bit(rest)]))
                word ^= rest & -rest;
        naming->bits[first / 64] = word;
    }
}

static ClewIdSet *find_named(const ClewTree *tree, ClewQuark name) {
    ClewEventClass event_class;
    gboolean is_class =
        clew_event_class_parse(clew_quark_text(name), &event_class) &&
        (clew_event_class_is_reserved(clew_quark_text(name)) || !clew_tree_knows(tree, name));
    gboolean is_narrow = is_class && (event_class.type != CLEW_ANY_TYPE || event_class.suffix);
    g_autofree guint8 *fits = g_new(guint8, tree->kinds->len);
    for (guint i = 0; i < tree->kinds->len; i++) {
        const ClewNodeKind *kind = &g_array_index(tree->kinds, ClewNodeKind, i);
        fits[i] = is_class ? kind->role == CLEW_ROLE_LEAF : kind->name == name;
    }
    Naming naming = {tree, fits, is_narrow ? &event_class : NULL, clew_bits_new(tree->n_nodes)};
    clew_for_ranges(tree->n_nodes, mark_named, &naming);
    return clew_id_set_new(naming.bits, tree->n_nodes);
}

const ClewIdSet *clew_tree_named(const ClewTree *tree, ClewQuark name) {
    ClewTreeIndexes *indexes = tree->indexes;
    g_mutex_lock(&indexes->lock);
    ClewIdSet *set = g_hash_table_lookup(indexes->named, GUINT_TO_POINTER(name));
    if (!set) {
        set = find_named(tree, name);
        g_hash_table_insert(indexes->named, GUINT_TO_POINTER(name), set);
    }
    g_mutex_unlock(&indexes->lock);
    return set;
}

const ClewIdSet *clew_tree_leaves(const ClewTree *tree) {
    if (g_once_init_enter(&tree->indexes->leaves))
        g_once_init_leave(&tree->indexes->leaves,
                          (ClewIdSet *)clew_tree_named(tree, clew_intern("ANY")));
    return tree->indexes->leaves;
}

const guint32 *clew_tree_leaves_by_event(const ClewTree *tree) {
    if (g_once_init_enter(&tree->indexes->leaf_of_event)) {
        guint32 *leaves = g_new0(guint32, tree->history->n_rows + 1);
        CLEW_FOREACH_NODE (leaf, clew_tree_leaves(tree))
            leaves[tree->subject[leaf]] = leaf;
        g_once_init_leave(&tree->indexes->leaf_of_event, leaves);
    }
    return tree->indexes->leaf_of_event;
}

guint32 clew_tree_leaf_of(const ClewTree *tree, ClewEvent event) {
    guint32 leaf = clew_tree_leaves_by_event(tree)[event];
    return leaf ? leaf : CLEW_NONE; /* the root is never a leaf */
}

/* Numbers the children of `node` by the hashes of their structure, and returns its own. */
static guint64 classify_children(const ClewTree *tree, guint32 node, guint64 *hashes,
                                 GHashTable *classes, guint32 *shapes) {
    guint64 hash = clew_hash_mix(clew_tree_role(tree, node), clew_tree_name(tree, node));
    CLEW_FOREACH_CHILD (child, tree, node) {
        hash = clew_hash_mix(hash, hashes[child]);
        guint shape = GPOINTER_TO_UINT(g_hash_table_lookup(classes, &hashes[child]));
        if (!shape) {
            shape = g_hash_table_size(classes) + 1;
            g_hash_table_insert(classes, &hashes[child], GUINT_TO_POINTER(shape));
        }
        shapes[child] = shape - 1;
    }
    if (g_hash_table_size(classes) > 0)
        g_hash_table_remove_all(classes);
    return hash;
}

static ClewColumn *find_shapes(const ClewTree *tree) {
    g_autofree guint64 *hashes = g_new0(guint64, tree->n_nodes);
    g_autofree guint32 *shapes = g_new0(guint32, tree->n_nodes);
    g_autoptr(GHashTable) classes = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint32 node = tree->n_nodes; node-- > 0;)
        hashes[node] = classify_children(tree, node, hashes, classes, shapes);
    ClewColumn *column = g_new0(ClewColumn, 1);
    for (guint32 node = 0; node < tree->n_nodes; node++)
        clew_column_set(column, node, clew_int(shapes[node]));
    return column;
}

guint32 clew_tree_shape(const ClewTree *tree, guint32 node) {
    if (g_once_init_enter(&tree->indexes->shapes))
        g_once_init_leave(&tree->indexes->shapes, find_shapes(tree));
    return (guint32)clew_column_code(tree->indexes->shapes, node);
}

guint32 clew_tree_pid(const ClewTree *tree, guint32 node) {
    ClewRole role = clew_tree_role(tree, node);
    if (tree->stored)
        return tree->subject[node];
    if (role <= CLEW_ROLE_PROC)
        return role == CLEW_ROLE_PROC ? tree->subject[node] : CLEW_NONE;
    for (guint32 below = node; below < tree->end[node]; below++)
        if (clew_tree_is_leaf(tree, below))
            return clew_history_pid(tree->history, tree->subject[below]);
    return CLEW_NONE;
}

guint32 clew_tree_branch(const ClewTree *tree, guint32 ancestor, guint32 node) {
    while (tree->parent[node] != ancestor)
        node = tree->parent[node];
    return node;
}

guint32 clew_tree_left(const ClewTree *tree, guint32 node) {
    if (node == 0 || tree->parent[node] == node - 1)
        return CLEW_NONE;
    return clew_tree_branch(tree, tree->parent[node], node - 1);
}

guint32 clew_tree_right(const ClewTree *tree, guint32 node) {
    if (node == 0 || tree->end[node] == tree->end[tree->parent[node]])
        return CLEW_NONE;
    return tree->end[node];
}

guint32 clew_tree_count_leaves(const ClewTree *tree, guint32 node) {
    const ClewIdSet *leaves = clew_tree_leaves(tree);
    return clew_id_set_rank(leaves, tree->end[node]) - clew_id_set_rank(leaves, node);
}

void clew_tree_add_events(const ClewTree *tree, guint32 node, GArray *events) {
    const ClewIdSet *leaves = clew_tree_leaves(tree);
    guint start = events->len;
    g_array_set_size(events, start + clew_tree_count_leaves(tree, node));
    ClewEvent *out = (ClewEvent *)events->data;
    guint32 word = node / 64;
    guint64 rest = leaves->bits[word] >> node % 64 << node % 64;
    for (guint i = start, end = events->len; i < end; i++, rest &= rest - 1) {
        while (!rest)
            rest = leaves->bits[++word];
        out[i] = tree->subject[word * 64 + clew_lowest_bit(rest)];
    }
}

guint64 *clew_tree_cover(const ClewTree *tree, const ClewIdSet *roots) {
    guint64 *bits = clew_bits_new(tree->n_nodes);
    for (guint32 root = clew_id_set_next(roots, 0); root != CLEW_NONE;
         root = clew_id_set_next(roots, tree->end[root]))
        clew_bits_set_range(bits, root, tree->end[root]);
    return bits;
}
