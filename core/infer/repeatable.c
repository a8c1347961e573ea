/* Decides whether another run can be held to a phase's very events, and not just to its rules. */
#include "infer/model-private.h"

static gboolean has_racy_term(const ClewPhase *phase) {
    for (guint i = 0; i < phase->terms->len; i++)
        if (clew_term_at(phase->terms, i)->sort->is_racy)
            return TRUE;
    return FALSE;
}

/* Each rank sends before it races, and the round receives all that it sends. So the races can
 * change only the order of its receives. */
static gboolean only_order_races(const ClewModel *model, const ClewRound *round) {
    gint64 n_unread = 0;
    for (guint32 i = round->first; i < round->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        gboolean has_raced = FALSE;
        for (ClewEvent event = share->start; event < share->end; event++) {
            const ClewSort *sort = clew_sort_of(model->census, event);
            if (has_raced && sort->deed.type != CLEW_READ)
                return FALSE;
            has_raced |= sort->is_racy;
            n_unread += (sort->deed.type == CLEW_WRITE) - (sort->deed.type == CLEW_READ);
        }
    }
    return n_unread == 0;
}

gboolean clew_phase_is_repeatable(const ClewModel *model, const ClewPhase *phase) {
    if (phase->habits)
        return !phase->is_racy;
    if (phase->is_steady || !has_racy_term(phase))
        return TRUE;
    for (guint i = 0; i < phase->rounds->len; i++)
        if (!only_order_races(model, clew_round_at(&model->rounds, clew_ids_get(phase->rounds, i))))
            return FALSE;
    return TRUE;
}
