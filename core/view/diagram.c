/* Chooses the boxes of a diagram. */
#include "view/diagram.h"

#include "base/containers/hash.h"
#include "base/text.h"
#include "tree/label.h"
#include "tree/node.h"

enum { LONGEST_UNFOLDED = 6, MOST_ODD = 8, MOST_SHAPES = 12, RARE_SHARE = 16, LONGEST_LABEL = 44 };

static gboolean holds_selection(const ClewDiagram *diagram, guint32 node) {
    return diagram->selected >= node && diagram->selected < diagram->table->tree->end[node];
}

/* Its own class or else, if it `folds`, those of the nodes below it. */
static void add_classes(const ClewDiagram *diagram, guint32 node, gboolean folds, GArray *classes) {
    guint32 class = clew_table_shade(diagram->table, diagram->column, node);
    if (class != CLEW_NONE) {
        clew_ids_add(classes, class);
    } else if (folds && diagram->table->tree->end[node] > node + 1) {
        g_autoptr(GArray) below = clew_table_shades_below(diagram->table, diagram->column, node);
        g_array_append_vals(classes, below->data, below->len);
    }
}

/* Takes over the label. */
static guint32 add_box(ClewDiagram *diagram, ClewBox box, const guint32 *nodes, guint n_nodes) {
    box.classes = clew_ids_new();
    for (guint i = 0; diagram->column && i < n_nodes; i++)
        add_classes(diagram, nodes[i], box.kind != CLEW_BOX_NODE, box.classes);
    for (guint i = 0; diagram->aids.finds && i < n_nodes; i++)
        box.n_finds += clew_count_finds(diagram->aids.finds, diagram->table->tree, nodes[i]);
    g_array_sort(box.classes, clew_compare_ids);
    return g_array_append_val(diagram->boxes, box)->len - 1;
}

static GArray *list_children(const ClewTree *tree, guint32 node) {
    GArray *children = clew_ids_new();
    CLEW_FOREACH_CHILD (child, tree, node)
        clew_ids_add(children, child);
    return children;
}

/* Values on a gradient all differ, so there only the quarter that they lie in counts. */
static gpointer likeness(const ClewDiagram *diagram, guint32 node) {
    guint64 hash = clew_hash_mix(clew_tree_shape(diagram->table->tree, node), 0);
    if (!diagram->column)
        return GSIZE_TO_POINTER(hash);
    guint32 width =
        clew_classes_use_gradient(diagram->column->classes) ? CLEW_N_GRADIENT_SHADES / 4 : 1;
    g_autoptr(GArray) classes = clew_ids_new();
    add_classes(diagram, node, TRUE, classes);
    for (guint i = 0; i < classes->len; i++)
        if (i == 0 || clew_ids_get(classes, i) / width != clew_ids_get(classes, i - 1) / width)
            hash = clew_hash_mix(hash, clew_ids_get(classes, i) / width);
    return GSIZE_TO_POINTER(hash);
}

static guint count_of(GHashTable *counts, gpointer key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

static void show_first_of_each_name(const ClewTree *tree, const GArray *nodes, guint64 *shown) {
    g_autoptr(GArray) names = clew_ids_new();
    for (guint i = 0; i < nodes->len && names->len < MOST_SHAPES; i++) {
        ClewQuark name = clew_tree_name(tree, clew_ids_get(nodes, i));
        if (!clew_ids_contain(names, name)) {
            clew_ids_add(names, name);
            clew_bits_set(shown, i);
        }
    }
}

/* A node is odd if its like are few and, among too many such, the fewest. */
static guint64 *choose_shown(const ClewDiagram *diagram, const GArray *nodes) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autofree gpointer *keys = g_new(gpointer, nodes->len);
    guint64 *shown = clew_bits_new(nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        guint32 node = clew_ids_get(nodes, i);
        gpointer key = keys[i] = likeness(diagram, node);
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(count_of(counts, key) + 1));
        if (i == 0 || i + 1 == nodes->len || nodes->len <= LONGEST_UNFOLDED ||
            holds_selection(diagram, node) || clew_table_offends(diagram->table, node))
            clew_bits_set(shown, i);
    }
    show_first_of_each_name(diagram->table->tree, nodes, shown);
    guint n_odd = 0;
    for (guint most = 1; most <= CLAMP(nodes->len / RARE_SHARE, 1, MOST_ODD); most *= 2) {
        for (guint i = 0; i < nodes->len && n_odd < MOST_ODD; i++) {
            if (!clew_bits_get(shown, i) && count_of(counts, keys[i]) <= most) {
                clew_bits_set(shown, i);
                n_odd++;
            }
        }
    }
    return shown;
}

