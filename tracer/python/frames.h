/* The frames of CPython 3.8 to 3.14, read from the interpreter's memory. All but the first function
 * are safe in a signal handler: they allocate nothing, and never take the GIL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const void *code;
    int instruction; /* in bytes; negative before the first */
    bool is_entry;   /* the outermost frame of one native call of the evaluator */
} ClewPythonFrame;

/* The names are UTF-8 and end in a zero. A path that is too long loses its start. */
typedef struct {
    char function[128];
    char file[512];
    int line; /* 0 if there is none */
} ClewPythonLine;

/* Looks for an interpreter in the process, which is cheap to do again. Until one is found, there
 * are no frames. An unknown version or a debug build is not found. */
bool clew_python_find(void);

/* Whether a native frame, known by _Unwind_GetRegionStart(), runs Python frames: those up to and
 * including the next entry. */
bool clew_python_is_evaluator(uintptr_t function_start);

/* Those of the calling thread, innermost first. They hold until the thread runs Python again. */
size_t clew_python_frames(ClewPythonFrame *frames, size_t room);

/* The same for another thread that stands still, given its PyThreadState. */
size_t clew_python_frames_of(const void *thread, ClewPythonFrame *frames, size_t room);

void clew_python_describe(const ClewPythonFrame *frame, ClewPythonLine *line);

/* A hash of what the frame's description comes from. An address will not do, since new code often
 * takes the place of code that was freed. */
uint64_t clew_python_identity(const ClewPythonFrame *frame);
