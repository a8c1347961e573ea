/* Call stacks, stored as a tree: a frame is kept once for each chain of callers that reaches it. */
#pragma once

#include "base/quark.h"

/* Its innermost frame, which leads to the others. Equal stacks have equal numbers. */
typedef guint32 ClewStack;

enum { CLEW_NO_STACK };

/* Whose code a frame runs, from the most to the least likely to be what a user has to change. */
typedef enum {
    CLEW_CODE_PROGRAM,
    CLEW_CODE_SYSTEM,  /* a library, header or Python package that came with the system */
    CLEW_CODE_RUNTIME, /* MPI and its bindings, an interpreter, the C library, Clew itself */
} ClewCodeOwner;

typedef struct {
    ClewStack caller;
    ClewQuark function; /* as its author writes it; 0 if it is not known */
    ClewQuark file;     /* without its folder; 0 if there is no source line */
    guint32 line;
    ClewQuark place; /* "halo.c:270", else "H5Dwrite+0x1c", else "libhdf5.so+0x8f2a0" */
    ClewCodeOwner owner;
    ClewQuark module; /* the path of its program or library, or 0; it tells no frames apart */
} ClewStackFrame;

/* Where one thread was when its process was stopped, asked or killed. */
typedef struct {
    guint32 pid;
    guint32 thread; /* 0 for the process's first; the others count up in no particular order */
    ClewStack stack;
    gboolean has_faulted; /* this thread ended the process, and the stack is that of the cause */
} ClewThreadStack;

typedef struct {
    GArray *frames;    /* ClewStackFrame, by ClewStack; a caller comes before its callees */
    GHashTable *index; /* private */
} ClewStacks;

ClewStacks *clew_stacks_new(void);
void clew_stacks_free(ClewStacks *stacks);

/* The stack that is `frame.caller` with this frame on top. */
ClewStack clew_stacks_push(ClewStacks *stacks, ClewStackFrame frame);

/* The same stack in another table. */
ClewStack clew_stacks_copy(ClewStacks *to, const ClewStacks *from, ClewStack stack);

/* That of CLEW_NO_STACK is all zeros. */
static inline const ClewStackFrame *clew_stack_top(const ClewStacks *stacks, ClewStack stack) {
    return &g_array_index(stacks->frames, ClewStackFrame, stack);
}

static inline ClewStack clew_stack_caller(const ClewStacks *stacks, ClewStack stack) {
    return clew_stack_top(stacks, stack)->caller;
}

/* The part of a stack up to the frame that a user would look at first: the innermost of the
 * program's own with a line, else the innermost that is not the runtime's, else the top. */
ClewStack clew_stack_site(const ClewStacks *stacks, ClewStack stack);

/* ClewStackFrame, innermost first. */
GArray *clew_stack_frames(const ClewStacks *stacks, ClewStack stack);

/* Of "file:line", where the file has no folder; else 0. */
guint32 clew_line_of_site(const char *site);

/* For a trace that has only the text of a site. */
ClewStackFrame clew_frame_of_site(ClewQuark function, ClewQuark site);

/* "solve at halo.c:270", or without a line its place. */
void clew_append_frame(GString *out, const ClewStackFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStacks, clew_stacks_free)
