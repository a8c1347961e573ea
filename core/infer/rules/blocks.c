/* The pattern of a regular phase, from its typical round. Each event gets a term by its symbol, its
 * tag and the rule for its peer, and the order of the terms on all ranks gives the blocks. */
#include "infer/model/follows.h"
#include "infer/model/values.h"
#include "infer/rules/patterns.h"
#include "infer/rules/peer-fit.h"

#include <string.h>

/* An event of the typical round. */
typedef struct {
    guint32 symbol;
    guint32 pid;
    guint32 at;
    ClewEventKey key;
    guint32 term; /* CLEW_NONE if it breaks the rules */
} Slot;

typedef struct {
    const ClewModel *model;
    guint32 letter;
    ClewRoundPattern *pattern;
    GArray *slots;
    GArray *terms;        /* as they are found */
    GArray *used[2];      /* ClewPeerRule, of sends and of receives */
    gboolean is_tolerant; /* the round itself went wrong, so a few ranks may break the rules */
    gboolean is_pairwise;
    gboolean alternates; /* between sends and receives, as shifts do */
} Fitter;

static Slot *slot_at(const Fitter *fitter, guint i) {
    return &g_array_index(fitter->slots, Slot, i);
}

static gboolean is_constant(const Fitter *fitter, guint32 symbol, ClewValueField field) {
    return clew_value_rule(fitter->model, fitter->letter, symbol, field) == CLEW_VALUE_CONSTANT;
}

static void list_slots(Fitter *fitter) {
    const ClewSpelling *spelling = fitter->model->spelling;
    gboolean went_wrong = FALSE;
    CLEW_FOREACH_SHARE (share, &fitter->model->rounds,
                        clew_phase(fitter->model, fitter->letter)->typical)
        for (guint32 at = share->start; at < share->end; at++) {
            Slot slot = {clew_channel_at(spelling, at)->symbol, share->pid, at,
                         clew_key_at(spelling, at), CLEW_NONE};
            if ((at - share->start) % 2 == 1) {
                fitter->is_pairwise &= slot.key.type == CLEW_READ &&
                                       slot.key.peer == clew_channel_at(spelling, at - 1)->peer;
                fitter->alternates &= slot.key.type != clew_symbol_at(spelling, at - 1)->key.type;
            }
            went_wrong |=
                slot.key.type <= CLEW_COLLECTIVE && clew_partner_at(spelling, at) == CLEW_NONE;
            g_array_append_val(fitter->slots, slot);
        }
    fitter->is_tolerant =
        went_wrong && fitter->model->rigour == CLEW_TOLERANT && fitter->model->has_symptom;
}

/* Keeps in the term only the size and root that this event has too. */
static void add_to_term(const Fitter *fitter, Slot *slot, guint32 number) {
    ClewTerm *term = &g_array_index(fitter->terms, ClewTerm, number);
    gboolean has_root = !clew_type_names_peer(slot->key.type) &&
                        is_constant(fitter, slot->symbol, CLEW_VALUE_LABEL);
    gint64 size =
        is_constant(fitter, slot->symbol, CLEW_VALUE_SIZE) ? slot->key.size : CLEW_NO_SIZE;
    gboolean is_first = term->n_events++ == 0;
    term->key.size = is_first || size == term->key.size ? size : CLEW_NO_SIZE;
    term->key.peer =
        has_root && (is_first || slot->key.peer == term->key.peer) ? slot->key.peer : CLEW_NONE;
    term->example = is_first ? fitter->model->spelling->rows[slot->at] : term->example;
    slot->term = number;
}

/* A rank sends itself no message, but it does use its own part of a window. */
static gboolean has_common_target(const GArray *links) {
    const ClewLink *all = &g_array_index(links, ClewLink, 0);
    gboolean has_own = FALSE;
    for (guint i = 0; i < links->len; i++) {
        if (all[i].peer != all[0].peer)
            return FALSE;
        has_own |= all[i].pid == all[i].peer;
    }
    return has_own;
}

