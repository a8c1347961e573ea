/* The one ready-made tree that takes work to make. It joins a state when it is first named. */
#include "profile/profile.h"
#include "session/run.h"
#include "sheet/names.h"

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

gboolean clew_state_offers_mpi_profile(const ClewState *state) {
    const ClewHistory *history = state->history;
    g_autoptr(GPtrArray) trees = clew_state_list_trees(state);
    ClewScope scope = {.history = history,
                       .definitions = state->definitions,
                       .sheet = state->sheet,
                       .trees = trees};
    g_autoptr(GPtrArray) names = clew_scope_list_names(&scope, CLEW_NAMES_ALL);
    for (guint field = CLEW_N_FIELDS; field < history->fields->len; field++) {
        ClewQuark name = g_array_index(history->fields, ClewFieldColumn, field).name;
        if (g_ascii_strcasecmp(clew_quark_text(name), CLEW_MPI_PROFILE_TREE) == 0)
            return FALSE;
    }
    return (history->calls.count > 0 || history->n_events > 0) &&
           !g_ptr_array_find_with_equal_func(names, CLEW_MPI_PROFILE_TREE, g_str_equal, NULL);
}

/* It stands first, so that every name which another tree has too keeps its meaning. */
void clew_state_add_if_named(ClewState *draft, ClewQuark name) {
    if (name != clew_intern(CLEW_MPI_PROFILE_TREE) || !clew_state_offers_mpi_profile(draft))
        return;
    g_autoptr(ClewProfile) profile = clew_profile_new(draft->history);
    ClewStoredTree *stored = clew_profile_tree(profile);
    ClewMatch *match = clew_match_new_ready_made(draft->history, stored);
    match->tree->own_stored = stored;
    g_ptr_array_insert(draft->matches, 0, match);
}

void clew_run_offer_mpi_profile(ClewRun *run) {
    ClewQuark name = clew_intern(CLEW_MPI_PROFILE_TREE);
    const ClewStatement *statement = run->statement;
    if (asks_for(statement, name))
        clew_state_add_if_named(run->draft, name);
}

void clew_run_yield_mpi_profile(ClewRun *run) {
    ClewQuark name = clew_intern(CLEW_MPI_PROFILE_TREE);
    const ClewMatch *match = clew_state_find_match(run->draft, name);
    if (match && match->tree->own_stored && clew_scope_resolve_node_name(&run->scope, name))
        g_ptr_array_remove((GPtrArray *)run->scope.trees, match->tree);
}
