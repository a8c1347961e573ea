#include "stacks/text.h"

#include "base/containers/ids.h"
#include "base/text.h"
#include "stacks/folding.h"

#include <string.h>

enum { MOST_BRANCHES = 8, MOST_NOTES = 12, LONGEST_NAME = 72 };

typedef struct {
    GString *out;
    GString *margin;
    const ClewStacks *stacks;
    gboolean shows_all;
} Writer;

static void append_ranks(const Writer *writer, const GArray *ranks) {
    clew_append_count(writer->out, ranks->len, "rank");
    g_string_append_c(writer->out, ' ');
    (writer->shows_all ? clew_append_ids : clew_append_ids_briefly)(writer->out, ranks);
}

/* The arguments of templates go first, since the end of a name says the most. */
void clew_append_routine_briefly(GString *out, const char *name) {
    if (strlen(name) <= LONGEST_NAME) {
        g_string_append(out, name);
        return;
    }
    gsize start = out->len;
    int depth = 0;
    for (const char *c = name; *c; c++) {
        depth -= depth > 0 && *c == '>';
        if (depth == 0)
            g_string_append_c(out, *c);
        if (*c == '<' && strchr(c, '>') && depth++ == 0)
            g_string_append(out, "...");
    }
    clew_shorten(out, start, 2 * LONGEST_NAME);
}

static void append_name(const Writer *writer, const char *name) {
    if (writer->shows_all)
        g_string_append(writer->out, name);
    else
        clew_append_routine_briefly(writer->out, name);
}

static void append_frame(const Writer *writer, const ClewStackFrame *frame) {
    const char *title = clew_frame_title(frame);
    const char *place = frame->place ? clew_quark_text(frame->place) : title;
    gboolean place_has_title = !frame->file && g_str_has_prefix(place, title);
    append_name(writer, place_has_title ? place : title);
    if (place_has_title || !frame->function)
        return;
    g_string_append(writer->out, " at ");
    append_name(writer, place);
}

static void append_frames(const Writer *writer, const ClewStackBranch *branch) {
    const GArray *path = branch->first->path;
    for (guint i = branch->from, end; i < branch->to; i = end) {
        const ClewStackFrame *frame = clew_stack_top(writer->stacks, clew_ids_get(path, i));
        end = clew_stack_branch_skip_repeats(branch, writer->stacks, i);
        g_string_append(writer->out, writer->margin->str);
        append_frame(writer, frame);
        if (end - i > 1)
            g_string_append_printf(writer->out, ", %u times", end - i);
        g_string_append_c(writer->out, '\n');
    }
}

static const ClewStackBranch *branch_at(const ClewStackBranch *branch, guint i) {
    return branch->branches->pdata[i];
}

static void append_left_out(const Writer *writer, const ClewStackBranch *branch, guint from,
                            guint to) {
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = from; i < to; i++)
        g_array_append_vals(ranks, branch_at(branch, i)->ranks->data,
                            branch_at(branch, i)->ranks->len);
    clew_ids_sort_unique(ranks);
    g_string_append_printf(writer->out, "%s├─ %u more branches with ", writer->margin->str,
                           to - from);
    append_ranks(writer, ranks);
    g_string_append_c(writer->out, '\n');
}

static void append_branch(const Writer *writer, const ClewStackBranch *branch) {
    guint n = branch->branches->len;
    append_ranks(writer, branch->ranks);
    if (n == 0 && branch->first->has_faulted)
        g_string_append(writer->out, ", ended here");
    else if (n == 0 && branch->from == branch->to)
        g_string_append(writer->out, ", no deeper");
    g_string_append_c(writer->out, '\n');
    append_frames(writer, branch);
    gsize margin = writer->margin->len;
    for (guint i = 0; i < n; i++) {
        /* The last is the likeliest to show what is usual. */
        if (!writer->shows_all && i == MOST_BRANCHES - 2 && n > MOST_BRANCHES) {
            append_left_out(writer, branch, i, n - 1);
            i = n - 1;
        }
        g_string_append_printf(writer->out, "%s%s", writer->margin->str, i + 1 < n ? "├─ " : "└─ ");
        g_string_append(writer->margin, i + 1 < n ? "│  " : "   ");
        append_branch(writer, branch_at(branch, i));
        g_string_truncate(writer->margin, margin);
    }
}

static void append_tree(const Writer *writer, const ClewMergedStacks *merged, gboolean is_main) {
    g_autoptr(ClewStackBranch) root = clew_stack_branch_new_root(merged, is_main);
    if (!root)
        return;
    g_string_append(writer->out, is_main ? "\n" : "\nOther threads of ");
    append_branch(writer, root);
}

static void append_notes(const Writer *writer, const ClewRankGroups *notes) {
    guint n = writer->shows_all ? notes->texts->len : MIN(notes->texts->len, MOST_NOTES);
    g_string_append(writer->out, n > 0 ? "\n" : "");
    for (guint i = 0; i < n; i++) {
        append_ranks(writer, clew_rank_groups_ranks(notes, i));
        g_string_append_printf(writer->out, ": %s\n", clew_rank_groups_text(notes, i));
    }
    if (n < notes->texts->len)
        g_string_append_printf(writer->out, "and %u more\n", notes->texts->len - n);
}

char *clew_merged_stacks_text(const ClewMergedStacks *merged, gboolean shows_all) {
    g_autoptr(GString) margin = g_string_new(NULL);
    Writer writer = {g_string_new(NULL), margin, merged->sample->stacks, shows_all};
    if (merged->ranks->len == 0) {
        g_string_append(writer.out, "No rank has a stack.\n");
    } else {
        clew_append_count(writer.out, merged->ranks->len, "rank");
        clew_append_count(g_string_append(writer.out, " in "),
                          merged->n_main_classes ? merged->n_main_classes : merged->classes->len,
                          "class");
        const ClewStackClass *first = merged->classes->pdata[0];
        gboolean is_by_size = merged->n_main_classes > 1 && !first->has_faulted;
        g_string_append(writer.out, is_by_size ? ", the smallest first.\n" : ".\n");
    }
    append_tree(&writer, merged, TRUE);
    append_tree(&writer, merged, FALSE);
    append_notes(&writer, &merged->notes);
    return g_string_free(writer.out, FALSE);
}