static void add_node(ClewDiagram *diagram, guint32 node, guint32 parent);

/* The only child of a node, if that is a bracket, which says nothing by itself; else the node. */
static guint32 pass_bracket(const ClewTree *tree, guint32 node) {
    guint32 child = node + 1;
    return child < tree->end[node] && tree->end[child] == tree->end[node] &&
                   clew_node_is_bracket(tree, child)
               ? child
               : node;
}

static void add_children(ClewDiagram *diagram, guint32 node, guint32 box) {
    if (diagram->selected != node + 1)
        node = pass_bracket(diagram->table->tree, node);
    g_autoptr(GArray) children = list_children(diagram->table->tree, node);
    g_autofree guint64 *shown = choose_shown(diagram, children);
    for (guint i = 0, end; i < children->len; i = end) {
        const guint32 *run = &g_array_index(children, guint32, i);
        end = i + 1;
        while (!clew_bits_get(shown, i) && !clew_bits_get(shown, end))
            end++;
        if (end == i + 1)
            add_node(diagram, *run, box);
        else
            add_box(diagram,
                    (ClewBox){CLEW_BOX_FOLD, *run, box, g_strdup_printf("%u more", end - i)}, run,
                    end - i);
    }
}

static void add_shape(ClewDiagram *diagram, const GArray *procs, guint32 parent) {
    const ClewTree *tree = diagram->table->tree;
    guint32 shown = clew_ids_get(procs, 0);
    g_autoptr(GArray) pids = clew_ids_new();
    for (guint i = 0; i < procs->len; i++) {
        clew_ids_add(pids, clew_tree_pid(tree, clew_ids_get(procs, i)));
        shown = holds_selection(diagram, clew_ids_get(procs, i)) ? clew_ids_get(procs, i) : shown;
    }
    GString *label = g_string_new(NULL);
    if (pids->len > 1 && holds_selection(diagram, shown))
        g_string_printf(label, "rank %u of ", clew_tree_pid(tree, shown));
    else
        g_string_assign(label, pids->len > 1 ? "ranks " : "rank ");
    if (pids->len > 1)
        clew_append_ids_briefly(label, pids);
    else
        g_string_append_printf(label, "%u", clew_ids_get(pids, 0));
    clew_shorten(label, 0, LONGEST_LABEL * 2 / 3);
    guint32 box =
        add_box(diagram, (ClewBox){CLEW_BOX_SHAPE, shown, parent, g_string_free(label, FALSE)},
                (const guint32 *)procs->data, procs->len);
    if (holds_selection(diagram, shown))
        add_children(diagram, shown, box);
}

static void add_chains(ClewDiagram *diagram, guint32 pchain, guint32 parent) {
    const ClewTree *tree = diagram->table->tree;
    g_autoptr(GArray) procs = list_children(tree, pchain);
    g_autoptr(GPtrArray) shapes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < procs->len; i++) {
        guint32 shape = clew_tree_shape(tree, clew_ids_get(procs, i));
        if (shape == shapes->len)
            g_ptr_array_add(shapes, clew_ids_new());
        clew_ids_add(shapes->pdata[shape], clew_ids_get(procs, i));
    }
    if (shapes->len == 1)
        add_shape(diagram, procs, parent);
    if (shapes->len <= 1)
        return;
    guint32 box =
        add_box(diagram,
                (ClewBox){CLEW_BOX_CHAINS, pchain, parent,
                          g_strdup_printf("%u ranks, %u shapes", procs->len, shapes->len)},
                (const guint32 *)procs->data, procs->len);
    if (!holds_selection(diagram, pchain))
        return;
    guint32 selected =
        diagram->selected == pchain
            ? 0
            : clew_tree_shape(tree, clew_tree_branch(tree, pchain, diagram->selected));
    for (guint i = 0; i < shapes->len; i++) {
        const GArray *members = shapes->pdata[i];
        if (i < MOST_SHAPES || i == selected) {
            add_shape(diagram, members, box);
        } else if (i == MAX(selected + 1, MOST_SHAPES)) {
            char *label = g_strdup_printf("%u more shapes", shapes->len - i);
            add_box(diagram, (ClewBox){CLEW_BOX_FOLD, clew_ids_get(members, 0), box, label}, NULL,
                    0);
        }
    }
}

