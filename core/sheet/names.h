/* The names that a scope knows, and what to say about one that it does not. */
#pragma once

#include "sheet/bind.h"

typedef enum {
    CLEW_NAMES_NODES = 1 << 0, /* of matches, patterns and labels */
    CLEW_NAMES_ATTRIBUTES = 1 << 1,
    CLEW_NAMES_OTHERS = 1 << 2, /* sets, tags, functions and the remaining built-ins */
    CLEW_NAMES_ALL = CLEW_NAMES_NODES | CLEW_NAMES_ATTRIBUTES | CLEW_NAMES_OTHERS,
} ClewNameKinds;

/* Interned strings, in no order and perhaps repeated. */
GPtrArray *clew_scope_list_names(const ClewScope *scope, ClewNameKinds kinds);

/* "; did you mean 'x'?", or an empty string. */
char *clew_scope_suggest(const ClewScope *scope, ClewNameKinds kinds, ClewQuark name);
char *clew_suggest_among(const GPtrArray *names, ClewQuark name);

/* The tree of the match with that name, or NULL. */
const ClewTree *clew_scope_find_tree(const ClewScope *scope, ClewQuark name);

/* What trees call the nodes that a script calls `name`, or 0 if it is no name of nodes. */
ClewQuark clew_scope_resolve_node_name(const ClewScope *scope, ClewQuark name);

/* The same for the nodes of ready-made trees. Those names are the program's, so outside their own
 * tree they give way to every other meaning. */
ClewQuark clew_scope_resolve_traced_name(const ClewScope *scope, ClewQuark name);
gboolean clew_scope_has_stored_attribute(const ClewScope *scope, ClewQuark name);

gboolean clew_scope_has_label(const ClewScope *scope, ClewQuark name);
gboolean clew_scope_has_user_name(const ClewScope *scope, ClewQuark name);

/* Whether the script or the trace has its own use for a name such as O or F_x. */
gboolean clew_scope_takes_type_name(const ClewScope *scope, ClewQuark name);

/* The user field with that name in any letter case. Returns 0 unless exactly one fits. */
ClewQuark clew_scope_field_in_other_case(const ClewScope *scope, const char *name);

/* "share(part, whole)". */
char *clew_describe_signature(const ClewStatement *def);

/* These return FALSE. */
gboolean clew_refuse_unknown_name(const ClewScope *scope, const ClewStatement *statement,
                                  const ClewExpr *expr, GError **error);
gboolean clew_refuse_unknown_attribute(const ClewScope *scope, ClewWord name, GError **error);
