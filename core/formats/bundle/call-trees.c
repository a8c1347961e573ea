#include "formats/bundle/call-trees.h"

#include "base/containers/hash.h"
#include "history/attributes.h"

typedef struct {
    const ClewRoutines *routines;
    gint64 end; /* of what was still running */
    ClewStoredTree *tree;
    guint32 *first_child; /* by context; 0 for none, as in `next_sibling` */
    guint32 *next_sibling;
    GHashTable *throttled; /* the keys of routines */
    struct {
        ClewStoredAttribute *thread, *phase, *routine, *signature, *site, *callpath;
        ClewStoredAttribute *calls, *timed, *throttled, *time, *inclusive, *exclusive;
        ClewStoredAttribute *memory, *headroom, *wait;
    } columns; /* NULL where the tree or its modules have none */
} Planter;

static ClewStoredAttribute *declare_if(const Planter *planter, guint32 modules, ClewTier tier,
                                       const char *name) {
    return planter->routines->modules & modules ? clew_stored_declare(planter->tree, tier, name)
                                                : NULL;
}

static ClewStoredAttribute *declare_seconds(ClewStoredTree *tree, ClewTier tier, const char *name) {
    ClewStoredAttribute *attribute = clew_stored_declare(tree, tier, name);
    attribute->columns[tier].divisor = 1e9;
    return attribute;
}

static void declare_shared(Planter *planter) {
    ClewStoredTree *tree = planter->tree;
    planter->columns.inclusive = declare_seconds(tree, CLEW_TIER_TIMED, "inclusive");
    planter->columns.exclusive = declare_seconds(tree, CLEW_TIER_TIMED, "exclusive");
    planter->columns.memory = declare_if(planter, CLEW_MODULE_MEMORY, CLEW_TIER_TIMED, "memory");
    planter->columns.headroom =
        declare_if(planter, CLEW_MODULE_HEADROOM, CLEW_TIER_TIMED, "headroom");
    planter->columns.thread = clew_stored_declare(tree, CLEW_TIER_THREAD, "thread");
    planter->columns.routine = clew_stored_declare(tree, CLEW_TIER_TIMED, "routine");
    planter->columns.callpath =
        declare_if(planter, CLEW_MODULES_PATHS, CLEW_TIER_TIMED, "callpath");
}

static void set(const Planter *planter, ClewStoredAttribute *column, guint32 node,
                ClewValue value) {
    clew_stored_set(planter->tree, column, node, value);
}

static ClewValue sampled(guint64 stored) {
    return stored ? clew_int((gint64)MIN(stored - 1, G_MAXINT64)) : clew_nil();
}

static guint32 add_routine(const Planter *planter, guint32 parent,
                           const ClewStreamContext *context) {
    const ClewRoutineName *routine = &context->routine;
    guint32 node =
        clew_stored_add_node(planter->tree, parent, CLEW_TIER_TIMED, routine->name, CLEW_NONE);
    set(planter, planter->columns.routine, node, clew_string(context->enclosing));
    set(planter, planter->columns.signature, node, clew_string(routine->signature));
    set(planter, planter->columns.site, node, clew_string(routine->place));
    set(planter, planter->columns.callpath, node, clew_string(context->path));
    return node;
}

static guint32 add_holder(const Planter *planter, guint32 parent,
                          const ClewStreamContext *context) {
    gboolean is_thread = context->kind == CLEW_CONTEXT_THREAD;
    guint32 node =
        clew_stored_add_node(planter->tree, parent, is_thread ? CLEW_TIER_THREAD : CLEW_TIER_PHASE,
                             clew_intern(is_thread ? "thread" : "phase"), CLEW_NONE);
    if (is_thread)
        set(planter, planter->columns.thread, node, clew_int(context->thread));
    else
        set(planter, planter->columns.phase, node, clew_string(context->routine.name));
    return node;
}

static ClewTally tally_of(const ClewRoutines *routines, guint32 context) {
    return context <= routines->tallies->len
               ? g_array_index(routines->tallies, ClewTally, context - 1)
               : (ClewTally){0};
}

static gint64 time_with_open_call(const Planter *planter, guint64 closed, guint64 open_since) {
    return (gint64)closed + (open_since ? MAX(planter->end - (gint64)open_since, 0) : 0);
}

/* A routine is throttled in all its contexts on a thread. */
static guint64 key_of(const ClewStreamContext *context) {
    const ClewRoutineName *routine = &context->routine;
    return clew_hash_mix(clew_hash_mix(context->root, routine->signature), routine->place);
}

/* Tasks that a thread takes up meanwhile are nodes below these, so their own time is idle. */
static gboolean is_waiting(const ClewStreamContext *context) {
    static const char *const names[] = {"omp_barrier", "omp_acquire", "omp_taskwait", NULL};
    return context->kind == CLEW_CONTEXT_CONSTRUCT &&
           g_strv_contains(names, clew_quark_text(context->routine.name));
}

