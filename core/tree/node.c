#include "tree/node.h"

#include "base/text.h"

void clew_node_add_events(const ClewHistory *history, ClewValue node, GArray *events) {
    if (node.kind == CLEW_NODE)
        clew_tree_add_events(node.tree, node.id, events);
    else if (node.id < history->n_events)
        clew_ids_add(events, node.id);
}

static void append_value(GString *out, ClewValue value, gsize stop);

static guint32 end_of_run(ClewValue set, guint32 start) {
    guint32 last = start;
    while (last + 1 < set.count && set.items[last].kind == CLEW_INT &&
           set.items[last + 1].kind == CLEW_INT &&
           set.items[last].integer == set.items[last + 1].integer - 1)
        last++;
    return last;
}

static void append_items(GString *out, ClewValue value, gsize stop) {
    gboolean is_set = value.kind == CLEW_SET;
    g_string_append_c(out, is_set ? '{' : '[');
    for (guint32 i = 0; i < value.count && out->len <= stop; i++) {
        if (i > 0)
            g_string_append(out, is_set ? "," : ", ");
        append_value(out, value.items[i], stop);
        guint32 last = is_set ? end_of_run(value, i) : i;
        if (last - i >= 2) {
            g_string_append(out, "..");
            clew_scalar_append(out, value.items[last]);
            i = last;
        }
    }
    g_string_append_c(out, is_set ? '}' : ']');
}

static void append_value(GString *out, ClewValue value, gsize stop) {
    if (clew_value_has_items(value))
        append_items(out, value, stop);
    else if (clew_value_is_node(value))
        g_string_append(out, clew_quark_text(clew_node_name(value)));
    else
        clew_scalar_append(out, value);
    if (value.kind == CLEW_NODE)
        g_string_append_printf(out, "[%u]", clew_tree_index(value.tree, value.id));
}

void clew_value_append(GString *out, ClewValue value) {
    append_value(out, value, G_MAXSIZE);
}

char *clew_value_to_string(ClewValue value) {
    GString *out = g_string_new(NULL);
    clew_value_append(out, value);
    return g_string_free(out, FALSE);
}

void clew_value_append_briefly(GString *out, ClewValue value, guint max_chars) {
    enum { MOST_BYTES_A_CHARACTER = 4 };
    gsize start = out->len;
    append_value(out, value, start + (gsize)max_chars * MOST_BYTES_A_CHARACTER);
    clew_shorten(out, start, max_chars);
}

void clew_node_append_path(GString *out, const ClewTree *tree, guint32 node) {
    if (node == 0) {
        g_string_append(out, clew_quark_text(clew_tree_name(tree, 0)));
        return;
    }
    clew_node_append_path(out, tree, tree->parent[node]);
    g_string_append_c(out, '/');
    clew_value_append(out, clew_node(tree, node));
}

void clew_node_append_address(GString *out, ClewValue node) {
    g_string_append_printf(out, "map(%s, ", clew_quark_text(clew_tree_name(node.tree, 0)));
    clew_value_append(out, node);
    g_string_append_c(out, ')');
}

char *clew_value_label(ClewValue value, ClewUnit unit, guint max_chars) {
    if (value.kind == CLEW_INT && unit == CLEW_UNIT_BITS)
        return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", (guint64)value.integer);
    gboolean fits_a_real = value.kind == CLEW_INT && fabs((double)value.integer) < 1e15;
    if (value.kind == CLEW_REAL || fits_a_real)
        return clew_quantity_text(clew_value_to_real(value), unit);
    GString *label = g_string_new(NULL);
    clew_value_append_briefly(label, value, max_chars);
    return g_string_free(label, FALSE);
}
