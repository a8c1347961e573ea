#include "stacks/outline.h"

#include "base/containers/ids.h"
#include "base/text.h"
#include "history/functions.h"
#include "stacks/folding.h"
#include "stacks/text.h"

#include <string.h>

/* A long chain of frames and a wide fork keep their ends in sight, and fold their middles. */
enum { LONGEST_CHAIN = 10, OUTER_FRAMES = 2, INNER_FRAMES = 6 };
enum { WIDEST_FORK = 8, RARE_BRANCHES = 4, USUAL_BRANCHES = 2, MOST_OPEN_BRANCHES = 24 };

typedef struct {
    ClewStackOutline *outline;
    const ClewStacks *stacks;
    GHashTable *numbers; /* of the classes */
    guint64 end_rank;
    guint n_open;
} Builder;

static void free_row(gpointer data) {
    ClewStackRow *row = data;
    g_clear_pointer(&row->children, g_ptr_array_unref);
    g_array_unref(row->ranks);
    g_free(row->title);
    g_free(row->detail);
    g_free(row->names);
    g_free(row->strip);
    g_free(row);
}

static ClewStackRow *add_row(const Builder *builder, ClewStackRow *parent, ClewStackRow row) {
    if (parent && !parent->children)
        parent->children = g_ptr_array_new_with_free_func(free_row);
    GPtrArray *siblings = parent ? parent->children : builder->outline->rows;
    row.parent = parent;
    row.index = siblings->len;
    g_array_ref(row.ranks);
    g_ptr_array_add(siblings, g_memdup2(&row, sizeof row));
    return siblings->pdata[row.index];
}

/* "Rank 2", or "3 ranks: 0, 1, 3". */
static char *word_ranks(const char *prefix, const GArray *ranks) {
    if (ranks->len == 1)
        return g_strdup_printf("%s%s %u", prefix, *prefix ? "rank" : "Rank",
                               clew_ids_get(ranks, 0));
    GString *text = g_string_new(prefix);
    clew_append_count(text, ranks->len, "rank");
    clew_append_ids_briefly(g_string_append_c(text, ' '), ranks);
    return g_string_free(text, FALSE);
}

static char *name_frames(const Builder *builder, ClewStack inner, ClewStack outer) {
    GString *names = g_string_new(NULL);
    for (ClewStack at = inner; at != outer; at = clew_stack_caller(builder->stacks, at)) {
        const ClewStackFrame *frame = clew_stack_top(builder->stacks, at);
        g_string_append_printf(names, "%s %s ", clew_frame_title(frame),
                               frame->place ? clew_quark_text(frame->place) : "");
    }
    return g_string_free(names, FALSE);
}

static void add_frame(const Builder *builder, ClewStackRow *parent, ClewStack stack,
                      guint n_repeats) {
    const ClewStackFrame *frame = clew_stack_top(builder->stacks, stack);
    GString *title = g_string_new(NULL);
    clew_append_routine_briefly(title, clew_frame_title(frame));
    if (n_repeats > 1)
        g_string_append_printf(title, ", %u times", n_repeats);
    const char *place = frame->place ? clew_quark_text(frame->place) : "";
    if (!frame->file && g_str_has_prefix(place, clew_frame_title(frame)))
        place += strlen(clew_frame_title(frame));
    else if (!frame->function)
        place = "";
    add_row(builder, parent,
            (ClewStackRow){CLEW_STACK_ROW_FRAME, .title = g_string_free(title, FALSE),
                           .detail = g_strdup(place),
                           .names = name_frames(builder, stack, frame->caller),
                           .ranks = parent->ranks, .class = parent->class, .stack = stack});
}

static ClewStackRow *add_fold(const Builder *builder, ClewStackRow *parent, const GArray *path,
                              guint from, guint to) {
    ClewStack stack = clew_ids_get(path, to - 1);
    return add_row(
        builder, parent,
        (ClewStackRow){CLEW_STACK_ROW_FOLD, .title = g_strdup_printf("%u more frames", to - from),
                       .detail = g_strdup(""),
                       .names = name_frames(builder, stack, clew_ids_get(path, from - 1)),
                       .ranks = parent->ranks, .class = parent->class, .stack = stack});
}

