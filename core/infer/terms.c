#include "infer/terms.h"

#include "infer/majority.h"
#include "infer/peer-fit.h"

#include <string.h>

typedef guint64 Sorts[CLEW_SORT_WORDS];

typedef struct {
    ClewTermTable *table;
    const GArray *sample;
    ClewEvent examples[CLEW_MOST_SORTS];
    Sorts met[CLEW_MOST_SORTS]; /* those that some rank has as well */
    gboolean is_pairwise;
    GArray *used[2]; /* the rules of Writes, and of Reads */
} Finder;

/* Whether each share is a Write and a Read with one peer, then with another, and so on. */
static gboolean is_pairwise(const ClewModel *model, const GArray *sample) {
    guint n_others = 0;
    for (guint i = 0; i < sample->len; i++) {
        const ClewShare *share = &g_array_index(sample, ClewShare, i);
        gboolean is_paired = (clew_share_length(share)) % 2 == 0;
        for (ClewEvent event = share->start; is_paired && event < share->end; event += 2) {
            guint32 peer = clew_channel_of(model->census, event)->peer;
            guint32 next = clew_channel_of(model->census, event + 1)->peer;
            is_paired = clew_history_type(model->history, event) !=
                            clew_history_type(model->history, event + 1) &&
                        (peer == next || peer == CLEW_NONE || next == CLEW_NONE) &&
                        (event == share->start || peer == CLEW_NONE ||
                         peer != clew_channel_of(model->census, event - 2)->peer);
        }
        n_others += !is_paired;
    }
    return n_others <= clew_few_of(sample->len);
}

static GArray *fit_sorts(const Finder *finder, const Sorts sorts, const ClewSort *example) {
    const ClewModel *model = finder->table->model;
    g_autoptr(GArray) links = clew_sample_links(model, finder->sample, sorts);
    gboolean reads = example->deed.type == CLEW_READ;
    return clew_fit_peers(links, &(ClewPeerSearch){&model->grid, reads, finder->is_pairwise,
                                                   model->is_tolerant, finder->used[reads]});
}

static gboolean have_same_label(const ClewSort *a, const ClewSort *b) {
    return clew_label_code(a->deed.label) == clew_label_code(b->deed.label);
}

static void add_terms(Finder *finder, const Sorts sorts, guint sort, const GArray *rules) {
    ClewTermTable *table = finder->table;
    guint first = table->terms->len;
    ClewTerm term = clew_term_of(table->model, finder->examples[sort]);
    memcpy(term.sorts, sorts, sizeof term.sorts);
    for (guint i = sort + 1; i < table->model->census->sorts->len; i++)
        if (clew_bits_get(sorts, i) &&
            !have_same_label(term.sort, clew_census_sort(table->model->census, i)))
            term.deed.label = clew_nil();
    for (guint i = 0; i < MAX(1, rules->len); i++) {
        if (rules->len > 0)
            term.peers = g_array_index(rules, ClewPeerRule, i);
        g_array_append_val(table->terms, term);
    }
    g_array_append_vals(finder->used[term.deed.type == CLEW_READ], rules->data, rules->len);
    for (guint i = sort; i < table->model->census->sorts->len; i++) {
        if (clew_bits_get(sorts, i)) {
            table->first[i] = first;
            table->end[i] = table->terms->len;
        }
    }
}

/* The same collective at several sites, or the same line with several tags. */
static gboolean are_alike(const ClewSort *a, const ClewSort *b) {
    if (clew_type_is_message(a->deed.type) || clew_type_is_marker(a->deed.type))
        return a->base == b->base && clew_type_is_message(a->deed.type);
    return a->deed.type == b->deed.type && a->deed.op == b->deed.op;
}

static ClewPeerKind kind_of(const GArray *rules) {
    return rules->len > 0 ? g_array_index(rules, ClewPeerRule, 0).kind : CLEW_PEER_ANY;
}

/* The stages of a butterfly and the levels of a tree are one term, though each has its own tag. */
static gboolean spans_stages(const GArray *rules) {
    ClewPeerKind kind = rules->len == 1 ? kind_of(rules) : CLEW_PEER_ANY;
    return kind == CLEW_PEER_PARENT || kind >= CLEW_PEER_OTHERS;
}

/* Where both ways lead to one neighbour, what is sent one way arrives from the other. */
static void avoid_rules_of_sender(Finder *finder, guint sort) {
    const ClewTermTable *table = finder->table;
    ClewEvent sent = clew_history_other_end(table->model->history, finder->examples[sort]);
    guint32 sender = sent == CLEW_NONE ? sort : clew_channel_of(table->model->census, sent)->sort;
    if (table->end[sender] != table->first[sender] + 1)
        return;
    g_array_set_size(finder->used[TRUE], 0);
    g_array_append_val(finder->used[TRUE], clew_term_at(table->terms, table->first[sender])->peers);
}

/* Ranks on different branches of the program may still do the same. Returns whether one term will
 * do for this sort and its like on other ranks. */
