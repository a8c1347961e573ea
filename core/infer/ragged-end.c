#include "infer/ragged-end.h"

#include "base/hash.h"
#include "history/attributes.h"
#include "infer/model-private.h"

/* If the trace does not say that it is unfinished, so many rounds have to fall short. */
enum { SHORT_ROUNDS_AS_PROOF = 3 };

/* Whether the round falls short of the one before it in its family because a rank has ended. */
static gboolean falls_short(const ClewModel *model, const ClewRound *round, const ClewRound *before,
                            const ClewEvent *reached, guint32 *lengths) {
    gboolean is_short = FALSE;
    for (guint32 i = round->first; i < round->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        lengths[share->pid] = clew_share_length(share);
    }
    for (guint32 i = before->first; i < before->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        is_short |= lengths[share->pid] < clew_share_length(share) &&
                    reached[share->pid] == model->history->first[share->pid + 1];
    }
    for (guint32 i = round->first; i < round->end; i++)
        lengths[clew_share_at(&model->rounds, i)->pid] = 0;
    return is_short;
}

/* A bit for each collective that some members got through while another is still in it. */
static guint64 *find_incomplete_instances(const ClewHistory *history) {
    guint64 *instances = clew_bits_new(history->n_instances);
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        if (clew_history_instance_index(history, row) != CLEW_NONE)
            clew_bits_set(instances, clew_history_instance_index(history, row));
    return instances;
}

static gboolean is_incomplete(const ClewModel *model, const ClewRound *round,
                              const guint64 *instances) {
    const ClewInstance *instance =
        clew_history_instance(model->history, clew_share_at(&model->rounds, round->first)->start);
    return instance && clew_bits_get(instances, (gsize)(instance - model->history->instances));
}

/* A run that hung or was cut off ends in rounds that lack more and more ranks. A table need not say
 * that it is such a run, but then several rounds fall short. */
static guint32 count_whole_rounds(const ClewModel *model) {
    const ClewHistory *history = model->history;
    const ClewRound *last[CLEW_MOST_SORTS] = {0};
    g_autofree ClewEvent *reached = g_new0(ClewEvent, history->n_procs + 1);
    g_autofree guint32 *lengths = g_new0(guint32, history->n_procs + 1);
    g_autofree guint64 *incomplete_instances = find_incomplete_instances(history);
    guint32 n_whole = model->rounds.rounds->len;
    gboolean is_sure = clew_run_is_unfinished(history);
    guint n_needed = is_sure ? 1 : SHORT_ROUNDS_AS_PROOF;
    for (guint32 number = 0; number < model->rounds.rounds->len; number++) {
        const ClewRound *round = clew_round_at(&model->rounds, number);
        const ClewRound *before = last[round->family];
        for (guint32 i = round->first; i < round->end; i++)
            reached[clew_share_at(&model->rounds, i)->pid] = clew_share_at(&model->rounds, i)->end;
        last[round->family] = round;
        if (model->families.is_free[round->family] ||
            !(before ? falls_short(model, round, before, reached, lengths)
                     : is_incomplete(model, round, incomplete_instances)))
            continue;
        n_whole = MIN(n_whole, number);
        if (--n_needed == 0 && (is_sure || clew_run_has_unread_message(history)))
            return n_whole;
    }
    return model->rounds.rounds->len;
}

/* A lost or stray message distorts rounds before any rank ends. Returns the first round from which
 * on some family never has its usual shape again. */
static guint32 find_last_distortion(const ClewModel *model, guint32 n_rounds) {
    g_autofree guint64 *hashes = g_new0(guint64, n_rounds + 1);
    g_auto(ClewFlatMap) counts = {0};
    guint32 most[CLEW_MOST_SORTS] = {0};
    guint32 distorted[CLEW_MOST_SORTS] = {0}; /* from 1 */
    for (guint32 number = 0; number < n_rounds; number++) {
        guint32 family = clew_round_at(&model->rounds, number)->family;
        hashes[number] = clew_model_hash_round(model, number, TRUE);
        guint32 count = ++*clew_flat_map_at(&counts, hashes[number], 0);
        most[family] = MAX(most[family], count);
    }
    for (guint32 number = 0; number < n_rounds; number++) {
        guint32 family = clew_round_at(&model->rounds, number)->family;
        if (clew_flat_map_get(&counts, hashes[number]) > 1 || most[family] == 1)
            distorted[family] = 0;
        else if (distorted[family] == 0)
            distorted[family] = number + 1;
    }
    guint32 first = n_rounds;
    for (guint family = 0; family < CLEW_MOST_SORTS; family++)
        if (distorted[family] > 1)
            first = MIN(first, distorted[family] - 1);
    return first;
}

/* Goes back to where the last iteration began, if it is shorter than the one before. */
static void drop_broken_iteration(ClewModel *model) {
    guint32 n_whole = model->string->len;
    if (n_whole == 0 ||
        (n_whole == model->rounds.rounds->len && !clew_run_is_unfinished(model->history)))
        return;
    g_auto(ClewFlatMap) numbers = {0};
    guint32 *letters = &g_array_index(model->string, guint32, 0);
    for (guint32 i = 0; i < n_whole; i++) {
        guint64 key = clew_hash_mix(0, clew_round_at(&model->rounds, i)->family);
        letters[i] = *clew_flat_map_at(&numbers, key, (guint32)numbers.count % CLEW_MOST_LETTERS);
    }
    guint32 start = clew_last_stretch((ClewLetters){letters, n_whole});
    guint32 heads[2] = {n_whole, n_whole}; /* of the last two iterations */
    for (guint32 i = start; i < n_whole; i++) {
        if (letters[i] == letters[start]) {
            heads[0] = heads[1];
            heads[1] = i;
        }
    }
    if (heads[0] < heads[1] && n_whole - heads[1] < heads[1] - heads[0])
        g_array_set_size(model->string, heads[1]);
}

void clew_model_cut_ragged_end(ClewModel *model) {
    guint32 n_whole = count_whole_rounds(model);
    if (n_whole < model->rounds.rounds->len || clew_run_is_unfinished(model->history))
        n_whole = find_last_distortion(model, n_whole);
    g_array_set_size(model->string, n_whole);
    drop_broken_iteration(model);
}
