#include "infer/compare/evidence.h"

#include "infer/compare/causes.h"
#include "infer/model/extent.h"
#include "infer/rules/majority.h"

static guint32 next_wildcard(const ClewSpelling *spelling, guint32 pid, guint32 at) {
    while (at < spelling->first[pid + 1] && !clew_symbol_at(spelling, at)->key.is_wildcard)
        at++;
    return at < spelling->first[pid + 1] && spelling->rows[at] < spelling->history->n_events
               ? at
               : CLEW_NONE;
}

guint32 clew_find_first_race(const ClewWalk *walk, guint32 pid, guint32 *twin) {
    const ClewSpelling *reference = walk->model->spelling;
    guint32 at = walk->spelling->first[pid];
    for (*twin = reference->first[pid];; at++, ++*twin) {
        at = next_wildcard(walk->spelling, pid, at);
        *twin = next_wildcard(reference, pid, *twin);
        if (at == CLEW_NONE || *twin == CLEW_NONE)
            return CLEW_NONE;
        ClewEventKey found = clew_key_at(walk->spelling, at);
        ClewEventKey due = clew_key_at(reference, *twin);
        if (found.peer != due.peer || clew_label_code(found.label) != clew_label_code(due.label))
            return at;
    }
}

/* A rank may keep its peers in the order in which it once heard from them. */
static void allow_for_races(const ClewWalk *walk) {
    for (guint i = 0; i < walk->lapses->len; i++) {
        ClewLapse *lapse = clew_lapse_at(walk->lapses, i);
        if (!lapse->is_unsure &&
            (lapse->kind == CLEW_DEPARTURE_PEER || lapse->kind == CLEW_DEPARTURE_SWAPPED))
            lapse->is_unsure = clew_find_first_race(walk, lapse->pid, &(guint32){0}) < lapse->at;
    }
}

gboolean clew_has_odd_capacity(const ClewWalk *walk, const ClewLapse *lapse) {
    gint64 due = lapse->expected.key.capacity;
    gint64 found = clew_event_key_of(walk->history, lapse->found).capacity;
    return due != CLEW_NO_SIZE && found != CLEW_NO_SIZE && due != found;
}

static gboolean is_action(const ClewWalk *walk, const ClewLapse *lapse) {
    return !clew_lapse_is_ending(lapse) &&
           !(lapse->kind == CLEW_DEPARTURE_SIZE && lapse->expected.key.type == CLEW_READ &&
             !clew_has_odd_capacity(walk, lapse));
}

/* These leave every message with its receive. One that the program does only once in its own run,
 * as a last message with another tag, is likely meant. */
static gboolean can_pass_unnoticed(const ClewWalk *walk, const ClewLapse *lapse, gboolean is_own) {
    guint32 partner =
        lapse->kind == CLEW_DEPARTURE_SIZE ? clew_partner_at(walk->spelling, lapse->at) : CLEW_NONE;
    /* A receiver that makes room for just that size has expected it. */
    if (partner != CLEW_NONE && clew_key_at(walk->spelling, partner).capacity != CLEW_NO_SIZE &&
        clew_key_at(walk->spelling, partner).capacity ==
            clew_key_at(walk->spelling, lapse->at).size)
        return FALSE;
    if (lapse->has_expected && lapse->expected.key.type == CLEW_ONE_SIDED &&
        (lapse->kind == CLEW_DEPARTURE_PEER || lapse->kind == CLEW_DEPARTURE_MISSING))
        return TRUE;
    return lapse->kind == CLEW_DEPARTURE_SIZE || lapse->kind == CLEW_DEPARTURE_SWAPPED ||
           lapse->kind == CLEW_DEPARTURE_REDUCTION ||
           (lapse->kind == CLEW_DEPARTURE_TAG && !is_own);
}

static gboolean are_credible(const ClewWalk *walk, const ClewExpecter *expecter) {
    guint32 n_procs = walk->history->n_procs;
    g_autoptr(GArray) ranks = clew_ids_new();
    gboolean is_slip = TRUE;
    clew_mark_causes(walk);
    for (guint i = 0; i < walk->lapses->len; i++) {
        const ClewLapse *lapse = clew_lapse_at(walk->lapses, i);
        if (!lapse->is_unsure || !is_action(walk, lapse) ||
            (!lapse->is_cause && lapse->kind == CLEW_DEPARTURE_SIZE && lapse->n_repeats == 0))
            continue;
        is_slip &= ranks->len == 0 && lapse->n_repeats == 0 && lapse->step < walk->model->n_whole &&
                   can_pass_unnoticed(walk, lapse, expecter->is_own);
        clew_ids_add(ranks, lapse->pid);
    }
    clew_ids_sort_unique(ranks);
    if (ranks->len == 0 || !expecter->has_symptom)
        return ranks->len == 1 && is_slip;
    return ranks->len <=
           MAX(1, expecter->has_same_ranks ? n_procs / 2 : clew_few_ranks_of(n_procs));
}

