/* The Python frames of another process, read from its interpreter's memory. */
#pragma once

#include "base/stacks.h"

#include <elfutils/libdwfl.h>

typedef struct {
    ClewStackFrame frame;
    ClewQuark path;
    gboolean is_entry; /* the outermost of those that one native call of the evaluator runs */
} ClewScriptFrame;

typedef struct ClewInterpreter ClewInterpreter;

/* NULL unless the module is a CPython whose layout is known. Free it with g_free(). */
ClewInterpreter *clew_interpreter_find(Dwfl_Module *module, int pid);

/* ClewScriptFrame, innermost first, of a thread that stands still. Before Python 3.11, only the
 * main thread has any. */
GArray *clew_interpreter_frames(const ClewInterpreter *python, int thread);
