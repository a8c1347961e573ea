#include "formats/otf2/common.h"

const char *const clew_otf2_role_names[CLEW_OTF2_N_ROLES] = {
    "CLEW_SEND",     "CLEW_INSTANCE", "CLEW_OPERATION", "CLEW_START_CALL",
    "CLEW_END_CALL", "CLEW_PROBE",    "CLEW_CALL",      "CLEW_ENTRY",
    "CLEW_DURATION", "CLEW_STACK",    "CLEW_SITE",      "CLEW_THREAD",
    "CLEW_OUTCOME",  "CLEW_MISSES",   "CLEW_ROUTINE",   "CLEW_CALLPATH",
};

static const ClewFunctionId collectives[] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = CLEW_MPI_Barrier,
    [OTF2_COLLECTIVE_OP_BCAST] = CLEW_MPI_Bcast,
    [OTF2_COLLECTIVE_OP_GATHER] = CLEW_MPI_Gather,
    [OTF2_COLLECTIVE_OP_GATHERV] = CLEW_MPI_Gatherv,
    [OTF2_COLLECTIVE_OP_SCATTER] = CLEW_MPI_Scatter,
    [OTF2_COLLECTIVE_OP_SCATTERV] = CLEW_MPI_Scatterv,
    [OTF2_COLLECTIVE_OP_ALLGATHER] = CLEW_MPI_Allgather,
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = CLEW_MPI_Allgatherv,
    [OTF2_COLLECTIVE_OP_ALLTOALL] = CLEW_MPI_Alltoall,
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = CLEW_MPI_Alltoallv,
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = CLEW_MPI_Alltoallw,
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = CLEW_MPI_Allreduce,
    [OTF2_COLLECTIVE_OP_REDUCE] = CLEW_MPI_Reduce,
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = CLEW_MPI_Reduce_scatter,
    [OTF2_COLLECTIVE_OP_SCAN] = CLEW_MPI_Scan,
    [OTF2_COLLECTIVE_OP_EXSCAN] = CLEW_MPI_Exscan,
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = CLEW_MPI_Reduce_scatter_block,
};

const ClewFunction *clew_otf2_function_of(OTF2_CollectiveOp op) {
    return op < G_N_ELEMENTS(collectives) ? &clew_functions[collectives[op]] : NULL;
}

int clew_otf2_op_of(const ClewFunction *function) {
    for (int op = 0; op < (int)G_N_ELEMENTS(collectives); op++)
        if (function == &clew_functions[collectives[op]])
            return op;
    return -1;
}

static _Thread_local OTF2_ErrorCode first_error;

static OTF2_ErrorCode note_error(void *data G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                                 uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                                 OTF2_ErrorCode code, const char *format G_GNUC_UNUSED,
                                 va_list arguments G_GNUC_UNUSED) {
    if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS)
        first_error = code;
    return code;
}

void clew_otf2_catch_errors(void) {
    static gsize registered;
    if (g_once_init_enter(&registered)) {
        OTF2_Error_RegisterCallback(note_error, NULL);
        g_once_init_leave(&registered, 1);
    }
    first_error = OTF2_SUCCESS;
}

const char *clew_otf2_first_error(void) {
    return first_error == OTF2_SUCCESS ? NULL : OTF2_Error_GetDescription(first_error);
}
