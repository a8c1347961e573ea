#include "view/outline.h"

#include "tree/node.h"
#include "view/filter.h"

enum { FEWEST_REMEMBERED = 1000 };

ClewOutline *clew_outline_new(const ClewTable *table) {
    ClewOutline *outline = g_atomic_rc_box_new0(ClewOutline);
    outline->table = clew_table_ref(table);
    outline->open = clew_bits_new(table->tree->n_nodes);
    outline->open_groups = clew_bits_new(table->tree->n_nodes);

    const ClewTree *tree = table->tree;
    guint32 node = 0;
    do
        clew_bits_set(outline->open, node++);
    while (node < tree->n_nodes && tree->end[node] == tree->n_nodes &&
           clew_tree_role(tree, node) <= CLEW_ROLE_PCHAIN);
    return outline;
}

ClewOutline *clew_outline_copy(const ClewOutline *outline) {
    gsize size = clew_bits_words(outline->table->tree->n_nodes) * sizeof(guint64);
    ClewOutline *copy = g_atomic_rc_box_new0(ClewOutline);
    *copy = (ClewOutline){
        .table = clew_table_ref(outline->table),
        .open = g_memdup2(outline->open, size),
        .open_groups = g_memdup2(outline->open_groups, size),
        .sorted_by = outline->sorted_by,
        .descends = outline->descends,
        .grouped_by = outline->grouped_by,
        .filter = outline->filter ? g_ref_string_acquire(outline->filter) : NULL,
        .revealed = outline->revealed,
    };
    return copy;
}

ClewOutline *clew_outline_ref(const ClewOutline *outline) {
    return g_atomic_rc_box_acquire((ClewOutline *)outline);
}

static void clear_outline(gpointer data) {
    ClewOutline *outline = data;
    g_clear_error(&outline->filter_error);
    g_clear_pointer(&outline->kept, clew_id_set_unref);
    g_clear_pointer(&outline->orders, g_hash_table_unref);
    g_clear_pointer(&outline->group_sizes, g_hash_table_unref);
    g_clear_pointer(&outline->rows, g_array_unref);
    g_clear_pointer(&outline->filter, g_ref_string_release);
    g_free(outline->open_groups);
    g_free(outline->open);
    clew_table_unref(outline->table);
}

void clew_outline_unref(ClewOutline *outline) {
    g_atomic_rc_box_release_full(outline, clear_outline);
}

