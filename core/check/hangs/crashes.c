/* Which rank died first, from its own record or else by inference. */
#include "check/hangs/hangs.h"

#include "check/rules/rules.h"

#include <signal.h>

enum { SIGNAL_STATUS = 128 };

static const char *ending_of(const ClewHistory *history, guint32 pid) {
    ClewQuark ending = history->processes[pid].ending;
    return ending ? clew_quark_text(ending) : "its ending is not known";
}

static void say_last_call(ClewDraft *draft, guint32 pid) {
    ClewWords *words = draft->words;
    const ClewHistory *history = words->history;
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    gboolean has_events = history->first[pid] < history->first[pid + 1];
    if (pending)
        clew_draft_say(draft, "it was in %s", clew_words_call(words, *pending));
    else if (clew_function_of_call(clew_history_exit_state(history, pid).call)->role !=
             CLEW_CALL_ABORT)
        clew_draft_say(draft, "its last call was %s", clew_words_last_call(words, pid));
    else if (has_events)
        clew_draft_say(draft, "before that came %s",
                       clew_words_call(words, history->first[pid + 1] - 1));
}

static void add_death(ClewDraft *draft, guint32 pid, ClewBlame blame) {
    guint n;
    const ClewThreadStack *threads = clew_history_threads_of(draft->words->history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (threads[i].has_faulted)
            clew_draft_add_thread(draft, &threads[i]);
    if (clew_history_exit_state(draft->words->history, pid).has_raised)
        clew_draft_add_rank(draft, pid, blame);
    else
        clew_draft_add_exit_state(draft, pid, blame);
}

static int compare_deaths(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(clew_history_exit_state(history, *(const guint32 *)a).seen_until,
                        clew_history_exit_state(history, *(const guint32 *)b).seen_until);
}

static gboolean died_alike(const ClewHistory *history, guint32 a, guint32 b) {
    return history->processes[a].ending == history->processes[b].ending &&
           clew_history_last_call_site(history, a).location ==
               clew_history_last_call_site(history, b).location;
}

static void say_later_deaths(ClewDraft *draft, const GArray *dead) {
    const ClewHistory *history = draft->words->history;
    g_autoptr(GArray) alike = clew_ids_new();
    g_autoptr(GArray) others = clew_ids_new();
    for (guint i = 1; i < dead->len; i++) {
        gboolean is_alike = died_alike(history, clew_ids_get(dead, 0), clew_ids_get(dead, i));
        clew_ids_add(is_alike ? alike : others, clew_ids_get(dead, i));
        add_death(draft, clew_ids_get(dead, i), is_alike ? CLEW_CULPRIT : CLEW_WITNESS);
    }
    if (alike->len > 0)
        clew_draft_say(draft, "%s then ended in the same way",
                       clew_words_ranks(draft->words, alike));
    if (others->len > 0)
        clew_draft_say(draft, "%s died later (rank %u: %s)", clew_words_ranks(draft->words, others),
                       clew_ids_get(others, 0), ending_of(history, clew_ids_get(others, 0)));
}

/* Where a rank has died of a call that breaks a rule, that finding is the one of its death. */
static gboolean charge_violations(ClewBlockage *blockage, const GArray *dead) {
    ClewCheckContext *context = blockage->context;
    guint32 first = clew_ids_get(dead, 0);
    ClewDraft *cause = clew_find_fatal_violation(context, first);
    if (!cause)
        return FALSE;
    gint64 signal = clew_history_exit_state(context->history, first).signal;
    if (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE)
        clew_draft_say(cause, "rank %u died in that call: %s", first,
                       ending_of(context->history, first));
    else
        clew_draft_say(cause, "the run ended there");
    for (guint i = 0; i < dead->len; i++) {
        ClewDraft *own = clew_find_fatal_violation(context, clew_ids_get(dead, i));
        if (!own)
            add_death(cause, clew_ids_get(dead, i), CLEW_WITNESS);
        clew_blockage_charge(blockage, clew_ids_get(dead, i), own ? own : cause);
    }
    return TRUE;
}

gboolean clew_report_deaths(ClewBlockage *blockage) {
    const ClewHistory *history = blockage->context->history;
    g_autoptr(GArray) dead = clew_ids_new();
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (clew_end_fate_of(history, pid) == CLEW_FATE_DIED)
            clew_ids_add(dead, pid);
    if (dead->len == 0)
        return FALSE;
    g_array_sort_with_data(dead, compare_deaths, (gpointer)history);
    if (charge_violations(blockage, dead))
        return TRUE;
    guint32 first = clew_ids_get(dead, 0);
    ClewDraft *draft =
        clew_drafts_open(blockage->context->drafts, (ClewLikeness){CLEW_FINDING_CRASH});
    add_death(draft, first, CLEW_CULPRIT);
    if (clew_history_exit_state(history, first).has_raised) {
        clew_draft_say(draft, "rank %u %s, and nothing caught it", first,
                       ending_of(history, first));
    } else {
        clew_draft_say(draft, "rank %u died first: %s", first, ending_of(history, first));
        say_last_call(draft, first);
        clew_say_exhaustion(blockage->context, draft, first);
    }
    say_later_deaths(draft, dead);
    for (guint i = 0; i < dead->len; i++)
        clew_blockage_charge(blockage, clew_ids_get(dead, i), draft);
    clew_note_lingering(blockage, draft, dead);
    return TRUE;
}

static gboolean tells_of(int status, int signal) {
    return status == signal || status == SIGNAL_STATUS + signal;
}

/* After a fatal error, the launcher's status is made of MPI's error code. */
static gboolean tells_of_error(int status) {
    return status > 0 && !tells_of(status, SIGKILL);
}

/* Open MPI's launcher sends no other signal before SIGKILL, and its status for one is above 128. */
static gboolean may_be_from_launcher(gint64 signal, int status) {
    return signal == SIGTERM &&
           (tells_of(status, SIGKILL) || (status > 0 && status < SIGNAL_STATUS));
}

/* When a rank dies, MPICH's launcher kills the others. Open MPI's asks them to end, and any number
 * of them get to note that before it kills them too. Returns the fate of the rank that it began
 * with, or CLEW_FATE_UNKNOWN if the whole run was asked to end. */
static ClewFate fate_of_first(const ClewHistory *history) {
    guint counts[CLEW_N_FATES] = {0};
    int status = history->status;
    gboolean are_from_launcher = TRUE;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        counts[clew_end_fate_of(history, pid)]++;
        if (clew_end_fate_of(history, pid) == CLEW_FATE_SIGNALLED)
            are_from_launcher &=
                may_be_from_launcher(clew_history_exit_state(history, pid).signal, status);
    }
    if (history->was_stopped || counts[CLEW_FATE_RUNNING] > 0 || counts[CLEW_FATE_CUT_OFF] == 0)
        return CLEW_FATE_UNKNOWN;
    /* MPICH's status for a rank that got SIGTERM is the signal's own number. */
    gboolean is_lone = counts[CLEW_FATE_SIGNALLED] == 1 && status >= 0;
    if (is_lone && (!are_from_launcher || status == SIGTERM))
        return CLEW_FATE_SIGNALLED;
    return are_from_launcher ? CLEW_FATE_CUT_OFF : CLEW_FATE_UNKNOWN;
}

