/* The patterns of an irregular phase, from all its rounds: one for the ranks that answer whoever
 * asks, if there are such, and one for the others. Each is the flow of its terms. */
#include "infer/model/folding.h"
#include "infer/rules/majority.h"
#include "infer/rules/patterns.h"

/* With more terms than this, the tags are data and no kinds of message. */
enum { MOST_TERMS = 64 };

typedef struct {
    ClewMajority peer;
    ClewMajority size;
    guint32 n_answers;
    guint32 last_at; /* in the letters */
    gboolean reaches_self;
} Votes;

typedef struct {
    guint32 n_answers;
    guint32 n_other_sends;
    guint32 source;
    gboolean hears_several;
} Conduct;

typedef struct {
    ClewModel *model;
    ClewRoundPattern *pattern;
    GArray *votes; /* by term */
    GArray *letters;
    GArray *ends;
} Fitter;

static void observe(const ClewSpelling *spelling, const ClewShare *share, Conduct *conduct) {
    for (guint32 at = share->start; at < share->end; at++) {
        ClewType type = clew_symbol_at(spelling, at)->key.type;
        if (type == CLEW_READ && !conduct->hears_several) {
            guint32 source = clew_key_at(spelling, at).peer + 1;
            conduct->hears_several = source && conduct->source && source != conduct->source;
            conduct->source = source;
        } else if (type == CLEW_WRITE) {
            ++*(clew_is_answer(spelling, share->pid, at) ? &conduct->n_answers
                                                         : &conduct->n_other_sends);
        }
    }
}

/* Beside its answers, a server may start and dismiss each client. Returns how many there are. */
static guint32 find_servers(const ClewModel *model, const ClewPhase *phase, guint8 *wanted) {
    guint32 n_procs = model->history->n_procs;
    g_autofree Conduct *conducts = g_new0(Conduct, n_procs);
    guint32 n_servers = 0;
    for (guint i = 0; i < phase->rounds->len; i++)
        CLEW_FOREACH_SHARE (share, &model->rounds, clew_ids_get(phase->rounds, i))
            observe(model->spelling, share, &conducts[share->pid]);
    for (guint32 pid = 0; pid < n_procs; pid++) {
        const Conduct *own = &conducts[pid];
        wanted[pid] = own->hears_several && own->n_answers >= phase->rounds->len &&
                      own->n_other_sends <= MAX(own->n_answers, 2 * n_procs * phase->rounds->len);
        n_servers += wanted[pid];
    }
    return n_servers;
}

static guint32 add_event(const Fitter *fitter, guint32 pid, guint32 at, gboolean has_heard) {
    const ClewSpelling *spelling = fitter->model->spelling;
    const ClewHistory *history = spelling->history;
    ClewRoundPattern *pattern = fitter->pattern;
    ClewEvent row = spelling->rows[at];
    guint32 symbol = clew_channel_at(spelling, at)->symbol;
    ClewType type = clew_symbol(spelling, symbol)->key.type;
    ClewValue tag = clew_type_is_message(type) ? clew_history_get(history, CLEW_FIELD_TAG, row)
                                               : (ClewValue){0};
    guint64 key = clew_term_key(pattern, symbol, tag, has_heard && type == CLEW_WRITE);
    guint32 number = *clew_flat_map_at(&pattern->known, key, pattern->terms->len);
    if (number == pattern->terms->len) {
        ClewTerm term = clew_term_at_position(spelling, at);
        term.key.label = pattern->has_tags && tag.kind ? tag : term.key.label;
        g_array_append_val(pattern->terms, term);
        g_array_set_size(fitter->votes, number + 1);
    }
    Votes *votes = &g_array_index(fitter->votes, Votes, number);
    /* A client may take any tag, but hears only from its server. */
    gboolean is_client = !pattern->serves && pattern->ranks.kind != CLEW_RANKS_ALL;
    guint32 peer = clew_channel_at(spelling, at)->peer;
    peer =
        peer == CLEW_NONE && is_client && type == CLEW_READ ? clew_key_at(spelling, at).peer : peer;
    clew_term_at(pattern, number)->n_events++;
    clew_majority_vote(&votes->peer, peer);
    clew_majority_vote(&votes->size, clew_history_integer(history, CLEW_FIELD_BYTES, row));
    votes->n_answers += pattern->serves && clew_is_answer(spelling, pid, at);
    votes->reaches_self |= peer == pid || peer == CLEW_NONE;
    return number;
}

/* A script sees events as they happened, and no pending call. A way round a loop that has nothing
 * new is left out, since the flow is the same without it. */
static void add_share(const Fitter *fitter, const ClewShare *share) {
    const ClewSpelling *spelling = fitter->model->spelling;
    const ClewHistory *history = spelling->history;
    ClewEvent event = history->first[share->pid] + share->start - spelling->first[share->pid];
    ClewEvent end = MIN(event + clew_share_length(share), history->first[share->pid + 1]);
    GArray *letters = fitter->letters;
    gboolean has_heard = FALSE;
    for (guint32 previous = CLEW_NONE, last_news = letters->len; event < end; event++) {
        guint32 term = add_event(fitter, share->pid, spelling->positions[event], has_heard);
        guint32 *at = &g_array_index(fitter->votes, Votes, term).last_at;
        if ((*clew_flat_map_at(&fitter->pattern->moves, clew_hash_pair(previous, term), 0))++ == 0)
            last_news = letters->len;
        has_heard |= clew_history_type(history, event) == CLEW_READ;
        if (*at < last_news || *at >= letters->len || clew_ids_get(letters, *at) != term)
            *at = g_array_append_val(letters, term)->len - 1;
        g_array_set_size(letters, *at + 1);
        previous = term;
    }
    clew_ids_add(fitter->ends, letters->len);
}

