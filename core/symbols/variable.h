/* A variable of the program, as seen from a place within it. */
#pragma once

#include "base/quark.h"
#include "format/stream-format.h"

/* A place in a module's data, or in a frame of its code. */
typedef struct {
    guint64 address; /* in the module; of a frame, the address that its callee returns to */
    gboolean is_in_frame;
    gint64 from_frame_end; /* which is DWARF's canonical frame address */
    gint64 from_frame_pointer;
} ClewStorage;

typedef struct {
    ClewQuark name; /* 0 if nothing is known */
    ClewQuark type;
    guint64 size; /* of a member of a common block, up to the block's end */
    guint64 offset;
    /* The innermost member at that place, or the variable itself, if it has numbers of one type. */
    ClewNumberClass numbers;
    guint64 width;
    guint64 member_room; /* from the place on */
    ClewQuark member;    /* "grid.count" */
    ClewQuark member_type;
    /* The place is not in the variable, but in a copy of a section of it that the compiler has made
     * for the first argument of an MPI call. */
    gboolean is_copy;
} ClewVariable;
