#include "stacks/merging.h"

#include "base/containers/ids.h"
#include "stacks/folding.h"

static void free_class(gpointer data) {
    ClewStackClass *class = data;
    g_array_unref(class->ranks);
    g_array_unref(class->path);
    g_free(class);
}

static guint hash_class(gconstpointer class) {
    return ((const ClewStackClass *)class)->stack;
}

static gboolean is_same_class(gconstpointer first, gconstpointer second) {
    const ClewStackClass *a = first;
    const ClewStackClass *b = second;
    return a->stack == b->stack && a->is_main == b->is_main && a->has_faulted == b->has_faulted;
}

static int compare_classes(gconstpointer first, gconstpointer second) {
    const ClewStackClass *a = *(const ClewStackClass *const *)first;
    const ClewStackClass *b = *(const ClewStackClass *const *)second;
    if (a->is_main != b->is_main)
        return b->is_main - a->is_main;
    if (a->has_faulted != b->has_faulted)
        return b->has_faulted - a->has_faulted;
    if (a->ranks->len != b->ranks->len)
        return CLEW_COMPARE(a->ranks->len, b->ranks->len);
    return clew_compare_ids(a->ranks->data, b->ranks->data);
}

static void find_classes(ClewMergedStacks *merged) {
    const ClewStackSample *sample = merged->sample;
    g_autoptr(GHashTable) known = g_hash_table_new(hash_class, is_same_class);
    for (guint i = 0; i < sample->threads->len; i++) {
        const ClewThreadStack *thread = &g_array_index(sample->threads, ClewThreadStack, i);
        ClewStackClass key = {thread->stack, thread->thread == 0 || thread->has_faulted,
                              thread->has_faulted != FALSE};
        ClewStackClass *class = g_hash_table_lookup(known, &key);
        if (!class) {
            key.ranks = clew_ids_new();
            key.path = clew_stack_path(sample->stacks, key.stack);
            g_hash_table_add(known, class = g_memdup2(&key, sizeof key));
            g_ptr_array_add(merged->classes, class);
            merged->n_main_classes += key.is_main ? 1 : 0;
        }
        clew_ids_add(class->ranks, thread->pid);
        clew_ids_add(merged->ranks, thread->pid);
    }
    for (guint i = 0; i < merged->classes->len; i++)
        clew_ids_sort_unique(((ClewStackClass *)merged->classes->pdata[i])->ranks);
    clew_ids_sort_unique(merged->ranks);
    g_ptr_array_sort(merged->classes, compare_classes);
}

static ClewStackSample *copy_sample(const ClewStackSample *sample) {
    ClewStackSample *copy = clew_stack_sample_new();
    for (ClewStack stack = 1; stack < sample->stacks->frames->len; stack++)
        clew_stacks_push(copy->stacks, *clew_stack_top(sample->stacks, stack));
    g_array_append_vals(copy->threads, sample->threads->data, sample->threads->len);
    g_array_append_vals(copy->notes, sample->notes->data, sample->notes->len);
    return copy;
}

static int compare_notes(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewRankNote *)a)->rank, ((const ClewRankNote *)b)->rank);
}

ClewMergedStacks *clew_stacks_merge(const ClewStackSample *sample, gboolean shows_all) {
    ClewMergedStacks *merged = g_new(ClewMergedStacks, 1);
    *merged = (ClewMergedStacks){.sample = shows_all ? copy_sample(sample)
                                                     : clew_stack_sample_fold(sample),
                                 .classes = g_ptr_array_new_with_free_func(free_class),
                                 .ranks = clew_ids_new(),
                                 .notes = clew_rank_groups_make()};
    find_classes(merged);
    GArray *notes = merged->sample->notes;
    g_array_sort(notes, compare_notes);
    for (guint i = 0; i < notes->len; i++) {
        const ClewRankNote *note = &g_array_index(notes, ClewRankNote, i);
        clew_rank_groups_add(&merged->notes, clew_quark_text(note->text), note->rank);
    }
    return merged;
}

