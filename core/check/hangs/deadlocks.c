/* The ranks that are still held once all that could go on has: they wait for one that has
 * finished, or for each other. */
#include "check/hangs/hangs.h"

#include "check/hangs/thresholds.h"

enum { MOST_STEPS_SAID = 3, MOST_STEPS_WITH_HINTS = 64 };

/* Keeps a desertion apart from a cycle at the same site. */
#define MARK_OF_DESERTION G_MAXUINT32

static gboolean awaits_write(const ClewHistory *history, ClewEvent row) {
    return clew_waiting_function(history, row)->awaits_write;
}

/* Any rank may end such a wait, so its party has its own rank too. */
static gboolean listens(const ClewHistory *history, ClewEvent row) {
    return clew_is_receive(history, row) || awaits_write(history, row);
}

static const char *describe_epoch_wait(ClewDraft *draft, const ClewBlock *block, const char *whom) {
    ClewWords *words = draft->words;
    const ClewHistory *history = words->history;
    if (!block->party)
        return clew_words_format(words, "%s to call %s", whom,
                                 clew_waiting_function(history, block->row)->epoch ==
                                         CLEW_EPOCH_WAIT
                                     ? "MPI_Win_complete"
                                     : "MPI_Win_post");
    clew_draft_add_site(draft, clew_history_pid(history, block->lock),
                        clew_history_call_site(history, block->lock));
    return clew_words_format(words, "%s to give up the lock of %s", whom,
                             clew_words_call(words, block->lock));
}

static void say_wait(ClewDraft *draft, const ClewBlock *block) {
    ClewWords *words = draft->words;
    const ClewHistory *history = words->history;
    guint32 pid = clew_history_pid(history, block->row);
    const char *whom = block->party ? clew_words_ranks(words, block->party->ranks)
                                    : clew_words_format(words, "rank %u", block->peer);
    const char *envelope = clew_words_envelope(words, block->row);
    const char *what;
    if (clew_is_receive(history, block->row))
        what = clew_words_format(words, "a message from %s%s", block->party ? "any rank" : whom,
                                 envelope);
    else if (awaits_write(history, block->row))
        what = "another rank to change that variable";
    else if (clew_history_type(history, block->row) == CLEW_ONE_SIDED)
        what = describe_epoch_wait(draft, block, whom);
    else if (clew_is_pending_send(history, block->row))
        what = clew_words_format(words, "%s to receive its message%s", whom, envelope);
    else if (clew_history_code(history, CLEW_FIELD_TAG, block->row) != CLEW_NIL_CODE &&
             !block->party)
        what = clew_words_format(words, "%s to lead the other group, with %s", whom,
                                 clew_words_tag(words, block->row));
    else
        what = clew_words_format(words, "%s to join%s", whom, clew_words_on(words, block->row));
    const ClewFunction *function = clew_waiting_function(history, block->row);
    clew_draft_say(draft, "rank %u %s in %s for %s%s", pid, function->is_poll ? "spins" : "waits",
                   clew_words_call(words, block->row), what,
                   function->waits == CLEW_WAITS_ANY ? ", or for other requests that are as stuck"
                                                     : "");
}

static void say_unseen_threads(ClewDraft *draft, const ClewEvent *rows, guint n) {
    const ClewHistory *history = draft->words->history;
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = 0; i < n; i++) {
        guint32 pid = clew_history_pid(history, rows[i]);
        if (clew_history_exit_state(history, pid).other_threads == CLEW_THREADS_UNSEEN)
            clew_ids_add(ranks, pid);
    }
    if (ranks->len > 0)
        clew_draft_say(draft,
                       "the trace cannot tell whether %s had another thread that was yet to call "
                       "MPI; none that has communicated can end the wait",
                       clew_words_ranks(draft->words, ranks));
}

/* The finished ranks that leave a block without hope, or NULL. A wildcard's party holds its own
 * rank. */
