#include "sheet/bind.h"

#include "base/limits.h"
#include "base/quoting.h"
#include "history/details/contents.h"
#include "sheet/builtins.h"
#include "sheet/names.h"

typedef struct {
    const ClewScope *scope;
    ClewStatement *statement;
    gboolean in_pattern;
    gboolean sees_labels; /* in a guard or count of a chain */
    gboolean in_count;
    guint mappings;           /* the where and map calls around this point */
    const ClewExpr *as_nodes; /* stands where nodes are wanted */
    GError **error;
} Binder;

static gboolean bind(Binder *binder, ClewExpr *expr);

static gboolean check_arity(Binder *binder, const ClewExpr *expr, guint min, guint max,
                            const char *signature) {
    if (expr->n_args >= min && expr->n_args <= max)
        return TRUE;
    return clew_fail_at(binder->error, expr->span, CLEW_ERROR_SCRIPT,
                        "'%s' has too %s arguments; write %s", clew_word_text(expr->name),
                        expr->n_args < min ? "few" : "many", signature);
}

static gboolean bind_arguments(Binder *binder, ClewExpr *expr) {
    for (guint i = 0; i < expr->n_args; i++)
        if (!bind(binder, expr->args[i]))
            return FALSE;
    return TRUE;
}

static gboolean bind_as_nodes(Binder *binder, ClewExpr *expr) {
    binder->as_nodes = expr;
    return bind(binder, expr);
}

static gboolean has_constant_arguments(const ClewExpr *expr) {
    for (guint i = 0; i < expr->n_args; i++)
        if (!expr->args[i]->is_constant)
            return FALSE;
    return TRUE;
}

static void become_constant(ClewExpr *expr, ClewValue value) {
    expr->kind = CLEW_EXPR_CONSTANT;
    expr->value = value;
    expr->is_constant = TRUE;
}

static void keep_tree(Binder *binder, const ClewTree *tree) {
    clew_statement_keep(binder->statement, clew_tree_ref(tree), (GDestroyNotify)clew_tree_unref);
}

static gboolean is_attribute(const ClewScope *scope, ClewQuark name) {
    return clew_sheet_has(scope->sheet, name) ||
           clew_history_find_user_field(scope->history, name) != CLEW_NONE;
}

static gboolean gives_way(const ClewBuiltin *builtin) {
    return builtin->attribute && clew_field_gives_way(builtin->variant);
}

static gboolean is_reserved(ClewQuark name) {
    const ClewBuiltin *builtin = clew_builtin_find(clew_quark_text(name));
    return builtin && !gives_way(builtin);
}

static const ClewBuiltin *builtin_of(const ClewScope *scope, const ClewExpr *expr) {
    const ClewBuiltin *builtin = clew_builtin_find(clew_word_text(expr->name));
    if (!builtin || !gives_way(builtin))
        return builtin;
    ClewQuark name = expr->name.text;
    gboolean is_taken = clew_history_find_user_field(scope->history, name) != CLEW_NONE ||
                        clew_scope_field_in_other_case(scope, builtin->name) ||
                        clew_scope_has_stored_attribute(scope, name) ||
                        (!expr->is_call && (clew_scope_resolve_node_name(scope, name) ||
                                            clew_scope_resolve_traced_name(scope, name)));
    return is_taken ? NULL : builtin;
}

/* A label of an earlier chain counts too, since the two may become parts of a third. */
static gboolean is_label(const Binder *binder, ClewQuark name) {
    if (clew_ids_contain(binder->statement->labels, name))
        return TRUE;
    return clew_scope_has_label(binder->scope, name) && !is_reserved(name) &&
           !is_attribute(binder->scope, name) &&
           !clew_find_definition(binder->scope->definitions, name) && binder->mappings == 0;
}

/* Parameters, labels and a count's pid. Returns whether the name is one. */
static gboolean bind_local(Binder *binder, ClewExpr *expr) {
    ClewStatement *statement = binder->statement;
    for (guint i = 0; statement->kind == CLEW_STATEMENT_DEF && i < statement->n_words; i++) {
        if (statement->words[i].text == expr->name.text) {
            expr->kind = CLEW_EXPR_PARAMETER;
            expr->index = i;
            return TRUE;
        }
    }
    if (binder->sees_labels && is_label(binder, expr->name.text)) {
        expr->kind = CLEW_EXPR_LABEL;
        expr->is_constant = expr->reads_labels = TRUE;
        clew_quarks_add(statement->labels_read, expr->name.text);
    } else if (binder->in_count && binder->mappings == 0 &&
               g_ascii_strcasecmp(clew_word_text(expr->name), "pid") == 0) {
        expr->kind = CLEW_EXPR_CHAIN_PID;
    }
    return expr->kind != CLEW_EXPR_UNBOUND;
}

