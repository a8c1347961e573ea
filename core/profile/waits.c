/* The places where ranks lose the most time to a late partner. */
#include "base/containers/hash.h"
#include "history/identities.h"
#include "history/one-sided/direction.h"
#include "profile/timing.h"

enum { MOST_NOTES = 3 };

/* Less than this, or than this share of the run, is not worth a note. */
#define LEAST_SECONDS 0.001
#define LEAST_SHARE 0.01

typedef enum {
    LATE_SENDER,
    LATE_RECEIVER,
    LATE_ARRIVAL,
    LATE_TARGET,
    LATE_ORIGIN,
    LATE_UNLOCK,
    N_CAUSES
} Cause;

/* The waits in one place, for partners in one other. */
typedef struct {
    ClewCallSite places[2]; /* first, so that they serve as a Delay's key */
    guint64 identities[2];  /* of those, once a later part of the run is to find them again */
    double seconds;
    guint64 count;
    ClewWait longest; /* its rows are CLEW_NONE if an earlier part has had it */
    guint32 ranks[2];
    GHashTable *seconds_by_rank;
} Delay;

typedef struct ClewWaitTally {
    GHashTable *delays[N_CAUSES];
    double span;
    GHashTable *path_seconds; /* of the critical path, by rank */
} ClewWaitTally;

static guint hash_places(gconstpointer key) {
    const ClewCallSite *places = key;
    return (guint)clew_hash_mix(places[0].call + (guint64)places[0].location * 8191,
                                places[1].location);
}

static gboolean equal_places(gconstpointer a, gconstpointer b) {
    const ClewCallSite *x = a;
    const ClewCallSite *y = b;
    return x[0].call == y[0].call && x[0].location == y[0].location && x[1].call == y[1].call &&
           x[1].location == y[1].location;
}

static void free_delay(gpointer delay) {
    g_hash_table_unref(((Delay *)delay)->seconds_by_rank);
    g_free(delay);
}

static inline ClewCallSite place_of(const ClewHistory *history, ClewCall call, ClewEvent row) {
    return call == CLEW_NONE ? clew_history_call_site(history, row)
                             : *clew_call_site(&history->calls, call);
}

static Cause cause_of(const ClewHistory *history, const ClewWait *wait) {
    if (clew_history_instance_index(history, wait->row) != CLEW_NONE)
        return LATE_ARRIVAL;
    if (clew_history_type(history, wait->row) == CLEW_ONE_SIDED) {
        ClewEpochStep step = clew_history_op(history, wait->row)->epoch;
        return step < CLEW_EPOCH_WAIT    ? LATE_TARGET
               : step == CLEW_EPOCH_WAIT ? LATE_ORIGIN
                                         : LATE_UNLOCK;
    }
    return clew_history_sends(history, wait->row) ? LATE_RECEIVER : LATE_SENDER;
}

