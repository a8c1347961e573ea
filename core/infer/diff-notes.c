#include "infer/diff-notes.h"

#include "base/text.h"
#include "infer/model/extent.h"

static gboolean uses_grid(const ClewTerm *term) {
    return term->peers.kind == CLEW_PEER_GRID || term->count.per.kind == CLEW_PEER_GRID;
}

static gboolean lacks_rule(const ClewTerm *term) {
    return !term->count.is_known || (clew_type_names_peer(term->key.type) &&
                                     !term->key.is_wildcard && term->peers.kind == CLEW_PEER_ANY);
}

static gboolean has_term(const ClewModel *model, gboolean (*test)(const ClewTerm *)) {
    for (guint32 letter = 0; letter < model->phases->len; letter++) {
        const ClewRoundPattern *pattern = clew_phase(model, letter)->patterns->pdata[0];
        for (guint i = 0; !pattern->serves && i < pattern->terms->len; i++)
            if (test(clew_term_at(pattern, i)))
                return TRUE;
    }
    return FALSE;
}

static void note_ranks(GPtrArray *notes, const ClewWalk *walk) {
    const ClewModel *model = walk->model;
    GString *note = g_string_new(NULL);
    g_string_printf(note, "The good run has %u rank%s and the bad one %u", model->history->n_procs,
                    clew_plural(model->history->n_procs), walk->history->n_procs);
    guint n_axes = has_term(model, uses_grid) ? walk->grid.n_axes : 0;
    for (guint axis = 0; axis < n_axes; axis++)
        g_string_append_printf(note, "%s%u", axis ? " x " : ", taken as a grid of ",
                               walk->grid.length[axis]);
    g_string_append(note, ", so it was held to the good run's rules and to its own usual sizes.");
    g_ptr_array_add(notes, g_string_free(note, FALSE));
    if (has_term(model, lacks_rule))
        g_ptr_array_add(
            notes,
            g_strdup(
                "Some peers or counts follow no rule that carries over, and were not checked."));
}

static void note_outgrown(GPtrArray *notes, guint32 n_good, guint32 n_bad) {
    g_ptr_array_add(
        notes, g_strdup_printf("The good run has %u rank%s and does not show the rules for %u, "
                               "so the bad run was held only to its own, as by 'clew infer'.",
                               n_good, clew_plural(n_good), n_bad));
}

/* The rank to name for a bad end, or CLEW_NONE. One that crashed comes first. */
static guint32 find_bad_end(const ClewHistory *history) {
    guint32 first = CLEW_NONE;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        if (clew_rank_crashed(history, pid))
            return pid;
        if (clew_rank_is_unfinished(history, pid) && !clew_rank_is_truncated(history, pid))
            first = MIN(first, pid);
    }
    return first;
}

/* NULL for a good end. The launcher also knows of what happened after the traces end. */
static char *describe_bad_end(const ClewHistory *history) {
    guint32 pid = find_bad_end(history);
    if (pid != CLEW_NONE && clew_rank_crashed(history, pid))
        return g_strdup_printf("broke off on rank %u", pid);
    if (pid != CLEW_NONE || history->was_stopped)
        return g_strdup("did not finish");
    return history->status > 0 ? g_strdup_printf("ended with status %d", history->status) : NULL;
}

static void note_endings(ClewDiff *diff, const ClewHistory *good, const ClewHistory *bad) {
    g_autofree char *of_good = describe_bad_end(good);
    g_autofree char *of_bad = describe_bad_end(bad);
    if (of_bad && diff->departures->len == 0)
        g_ptr_array_add(diff->notes,
                        g_strdup_printf("But the bad run %s. Try 'clew check' on it.", of_bad));
    if (of_good)
        g_ptr_array_add(diff->notes, g_strdup_printf("The good run %s.", of_good));
}

static void note_gaps(GPtrArray *notes, const ClewHistory *history, const char *which) {
    if (clew_strings_are_cut(history))
        g_ptr_array_add(
            notes,
            g_strdup_printf("The trace of the %s run %s, as 'clew info' "
                            "shows. What came after was not compared.",
                            which, clew_run_is_truncated(history) ? "ends early" : "has a gap"));
    else if (history->gaps->len > 0)
        g_ptr_array_add(
            notes,
            g_strdup_printf("The trace of the %s run has gaps, which 'clew info' lists.", which));
}

void clew_diff_add_notes(ClewDiff *diff, const ClewWalk *walk) {
    const ClewHistory *good = walk->model->history;
    const ClewHistory *bad = walk->history;
    note_endings(diff, good, bad);
    if (walk->has_misfits && good->n_procs == bad->n_procs)
        g_ptr_array_add(diff->notes,
                        g_strdup("Past a race or the good run's length, the bad run does things "
                                 "that the good one does not show. Its ranks agree in them."));
    else if (walk->has_misfits)
        note_outgrown(diff->notes, good->n_procs, bad->n_procs);
    else if (good->n_procs != bad->n_procs)
        note_ranks(diff->notes, walk);
    note_gaps(diff->notes, good, "good");
    note_gaps(diff->notes, bad, "bad");
}
