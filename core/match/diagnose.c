/* Runs a failed attempt again to learn why each process failed, and groups like reasons. */
#include "base/text.h"
#include "history/describe.h"
#include "match/matcher.h"
#include "tree/node.h"

#include <string.h>

enum { MOST_GROUPS = 8 };

typedef struct {
    char *reason;
    GArray *pids;
    ClewMismatch example; /* of the first */
    gboolean is_idle;     /* these processes simply have nothing left */
} Group;

typedef struct {
    ClewMatcher *matcher;
    GPtrArray *groups;
    GHashTable *by_reason;
} Diagnosis;

static void free_group(gpointer data) {
    Group *group = data;
    g_free(group->reason);
    g_array_unref(group->pids);
    g_free(group);
}

static Diagnosis new_diagnosis(ClewMatcher *matcher) {
    return (Diagnosis){matcher, g_ptr_array_new_with_free_func(free_group),
                       g_hash_table_new(g_str_hash, g_str_equal)};
}

static void clear_diagnosis(Diagnosis *diagnosis) {
    g_hash_table_unref(diagnosis->by_reason);
    g_ptr_array_unref(diagnosis->groups);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, clear_diagnosis)

static void add_to_group(Diagnosis *diagnosis, const char *reason, guint32 pid,
                         const ClewMismatch *mismatch) {
    Group *group = g_hash_table_lookup(diagnosis->by_reason, reason);
    if (!group) {
        guint n_pending;
        clew_history_pending_of(diagnosis->matcher->context->history, pid, &n_pending);
        group = g_new(Group, 1);
        *group =
            (Group){g_strdup(reason), clew_ids_new(), *mismatch,
                    mismatch->kind == CLEW_MISMATCH_NO_EVENT && !mismatch->n_taken && !n_pending};
        g_ptr_array_add(diagnosis->groups, group);
        g_hash_table_insert(diagnosis->by_reason, group->reason, group);
    }
    clew_ids_add(group->pids, pid);
}

static void note_rejection(const ClewRankResult *result, gpointer data) {
    Diagnosis *diagnosis = data;
    const ClewMismatch *mismatch = result->outcome.mismatch;
    guint32 pid = result->pid;
    ClewEvent shared = result->shared;
    if (result->accepted)
        return;
    const ClewHistory *history = diagnosis->matcher->context->history;
    g_autoptr(GString) reason = g_string_new(NULL);
    if (shared == CLEW_NONE) {
        clew_mismatch_append_reason(reason, history, mismatch, pid);
        add_to_group(diagnosis, reason->str, pid, mismatch);
        return;
    }
    g_string_append(reason, "the chain matches, but a lower rank's has taken its ");
    clew_describe_kind(reason, history, shared);
    add_to_group(diagnosis, reason->str, pid, &(ClewMismatch){.found = shared});
}

/* The guard that turned away the event in the way, or NULL. */
static const ClewExpr *failed_guard(const ClewHistory *history, const ClewMismatch *mismatch) {
    for (guint i = 0; i < MIN(mismatch->n_wanted, CLEW_MOST_WANTED); i++)
        if (clew_event_class_has(&mismatch->wanted[i]->event, history, mismatch->found))
            return mismatch->wanted[i]->expr;
    return mismatch->kind == CLEW_MISMATCH_GUARD ? mismatch->expected->expr : NULL;
}

/* What the grouped reason leaves out: the very event, and the values in a guard. */
static void append_example(ClewMatcher *matcher, const ClewProgram *program,
                           const ClewMismatch *mismatch, const char *lead, GString *out) {
    const ClewHistory *history = matcher->context->history;
    if (mismatch->found == CLEW_NONE)
        return;
    g_string_append(out, lead);
    clew_describe_event(out, history, mismatch->found);
    const ClewExpr *guard = failed_guard(history, mismatch);
    if (program && guard) {
        g_autoptr(GString) values = g_string_new(NULL);
        clew_eval_set_place(matcher->views.eval,
                            (ClewChainPlace){mismatch->pid, program->labels, mismatch->labelled});
        clew_eval_explain(matcher->views.eval, guard, clew_loose_leaf(history, mismatch->found),
                          values);
        g_string_append_printf(out, "%s%s", values->len ? ", where " : "", values->str);
    }
    g_string_append(out, ".\n");
}

/* A filter that names the event classes of a chain, without their guards. */
static ClewPattern *make_filter(const ClewProgram *program, ClewArena *arena, GString *text) {
    ClewPattern *filter = clew_arena_new(arena, ClewPattern, 1);
    *filter = (ClewPattern){.parts = clew_arena_new(arena, ClewPattern *, program->code->len)};
    g_autoptr(GArray) names = clew_ids_new();
    for (guint32 pc = 0; pc < program->code->len; pc++) {
        const ClewInstruction *take = clew_program_at(program, pc);
        if (take->opcode != CLEW_DO_TAKE || clew_ids_contain(names, take->pattern->event.name))
            continue;
        g_string_append_printf(text, "%s%s", names->len ? ", " : "",
                               clew_quark_text(take->pattern->event.name));
        clew_ids_add(names, take->pattern->event.name);
        ClewPattern event = {.event = take->pattern->event};
        filter->parts[filter->n_parts++] = clew_arena_copy(arena, &event, sizeof event);
    }
    return filter;
}

