/* In a free phase each class of ranks has loops of its own. */
#include "infer/terms.h"

#include "infer/peer-fit.h"

enum { MOST_HABITS = 3, MOST_LETTERS = 16 };

typedef struct {
    const ClewModel *model;
    const GArray *sample;
    GArray *terms;        /* one for each letter, without rules */
    GPtrArray *words;     /* by share of the sample */
    ClewHabit **habit_of; /* by rank */
    guint64 *adopted;     /* the ranks that are exceptions to theirs */
    gboolean is_racy;
} Study;

static void free_habit(gpointer data) {
    ClewHabit *habit = data;
    g_array_unref(habit->terms);
    clew_form_free(habit->form);
    g_free(habit->automaton);
    g_free(habit);
}

static const ClewShare *share_at(const Study *study, guint i) {
    return &g_array_index(study->sample, ClewShare, i);
}

static ClewLetters word_at(const Study *study, guint i) {
    const GArray *word = study->words->pdata[i];
    return (ClewLetters){&g_array_index(word, guint32, 0), word->len};
}

static gboolean is_answer(const ClewModel *model, ClewEvent event) {
    const ClewSortChannel *channel = clew_channel_of(model->census, event);
    ClewEvent read = model->families.answers[channel->sort]
                         ? clew_read_before(model->history, event)
                         : CLEW_NONE;
    return read != CLEW_NONE &&
           clew_history_integer(model->history, CLEW_FIELD_PEER, read) == channel->peer;
}

static gboolean spell(Study *study) {
    guint32 letter_of[CLEW_MOST_SORTS][2] = {0}; /* from 1 */
    for (guint i = 0; i < study->sample->len; i++) {
        GArray *word = clew_ids_new();
        g_ptr_array_add(study->words, word);
        for (ClewEvent event = share_at(study, i)->start; event < share_at(study, i)->end;
             event++) {
            gboolean answers = is_answer(study->model, event);
            guint32 *letter =
                &letter_of[clew_channel_of(study->model->census, event)->sort][answers];
            if (*letter == 0) {
                ClewTerm term = clew_term_of(study->model, event);
                term.is_answer = answers;
                *letter = g_array_append_val(study->terms, term)->len;
            }
            clew_ids_add(word, *letter - 1);
        }
    }
    return study->terms->len <= 2 * MOST_LETTERS;
}

static ClewHabit *add_habit(ClewPhase *phase, const Study *study, ClewForm *form) {
    ClewHabit *habit = g_new0(ClewHabit, 1);
    habit->terms = g_array_copy(study->terms);
    habit->form = form;
    habit->automaton = clew_automaton_new(form, TRUE);
    g_ptr_array_add(phase->habits, habit);
    return habit;
}

/* A rank that hangs or is cut off shows only the beginning of its habit. */
static gboolean may_break_off(const Study *study, const ClewShare *share) {
    const ClewHistory *history = study->model->history;
    return study->is_racy && study->model->is_tolerant &&
           share->end == history->first[share->pid + 1] &&
           clew_rank_is_unfinished(history, share->pid);
}

