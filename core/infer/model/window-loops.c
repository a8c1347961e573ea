#include "infer/model/window-loops.h"

#include "history/attributes.h"
#include "history/event-class.h"
#include "history/one-sided/direction.h"

/* A channel on the rank at hand. */
typedef struct {
    guint32 n_events;
    guint32 first; /* positions */
    guint32 last;
} Use;

typedef struct {
    const ClewSpelling *spelling;
    ClewKinship *kin;
    Use *uses;
    guint32 *followers; /* by symbol: an O that came with it on some rank, plus 1 */
    guint32 idle_since; /* from here on the rank has only waited, or read one place */
    guint32 last_read;  /* or CLEW_NONE */
    guint32 last_claim; /* since the latest collective, or CLEW_NONE */
} Survey;

typedef enum {
    ACTS,
    WAITS, /* a lock, flush or the like */
    READS,
    CLAIMS, /* an atomic whose result may decide which work the rank gets */
} Conduct;

static const ClewFunction *function_at(const ClewSpelling *spelling, guint32 at) {
    return clew_symbol_at(spelling, at)->key.type == CLEW_ONE_SIDED
               ? clew_history_op(spelling->history, spelling->rows[at])
               : NULL;
}

static Conduct conduct_at(const ClewSpelling *spelling, guint32 at) {
    const ClewFunction *function = function_at(spelling, at);
    if (!function || !function->reads)
        return function && function->epoch >= CLEW_EPOCH_LOCK ? WAITS : ACTS;
    const char *reduction = clew_reduction_name(clew_symbol_at(spelling, at)->key.reduction);
    return function->writes && g_strcmp0(reduction, "MPI_NO_OP") != 0 ? CLAIMS : READS;
}

static guint32 symbol_at(const Survey *survey, guint32 at) {
    return clew_channel_at(survey->spelling, at)->symbol;
}

static void join_loop(const Survey *survey, guint32 from, guint32 to) {
    for (guint32 at = from; at <= to; at++) {
        ClewKinship *own = &survey->kin[symbol_at(survey, at)];
        own->polls = own->is_uncut = TRUE;
        clew_join_families(survey->kin, symbol_at(survey, at), symbol_at(survey, to));
    }
}

static gboolean reads_same_place(const ClewSpelling *spelling, guint32 a, guint32 b) {
    return a != CLEW_NONE && spelling->tokens[a] == spelling->tokens[b] &&
           clew_history_code(spelling->history, CLEW_FIELD_OFFSET, spelling->rows[a]) ==
               clew_history_code(spelling->history, CLEW_FIELD_OFFSET, spelling->rows[b]);
}

static gboolean is_step_of(const ClewSpelling *spelling, guint32 step, guint32 access,
                           ClewEpochStep least, ClewEpochStep most) {
    const ClewFunction *function = function_at(spelling, step);
    guint32 peer = clew_channel_at(spelling, step)->peer;
    return function && function->epoch >= least && function->epoch <= most &&
           (peer == clew_channel_at(spelling, access)->peer || function->epoch >= CLEW_EPOCH_FLUSH);
}

/* An atomic that fetches is taken to poll even if it was lucky each time, and so are the lock
 * before it and the flush or unlock after it. */
static void note_atomic(const Survey *survey, guint32 pid, guint32 at) {
    const ClewSpelling *spelling = survey->spelling;
    guint32 from = at;
    guint32 to = at;
    if (at > spelling->first[pid] &&
        is_step_of(spelling, at - 1, at, CLEW_EPOCH_LOCK, CLEW_EPOCH_LOCK_EXCLUSIVE))
        from--;
    if (at + 1 < spelling->first[pid + 1] &&
        is_step_of(spelling, at + 1, at, CLEW_EPOCH_UNLOCK, CLEW_EPOCH_FLUSH_LOCAL))
        to++;
    join_loop(survey, from, to);
}

/* A rank polls if it comes back to a call without having done anything since. */
static void look_for_polls(Survey *survey, guint32 pid, guint32 at) {
    const ClewSpelling *spelling = survey->spelling;
    const Use *use = &survey->uses[spelling->tokens[at]];
    Conduct conduct = conduct_at(spelling, at);
    if (conduct == ACTS || conduct == CLAIMS)
        survey->idle_since = at + 1;
    else if (conduct == READS && !reads_same_place(spelling, survey->last_read, at))
        survey->idle_since = at;
    survey->last_read = conduct == READS ? at : survey->last_read;
    if (use->n_events > 0 && use->last >= survey->idle_since)
        join_loop(survey, use->last, at);
    if (conduct >= READS && function_at(spelling, at)->is_atomic)
        note_atomic(survey, pid, at);
    if (clew_history_instance(spelling->history, spelling->rows[at]))
        survey->last_claim = CLEW_NONE;
    if (conduct != CLAIMS)
        return;
    survey->kin[symbol_at(survey, at)].is_racy = TRUE;
    join_loop(survey, MIN(survey->last_claim, at), at);
    survey->last_claim = at;
}

/* Calls that first came one after the other, and equally often, are in one loop. So are those that
 * come with the same fence on different ranks, as at the two edges of a grid. */
static void join_companions(const Survey *survey, guint32 at) {
    const ClewSpelling *spelling = survey->spelling;
    const Use *before = &survey->uses[spelling->tokens[at - 1]];
    const Use *own = &survey->uses[spelling->tokens[at]];
    guint32 other = symbol_at(survey, at - 1);
    if (before->first != at - 1 || own->first != at || before->n_events != own->n_events ||
        !function_at(spelling, at) || survey->kin[other].polls ||
        survey->kin[symbol_at(survey, at)].polls)
        return;
    if (!function_at(spelling, at - 1)) {
        guint32 *follower = &survey->followers[other];
        *follower = *follower ? *follower : symbol_at(survey, at) + 1;
        other = *follower - 1;
    }
    clew_join_families(survey->kin, other, symbol_at(survey, at));
}

static void count_use(const Survey *survey, guint32 at) {
    Use *use = &survey->uses[survey->spelling->tokens[at]];
    *use = (Use){use->n_events + 1, use->n_events ? use->first : at, at};
}

static void forget_uses(const Survey *survey, guint32 pid) {
    for (guint32 at = survey->spelling->first[pid]; at < survey->spelling->first[pid + 1]; at++)
        survey->uses[survey->spelling->tokens[at]].n_events = 0;
}

void clew_join_window_loops(const ClewSpelling *spelling, ClewKinship *kin) {
    if (!clew_history_has_type(spelling->history, CLEW_ONE_SIDED))
        return;
    const guint32 *first = spelling->first;
    g_autofree Use *uses = g_new0(Use, spelling->channels->len + 1);
    g_autofree guint32 *followers = g_new0(guint32, spelling->symbols->len + 1);
    Survey survey = {spelling, kin, uses, followers};
    for (guint32 pid = 0; pid < spelling->history->n_procs; pid++) {
        survey.last_read = survey.last_claim = CLEW_NONE;
        for (guint32 at = first[pid]; at < first[pid + 1]; count_use(&survey, at++))
            look_for_polls(&survey, pid, at);
        forget_uses(&survey, pid);
    }
    for (guint32 pid = 0; pid < spelling->history->n_procs; pid++) {
        for (guint32 at = first[pid]; at < first[pid + 1]; at++)
            count_use(&survey, at);
        for (guint32 at = first[pid] + 1; at < first[pid + 1]; at++)
            join_companions(&survey, at);
        forget_uses(&survey, pid);
    }
}
