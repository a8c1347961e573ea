/* Partitions: nodes grouped by the value of an attribute, and the tree seen through them. */
#include "base/suggestion.h"
#include "base/text.h"
#include "session/json.h"
#include "session/run.h"
#include "tree/node.h"

static int find_partition(const ClewState *state, ClewQuark name) {
    for (guint i = 0; i < state->partitions->len; i++)
        if (g_array_index(state->partitions, ClewPartition, i).statement->name.text == name)
            return (int)i;
    return -1;
}

gboolean clew_run_partition(ClewRun *run) {
    ClewStatement *statement = run->statement;
    g_auto(ClewAnchors) anchors = {0};
    if (!clew_run_find_anchors(run, &anchors) ||
        !clew_bind_attribute(&run->scope, statement, statement->expr, run->error))
        return FALSE;
    int old = find_partition(run->draft, statement->name.text);
    if (old >= 0)
        g_array_remove_index(run->draft->partitions, (guint)old);
    clew_state_add_partition(run->draft, &(ClewPartition){statement, (ClewTree *)anchors.tree,
                                                          anchors.nodes, anchors.named});
    return TRUE;
}

typedef struct {
    guint32 class; /* CLEW_NONE for nil */
    guint32 node;
} Member;

typedef struct {
    const ClewPartition *partition;
    ClewClasses *classes;
    GArray *class_of; /* by rank in the partition */
    guint64 *in_view;
    GString *out;
    json_object *groups; /* or NULL */
} Viewer;

static gboolean classify(ClewValue anchor G_GNUC_UNUSED, ClewValue value, gpointer data,
                         GError **error G_GNUC_UNUSED) {
    Viewer *viewer = data;
    clew_ids_add(viewer->class_of, clew_classes_add(viewer->classes, value));
    return TRUE;
}

static int compare_members(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Member *)a)->class, ((const Member *)b)->class);
}

static void append_ranks(GString *out, const ClewTree *tree, const GArray *nodes) {
    g_autoptr(GArray) pids = clew_ids_new();
    for (guint i = 0; i < nodes->len; i++)
        if (clew_tree_pid(tree, clew_ids_get(nodes, i)) != CLEW_NONE)
            clew_ids_add(pids, clew_tree_pid(tree, clew_ids_get(nodes, i)));
    clew_ids_sort_unique(pids);
    if (pids->len > 0)
        clew_append_ids(g_string_append(out, pids->len > 1 ? " on ranks " : " on rank "), pids);
}

static void append_group(const Viewer *viewer, guint32 class, const GArray *nodes, int depth) {
    const ClewPartition *partition = viewer->partition;
    const ClewStatement *statement = partition->statement;
    ClewValue value = class == CLEW_NONE ? clew_nil() : clew_classes_value(viewer->classes, class);
    GString *out = viewer->out;
    g_string_append_printf(out, "%*s%s = ", 2 * depth, "", clew_word_text(statement->expr->name));
    clew_value_append_briefly(out, value, 60);
    g_autoptr(GArray) indexes = clew_ids_new();
    for (guint i = 0; i < nodes->len; i++)
        clew_ids_add(indexes, clew_id_set_rank(partition->named, clew_ids_get(nodes, i)));
    g_string_append_printf(out, ": %u %s ", nodes->len, clew_word_text(statement->each));
    clew_append_ids(out, indexes);
    append_ranks(out, partition->tree, nodes);
    g_string_append_c(out, '\n');
    if (viewer->groups) {
        json_object *group = json_object_new_object();
        json_object_object_add(group, "value", clew_json_value(value));
        json_object_object_add(group, "nodes", clew_json_nodes(partition->tree, nodes));
        json_object_array_add(viewer->groups, group);
    }
}

static void append_groups(const Viewer *viewer, GArray *members, int depth) {
    g_array_sort(members, compare_members);
    g_autoptr(GArray) nodes = clew_ids_new();
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        clew_ids_add(nodes, member->node);
        if (i + 1 == members->len || member[1].class != member->class) {
            append_group(viewer, member->class, nodes, depth);
            g_array_set_size(nodes, 0);
        }
    }
}

