/* Between ranges of a run, zooms, and places on a drawing. None of this takes long, and a timeline
 * needs only the index of its bars for it, and that only while a rank is unfolded. */
#pragma once

#include "timeline/timeline.h"

/* The times in view. */
ClewInterval clew_timeline_view(const ClewTimeline *timeline, ClewRange zoom);

/* What a box on a drawing takes in. */
ClewTimeRange clew_timeline_range_at(const ClewTimeline *timeline, const ClewDrawing *drawing,
                                     cairo_rectangle_t box);

/* Where a time lies on a drawing, in the middle of a rank's own lane. */
void clew_timeline_locate(const ClewTimeline *timeline, const ClewDrawing *drawing, double time,
                          guint32 rank, double *x, double *y);

/* These give what just holds something, or a range without ranks. Of a large node, they go by a
 * sample. For a part, the timeline has to be prepared. */
ClewTimeRange clew_timeline_range_of_rows(const ClewTimeline *timeline, const GArray *rows);
ClewTimeRange clew_timeline_range_of_selection(const ClewTimeline *timeline);
ClewTimeRange clew_timeline_range_of_part(const ClewTimeline *timeline, ClewPart part);

/* Shows just a range, or shows it with some calls and ranks around it. */
ClewZoom clew_timeline_fit(const ClewTimeline *timeline, const ClewTimeRange *range);
ClewZoom clew_timeline_frame(const ClewTimeline *timeline, const ClewTimeRange *range);

/* All of the run, unless most of that is the start and end of MPI, a hang or a gap. Then its
 * latest events. */
ClewZoom clew_timeline_first_zoom(const ClewClock *clock);

/* Pans along each axis on which none of the range is in view. */
ClewZoom clew_timeline_reveal(const ClewTimeline *timeline, ClewZoom zoom,
                              const ClewTimeRange *range);

/* For when `rank` has been folded or unfolded, which made `after` out of `before`. It keeps the
 * top in place, and makes room to read the new lanes in an area of that height. */
ClewRange clew_timeline_refold(const ClewRankLanes *before, const ClewRankLanes *after,
                               guint32 rank, ClewRange zoom, double height);

/* The same times, for a zoom that is a part of clew_clock_events_axis(). */
ClewRange clew_timeline_rebase(const ClewClock *clock, ClewRange zoom);
