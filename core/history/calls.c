#include "history/calls.h"

gboolean clew_calls_use_shmem(const ClewCalls *calls) {
    for (guint i = 0; i < calls->sites->len; i++)
        if (clew_function_of_call(g_array_index(calls->sites, ClewCallSite, i).call)->is_shmem)
            return TRUE;
    return FALSE;
}
