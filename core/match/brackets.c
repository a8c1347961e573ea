/* Checks the order that brackets assert. */
#include "base/parallel.h"
#include "match/matcher.h"

enum { NODES_PER_BATCH = 1 << 16 };

/* What one thread needs to check a batch of neighbours, and the offences that it found there. */
typedef struct {
    ClewOrder *order;
    GArray *earlier;
    GArray *later;
    GArray *offences;
} Worker;

typedef struct {
    ClewMatch *match;
    const ClewProgress *progress;
    GError *error;
    guint n_workers;
    Worker workers[CLEW_MOST_WORKERS];
    guint32 bracket; /* the node being checked */
    GArray *batches; /* the first child of each */
} Checker;

static Worker *worker_of(Checker *checker, guint index) {
    Worker *worker = &checker->workers[index];
    if (!worker->order)
        *worker = (Worker){clew_order_new(checker->match->tree->history), clew_ids_new(),
                           clew_ids_new(), g_array_new(FALSE, FALSE, sizeof(ClewOffence))};
    return worker;
}

static void clear_checker(Checker *checker) {
    for (Worker *worker = checker->workers; worker < checker->workers + CLEW_MOST_WORKERS;
         worker++) {
        if (!worker->order)
            continue;
        clew_order_free(worker->order);
        g_array_unref(worker->earlier);
        g_array_unref(worker->later);
        g_array_unref(worker->offences);
    }
    g_array_unref(checker->batches);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checker, clear_checker)

static GArray *events_of(const ClewTree *tree, guint32 node) {
    GArray *events = clew_ids_new();
    clew_tree_add_events(tree, node, events);
    return events;
}

/* A bracket says nothing of what a FIND has skipped. These may return the end of the bracket. */
static guint32 part_from(const ClewTree *tree, guint32 bracket, guint32 child) {
    while (child < tree->end[bracket] && clew_is_skipped(tree, child))
        child = tree->end[child];
    return child;
}

static guint32 next_part(const ClewTree *tree, guint32 part) {
    return part_from(tree, tree->parent[part], tree->end[part]);
}

#define FOREACH_PART(part, tree, bracket)                                                          \
    for (guint32 part = part_from(tree, bracket, (bracket) + 1); (part) < (tree)->end[bracket];    \
         (part) = next_part(tree, part))

static gboolean wants_more(const Checker *checker) {
    return checker->match->offences->len < CLEW_MOST_OFFENCES;
}

/* The first offence gives the match its status and its witness. */
static void add_offence(Checker *checker, const Worker *worker, ClewOffence offence,
                        ClewRelation wanted) {
    ClewMatch *match = checker->match;
    g_array_append_val(match->offences, offence);
    if (match->status != CLEW_MATCH_SUCCEEDED)
        return;
    match->status =
        wanted == CLEW_PRECEDES ? CLEW_MATCH_PRECEDES_FAILURE : CLEW_MATCH_PARALLELS_FAILURE;
    gboolean backwards = wanted == CLEW_PRECEDES || offence.relation == CLEW_FOLLOWS;
    g_autoptr(GArray) from = events_of(match->tree, backwards ? offence.second : offence.first);
    g_autoptr(GArray) to = events_of(match->tree, backwards ? offence.first : offence.second);
    g_array_unref(match->witness);
    match->witness = clew_order_witness(worker->order, from, to);
}

static gboolean report_progress(const Checker *checker, guint32 node, GError **error) {
    return clew_progress_step(checker->progress, "Checking order",
                              (double)node / checker->match->tree->n_nodes, error);
}

