/* Functions of numbers, element by element. */
#include "sheet/frame.h"

enum { MAGNITUDE, FLOOR, CEIL, SQRT, LOG2 };

static ClewValue whole_if_possible(double real) {
    gint64 whole;
    return clew_value_to_int(clew_real(real), &whole) ? clew_int(whole) : clew_real(real);
}

static ClewValue unary_of_one(ClewRowCall *call, const ClewValue *number) {
    if (!clew_need_number(call, *number))
        return clew_nil();
    double real = clew_value_to_real(*number);
    gboolean exact = number->kind == CLEW_INT;
    switch (call->variant) {
    case MAGNITUDE:
        if (!exact)
            return clew_real(fabs(real));
        return number->integer == G_MININT64 ? clew_nil() : clew_int(ABS(number->integer));
    case FLOOR:
        return exact ? *number : whole_if_possible(floor(real));
    case CEIL:
        return exact ? *number : whole_if_possible(ceil(real));
    case SQRT:
        return clew_real(sqrt(real));
    default:
        return clew_real(log2(real));
    }
}

static ClewValue unary(ClewRowCall *call, const ClewValue *args) {
    return clew_each_element(call, unary_of_one, args[0]);
}

static gboolean exact_power(gint64 base, gint64 exponent, gint64 *power) {
    for (*power = 1; exponent > 0; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(*power, base, power))
            return FALSE;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return FALSE;
    }
    return TRUE;
}

static ClewValue power_of_two_numbers(ClewRowCall *call, const ClewValue *args) {
    if (!clew_need_number(call, args[0]) || !clew_need_number(call, args[1]))
        return clew_nil();
    gint64 power;
    if (args[0].kind == CLEW_INT && args[1].kind == CLEW_INT && args[1].integer >= 0 &&
        exact_power(args[0].integer, args[1].integer, &power))
        return clew_int(power);
    return clew_real(pow(clew_value_to_real(args[0]), clew_value_to_real(args[1])));
}

static ClewValue power(ClewRowCall *call, const ClewValue *args) {
    return clew_each_pair(call, power_of_two_numbers, args[0], args[1]);
}

static ClewValue xor_of_two_numbers(ClewRowCall *call, const ClewValue *args) {
    gint64 a;
    gint64 b;
    if (!clew_need_integer(call, args[0], &a) || !clew_need_integer(call, args[1], &b))
        return clew_nil();
    return clew_int(a ^ b);
}

static ClewValue exclusive_or(ClewRowCall *call, const ClewValue *args) {
    return clew_each_pair(call, xor_of_two_numbers, args[0], args[1]);
}

static ClewValue n_procs(ClewRowCall *call, const ClewValue *args G_GNUC_UNUSED) {
    return clew_int(call->eval->context.history->n_procs);
}

#define UNARY(which) .min_args = 1, .max_args = 1, .row = unary, .variant = (which)

const ClewBuiltin clew_number_functions[] = {
    {"NPROCS", "NPROCS", "How many ranks the run has.", "NPROCS", "4", .row = n_procs},
    {"abs", "abs(x)", "The size without the sign.", "abs(2 - PROCS[3])", "1", UNARY(MAGNITUDE)},
    {"floor", "floor(x)", "Rounds down.", "floor(-1.5)", "-2", UNARY(FLOOR)},
    {"ceil", "ceil(x)", "Rounds up.", "ceil(7 / 2)", "4", UNARY(CEIL)},
    {"sqrt", "sqrt(x)", "The square root.", "sqrt(NPROCS)", "2", UNARY(SQRT)},
    {"log2", "log2(x)", "The logarithm to base 2.", "log2(NPROCS)", "2", UNARY(LOG2)},
    {"pow", "pow(x, y)", "x to the power of y.", "pow(2, PROCS)", "[1, 2, 4, 8]", .min_args = 2,
     .max_args = 2, .row = power},
    {"xor", "xor(x, y)", "The bitwise exclusive or of whole numbers.", "xor(PROCS, 1)",
     "[1, 0, 3, 2]", .min_args = 2, .max_args = 2, .row = exclusive_or},
    {0},
};
