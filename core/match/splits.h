/* Finds the ways to deal a run of events to the operands of a shuffle, one event at a time. */
#pragma once

#include "match/views.h"

typedef struct {
    guint32 deal; /* the last of its deals, or CLEW_NONE */
    guint32 length;
} ClewSplit;

typedef struct {
    GArray *events;     /* the run, as far as any split gets */
    GArray *positions;  /* the machine's position after each */
    GArray *deals;      /* each gives an event to an operand and points at the deal before */
    GArray *candidates; /* ClewSplit: the splits that complete every operand, best last */
    /* Guards that use the shuffle's own labels, and <: :>, were taken on trust. All splits are
     * then listed, not just the leftmost of each length, and the machine has the last word. */
    gboolean unverified;
    guint32 verified_length; /* other splits of this length are passed over; at first CLEW_NONE */
    ClewEvent obstacle;      /* the event after the run, or CLEW_NONE */
} ClewSplits;

typedef struct ClewSplitter ClewSplitter;

ClewSplitter *clew_splitter_new(ClewViews *views);
void clew_splitter_free(ClewSplitter *splitter);

/* Returns the splits of the empty run, even with `error` set. */
ClewSplits *clew_splitter_begin(ClewSplitter *splitter, const ClewPattern *shuffle,
                                gboolean binds_labels, GError **error);

/* Extends the run. Returns FALSE if no operand can have the event. */
gboolean clew_splitter_deal(ClewSplitter *splitter, ClewSplits *splits, ClewEvent event,
                            guint32 position, GError **error);

/* The event patterns that the unfinished operands could take next, after the preferred deals. */
GPtrArray *clew_splitter_list_wanted(const ClewSplitter *splitter);

/* In steps, of the next deal. */
guint64 clew_splitter_cost(const ClewSplitter *splitter);

gboolean clew_splits_next(ClewSplits *splits, ClewSplit *split);

/* The operand of each event of a split. */
guint32 *clew_splits_owners(const ClewSplits *splits, ClewSplit split);
void clew_splits_free(ClewSplits *splits);
