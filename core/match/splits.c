/* A breadth-first search whose states are what each operand has left to match. States are kept in
 * the order of their deals, leftmost operand first, so the first to reach one is the preferred. */
#include "match/splits.h"

#include "base/containers/hash.h"
#include "match/memo.h"
#include "match/residue.h"

typedef struct {
    guint32 previous;
    guint32 operand;
} Deal;

struct ClewSplitter {
    ClewResidues *residues;
    guint n_operands;
    GArray *layer; /* for each state: its deal, then a residue for each operand */
    GArray *next_layer;
    ClewMemo seen;
};

ClewSplitter *clew_splitter_new(ClewViews *views) {
    ClewSplitter *splitter = g_new0(ClewSplitter, 1);
    splitter->residues = clew_residues_new(views);
    splitter->layer = clew_ids_new();
    splitter->next_layer = clew_ids_new();
    return splitter;
}

void clew_splitter_free(ClewSplitter *splitter) {
    clew_residues_free(splitter->residues);
    g_array_unref(splitter->layer);
    g_array_unref(splitter->next_layer);
    clew_memo_clear(&splitter->seen);
    g_free(splitter);
}

static gboolean is_complete(const ClewSplitter *splitter, const guint32 *state) {
    for (guint i = 1; i <= splitter->n_operands; i++)
        if (!clew_residue_may_end(splitter->residues, state[i]))
            return FALSE;
    return TRUE;
}

static void add_candidates(const ClewSplitter *splitter, ClewSplits *splits) {
    guint earlier = splits->candidates->len;
    guint stride = splitter->n_operands + 1;
    for (guint end = splitter->layer->len; end > 0; end -= stride) {
        const guint32 *state = &g_array_index(splitter->layer, guint32, end - stride);
        if (!is_complete(splitter, state))
            continue;
        if (!splits->unverified)
            g_array_set_size(splits->candidates, earlier);
        ClewSplit split = {state[0], splits->events->len};
        g_array_append_val(splits->candidates, split);
    }
}

ClewSplits *clew_splitter_begin(ClewSplitter *splitter, const ClewPattern *shuffle,
                                gboolean binds_labels, GError **error) {
    ClewSplits *splits = g_new0(ClewSplits, 1);
    splits->events = clew_ids_new();
    splits->positions = clew_ids_new();
    splits->deals = g_array_new(FALSE, FALSE, sizeof(Deal));
    splits->candidates = g_array_new(FALSE, FALSE, sizeof(ClewSplit));
    splits->verified_length = CLEW_NONE;

    splitter->n_operands = shuffle->n_parts;
    clew_ids_add(g_array_set_size(splitter->layer, 0), CLEW_NONE);
    for (guint i = 0; i < shuffle->n_parts; i++)
        clew_ids_add(splitter->layer, clew_residue_of(splitter->residues, shuffle->parts[i],
                                                      binds_labels, &splits->unverified, error));
    add_candidates(splitter, splits);
    return splits;
}

/* Operands with equal residues are interchangeable, so their order is left out of the hash. That
 * keeps R | R | ... | R at one state a layer. */
static gboolean is_new(ClewSplitter *splitter, const guint32 *state, guint operand,
                       guint32 residue) {
    guint64 hash = 0;
    for (guint i = 0; i < splitter->n_operands; i++)
        hash += clew_hash_mix(0, i == operand ? residue : state[i + 1]);
    return clew_memo_add(&splitter->seen, (ClewMemoKey){.context = hash});
}

static void deal_from(ClewSplitter *splitter, ClewSplits *splits, const guint32 *state,
                      ClewEvent event, GError **error) {
    for (guint operand = 0; operand < splitter->n_operands; operand++) {
        guint32 residue = clew_residue_after(splitter->residues, state[operand + 1], event, error);
        if (residue == CLEW_DEAD_RESIDUE ||
            (!splits->unverified && !is_new(splitter, state, operand, residue)))
            continue;
        guint start = splitter->next_layer->len;
        g_array_append_vals(splitter->next_layer, state, splitter->n_operands + 1);
        g_array_index(splitter->next_layer, guint32, start) = splits->deals->len;
        g_array_index(splitter->next_layer, guint32, start + operand + 1) = residue;
        Deal deal = {state[0], operand};
        g_array_append_val(splits->deals, deal);
    }
}

gboolean clew_splitter_deal(ClewSplitter *splitter, ClewSplits *splits, ClewEvent event,
                            guint32 position, GError **error) {
    g_array_set_size(splitter->next_layer, 0);
    clew_memo_reset(&splitter->seen);
    for (guint start = 0; start < splitter->layer->len; start += splitter->n_operands + 1)
        deal_from(splitter, splits, &g_array_index(splitter->layer, guint32, start), event, error);
    if (splitter->next_layer->len == 0)
        return FALSE;
    GArray *spent = splitter->layer;
    splitter->layer = splitter->next_layer;
    splitter->next_layer = spent;
    clew_ids_add(splits->events, event);
    clew_ids_add(splits->positions, position);
    add_candidates(splitter, splits);
    return TRUE;
}

GPtrArray *clew_splitter_list_wanted(const ClewSplitter *splitter) {
    GPtrArray *wanted = g_ptr_array_new();
    for (guint i = 1; i <= splitter->n_operands; i++)
        if (!clew_residue_may_end(splitter->residues, clew_ids_get(splitter->layer, i)))
            clew_residue_add_wanted(splitter->residues, clew_ids_get(splitter->layer, i), wanted);
    return wanted;
}

guint64 clew_splitter_cost(const ClewSplitter *splitter) {
    return (guint64)splitter->layer->len * splitter->n_operands / 2;
}

gboolean clew_splits_next(ClewSplits *splits, ClewSplit *split) {
    GArray *candidates = splits->candidates;
    while (candidates->len > 0) {
        *split = g_array_index(candidates, ClewSplit, candidates->len - 1);
        g_array_set_size(candidates, candidates->len - 1);
        if (split->length != splits->verified_length)
            return TRUE;
    }
    return FALSE;
}

guint32 *clew_splits_owners(const ClewSplits *splits, ClewSplit split) {
    guint32 *owners = g_new(guint32, split.length);
    for (guint32 i = split.length, deal = split.deal; i-- > 0;) {
        owners[i] = g_array_index(splits->deals, Deal, deal).operand;
        deal = g_array_index(splits->deals, Deal, deal).previous;
    }
    return owners;
}

void clew_splits_free(ClewSplits *splits) {
    g_array_unref(splits->events);
    g_array_unref(splits->positions);
    g_array_unref(splits->deals);
    g_array_unref(splits->candidates);
    g_free(splits);
}