/* Suggests a filter only after seeing the chain match with it on one of `pids`. */
static void suggest_filter(ClewMatcher *matcher, const ClewStatement *definition,
                           const ClewProgram *program, const ClewView *view, const GArray *pids,
                           GString *out) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (pids->len == 0)
        return;
    const ClewPattern *filter = make_filter(program, &matcher->arena, text);
    view = clew_views_narrow(&matcher->views, view, filter, NULL);
    g_autoptr(ClewProgram) filtered =
        view ? clew_program_compile(definition, &matcher->views, view, &matcher->builder, NULL)
             : NULL;
    guint32 n_nodes = matcher->builder.tree->n_nodes;
    for (guint i = 0; filtered && i < pids->len; i++) {
        ClewChainOutcome outcome;
        clew_machine_run(matcher->machine, filtered, clew_ids_get(pids, i), 0, &outcome, NULL);
        matcher->builder.tree->n_nodes = n_nodes;
        if (outcome.n_taken > 0) {
            g_string_append_printf(out, "  With 'wrt {%s}', the chain gets past that on rank %u.\n",
                                   text->str, clew_ids_get(pids, i));
            return;
        }
    }
}

/* Returns whether the chain names the event in its way, but as C_Allreduce or C_MPI_Allreduce. */
static gboolean suggest_spelling(const ClewHistory *history, const ClewProgram *program,
                                 ClewEvent found, GString *out) {
    const char *op = clew_history_text(history, CLEW_FIELD_OP, found);
    for (guint32 pc = 0; op && pc < program->code->len; pc++) {
        const ClewInstruction *take = clew_program_at(program, pc);
        const char *suffix =
            take->opcode == CLEW_DO_TAKE ? clew_quark_text(take->pattern->event.suffix) : NULL;
        if (!suffix || g_str_equal(suffix, op))
            continue;
        suffix += g_str_has_prefix(suffix, "MPI_") ? strlen("MPI_") : 0;
        if (g_ascii_strcasecmp(suffix, op) == 0) {
            g_string_append_printf(out, "  The chain has %s, but the trace spells it '%s'.\n",
                                   clew_quark_text(take->pattern->event.name), op);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean meets_obstacle(const ClewMismatch *mismatch) {
    return mismatch->found != CLEW_NONE &&
           (mismatch->kind == CLEW_MISMATCH_CLASS || mismatch->kind == CLEW_MISMATCH_INTERLEAVING);
}

/* The few that differ are likelier the cause than the many that then fail alike. */
static int compare_groups(gconstpointer a, gconstpointer b) {
    const Group *x = *(const Group *const *)a;
    const Group *y = *(const Group *const *)b;
    return x->is_idle != y->is_idle ? x->is_idle - y->is_idle
                                    : CLEW_COMPARE(x->pids->len, y->pids->len);
}

static void append_groups(const Diagnosis *diagnosis, const ClewPChain *pchain, GString *out) {
    const GPtrArray *groups = diagnosis->groups;
    g_ptr_array_sort(diagnosis->groups, compare_groups);
    g_autoptr(GArray) obstructed = clew_ids_new();
    ClewEvent obstacle = CLEW_NONE;
    for (guint i = 0; i < MIN(groups->len, MOST_GROUPS); i++) {
        const Group *group = groups->pdata[i];
        if (i == 0)
            clew_matcher_blame(diagnosis->matcher, &group->example, clew_ids_get(group->pids, 0),
                               pchain ? group->reason : NULL, group->pids->len);
        g_string_append(out, "  ");
        clew_append_ids_briefly(out, group->pids);
        g_string_append_printf(out, ": %s.\n", group->reason);
        append_example(diagnosis->matcher, pchain ? pchain->program : NULL, &group->example,
                       group->pids->len > 1 ? "    The first is " : "    That is ", out);
        if (meets_obstacle(&group->example)) {
            clew_ids_add(obstructed, clew_ids_get(group->pids, 0));
            obstacle = group->example.found;
        }
    }
    if (groups->len > MOST_GROUPS)
        g_string_append_printf(out, "  ... and %u more reason%s.\n", groups->len - MOST_GROUPS,
                               clew_plural(groups->len - MOST_GROUPS));
    if (pchain && obstacle != CLEW_NONE &&
        !suggest_spelling(diagnosis->matcher->context->history, pchain->program, obstacle, out))
        suggest_filter(diagnosis->matcher, pchain->definition, pchain->program, pchain->view,
                       obstructed, out);
}

static void note_leftovers(Diagnosis *diagnosis, const ClewView *view) {
    const ClewHistory *history = diagnosis->matcher->context->history;
    for (ClewEvent event = clew_skip_set_next(&view->visible, 0); event != CLEW_NONE;) {
        guint32 pid = clew_history_pid(history, event);
        g_autoptr(GString) reason = g_string_new("expected the end, but found ");
        clew_describe_kind(reason, history, event);
        add_to_group(diagnosis, reason->str, pid, &(ClewMismatch){.found = event});
        event = clew_skip_set_next(&view->visible, history->first[pid + 1]);
    }
}

static void append_loop(GString *out, ClewLoop loop) {
    gsize start = g_string_append_c(out, '\'')->len;
    clew_span_append(out, loop.pattern->span);
    clew_shorten(out, start, 50);
    g_string_append(out, "' stopped after ");
    clew_append_count(out, loop.rounds, "round");
}

static void append_situation(const ClewSetback *setback, GString *out) {
    if (!setback->outermost.pattern && setback->pchain)
        return;
    g_string_append(out, "  ");
    if (setback->outermost.pattern) {
        append_loop(out, setback->outermost);
        if (setback->innermost.pattern != setback->outermost.pattern)
            append_loop(g_string_append(out, ", and in the next "), setback->innermost);
        g_string_append(out, ", with ");
    }
    clew_append_count(out, clew_skip_set_count(&setback->view->visible), "event");
    g_string_append(out, " left");
    if (setback->pchain)
        g_string_append_printf(out, "; the next %s fails on these ranks",
                               clew_word_text(setback->pchain->definition->name));
    g_string_append(out, ":\n");
}

void clew_matcher_diagnose(ClewMatcher *matcher, gboolean keep, GString *out) {
    const ClewSetback *setback = &matcher->setback;
    g_auto(Diagnosis) diagnosis = new_diagnosis(matcher);
    guint32 n_nodes = matcher->builder.tree->n_nodes;
    if (setback->pchain)
        clew_matcher_attempt(matcher, setback->pchain, keep ? setback->parent : 0, note_rejection,
                             &diagnosis);
    else
        note_leftovers(&diagnosis, setback->view);
    if (!keep)
        matcher->builder.tree->n_nodes = n_nodes;
    append_situation(setback, out);
    append_groups(&diagnosis, setback->pchain, out);
    if (diagnosis.groups->len == 0 && setback->pchain)
        g_string_append(out, setback->pchain->definition->value.count
                                 ? "  Every chain is empty, and a p-chain needs an event.\n"
                                 : "  Its set of ranks is empty.\n");
}

/* A round that got no further than the end of the events is how a repetition should stop. */
static void note_short_chain(const ClewRankResult *result, gpointer data) {
    Diagnosis *diagnosis = data;
    const ClewMismatch *mismatch = result->outcome.mismatch;
    guint32 n_taken = result->outcome.n_taken;
    if (!result->accepted || mismatch->kind == CLEW_MISMATCH_NONE || !mismatch->loop.pattern ||
        mismatch->n_taken < n_taken ||
        (mismatch->n_taken == n_taken && mismatch->found == CLEW_NONE))
        return;
    g_autoptr(GString) reason = g_string_new(NULL);
    append_loop(reason, mismatch->loop);
    clew_mismatch_append_reason(g_string_append(reason, ": "), diagnosis->matcher->context->history,
                                mismatch, result->pid);
    add_to_group(diagnosis, reason->str, result->pid, mismatch);
}

void clew_matcher_diagnose_short_chains(ClewMatcher *matcher, GString *out) {
    ClewTree *tree = matcher->builder.tree;
    guint32 n_nodes = tree->n_nodes;
    guint32 node = n_nodes - 1;
    while (node > 0 &&
           (clew_tree_role(tree, node) != CLEW_ROLE_PCHAIN || tree->subject[node] == CLEW_NONE))
        node--;
    if (node == 0)
        return;
    ClewPChain *pchain = matcher->pchains_by_number->pdata[tree->subject[node]];
    guint32 n_left = clew_skip_set_count(&pchain->view->visible) + matcher->n_remainder;
    if (n_left == 0 || !pchain->program->repeats)
        return;
    g_auto(Diagnosis) diagnosis = new_diagnosis(matcher);
    clew_matcher_put_back(matcher, node);
    clew_matcher_attempt(matcher, pchain, 0, note_short_chain, &diagnosis);
    tree->n_nodes = n_nodes;
    if (diagnosis.groups->len == 0)
        return;
    g_string_append_printf(out, "  In %s, a repetition stopped with ",
                           clew_word_text(pchain->definition->name));
    clew_append_count(out, n_left, "event");
    g_string_append(out, " left:\n");
    append_groups(&diagnosis, pchain, out);
}

void clew_matcher_diagnose_chain(ClewMatcher *matcher, const ClewStatement *definition,
                                 const ClewProgram *program, const ClewView *view, guint32 pid,
                                 const ClewMismatch *mismatch, GString *out) {
    g_string_append_printf(out, "  {%u}: ", pid);
    clew_mismatch_append_reason(out, matcher->context->history, mismatch, pid);
    g_string_append(out, ".\n");
    append_example(matcher, program, mismatch, "    That is ", out);
    g_autoptr(GArray) obstructed = clew_ids_new();
    if (meets_obstacle(mismatch))
        clew_ids_add(obstructed, pid);
    suggest_filter(matcher, definition, program, view, obstructed, out);
}
