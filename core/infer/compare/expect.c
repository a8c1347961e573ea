#include "infer/compare/expect.h"

#include "infer/compare/symbol-match.h"
#include "infer/model/values.h"
#include "infer/rules/majority.h"

typedef struct {
    ClewMajority shift;
    guint32 n_votes;
} Vote;

/* A link that is used once may be a fault, but then it is outvoted. */
GArray *clew_list_likely_grids(const ClewModel *model, const ClewSpelling *spelling) {
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(ClewLink));
    g_autofree guint32 *seen_on = g_new0(guint32, spelling->channels->len + 1);
    guint32 n_procs = spelling->history->n_procs;
    if (n_procs == model->grid.n_procs)
        return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(ClewGrid)), model->grid);
    for (guint32 pid = 0; pid < n_procs; pid++)
        for (guint32 at = spelling->first[pid]; at < spelling->first[pid + 1]; at++) {
            ClewLink link = {pid, clew_channel_at(spelling, at)->peer, 1};
            if (seen_on[spelling->tokens[at]] != pid + 1 && link.peer != CLEW_NONE)
                g_array_append_val(links, link);
            seen_on[spelling->tokens[at]] = pid + 1;
        }
    g_autoptr(GArray) merged = clew_merge_links(links);
    return clew_grid_resize(&model->grid, n_procs, merged);
}

void clew_expecter_init(ClewExpecter *expecter, const ClewModel *model,
                        const ClewSpelling *spelling, const ClewGrid *grid) {
    *expecter = (ClewExpecter){model,
                               spelling,
                               spelling == model->spelling,
                               grid->n_procs == model->grid.n_procs,
                               clew_has_symptom(spelling->history),
                               *grid,
                               clew_match_symbols(spelling, model->spelling),
                               clew_bits_new(model->spelling->symbols->len),
                               .votes = g_array_new(FALSE, TRUE, sizeof(Vote))};
    for (guint i = 0; i < spelling->symbols->len; i++)
        if (expecter->twins[i] != CLEW_NONE)
            clew_bits_set(expecter->used, expecter->twins[i]);
}

void clew_expecter_clear(ClewExpecter *expecter) {
    g_free(expecter->twins);
    g_free(expecter->used);
    clew_flat_map_clear(&expecter->shifts);
    g_array_unref(expecter->votes);
}

static const ClewPhase *phase_of(const ClewExpecter *expecter, ClewGuide guide) {
    return clew_phase(expecter->model, clew_letter_of(expecter->model, guide.round));
}

gboolean clew_can_list(const ClewExpecter *expecter, ClewGuide guide) {
    const ClewPhase *phase = phase_of(expecter, guide);
    if (clew_phase_is_dynamic(expecter->model, phase) &&
        !(expecter->is_own && phase->regularity != CLEW_IRREGULAR))
        return FALSE;
    if (!expecter->has_same_ranks)
        return clew_pattern_is_counted(phase->patterns->pdata[0], TRUE);
    /* An irregular round that is alone may hold the main loop, and so have any length. */
    return phase->regularity != CLEW_IRREGULAR || (guide.is_exact && phase->rounds->len > 1);
}

static void vote_on(ClewExpecter *expecter, guint32 letter, guint32 typical, guint32 at) {
    const ClewModel *model = expecter->model;
    guint32 symbol = clew_channel_at(model->spelling, typical)->symbol;
    for (ClewValueField field = 0; field <= CLEW_VALUE_SIZE; field++) {
        if (clew_value_rule(model, letter, symbol, field) != CLEW_VALUE_SHIFTING ||
            clew_twin_at(expecter, at) != symbol)
            continue;
        guint32 number = *clew_flat_map_at(&expecter->shifts, clew_hash_pair(symbol, field),
                                           expecter->votes->len);
        g_array_set_size(expecter->votes, MAX(expecter->votes->len, number + 1));
        Vote *vote = &g_array_index(expecter->votes, Vote, number);
        vote->n_votes++;
        clew_majority_vote(&vote->shift, (gint64)(clew_value_at(expecter->spelling, at, field) -
                                                  clew_value_at(model->spelling, typical, field)));
    }
}

