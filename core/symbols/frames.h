/* Names the frames at the addresses of one module, from its symbols and its DWARF. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>

typedef struct ClewFrameNamer ClewFrameNamer;

/* The module's name is the path from which the process loaded it. */
ClewFrameNamer *clew_frame_namer_new(Dwfl_Module *module);
void clew_frame_namer_free(ClewFrameNamer *namer);

/* See clew_symbols_frames(). */
GArray *clew_frame_namer_frames(ClewFrameNamer *namer, guint64 address);
