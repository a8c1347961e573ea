#include "check/one-sided/ordering.h"

#include "base/containers/hash.h"
#include "history/order/flow.h"
#include "history/order/order.h"
#include "history/order/waits.h"

enum { N_REMEMBERED = 1 << 14 };

struct ClewOrdering {
    ClewSurvey *survey;
    ClewHistory *view; /* with the hidden order; NULL until it is needed */
    ClewOrder *order;
    gint64 horizon;
    ClewEdge known[N_REMEMBERED]; /* the latest that held, by a hash of the two ranks */
};

/* Others may have left a call in which this row's rank was caught, and then lack its edges. */
static gint64 horizon_of_pending(const ClewHistory *history, ClewEvent row) {
    guint32 index = clew_history_instance_index(history, row);
    const ClewInstance *instance = index < history->n_instances ? &history->instances[index] : NULL;
    gint64 horizon = G_MAXINT64;
    if (clew_history_type(history, row) <= CLEW_READ && !instance)
        return horizon;
    if (!instance || clew_history_has_trait(history, row, CLEW_TRAIT_STAND_IN))
        return clew_call_end(&history->calls, clew_history_call_of(history, row));
    for (guint32 slot = instance->first; slot < instance->end; slot++)
        horizon =
            MIN(horizon, clew_call_end(&history->calls,
                                       clew_history_call_of(history, history->members[slot])));
    return horizon;
}

static gint64 find_horizon(const ClewHistory *history) {
    const ClewCalls *calls = &history->calls;
    gint64 horizon = G_MAXINT64;
    guint32 latest_instance = CLEW_NONE;
    for (guint i = 0; i < history->pending->len; i++) {
        ClewEvent row = clew_ids_get(history->pending, i);
        guint32 instance = clew_history_instance_index(history, row);
        if (instance == CLEW_NONE || instance != latest_instance)
            horizon = MIN(horizon, horizon_of_pending(history, row));
        latest_instance = instance;
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        if (history->processes[pid].fate != CLEW_FATE_UNKNOWN &&
            history->processes[pid].fate != CLEW_FATE_RUNNING)
            continue;
        ClewEvent end = history->first[pid + 1];
        horizon = MIN(horizon, end > history->first[pid]
                                   ? clew_call_end(calls, clew_history_call_of(history, end - 1))
                                   : G_MININT64);
    }
    return horizon;
}

ClewOrdering *clew_ordering_new(ClewSurvey *survey) {
    ClewOrdering *ordering = g_new0(ClewOrdering, 1);
    ordering->survey = survey;
    ordering->order = clew_order_new(survey->history);
    ordering->horizon = find_horizon(survey->history);
    return ordering;
}

void clew_ordering_free(ClewOrdering *ordering) {
    clew_order_free(ordering->order);
    g_clear_pointer(&ordering->view, clew_history_free_view);
    g_free(ordering);
}

gint64 clew_ordering_horizon(const ClewOrdering *ordering) {
    return ordering->horizon;
}

/* The event on rank `other` that one of the next few collectives leads to, or CLEW_NONE. It spares
 * a search that would visit every member. */
static ClewEvent meet_soon(const ClewHistory *history, ClewEvent from, guint32 pid, guint32 other) {
    enum { SOON = 8 };
    for (ClewEvent event = from; event < MIN(from + SOON, history->first[pid + 1]); event++) {
        const ClewInstance *instance = clew_history_instance(history, event);
        if (instance && instance->flow == CLEW_FLOW_ALL && instance->n_lists == 0 &&
            clew_history_departure(history, event) == event)
            return clew_history_member_on(history, instance, other);
    }
    return CLEW_NONE;
}

static gboolean search(ClewOrdering *ordering, ClewEvent from, ClewEvent to) {
    if (clew_order_leads_to(ordering->order, from, to))
        return TRUE;
    if (ordering->view)
        return FALSE;
    g_autoptr(GArray) edges = clew_list_hidden_order(ordering->survey);
    ordering->view = clew_history_with_edges(ordering->survey->history, edges);
    clew_order_free(ordering->order);
    ordering->order = clew_order_new(ordering->view);
    return clew_order_leads_to(ordering->order, from, to);
}

gboolean clew_ordering_holds(ClewOrdering *ordering, ClewEvent from, ClewEvent to) {
    const ClewHistory *history = ordering->survey->history;
    if (from == CLEW_NONE || to == CLEW_NONE)
        return FALSE;
    guint32 pid = clew_history_pid(history, from);
    guint32 other = clew_history_pid_near(history, to, pid);
    if (pid == other)
        return from <= to;
    ClewEdge *known = &ordering->known[clew_hash_mix(pid, other) % N_REMEMBERED];
    if (known->from != known->to && from <= known->from && known->to <= to &&
        clew_history_runs_on(history, known->from, pid) &&
        clew_history_runs_on(history, known->to, other))
        return TRUE;
    ClewEvent met = meet_soon(history, from, pid, other);
    if (met > to && !search(ordering, from, to))
        return FALSE;
    *known = (ClewEdge){from, MIN(met, to)};
    return TRUE;
}

/* A meeting with other ranks may pass order on through those. */
static gboolean follows_meeting(const ClewSurvey *survey, const ClewAccess *a, ClewCall b_since,
                                guint32 b_pid) {
    const GArray *parts = survey->meetings.by_call;
    ClewCall next =
        a->end == CLEW_NONE ? CLEW_NONE : clew_history_timing_call(survey->history, a->end);
    for (guint i = clew_first_meeting_from(&survey->meetings, a->until); i < parts->len; i++) {
        const ClewMeetingPart *own = &g_array_index(parts, ClewMeetingPart, i);
        if (own->pid != a->pid || own->start > next)
            break;
        const ClewMeetingPart *other = clew_meeting_part(&survey->meetings, own->instance, b_pid);
        if (!other || other->end <= b_since)
            return TRUE;
    }
    return FALSE;
}

static gboolean precedes_meeting(const ClewSurvey *survey, ClewCall a_until, guint32 a_pid,
                                 const ClewAccess *b, ClewCall last) {
    for (guint i = clew_first_meeting_from(&survey->meetings, b->since + 1); i-- > 0;) {
        const ClewMeetingPart *own = &g_array_index(survey->meetings.by_call, ClewMeetingPart, i);
        if (own->pid != b->pid || own->start < last)
            break;
        const ClewMeetingPart *other = clew_meeting_part(&survey->meetings, own->instance, a_pid);
        if (other ? a_until <= other->start : a_until != CLEW_NONE)
            return TRUE;
    }
    return FALSE;
}

gboolean clew_ordering_meets_between(ClewOrdering *ordering, const ClewAccess *a,
                                     const ClewAccess *b, ClewEvent begin) {
    const ClewHistory *history = ordering->survey->history;
    ClewCall last = begin == CLEW_NONE ? 0 : clew_history_timing_call(history, begin);
    ClewCall b_since = b->since == CLEW_NONE ? last : MAX(last, b->since);
    gboolean ends_at_event = a->until == CLEW_NONE && a->end != CLEW_NONE;
    return (a->until != CLEW_NONE && follows_meeting(ordering->survey, a, b_since, b->pid)) ||
           (b->since != CLEW_NONE &&
            precedes_meeting(ordering->survey,
                             ends_at_event ? clew_history_timing_call(history, a->end) : a->until,
                             ends_at_event ? clew_history_pid(history, a->end) : a->pid, b, last));
}
