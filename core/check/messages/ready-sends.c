/* A ready send may only start once its receive has been posted. */
#include "check/messages/pasts.h"
#include "check/messages/send-modes.h"

static void report(ClewCheckContext *context, ClewEvent send, ClewEvent receive) {
    const ClewHistory *history = context->history;
    const ClewCallSite *from =
        clew_call_site(&history->calls, clew_history_start_call(history, send));
    const ClewCallSite *posting =
        clew_call_site(&history->calls, clew_history_start_call(history, receive));
    guint32 sender = clew_history_pid(history, send);
    guint32 receiver = clew_history_pid(history, receive);
    ClewDraft *draft = clew_drafts_open(
        context->drafts, (ClewLikeness){CLEW_FINDING_UNSAFE_BUFFERING,
                                        {from->location, posting->location, CLEW_SEND_READY}});
    clew_draft_add_site(draft, sender, *from);
    clew_draft_add_event(draft, send, CLEW_CULPRIT);
    clew_draft_add_rank(draft, receiver, CLEW_WITNESS);
    clew_draft_add_site(draft, receiver, *posting);
    clew_draft_add_row(draft, receive);
    if (!clew_draft_is_new(draft))
        return;
    clew_draft_say(draft, "rank %u starts a ready send in %s, which needs its receive to be posted",
                   sender, clew_words_call_site(draft->words, *from));
    clew_draft_say(draft, "rank %u posts that in %s, and nothing makes the send wait until then",
                   receiver, clew_words_call_site(draft->words, *posting));
}

static void check_send(ClewCheckContext *context, ClewPasts *pasts, ClewEvent send) {
    const ClewHistory *history = context->history;
    ClewEvent receive = history->link[send];
    if (receive == CLEW_NONE ||
        (history->flags[send] | history->flags[receive]) & CLEW_FLAG_UNCERTAIN ||
        clew_history_may_hide_order(history, send, receive))
        return;
    clew_pasts_move_to(pasts, clew_history_pid(history, send),
                       clew_history_start_call(history, send));
    if (!clew_pasts_may_have(pasts, clew_history_pid(history, receive),
                             clew_history_start_call(history, receive)))
        report(context, send, receive);
}

void clew_check_ready_sends(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    guint32 traits = 0;
    for (guint i = 0; i < history->attribute_sets->len; i++)
        traits |= g_array_index(history->attribute_sets, ClewAttributes, i).traits;
    if (!(traits & CLEW_TRAIT_READY))
        return;
    g_autoptr(ClewPasts) pasts = clew_pasts_new(history);
    for (ClewEvent send = 0; send < history->n_events; send++)
        if (clew_history_type(history, send) == CLEW_WRITE &&
            clew_history_has_trait(history, send, CLEW_TRAIT_READY))
            check_send(context, pasts, send);
}
