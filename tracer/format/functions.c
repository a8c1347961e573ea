#include "format/functions.h"

const ClewFunction clew_functions[CLEW_N_FUNCTIONS] = {
#define CLEW_FUNCTION(name, role, form, waits, ...)                                                \
    {"MPI_" #name, CLEW_CALL_##role, CLEW_FORM_##form, CLEW_WAITS_##waits, __VA_ARGS__},
#include "format/functions.def"
#define CLEW_SHMEM_FUNCTION(name, role, waits, ...)                                                \
    {"shmem_" #name,     CLEW_CALL_##role, CLEW_FORM_BLOCKING,                                     \
     CLEW_WAITS_##waits, .is_shmem = true, __VA_ARGS__},
#include "format/shmem-functions.def"
};
