#include "formats/stream/ambiguous-matches.h"

#include "base/hash.h"

#include <string.h>

/* Of the operations on a channel, the one whose starting call returned last. */
typedef struct {
    ClewChannel channel;
    guint32 thread;
    guint32 row;
    guint64 left;
} Rival;

struct ClewDoubts {
    GHashTable *shifted;   /* patterns on which a receive may or may not have taken a message */
    GHashTable *rivals[2]; /* of receives, and of sends */
};

static guint hash_channel(gconstpointer key) {
    const ClewChannel *channel = key;
    guint64 ends = (guint64)channel->source << 32 | channel->destination;
    return (guint)clew_hash_mix(clew_hash_mix(ends, channel->comm), channel->tag);
}

static gboolean equal_channels(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewChannel)) == 0;
}

GHashTable *clew_channel_set_new(void) {
    return g_hash_table_new_full(hash_channel, equal_channels, g_free, NULL);
}

ClewDoubts *clew_doubts_new(void) {
    ClewDoubts *doubts = g_new(ClewDoubts, 1);
    *doubts =
        (ClewDoubts){clew_channel_set_new(), {clew_channel_set_new(), clew_channel_set_new()}};
    return doubts;
}

void clew_doubts_free(ClewDoubts *doubts) {
    g_hash_table_unref(doubts->shifted);
    g_hash_table_unref(doubts->rivals[0]);
    g_hash_table_unref(doubts->rivals[1]);
    g_free(doubts);
}

/* A pattern names its communicator as rows do, and may have CLEW_STREAM_ANY as source or tag. */
static ClewChannel pattern_of(gint64 source, guint32 destination, gint64 tag, guint64 comm_name) {
    return (ClewChannel){(guint32)source, destination, (guint64)tag, comm_name};
}

static void add_pattern(GHashTable *patterns, ClewChannel pattern) {
    g_hash_table_add(patterns, g_memdup2(&pattern, sizeof pattern));
}

static gboolean matches_any(GHashTable *patterns, ClewChannel exact) {
    for (int wild = 0; wild < 4 && g_hash_table_size(patterns) > 0; wild++) {
        ClewChannel pattern =
            pattern_of(wild & 1 ? CLEW_STREAM_ANY : (gint64)exact.source, exact.destination,
                       wild & 2 ? CLEW_STREAM_ANY : (gint64)exact.tag, exact.comm);
        if (g_hash_table_contains(patterns, &pattern))
            return TRUE;
    }
    return FALSE;
}

static void mark(const ClewStream *stream, guint32 row) {
    if (row != CLEW_NONE)
        clew_builder_add_flags(stream->bundle->builder, row, CLEW_FLAG_UNCERTAIN);
}

gboolean clew_doubts_check_receive(const ClewStream *stream, ClewDoubts *doubts,
                                   const ClewOperation *receive) {
    const ClewMessage *got = &receive->got;
    ClewChannel pattern = pattern_of(got->peer, stream->rank, got->tag, got->comm->name);
    gboolean is_known = got->peer >= 0 && got->tag >= 0 && !receive->is_cancelling;
    gboolean is_done = receive->state == CLEW_OPERATION_DONE;
    gboolean is_doubtful = is_done && (!is_known || matches_any(doubts->shifted, pattern));
    if (is_doubtful)
        mark(stream, receive->row);
    if (is_doubtful || receive->state == CLEW_OPERATION_FREED)
        add_pattern(stream->bundle->hidden, pattern);
    if (!is_known)
        add_pattern(doubts->shifted, pattern);
    return is_known;
}

/* Two threads that are in their calls at once may reach MPI in either order. */
void clew_doubts_check_threads(const ClewStream *stream, ClewDoubts *doubts,
                               const ClewChannel *channel, const ClewOperation *operation) {
    const ClewCallStamp *call = &operation->start;
    if (!stream->has_threads)
        return;
    GHashTable *rivals = doubts->rivals[operation->type == CLEW_WRITE];
    Rival own = {*channel, call->thread, operation->row, call->left};
    Rival *rival = g_hash_table_lookup(rivals, channel);
    if (!rival) {
        g_hash_table_add(rivals, g_memdup2(&own, sizeof own));
        return;
    }
    if (rival->thread != own.thread && call->entered < rival->left) {
        mark(stream, rival->row);
        mark(stream, own.row);
    }
    if (own.left > rival->left)
        *rival = own;
}

static void blame(ClewBuilder *builder, const ClewAwaitedSend *send) {
    clew_builder_add_flags(builder, send->row, CLEW_FLAG_PENDING);
    clew_builder_set(builder, CLEW_FIELD_CALL, send->row, clew_string(send->call));
    clew_builder_set(builder, CLEW_FIELD_SITE, send->row, clew_string(send->place));
    clew_builder_set(builder, CLEW_FIELD_ROUTINE, send->row, clew_string(send->routine));
    clew_builder_set(builder, CLEW_FIELD_CALLPATH, send->row, clew_string(send->callpath));
}

static gboolean was_received(const ClewHistory *history, guint32 row) {
    guint32 read = clew_history_other_end(history, row);
    return read != CLEW_NONE && !(history->flags[read] & CLEW_FLAG_PENDING);
}

/* A send that was received holds nobody up, but a hung call has to show somewhere. */
void clew_bundle_blame_sends(const ClewBundleReader *bundle) {
    const ClewAwaitedSend *sends = (const ClewAwaitedSend *)bundle->awaited_sends->data;
    guint n = bundle->awaited_sends->len;
    gboolean call_shows = FALSE;
    for (guint i = 0; i < n; i++) {
        const ClewAwaitedSend *send = &sends[i];
        gboolean is_last =
            i + 1 == n || send[1].pid != send->pid || send[1].entered != send->entered;
        gboolean is_blamed = !was_received(clew_builder_peek(bundle->builder), send->row) ||
                             (is_last && !call_shows && !send->waits_for_more);
        if (is_blamed)
            blame(bundle->builder, send);
        call_shows = !is_last && (call_shows || is_blamed);
    }
}

static gboolean is_unpaired_for_a_reason(const ClewBundleReader *bundle, const ClewHistory *history,
                                         ClewEvent event) {
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, event);
    if (peer < 0 || clew_history_has_partner(history, event))
        return FALSE;
    if (!g_array_index(bundle->ranks, ClewRankFacts, peer).is_whole)
        return TRUE;
    return clew_history_type(history, event) == CLEW_WRITE &&
           matches_any(bundle->hidden,
                       pattern_of(clew_history_pid(history, event), (guint32)peer,
                                  clew_history_code(history, CLEW_FIELD_TAG, event),
                                  (guint64)clew_history_code(history, CLEW_FIELD_COMM, event)));
}

void clew_bundle_spread_doubts(const ClewBundleReader *bundle, ClewHistory *history) {
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) > CLEW_READ)
            continue;
        ClewEvent other = clew_history_other_end(history, event);
        if (other != CLEW_NONE ? history->flags[other] & CLEW_FLAG_UNCERTAIN
                               : is_unpaired_for_a_reason(bundle, history, event))
            history->flags[event] |= CLEW_FLAG_UNCERTAIN;
    }
}
