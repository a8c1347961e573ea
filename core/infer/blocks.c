/* Puts the terms of a phase in order, and finds how often each rank has each. */
#include "infer/precedence.h"
#include "infer/terms.h"

#include <string.h>

/* One sighting of an order is an exception if the reverse has this many. */
enum { OVERWHELMING_SIGHTINGS = 14 };

/* A phase with more terms is not tried as two sets of ranks that go in different orders. */
enum { MOST_TERMS_TO_SPLIT = 8 };

/* Some of a phase's shares, spelt in terms. */
typedef struct {
    const ClewModel *model;
    const ClewPhase *phase;
    const ClewTermTable *table;
    GArray *shares;
    GPtrArray *words; /* for each share, without its exceptions */
    ClewRankRule ranks;
    guint64 groups[64];
    guint n_groups;
} Side;

static void side_clear(Side *side) {
    g_clear_pointer(&side->shares, g_array_unref);
    g_clear_pointer(&side->words, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static const ClewShare *share_at(const Side *side, guint i) {
    return &g_array_index(side->shares, ClewShare, i);
}

/* An order that only one of many ranks has is its exception, unless it is the first or the last. */
static void sort_terms(Side *side, guint32 (*n_seen)[CLEW_MOST_LETTERS], ClewPrecedence *graph) {
    guint n_terms = side->table->terms->len;
    for (guint a = 0; a < n_terms; a++)
        for (guint b = 0; b < n_terms; b++)
            if (n_seen[a][b] > 0 &&
                (!side->model->is_tolerant || !side->phase->is_steady || side->phase->is_racy ||
                 n_seen[a][b] > 1 || n_seen[b][a] < OVERWHELMING_SIGHTINGS))
                clew_precedence_add(graph, a, b);
    side->n_groups = clew_precedence_sort(graph, side->groups);
}

static void side_fill(Side *side, const GArray *sample, ClewRankRule ranks) {
    guint32 n_seen[CLEW_MOST_LETTERS][CLEW_MOST_LETTERS] = {0};
    ClewPrecedence graph = {0};
    side_clear(side);
    side->ranks = ranks;
    side->shares = g_array_new(FALSE, FALSE, sizeof(ClewShare));
    side->words = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < sample->len; i++) {
        const ClewShare *share = &g_array_index(sample, ClewShare, i);
        if (!clew_rank_rule_has(&ranks, share->pid, side->model->history->n_procs))
            continue;
        gboolean is_special = share->pid == 0 || share->pid + 1 == side->model->history->n_procs;
        GArray *word = clew_ids_new();
        g_array_append_val(side->shares, *share);
        g_ptr_array_add(side->words, word);
        clew_term_table_spell(side->table, share, word);
        for (guint32 at = 0, previous = CLEW_NONE; at < word->len; at++) {
            guint32 letter = clew_ids_get(word, at);
            if (letter == CLEW_NONE)
                continue;
            clew_precedence_add(&graph, CLEW_NONE, letter);
            if (previous != CLEW_NONE)
                n_seen[previous][letter] += is_special ? 2 : 1;
            previous = letter;
        }
    }
    sort_terms(side, n_seen, &graph);
}

/* Whether the group's terms always come in turn, which is then the one in `turn`. */
static gboolean find_turn(const Side *side, guint64 group, guint32 *turn) {
    guint n_terms = clew_count_bits(group);
    guint n_known = 0;
    guint64 known = 0;
    for (guint i = 0; i < side->words->len; i++) {
        const GArray *word = side->words->pdata[i];
        guint place = 0;
        for (guint at = 0; at < word->len; at++) {
            guint32 letter = clew_ids_get(word, at);
            if (letter == CLEW_NONE || !(group >> letter & 1))
                continue;
            if (place == n_known && !(known >> letter & 1))
                turn[n_known++] = letter;
            if (place == n_known || turn[place] != letter)
                return FALSE;
            known |= clew_bit(letter);
            place = (place + 1) % n_terms;
        }
        if (place != 0)
            return FALSE;
    }
    return n_known == n_terms;
}

static gboolean is_orderly(const Side *side) {
    guint32 turn[64];
    for (guint i = 0; i < side->n_groups; i++)
        if (clew_count_bits(side->groups[i]) > 1 && !find_turn(side, side->groups[i], turn))
            return FALSE;
    return TRUE;
}

static guint32 count_letter(const GArray *word, guint32 letter) {
    guint32 count = 0;
    for (guint at = 0; at < word->len; at++)
        count += clew_ids_get(word, at) == letter;
    return count;
}

static ClewCountRule fit_count(const Side *side, guint32 letter) {
    const ClewModel *model = side->model;
    const ClewTerm *term = clew_term_at(side->table->terms, letter);
    g_autofree guint32 *counts = g_new0(guint32, model->history->n_procs);
    gboolean varies = FALSE;
    guint32 most = 0;
    guint32 n_ranks = 0;
    for (guint i = 0; i < side->shares->len; i++) {
        guint32 pid = share_at(side, i)->pid;
        guint32 count = count_letter(side->words->pdata[i], letter);
        gboolean is_first = i == 0 || share_at(side, i - 1)->pid != pid;
        varies |= !is_first && counts[pid] != count;
        n_ranks += is_first ? 1 : 0;
        counts[pid] = count;
        most = MAX(most, count);
    }
    for (guint i = 0; !side->phase->is_steady && i < side->phase->rounds->len; i++) {
        const ClewRound *round =
            clew_round_at(&model->rounds, clew_ids_get(side->phase->rounds, i));
        varies |= round->end - round->first != n_ranks;
    }
    if (varies)
        return (ClewCountRule){.times = most};
    /* Of two ranks, "this one" says more than "not the other". */
    gboolean is_pair = model->history->n_procs == 2 && term->peers.kind == CLEW_PEER_FIXED;
    ClewCountRule rule =
        clew_count_rule_fit(counts, is_pair ? &(ClewPeerRule){0} : &term->peers, &model->grid,
                            model->is_tolerant && !term->sort->sources_vary);
    /* With a few ranks, other rules fit by chance. */
    ClewCountRule on_side = {TRUE, rule.times, rule.per, side->ranks};
    for (guint32 pid = 0; pid < model->history->n_procs; pid++)
        if (clew_count_rule_value(&on_side, &model->grid, pid) != counts[pid])
            return rule;
    return rule.is_known && side->ranks.kind != CLEW_RANKS_ALL ? on_side : rule;
}

/* Whether several peers always take their turns in the order of the rule, or in the reverse. */
static int find_direction(const Side *side, guint32 letter) {
    const ClewPeerRule *rule = &clew_term_at(side->table->terms, letter)->peers;
    gboolean ascends = clew_peer_rule_gives_several(rule) && !side->phase->is_racy;
    gboolean descends = ascends;
    for (guint i = 0; i < side->shares->len && (ascends || descends); i++) {
        const ClewShare *share = share_at(side, i);
        const GArray *word = side->words->pdata[i];
        guint32 count = clew_peer_rule_count(rule, &side->model->grid, share->pid);
        for (guint32 at = 0, n = 0; at < word->len; at++) {
            guint32 peer = clew_channel_of(side->model->census, share->start + at)->peer;
            if (clew_ids_get(word, at) != letter || count_letter(word, letter) != count)
                continue;
            ascends &= peer == clew_peer_rule_nth(rule, &side->model->grid, share->pid, n);
            descends &=
                peer == clew_peer_rule_nth(rule, &side->model->grid, share->pid, count - ++n);
        }
    }
    return ascends ? 1 : -descends;
}

static void add_block(ClewPhase *phase, const Side *side, guint64 group, guint32 *place_of) {
    guint32 turn[64] = {0};
    guint n_terms = clew_count_bits(group);
    ClewTermBlock block = {CLEW_BLOCK_SINGLE, phase->terms->len, phase->terms->len + n_terms};
    if (n_terms > 1)
        block.kind = find_turn(side, group, turn) ? CLEW_BLOCK_CYCLE : CLEW_BLOCK_SHUFFLE;
    for (guint i = 0; i < n_terms; i++, group &= group - 1) {
        guint32 letter = block.kind == CLEW_BLOCK_CYCLE ? turn[i] : clew_lowest_bit(group);
        ClewTerm term = *clew_term_at(side->table->terms, letter);
        term.count = fit_count(side, letter);
        term.direction = find_direction(side, letter);
        place_of[letter] = phase->terms->len;
        g_array_append_val(phase->terms, term);
    }
    g_array_append_val(phase->blocks, block);
}

static gboolean is_racy_block(const ClewPhase *phase, const ClewTermBlock *block) {
    for (guint i = block->first; i < block->end; i++)
        if (!clew_term_at(phase->terms, i)->sort->is_racy)
            return FALSE;
    return block->kind != CLEW_BLOCK_CYCLE;
}

/* Receives of one line that race could have come in any order, whichever they did come in. */
static void shuffle_races(ClewPhase *phase) {
    for (guint i = phase->blocks->len; i-- > 1;) {
        ClewTermBlock *block = &g_array_index(phase->blocks, ClewTermBlock, i - 1);
        const ClewSort *sort = clew_term_at(phase->terms, block->first)->sort;
        if (is_racy_block(phase, block) && is_racy_block(phase, block + 1) &&
            sort->base == clew_term_at(phase->terms, block[1].first)->sort->base) {
            *block = (ClewTermBlock){CLEW_BLOCK_SHUFFLE, block->first, block[1].end};
            g_array_remove_index(phase->blocks, i);
        }
    }
}

/* The events of each term, round by round. */
typedef struct {
    GArray *events[CLEW_MOST_LETTERS];
    GArray *ends[CLEW_MOST_LETTERS];
    guint *example_of; /* by rank: one past the index of one of its shares in the side */
    GArray *word;
} Instances;

static void add_instances(Instances *instances, const Side *side, const ClewShare *share) {
    guint example = instances->example_of[share->pid];
    if (example-- == 0)
        return;
    const GArray *word = side->words->pdata[example];
    const guint32 *channels = side->model->census->channel_of;
    if (clew_share_length(share) != word->len ||
        memcmp(channels + share->start, channels + share_at(side, example)->start,
               word->len * sizeof *channels) != 0) {
        clew_term_table_spell(side->table, share, instances->word);
        word = instances->word;
    }
    for (guint32 at = 0; at < word->len; at++)
        if (clew_ids_get(word, at) != CLEW_NONE)
            clew_ids_add(instances->events[clew_ids_get(word, at)], share->start + at);
}

static void fit_values(ClewPhase *phase, const Side *side, const guint32 *place_of) {
    const ClewModel *model = side->model;
    guint n_terms = side->table->terms->len;
    g_autoptr(GArray) word = clew_ids_new();
    g_autofree guint *example_of = g_new0(guint, model->history->n_procs);
    Instances instances = {.example_of = example_of, .word = word};
    for (guint i = 0; i < n_terms; i++) {
        instances.events[i] = clew_ids_new();
        instances.ends[i] = clew_ids_new();
    }
    for (guint i = 0; i < side->shares->len; i++)
        example_of[share_at(side, i)->pid] = i + 1;
    for (guint i = 0; i < phase->rounds->len; i++) {
        const ClewRound *round = clew_round_at(&model->rounds, clew_ids_get(phase->rounds, i));
        for (guint32 share = round->first; share < round->end; share++)
            add_instances(&instances, side, clew_share_at(&model->rounds, share));
        for (guint j = 0; j < n_terms; j++)
            clew_ids_add(instances.ends[j], instances.events[j]->len);
    }
    for (guint i = 0; i < n_terms; i++) {
        if (place_of[i] != CLEW_NONE)
            clew_term_fit_values(model, clew_term_at(phase->terms, place_of[i]),
                                 instances.events[i], instances.ends[i]);
        g_array_unref(instances.events[i]);
        g_array_unref(instances.ends[i]);
    }
}

/* Round an axis of two, a shift looks like a swap. It is written as what it is on a larger grid. */
static void face_reads(ClewPhase *phase, const ClewGrid *grid) {
    for (guint i = 1; i < phase->terms->len; i++) {
        const ClewTerm *write = clew_term_at(phase->terms, i - 1);
        ClewTerm *read = clew_term_at(phase->terms, i);
        if (write->deed.type != CLEW_WRITE || read->deed.type != CLEW_READ ||
            read->peers.kind != CLEW_PEER_GRID ||
            !clew_peer_rule_equal(&write->peers, &read->peers) ||
            (i > 1 && write[-1].deed.type == CLEW_WRITE) ||
            clew_label_code(write->deed.label) != clew_label_code(read->deed.label))
            continue;
        for (guint axis = 0; axis < grid->n_axes; axis++)
            if (grid->wraps[axis] && grid->length[axis] == 2)
                read->peers.move[axis] = (gint8)-read->peers.move[axis];
    }
}

static void add_side(ClewPhase *phase, const Side *side) {
    guint32 place_of[64];
    memset(place_of, 0xff, sizeof place_of);
    for (guint i = 0; i < side->n_groups; i++)
        add_block(phase, side, side->groups[i], place_of);
    fit_values(phase, side, place_of);
}

gboolean clew_phase_find_blocks(const ClewModel *model, ClewPhase *phase, const GArray *sample) {
    /* The usual ways to keep blocking calls from a deadlock. */
    static const ClewRankRule splits[] = {
        {CLEW_RANKS_ONE},
        {CLEW_RANKS_RESIDUE, .modulus = 2},
        {CLEW_RANKS_ONE, .amount = {2, -1}},
        {CLEW_RANKS_BELOW, .amount = {1}},
    };
    g_auto(ClewTermTable) table;
    if (!clew_term_table_init(&table, model, sample))
        return FALSE;
    g_auto(Side) whole = {model, phase, &table};
    g_auto(Side) in = whole;
    g_auto(Side) out = whole;
    gboolean is_split = FALSE;
    side_fill(&whole, sample, (ClewRankRule){0});
    gboolean wants_split = phase->is_steady && !phase->is_racy &&
                           table.terms->len <= MOST_TERMS_TO_SPLIT && !is_orderly(&whole);
    for (guint i = 0; wants_split && !is_split && i < G_N_ELEMENTS(splits); i++) {
        ClewRankRule others = splits[i];
        others.is_negated = TRUE;
        side_fill(&in, sample, splits[i]);
        side_fill(&out, sample, others);
        is_split = is_orderly(&in) && is_orderly(&out) &&
                   (splits[i].amount.halves != 1 || model->history->n_procs % 2 == 0);
    }
    add_side(phase, is_split ? &in : &whole);
    if (is_split)
        add_side(phase, &out);
    for (guint i = 0; i < phase->terms->len; i++)
        phase->is_uniform &= !clew_term_at(phase->terms, i)->has_odd_values;
    shuffle_races(phase);
    face_reads(phase, &model->grid);
    return TRUE;
}
