/* Indexing, and the functions that reduce a list to a value. */
#include "sheet/frame.h"

#include <stdlib.h>

enum { FIRST, LAST };
enum { MINIMUM = -1, MAXIMUM = 1 };
enum { MEAN, MEDIAN, DEVIATION };
enum { ALL, ANY };

static ClewValue element_at(ClewRowCall *call, ClewValue list, ClewValue index) {
    gint64 position;
    if (!clew_need_integer(call, index, &position) || position < 0 ||
        position >= clew_value_count(list))
        return clew_nil();
    return clew_value_items(&list)[position];
}

ClewValue clew_index_value(ClewRowCall *call, const ClewValue *args) {
    if (!clew_value_has_items(args[1]))
        return element_at(call, args[0], args[1]);
    ClewValue *items = clew_eval_alloc(call->eval, args[1].count);
    guint32 n = 0;
    for (guint32 i = 0; i < args[1].count; i++) {
        items[n] = element_at(call, args[0], args[1].items[i]);
        n += items[n].kind != CLEW_NIL;
    }
    return clew_list(items, n);
}

static ClewValue count(ClewRowCall *call G_GNUC_UNUSED, const ClewValue *args) {
    return clew_int(clew_value_count(args[0]));
}

static ClewValue end_element(ClewRowCall *call, const ClewValue *args) {
    guint32 n = clew_value_count(args[0]);
    return n ? clew_value_items(args)[call->variant == FIRST ? 0 : n - 1] : clew_nil();
}

/* Integers add up exactly, and to nil beyond 64 bits; any real makes the sum real. */
static ClewValue sum_any(ClewRowCall *call, const ClewValue *args) {
    ClewValue all = clew_value_flatten(args[0], call->eval->arena);
    const ClewValue *items = clew_value_items(&all);
    __extension__ __int128 whole = 0;
    long double fraction = 0;
    gboolean is_real = FALSE;
    for (guint32 i = 0; i < clew_value_count(all); i++) {
        if (items[i].kind == CLEW_INT) {
            whole += items[i].integer;
        } else if (clew_need_number(call, items[i])) {
            fraction += items[i].real;
            is_real = TRUE;
        }
    }
    if (is_real)
        return clew_real((double)(fraction + (long double)whole));
    return whole == (gint64)whole ? clew_int((gint64)whole) : clew_nil();
}

static ClewValue sum(ClewRowCall *call, const ClewValue *args) {
    const ClewValue *items = clew_value_items(args);
    gint64 total = 0;
    for (guint32 i = 0, n = clew_value_count(*args); i < n; i++)
        if (items[i].kind != CLEW_INT || __builtin_add_overflow(total, items[i].integer, &total))
            return sum_any(call, args);
    return clew_int(total);
}

static ClewValue extreme(ClewRowCall *call, const ClewValue *args) {
    ClewValue all = clew_value_flatten(clew_list(args, call->expr->n_args), call->eval->arena);
    const ClewValue *items = clew_value_items(&all);
    ClewValue best = clew_nil();
    for (guint32 i = 0; i < clew_value_count(all); i++) {
        if (items[i].kind == CLEW_INT && best.kind == CLEW_INT) {
            best.integer = call->variant == MAXIMUM ? MAX(best.integer, items[i].integer)
                                                    : MIN(best.integer, items[i].integer);
            continue;
        }
        gboolean strings = items[i].kind == CLEW_STRING && !clew_value_is_number(best);
        if (items[i].kind == CLEW_NIL || (!strings && !clew_need_number(call, items[i])))
            continue;
        if (!strings && best.kind == CLEW_STRING)
            clew_need_number(call, best);
        if (best.kind == CLEW_NIL || clew_value_compare(&items[i], &best) * call->variant > 0)
            best = items[i];
    }
    return best;
}

static int compare_reals(const void *a, const void *b) {
    return CLEW_COMPARE(*(const double *)a, *(const double *)b);
}

static ClewValue statistic(ClewRowCall *call, const ClewValue *args) {
    ClewValue all = clew_value_flatten(args[0], call->eval->arena);
    guint32 n = clew_value_count(all);
    if (n == 0)
        return clew_nil();
    double *reals = clew_arena_new(call->eval->arena, double, n);
    long double total = 0;
    for (guint32 i = 0; i < n; i++) {
        if (!clew_need_number(call, clew_value_items(&all)[i]))
            return clew_nil();
        reals[i] = clew_value_to_real(clew_value_items(&all)[i]);
        total += reals[i];
    }
    long double mean = total / n;
    if (call->variant == MEAN)
        return clew_real((double)mean);
    if (call->variant == MEDIAN) {
        qsort(reals, n, sizeof *reals, compare_reals);
        return clew_real(reals[(n - 1) / 2] / 2 + reals[n / 2] / 2);
    }
    long double squares = 0;
    for (guint32 i = 0; i < n; i++)
        squares += (reals[i] - mean) * (reals[i] - mean);
    return clew_real(sqrt((double)(squares / n)));
}

static ClewValue quantifier(ClewRowCall *call, const ClewValue *args) {
    ClewValue all = clew_value_flatten(args[0], call->eval->arena);
    gboolean decisive = call->variant == ANY;
    for (guint32 i = 0; i < clew_value_count(all); i++)
        if (clew_value_holds(clew_value_items(&all)[i]) == decisive)
            return clew_int(decisive);
    return clew_int(!decisive);
}

#define OF_ONE(func, which) .min_args = 1, .max_args = 1, .row = (func), .variant = (which)
#define EXTREME(which) .min_args = 1, .max_args = G_MAXUINT, .row = extreme, .variant = (which)

const ClewBuiltin clew_list_functions[] = {
    {"count", "count(x)", "How many elements x has at its top level.", "count(proc)", "8",
     OF_ONE(count, 0)},
    {"first", "first(x)", "The first element.", "first(step)", "step[0]",
     OF_ONE(end_element, FIRST)},
    {"last", "last(x)", "The last element.", "last(PROCS)", "3", OF_ONE(end_element, LAST)},
    {"sum", "sum(x)", "The sum of all elements; 0 for nil.", "sum({1..4})", "10", OF_ONE(sum, 0)},
    {"min", "min(x, ...)", "The smallest element.", "min(bytes(W))", "8", EXTREME(MINIMUM)},
    {"max", "max(x, ...)", "The largest element.", "max(bytes(W), 10)", "16", EXTREME(MAXIMUM)},
    {"mean", "mean(x)", "The mean of all elements.", "mean(PROCS)", "1.5", OF_ONE(statistic, MEAN)},
    {"median", "median(x)", "The middle element, or the mean of the middle two.",
     "median({1, 2, 9})", "2", OF_ONE(statistic, MEDIAN)},
    {"stddev", "stddev(x)", "The standard deviation of the population.", "stddev(bytes(W))", "4",
     OF_ONE(statistic, DEVIATION)},
    {"any", "any(x)", "1 if some element is not 0; 0 for nil.", "any(bytes(W) > 8)", "1",
     OF_ONE(quantifier, ANY)},
    {"all", "all(x)", "1 if no element is 0; 1 for nil.", "all(bytes(W) > 8)", "0",
     OF_ONE(quantifier, ALL)},
    {0},
};
