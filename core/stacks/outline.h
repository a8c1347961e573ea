/* Merged stacks as the rows of a tree. A branch's frames stand below one another, so that only a
 * fork indents. */
#pragma once

#include "stacks/merging.h"

enum { CLEW_MOST_STRIP_CELLS = 32 };

typedef enum {
    CLEW_STACK_ROW_BRANCH, /* ranks that share the frames below it */
    CLEW_STACK_ROW_FRAME,
    CLEW_STACK_ROW_FOLD, /* holds the middle of a long chain of frames, or of a wide fork */
    CLEW_STACK_ROW_NOTE, /* on ranks that have no stack, or that died */
} ClewStackRowKind;

typedef struct ClewStackRow ClewStackRow;

struct ClewStackRow {
    ClewStackRowKind kind;
    ClewStackRow *parent; /* NULL at the top */
    guint index;          /* among its siblings */
    GPtrArray *children;  /* NULL if it has none */
    gboolean is_open;     /* at the start */
    char *title;
    char *detail;
    char *names; /* of all the routines and lines that it stands for */
    GArray *ranks;
    guint32 class; /* the first that runs through it; CLEW_NONE if it has no one stack */
    ClewStack stack;
    /* Of a branch: the first class in each stretch of the run's ranks, or CLEW_NONE. */
    guint32 *strip;
};

typedef struct {
    ClewMergedStacks *merged;
    GPtrArray *rows;   /* those at the top */
    GPtrArray *leaves; /* the branch in which each class ends */
    guint n_strip_cells;
} ClewStackOutline;

ClewStackOutline *clew_stack_outline_new(const ClewStackSample *sample, gboolean shows_all);
void clew_stack_outline_free(ClewStackOutline *outline);

static inline const ClewStackClass *clew_stack_outline_class(const ClewStackOutline *outline,
                                                             guint32 class) {
    return outline->merged->classes->pdata[class];
}

/* The branch in which a rank's first class ends, or NULL. */
const ClewStackRow *clew_stack_outline_find_rank(const ClewStackOutline *outline, guint32 rank);

/* That of the smallest class, or NULL. Among equals, one that is not in MPI keeps the rest waiting,
 * and one in MPI_Finalize has done its part. */
const ClewStackRow *clew_stack_outline_find_suspect(const ClewStackOutline *outline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStackOutline, clew_stack_outline_free)
