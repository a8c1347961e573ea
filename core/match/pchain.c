/* Tries a p-chain on its processes. */
#include "match/matcher.h"

enum { TRIES_PER_PROGRESS_STEP = 1 << 14 };

/* Each process lies on pages of its own, and a thousand of them outnumber the entries of a TLB. So
 * memory is asked for this far before it is needed. */
enum { RANKS_AHEAD = 3, NODES_AHEAD = 24 };

static guint hash_pchain(gconstpointer key) {
    const ClewPChain *pchain = key;
    return g_direct_hash(pchain->definition) ^ (g_direct_hash(pchain->outer_view) >> 3);
}

static gboolean equal_pchains(gconstpointer a, gconstpointer b) {
    const ClewPChain *x = a;
    const ClewPChain *y = b;
    return x->definition == y->definition && x->outer_view == y->outer_view;
}

static void free_pchain(gpointer data) {
    ClewPChain *pchain = data;
    clew_program_free(pchain->program);
    clew_skip_set_clear(&pchain->awake);
    g_free(pchain->ranks);
    g_free(pchain);
}

GHashTable *clew_pchains_new(void) {
    return g_hash_table_new_full(hash_pchain, equal_pchains, free_pchain, NULL);
}

static guint64 *ranks_of(const ClewStatement *definition, guint32 n_procs) {
    guint64 *ranks = clew_bits_new(n_procs);
    for (guint32 i = 0; i < definition->value.count; i++)
        clew_bits_set(ranks, (gsize)definition->value.items[i].integer);
    return ranks;
}

ClewPChain *clew_matcher_pchain(ClewMatcher *matcher, const ClewStatement *definition,
                                const ClewView *outer_view) {
    ClewPChain key = {.definition = definition, .outer_view = outer_view};
    ClewPChain *pchain = g_hash_table_lookup(matcher->pchains, &key);
    if (pchain)
        return pchain;
    key.view = clew_views_narrow(&matcher->views, outer_view, definition->filter, &matcher->error);
    if (key.view)
        key.program = clew_program_compile(definition, &matcher->views, key.view, &matcher->builder,
                                           &matcher->error);
    if (!key.program)
        return NULL;
    guint32 n_procs = matcher->context->history->n_procs;
    key.kind = clew_tree_builder_kind(&matcher->builder, definition->name.text, CLEW_ROLE_PCHAIN);
    key.ranks = ranks_of(definition, n_procs);
    clew_skip_set_init(&key.awake, ranks_of(definition, n_procs), n_procs);
    key.number = matcher->pchains_by_number->len;
    pchain = g_memdup2(&key, sizeof key);
    g_ptr_array_add(matcher->pchains_by_number, pchain);
    g_hash_table_add(matcher->pchains, pchain);
    return pchain;
}

static void wake_ranks(const ClewMatcher *matcher, ClewPChain *pchain, gboolean all) {
    const GArray *disturbances = matcher->disturbances;
    const ClewValue ranks = pchain->definition->value;
    for (guint32 i = 0; all && i < ranks.count; i++)
        clew_skip_set_add(&pchain->awake, (guint32)ranks.items[i].integer);
    for (guint i = pchain->n_disturbances_seen; i < disturbances->len; i++)
        if (clew_bits_get(pchain->ranks, clew_ids_get(disturbances, i)))
            clew_skip_set_add(&pchain->awake, clew_ids_get(disturbances, i));
    pchain->n_disturbances_seen = disturbances->len;
}

/* Claims the events of the nodes from `first` on, or returns one that is claimed already. */
static ClewEvent claim(ClewMatcher *matcher, guint32 first) {
    const ClewTree *tree = matcher->builder.tree;
    for (guint32 node = first; node < tree->n_nodes; node++)
        if (clew_tree_is_leaf(tree, node) && clew_bits_get(matcher->claimed, tree->subject[node]))
            return tree->subject[node];
    for (guint32 node = first; node < tree->n_nodes; node++)
        if (clew_tree_is_leaf(tree, node))
            clew_bits_set(matcher->claimed, tree->subject[node]);
    return CLEW_NONE;
}

static void drop_claims(ClewMatcher *matcher, guint32 first) {
    const ClewTree *tree = matcher->builder.tree;
    for (guint32 node = first; node < tree->n_nodes; node++)
        if (clew_tree_is_leaf(tree, node))
            clew_bits_unset(matcher->claimed, tree->subject[node]);
}

static gboolean report_progress(ClewMatcher *matcher) {
    if (matcher->error || !clew_tree_builder_check_size(&matcher->builder, &matcher->error))
        return FALSE;
    if (++matcher->tries % TRIES_PER_PROGRESS_STEP != 0)
        return TRUE;
    double fraction = (double)matcher->n_removed / MAX(matcher->context->history->n_events, 1);
    return clew_progress_step(matcher->context->progress, "Matching", fraction, &matcher->error);
}