static void drop_unsure_lapses(ClewWalk *walk, const ClewExpecter *expecter) {
    guint n_kept = 0;
    for (guint i = 0; i < walk->lapses->len; i++) {
        const ClewLapse *lapse = clew_lapse_at(walk->lapses, i);
        walk->has_misfits |= lapse->is_unsure && is_action(walk, lapse);
        if (!lapse->is_unsure || (clew_lapse_is_ending(lapse) && expecter->has_symptom))
            *clew_lapse_at(walk->lapses, n_kept++) = *lapse;
    }
    g_array_set_size(walk->lapses, n_kept);
}

static void add_dissenters(ClewWalk *walk, const ClewInstance *instance) {
    const ClewHistory *history = walk->history;
    ClewMajority choice = {0};
    ClewEventKey consensus = {0};
    for (guint32 slot = instance->first; slot < instance->end; slot++) {
        ClewEventKey key = clew_event_key_of(history, history->members[slot]);
        if (clew_majority_vote(&choice, (gint64)key.reduction << 32 | key.peer))
            consensus = key;
    }
    /* The two groups of an inter-communicator name the root in different ways. */
    if (choice.lead == instance->end - instance->first || instance->second != CLEW_NONE)
        return;
    for (guint32 slot = instance->first; slot < instance->end; slot++) {
        ClewEvent event = history->members[slot];
        ClewEventKey key = clew_event_key_of(history, event);
        gboolean has_other_root =
            key.peer != consensus.peer && key.peer != CLEW_NONE && consensus.peer != CLEW_NONE;
        if (key.op != consensus.op || event >= history->n_events ||
            walk->spelling->positions[event] == CLEW_NONE ||
            !(has_other_root ||
              (key.reduction != consensus.reduction && key.reduction && consensus.reduction)))
            continue;
        ClewLapse lapse = clew_walk_lapse_at(
            walk, has_other_root ? CLEW_DEPARTURE_PEER : CLEW_DEPARTURE_REDUCTION,
            clew_history_pid(history, event), walk->spelling->positions[event]);
        lapse.has_expected = TRUE;
        lapse.expected.key = consensus;
        g_array_append_val(walk->lapses, lapse);
    }
}

/* Its first pending call that is no event, or else a send. */
static ClewEvent find_blocking_call(const ClewHistory *history, guint32 pid) {
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (pending[i] >= history->n_events)
            return pending[i];
    return n > 0 ? pending[0] : CLEW_NONE;
}

/* What the modelled run does too is no departure. */
static gboolean ends_like_model(const ClewWalk *walk, guint32 pid) {
    const ClewSpelling *own = walk->spelling;
    const ClewSpelling *other = walk->model->spelling;
    return own != other && walk->history->n_procs == other->history->n_procs &&
           clew_string_is_open(other->history, pid) &&
           own->first[pid + 1] - own->first[pid] == other->first[pid + 1] - other->first[pid];
}

static void add_endings(ClewWalk *walk) {
    const ClewHistory *history = walk->history;
    g_autofree guint64 *is_told = clew_bits_new(history->n_procs);
    for (guint i = 0; i < walk->lapses->len; i++) {
        const ClewLapse *lapse = clew_lapse_at(walk->lapses, i);
        if (lapse->found >= history->n_events)
            clew_bits_set(is_told, lapse->pid);
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        if (clew_bits_get(is_told, pid) || !clew_string_is_open(history, pid) ||
            clew_string_is_cut(history, pid) || ends_like_model(walk, pid))
            continue;
        ClewEvent call = find_blocking_call(history, pid);
        guint32 at = call == CLEW_NONE ? CLEW_NONE : walk->spelling->positions[call];
        ClewLapse lapse = clew_walk_lapse_at(
            walk, call == CLEW_NONE ? CLEW_DEPARTURE_STOPPED : CLEW_DEPARTURE_BLOCKED, pid,
            MIN(at, walk->spelling->first[pid + 1]));
        lapse.found = call;
        lapse.has_expected = call != CLEW_NONE;
        lapse.expected.key =
            lapse.has_expected ? clew_event_key_of(history, call) : lapse.expected.key;
        g_array_append_val(walk->lapses, lapse);
    }
}