/* `first` and `end` bound the shares of one rank. */
static gboolean accepts(const Study *study, const ClewHabit *habit, guint first, guint end) {
    for (guint i = first; i < end; i++) {
        guint64 states =
            habit->automaton ? clew_automaton_run(habit->automaton, word_at(study, i)) : 0;
        if (!states ||
            !(states & habit->automaton->ends || may_break_off(study, share_at(study, i))))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    guint first; /* its shares */
    guint end;
    guint longest;
    guint32 length;
    gboolean is_unfinished;
} Rank;

static int compare_lengths(gconstpointer a, gconstpointer b) {
    const Rank *x = a;
    const Rank *y = b;
    return x->is_unfinished != y->is_unfinished ? x->is_unfinished - y->is_unfinished
                                                : CLEW_COMPARE(y->length, x->length);
}

/* The busiest first, since they show the most of their loops, but those that hung last. */
static GArray *list_ranks(const Study *study) {
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
    for (guint i = 0; i < study->sample->len; i++) {
        if (i == 0 || share_at(study, i)->pid != share_at(study, i - 1)->pid)
            g_array_append_vals(ranks, &(Rank){i}, 1);
        Rank *rank = &g_array_index(ranks, Rank, ranks->len - 1);
        rank->end = i + 1;
        rank->is_unfinished =
            clew_rank_is_unfinished(study->model->history, share_at(study, i)->pid);
        if (word_at(study, i).length > rank->length) {
            rank->longest = i;
            rank->length = word_at(study, i).length;
        }
    }
    g_array_sort(ranks, compare_lengths);
    return ranks;
}

static ClewForm *mix_of(const Study *study, guint first, guint end) {
    guint64 letters = 0;
    for (guint i = first; i < end; i++)
        for (guint32 at = 0; at < word_at(study, i).length; at++)
            letters |= clew_bit(word_at(study, i).letters[at]);
    ClewForm *sequence = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    g_ptr_array_add(sequence->parts, clew_form_mix(letters));
    return sequence;
}

gboolean clew_form_has_answer(const ClewForm *form, const GArray *terms) {
    for (guint64 letters = clew_form_alphabet(form); letters; letters &= letters - 1)
        if (clew_term_at(terms, clew_lowest_bit(letters))->is_answer)
            return TRUE;
    return FALSE;
}

static ClewHabit *habit_at(const ClewPhase *phase, guint i) {
    return phase->habits->pdata[i];
}

static gboolean is_lone_server(const ClewHabit *habit) {
    return habit->n_ranks == 1 && clew_habit_serves(habit);
}

static gboolean has_lone_server(const ClewPhase *phase) {
    for (guint i = 0; i < phase->habits->len; i++)
        if (is_lone_server(habit_at(phase, i)))
            return TRUE;
    return FALSE;
}

static void add_habit_of(ClewPhase *phase, const Study *study, const Rank *rank) {
    const ClewHabit *habit =
        add_habit(phase, study,
                  clew_form_infer(word_at(study, rank->longest), study->model->history->n_procs));
    if (clew_form_count_letters(habit->form) > MOST_LETTERS ||
        !accepts(study, habit, rank->first, rank->end)) {
        g_ptr_array_remove_index(phase->habits, phase->habits->len - 1);
        add_habit(phase, study, mix_of(study, rank->first, rank->end));
    }
}

/* A lone client that differs from all the others is an exception to their habit. */
static void adopt_loners(ClewPhase *phase, Study *study) {
    ClewHabit *common = habit_at(phase, 0);
    for (guint i = 0; i < phase->habits->len; i++)
        common = habit_at(phase, i)->n_ranks > common->n_ranks ? habit_at(phase, i) : common;
    for (guint32 pid = 1;
         common->n_ranks > 1 && has_lone_server(phase) && pid < study->model->history->n_procs;
         pid++) {
        ClewHabit *habit = study->habit_of[pid];
        if (!habit || habit->n_ranks > 1 || clew_habit_serves(habit))
            continue;
        g_ptr_array_remove(phase->habits, habit);
        study->habit_of[pid] = common;
        clew_bits_set(study->adopted, pid);
        common->n_ranks++;
    }
}

static int compare_habits(gconstpointer a, gconstpointer b) {
    return clew_habit_serves(*(ClewHabit *const *)b) - clew_habit_serves(*(ClewHabit *const *)a);
}

static gboolean find_classes(ClewPhase *phase, Study *study) {
    g_autoptr(GArray) ranks = list_ranks(study);
    for (guint i = 0; i < ranks->len; i++) {
        const Rank *rank = &g_array_index(ranks, Rank, i);
        guint number = 0;
        while (number < phase->habits->len &&
               !accepts(study, habit_at(phase, number), rank->first, rank->end))
            number++;
        if (number > 2 * MOST_HABITS)
            return FALSE;
        if (number == phase->habits->len)
            add_habit_of(phase, study, rank);
        study->habit_of[share_at(study, rank->first)->pid] = habit_at(phase, number);
        habit_at(phase, number)->n_ranks++;
    }
    if (study->model->is_tolerant)
        adopt_loners(phase, study);
    g_ptr_array_sort(phase->habits, compare_habits);
    return phase->habits->len <= MOST_HABITS;
}

static gboolean name_classes(ClewPhase *phase, const Study *study) {
    guint32 n_procs = study->model->history->n_procs;
    g_autofree guint8 *wanted = g_new(guint8, n_procs);
    for (guint i = 0; i < phase->habits->len; i++) {
        for (guint32 pid = 0; pid < n_procs; pid++)
            wanted[pid] = study->habit_of[pid] == habit_at(phase, i);
        if (!clew_rank_rule_fit(&habit_at(phase, i)->ranks, wanted, n_procs, FALSE))
            return FALSE;
    }
    return TRUE;
}

/* Whether the links lead from a lone server to its clients. Which of those it has work for, or
 * remembers, is no rule. */
static gboolean lead_to_clients(const Study *study, const ClewHabit *habit, const GArray *links) {
    for (guint i = 0; i < links->len; i++) {
        const ClewHabit *other = study->habit_of[g_array_index(links, ClewLink, i).peer];
        if (!other || other->n_ranks == 1)
            return FALSE;
    }
    return links->len > 0 && is_lone_server(habit);
}

/* Returns whether nearly all the events are with a lone server, and makes that the rule. Other
 * rules would fit just as well where few clients come as far as the term. */
static gboolean fit_server(const Study *study, ClewTerm *term, const GArray *events) {
    const ClewModel *model = study->model;
    ClewMajority peer = {CLEW_NONE};
    for (guint i = 0; i < events->len; i++)
        clew_majority_vote(&peer, clew_channel_of(model->census, clew_ids_get(events, i))->peer);
    guint32 n_odd = (events->len - peer.lead + 1) / 2;
    const ClewHabit *server = peer.value == CLEW_NONE ? NULL : study->habit_of[peer.value];
    if (!server || !is_lone_server(server) ||
        n_odd > (model->is_tolerant ? MIN(1, clew_few_ranks_of(events->len)) : 0))
        return FALSE;
    term->peers =
        (ClewPeerRule){CLEW_PEER_FIXED, clew_amount_of(peer.value, model->history->n_procs)};
    term->has_odd_values |= n_odd > 0;
    return TRUE;
}

static void fit_peers(const Study *study, const ClewHabit *habit, ClewTerm *term,
                      const GArray *events) {
    const ClewModel *model = study->model;
    if (term->is_answer || (!is_lone_server(habit) && fit_server(study, term, events)))
        return;
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(ClewShare));
    guint64 sorts[CLEW_SORT_WORDS] = {0};
    for (guint i = 0; i < events->len; i++) {
        ClewEvent event = clew_ids_get(events, i);
        const ClewSortChannel *channel = clew_channel_of(model->census, event);
        g_array_append_vals(shares, &(ClewShare){channel->pid, event, event + 1}, 1);
        clew_bits_set(sorts, channel->sort);
    }
    g_autoptr(GArray) links = clew_sample_links(model, shares, sorts);
    g_autoptr(GArray) rules =
        clew_fit_peers(links, &(ClewPeerSearch){&model->grid, term->deed.type == CLEW_READ});
    if (lead_to_clients(study, habit, links))
        term->peers = (ClewPeerRule){CLEW_PEER_OTHERS};
    else if (rules->len == 1)
        term->peers = g_array_index(rules, ClewPeerRule, 0);
}

