/* Ranks against time, with a bar for each call. Where bars are too many to tell apart it shows the
 * colour that prevails, with the rare ones on top. */
#pragma once

#include "history/time-range.h"
#include "plot/drawing.h"
#include "timeline/bands.h"
#include "timeline/lanes.h"
#include "timeline/strip.h"
#include "view/search.h"

/* What clew_timeline_prepare() works out. */
typedef struct {
    ClewBars *bars;
    ClewColouring *colouring;
    ClewSummary *summary; /* NULL while the bars are few */
    ClewSummary *overview;
    ClewBands *bands;    /* NULL without a table */
    ClewIdSet *selected; /* bars; NULL unless a node between the root and the leaves is selected */
    ClewIdSet *found;    /* bars; NULL without a search */
    GArray *path;        /* ClewLeg; NULL until it is first shown */
} ClewTimelineIndexes;

/* Any pointer but the first may be NULL. */
typedef struct {
    ClewState *state;
    ClewClock clock;
    ClewTable *table;
    ClewColourBy colour_by;
    ClewQuark attribute;
    ClewIdSet *differing; /* the events whose data differs from that of good runs */
    gboolean shows_messages;
    gboolean shows_path;
    GArray *unfolded; /* ranks, ascending */
    guint32 node;     /* the selection, as a document has it */
    ClewEvent event;
    ClewCall call;
    GArray *pointed_out; /* rows that get a halo */
    GArray *halted_at;   /* the cut that a replay stands at */
    ClewSearch *search;
    ClewTimeRange range; /* without ranks if there is none */
    ClewTimelineIndexes indexes;
} ClewTimeline;

/* Coloured by kind, with its messages and with nothing selected. It holds no references. */
ClewTimeline clew_timeline_plain(const ClewState *state, const ClewClock *clock);

/* A copy in a g_atomic_rc_box, with references of its own and no indexes. */
ClewTimeline *clew_timeline_new(const ClewTimeline *wanted);
void clew_timeline_clear(ClewTimeline *timeline);
void clew_timeline_unref(ClewTimeline *timeline);

/* This may take long, and comes before all below. It shares what it can with `earlier`, which may
 * be NULL. */
void clew_timeline_prepare(ClewTimeline *timeline, const ClewTimeline *earlier);

void clew_timeline_draw(const ClewTimeline *timeline, ClewDrawing *drawing);

/* What the subject of a target stands for. */
typedef enum {
    CLEW_PART_ROW,
    CLEW_PART_CALL,
    CLEW_PART_RANK,
    CLEW_PART_FRAME, /* by its ClewStack */
    CLEW_PART_NODE,
} ClewPartKind;

typedef struct {
    ClewPartKind kind;
    guint32 id;
} ClewPart;

/* CLEW_NONE on a trace with more parts than there are numbers. */
guint32 clew_timeline_subject(const ClewTimeline *timeline, ClewPart part);
ClewPart clew_timeline_part(const ClewTimeline *timeline, guint32 subject);

/* The subject of a row's bar. */
guint32 clew_timeline_subject_of_row(const ClewTimeline *timeline, ClewEvent row);

char *clew_timeline_describe(const ClewTimeline *timeline, guint32 subject);

static inline ClewRankLanes clew_timeline_lanes(const ClewTimeline *timeline) {
    return (ClewRankLanes){timeline->indexes.bars, timeline->unfolded,
                           timeline->state->history->n_procs};
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTimeline, clew_timeline_unref)