static GArray *list_deserters(const ClewBlockage *blockage, const ClewBlock *block) {
    const ClewHistory *history = blockage->context->history;
    const ClewParty *party = block->party;
    if (!party) {
        if (block->peer == CLEW_NONE || blockage->states[block->peer] != CLEW_RANK_FINISHED)
            return NULL;
        return g_array_append_vals(clew_ids_new(), &block->peer, 1);
    }
    gboolean is_hopeless =
        party->need == CLEW_NEEDS_ALL
            ? party->finished->len > 0
            : party->finished->len + (guint)listens(history, block->row) >= party->ranks->len;
    return is_hopeless ? g_array_ref(party->finished) : NULL;
}

static gboolean report_desertion(ClewBlockage *blockage, const ClewBlock *block, guint32 node) {
    const ClewHistory *history = blockage->context->history;
    if (clew_wait_graph_is_released(blockage->graph, node) ||
        clew_wait_graph_is_released(blockage->graph, clew_history_pid(history, block->row)))
        return FALSE;
    g_autoptr(GArray) deserters = list_deserters(blockage, block);
    if (!deserters)
        return FALSE;
    ClewLikeness likeness = {CLEW_FINDING_DEADLOCK,
                             {clew_history_location(history, block->row), 0, MARK_OF_DESERTION}};
    ClewDraft *draft = clew_drafts_open(blockage->context->drafts, likeness);
    for (guint i = 0; i < deserters->len && (!block->party || clew_draft_is_new(draft)); i++)
        clew_draft_add_rank(draft, clew_ids_get(deserters, i), CLEW_CULPRIT);
    draft->hides_count = TRUE;
    draft->finding->is_certain_hang |= clew_block_is_certain(blockage, node);
    clew_draft_add_event(draft, block->row, clew_draft_is_new(draft) ? CLEW_WITNESS : CLEW_VICTIM);
    if (clew_draft_is_new(draft)) {
        say_wait(draft, block);
        if (deserters->len > 0)
            clew_draft_say(draft, "%s reached %s, and will never answer",
                           clew_words_ranks(draft->words, deserters), clew_words_finalize(history));
        clew_say_near_miss(blockage, draft, block->row);
        say_unseen_threads(draft, &block->row, 1);
    }
    clew_blockage_charge(blockage, node, draft);
    return TRUE;
}

static void say_cycle(ClewBlockage *blockage, ClewDraft *draft, const GArray *nodes,
                      const GArray *rows) {
    const ClewHistory *history = blockage->context->history;
    gboolean only_sends = TRUE;
    if (rows->len == 1)
        clew_draft_say(draft, "rank %u waits for itself",
                       clew_history_pid(history, clew_ids_get(rows, 0)));
    else
        clew_draft_say(draft, "%s wait for each other",
                       clew_words_ranks(draft->words, draft->ranks[CLEW_CULPRIT]));
    for (guint i = 0; i < rows->len; i++) {
        only_sends &= clew_history_type(history, clew_ids_get(rows, i)) == CLEW_WRITE;
        if (i < MOST_STEPS_SAID || rows->len == MOST_STEPS_SAID + 1)
            say_wait(draft, clew_blockage_block(blockage, clew_ids_get(nodes, i)));
        else if (i == MOST_STEPS_SAID)
            clew_draft_say(draft, "so it goes on, round a cycle of %u ranks", rows->len);
    }
    if (only_sends)
        clew_draft_say(draft,
                       "each sends before it receives, and MPI does not buffer these messages");
    for (guint i = 0; i < MIN(rows->len, MOST_STEPS_WITH_HINTS); i++)
        if (clew_say_near_miss(blockage, draft, clew_ids_get(rows, i)))
            break;
}

static gboolean listens_to(const ClewBlockage *blockage, const ClewParty *party, guint32 node) {
    const ClewHistory *history = blockage->context->history;
    const ClewBlock *block = clew_blockage_block(blockage, node);
    return party && block->party == party && listens(history, block->row) &&
           !clew_wait_graph_is_released(blockage->graph, node) &&
           !clew_wait_graph_is_released(blockage->graph, clew_history_pid(history, block->row));
}

/* A cycle of wildcard receives runs through two ranks that are no more to blame than the others who
 * wait in the same way. Returns the blocks of them all, or NULL for any other cycle. */
