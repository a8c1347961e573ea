/* Follows new NaN from rank to rank, in causal order, and so tells sources from consequences. */
#pragma once

#include "check/nans/places.h"

/* All that follows from one source. */
typedef struct {
    const ClewNanOnset *source;
    const ClewNanOnset *witness; /* that showed it to be new: the source, or one that followed it */
    GArray *arrivals;            /* the first ClewBuffer that it brought to each other rank */
    ClewEvent reduction;         /* the first that it entered, or CLEW_NONE */
    gboolean has_moved_on;       /* another rank gave it on, in a later iteration */
} ClewOutbreak;

typedef struct {
    GPtrArray *all; /* ClewOutbreak, in causal order */
    GArray *fills;  /* ClewBuffer: the onsets of usual and of stray NaN that belong to none */
    GArray *strays;
} ClewOutbreaks;

ClewOutbreaks clew_outbreaks_find(const ClewHistory *history, const ClewNanPlaces *places);
void clew_outbreaks_clear(ClewOutbreaks *outbreaks);

/* The end of the events of its rank that came before a buffer was given or got. */
ClewEvent clew_events_before(const ClewHistory *history, ClewBuffer buffer);

/* An arrival is a buffer that the rank got, or one that was put into its window. */
guint32 clew_rank_reached(const ClewHistory *history, ClewBuffer arrival);

/* The row that gave what a Read got, or CLEW_NONE. */
ClewEvent clew_sender_of(const ClewHistory *history, ClewEvent row);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewOutbreaks, clew_outbreaks_clear)