/* Exclusive times, summed over a context and all within it. */
typedef struct {
    gint64 total, wait;
} Spent;

static Spent plant_context(const Planter *planter, guint32 parent, guint32 number) {
    const ClewStreamContext *context = clew_routines_context(planter->routines, number);
    gboolean is_routine = context->kind >= CLEW_CONTEXT_ROUTINE;
    guint32 node = (is_routine ? add_routine : add_holder)(planter, parent, context);
    ClewTally tally = tally_of(planter->routines, number);
    gint64 total = time_with_open_call(planter, tally.exclusive, tally.charged_since);
    if (is_routine) {
        gint64 untimed = tally.throttling ? (gint64)tally.throttling - 1 : 0;
        set(planter, planter->columns.calls, node, clew_int((gint64)tally.calls));
        set(planter, planter->columns.timed, node, clew_int((gint64)tally.calls - untimed));
        set(planter, planter->columns.throttled, node,
            clew_int(g_hash_table_contains(planter->throttled, &(guint64){key_of(context)})));
        set(planter, planter->columns.inclusive, node,
            clew_int(time_with_open_call(planter, tally.inclusive, tally.open_since)));
        set(planter, planter->columns.exclusive, node, clew_int(total));
        set(planter, planter->columns.memory, node, sampled(tally.memory));
        set(planter, planter->columns.headroom, node, sampled(tally.headroom));
    }
    gint64 wait = is_waiting(context) ? total : 0;
    for (guint32 child = planter->first_child[number]; child;
         child = planter->next_sibling[child]) {
        Spent within = plant_context(planter, node, child);
        total = MIN(total + within.total, CLEW_LATEST_TIME);
        wait = MIN(wait + within.wait, CLEW_LATEST_TIME);
    }
    if (!is_routine)
        set(planter, planter->columns.inclusive, node, clew_int(total));
    set(planter, planter->columns.wait, node, clew_int(wait));
    return (Spent){total, wait};
}

static int compare_threads(gconstpointer a, gconstpointer b, gpointer routines) {
    return CLEW_COMPARE(clew_routines_context(routines, *(const guint32 *)a)->thread,
                        clew_routines_context(routines, *(const guint32 *)b)->thread);
}

static GArray *list_threads(const ClewRoutines *routines) {
    GArray *threads = clew_ids_new();
    for (guint32 i = 1; i < routines->contexts->len; i++)
        if (clew_routines_context(routines, i)->kind == CLEW_CONTEXT_THREAD)
            clew_ids_add(threads, i);
    g_array_sort_with_data(threads, compare_threads, (gpointer)routines);
    return threads;
}

static guint32 add_proc(const Planter *planter, guint32 rank) {
    return clew_stored_add_node(planter->tree, 0, CLEW_TIER_RANK, clew_intern("proc"), rank);
}

static void plant_calls(Planter planter, guint32 rank, const GArray *threads) {
    const ClewRoutines *routines = planter.routines;
    ClewStoredTree *tree = planter.tree;
    planter.columns.calls = clew_stored_declare(tree, CLEW_TIER_TIMED, "calls");
    declare_shared(&planter);
    declare_seconds(tree, CLEW_TIER_THREAD, "inclusive");
    planter.columns.phase = declare_if(&planter, CLEW_MODULE_PHASE, CLEW_TIER_PHASE, "phase");
    if (planter.columns.phase)
        declare_seconds(tree, CLEW_TIER_PHASE, "inclusive");
    if (routines->modules & CLEW_MODULE_OPENMP) {
        declare_seconds(tree, CLEW_TIER_THREAD, "wait");
        declare_seconds(tree, CLEW_TIER_PHASE, "wait");
        planter.columns.wait = declare_seconds(tree, CLEW_TIER_TIMED, "wait");
    }
    planter.columns.throttled = clew_stored_declare(tree, CLEW_TIER_TIMED, "throttled");
    planter.columns.timed = clew_stored_declare(tree, CLEW_TIER_TIMED, "timed");
    planter.columns.signature = clew_stored_declare(tree, CLEW_TIER_TIMED, "signature");
    planter.columns.site = clew_stored_declare(tree, CLEW_TIER_TIMED, "site");

    g_autofree guint32 *first_child = planter.first_child =
        g_new0(guint32, routines->contexts->len);
    g_autofree guint32 *next_sibling = planter.next_sibling =
        g_new0(guint32, routines->contexts->len);
    g_autoptr(GHashTable) throttled = planter.throttled =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint32 i = routines->contexts->len; i-- > 1;) {
        const ClewStreamContext *context = clew_routines_context(routines, i);
        next_sibling[i] = first_child[context->parent];
        first_child[context->parent] = i;
        if (tally_of(routines, i).throttling)
            g_hash_table_add(throttled, g_memdup2(&(guint64){key_of(context)}, sizeof(guint64)));
    }
    guint32 proc = add_proc(&planter, rank);
    for (guint i = 0; i < threads->len; i++)
        plant_context(&planter, proc, clew_ids_get(threads, i));
}

