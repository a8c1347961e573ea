#include "view/outline/pivot.h"

#include "base/containers/hash.h"

enum { MOST_GROUPS = 100000 };

static gboolean is_rank(const ClewTableColumn *column) {
    return !column->holders && column->field == CLEW_FIELD_PID;
}

/* Its own value, or the one that it inherits. */
static ClewValue key_at(const ClewTable *table, const ClewTableColumn *column, guint32 node) {
    guint32 holder = node;
    while (column->holders && holder != CLEW_NONE && !clew_id_set_has(column->holders, holder))
        holder = table->tree->parent[holder];
    return holder == CLEW_NONE ? clew_nil() : clew_table_get(table, column, holder);
}

/* A chain that follows a message has events of other ranks. */
static gboolean is_on_one_rank(const ClewTree *tree, guint32 node) {
    guint32 rank = clew_tree_pid(tree, node);
    for (guint32 below = node; rank != CLEW_NONE && !tree->stored && below < tree->end[node];
         below++)
        if (clew_tree_is_leaf(tree, below) &&
            !clew_history_runs_on(tree->history, tree->subject[below], rank))
            return FALSE;
    return rank != CLEW_NONE;
}

static gboolean lies_below(const ClewTree *tree, const ClewTableColumn *key, guint32 node) {
    if (is_rank(key))
        return !is_on_one_rank(tree, node);
    if (!key->holders)
        return TRUE;
    return !clew_id_set_has(key->holders, node) &&
           clew_id_set_next(key->holders, node) < tree->end[node];
}

static guint32 count_within(const ClewIdSet *set, const ClewTree *tree, guint32 node) {
    return clew_id_set_rank(set, tree->end[node]) - clew_id_set_rank(set, node);
}

static gboolean is_whole(const ClewPivot *pivot, const ClewIdSet *kept, guint32 node) {
    const ClewTree *tree = pivot->table->tree;
    guint32 size = tree->end[node] - node;
    if (kept && count_within(kept, tree, node) < size)
        return FALSE;
    for (guint i = 0; size > 1 && i < pivot->n_keys; i++)
        if (lies_below(tree, pivot->keys[i], node))
            return FALSE;
    return TRUE;
}

static ClewIdSet *find_members(const ClewPivot *pivot, const ClewIdSet *nodes,
                               const ClewIdSet *kept) {
    const ClewTree *tree = pivot->table->tree;
    guint64 *members = clew_bits_new(tree->n_nodes);
    CLEW_FOREACH_NODE (top, nodes) {
        for (guint32 node = top; node < tree->end[top];) {
            gboolean is_member = node > 0 && is_whole(pivot, kept, node);
            if (is_member)
                clew_bits_set(members, node);
            node = is_member || (kept && !clew_id_set_has(kept, node)) ? tree->end[node] : node + 1;
        }
    }
    return clew_id_set_new(members, tree->n_nodes);
}

static guint hash_group(gconstpointer data) {
    const ClewGroup *group = data;
    return (guint)clew_hash_mix(group->parent->index, clew_value_hash(&group->key));
}

static gboolean are_same_group(gconstpointer a, gconstpointer b) {
    const ClewGroup *x = a;
    const ClewGroup *y = b;
    return x->parent == y->parent && x->is_rest == y->is_rest && clew_value_equal(&x->key, &y->key);
}

static ClewGroup *add_group(const ClewPivot *pivot, const ClewGroup *like, guint32 first) {
    ClewGroup *group = g_malloc0(sizeof *group + pivot->rules->len * sizeof(ClewSubtotal));
    *group = *like;
    group->index = pivot->groups->len;
    group->first = first;
    group->parts = clew_ids_new();
    g_ptr_array_add(pivot->groups, group);
    if (group->parent) {
        group->depth = group->parent->depth + 1;
        clew_ids_add(group->parent->parts, group->index);
        g_hash_table_add(pivot->by_key, group);
    }
    return group;
}

static void free_group(gpointer data) {
    g_array_unref(((ClewGroup *)data)->parts);
    g_free(data);
}

/* Makes the groups that a member is the first of, which happens only while the pivot is made. */
static ClewGroup *find_group(const ClewPivot *pivot, guint32 member) {
    ClewGroup *group = pivot->groups->pdata[0];
    for (guint i = 0; i < pivot->n_keys; i++) {
        ClewGroup like = {group, key_at(pivot->table, pivot->keys[i], member)};
        group = g_hash_table_lookup(pivot->by_key, &like);
        if (!group && pivot->groups->len > MOST_GROUPS) {
            like = (ClewGroup){like.parent, .is_rest = TRUE};
            group = g_hash_table_lookup(pivot->by_key, &like);
        }
        group = group ? group : add_group(pivot, &like, member);
    }
    return group;
}

const ClewGroup *clew_pivot_group_of(const ClewPivot *pivot, guint32 member) {
    return find_group(pivot, member);
}

static guint32 place_among_inner(const ClewTree *tree, guint32 node) {
    return node - clew_id_set_rank(clew_tree_leaves(tree), node);
}

ClewValue clew_pivot_get(const ClewPivot *pivot, guint rule, guint32 member) {
    const ClewTree *tree = pivot->table->tree;
    if (clew_tree_is_leaf(tree, member))
        return clew_total_rule_get(pivot->rules->pdata[rule], member);
    return clew_column_get(&pivot->gathered[rule], place_among_inner(tree, member));
}

