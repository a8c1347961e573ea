/* Which way a one-sided or file event moves data, and whom a step of an epoch waits for. */
#pragma once

#include "history/one-sided/handovers.h"

/* As its own rank sees it. An atomic that also fetches goes outward. */
typedef enum { CLEW_NO_DATA, CLEW_OUTWARD, CLEW_INWARD } ClewDirection;

static inline gboolean clew_type_is_access(ClewType type) {
    return type == CLEW_ONE_SIDED || type == CLEW_FILE;
}

static inline const ClewFunction *clew_history_op(const ClewHistory *history, ClewEvent row) {
    static _Thread_local ClewOpCache cache;
    return clew_cached_op(&cache, clew_history_quark(history, CLEW_FIELD_OP, row));
}

static inline ClewDirection clew_function_direction(const ClewFunction *function) {
    return function->writes ? CLEW_OUTWARD : function->reads ? CLEW_INWARD : CLEW_NO_DATA;
}

/* CLEW_NO_DATA for a step of an epoch, and for any row that is neither an O nor an F. */
static inline ClewDirection clew_history_direction(const ClewHistory *history, ClewEvent row) {
    ClewType type = clew_history_type(history, row);
    if (type == CLEW_FILE)
        return g_strcmp0(clew_history_text(history, CLEW_FIELD_OP, row), CLEW_FILE_READ_OP) == 0
                   ? CLEW_INWARD
                   : CLEW_OUTWARD;
    if (type != CLEW_ONE_SIDED)
        return CLEW_NO_DATA;
    return clew_function_direction(clew_history_op(history, row));
}

static inline gboolean clew_history_is_remote_access(const ClewHistory *history, ClewEvent row) {
    return clew_history_type(history, row) == CLEW_ONE_SIDED &&
           clew_history_direction(history, row) != CLEW_NO_DATA;
}

/* The rank whose window a remote access goes to, or CLEW_NONE. */
static inline guint32 clew_history_target(const ClewHistory *history, ClewEvent row) {
    if (!clew_history_is_remote_access(history, row))
        return CLEW_NONE;
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    return peer >= 0 && peer < history->n_procs ? (guint32)peer : CLEW_NONE;
}

/* The latest of the events that hand over to a row, or CLEW_NONE. */
static inline ClewEvent clew_history_last_handover(const ClewHistory *history, ClewEvent row) {
    guint n;
    const ClewEdge *edges = clew_history_handovers_to(history, row, &n);
    ClewEvent last = CLEW_NONE;
    for (guint i = 0; i < n; i++)
        if (last == CLEW_NONE || clew_history_seconds(history, CLEW_FIELD_TIME, edges[i].from) >
                                     clew_history_seconds(history, CLEW_FIELD_TIME, last))
            last = edges[i].from;
    return last;
}

/* What stands between an O and its peer: "to", "from", or "for" with a step of an epoch. */
static inline const char *clew_direction_preposition(ClewDirection direction) {
    return direction == CLEW_OUTWARD ? "to" : direction == CLEW_INWARD ? "from" : "for";
}
