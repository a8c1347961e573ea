/* The vocabulary of formulas. Binding, help, completion and menus are all made from these rows. */
#pragma once

#include "lang/ast.h"

typedef struct ClewEval ClewEval;
typedef struct ClewFrame ClewFrame;
typedef struct ClewRowCall ClewRowCall;

/* Gets the values of its arguments for one anchor. */
typedef ClewValue (*ClewRowFunc)(ClewRowCall *call, const ClewValue *args);

/* Evaluates its arguments itself, where and when it needs them. */
typedef ClewValue *(*ClewColumnFunc)(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame);

/* Returns FALSE for a kind of node that lacks the attribute. */
typedef gboolean (*ClewAttributeFunc)(const ClewHistory *history, ClewValue node, guint field,
                                      ClewValue *value);

/* Sets `expr->data` at binding, and has the statement keep it. */
typedef gboolean (*ClewPrepareFunc)(const ClewHistory *history, ClewStatement *statement,
                                    ClewExpr *expr, GError **error);

typedef enum {
    CLEW_BUILTIN_FUNCTION,  /* its result follows from its arguments alone */
    CLEW_BUILTIN_ANCHORED,  /* a function that also looks at the anchor */
    CLEW_BUILTIN_MAPPING,   /* its second argument is anchored at the nodes of its first */
    CLEW_BUILTIN_OUTER,     /* its argument is anchored outside the enclosing mapping */
    CLEW_BUILTIN_RELATION,  /* narrowed by a name, a position, first or last */
    CLEW_BUILTIN_NEIGHBOUR, /* narrowed by a name only */
    CLEW_BUILTIN_ATTRIBUTE,
} ClewBuiltinKind;

typedef struct {
    const char *name;
    const char *signature;
    const char *help;
    const char *example; /* on the ring of the manual, where it gives `result` */
    const char *result;
    ClewBuiltinKind kind;
    guint min_args;
    guint max_args;
    ClewRowFunc row;
    ClewColumnFunc column;
    ClewAttributeFunc attribute;
    ClewPrepareFunc prepare; /* or NULL */
    int variant;      /* tells rows that share a function apart; an attribute's field, or -1 */
    gboolean is_test; /* a failed assertion shows its arguments */
} ClewBuiltin;

typedef struct {
    const char *title;
    const ClewBuiltin *rows; /* up to one without a name */
} ClewBuiltinGroup;

/* Up to one without a title. */
extern const ClewBuiltinGroup clew_builtin_groups[];

extern const ClewBuiltin clew_selectors[];
extern const ClewBuiltin clew_attributes[];
extern const ClewBuiltin clew_list_functions[];
extern const ClewBuiltin clew_number_functions[];
extern const ClewBuiltin clew_set_functions[];
extern const ClewBuiltin clew_control_functions[];
extern const ClewBuiltin clew_order_functions[];
extern const ClewBuiltin clew_stack_functions[];
extern const ClewBuiltin clew_machine_functions[];

/* In any letter case. */
const ClewBuiltin *clew_builtin_find(const char *name);

/* The ClewAttributeFunc of user fields, and of the built-in ones that only leaves have. */
gboolean clew_leaf_field(const ClewHistory *history, ClewValue node, guint field, ClewValue *value);
