/* The message that a blocked receive was probably meant to get. A hang leaves many correct messages
 * unread, whose receives were never reached, so each is held against those that did arrive. */
#include "check/hangs/hangs.h"

#include "base/containers/hash.h"

/* The parts of an envelope, those with the likelier slips first. */
typedef enum { TAG, COMM, SOURCE, DESTINATION, N_PARTS } Part;

typedef struct {
    gint64 parts[N_PARTS];
} Envelope;

/* How many of the first parts two messages on one route share. */
typedef enum { ANY_ENVELOPE = 0, ANY_RANKS = SOURCE, ONE_CHANNEL = N_PARTS } Scope;

static const Scope scopes[] = {ONE_CHANNEL, ANY_RANKS};

static Envelope envelope_of(const ClewHistory *history, ClewEvent row) {
    gboolean sends = clew_history_type(history, row) == CLEW_WRITE;
    gint64 own = clew_history_pid(history, row);
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, row);
    return (Envelope){{clew_history_code(history, CLEW_FIELD_TAG, row),
                       clew_history_code(history, CLEW_FIELD_COMM, row), sends ? own : peer,
                       sends ? peer : own}};
}

/* A route is a line that sends or receives, with an envelope. */
static gpointer route_at(ClewType type, ClewQuark location, const Envelope *envelope, Scope scope) {
    guint64 hash = clew_hash_mix(type, location);
    for (guint part = 0; part < scope; part++)
        hash = clew_hash_mix(hash, (guint64)envelope->parts[part]);
    return GSIZE_TO_POINTER(hash);
}

static gpointer route_of(const ClewHistory *history, ClewEvent row, const Envelope *envelope,
                         Scope scope) {
    return route_at(clew_history_type(history, row), clew_history_location(history, row), envelope,
                    scope);
}

static void count_route(GHashTable *routes, gpointer route) {
    g_hash_table_insert(routes, route,
                        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(routes, route)) + 1));
}

/* It only matters whether a route was taken once, or more often. */
static void count_dropped_routes(const ClewHistory *history, GHashTable *routes,
                                 const ClewDroppedTurns *turns) {
    gboolean sends = turns->kind == CLEW_TURN_SEND;
    ClewType type = sends ? CLEW_WRITE : CLEW_READ;
    ClewQuark location = clew_dropped_site(history, turns->site)->location;
    Envelope envelope = {{turns->tag, turns->comm, sends ? turns->pid : (gint64)turns->peer,
                          sends ? (gint64)turns->peer : turns->pid}};
    for (gint64 n = MIN(turns->count - (gint64)turns->n_unread, 2);
         turns->kind <= CLEW_TURN_RECEIVE && n > 0; n--) {
        count_route(routes, route_at(type, location, &envelope, ANY_ENVELOPE));
        for (gsize i = 0; i < G_N_ELEMENTS(scopes); i++)
            count_route(routes, route_at(type, location, &envelope, scopes[i]));
    }
}

static GHashTable *count_routes(const ClewHistory *history) {
    GHashTable *routes = g_hash_table_new(NULL, NULL);
    CLEW_FOREACH_DROPPED(ClewDroppedTurns, turns, history, turns)
    count_dropped_routes(history, routes, turns);
    for (ClewEvent send = 0; send < history->n_events; send++) {
        ClewEvent receive = clew_history_other_end(history, send);
        if (receive == CLEW_NONE || clew_history_type(history, send) != CLEW_WRITE)
            continue;
        Envelope envelope = envelope_of(history, send);
        count_route(routes, route_of(history, send, &envelope, ANY_ENVELOPE));
        for (gsize i = 0; i < G_N_ELEMENTS(scopes); i++) {
            count_route(routes, route_of(history, send, &envelope, scopes[i]));
            count_route(routes, route_of(history, receive, &envelope, scopes[i]));
        }
    }
    return routes;
}

/* How many messages with that envelope have arrived from or at the row's line. */
static guint n_arrived(ClewBlockage *blockage, ClewEvent row, const Envelope *envelope,
                       Scope scope) {
    const ClewHistory *history = blockage->context->history;
    blockage->routes = blockage->routes ? blockage->routes : count_routes(history);
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(blockage->routes, route_of(history, row, envelope, scope)));
}

static gboolean fits(const ClewHistory *history, ClewEvent send, ClewEvent receive) {
    gint64 bytes = clew_history_integer(history, CLEW_FIELD_BYTES, send);
    gint64 capacity = clew_history_integer(history, CLEW_FIELD_CAPACITY, receive);
    return (capacity < 0 || bytes <= capacity) &&
           clew_history_compare_types(history, send, receive).offset >= (guint64)bytes;
}

