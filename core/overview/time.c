/* Where the time went: into MPI or not, into which line, and into waiting for whom. */
#include "history/locations.h"
#include "overview/remarks-private.h"

/* A rank holds up the others if this many times an even share of the waiting is for it, and if the
 * waiting is this much of the run at all. */
#define LAGGARD_FACTOR 1.5
#define LEAST_WAITING 0.01

#define NOTABLE_SETUP 0.05

static const char *say_time(ClewWords *words, double nanoseconds) {
    return clew_say_quantity(words, nanoseconds / 1e9, CLEW_UNIT_SECONDS);
}

static const char *say_share(ClewWords *words, double part, double whole) {
    return clew_say_quantity(words, part / whole, CLEW_UNIT_SHARE);
}

/* From the entry of each rank's first pending call until the rank was last seen. */
static double sum_blocked(const ClewProfile *profile) {
    const ClewHistory *history = profile->history;
    const ClewCalls *calls = &history->calls;
    double sum = 0;
    for (guint32 pid = 0; pid < history->n_procs && calls->count > 0; pid++) {
        guint n_pending;
        const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
        ClewCall first = CLEW_NONE;
        for (guint i = 0; i < n_pending; i++)
            first = MIN(first, clew_history_call_of(history, pending[i]));
        if (first == CLEW_NONE)
            continue;
        gint64 before = clew_call_code(calls, CLEW_CALLS_ENTRY, first) -
                        clew_call_code(calls, CLEW_CALLS_ENTRY, calls->first[pid]);
        sum +=
            CLAMP(profile->ranks[pid].run_time - (double)before, 0, profile->ranks[pid].mpi_time);
    }
    return sum;
}

static void remark_on_share(ClewSurvey *survey, ClewWords *words, ClewRankProfile sum, double wait,
                            double blocked) {
    ClewRemark *remark = clew_remark_add(survey->time, CLEW_LEAD_PROFILE, "MPI took %s of the time",
                                         say_share(words, sum.mpi_time, sum.run_time));
    clew_remark_say(remark, "That is %s of %s%s.", say_time(words, sum.mpi_time),
                    say_time(words, sum.run_time),
                    words->history->n_procs > 1 ? ", summed over the ranks" : "");
    if (sum.setup > NOTABLE_SETUP * sum.run_time && sum.setup < sum.run_time)
        clew_remark_say(remark, "Without starting and ending MPI, it took %s.",
                        say_share(words, sum.mpi_time - sum.setup, sum.run_time - sum.setup));
    if (blocked > 0)
        clew_remark_say(remark, "A call that never returned counts until its rank was last seen.");
    /* Threads wait side by side, so their sum can be more than the rank's time. */
    blocked = MIN(blocked, sum.mpi_time - sum.setup);
    wait = MIN(wait, sum.mpi_time - sum.setup - blocked);
    survey->shares[CLEW_SHARE_PROGRAM] = MAX(1 - sum.mpi_time / sum.run_time, 0);
    survey->shares[CLEW_SHARE_MPI] = (sum.mpi_time - sum.setup - blocked - wait) / sum.run_time;
    survey->shares[CLEW_SHARE_WAIT] = wait / sum.run_time;
    survey->shares[CLEW_SHARE_BLOCKED] = blocked / sum.run_time;
    survey->shares[CLEW_SHARE_SETUP] = sum.setup / sum.run_time;
}

/* Starting and ending MPI cost what they cost, whatever the program does. */
static const ClewProfileRow *find_costliest(const GPtrArray *rows, ClewCostKind kind) {
    const ClewProfileRow *worst = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const ClewProfileRow *row = rows->pdata[i];
        if (!clew_profile_is_setup(row->keys) &&
            clew_cost_of(row->total.cost, kind) >
                (worst ? clew_cost_of(worst->total.cost, kind) : 0))
            worst = row;
    }
    return worst;
}

static ClewRemark *remark_on_row(GPtrArray *remarks, ClewWords *words, const ClewProfileRow *row,
                                 ClewCostKind kind, const char *lead) {
    const char *call = clew_quark_text(row->keys[CLEW_BY_CALL]);
    ClewRemark *remark =
        clew_remark_add(remarks, CLEW_LEAD_PROFILE, "%s %s%s", lead, call ? call : "a call",
                        clew_words_at(words, row->keys[CLEW_BY_LOCATION]));
    remark->kind = kind;
    remark->call = row->total.peaks[kind].call;
    return remark;
}

