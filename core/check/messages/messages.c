/* Faults of single messages: types, sizes, and what nobody received. */
#include "check/context.h"

typedef struct {
    ClewCheckContext *context;
    guint32 signatures[2]; /* the latest pair that was compared */
    ClewSignatureClash clash;
} Comparer;

/* The probe is what chose the message. */
static void say_probe(ClewDraft *draft, ClewEvent receive) {
    const ClewHistory *history = draft->words->history;
    ClewCall probe = clew_history_call(history, CLEW_DETAIL_PROBE, receive);
    if (probe == CLEW_NONE)
        return;
    const ClewCallSite *from = clew_call_site(&history->calls, probe);
    gboolean any_source = clew_history_has_trait(history, receive, CLEW_TRAIT_ANY_SOURCE);
    gboolean any_tag = clew_history_has_trait(history, receive, CLEW_TRAIT_ANY_TAG);
    clew_draft_add_site(draft, clew_history_pid(history, receive), *from);
    clew_draft_say(draft, "that message was found by %s%s%s", clew_quark_text(from->call),
                   clew_words_at(draft->words, from->location),
                   any_source && any_tag ? ", which takes any source and any tag"
                   : any_source          ? ", which takes any source"
                   : any_tag             ? ", which takes any tag"
                                         : "");
}

static ClewDraft *open_for_message(ClewCheckContext *context, ClewDiagnosticKind kind,
                                   ClewEvent send, ClewEvent receive) {
    const ClewHistory *history = context->history;
    ClewLikeness likeness = {
        kind, {clew_history_location(history, send), clew_history_location(history, receive)}};
    ClewDraft *draft = clew_drafts_open(context->drafts, likeness);
    clew_draft_add_event(draft, receive, CLEW_CULPRIT);
    clew_draft_add_event(draft, send, CLEW_WITNESS);
    return draft;
}

static ClewSignatureClash compare_types(Comparer *comparer, ClewEvent send, ClewEvent receive) {
    const ClewHistory *history = comparer->context->history;
    const ClewAttributes *sent = clew_history_attributes(history, send);
    const ClewAttributes *wanted = clew_history_attributes(history, receive);
    if (!sent || !wanted)
        return clew_history_compare_types(history, send, receive);
    if (sent->signature != comparer->signatures[0] || wanted->signature != comparer->signatures[1])
        *comparer = (Comparer){comparer->context,
                               {sent->signature, wanted->signature},
                               clew_history_compare_types(history, send, receive)};
    return comparer->clash;
}

static void report_types(ClewCheckContext *context, ClewEvent send, ClewEvent receive,
                         ClewSignatureClash clash) {
    ClewWords *words = &context->words;
    ClewDraft *draft = open_for_message(context, CLEW_FINDING_TYPE_MISMATCH, send, receive);
    if (!clew_draft_is_new(draft))
        return;
    clew_draft_say(draft, "rank %u receives %s in %s, but rank %u sent %s in %s",
                   clew_history_pid(words->history, receive), clew_quark_text(clash.types[1]),
                   clew_words_call(words, receive), clew_history_pid(words->history, send),
                   clew_quark_text(clash.types[0]), clew_words_call(words, send));
    if (clash.offset > 0)
        clew_draft_say(draft, "the datatypes agree for the first %s",
                       clew_words_count(words, clash.offset, "byte"));
    say_probe(draft, receive);
}

static void report_truncation(ClewCheckContext *context, ClewEvent send, ClewEvent receive,
                              gint64 bytes, gint64 capacity) {
    ClewWords *words = &context->words;
    ClewDraft *draft = open_for_message(context, CLEW_FINDING_TRUNCATION, send, receive);
    if (receive >= words->history->n_events && !context->fatal_truncation) {
        context->fatal_truncation = draft;
        context->truncated_rank = clew_history_pid(words->history, receive);
    }
    if (!clew_draft_is_new(draft))
        return;
    clew_draft_say(draft, "rank %u has room for %s in %s, but rank %u sent %s in %s",
                   clew_history_pid(words->history, receive),
                   clew_words_count(words, (guint64)capacity, "byte"),
                   clew_words_call(words, receive), clew_history_pid(words->history, send),
                   clew_words_count(words, (guint64)bytes, "byte"), clew_words_call(words, send));
    say_probe(draft, receive);
}

/* Negative if unknown. */
static gint64 size_of(const ClewHistory *history, ClewField field, ClewEvent row) {
    return MAX(clew_history_integer(history, field, row), -1);
}