static void add_wait(const ClewHistory *history, GHashTable *delays, const ClewWait *wait) {
    ClewEvent late = wait->latecomer;
    ClewCallSite places[] = {place_of(history, wait->call, wait->row),
                             place_of(history, clew_history_start_call(history, late), late)};
    Delay *delay = g_hash_table_lookup(delays, places);
    if (!delay) {
        delay = g_new(Delay, 1);
        *delay = (Delay){{places[0], places[1]},
                         .seconds_by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_add(delays, delay);
    }
    double seconds = (double)wait->nanoseconds / 1e9;
    delay->seconds += seconds;
    delay->count++;
    if (delay->count == 1 || wait->nanoseconds > delay->longest.nanoseconds) {
        delay->longest = *wait;
        delay->ranks[0] = clew_history_pid(history, wait->row);
        delay->ranks[1] = clew_history_pid(history, late);
    }
    clew_timing_charge(delay->seconds_by_rank, clew_history_pid(history, late), seconds);
}

/* The row's own line may be another, as that of the Isend before a Wait. */
static const char *cite(ClewDraft *draft, const Delay *delay, ClewBlame blame) {
    ClewWords *words = draft->words;
    gboolean is_late = blame == CLEW_CULPRIT;
    ClewCallSite place = delay->places[is_late];
    ClewEvent row = is_late ? delay->longest.latecomer : delay->longest.row;
    clew_draft_add_rank(draft, delay->ranks[is_late], blame);
    clew_draft_add_site(draft, delay->ranks[is_late], place);
    if (row < words->history->n_rows)
        clew_ids_add(draft->finding->events, row);
    return place.call || row == CLEW_NONE ? clew_words_call_site(words, place)
                                          : clew_words_call(words, row);
}

static void report_delay(const ClewTiming *timing, const Delay *delay, Cause cause) {
    static const char *const nouns[N_CAUSES] = {"senders", "receivers", "arrivals",
                                                "targets", "origins",   "unlocks"};
    ClewWords *words = &timing->context->words;
    ClewDraft *draft = clew_drafts_open(
        timing->context->drafts,
        (ClewLikeness){CLEW_FINDING_WAIT, {clew_drafts_list(timing->context->drafts)->len}});
    const char *blame = clew_timing_blame(draft, delay->seconds_by_rank, delay->seconds);
    const char *waiting = cite(draft, delay, CLEW_WITNESS);
    const char *late = cite(draft, delay, CLEW_CULPRIT);
    clew_draft_say(draft, "late %s cost %s in all, over %s in %s", nouns[cause],
                   clew_words_duration(words, delay->seconds),
                   clew_words_count(words, delay->count, "wait"), waiting);
    clew_draft_say(draft, "late%s: %s",
                   cause == LATE_ARRIVAL ? "" : clew_words_format(words, " in %s", late), blame);
}

static int compare_delays(gconstpointer a, gconstpointer b) {
    const Delay *x = a;
    const Delay *y = b;
    return x->seconds != y->seconds ? CLEW_COMPARE(y->seconds, x->seconds)
                                    : CLEW_COMPARE(x->longest.row, y->longest.row);
}

static void report_delays(const ClewTiming *timing, const ClewWaitTally *tally, Cause cause) {
    g_autoptr(GList) sorted =
        g_list_sort(g_hash_table_get_keys(tally->delays[cause]), compare_delays);
    const GList *link = sorted;
    for (guint i = 0; link && i < MOST_NOTES; i++, link = link->next)
        if (((const Delay *)link->data)->seconds >= MAX(LEAST_SECONDS, LEAST_SHARE * tally->span))
            report_delay(timing, link->data, cause);
}

static GHashTable *new_delays(void) {
    return g_hash_table_new_full(hash_places, equal_places, free_delay, NULL);
}

static ClewWaitTally *new_tally(void) {
    ClewWaitTally *tally = g_new0(ClewWaitTally, 1);
    for (Cause cause = 0; cause < N_CAUSES; cause++)
        tally->delays[cause] = new_delays();
    tally->path_seconds = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return tally;
}

void clew_wait_tally_free(ClewWaitTally *tally) {
    for (Cause cause = 0; cause < N_CAUSES; cause++)
        g_hash_table_unref(tally->delays[cause]);
    g_hash_table_unref(tally->path_seconds);
    g_free(tally);
}

static void leave_part(ClewWaitTally *tally, const ClewHistory *history) {
    for (Cause cause = 0; cause < N_CAUSES; cause++) {
        g_autoptr(GList) delays = g_hash_table_get_keys(tally->delays[cause]);
        for (const GList *link = delays; link; link = link->next) {
            Delay *delay = link->data;
            delay->longest.row = delay->longest.latecomer = CLEW_NONE;
            for (int i = 0; i < 2; i++)
                delay->identities[i] = clew_call_site_identity(history, &delay->places[i]);
        }
    }
}

static void enter_part(ClewWaitTally *tally, const ClewHistory *history) {
    g_autoptr(GHashTable) sites = clew_index_sites_by_identity(history);
    for (Cause cause = 0; cause < N_CAUSES; cause++) {
        g_autoptr(GList) delays = g_hash_table_get_keys(tally->delays[cause]);
        g_hash_table_steal_all(tally->delays[cause]);
        for (const GList *link = delays; link; link = link->next) {
            Delay *delay = link->data;
            for (int i = 0; i < 2; i++) {
                const ClewCallSite *site = g_hash_table_lookup(sites, &delay->identities[i]);
                delay->places[i].stack = CLEW_NO_STACK;
                delay->places[i] = site ? *site : delay->places[i];
            }
            g_hash_table_add(tally->delays[cause], delay);
        }
    }
}

void clew_check_waits(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    if (history->calls.count == 0 && clew_history_column(history, CLEW_FIELD_WAIT)->length == 0)
        return;
    gboolean is_first = !context->so_far->waits;
    ClewWaitTally *tally = context->so_far->waits = is_first ? new_tally() : context->so_far->waits;
    g_auto(ClewTiming) timing = clew_timing_measure(context);
    if (!is_first)
        enter_part(tally, history);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        for (guint i = 0; i < timing.ranks[pid].waits->len; i++) {
            const ClewWait *wait = &g_array_index(timing.ranks[pid].waits, ClewWait, i);
            add_wait(history, tally->delays[cause_of(history, wait)], wait);
        }
    }
    tally->span += MAX(timing.span, 0);
    g_autoptr(GArray) turns = clew_charge_critical_path(&timing, tally->path_seconds);
    if (context->is_followed) {
        leave_part(tally, history);
        return;
    }
    for (Cause cause = 0; cause < N_CAUSES; cause++)
        report_delays(&timing, tally, cause);
    if (tally->span >= LEAST_SECONDS && history->n_procs > 1)
        clew_report_critical_path(&timing, tally->path_seconds, is_first ? turns : NULL);
}
