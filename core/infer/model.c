#include "base/hash.h"
#include "infer/model-private.h"

enum { MOST_PHASES = 48 };

void clew_model_free(ClewModel *model) {
    g_clear_pointer(&model->census, clew_census_free);
    clew_rounds_clear(&model->rounds);
    g_array_unref(model->string);
    g_ptr_array_unref(model->phases);
    g_clear_pointer(&model->form, clew_form_free);
    g_free(model->automaton);
    g_free(model);
}

const ClewSort *clew_phase_sort(const ClewModel *model, const ClewPhase *phase) {
    const ClewRound *round = clew_round_at(&model->rounds, clew_ids_get(phase->rounds, 0));
    return clew_sort_of(model->census, clew_share_at(&model->rounds, round->first)->start);
}

static gboolean is_free(const ClewModel *model, const ClewPhase *phase) {
    return model->families
        .is_free[clew_round_at(&model->rounds, clew_ids_get(phase->rounds, 0))->family];
}

/* A phase may use only one axis, so the grid is first sought in all phases together. */
static void find_grid(ClewModel *model, const GPtrArray *samples) {
    const ClewCensus *census = model->census;
    guint64 writes[CLEW_SORT_WORDS] = {0};
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ClewShare));
    for (guint sort = 0; sort < census->sorts->len; sort++)
        if (clew_census_sort(census, sort)->deed.type == CLEW_WRITE)
            clew_bits_set(writes, sort);
    for (guint i = 0; i < samples->len; i++) {
        const GArray *sample = samples->pdata[i];
        g_array_append_vals(all, sample->data, sample->len);
    }
    g_autoptr(GArray) links = clew_sample_links(model, all, writes);
    model->grid = clew_grid_find(model->history->n_procs, links);
    for (guint i = 0; i < samples->len && samples->len > 1 && model->grid.n_axes == 0; i++) {
        g_autoptr(GArray) own = clew_sample_links(model, samples->pdata[i], writes);
        model->grid = clew_grid_find(model->history->n_procs, own);
    }
}

static gboolean find_rules(ClewModel *model, const ClewProgress *progress, GError **error) {
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < model->phases->len; i++)
        g_ptr_array_add(samples, clew_phase_sample(model, model->phases->pdata[i]));
    find_grid(model, samples);
    for (guint i = 0; i < model->phases->len; i++) {
        ClewPhase *phase = model->phases->pdata[i];
        if (!clew_progress_step(progress, "Finding rules", (double)i / model->phases->len, error))
            return FALSE;
        if (!(is_free(model, phase) ? clew_phase_find_habits(model, phase, samples->pdata[i])
                                    : clew_phase_find_blocks(model, phase, samples->pdata[i])))
            return FALSE;
        phase->is_repeatable = clew_phase_is_repeatable(model, phase);
    }
    return TRUE;
}

static guint64 letters_of_family(const ClewModel *model, guint32 family) {
    guint64 letters = 0;
    for (guint i = 0; i < model->phases->len; i++)
        if (clew_round_at(&model->rounds, clew_ids_get(clew_model_phase(model, i)->rounds, 0))
                ->family == family)
            letters |= clew_bit(i);
    return letters;
}

/* Whether most events of the first ragged round are on lines that the run has been through. */
static gboolean ragged_end_repeats(const ClewModel *model) {
    const ClewRound *ragged = clew_round_at(&model->rounds, model->string->len);
    guint64 lines[CLEW_SORT_WORDS] = {0};
    gint64 balance = 0;
    for (guint32 i = 0; i < ragged->end; i++) {
        const ClewShare *share = clew_share_at(&model->rounds, i);
        for (ClewEvent event = share->start; event < share->end; event++) {
            guint32 line = clew_sort_of(model->census, event)->base;
            if (i < ragged->first)
                clew_bits_set(lines, line);
            else
                balance += clew_bits_get(lines, line) ? 1 : -1;
        }
    }
    return balance > 0;
}

/* If a run comes apart early, only what follows shows that its last phases are part of a loop. */
static void close_last_loop(ClewModel *model) {
    const GArray *string = model->string;
    GPtrArray *parts = model->form->parts;
    guint first = parts->len;
    if (string->len == model->rounds.rounds->len || !ragged_end_repeats(model))
        return;
    guint64 next = letters_of_family(model, clew_round_at(&model->rounds, string->len)->family);
    while (first > 0 && !(clew_form_alphabet(parts->pdata[first - 1]) & next))
        first--;
    if (first-- == 0)
        return;
    ClewForm *loop = parts->pdata[first];
    ClewForm *holder = loop;
    if (loop->kind == CLEW_FORM_LETTER) {
        holder = clew_form_new(CLEW_FORM_LOOP, 0);
        g_ptr_array_add(holder->parts, loop);
        parts->pdata[first] = holder;
    } else if (loop->kind == CLEW_FORM_LOOP && parts->len > first + 1) {
        holder = clew_form_new(CLEW_FORM_OPTION, 0);
        g_ptr_array_add(loop->parts, holder);
    }
    while (holder->kind != CLEW_FORM_MIX && parts->len > first + 1)
        g_ptr_array_add(holder->parts, g_ptr_array_steal_index(parts, first + 1));
    clew_form_measure(model->form, (ClewLetters){(guint32 *)string->data, string->len});
}

