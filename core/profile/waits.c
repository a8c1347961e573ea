/* The places where ranks lose the most time to a late partner. */
#include "base/hash.h"
#include "profile/timing.h"

enum { MOST_NOTES = 3 };

/* Less than this, or than this share of the run, is not worth a note. */
#define LEAST_SECONDS 0.001
#define LEAST_SHARE 0.01

/* The waits at one site, for sends at one other site or for a collective's members. */
typedef struct {
    guint64 sites; /* first, so that a Delay is its own key */
    double seconds;
    guint64 count;
    ClewEvent longest;
    double longest_seconds;
    GHashTable *seconds_by_rank;
} Delay;

static void free_delay(gpointer delay) {
    g_hash_table_unref(((Delay *)delay)->seconds_by_rank);
    g_free(delay);
}

static void add_wait(const ClewTiming *timing, GHashTable *delays, ClewEvent event,
                     double seconds) {
    const ClewHistory *history = timing->context->history;
    ClewEvent late = clew_timing_latecomer(timing, event);
    if (late == CLEW_NONE)
        return;
    guint64 sites = (guint64)clew_history_quark(history, CLEW_FIELD_SITE, event) << 32 |
                    clew_history_quark(history, CLEW_FIELD_SITE, late);
    Delay *delay = g_hash_table_lookup(delays, &sites);
    if (!delay) {
        delay = g_new(Delay, 1);
        *delay = (Delay){sites, .seconds_by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_add(delays, delay);
    }
    delay->seconds += seconds;
    delay->count++;
    if (seconds > delay->longest_seconds) {
        delay->longest = event;
        delay->longest_seconds = seconds;
    }
    clew_timing_charge(delay->seconds_by_rank, clew_history_pid(history, late), seconds);
}

static void report_delay(const ClewTiming *timing, const Delay *delay) {
    ClewWords *words = &timing->context->words;
    gboolean is_collective = clew_history_instance(words->history, delay->longest) != NULL;
    ClewEvent late = clew_timing_latecomer(timing, delay->longest);
    ClewDraft *draft = clew_drafts_open(timing->context->drafts,
                                        (ClewLikeness){CLEW_FINDING_WAIT, {delay->longest}});
    clew_draft_say(
        draft, "late %s cost %s in all, over %s in %s", is_collective ? "arrivals" : "senders",
        clew_words_duration(words, delay->seconds), clew_words_count(words, delay->count, "wait"),
        clew_words_call(words, delay->longest));
    clew_draft_say(draft, "late%s: %s",
                   is_collective ? ""
                                 : clew_words_format(words, " in %s", clew_words_call(words, late)),
                   clew_timing_blame(draft, delay->seconds_by_rank, delay->seconds));
    clew_draft_add_event(draft, delay->longest, CLEW_WITNESS);
    clew_draft_add_event(draft, late, CLEW_CULPRIT);
}

static int compare_delays(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Delay *)b)->seconds, ((const Delay *)a)->seconds);
}

static guint hash_sites(gconstpointer sites) {
    return (guint)clew_hash_mix(0, *(const guint64 *)sites);
}

static void report_delays(const ClewTiming *timing, gboolean of_collectives) {
    const ClewHistory *history = timing->context->history;
    g_autoptr(GHashTable) delays =
        g_hash_table_new_full(hash_sites, g_int64_equal, free_delay, NULL);
    for (ClewEvent event = 0; event < history->n_events; event++) {
        gboolean in_instance = (history->flags[event] & CLEW_FLAG_IN_INSTANCE) != 0;
        if (in_instance != of_collectives || clew_history_type(history, event) == CLEW_WRITE)
            continue;
        double seconds = clew_history_seconds(history, CLEW_FIELD_WAIT, event);
        if (seconds > 0)
            add_wait(timing, delays, event, seconds);
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(delays), compare_delays);
    const GList *link = sorted;
    for (guint i = 0; link && i < MOST_NOTES; i++, link = link->next)
        if (((const Delay *)link->data)->seconds >= MAX(LEAST_SECONDS, LEAST_SHARE * timing->span))
            report_delay(timing, link->data);
}

static void survey(ClewTiming *timing) {
    const ClewHistory *history = timing->context->history;
    double begin = G_MAXDOUBLE;
    double end = -G_MAXDOUBLE;
    for (guint32 i = 0; i < history->n_instances; i++)
        timing->last_arrivals[i] = CLEW_NONE;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        double time = clew_history_seconds(history, CLEW_FIELD_TIME, event);
        double own_end = time + clew_history_seconds(history, CLEW_FIELD_DURATION, event);
        guint32 instance = clew_history_instance_index(history, event);
        begin = MIN(begin, time);
        timing->last = own_end >= end ? event : timing->last;
        end = MAX(end, own_end);
        if (instance != CLEW_NONE && (timing->last_arrivals[instance] == CLEW_NONE ||
                                      time > clew_history_seconds(history, CLEW_FIELD_TIME,
                                                                  timing->last_arrivals[instance])))
            timing->last_arrivals[instance] = event;
    }
    timing->span = end - begin;
}

void clew_check_waits(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    if (history->n_events == 0 || clew_history_column(history, CLEW_FIELD_WAIT)->length == 0)
        return;
    g_autofree ClewEvent *last_arrivals = g_new(ClewEvent, history->n_instances + 1);
    ClewTiming timing = {context, last_arrivals};
    survey(&timing);
    report_delays(&timing, FALSE);
    report_delays(&timing, TRUE);
    if (timing.span >= LEAST_SECONDS && history->n_procs > 1)
        clew_report_critical_path(&timing);
}
