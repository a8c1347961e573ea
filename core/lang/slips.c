#include "lang/slips.h"

#include "base/suggestion.h"

#include <string.h>

static const struct {
    ClewSlipPlace place;
    const char *meant;
    const char *words; /* in lower case and without MPI_, each between blanks */
} slips[] = {
    {CLEW_SLIP_IN_PATTERN, "W", " send isend ssend issend bsend rsend write "},
    {CLEW_SLIP_IN_PATTERN, "R", " recv irecv receive read "},
    {CLEW_SLIP_IN_PATTERN, "W R", " sendrecv "},
    {CLEW_SLIP_IN_PATTERN, "M + R_bcast", " bcast broadcast "},
    {CLEW_SLIP_IN_PATTERN, "C_barrier", " barrier "},
    {CLEW_SLIP_IN_PATTERN, "C_allreduce", " allreduce "},
    {CLEW_SLIP_IN_PATTERN, "C_reduce", " reduce "},
    {CLEW_SLIP_IN_FORMULA, "pid", " rank myrank me "},
    {CLEW_SLIP_IN_FORMULA, "peer", " source src dest dst destination "},
    {CLEW_SLIP_IN_FORMULA, "NPROCS", " np nranks "},
    {CLEW_SLIP_IN_FORMULA, "&&", " and "},
    {CLEW_SLIP_IN_FORMULA, "||", " or "},
    {CLEW_SLIP_IN_FORMULA, "!", " not "},
    {CLEW_SLIP_IN_FORMULA, "%", " mod "},
};

char *clew_slip_hint(const char *word, ClewSlipPlace place) {
    g_autofree char *lower = g_ascii_strdown(word, -1);
    g_autofree char *wanted =
        g_strconcat(" ", lower + (g_str_has_prefix(lower, "mpi_") ? strlen("mpi_") : 0), " ", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(slips); i++)
        if (slips[i].place == place && strstr(slips[i].words, wanted))
            return clew_suggestion_format(&(ClewSuggestion){.best = slips[i].meant});
    return NULL;
}
