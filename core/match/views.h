/* Which events a chain can see: one view for each nesting of filters, kept current as events are
 * removed and put back, so that hidden events are never scanned twice. */
#pragma once

#include "base/containers/skip-set.h"
#include "sheet/eval.h"

typedef struct ClewView {
    const struct ClewView *parent;
    const ClewPattern *filter;
    guint64 *named; /* the events that it sees unless they are removed */
    ClewSkipSet visible;
} ClewView;

typedef struct {
    const ClewHistory *history;
    ClewEval *eval;
    ClewView *whole;    /* without any filter */
    GPtrArray *all;     /* `whole` first */
    GHashTable *guards; /* what is known of each guard that reads no label, and of each count */
    /* By process: no view has an event before it. P-chains move it as they take and return events.
     */
    ClewEvent *fronts;
} ClewViews;

/* `available` has a bit for each event that is not removed and lies between the cursors. */
void clew_views_init(ClewViews *views, const ClewContext *context, const guint64 *available);
void clew_views_clear(ClewViews *views);

/* `filter` may be NULL, and has to outlive the views. */
const ClewView *clew_views_narrow(ClewViews *views, const ClewView *parent,
                                  const ClewPattern *filter, GError **error);

void clew_views_remove(ClewViews *views, ClewEvent event);
void clew_views_put_back(ClewViews *views, ClewEvent event);

/* Where a count that depends only on the rank is kept; CLEW_NONE until it is set. Else NULL. */
guint32 *clew_views_recall_count(ClewViews *views, const ClewExpr *expr, guint32 pid);

/* Whether the guard of an event pattern holds at an event of its class. */
gboolean clew_views_test_guard(ClewViews *views, const ClewPattern *pattern, ClewEvent event,
                               GError **error);

static inline gboolean clew_views_matches(ClewViews *views, const ClewPattern *pattern,
                                          ClewEvent event, GError **error) {
    return clew_event_class_has(&pattern->event, views->history, event) &&
           (!pattern->expr || clew_views_test_guard(views, pattern, event, error));
}

/* The first visible event of a process from `position` on, or CLEW_NONE. */
static inline ClewEvent clew_view_next(const ClewView *view, const ClewHistory *history,
                                       guint32 pid, ClewEvent position) {
    ClewEvent event = clew_skip_set_next(&view->visible, position);
    return event < history->first[pid + 1] ? event : CLEW_NONE;
}