/* A routine within a call of itself is already part of that one's inclusive time. */
static void add_member(const ClewPivot *pivot, guint32 member) {
    const ClewTree *tree = pivot->table->tree;
    ClewGroup *innermost = find_group(pivot, member);
    clew_ids_add(innermost->parts, member);
    for (guint i = 0; i < pivot->rules->len; i++) {
        const ClewTotalRule *rule = pivot->rules->pdata[i];
        if (!clew_tree_is_leaf(tree, member))
            clew_column_set(&pivot->gathered[i], place_among_inner(tree, member),
                            clew_total_rule_gather(rule, member));
        ClewValue value = clew_pivot_get(pivot, i, member);
        for (ClewGroup *group = innermost; group; group = group->parent)
            if (member >= group->covered || rule->excludes_below || rule->kind != CLEW_TOTAL_SUM)
                clew_subtotal_add(&group->totals[i], rule->kind, value);
    }
    for (ClewGroup *group = innermost; group; group = group->parent) {
        group->count++;
        group->covered = MAX(group->covered, tree->end[member]);
    }
}

static void find_largest(const ClewPivot *pivot) {
    const GArray *outermost = clew_pivot_group(pivot, 0)->parts;
    for (guint i = 0; i < outermost->len; i++) {
        const ClewSubtotal *totals = clew_pivot_group(pivot, clew_ids_get(outermost, i))->totals;
        for (guint rule = 0; rule < pivot->rules->len; rule++)
            if (clew_value_is_number(totals[rule].value))
                pivot->largest[rule] =
                    fmax(pivot->largest[rule], clew_value_to_real(totals[rule].value));
    }
}

ClewPivot *clew_pivot_new(const ClewTable *table, const ClewGrouping *grouping,
                          const ClewIdSet *kept, GPtrArray *rules) {
    if (!clew_table_find(table, grouping->keys[0]))
        return NULL;
    ClewPivot *pivot = g_atomic_rc_box_new0(ClewPivot);
    pivot->table = clew_table_ref(table);
    for (guint i = 0; i < CLEW_MOST_KEYS && clew_table_find(table, grouping->keys[i]); i++)
        pivot->keys[pivot->n_keys++] = clew_table_find(table, grouping->keys[i]);
    pivot->rules = g_ptr_array_ref(rules);
    pivot->members = find_members(pivot, grouping->nodes, kept);
    pivot->groups = g_ptr_array_new_with_free_func(free_group);
    pivot->by_key = g_hash_table_new(hash_group, are_same_group);
    pivot->gathered = g_new0(ClewColumn, rules->len);
    pivot->largest = g_new0(double, rules->len);
    add_group(pivot, &(ClewGroup){0}, 0);
    CLEW_FOREACH_NODE (member, pivot->members)
        add_member(pivot, member);
    find_largest(pivot);
    return pivot;
}

ClewPivot *clew_pivot_ref(const ClewPivot *pivot) {
    return g_atomic_rc_box_acquire((ClewPivot *)pivot);
}

static void clear_pivot(gpointer data) {
    ClewPivot *pivot = data;
    for (guint i = 0; i < pivot->rules->len; i++)
        clew_column_clear(&pivot->gathered[i]);
    g_free(pivot->gathered);
    g_free(pivot->largest);
    g_hash_table_unref(pivot->by_key);
    g_ptr_array_unref(pivot->groups);
    clew_id_set_unref(pivot->members);
    g_ptr_array_unref(pivot->rules);
    clew_table_unref(pivot->table);
}

void clew_pivot_unref(ClewPivot *pivot) {
    g_atomic_rc_box_release_full(pivot, clear_pivot);
}

/* The name that `foreach` needs for the nodes to gather. */
static const char *name_gathered(const ClewTree *tree, const ClewTableColumn *column,
                                 guint32 node) {
    if (is_rank(column))
        for (guint i = 0; i < tree->kinds->len; i++)
            if (g_array_index(tree->kinds, ClewNodeKind, i).role == CLEW_ROLE_PROC)
                return clew_quark_text(g_array_index(tree->kinds, ClewNodeKind, i).name);
    if (!column->holders)
        return "leaf";
    if (node == CLEW_NONE || node == 0)
        node = column->holders->count ? clew_id_set_nth(column->holders, column->holders->count - 1)
                                      : 0;
    return clew_quark_text(clew_tree_name(tree, node));
}

char *clew_phrase_group(const ClewTable *table, const ClewTableColumn *column, guint32 node) {
    const char *name = clew_quark_text(column->name);
    return g_strdup_printf("with %s foreach %s create partition by_%s wrt %s",
                           clew_quark_text(clew_tree_name(table->tree, 0)),
                           name_gathered(table->tree, column, node), *name == '`' ? "value" : name,
                           name);
}

static ClewIdSet *list_timed(const ClewTree *tree) {
    guint64 *bits = clew_bits_new(tree->n_nodes);
    for (guint32 node = 0; node < tree->n_nodes; node++)
        if (clew_stored_node(tree->stored, node)->tier == CLEW_TIER_TIMED)
            clew_bits_set(bits, node);
    return clew_id_set_new(bits, tree->n_nodes);
}

/* No name covers all routines or regions, so each stands for all. */
ClewGrouping clew_grouping_of(const ClewTable *table, const ClewPartition *partition) {
    const ClewTree *tree = table->tree;
    guint32 first = clew_id_set_next(partition->nodes, 0);
    gboolean is_timed =
        tree->stored && clew_stored_node(tree->stored, first)->tier == CLEW_TIER_TIMED;
    return (ClewGrouping){{partition->statement->expr->name.text},
                          is_timed ? list_timed(tree) : clew_id_set_ref(partition->nodes)};
}