static gboolean are_like_sends(const ClewSpelling *spelling, guint32 a, guint32 b) {
    return clew_channel_at(spelling, a)->symbol == clew_channel_at(spelling, b)->symbol &&
           clew_label_code(clew_key_at(spelling, a).label) ==
               clew_label_code(clew_key_at(spelling, b).label);
}

/* If a rank's last word to most others went to the line at which one still waits for it, then it
 * has skipped that one. Returns the position of such a word, or CLEW_NONE. */
static guint32 find_last_word(const ClewSpelling *spelling, guint32 sender,
                              const ClewLapse *waiter) {
    guint32 n_procs = spelling->history->n_procs;
    g_autofree guint32 *last = g_new0(guint32, n_procs); /* by peer: a position, plus 1 */
    guint32 word = CLEW_NONE;
    guint32 n_alike = 0;
    guint32 n_peers = 0;
    for (guint32 at = spelling->first[sender]; at < spelling->first[sender + 1]; at++) {
        guint32 peer = clew_channel_at(spelling, at)->peer;
        if (clew_symbol_at(spelling, at)->key.type == CLEW_WRITE && peer != CLEW_NONE) {
            last[peer] = at + 1;
            word = peer == waiter->pid ? word : at;
        }
    }
    guint32 read = word == CLEW_NONE ? CLEW_NONE : clew_partner_at(spelling, word);
    if (read == CLEW_NONE ||
        clew_symbol_at(spelling, read)->path != clew_symbol_at(spelling, waiter->at)->path ||
        (last[waiter->pid] && are_like_sends(spelling, last[waiter->pid] - 1, word)))
        return CLEW_NONE;
    for (guint32 peer = 0; peer < n_procs; peer++) {
        n_peers += peer != sender && peer != waiter->pid;
        n_alike += last[peer] && are_like_sends(spelling, last[peer] - 1, word);
    }
    return 2 * n_alike > n_peers ? word : CLEW_NONE;
}

/* It broke off right there, or waits for whoever asks next. */
static gboolean may_have_more_to_say(const ClewSpelling *spelling, guint32 sender, guint32 word) {
    guint32 last = spelling->first[sender + 1] - 1;
    return clew_string_is_open(spelling->history, sender) &&
           (word == last || clew_symbol_at(spelling, last)->key.is_wildcard);
}

/* Each sender gets one look, which keeps the time linear. */
static void add_owed_sends(ClewWalk *walk) {
    const ClewSpelling *spelling = walk->spelling;
    g_autofree guint64 *is_cleared = clew_bits_new(walk->history->n_procs);
    for (guint i = 0, n = walk->lapses->len; i < n; i++) {
        const ClewLapse *waiter = clew_lapse_at(walk->lapses, i);
        guint32 sender = waiter->expected.key.peer;
        if (waiter->kind != CLEW_DEPARTURE_BLOCKED || waiter->expected.key.type != CLEW_READ ||
            sender == CLEW_NONE || clew_bits_get(is_cleared, sender) ||
            waiter->at == spelling->first[waiter->pid + 1])
            continue;
        guint32 word = find_last_word(spelling, sender, waiter);
        clew_bits_set(is_cleared, sender);
        if (word == CLEW_NONE || may_have_more_to_say(spelling, sender, word))
            continue;
        ClewLapse lapse = clew_walk_lapse_at(walk, CLEW_DEPARTURE_MISSING, sender, word + 1);
        lapse.has_expected = TRUE;
        lapse.expected =
            (ClewExpected){clew_key_at(spelling, word), CLEW_NONE, spelling->rows[word]};
        lapse.expected.key.peer = waiter->pid;
        lapse.step = CLEW_NONE;
        g_array_append_val(walk->lapses, lapse);
    }
}

static gboolean has_action(const ClewWalk *walk) {
    for (guint i = 0; i < walk->lapses->len; i++)
        if (!clew_lapse_is_ending(clew_lapse_at(walk->lapses, i)))
            return TRUE;
    return FALSE;
}

void clew_weigh_evidence(ClewWalk *walk, const ClewExpecter *expecter) {
    if (expecter->has_same_ranks)
        allow_for_races(walk);
    if (!are_credible(walk, expecter))
        drop_unsure_lapses(walk, expecter);
    gboolean has_culprit = has_action(walk);
    gboolean was_exact =
        !expecter->is_own && expecter->has_same_ranks && walk->fork >= walk->string->len;
    for (guint32 i = 0, n = walk->lapses->len;
         i < walk->history->n_instances && !has_culprit && !was_exact; i++) {
        add_dissenters(walk, &walk->history->instances[i]);
        has_culprit = walk->lapses->len > n;
    }
    add_endings(walk);
    if (!has_culprit)
        add_owed_sends(walk);
}
