#include "session/offered-trees.h"

#include "profile/profile.h"
#include "session/run.h"
#include "sheet/names.h"
#include "stacks/sample.h"
#include "stacks/tree.h"

static gboolean has_calls_or_events(const ClewHistory *history) {
    return history->calls.count > 0 || history->n_events > 0;
}

static ClewStoredTree *make_profile(const ClewHistory *history) {
    g_autoptr(ClewProfile) profile = clew_profile_new(history);
    return clew_profile_tree(profile);
}

static const char *plot_profile(const ClewHistory *history) {
    return history->calls.count > 0 || clew_history_column(history, CLEW_FIELD_DURATION)->length > 0
               ? "with " CLEW_MPI_PROFILE_TREE " show seconds(proc) wrt proc"
               : "with " CLEW_MPI_PROFILE_TREE " show calls(proc) wrt proc";
}

static const char *plot_stacks(const ClewHistory *history G_GNUC_UNUSED) {
    return "with " CLEW_STACKS_TREE " show class(proc) wrt proc";
}

static const ClewOfferedTree offers[] = {
    {CLEW_MPI_PROFILE_TREE, "The time in MPI, by rank, function and call site.",
     "this trace has neither MPI calls nor events", has_calls_or_events, make_profile,
     plot_profile},
    {CLEW_STACKS_TREE, "Where each rank was when the trace ended.",
     "no rank of this trace was stopped, died or still runs", clew_history_has_unfinished_ranks,
     clew_stacks_tree, plot_stacks},
};

const ClewOfferedTree *clew_offered_tree_find(const char *name) {
    for (gsize i = 0; i < G_N_ELEMENTS(offers); i++)
        if (g_strcmp0(name, offers[i].name) == 0)
            return &offers[i];
    return NULL;
}

static gboolean is_on_offer(const ClewState *state, const ClewOfferedTree *offer) {
    const ClewHistory *history = state->history;
    g_autoptr(GPtrArray) trees = clew_state_list_trees(state);
    ClewScope scope = {.history = history,
                       .definitions = state->definitions,
                       .sheet = state->sheet,
                       .trees = trees};
    g_autoptr(GPtrArray) names = clew_scope_list_names(&scope, CLEW_NAMES_ALL);
    for (guint field = CLEW_N_FIELDS; field < history->fields->len; field++) {
        ClewQuark name = g_array_index(history->fields, ClewFieldColumn, field).name;
        if (g_ascii_strcasecmp(clew_quark_text(name), offer->name) == 0)
            return FALSE;
    }
    return offer->suits(history) &&
           !g_ptr_array_find_with_equal_func(names, offer->name, g_str_equal, NULL);
}

GPtrArray *clew_state_list_offers(const ClewState *state) {
    GPtrArray *names = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(offers); i++)
        if (is_on_offer(state, &offers[i]))
            g_ptr_array_add(names, (gpointer)offers[i].name);
    return names;
}

/* It stands first, so that every name which another tree has too keeps its meaning. */
void clew_state_add_if_named(ClewState *draft, ClewQuark name) {
    const ClewOfferedTree *offer = clew_offered_tree_find(clew_quark_text(name));
    if (!offer || !is_on_offer(draft, offer))
        return;
    ClewStoredTree *stored = offer->make(draft->history);
    ClewMatch *match = clew_match_new_ready_made(draft->history, stored);
    match->tree->own_stored = stored;
    g_ptr_array_insert(draft->matches, 0, match);
}

static gboolean is_in_expr(const ClewExpr *expr, ClewQuark name) {
    if (!expr)
        return FALSE;
    for (guint i = 0; i < expr->n_args; i++)
        if (is_in_expr(expr->args[i], name))
            return TRUE;
    return expr->kind == CLEW_EXPR_UNBOUND && !expr->is_call && expr->name.text == name;
}

static gboolean asks_for(const ClewStatement *statement, ClewQuark name) {
    if (statement->name.text == name)
        return statement->kind == CLEW_STATEMENT_HELP;
    for (guint i = 0; statement->kind == CLEW_STATEMENT_DEF && i < statement->n_words; i++)
        if (statement->words[i].text == name)
            return FALSE;
    return is_in_expr(statement->scope, name) || is_in_expr(statement->expr, name);
}

void clew_run_offer_trees(ClewRun *run) {
    for (gsize i = 0; i < G_N_ELEMENTS(offers); i++)
        if (asks_for(run->statement, clew_intern(offers[i].name)))
            clew_state_add_if_named(run->draft, clew_intern(offers[i].name));
}

void clew_run_yield_trees(ClewRun *run) {
    for (gsize i = 0; i < G_N_ELEMENTS(offers); i++) {
        ClewQuark name = clew_intern(offers[i].name);
        const ClewMatch *match = clew_state_find_match(run->draft, name);
        if (match && match->tree->own_stored && clew_scope_resolve_node_name(&run->scope, name))
            g_ptr_array_remove((GPtrArray *)run->scope.trees, match->tree);
    }
}
