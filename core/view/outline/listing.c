/* Works out the rows of an outline. */
#include "view/outline/cells.h"
#include "view/outline/columns.h"
#include "view/outline/filter.h"

enum { FEWEST_REMEMBERED = 1000 };

typedef struct {
    ClewValue value;
    guint32 row;
} Key;

/* Line 99 of a file comes before its line 100. */
static int compare_values(const ClewValue *a, const ClewValue *b) {
    if (a->kind == CLEW_STRING && b->kind == CLEW_STRING && a->string != b->string)
        return strverscmp(clew_quark_text(a->string), clew_quark_text(b->string));
    return clew_value_compare(a, b);
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer descends) {
    return descends ? compare_values(b, a) : compare_values(a, b);
}

/* Stable, and with the rows that have no value last. Without a column, headings go by their keys.
 */
static void sort_rows(const ClewOutline *outline, GArray *rows, ClewQuark column,
                      gboolean descends) {
    g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(Key), rows->len);
    guint32 *ids = &g_array_index(rows, guint32, 0);
    guint blanks_from = rows->len;
    for (guint i = rows->len; i-- > 0;) {
        Key key = {column ? clew_outline_value(outline, ids[i], column)
                          : clew_outline_group_at(outline, ids[i])->key,
                   ids[i]};
        if (key.value.kind == CLEW_NIL)
            ids[--blanks_from] = key.row;
        else
            g_array_append_val(keys, key);
    }
    /* The keys are in reverse, so they are sorted the other way and read backwards. */
    g_array_sort_with_data(keys, compare_keys, GINT_TO_POINTER(!descends));
    for (guint i = 0; i < keys->len; i++)
        ids[i] = g_array_index(keys, Key, keys->len - 1 - i).row;
}

static GArray *list_parts(const ClewOutline *outline, const ClewGroup *group) {
    GArray *rows = g_array_copy(group->parts);
    if (group->depth == outline->pivot->n_keys || rows->len == 0)
        return rows;
    for (guint i = 0; i < rows->len; i++)
        g_array_index(rows, guint32, i) |= CLEW_HEADING;
    sort_rows(outline, rows, 0, !outline->sorted_by && outline->descends);
    return rows;
}

static GArray *list_below(ClewOutline *outline, guint32 row) {
    GArray *known = g_hash_table_lookup(outline->orders, GUINT_TO_POINTER(row));
    if (known)
        return g_array_ref(known);
    const ClewGroup *group = clew_outline_group_at(outline, row);
    GArray *rows = group ? list_parts(outline, group) : clew_ids_new();
    if (!group)
        CLEW_FOREACH_CHILD (child, outline->table->tree, row)
            if (!outline->kept || clew_id_set_has(outline->kept, child))
                clew_ids_add(rows, child);
    if (rows->len > 1 && outline->sorted_by)
        sort_rows(outline, rows, outline->sorted_by, outline->descends);
    if (rows->len >= FEWEST_REMEMBERED)
        g_hash_table_insert(outline->orders, GUINT_TO_POINTER(row), g_array_ref(rows));
    return rows;
}

/* The row below this one that only the selection brings into the list, or CLEW_NONE. */
static guint32 find_stray(const ClewOutline *outline, guint32 row) {
    if (!clew_outline_leaves_out(outline, outline->selected))
        return CLEW_NONE;
    guint32 stray = outline->selected;
    while (stray != 0 && clew_outline_parent(outline, stray) != row)
        stray = clew_outline_parent(outline, stray);
    return clew_outline_leaves_out(outline, stray) ? stray : CLEW_NONE;
}

static void add_rows(ClewOutline *outline, guint32 row) {
    clew_ids_add(outline->rows, row);
    if (!clew_outline_is_open(outline, row))
        return;
    guint32 stray = find_stray(outline, row);
    if (stray != CLEW_NONE)
        add_rows(outline, stray);
    g_autoptr(GArray) below = list_below(outline, row);
    for (guint i = 0; i < below->len; i++)
        add_rows(outline, clew_ids_get(below, i));
}

