#include "formats/collective-ops.h"

#include <otf2/OTF2_Events.h>

static const char *const names[] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = "barrier",
    [OTF2_COLLECTIVE_OP_BCAST] = "bcast",
    [OTF2_COLLECTIVE_OP_GATHER] = "gather",
    [OTF2_COLLECTIVE_OP_GATHERV] = "gatherv",
    [OTF2_COLLECTIVE_OP_SCATTER] = "scatter",
    [OTF2_COLLECTIVE_OP_SCATTERV] = "scatterv",
    [OTF2_COLLECTIVE_OP_ALLGATHER] = "allgather",
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = "allgatherv",
    [OTF2_COLLECTIVE_OP_ALLTOALL] = "alltoall",
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = "alltoallv",
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = "alltoallw",
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = "allreduce",
    [OTF2_COLLECTIVE_OP_REDUCE] = "reduce",
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = "reduce_scatter",
    [OTF2_COLLECTIVE_OP_SCAN] = "scan",
    [OTF2_COLLECTIVE_OP_EXSCAN] = "exscan",
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = "reduce_scatter_block",
};

const char *clew_collective_op_name(guint number) {
    return number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

int clew_collective_op_find(const char *name) {
    for (int i = 0; name && i < (int)G_N_ELEMENTS(names); i++)
        if ((*name | 0x20) == *names[i] && g_ascii_strcasecmp(name, names[i]) == 0)
            return i;
    return -1;
}

gboolean clew_collective_op_spreads(guint number) {
    return number == OTF2_COLLECTIVE_OP_BCAST || number == OTF2_COLLECTIVE_OP_SCATTER ||
           number == OTF2_COLLECTIVE_OP_SCATTERV;
}

gboolean clew_collective_op_is_multicast(const char *name) {
    return clew_collective_op_spreads((guint)clew_collective_op_find(name));
}

gboolean clew_collective_op_has_root(guint number) {
    return number == OTF2_COLLECTIVE_OP_REDUCE || number == OTF2_COLLECTIVE_OP_GATHER ||
           number == OTF2_COLLECTIVE_OP_GATHERV || clew_collective_op_spreads(number);
}
