/* What the stacks add where ranks are at odds: which is the odd one, and where it left the others.
 */
#include "check/context.h"

enum { MOST_BRANCHES_SAID = 3 };

static guint64 count_calls_from(ClewCheckContext *context, ClewStack stack) {
    const ClewHistory *history = context->history;
    if (!context->n_calls_by_stack) {
        context->n_calls_by_stack = g_new0(guint64, history->stacks->frames->len);
        for (ClewCall call = 0; call < history->calls.count; call++)
            context->n_calls_by_stack[clew_call_site(&history->calls, call)->stack]++;
        CLEW_FOREACH_DROPPED(ClewDroppedTotals, totals, history, totals)
        context->n_calls_by_stack[clew_dropped_site(history, totals->site)->stack] += totals->calls;
    }
    return context->n_calls_by_stack[stack];
}

gboolean clew_is_rarer(ClewCheckContext *context, ClewEvent row, ClewEvent other) {
    ClewStack stack = clew_history_call_site(context->history, row).stack;
    ClewStack others = clew_history_call_site(context->history, other).stack;
    return stack && others &&
           count_calls_from(context, stack) <= count_calls_from(context, others) / 2;
}

/* Follows two stacks outwards to the frames that have the same caller. Callers come before their
 * callees in the table. Returns FALSE if one stack holds the other. */
static gboolean find_parting(const ClewStacks *stacks, ClewStack *one, ClewStack *other) {
    while (*one != *other && clew_stack_caller(stacks, *one) != clew_stack_caller(stacks, *other)) {
        ClewStack *later =
            clew_stack_caller(stacks, *one) > clew_stack_caller(stacks, *other) ? one : other;
        *later = clew_stack_caller(stacks, *later);
    }
    return *one != *other && *one && *other;
}

static const GArray *ranks_with(const ClewDraft *draft, guint index) {
    return g_array_index(draft->stacks, ClewDraftStack, index).ranks;
}

static ClewStack site_of(const ClewDraft *draft, guint index) {
    return clew_stack_site(draft->words->history->stacks,
                           g_array_index(draft->stacks, ClewDraftStack, index).stack);
}

/* The frame of the first stack at which the last of the others leaves it, or CLEW_NO_STACK. */
static ClewStack find_innermost_parting(const ClewDraft *draft) {
    ClewStack innermost = CLEW_NO_STACK;
    for (guint i = 1; i < draft->stacks->len; i++) {
        ClewStack own = site_of(draft, 0);
        ClewStack other = site_of(draft, i);
        if (find_parting(draft->words->history->stacks, &own, &other))
            innermost = MAX(innermost, own);
    }
    return innermost;
}

/* Where the stacks part at their sites, the finding has said it all. */
static void say_parting(ClewDraft *draft) {
    const ClewStacks *stacks = draft->words->history->stacks;
    ClewStack parting = find_innermost_parting(draft);
    ClewQuark function = clew_stack_top(stacks, parting)->function;
    g_auto(ClewRankGroups) branches = clew_rank_groups_make();
    gboolean adds_lines = FALSE;
    for (guint i = 0; function && i < draft->stacks->len; i++) {
        ClewStack own = parting;
        ClewStack branch = i == 0 ? parting : site_of(draft, i);
        if (i > 0 && (!find_parting(stacks, &own, &branch) || own != parting ||
                      clew_stack_top(stacks, branch)->function != function))
            continue;
        adds_lines |= branch != site_of(draft, i);
        for (guint j = 0; j < ranks_with(draft, i)->len; j++)
            clew_rank_groups_add(&branches, clew_quark_text(clew_stack_top(stacks, branch)->place),
                                 clew_ids_get(ranks_with(draft, i), j));
    }
    if (!adds_lines || branches.texts->len < 2)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(branches.texts->len, MOST_BRANCHES_SAID); i++)
        g_string_append_printf(list, "%s%s at %s", i ? "; " : "",
                               clew_words_ranks(draft->words, clew_rank_groups_ranks(&branches, i)),
                               clew_rank_groups_text(&branches, i));
    clew_draft_say(draft, "the stacks part in %s: %s", clew_quark_text(function), list->str);
}

void clew_check_partings(ClewCheckContext *context) {
    const GPtrArray *drafts = clew_drafts_list(context->drafts);
    for (guint i = 0; i < drafts->len; i++) {
        ClewDraft *draft = drafts->pdata[i];
        ClewDiagnosticKind kind = draft->finding->kind;
        if (!draft->has_cause &&
            (kind == CLEW_FINDING_DEADLOCK || kind == CLEW_FINDING_COLLECTIVE_MISMATCH))
            say_parting(draft);
    }
}
