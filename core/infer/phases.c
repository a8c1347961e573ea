/* Rounds of one family are one phase, unless they come in a few different shapes. */
#include "infer/model-private.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PEER_VARIANTS = 2, MOST_SHAPE_VARIANTS = 4, MOST_LINES_APART = 12, MOST_REVISIONS = 3 };

/* Rounds that are alike. */
typedef struct {
    guint32 example;
    guint32 count;
    guint32 phase; /* the variant that it counts as */
} Variant;

static guint64 hash_share(const ClewModel *model, const ClewShare *share, gboolean with_peers) {
    guint64 hash = 0;
    for (ClewEvent event = share->start; event < share->end; event++) {
        const ClewSortChannel *channel = clew_channel_of(model->census, event);
        hash += clew_hash_mix((guint64)channel->sort << 32 | share->pid,
                              with_peers ? channel->peer : 0);
    }
    return hash;
}

static guint64 hash_round(const ClewModel *model, guint32 number, gboolean with_peers) {
    const ClewRound *round = clew_round_at(&model->rounds, number);
    guint64 hash = 0;
    for (guint32 i = round->first; i < round->end; i++)
        hash += hash_share(model, clew_share_at(&model->rounds, i), with_peers);
    return hash;
}

/* Whether a rare round differs from a common one on only a few ranks. */
static gboolean is_near(const ClewModel *model, const Variant *rare, const Variant *common,
                        gboolean with_peers) {
    const ClewRound *rounds[] = {clew_round_at(&model->rounds, rare->example),
                                 clew_round_at(&model->rounds, common->example)};
    g_auto(ClewFlatMap) n_sightings = {0};
    g_auto(ClewFlatMap) differing = {0};
    if (3 * rare->count > common->count)
        return FALSE;
    for (int pass = 0; pass < 4; pass++) {
        for (guint32 i = rounds[pass % 2]->first; i < rounds[pass % 2]->end; i++) {
            const ClewShare *share = clew_share_at(&model->rounds, i);
            guint32 *n = clew_flat_map_at(&n_sightings, hash_share(model, share, with_peers), 0);
            if (pass < 2)
                ++*n;
            else if (*n == 1)
                clew_flat_map_at(&differing, clew_hash_mix(0, share->pid), 0);
        }
    }
    guint32 n_ranks = rounds[1]->end - rounds[1]->first;
    return differing.count <= (n_ranks < 4 ? 1 : MAX(MIN(3, n_ranks / 2), n_ranks / 4));
}

/* Sets the variant of each of the rounds in `string`, and returns how many there are. */
static guint find_variants(const ClewModel *model, const GArray *rounds, gboolean with_peers) {
    enum { MOST_COMPARED = 64 };
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(Variant));
    g_auto(ClewFlatMap) numbers = {0};
    guint32 *of_round = &g_array_index(model->string, guint32, 0);
    for (guint i = 0; i < rounds->len; i++) {
        guint32 round = clew_ids_get(rounds, i);
        of_round[round] =
            *clew_flat_map_at(&numbers, hash_round(model, round, with_peers), variants->len);
        if (of_round[round] == variants->len)
            g_array_append_vals(variants, &(Variant){round, 0, variants->len}, 1);
        g_array_index(variants, Variant, of_round[round]).count++;
    }
    Variant *all = &g_array_index(variants, Variant, 0);
    guint commonest = 0;
    guint n_variants = variants->len;
    for (guint i = 0; i < variants->len; i++)
        commonest = all[i].count > all[commonest].count ? i : commonest;
    for (guint i = 0; i < variants->len && variants->len <= MOST_COMPARED; i++) {
        if (is_near(model, &all[i], &all[commonest], with_peers)) {
            all[i].phase = commonest;
            n_variants--;
        }
    }
    for (guint i = 0; i < rounds->len; i++)
        of_round[clew_ids_get(rounds, i)] = all[of_round[clew_ids_get(rounds, i)]].phase;
    return n_variants;
}

static gboolean is_message_family(const ClewModel *model, guint32 family) {
    return clew_type_is_message(clew_census_sort(model->census, family)->deed.type);
}