/* The one part in which a send is not what a receive wants, or N_PARTS. */
static Part find_slip(const Envelope *sent, const Envelope *wanted) {
    Part slip = N_PARTS;
    for (Part part = 0; part < N_PARTS; part++) {
        if (wanted->parts[part] == CLEW_NIL_CODE || wanted->parts[part] == sent->parts[part])
            continue;
        if (slip != N_PARTS)
            return N_PARTS;
        slip = part;
    }
    return slip;
}

/* Whether one of the two lines has left its pattern, and so missed the other. The channel's own
 * past speaks first, and then what other ranks do at those lines. */
static gboolean breaks_pattern(ClewBlockage *blockage, ClewEvent send, ClewEvent receive,
                               Part slip) {
    const ClewHistory *history = blockage->context->history;
    Envelope sent = envelope_of(history, send);
    Envelope wanted = sent;
    wanted.parts[slip] = envelope_of(history, receive).parts[slip];
    for (gsize i = 0; i < G_N_ELEMENTS(scopes) && slip < (Part)scopes[i]; i++) {
        /* A line that has been round only once may not have come to all its partners yet. */
        if (n_arrived(blockage, send, &sent, scopes[i]))
            return slip != DESTINATION && n_arrived(blockage, receive, &sent, scopes[i]) > 1 &&
                   !n_arrived(blockage, receive, &wanted, scopes[i]);
        if (slip != SOURCE && n_arrived(blockage, send, &wanted, scopes[i]))
            return TRUE;
    }
    /* With no pattern to go by, another rank's message is most likely for a later receive, and one
     * to another rank is astray only if that can no longer take it. */
    gint64 to = sent.parts[DESTINATION];
    if (slip == DESTINATION)
        return to >= 0 && to < history->n_procs && blockage->states[to] == CLEW_RANK_FINISHED;
    return slip != SOURCE && !n_arrived(blockage, send, &sent, ANY_ENVELOPE);
}

/* CLEW_NONE also where messages on several channels to the receiver have an equal claim. */
static ClewEvent find_near_miss(ClewBlockage *blockage, ClewEvent receive, Part *best_slip) {
    const ClewHistory *history = blockage->context->history;
    const ClewLooseEnds *ends = blockage->context->loose_ends;
    Envelope wanted = envelope_of(history, receive);
    ClewEvent best = CLEW_NONE;
    gboolean has_rival = FALSE;
    *best_slip = N_PARTS;
    for (guint i = 0; i < ends->unread->len; i++) {
        ClewEvent send = clew_ids_get(ends->unread, i);
        Envelope sent = envelope_of(history, send);
        Part slip = find_slip(&sent, &wanted);
        if (slip == N_PARTS || slip > *best_slip || history->flags[send] & CLEW_FLAG_UNCERTAIN ||
            clew_loose_end_is_taken(ends, send) || !fits(history, send, receive) ||
            !breaks_pattern(blockage, send, receive, slip))
            continue;
        has_rival = slip == *best_slip &&
                    (has_rival || sent.parts[slip] != envelope_of(history, best).parts[slip]);
        best = slip == *best_slip ? best : send;
        *best_slip = slip;
    }
    return has_rival && *best_slip != DESTINATION ? CLEW_NONE : best;
}

static const char *comm_of(ClewWords *words, ClewEvent row) {
    const char *on = clew_words_on(words, row);
    return *on ? on : " on world";
}

gboolean clew_say_near_miss(ClewBlockage *blockage, ClewDraft *draft, ClewEvent receive) {
    const ClewHistory *history = blockage->context->history;
    ClewWords *words = draft->words;
    Part way;
    ClewEvent send = clew_is_receive(history, receive) &&
                             !clew_history_has_trait(history, receive, CLEW_TRAIT_UNTRACED)
                         ? find_near_miss(blockage, receive, &way)
                         : CLEW_NONE;
    if (send == CLEW_NONE)
        return FALSE;
    guint32 sender = clew_history_pid(history, send);
    guint32 receiver = clew_history_pid(history, receive);
    const char *tag = clew_words_tag(words, send);
    const char *slip;
    if (way == TAG)
        slip = clew_words_format(words, "sent %s; rank %u waits for %s", tag ? tag : "no tag",
                                 receiver, clew_words_tag(words, receive));
    else if (way == COMM)
        slip = clew_words_format(words, "sent%s; rank %u waits%s", comm_of(words, send), receiver,
                                 comm_of(words, receive));
    else if (way == SOURCE)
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
