/* Some tracks seen through a row of cells, each of which may cover any number of bars. */
#pragma once

#include "timeline/colouring.h"

typedef struct {
    guint32 bar; /* the longest of the tone that prevails, or CLEW_NONE */
    guint16 tone;
    guint8 busy;       /* how much of the cell lies in calls, up to 255 */
    guint8 is_crowded; /* it has other bars too */
} ClewTimeCell;

typedef struct {
    const ClewColouring *colouring;
    const double *edges; /* the times at which the cells begin, and one more */
    guint n_cells;
    guint32 first_rank;
    guint32 end_rank;
    guint32 track; /* one of the first rank's, or CLEW_NONE for all */
} ClewStrip;

/* A whole run in strips, to draw from where bars are too many to visit. It is immutable. */
typedef struct {
    double *edges;
    guint n_cells;   /* of a strip */
    guint32 n_ranks; /* of a strip */
    guint n_strips;
    ClewTimeCell *cells;
} ClewSummary;

/* With about that many. Half of its cells go where the bars are densest. `finer` may be NULL. */
ClewSummary *clew_summary_new(const ClewColouring *colouring, guint n_strips, guint n_cells,
                              const ClewSummary *finer);
ClewSummary *clew_summary_ref(const ClewSummary *summary);
void clew_summary_unref(ClewSummary *summary);

/* Finds what prevails in each cell. It goes by the summary, if there is one that is fine enough. */
void clew_strip_blend(const ClewStrip *strip, const ClewSummary *summary, ClewTimeCell *cells);

/* Where a rank has few bars in view, gives a cell to each that is shorter than one. */
void clew_strip_add_slivers(const ClewStrip *strip, ClewTimeCell *cells);

/* These give for each cell a bar of it, or CLEW_NONE: one that is in a set, or the rarest of the
 * rare ones whose families have at most `most` bars. */
void clew_strip_find(const ClewStrip *strip, const ClewIdSet *set, guint32 *found);
void clew_strip_find_rare(const ClewStrip *strip, double most, guint32 *found);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSummary, clew_summary_unref)
