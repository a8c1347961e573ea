/* All that a session knows after some statement. A published state never changes, so any thread
 * may read it, and it shares its histories, trees and columns with its neighbours in time. */
#pragma once

#include "match/match.h"
#include "plot/plot.h"
#include "sheet/bind.h"

typedef struct {
    ClewPlot *plot;
    ClewPlotStyle style;
} ClewShownPlot;

typedef struct {
    ClewStatement *statement;
    ClewTree *tree;
    ClewIdSet *nodes;
    const ClewIdSet *named; /* every node of that name; the tree owns it */
} ClewPartition;

typedef struct {
    ClewHistory *history;
    GHashTable *definitions; /* from a name's quark to its ClewStatement */
    GPtrArray *matches;      /* ClewMatch, each named by its root; ready-made first, latest last */
    GPtrArray *removers;     /* the matches whose events are removed, named or not */
    ClewSheet *sheet;
    GArray *plots;      /* ClewShownPlot; the one shown last is last */
    GArray *partitions; /* ClewPartition */
    /* Cuts, as the events kept on each process, or NULL. */
    GArray *left_cursor;
    GArray *right_cursor;
    GArray *breakpoint;
    GPtrArray *script; /* GRefString: the statements that led here */
} ClewState;

ClewState *clew_state_new(const ClewHistory *history);

/* A draft, to change until it is published. */
ClewState *clew_state_copy(const ClewState *state);
ClewState *clew_state_ref(const ClewState *state);
void clew_state_unref(ClewState *state);

/* These return NULL if there is none. */
const ClewMatch *clew_state_find_match(const ClewState *state, ClewQuark name);
const ClewMatch *clew_state_latest_match(const ClewState *state);

/* The trees of the matches, for a ClewScope. */
GPtrArray *clew_state_list_trees(const ClewState *state);

/* A bit for each event that is not removed and lies between the cursors. */
guint64 *clew_state_available_events(const ClewState *state);

/* Takes a match's name away, with its formulas, plots and partitions. Its events stay removed. */
void clew_state_forget_match(ClewState *draft, ClewQuark name);

void clew_state_add_plot(ClewState *draft, const ClewPlot *plot, ClewPlotStyle style);
void clew_state_add_partition(ClewState *draft, const ClewPartition *partition);
void clew_state_set_sheet(ClewState *draft, ClewSheet *sheet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewState, clew_state_unref)
