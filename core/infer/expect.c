#include "infer/expect.h"

#include "base/hash.h"

typedef struct {
    ClewMajority size;
    guint32 count;
} UsualSize;

enum { SEVERAL_FAMILIES = CLEW_MOST_SORTS };

static void free_list(gpointer list) {
    if (list)
        g_array_unref(list);
}

GArray *clew_list_likely_grids(const ClewModel *model, const ClewHistory *history) {
    if (history->n_procs == model->history->n_procs)
        return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(ClewGrid)), model->grid);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(ClewLink));
    g_auto(ClewFlatMap) seen = {0};
    for (ClewEvent row = 0; model->grid.n_axes > 0 && row < history->n_rows; row++) {
        if (!clew_type_is_message(clew_history_type(history, row)))
            continue;
        ClewDeed deed = clew_deed_of(history, row);
        ClewLink link = {clew_history_pid(history, row), deed.peer, 1};
        if (link.peer != CLEW_NONE && deed.type != CLEW_MULTICAST &&
            *clew_flat_map_at(&seen, clew_hash_pair(link.pid, link.peer), row) == row)
            g_array_append_val(links, link);
    }
    return clew_grid_resize(&model->grid, history->n_procs, links);
}

/* An edit between the runs moves lines, and then sites would mislead. */
static void learn_sites(ClewExpecter *expecter) {
    const ClewModel *model = expecter->model;
    for (guint sort = 0; sort < model->census->sorts->len; sort++) {
        ClewQuark site = clew_census_sort(model->census, sort)->deed.site;
        guint32 own = model->families.of_sort[sort];
        guint32 *family =
            site ? clew_flat_map_at(&expecter->families, clew_hash_mix(0, site), own) : NULL;
        if (family && *family != own)
            *family = SEVERAL_FAMILIES;
    }
    g_auto(ClewFlatMap) seen = {0};
    gsize n_unknown = 0;
    for (ClewEvent event = 0;
         !expecter->is_own && expecter->families.count > 0 && event < expecter->history->n_events;
         event++) {
        guint64 key =
            clew_hash_mix(0, clew_history_quark(expecter->history, CLEW_FIELD_SITE, event));
        if (*clew_flat_map_at(&seen, key, event) == event)
            n_unknown += clew_flat_map_get(&expecter->families, key) == CLEW_NONE;
    }
    expecter->has_same_sites = 4 * n_unknown <= seen.count;
}

void clew_expecter_init(ClewExpecter *expecter, const ClewModel *model, const ClewHistory *history,
                        const ClewGrid *grid, gboolean is_own) {
    gboolean has_same_ranks = history->n_procs == model->history->n_procs;
    *expecter = (ClewExpecter){
        model,
        history,
        is_own,
        has_same_ranks,
        .grid = *grid,
        .usual_sizes = g_array_new(FALSE, TRUE, sizeof(UsualSize)),
        .lists = g_ptr_array_new_with_free_func(free_list),
    };
    g_ptr_array_set_size(expecter->lists, (gint)(model->phases->len * history->n_procs));
    for (guint sort = 0; sort < model->census->sorts->len; sort++)
        expecter->has_races |= model->families.answers[sort];
    learn_sites(expecter);
}

void clew_expecter_clear(ClewExpecter *expecter) {
    clew_flat_map_clear(&expecter->families);
    clew_flat_map_clear(&expecter->sizes);
    g_array_unref(expecter->usual_sizes);
    g_ptr_array_unref(expecter->lists);
}

gboolean clew_site_is_foreign(const ClewExpecter *expecter, const ClewPhase *phase,
                              ClewQuark site) {
    if (!site || !phase || !expecter->has_same_sites)
        return FALSE;
    guint32 family = clew_flat_map_get(&expecter->families, clew_hash_mix(0, site));
    return family < SEVERAL_FAMILIES &&
           family !=
               clew_round_at(&expecter->model->rounds, clew_ids_get(phase->rounds, 0))->family;
}

gboolean clew_model_knows(const ClewModel *model, const ClewDeed *deed) {
    for (guint i = 0; i < model->census->sorts->len; i++) {
        const ClewDeed *known = &clew_census_sort(model->census, i)->deed;
        if (known->type == deed->type && (!known->op || known->op == deed->op))
            return TRUE;
    }
    return FALSE;
}

