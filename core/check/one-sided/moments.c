#include "check/one-sided/moments.h"

#include "history/attributes.h"
#include "history/order/flow.h"

enum { TAKES = 1, GIVES = 2 };

/* So many calls in a row without an event are taken to pass order on. */
enum { MOST_LOOKED_AT = 256 };

/* A synchronous send returns only once its receive has been posted. */
static guint8 passing_of(const ClewFunction *function, gboolean has_synchronous_sends) {
    ClewCallRole role = function->role;

    if (role == CLEW_CALL_PROBE || role == CLEW_CALL_MATCHING_PROBE ||
        (has_synchronous_sends &&
         (role == CLEW_CALL_COMPLETION || function->mode == CLEW_SEND_SYNCHRONOUS)))
        return TAKES;
    return (function->scope != CLEW_OVER_NONE && function->form != CLEW_FORM_BLOCKING) ||
                   role == CLEW_CALL_START || (has_synchronous_sends && role == CLEW_CALL_RECEIVE)
               ? GIVES
               : 0;
}

ClewMoments clew_moments_new(const ClewHistory *history) {
    const GArray *sites = history->calls.sites;
    const ClewCallSite *all = (const ClewCallSite *)sites->data;
    ClewMoments moments = {history, g_new(guint8, sites->len + 1), CLEW_NONE};
    gboolean has_synchronous_sends = FALSE;
    for (guint i = 0; i < sites->len; i++)
        has_synchronous_sends |= clew_function_of_call(all[i].call)->mode == CLEW_SEND_SYNCHRONOUS;
    for (guint i = 0; i < sites->len; i++)
        moments.passes[i] = passing_of(clew_function_of_call(all[i].call), has_synchronous_sends);
    return moments;
}

void clew_moments_clear(ClewMoments *moments) {
    g_free(moments->passes);
}

static gboolean is_before(const ClewHistory *history, ClewEvent event, ClewCall call) {
    return clew_history_timing_call(history, event) < call;
}

/* Most searches end close to the one before. */
ClewEvent clew_first_event_from(ClewMoments *moments, guint32 pid, ClewCall call) {
    enum { NEAR = 4 };
    const ClewHistory *history = moments->history;
    ClewEvent low = history->first[pid];
    ClewEvent high = history->first[pid + 1];
    if (moments->pid == pid && moments->latest >= low + NEAR &&
        is_before(history, moments->latest - NEAR, call))
        low = moments->latest - NEAR;
    if (moments->pid == pid && moments->latest + NEAR < high &&
        !is_before(history, moments->latest + NEAR, call))
        high = MAX(low, moments->latest + NEAR);
    while (low < high) {
        ClewEvent middle = low + (high - low) / 2;
        if (is_before(history, middle, call))
            low = middle + 1;
        else
            high = middle;
    }
    moments->pid = pid;
    return moments->latest = low;
}

static gboolean any_passes(const ClewMoments *moments, ClewCall from, ClewCall to, guint8 way) {
    for (ClewCall call = from; call < to; call++)
        if (call - from == MOST_LOOKED_AT ||
            moments->passes[clew_call_code(&moments->history->calls, CLEW_CALLS_SITE, call)] & way)
            return TRUE;
    return FALSE;
}

ClewEvent clew_event_before(ClewMoments *moments, guint32 pid, ClewCall call,
                            gboolean *is_unknown) {
    const ClewHistory *history = moments->history;
    ClewEvent next = clew_first_event_from(moments, pid, call + 1);
    gboolean has_last = next > history->first[pid];
    ClewCall since =
        has_last ? clew_history_timing_call(history, next - 1) : history->calls.first[pid];
    if (!any_passes(moments, since, call + 1, TAKES))
        return has_last ? next - 1 : CLEW_NONE;
    *is_unknown = next == history->first[pid + 1];
    return *is_unknown ? CLEW_NONE : next;
}

/* The edges of some collectives leave from the event before them. */
static gboolean leaves_early(const ClewHistory *history, ClewEvent event) {
    const ClewInstance *instance = clew_history_instance(history, event);
    return instance && (instance->n_lists > 0 || instance->flow == CLEW_FLOW_NEIGHBOURS ||
                        clew_history_departure(history, event) != event);
}

ClewEvent clew_event_after(ClewMoments *moments, guint32 pid, ClewCall call, gboolean *is_unknown) {
    const ClewHistory *history = moments->history;
    ClewEvent next = clew_first_event_from(moments, pid, call);
    gboolean has_next = next < history->first[pid + 1];
    ClewCall until =
        has_next ? clew_history_timing_call(history, next) + 1 : history->calls.first[pid + 1];
    if (!any_passes(moments, call, until, GIVES) && !(has_next && leaves_early(history, next)))
        return has_next ? next : CLEW_NONE;
    *is_unknown = next == history->first[pid];
    return *is_unknown ? CLEW_NONE : next - 1;
}

static void note_request(const ClewHistory *history, ClewEvent row, GHashTable *requests) {
    ClewCall start = clew_history_start_call(history, row);
    ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
    if (end != start && end != CLEW_NONE && clew_call_function(&history->calls, start)->object)
        g_hash_table_insert(requests, GUINT_TO_POINTER(start), GUINT_TO_POINTER(end + 1));
}

GHashTable *clew_list_requests(const ClewHistory *history, guint32 pid) {
    GHashTable *requests = g_hash_table_new(NULL, NULL);
    for (ClewEvent row = clew_history_first_other(history, pid),
                   end = clew_history_first_other(history, pid + 1);
         row < end; row++)
        note_request(history, row, requests);
    for (ClewEvent row = history->first[pid]; row < history->first[pid + 1]; row++)
        if (clew_history_type(history, row) == CLEW_COLLECTIVE &&
            clew_history_has_trait(history, row, CLEW_TRAIT_IMMEDIATE))
            note_request(history, row, requests);
    return requests;
}
