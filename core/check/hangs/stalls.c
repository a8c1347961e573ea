/* A run that was stopped after it had stood still for far longer than ever before. That may be an
 * endless loop or only a long computation, so it is a warning. */
#include "check/hangs/hangs.h"

#include "check/hangs/thresholds.h"
#include "history/order/waits.h"

#define LEAST_SECONDS 1.0

enum {
    FACTOR = 10,
    SLOTS_IN_STANDSTILL = 200, /* earlier pauses are measured in these */
    MOST_PLACES_SAID = 4,
};

static ClewCodeOwner owner_of_site(const ClewStacks *stacks, ClewStack stack) {
    return stack ? clew_stack_top(stacks, clew_stack_site(stacks, stack))->owner
                 : CLEW_CODE_RUNTIME;
}

/* The first thread may only be waiting for another, so one that runs the program's code goes first.
 */
const ClewThreadStack *clew_find_telling_thread(const ClewHistory *history, guint32 pid) {
    guint n;
    const ClewThreadStack *threads = clew_history_threads_of(history, pid, &n);
    const ClewThreadStack *found = NULL;
    for (guint i = 0; i < n; i++) {
        if (owner_of_site(history->stacks, threads[i].stack) == CLEW_CODE_RUNTIME)
            continue;
        if (clew_stack_top(history->stacks, threads[i].stack)->owner == CLEW_CODE_PROGRAM)
            return &threads[i];
        found = found ? found : &threads[i];
    }
    return found;
}

const char *clew_describe_outside(ClewWords *words, guint32 pid) {
    const ClewThreadStack *thread = clew_find_telling_thread(words->history, pid);
    if (!thread)
        return clew_words_format(words, "outside MPI, after %s", clew_words_last_call(words, pid));
    return clew_words_format(words, "outside MPI, in %s, after %s",
                             clew_words_site(words, thread->stack),
                             clew_words_last_call(words, pid));
}

/* From the last record of any rank until the stop. It is 0 unless the run was stopped and all of
 * it was traced. */
static double measure_standstill(const ClewHistory *history) {
    gint64 active_until = 0;
    gint64 stopped_at = G_MAXINT64;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewFate fate = history->processes[pid].fate;
        ClewExitState exit = clew_history_exit_state(history, pid);
        if (fate != CLEW_FATE_FINISHED && fate != CLEW_FATE_SIGNALLED && fate != CLEW_FATE_CUT_OFF)
            return 0;
        active_until = MAX(active_until, exit.active_until);
        if (fate != CLEW_FATE_FINISHED && exit.seen_until)
            stopped_at = MIN(stopped_at, exit.seen_until);
    }
    return stopped_at == G_MAXINT64 ? 0 : (double)(stopped_at - active_until) / 1e9;
}

static void add_slot(GArray *slots, gint64 time, gint64 width) {
    gint64 slot = time / width;
    if (slots->len == 0 || g_array_index(slots, gint64, slots->len - 1) != slot)
        g_array_append_val(slots, slot);
}

