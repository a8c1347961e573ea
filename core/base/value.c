#include "base/value.h"

#include "base/containers/hash.h"
#include "base/containers/ids.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

gboolean clew_value_to_int(ClewValue value, gint64 *integer) {
    if (value.kind == CLEW_INT) {
        *integer = value.integer;
        return TRUE;
    }
    if (value.kind != CLEW_REAL || value.real != floor(value.real) || value.real < -0x1p63 ||
        value.real >= 0x1p63)
        return FALSE;
    *integer = (gint64)value.real;
    return TRUE;
}

static gboolean has_zero(ClewValue value, gboolean *has_element) {
    if (!clew_value_has_items(value)) {
        *has_element |= value.kind != CLEW_NIL;
        return clew_value_is_number(value) && clew_value_to_real(value) == 0;
    }
    for (guint32 i = 0; i < value.count; i++)
        if (has_zero(value.items[i], has_element))
            return TRUE;
    return FALSE;
}

gboolean clew_value_holds(ClewValue value) {
    gboolean has_element = FALSE;
    return !has_zero(value, &has_element) && has_element;
}

static int compare_numbers(ClewValue a, ClewValue b) {
    gint64 x;
    gint64 y;
    if (clew_value_to_int(a, &x) && clew_value_to_int(b, &y))
        return CLEW_COMPARE(x, y);
    return CLEW_COMPARE(clew_value_to_real(a), clew_value_to_real(b));
}

static int compare_items(const ClewValue *a, const ClewValue *b) {
    for (guint32 i = 0; i < MIN(a->count, b->count); i++) {
        int order = clew_value_compare(&a->items[i], &b->items[i]);
        if (order)
            return order;
    }
    return CLEW_COMPARE(a->count, b->count);
}

int clew_value_compare(const ClewValue *a, const ClewValue *b) {
    if (clew_value_is_number(*a) && clew_value_is_number(*b))
        return compare_numbers(*a, *b);
    if (a->kind != b->kind)
        return CLEW_COMPARE(a->kind, b->kind);
    if (a->kind == CLEW_STRING)
        return a->string == b->string
                   ? 0
                   : strcmp(clew_quark_text(a->string), clew_quark_text(b->string));
    if (a->kind == CLEW_NODE && a->tree != b->tree)
        return CLEW_COMPARE((guintptr)a->tree, (guintptr)b->tree);
    if (clew_value_is_node(*a))
        return CLEW_COMPARE(a->id, b->id);
    return a->kind == CLEW_NIL ? 0 : compare_items(a, b);
}

guint clew_value_hash(gconstpointer value) {
    const ClewValue *v = value;
    gint64 whole;
    if (clew_value_to_int(*v, &whole))
        return (guint)clew_hash_mix(0, (guint64)whole);
    if (v->kind == CLEW_REAL)
        return (guint)clew_hash_mix(1, (guint64)v->integer);
    if (!clew_value_has_items(*v))
        return v->kind == CLEW_STRING ? v->string : v->id;
    guint64 hash = v->kind;
    for (guint32 i = 0; i < v->count; i++)
        hash = clew_hash_mix(hash, clew_value_hash(&v->items[i]));
    return (guint)hash;
}

gboolean clew_value_equal(gconstpointer a, gconstpointer b) {
    return clew_value_compare(a, b) == 0;
}

ClewValue clew_value_copy(ClewValue value, ClewArena *arena) {
    if (!clew_value_has_items(value))
        return value;
    ClewValue *items = clew_arena_new(arena, ClewValue, value.count);
    for (guint32 i = 0; i < value.count; i++)
        items[i] = clew_value_copy(value.items[i], arena);
    value.items = items;
    return value;
}

static gsize count_singles(ClewValue value, gboolean *nested) {
    gsize count = 0;
    for (guint32 i = 0; i < value.count; i++) {
        gboolean deeper = clew_value_has_items(value.items[i]);
        *nested |= deeper;
        count += deeper ? count_singles(value.items[i], nested) : 1;
    }
    return count;
}

static ClewValue *store_singles(ClewValue value, ClewValue *out) {
    if (!clew_value_has_items(value)) {
        *out = value;
        return out + 1;
    }
    for (guint32 i = 0; i < value.count; i++)
        out = store_singles(value.items[i], out);
    return out;
}

ClewValue clew_value_flatten(ClewValue value, ClewArena *arena) {
    if (!clew_value_has_items(value))
        return value;
    gboolean nested = FALSE;
    gsize count = count_singles(value, &nested);
    if (!nested)
        return clew_list(value.items, value.count);
    ClewValue *items = clew_arena_new(arena, ClewValue, count);
    store_singles(value, items);
    return clew_list(items, (guint32)count);
}

static int compare_untyped(const void *a, const void *b) {
    return clew_value_compare(a, b);
}

ClewValue clew_value_to_set(ClewValue value, ClewArena *arena) {
    if (value.kind == CLEW_SET)
        return value;
    ClewValue flat = clew_value_flatten(value, arena);
    guint32 count = clew_value_count(flat);
    ClewValue *items = clew_arena_copy(arena, clew_value_items(&flat), count * sizeof(ClewValue));
    qsort(items, count, sizeof(ClewValue), compare_untyped);
    guint32 distinct = 0;
    for (guint32 i = 0; i < count; i++) {
        gint64 whole;
        if (distinct == 0 || !clew_value_equal(&items[distinct - 1], &items[i]))
            items[distinct++] = clew_value_to_int(items[i], &whole) ? clew_int(whole) : items[i];
    }
    return (ClewValue){.kind = CLEW_SET, .count = distinct, .items = items};
}

gboolean clew_set_contains(ClewValue set, ClewValue element) {
    return bsearch(&element, set.items, set.count, sizeof(ClewValue), compare_untyped) != NULL;
}

ClewValue clew_value_parse_number(const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    const char *end = digits;
    guint64 magnitude = 0;
    for (; g_ascii_isdigit(*end); end++)
        magnitude = magnitude * 10 + (guint64)(*end - '0');
    if (end > digits && !*end && end - digits < 19)
        return clew_int(*text == '-' ? -(gint64)magnitude : (gint64)magnitude);
    if (end > digits && !*end) {
        errno = 0;
        gint64 integer = g_ascii_strtoll(text, NULL, 10);
        if (errno == 0)
            return clew_int(integer);
    }
    /* strtod would also take "inf", "nan" and hexadecimal, which are words here. */
    if (!*digits || end[strspn(end, "0123456789.eE+-")] != '\0')
        return clew_nil();
    char *real_end;
    double real = g_ascii_strtod(text, &real_end);
    return *real_end ? clew_nil() : clew_real(real);
}

void clew_scalar_append(GString *out, ClewValue value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (value.kind == CLEW_INT)
        g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value.integer);
    else if (value.kind == CLEW_REAL)
        g_ascii_formatd(digits, sizeof digits, "%.15g", value.real);
    if (clew_value_is_number(value))
        g_string_append(out, digits);
    else
        g_string_append(out, value.kind == CLEW_NIL ? "nil" : clew_quark_text(value.string));
}

const char *clew_value_describe_kind(ClewValue value) {
    static const char *const kinds[] = {
        [CLEW_NIL] = "nil",         [CLEW_INT] = "a number", [CLEW_REAL] = "a number",
        [CLEW_STRING] = "a string", [CLEW_NODE] = "a node",  [CLEW_LOOSE_LEAF] = "a node",
        [CLEW_SET] = "a set",       [CLEW_LIST] = "a list",
    };
    return kinds[value.kind];
}