static void add_chain(const Builder *builder, ClewStackRow *parent, const ClewStackBranch *branch) {
    const GArray *path = branch->first->path;
    g_autoptr(GArray) starts = clew_ids_new();
    for (guint depth = branch->from; depth < branch->to;
         depth = clew_stack_branch_skip_repeats(branch, builder->stacks, depth))
        clew_ids_add(starts, depth);
    guint n = starts->len;
    clew_ids_add(starts, branch->to);
    ClewStackRow *holder = parent;
    for (guint i = 0; i < n; i++) {
        guint from = clew_ids_get(starts, i);
        guint to = clew_ids_get(starts, i + 1);
        if (n > LONGEST_CHAIN && i == OUTER_FRAMES)
            holder = add_fold(builder, parent, path, from, clew_ids_get(starts, n - INNER_FRAMES));
        else if (i + INNER_FRAMES == n)
            holder = parent;
        add_frame(builder, holder, clew_ids_get(path, to - 1), to - from);
    }
}

/* The innermost MPI function on its stack, or 0. */
static ClewQuark find_call(const ClewStacks *stacks, ClewStack stack) {
    ClewQuark call = 0;
    for (; stack != CLEW_NO_STACK && !call; stack = clew_stack_caller(stacks, stack))
        call = clew_frame_mpi_function(clew_stack_top(stacks, stack));
    return call;
}

/* "in MPI_Recv at halo.c:27", so that a closed branch still says where it is. */
static char *word_whereabouts(const Builder *builder, const ClewStackClass *class) {
    const ClewStackFrame *site =
        clew_stack_top(builder->stacks, clew_stack_site(builder->stacks, class->stack));
    ClewQuark call = find_call(builder->stacks, class->stack);
    const char *routine = call ? clew_quark_text(call) : clew_frame_title(site);
    GString *text = g_string_new(class->has_faulted ? "ended in " : "in ");
    clew_append_routine_briefly(text, routine);
    if (site->file && !g_str_equal(routine, clew_quark_text(site->place)))
        g_string_append_printf(text, " at %s", clew_quark_text(site->place));
    return g_string_free(text, FALSE);
}

static void finish_leaf(const Builder *builder, ClewStackRow *row, const ClewStackClass *class) {
    guint n_cells = builder->outline->n_strip_cells;
    for (guint i = 0; i < row->ranks->len; i++)
        row->strip[(guint64)clew_ids_get(row->ranks, i) * n_cells / builder->end_rank] = row->class;
    row->detail = word_whereabouts(builder, class);
    row->names = name_frames(builder, class->stack, CLEW_NO_STACK);
    builder->outline->leaves->pdata[row->class] = row;
}

static ClewStackRow *add_branch(Builder *builder, ClewStackRow *parent,
                                const ClewStackBranch *branch);

static ClewStackRow *fold_branches(const Builder *builder, ClewStackRow *parent,
                                   const GPtrArray *branches) {
    g_autoptr(GArray) ranks = clew_ids_new();
    guint end = branches->len - USUAL_BRANCHES;
    for (guint i = RARE_BRANCHES; i < end; i++) {
        const GArray *more = ((const ClewStackBranch *)branches->pdata[i])->ranks;
        g_array_append_vals(ranks, more->data, more->len);
    }
    clew_ids_sort_unique(ranks);
    return add_row(builder, parent,
                   (ClewStackRow){CLEW_STACK_ROW_FOLD,
                                  .title = g_strdup_printf("%u more branches", end - RARE_BRANCHES),
                                  .detail = word_ranks("with ", ranks), .names = g_strdup(""),
                                  .ranks = ranks, .class = CLEW_NONE});
}

static void add_fork(Builder *builder, ClewStackRow *row, const GPtrArray *branches) {
    ClewStackRow *holder = row;
    for (guint i = 0; i < branches->len; i++) {
        if (branches->len > WIDEST_FORK && i == RARE_BRANCHES)
            holder = fold_branches(builder, row, branches);
        else if (i + USUAL_BRANCHES == branches->len)
            holder = row;
        const ClewStackRow *part = add_branch(builder, holder, branches->pdata[i]);
        for (guint cell = 0; cell < builder->outline->n_strip_cells; cell++)
            row->strip[cell] = MIN(row->strip[cell], part->strip[cell]);
    }
}

