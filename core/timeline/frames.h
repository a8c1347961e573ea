/* The routines that a call was made from, as the rows of a flame chart. */
#pragma once

#include "history/calls.h"

/* Of a deeper stack, the outermost are left out. */
enum { CLEW_MOST_FRAME_ROWS = 24 };

typedef struct {
    ClewQuark name;
    ClewStack stack; /* up to this frame; CLEW_NO_STACK where the trace has only names */
    guint64 entry;   /* equal where the same routine was reached in the same way */
} ClewFrameRow;

/* Outermost first, and without those of MPI and other runtimes. Returns how many. */
guint clew_list_frames(const ClewStacks *stacks, ClewCallSite site,
                       ClewFrameRow frames[CLEW_MOST_FRAME_ROWS]);

enum { CLEW_N_RECENT_STACKS = 127 };

/* Starts with `stacks` and zeros. */
typedef struct {
    const ClewStacks *stacks;
    struct {
        ClewStack stack;
        ClewQuark path;
        guint count;
    } recent[CLEW_N_RECENT_STACKS];
} ClewFrameCounter;

/* The same count, but quick for a site like a recent one. */
guint clew_count_frames(ClewFrameCounter *counter, ClewCallSite site);
