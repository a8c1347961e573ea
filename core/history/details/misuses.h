/* What a recorded program did wrong with the buffers of its operations. */
#pragma once

#include "history/history.h"

/* Causes come before what they cause. */
typedef enum {
    CLEW_BUFFER_MISTYPED, /* its datatype contradicts its variable's type */
    CLEW_BUFFER_OVERRUN,  /* it runs past its variable */
    CLEW_BUFFER_UNMAPPED,
    CLEW_BUFFER_TEMPORARY, /* a copy of an array section, in a frame */
    CLEW_BUFFER_FREED,
    CLEW_BUFFER_RETURNED,
    CLEW_BUFFER_SHARED,
    CLEW_BUFFER_STORED, /* these two by a line of an instrumented program */
    CLEW_BUFFER_LOADED,
    CLEW_BUFFER_MODIFIED,
    CLEW_BUFFER_OVERSTATED, /* a receive's count runs past its variable, though no data did */
    CLEW_N_BUFFER_FAULTS,
} ClewBufferFault;

typedef struct {
    ClewCall start;
    ClewCall end;    /* that completed it or hangs on it, or CLEW_NONE */
    ClewEvent event; /* or CLEW_NONE */
    ClewQuark datatype;
    gint32 peer; /* of a point-to-point message; else, or if it is not known, negative */
    guint8 is_incoming;
    guint8 is_collective;
    guint8 is_complete;
    guint8 is_origin; /* of a one-sided operation */
    guint8 is_window; /* the memory of one */
} ClewMisusedBuffer;

typedef struct {
    ClewBufferFault fault;
    guint32 pid;
    ClewMisusedBuffer buffer;
    ClewMisusedBuffer other; /* that it shares bytes with, which started no later, or itself */
    ClewCall noticed;        /* by which it had changed or lost its frame; else CLEW_NONE */
    ClewRelease release;     /* of a freed one */
    ClewStack stack;         /* that freed, loaded or stored it */
    ClewQuark name;          /* of the variable, or of the routine that returned; or 0 */
    ClewQuark type;          /* of the variable */
    guint64 offset;          /* within the variable */
    guint64 size;            /* how far it reaches, and how far it could */
    guint64 room;
} ClewBufferMisuse;
