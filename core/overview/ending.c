/* How the run ended. */
#include "base/rank-groups.h"
#include "history/describe.h"
#include "history/endings.h"
#include "overview/remarks-private.h"
#include "profile/lifetime.h"

enum { MOST_GROUPS = 3 };

typedef struct {
    const ClewHistory *history;
    const ClewRankGroups *groups;
} Ranking;

/* Ranks that died come first, and then the smallest groups: the reader is after the odd ones out.
 */
static int compare_groups(gconstpointer a, gconstpointer b, gpointer data) {
    const Ranking *ranking = data;
    const GArray *x = clew_rank_groups_ranks(ranking->groups, *(const guint32 *)a);
    const GArray *y = clew_rank_groups_ranks(ranking->groups, *(const guint32 *)b);
    int by_fate = clew_rank_crashed(ranking->history, clew_ids_get(y, 0)) -
                  clew_rank_crashed(ranking->history, clew_ids_get(x, 0));
    return by_fate ? by_fate : CLEW_COMPARE(x->len, y->len);
}

static void say_groups(ClewRemark *remark, ClewWords *words, const ClewRankGroups *groups,
                       const char *lead) {
    g_autoptr(GArray) order = clew_ids_new();
    for (guint i = 0; i < groups->texts->len; i++)
        clew_ids_add(order, i);
    g_array_sort_with_data(order, compare_groups, &(Ranking){words->history, groups});
    for (guint i = 0; i < MIN(order->len, MOST_GROUPS); i++)
        clew_remark_say(
            remark, "%s%s %s.",
            clew_say_ranks(words, clew_rank_groups_ranks(groups, clew_ids_get(order, i))), lead,
            clew_rank_groups_text(groups, clew_ids_get(order, i)));
    if (order->len > MOST_GROUPS)
        clew_remark_say(remark, "Other ranks differ from these.");
}

static void say_endings(ClewRemark *remark, ClewWords *words) {
    const ClewHistory *history = words->history;
    g_auto(ClewRankGroups) groups = clew_rank_groups_make();
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (history->processes[pid].ending)
            clew_rank_groups_add(&groups, clew_quark_text(history->processes[pid].ending), pid);
    say_groups(remark, words, &groups, ":");
}

static void say_pending(ClewRemark *remark, ClewWords *words) {
    const ClewHistory *history = words->history;
    g_auto(ClewRankGroups) groups = clew_rank_groups_make();
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        guint n_pending;
        const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
        g_autoptr(GString) call = g_string_new(NULL);
        if (n_pending == 0)
            continue;
        clew_describe_call(call, history, pending[n_pending - 1]);
        clew_rank_groups_add(&groups, call->str, pid);
    }
    say_groups(remark, words, &groups, " had not got past");
}

static void remark_on_break(GPtrArray *remarks, ClewWords *words) {
    const ClewHistory *history = words->history;
    g_autoptr(GArray) dead = clew_ids_new();
    gboolean is_running = FALSE;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        is_running |= history->processes[pid].fate == CLEW_FATE_RUNNING;
        if (clew_rank_crashed(history, pid))
            clew_ids_add(dead, pid);
    }
    const char *text = dead->len > 0          ? clew_words_format(words, "The run broke off on %s",
                                                                  clew_say_ranks(words, dead))
                       : is_running           ? "The run had not ended when it was opened"
                       : history->was_stopped ? "The run was stopped before it finished"
                                              : "The run did not finish";
    ClewRemark *remark = clew_remark_add(remarks, CLEW_LEAD_STACKS, "%s", text);
    remark->mood = dead->len > 0 ? CLEW_MOOD_ERROR : CLEW_MOOD_WARNING;
    if (dead->len > 0 || history->pending->len == 0)
        say_endings(remark, words);
    else
        say_pending(remark, words);
}

static gboolean has_finalized(const ClewHistory *history, guint32 pid) {
    const ClewCalls *calls = &history->calls;
    return calls->count > 0 && calls->first[pid] < calls->first[pid + 1] &&
           clew_function_ends_mpi(clew_call_function(calls, calls->first[pid + 1] - 1));
}

void clew_survey_ending(ClewSurvey *survey, ClewWords *words) {
    const ClewHistory *history = words->history;
    guint32 n_told = 0;
    guint32 n_plain = 0;
    guint32 n_finalized = 0;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewQuark ending = history->processes[pid].ending;
        n_told += ending != 0;
        n_plain += g_strcmp0(clew_quark_text(ending), "finished") == 0;
        n_finalized += has_finalized(history, pid) ? 1 : 0;
    }
    GPtrArray *remarks = survey->ending;
    if (clew_run_broke_off(history)) {
        remark_on_break(remarks, words);
    } else if (n_told > 0 && n_plain == history->n_procs) {
        clew_remark_add(remarks, CLEW_LEAD_TIMELINE, "The run finished normally")->mood =
            CLEW_MOOD_GOOD;
    } else if (n_told > 0) {
        ClewRemark *remark =
            clew_remark_add(remarks, CLEW_LEAD_TIMELINE, "%s",
                            clew_run_is_truncated(history) ? "The trace ends before the run does"
                                                           : "The run came to its end");
        remark->mood = CLEW_MOOD_UNSURE;
        say_endings(remark, words);
    } else if (n_finalized > 0 && n_finalized == history->n_procs) {
        clew_remark_add(remarks, CLEW_LEAD_TIMELINE, "Every rank reached MPI_Finalize")->mood =
            CLEW_MOOD_GOOD;
    } else {
        clew_remark_add(remarks, CLEW_LEAD_NOWHERE, "The trace does not say how the run ended")
            ->mood = CLEW_MOOD_UNSURE;
    }
}
