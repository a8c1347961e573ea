/* The values of the language. One is copied freely; the items of a list or set live in an arena. */
#pragma once

#include "base/containers/arena.h"
#include "base/quark.h"

#include <math.h>

typedef struct ClewTree ClewTree;

typedef enum {
    CLEW_NIL,
    CLEW_INT,
    CLEW_REAL,
    CLEW_STRING,
    CLEW_NODE,
    CLEW_LOOSE_LEAF, /* an event or pending call outside any tree; `string` is its name */
    CLEW_SET,        /* distinct single values, ascending */
    CLEW_LIST,       /* two or more values, none of them nil */
} ClewKind;

typedef struct ClewValue {
    ClewKind kind;
    union {
        guint32 count; /* of a set or list */
        guint32 id;    /* of a node, or the history row of a loose leaf */
    };
    union {
        gint64 integer;
        double real;
        ClewQuark string;
        const ClewTree *tree;
        const struct ClewValue *items;
    };
} ClewValue;

static inline ClewValue clew_nil(void) {
    return (ClewValue){.kind = CLEW_NIL};
}

static inline ClewValue clew_int(gint64 integer) {
    return (ClewValue){.kind = CLEW_INT, .integer = integer};
}

/* Infinities and NaN are undefined arithmetic, which gives nil. Adding 0.0 turns -0 into 0. */
static inline ClewValue clew_real(double real) {
    return isfinite(real) ? (ClewValue){.kind = CLEW_REAL, .real = real + 0.0} : clew_nil();
}

static inline ClewValue clew_string(ClewQuark string) {
    return string ? (ClewValue){.kind = CLEW_STRING, .string = string} : clew_nil();
}

static inline ClewValue clew_node(const ClewTree *tree, guint32 id) {
    return (ClewValue){.kind = CLEW_NODE, .id = id, .tree = tree};
}

/* A list of one is that value, and the empty list is nil. */
static inline ClewValue clew_list(const ClewValue *items, guint32 count) {
    if (count < 2)
        return count ? items[0] : clew_nil();
    return (ClewValue){.kind = CLEW_LIST, .count = count, .items = items};
}

static inline gboolean clew_value_is_number(ClewValue value) {
    return value.kind == CLEW_INT || value.kind == CLEW_REAL;
}

static inline gboolean clew_value_is_node(ClewValue value) {
    return value.kind == CLEW_NODE || value.kind == CLEW_LOOSE_LEAF;
}

static inline gboolean clew_value_has_items(ClewValue value) {
    return value.kind >= CLEW_SET;
}

static inline double clew_value_to_real(ClewValue number) {
    return number.kind == CLEW_INT ? (double)number.integer : number.real;
}

/* The top-level elements of any value: none for nil, itself for a single value. */
static inline guint32 clew_value_count(ClewValue value) {
    return clew_value_has_items(value) ? value.count : value.kind != CLEW_NIL;
}

static inline const ClewValue *clew_value_items(const ClewValue *value) {
    return clew_value_has_items(*value) ? value->items : value;
}

/* Succeeds for integers and whole reals. */
gboolean clew_value_to_int(ClewValue value, gint64 *integer);

/* Whether it has an element and none is 0. */
gboolean clew_value_holds(ClewValue value);

/* A total order in which 1 equals 1.0. */
int clew_value_compare(const ClewValue *a, const ClewValue *b);
guint clew_value_hash(gconstpointer value);
gboolean clew_value_equal(gconstpointer a, gconstpointer b);

/* A copy that depends on no other arena. */
ClewValue clew_value_copy(ClewValue value, ClewArena *arena);

/* The single values in it at any depth, as one list. */
ClewValue clew_value_flatten(ClewValue value, ClewArena *arena);
ClewValue clew_value_to_set(ClewValue value, ClewArena *arena);
gboolean clew_set_contains(ClewValue set, ClewValue element);

/* A number if all of `text` is one in the C locale, else nil. */
ClewValue clew_value_parse_number(const char *text);

/* Prints nil, a number or a string. tree/node.h prints every kind. */
void clew_scalar_append(GString *out, ClewValue value);

/* "a string", "a set" and so on, for messages. */
const char *clew_value_describe_kind(ClewValue value);
