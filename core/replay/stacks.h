/* Names the frames of a live rank's stack, from the program as it is built now. */
#pragma once

#include "base/quark.h"

typedef struct {
    ClewQuark function; /* or 0 */
    ClewQuark file;     /* the source's path, or else the module's */
    int line;           /* 0 without a source */
    guint64 address;    /* the program counter, as a debugger has it */
} ClewLiveFrame;

/* The programs and libraries that have been opened so far, by path. */
typedef GHashTable ClewModules;

ClewModules *clew_modules_new(void);

/* From the lines of a rank's report. An inlined call has a frame of its own. */
GArray *clew_modules_read_stack(ClewModules *modules, const char *text);

/* "file:line", or without a source "function in module". */
void clew_append_frame_place(GString *out, const ClewLiveFrame *frame);
