#include "stacks/tree.h"

#include "base/containers/ids.h"
#include "stacks/folding.h"
#include "stacks/merging.h"

typedef struct {
    ClewStoredTree *tree;
    const ClewMergedStacks *merged;
    guint32 *n_ranks;       /* that reach each stack */
    guint32 *class_of_rank; /* from 1, or 0 */
} Planter;

static void set(ClewStoredTree *tree, guint32 node, const char *name, ClewValue value) {
    clew_stored_set(tree, clew_stored_declare(tree, clew_stored_node(tree, node)->tier, name), node,
                    value);
}

static ClewValue text_or_nil(ClewQuark text) {
    return text ? clew_string(text) : clew_nil();
}

/* The threads of a rank are neighbours. */
static guint32 *count_ranks(const ClewStackSample *sample) {
    guint32 *counts = g_new0(guint32, sample->stacks->frames->len);
    g_autofree guint32 *counted = g_new0(guint32, sample->stacks->frames->len);
    for (guint i = 0; i < sample->threads->len; i++) {
        const ClewThreadStack *thread = &g_array_index(sample->threads, ClewThreadStack, i);
        for (ClewStack at = thread->stack; at != CLEW_NO_STACK && counted[at] != thread->pid + 1;
             at = clew_stack_caller(sample->stacks, at)) {
            counted[at] = thread->pid + 1;
            counts[at]++;
        }
    }
    return counts;
}

static guint32 *number_classes(const ClewMergedStacks *merged, guint32 n_procs) {
    guint32 *numbers = g_new0(guint32, n_procs);
    for (guint i = merged->classes->len; i > 0; i--) {
        const GArray *ranks = ((const ClewStackClass *)merged->classes->pdata[i - 1])->ranks;
        for (guint k = 0; k < ranks->len; k++)
            numbers[clew_ids_get(ranks, k)] = i;
    }
    return numbers;
}

static void set_place(const Planter *planter, guint32 node, ClewStack stack) {
    const ClewStacks *stacks = planter->merged->sample->stacks;
    set(planter->tree, node, "site",
        text_or_nil(clew_stack_top(stacks, clew_stack_site(stacks, stack))->place));
    set(planter->tree, node, "call",
        text_or_nil(clew_frame_mpi_function(clew_stack_top(stacks, stack))));
}

static guint32 plant_rank(const Planter *planter, guint32 pid, ClewQuark ending) {
    ClewStoredTree *tree = planter->tree;
    guint32 number = planter->class_of_rank[pid];
    const ClewStackClass *class = number ? planter->merged->classes->pdata[number - 1] : NULL;
    guint32 proc = clew_stored_add_node(tree, 0, CLEW_TIER_RANK, clew_intern("proc"), pid);
    set(tree, proc, "class", class ? clew_int(number) : clew_nil());
    set(tree, proc, "ranks", class ? clew_int(class->ranks->len) : clew_nil());
    set_place(planter, proc, class ? class->stack : CLEW_NO_STACK);
    set(tree, proc, "ending", text_or_nil(ending));
    return proc;
}

static void plant_thread(const Planter *planter, guint32 proc, const ClewThreadStack *thread) {
    ClewStoredTree *tree = planter->tree;
    const ClewStacks *stacks = planter->merged->sample->stacks;
    guint32 node =
        clew_stored_add_node(tree, proc, CLEW_TIER_THREAD, clew_intern("thread"), CLEW_NONE);
    set(tree, node, "thread", clew_int(thread->thread));
    set_place(planter, node, thread->stack);
    g_autoptr(GArray) path = clew_stack_path(stacks, thread->stack);
    for (guint i = 0; i < path->len; i++) {
        const ClewStackFrame *frame = clew_stack_top(stacks, clew_ids_get(path, i));
        node = clew_stored_add_node(tree, node, CLEW_TIER_TIMED,
                                    clew_intern(clew_frame_title(frame)), CLEW_NONE);
        set(tree, node, "ranks", clew_int(planter->n_ranks[clew_ids_get(path, i)]));
        set(tree, node, "site", text_or_nil(frame->place == frame->function ? 0 : frame->place));
        set(tree, node, "routine", text_or_nil(frame->function));
    }
}

ClewStoredTree *clew_stacks_tree(const ClewHistory *history) {
    g_autoptr(ClewStackSample) sample = clew_stack_sample_of_history(history);
    g_autoptr(ClewMergedStacks) merged = clew_stacks_merge(sample, FALSE);
    g_autofree guint32 *n_ranks = count_ranks(merged->sample);
    g_autofree guint32 *class_of_rank = number_classes(merged, history->n_procs);
    Planter planter = {clew_stored_tree_new(CLEW_STACKS_TREE), merged, n_ranks, class_of_rank};
    const GArray *threads = merged->sample->threads;
    guint next = 0;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        guint32 proc = plant_rank(&planter, pid, history->processes[pid].ending);
        for (; next < threads->len && g_array_index(threads, ClewThreadStack, next).pid == pid;
             next++)
            plant_thread(&planter, proc, &g_array_index(threads, ClewThreadStack, next));
    }
    return planter.tree;
}
