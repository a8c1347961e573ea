/* Statements that match, and those that choose the events a match can see. */
#include "base/suggestion.h"
#include "base/text.h"
#include "history/time-range.h"
#include "session/json.h"
#include "session/run.h"
#include "sheet/names.h"
#include "tree/node.h"

static ClewQuark name_of(const ClewMatch *match) {
    return clew_tree_name(match->tree, 0);
}

/* Typing a match again is the usual way to find its events gone. */
static void mention_restore(const ClewRun *run, const ClewMatch *match, const guint64 *available) {
    const GPtrArray *removers = run->draft->removers;
    gboolean is_repeated = FALSE;
    gboolean is_any_left = FALSE;
    if (match->status != CLEW_MATCH_SEARCH_FAILURE && clew_tree_count_leaves(match->tree, 0) > 0)
        return;
    for (guint i = 0; i < removers->len; i++)
        is_repeated |= name_of(removers->pdata[i]) == name_of(match);
    for (gsize i = 0; i < clew_bits_words(run->draft->history->n_events) && !is_any_left; i++)
        is_any_left = available[i] != 0;
    if (is_repeated || (removers->len > 0 && !is_any_left))
        g_string_append(run->report.text,
                        "  Earlier matches have removed their events; 'restore' puts them back.\n");
}

static ClewMatch *find_match(ClewRun *run) {
    if (!clew_bind_patterns(&run->scope, run->statement, run->error))
        return NULL;
    ClewContext context = clew_run_context(run);
    g_autofree guint64 *available = clew_state_available_events(run->draft);
    ClewMatch *match = clew_match_run(&context, run->statement, available, run->error);
    if (match) {
        g_string_append(run->report.text, match->feedback->str);
        mention_restore(run, match, available);
        run->report.failed = match->status != CLEW_MATCH_SUCCEEDED;
        clew_run_add_json(run, "match", clew_json_match(match));
    }
    return match;
}

gboolean clew_run_match(ClewRun *run) {
    ClewState *draft = run->draft;
    ClewQuark name = run->statement->name.text;
    ClewMatch *match = find_match(run);
    if (!match)
        return FALSE;
    clew_run_claim_name(run);
    clew_state_forget_match(draft, name);
    g_ptr_array_add(draft->matches, match);
    if (match->status != CLEW_MATCH_SEARCH_FAILURE)
        g_ptr_array_add(draft->removers, clew_match_ref(match));
    return TRUE;
}

gboolean clew_run_matchchain(ClewRun *run) {
    ClewStatement *statement = run->statement;
    if (!clew_run_evaluate(run, statement->expr, &statement->value) ||
        !clew_run_check_rank(run, &statement->value, statement->expr->span))
        return FALSE;
    g_autoptr(ClewMatch) match = find_match(run);
    return match != NULL;
}

gboolean clew_run_restore(ClewRun *run) {
    ClewWord name = run->statement->name;
    const ClewMatch *match = clew_state_find_match(run->draft, name.text);
    if (name.text && !match) {
        ClewSuggestion suggestion = {.wanted = clew_word_text(name)};
        for (guint i = 0; i < run->scope.trees->len; i++)
            clew_suggestion_offer(&suggestion,
                                  clew_quark_text(clew_tree_name(run->scope.trees->pdata[i], 0)));
        g_autofree char *hint = clew_suggestion_format(&suggestion);
        return clew_fail_at(run->error, name.span, CLEW_ERROR_SCRIPT, "unknown match '%s'%s",
                            clew_word_text(name), hint);
    }
    /* A match that was made again may hold events under each of its trees. */
    GPtrArray *removers = run->draft->removers;
    for (guint i = removers->len; i-- > 0;)
        if (!match || name_of(removers->pdata[i]) == name.text)
            g_ptr_array_remove_index(removers, i);
    return TRUE;
}

/* Returns the cut, and fills `events` with the node's own. */
static GArray *find_cut(ClewRun *run, ClewValue *node, GArray *events) {
    ClewExpr *expr = run->statement->expr;
    if (!clew_run_evaluate(run, expr, node))
        return NULL;
    if (!clew_value_is_node(*node)) {
        clew_fail_at(run->error, expr->span, CLEW_ERROR_SCRIPT,
                     "a cut needs one node, such as step[2], but this is %s",
                     clew_value_describe_kind(*node));
        return NULL;
    }
    clew_node_add_events(run->draft->history, *node, events);
    g_autoptr(ClewOrder) order = clew_order_new(run->draft->history);
    GArray *cut =
        clew_order_cut(order, events, run->statement->before ? CLEW_CUT_BEFORE : CLEW_CUT_AFTER);
    clew_run_add_json(run, "cut", clew_json_ids(cut));
    return cut;
}

static void replace_cut(GArray **place, GArray *cut) {
    g_clear_pointer(place, g_array_unref);
    *place = cut;
}

