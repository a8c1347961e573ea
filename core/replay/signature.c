#include "replay/signature.h"

#include "base/text.h"

/* A read's size is what it got, and that of a collective access is not kept. */
static ClewSignature sign_call_on_object(const ClewFunction *function,
                                         const ClewCallArguments *arguments) {
    gint32 rank = arguments->sent.rank;
    if (function->role == CLEW_CALL_FILE_ACCESS)
        return (ClewSignature){CLEW_SHAPE_FILE, .comm = arguments->comm,
                               .size = function->writes ? arguments->bytes : -1};
    if (function->role == CLEW_CALL_REMOTE_ACCESS)
        return (ClewSignature){CLEW_SHAPE_ACCESS, rank, .comm = arguments->comm,
                               .size = arguments->bytes};
    if (function->epoch >= CLEW_EPOCH_LOCK && rank != CLEW_STREAM_NO_ROOT)
        return (ClewSignature){CLEW_SHAPE_TARGET, rank, .comm = arguments->comm};
    return (ClewSignature){CLEW_SHAPE_PLAIN, .comm = arguments->comm};
}

ClewSignature clew_sign_call(const ClewFunction *function, const ClewCallArguments *arguments) {
    if (function->object != CLEW_OBJECT_COMM)
        return sign_call_on_object(function, arguments);
    ClewCallRole role = function->role;
    ClewSignature signature = {CLEW_SHAPE_PLAIN,
                               .comm = role > CLEW_CALL_CREATION ? 0 : arguments->comm};
    if (role == CLEW_CALL_PHASE || role == CLEW_CALL_EVENT) {
        signature.shape = CLEW_SHAPE_MARK;
        signature.size = clew_mark_hash(clew_quark_text(arguments->mark));
    } else if (role >= CLEW_CALL_START && role <= CLEW_CALL_RELEASE) {
        signature.shape = CLEW_SHAPE_REQUESTS;
        signature.size = arguments->n_requests;
    } else if (role == CLEW_CALL_SEND || role == CLEW_CALL_EXCHANGE) {
        signature.shape = CLEW_SHAPE_SEND;
        signature.peer = arguments->sent.rank;
        signature.tag = arguments->sent.tag;
        signature.size = arguments->bytes;
    } else if (arguments->sent.rank != CLEW_STREAM_NO_ROOT) {
        signature.shape = CLEW_SHAPE_ROOTED;
        signature.peer = arguments->sent.rank;
    }
    if (role >= CLEW_CALL_RECEIVE && role <= CLEW_CALL_MATCHING_PROBE) {
        signature.shape = role == CLEW_CALL_EXCHANGE ? CLEW_SHAPE_EXCHANGE : CLEW_SHAPE_RECEIVE;
        signature.source = arguments->wanted.rank;
        signature.wanted_tag = arguments->wanted.tag;
    }
    return signature;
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
    if (shape == CLEW_SHAPE_ACCESS || shape == CLEW_SHAPE_FILE)
        append_size(out, "of", signature->size, "byte");
    if (shape == CLEW_SHAPE_ACCESS || shape == CLEW_SHAPE_TARGET)
        append_rank(out, "with target", signature->peer);
    if (shape == CLEW_SHAPE_ROOTED)
        append_rank(out, "with root", signature->peer);
    if (shape == CLEW_SHAPE_REQUESTS)
        append_size(out, "on", signature->size, "request");
}