static int compare_slots(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

/* The history shows no call between two times, but a rank may have made some that were dropped.
 * Returns a bound on the pause, or `known` if that is longer. */
static gint64 bound_pause(const ClewHistory *history, gint64 from, gint64 to, gint64 known) {
    gint64 bound = to - from;
    CLEW_FOREACH_DROPPED(ClewAbridgement, own, history, abridgements) {
        gint64 covered = MIN(to, own->to) - MAX(from, own->from);
        if (bound <= known)
            break;
        if (covered > 0)
            bound = MIN(bound, MAX(to - from - covered, 0) + MIN(own->longest_pause, covered));
    }
    return MAX(bound, known);
}

/* A bound on the longest time in which no rank entered or left a call. */
static double bound_earlier_pauses(const ClewHistory *history, double standstill) {
    const ClewCalls *calls = &history->calls;
    gint64 width = (gint64)(standstill * 1e9) / SLOTS_IN_STANDSTILL;
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (ClewCall call = 0; call < calls->count; call++) {
        add_slot(slots, clew_call_code(calls, CLEW_CALLS_ENTRY, call), width);
        add_slot(slots, clew_call_end(calls, call), width);
    }
    g_array_sort(slots, compare_slots);
    gint64 longest = width;
    for (guint i = 1; i < slots->len; i++)
        longest = bound_pause(history, g_array_index(slots, gint64, i - 1) * width,
                              (g_array_index(slots, gint64, i) + 1) * width, longest);
    return (double)longest / 1e9;
}

/* A bit for each rank that has a call which another rank holds up. */
static guint64 *mark_held(const ClewBlockage *blockage) {
    guint64 *held = clew_bits_new(blockage->context->history->n_procs);
    CLEW_FOREACH_BLOCK (block, node, blockage)
        if (block->hold != CLEW_HOLD_NONE)
            clew_bits_set(held, clew_history_pid(blockage->context->history, block->row));
    return held;
}

static gboolean is_on_its_own(const ClewBlockage *blockage, const guint64 *held, guint32 pid) {
    return blockage->states[pid] == CLEW_RANK_OUTSIDE_MPI ||
           (blockage->states[pid] == CLEW_RANK_IN_CALL && !clew_bits_get(held, pid));
}

static gboolean has_other_work(const ClewBlockage *blockage, guint32 pid) {
    return blockage->states[pid] == CLEW_RANK_IN_CALL &&
           clew_rank_is_at_large(blockage->context->history, pid);
}

static guint64 *mark_awaited(const ClewBlockage *blockage) {
    guint64 *awaited = clew_bits_new(blockage->context->history->n_procs);
    g_autoptr(GHashTable) parties = g_hash_table_new(NULL, NULL);
    CLEW_FOREACH_BLOCK (block, node, blockage) {
        if (block->peer != CLEW_NONE)
            clew_bits_set(awaited, block->peer);
        if (!block->party || !g_hash_table_add(parties, (gpointer)block->party))
            continue;
        for (guint i = 0; i < block->party->ranks->len; i++)
            clew_bits_set(awaited, clew_ids_get(block->party->ranks, i));
    }
    return awaited;
}

/* The ranks that hold the run up. A rank that polls or has a free thread counts only if no other
 * does, since it may just as well be waiting. Sets whether others wait for them. */
static GArray *list_stalled(const ClewBlockage *blockage, gboolean *are_awaited) {
    g_autofree guint64 *awaited = mark_awaited(blockage);
    g_autofree guint64 *held = mark_held(blockage);
    GArray *stalled = clew_ids_new();
    for (int choice = 0; choice < 4 && stalled->len == 0; choice++) {
        *are_awaited = choice % 2 == 0;
        for (guint32 pid = 0; pid < blockage->context->history->n_procs; pid++)
            if ((choice < 2 ? is_on_its_own(blockage, held, pid) : has_other_work(blockage, pid)) &&
                (!*are_awaited || clew_bits_get(awaited, pid)))
                clew_ids_add(stalled, pid);
    }
    return stalled;
}

static const char *describe_place(ClewWords *words, guint32 pid) {
    const ClewEvent *rows = clew_history_pending_of(words->history, pid, &(guint){0});
    const ClewThreadStack *thread = clew_find_telling_thread(words->history, pid);
    if (!rows)
        return clew_describe_outside(words, pid);
    const ClewStacks *stacks = words->history->stacks;
    gboolean is_elsewhere =
        thread && clew_stack_top(stacks, clew_stack_site(stacks, thread->stack))->place !=
                      clew_history_call_site(words->history, *rows).site;
    return clew_words_format(words, "%s %s%s%s",
                             clew_waiting_function(words->history, *rows)->is_poll ? "polling with"
                                                                                   : "in",
                             clew_words_call(words, *rows), is_elsewhere ? ", and in " : "",
                             is_elsewhere ? clew_words_site(words, thread->stack) : "");
}

static int compare_sizes(gconstpointer a, gconstpointer b, gpointer places) {
    return CLEW_COMPARE(clew_rank_groups_ranks(places, *(const guint32 *)a)->len,
                        clew_rank_groups_ranks(places, *(const guint32 *)b)->len);
}

static void blame(ClewDraft *draft, guint32 pid) {
    const ClewHistory *history = draft->words->history;
    const ClewThreadStack *telling = clew_find_telling_thread(history, pid);
    guint n;
    const ClewThreadStack *threads = clew_history_threads_of(history, pid, &n);
    if (telling)
        clew_draft_add_thread(draft, telling);
    for (guint i = 0; i < n; i++)
        if (owner_of_site(history->stacks, threads[i].stack) != CLEW_CODE_RUNTIME)
            clew_draft_add_thread(draft, &threads[i]);
    clew_draft_add_exit_state(draft, pid, CLEW_CULPRIT);
}

/* The fewer ranks are in one place, the likelier it is the wrong one. */
static void say_places(ClewDraft *draft, const GArray *stalled) {
    g_auto(ClewRankGroups) places = clew_rank_groups_make();
    g_autoptr(GArray) order = clew_ids_new();
    for (guint i = 0; i < stalled->len; i++)
        clew_rank_groups_add(&places, describe_place(draft->words, clew_ids_get(stalled, i)),
                             clew_ids_get(stalled, i));
    while (order->len < places.texts->len)
        clew_ids_add(order, order->len);
    g_array_sort_with_data(order, compare_sizes, &places);
    for (guint i = 0; i < order->len; i++) {
        const GArray *ranks = clew_rank_groups_ranks(&places, clew_ids_get(order, i));
        if (i < MOST_PLACES_SAID)
            clew_draft_say(draft, "%s %s %s", clew_words_ranks(draft->words, ranks),
                           ranks->len == 1 ? "is" : "are",
                           clew_rank_groups_text(&places, clew_ids_get(order, i)));
        for (guint j = 0; j < ranks->len; j++)
            blame(draft, clew_ids_get(ranks, j));
    }
}

static void charge(ClewBlockage *blockage, const GArray *stalled, ClewDraft *draft) {
    const ClewHistory *history = blockage->context->history;
    g_autofree guint64 *held = mark_held(blockage);
    CLEW_FOREACH_BLOCK (block, node, blockage)
        if (block->hold == CLEW_HOLD_NONE &&
            clew_bits_get(held, clew_history_pid(history, block->row)))
            clew_wait_graph_release(blockage->graph, node, NULL);
    for (guint i = 0; i < stalled->len; i++)
        clew_blockage_charge(blockage, clew_ids_get(stalled, i), draft);
}

gboolean clew_report_stall(ClewCheckContext *context) {
    double standstill = measure_standstill(context->history);
    if (standstill < LEAST_SECONDS)
        return FALSE;
    double pause = bound_earlier_pauses(context->history, standstill);
    if (standstill < FACTOR * pause)
        return FALSE;
    g_autoptr(ClewBlockage) blockage = clew_blockage_new(context);
    gboolean are_awaited = FALSE;
    g_autoptr(GArray) stalled = list_stalled(blockage, &are_awaited);
    if (stalled->len == 0)
        return FALSE;
    ClewDraft *draft = clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_STALL});
    clew_draft_say(draft,
                   "the run was stopped after no rank had made progress for %s; no earlier pause "
                   "was longer than %s",
                   clew_words_duration(draft->words, standstill),
                   clew_words_duration(draft->words, pause));
    if (are_awaited)
        clew_draft_say(draft, "the others wait for %s", clew_words_ranks(draft->words, stalled));
    say_places(draft, stalled);
    charge(blockage, stalled, draft);
    return TRUE;
}