static gboolean shows_member(const Viewer *viewer, guint32 from, guint32 to) {
    const ClewIdSet *nodes = viewer->partition->nodes;
    for (guint32 node = clew_id_set_next(nodes, from); node < to;
         node = clew_id_set_next(nodes, node + 1))
        if (clew_bits_get(viewer->in_view, node))
            return TRUE;
    return FALSE;
}

/* Siblings from..to-1: first those in the partition, grouped; then those with more of it below. */
static void append_siblings(const Viewer *viewer, guint32 from, guint32 to, int depth) {
    const ClewTree *tree = viewer->partition->tree;
    const ClewIdSet *nodes = viewer->partition->nodes;
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    for (guint32 node = from; node < to; node = tree->end[node]) {
        if (shows_member(viewer, node, node + 1)) {
            Member member = {clew_ids_get(viewer->class_of, clew_id_set_rank(nodes, node)), node};
            g_array_append_val(members, member);
        }
    }
    append_groups(viewer, members, depth);
    for (guint32 node = from; node < to; node = tree->end[node]) {
        if (!shows_member(viewer, node + 1, tree->end[node]))
            continue;
        g_string_append_printf(viewer->out, "%*s", 2 * depth, "");
        clew_value_append(viewer->out, clew_node(tree, node));
        g_string_append_c(viewer->out, '\n');
        append_siblings(viewer, node + 1, tree->end[node], depth + 1);
    }
}

static const ClewPartition *expect_partition(ClewRun *run) {
    ClewWord name = run->statement->name;
    GArray *partitions = run->draft->partitions;
    int index = find_partition(run->draft, name.text);
    if (index >= 0)
        return &g_array_index(partitions, ClewPartition, index);
    ClewSuggestion suggestion = {.wanted = clew_word_text(name)};
    for (guint i = 0; i < partitions->len; i++)
        clew_suggestion_offer(
            &suggestion,
            clew_word_text(g_array_index(partitions, ClewPartition, i).statement->name));
    g_autofree char *hint = clew_suggestion_format(&suggestion);
    clew_fail_at(run->error, name.span, CLEW_ERROR_SCRIPT, "unknown partition '%s'%s",
                 clew_word_text(name), hint);
    return NULL;
}

static gboolean classify_all(ClewRun *run, Viewer *viewer) {
    const ClewPartition *partition = viewer->partition;
    ClewContext context = clew_run_context(run);
    g_autoptr(ClewEval) eval = clew_eval_new(&context);
    if (!clew_eval_nodes(eval, partition->statement->expr, partition->tree, partition->nodes,
                         classify, viewer, run->error))
        return FALSE;
    clew_run_add_eval_hints(run, eval);
    g_autofree guint32 *renumbered = clew_classes_sort(viewer->classes);
    for (guint i = 0; i < viewer->class_of->len; i++) {
        guint32 *class = &g_array_index(viewer->class_of, guint32, i);
        *class = *class == CLEW_NONE ? CLEW_NONE : renumbered[*class];
    }
    return TRUE;
}

gboolean clew_run_view(ClewRun *run) {
    g_autoptr(ClewIdSet) roots = clew_run_find_scope(run);
    const ClewPartition *partition = roots ? expect_partition(run) : NULL;
    if (!partition)
        return FALSE;
    const ClewTree *tree = run->scope.tree;
    g_autoptr(ClewClasses) classes = clew_classes_new();
    g_autoptr(GArray) class_of = clew_ids_new();
    g_autofree guint64 *in_view = clew_tree_cover(tree, roots);
    Viewer viewer = {partition, classes, class_of, in_view, run->report.text, NULL};
    if (partition->tree != tree || !shows_member(&viewer, 0, tree->n_nodes))
        return clew_fail_at(run->error, run->statement->scope->span, CLEW_ERROR_SCRIPT,
                            "no node of the partition '%s' lies here; it groups the %s of %s",
                            clew_word_text(run->statement->name),
                            clew_word_text(partition->statement->each),
                            clew_quark_text(clew_tree_name(partition->tree, 0)));
    if (!classify_all(run, &viewer))
        return FALSE;
    viewer.groups = clew_run_add_json_array(run, "groups");
    append_siblings(&viewer, 0, tree->n_nodes, 1);
    return TRUE;
}
