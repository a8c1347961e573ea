/* Runs a match from start to end, and writes the feedback. */
#include "base/text.h"
#include "match/matcher.h"
#include "tree/ready-made.h"

static void init_matcher(ClewMatcher *matcher, const ClewContext *context, ClewQuark name,
                         const guint64 *available) {
    *matcher = (ClewMatcher){
        .context = context, .alone = CLEW_NONE, .cause = g_string_new(NULL), .obstacle = CLEW_NONE};
    clew_views_init(&matcher->views, context, available);
    clew_tree_builder_init(&matcher->builder, context->history, name);
    matcher->machine = clew_machine_new(&matcher->views, &matcher->builder, context->progress);
    matcher->proc_kind =
        clew_tree_builder_kind(&matcher->builder, clew_intern("proc"), CLEW_ROLE_PROC);
    matcher->pchains = clew_pchains_new();
    matcher->pchains_by_number = g_ptr_array_new();
    matcher->claimed = clew_bits_new(context->history->n_events);
    matcher->disturbances = clew_ids_new();
    matcher->claims = g_array_new(FALSE, FALSE, sizeof(ClewOrderClaim));
    matcher->setback.lost = g_array_new(FALSE, FALSE, sizeof(ClewLostNode));
}

static void clear_matcher(ClewMatcher *matcher) {
    g_array_unref(matcher->setback.lost);
    g_array_unref(matcher->claims);
    g_string_free(matcher->cause, TRUE);
    g_array_unref(matcher->disturbances);
    g_free(matcher->claimed);
    g_hash_table_unref(matcher->pchains);
    g_ptr_array_unref(matcher->pchains_by_number);
    clew_machine_free(matcher->machine);
    clew_tree_builder_clear(&matcher->builder);
    clew_views_clear(&matcher->views);
    clew_arena_clear(&matcher->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewMatcher, clear_matcher)

ClewMatch *clew_match_ref(const ClewMatch *match) {
    return g_atomic_rc_box_acquire((ClewMatch *)match);
}

static void clear_match(gpointer data) {
    ClewMatch *match = data;
    g_clear_pointer(&match->tree, clew_tree_unref);
    g_clear_pointer(&match->statement, clew_statement_unref);
    g_array_unref(match->offences);
    g_array_unref(match->witness);
    g_string_free(match->feedback, TRUE);
    g_string_free(match->verdict, TRUE);
    g_array_unref(match->evidence);
}

void clew_match_unref(ClewMatch *match) {
    g_atomic_rc_box_release_full(match, clear_match);
}

const char *clew_match_status_name(ClewMatchStatus status) {
    static const char *const names[] = {"succeeded", "search failure", "precedes failure",
                                        "parallels failure", "chain failure"};
    return names[status];
}

static void append_status(const ClewMatch *match) {
    const char *name = clew_match_status_name(match->status);
    if (match->status == CLEW_MATCH_SUCCEEDED)
        g_string_append(match->feedback, "Match succeeded.\n");
    else
        g_string_append_printf(match->feedback, "Match failed: %c%s.\n", g_ascii_toupper(*name),
                               name + 1);
}

/* Counts the procs from node `first` on. */
static void append_found(const ClewMatch *match, guint32 first, const char *noun) {
    const ClewTree *tree = match->tree;
    guint32 n_procs = tree->history->n_procs;
    g_autofree guint64 *homes = clew_bits_new(n_procs);
    g_autofree guint64 *used = clew_bits_new(n_procs);
    gboolean counts_empty = match->status != CLEW_MATCH_SEARCH_FAILURE;
    guint32 count = 0;
    guint32 pid = CLEW_NONE;
    for (guint32 node = first; node < tree->n_nodes; node++) {
        ClewRole role = clew_tree_role(tree, node);
        if (role == CLEW_ROLE_PROC)
            pid = tree->subject[node];
        if (role == CLEW_ROLE_LEAF) {
            pid = clew_history_pid_near(tree->history, tree->subject[node], pid);
            if (!clew_bits_get(used, pid))
                clew_bits_set(used, pid);
        }
        if (role == CLEW_ROLE_PROC && (counts_empty || clew_tree_count_leaves(tree, node) > 0)) {
            clew_bits_set(homes, tree->subject[node]);
            count++;
        }
    }
    g_autoptr(GArray) home_ids = clew_bits_list(homes, n_procs);
    g_autoptr(GArray) used_ids = clew_bits_list(used, n_procs);
    GString *out = match->feedback;
    clew_append_count(g_string_append(out, "Found "), count, noun);
    clew_append_ids(g_string_append(out, " on "), home_ids);
    clew_append_count(g_string_append(out, "; using "), used_ids->len, "process");
    g_string_append(out, ".\n");
}

static void conclude_failed_search(ClewMatcher *matcher, ClewMatch *match) {
    const ClewPChain *pchain = matcher->setback.pchain;
    g_autoptr(GString) details = g_string_new(NULL);
    clew_matcher_revisit_setback(matcher, TRUE);
    guint32 attempt = matcher->builder.tree->n_nodes;
    clew_matcher_diagnose(matcher, TRUE, details);
    if (!pchain)
        clew_matcher_diagnose_short_chains(matcher, details);
    match->tree = clew_tree_builder_finish(&matcher->builder);
    match->status = CLEW_MATCH_SEARCH_FAILURE;
    append_status(match);
    g_string_append_printf(match->feedback, "Looking for %s.\n",
                           pchain ? clew_word_text(pchain->definition->name) : "END");
    append_found(match, attempt, "chain");
    g_string_append(match->feedback, details->str);
}

/* A repetition ends with a failed attempt as a matter of course. That is worth telling only if
 * the rest of the pattern did not account for what it left. */
static gboolean stopped_early(const ClewMatcher *matcher) {
    const ClewSetback *setback = &matcher->setback;
    if (!setback->happened || !setback->outermost.pattern)
        return FALSE;
    const ClewView *view = setback->view;
    return matcher->n_remainder > 0 || clew_skip_set_next(&view->visible, 0) != CLEW_NONE;
}

static void conclude_search(ClewMatcher *matcher, ClewMatch *match) {
    g_autoptr(GString) early_stop = g_string_new(NULL);
    if (stopped_early(matcher)) {
        clew_matcher_revisit_setback(matcher, FALSE);
        clew_matcher_diagnose(matcher, FALSE, early_stop);
    } else {
        clew_matcher_diagnose_short_chains(matcher, early_stop);
    }
    match->tree = clew_tree_builder_finish(&matcher->builder);
    if (matcher->error || !clew_match_check_order(match, matcher->claims,
                                                  matcher->context->progress, &matcher->error))
        return;
    append_status(match);
    if (match->offences->len > 0) {
        clew_match_append_offence(match->feedback, match, 0);
        g_string_append(match->feedback, ".\n");
    }
    append_found(match, 0, "p-chain");
    if (match->offences->len > 0)
        clew_match_append_order_details(match->feedback, match);
    g_string_append(match->feedback, early_stop->str);
}

static void match_ptchain(ClewMatcher *matcher, const ClewStatement *statement, ClewMatch *match) {
    gboolean found = clew_matcher_search(matcher, statement);
    if (matcher->error)
        return;
    if (found)
        conclude_search(matcher, match);
    else
        conclude_failed_search(matcher, match);
}

static void match_chain(ClewMatcher *matcher, const ClewStatement *statement, ClewMatch *match) {
    ClewViews *views = &matcher->views;
    const ClewView *view =
        clew_views_narrow(views, views->whole, statement->filter, &matcher->error);
    g_autoptr(ClewProgram) program =
        view ? clew_program_compile(statement, views, view, &matcher->builder, &matcher->error)
             : NULL;
    guint32 pid = (guint32)statement->value.integer;
    guint32 proc = clew_tree_builder_add(&matcher->builder, matcher->proc_kind, 0, pid);
    ClewChainOutcome outcome;
    if (!program ||
        !clew_machine_run(matcher->machine, program, pid, proc, &outcome, &matcher->error))
        return;
    match->status = outcome.matched ? CLEW_MATCH_SUCCEEDED : CLEW_MATCH_CHAIN_FAILURE;
    append_status(match);
    if (!outcome.matched) {
        ClewMismatch mismatch = *outcome.mismatch;
        clew_mismatch_append_verdict(match->feedback, views->history, &mismatch);
        g_string_append_c(match->feedback, '\n');
        clew_matcher_diagnose_chain(matcher, statement, program, view, pid, &mismatch,
                                    match->feedback);
    }
    match->tree = clew_tree_builder_finish(&matcher->builder);
    if (outcome.matched)
        append_found(match, 0, "chain");
}

static ClewMatch *new_match(void) {
    ClewMatch *match = g_atomic_rc_box_new0(ClewMatch);
    match->offences = g_array_new(FALSE, FALSE, sizeof(ClewOffence));
    match->witness = clew_ids_new();
    match->feedback = g_string_new(NULL);
    match->verdict = g_string_new(NULL);
    match->evidence = clew_ids_new();
    return match;
}

ClewMatch *clew_match_new_ready_made(const ClewHistory *history, const ClewStoredTree *stored) {
    ClewMatch *match = new_match();
    match->tree = clew_tree_new_ready_made(history, stored);
    return match;
}

ClewMatch *clew_match_run(const ClewContext *context, const ClewStatement *statement,
                          const guint64 *available, GError **error) {
    g_autoptr(ClewMatch) match = new_match();
    match->statement = clew_statement_ref(statement);
    gboolean is_chain = statement->kind == CLEW_STATEMENT_MATCHCHAIN;
    g_auto(ClewMatcher) matcher;
    init_matcher(&matcher, context, is_chain ? clew_intern("matchchain") : statement->name.text,
                 available);
    if (is_chain)
        match_chain(&matcher, statement, match);
    else
        match_ptchain(&matcher, statement, match);
    if (matcher.error) {
        g_propagate_error(error, matcher.error);
        return NULL;
    }
    if (!is_chain)
        clew_matcher_word_verdict(&matcher, match);
    return g_steal_pointer(&match);
}