void clew_merged_stacks_free(ClewMergedStacks *merged) {
    clew_stack_sample_free(merged->sample);
    g_ptr_array_unref(merged->classes);
    g_array_unref(merged->ranks);
    clew_rank_groups_clear(&merged->notes);
    g_free(merged);
}

/* CLEW_NO_STACK beyond its top. */
static ClewStack frame_of(const ClewStackClass *class, guint depth) {
    return depth < class->path->len ? clew_ids_get(class->path, depth) : CLEW_NO_STACK;
}

static gboolean go_on_together(const GPtrArray *classes, guint depth) {
    ClewStack frame = frame_of(classes->pdata[0], depth);
    for (guint i = 1; i < classes->len; i++)
        if (frame_of(classes->pdata[i], depth) != frame)
            return FALSE;
    return frame != CLEW_NO_STACK;
}

/* Lists of classes. One that ends here is a list of its own. */
static GPtrArray *part_at(const GPtrArray *classes, guint depth) {
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_frame = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < classes->len; i++) {
        gpointer frame = GUINT_TO_POINTER(frame_of(classes->pdata[i], depth));
        GPtrArray *part = frame ? g_hash_table_lookup(by_frame, frame) : NULL;
        if (!part) {
            g_ptr_array_add(parts, part = g_ptr_array_new());
            g_hash_table_insert(by_frame, frame, part);
        }
        g_ptr_array_add(part, classes->pdata[i]);
    }
    return parts;
}

static int compare_branches(gconstpointer first, gconstpointer second) {
    const ClewStackBranch *a = *(const ClewStackBranch *const *)first;
    const ClewStackBranch *b = *(const ClewStackBranch *const *)second;
    gboolean is_tie = a->first->has_faulted == b->first->has_faulted &&
                      a->first->ranks->len == b->first->ranks->len;
    return is_tie && a->ranks->len != b->ranks->len ? CLEW_COMPARE(a->ranks->len, b->ranks->len)
                                                    : compare_classes(&a->first, &b->first);
}

static ClewStackBranch *grow(const GPtrArray *classes, guint from) {
    ClewStackBranch *branch = g_new(ClewStackBranch, 1);
    *branch =
        (ClewStackBranch){classes->pdata[0], from, from, clew_ids_new(),
                          g_ptr_array_new_with_free_func((GDestroyNotify)clew_stack_branch_free)};
    for (guint i = 0; i < classes->len; i++) {
        const GArray *ranks = ((const ClewStackClass *)classes->pdata[i])->ranks;
        g_array_append_vals(branch->ranks, ranks->data, ranks->len);
    }
    clew_ids_sort_unique(branch->ranks);
    while (go_on_together(classes, branch->to))
        branch->to++;
    g_autoptr(GPtrArray) parts = part_at(classes, branch->to);
    for (guint i = 0; classes->len > 1 && i < parts->len; i++)
        g_ptr_array_add(branch->branches, grow(parts->pdata[i], branch->to));
    g_ptr_array_sort(branch->branches, compare_branches);
    return branch;
}

ClewStackBranch *clew_stack_branch_new_root(const ClewMergedStacks *merged, gboolean is_main) {
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    for (guint i = 0; i < merged->classes->len; i++)
        if ((i < merged->n_main_classes) == is_main)
            g_ptr_array_add(classes, merged->classes->pdata[i]);
    return classes->len > 0 ? grow(classes, 0) : NULL;
}

void clew_stack_branch_free(ClewStackBranch *branch) {
    g_array_unref(branch->ranks);
    g_ptr_array_unref(branch->branches);
    g_free(branch);
}

guint clew_stack_branch_skip_repeats(const ClewStackBranch *branch, const ClewStacks *stacks,
                                     guint depth) {
    enum { FEWEST_REPEATS = 3 };
    const ClewStackFrame *frame = clew_stack_top(stacks, frame_of(branch->first, depth));
    guint end = depth + 1;
    for (; end < branch->to; end++) {
        const ClewStackFrame *next = clew_stack_top(stacks, frame_of(branch->first, end));
        if (next->function != frame->function || next->place != frame->place)
            break;
    }
    return end - depth < FEWEST_REPEATS ? depth + 1 : end;
}
