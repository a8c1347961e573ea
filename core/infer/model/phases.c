/* Equal rounds are of one kind. A kind is a phase of its own, or an odd case of a commoner one. If
 * that takes about as long to write down as the rounds do, less has to be equal. */
#include "infer/model/phases.h"

#include "infer/model/extent.h"
#include "infer/rules/majority.h"
#include "infer/rules/patterns.h"

/* Enough for the levels of a multigrid cycle. */
enum { MOST_VARIANTS = 8 };

typedef struct {
    guint32 round; /* its first */
    guint32 count;
    guint32 host; /* the kind whose phase it is in, or CLEW_NONE for a stray */
    guint32 phase;
    ClewRegularity regularity;
} Kind;

typedef struct {
    ClewModel *model;
    guint32 *ended_in;              /* by rank: the round in which it broke off, or CLEW_NONE */
    guint64 *codes[CLEW_IRREGULAR]; /* by channel: what has to be equal */
    guint64 *anywhere;              /* the same with peers, for any line */
    ClewFlatMap
        *halves; /* by the hash of those: a bit for each half of the run that has such a round */
    GArray *kinds;
    guint32 *kind_of; /* by round */
} Sorter;

static Kind *kind_at(const Sorter *sorter, guint32 number) {
    return &g_array_index(sorter->kinds, Kind, number);
}

static guint64 *make_codes(const ClewModel *model, gboolean with_lines, gboolean with_peers) {
    const GArray *channels = model->spelling->channels;
    guint64 *codes = g_new(guint64, channels->len + 1);
    for (guint i = 0; i < channels->len; i++) {
        ClewPeerSymbol channel = g_array_index(channels, ClewPeerSymbol, i);
        const ClewEventKey *key = &clew_symbol(model->spelling, channel.symbol)->key;
        guint64 what = clew_hash_pair(key->type, key->op) + clew_label_code(key->label);
        codes[i] = clew_hash_mix(with_lines ? channel.symbol : what, with_peers ? channel.peer : 0);
    }
    return codes;
}

static guint64 hash_share(const Sorter *sorter, ClewShare share, const guint64 *codes) {
    guint64 hash = share.pid + 1;
    for (guint32 at = share.start; at < share.end; at++)
        hash = hash * 0x9e3779b97f4a7c15U + codes[sorter->model->spelling->tokens[at]];
    return hash;
}

static guint64 hash_round(const Sorter *sorter, guint32 round, const guint64 *codes) {
    guint64 hash = 0;
    CLEW_FOREACH_SHARE (share, &sorter->model->rounds, round)
        hash = clew_hash_mix(hash, hash_share(sorter, *share, codes));
    return hash;
}

static guint32 width_of(const Sorter *sorter, guint32 round) {
    const ClewRound *own = clew_round_at(&sorter->model->rounds, round);
    return own->end - own->first;
}

/* Of a rank that breaks off there, only the beginning counts. Either share may be NULL. */
static gboolean shares_differ(const Sorter *sorter, const ClewShare *a, const ClewShare *b,
                              guint32 round, ClewRegularity regularity) {
    gboolean is_cut = sorter->ended_in[a ? a->pid : b->pid] <= round;
    if (!a || !b)
        return !is_cut;
    ClewShare x = {a->pid, a->start, is_cut ? a->start + 1 : a->end};
    ClewShare y = {b->pid, b->start, is_cut ? b->start + 1 : b->end};
    return hash_share(sorter, x, sorter->codes[regularity]) !=
           hash_share(sorter, y, sorter->codes[regularity]);
}

static guint32 count_differences(const Sorter *sorter, const Kind *a, const Kind *b) {
    const ClewRounds *rounds = &sorter->model->rounds;
    guint32 later = MAX(a->round, b->round);
    guint32 count = 0;
    CLEW_FOREACH_SHARE (share, rounds, a->round)
        count += (guint32)shares_differ(
            sorter, share, clew_find_share(rounds, b->round, share->pid), later, a->regularity);
    CLEW_FOREACH_SHARE (share, rounds, b->round)
        count += !clew_find_share(rounds, a->round, share->pid) &&
                 shares_differ(sorter, share, NULL, later, a->regularity);
    return count;
}

