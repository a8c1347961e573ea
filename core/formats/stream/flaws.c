#include "formats/stream/flaws.h"

#include "base/text.h"
#include "format/stream-format.h"

static char *describe_rank(const ClewArgumentFlaw *flaw) {
    static const char *const parts[] = {"destination", "source", "root"};
    const char *part = parts[flaw->part];
    if (flaw->value == CLEW_STREAM_ANY || flaw->value == CLEW_STREAM_NO_PROCESS)
        return g_strdup_printf("a negative %s, which equals %s", part,
                               flaw->value == CLEW_STREAM_ANY ? "MPI_ANY_SOURCE" : "MPI_PROC_NULL");
    if (flaw->value < 0)
        return g_strdup_printf("a negative %s", part);
    return g_strdup_printf("the %s %" G_GINT64_FORMAT ", in a communicator of %u rank%s", part,
                           flaw->value, flaw->n_ranks, clew_plural(flaw->n_ranks));
}

char *clew_argument_flaw_text(const ClewArgumentFlaw *flaw) {
    switch (flaw->kind) {
    case CLEW_BAD_COMM:
        return g_strdup("a null or invalid communicator");
    case CLEW_BAD_RANK:
        return describe_rank(flaw);
    case CLEW_BAD_DATATYPE:
        return g_strdup("a null or invalid datatype");
    default:
        return g_strdup_printf("the %s %" G_GINT64_FORMAT,
                               flaw->kind == CLEW_BAD_TAG ? "tag" : "count", flaw->value);
    }
}
