#include "check/hangs/wait-graph.h"

#include "base/containers/ids.h"

typedef struct {
    ClewNeed need;
    guint32 n_missing;
    guint32 first_out; /* each list of edges is linked through their indexes */
    guint32 last_out;
    guint32 first_in;
    gboolean is_released;
} Node;

typedef struct {
    guint32 waiter;
    guint32 awaited;
    guint32 next_out;
    guint32 next_in;
} Edge;

struct ClewWaitGraph {
    GArray *nodes;
    GArray *edges;
    GArray *agenda;
};

ClewWaitGraph *clew_wait_graph_new(void) {
    ClewWaitGraph *graph = g_new(ClewWaitGraph, 1);
    *graph = (ClewWaitGraph){g_array_new(FALSE, FALSE, sizeof(Node)),
                             g_array_new(FALSE, FALSE, sizeof(Edge)), clew_ids_new()};
    return graph;
}

ClewWaitGraph *clew_wait_graph_copy(const ClewWaitGraph *graph) {
    ClewWaitGraph *copy = g_new(ClewWaitGraph, 1);
    *copy = (ClewWaitGraph){g_array_copy(graph->nodes), g_array_copy(graph->edges), clew_ids_new()};
    return copy;
}

void clew_wait_graph_free(ClewWaitGraph *graph) {
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_array_unref(graph->agenda);
    g_free(graph);
}

static Node *node_at(const ClewWaitGraph *graph, guint32 index) {
    return &g_array_index(graph->nodes, Node, index);
}

static Edge *edge_at(const ClewWaitGraph *graph, guint32 index) {
    return &g_array_index(graph->edges, Edge, index);
}

guint32 clew_wait_graph_add_node(ClewWaitGraph *graph, ClewNeed need) {
    Node node = {need, 0, CLEW_NONE, CLEW_NONE, CLEW_NONE};
    return g_array_append_val(graph->nodes, node)->len - 1;
}

void clew_wait_graph_add_edge(ClewWaitGraph *graph, guint32 waiter, guint32 awaited) {
    Node *from = node_at(graph, waiter);
    Edge edge = {waiter, awaited, CLEW_NONE, node_at(graph, awaited)->first_in};
    guint32 index = g_array_append_val(graph->edges, edge)->len - 1;
    node_at(graph, awaited)->first_in = index;
    *(from->last_out == CLEW_NONE ? &from->first_out : &edge_at(graph, from->last_out)->next_out) =
        index;
    from->last_out = index;
    from->n_missing = from->need == CLEW_NEEDS_ALL ? from->n_missing + 1 : 1;
}

gboolean clew_wait_graph_is_released(const ClewWaitGraph *graph, guint32 node) {
    return node_at(graph, node)->is_released;
}

static void mark_released(ClewWaitGraph *graph, guint32 node) {
    if (!node_at(graph, node)->is_released)
        clew_ids_add(graph->agenda, node);
    node_at(graph, node)->is_released = TRUE;
}

void clew_wait_graph_release(ClewWaitGraph *graph, guint32 node, GArray *released) {
    g_array_set_size(graph->agenda, 0);
    mark_released(graph, node);
    for (guint i = 0; i < graph->agenda->len; i++) {
        guint32 index = node_at(graph, clew_ids_get(graph->agenda, i))->first_in;
        for (; index != CLEW_NONE; index = edge_at(graph, index)->next_in)
            if (--node_at(graph, edge_at(graph, index)->waiter)->n_missing == 0)
                mark_released(graph, edge_at(graph, index)->waiter);
    }
    if (released)
        g_array_append_vals(released, graph->agenda->data, graph->agenda->len);
}

/* The first edge from `index` on that leads to a node which still waits. */
static guint32 skip_spent(const ClewWaitGraph *graph, guint32 index) {
    for (; index != CLEW_NONE; index = edge_at(graph, index)->next_out) {
        const Node *awaited = node_at(graph, edge_at(graph, index)->awaited);
        if (!awaited->is_released && awaited->last_out != CLEW_NONE)
            break;
    }
    return index;
}

guint32 clew_wait_graph_pick(ClewWaitGraph *graph, guint32 node, guint32 avoided) {
    guint32 first = node_at(graph, node)->first_out =
        skip_spent(graph, node_at(graph, node)->first_out);
    if (first == CLEW_NONE)
        return CLEW_NONE;
    guint32 second = edge_at(graph, first)->awaited == avoided
                         ? skip_spent(graph, edge_at(graph, first)->next_out)
                         : CLEW_NONE;
    return edge_at(graph, second == CLEW_NONE ? first : second)->awaited;
}
