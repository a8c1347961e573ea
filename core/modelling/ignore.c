/* Hides events from a match: an earlier match takes them, and the parts of the pattern that took
 * them become optional. Those parts stay, since formulas may name them. */
#include "modelling/event-kind.h"
#include "modelling/new-names.h"
#include "modelling/refining.h"

enum { MOST_KINDS = 64 };

static gboolean is_among(const GArray *kinds, const ClewEventKind *kind) {
    for (guint i = 0; i < kinds->len; i++)
        if (clew_event_kind_covers(&g_array_index(kinds, ClewEventKind, i), kind))
            return TRUE;
    return FALSE;
}

/* The tag counts only where the trace does not say which line it was. */
static GArray *list_kinds(const ClewRefining *refining) {
    GArray *kinds = g_array_new(FALSE, FALSE, sizeof(ClewEventKind));
    g_autoptr(GArray) events = clew_ids_new();
    if (refining->event == CLEW_NONE)
        clew_tree_add_events(refining->tree, refining->node, events);
    else
        clew_ids_add(events, refining->event);
    for (guint i = 0; i < events->len && kinds->len <= MOST_KINDS; i++) {
        ClewEventKind kind = clew_event_kind_of(refining->tree->history, clew_ids_get(events, i));
        kind.tag = kind.site || kind.op ? CLEW_NIL_CODE : kind.tag;
        if (!is_among(kinds, &kind))
            g_array_append_val(kinds, kind);
    }
    return kinds;
}

typedef struct {
    GHashTable *events;  /* the ClewPattern of each that loses some */
    GHashTable *pchains; /* the name of each that loses all its events somewhere */
} Losses;

static void find_losses_in(const ClewTree *tree, guint32 pchain, const GArray *kinds,
                           Losses losses) {
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    gboolean keeps_some = FALSE;
    for (guint32 node = pchain; node < tree->end[pchain]; node++) {
        if (!clew_tree_is_leaf(tree, node))
            continue;
        ClewEventKind kind = clew_event_kind_of(tree->history, tree->subject[node]);
        if (is_among(kinds, &kind))
            g_hash_table_add(events, (gpointer)clew_tree_kind(tree, node)->origin);
        else
            keeps_some = TRUE;
    }
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, events);
    for (gpointer event; keeps_some && g_hash_table_iter_next(&iter, &event, NULL);)
        g_hash_table_add(losses.events, event);
    if (!keeps_some && g_hash_table_size(events) > 0)
        g_hash_table_add(losses.pchains, GUINT_TO_POINTER(clew_tree_name(tree, pchain)));
}

static gboolean is_lost(const ClewPattern *pattern, Losses losses) {
    const ClewStatement *definition = pattern->definition;
    if (pattern->kind == CLEW_PATTERN_LABEL)
        return g_hash_table_contains(losses.events, pattern->parts[0]);
    return definition
               ? definition->kind == CLEW_STATEMENT_PCHAIN &&
                     g_hash_table_contains(losses.pchains, GUINT_TO_POINTER(definition->name.text))
               : g_hash_table_contains(losses.events, pattern);
}

static void make_optional(ClewScriptEdit *edit, const ClewPart *part) {
    const ClewPattern *parent = part->parent;
    ClewStretch text = clew_script_locate(edit, part->statement, part->pattern->span);
    if (parent && parent->kind == CLEW_PATTERN_LABEL && part->pattern->kind == CLEW_PATTERN_EVENT)
        return;
    if (!parent || parent->kind != CLEW_PATTERN_REPEAT || parent->repeat == CLEW_REPEAT_COUNTED) {
        gboolean is_label = part->pattern->kind == CLEW_PATTERN_LABEL;
        clew_script_enclose(edit, text, is_label ? "(" : "", is_label ? ")?" : "?");
    } else if (parent->repeat == CLEW_REPEAT_PLUS) {
        guint32 end = clew_script_locate(edit, part->statement, parent->span).end;
        clew_script_replace(edit, (ClewStretch){end - 1, end}, "*");
    }
}

static gboolean loosen_pattern(const ClewRefining *refining, const GArray *kinds, GError **error) {
    const ClewTree *tree = refining->tree;
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) pchains = g_hash_table_new(NULL, NULL);
    Losses losses = {events, pchains};
    for (guint32 node = 0; node < tree->n_nodes; node++)
        if (clew_tree_role(tree, node) == CLEW_ROLE_PCHAIN)
            find_losses_in(tree, node, kinds, losses);
    for (guint i = 0; i < refining->parts->len; i++) {
        const ClewPart *part = clew_part_at(refining, i);
        if (!is_lost(part->pattern, losses))
            continue;
        if (!clew_script_has(refining->transcript, part->statement))
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "“%s” needs these events, and it comes from an included file.",
                             clew_word_text(part->statement->name));
        make_optional(refining->edit, part);
    }
    return TRUE;
}

gboolean clew_ignore_events(const ClewRefining *refining, GError **error) {
    g_autoptr(GArray) kinds = list_kinds(refining);
    if (kinds->len > MOST_KINDS)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "This node has more than %d kinds of event. Choose a smaller one.",
                         MOST_KINDS);
    g_autoptr(ClewKindTable) table = clew_kind_table_new(refining->tree->history);
    g_autofree char *name = clew_find_new_name(refining->state, "ignored");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "match %s = REMAINDER wrt {", name);
    for (guint i = 0; i < kinds->len; i++)
        clew_event_kind_append(g_string_append(text, i ? ",\n    " : ""), table,
                               &g_array_index(kinds, ClewEventKind, i));
    clew_script_insert_before(refining->edit, refining->match->statement,
                              g_string_append_c(text, '}')->str);
    return loosen_pattern(refining, kinds, error);
}
