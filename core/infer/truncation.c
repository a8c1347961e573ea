#include "infer/truncation.h"

/* How many rounds of the model come before the first in which the trace of a rank ends early. */
static guint32 count_traced_rounds(const ClewModel *model) {
    const ClewHistory *history = model->history;
    for (guint32 number = 0; number < model->string->len; number++) {
        const ClewRound *round = clew_round_at(&model->rounds, number);
        for (guint32 i = round->first; i < round->end; i++) {
            const ClewShare *share = clew_share_at(&model->rounds, i);
            if (share->end == history->first[share->pid + 1] &&
                clew_rank_is_truncated(history, share->pid))
                return number;
        }
    }
    return MAX(model->string->len, 1) - 1;
}

void clew_drop_lapses_beyond_model(ClewWalk *walk) {
    const ClewModel *model = walk->model;
    guint32 n_rounds = count_traced_rounds(model);
    guint n_kept = 0;
    for (guint i = 0; i < walk->lapses->len; i++) {
        ClewLapse lapse = g_array_index(walk->lapses, ClewLapse, i);
        gboolean is_within =
            lapse.is_verbatim
                ? lapse.has_expected || !clew_rank_is_truncated(model->history, lapse.pid)
                : lapse.step <= n_rounds;
        gboolean ends_badly =
            (lapse.kind == CLEW_DEPARTURE_BLOCKED || lapse.kind == CLEW_DEPARTURE_STOPPED) &&
            clew_rank_is_unfinished(walk->history, lapse.pid);
        if (is_within || ends_badly)
            g_array_index(walk->lapses, ClewLapse, n_kept++) = lapse;
    }
    g_array_set_size(walk->lapses, n_kept);
}