/* Compares each child of the batch with its next sibling. */
static void compare_neighbours(gpointer data, guint index, guint batch) {
    Checker *checker = data;
    Worker *worker = worker_of(checker, index);
    const ClewTree *tree = checker->match->tree;
    GCancellable *cancellable = checker->progress ? checker->progress->cancellable : NULL;
    guint32 end = tree->end[checker->bracket];
    guint32 stop =
        batch + 1 < checker->batches->len ? clew_ids_get(checker->batches, batch + 1) : end;
    guint32 child = clew_ids_get(checker->batches, batch);
    g_array_set_size(worker->offences, 0);
    clew_tree_add_events(tree, child, g_array_set_size(worker->earlier, 0));
    for (guint32 next; child < stop && (next = next_part(tree, child)) < end; child = next) {
        if (worker->offences->len == CLEW_MOST_OFFENCES || g_cancellable_is_cancelled(cancellable))
            return;
        GArray *later = g_array_set_size(worker->later, 0);
        clew_tree_add_events(tree, next, later);
        ClewOffence pair = {child, next, clew_order_relate(worker->order, worker->earlier, later)};
        if (pair.relation != CLEW_PRECEDES)
            g_array_append_val(worker->offences, pair);
        worker->later = worker->earlier;
        worker->earlier = later;
    }
}

/* Ends the pipeline, without an error, once there are offences enough. */
static gboolean keep_offences(gpointer data, guint index, guint batch, GError **error) {
    Checker *checker = data;
    const Worker *worker = &checker->workers[index];
    for (guint i = 0; i < worker->offences->len && wants_more(checker); i++)
        add_offence(checker, worker, g_array_index(worker->offences, ClewOffence, i),
                    CLEW_PRECEDES);
    return report_progress(checker, clew_ids_get(checker->batches, batch), error) &&
           wants_more(checker);
}

static void check_precedes(Checker *checker, guint32 node) {
    const ClewTree *tree = checker->match->tree;
    GArray *batches = g_array_set_size(checker->batches, 0);
    checker->bracket = node;
    FOREACH_PART (child, tree, node)
        if (tree->end[child] < tree->end[node] &&
            (batches->len == 0 ||
             child - clew_ids_get(batches, batches->len - 1) >= NODES_PER_BATCH))
            clew_ids_add(batches, child);
    clew_pipeline_run(&(ClewPipeline){batches->len, checker->n_workers, compare_neighbours,
                                      keep_offences, checker},
                      &checker->error);
}

/* Only nodes that are ordered against some other are compared pair by pair. */
static void check_parallels(Checker *checker, guint32 node) {
    const ClewTree *tree = checker->match->tree;
    g_autoptr(GArray) children = clew_ids_new();
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    FOREACH_PART (child, tree, node) {
        clew_ids_add(children, child);
        g_ptr_array_add(sets, events_of(tree, child));
    }
    const Worker *worker = worker_of(checker, 0);
    g_autoptr(GArray) suspects = clew_order_find_entangled(worker->order, sets);
    for (guint i = 0; i < suspects->len && wants_more(checker); i++) {
        guint a = clew_ids_get(suspects, i);
        if (!report_progress(checker, clew_ids_get(children, a), &checker->error))
            return;
        for (guint j = i + 1; j < suspects->len && wants_more(checker); j++) {
            guint b = clew_ids_get(suspects, j);
            ClewOffence pair = {clew_ids_get(children, a), clew_ids_get(children, b),
                                clew_order_relate(worker->order, sets->pdata[a], sets->pdata[b])};
            if (pair.relation != CLEW_PARALLELS)
                add_offence(checker, worker, pair, CLEW_PARALLELS);
        }
    }
}

gboolean clew_match_check_order(ClewMatch *match, const GArray *claims,
                                const ClewProgress *progress, GError **error) {
    g_auto(Checker) checker = {match, progress, .n_workers = clew_count_workers(CLEW_MOST_WORKERS),
                               .batches = clew_ids_new()};
    for (guint i = 0; i < claims->len && wants_more(&checker) && !checker.error; i++) {
        const ClewOrderClaim *claim = &g_array_index(claims, ClewOrderClaim, i);
        (claim->bracket == CLEW_BRACKET_PRECEDES ? check_precedes : check_parallels)(&checker,
                                                                                     claim->node);
    }
    if (!checker.error)
        return TRUE;
    g_propagate_error(error, checker.error);
    return FALSE;
}
