#include "infer/dismissal.h"

static const ClewShare *share_of(const ClewTrial *trial, guint32 pid) {
    for (guint i = 0; i < trial->takings->len; i++)
        if (g_array_index(trial->takings, ClewTaking, i).share.pid == pid)
            return &g_array_index(trial->takings, ClewTaking, i).share;
    return NULL;
}

static gboolean has_lapse(const GArray *lapses, guint count, guint32 pid) {
    for (guint i = 0; i < count; i++)
        if (g_array_index(lapses, ClewLapse, i).pid == pid)
            return TRUE;
    return FALSE;
}

/* A server that is still waiting for a request may yet have meant to answer. */
static gboolean has_moved_on(const ClewExpecter *expecter, guint32 letter, const ClewShare *share) {
    ClewEvent next = clew_next_row(expecter->history, share->pid, share->end);
    if (next == CLEW_NONE)
        return !clew_rank_is_unfinished(expecter->history, share->pid);
    ClewDeed deed = clew_deed_of(expecter->history, next);
    return !clew_type_is_message(deed.type) ||
           clew_site_is_foreign(expecter, clew_model_phase(expecter->model, letter), deed.site);
}

/* Then it is the client that does not take what it was sent. */
static gboolean has_unread_message(const ClewHistory *history, const ClewShare *share,
                                   guint32 client) {
    for (ClewEvent event = share->start; event < share->end; event++)
        if (clew_history_type(history, event) == CLEW_WRITE && history->link[event] == CLEW_NONE &&
            clew_history_integer(history, CLEW_FIELD_PEER, event) == client)
            return TRUE;
    return FALSE;
}

static guint32 server_of(const ClewExpecter *expecter, const ClewLapse *waiting) {
    const ClewHistory *modelled = expecter->model->history;
    guint32 named = clew_deed_of(expecter->history, waiting->found).peer;
    ClewAmount usual =
        clew_amount_of(clew_history_pid(modelled, waiting->dismissal->sent), modelled->n_procs);
    return named != CLEW_NONE ? named
                              : (guint32)clew_amount_value(usual, expecter->history->n_procs);
}

/* Also has the client's lapse say what it waits for. */
static ClewLapse blame_server(const ClewExpecter *expecter, const ClewShare *server,
                              ClewLapse *waiting) {
    ClewEvent sent = waiting->dismissal->sent;
    ClewLapse lapse = {
        .kind = CLEW_DEPARTURE_MISSING,
        .pid = server->pid,
        .position = server->end,
        .found = clew_next_row(expecter->history, server->pid, server->end),
        .has_expected = TRUE,
        .expected = {clew_deed_of(expecter->model->history, sent), .reference = sent},
        .own_round = CLEW_NONE};
    lapse.expected.deed.peer = waiting->pid;
    lapse.expected.deed.label = clew_sort_of(expecter->model->census, sent)->deed.label;
    waiting->expected.deed.label = lapse.expected.deed.label;
    waiting->expected.reference = waiting->dismissal->read;
    return lapse;
}

void clew_report_missing_dismissals(ClewTrial *trial, const ClewExpecter *expecter) {
    const ClewHistory *history = expecter->history;
    guint n_before = trial->lapses->len;
    for (guint i = 0; i < n_before; i++) {
        ClewLapse *waiting = &g_array_index(trial->lapses, ClewLapse, i);
        if (waiting->kind != CLEW_DEPARTURE_BLOCKED || !waiting->dismissal ||
            waiting->dismissal->sent == CLEW_NONE)
            continue;
        const ClewShare *server = share_of(trial, server_of(expecter, waiting));
        if (!server || !has_moved_on(expecter, trial->letter, server) ||
            has_lapse(trial->lapses, n_before, server->pid) ||
            has_unread_message(history, server, waiting->pid))
            continue;
        ClewLapse lapse = blame_server(expecter, server, waiting);
        g_array_append_val(trial->lapses, lapse);
    }
}