static void prefetch_rank(const ClewMatcher *matcher, const ClewView *view, guint32 pid) {
    const ClewHistory *history = matcher->context->history;
    if (pid >= history->n_procs)
        return;
    ClewEvent next = matcher->views.fronts[pid];
    clew_skip_set_prefetch(&view->visible, next);
    __builtin_prefetch(&history->flags[next]);
    clew_column_prefetch(clew_history_column(history, CLEW_FIELD_TAG), next);
    clew_column_prefetch(clew_history_column(history, CLEW_FIELD_OP), next);
}

static ClewRankResult try_rank(ClewMatcher *matcher, ClewPChain *pchain, guint32 node,
                               guint32 pid) {
    gboolean on_all = pchain->definition->on_all;
    guint32 proc = clew_tree_builder_add(&matcher->builder, matcher->proc_kind, node, pid);
    ClewRankResult result = {.pid = pid, .shared = CLEW_NONE};
    const ClewChainOutcome *outcome = &result.outcome;
    clew_machine_run(matcher->machine, pchain->program, pid, proc, &result.outcome,
                     &matcher->error);
    if (pchain->program->jumps && outcome->matched)
        result.shared = claim(matcher, proc);
    result.accepted =
        outcome->matched && result.shared == CLEW_NONE && (on_all || outcome->n_taken > 0);
    if (!result.accepted)
        matcher->builder.tree->n_nodes = proc;
    if (!result.accepted && !on_all && !outcome->left_home)
        clew_skip_set_remove(&pchain->awake, pid);
    return result;
}

ClewAttempt clew_matcher_attempt(ClewMatcher *matcher, ClewPChain *pchain, guint32 parent,
                                 ClewRankFunc observe, gpointer data) {
    gboolean on_all = pchain->definition->on_all;
    guint32 node = clew_tree_builder_add(&matcher->builder, pchain->kind, parent, pchain->number);
    ClewAttempt attempt = {.succeeded = TRUE};
    if (!on_all)
        wake_ranks(matcher, pchain, observe != NULL);
    for (guint32 pid = clew_skip_set_next(&pchain->awake, 0);
         pid != CLEW_NONE && report_progress(matcher);
         pid = clew_skip_set_next(&pchain->awake, pid + 1)) {
        prefetch_rank(matcher, pchain->view, pid + RANKS_AHEAD);
        ClewRankResult result = try_rank(matcher, pchain, node, pid);
        attempt.n_chains += result.accepted && result.outcome.n_taken > 0;
        attempt.succeeded = attempt.succeeded && (result.accepted || !on_all);
        if (observe && !matcher->error)
            observe(&result, data);
    }
    if (pchain->program->jumps)
        drop_claims(matcher, node);
    attempt.succeeded = attempt.succeeded && attempt.n_chains > 0 && !matcher->error;
    return attempt;
}

gboolean clew_matcher_attempt_alone(ClewMatcher *matcher, ClewPChain *pchain, guint32 parent) {
    guint32 first = matcher->builder.tree->n_nodes;
    if (!clew_bits_get(pchain->ranks, matcher->alone) || !report_progress(matcher))
        return TRUE;
    matcher->has_part = TRUE;
    gboolean accepted = try_rank(matcher, pchain, parent, matcher->alone).accepted;
    if (pchain->program->jumps)
        drop_claims(matcher, first);
    return accepted || !pchain->definition->on_all;
}

static void change_views(ClewMatcher *matcher, guint32 first, gboolean removes) {
    const ClewTree *tree = matcher->builder.tree;
    const ClewHistory *history = tree->history;
    guint32 disturbed = CLEW_NONE;
    guint32 home = CLEW_NONE;
    for (guint32 node = first; node < tree->n_nodes; node++) {
        if (clew_tree_role(tree, node) == CLEW_ROLE_PROC)
            home = tree->subject[node];
        if (!clew_tree_is_leaf(tree, node))
            continue;
        ClewEvent event = tree->subject[node];
        if (node + NODES_AHEAD < tree->n_nodes && clew_tree_is_leaf(tree, node + NODES_AHEAD))
            clew_skip_set_prefetch(&matcher->views.whole->visible,
                                   tree->subject[node + NODES_AHEAD]);
        if (removes)
            clew_views_remove(&matcher->views, event);
        else
            clew_views_put_back(&matcher->views, event);
        matcher->n_removed = removes ? matcher->n_removed + 1 : matcher->n_removed - 1;
        if (!clew_history_runs_on(history, event, disturbed)) {
            disturbed = clew_history_pid_near(history, event, home);
            clew_ids_add(matcher->disturbances, disturbed);
        }
        ClewEvent *front = &matcher->views.fronts[disturbed];
        *front = removes ? *front + (event == *front) : MIN(*front, event);
    }
}

void clew_matcher_remove(ClewMatcher *matcher, guint32 first) {
    change_views(matcher, first, TRUE);
}

void clew_matcher_put_back(ClewMatcher *matcher, guint32 first) {
    change_views(matcher, first, FALSE);
}