static gboolean come_in_runs(const GArray *rounds) {
    guint n_adjacent = 0;
    for (guint i = 1; i < rounds->len; i++)
        n_adjacent += clew_ids_get(rounds, i) == clew_ids_get(rounds, i - 1) + 1;
    return 3 * n_adjacent >= rounds->len;
}

/* Returns FALSE if the rounds are too ragged to be rounds. */
static gboolean add_phases(ClewModel *model, guint32 family, const GArray *rounds) {
    gboolean has_rules = is_message_family(model, family) && !model->families.is_free[family];

    gboolean has_variants =
        has_rules && (find_variants(model, rounds, TRUE) <= MOST_PEER_VARIANTS ||
                      find_variants(model, rounds, FALSE) <= MOST_SHAPE_VARIANTS);
    /* A coarse variant would take the events of the next too, so the strict attempt has none. */
    if (has_variants && !model->is_tolerant && come_in_runs(rounds))
        has_variants = find_variants(model, rounds, FALSE) == 1;
    g_auto(ClewFlatMap) numbers = {0};
    for (guint i = 0; i < rounds->len; i++) {
        guint32 *letter = &g_array_index(model->string, guint32, clew_ids_get(rounds, i));
        *letter = *clew_flat_map_at(&numbers, clew_hash_mix(0, has_variants ? *letter : 0),
                                    model->phases->len);
        if (*letter == model->phases->len)
            g_ptr_array_add(model->phases, clew_phase_new());
        clew_ids_add(clew_model_phase(model, *letter)->rounds, clew_ids_get(rounds, i));
    }
    return !has_rules || has_variants || !come_in_runs(rounds);
}

/* Whether the round falls short of the one before it in its family because a rank has ended. */
static gboolean falls_short(const ClewModel *model, const ClewRound *round, const ClewRound *before,
                            const ClewEvent *reached, guint32 *lengths) {
    gboolean is_short = FALSE;
    for (guint32 i = round->first; i < round->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        lengths[share->pid] = share->end - share->start;
    }
    for (guint32 i = before->first; i < before->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        is_short |= lengths[share->pid] < share->end - share->start &&
                    reached[share->pid] == model->history->first[share->pid + 1];
    }
    for (guint32 i = round->first; i < round->end; i++)
        lengths[clew_share_at(&model->rounds, i)->pid] = 0;
    return is_short;
}

/* A run that hung or was cut off ends in rounds that lack more and more ranks. A table need not say
 * that it is such a run, but then several rounds fall short. */
