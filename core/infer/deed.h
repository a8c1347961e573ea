/* What an event does, apart from where and when. Deeds of different runs can be compared. */
#pragma once

#include "history/history.h"

#define CLEW_NO_SIZE CLEW_NIL_CODE

typedef struct {
    ClewType type;   /* CLEW_MULTICAST at both ends of one */
    GQuark op;       /* of a collective or multicast */
    ClewValue label; /* a message's tag or a marker's name, or nil */
    guint32 peer;    /* or the root, or CLEW_NONE */
    gint64 size;     /* or CLEW_NO_SIZE */
    GQuark comm;
    GQuark site;
    gboolean is_wildcard;
} ClewDeed;

ClewDeed clew_deed_of(const ClewHistory *history, ClewEvent row);

/* CLEW_NIL_CODE where the field has a value of another kind, or none. */
static inline gint64 clew_code_of(const ClewHistory *history, ClewField field, ClewEvent row,
                                  ClewKind kind) {
    const ClewColumn *column = clew_history_column(history, field);
    gint64 code = clew_column_code(column, row);
    return code != CLEW_NIL_CODE && (column->kinds ? column->kinds[row] : column->kind) == kind
               ? code
               : CLEW_NIL_CODE;
}

static inline gint64 clew_integer_of(const ClewHistory *history, ClewField field, ClewEvent row) {
    return clew_code_of(history, field, row, CLEW_INT);
}

/* 0 where it is not text. */
static inline GQuark clew_quark_of(const ClewHistory *history, ClewField field, ClewEvent row) {
    return (GQuark)clew_code_of(history, field, row, CLEW_STRING);
}

/* Whether the order of its completion is up to timing, as with wildcards and MPI_Waitany. */
gboolean clew_is_racy(const ClewHistory *history, ClewEvent row);

/* Whether the trace says that the rank did not reach its end, and that it broke off by itself. */
gboolean clew_rank_is_unfinished(const ClewHistory *history, guint32 pid);
gboolean clew_rank_crashed(const ClewHistory *history, guint32 pid);

gboolean clew_run_is_unfinished(const ClewHistory *history);
gboolean clew_run_has_unread_message(const ClewHistory *history);

gboolean clew_comm_is_world(GQuark comm);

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