static void check_message(Comparer *comparer, ClewEvent send, ClewEvent receive) {
    const ClewHistory *history = comparer->context->history;
    if ((history->flags[send] | history->flags[receive]) & CLEW_FLAG_UNCERTAIN ||
        (history->dropped && clew_history_has_seen(history, receive) &&
         clew_history_has_seen(history, send)))
        return;
    gint64 bytes = size_of(history, CLEW_FIELD_BYTES, send);
    gint64 capacity = size_of(history, CLEW_FIELD_CAPACITY, receive);
    ClewSignatureClash clash = compare_types(comparer, send, receive);
    /* An unknown size becomes the greatest there is. */
    if (clash.offset < MIN((guint64)bytes, (guint64)capacity))
        report_types(comparer->context, send, receive, clash);
    if (capacity >= 0 && bytes > capacity)
        report_truncation(comparer->context, send, receive, bytes, capacity);
}

/* MPI ends a run within a receive that is too small, so pending ones count too. */
static void check_pairs(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    Comparer comparer = {context, .clash = {G_MAXUINT64}};
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        if (clew_history_type(history, row) != CLEW_READ)
            continue;
        ClewEvent send = row < history->n_events ? clew_history_other_end(history, row)
                                                 : clew_loose_ends_offer(context->loose_ends, row);
        if (send != CLEW_NONE)
            check_message(&comparer, send, row);
    }
}

static void check_unread(ClewCheckContext *context, ClewEvent send) {
    const ClewHistory *history = context->history;
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, send);
    if (history->flags[send] & (CLEW_FLAG_UNCERTAIN | CLEW_FLAG_PENDING) || peer < 0 ||
        peer >= history->n_procs || clew_loose_end_is_taken(context->loose_ends, send) ||
        clew_rank_state(history, (guint32)peer) != CLEW_RANK_FINISHED)
        return;
    ClewLikeness likeness = {CLEW_FINDING_UNREAD_MESSAGE, {clew_history_location(history, send)}};
    ClewDraft *draft = clew_drafts_open(context->drafts, likeness);
    clew_draft_add_event(draft, send, CLEW_CULPRIT);
    clew_draft_add_rank(draft, (guint32)peer, CLEW_WITNESS);
    if (clew_draft_is_new(draft))
        clew_draft_say(draft,
                       "rank %u sent a message%s in %s, and rank %u finished without receiving it",
                       clew_history_pid(history, send), clew_words_envelope(&context->words, send),
                       clew_words_call(&context->words, send), (guint32)peer);
}

/* A receive that never completed, or whose message is unknown, may have taken any. */
static gboolean may_take_unseen(const ClewHistory *history, guint32 pid) {
    for (ClewEvent row = clew_history_first_other(history, pid);
         row < clew_history_first_other(history, pid + 1); row++)
        if (clew_is_receive(history, row))
            return TRUE;
    return g_array_binary_search(history->dropped->doubtful, &pid, clew_compare_ids, NULL);
}

static void check_dropped(ClewCheckContext *context, const ClewDroppedTurns *sends) {
    const ClewHistory *history = context->history;
    const ClewCallSite *from = clew_dropped_site(history, sends->site);
    guint32 peer = (guint32)sends->peer;
    if (clew_rank_state(history, peer) != CLEW_RANK_FINISHED || may_take_unseen(history, peer))
        return;
    ClewDraft *draft = clew_drafts_open(
        context->drafts, (ClewLikeness){CLEW_FINDING_UNREAD_MESSAGE, {from->location}});
    clew_draft_add_rank(draft, sends->pid, CLEW_CULPRIT);
    clew_draft_add_site(draft, sends->pid, *from);
    clew_draft_add_rank(draft, peer, CLEW_WITNESS);
    if (clew_draft_is_new(draft))
        clew_draft_say(
            draft,
            "rank %u sent a message with tag %d in %s, and rank %u finished without receiving it",
            sends->pid, sends->tag, clew_words_call_site(draft->words, *from), peer);
    draft->finding->count += sends->n_unread - 1;
}

void clew_check_messages(ClewCheckContext *context) {
    const GArray *unread = context->loose_ends->unread;
    check_pairs(context);
    for (guint i = 0; i < unread->len; i++)
        check_unread(context, clew_ids_get(unread, i));
    CLEW_FOREACH_DROPPED(ClewDroppedTurns, turns, context->history, turns)
    if (turns->n_unread > 0)
        check_dropped(context, turns);
    clew_check_requests(context);
}
