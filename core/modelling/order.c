/* Asserts the order of a node's parts, or of a p-chain and those beside it, with a bracket. */
#include "modelling/refining.h"

static const struct {
    const char *opener;
    const char *closer;
    const char *label;
} brackets[] = {
    [CLEW_BRACKET_PLAIN] = {"{", "}", "The Parts of %s Have Any Order"},
    [CLEW_BRACKET_PRECEDES] = {"<", ">", "Each Part of %s Precedes the Next"},
    [CLEW_BRACKET_PARALLELS] = {"|[", "]|", "The Parts of %s Are Parallel"},
};

static guint32 find_group(const ClewRefining *refining) {
    guint32 node = refining->node;
    while (clew_tree_role(refining->tree, node) != CLEW_ROLE_GROUP)
        node = refining->tree->parent[node];
    return node;
}

/* Its statement is NULL if that is not in the script. */
static ClewPart find_body(const ClewRefining *refining) {
    guint32 group = find_group(refining);
    const ClewPart *bracket = clew_refining_origin(refining, group);
    const ClewStatement *definition = clew_refining_definition(refining, group);
    return bracket ? *bracket : (ClewPart){definition, definition ? definition->pattern : NULL};
}

static ClewBracket bracket_of(const ClewPattern *body) {
    return body->kind == CLEW_PATTERN_BRACKET ? body->bracket : CLEW_BRACKET_PLAIN;
}

void clew_offer_orders(const ClewRefining *refining, GArray *offers) {
    static const ClewBracket choices[] = {CLEW_BRACKET_PRECEDES, CLEW_BRACKET_PARALLELS,
                                          CLEW_BRACKET_PLAIN};
    const ClewTree *tree = refining->tree;
    guint32 group = find_group(refining);
    ClewPart body = find_body(refining);
    gboolean has_parts = group + 1 < tree->end[group] && tree->end[group + 1] < tree->end[group];
    for (guint i = 0; body.statement && i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(GString) label = g_string_new(brackets[choices[i]].label);
        g_string_replace(label, "%s", clew_quark_text(clew_tree_name(tree, group)), 1);
        if (choices[i] != bracket_of(body.pattern) &&
            (has_parts || choices[i] == CLEW_BRACKET_PLAIN))
            clew_offer(offers, CLEW_REFINE_ORDER, choices[i], g_strdup(label->str));
    }
}

static gboolean is_leftover(const ClewPattern *pattern) {
    return pattern->kind == CLEW_PATTERN_REMAINDER || pattern->kind == CLEW_PATTERN_END;
}

void clew_assert_order(const ClewRefining *refining, ClewBracket bracket) {
    ClewScriptEdit *edit = refining->edit;
    ClewPart body = find_body(refining);
    const ClewPattern *pattern = body.pattern;
    g_return_if_fail(pattern);
    ClewStretch text = clew_script_locate(edit, body.statement, pattern->span);
    if (pattern->kind == CLEW_PATTERN_BRACKET) {
        guint32 inside = clew_script_locate_whole(edit, body.statement, pattern->parts[0]).end;
        clew_script_replace(edit, clew_script_token_at(edit, text.start), "%s",
                            brackets[bracket].opener);
        clew_script_replace(edit, (ClewStretch){clew_script_token_at(edit, inside).start, text.end},
                            "%s", brackets[bracket].closer);
        return;
    }
    /* What is left over has no place in the order. */
    guint n_parts = pattern->kind == CLEW_PATTERN_SEQUENCE ? pattern->n_parts : 0;
    if (n_parts > 1 && is_leftover(pattern->parts[n_parts - 1]))
        text.end = clew_script_locate_whole(edit, body.statement, pattern->parts[n_parts - 2]).end;
    else
        text = clew_script_locate_whole(edit, body.statement, pattern);
    g_autofree char *opener = g_strconcat(brackets[bracket].opener, " ", NULL);
    g_autofree char *closer = g_strconcat(" ", brackets[bracket].closer, NULL);
    clew_script_enclose(edit, text, opener, closer);
}
