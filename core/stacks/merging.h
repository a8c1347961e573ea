/* Ranks with equal stacks as classes, and those as one tree of the frames that they share. */
#pragma once

#include "base/rank-groups.h"
#include "stacks/sample.h"

typedef struct {
    ClewStack stack;
    gboolean is_main; /* of main threads, or of one that faulted */
    gboolean has_faulted;
    GArray *ranks; /* ascending */
    GArray *path;  /* see clew_stack_path() */
} ClewStackClass;

typedef struct {
    ClewStackSample *sample; /* folded, unless all was asked for */
    GPtrArray *classes;      /* main before others; in each, faults first and then the smallest */
    guint n_main_classes;
    GArray *ranks;        /* those that have a stack */
    ClewRankGroups notes; /* in the order of their lowest ranks */
} ClewMergedStacks;

ClewMergedStacks *clew_stacks_merge(const ClewStackSample *sample, gboolean shows_all);
void clew_merged_stacks_free(ClewMergedStacks *merged);

/* A run of frames that some classes share, and then the ways in which they part. */
typedef struct {
    const ClewStackClass *first; /* the frames are `from` up to `to` of its path */
    guint from, to;
    GArray *ranks;
    GPtrArray *branches; /* by the sizes of their first classes, and then by their own */
} ClewStackBranch;

/* The tree of the main classes, or of the others. NULL if there are none. */
ClewStackBranch *clew_stack_branch_new_root(const ClewMergedStacks *merged, gboolean is_main);
void clew_stack_branch_free(ClewStackBranch *branch);

/* The depth of its next frame, or of the one after a recursion that repeats this one. */
guint clew_stack_branch_skip_repeats(const ClewStackBranch *branch, const ClewStacks *stacks,
                                     guint depth);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewMergedStacks, clew_merged_stacks_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStackBranch, clew_stack_branch_free)