static ClewStackRow *add_branch(Builder *builder, ClewStackRow *parent,
                                const ClewStackBranch *branch) {
    guint n_cells = builder->outline->n_strip_cells;
    gboolean is_in_sight = !parent || parent->is_open;
    const char *prefix = parent || branch->first->is_main ? "" : "Other threads of ";
    ClewStackRow *row = add_row(
        builder, parent,
        (ClewStackRow){
            CLEW_STACK_ROW_BRANCH, .is_open = is_in_sight && builder->n_open++ < MOST_OPEN_BRANCHES,
            .title = word_ranks(prefix, branch->ranks), .ranks = branch->ranks,
            .class = GPOINTER_TO_UINT(g_hash_table_lookup(builder->numbers, branch->first)),
            .stack = branch->first->stack, .strip = g_new(guint32, n_cells)});
    for (guint cell = 0; cell < n_cells; cell++)
        row->strip[cell] = CLEW_NONE;
    add_chain(builder, row, branch);
    if (branch->branches->len == 0) {
        finish_leaf(builder, row, branch->first);
        return row;
    }
    add_fork(builder, row, branch->branches);
    row->detail = g_strdup_printf("split %u ways", branch->branches->len);
    row->names = branch->to == branch->from
                     ? g_strdup("")
                     : name_frames(builder, clew_ids_get(branch->first->path, branch->to - 1),
                                   CLEW_NO_STACK);
    return row;
}

static void add_tree(Builder *builder, gboolean is_main) {
    g_autoptr(ClewStackBranch) root = clew_stack_branch_new_root(builder->outline->merged, is_main);
    if (root)
        add_branch(builder, NULL, root);
}

static void add_notes(const Builder *builder, const ClewRankGroups *notes) {
    for (guint i = 0; i < notes->texts->len; i++) {
        const GArray *ranks = clew_rank_groups_ranks(notes, i);
        const char *text = clew_rank_groups_text(notes, i);
        add_row(builder, NULL,
                (ClewStackRow){CLEW_STACK_ROW_NOTE, .title = word_ranks("", ranks),
                               .detail = g_strdup(text), .names = g_strdup(text),
                               .ranks = (GArray *)ranks, .class = CLEW_NONE});
    }
}

ClewStackOutline *clew_stack_outline_new(const ClewStackSample *sample, gboolean shows_all) {
    ClewMergedStacks *merged = clew_stacks_merge(sample, shows_all);
    guint64 end_rank = 1;
    if (merged->ranks->len > 0)
        end_rank = (guint64)clew_ids_get(merged->ranks, merged->ranks->len - 1) + 1;
    ClewStackOutline *outline = g_new(ClewStackOutline, 1);
    *outline = (ClewStackOutline){merged, g_ptr_array_new_with_free_func(free_row),
                                  g_ptr_array_new(), (guint)MIN(end_rank, CLEW_MOST_STRIP_CELLS)};
    g_ptr_array_set_size(outline->leaves, (int)merged->classes->len);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < merged->classes->len; i++)
        g_hash_table_insert(numbers, merged->classes->pdata[i], GUINT_TO_POINTER(i));
    Builder builder = {outline, merged->sample->stacks, numbers, end_rank};
    add_tree(&builder, TRUE);
    add_tree(&builder, FALSE);
    add_notes(&builder, &merged->notes);
    return outline;
}

void clew_stack_outline_free(ClewStackOutline *outline) {
    g_ptr_array_unref(outline->rows);
    g_ptr_array_unref(outline->leaves);
    clew_merged_stacks_free(outline->merged);
    g_free(outline);
}

const ClewStackRow *clew_stack_outline_find_rank(const ClewStackOutline *outline, guint32 rank) {
    for (guint32 class = 0; class < outline->leaves->len; class ++)
        if (g_array_binary_search(clew_stack_outline_class(outline, class)->ranks, &rank,
                                  clew_compare_ids, NULL))
            return outline->leaves->pdata[class];
    return NULL;
}

static int suspicion_of(const ClewStackOutline *outline, guint32 class) {
    ClewQuark call =
        find_call(outline->merged->sample->stacks, clew_stack_outline_class(outline, class)->stack);
    return !call ? 2 : clew_function_of_call(call)->role != CLEW_CALL_FINALIZE;
}

const ClewStackRow *clew_stack_outline_find_suspect(const ClewStackOutline *outline) {
    if (outline->leaves->len == 0)
        return NULL;
    const ClewStackClass *first = clew_stack_outline_class(outline, 0);
    guint32 suspect = 0;
    for (guint32 i = 1; i < outline->merged->n_main_classes && !first->has_faulted; i++)
        if (clew_stack_outline_class(outline, i)->ranks->len == first->ranks->len &&
            suspicion_of(outline, i) > suspicion_of(outline, suspect))
            suspect = i;
    return outline->leaves->pdata[suspect];
}
