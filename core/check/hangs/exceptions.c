/* A Python rank dies at its uncaught exception, though its interpreter goes on to MPI_Finalize. */
#include "check/hangs/hangs.h"

#include "check/hangs/thresholds.h"
#include "history/locations.h"

static void say_callers(ClewDraft *draft, ClewStack stack) {
    enum { MOST_CALLERS = 4 };
    const ClewStacks *stacks = draft->words->history->stacks;
    g_autoptr(GString) callers = g_string_new(NULL);
    stack = clew_stack_caller(stacks, clew_stack_site(stacks, stack));
    for (guint n = 0; stack && n < MOST_CALLERS; stack = clew_stack_caller(stacks, stack)) {
        const ClewStackFrame *frame = clew_stack_top(stacks, stack);
        if (frame->owner == CLEW_CODE_PROGRAM && frame->place)
            g_string_append_printf(callers, "%sfrom %s", n++ ? ", " : "",
                                   clew_quark_text(frame->place));
    }
    if (callers->len > 0)
        clew_draft_say(draft, "that line was reached %s", callers->str);
}

void clew_say_exception(ClewDraft *draft, guint32 pid) {
    const ClewHistory *history = draft->words->history;
    guint n;
    const ClewThreadStack *threads = clew_history_threads_of(history, pid, &n);
    clew_draft_say(draft, "rank %u %s, and nothing caught it", pid,
                   clew_quark_text(history->processes[pid].ending));
    if (n > 0 && threads[0].has_faulted)
        say_callers(draft, threads[0].stack);
}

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
    for (guint i = 0; i < draft->victims->len; i++)
        draft->finding->is_certain_hang |=
            holds_for_certain(blockage, clew_ids_get(draft->victims, i));
    ClewQuark call = clew_history_last_call_site(history, clew_ids_get(dead, 0)).call;
    clew_draft_say(draft, "the run hangs because Python waits in %s as it exits",
                   call ? clew_quark_text(call) : "MPI");
}
