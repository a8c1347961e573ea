/* What an event does, apart from where and when. Keys of different runs can be compared. */
#pragma once

#include "history/history.h"

#define CLEW_NO_SIZE CLEW_NIL_CODE

typedef struct {
    ClewType type;   /* CLEW_MULTICAST at both ends of one */
    ClewQuark op;    /* of a collective, a multicast, an O or an F */
    ClewValue label; /* a message's tag or a marker's name, or nil */
    guint32 peer;    /* or the root, or CLEW_NONE */
    gint64 size;     /* or CLEW_NO_SIZE */
    gint64 capacity; /* of a receive, or CLEW_NO_SIZE */
    ClewQuark comm;
    ClewQuark site;
    gboolean is_wildcard;
    guint32 reduction; /* as its attributes have it, or 0 */
} ClewEventKey;

ClewEventKey clew_event_key_of(const ClewHistory *history, ClewEvent row);

/* Whether a receive or a collective was completed by MPI_Waitany, a test or a poll. */
gboolean clew_is_chosen(const ClewHistory *history, ClewEvent row);

gboolean clew_comm_is_world(ClewQuark comm);

static inline gboolean clew_type_is_message(ClewType type) {
    return type == CLEW_WRITE || type == CLEW_READ;
}

/* Whether its peer is one that a rule may give, and no root. */
static inline gboolean clew_type_names_peer(ClewType type) {
    return clew_type_is_message(type) || type == CLEW_ONE_SIDED;
}

/* Whether it is a send or a remote access. */
gboolean clew_key_moves_data(const ClewEventKey *key);

static inline guint64 clew_label_code(ClewValue label) {
    if (label.kind == CLEW_NIL)
        return (guint64)CLEW_NIL_CODE;
    return label.kind == CLEW_STRING ? (guint64)1 << 62 | label.string : (guint64)label.integer;
}