static guint64 size_key(const ClewTerm *term, guint32 pid, guint32 peer) {
    return clew_hash_mix(clew_hash_pair(pid, term->size_kind == CLEW_SIZE_CONSTANT &&
                                                     !clew_peer_rule_gives_several(&term->peers)
                                                 ? 0
                                                 : peer),
                         GPOINTER_TO_SIZE(term));
}

void clew_expecter_learn_size(ClewExpecter *expecter, const ClewTerm *term, guint32 pid,
                              const ClewDeed *deed) {
    GArray *usual_sizes = expecter->usual_sizes;
    if (!term || term->size_kind < CLEW_SIZE_BY_CHANNEL)
        return;
    guint32 i =
        *clew_flat_map_at(&expecter->sizes, size_key(term, pid, deed->peer), usual_sizes->len);
    g_array_set_size(usual_sizes, MAX(usual_sizes->len, i + 1));
    clew_majority_vote(&g_array_index(usual_sizes, UsualSize, i).size, deed->size);
    g_array_index(usual_sizes, UsualSize, i).count++;
}

gint64 clew_expected_size(const ClewExpecter *expecter, const ClewExpected *expected, guint32 pid,
                          guint32 peer) {
    if (expecter->has_same_ranks || !expected->term || expecter->is_learning)
        return expected->deed.size;
    guint32 i = clew_flat_map_get(&expecter->sizes, size_key(expected->term, pid, peer));
    const UsualSize *usual =
        i == CLEW_NONE ? NULL : &g_array_index(expecter->usual_sizes, UsualSize, i);
    return usual && clew_majority_is_clear(usual->size, usual->count) ? usual->size.value
                                                                      : CLEW_NO_SIZE;
}

/* The axes, as bits, on which the modelled run was too small to show which way a move goes. */
static guint doubtful_axes(const ClewExpecter *expecter, const ClewPeerRule *rule) {
    const ClewGrid *grid = &expecter->model->grid;
    guint axes = 0;
    for (guint axis = 0; !expecter->has_same_ranks && axis < grid->n_axes; axis++)
        axes |= (guint)(rule->move[axis] && grid->wraps[axis] && grid->length[axis] == 2) << axis;
    return axes;
}

gboolean clew_expecter_allows_peer(const ClewExpecter *expecter, const ClewTerm *term, guint32 pid,
                                   guint32 peer) {
    guint doubtful = doubtful_axes(expecter, &term->peers);
    if (term->peers.kind == CLEW_PEER_GRID && expecter->grid.n_axes == 0)
        return TRUE;
    for (guint flips = doubtful;; flips = (flips - 1) & doubtful) {
        ClewPeerRule rule = term->peers;
        for (guint axis = 0; axis < CLEW_MOST_AXES; axis++)
            rule.move[axis] = (gint8)(flips >> axis & 1 ? -rule.move[axis] : rule.move[axis]);
        if (clew_peer_rule_fits(&rule, &expecter->grid, pid, peer))
            return TRUE;
        if (flips == 0)
            return FALSE;
    }
}

ClewExpected clew_expect_term(const ClewExpecter *expecter, const ClewTerm *term, guint32 pid,
                              guint32 peer) {
    ClewExpected expected = {term->deed, term, term->example};
    if (peer == CLEW_NONE && !clew_peer_rule_gives_several(&term->peers) &&
        !doubtful_axes(expecter, &term->peers))
        peer = clew_peer_rule_nth(&term->peers, &expecter->grid, pid, 0);
    if (clew_type_is_message(term->deed.type)) {
        expected.deed.peer = peer;
        expected.deed.label = clew_term_label(term, pid, peer);
    } else if (!expecter->has_same_ranks && term->deed.peer != CLEW_NONE) {
        ClewAmount root = clew_amount_of(term->deed.peer, expecter->model->history->n_procs);
        expected.deed.peer = (guint32)clew_amount_value(root, expecter->history->n_procs);
    }
    if (!expecter->has_same_ranks)
        expected.deed.size = CLEW_NO_SIZE;
    return expected;
}

