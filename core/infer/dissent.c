#include "infer/dissent.h"

static ClewDepartureKind disagreement(const ClewDeed *a, const ClewDeed *b) {
    if (a->type != b->type || a->op != b->op)
        return CLEW_NO_DIFFERENCE;
    if (a->peer != b->peer && a->peer != CLEW_NONE && b->peer != CLEW_NONE)
        return CLEW_DEPARTURE_PEER;
    return a->reduction != b->reduction && a->reduction && b->reduction ? CLEW_DEPARTURE_REDUCTION
                                                                        : CLEW_NO_DIFFERENCE;
}

/* What most members do. `is_unanimous` may be NULL. */
static ClewDeed consensus_of(const ClewHistory *history, const ClewInstance *instance,
                             gboolean *is_unanimous) {
    ClewMajority choice = {0};
    ClewDeed consensus = {0};
    for (guint32 slot = instance->first; slot < instance->end; slot++) {
        ClewDeed deed = clew_deed_of(history, history->members[slot]);
        if (clew_majority_vote(&choice, (gint64)deed.reduction << 32 | deed.peer))
            consensus = deed;
    }
    if (is_unanimous)
        *is_unanimous = choice.lead == instance->end - instance->first;
    return consensus;
}

guint64 *clew_find_dissenters(const ClewHistory *history) {
    guint64 *dissenters = NULL;
    for (guint32 i = 0; i < history->n_instances; i++) {
        const ClewInstance *instance = &history->instances[i];
        gboolean is_unanimous;
        ClewDeed consensus = consensus_of(history, instance, &is_unanimous);
        for (guint32 slot = instance->first; !is_unanimous && slot < instance->end; slot++) {
            ClewDeed deed = clew_deed_of(history, history->members[slot]);
            if (disagreement(&consensus, &deed) == CLEW_NO_DIFFERENCE)
                continue;
            dissenters = dissenters ? dissenters : clew_bits_new(history->n_events);
            clew_bits_set(dissenters, history->members[slot]);
        }
    }
    return dissenters;
}

static gboolean has_lapse_in(const GArray *lapses, guint count, const ClewHistory *history,
                             const ClewInstance *instance) {
    for (guint i = 0; i < count; i++) {
        ClewEvent found = g_array_index(lapses, ClewLapse, i).found;
        if (found < history->n_events && clew_history_instance(history, found) == instance)
            return TRUE;
    }
    return FALSE;
}

static void report(GArray *lapses, const ClewHistory *history, ClewEvent event) {
    ClewDeed found = clew_deed_of(history, event);
    ClewDeed consensus = consensus_of(history, clew_history_instance(history, event), NULL);
    ClewLapse lapse = {.kind = disagreement(&consensus, &found),
                       .pid = clew_history_pid(history, event),
                       .position = event,
                       .found = event,
                       .has_expected = TRUE,
                       .expected = {consensus, .reference = CLEW_NONE},
                       .own_round = CLEW_NONE};
    g_array_append_val(lapses, lapse);
}

void clew_report_dissenters(ClewTrial *trial, const ClewHistory *history,
                            const guint64 *dissenters) {
    guint n_by_rule = trial->lapses->len;
    for (guint i = 0; dissenters && i < trial->takings->len; i++) {
        const ClewShare *share = &g_array_index(trial->takings, ClewTaking, i).share;
        for (ClewEvent event = share->start; event < share->end; event++)
            if (clew_bits_get(dissenters, event) &&
                !has_lapse_in(trial->lapses, n_by_rule, history,
                              clew_history_instance(history, event)))
                report(trial->lapses, history, event);
    }
}