static gboolean holds_offence(const ClewDiagram *diagram, guint32 node) {
    const GArray *offences = diagram->table->match->offences;
    guint32 first = offences && offences->len ? g_array_index(offences, ClewOffence, 0).first : 0;
    return first > node && first < diagram->table->tree->end[node];
}

static void add_node(ClewDiagram *diagram, guint32 node, guint32 parent) {
    const ClewTree *tree = diagram->table->tree;
    g_autofree char *whole = clew_node_label(tree, node);
    GString *label = g_string_new(whole);
    clew_shorten(label, 0, LONGEST_LABEL);
    guint32 box = add_box(
        diagram, (ClewBox){CLEW_BOX_NODE, node, parent, g_string_free(label, FALSE)}, &node, 1);
    if (clew_tree_role(tree, node) == CLEW_ROLE_PCHAIN)
        add_chains(diagram, node, box);
    else if (holds_selection(diagram, node) || holds_offence(diagram, node))
        add_children(diagram, node, box);
}

static guint32 count_hidden_finds(const ClewDiagram *diagram, guint index) {
    const ClewBox *box = clew_diagram_box(diagram, index);
    if (!diagram->aids.finds || index + 1 == diagram->boxes->len || box[1].parent != index)
        return box->n_finds;
    return box->kind == CLEW_BOX_NODE && clew_id_set_has(diagram->aids.finds, box->node);
}

/* The chains of one shape may be in different places, unless their p-chain has one. */
static ClewStackFrame find_place(const ClewDiagram *diagram, const ClewBox *box) {
    guint32 node =
        box->kind == CLEW_BOX_SHAPE ? diagram->table->tree->parent[box->node] : box->node;
    return diagram->aids.places ? clew_places_get(diagram->aids.places, node) : (ClewStackFrame){0};
}

static void annotate(const ClewDiagram *diagram, guint index) {
    ClewBox *box = clew_diagram_box(diagram, index);
    gboolean ends_row = index + 1 == diagram->boxes->len || box[1].parent != index;
    box->n_finds = count_hidden_finds(diagram, index);
    if (box->kind == CLEW_BOX_FOLD)
        return;
    if (ends_row)
        box->note = clew_place_text(find_place(diagram, box), FALSE);
    ClewValue value = box->kind == CLEW_BOX_NODE && diagram->column
                          ? clew_table_get(diagram->table, diagram->column, box->node)
                          : clew_nil();
    if (value.kind != CLEW_NIL)
        box->value = clew_value_label(value, diagram->column->unit, LONGEST_LABEL / 2);
}

static void clear_box(gpointer data) {
    ClewBox *box = data;
    g_free(box->label);
    g_free(box->value);
    g_free(box->note);
    g_array_unref(box->classes);
}

void clew_diagram_init(ClewDiagram *diagram, const ClewTable *table, guint32 selected,
                       ClewQuark colours, ClewDiagramAids aids) {
    const ClewTableColumn *column = clew_table_find(table, colours);
    *diagram = (ClewDiagram){clew_table_ref(table), column && column->classes ? column : NULL, aids,
                             selected, g_array_new(FALSE, FALSE, sizeof(ClewBox))};
    g_array_set_clear_func(diagram->boxes, clear_box);
    add_node(diagram, 0, CLEW_NONE);
    for (guint i = 0; i < diagram->boxes->len; i++)
        annotate(diagram, i);
    diagram->aids = (ClewDiagramAids){0};
    clew_diagram_place(diagram);
}

void clew_diagram_clear(ClewDiagram *diagram) {
    g_clear_pointer(&diagram->boxes, g_array_unref);
    g_clear_pointer(&diagram->table, clew_table_unref);
}

char *clew_diagram_describe(const ClewDiagram *diagram, guint32 index) {
    static const char *const hints[] = {
        [CLEW_BOX_NODE] = "",
        [CLEW_BOX_FOLD] = "Click to step to ",
        [CLEW_BOX_CHAINS] = "The ranks’ chains, and how many shapes they have, in ",
        [CLEW_BOX_SHAPE] = "The ranks whose chains are shaped like ",
    };
    const ClewBox *box = clew_diagram_box(diagram, index);
    g_autofree char *path = clew_node_path_label(diagram->table->tree, box->node);
    GString *text = g_string_append(g_string_new(hints[box->kind]), path);
    if (box->value)
        g_string_append_printf(text, "\n%s = %s", clew_quark_text(diagram->column->name),
                               box->value);
    if (box->n_finds > 0)
        clew_append_count(g_string_append_c(text, '\n'), box->n_finds, "find");
    return g_string_free(text, FALSE);
}