static gboolean have_same_items(const GPtrArray *a, const GPtrArray *b) {
    gboolean same = a->len == b->len;
    for (guint i = 0; same && i < a->len; i++)
        same = a->pdata[i] == b->pdata[i];
    return same;
}

/* `earlier` has the same table and filter, or is NULL. */
static void gather(ClewOutline *copy, const ClewOutline *earlier) {
    g_autoptr(GPtrArray) rules = clew_outline_list_wanted(copy);
    if (earlier && earlier->pivot && earlier->grouping.nodes == copy->grouping.nodes &&
        memcmp(earlier->grouping.keys, copy->grouping.keys, sizeof copy->grouping.keys) == 0 &&
        have_same_items(earlier->pivot->rules, rules))
        copy->pivot = clew_pivot_ref(earlier->pivot);
    else
        copy->pivot = clew_pivot_new(copy->table, &copy->grouping, copy->kept, rules);
}

static GArray *count_finds_by_group(const ClewOutline *outline) {
    const ClewPivot *pivot = outline->pivot;
    GArray *counts =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), pivot->groups->len);
    CLEW_FOREACH_NODE (member, pivot->members) {
        guint32 count = clew_outline_can_open(outline, member)
                            ? clew_count_finds(outline->finds, outline->table->tree, member)
                            : (guint32)clew_id_set_has(outline->finds, member);
        for (const ClewGroup *group = count ? clew_pivot_group_of(pivot, member) : NULL; group;
             group = group->parent)
            g_array_index(counts, guint32, group->index) += count;
    }
    return counts;
}

/* `earlier` has the same tree, or is NULL. */
static void search(ClewOutline *copy, const ClewOutline *earlier) {
    gboolean is_same = earlier && earlier->search == copy->search;
    copy->finds =
        is_same ? clew_id_set_ref(earlier->finds) : clew_table_search(copy->table, copy->search);
    if (copy->pivot)
        copy->finds_by_group = is_same && earlier->pivot == copy->pivot
                                   ? g_array_ref(earlier->finds_by_group)
                                   : count_finds_by_group(copy);
}

static void take_order(gpointer row, gpointer below, gpointer orders) {
    g_hash_table_insert(orders, row, g_array_ref(below));
}

void clew_outline_list(ClewOutline *copy, const ClewOutline *earlier) {
    const ClewOutline *of_tree =
        earlier && earlier->table->tree == copy->table->tree ? earlier : NULL;
    const ClewOutline *of_table = earlier && earlier->table == copy->table ? earlier : NULL;
    const ClewOutline *of_filter =
        of_table && g_strcmp0(of_table->filter, copy->filter) == 0 ? of_table : NULL;
    copy->places = of_tree ? clew_places_ref(of_tree->places) : clew_places_new(copy->table->tree);
    copy->rules = of_table ? g_array_ref(of_table->rules) : clew_total_rules_new(copy->table);
    if (of_filter && of_filter->kept)
        copy->kept = clew_id_set_ref(of_filter->kept);
    else if (copy->filter)
        copy->kept = clew_table_filter(copy->table, copy->filter, &copy->filter_error);
    if (copy->grouping.nodes)
        gather(copy, of_filter);
    if (copy->search)
        search(copy, of_tree);
    copy->orders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    if (of_filter && of_filter->pivot == copy->pivot && of_filter->sorted_by == copy->sorted_by &&
        of_filter->descends == copy->descends)
        g_hash_table_foreach(of_filter->orders, take_order, copy->orders);
    for (guint32 row = copy->selected; copy->reveals && row != 0;) {
        row = clew_outline_parent(copy, row);
        clew_outline_set_open(copy, copy, row, TRUE);
    }
    copy->reveals = FALSE;
    copy->rows = clew_ids_new();
    add_rows(copy, 0);
    copy->columns = clew_outline_choose_columns(copy);
}
