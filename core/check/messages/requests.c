/* Requests that were left open. One missing wait leaves those of many lines, and is one finding. */
#include "check/context.h"

static int compare_starts(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(clew_history_start_call(history, *(const ClewEvent *)a),
                        clew_history_start_call(history, *(const ClewEvent *)b));
}

/* In the order of their starts. */
static GArray *list_leaks(const ClewHistory *history) {
    GArray *leaks = clew_ids_new();
    for (ClewEvent row = 0; row < history->n_operations; row++)
        if (G_UNLIKELY(history->flags[row] & CLEW_FLAG_OPEN) &&
            clew_rank_state(history, clew_history_pid(history, row)) == CLEW_RANK_FINISHED)
            clew_ids_add(leaks, row);
    g_array_sort_with_data(leaks, compare_starts, (gpointer)history);
    return leaks;
}

/* Whether nothing between their starts could have waited, so that one call was to complete both. */
static gboolean start_together(const ClewHistory *history, ClewEvent earlier, ClewEvent later) {
    if (clew_history_pid(history, earlier) != clew_history_pid(history, later))
        return FALSE;
    ClewCall end = clew_history_start_call(history, later);
    for (ClewCall call = clew_history_start_call(history, earlier) + 1; call < end; call++)
        if (clew_call_function(&history->calls, call)->waits != CLEW_WAITS_NOBODY)
            return FALSE;
    return TRUE;
}

/* Call sites that belong together are a tree in `parents`. Returns the root of the row's. */
static guint32 find_root(const ClewHistory *history, guint32 *parents, ClewEvent row) {
    guint32 site = (guint32)clew_call_code(&history->calls, CLEW_CALLS_SITE,
                                           clew_history_start_call(history, row));
    while (parents[site] != site)
        site = parents[site] = parents[parents[site]];
    return site;
}

/* One location may be several call sites, which differ within a library. */
static guint32 *group_call_sites(const ClewHistory *history, const GArray *leaks) {
    const GArray *sites = history->calls.sites;
    guint32 *parents = g_new0(guint32, sites->len + 1);
    g_autoptr(GHashTable) by_line = g_hash_table_new(NULL, NULL);
    for (guint32 i = 0; i < sites->len; i++) {
        const ClewCallSite *from = &g_array_index(sites, ClewCallSite, i);
        gpointer line = GSIZE_TO_POINTER((gsize)from->location << 32 | from->call);
        if (!g_hash_table_contains(by_line, line))
            g_hash_table_insert(by_line, line, GUINT_TO_POINTER(i));
        parents[i] = GPOINTER_TO_UINT(g_hash_table_lookup(by_line, line));
    }
    for (guint i = 1; i < leaks->len; i++) {
        guint32 earlier = find_root(history, parents, clew_ids_get(leaks, i - 1));
        guint32 later = find_root(history, parents, clew_ids_get(leaks, i));
        if (earlier != later &&
            start_together(history, clew_ids_get(leaks, i - 1), clew_ids_get(leaks, i)))
            parents[later] = earlier;
    }
    return parents;
}

void clew_check_requests(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    g_autoptr(GArray) leaks = list_leaks(history);
    g_autofree guint32 *parents = group_call_sites(history, leaks);
    for (guint i = 0; i < leaks->len; i++) {
        ClewEvent row = clew_ids_get(leaks, i);
        guint32 pid = clew_history_pid(history, row);
        ClewDraft *draft =
            clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_LEAKED_REQUEST,
                                                             {find_root(history, parents, row)}});
        clew_draft_add_event(draft, row, CLEW_CULPRIT);
        clew_draft_add_call(draft, row);
        if (clew_draft_is_new(draft))
            clew_draft_say(
                draft,
                "rank %u reached MPI_Finalize without completing or freeing what it started in %s",
                pid, clew_words_call(&context->words, row));
    }
}
