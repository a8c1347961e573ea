#include "infer/deed.h"

#include "history/attributes.h"

#include <string.h>

/* A Read that never completed has no instance, but it names its multicast. */
static gboolean reads_multicast(const ClewHistory *history, ClewEvent row, ClewQuark op) {
    if (history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        return TRUE;
    const char *name = op ? clew_quark_text(op) : "";
    return op && (strstr(name, "bcast") || strstr(name, "scatter"));
}

static void add_root(ClewDeed *deed, const ClewHistory *history, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(history, row);
    ClewEvent root = deed->type == CLEW_MULTICAST ? row : instance ? instance->root : CLEW_NONE;
    deed->type = CLEW_MULTICAST;
    if (root == CLEW_NONE)
        return;
    /* A member may have named another root than the one that it was paired with. */
    if (root == row || deed->peer == CLEW_NONE)
        deed->peer = clew_history_pid(history, root);
    deed->op = clew_history_quark(history, CLEW_FIELD_OP, root);
}

/* A receive of what a wildcard probe found names its source, but the program did not choose it. */
static gboolean is_wildcard(const ClewHistory *history, ClewEvent row) {
    return clew_history_integer(history, CLEW_FIELD_WILDCARD, row) == 1 ||
           clew_history_has_trait(history, row, CLEW_TRAIT_ANY_SOURCE | CLEW_TRAIT_ANY_TAG);
}

ClewDeed clew_deed_of(const ClewHistory *history, ClewEvent row) {
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    ClewDeed deed = {
        .type = clew_history_type(history, row),
        .op = clew_history_quark(history, CLEW_FIELD_OP, row),
        .peer = peer >= 0 && peer < history->n_procs ? (guint32)peer : CLEW_NONE,
        .size = clew_history_integer(history, CLEW_FIELD_BYTES, row),
        .comm = clew_history_quark(history, CLEW_FIELD_COMM, row),
        .site = clew_history_quark(history, CLEW_FIELD_SITE, row),
    };
    deed.is_wildcard = deed.type == CLEW_READ && is_wildcard(history, row);
    if (deed.type == CLEW_MULTICAST ||
        (deed.type == CLEW_READ && reads_multicast(history, row, deed.op))) {
        add_root(&deed, history, row);
    } else if (deed.type == CLEW_COLLECTIVE) {
        const ClewAttributes *attributes = clew_history_attributes(history, row);
        deed.reduction =
            attributes && clew_reduction_name(attributes->reduction) ? attributes->reduction : 0;
    } else {
        deed.label = clew_type_is_marker(deed.type) && deed.op
                         ? clew_string(deed.op)
                         : clew_history_get(history, CLEW_FIELD_TAG, row);
        deed.op = 0;
    }
    return deed;
}

/* A table has no traits, but it may name the call. */
gboolean clew_is_chosen(const ClewHistory *history, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    if (type != CLEW_READ && type != CLEW_COLLECTIVE)
        return FALSE;
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    return clew_history_has_trait(history, row, CLEW_TRAIT_CHOSEN) ||
           (call && (strstr(call, "any") || strstr(call, "some") || strstr(call, "Test")));
}

gboolean clew_is_racy(const ClewHistory *history, ClewEvent row) {
    return clew_history_type(history, row) == CLEW_READ &&
           (is_wildcard(history, row) || clew_is_chosen(history, row));
}

gboolean clew_rank_has_ending(const ClewHistory *history, guint32 pid) {
    return history->processes[pid].ending || history->processes[pid].fate != CLEW_FATE_UNKNOWN;
}

/* A stream that was damaged or capped has an ending in words, but no fate. */
gboolean clew_rank_is_unfinished(const ClewHistory *history, guint32 pid) {
    const ClewProcess *process = &history->processes[pid];
    guint n_pending;
    if (clew_history_pending_of(history, pid, &n_pending))
        return TRUE;
    if (process->fate != CLEW_FATE_UNKNOWN)
        return process->fate != CLEW_FATE_FINISHED;
    return process->ending && !g_str_has_prefix(clew_quark_text(process->ending), "finished");
}

gboolean clew_rank_crashed(const ClewHistory *history, guint32 pid) {
    return history->processes[pid].fate == CLEW_FATE_DIED;
}

gboolean clew_rank_is_truncated(const ClewHistory *history, guint32 pid) {
    const ClewProcess *process = &history->processes[pid];
    return process->fate == CLEW_FATE_UNKNOWN && process->ending && history->gaps->len > 0 &&
           clew_rank_is_unfinished(history, pid);
}

gboolean clew_run_is_truncated(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_is_truncated(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_run_is_unfinished(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_is_unfinished(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_run_broke_off(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_rank_is_unfinished(history, pid) && !clew_rank_is_truncated(history, pid))
            return TRUE;
    return FALSE;
}

gboolean clew_run_has_unread_message(const ClewHistory *history) {
    for (ClewEvent event = 0; event < history->n_events; event++)
        if (clew_history_type(history, event) == CLEW_WRITE && history->link[event] == CLEW_NONE)
            return TRUE;
    return FALSE;
}

gboolean clew_comm_is_world(ClewQuark comm) {
    static gsize world;
    if (g_once_init_enter(&world))
        g_once_init_leave(&world, clew_intern("world"));
    return !comm || comm == world;
}
