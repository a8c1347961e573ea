#include "sheet/names.h"

#include "base/suggestion.h"
#include "lang/slips.h"
#include "sheet/builtins.h"

#include <string.h>

static const char *const fixed_node_names[] = {"proc", "group", "skipped", "REMAINDER", "ANY"};

static void add_name(GPtrArray *names, ClewQuark name) {
    if (name)
        g_ptr_array_add(names, (gpointer)clew_quark_text(name));
}

static void add_definitions(const ClewScope *scope, ClewNameKinds kinds, GPtrArray *names) {
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, scope->definitions);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const ClewStatement *definition = value;
        gboolean is_pattern = clew_statement_defines_pattern(definition);
        if (!(kinds & (is_pattern ? CLEW_NAMES_NODES : CLEW_NAMES_OTHERS)))
            continue;
        add_name(names, definition->name.text);
        for (guint i = 0; i < definition->labels->len; i++)
            add_name(names, clew_ids_get(definition->labels, i));
    }
}

static void add_traced_names(const ClewScope *scope, ClewNameKinds kinds, GPtrArray *names) {
    for (guint i = 0; i < scope->trees->len; i++) {
        const ClewTree *tree = scope->trees->pdata[i];
        if (!tree->stored)
            continue;
        for (guint k = 0; kinds & CLEW_NAMES_NODES && k < tree->kinds->len; k++)
            add_name(names, g_array_index(tree->kinds, ClewNodeKind, k).name);
        for (guint k = 0; kinds & CLEW_NAMES_ATTRIBUTES && k < tree->stored->attributes->len; k++)
            add_name(names,
                     ((const ClewStoredAttribute *)tree->stored->attributes->pdata[k])->name);
    }
}

static void add_user_node_names(const ClewScope *scope, GPtrArray *names) {
    for (guint i = 0; i < scope->trees->len; i++) {
        const ClewTree *tree = scope->trees->pdata[i];
        for (guint k = 0; !tree->stored && k < tree->kinds->len; k++)
            add_name(names, g_array_index(tree->kinds, ClewNodeKind, k).name);
    }
}

static void add_user_attributes(const ClewScope *scope, GPtrArray *names) {
    for (guint i = 0; i < scope->sheet->formulas->len; i++)
        add_name(names, ((const ClewFormula *)scope->sheet->formulas->pdata[i])->name);
    for (guint field = CLEW_N_FIELDS; field < scope->history->fields->len; field++)
        add_name(names, g_array_index(scope->history->fields, ClewFieldColumn, field).name);
}

static GPtrArray *list_user_names(const ClewScope *scope, ClewNameKinds kinds) {
    GPtrArray *names = g_ptr_array_new();
    add_definitions(scope, kinds, names);
    if (kinds & CLEW_NAMES_NODES)
        add_user_node_names(scope, names);
    if (kinds & CLEW_NAMES_ATTRIBUTES)
        add_user_attributes(scope, names);
    return names;
}

static gboolean is_user_name(const ClewScope *scope, ClewNameKinds kinds, ClewQuark name) {
    g_autoptr(GPtrArray) names = list_user_names(scope, kinds);
    return g_ptr_array_find(names, clew_quark_text(name), NULL);
}

static gboolean defines_label(gpointer name G_GNUC_UNUSED, gpointer definition, gpointer label) {
    return clew_ids_contain(((const ClewStatement *)definition)->labels, GPOINTER_TO_UINT(label));
}

gboolean clew_scope_has_label(const ClewScope *scope, ClewQuark name) {
    return g_hash_table_find(scope->definitions, defines_label, GUINT_TO_POINTER(name)) != NULL;
}

gboolean clew_scope_has_user_name(const ClewScope *scope, ClewQuark name) {
    return is_user_name(scope, CLEW_NAMES_ALL, name);
}

GPtrArray *clew_scope_list_names(const ClewScope *scope, ClewNameKinds kinds) {
    GPtrArray *names = list_user_names(scope, kinds);
    add_traced_names(scope, kinds, names);
    for (gsize i = 0; kinds & CLEW_NAMES_NODES && i < G_N_ELEMENTS(fixed_node_names); i++)
        g_ptr_array_add(names, (gpointer)fixed_node_names[i]);
    for (const ClewBuiltinGroup *group = clew_builtin_groups; group->title; group++)
        for (const ClewBuiltin *builtin = group->rows; builtin->name; builtin++)
            if (kinds & (builtin->attribute ? CLEW_NAMES_ATTRIBUTES : CLEW_NAMES_OTHERS))
                g_ptr_array_add(names, (gpointer)builtin->name);
    return names;
}

char *clew_suggest_among(const GPtrArray *names, ClewQuark name) {
    ClewSuggestion suggestion = {.wanted = clew_quark_text(name)};
    for (guint i = 0; i < names->len; i++)
        clew_suggestion_offer(&suggestion, names->pdata[i]);
    return clew_suggestion_format(&suggestion);
}

char *clew_scope_suggest(const ClewScope *scope, ClewNameKinds kinds, ClewQuark name) {
    g_autoptr(GPtrArray) names = clew_scope_list_names(scope, kinds);
    return clew_suggest_among(names, name);
}