static gboolean find_time(ClewRun *run, ClewExpr *expr, double *time) {
    ClewValue value;
    if (!clew_run_evaluate(run, expr, &value))
        return FALSE;
    if (!clew_value_is_number(value))
        return clew_fail_at(run->error, expr->span, CLEW_ERROR_SCRIPT,
                            "a time is one number, but this is %s",
                            clew_value_describe_kind(value));
    *time = clew_value_to_real(value);
    return TRUE;
}

static gboolean add_events_in_range(ClewRun *run, GArray *events) {
    const ClewStatement *statement = run->statement;
    const ClewHistory *history = run->draft->history;
    ClewTimeRange range = {statement->in_seconds, .end_rank = history->n_procs};
    ClewValue ranks = clew_int(0);
    if (!find_time(run, statement->expr, &range.start) ||
        !find_time(run, statement->until, &range.end) ||
        (statement->ranks && !clew_run_evaluate(run, statement->ranks, &ranks)))
        return FALSE;
    ranks = clew_value_flatten(ranks, &run->statement->arena);
    for (guint32 i = 0; range.start <= range.end && i < clew_value_count(ranks); i++) {
        ClewValue rank = clew_value_items(&ranks)[i];
        if (statement->ranks) {
            if (!clew_run_check_rank(run, &rank, statement->ranks->span))
                return FALSE;
            range.first_rank = (guint32)rank.integer;
            range.end_rank = range.first_rank + 1;
        }
        g_autoptr(GArray) some = clew_time_range_events(&range, history);
        g_array_append_vals(events, some->data, some->len);
    }
    return events->len > 0 || clew_fail_at(run->error, statement->span, CLEW_ERROR_SCRIPT,
                                           "no event lies in this range");
}

static gboolean put_cursors_around_range(ClewRun *run) {
    g_autoptr(GArray) events = clew_ids_new();
    if (!add_events_in_range(run, events))
        return FALSE;
    g_autoptr(ClewOrder) order = clew_order_new(run->draft->history);
    replace_cut(&run->draft->left_cursor, clew_order_cut(order, events, CLEW_CUT_BEFORE));
    replace_cut(&run->draft->right_cursor, clew_order_cut(order, events, CLEW_CUT_AFTER));
    clew_run_add_json(run, "left", clew_json_ids(run->draft->left_cursor));
    clew_run_add_json(run, "right", clew_json_ids(run->draft->right_cursor));
    return TRUE;
}

gboolean clew_run_cursor(ClewRun *run) {
    ClewState *draft = run->draft;
    if (run->statement->until)
        return put_cursors_around_range(run);
    if (!run->statement->expr) {
        replace_cut(&draft->left_cursor, NULL);
        replace_cut(&draft->right_cursor, NULL);
        return TRUE;
    }
    g_autoptr(GArray) events = clew_ids_new();
    GArray *cut = find_cut(run, &(ClewValue){0}, events);
    replace_cut(run->statement->left ? &draft->left_cursor : &draft->right_cursor, cut);
    return cut != NULL;
}

/* A rank has events of the node, or only events before the cut, or neither. */
typedef enum { CORE, INFLUENCE, OTHER, N_ROLES } Role;

static void report_roles(ClewRun *run, const GArray *cut, const GArray *events) {
    static const char *const roles[] = {"core", "influence", "other"};
    const ClewHistory *history = run->draft->history;
    g_autofree guint64 *core = clew_bits_new(history->n_procs);
    for (guint i = 0; i < events->len; i++)
        clew_bits_set(core, clew_history_pid(history, clew_ids_get(events, i)));
    for (Role role = CORE; role < N_ROLES; role++) {
        g_autoptr(GArray) pids = clew_ids_new();
        for (guint32 pid = 0; pid < history->n_procs; pid++) {
            Role outer_role = clew_ids_get(cut, pid) > 0 ? INFLUENCE : OTHER;
            if ((clew_bits_get(core, pid) ? CORE : outer_role) == role)
                clew_ids_add(pids, pid);
        }
        g_string_append_printf(run->report.text, "%c %s ", role ? ';' : ':', roles[role]);
        clew_append_ids(run->report.text, pids);
        clew_run_add_json(run, roles[role], clew_json_ids(pids));
    }
}

gboolean clew_run_break(ClewRun *run) {
    GString *out = run->report.text;
    g_autoptr(GArray) events = clew_ids_new();
    ClewValue node;
    GArray *cut = find_cut(run, &node, events);
    if (!cut)
        return FALSE;
    replace_cut(&run->draft->breakpoint, cut);
    g_string_append_printf(out, "Breakpoint %s ", run->statement->before ? "before" : "after");
    clew_value_append(out, node);
    report_roles(run, cut, events);
    g_string_append(out, ".\n");
    return TRUE;
}
