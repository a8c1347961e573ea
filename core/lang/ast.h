/* Statements as the parser leaves them. sheet/bind.h then gives the names in formulas their
 * meaning, and from there on a statement never changes. A definition is its statement. */
#pragma once

#include "history/event-class.h"
#include "lang/source.h"

typedef struct ClewStatement ClewStatement;

typedef struct {
    ClewQuark text; /* 0 if absent */
    ClewSpan span;
} ClewWord;

typedef enum {
    CLEW_OP_OR,
    CLEW_OP_AND,
    CLEW_OP_EQUAL,
    CLEW_OP_UNEQUAL,
    CLEW_OP_LESS,
    CLEW_OP_AT_MOST,
    CLEW_OP_GREATER,
    CLEW_OP_AT_LEAST,
    CLEW_OP_ADD,
    CLEW_OP_SUBTRACT,
    CLEW_OP_MULTIPLY,
    CLEW_OP_DIVIDE,
    CLEW_OP_MODULO,
    CLEW_OP_NOT,
    CLEW_OP_NEGATE,
} ClewOperator;

typedef enum {
    CLEW_EXPR_CONSTANT,
    CLEW_EXPR_OPERATOR,
    CLEW_EXPR_INDEX,
    CLEW_EXPR_SET,
    CLEW_EXPR_RANGE,   /* within a set */
    CLEW_EXPR_UNBOUND, /* a name or call, which binding turns into one of those below */
    CLEW_EXPR_NODES,
    CLEW_EXPR_ATTRIBUTE,
    CLEW_EXPR_BUILTIN,
    CLEW_EXPR_USER_CALL,
    CLEW_EXPR_PARAMETER,
    CLEW_EXPR_LABEL,     /* in a guard or count: the event last taken under it */
    CLEW_EXPR_CHAIN_PID, /* in a count: the process that the chain stands on */
} ClewExprKind;

typedef struct ClewExpr {
    ClewExprKind kind;
    ClewSpan span;
    ClewWord name;
    ClewOperator op;
    struct ClewExpr **args;
    guint n_args;
    guint depth;
    gboolean is_call; /* written with parentheses */

    ClewValue value;      /* a constant; for NODES, the root of another match of that name */
    gconstpointer target; /* the table row or the definition that the name stands for */
    gconstpointer data;   /* what a built-in prepared when it was bound */
    guint index;          /* of a parameter or field; CLEW_NONE for an attribute that is no field */
    guint own_field;      /* a user field with the name of that field, which comes first; or 0 */
    gboolean is_computed; /* an attribute that some formula computes */
    gboolean from_end;    /* a relation narrowed by `last` */
    gboolean is_constant; /* the same at every anchor */
    gboolean reads_labels; /* here or below */
} ClewExpr;

typedef enum {
    CLEW_PATTERN_EVENT,
    CLEW_PATTERN_NAMED,
    CLEW_PATTERN_LABEL,
    CLEW_PATTERN_SEQUENCE,
    CLEW_PATTERN_FOLLOW, /* @, as a part of a sequence */
    CLEW_PATTERN_CHOICE,
    CLEW_PATTERN_SHUFFLE,
    CLEW_PATTERN_REPEAT,
    CLEW_PATTERN_RETURN, /* <: :> */
    CLEW_PATTERN_BRACKET,
    CLEW_PATTERN_FIND,
    CLEW_PATTERN_REMAINDER,
    CLEW_PATTERN_END,
} ClewPatternKind;

typedef enum {
    CLEW_REPEAT_STAR,
    CLEW_REPEAT_LAZY,
    CLEW_REPEAT_PLUS,
    CLEW_REPEAT_OPTIONAL,
    CLEW_REPEAT_COUNTED,
} ClewRepeat;

typedef enum { CLEW_BRACKET_PLAIN, CLEW_BRACKET_PRECEDES, CLEW_BRACKET_PARALLELS } ClewBracket;

/* What a pattern holds, at any depth and through the names in it. */
enum {
    CLEW_HOLDS_FOLLOW = 1 << 0,
    CLEW_HOLDS_RETURN = 1 << 1,
    CLEW_HOLDS_FILTER = 1 << 2,
};

typedef struct ClewPattern {
    ClewPatternKind kind;
    ClewSpan span;
    struct ClewPattern **parts;
    guint n_parts;
    ClewQuark label;
    ClewEventClass event;
    ClewExpr *expr; /* the guard of an event, or the count of a repetition */
    ClewRepeat repeat;
    ClewBracket bracket;
    const ClewStatement *definition;
    gboolean in_parentheses;
    guint holds;
    guint size; /* this and `depth` count the named patterns in it as written out */
    guint depth;
} ClewPattern;