/* One rank on its own, where several take part otherwise, or with a tag that nobody has. */
static gboolean is_stray(const Sorter *sorter, const Kind *kind, const GArray *hosts) {
    const ClewModel *model = sorter->model;
    guint32 at =
        clew_share_at(&model->rounds, clew_round_at(&model->rounds, kind->round)->first)->start;
    if (width_of(sorter, kind->round) > 1)
        return FALSE;
    if (hosts->len > 0)
        return width_of(sorter, kind_at(sorter, clew_ids_get(hosts, 0))->round) > 1;
    return kind->count == 1 && model->spelling->tag_use == CLEW_TAGS_IN_SYMBOLS &&
           kind->regularity != CLEW_IRREGULAR &&
           clew_type_is_message(clew_symbol_at(model->spelling, at)->key.type) &&
           clew_partner_at(model->spelling, at) == CLEW_NONE;
}

/* Returns FALSE if the kind is a phase of its own. A fault leaves one rank odd, or on its own. */
static gboolean find_host(const Sorter *sorter, Kind *kind, const GArray *hosts) {
    const ClewModel *model = sorter->model;
    gboolean is_ragged = kind->round >= model->n_whole;
    gboolean may_be_odd =
        model->rigour == CLEW_TOLERANT && (kind->count == 1 || model->has_symptom);
    guint32 fewest = 2;
    for (guint i = 0; i < hosts->len && (is_ragged || may_be_odd); i++) {
        const Kind *host = kind_at(sorter, clew_ids_get(hosts, i));
        guint32 count = count_differences(sorter, kind, host);
        if (count < fewest && (is_ragged || host->count > kind->count)) {
            kind->host = clew_ids_get(hosts, i);
            fewest = count;
        }
    }
    return kind->host != CLEW_NONE || (is_ragged && hosts->len > 0) ||
           (may_be_odd && is_stray(sorter, kind, hosts));
}

static int compare_kinds(gconstpointer a, gconstpointer b, gpointer data) {
    const Sorter *sorter = data;
    const Kind *x = kind_at(sorter, *(const guint32 *)a);
    const Kind *y = kind_at(sorter, *(const guint32 *)b);
    guint32 n_whole = sorter->model->n_whole;
    return CLEW_COMPARE(y->round < n_whole ? y->count : 0, x->round < n_whole ? x->count : 0);
}

/* Whether both halves of the run have a round like it, for whatever caller. */
static gboolean is_lasting(const Sorter *sorter, guint32 round) {
    guint32 n_whole = MIN(sorter->model->n_whole, sorter->model->rounds.rounds->len);
    for (guint32 other = sorter->halves->count ? n_whole : 0; other < n_whole; other++)
        *clew_flat_map_at(sorter->halves, hash_round(sorter, other, sorter->anywhere), 0) |=
            2 * other < n_whole ? 1 : 2;
    return clew_flat_map_get(sorter->halves, hash_round(sorter, round, sorter->anywhere)) == 3;
}

/* Phases of one family have to take turns throughout. If one gives way to the next for good, they
 * follow the data, and a longer run has more. But a few rounds may be one of a kind; and without
 * stacks a first and a last, which are likely another part of the program. */
static gboolean take_turns(const Sorter *sorter, const GArray *rounds, const GArray *hosts) {
    guint32 n_single = 0;
    for (guint i = 0; i < hosts->len; i++) {
        const Kind *host = kind_at(sorter, clew_ids_get(hosts, i));
        gboolean is_outermost = host->round == clew_ids_get(rounds, 0) ||
                                host->round == clew_ids_get(rounds, rounds->len - 1);
        if (host->count == 1 && is_outermost && sorter->model->spelling->grain != CLEW_GRAIN_STACKS)
            continue;
        if (is_lasting(sorter, host->round) ||
            (i == 0 && rounds->len - host->count <= CLEW_FEW_ROUNDS))
            continue;
        if (host->count > 1)
            return FALSE;
        n_single++;
    }
    return n_single <= clew_few_of(rounds->len);
}