static GArray *fit_peers(const Fitter *fitter, Slot **slots, guint count) {
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(ClewLink));
    gboolean reads = slots[0]->key.type == CLEW_READ;
    for (guint i = 0; i < count; i++) {
        ClewLink link = {slots[i]->pid,
                         clew_type_names_peer(slots[i]->key.type) ? slots[i]->key.peer : CLEW_NONE,
                         1};
        if (link.peer == CLEW_NONE ||
            clew_phase(fitter->model, fitter->letter)->regularity != CLEW_SAME_PEERS)
            return g_array_new(FALSE, TRUE, sizeof(ClewPeerRule));
        g_array_append_val(links, link);
    }
    g_autoptr(GArray) merged = clew_merge_links(links);
    if (slots[0]->key.type == CLEW_ONE_SIDED && has_common_target(merged)) {
        ClewPeerRule rule = {CLEW_PEER_FIXED,
                             clew_amount_of(slots[0]->key.peer, fitter->model->grid.n_procs), TRUE};
        return g_array_append_val(g_array_new(FALSE, FALSE, sizeof rule), rule);
    }
    GArray *rules = clew_fit_peers(
        merged, &(ClewPeerSearch){&fitter->model->grid, reads && fitter->alternates,
                                  fitter->is_pairwise, fitter->is_tolerant, fitter->used[reads]});
    g_array_append_vals(fitter->used[reads], rules->data, rules->len);
    return rules;
}

/* Where several rules give one peer, a rank's events take turns with them. */
static void add_terms(const Fitter *fitter, Slot **slots, guint count, ClewTerm term) {
    g_autoptr(GArray) rules = fit_peers(fitter, slots, count);
    guint first = fitter->terms->len;
    /* Whom a wildcard hears from is no rule, but may say how often it does. */
    if (rules->len == 1)
        term.count.per = g_array_index(rules, ClewPeerRule, 0);
    if (rules->len == 0 || term.key.is_wildcard)
        g_array_append_vals(g_array_set_size(rules, 0), &(ClewPeerRule){CLEW_PEER_ANY}, 1);
    g_autofree guint32 *last_use = g_new0(guint32, rules->len);
    for (guint i = 0; i < rules->len; i++) {
        term.peers = g_array_index(rules, ClewPeerRule, i);
        g_array_append_val(fitter->terms, term);
    }
    for (guint i = 0, of_rank = 0; i < count; i++) {
        guint best = CLEW_NONE;
        of_rank = slots[i]->pid == slots[of_rank]->pid ? of_rank : i;
        for (guint k = 0; k < rules->len; k++)
            if ((best == CLEW_NONE || MAX(last_use[k], of_rank) < MAX(last_use[best], of_rank)) &&
                clew_peer_rule_fits(&g_array_index(rules, ClewPeerRule, k), &fitter->model->grid,
                                    slots[i]->pid, slots[i]->key.peer))
                best = k;
        if (best == CLEW_NONE)
            continue;
        last_use[best] = i + 1;
        add_to_term(fitter, slots[i], first + best);
    }
}

static gboolean fit_tag(ClewTerm *term, Slot **slots, guint count) {
    ClewTerm tried = *term;
    tried.key.label = slots[0]->key.label;
    if (tried.key.label.kind == CLEW_INT && tried.key.label.integer >= 0)
        tried.tag_offset =
            tried.key.label.integer + 1 - g_bit_storage(slots[0]->pid ^ slots[0]->key.peer);
    for (; tried.tag_kind <= CLEW_TAG_BIT; tried.tag_kind++, tried.key.label = (ClewValue){0}) {
        guint i = 0;
        while (i < count &&
               clew_label_code(clew_term_label(&tried, slots[i]->pid, slots[i]->key.peer)) ==
                   clew_label_code(slots[i]->key.label) &&
               (tried.tag_kind != CLEW_TAG_BIT ||
                clew_count_bits(slots[i]->pid ^ slots[i]->key.peer) == 1))
            i++;
        if (i == count) {
            *term = tried;
            return TRUE;
        }
    }
    return FALSE;
}

static int compare_symbols(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE((*(Slot *const *)a)->symbol, (*(Slot *const *)b)->symbol);
}

static int compare_tags(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED) {
    return CLEW_COMPARE(clew_label_code((*(Slot *const *)a)->key.label),
                        clew_label_code((*(Slot *const *)b)->key.label));
}

