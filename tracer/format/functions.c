#include "format/functions.h"

const ClewFunction clew_functions[CLEW_N_FUNCTIONS] = {
#define CLEW_FUNCTION(name, role, form, waits, ...)                                                \
    {"MPI_" #name, CLEW_CALL_##role, CLEW_FORM_##form, CLEW_WAITS_##waits, __VA_ARGS__},
#include "format/functions.def"
};
