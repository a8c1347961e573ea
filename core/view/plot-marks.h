/* Which marks of a figure hold an exception, and which a search finds. */
#pragma once

#include "base/diagnostic.h"
#include "match/match.h"
#include "plot/figure.h"
#include "view/search.h"

typedef struct {
    GArray *marks;     /* their indexes */
    GHashTable *notes; /* from each of those to what is wrong there */
} ClewAlarms;

/* For the exceptions to an inferred model, which may be NULL, and for what is out of order in the
 * match of the figure's tree. */
void clew_alarms_init(ClewAlarms *alarms, const ClewFigure *figure, const ClewMatch *match,
                      const GPtrArray *exceptions);
void clew_alarms_clear(ClewAlarms *alarms);

/* A bit for each mark whose node holds a find. It takes a pass over those nodes. */
guint64 *clew_figure_search(const ClewFigure *figure, const ClewSearch *search);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewAlarms, clew_alarms_clear)