/* Tags that follow no formula each make terms of their own, if they are few. */
static void add_symbol(const Fitter *fitter, Slot **slots, guint count) {
    ClewTerm term = clew_term_at_position(fitter->model->spelling, slots[0]->at);
    g_autofree Slot **by_tag = g_memdup2(slots, count * sizeof *slots);
    guint n_tags = 1;
    gboolean has_tags = clew_type_is_message(term.key.type) &&
                        is_constant(fitter, term.symbol, CLEW_VALUE_LABEL) &&
                        !fit_tag(&term, slots, count);
    if (has_tags)
        g_qsort_with_data(by_tag, (int)count, sizeof *slots, compare_tags, NULL);
    for (guint i = 1; has_tags && i < count; i++)
        n_tags += compare_tags(by_tag + i - 1, by_tag + i, NULL) != 0;
    if (!has_tags || n_tags > CLEW_MOST_TAGS) {
        add_terms(fitter, slots, count, term);
        return;
    }
    for (guint first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_tags(by_tag + first, by_tag + end, NULL) == 0)
            end++;
        term.key.label = by_tag[first]->key.label;
        add_terms(fitter, by_tag + first, end - first, term);
    }
}

static void find_terms(const Fitter *fitter) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(fitter->slots->len);
    for (guint i = 0; i < fitter->slots->len; i++)
        g_ptr_array_add(sorted, slot_at(fitter, i));
    g_ptr_array_sort(sorted, compare_symbols);
    Slot **slots = (Slot **)sorted->pdata;
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && slots[end]->symbol == slots[first]->symbol)
            end++;
        add_symbol(fitter, slots + first, end - first);
    }
}

/* Whether each rank goes through the block's terms in turn. `places` is by term. */
static gboolean is_cycle(const Fitter *fitter, const guint32 *places, ClewTermBlock block) {
    guint32 due = block.first;
    for (guint i = 0; i < fitter->slots->len; i++) {
        const Slot *slot = slot_at(fitter, i);
        guint32 place = slot->term == CLEW_NONE ? CLEW_NONE : places[slot->term];
        if (i > 0 && slot->pid != slot[-1].pid && due != block.first)
            return FALSE;
        if (place < block.first || place >= block.end)
            continue;
        if (place != due)
            return FALSE;
        due = place + 1 < block.end ? place + 1 : block.first;
    }
    return due == block.first;
}

static gboolean is_chosen(const Fitter *fitter, guint place) {
    return clew_symbol(fitter->model->spelling, clew_term_at(fitter->pattern, place)->symbol)
        ->is_chosen;
}

/* Requests that complete in any order were sorted for the model, but a script sees them as is. */
static void find_blocks(const Fitter *fitter, const GArray *loops, const guint32 *places) {
    guint n_terms = fitter->pattern->terms->len;
    for (guint first = 0, next_loop = 0; first < n_terms;) {
        ClewTermBlock block = {CLEW_BLOCK_SINGLE, first, first + 1};
        gboolean has_chosen = FALSE;
        for (; first < block.end; first++) {
            for (; next_loop < loops->len &&
                   g_array_index(loops, ClewLoopSpan, next_loop).first == first;
                 next_loop++)
                block.end = MAX(block.end, g_array_index(loops, ClewLoopSpan, next_loop).last + 1);
            gboolean floats =
                first + 1 < n_terms && is_chosen(fitter, first) && is_chosen(fitter, first + 1);
            block.end = MAX(block.end, first + 1 + (floats ? 1 : 0));
            has_chosen |= floats;
        }
        if (block.end > block.first + 1)
            block.kind = !has_chosen && is_cycle(fitter, places, block) ? CLEW_BLOCK_CYCLE
                                                                        : CLEW_BLOCK_SHUFFLE;
        g_array_append_val(fitter->pattern->blocks, block);
    }
}

static int compare_lines(gconstpointer a, gconstpointer b, gpointer data) {
    const Fitter *fitter = data;
    const ClewSpelling *spelling = fitter->model->spelling;
    const ClewTerm *terms = (ClewTerm *)fitter->terms->data;
    const ClewCallSymbol *x = clew_symbol(spelling, terms[*(const guint32 *)a].symbol);
    const ClewCallSymbol *y = clew_symbol(spelling, terms[*(const guint32 *)b].symbol);
    int order = clew_compare_paths(spelling, x->path, y->path);
    return order ? order : CLEW_COMPARE(x->key.type, y->key.type);
}

