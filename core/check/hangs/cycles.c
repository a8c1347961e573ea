/* Follows the wait graph from each held rank until it comes round. */
#include "check/hangs/hangs.h"

/* A way from rank to awaited rank. It is kept from one cycle to the next, since it may be long. */
typedef struct {
    ClewBlockage *blockage;
    GArray *nodes;   /* the block by which each rank on it waits */
    guint32 *places; /* by rank: its index there plus 1, or 0 */
} Path;

static guint32 rank_at(const Path *path, guint index) {
    return clew_history_pid(
        path->blockage->context->history,
        clew_blockage_block(path->blockage, clew_ids_get(path->nodes, index))->row);
}

static void shorten(const Path *path, guint length) {
    for (guint i = length; i < path->nodes->len; i++)
        path->places[rank_at(path, i)] = 0;
    g_array_set_size(path->nodes, length);
}

/* Returns the rank that `pid` waits for, or CLEW_NONE. */
static guint32 extend(const Path *path, guint32 pid) {
    guint32 node = pid;
    do {
        node = clew_wait_graph_pick(path->blockage->graph, node, pid);
        if (node != CLEW_NONE && clew_blockage_block(path->blockage, node)) {
            clew_ids_add(path->nodes, node);
            path->places[pid] = path->nodes->len;
        }
    } while (node != CLEW_NONE && node >= path->blockage->context->history->n_procs);
    return node;
}

static gboolean is_held(const ClewBlockage *blockage, guint32 pid) {
    return blockage->states[pid] == CLEW_RANK_IN_CALL &&
           !clew_wait_graph_is_released(blockage->graph, pid);
}

/* Steps back to the last rank that is still held, and returns it. */
static guint32 retreat(const Path *path, guint32 start) {
    while (path->nodes->len > 0) {
        guint32 pid = rank_at(path, path->nodes->len - 1);
        shorten(path, path->nodes->len - 1);
        if (is_held(path->blockage, pid))
            return pid;
    }
    return start;
}

/* Reports the cycle from index `from` on, and returns TRUE, unless a release has opened it since.
 */
static gboolean close_cycle(const Path *path, guint from) {
    g_autoptr(GArray) cycle = clew_ids_new();
    for (guint i = from; i < path->nodes->len; i++)
        if (is_held(path->blockage, rank_at(path, i)) &&
            !clew_wait_graph_is_released(path->blockage->graph, clew_ids_get(path->nodes, i)))
            clew_ids_add(cycle, clew_ids_get(path->nodes, i));
    gboolean is_whole = cycle->len == path->nodes->len - from;
    if (is_whole)
        clew_report_cycle(path->blockage, cycle);
    shorten(path, from);
    return is_whole;
}

gboolean clew_report_cycles(ClewBlockage *blockage) {
    guint32 n_procs = blockage->context->history->n_procs;
    g_autoptr(GArray) nodes = clew_ids_new();
    g_autofree guint32 *places = g_new0(guint32, n_procs);
    Path path = {blockage, nodes, places};
    gboolean found = FALSE;
    for (guint32 start = 0; start < n_procs; start++) {
        for (guint32 pid = start; is_held(blockage, start);) {
            guint32 next = extend(&path, pid);
            if (next == CLEW_NONE)
                clew_wait_graph_release(blockage->graph, pid, NULL);
            else if (places[next])
                found |= close_cycle(&path, places[next] - 1);
            pid = next != CLEW_NONE && is_held(blockage, next) ? next : retreat(&path, start);
        }
        shorten(&path, 0);
    }
    return found;
}
