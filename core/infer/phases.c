/* Rounds of one family are one phase, unless they come in a few different shapes. */
#include "base/hash.h"
#include "infer/model-private.h"
#include "infer/ragged-end.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PEER_VARIANTS = 2, MOST_SHAPE_VARIANTS = 4, MOST_LINES_APART = 12, MOST_REVISIONS = 3 };

/* Rounds that are alike. */
typedef struct {
    guint32 example;
    guint32 count;
    guint32 phase; /* the variant that it counts as */
} Variant;

/* Whether a rare round differs from a common one on only a few ranks. */
static gboolean is_near(const ClewModel *model, const Variant *rare, const Variant *common,
                        gboolean with_peers) {
    const ClewRound *rounds[] = {clew_round_at(&model->rounds, rare->example),
                                 clew_round_at(&model->rounds, common->example)};
    g_auto(ClewFlatMap) n_sightings = {0};
    g_auto(ClewFlatMap) differing = {0};
    if (3 * rare->count > common->count)
        return FALSE;
    for (int side = 0; side < 2; side++)
        for (guint32 i = rounds[side]->first; i < rounds[side]->end; i++)
            ++*clew_flat_map_at(
                &n_sightings,
                clew_model_hash_share(model, clew_share_at(&model->rounds, i), with_peers), 0);
    for (int side = 0; side < 2; side++) {
        for (guint32 i = rounds[side]->first; i < rounds[side]->end; i++) {
            const ClewShare *share = clew_share_at(&model->rounds, i);
            if (clew_flat_map_get(&n_sightings, clew_model_hash_share(model, share, with_peers)) ==
                1)
                clew_flat_map_at(&differing, clew_hash_mix(0, share->pid), 0);
        }
    }
    guint32 n_ranks = rounds[1]->end - rounds[1]->first;
    /* A fault touches a rank and its two peers, or in a wide round a quarter of the ranks. */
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
        of_round[round] = *clew_flat_map_at(
            &numbers, clew_model_hash_round(model, round, with_peers), variants->len);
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

/* Whether no rank sends or receives more than once in it. */
static gboolean is_shift(const ClewModel *model, const ClewRound *round) {
    for (guint32 i = round->first; i < round->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        if (clew_share_length(share) > 2 ||
            clew_sort_of(model->census, share->start)->sources_vary ||
            (clew_share_length(share) == 2 &&
             clew_history_type(model->history, share->start) ==
                 clew_history_type(model->history, share->start + 1)))
            return FALSE;
    }
    return is_message_family(model, round->family) && !model->families.is_free[round->family];
}

static gboolean lie_close(ClewQuark a, ClewQuark b) {
    const char *texts[] = {clew_quark_text(a), clew_quark_text(b)};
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

/* Markers get the lowest letters and collectives the highest, since an iteration tends to begin
 * with the former and end with the latter. */
typedef enum { MARKERS, MESSAGES, COLLECTIVES } Place;

static Place place_of(ClewType type) {
    return clew_type_is_marker(type)    ? MARKERS
           : clew_type_is_message(type) ? MESSAGES
                                        : COLLECTIVES;
}

/* Returns FALSE if a family had to be set free. */
static gboolean letter_rounds(ClewModel *model, const GPtrArray *by_family, gboolean may_revise) {
    gboolean is_settled = TRUE;
    g_ptr_array_set_size(model->phases, 0);
    for (Place place = MARKERS; place <= COLLECTIVES; place++) {
        for (guint family = 0; family < by_family->len; family++) {
            ClewType type = clew_census_sort(model->census, family)->deed.type;
            const GArray *rounds = by_family->pdata[family];
            if (place != place_of(type) || rounds->len == 0 || add_phases(model, family, rounds) ||
                !may_revise)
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
        clew_model_cut_ragged_end(model);
        g_autoptr(GPtrArray) by_family = group_rounds(model);
        if (!(may_revise && join_shifts(model, by_family)) &&
            letter_rounds(model, by_family, may_revise))
            return TRUE;
    }
}