static gboolean sort_rounds(const Sorter *sorter, const GArray *rounds, ClewRegularity regularity) {
    g_auto(ClewFlatMap) known = {0};
    g_autoptr(GArray) kinds = clew_ids_new();
    g_autoptr(GArray) hosts = clew_ids_new();
    guint most_variants = sorter->model->rigour == CLEW_PLAIN ? 1 : MOST_VARIANTS;
    for (guint i = 0; i < rounds->len; i++) {
        guint32 round = clew_ids_get(rounds, i);
        guint64 hash =
            regularity == CLEW_IRREGULAR ? 0 : hash_round(sorter, round, sorter->codes[regularity]);
        sorter->kind_of[round] = *clew_flat_map_at(&known, hash, sorter->kinds->len);
        if (sorter->kind_of[round] == sorter->kinds->len) {
            clew_ids_add(kinds, sorter->kinds->len);
            g_array_append_vals(sorter->kinds, &(Kind){round, 0, CLEW_NONE, CLEW_NONE, regularity},
                                1);
        }
        kind_at(sorter, sorter->kind_of[round])->count++;
    }
    g_array_sort_with_data(kinds, compare_kinds, (gpointer)sorter);
    for (guint i = 0; i < kinds->len && hosts->len <= most_variants; i++) {
        Kind *kind = kind_at(sorter, clew_ids_get(kinds, i));
        if (!find_host(sorter, kind, hosts))
            clew_ids_add(hosts, kind->host = clew_ids_get(kinds, i));
    }
    return hosts->len <= 1 || (hosts->len <= most_variants && take_turns(sorter, rounds, hosts));
}

/* Returns FALSE if the family has to be uncut. An uncut round that is alone shows no rule. */
static gboolean sort_family(const Sorter *sorter, const GArray *rounds, ClewKinship *family) {
    ClewRegularity regularity =
        family->polls || (family->is_uncut && rounds->len <= CLEW_FEW_ROUNDS) ? CLEW_IRREGULAR : 0;
    while (!sort_rounds(sorter, rounds, regularity))
        regularity = family->is_racy ? CLEW_IRREGULAR : regularity + 1;
    gboolean keeps_rounds = regularity != CLEW_IRREGULAR || family->is_uncut;
    family->is_uncut |= !keeps_rounds;
    return keeps_rounds;
}

static void find_ragged_end(const Sorter *sorter) {
    ClewModel *model = sorter->model;
    const ClewHistory *history = model->history;
    const guint32 *first = model->spelling->first;
    model->n_whole = CLEW_NONE;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        sorter->ended_in[pid] = clew_string_is_open(history, pid) ? 0 : CLEW_NONE;
        if (first[pid] == first[pid + 1] && sorter->ended_in[pid] == 0)
            model->n_whole = 0;
    }
    for (guint32 round = 0; round < model->rounds.rounds->len; round++)
        CLEW_FOREACH_SHARE (share, &model->rounds, round) {
            if (share->end < first[share->pid + 1] || sorter->ended_in[share->pid] == CLEW_NONE)
                continue;
            sorter->ended_in[share->pid] = round;
            model->n_whole = MIN(model->n_whole, round);
        }
}

static ClewPhase *make_phase(const ClewModel *model, const Kind *kind) {
    const ClewSpelling *spelling = model->spelling;
    ClewPhase *phase = g_new(ClewPhase, 1);
    const ClewRound *round = clew_round_at(&model->rounds, kind->round);
    gboolean follows_race = FALSE;
    *phase = (ClewPhase){
        round->family,
        kind->regularity,
        .rounds = clew_ids_new(),
        .typical = CLEW_NONE,
        .path = clew_symbol_at(spelling, clew_share_at(&model->rounds, round->first)->start)->path,
        .patterns = g_ptr_array_new_with_free_func((GDestroyNotify)clew_round_pattern_free)};
    CLEW_FOREACH_SHARE (share, &model->rounds, kind->round) {
        gboolean has_raced = FALSE;
        for (guint32 at = share->start; at < share->end; at++) {
            const ClewCallSymbol *symbol = clew_symbol_at(spelling, at);
            if (symbol->path != phase->path)
                phase->path = clew_common_routine(spelling, phase->path, symbol->path);
            follows_race |= has_raced && symbol->key.type == CLEW_WRITE;
            has_raced |= symbol->is_racy;
        }
    }
    /* Sends after a race are taken for steady once they have come out alike three times. */
    model->kin[round->family].is_dynamic |=
        model->kin[round->family].polls ||
        (model->kin[round->family].is_racy &&
         (kind->regularity != CLEW_SAME_PEERS || (follows_race && kind->count <= CLEW_FEW_ROUNDS)));
    return phase;
}

