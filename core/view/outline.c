#include "view/outline.h"

#include "base/error.h"
#include "tree/node.h"

ClewOutline *clew_outline_new(const ClewTable *table) {
    ClewOutline *outline = g_new0(ClewOutline, 1);
    outline->table = clew_table_ref(table);
    outline->open = clew_bits_new(table->tree->n_nodes);
    outline->open_groups = clew_bits_new(table->tree->n_nodes);
    outline->group_sizes = g_hash_table_new(NULL, NULL);
    const ClewTree *tree = table->tree;
    guint32 node = 0;
    do
        clew_bits_set(outline->open, node++);
    while (node < tree->n_nodes && tree->end[node] == tree->n_nodes &&
           clew_tree_role(tree, node) <= CLEW_ROLE_PCHAIN);
    return outline;
}

void clew_outline_free(ClewOutline *outline) {
    g_hash_table_unref(outline->group_sizes);
    g_clear_pointer(&outline->kept, clew_id_set_unref);
    g_free(outline->open_groups);
    g_free(outline->open);
    clew_table_unref(outline->table);
    g_free(outline);
}

static ClewValue value_in(const ClewOutline *outline, GQuark name, guint32 node) {
    const ClewTableColumn *column = name ? clew_table_find(outline->table, name) : NULL;
    return column ? clew_table_get(outline->table, column, node) : clew_nil();
}

typedef struct {
    ClewValue value;
    guint32 node;
} Key;

static int compare_keys(gconstpointer a, gconstpointer b, gpointer descends) {
    return descends ? clew_value_compare(b, a) : clew_value_compare(a, b);
}

/* Stable, and with the nodes that have no value last. */
static void sort_nodes(const ClewOutline *outline, GArray *nodes, GQuark name, gboolean descends) {
    const ClewTableColumn *column = clew_table_find(outline->table, name);
    if (!column)
        return;
    g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(Key), nodes->len);
    guint32 *ids = &g_array_index(nodes, guint32, 0);
    guint blanks_from = nodes->len;
    for (guint i = nodes->len; i-- > 0;) {
        Key key = {clew_table_get(outline->table, column, ids[i]), ids[i]};
        if (key.value.kind == CLEW_NIL)
            ids[--blanks_from] = key.node;
        else
            g_array_append_val(keys, key);
    }
    /* The keys are in reverse, so they are sorted the other way and read backwards. */
    g_array_sort_with_data(keys, compare_keys, GINT_TO_POINTER(!descends));
    for (guint i = 0; i < keys->len; i++)
        ids[i] = g_array_index(keys, Key, keys->len - 1 - i).node;
}

static GArray *list_children(const ClewOutline *outline, guint32 node) {
    GArray *children = clew_ids_new();
    CLEW_FOREACH_CHILD (child, outline->table->tree, node)
        if (!outline->kept || clew_id_set_has(outline->kept, child))
            clew_ids_add(children, child);
    if (children->len > 1) {
        sort_nodes(outline, children, outline->sorted_by, outline->descends);
        sort_nodes(outline, children, outline->grouped_by, FALSE);
    }
    return children;
}

/* Where the group that starts at `from` ends; `from` itself if that node is in none. */
static guint end_of_group(const ClewOutline *outline, const GArray *nodes, guint from) {
    ClewValue value = value_in(outline, outline->grouped_by, clew_ids_get(nodes, from));
    guint end = from;
    for (; value.kind != CLEW_NIL && end < nodes->len; end++) {
        ClewValue other = value_in(outline, outline->grouped_by, clew_ids_get(nodes, end));
        if (!clew_value_equal(&value, &other))
            break;
    }
    return end;
}

static void add_rows(ClewOutline *outline, guint32 node, GArray *rows) {
    clew_ids_add(rows, node);
    if (!clew_bits_get(outline->open, node))
        return;
    g_autoptr(GArray) children = list_children(outline, node);
    for (guint i = 0; i < children->len;) {
        guint32 first = clew_ids_get(children, i);
        guint end = outline->grouped_by ? end_of_group(outline, children, i) : i;
        if (end == i) {
            end++;
        } else {
            clew_ids_add(rows, first | CLEW_HEADING);
            g_hash_table_insert(outline->group_sizes, GUINT_TO_POINTER(first),
                                GUINT_TO_POINTER(end - i));
            i = clew_bits_get(outline->open_groups, first) ? i : end;
        }
        for (; i < end; i++)
            add_rows(outline, clew_ids_get(children, i), rows);
    }
}

GArray *clew_outline_list_rows(ClewOutline *outline) {
    GArray *rows = clew_ids_new();
    g_hash_table_remove_all(outline->group_sizes);
    add_rows(outline, 0, rows);
    return rows;
}

gboolean clew_outline_can_open(const ClewOutline *outline, guint32 row) {
    return clew_row_is_heading(row) || outline->table->tree->end[row] > row + 1;
}

static guint64 *open_bits(const ClewOutline *outline, guint32 row) {
    return clew_row_is_heading(row) ? outline->open_groups : outline->open;
}