typedef enum {
    CLEW_STATEMENT_SET,
    CLEW_STATEMENT_TAG,
    CLEW_STATEMENT_CHAIN,
    CLEW_STATEMENT_PCHAIN,
    CLEW_STATEMENT_PTCHAIN,
    CLEW_STATEMENT_DEF,
    CLEW_STATEMENT_MATCH,
    CLEW_STATEMENT_MATCHCHAIN,
    CLEW_STATEMENT_RESTORE,
    CLEW_STATEMENT_CURSOR,
    CLEW_STATEMENT_BREAK,
    CLEW_STATEMENT_COMPUTE,
    CLEW_STATEMENT_DROP,
    CLEW_STATEMENT_PRINT,
    CLEW_STATEMENT_ASSERT,
    CLEW_STATEMENT_SHOW,
    CLEW_STATEMENT_PARTITION,
    CLEW_STATEMENT_VIEW,
    CLEW_STATEMENT_DESTINATIONS,
    CLEW_STATEMENT_SOURCES,
    CLEW_STATEMENT_OWNERS,
    CLEW_STATEMENT_EVENTTYPES,
    CLEW_STATEMENT_INCLUDE,
    CLEW_STATEMENT_HELP,
    CLEW_N_STATEMENT_KINDS,
} ClewStatementKind;

struct ClewStatement {
    ClewStatementKind kind;
    ClewSpan span;
    ClewWord name;        /* that it defines or is about */
    ClewPattern *pattern; /* of a definition or match */
    ClewPattern *filter;  /* its parts are the event patterns after wrt */
    ClewExpr *expr;       /* the formula, set, process or node */
    ClewExpr *scope;      /* X of `with X` */
    ClewExpr *until;      /* where the range of a cursor ends; `expr` is where it begins */
    ClewExpr *ranks;      /* of that range, or NULL for all */
    ClewWord each;        /* Y of `foreach Y` and `show a(Y)` */
    ClewWord wrt;         /* Z of `show` */
    ClewWord style;
    ClewWord file;
    ClewWord *words; /* the parameters of a def, or the names after a summary's wrt */
    guint n_words;
    gboolean on_all;     /* else onsome */
    gboolean left;       /* else the right cursor */
    gboolean before;     /* else after */
    gboolean in_seconds; /* else in logical time */

    ClewValue value;     /* of a set or tag; a p-chain's processes */
    GArray *labels;      /* quarks: the labels in its pattern */
    GArray *labels_read; /* those that its guards and counts use */
    GArray *attributes;  /* the computed attributes that its formulas read */

    ClewArena arena;
    GArray *kept;
};

ClewStatement *clew_statement_new(const ClewSource *source);
ClewStatement *clew_statement_ref(const ClewStatement *statement);
void clew_statement_unref(ClewStatement *statement);

/* Holds a reference for as long as the statement lives. */
void clew_statement_keep(ClewStatement *statement, gpointer object, GDestroyNotify release);

/* Whether it holds that reference, itself or through a definition. */
gboolean clew_statement_keeps(const ClewStatement *statement, gconstpointer object);

/* Keeps a definition alive, and takes on its labels and attributes. */
void clew_statement_use(ClewStatement *statement, const ClewStatement *definition);

/* "match", "p-chain" and so on. */
const char *clew_statement_kind_name(ClewStatementKind kind);

static inline gboolean clew_statement_defines_pattern(const ClewStatement *statement) {
    return statement->kind >= CLEW_STATEMENT_CHAIN && statement->kind <= CLEW_STATEMENT_PTCHAIN;
}

static inline const char *clew_word_text(ClewWord word) {
    return clew_quark_text(word.text);
}

/* `definitions` maps the quark of each name to its statement. */
static inline const ClewStatement *clew_find_definition(GHashTable *definitions, ClewQuark name) {
    return g_hash_table_lookup(definitions, GUINT_TO_POINTER(name));
}

/* As clew_event_class_parse(), but a suffix that is a tag's name stands for its value. */
gboolean clew_resolve_event_class(GHashTable *definitions, const char *name,
                                  ClewEventClass *event_class);

void clew_quarks_add(GArray *quarks, ClewQuark quark);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStatement, clew_statement_unref)
