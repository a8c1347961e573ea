/* A Python rank dies at its uncaught exception, though its interpreter goes on to MPI_Finalize. */
#include "check/hangs/hangs.h"

#include "check/hangs/thresholds.h"
#include "history/locations.h"

static gboolean holds_for_certain(const ClewBlockage *blockage, ClewEvent victim) {
    const ClewHistory *history = blockage->context->history;
    const ClewEvent *rows =
        clew_history_pending_of(history, clew_history_pid(history, victim), &(guint){0});
    return clew_block_is_certain(blockage, clew_blockage_node_of(blockage, rows));
}

void clew_note_lingering(const ClewBlockage *blockage, ClewDraft *draft, const GArray *dead) {
    const ClewHistory *history = blockage->context->history;
    gboolean is_hang = draft->victims->len > 0;
    for (guint i = 0; i < dead->len; i++)
        is_hang &= clew_history_exit_state(history, clew_ids_get(dead, i)).lingers;
    if (!is_hang)
        return;
    draft->finding->kind = CLEW_FINDING_DEADLOCK;
    draft->has_cause = TRUE;
    for (guint i = 0; i < draft->victims->len; i++)
        draft->finding->is_certain_hang |=
            holds_for_certain(blockage, clew_ids_get(draft->victims, i));
    ClewQuark call = clew_history_last_call_site(history, clew_ids_get(dead, 0)).call;
    clew_draft_say(draft, "the run hangs because Python waits in %s as it exits",
                   call ? clew_quark_text(call) : "MPI");
}