/* Once most ranks have broken off, the others' order says nothing of the program's. */
static gboolean is_beyond_guidance(const Sorter *sorter, guint32 round) {
    const Kind *kind = kind_at(sorter, sorter->kind_of[round]);
    if (round <= sorter->model->n_whole)
        return FALSE;
    return kind->host == CLEW_NONE ||
           2 * width_of(sorter, round) <= width_of(sorter, kind_at(sorter, kind->host)->round);
}

static void make_string(const Sorter *sorter) {
    ClewModel *model = sorter->model;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(ClewRound));
    guint32 n_whole = model->n_whole == CLEW_NONE ? CLEW_NONE : 0;
    for (guint32 round = 0; round < model->rounds.rounds->len; round++) {
        Kind *kind = kind_at(sorter, sorter->kind_of[round]);
        Kind *host = kind->host == CLEW_NONE ? NULL : kind_at(sorter, kind->host);
        if (is_beyond_guidance(sorter, round))
            break;
        model->has_oddities |= kind != host && round < model->n_whole;
        if (!host)
            continue;
        if (host->phase == CLEW_NONE) {
            host->phase = model->phases->len;
            g_ptr_array_add(model->phases, make_phase(model, host));
        }
        ClewPhase *phase = model->phases->pdata[host->phase];
        if (kind == host)
            clew_ids_add(phase->rounds, kept->len);
        phase->typical = phase->rounds->len ? clew_ids_get(phase->rounds, 0) : kept->len;
        n_whole += n_whole != CLEW_NONE && round < model->n_whole;
        clew_ids_add(model->string, host->phase);
        g_array_append_vals(kept, clew_round_at(&model->rounds, round), 1);
    }
    g_array_unref(model->rounds.rounds);
    model->rounds.rounds = kept;
    model->n_whole = n_whole;
}

gboolean clew_model_find_phases(ClewModel *model) {
    guint32 n_rounds = model->rounds.rounds->len;
    g_autofree guint32 *ended_in = g_new(guint32, model->history->n_procs + 1);
    /* A strict model has no faults to find, so it lets a round do the same from another line. */
    g_autofree guint64 *with_peers = make_codes(model, model->rigour == CLEW_TOLERANT, TRUE);
    g_autofree guint64 *without = make_codes(model, model->rigour == CLEW_TOLERANT, FALSE);
    g_autofree guint64 *anywhere = make_codes(model, FALSE, TRUE);
    g_auto(ClewFlatMap) halves = {0};
    g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
    g_autofree guint32 *kind_of = g_new0(guint32, n_rounds + 1);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Sorter sorter = {model, ended_in, {with_peers, without}, anywhere, &halves, kinds, kind_of};
    gboolean keeps_rounds = TRUE;
    find_ragged_end(&sorter);
    while (families->len < model->spelling->symbols->len)
        g_ptr_array_add(families, clew_ids_new());
    for (guint32 round = 0; round < n_rounds; round++)
        clew_ids_add(families->pdata[clew_round_at(&model->rounds, round)->family], round);
    for (guint family = 0; family < families->len; family++)
        keeps_rounds &= sort_family(&sorter, families->pdata[family], &model->kin[family]);

    if (keeps_rounds)
        make_string(&sorter);
    return keeps_rounds;
}

void clew_phase_free(ClewPhase *phase) {
    g_array_unref(phase->rounds);
    g_ptr_array_unref(phase->patterns);
    g_free(phase);
}
