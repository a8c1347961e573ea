/* The message that a blocked receive was probably meant to get. */
#include "check/hangs/hangs.h"

/* How an unread message differs from what a receive wants. */
enum { OTHER_TAG = 1, OTHER_COMM = 2, OTHER_SOURCE = 4, OTHER_DESTINATION = 8 };

static gboolean differs(const ClewHistory *history, ClewField field, ClewEvent row, gint64 code) {
    gint64 own = clew_history_code(history, field, row);
    return own != CLEW_NIL_CODE && own != code;
}

static guint compare_envelopes(const ClewHistory *history, ClewEvent send, ClewEvent receive) {
    return (differs(history, CLEW_FIELD_TAG, receive,
                    clew_history_code(history, CLEW_FIELD_TAG, send))
                ? OTHER_TAG
                : 0) |
           (differs(history, CLEW_FIELD_COMM, receive,
                    clew_history_code(history, CLEW_FIELD_COMM, send))
                ? OTHER_COMM
                : 0) |
           (differs(history, CLEW_FIELD_PEER, receive, clew_history_pid(history, send))
                ? OTHER_SOURCE
                : 0) |
           (differs(history, CLEW_FIELD_PEER, send, clew_history_pid(history, receive))
                ? OTHER_DESTINATION
                : 0);
}

/* The unread message that is wrong in one way only, the likelier slips first. */
static ClewEvent find_near_miss(const ClewCheckContext *context, ClewEvent receive,
                                guint *difference) {
    ClewEvent best = CLEW_NONE;
    *difference = G_MAXUINT;
    for (guint i = 0; i < context->loose_ends->unread->len; i++) {
        ClewEvent send = clew_ids_get(context->loose_ends->unread, i);
        guint ways = compare_envelopes(context->history, send, receive);
        if (clew_count_bits(ways) == 1 && ways < *difference &&
            !(context->history->flags[send] & CLEW_FLAG_UNCERTAIN) &&
            !clew_loose_end_is_taken(context->loose_ends, send)) {
            best = send;
            *difference = ways;
        }
    }
    return best;
}

static const char *comm_of(ClewWords *words, ClewEvent row) {
    const char *on = clew_words_on(words, row);
    return *on ? on : " on world";
}

gboolean clew_say_near_miss(const ClewCheckContext *context, ClewDraft *draft, ClewEvent receive) {
    const ClewHistory *history = context->history;
    ClewWords *words = draft->words;
    guint way;
    ClewEvent send = clew_is_receive(history, receive) &&
                             !clew_history_has_trait(history, receive, CLEW_TRAIT_UNTRACED)
                         ? find_near_miss(context, receive, &way)
                         : CLEW_NONE;
    if (send == CLEW_NONE)
        return FALSE;
    guint32 sender = clew_history_pid(history, send);
    guint32 receiver = clew_history_pid(history, receive);
    const char *tag = clew_words_tag(words, send);
    const char *slip;
    if (way == OTHER_TAG)
        slip = clew_words_format(words, "sent %s; rank %u waits for %s", tag ? tag : "no tag",
                                 receiver, clew_words_tag(words, receive));
    else if (way == OTHER_COMM)
        slip = clew_words_format(words, "sent%s; rank %u waits%s", comm_of(words, send), receiver,
                                 comm_of(words, receive));
    else if (way == OTHER_SOURCE)
        slip = clew_words_format(words, "sent to rank %u, which waits for rank %" G_GINT64_FORMAT,
                                 receiver, clew_history_code(history, CLEW_FIELD_PEER, receive));
    else
        slip = clew_words_format(words, "sent to rank %" G_GINT64_FORMAT ", not to rank %u",
                                 clew_history_code(history, CLEW_FIELD_PEER, send), receiver);
    clew_draft_say(draft, "a near miss: rank %u %s", sender, slip);
    clew_draft_say(draft, "that message, from %s, is unread", clew_words_call(words, send));
    clew_draft_add_event(draft, send, CLEW_WITNESS);
    return TRUE;
}