static gboolean bind_user_call(Binder *binder, ClewExpr *expr, const ClewStatement *definition) {
    g_autofree char *signature = clew_describe_signature(definition);
    if (!check_arity(binder, expr, definition->n_words, definition->n_words, signature))
        return FALSE;
    expr->kind = CLEW_EXPR_USER_CALL;
    expr->target = definition;
    if (definition != binder->statement) {
        expr->depth = definition->expr->depth + 1;
        clew_statement_use(binder->statement, definition);
    }
    return bind_arguments(binder, expr);
}

static void become_nodes(Binder *binder, ClewExpr *expr, ClewQuark name) {
    const ClewScope *scope = binder->scope;
    ClewEventClass event_class;
    expr->kind = CLEW_EXPR_NODES;
    expr->name.text = name;
    const ClewTree *match = clew_scope_find_tree(scope, name);
    gboolean is_taken = clew_scope_takes_type_name(scope, name);
    if (!is_taken && clew_event_class_parse(clew_quark_text(name), &event_class))
        expr->target = clew_arena_copy(&binder->statement->arena, &event_class, sizeof event_class);
    /* A tree without the script's F would answer with its file events. */
    if (is_taken && !match && scope->tree && !clew_tree_knows(scope->tree, name) &&
        clew_history_has_type(scope->history,
                              *clew_quark_text(name) == 'O' ? CLEW_ONE_SIDED : CLEW_FILE))
        expr->name.text = clew_quote_name(name);
    if (match && match != scope->tree) {
        keep_tree(binder, match);
        expr->value = clew_node(match, 0);
        expr->is_constant =
            scope->tree && binder->mappings == 0 && !clew_tree_knows(scope->tree, name);
    }
}

static gboolean become_attribute(Binder *binder, ClewExpr *expr) {
    const ClewScope *scope = binder->scope;
    const ClewBuiltin *builtin = builtin_of(scope, expr);
    expr->kind = CLEW_EXPR_ATTRIBUTE;
    expr->index = clew_history_find_user_field(scope->history, expr->name.text);
    /* A mark's `time` or `peer` must not hide that of every other event. */
    if (builtin && builtin->kind == CLEW_BUILTIN_ATTRIBUTE &&
        (expr->index == CLEW_NONE || builtin->variant >= 0)) {
        expr->own_field = expr->index == CLEW_NONE ? 0 : expr->index;
        expr->target = builtin;
        expr->index = (guint)builtin->variant;
    }
    expr->is_computed = clew_sheet_has(scope->sheet, expr->name.text);
    if (expr->is_computed)
        clew_quarks_add(binder->statement->attributes, expr->name.text);
    g_autofree char *signature = g_strdup_printf("%s(nodes)", clew_word_text(expr->name));
    if (!check_arity(binder, expr, 0, 1, signature) ||
        (expr->n_args == 1 && !bind_as_nodes(binder, expr->args[0])))
        return FALSE;
    expr->is_constant = expr->n_args == 1 && has_constant_arguments(expr);
    return TRUE;
}

static gboolean is_bare_keyword(const Binder *binder, const ClewExpr *expr, const char *keyword) {
    return expr->kind == CLEW_EXPR_UNBOUND && !expr->is_call &&
           g_ascii_strcasecmp(clew_word_text(expr->name), keyword) == 0 &&
           !clew_scope_has_user_name(binder->scope, expr->name.text) &&
           !bind_local(&(Binder){.statement = binder->statement}, (ClewExpr[]){*expr});
}

static gboolean bind_narrowing(Binder *binder, ClewExpr *expr, const ClewBuiltin *builtin) {
    ClewExpr *argument = expr->args[0];
    expr->from_end = is_bare_keyword(binder, argument, "last");
    if (expr->from_end || is_bare_keyword(binder, argument, "first"))
        become_constant(argument, clew_int(0));
    else if (!bind_as_nodes(binder, argument))
        return FALSE;
    return builtin->kind == CLEW_BUILTIN_RELATION || argument->kind == CLEW_EXPR_NODES ||
           clew_fail_at(binder->error, argument->span, CLEW_ERROR_SCRIPT,
                        "'%s' takes the name of a node", builtin->name);
}

/* Binds one argument as if `change` more mappings were around it. */
static gboolean bind_within(Binder *binder, ClewExpr *argument, int change) {
    Binder inner = *binder;
    inner.mappings = (guint)((int)binder->mappings + change);
    return bind(&inner, argument);
}