static GArray *list_listeners(const ClewBlockage *blockage, const GArray *cycle) {
    const ClewParty *party = clew_blockage_block(blockage, clew_ids_get(cycle, 0))->party;
    for (guint i = 0; i < cycle->len; i++)
        if (!listens_to(blockage, party, clew_ids_get(cycle, i)))
            return NULL;
    GArray *listeners = clew_ids_new();
    const ClewHistory *history = blockage->context->history;
    for (guint i = 0; i < party->ranks->len; i++) {
        guint n;
        const ClewEvent *rows = clew_history_pending_of(history, clew_ids_get(party->ranks, i), &n);
        guint32 node = n ? clew_blockage_node_of(blockage, rows) : 0;
        for (guint32 end = node + n; node < end; node++) {
            if (listens_to(blockage, party, node)) {
                clew_ids_add(listeners, node);
                break;
            }
        }
    }
    return listeners;
}

static void say_silence(ClewBlockage *blockage, ClewDraft *draft, const GArray *nodes) {
    const ClewBlock *first = clew_blockage_block(blockage, clew_ids_get(nodes, 0));
    clew_draft_say(draft, "%s wait for %s has finished or waits too",
                   clew_words_ranks(draft->words, draft->ranks[CLEW_CULPRIT]),
                   awaits_write(draft->words->history, first->row)
                       ? "a write, but every rank that could make one"
                       : "a message, but every rank that could send one");
    say_wait(draft, first);
    clew_say_near_miss(blockage, draft, first->row);
}

/* The same cycle, from the rank that is in the rarest place. */
static GArray *start_at_odd_one(const ClewBlockage *blockage, const GArray *cycle) {
    guint odd = 0;
    for (guint i = 1; i < cycle->len; i++)
        if (clew_is_rarer(blockage->context,
                          clew_blockage_block(blockage, clew_ids_get(cycle, i))->row,
                          clew_blockage_block(blockage, clew_ids_get(cycle, odd))->row))
            odd = i;
    GArray *turned = clew_ids_new();
    for (guint i = 0; i < cycle->len; i++)
        clew_ids_add(turned, clew_ids_get(cycle, (odd + i) % cycle->len));
    return turned;
}

void clew_report_cycle(ClewBlockage *blockage, const GArray *cycle) {
    const ClewHistory *history = blockage->context->history;
    g_autoptr(GArray) listeners = cycle->len > 1 ? list_listeners(blockage, cycle) : NULL;
    g_autoptr(GArray) nodes =
        listeners ? g_array_ref(listeners) : start_at_odd_one(blockage, cycle);
    g_autoptr(GArray) rows = clew_ids_new();
    ClewLikeness likeness = clew_likeness_of_no_sites(CLEW_FINDING_DEADLOCK);
    gboolean is_certain = TRUE;
    for (guint i = 0; i < nodes->len; i++) {
        const ClewBlock *block = clew_blockage_block(blockage, clew_ids_get(nodes, i));
        clew_ids_add(rows, block->row);
        clew_likeness_add_site(&likeness, clew_history_location(history, block->row));
        is_certain &= clew_block_is_certain(blockage, clew_ids_get(nodes, i));
    }
    ClewDraft *draft = clew_drafts_open(blockage->context->drafts, likeness);
    draft->finding->is_certain_hang |= is_certain;
    for (guint i = 0; i < rows->len; i++)
        clew_draft_add_event(draft, clew_ids_get(rows, i), CLEW_CULPRIT);
    if (clew_draft_is_new(draft) && listeners)
        say_silence(blockage, draft, nodes);
    else if (clew_draft_is_new(draft))
        say_cycle(blockage, draft, nodes, rows);
    if (clew_draft_is_new(draft))
        say_unseen_threads(draft, (const ClewEvent *)rows->data, rows->len);
    for (guint i = 0; i < rows->len; i++)
        clew_blockage_charge(blockage, clew_history_pid(history, clew_ids_get(rows, i)), draft);
}

gboolean clew_report_deadlocks(ClewBlockage *blockage) {
    gboolean found = FALSE;
    CLEW_FOREACH_BLOCK (block, node, blockage)
        found |= report_desertion(blockage, block, node);
    return clew_report_cycles(blockage) || found;
}