void clew_expecter_vote(ClewExpecter *expecter, ClewGuide guide, const guint32 *at) {
    const ClewModel *model = expecter->model;
    clew_flat_map_clear(&expecter->shifts);
    g_array_set_size(expecter->votes, 0);
    if (guide.is_exact || !expecter->has_same_ranks)
        return;
    CLEW_FOREACH_SHARE (share, &model->rounds, phase_of(expecter, guide)->typical) {
        guint32 n_left = expecter->spelling->first[share->pid + 1] - at[share->pid];
        for (guint32 i = 0; i < MIN(clew_share_length(share), n_left); i++)
            vote_on(expecter, clew_letter_of(model, guide.round), share->start + i,
                    at[share->pid] + i);
    }
}

/* Returns whether the value is known, and then shifts it as this round has it. */
static gboolean shift_value(const ClewExpecter *expecter, guint32 letter, guint32 symbol,
                            ClewValueField field, gint64 *value) {
    ClewValueRule rule = clew_value_rule(expecter->model, letter, symbol, field);
    guint32 number = clew_flat_map_get(&expecter->shifts, clew_hash_pair(symbol, field));
    if (rule != CLEW_VALUE_SHIFTING || number == CLEW_NONE || !value)
        return rule == CLEW_VALUE_CONSTANT;
    const Vote *vote = &g_array_index(expecter->votes, Vote, number);
    *value = (gint64)((guint64)*value + (guint64)vote->shift.value);
    return vote->n_votes > 2 && 2 * vote->shift.lead >= vote->n_votes;
}

void clew_expect_exactly(const ClewExpecter *expecter, guint32 from, guint32 to, GArray *list) {
    const ClewSpelling *spelling = expecter->model->spelling;
    guint first = list->len;
    g_array_set_size(list, first + to - from);
    for (guint32 at = from; at < to; at++)
        g_array_index(list, ClewExpected, first + at - from) = (ClewExpected){
            clew_key_at(spelling, at), clew_channel_at(spelling, at)->symbol, spelling->rows[at]};
}

/* Leaves of a typical event what holds in every round. A size that was seen once may depend on the
 * length of the run. */
static void generalise(const ClewExpecter *expecter, guint32 letter, ClewExpected *expected) {
    const ClewPhase *phase = clew_phase(expecter->model, letter);
    ClewEventKey *key = &expected->key;
    gboolean is_message = clew_type_names_peer(key->type);
    gint64 *tag = is_message && key->label.kind == CLEW_INT ? &key->label.integer : NULL;
    if (!shift_value(expecter, letter, expected->symbol, CLEW_VALUE_CAPACITY, NULL) ||
        phase->rounds->len == 1)
        key->capacity = CLEW_NO_SIZE;
    if (!shift_value(expecter, letter, expected->symbol, CLEW_VALUE_SIZE, &key->size) ||
        phase->rounds->len == 1)
        key->size = CLEW_NO_SIZE;
    if (is_message && phase->regularity != CLEW_SAME_PEERS)
        key->peer = CLEW_NONE;
    if (shift_value(expecter, letter, expected->symbol, CLEW_VALUE_LABEL, tag))
        return;
    if (is_message)
        key->label = (ClewValue){0};
    else
        key->peer = CLEW_NONE;
    key->reduction = 0;
}

ClewExpected clew_expect_term(const ClewTerm *term) {
    return (ClewExpected){term->key, term->symbol, term->example, term};
}

static guint32 count_of(const ClewRoundPattern *pattern, const ClewTerm *term, const ClewGrid *grid,
                        guint32 pid) {
    guint32 count = term->mirrors_sends ? 0 : clew_count_rule_value(&term->count, grid, pid);
    for (guint i = 0; term->mirrors_sends && i < pattern->terms->len; i++)
        if (clew_term_at(pattern, i)->key.type == CLEW_WRITE)
            count += clew_count_rule_value(&clew_term_at(pattern, i)->count, grid, pid);
    return count;
}

/* On an axis of two, no rank shows in which order one with two neighbours takes them. */
static gboolean outgrows_axis(const ClewGrid *grid, const ClewGrid *larger) {
    for (guint axis = 0; axis < grid->n_axes; axis++)
        if (grid->length[axis] == 2 && larger->length[axis] > 2)
            return TRUE;
    return FALSE;
}

