#include "formats/stream-times.h"

#include "history/finish.h"

/* Where MPI gave no status, the sender knows the size. */
static void complete_size(ClewHistory *history, ClewEvent event) {
    ClewColumn *sizes = clew_history_edit_column(history, CLEW_FIELD_BYTES);
    ClewEvent other = clew_history_other_end(history, event);
    if (other != CLEW_NONE && clew_column_code(sizes, event) == CLEW_NIL_CODE)
        clew_column_set(sizes, event, clew_column_get(sizes, other));
}

void clew_bundle_settle_waits(const ClewBundleReader *bundle, ClewHistory *history) {
    clew_history_settle_waits(history, bundle->batches);
    for (ClewEvent event = 0; event < history->n_events; event++)
        complete_size(history, event);
}
