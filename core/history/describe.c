#include "history/describe.h"

#include "base/text.h"
#include "history/locations.h"
#include "history/one-sided/direction.h"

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

void clew_describe_site(GString *out, const char *lead, ClewQuark site) {
    if (site)
        g_string_append(g_string_append(out, lead), clew_quark_text(site));
}

void clew_describe_kind(GString *out, const ClewHistory *history, ClewEvent row) {
    clew_describe_type(out, history, row, TRUE);
    clew_describe_site(out, " at ", clew_history_location(history, row));
}

void clew_describe_peer(GString *out, const ClewHistory *history, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    ClewValue peer = clew_history_get(history, CLEW_FIELD_PEER, row);
    if (peer.kind == CLEW_NIL || (type > CLEW_READ && type != CLEW_ONE_SIDED))
        return;
    ClewDirection direction = type == CLEW_WRITE  ? CLEW_OUTWARD
                              : type == CLEW_READ ? CLEW_INWARD
                                                  : clew_history_direction(history, row);
    g_string_append_printf(out, " %s ", clew_direction_preposition(direction));
    clew_scalar_append(out, peer);
}

void clew_describe_event(GString *out, const ClewHistory *history, ClewEvent row) {
    clew_describe_type(out, history, row, TRUE);
    clew_describe_peer(out, history, row);
    guint32 pid = clew_history_pid(history, row);
    g_string_append_printf(out, " on rank %u (", pid);
    if (row < history->n_events)
        g_string_append_printf(out, "event %u", row - history->first[pid]);
    else
        g_string_append(out, "pending");
    clew_describe_site(out, ", ", clew_history_location(history, row));
    g_string_append_c(out, ')');
}

void clew_describe_call(GString *out, const ClewHistory *history, ClewEvent row) {
    static const char *const nouns[CLEW_N_TYPES] = {
        "a send",         "a receive",    "a multicast",      "a collective",
        "a phase marker", "a user event", "a one-sided call", "a file access",
    };
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    call = call ? call : clew_history_text(history, CLEW_FIELD_OP, row);
    g_string_append(out, call ? call : nouns[clew_history_type(history, row)]);
    clew_describe_site(out, " at ", clew_history_location(history, row));
}

void clew_describe_ranks(GString *out, const char *noun, const GArray *ranks) {
    g_autoptr(GArray) sorted = g_array_copy((GArray *)ranks);
    clew_ids_sort_unique(sorted);
    if (sorted->len == 1)
        g_string_append_printf(out, "%s %u", noun, clew_ids_get(sorted, 0));
    else
        clew_append_ids_briefly(g_string_append(g_string_append(out, noun), "s "), sorted);
}
