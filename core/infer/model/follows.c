#include "infer/model/follows.h"

ClewFollows *clew_follows_new(void) {
    ClewFollows *follows = g_new0(ClewFollows, 1);
    follows->letters = clew_ids_new();
    follows->next = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return follows;
}

void clew_follows_free(ClewFollows *follows) {
    clew_flat_map_clear(&follows->nodes);
    clew_flat_map_clear(&follows->steps);
    g_array_unref(follows->letters);
    g_ptr_array_unref(follows->next);
    g_free(follows);
}

static guint32 add_node(ClewFollows *follows, guint32 letter) {
    guint32 node = *clew_flat_map_at(&follows->nodes, clew_hash_mix(0, letter), follows->next->len);
    if (node == follows->next->len) {
        clew_ids_add(follows->letters, letter);
        g_ptr_array_add(follows->next, clew_ids_new());
    }
    return node;
}

void clew_follows_add(ClewFollows *follows, guint32 previous, guint32 letter) {
    if ((*clew_flat_map_at(&follows->steps, clew_hash_pair(previous, letter), 0))++ > 0)
        return;
    guint32 from = previous == CLEW_NONE ? CLEW_NONE : add_node(follows, previous);
    guint32 to = add_node(follows, letter);
    if (from != CLEW_NONE)
        clew_ids_add(follows->next->pdata[from], to);
}

/* A loop's exit is seen after its body. Taking the latest way first puts it behind the body. */
static void visit(const ClewFollows *follows, guint32 root, guint32 *n_left, GArray *postorder) {
    g_autoptr(GArray) path = clew_ids_new();
    for (clew_ids_add(path, root); path->len > 0;) {
        guint32 node = clew_ids_get(path, path->len - 1);
        GArray *next = follows->next->pdata[node];
        if (n_left[node] == CLEW_NONE) {
            g_array_sort(next, clew_compare_ids);
            n_left[node] = next->len;
        }
        if (n_left[node] == 0) {
            clew_ids_add(postorder, clew_ids_get(follows->letters, node));
            g_array_set_size(path, path->len - 1);
        } else if (n_left[clew_ids_get(next, --n_left[node])] == CLEW_NONE) {
            clew_ids_add(path, clew_ids_get(next, n_left[node]));
        }
    }
}

GArray *clew_follows_order(const ClewFollows *follows) {
    guint n_nodes = follows->next->len;
    g_autofree guint32 *n_left = g_new(guint32, n_nodes + 1);
    g_autoptr(GArray) postorder = clew_ids_new();
    GArray *order = clew_ids_new();
    for (guint32 node = 0; node < n_nodes; node++)
        n_left[node] = CLEW_NONE;
    for (guint32 node = 0; node < n_nodes; node++)
        if (n_left[node] == CLEW_NONE)
            visit(follows, node, n_left, postorder);
    for (guint i = postorder->len; i-- > 0;)
        clew_ids_add(order, clew_ids_get(postorder, i));
    return order;
}

static int compare_spans(gconstpointer a, gconstpointer b) {
    const ClewLoopSpan *x = a;
    const ClewLoopSpan *y = b;
    return x->first != y->first ? CLEW_COMPARE(x->first, y->first) : CLEW_COMPARE(y->last, x->last);
}

static GArray *list_steps_back(const ClewFollows *follows, const GArray *order) {
    g_autofree guint32 *place = g_new0(guint32, order->len + 1);
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(ClewLoopSpan));
    for (guint32 i = 0; i < order->len; i++)
        place[clew_flat_map_get(&follows->nodes, clew_hash_mix(0, clew_ids_get(order, i)))] = i;
    for (guint32 node = 0; node < order->len; node++) {
        const GArray *next = follows->next->pdata[node];
        for (guint i = 0; i < next->len; i++)
            if (place[clew_ids_get(next, i)] <= place[node])
                g_array_append_vals(spans,
                                    &(ClewLoopSpan){place[clew_ids_get(next, i)], place[node]}, 1);
    }
    g_array_sort(spans, compare_spans);
    return spans;
}

/* Spans that overlap are one loop, which was entered or left at several places. */
GArray *clew_follows_loops(const ClewFollows *follows, const GArray *order) {
    g_autoptr(GArray) spans = list_steps_back(follows, order);
    g_autoptr(GArray) open = clew_ids_new();
    GArray *loops = g_array_new(FALSE, FALSE, sizeof(ClewLoopSpan));
    for (guint i = 0; i < spans->len; i++) {
        ClewLoopSpan span = g_array_index(spans, ClewLoopSpan, i);
        gboolean overlaps = FALSE;
        for (guint depth = open->len; depth-- > 0;) {
            ClewLoopSpan *outer = &g_array_index(loops, ClewLoopSpan, clew_ids_get(open, depth));
            if (outer->last >= span.last)
                break;
            if (outer->last < span.first) {
                g_array_set_size(open, depth);
                continue;
            }
            outer->last = span.last;
            overlaps = TRUE;
        }
        if (overlaps)
            continue;
        clew_ids_add(open, loops->len);
        g_array_append_val(loops, span);
    }
    return loops;
}