static void expect_by_rule(const ClewExpecter *expecter, const ClewRoundPattern *pattern,
                           guint32 pid, GArray *list) {
    gboolean is_shuffled = outgrows_axis(&expecter->model->grid, &expecter->grid);
    for (guint i = 0; i < pattern->blocks->len; i++) {
        ClewTermBlock block = g_array_index(pattern->blocks, ClewTermBlock, i);
        for (guint32 turn = 0, n_before = CLEW_NONE; list->len != n_before; turn++) {
            n_before = list->len;
            for (guint k = block.first; k < block.end; k++) {
                const ClewTerm *term = clew_term_at(pattern, k);
                ClewExpected expected = clew_expect_term(term);
                ClewAmount root = clew_amount_of(term->key.peer, expecter->model->grid.n_procs);

                if (term->key.peer != CLEW_NONE)
                    expected.key.peer = (guint32)clew_amount_value(root, expecter->grid.n_procs);
                else if (!clew_peer_rule_gives_several(&term->peers))
                    expected.key.peer = clew_peer_rule_nth(&term->peers, &expecter->grid, pid, 0);
                /* The inverse of a multiple of the rank depends on the number of ranks. */
                if (term->peers.kind == CLEW_PEER_AFFINE && term->key.type == CLEW_READ)
                    expected = (ClewExpected){term->key, term->symbol, term->example};
                expected.key.size = CLEW_NO_SIZE;
                expected.group = is_shuffled ? 1 : block.kind == CLEW_BLOCK_SHUFFLE ? i + 1 : 0;
                if (turn < count_of(pattern, term, &expecter->grid, pid))
                    g_array_append_val(list, expected);
            }
        }
    }
}

void clew_expect_round(const ClewExpecter *expecter, ClewGuide guide, guint32 pid, GArray *list) {
    const ClewPhase *phase = phase_of(expecter, guide);
    const ClewRoundPattern *pattern = phase->patterns->pdata[0];
    guint first = list->len;
    if (!expecter->has_same_ranks || (expecter->is_own && clew_ids_contain(pattern->misfits, pid) &&
                                      clew_pattern_is_counted(pattern, TRUE))) {
        expect_by_rule(expecter, pattern, pid, list);
        return;
    }
    const ClewShare *share = clew_find_share(&expecter->model->rounds,
                                             guide.is_exact ? guide.round : phase->typical, pid);
    if (share)
        clew_expect_exactly(expecter, share->start, share->end, list);
    for (guint i = first; !guide.is_exact && i < list->len; i++)
        generalise(expecter, clew_letter_of(expecter->model, guide.round),
                   &g_array_index(list, ClewExpected, i));
}

static gboolean differ(gint64 a, gint64 b, gint64 none) {
    return a != b && a != none && b != none;
}

/* It fills in the tag that goes with the peer that was found. */
ClewDiagnosticKind clew_difference(const ClewExpecter *expecter, ClewExpected *expected,
                                   guint32 pid, const ClewEventKey *found) {
    ClewEventKey *due = &expected->key;
    const ClewTerm *term = expected->term;
    if (term)
        due->label = clew_term_label(term, pid, due->peer == CLEW_NONE ? found->peer : due->peer);
    gboolean labels_differ = differ((gint64)clew_label_code(due->label),
                                    (gint64)clew_label_code(found->label), CLEW_NIL_CODE);
    if (due->type != found->type || differ(due->op, found->op, 0) ||
        (labels_differ && clew_type_is_mark(due->type)))
        return CLEW_DEPARTURE_OTHER;
    /* If a wildcard got a wrong message, then the sender departs. */
    if (due->is_wildcard && found->is_wildcard)
        return CLEW_NO_DIFFERENCE;
    if (differ(due->peer, found->peer, CLEW_NONE) ||
        (term && due->peer == CLEW_NONE && found->peer != CLEW_NONE &&
         !clew_peer_rule_fits(&term->peers, &expecter->grid, pid, found->peer)))
        return CLEW_DEPARTURE_PEER;
    if (labels_differ)
        return CLEW_DEPARTURE_TAG;
    if (due->comm && found->comm &&
        clew_comm_is_world(due->comm) != clew_comm_is_world(found->comm) &&
        (!term || expecter->has_same_ranks))
        return CLEW_DEPARTURE_COMM;
    if (differ(due->reduction, found->reduction, 0))
        return CLEW_DEPARTURE_REDUCTION;
    return differ(due->size, found->size, CLEW_NO_SIZE) ||
                   differ(due->capacity, found->capacity, CLEW_NO_SIZE)
               ? CLEW_DEPARTURE_SIZE
               : CLEW_NO_DIFFERENCE;
}