const ClewTree *clew_scope_find_tree(const ClewScope *scope, ClewQuark name) {
    for (guint i = 0; i < scope->trees->len; i++)
        if (clew_tree_name(scope->trees->pdata[i], 0) == name)
            return scope->trees->pdata[i];
    return NULL;
}

static gboolean is_traced_node_name(const ClewScope *scope, ClewQuark name) {
    for (guint i = 0; i < scope->trees->len; i++) {
        const ClewTree *tree = scope->trees->pdata[i];
        if (tree->stored && clew_tree_knows(tree, name))
            return TRUE;
    }
    return FALSE;
}

/* A spreadsheet may change the case of a heading. */
ClewQuark clew_scope_field_in_other_case(const ClewScope *scope, const char *name) {
    const GArray *fields = scope->history->fields;
    ClewQuark found = 0;
    for (guint field = CLEW_N_FIELDS; field < fields->len; field++) {
        ClewQuark other = g_array_index(fields, ClewFieldColumn, field).name;
        if (g_ascii_strcasecmp(clew_quark_text(other), name) != 0)
            continue;
        if (found)
            return 0;
        found = other;
    }
    return found;
}

gboolean clew_scope_takes_type_name(const ClewScope *scope, ClewQuark name) {
    const char *text = clew_quark_text(name);
    ClewEventClass event_class;
    if (!clew_event_class_parse(text, &event_class) || clew_event_class_is_reserved(text))
        return FALSE;
    return clew_scope_has_user_name(scope, name) || is_traced_node_name(scope, name) ||
           clew_scope_has_stored_attribute(scope, name) ||
           (clew_scope_field_in_other_case(scope, text) &&
            !clew_history_has_type(scope->history, event_class.type));
}

ClewQuark clew_scope_resolve_node_name(const ClewScope *scope, ClewQuark name) {
    const char *text = clew_quark_text(name);
    ClewEventClass event_class;
    if (!clew_scope_takes_type_name(scope, name) &&
        clew_resolve_event_class(scope->definitions, text, &event_class))
        return event_class.name;
    if (is_user_name(scope, CLEW_NAMES_NODES, name))
        return name;
    for (gsize i = 0; i < G_N_ELEMENTS(fixed_node_names); i++)
        if (g_ascii_strcasecmp(text, fixed_node_names[i]) == 0)
            return clew_intern(fixed_node_names[i]);
    return 0;
}

ClewQuark clew_scope_resolve_traced_name(const ClewScope *scope, ClewQuark name) {
    const char *text = clew_quark_text(name);
    if (is_traced_node_name(scope, name))
        return name;
    if (*text != '`')
        return 0;
    g_autofree char *inner = g_strndup(text + 1, strlen(text) - 2);
    ClewQuark plain = clew_quark_find(inner);
    return is_traced_node_name(scope, plain) ? plain : 0;
}

gboolean clew_scope_has_stored_attribute(const ClewScope *scope, ClewQuark name) {
    for (guint i = 0; i < scope->trees->len; i++)
        if (clew_stored_find(((const ClewTree *)scope->trees->pdata[i])->stored, name))
            return TRUE;
    return FALSE;
}

char *clew_describe_signature(const ClewStatement *def) {
    GString *out = g_string_new(clew_word_text(def->name));
    g_string_append_c(out, '(');
    for (guint i = 0; i < def->n_words; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", clew_word_text(def->words[i]));
    return g_string_free(g_string_append_c(out, ')'), FALSE);
}

gboolean clew_refuse_unknown_name(const ClewScope *scope, const ClewStatement *statement,
                                  const ClewExpr *expr, GError **error) {
    const char *name = clew_word_text(expr->name);
    if (expr->is_call && (clew_scope_has_user_name(scope, expr->name.text) ||
                          clew_scope_resolve_node_name(scope, expr->name.text) ||
                          clew_scope_resolve_traced_name(scope, expr->name.text)))
        return clew_fail_at(error, expr->name.span, CLEW_ERROR_SCRIPT,
                            "'%s' is neither a function nor an attribute; %s[k] picks an element",
                            name, name);
    g_autoptr(GPtrArray) names = clew_scope_list_names(
        scope, expr->is_call ? CLEW_NAMES_ATTRIBUTES | CLEW_NAMES_OTHERS : CLEW_NAMES_ALL);
    for (guint i = 0; i < statement->n_words; i++)
        add_name(names, statement->words[i].text);
    for (guint i = 0; i < statement->labels->len; i++)
        add_name(names, clew_ids_get(statement->labels, i));
    g_autofree char *hint = clew_slip_hint(name, CLEW_SLIP_IN_FORMULA);
    if (!hint)
        hint = clew_suggest_among(names, expr->name.text);
    return clew_fail_at(error, expr->name.span, CLEW_ERROR_SCRIPT, "unknown %s '%s'%s",
                        expr->is_call ? "function or attribute" : "name", name, hint);
}

gboolean clew_refuse_unknown_attribute(const ClewScope *scope, ClewWord name, GError **error) {
    g_autofree char *hint = clew_scope_suggest(scope, CLEW_NAMES_ATTRIBUTES, name.text);
    return clew_fail_at(error, name.span, CLEW_ERROR_SCRIPT, "unknown attribute '%s'%s",
                        clew_word_text(name), hint);
}