static void fit_rules(ClewHabit *habit, const Study *study) {
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < habit->terms->len; i++)
        g_ptr_array_add(events, clew_ids_new());
    for (guint i = 0; i < study->sample->len; i++) {
        const ClewShare *share = share_at(study, i);
        for (guint32 at = 0;
             study->habit_of[share->pid] == habit && !clew_bits_get(study->adopted, share->pid) &&
             at < word_at(study, i).length;
             at++)
            clew_ids_add(events->pdata[word_at(study, i).letters[at]], share->start + at);
    }
    for (guint i = 0; i < habit->terms->len; i++) {
        ClewTerm *term = clew_term_at(habit->terms, i);
        const GArray *own = events->pdata[i];
        fit_peers(study, habit, term, own);
        clew_term_fit_values(study->model, term, own, NULL);
        if (term->size_kind == CLEW_SIZE_BY_CHANNEL)
            term->size_kind = CLEW_SIZE_VARIES;
    }
}

/* The last event of the first rank that comes to the end of the habit, if a server sent it. */
static ClewDismissal find_dismissal(const ClewHabit *habit, const Study *study) {
    const ClewHistory *history = study->model->history;
    for (guint i = 0; i < study->sample->len; i++) {
        const ClewShare *share = share_at(study, i);
        ClewEvent last = share->end - 1;
        if (study->habit_of[share->pid] != habit || clew_history_type(history, last) != CLEW_READ ||
            clew_bits_get(study->adopted, share->pid) || !habit->automaton ||
            !(clew_automaton_run(habit->automaton, word_at(study, i)) & habit->automaton->ends))
            continue;
        ClewEvent sent = clew_history_other_end(history, last);
        const ClewHabit *sender =
            sent == CLEW_NONE ? NULL : study->habit_of[clew_history_pid(history, sent)];
        if (sender && sender != habit && clew_habit_serves(sender))
            return (ClewDismissal){sent, last};
    }
    return (ClewDismissal){CLEW_NONE, CLEW_NONE};
}