/* Returns FALSE without an error if the run has too many parts at that grain. */
static gboolean build(ClewModel *model, ClewGrain grain, const ClewProgress *progress,
                      GError **error) {
    model->census = clew_census_new(model->history, grain, progress, error);
    if (!model->census || !clew_model_find_phases(model, progress, error) ||
        model->phases->len > MOST_PHASES)
        return FALSE;
    model->form = clew_form_infer((ClewLetters){(guint32 *)model->string->data, model->string->len},
                                  model->history->n_procs);
    close_last_loop(model);
    model->automaton = clew_automaton_new(model->form, FALSE);
    return model->automaton && find_rules(model, progress, error);
}

ClewModel *clew_model_new(const ClewHistory *history, ClewGrain grain, gboolean is_tolerant,
                          const ClewProgress *progress, GError **error) {
    GError *failure = NULL;
    /* At the coarsest grain there is one phase of a few terms, so that cannot be too many. */
    for (; !failure; grain++) {
        g_assert(grain < CLEW_N_GRAINS);
        g_autoptr(ClewModel) model = g_new0(ClewModel, 1);
        model->history = history;
        model->is_tolerant = is_tolerant;
        model->string = clew_ids_new();
        model->phases = g_ptr_array_new_with_free_func((GDestroyNotify)clew_phase_free);
        if (build(model, grain, progress, &failure))
            return g_steal_pointer(&model);
    }
    g_propagate_error(error, failure);
    return NULL;
}

const ClewForm *clew_model_main_loop(const ClewModel *model) {
    guint64 n_shares[CLEW_MOST_LETTERS] = {0};
    for (guint32 round = 0; round < model->string->len; round++)
        n_shares[clew_ids_get(model->string, round)] +=
            clew_round_at(&model->rounds, round)->end - clew_round_at(&model->rounds, round)->first;
    const ClewForm *best = NULL;
    guint64 most = 0;
    for (guint i = 0; i < model->form->parts->len; i++) {
        const ClewForm *part = clew_form_part(model->form, i);
        guint64 count = 0;
        for (guint64 letters = clew_form_alphabet(part); letters; letters &= letters - 1)
            count += n_shares[clew_lowest_bit(letters)];
        /* Of a warm-up and the loop proper, the counts are those of both together. */
        gboolean is_better = best && clew_form_alphabet(best) & clew_form_alphabet(part)
                                 ? part->n_rounds >= best->n_rounds
                                 : count > most;
        if (part->kind != CLEW_FORM_LETTER && is_better) {
            best = part;
            most = count;
        }
    }
    return best;
}

guint64 clew_model_hash_share(const ClewModel *model, const ClewShare *share, gboolean with_peers) {
    guint64 hash = 0;
    for (ClewEvent event = share->start; event < share->end; event++) {
        const ClewSortChannel *channel = clew_channel_of(model->census, event);
        hash += clew_hash_mix((guint64)channel->sort << 32 | share->pid,
                              with_peers ? channel->peer : 0);
    }
    return hash;
}

guint64 clew_model_hash_round(const ClewModel *model, guint32 number, gboolean with_peers) {
    const ClewRound *round = clew_round_at(&model->rounds, number);
    guint64 hash = 0;
    for (guint32 i = round->first; i < round->end; i++)
        hash += clew_model_hash_share(model, clew_share_at(&model->rounds, i), with_peers);
    return hash;
}

gboolean clew_model_has_rules(const ClewModel *model) {
    for (guint i = 0; i < model->phases->len; i++) {
        const ClewPhase *phase = clew_model_phase(model, i);
        for (guint j = 0; j < phase->terms->len; j++) {
            const ClewTerm *term = clew_term_at(phase->terms, j);
            /* What a wildcard gets is up to the rules of the senders. */
            if (!term->sort->sources_vary &&
                (!term->count.is_known ||
                 (clew_type_is_message(term->deed.type) && term->peers.kind == CLEW_PEER_ANY)))
                return FALSE;
        }
        if (phase->habits && !phase->is_racy)
            return FALSE;
    }
    return TRUE;
}
