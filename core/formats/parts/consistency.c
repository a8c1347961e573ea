#include "formats/parts/consistency.h"

#include "history/comm-index.h"
#include "history/dropped.h"

typedef struct {
    const ClewReel *reel;
    const ClewHistory *history;
    ClewCall *ends;         /* by rank: the first call that is left out */
    guint8 *lacks_a_member; /* by instance */
} Cut;

static gboolean runs_on(const Cut *cut, gint64 pid) {
    const ClewTape *tape =
        pid >= 0 && pid < cut->reel->tapes->len ? cut->reel->tapes->pdata[pid] : NULL;
    return tape && tape->place.state == CLEW_TAPE_RUNS;
}

static gboolean is_started(const Cut *cut, ClewEvent row) {
    return clew_history_start_call(cut->history, row) <
           cut->ends[clew_history_pid(cut->history, row)];
}

static gboolean awaits_member(const Cut *cut, guint32 instance, const ClewComm *comm,
                              guint32 n_running) {
    guint32 n_awaited = 0;
    for (guint i = 0; comm && i < comm->members->len; i++) {
        guint32 pid = clew_ids_get(comm->members, i);
        n_awaited += runs_on(cut, pid) && !clew_history_dropped_member(cut->history, instance, pid);
    }
    return n_running < n_awaited;
}

static void find_awaited_members(const Cut *cut) {
    const ClewHistory *history = cut->history;
    g_autoptr(ClewCommIndex) comms = clew_comm_index_new(history);
    g_autofree guint32 *n_running = g_new0(guint32, history->n_instances + 1);
    for (ClewEvent row = 0; row < history->n_operations; row++)
        n_running[MIN(clew_history_instance_index(history, row), history->n_instances)] +=
            runs_on(cut, clew_history_pid(history, row)) != FALSE;
    for (guint32 i = 0; i < history->n_instances; i++) {
        const ClewInstance *instance = &history->instances[i];
        cut->lacks_a_member[i] =
            instance->first < instance->end &&
            awaits_member(cut, i, clew_comm_index_find(comms, history->members[instance->first]),
                          n_running[i]);
    }
}

static gboolean lacks_cause(const Cut *cut, ClewEvent event) {
    const ClewHistory *history = cut->history;
    const ClewInstance *instance = clew_history_instance(history, event);
    if (clew_history_type(history, event) != CLEW_READ) {
        const ClewFunction *function =
            clew_call_function(&history->calls, clew_history_start_call(history, event));
        return instance && cut->lacks_a_member[instance - history->instances] &&
               (function->synchrony == CLEW_SYNCS_ALWAYS ||
                (function->synchrony == CLEW_SYNCS_WITH_DATA &&
                 clew_history_code(history, CLEW_FIELD_BYTES, event) > 0));
    }
    ClewEvent source = instance ? instance->root : history->link[event];
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, event);
    if (source != CLEW_NONE)
        return !is_started(cut, source);
    return runs_on(cut, peer) && !clew_history_is_severed(history, event) &&
           !(instance && clew_history_dropped_member(
                             history, (guint32)(instance - history->instances), (guint32)peer));
}

/* What the first abridgement holds cannot be taken back. Returns whether any rank has retreated. */
static gboolean retreat(const Cut *cut) {
    const ClewHistory *history = cut->history;
    gboolean has_retreated = FALSE;
    for (ClewEvent row = 0; row < history->n_operations; row++)
        if (!is_started(cut, row))
            cut->lacks_a_member[MIN(clew_history_instance_index(history, row),
                                    history->n_instances)] = TRUE;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        guint32 pid = clew_history_pid(history, event);
        ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, event);
        if (end < cut->ends[pid] && lacks_cause(cut, event) &&
            !clew_history_abridgement_at(history, pid, end)) {
            cut->ends[pid] = end;
            has_retreated = TRUE;
        }
    }
    return has_retreated;
}

void clew_make_cut_consistent(ClewReel *reel, const ClewHistory *history) {
    const ClewCall *first = history->calls.first;
    g_autofree ClewCall *ends = g_memdup2(first + 1, history->n_procs * sizeof *ends);
    g_autofree guint8 *lacks_a_member = g_malloc0(history->n_instances + 1);
    Cut cut = {reel, history, ends, lacks_a_member};
    find_awaited_members(&cut);
    while (retreat(&cut))
        continue;
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (ends[pid] < first[pid + 1])
            clew_tape_cut(clew_reel_tape(reel, pid), ends[pid] - first[pid]);
}
