/* Decodes the arguments with which a call was entered. */
#pragma once

#include "formats/stream/stream.h"

typedef struct {
    ClewRankComm *comm; /* NULL where there is no such message */
    gint32 peer;        /* a world rank, or one of the stream's negative codes */
    gint32 tag;
    gint64 bytes; /* negative if unknown */
    ClewQuark datatype;
    guint32 signature;
} ClewMessage;

typedef struct {
    ClewMessage sent; /* of a collective too, with its root as the peer */
    ClewMessage wanted;
    ClewAttributes attributes; /* what only a collective's arguments say of it */
    gint64 number;             /* an abort's code, or a marker's level */
    guint64 age;               /* requests that were handed out after the call began */
    guint32 n_handles;         /* requests, or the one matched message */
    ClewBytes handles;         /* good until the stream is closed, as `fields` is */
    ClewQuark marker_name;     /* or 0 */
    ClewBytes fields;
    ClewArgumentFlaw flaw; /* the first */
} ClewArguments;

typedef struct {
    gint64 source; /* in the communicator, or one of the stream's negative codes */
    gint32 tag;
    gint64 bytes;
} ClewStatus;

ClewArguments clew_read_arguments(const ClewStream *stream, ClewCallRole role, ClewBytes *body);
ClewStatus clew_read_status(ClewBytes *body);

/* Returns FALSE after the last. */
gboolean clew_read_field(ClewBytes *fields, ClewQuark *name, ClewValue *value);
