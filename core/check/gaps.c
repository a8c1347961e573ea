/* Says what the trace lacks, since the other checks keep quiet wherever that could mislead them. */
#include "check/context.h"

/* These keep the notes apart from each other, and from that on an unfinished run, which has 0. */
enum { MARK_OF_GAPS = 1, MARK_OF_LOOSE_EVENTS };

static void report_gaps(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    ClewDraft *draft =
        clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_INCOMPLETE, {MARK_OF_GAPS}});
    clew_draft_say(draft, "the trace has gaps, so a fault may have gone unseen");
    for (guint i = 0; i < history->gaps->len; i++) {
        const ClewDiagnostic *gap = history->gaps->pdata[i];
        clew_draft_say(draft, "%s: %" G_GUINT64_FORMAT, gap->message, gap->count);
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_state(history, pid) == CLEW_RANK_UNKNOWN)
            clew_draft_add_rank(draft, pid, CLEW_WITNESS);
}

static void report_loose_event(ClewCheckContext *context, ClewEvent event, gboolean is_uncertain) {
    ClewDraft *draft = clew_drafts_open(
        context->drafts,
        (ClewLikeness){CLEW_FINDING_INCOMPLETE, {MARK_OF_LOOSE_EVENTS, (guint32)is_uncertain}});
    clew_draft_add_event(draft, event, CLEW_CULPRIT);
    if (clew_draft_is_new(draft))
        clew_draft_say(draft,
                       is_uncertain ? "the trace cannot tell the partner of rank %u's %s, so that "
                                      "message is not checked"
                                    : "the trace has no send for what rank %u got in %s",
                       clew_history_pid(context->history, event),
                       clew_words_call(&context->words, event));
}

void clew_check_gaps(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    if (history->gaps->len > 0) {
        report_gaps(context);
        return;
    }
    for (ClewEvent event = 0; event < history->n_events; event++) {
        gboolean is_uncertain = (history->flags[event] & CLEW_FLAG_UNCERTAIN) != 0;
        if (G_UNLIKELY(is_uncertain) && clew_history_is_severed(history, event))
            continue;
        if (is_uncertain ||
            (history->link[event] == CLEW_NONE && clew_history_type(history, event) == CLEW_READ))
            report_loose_event(context, event, is_uncertain);
    }
}
