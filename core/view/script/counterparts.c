#include "view/script/counterparts.h"

#include "plot/wording.h"

/* A proc is known by its rank, and any other node by its place among its namesakes. */
static gboolean is_namesake(const ClewTree *tree, guint32 node, const ClewTree *old,
                            guint32 old_node) {
    return clew_tree_name(tree, node) == clew_tree_name(old, old_node) &&
           (clew_tree_role(old, old_node) != CLEW_ROLE_PROC ||
            clew_tree_pid(tree, node) == clew_tree_pid(old, old_node));
}

static guint32 find_child(const ClewTree *tree, guint32 parent, const ClewTree *old,
                          guint32 old_child) {
    guint32 place = 0;
    for (guint32 left = old->parent[old_child] + 1; left < old_child; left = old->end[left])
        place += is_namesake(old, left, old, old_child) ? 1 : 0;
    CLEW_FOREACH_CHILD (child, tree, parent)
        if (is_namesake(tree, child, old, old_child) && place-- == 0)
            return child;
    return CLEW_NONE;
}

guint32 clew_counterpart_node(const ClewTree *tree, const ClewTree *old, guint32 node) {
    g_autoptr(GArray) path = clew_ids_new();
    guint32 found = 0;
    for (; node != 0; node = old->parent[node])
        clew_ids_add(path, node);
    for (guint depth = path->len; depth-- > 0;) {
        guint32 child = find_child(tree, found, old, clew_ids_get(path, depth));
        if (child == CLEW_NONE)
            break;
        found = child;
    }
    return found;
}

static const ClewPlot *plot_at(const ClewSnapshot *snapshot, guint i) {
    return ((const ClewFigure *)snapshot->figures->pdata[i])->plot;
}

static char *identify(const ClewPlot *plot) {
    g_autofree char *heading = clew_plot_heading(plot);
    return g_strdup_printf("%u %s", clew_tree_name(plot->nodes.tree, 0), heading);
}

void clew_counterparts_close(ClewSnapshot *snapshot, const ClewSnapshot *old) {
    g_autoptr(GHashTable) closed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < old->figures->len; i++)
        if (clew_snapshot_is_closed(old, plot_at(old, i)))
            g_hash_table_add(closed, identify(plot_at(old, i)));
    for (guint i = 0; i < snapshot->figures->len; i++) {
        g_autofree char *identity = identify(plot_at(snapshot, i));
        if (g_hash_table_contains(closed, identity))
            g_hash_table_add(snapshot->closed, plot_at(snapshot, i)->statement);
    }
}