static guint32 count_whole_rounds(const ClewModel *model) {
    const ClewHistory *history = model->history;
    const ClewRound *last[CLEW_MOST_SORTS] = {0};
    g_autofree ClewEvent *reached = g_new0(ClewEvent, history->n_procs + 1);
    g_autofree guint32 *lengths = g_new0(guint32, history->n_procs + 1);
    guint32 n_whole = model->rounds.rounds->len;
    gboolean is_sure = clew_run_is_unfinished(history);
    guint n_needed = is_sure ? 1 : 3;
    for (guint32 number = 0; number < model->rounds.rounds->len; number++) {
        const ClewRound *round = clew_round_at(&model->rounds, number);
        const ClewRound *before = last[round->family];
        for (guint32 i = round->first; i < round->end; i++)
            reached[clew_share_at(&model->rounds, i)->pid] = clew_share_at(&model->rounds, i)->end;
        last[round->family] = round;
        if (!before || model->families.is_free[round->family] ||
            !falls_short(model, round, before, reached, lengths))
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
        hashes[number] = hash_round(model, number, TRUE);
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

/* Whether no rank sends or receives more than once in it. */
static gboolean is_shift(const ClewModel *model, const ClewRound *round) {
    for (guint32 i = round->first; i < round->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        if (share->end - share->start > 2 ||
            clew_sort_of(model->census, share->start)->sources_vary ||
            (share->end - share->start == 2 &&
             clew_history_type(model->history, share->start) ==
                 clew_history_type(model->history, share->start + 1)))
            return FALSE;
    }
    return is_message_family(model, round->family) && !model->families.is_free[round->family];
}

static gboolean lie_close(GQuark a, GQuark b) {
    const char *texts[] = {g_quark_to_string(a), g_quark_to_string(b)};
    const char *colon = a && b ? strrchr(texts[0], ':') : NULL;
    if (!colon)
        return !a && !b;
    gsize length = (gsize)(colon - texts[0]) + 1;
    return strncmp(texts[0], texts[1], length) == 0 &&
           labs((long)(int)strtol(texts[0] + length, NULL, 10) -
                (int)strtol(texts[1] + length, NULL, 10)) <= MOST_LINES_APART;
}

static gboolean is_one_exchange(const ClewModel *model, const ClewRound *a, const ClewRound *b) {
    return a->family != b->family && is_shift(model, a) && is_shift(model, b) &&
           lie_close(clew_census_sort(model->census, a->family)->deed.site,
                     clew_census_sort(model->census, b->family)->deed.site);
}

/* Shifts that nearly always come one after the other, as the six of a halo do, are one phase. */
static gboolean join_shifts(ClewModel *model, GPtrArray *by_family) {
    gboolean joined = FALSE;
    g_autoptr(GArray) pairs = clew_ids_new();
    for (guint family = 0; family < by_family->len; family++) {
        const GArray *rounds = by_family->pdata[family];
        if (rounds->len == 0 || clew_ids_get(rounds, 0) + 1 == model->string->len)
            continue;
        const ClewRound *first = clew_round_at(&model->rounds, clew_ids_get(rounds, 0));
        guint32 n_next = ((GArray *)by_family->pdata[first[1].family])->len;
        guint32 n_together = 0;
        for (guint i = 0; i < rounds->len && clew_ids_get(rounds, i) + 1 < model->string->len; i++)
            n_together += clew_round_at(&model->rounds, clew_ids_get(rounds, i) + 1)->family ==
                          first[1].family;
        guint32 n_most = MAX(rounds->len, n_next);
        if (n_together >= n_most - n_most / 4 && is_one_exchange(model, first, first + 1))
            clew_ids_add(pairs, clew_ids_get(rounds, 0));
    }
    for (guint i = 0; i < pairs->len; i++) {
        const ClewRound *first = clew_round_at(&model->rounds, clew_ids_get(pairs, i));
        joined |= clew_families_join(&model->families, first[0].family, first[1].family);
    }
    return joined;
}

static GPtrArray *group_rounds(const ClewModel *model) {
    GPtrArray *by_family = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint family = 0; family < model->census->sorts->len; family++)
        g_ptr_array_add(by_family, clew_ids_new());
    for (guint32 round = 0; round < model->string->len; round++)
        clew_ids_add(by_family->pdata[clew_round_at(&model->rounds, round)->family], round);
    return by_family;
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

/* Markers get the lowest letters and collectives the highest, since an iteration tends to begin
 * with the former and end with the latter. Returns FALSE if a family had to be set free. */
static gboolean letter_rounds(ClewModel *model, const GPtrArray *by_family, gboolean may_revise) {
    gboolean is_settled = TRUE;
    g_ptr_array_set_size(model->phases, 0);
    for (int place = 0; place < 3; place++) {
        for (guint family = 0; family < by_family->len; family++) {
            ClewType type = clew_census_sort(model->census, family)->deed.type;
            const GArray *rounds = by_family->pdata[family];
            if (place != (clew_type_is_marker(type) ? 0 : 2 - clew_type_is_message(type)) ||
                rounds->len == 0 || add_phases(model, family, rounds) || !may_revise)
                continue;
            clew_families_set_free(&model->families, family);
            is_settled = FALSE;
        }
    }
    return is_settled;
}

gboolean clew_model_find_phases(ClewModel *model, const ClewProgress *progress, GError **error) {
    clew_families_init(&model->families, model->census);
    for (guint n_revisions = 0;; n_revisions++) {
        gboolean may_revise = n_revisions < MOST_REVISIONS;
        if (!clew_rounds_cut(&model->rounds, &model->families, progress, error))
            return FALSE;
        guint32 n_whole = count_whole_rounds(model);
        if (n_whole < model->rounds.rounds->len || clew_run_is_unfinished(model->history))
            n_whole = find_last_distortion(model, n_whole);
        g_array_set_size(model->string, n_whole);
        drop_broken_iteration(model);
        g_autoptr(GPtrArray) by_family = group_rounds(model);
        if (!(may_revise && join_shifts(model, by_family)) &&
            letter_rounds(model, by_family, may_revise))
            return TRUE;
    }
}