static void spell_rounds(const Fitter *fitter, const ClewPhase *phase) {
    const ClewModel *model = fitter->model;
    ClewRoundPattern *pattern = fitter->pattern;
    clew_flat_map_clear(&pattern->known);
    clew_flat_map_clear(&pattern->moves);
    g_array_set_size(pattern->terms, 0);
    g_array_set_size(fitter->votes, 0);
    g_array_set_size(fitter->letters, 0);
    g_array_set_size(fitter->ends, 0);
    for (guint i = 0; i < phase->rounds->len; i++)
        CLEW_FOREACH_SHARE (share, &model->rounds, clew_ids_get(phase->rounds, i))
            if (clew_rank_rule_has(&pattern->ranks, share->pid, model->history->n_procs) &&
                !(pattern->has_tags && pattern->terms->len > MOST_TERMS))
                add_share(fitter, share);
}

/* One odd event among many may be a fault. A vote against the majority takes 2 from its lead. */
static void settle_term(const Fitter *fitter, ClewTerm *term, const Votes *votes,
                        gboolean is_dynamic) {
    ClewModel *model = fitter->model;
    guint32 n = term->n_events;
    guint32 n_odd = model->rigour == CLEW_TOLERANT && is_dynamic && clew_few_of(n) > 0;
    guint32 n_astray = model->has_symptom ? n_odd : 0;
    term->is_answer = votes->n_answers + n_astray >= n && (n > 1 || term->head != CLEW_NONE);
    if (!term->is_answer && !fitter->pattern->serves && votes->peer.lead + 2 * n_astray >= n)
        term->key.peer = (guint32)votes->peer.value;
    if (!term->is_answer && term->key.peer == CLEW_NONE && !votes->reaches_self)
        term->peers.kind = CLEW_PEER_OTHERS;
    if (clew_few_of(n) > 0 && votes->size.lead + 2 * n_odd >= n) {
        term->key.size = votes->size.value;
        model->has_oddities |= votes->size.lead < n;
    }
}

static void mark_heads(ClewRoundPattern *pattern, const ClewForm *form) {
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    for (guint i = 0; form->kind != CLEW_FORM_LOOP && i < form->parts->len; i++)
        mark_heads(pattern, clew_form_part(form, i));
    if (form->kind == CLEW_FORM_LOOP)
        clew_form_add_leaves(form, leaves);
    for (guint i = 0; i < leaves->len; i++)
        clew_term_at(pattern, ((ClewForm *)leaves->pdata[i])->letter)->head =
            ((ClewForm *)leaves->pdata[0])->letter;
}

static void add_role(ClewModel *model, ClewPhase *phase, ClewRankRule ranks, gboolean serves) {
    g_autoptr(GArray) votes = g_array_new(FALSE, TRUE, sizeof(Votes));
    g_autoptr(GArray) letters = clew_ids_new();
    g_autoptr(GArray) ends = clew_ids_new();
    ClewRoundPattern *pattern = clew_round_pattern_new(phase);
    Fitter fitter = {model, pattern, votes, letters, ends};
    pattern->ranks = ranks;
    pattern->serves = serves;
    pattern->has_tags = TRUE;
    spell_rounds(&fitter, phase);
    if (pattern->terms->len > MOST_TERMS) {
        pattern->has_tags = FALSE;
        spell_rounds(&fitter, phase);
    }
    pattern->form = clew_fold_by_flow(&(ClewSample){(guint32 *)letters->data, ends}, NULL);
    mark_heads(pattern, pattern->form);
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    gboolean has_heard = FALSE;
    clew_form_add_leaves(pattern->form, leaves);
    for (guint k = 0; k < leaves->len; k++) {
        guint32 i = ((const ClewForm *)leaves->pdata[k])->letter;
        /* A script can refer only to a request that stands before the answer. */
        g_array_index(votes, Votes, i).n_answers *= has_heard ? 1 : 0;
        has_heard |= clew_term_at(pattern, i)->key.type == CLEW_READ;
        settle_term(&fitter, clew_term_at(pattern, i), &g_array_index(votes, Votes, i),
                    clew_phase_is_dynamic(model, phase));
    }
}

void clew_fit_roles(ClewModel *model, ClewPhase *phase) {
    guint32 n_procs = model->history->n_procs;
    g_autofree guint8 *wanted = g_new(guint8, n_procs);
    guint32 n_servers = find_servers(model, phase, wanted);
    ClewRankRule ranks = {0};
    if (n_servers > 0 && 2 * n_servers < n_procs &&
        clew_rank_rule_fit(&ranks, wanted, n_procs, FALSE)) {
        add_role(model, phase, ranks, TRUE);
        ranks.is_negated = !ranks.is_negated;
    }
    add_role(model, phase, ranks, FALSE);
}
