#include "replay/signature.h"

#include "base/text.h"

ClewLocalRanks *clew_local_ranks_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
}

/* From a world rank to the communicator's plus 1. Equal groups share their array. */
static GHashTable *invert(ClewLocalRanks *locals, const GArray *peers) {
    GHashTable *inverse = g_hash_table_lookup(locals, peers);
    if (inverse)
        return inverse;
    inverse = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < peers->len; i++)
        g_hash_table_insert(inverse, GUINT_TO_POINTER(clew_ids_get(peers, i)),
                            GUINT_TO_POINTER(i + 1));
    g_hash_table_insert(locals, (gpointer)peers, inverse);
    return inverse;
}

/* Only MPI_ROOT makes a rank name itself in a group that it is no part of. */
static gint32 local_rank(GHashTable *inverse, gint32 peer) {
    if (peer < 0)
        return peer;
    gint32 found = GPOINTER_TO_INT(g_hash_table_lookup(inverse, GINT_TO_POINTER(peer)));
    return found ? found - 1 : CLEW_STREAM_OWN_ROOT;
}

static void sign_messages(GHashTable *inverse, const ClewOpenCall *call, ClewSignature *signature) {
    const ClewMessage *sent = &call->arguments.sent;
    const ClewMessage *wanted = &call->arguments.wanted;
    ClewCallRole role = call->stamp.site->role;
    if (role == CLEW_CALL_SEND || role == CLEW_CALL_EXCHANGE) {
        signature->shape = CLEW_SHAPE_SEND;
        signature->peer = local_rank(inverse, sent->peer);
        signature->tag = sent->tag;
        signature->size = sent->bytes;
    } else if (sent->comm && sent->peer != CLEW_STREAM_NO_ROOT) {
        signature->shape = CLEW_SHAPE_ROOTED;
        signature->peer = local_rank(inverse, sent->peer);
    }
    if (wanted->comm) {
        signature->shape = role == CLEW_CALL_EXCHANGE ? CLEW_SHAPE_EXCHANGE : CLEW_SHAPE_RECEIVE;
        signature->source = local_rank(inverse, wanted->peer);
        signature->wanted_tag = wanted->tag;
    }
}

gboolean clew_sign_call(ClewLocalRanks *locals, const ClewOpenCall *call,
                        ClewSignature *signature) {
    const ClewArguments *arguments = &call->arguments;
    const ClewRankComm *comm = arguments->sent.comm ? arguments->sent.comm : arguments->wanted.comm;
    ClewCallRole role = call->stamp.site->role;
    *signature = (ClewSignature){CLEW_SHAPE_PLAIN, .comm = comm ? comm->name : 0};
    if (role == CLEW_CALL_PHASE || role == CLEW_CALL_EVENT) {
        signature->shape = CLEW_SHAPE_MARK;
        signature->size = clew_mark_hash(clew_quark_text(arguments->marker_name));
    } else if (role >= CLEW_CALL_START && role <= CLEW_CALL_RELEASE) {
        signature->shape = CLEW_SHAPE_REQUESTS;
        signature->size = arguments->n_handles;
    } else if (comm) {
        GHashTable *inverse = invert(locals, comm->peers);
        sign_messages(inverse, call, signature);
        return !g_hash_table_contains(inverse, GUINT_TO_POINTER(CLEW_NONE));
    }
    return TRUE;
}

static void append_rank(GString *out, const char *word, gint32 rank) {
    if (rank >= 0)
        g_string_append_printf(out, " %s %d", word, rank);
    else
        g_string_append_printf(out, " %s %s", word,
                               rank == CLEW_STREAM_ANY        ? "any rank"
                               : rank == CLEW_STREAM_OWN_ROOT ? "MPI_ROOT"
                                                              : "MPI_PROC_NULL");
}

static void append_envelope(GString *out, const char *word, gint32 rank, gint32 tag) {
    append_rank(out, word, rank);
    if (tag >= 0)
        g_string_append_printf(out, " with tag %d", tag);
    else
        g_string_append(out, " with any tag");
}

static void append_size(GString *out, const char *word, gint64 size, const char *noun) {
    if (size < 0)
        return;
    g_string_append_printf(out, " %s ", word);
    clew_append_count(out, (guint64)size, noun);
}

void clew_append_call(GString *out, const char *name, const ClewSignature *signature) {
    ClewShape shape = signature->shape;
    g_string_append(out, name);
    if (shape == CLEW_SHAPE_SEND || shape == CLEW_SHAPE_EXCHANGE) {
        append_size(out, "of", signature->size, "byte");
        append_envelope(out, "to", signature->peer, signature->tag);
    }
    if (shape == CLEW_SHAPE_RECEIVE || shape == CLEW_SHAPE_EXCHANGE)
        append_envelope(out, shape == CLEW_SHAPE_EXCHANGE ? "and from" : "from", signature->source,
                        signature->wanted_tag);
    if (shape == CLEW_SHAPE_ROOTED)
        append_rank(out, "with root", signature->peer);
    if (shape == CLEW_SHAPE_REQUESTS)
        append_size(out, "on", signature->size, "request");
}
