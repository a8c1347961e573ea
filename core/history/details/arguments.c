#include "history/details/arguments.h"

static void clear_call(gpointer call) {
    g_clear_pointer(&((ClewCallArguments *)call)->neighbours, g_array_unref);
}

ClewArguments *clew_arguments_new(void) {
    ClewArguments *arguments = g_new(ClewArguments, 1);
    *arguments = (ClewArguments){g_array_new(FALSE, FALSE, sizeof(ClewCallArguments)),
                                 g_array_new(FALSE, FALSE, sizeof(ClewRequestUse)),
                                 g_array_new(FALSE, FALSE, sizeof(ClewOffer))};
    g_array_set_clear_func(arguments->calls, clear_call);
    return arguments;
}

void clew_arguments_free(ClewArguments *arguments) {
    g_array_unref(arguments->calls);
    g_array_unref(arguments->uses);
    g_array_unref(arguments->offers);
    g_free(arguments);
}

void clew_arguments_add(ClewArguments *arguments) {
    ClewCallArguments call = {clew_no_envelope, clew_no_envelope, clew_no_envelope,
                              .instance = CLEW_NONE, .n_left_before = CLEW_NONE};
    g_array_append_val(arguments->calls, call);
}
