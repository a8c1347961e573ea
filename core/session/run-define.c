/* Statements that give something a name. */
#include "session/run.h"
#include "tree/node.h"

static gboolean define(ClewRun *run) {
    ClewStatement *statement = run->statement;
    g_hash_table_insert(run->draft->definitions, GUINT_TO_POINTER(statement->name.text),
                        clew_statement_ref(statement));
    return TRUE;
}

void clew_run_claim_name(ClewRun *run) {
    ClewQuark name = run->statement->name.text;
    const ClewStatement *namesake = clew_find_definition(run->draft->definitions, name);
    if (namesake && !clew_statement_defines_pattern(namesake))
        g_hash_table_remove(run->draft->definitions, GUINT_TO_POINTER(name));
}

gboolean clew_run_check_rank(ClewRun *run, ClewValue *value, ClewSpan span) {
    guint32 n_procs = run->draft->history->n_procs;
    gint64 rank;
    if (clew_value_to_int(*value, &rank) && rank >= 0 && rank < n_procs) {
        *value = clew_int(rank);
        return TRUE;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    clew_value_append_briefly(text, *value, 40);
    return clew_fail_at(run->error, span, CLEW_ERROR_SCRIPT,
                        "%s is no rank of this run, which has 0 to %u", text->str, n_procs - 1);
}

static gboolean evaluate_ranks(ClewRun *run) {
    ClewStatement *statement = run->statement;
    ClewValue value;
    if (!clew_run_evaluate(run, statement->expr, &value))
        return FALSE;
    statement->value = clew_value_to_set(value, &statement->arena);
    for (guint32 i = 0; i < statement->value.count; i++)
        if (!clew_run_check_rank(run, (ClewValue[]){statement->value.items[i]},
                                 statement->expr->span))
            return FALSE;
    return TRUE;
}

gboolean clew_run_set(ClewRun *run) {
    return evaluate_ranks(run) && define(run);
}

gboolean clew_run_tag(ClewRun *run) {
    ClewStatement *statement = run->statement;
    gint64 whole;
    if (!clew_run_evaluate(run, statement->expr, &statement->value))
        return FALSE;
    if (clew_value_to_int(statement->value, &whole))
        statement->value = clew_int(whole);
    else if (statement->value.kind != CLEW_STRING || !*clew_quark_text(statement->value.string))
        return clew_fail_at(run->error, statement->expr->span, CLEW_ERROR_SCRIPT,
                            "a tag is a whole number, or a word in quotes");
    return define(run);
}

gboolean clew_run_pattern(ClewRun *run) {
    ClewStatement *statement = run->statement;
    return clew_bind_patterns(&run->scope, statement, run->error) &&
           (statement->kind != CLEW_STATEMENT_PCHAIN || evaluate_ranks(run)) && define(run);
}

gboolean clew_run_def(ClewRun *run) {
    run->scope.tree = NULL; /* it may be called in any match */
    return clew_bind_expr(&run->scope, run->statement, run->statement->expr, run->error) &&
           define(run);
}
