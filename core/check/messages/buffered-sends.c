/* Whether the attached buffer has room for each buffered send. As in the standard's model, a
 * message takes its size and MPI_BSEND_OVERHEAD, and may keep them until it has been received. */
#include "check/messages/pasts.h"
#include "check/messages/send-modes.h"
#include "format/agreement-format.h"

enum { STEPS_AN_EVENT = 4, SPARE_STEPS = 10000000 };

typedef struct {
    guint32 receiver;
    ClewCall delivered; /* the call after the one that received it, or CLEW_NONE */
    guint64 room;
} Message;

typedef struct {
    ClewCall attached; /* or CLEW_NONE */
    guint64 size;
    guint64 overhead;
    guint64 used;
    GArray *messages;
    guint first; /* of those that it may still hold */
} Buffer;

typedef struct {
    ClewCheckContext *context;
    const ClewHistory *history;
    ClewPasts *pasts;
    guint64 *emptying_sites; /* of the calls that detach or flush the buffer */
    gint64 budget;
    Buffer buffer;
} Search;

static gint64 value_of(const ClewHistory *history, const ClewAnnotation *attachment,
                       guint32 index) {
    return clew_annotation_value(&history->annotations, attachment, index);
}

static void follow_call(Search *search, ClewCall call) {
    const ClewHistory *history = search->history;
    Buffer *buffer = &search->buffer;
    if (!clew_bits_get(search->emptying_sites,
                       (gsize)clew_call_code(&history->calls, CLEW_CALLS_SITE, call)) ||
        clew_call_code(&history->calls, CLEW_CALLS_OUTCOME, call) >= CLEW_OUTCOME_FAILED)
        return;
    const ClewAnnotation *attachment =
        clew_annotation_of(&history->annotations, CLEW_ANNOTATION_SEND_BUFFER, call);
    buffer->used = buffer->first = g_array_set_size(buffer->messages, 0)->len;
    if (attachment)
        *buffer = (Buffer){call, (guint64)value_of(history, attachment, CLEW_SEND_BUFFER_SIZE),
                           (guint32)value_of(history, attachment, CLEW_SEND_BUFFER_OVERHEAD),
                           .messages = buffer->messages};
    else if (clew_call_function(&history->calls, call) == &clew_functions[CLEW_MPI_Buffer_detach])
        buffer->attached = CLEW_NONE;
}

/* Takes out delivered messages, the oldest first, until there is so much room. */
static gboolean make_room(Search *search, guint64 room,
                          gboolean (*is_past)(ClewPasts *, guint32, ClewCall)) {
    Buffer *buffer = &search->buffer;
    Message *messages = (Message *)buffer->messages->data;
    for (guint i = buffer->first; i < buffer->messages->len && buffer->used + room > buffer->size;
         i++, search->budget--) {
        if (messages[i].delivered == CLEW_NONE ||
            !is_past(search->pasts, messages[i].receiver, messages[i].delivered))
            continue;
        buffer->used -= messages[i].room;
        messages[i] = messages[buffer->first++];
    }
    return buffer->used + room <= buffer->size;
}

static void say_overflow(const Search *search, ClewDraft *draft, guint32 pid, guint64 room) {
    ClewWords *words = draft->words;
    const Buffer *buffer = &search->buffer;
    guint n_held = buffer->messages->len - buffer->first;
    const ClewCallSite *attached = clew_call_site(&search->history->calls, buffer->attached);
    clew_draft_add_site(draft, pid, *attached);
    clew_draft_say(draft, "it needs %s with MPI_BSEND_OVERHEAD, and the buffer of %s has %s",
                   clew_words_count(words, room, "byte"), clew_words_call_site(words, *attached),
                   clew_words_count(words, buffer->size, "byte"));
    if (n_held > 0 && room <= buffer->size)
        clew_draft_say(draft,
                       "%s may still take %s of those, since nothing says that %s been received",
                       clew_words_count(words, n_held, "earlier message"),
                       clew_words_format(words, "%" G_GUINT64_FORMAT, buffer->used),
                       n_held > 1 ? "they have" : "it has");
}

static void report(const Search *search, ClewEvent send, guint64 room) {
    const ClewHistory *history = search->history;
    guint32 pid = clew_history_pid(history, send);
    gboolean has_buffer = search->buffer.attached != CLEW_NONE;
    ClewDraft *draft = clew_drafts_open(search->context->drafts,
                                        (ClewLikeness){CLEW_FINDING_UNSAFE_BUFFERING,
                                                       {clew_history_location(history, send),
                                                        has_buffer ? 1 : 0, CLEW_SEND_BUFFERED}});
    clew_draft_add_event(draft, send, CLEW_CULPRIT);
    if (!clew_draft_is_new(draft))
        return;
    clew_draft_say(draft, "rank %u %s the buffered send in %s", pid,
                   has_buffer ? "may have no room for" : "has attached no buffer for",
                   clew_words_call(draft->words, send));
    if (has_buffer)
        say_overflow(search, draft, pid, room);
}

