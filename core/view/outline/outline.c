/* The user's choices, and how the rows of a listed outline stand to each other. */
#include "view/outline/outline.h"

ClewOutline *clew_outline_new(const ClewTable *table) {
    const ClewTree *tree = table->tree;
    ClewOutline *outline = g_atomic_rc_box_new0(ClewOutline);
    outline->table = clew_table_ref(table);
    outline->open = clew_bits_new(tree->n_nodes);
    outline->shown = clew_ids_new();
    outline->hidden = clew_ids_new();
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
        .sorted_by = outline->sorted_by,
        .descends = outline->descends,
        .grouping = outline->grouping,
        .filter = outline->filter ? g_ref_string_acquire(outline->filter) : NULL,
        .shown = g_array_copy(outline->shown),
        .hidden = g_array_copy(outline->hidden),
        .search = outline->search ? clew_search_ref(outline->search) : NULL,
        .selected = outline->selected,
        .reveals = outline->reveals,
    };
    if (copy->grouping.nodes)
        clew_id_set_ref(copy->grouping.nodes);
    for (guint i = 0; i < CLEW_MOST_KEYS; i++)
        copy->open_groups[i] = g_memdup2(outline->open_groups[i], size);
    return copy;
}

ClewOutline *clew_outline_ref(const ClewOutline *outline) {
    return g_atomic_rc_box_acquire((ClewOutline *)outline);
}

static void clear_outline(gpointer data) {
    ClewOutline *outline = data;
    g_clear_pointer(&outline->orders, g_hash_table_unref);
    g_clear_pointer(&outline->finds_by_group, g_array_unref);
    g_clear_pointer(&outline->finds, clew_id_set_unref);
    g_clear_pointer(&outline->pivot, clew_pivot_unref);
    g_clear_error(&outline->filter_error);
    g_clear_pointer(&outline->kept, clew_id_set_unref);
    g_clear_pointer(&outline->places, clew_places_unref);
    g_clear_pointer(&outline->rules, g_array_unref);
    g_clear_pointer(&outline->columns, g_array_unref);
    g_clear_pointer(&outline->rows, g_array_unref);
    g_clear_pointer(&outline->search, clew_search_unref);
    g_array_unref(outline->hidden);
    g_array_unref(outline->shown);
    g_clear_pointer(&outline->filter, g_ref_string_release);
    clew_outline_group(outline, (ClewGrouping){0});
    g_free(outline->open);
    clew_table_unref(outline->table);
}

void clew_outline_unref(ClewOutline *outline) {
    g_atomic_rc_box_release_full(outline, clear_outline);
}

void clew_outline_group(ClewOutline *outline, ClewGrouping grouping) {
    g_clear_pointer(&outline->grouping.nodes, clew_id_set_unref);
    outline->grouping = grouping;
    for (guint i = 0; i < CLEW_MOST_KEYS; i++) {
        g_free(outline->open_groups[i]);
        outline->open_groups[i] =
            grouping.keys[i] ? clew_bits_new(outline->table->tree->n_nodes) : NULL;
    }
    if (grouping.nodes)
        clew_bits_set(outline->open, 0);
}

void clew_outline_show_column(ClewOutline *outline, ClewQuark name, gboolean shows) {
    GArray *other = shows ? outline->hidden : outline->shown;
    for (guint i = other->len; i-- > 0;)
        if (clew_ids_get(other, i) == name)
            g_array_remove_index(other, i);
    if (!clew_ids_contain(shows ? outline->shown : outline->hidden, name))
        clew_ids_add(shows ? outline->shown : outline->hidden, name);
}

const ClewGroup *clew_outline_group_at(const ClewOutline *outline, guint32 row) {
    if (!outline->pivot || (row != 0 && !clew_row_is_heading(row)))
        return NULL;
    return clew_pivot_group(outline->pivot, row & ~CLEW_HEADING);
}