static gboolean has_known_count(const ClewExpecter *expecter, const ClewTerm *term) {
    return term->count.is_known &&
           (term->count.per.kind != CLEW_PEER_GRID || expecter->grid.n_axes > 0);
}

/* Adds the n-th of a term's `count` events. */
static void add_term(const ClewExpecter *expecter, const ClewTerm *term, guint32 pid, guint32 n,
                     guint32 count, GArray *list) {
    guint32 peer = CLEW_NONE;
    if (term->direction && count == clew_peer_rule_count(&term->peers, &expecter->grid, pid))
        peer = clew_peer_rule_nth(&term->peers, &expecter->grid, pid,
                                  term->direction > 0 ? n : count - 1 - n);
    ClewExpected expected = clew_expect_term(expecter, term, pid, peer);
    if (!has_known_count(expecter, term))
        expected.occurrence = term->count.times == 1 ? CLEW_AT_MOST_ONCE : CLEW_ANY_NUMBER;
    g_array_append_val(list, expected);
}

static void add_block(const ClewExpecter *expecter, const ClewPhase *phase,
                      const ClewTermBlock *block, guint32 pid, GArray *list) {
    guint first = list->len;
    gboolean is_ordered = block->kind != CLEW_BLOCK_SHUFFLE;
    guint32 counts[CLEW_MOST_LETTERS];
    guint32 most = 0;
    for (guint i = block->first; i < block->end; i++) {
        const ClewTerm *term = clew_term_at(phase->terms, i);
        gboolean is_known = has_known_count(expecter, term);
        counts[i - block->first] =
            is_known ? clew_count_rule_value(&term->count, &expecter->grid, pid) : 1;
        most = MAX(most, counts[i - block->first]);
        is_ordered &= is_known;
    }
    /* Those that must come stand first in their group. */
    for (int is_known = TRUE; is_known >= FALSE; is_known--)
        for (guint32 n = 0; n < most; n++)
            for (guint i = block->first; i < block->end; i++)
                if (n < counts[i - block->first] &&
                    has_known_count(expecter, clew_term_at(phase->terms, i)) == is_known)
                    add_term(expecter, clew_term_at(phase->terms, i), pid, n,
                             counts[i - block->first], list);
    for (guint i = first; !is_ordered && i < list->len; i++)
        g_array_index(list, ClewExpected, i).group = first + 1;
}

static const ClewTerm *term_for(const ClewModel *model, const ClewPhase *phase, ClewEvent event) {
    const ClewSortChannel *channel = clew_channel_of(model->census, event);
    const ClewTerm *best = NULL;
    for (guint i = 0; i < phase->terms->len; i++) {
        const ClewTerm *term = clew_term_at(phase->terms, i);
        if (clew_bits_get(term->sorts, channel->sort) &&
            clew_peer_rule_fits(&term->peers, &model->grid, channel->pid, channel->peer) &&
            (!best || clew_rank_rule_has(&term->count.ranks, channel->pid, model->grid.n_procs)))
            best = term;
    }
    return best;
}

static gboolean is_unordered(const ClewPhase *phase, const ClewTerm *term) {
    guint place = term ? (guint)(term - clew_term_at(phase->terms, 0)) : G_MAXUINT;
    for (guint i = 0; phase->is_racy && i < phase->blocks->len; i++) {
        const ClewTermBlock *block = &g_array_index(phase->blocks, ClewTermBlock, i);
        if (place >= block->first && place < block->end)
            return block->kind == CLEW_BLOCK_SHUFFLE ||
                   (block->kind == CLEW_BLOCK_SINGLE && clew_peer_rule_gives_several(&term->peers));
    }
    return FALSE;
}

void clew_expect_by_example(const ClewExpecter *expecter, const ClewPhase *phase,
                            const ClewShare *share, GArray *list) {
    const ClewModel *model = expecter->model;
    g_array_set_size(list, clew_share_length(share));
    for (ClewEvent event = share->start; event < share->end; event++) {
        ClewExpected *expected = &g_array_index(list, ClewExpected, event - share->start);
        const ClewTerm *term = term_for(model, phase, event);
        *expected = (ClewExpected){clew_deed_of(model->history, event), term, event};
        expected->group = clew_sort_of(model->census, event)->is_racy || is_unordered(phase, term);
        if (expecter->has_races && !phase->habits &&
            (!term || term->size_kind != CLEW_SIZE_CONSTANT))
            expected->deed.size = CLEW_NO_SIZE;
    }
}

