#include "infer/skipped-peer.h"

/* Whether the rank is blocked in a receive that would take a send of that sort from `sender`. */
static gboolean awaits(const ClewHistory *history, guint32 pid, guint32 sender,
                       const ClewSort *sort) {
    ClewEvent call = clew_blocking_call(history, pid);
    if (call == CLEW_NONE)
        return FALSE;
    ClewDeed deed = clew_deed_of(history, call);
    return deed.type == CLEW_READ && deed.peer == sender &&
           (deed.label.kind == CLEW_NIL ||
            clew_label_code(deed.label) == clew_label_code(sort->deed.label));
}

/* Whether the sort goes once to each rank that does not wait for it, and to no other. */
static gboolean serves_the_rest(const ClewCensus *census, guint32 sender, const ClewSort *sort) {
    const ClewHistory *history = census->history;
    g_autofree guint32 *counts = g_new0(guint32, history->n_procs);
    for (guint i = 0; i < census->channels->len; i++) {
        const ClewSortChannel *channel = &g_array_index(census->channels, ClewSortChannel, i);
        if (channel->pid == sender && channel->peer != CLEW_NONE &&
            clew_census_sort(census, channel->sort) == sort)
            counts[channel->peer] += channel->count;
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (counts[pid] != (pid == sender || awaits(history, pid, sender, sort) ? 0 : 1))
            return FALSE;
    return TRUE;
}

/* Then it may be the receive that names the wrong rank. */
static gboolean has_stray_message(const ClewHistory *history, guint32 sender,
                                  const ClewSort *sort) {
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) != CLEW_WRITE || history->link[event] != CLEW_NONE)
            continue;
        guint32 peer = clew_deed_of(history, event).peer;
        if (peer != CLEW_NONE && awaits(history, peer, sender, sort))
            return TRUE;
    }
    return FALSE;
}

static ClewEvent last_send_of(const ClewHistory *history, guint32 pid) {
    for (ClewEvent event = history->first[pid + 1]; event-- > history->first[pid];)
        if (clew_history_type(history, event) == CLEW_WRITE)
            return event;
    return CLEW_NONE;
}

static ClewLapse blame_sender(const ClewHistory *history, ClewEvent sent, ClewLapse waiting) {
    guint32 sender = clew_history_pid(history, sent);
    ClewLapse lapse = {.kind = CLEW_DEPARTURE_MISSING,
                       .pid = sender,
                       .position = sent + 1,
                       .found = clew_next_row(history, sender, sent + 1),
                       .has_expected = TRUE,
                       .expected = {clew_deed_of(history, sent), .reference = sent},
                       .own_round = CLEW_NONE,
                       .spot = waiting.spot,
                       .step = waiting.step,
                       .overall = waiting.overall};
    lapse.expected.deed.peer = waiting.pid;
    return lapse;
}

static void report_skipped_by(ClewWalk *walk, guint32 sender) {
    const ClewHistory *history = walk->history;
    ClewEvent sent = last_send_of(history, sender);
    if (sent == CLEW_NONE || history->flags[sent] & CLEW_FLAG_PENDING ||
        (clew_next_row(history, sender, sent + 1) == CLEW_NONE &&
         clew_rank_is_unfinished(history, sender)))
        return;
    const ClewSort *sort = clew_sort_of(walk->model->census, sent);
    if (!serves_the_rest(walk->model->census, sender, sort) ||
        has_stray_message(history, sender, sort))
        return;
    for (guint i = 0, count = walk->lapses->len; i < count; i++) {
        ClewLapse waiting = g_array_index(walk->lapses, ClewLapse, i);
        if (waiting.pid == sender || !awaits(history, waiting.pid, sender, sort))
            continue;
        ClewLapse lapse = blame_sender(history, sent, waiting);
        g_array_append_val(walk->lapses, lapse);
    }
}

void clew_report_skipped_peers(ClewWalk *walk) {
    /* Each takes a pass over the run, and a rank that sends to all is among the first. */
    enum { MOST_SENDERS = 4 };
    g_autoptr(GArray) senders = clew_ids_new();
    for (guint i = 0; i < walk->lapses->len; i++) {
        const ClewLapse *lapse = &g_array_index(walk->lapses, ClewLapse, i);
        if (lapse->kind != CLEW_DEPARTURE_BLOCKED)
            return;
        ClewDeed call = clew_deed_of(walk->history, lapse->found);
        if (call.type == CLEW_READ && call.peer != CLEW_NONE)
            clew_ids_add(senders, call.peer);
    }
    clew_ids_sort_unique(senders);
    for (guint i = 0; i < MIN(senders->len, MOST_SENDERS); i++)
        report_skipped_by(walk, clew_ids_get(senders, i));
}