static void make_one_class(ClewPhase *phase, Study *study) {
    g_ptr_array_set_size(phase->habits, 0);
    add_habit(phase, study, mix_of(study, 0, study->sample->len))->n_ranks = phase->ranks->len;
    for (guint32 pid = 0; pid < study->model->history->n_procs; pid++) {
        study->habit_of[pid] = habit_at(phase, 0);
        clew_bits_unset(study->adopted, pid);
    }
}

gboolean clew_phase_find_habits(const ClewModel *model, ClewPhase *phase, const GArray *sample) {
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(ClewTerm));
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree ClewHabit **habit_of = g_new0(ClewHabit *, model->history->n_procs);
    g_autofree guint64 *adopted = clew_bits_new(model->history->n_procs);
    Study study = {model, sample, terms, words, habit_of, adopted};
    phase->habits = g_ptr_array_new_with_free_func(free_habit);
    if (!spell(&study))
        return FALSE;
    for (guint i = 0; i < terms->len; i++)
        phase->is_racy |=
            clew_term_at(terms, i)->sort->is_racy || clew_term_at(terms, i)->is_answer;
    study.is_racy = phase->is_racy;
    gboolean all_take_part = TRUE;
    for (guint i = 0; i < phase->rounds->len; i++) {
        const ClewRound *round = clew_round_at(&model->rounds, clew_ids_get(phase->rounds, i));
        all_take_part &= round->end - round->first == phase->ranks->len;
    }
    if (!all_take_part || !find_classes(phase, &study) || !name_classes(phase, &study))
        make_one_class(phase, &study);
    for (guint i = 0; i < phase->habits->len; i++) {
        fit_rules(habit_at(phase, i), &study);
        habit_at(phase, i)->dismissal = find_dismissal(habit_at(phase, i), &study);
    }
    phase->keeps_habits = TRUE;
    for (guint32 pid = 0; pid < model->history->n_procs; pid++)
        phase->keeps_habits &= !clew_bits_get(adopted, pid);
    for (guint i = 0; i < phase->habits->len * terms->len; i++)
        phase->keeps_habits &=
            !clew_term_at(habit_at(phase, i / terms->len)->terms, i % terms->len)->has_odd_values;
    return TRUE;
}