void clew_outline_set_open(ClewOutline *outline, const ClewOutline *listed, guint32 row,
                           gboolean open) {
    const ClewTree *tree = outline->table->tree;
    if (clew_row_is_heading(row)) {
        const ClewGroup *group = clew_outline_group_at(listed, row);
        if (outline->open_groups[group->depth - 1])
            (open ? clew_bits_set : clew_bits_unset)(outline->open_groups[group->depth - 1],
                                                     group->first);
        return;
    }
    (open ? clew_bits_set : clew_bits_unset)(outline->open, row);
    /* A bracket that is all there is below a node says nothing by itself. */
    while (open && ++row < tree->n_nodes && tree->parent[row] == row - 1 &&
           tree->end[row] == tree->end[row - 1] && clew_tree_role(tree, row) == CLEW_ROLE_GROUP)
        clew_bits_set(outline->open, row);
}

gboolean clew_outline_is_open(const ClewOutline *outline, guint32 row) {
    if (!clew_row_is_heading(row))
        return clew_bits_get(outline->open, row) && clew_outline_can_open(outline, row);
    const ClewGroup *group = clew_outline_group_at(outline, row);
    return clew_bits_get(outline->open_groups[group->depth - 1], group->first);
}

/* A member that holds others stays closed, since those have their rows in their own groups. */
static gboolean holds_members(const ClewPivot *pivot, guint32 node) {
    return clew_id_set_rank(pivot->members, pivot->table->tree->end[node]) >
           clew_id_set_rank(pivot->members, node + 1);
}

gboolean clew_outline_leaves_out(const ClewOutline *outline, guint32 row) {
    const ClewPivot *pivot = outline->pivot;
    if (row == 0 || clew_row_is_heading(row))
        return FALSE;
    if (!pivot)
        return outline->kept && !clew_id_set_has(outline->kept, row);
    guint32 member = row;
    while (member != 0 && !clew_id_set_has(pivot->members, member))
        member = outline->table->tree->parent[member];
    return member == 0 || (member != row && holds_members(pivot, member));
}

gboolean clew_outline_can_open(const ClewOutline *outline, guint32 row) {
    if (clew_outline_group_at(outline, row))
        return TRUE;
    guint32 end = outline->table->tree->end[row];
    if (clew_outline_leaves_out(outline, row))
        return !outline->pivot && outline->selected > row && outline->selected < end;
    return end > row + 1 && !(outline->pivot && holds_members(outline->pivot, row));
}

guint32 clew_outline_parent(const ClewOutline *outline, guint32 row) {
    const ClewPivot *pivot = outline->pivot;
    const ClewGroup *group = NULL;
    if (clew_row_is_heading(row))
        group = clew_outline_group_at(outline, row)->parent;
    else if (pivot && clew_id_set_has(pivot->members, row))
        group = clew_pivot_group_of(pivot, row);
    if (group)
        return group->parent ? group->index | CLEW_HEADING : 0;
    return pivot && clew_outline_leaves_out(outline, row) ? 0 : outline->table->tree->parent[row];
}

guint clew_outline_depth(const ClewOutline *outline, guint32 row) {
    guint depth = 0;
    for (; row != 0; row = clew_outline_parent(outline, row))
        depth++;
    return depth;
}

guint32 clew_outline_row_for(const ClewOutline *outline, guint32 node) {
    guint32 found = node;
    for (guint32 row = node; row != 0;) {
        row = clew_outline_parent(outline, row);
        found = clew_outline_is_open(outline, row) ? found : row;
    }
    return found;
}

guint32 clew_outline_count_finds(const ClewOutline *outline, guint32 row) {
    if (!outline->finds)
        return 0;
    gboolean is_open = clew_outline_is_open(outline, row);
    if (clew_row_is_heading(row))
        return is_open ? 0 : clew_ids_get(outline->finds_by_group, row & ~CLEW_HEADING);
    return is_open ? (guint32)clew_id_set_has(outline->finds, row)
                   : clew_count_finds(outline->finds, outline->table->tree, row);
}