static gboolean bind_builtin(Binder *binder, ClewExpr *expr, const ClewBuiltin *builtin) {
    if (builtin->kind == CLEW_BUILTIN_ATTRIBUTE)
        return become_attribute(binder, expr);
    if (!check_arity(binder, expr, builtin->min_args, builtin->max_args, builtin->signature))
        return FALSE;
    expr->kind = CLEW_EXPR_BUILTIN;
    expr->target = builtin;
    if (builtin->prepare &&
        !builtin->prepare(binder->scope->history, binder->statement, expr, binder->error)) {
        clew_error_point_at(binder->error, expr->span);
        return FALSE;
    }
    switch (builtin->kind) {
    case CLEW_BUILTIN_RELATION:
    case CLEW_BUILTIN_NEIGHBOUR:
        return expr->n_args == 0 || bind_narrowing(binder, expr, builtin);
    case CLEW_BUILTIN_MAPPING:
        return bind_as_nodes(binder, expr->args[0]) && bind_within(binder, expr->args[1], 1);
    case CLEW_BUILTIN_OUTER:
        if (binder->mappings == 0)
            return clew_fail_at(binder->error, expr->span, CLEW_ERROR_SCRIPT,
                                "'outer' belongs in the second argument of 'where' or 'map'");
        return bind_within(binder, expr->args[0], -1);
    default:
        if (expr->n_args == 1 &&
            g_strv_contains((const char *[]){"count", "first", "last", NULL}, builtin->name))
            binder->as_nodes = expr->args[0];
        if (!bind_arguments(binder, expr))
            return FALSE;
        expr->is_constant = builtin->kind == CLEW_BUILTIN_FUNCTION && has_constant_arguments(expr);
        return TRUE;
    }
}

static gboolean bind_selection(Binder *binder, ClewExpr *expr) {
    const ClewScope *scope = binder->scope;
    if (scope->selection.kind != CLEW_NODE)
        return clew_fail_at(binder->error, expr->span, CLEW_ERROR_SCRIPT,
                            "'select' is the node selected in the window, and there is none");
    keep_tree(binder, scope->selection.tree);
    become_constant(expr, scope->selection);
    if (scope->selects)
        g_array_append_val(scope->selects, expr->name.span);
    return TRUE;
}

/* A def that has no earlier namesake may call itself. */
static const ClewStatement *definition_of(const Binder *binder, ClewQuark name) {
    const ClewStatement *definition = clew_find_definition(binder->scope->definitions, name);
    const ClewStatement *own = binder->statement;
    if (own->kind != CLEW_STATEMENT_DEF || own->name.text != name ||
        (definition && definition->kind == CLEW_STATEMENT_DEF) || is_reserved(name))
        return definition;
    return own;
}

static gboolean is_own_stored_attribute(const ClewScope *scope, ClewQuark name) {
    return scope->tree && clew_stored_find(scope->tree->stored, name);
}

/* The program may call a region `step` or a routine `index`. Such a name is the node only where
 * nodes are wanted. */
static gboolean yields_to_attribute(const Binder *binder, const ClewExpr *expr) {
    const ClewBuiltin *builtin = builtin_of(binder->scope, expr);
    return binder->as_nodes != expr &&
           ((builtin && builtin->attribute) || is_attribute(binder->scope, expr->name.text) ||
            clew_scope_has_stored_attribute(binder->scope, expr->name.text));
}

/* Where a name is both a node's and an attribute, it is the node only in a tree that has it. */
static ClewQuark node_name_of(const Binder *binder, const ClewExpr *expr) {
    const ClewScope *scope = binder->scope;
    ClewQuark name = expr->name.text;
    if (expr->is_call)
        return 0;
    if (scope->tree && clew_tree_knows(scope->tree, name))
        return scope->tree->stored && yields_to_attribute(binder, expr) ? 0 : name;
    if (is_attribute(scope, name) || is_own_stored_attribute(scope, name))
        return 0;
    /* A guard has no tree around it, so a pattern named wait must not hide the attribute there. */
    if (binder->in_pattern && builtin_of(scope, expr))
        return 0;
    return clew_scope_resolve_node_name(scope, name);
}

/* What is left for a name once the script's own and the built-in ones are ruled out. */
static gboolean bind_name_from_trace(Binder *binder, ClewExpr *expr) {
    const ClewScope *scope = binder->scope;
    ClewQuark node_name =
        expr->is_call ? 0 : clew_scope_resolve_traced_name(scope, expr->name.text);
    if (node_name && !yields_to_attribute(binder, expr)) {
        become_nodes(binder, expr, node_name);
        return TRUE;
    }
    if (clew_scope_has_stored_attribute(scope, expr->name.text))
        return become_attribute(binder, expr);
    ClewQuark field = clew_scope_field_in_other_case(scope, clew_word_text(expr->name));
    if (!field)
        return clew_refuse_unknown_name(scope, binder->statement, expr, binder->error);
    expr->name.text = field;
    return become_attribute(binder, expr);
}

