#include "view/dialogs/view-help.h"

#include <string.h>

static const char in_front[] = "In Front";
static const char other_views[] = "Other Views";
static const char best[] = "Best Match";

static const struct {
    const char *page;
    const char *title;
    const char *help;
} views[] = {
    {"start", "Start Page",
     "Open takes a bundle, a pack, an OTF2 archive, an event table, a frame profile, a script or a "
     "machine map, and so does dropping one here. Record runs your program and keeps its calls. "
     "Each example records a small program that has a bug."},
    {"overview", "Overview",
     "What the program does, how it ended, the worst finding and where the time went. Each leads "
     "to the view that shows it."},
    {"timeline", "Timeline",
     "The calls and messages of each rank against time. Scroll to zoom, and drag with Shift to "
     "pan. A click on a rank's name unfolds its threads and stack. Drag over time and ranks "
     "to select a range, which Make Pattern turns into a model."},
    {"profile", "Profile",
     "The time in MPI as a table, and as an icicle graph by stack. Click a header to sort. Both "
     "follow the range that is selected on the timeline."},
    {"stacks", "Stacks",
     "Where every rank is, merged into one tree. In a run that hangs, begin with the branch that "
     "has the fewest ranks."},
    {"sheet", "Sheet",
     "A row for each node of the match, and a column for each attribute. Right-click a row or a "
     "header to compute, plot, group, assert and refine. The formula bar edits the selected cell."},
    {"diagram", "Tree",
     "The match as a tree, open along the way to the selection. Siblings that are alike are "
     "folded; click a fold to step into it."},
    {"matrix", "Matrix",
     "Who sends to whom within the selected node and range, by count, bytes or wait. A click on a "
     "cell selects the message that adds the most to it."},
    {"topology", "Topology",
     "The ranks, placed so that distance shows latency. Slow ranks are red squares, and slow links "
     "are dashed. Measure runs a probe between all pairs of ranks."},
    {"canvas", "Drawing Canvas",
     "A tab for each plot. A click on a point selects its node, and drills down into what its "
     "value is made of. A red ring marks an exception. Scroll to zoom."},
    {"findings", "Findings",
     "What the checks have found. A click shows a finding's events. Compare holds this run against "
     "good ones. With two or more, it also finds the first message whose data is wrong."},
    {"replay", "Replay",
     "Runs the program again, and halts all ranks at the breakpoint. Nothing runs until you click "
     "Run Replay."},
    {"source", "Source",
     "The file of the selected call, and the frames of its stack. Beside each line are its MPI "
     "calls and how long they waited."},
    {"details", "Details", "The attributes of the selected node or call."},
    {"output", "Output", "What the statements that you type have to say, and errors."},
    {"script", "Script",
     "Every statement so far, typed or made by a click. Edit it, and Run (Ctrl+Return) runs it all "
     "again as one step to undo. After an error nothing has changed."},
    {"record", "Record",
     "Name the program with its arguments, quoted as for a shell. It runs in the working folder, "
     "under the launcher, and its calls go into a new bundle."},
};

static void add_view(GArray *entries, gsize i, const char *section) {
    ClewHelpEntry entry = {section, views[i].title, views[i].help};
    g_array_append_val(entries, entry);
}

GArray *clew_help_list_with_views(const GPtrArray *pages) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(ClewHelpEntry));
    g_autoptr(GArray) language = clew_help_list();
    gboolean is_in_front[G_N_ELEMENTS(views)];
    for (gsize i = 0; i < G_N_ELEMENTS(views); i++) {
        is_in_front[i] =
            g_ptr_array_find_with_equal_func((GPtrArray *)pages, views[i].page, g_str_equal, NULL);
        if (is_in_front[i])
            add_view(entries, i, in_front);
    }
    g_array_append_vals(entries, language->data, language->len);
    for (gsize i = 0; i < G_N_ELEMENTS(views); i++)
        if (!is_in_front[i])
            add_view(entries, i, other_views);
    return entries;
}

gboolean clew_help_is_of_view(const ClewHelpEntry *entry) {
    for (gsize i = 0; i < G_N_ELEMENTS(views); i++)
        if (entry->help == views[i].help)
            return TRUE;
    return FALSE;
}

static gboolean has_all(const ClewHelpEntry *entry, char **words) {
    g_autofree char *text = g_strjoin(" ", entry->form, entry->help, entry->section, NULL);
    g_autofree char *lower = g_ascii_strdown(text, -1);
    while (*words && strstr(lower, *words))
        words++;
    return !*words;
}

static gboolean is_named(const ClewHelpEntry *entry, const char *name) {
    gsize length = strlen(name);
    return length > 0 && g_ascii_strncasecmp(entry->form, name, length) == 0 &&
           !g_ascii_isalnum(entry->form[length]) && entry->form[length] != '_';
}

GArray *clew_help_search(const GArray *entries, const char *words) {
    g_autofree char *lower = g_strstrip(g_ascii_strdown(words, -1));
    g_auto(GStrv) wanted = g_strsplit(lower, " ", -1);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(ClewHelpEntry));
    for (guint i = 0, n_named = 0; i < entries->len; i++) {
        ClewHelpEntry entry = g_array_index(entries, ClewHelpEntry, i);
        if (is_named(&entry, lower)) {
            entry.section = best;
            g_array_insert_val(found, n_named++, entry);
        } else if (has_all(&entry, wanted)) {
            g_array_append_val(found, entry);
        }
    }
    return found;
}
