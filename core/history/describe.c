#include "history/describe.h"

void clew_describe_type(GString *out, const ClewHistory *history, ClewEvent row,
                        gboolean suffixed) {
    g_string_append_c(out, CLEW_TYPE_LETTERS[clew_history_type(history, row)]);
    ClewValue suffix = clew_history_get(history, CLEW_FIELD_TAG, row);
    if (suffix.kind == CLEW_NIL)
        suffix = clew_history_get(history, CLEW_FIELD_OP, row);
    if (suffixed && suffix.kind != CLEW_NIL) {
        g_string_append_c(out, '_');
        clew_scalar_append(out, suffix);
    }
}

static void append_site(GString *out, const char *lead, const ClewHistory *history, ClewEvent row) {
    const char *site = clew_history_text(history, CLEW_FIELD_SITE, row);
    if (site)
        g_string_append_printf(out, "%s%s", lead, site);
}

void clew_describe_kind(GString *out, const ClewHistory *history, ClewEvent row) {
    clew_describe_type(out, history, row, TRUE);
    append_site(out, " at ", history, row);
}

void clew_describe_event(GString *out, const ClewHistory *history, ClewEvent row) {
    clew_describe_type(out, history, row, TRUE);
    ClewType type = clew_history_type(history, row);
    ClewValue peer = clew_history_get(history, CLEW_FIELD_PEER, row);
    if (peer.kind != CLEW_NIL && (type == CLEW_WRITE || type == CLEW_READ)) {
        g_string_append(out, type == CLEW_WRITE ? " to " : " from ");
        clew_scalar_append(out, peer);
    }
    guint32 pid = clew_history_pid(history, row);
    g_string_append_printf(out, " on process %u (", pid);
    if (row < history->n_events)
        g_string_append_printf(out, "event %u", row - history->first[pid]);
    else
        g_string_append(out, "pending");
    append_site(out, ", ", history, row);
    g_string_append_c(out, ')');
}

void clew_describe_pending(GString *out, const ClewHistory *history, ClewEvent row) {
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    g_string_append(out, call ? call : "a pending ");
    if (!call)
        clew_describe_type(out, history, row, TRUE);
    append_site(out, " at ", history, row);
}