static ClewValue value_in(const ClewOutline *outline, ClewQuark name, guint32 node) {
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
static void sort_nodes(const ClewOutline *outline, GArray *nodes, ClewQuark name,
                       gboolean descends) {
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

static GArray *list_children(ClewOutline *outline, guint32 node) {
    GArray *known = g_hash_table_lookup(outline->orders, GUINT_TO_POINTER(node));
    if (known)
        return g_array_ref(known);
    GArray *children = clew_ids_new();
    CLEW_FOREACH_CHILD (child, outline->table->tree, node)
        if (!outline->kept || clew_id_set_has(outline->kept, child))
            clew_ids_add(children, child);
    if (children->len > 1) {
        sort_nodes(outline, children, outline->sorted_by, outline->descends);
        sort_nodes(outline, children, outline->grouped_by, FALSE);
    }
    if (children->len >= FEWEST_REMEMBERED)
        g_hash_table_insert(outline->orders, GUINT_TO_POINTER(node), g_array_ref(children));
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

static gboolean holds_revealed(const ClewOutline *outline, const guint32 *nodes, guint n_nodes) {
    for (guint i = 0; i < n_nodes; i++)
        if (outline->revealed >= nodes[i] &&
            outline->revealed < outline->table->tree->end[nodes[i]])
            return TRUE;
    return FALSE;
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
            if (holds_revealed(outline, &g_array_index(children, guint32, i), end - i))
                clew_bits_set(outline->open_groups, first);
            i = clew_bits_get(outline->open_groups, first) ? i : end;
        }
        for (; i < end; i++)
            add_rows(outline, clew_ids_get(children, i), rows);
    }
}

static void take_order(gpointer node, gpointer children, gpointer orders) {
    g_hash_table_insert(orders, node, g_array_ref(children));
}

void clew_outline_list(ClewOutline *copy, const ClewOutline *earlier) {
    gboolean keeps_same =
        earlier && earlier->table == copy->table && g_strcmp0(earlier->filter, copy->filter) == 0;
    copy->rows = clew_ids_new();
    copy->group_sizes = g_hash_table_new(NULL, NULL);
    copy->orders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    if (keeps_same && earlier->kept)
        copy->kept = clew_id_set_ref(earlier->kept);
    else if (copy->filter)
        copy->kept = clew_table_filter(copy->table, copy->filter, &copy->filter_error);
    if (keeps_same && earlier->sorted_by == copy->sorted_by &&
        earlier->descends == copy->descends && earlier->grouped_by == copy->grouped_by)
        g_hash_table_foreach(earlier->orders, take_order, copy->orders);
    add_rows(copy, 0, copy->rows);
    copy->revealed = 0;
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

void clew_outline_reveal(ClewOutline *outline, guint32 node) {
    outline->revealed = node;
    for (; node != 0; node = outline->table->tree->parent[node])
        clew_bits_set(outline->open, outline->table->tree->parent[node]);
}

guint clew_outline_depth(const ClewOutline *outline, guint32 row) {
    guint depth = 0;
    for (guint32 node = clew_row_node(row); node != 0; node = outline->table->tree->parent[node])
        depth += value_in(outline, outline->grouped_by, node).kind == CLEW_NIL ? 1 : 2;
    return clew_row_is_heading(row) && depth > 0 ? depth - 1 : depth;
}

static ClewUnit unit_of(const ClewOutline *outline, ClewQuark name) {
    const ClewTableColumn *column = clew_table_find(outline->table, name);
    return column ? column->unit : CLEW_UNIT_NONE;
}

char *clew_outline_label(const ClewOutline *outline, guint32 row) {
    const ClewTree *tree = outline->table->tree;
    guint32 node = clew_row_node(row);
    if (row == 0)
        return g_strdup(clew_quark_text(clew_tree_name(tree, 0)));
    if (!clew_row_is_heading(row))
        return clew_value_to_string(clew_node(tree, node));
    g_autofree char *value = clew_cell_text(value_in(outline, outline->grouped_by, node),
                                            unit_of(outline, outline->grouped_by));
    return g_strdup_printf(
        "%s = %s (%u %s)", clew_quark_text(outline->grouped_by), value,
        GPOINTER_TO_UINT(g_hash_table_lookup(outline->group_sizes, GUINT_TO_POINTER(node))),
        clew_quark_text(clew_tree_name(tree, node)));
}

ClewValue clew_outline_value(const ClewOutline *outline, guint32 row, ClewQuark column) {
    if (clew_row_is_heading(row) && column != outline->grouped_by)
        return clew_nil();
    return value_in(outline, column, clew_row_node(row));
}

char *clew_outline_cell(const ClewOutline *outline, guint32 row, ClewQuark column) {
    return column
               ? clew_cell_text(clew_outline_value(outline, row, column), unit_of(outline, column))
               : clew_outline_label(outline, row);
}

char *clew_outline_text(const ClewOutline *outline, const GArray *rows, const GArray *columns) {
    GString *text = g_string_new("node");
    for (guint i = 1; i < columns->len; i++)
        g_string_append_printf(text, "\t%s", clew_quark_text(clew_ids_get(columns, i)));
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = clew_ids_get(rows, i);
        g_autofree char *label = clew_outline_label(outline, row);
        g_string_append(g_string_append_c(text, '\n'), label);
        for (guint j = 1; j < columns->len; j++) {
            ClewValue value = clew_outline_value(outline, row, clew_ids_get(columns, j));
            g_string_append_c(text, '\t');
            if (value.kind != CLEW_NIL)
                clew_value_append(text, value);
        }
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