static gint64 duration_of(const Planter *planter, const ClewRoutineEntry *entry) {
    return MAX((entry->end < 0 ? planter->end : entry->end) - entry->start, 0);
}

static void plant_thread_entries(const Planter *planter, guint32 thread, GArray *entries) {
    ClewRoutineEntry *all = &g_array_index(entries, ClewRoutineEntry, 0);
    for (guint i = 0; i < entries->len; i++)
        if (all[i].parent != CLEW_NONE)
            all[all[i].parent].within =
                MIN(all[all[i].parent].within + duration_of(planter, &all[i]), CLEW_LATEST_TIME);
    for (guint i = 0; i < entries->len; i++) {
        const ClewRoutineEntry *entry = &all[i];
        guint32 node =
            add_routine(planter, entry->parent == CLEW_NONE ? thread : thread + 1 + entry->parent,
                        clew_routines_context(planter->routines, entry->context));
        gint64 duration = duration_of(planter, entry);
        set(planter, planter->columns.time, node, clew_int(entry->start));
        set(planter, planter->columns.inclusive, node, clew_int(duration));
        set(planter, planter->columns.exclusive, node, clew_int(MAX(duration - entry->within, 0)));
        set(planter, planter->columns.memory, node, sampled(entry->memory));
        set(planter, planter->columns.headroom, node, sampled(entry->headroom));
    }
}

static void plant_entries(Planter planter, guint32 rank, const GArray *threads) {
    planter.columns.time = declare_seconds(planter.tree, CLEW_TIER_TIMED, "time");
    declare_shared(&planter);
    guint32 proc = add_proc(&planter, rank);
    for (guint i = 0; i < threads->len; i++) {
        const ClewStreamContext *thread =
            clew_routines_context(planter.routines, clew_ids_get(threads, i));
        guint32 node = add_holder(&planter, proc, thread);
        if (thread->entries)
            plant_thread_entries(&planter, node, thread->entries);
    }
}

/* When the process was last seen, on its own clock. */
static gint64 find_end(const ClewRankReader *reader) {
    const ClewBundleReader *bundle = reader->bundle;
    guint32 clock = g_array_index(bundle->ranks, ClewRankFacts, reader->rank).clock;
    gint64 offset = g_array_index(bundle->clocks, ClewClockFacts, clock).calendar_offset;
    gint64 seen = clew_builder_process(bundle->builder, reader->rank)->exit.seen_until;
    guint64 ending_time = (guint64)seen - (guint64)offset;
    const GArray *tallies = reader->routines->tallies;
    gint64 end = seen && ending_time <= CLEW_LATEST_TIME ? (gint64)ending_time : 0;
    end = MAX(end, MAX(reader->stream->time, reader->moment));
    for (guint i = 0; i < tallies->len; i++)
        end = MAX(end, (gint64)g_array_index(tallies, ClewTally, i).charged_since);
    return end;
}

void clew_stream_plant_calls(const ClewRankReader *reader) {
    ClewBundleReader *bundle = reader->bundle;
    ClewHistory *history = clew_builder_peek(bundle->builder);
    const ClewRoutines *routines = reader->routines;
    if (!(routines->modules & CLEW_MODULES_TIMING))
        return;
    g_autoptr(GArray) threads = list_threads(routines);
    gint64 end = find_end(reader);
    if (routines->modules & CLEW_MODULE_TRACE) {
        if (!bundle->entries)
            bundle->entries = clew_history_add_tree(history, CLEW_ENTRIES_TREE);
        plant_entries((Planter){routines, end, bundle->entries}, reader->rank, threads);
    }
    if (!bundle->calls)
        bundle->calls = clew_history_add_tree(history, CLEW_CALLS_TREE);
    plant_calls((Planter){routines, end, bundle->calls}, reader->rank, threads);
}

void clew_bundle_align_entries(const ClewBundleReader *bundle) {
    ClewStoredTree *tree = bundle->entries;
    if (!tree)
        return;
    ClewColumn *times =
        &clew_stored_declare(tree, CLEW_TIER_TIMED, "time")->columns[CLEW_TIER_TIMED];
    for (guint32 id = 0; id < tree->nodes->len; id++) {
        const ClewStoredNode *node = clew_stored_node(tree, id);
        if (node->tier == CLEW_TIER_TIMED)
            clew_column_set(times, node->row,
                            clew_int(clew_column_code(times, node->row) +
                                     g_array_index(bundle->ranks, ClewRankFacts, node->pid).shift));
    }
}