gboolean clew_outline_is_open(const ClewOutline *outline, guint32 row) {
    return clew_bits_get(open_bits(outline, row), clew_row_node(row));
}

void clew_outline_set_open(ClewOutline *outline, guint32 row, gboolean open) {
    (open ? clew_bits_set : clew_bits_unset)(open_bits(outline, row), clew_row_node(row));
}

/* The heading that a node lies under, or CLEW_NONE. */
static guint32 find_heading(const ClewOutline *outline, guint32 node) {
    ClewValue value = value_in(outline, outline->grouped_by, node);
    if (value.kind == CLEW_NIL)
        return CLEW_NONE;
    g_autoptr(GArray) siblings = list_children(outline, outline->table->tree->parent[node]);
    for (guint i = 0; i < siblings->len; i++) {
        ClewValue other = value_in(outline, outline->grouped_by, clew_ids_get(siblings, i));
        if (clew_value_equal(&value, &other))
            return clew_ids_get(siblings, i) | CLEW_HEADING;
    }
    return CLEW_NONE;
}

gboolean clew_outline_reveal(ClewOutline *outline, guint32 node) {
    gboolean opened = FALSE;
    for (; node != 0; node = outline->table->tree->parent[node]) {
        const guint32 covers[] = {outline->table->tree->parent[node], find_heading(outline, node)};
        for (guint i = 0; i < G_N_ELEMENTS(covers) && covers[i] != CLEW_NONE; i++) {
            opened |= !clew_outline_is_open(outline, covers[i]);
            clew_outline_set_open(outline, covers[i], TRUE);
        }
    }
    return opened;
}

guint clew_outline_depth(const ClewOutline *outline, guint32 row) {
    guint depth = 0;
    for (guint32 node = clew_row_node(row); node != 0; node = outline->table->tree->parent[node])
        depth += value_in(outline, outline->grouped_by, node).kind == CLEW_NIL ? 1 : 2;
    return clew_row_is_heading(row) && depth > 0 ? depth - 1 : depth;
}

char *clew_outline_label(const ClewOutline *outline, guint32 row) {
    const ClewTree *tree = outline->table->tree;
    guint32 node = clew_row_node(row);
    if (row == 0)
        return g_strdup(g_quark_to_string(clew_tree_name(tree, 0)));
    if (!clew_row_is_heading(row))
        return clew_value_to_string(clew_node(tree, node));
    g_autofree char *value = clew_cell_text(value_in(outline, outline->grouped_by, node));
    return g_strdup_printf(
        "%s = %s (%u %s)", g_quark_to_string(outline->grouped_by), value,
        GPOINTER_TO_UINT(g_hash_table_lookup(outline->group_sizes, GUINT_TO_POINTER(node))),
        g_quark_to_string(clew_tree_name(tree, node)));
}

typedef struct {
    const ClewTableColumn *column;
    const char *relation;
    const char *text;
    ClewValue number; /* nil if the text is none */
} Test;

static gboolean passes(const Test *test, ClewValue value) {
    int order;
    if (clew_value_is_number(value) && test->number.kind != CLEW_NIL) {
        order = clew_value_compare(&value, &test->number);
    } else {
        g_autofree char *text = clew_value_to_string(value);
        order = g_strcmp0(text, test->text);
    }
    if (test->relation[0] == '!')
        return order != 0;
    return strchr(test->relation, order < 0 ? '<' : order > 0 ? '>' : '=') != NULL;
}

static ClewIdSet *keep_passing(const ClewTable *table, const Test *test) {
    const ClewTree *tree = table->tree;
    guint64 *kept = clew_bits_new(tree->n_nodes);
    clew_bits_set(kept, 0);
    for (guint32 node = 0; node < tree->n_nodes;) {
        ClewValue value = clew_table_get(table, test->column, node);
        if (value.kind == CLEW_NIL || !passes(test, value)) {
            node++;
            continue;
        }
        for (guint32 above = node; !clew_bits_get(kept, above); above = tree->parent[above])
            clew_bits_set(kept, above);
        clew_bits_set_range(kept, node, tree->end[node]);
        node = tree->end[node];
    }
    return clew_id_set_new(kept, tree->n_nodes);
}

ClewIdSet *clew_table_filter(const ClewTable *table, const char *test, GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(\\w+)\\s*(==?|!=|<=?|>=?)\\s*(\\S.*?)\\s*$", test, 0, 0);
    if (g_strv_length(parts) < 4) {
        clew_fail(error, CLEW_ERROR_SCRIPT, "a filter compares a column with a value, as pid >= 4");
        return NULL;
    }
    const ClewTableColumn *column = clew_table_find(table, g_quark_try_string(parts[1]));
    if (!column) {
        clew_fail(error, CLEW_ERROR_SCRIPT, "there is no column '%s'", parts[1]);
        return NULL;
    }
    return keep_passing(table,
                        &(Test){column, parts[2], parts[3], clew_value_parse_number(parts[3])});
}
