/* What an event does, apart from where and when. Deeds of different runs can be compared. */
#pragma once

#include "history/history.h"

#define CLEW_NO_SIZE CLEW_NIL_CODE

typedef struct {
    ClewType type;   /* CLEW_MULTICAST at both ends of one */
    ClewQuark op;    /* of a collective or multicast */
    ClewValue label; /* a message's tag or a marker's name, or nil */
    guint32 peer;    /* or the root, or CLEW_NONE */
    gint64 size;     /* or CLEW_NO_SIZE */
    ClewQuark comm;
    ClewQuark site;
    gboolean is_wildcard;
    guint32 reduction; /* as its attributes have it, or 0 */
} ClewDeed;

ClewDeed clew_deed_of(const ClewHistory *history, ClewEvent row);

/* Whether a receive or a collective was completed by MPI_Waitany, a test or a poll. */
gboolean clew_is_chosen(const ClewHistory *history, ClewEvent row);

/* Whether it is a receive whose order is up to timing: a wildcard, or a chosen one. */
gboolean clew_is_racy(const ClewHistory *history, ClewEvent row);

/* Whether the trace says how the rank ended, that it did not reach its end, and that it broke off
 * by itself. */
gboolean clew_rank_has_ending(const ClewHistory *history, guint32 pid);
gboolean clew_rank_is_unfinished(const ClewHistory *history, guint32 pid);
gboolean clew_rank_crashed(const ClewHistory *history, guint32 pid);

/* Whether the rank went on after its trace ends, as at the size limit or in a damaged stream. */
gboolean clew_rank_is_truncated(const ClewHistory *history, guint32 pid);

gboolean clew_run_is_truncated(const ClewHistory *history);
gboolean clew_run_is_unfinished(const ClewHistory *history);

/* Whether some rank hung, died or is still running, and not just its trace ends early. */
gboolean clew_run_broke_off(const ClewHistory *history);
gboolean clew_run_has_unread_message(const ClewHistory *history);

gboolean clew_comm_is_world(ClewQuark comm);

static inline gboolean clew_type_is_message(ClewType type) {
    return type == CLEW_WRITE || type == CLEW_READ;
}

static inline gboolean clew_type_is_marker(ClewType type) {
    return type == CLEW_PHASE || type == CLEW_USER;
}

static inline guint64 clew_label_code(ClewValue label) {
    if (label.kind == CLEW_NIL)
        return (guint64)CLEW_NIL_CODE;
    return label.kind == CLEW_STRING ? (guint64)1 << 62 | label.string : (guint64)label.integer;
}