static gboolean add_across_branches(Finder *finder, guint sort, const GArray *own_rules) {
    const ClewCensus *census = finder->table->model->census;
    const ClewSort *example = clew_census_sort(census, sort);
    Sorts sorts = {0};
    guint n_sorts = 1;
    guint most = own_rules->len;
    clew_bits_set(sorts, sort);
    for (guint i = sort + 1; i < census->sorts->len; i++) {
        const ClewSort *other = clew_census_sort(census, i);
        gboolean is_apart = finder->examples[i] != CLEW_NONE && finder->table->end[i] == 0;
        for (guint word = 0; word < G_N_ELEMENTS(sorts); word++)
            is_apart &= !(finder->met[i][word] & sorts[word]);
        if (!is_apart || other->deed.type != example->deed.type ||
            other->deed.is_wildcard != example->deed.is_wildcard ||
            !have_same_label(other, example))
            continue;
        Sorts alone = {0};
        clew_bits_set(alone, i);
        clew_bits_set(sorts, i);
        g_autoptr(GArray) other_rules = fit_sorts(finder, alone, example);
        most = MAX(most, other_rules->len);
        n_sorts++;
    }
    g_autoptr(GArray) rules = n_sorts > 1 ? fit_sorts(finder, sorts, example) : NULL;
    /* The two shifts along an axis of two are on different ranks only by chance. */
    if (!rules || rules->len > most || (rules->len == 0 && most > 0) ||
        (kind_of(own_rules) == CLEW_PEER_GRID && kind_of(rules) != CLEW_PEER_GRID))
        return FALSE;
    add_terms(finder, sorts, sort, rules);
    return TRUE;
}

static void add_sort(Finder *finder, guint sort) {
    const ClewCensus *census = finder->table->model->census;
    const ClewSort *example = clew_census_sort(census, sort);
    Sorts alike = {0};
    Sorts alone = {0};
    guint n_alike = 0;
    clew_bits_set(alone, sort);
    for (guint i = sort; i < census->sorts->len; i++) {
        if (finder->examples[i] != CLEW_NONE && finder->table->end[i] == 0 &&
            (i == sort || are_alike(example, clew_census_sort(census, i)))) {
            clew_bits_set(alike, i);
            n_alike++;
        }
    }
    if (example->deed.type == CLEW_READ)
        avoid_rules_of_sender(finder, sort);
    g_autoptr(GArray) own_rules = fit_sorts(finder, alone, example);
    g_autoptr(GArray) rules = n_alike > 1 ? fit_sorts(finder, alike, example) : NULL;
    gboolean is_staged =
        rules && spans_stages(rules) &&
        !(kind_of(rules) == CLEW_PEER_OTHERS && kind_of(own_rules) == CLEW_PEER_GRID) &&
        !(spans_stages(own_rules) &&
          clew_peer_rule_equal(&g_array_index(rules, ClewPeerRule, 0),
                               &g_array_index(own_rules, ClewPeerRule, 0)));
    if (rules && (is_staged || !clew_type_is_message(example->deed.type)))
        add_terms(finder, alike, sort, rules);
    else if (!add_across_branches(finder, sort, own_rules))
        add_terms(finder, alone, sort, own_rules);
}

/* The shares are those of one rank. */
static void note_sorts(Finder *finder, const ClewShare *shares, guint n_shares) {
    const ClewCensus *census = finder->table->model->census;
    Sorts own = {0};
    for (guint i = 0; i < n_shares; i++) {
        for (ClewEvent event = shares[i].start; event < shares[i].end; event++) {
            guint32 sort = clew_channel_of(census, event)->sort;
            finder->examples[sort] = MIN(finder->examples[sort], event);
            clew_bits_set(own, sort);
        }
    }
    for (guint sort = 0; sort < census->sorts->len; sort++)
        for (guint word = 0; clew_bits_get(own, sort) && word < G_N_ELEMENTS(own); word++)
            finder->met[sort][word] |= own[word];
}

gboolean clew_term_table_init(ClewTermTable *table, const ClewModel *model, const GArray *sample) {
    *table = (ClewTermTable){model, g_array_new(FALSE, FALSE, sizeof(ClewTerm))};
    g_autoptr(GArray) for_writes = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
    g_autoptr(GArray) for_reads = g_array_new(FALSE, FALSE, sizeof(ClewPeerRule));
    Finder finder = {table, sample, .is_pairwise = is_pairwise(model, sample),
                     .used = {for_writes, for_reads}};
    for (guint sort = 0; sort < CLEW_MOST_SORTS; sort++)
        finder.examples[sort] = CLEW_NONE;
    const ClewShare *shares = &g_array_index(sample, ClewShare, 0);
    for (guint first = 0, end = 0; first < sample->len; first = end) {
        while (end < sample->len && shares[end].pid == shares[first].pid)
            end++;
        note_sorts(&finder, shares + first, end - first);
    }
    for (guint sort = 0; sort < model->census->sorts->len; sort++) {
        if (finder.examples[sort] != CLEW_NONE && table->end[sort] == 0)
            add_sort(&finder, sort);
        if (table->terms->len > CLEW_MOST_LETTERS)
            return FALSE;
    }
    return TRUE;
}

void clew_term_table_clear(ClewTermTable *table) {
    g_clear_pointer(&table->terms, g_array_unref);
}

/* Where two rules give the same peer, they take turns. */
void clew_term_table_spell(const ClewTermTable *table, const ClewShare *share, GArray *letters) {
    guint32 n_uses[CLEW_MOST_LETTERS] = {0};
    g_array_set_size(letters, clew_share_length(share));
    for (ClewEvent event = share->start; event < share->end; event++) {
        const ClewSortChannel *channel = clew_channel_of(table->model->census, event);
        guint32 best = CLEW_NONE;
        for (guint i = table->first[channel->sort]; i < table->end[channel->sort]; i++)
            if ((best == CLEW_NONE || n_uses[i] < n_uses[best]) &&
                clew_peer_rule_fits(&clew_term_at(table->terms, i)->peers, &table->model->grid,
                                    share->pid, channel->peer))
                best = i;
        g_array_index(letters, guint32, event - share->start) = best;
        if (best != CLEW_NONE)
            n_uses[best]++;
    }
}
