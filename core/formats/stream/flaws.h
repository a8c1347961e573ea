/* Arguments that MPI refuses, as far as a call's own record shows them. Only a stream of version 1
 * is judged by these: a later one has violations.h. */
#pragma once

#include <glib.h>

typedef enum {
    CLEW_BAD_NOTHING,
    CLEW_BAD_COMM,
    CLEW_BAD_RANK,
    CLEW_BAD_TAG,
    CLEW_BAD_COUNT,
    CLEW_BAD_DATATYPE,
} ClewArgumentFlawKind;

typedef enum { CLEW_PEER_IS_DESTINATION, CLEW_PEER_IS_SOURCE, CLEW_PEER_IS_ROOT } ClewPeerPart;

typedef struct {
    guint8 kind;     /* ClewArgumentFlawKind */
    guint8 part;     /* ClewPeerPart, of a rank */
    guint32 n_ranks; /* that the call could name */
    gint64 value;    /* as the stream has it */
} ClewArgumentFlaw;

/* "the source 6, in a communicator of 6 ranks" */
char *clew_argument_flaw_text(const ClewArgumentFlaw *flaw);
