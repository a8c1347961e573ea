/* Where the ranks of a job were at one time. */
#pragma once

#include "history/history.h"
#include "symbols/source-paths.h"

/* Why a rank has no stack, or what else there is to say of it. */
typedef struct {
    guint32 rank;
    ClewQuark text;
} ClewRankNote;

typedef struct {
    ClewStacks *stacks;
    GArray *threads;          /* ClewThreadStack, whose `pid` is the rank */
    GArray *notes;            /* ClewRankNote */
    ClewSourcePaths *sources; /* known only by attaching */
} ClewStackSample;

ClewStackSample *clew_stack_sample_new(void);
void clew_stack_sample_free(ClewStackSample *sample);
void clew_stack_sample_note(ClewStackSample *sample, guint32 rank, const char *text);

/* A rank has the stacks of its threads, else those of its pending calls, else only a note. The
 * threads are in the order of their ranks. */
ClewStackSample *clew_stack_sample_of_history(const ClewHistory *history);

/* Whether that is likely to have a stack. It is quick to tell. */
gboolean clew_history_has_unfinished_ranks(const ClewHistory *history);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStackSample, clew_stack_sample_free)