static void remark_on_lines(GPtrArray *remarks, ClewWords *words, const GPtrArray *rows,
                            ClewCost sum, gboolean with_waits) {
    const ClewProfileRow *slowest = find_costliest(rows, CLEW_COST_TIME);
    const ClewProfileRow *idlest = with_waits ? find_costliest(rows, CLEW_COST_WAIT) : NULL;
    if (slowest && slowest != idlest) {
        const char *lead = slowest == rows->pdata[0]
                               ? "The costliest call is"
                               : "After starting and ending MPI, the costliest call is";
        clew_remark_say(remark_on_row(remarks, words, slowest, CLEW_COST_TIME, lead),
                        "It took %s in %s, %s of the time in MPI.",
                        say_time(words, slowest->total.cost.time),
                        clew_say_count(words, slowest->total.cost.count, "call"),
                        say_share(words, slowest->total.cost.time, sum.time));
    }
    if (!idlest)
        return;
    ClewRemark *remark =
        remark_on_row(remarks, words, idlest, CLEW_COST_WAIT,
                      idlest == rows->pdata[0] && slowest ? "The most time and waiting went into"
                                                          : "The most waiting went into");
    const ClewTotal *total = &idlest->total;
    if (slowest == idlest)
        clew_remark_say(remark, "It took %s, %s of the time in MPI.",
                        say_time(words, total->cost.time),
                        say_share(words, total->cost.time, sum.time));
    clew_remark_say(remark, "Ranks waited there for %s in all, and rank %u the most, for %s.",
                    say_time(words, total->cost.wait), total->spreads[CLEW_COST_WAIT].most_rank,
                    say_time(words, total->spreads[CLEW_COST_WAIT].most));
}

static void remark_on_laggard(GPtrArray *remarks, ClewWords *words, const ClewProfile *profile,
                              double wait) {
    ClewDelay laggard = clew_find_laggard(profile->cells);
    if (laggard.wait <= 0)
        return;
    gboolean stands_out = laggard.wait * profile->n_ranks >= LAGGARD_FACTOR * wait;
    ClewRemark *remark =
        stands_out
            ? clew_remark_add(remarks, CLEW_LEAD_TIMELINE, "Rank %u was waited for the most",
                              laggard.rank)
            : clew_remark_add(remarks, CLEW_LEAD_TIMELINE, "No one rank holds up the others");
    clew_remark_say(
        remark, "%s was spent waiting for %s, %s of all waiting.", say_time(words, laggard.wait),
        clew_words_format(words, stands_out ? "rank %u" : "the latest, rank %u", laggard.rank),
        say_share(words, laggard.wait, wait));
    const ClewHistory *history = words->history;
    remark->call = clew_history_start_call(history, laggard.latecomer);
    if (wait < LEAST_WAITING * clew_profile_sum(profile).run_time)
        clew_remark_say(remark, "That hardly slows the run.");
    else if (stands_out)
        clew_remark_say(
            remark, "It came up to %s late to %s.", say_time(words, laggard.longest),
            remark->call == CLEW_NONE
                ? clew_words_call(words, laggard.latecomer)
                : clew_words_call_site(words, *clew_call_site(&history->calls, remark->call)));
    if (laggard.latecomer < history->n_rows)
        clew_ids_add(remark->rows, laggard.latecomer);
}

void clew_survey_time(ClewSurvey *survey, ClewWords *words, const ClewProfile *profile) {
    g_autoptr(GPtrArray) rows = clew_profile_rows(profile, profile->cells,
                                                  &(ClewGrouping){{CLEW_BY_CALL, CLEW_BY_SITE}, 2});
    ClewRankProfile ranks = clew_profile_sum(profile);
    ClewCost sum = {0};
    for (guint i = 0; i < rows->len; i++)
        clew_cost_add(&sum, ((const ClewProfileRow *)rows->pdata[i])->total.cost);
    double blocked = sum_blocked(profile);
    if (profile->has_run_times && ranks.run_time > 0 && rows->len > 0)
        remark_on_share(survey, words, ranks, sum.wait, blocked);
    /* In a hang, the waits that came to an end would point at the wrong line and rank. */
    gboolean with_waits = sum.wait > blocked;
    remark_on_lines(survey->time, words, rows, sum, with_waits);
    if (with_waits && profile->n_ranks > 1)
        remark_on_laggard(survey->time, words, profile, sum.wait);
}
