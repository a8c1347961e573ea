/* Splits a p-chain in time. Its name goes to a pt-chain of the parts, so its formulas still hold.
 */
#include "base/text.h"
#include "modelling/new-names.h"
#include "modelling/refining.h"

enum { MOST_OFFERS = 12, LONGEST_LABEL = 40 };

static const ClewStatement *find_pchain(const ClewRefining *refining) {
    guint32 node = refining->node;
    while (clew_tree_role(refining->tree, node) > CLEW_ROLE_PCHAIN)
        node = refining->tree->parent[node];
    const ClewStatement *definition = clew_refining_definition(refining, node);
    return definition && definition->kind == CLEW_STATEMENT_PCHAIN ? definition : NULL;
}

static gboolean holds(const ClewPattern *pattern, const ClewPattern *event) {
    gboolean is_held =
        pattern == event || (pattern->definition && holds(pattern->definition->pattern, event));
    for (guint i = 0; !is_held && i < pattern->n_parts; i++)
        is_held = holds(pattern->parts[i], event);
    return is_held;
}

/* The part of the chain that took the node's first event, or CLEW_NONE. */
static guint32 find_part(const ClewRefining *refining, const ClewPattern *chain) {
    const ClewTree *tree = refining->tree;
    guint32 leaf = clew_id_set_next(clew_tree_leaves(tree), refining->node);
    for (guint i = 0; leaf < tree->end[refining->node] && i < chain->n_parts; i++)
        if (holds(chain->parts[i], clew_tree_kind(tree, leaf)->origin))
            return i;
    return CLEW_NONE;
}

static char *describe_split(const ClewPattern *chain, guint part) {
    GString *label = g_string_new(NULL);
    g_string_printf(label, "Before Part %u: ", part + 1);
    gsize from = label->len;
    clew_span_append(label, chain->parts[part]->span);
    clew_shorten(label, from, LONGEST_LABEL);
    return g_string_free(label, FALSE);
}

/* A pt-chain has one count for all ranks. */
static gboolean has_rounds(const ClewPattern *chain) {
    return chain->kind == CLEW_PATTERN_REPEAT &&
           (chain->repeat == CLEW_REPEAT_STAR || chain->repeat == CLEW_REPEAT_PLUS ||
            (chain->repeat == CLEW_REPEAT_COUNTED && chain->expr->is_constant));
}

void clew_offer_splits(const ClewRefining *refining, GArray *offers) {
    const ClewStatement *pchain = find_pchain(refining);
    const ClewPattern *chain = pchain ? pchain->pattern : NULL;
    if (chain && has_rounds(chain))
        clew_offer(offers, CLEW_REFINE_ROUNDS, 0, g_strdup("Split into Its Rounds"));
    /* What follows a message goes on at another rank. */
    if (!chain || chain->kind != CLEW_PATTERN_SEQUENCE || chain->holds & CLEW_HOLDS_FOLLOW)
        return;
    if (clew_tree_role(refining->tree, refining->node) > CLEW_ROLE_PROC) {
        guint32 part = find_part(refining, chain);
        if (part != CLEW_NONE && part > 0)
            clew_offer(offers, CLEW_REFINE_SPLIT, part, g_strdup("Split Before This"));
        return;
    }
    for (guint part = 1; part < chain->n_parts && part <= MOST_OFFERS; part++)
        clew_offer(offers, CLEW_REFINE_SPLIT, part, describe_split(chain, part));
}

static void append_pchain(GString *out, const ClewRefining *refining, const char *name,
                          ClewStretch chain, const char *binding) {
    g_autofree char *text = g_strstrip(clew_script_dup(refining->edit, chain));
    g_string_append_printf(out,
                           strpbrk(text, "#\n") ? "pch %s = (\n    %s\n) %s\n" : "pch %s = %s %s\n",
                           name, text, binding);
}

/* From `onall` or `onsome` to the end of the statement. */
static ClewStretch find_binding(const ClewRefining *refining, const ClewStatement *pchain) {
    ClewStretch chain = clew_script_locate_whole(refining->edit, pchain, pchain->pattern);
    return (ClewStretch){clew_script_token_at(refining->edit, chain.end).start,
                         clew_script_locate(refining->edit, pchain, pchain->span).end};
}

/* With the comment after it. */
static ClewStretch find_text(const ClewRefining *refining, const ClewStatement *pchain,
                             const ClewPattern *pattern) {
    ClewStretch text = clew_script_locate(refining->edit, pchain, pattern->span);
    if (pattern->in_parentheses)
        text.end = clew_script_token_at(refining->edit, text.end).start;
    return text;
}

static char *name_part(const ClewRefining *refining, const ClewStatement *pchain,
                       const char *ending) {
    g_autofree char *stem = g_strconcat(clew_word_text(pchain->name), ending, NULL);
    return clew_find_new_name(refining->state, stem);
}

void clew_split_before(const ClewRefining *refining, guint part) {
    ClewScriptEdit *edit = refining->edit;
    const ClewStatement *pchain = find_pchain(refining);
    ClewStretch chain = find_text(refining, pchain, pchain->pattern);
    guint32 middle = clew_script_locate_whole(edit, pchain, pchain->pattern->parts[part]).start;
    g_autofree char *binding = clew_script_dup(edit, find_binding(refining, pchain));
    g_autofree char *first = name_part(refining, pchain, "_a");
    g_autofree char *second = name_part(refining, pchain, "_b");
    g_autoptr(GString) parts = g_string_new(NULL);
    append_pchain(parts, refining, first, (ClewStretch){chain.start, middle}, binding);
    append_pchain(parts, refining, second, (ClewStretch){middle, chain.end}, binding);
    clew_script_replace(edit, clew_script_locate(edit, pchain, pchain->span), "%sptch %s = %s %s",
                        parts->str, clew_word_text(pchain->name), first, second);
}

/* Without a count, ranks may differ in how many rounds they have. */
void clew_split_into_rounds(const ClewRefining *refining) {
    ClewScriptEdit *edit = refining->edit;
    const ClewStatement *pchain = find_pchain(refining);
    const ClewPattern *loop = pchain->pattern;
    gboolean is_counted = loop->repeat == CLEW_REPEAT_COUNTED;
    ClewStretch binding = find_binding(refining, pchain);
    binding.start = clew_script_token_at(edit, binding.start).end;
    g_autofree char *ranks = clew_script_dup(edit, binding);
    g_autofree char *bound =
        g_strconcat(is_counted && pchain->on_all ? "onall" : "onsome", ranks, NULL);
    g_autofree char *count = clew_script_dup(
        edit, (ClewStretch){clew_script_locate_whole(edit, pchain, loop->parts[0]).end,
                            clew_script_locate(edit, pchain, loop->span).end});
    g_autofree char *round = name_part(refining, pchain, "_round");
    g_autoptr(GString) part = g_string_new(NULL);
    append_pchain(part, refining, round, find_text(refining, pchain, loop->parts[0]), bound);
    clew_script_replace(edit, clew_script_locate(edit, pchain, pchain->span), "%sptch %s = %s%s",
                        part->str, clew_word_text(pchain->name), round, is_counted ? count : "+");
}