/* A message that does not fit is left out, so that the later ones are judged by themselves. */
static void add_send(Search *search, guint32 pid, ClewEvent send) {
    const ClewHistory *history = search->history;
    Buffer *buffer = &search->buffer;
    guint64 bytes =
        (guint64)CLAMP(clew_history_integer(history, CLEW_FIELD_BYTES, send), 0, G_MAXINT64 / 2);
    Message message = {CLEW_NONE, CLEW_NONE, bytes + buffer->overhead};
    ClewEvent receive = history->link[send];
    if (buffer->attached == CLEW_NONE || buffer->used + message.room > buffer->size) {
        clew_pasts_move_to(search->pasts, pid, clew_history_start_call(history, send));
        if (buffer->attached == CLEW_NONE ||
            (!make_room(search, message.room, clew_pasts_plainly_has) &&
             !make_room(search, message.room, clew_pasts_may_have))) {
            report(search, send, message.room);
            return;
        }
    }
    if (history->flags[send] & CLEW_FLAG_UNCERTAIN ||
        clew_history_may_hide_order(history, send, send))
        return;
    if (receive != CLEW_NONE) {
        message.receiver = clew_history_pid(history, receive);
        message.delivered = clew_history_call(history, CLEW_DETAIL_END_CALL, receive) + 1;
    }
    buffer->used += message.room;
    g_array_append_val(buffer->messages, message);
}

/* A tracer that records no attachments has none of these annotations. */
static gboolean knows_attachments(const ClewHistory *history) {
    GArray *const *kinds = history->annotations.by_kind;
    return kinds[CLEW_ANNOTATION_SEND_BUFFER]->len > 0 || kinds[CLEW_ANNOTATION_PARTS]->len > 0 ||
           kinds[CLEW_ANNOTATION_COMMON]->len > 0;
}

/* Where attachments are not known, only a first send that never returned can have had no buffer. */
static void check_rank(Search *search, guint32 pid) {
    const ClewHistory *history = search->history;
    ClewCall next = history->calls.first[pid];
    search->buffer = (Buffer){CLEW_NONE, .messages = g_array_set_size(search->buffer.messages, 0)};
    for (ClewEvent send = history->first[pid]; send < history->first[pid + 1] && search->budget > 0;
         send++) {
        if (clew_history_type(history, send) != CLEW_WRITE ||
            !clew_history_has_trait(history, send, CLEW_TRAIT_BUFFERED))
            continue;
        ClewCall call = clew_history_start_call(history, send);
        if (!knows_attachments(history) &&
            clew_call_code(&history->calls, CLEW_CALLS_DURATION, call) != CLEW_NIL_CODE)
            return;
        /* What a gap leaves in the buffer is unknown, and so is when an abridged call had one. */
        if (next < call && clew_history_is_dark_between(history, next, call))
            search->buffer.used = search->buffer.first =
                g_array_set_size(search->buffer.messages, 0)->len;
        for (; next < call; next++)
            follow_call(search, next);
        if (!clew_history_abridgement_at(history, pid, call))
            add_send(search, pid, send);
    }
}

static gboolean has_other_buffers(const ClewHistory *history) {
    CLEW_FOREACH_ANNOTATION (attachment, &history->annotations, CLEW_ANNOTATION_SEND_BUFFER) {
        if (value_of(history, attachment, CLEW_SEND_BUFFER_SIZE) < 0)
            return TRUE;
    }
    return FALSE;
}

void clew_check_buffered_sends(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    const GArray *sites = history->calls.sites;
    g_autofree guint64 *emptying_sites = clew_bits_new(sites->len);
    gboolean has_any = FALSE;
    for (guint i = 0; i < sites->len; i++) {
        ClewQuark call = g_array_index(sites, ClewCallSite, i).call;
        has_any |= clew_function_of_call(call)->mode == CLEW_SEND_BUFFERED;
        if (call && g_str_has_prefix(clew_quark_text(call), "MPI_Buffer_"))
            clew_bits_set(emptying_sites, i);
    }
    if (!has_any || has_other_buffers(history))
        return;
    g_autoptr(ClewPasts) pasts = clew_pasts_new(history);
    g_autoptr(GArray) messages = g_array_new(FALSE, FALSE, sizeof(Message));
    Search search = {context,
                     history,
                     pasts,
                     emptying_sites,
                     STEPS_AN_EVENT * (gint64)history->n_events + SPARE_STEPS,
                     {.messages = messages}};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        check_rank(&search, pid);
}