/* Where the ranks leave the order open, the source settles it. */
static GArray *choose_order(const Fitter *fitter, const ClewFollows *follows) {
    g_autoptr(GArray) order = clew_follows_order(follows);
    g_autoptr(GArray) as_written = g_array_copy(order);
    g_array_sort_with_data(as_written, compare_lines, (gpointer)fitter);
    g_autoptr(GArray) loops = clew_follows_loops(follows, as_written);
    return loops->len == 0 ? g_steal_pointer(&as_written) : g_steal_pointer(&order);
}

static void order_terms(const Fitter *fitter) {
    g_autoptr(ClewFollows) follows = clew_follows_new();
    g_autofree guint32 *places = g_new0(guint32, fitter->terms->len + 1);
    for (guint32 i = 0, previous = CLEW_NONE; i < fitter->slots->len; i++) {
        const Slot *slot = slot_at(fitter, i);
        previous = i > 0 && slot->pid == slot[-1].pid ? previous : CLEW_NONE;
        if (slot->term != CLEW_NONE) {
            clew_follows_add(follows, previous, slot->term);
            previous = slot->term;
        }
    }
    g_autoptr(GArray) order = choose_order(fitter, follows);
    g_autoptr(GArray) loops = clew_follows_loops(follows, order);
    for (guint i = 0; i < order->len; i++) {
        places[clew_ids_get(order, i)] = i;
        g_array_append_val(fitter->pattern->terms,
                           g_array_index(fitter->terms, ClewTerm, clew_ids_get(order, i)));
    }
    find_blocks(fitter, loops, places);
    for (guint i = 0; i < fitter->slots->len; i++) {
        Slot *slot = slot_at(fitter, i);
        if (slot->term == CLEW_NONE)
            clew_ids_add(fitter->pattern->misfits, slot->pid);
        else
            slot->term = places[slot->term];
    }
}

static void count_terms(const Fitter *fitter) {
    const ClewGrid *grid = &fitter->model->grid;
    g_autofree guint32 *n_sends = g_new0(guint32, grid->n_procs);
    for (guint i = 0; i < fitter->slots->len; i++)
        n_sends[slot_at(fitter, i)->pid] += slot_at(fitter, i)->key.type == CLEW_WRITE;
    for (guint number = 0; number < fitter->pattern->terms->len; number++) {
        ClewTerm *term = clew_term_at(fitter->pattern, number);
        g_autofree guint32 *counts = g_new0(guint32, grid->n_procs);
        for (guint i = 0; i < fitter->slots->len; i++)
            counts[slot_at(fitter, i)->pid] += slot_at(fitter, i)->term == number;
        term->count =
            clew_count_rule_fit(counts, term->key.is_wildcard ? &term->count.per : &term->peers,
                                grid, fitter->is_tolerant);
        term->mirrors_sends = term->key.is_wildcard && !term->count.is_known &&
                              memcmp(counts, n_sends, grid->n_procs * sizeof *counts) == 0;
        for (guint32 pid = 0; fitter->is_tolerant && term->count.is_known && pid < grid->n_procs;
             pid++)
            if (counts[pid] != clew_count_rule_value(&term->count, grid, pid))
                clew_ids_add(fitter->pattern->misfits, pid);
    }
    clew_ids_sort_unique(fitter->pattern->misfits);
}

void clew_fit_blocks(const ClewModel *model, guint32 letter) {
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(ClewTerm));
    g_autoptr(GArray) of_sends = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
    g_autoptr(GArray) of_receives = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
    Fitter fitter = {model,
                     letter,
                     clew_round_pattern_new(model->phases->pdata[letter]),
                     slots,
                     terms,
                     {of_sends, of_receives},
                     .is_pairwise = !model->grid.wraps[0],
                     .alternates = TRUE};
    /* Round an axis of two, a shift is taken to go the other way than the one before it. */
    const ClewRoundPattern *before =
        letter ? clew_phase(model, letter - 1)->patterns->pdata[0] : NULL;
    for (guint i = 0; before && before->terms->len == 2 && i < 2; i++)
        g_array_append_val(fitter.used[clew_term_at(before, i)->key.type == CLEW_READ],
                           clew_term_at(before, i)->peers);
    list_slots(&fitter);
    find_terms(&fitter);
    order_terms(&fitter);
    count_terms(&fitter);
}