static gboolean was_held_up(const ClewBlockage *blockage, guint32 pid) {
    const ClewHistory *history = blockage->context->history;
    guint n;
    const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++) {
        guint index = (guint)(&rows[i] - (const ClewEvent *)history->pending->data);
        if (g_array_index(blockage->blocks, ClewBlock, index).hold != CLEW_HOLD_NONE)
            return TRUE;
    }
    return FALSE;
}

/* Lower is likelier. MPI finds an error within a call, and nothing else keeps a rank in one that
 * waits for nobody. */
static guint64 alibi_of(const ClewBlockage *blockage, guint32 pid) {
    enum { STARTING, UNHINDERED, OUTSIDE_MPI, HELD_UP };
    const ClewHistory *history = blockage->context->history;
    const ClewEvent *rows = clew_history_pending_of(history, pid, &(guint){0});
    if (was_held_up(blockage, pid))
        return HELD_UP;
    if (!tells_of_error(history->status))
        return UNHINDERED;
    if (!rows)
        return OUTSIDE_MPI;
    return clew_waiting_function(history, *rows)->waits == CLEW_WAITS_NOBODY ? STARTING
                                                                             : UNHINDERED;
}

/* The first to fall silent, of those with the weakest alibi. */
guint32 clew_find_killed_rank(const ClewBlockage *blockage) {
    const ClewHistory *history = blockage->context->history;
    ClewFate fate = fate_of_first(history);
    guint32 best = CLEW_NONE;
    guint64 best_key = G_MAXUINT64;
    for (guint32 pid = 0; fate != CLEW_FATE_UNKNOWN && pid < history->n_procs; pid++) {
        guint64 key = alibi_of(blockage, pid) << 62 |
                      (guint64)clew_history_exit_state(history, pid).active_until >> 1;
        if (clew_end_fate_of(history, pid) == fate && key < best_key) {
            best = pid;
            best_key = key;
        }
    }
    return best;
}

void clew_report_killed_rank(ClewBlockage *blockage, guint32 pid) {
    const ClewHistory *history = blockage->context->history;
    ClewDraft *draft =
        clew_drafts_open(blockage->context->drafts, (ClewLikeness){CLEW_FINDING_CRASH});
    clew_draft_add_exit_state(draft, pid, CLEW_CULPRIT);
    int status = history->status;
    if (clew_end_fate_of(history, pid) == CLEW_FATE_SIGNALLED) {
        clew_draft_say(draft, "rank %u probably died first: %s", pid, ending_of(history, pid));
    } else if (tells_of_error(status) && clew_rank_end_state(history, pid) == CLEW_RANK_IN_CALL) {
        clew_draft_say(draft, "rank %u probably died first, of an error that MPI found in its call",
                       pid);
        clew_draft_say(draft, "this is inferred, since no rank left a record of its end");
    } else {
        clew_draft_say(draft,
                       "rank %u probably died first, killed without a record, as by SIGKILL or for "
                       "lack of memory",
                       pid);
        clew_draft_say(draft, "this is inferred from its being the first to fall silent, and the "
                              "whole job may have been killed instead");
    }
    say_last_call(draft, pid);
    clew_say_exhaustion(blockage->context, draft, pid);
    clew_blockage_charge(blockage, pid, draft);
}