static gboolean bind_name(Binder *binder, ClewExpr *expr) {
    const ClewScope *scope = binder->scope;
    if (!expr->is_call && bind_local(binder, expr))
        return TRUE;
    const ClewStatement *definition = definition_of(binder, expr->name.text);
    if (definition && definition->kind == CLEW_STATEMENT_DEF)
        return bind_user_call(binder, expr, definition);
    if (definition && !expr->is_call && definition->kind <= CLEW_STATEMENT_TAG) {
        become_constant(expr, clew_value_copy(definition->value, &binder->statement->arena));
        return TRUE;
    }
    ClewQuark node_name = node_name_of(binder, expr);
    if (node_name) {
        become_nodes(binder, expr, node_name);
        return TRUE;
    }
    const ClewBuiltin *builtin = builtin_of(scope, expr);
    /* So that `compute max = max(x)` means the same when it is run again. */
    gboolean calls_namesake = builtin && expr->is_call && builtin->min_args > 0 &&
                              binder->statement->name.text == expr->name.text;
    gboolean is_scalar = !expr->is_call && is_own_stored_attribute(scope, expr->name.text);
    if ((is_attribute(scope, expr->name.text) && !calls_namesake) || is_scalar)
        return become_attribute(binder, expr);
    if (builtin)
        return bind_builtin(binder, expr, builtin);
    if (is_bare_keyword(binder, expr, "select"))
        return bind_selection(binder, expr);
    return bind_name_from_trace(binder, expr);
}

static gboolean bind(Binder *binder, ClewExpr *expr) {
    if (expr->kind == CLEW_EXPR_UNBOUND) {
        if (!bind_name(binder, expr))
            return FALSE;
    } else {
        if (expr->kind == CLEW_EXPR_INDEX)
            binder->as_nodes = expr->args[0];
        if (!bind_arguments(binder, expr))
            return FALSE;
        expr->is_constant = has_constant_arguments(expr);
    }
    for (guint i = 0; i < expr->n_args; i++) {
        expr->reads_labels |= expr->args[i]->reads_labels;
        expr->depth = MAX(expr->depth, expr->args[i]->depth + 1);
    }
    return expr->depth <= CLEW_MAX_FORMULA_DEPTH ||
           clew_fail_at(binder->error, expr->span, CLEW_ERROR_LIMIT,
                        "with its functions written out, this chains more than the limit of %d "
                        "operations",
                        CLEW_MAX_FORMULA_DEPTH);
}

gboolean clew_bind_expr(const ClewScope *scope, ClewStatement *statement, ClewExpr *expr,
                        GError **error) {
    return bind(&(Binder){.scope = scope, .statement = statement, .error = error}, expr);
}

gboolean clew_bind_attribute(const ClewScope *scope, ClewStatement *statement, ClewExpr *expr,
                             GError **error) {
    const ClewBuiltin *builtin = builtin_of(scope, expr);
    if (is_attribute(scope, expr->name.text) ||
        clew_scope_has_stored_attribute(scope, expr->name.text) ||
        (builtin && builtin->kind == CLEW_BUILTIN_ATTRIBUTE))
        return become_attribute(&(Binder){.scope = scope, .statement = statement, .error = error},
                                expr);
    return clew_refuse_unknown_attribute(scope, expr->name, error);
}

static gboolean bind_pattern(Binder *binder, const ClewPattern *pattern) {
    binder->in_count = pattern->kind == CLEW_PATTERN_REPEAT;
    if (pattern->expr && !bind(binder, pattern->expr))
        return FALSE;
    for (guint i = 0; i < pattern->n_parts; i++)
        if (!bind_pattern(binder, pattern->parts[i]))
            return FALSE;
    return TRUE;
}

gboolean clew_bind_patterns(const ClewScope *scope, ClewStatement *statement, GError **error) {
    ClewScope treeless = *scope;
    treeless.tree = NULL;
    Binder binder = {
        .scope = &treeless, .statement = statement, .in_pattern = TRUE, .error = error};
    if (statement->filter && !bind_pattern(&binder, statement->filter))
        return FALSE;
    binder.sees_labels = TRUE;
    if (!bind_pattern(&binder, statement->pattern))
        return FALSE;
    return statement->labels_read->len <= CLEW_MAX_GUARD_LABELS ||
           clew_fail_at(error, statement->span, CLEW_ERROR_LIMIT,
                        "the guards of this chain use more than the limit of %d labels",
                        CLEW_MAX_GUARD_LABELS);
}
