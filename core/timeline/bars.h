/* All the bars of a timeline, indexed by rank and time. It is immutable.
 *
 * A bar stands for a call or a row, as its clock says; that is its id. Bars are numbered track by
 * track, and within a track they follow each other without overlapping. */
#pragma once

#include "base/containers/id-set.h"
#include "timeline/clock.h"

/* One thread of a rank. A thread whose calls overlap has further tracks for those. */
typedef struct {
    guint32 first;
    guint32 end;
    guint32 thread;
    guint16 nesting;
    guint16 n_frames; /* of its deepest stack */
} ClewTrack;

typedef struct {
    ClewClock clock; /* this holds a reference to its history */
    guint32 count;
    double *starts; /* infinite for a bar without a time, which is in no track */
    float *lengths;
    /* What to add to a bar to get its id, and the reverse. Mostly zeros, which take no memory. */
    guint32 *to_id;
    guint32 *to_bar;
    GArray *tracks;
    guint32 *first_track; /* of each rank, and their count at the end */
    ClewIdSet *troubled;  /* the bars that are pending or unmatched */
} ClewBars;

ClewBars *clew_bars_new(const ClewClock *clock);
ClewBars *clew_bars_ref(const ClewBars *bars);
void clew_bars_unref(ClewBars *bars);

static inline guint32 clew_bar_id(const ClewBars *bars, guint32 bar) {
    return bar + bars->to_id[bar];
}

/* CLEW_NONE for CLEW_NONE. */
static inline guint32 clew_bar_with_id(const ClewBars *bars, guint32 id) {
    return id == CLEW_NONE ? id : id + bars->to_bar[id];
}

static inline ClewInterval clew_bar_interval(const ClewBars *bars, guint32 bar) {
    return (ClewInterval){bars->starts[bar], bars->starts[bar] + bars->lengths[bar]};
}

static inline const ClewTrack *clew_bars_track(const ClewBars *bars, guint32 index) {
    return &g_array_index(bars->tracks, ClewTrack, index);
}

/* The bar that times a row, or CLEW_NONE. */
guint32 clew_bar_of_row(const ClewBars *bars, ClewEvent row);

/* Those that start and end it, which may be the same, or CLEW_NONE. */
void clew_bars_of_row(const ClewBars *bars, ClewEvent row, guint32 ends[2]);

ClewCallSite clew_bar_site(const ClewBars *bars, guint32 bar);
gboolean clew_bar_is_pending(const ClewBars *bars, guint32 bar);

/* The first of the bars from..end-1 of one track that is not over before `time`, or `end`. It is
 * quickest if that lies near `from`. */
guint32 clew_bars_seek(const ClewBars *bars, guint32 from, guint32 end, double time);

/* The part of a track that meets an interval. */
ClewTrack clew_bars_within(const ClewBars *bars, guint32 track, ClewInterval interval);

/* The bars with these ids. */
ClewIdSet *clew_bars_with_ids(const ClewBars *bars, const ClewIdSet *ids);

/* The first event of a rank that a call or a later one times. */
ClewEvent clew_first_event_from_call(const ClewHistory *history, guint32 rank, ClewCall call);

static inline gboolean clew_is_unmatched(const ClewHistory *history, ClewEvent row) {
    return row < history->n_events && history->link[row] == CLEW_NONE &&
           clew_history_type(history, row) <= CLEW_READ &&
           !(history->dropped && history->flags[row] & CLEW_FLAG_UNCERTAIN);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewBars, clew_bars_unref)
