/* One mismatch in words. */
#include "base/text.h"
#include "history/describe.h"
#include "match/matcher.h"

static const char *article(ClewType type) {
    return type == CLEW_READ || type == CLEW_MULTICAST || type == CLEW_ONE_SIDED ||
                   type == CLEW_FILE
               ? "an"
               : "a";
}

static void append_expecting_event(GString *out, const ClewHistory *history,
                                   const ClewMismatch *mismatch) {
    const ClewEventClass *expected = &mismatch->expected->event;
    gboolean is_any = expected->type == CLEW_ANY_TYPE;
    if (is_any && !expected->suffix)
        g_string_append(out, "any event");
    else
        g_string_append_printf(out, "%s %s", is_any ? "an" : article(expected->type),
                               clew_quark_text(expected->name));
    g_string_append(out, " but encountered ");
    if (mismatch->found == CLEW_NONE) {
        g_string_append(out, "the Right Cursor");
        return;
    }
    ClewType type = clew_history_type(history, mismatch->found);
    g_string_append_printf(out, "%s ", article(type));
    clew_describe_type(out, history, mismatch->found,
                       expected->suffix && (is_any || type == expected->type));
}

void clew_mismatch_append_verdict(GString *out, const ClewHistory *history,
                                  const ClewMismatch *mismatch) {
    static const char *const fixed[] = {
        [CLEW_MISMATCH_NEVER_READ] = "a receiver but the message was never read",
        [CLEW_MISMATCH_READ_UNAVAILABLE] = "a receiver but its Read is not available",
        [CLEW_MISMATCH_NO_MESSAGE] = "a message to follow",
        [CLEW_MISMATCH_INTERLEAVING] = "an interleaving",
    };
    g_string_append(out, "Expecting ");
    if (fixed[mismatch->kind])
        g_string_append(out, fixed[mismatch->kind]);
    else
        append_expecting_event(out, history, mismatch);
    g_string_append_c(out, '.');
}

/* "; blocked in MPI_Recv at permute.c:42", if the process is. */
static void append_blocked(GString *out, const ClewHistory *history, guint32 pid) {
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    if (n == 0)
        return;
    g_string_append(out, "; blocked in ");
    clew_describe_call(out, history, pending[n - 1]);
}

static void append_pattern(GString *out, const ClewPattern *expected) {
    enum { LONGEST_PATTERN = 70 };
    gsize start = out->len;
    if (expected->kind == CLEW_PATTERN_EVENT && !expected->expr)
        g_string_append(out, clew_quark_text(expected->event.name));
    else
        clew_span_append(out, expected->span);
    clew_shorten(out, start, LONGEST_PATTERN);
}

void clew_mismatch_append_wanted(GString *out, const ClewMismatch *mismatch) {
    guint n_shown = MIN(mismatch->n_wanted, CLEW_MOST_WANTED);
    if (n_shown == 0)
        append_pattern(out, mismatch->expected);
    for (guint i = 0; i < n_shown; i++)
        append_pattern(g_string_append(out, i ? " or " : ""), mismatch->wanted[i]);
    if (mismatch->n_wanted > n_shown)
        g_string_append_printf(out, " or %u more", mismatch->n_wanted - n_shown);
}

static void append_obstacle(GString *out, const ClewHistory *history,
                            const ClewMismatch *mismatch) {
    clew_mismatch_append_wanted(g_string_append(out, "expected "), mismatch);
    if (mismatch->found != CLEW_NONE) {
        g_string_append(out, mismatch->kind == CLEW_MISMATCH_GUARD ? ", but the guard fails at the "
                                                                   : ", but found ");
        clew_describe_kind(out, history, mismatch->found);
        return;
    }
    gsize before = out->len;
    append_blocked(out, history, mismatch->pid);
    if (out->len == before)
        g_string_append(out, ", but no event is left");
}

void clew_mismatch_append_reason(GString *out, const ClewHistory *history,
                                 const ClewMismatch *mismatch, guint32 pid) {
    if (mismatch->kind == CLEW_MISMATCH_NONE) {
        g_string_append(out, "the chain takes no event");
        return;
    }
    if (mismatch->kind == CLEW_MISMATCH_NEVER_READ) {
        g_string_append(out, "the ");
        clew_describe_kind(out, history, mismatch->found);
        g_string_append(out, " was never read");
        return;
    }
    g_string_append(out, mismatch->previous == CLEW_NONE ? "at the start" : "after the ");
    if (mismatch->previous != CLEW_NONE)
        clew_describe_kind(out, history, mismatch->previous);
    g_string_append(out, mismatch->pid == pid ? ", " : ", on the receiver, ");
    if (mismatch->kind == CLEW_MISMATCH_NO_MESSAGE)
        g_string_append(out, "'@' needs a W or M just before it");
    else if (mismatch->kind == CLEW_MISMATCH_READ_UNAVAILABLE)
        g_string_append(out, "its Read is matched already, or outside the cursors");
    else
        append_obstacle(out, history, mismatch);
}
