#include "infer/rules/patterns.h"

#include "infer/rules/majority.h"

GArray *clew_merge_links(const GArray *links) {
    GArray *merged = g_array_new(FALSE, FALSE, sizeof(ClewLink));
    g_auto(ClewFlatMap) known = {0};
    for (guint i = 0; i < links->len; i++) {
        ClewLink link = g_array_index(links, ClewLink, i);
        guint32 number =
            *clew_flat_map_at(&known, clew_hash_pair(link.pid, link.peer), merged->len);
        if (number == merged->len)
            g_array_append_val(merged, link);
        else
            g_array_index(merged, ClewLink, number).count += link.count;
    }
    return merged;
}

static void add_sends(GArray *links, const ClewModel *model, guint32 round) {
    CLEW_FOREACH_SHARE (share, &model->rounds, round)
        for (guint32 at = share->start; at < share->end; at++) {
            ClewLink link = {share->pid, clew_channel_at(model->spelling, at)->peer, 1};
            if (link.peer != CLEW_NONE &&
                clew_key_moves_data(&clew_symbol_at(model->spelling, at)->key))
                g_array_append_val(links, link);
        }
}

static guint32 count_fixed_exchanges(const ClewModel *model, guint32 letter) {
    const ClewPhase *phase = clew_phase(model, letter);
    gboolean is_fixed = phase->regularity == CLEW_SAME_PEERS &&
                        clew_type_names_peer(clew_phase_symbol(model, letter)->key.type);
    return is_fixed ? phase->rounds->len : 0;
}

ClewGrid clew_find_grid(const ClewModel *model) {
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(ClewLink));
    guint32 most = 0;
    for (guint32 letter = 0; letter < model->phases->len; letter++)
        most = MAX(most, count_fixed_exchanges(model, letter));
    guint64 least = MAX(clew_few_of(most) + (most > 2), 1);
    for (guint32 letter = 0; letter < model->phases->len; letter++)
        if (count_fixed_exchanges(model, letter) >= least)
            add_sends(links, model, clew_phase(model, letter)->typical);
    g_autoptr(GArray) merged = clew_merge_links(links);
    return clew_grid_find(model->history->n_procs, merged);
}

ClewRoundPattern *clew_round_pattern_new(ClewPhase *phase) {
    ClewRoundPattern *pattern = g_new(ClewRoundPattern, 1);
    *pattern = (ClewRoundPattern){.terms = g_array_new(FALSE, FALSE, sizeof(ClewTerm)),
                                  .blocks = g_array_new(FALSE, FALSE, sizeof(ClewTermBlock)),
                                  .misfits = clew_ids_new()};
    g_ptr_array_add(phase->patterns, pattern);
    return pattern;
}

void clew_round_pattern_free(ClewRoundPattern *pattern) {
    g_array_unref(pattern->terms);
    g_array_unref(pattern->blocks);
    g_array_unref(pattern->misfits);
    g_clear_pointer(&pattern->form, clew_form_free);
    clew_flat_map_clear(&pattern->known);
    clew_flat_map_clear(&pattern->moves);
    g_free(pattern);
}

void clew_fit_patterns(ClewModel *model, guint32 letter) {
    ClewPhase *phase = model->phases->pdata[letter];
    if (phase->regularity == CLEW_IRREGULAR)
        clew_fit_roles(model, phase);
    else
        clew_fit_blocks(model, letter);
}

ClewTerm clew_term_at_position(const ClewSpelling *spelling, guint32 position) {
    ClewTerm term = {clew_channel_at(spelling, position)->symbol, clew_key_at(spelling, position),
                     spelling->rows[position], .head = CLEW_NONE};
    term.key.peer = CLEW_NONE;
    term.key.size = term.key.capacity = CLEW_NO_SIZE;
    term.key.reduction = 0;
    term.key.label = clew_symbol(spelling, term.symbol)->key.label;
    return term;
}

ClewValue clew_term_label(const ClewTerm *term, guint32 pid, guint32 peer) {
    if (term->tag_kind == CLEW_TAG_PLAIN || peer == CLEW_NONE)
        return term->key.label;
    if (term->tag_kind == CLEW_TAG_BIT)
        return clew_int(term->tag_offset + g_bit_storage(pid ^ peer) - 1);
    return clew_int(term->tag_kind == CLEW_TAG_PID ? pid : peer);
}

guint64 clew_term_key(const ClewRoundPattern *pattern, guint32 symbol, ClewValue label,
                      gboolean has_heard) {
    return clew_hash_mix(clew_hash_pair(symbol, pattern->serves && has_heard),
                         pattern->has_tags ? clew_label_code(label) : 0);
}

const ClewRoundPattern *clew_pattern_of(const ClewPhase *phase, guint32 pid, guint32 n_procs) {
    const ClewRoundPattern *first = phase->patterns->pdata[0];
    return phase->patterns->pdata[!clew_rank_rule_has(&first->ranks, pid, n_procs)];
}

gboolean clew_pattern_is_counted(const ClewRoundPattern *pattern, gboolean may_mirror) {
    for (guint i = 0; i < pattern->terms->len; i++)
        if (!clew_term_at(pattern, i)->count.is_known &&
            !(may_mirror && clew_term_at(pattern, i)->mirrors_sends))
            return FALSE;
    return !pattern->form;
}
