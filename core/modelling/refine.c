#include "modelling/new-names.h"
#include "modelling/refining.h"

static void clear_refining(ClewRefining *refining) {
    g_array_unref(refining->parts);
    g_clear_pointer(&refining->edit, clew_script_edit_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRefining, clear_refining)

static ClewRefining begin(const ClewRefined *refined) {
    return (ClewRefining){refined->snapshot->state,
                          refined->snapshot->transcript,
                          refined->match,
                          refined->match->tree,
                          refined->node,
                          refined->event,
                          clew_list_parts(refined->match->statement)};
}

static gboolean defines(const ClewStatement *definition, const ClewNodeKind *kind) {
    ClewRole role = definition->kind == CLEW_STATEMENT_CHAIN    ? CLEW_ROLE_CHAIN
                    : definition->kind == CLEW_STATEMENT_PCHAIN ? CLEW_ROLE_PCHAIN
                                                                : CLEW_ROLE_GROUP;
    return !kind->origin && definition->name.text == kind->name && role == kind->role;
}

const ClewStatement *clew_refining_definition(const ClewRefining *refining, guint32 node) {
    const ClewStatement *found = node == 0 ? refining->match->statement : NULL;
    for (guint i = 0; !found && i < refining->parts->len; i++) {
        const ClewStatement *definition = clew_part_at(refining, i)->pattern->definition;
        if (definition && defines(definition, clew_tree_kind(refining->tree, node)))
            found = definition;
    }
    return clew_script_has(refining->transcript, found) ? found : NULL;
}

const ClewPart *clew_refining_origin(const ClewRefining *refining, guint32 node) {
    const ClewNodeKind *kind = clew_tree_kind(refining->tree, node);
    for (guint i = 0; i < refining->parts->len; i++) {
        const ClewPart *part = clew_part_at(refining, i);
        gboolean is_label = kind->role == CLEW_ROLE_CHAIN && part->pattern->label == kind->name;
        if (part->pattern == kind->origin || is_label)
            return clew_script_has(refining->transcript, part->statement) ? part : NULL;
    }
    return NULL;
}

/* A proc stands for its p-chain. */
static guint32 named_node(const ClewRefining *refining) {
    guint32 node = refining->node;
    return clew_tree_role(refining->tree, node) == CLEW_ROLE_PROC ? refining->tree->parent[node]
                                                                  : node;
}

static gboolean can_name(const ClewRefining *refining) {
    guint32 node = named_node(refining);
    return !clew_is_skipped(refining->tree, node) &&
           (clew_refining_definition(refining, node) || clew_refining_origin(refining, node));
}

/* An event gets a label, and a bracket becomes a pt-chain. */
static void give_name(const ClewRefining *refining, const char *name) {
    ClewScriptEdit *edit = refining->edit;
    const ClewNodeKind *kind = clew_tree_kind(refining->tree, named_node(refining));
    if (kind->name && (!kind->origin || kind->role == CLEW_ROLE_LEAF)) {
        clew_script_rename(edit, kind->name, name);
        return;
    }
    const ClewPart *part = clew_refining_origin(refining, refining->node);
    ClewStretch stretch = clew_script_locate(edit, part->statement, part->pattern->span);
    g_autofree char *text = clew_script_dup(edit, stretch);
    if (kind->role == CLEW_ROLE_LEAF) {
        gboolean is_repeated = part->parent && part->parent->kind == CLEW_PATTERN_REPEAT;
        clew_script_replace(edit, stretch, is_repeated ? "(%s: %s)" : "%s: %s", name, text);
    } else {
        g_autofree char *definition = g_strdup_printf("ptch %s = %s", name, text);
        clew_script_insert_before(edit, part->statement, definition);
        clew_script_replace(edit, stretch, "%s", name);
    }
}

/* The nearest p-chain or pt-chain at or above the node that has a name, else 0. */
static guint32 repeatable_node(const ClewRefining *refining) {
    guint32 node = refining->node;
    while (clew_tree_role(refining->tree, node) > CLEW_ROLE_PCHAIN)
        node = refining->tree->parent[node];
    return clew_tree_kind(refining->tree, node)->origin ? 0 : node;
}

/* Whether it is that name, alone or repeated. */
static gboolean is_use(const ClewPattern *pattern, const ClewNodeKind *kind) {
    while (pattern->kind == CLEW_PATTERN_REPEAT)
        pattern = pattern->parts[0];
    return pattern->definition && defines(pattern->definition, kind);
}

static gboolean may_be_absent(const ClewPattern *use) {
    return use->kind == CLEW_PATTERN_REPEAT &&
           (use->repeat == CLEW_REPEAT_STAR || use->repeat == CLEW_REPEAT_OPTIONAL ||
            may_be_absent(use->parts[0]));
}

/* Counts its uses in the match, unless one is outside the script or has a loop to itself already.
 */
static guint count_uses(const ClewRefining *refining, const ClewNodeKind *kind) {
    guint count = 0;
    for (guint i = 0; i < refining->parts->len; i++) {
        const ClewPart *part = clew_part_at(refining, i);
        if (!is_use(part->pattern, kind))
            continue;
        gboolean is_loop = !part->parent && part->pattern->kind == CLEW_PATTERN_REPEAT &&
                           part->statement != refining->match->statement;
        if (is_loop || !clew_script_has(refining->transcript, part->statement))
            return 0;
        count++;
    }
    return count;
}

/* Uses in a row become one, since the first would take all their events. */
static void replace_uses(const ClewRefining *refining, const ClewStatement *statement,
                         const ClewPattern *const *row, guint length, const char *loop) {
    const ClewNodeKind *kind = clew_tree_kind(refining->tree, repeatable_node(refining));
    for (guint i = 0; i < length; i++) {
        if (!is_use(row[i], kind)) {
            guint step = row[i]->kind == CLEW_PATTERN_SEQUENCE ? row[i]->n_parts : 1;
            for (guint k = 0; k < row[i]->n_parts; k += step)
                replace_uses(refining, statement, (const ClewPattern **)row[i]->parts + k, step,
                             loop);
            continue;
        }
        ClewStretch uses = clew_script_locate_whole(refining->edit, statement, row[i]);
        gboolean is_optional = may_be_absent(row[i]);
        while (i + 1 < length && is_use(row[i + 1], kind)) {
            is_optional &= may_be_absent(row[++i]);
            uses.end = clew_script_locate_whole(refining->edit, statement, row[i]).end;
        }
        clew_script_replace(refining->edit, uses, is_optional ? "%s?" : "%s", loop);
    }
}

static gboolean has_use(const ClewRefining *refining, const ClewStatement *statement,
                        const ClewNodeKind *kind) {
    for (guint i = 0; i < refining->parts->len; i++)
        if (clew_part_at(refining, i)->statement == statement &&
            is_use(clew_part_at(refining, i)->pattern, kind))
            return TRUE;
    return FALSE;
}

/* Wherever the match has the pattern, it then takes all that come in a row, under one node. */
static void repeat(const ClewRefining *refining) {
    const ClewNodeKind *kind = clew_tree_kind(refining->tree, repeatable_node(refining));
    g_autofree char *stem = g_strconcat(clew_quark_text(kind->name), "_loop", NULL);
    g_autofree char *loop = clew_find_new_name(refining->state, stem);
    const ClewStatement *first = NULL;
    guint32 first_start = G_MAXUINT32;
    for (guint i = 0; i < refining->parts->len; i++) {
        const ClewPart *part = clew_part_at(refining, i);
        if (part->parent || !has_use(refining, part->statement, kind))
            continue;
        replace_uses(refining, part->statement, &part->pattern, 1, loop);
        guint32 start =
            clew_script_locate(refining->edit, part->statement, part->statement->span).start;
        first = start < first_start ? part->statement : first;
        first_start = MIN(first_start, start);
    }
    g_autofree char *text = g_strdup_printf("ptch %s = %s+", loop, clew_quark_text(kind->name));
    clew_script_insert_before(refining->edit, first, text);
}

void clew_offer(GArray *offers, ClewRefinementKind kind, guint number, char *label) {
    ClewRefinement offer = {kind, number};
    offer.text = label;
    g_array_append_val(offers, offer);
}

static void clear_offer(gpointer offer) {
    g_free(((ClewRefinement *)offer)->text);
}

static void offer_for_node(const ClewRefining *refining, GArray *offers) {
    guint32 repeatable = repeatable_node(refining);
    const ClewNodeKind *kind = clew_tree_kind(refining->tree, repeatable);
    if (can_name(refining))
        clew_offer(offers, CLEW_REFINE_NAME, 0, g_strdup("Name It…"));
    clew_offer_splits(refining, offers);
    if (repeatable != 0 && count_uses(refining, kind) > 0)
        clew_offer(offers, CLEW_REFINE_REPEAT, 0,
                   g_strconcat("Repeat ", clew_quark_text(kind->name), NULL));
    clew_offer_orders(refining, offers);
}

GArray *clew_list_refinements(const ClewRefined *refined) {
    GArray *offers = g_array_new(FALSE, FALSE, sizeof(ClewRefinement));
    g_array_set_clear_func(offers, clear_offer);
    if (!clew_script_has(refined->snapshot->transcript, refined->match->statement))
        return offers;
    g_auto(ClewRefining) refining = begin(refined);
    if (refined->event == CLEW_NONE)
        offer_for_node(&refining, offers);
    if (refined->event == CLEW_NONE
            ? refined->node != 0 && clew_tree_count_leaves(refining.tree, refined->node) > 0
            : refined->event < refining.state->history->n_events)
        clew_offer(offers, CLEW_REFINE_IGNORE, 0, g_strdup("Ignore Events Like These"));
    return offers;
}

static gboolean is_offered(const ClewRefined *refined, const ClewRefinement *refinement) {
    g_autoptr(GArray) offers = clew_list_refinements(refined);
    for (guint i = 0; i < offers->len; i++) {
        const ClewRefinement *offer = &g_array_index(offers, ClewRefinement, i);
        if (offer->kind == refinement->kind && offer->number == refinement->number)
            return TRUE;
    }
    return FALSE;
}

char *clew_refine(const ClewRefined *refined, const ClewRefinement *refinement, GError **error) {
    if (!is_offered(refined, refinement)) {
        clew_fail(error, CLEW_ERROR_INPUT, "That cannot be done to the selected node.");
        return NULL;
    }
    g_auto(ClewRefining) refining = begin(refined);
    refining.edit = clew_script_edit_new(refining.transcript);
    switch (refinement->kind) {
    case CLEW_REFINE_NAME:
        if (!clew_check_new_name(refining.state, refinement->text, error))
            return NULL;
        give_name(&refining, refinement->text);
        break;
    case CLEW_REFINE_SPLIT:
        clew_split_before(&refining, refinement->number);
        break;
    case CLEW_REFINE_ROUNDS:
        clew_split_into_rounds(&refining);
        break;
    case CLEW_REFINE_REPEAT:
        repeat(&refining);
        break;
    case CLEW_REFINE_ORDER:
        clew_assert_order(&refining, (ClewBracket)refinement->number);
        break;
    case CLEW_REFINE_IGNORE:
        if (!clew_ignore_events(&refining, error))
            return NULL;
        break;
    }
    return clew_script_edit_finish(refining.edit);
}