/* What is left of one round's values in a rule for all rounds. */
static void generalise(const ClewModel *model, ClewExpected *expected) {
    const ClewTerm *term = expected->term;
    const ClewSortChannel *channel = clew_channel_of(model->census, expected->reference);
    const ClewSort *sort = clew_census_sort(model->census, channel->sort);
    expected->deed.peer =
        term && !clew_type_is_message(sort->deed.type) ? term->deed.peer : channel->peer;
    expected->deed.label = term && sort->deed.label.kind == CLEW_NIL
                               ? clew_term_label(term, channel->pid, channel->peer)
                               : sort->deed.label;
    expected->deed.op = sort->deed.op;
    expected->deed.reduction = term ? term->deed.reduction : 0;
    if (!term || term->size_kind < CLEW_SIZE_BY_CHANNEL)
        expected->deed.size = CLEW_NO_SIZE;
    else if (expected->deed.size != channel->size.value)
        expected->deed.size =
            term->size_kind == CLEW_SIZE_CONSTANT ? term->deed.size : channel->size.value;
}

/* Rules may leave a peer or a size open that is the same in every round of this rank. */
static void fill_in(GArray *list, const GArray *typical) {
    for (guint i = 0; list->len == typical->len && i < list->len; i++) {
        ClewExpected *expected = &g_array_index(list, ClewExpected, i);
        const ClewExpected *usual = &g_array_index(typical, ClewExpected, i);
        if (usual->term != expected->term)
            continue;
        if (expected->term->peers.kind == CLEW_PEER_ANY && !expected->group)
            expected->deed.peer = usual->deed.peer;
        if (expected->term->size_kind == CLEW_SIZE_BY_CHANNEL &&
            expected->deed.peer == usual->deed.peer)
            expected->deed.size = usual->deed.size;
    }
}

/* Along an axis of two no rank has neighbours on both sides, so nothing shows which comes first. */
static gboolean is_order_doubtful(const ClewModel *model, const ClewPhase *phase) {
    for (guint i = 0; i < phase->terms->len; i++)
        for (guint axis = 0; axis < model->grid.n_axes; axis++)
            if (clew_term_at(phase->terms, i)->peers.move[axis] && model->grid.length[axis] == 2)
                return TRUE;
    return FALSE;
}

static GArray *make_list(const ClewExpecter *expecter, const ClewPhase *phase, guint32 pid) {
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(ClewExpected));
    g_autoptr(GArray) typical = g_array_new(FALSE, FALSE, sizeof(ClewExpected));
    gboolean is_exact = TRUE;
    for (guint i = 0; i < phase->blocks->len; i++)
        add_block(expecter, phase, &g_array_index(phase->blocks, ClewTermBlock, i), pid, list);
    for (guint i = 0;
         !expecter->has_same_ranks && is_order_doubtful(expecter->model, phase) && i < list->len;
         i++)
        g_array_index(list, ClewExpected, i).group = 1;
    if (!expecter->has_same_ranks || !phase->is_steady)
        return g_steal_pointer(&list);
    if (phase->typical[pid] != CLEW_NONE)
        clew_expect_by_example(
            expecter, phase, clew_share_at(&expecter->model->rounds, phase->typical[pid]), typical);
    for (guint i = 0; i < typical->len; i++)
        generalise(expecter->model, &g_array_index(typical, ClewExpected, i));
    for (guint i = 0; i < list->len; i++)
        is_exact &= g_array_index(list, ClewExpected, i).occurrence == CLEW_ONCE;
    if (!expecter->is_own || !is_exact)
        return g_steal_pointer(&typical);
    if (!phase->is_racy)
        fill_in(list, typical);
    return g_steal_pointer(&list);
}

GArray *clew_expect_by_rule(ClewExpecter *expecter, guint32 letter, guint32 pid) {
    gpointer *list = &expecter->lists->pdata[letter * expecter->history->n_procs + pid];
    if (!*list)
        *list = make_list(expecter, clew_model_phase(expecter->model, letter), pid);
    return *list;
}
