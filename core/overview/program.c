/* What the program does: on how many ranks, for how long, and in which pattern. */
#include "history/one-sided/direction.h"
#include "history/order/waits.h"
#include "overview/remarks-private.h"
#include "profile/lifetime.h"

enum { MOST_CALLS_NAMED = 3 };

/* From the first call to the end of the longest run. Not positive if the trace has no times. */
static double find_length(const ClewProfile *profile) {
    const ClewHistory *history = profile->history;
    double start = INFINITY;
    double end = -INFINITY;
    for (guint32 pid = 0; pid < history->n_procs && history->calls.count > 0; pid++) {
        ClewCall first = history->calls.first[pid];
        if (first == clew_end_of_traced_calls(history, pid))
            continue;
        double entry = (double)clew_call_code(&history->calls, CLEW_CALLS_ENTRY, first);
        start = MIN(start, entry / 1e9);
        end = MAX(end, (entry + profile->ranks[pid].run_time) / 1e9);
    }
    for (ClewEvent event = 0; event < history->n_events && history->calls.count == 0; event++) {
        double time = clew_row_time(history, event, TRUE);
        start = fmin(start, time);
        end = fmax(end, time + clew_history_seconds(history, CLEW_FIELD_DURATION, event));
    }
    return end - start;
}

typedef struct {
    guint64 count;
    double bytes;
    guint32 fewest_peers; /* among the ranks that send to any */
    guint32 most_peers;
    guint32 n_senders;
} Traffic;

/* Of Writes, or of remote accesses. */
static Traffic count_traffic(const ClewHistory *history, ClewType type) {
    Traffic traffic = {.fewest_peers = CLEW_NONE};
    g_autofree guint32 *last_sender = g_new0(guint32, history->n_procs + 1);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        guint32 n_peers = 0;
        for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
            if (clew_history_type(history, event) != type ||
                (type == CLEW_ONE_SIDED && !clew_history_is_remote_access(history, event)))
                continue;
            gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, event);
            traffic.count++;
            traffic.bytes += (double)MAX(clew_history_integer(history, CLEW_FIELD_BYTES, event), 0);
            if (peer >= 0 && peer < history->n_procs && peer != pid &&
                last_sender[peer] != pid + 1) {
                last_sender[peer] = pid + 1;
                n_peers++;
            }
        }
        traffic.n_senders += n_peers > 0;
        traffic.fewest_peers = n_peers ? MIN(traffic.fewest_peers, n_peers) : traffic.fewest_peers;
        traffic.most_peers = MAX(traffic.most_peers, n_peers);
    }
    return traffic;
}

static void remark_on_traffic(GPtrArray *remarks, ClewWords *words, ClewType type) {
    gboolean are_messages = type == CLEW_WRITE;
    Traffic traffic = count_traffic(words->history, type);
    if (traffic.count == 0)
        return;
    const char *size = clew_words_format(words, ", %s in all",
                                         clew_say_quantity(words, traffic.bytes, CLEW_UNIT_BYTES));
    ClewRemark *remark = clew_remark_add(
        remarks, CLEW_LEAD_MATRIX, "The program %s %s%s", are_messages ? "sent" : "made",
        clew_say_count(words, traffic.count, are_messages ? "message" : "one-sided transfer"),
        traffic.bytes > 0 ? size : "");
    gboolean are_all = traffic.n_senders == words->history->n_procs;
    const char *senders = are_all ? "each rank" : clew_say_count(words, traffic.n_senders, "rank");
    const char *verb = are_all || traffic.n_senders == 1 ? (are_messages ? "sends to" : "targets")
                                                         : (are_messages ? "send to" : "target");
    const char *most = clew_say_count(words, traffic.most_peers, "other");
    if (traffic.fewest_peers == traffic.most_peers)
        clew_remark_say(remark, "%s %s %s.", senders, verb, most);
    else if (traffic.n_senders > 0)
        clew_remark_say(remark, "%s %s between %u and %s.", senders, verb, traffic.fewest_peers,
                        most);
}

static void remark_on_files(GPtrArray *remarks, ClewWords *words) {
    const ClewHistory *history = words->history;
    double bytes[CLEW_INWARD + 1] = {0};
    for (ClewEvent event = 0; event < history->n_events; event++)
        if (clew_history_type(history, event) == CLEW_FILE)
            bytes[clew_history_direction(history, event)] +=
                (double)MAX(clew_history_integer(history, CLEW_FIELD_BYTES, event), 0);
    const char *written = clew_say_quantity(words, bytes[CLEW_OUTWARD], CLEW_UNIT_BYTES);
    const char *read = clew_say_quantity(words, bytes[CLEW_INWARD], CLEW_UNIT_BYTES);
    if (bytes[CLEW_OUTWARD] > 0 && bytes[CLEW_INWARD] > 0)
        clew_remark_add(remarks, CLEW_LEAD_PROFILE, "The program wrote %s to files and read %s",
                        written, read);
    else if (bytes[CLEW_OUTWARD] > 0)
        clew_remark_add(remarks, CLEW_LEAD_PROFILE, "The program wrote %s to files", written);
    else if (bytes[CLEW_INWARD] > 0)
        clew_remark_add(remarks, CLEW_LEAD_PROFILE, "The program read %s from files", read);
}

static void remark_on_calls(GPtrArray *remarks, ClewWords *words, const GPtrArray *rows) {
    ClewRemark *remark = NULL;
    for (guint i = 0, n_named = 0; i < rows->len && n_named < MOST_CALLS_NAMED; i++) {
        const ClewProfileRow *row = rows->pdata[i];
        const char *name = clew_quark_text(row->keys[CLEW_BY_CALL]);
        const char *count = clew_say_count(words, row->total.cost.count, "call");
        if (!name || clew_profile_is_setup(row->keys))
            continue;
        if (n_named++ == 0) {
            remark = clew_remark_add(remarks, CLEW_LEAD_PROFILE,
                                     "The most frequent call is %s, with %s", name, count);
            remark->call = row->total.peaks[CLEW_COST_TIME].call;
        } else {
            clew_remark_say(remark, "%s %s, with %s.", n_named == 2 ? "Next comes" : "Then", name,
                            count);
        }
    }
}

void clew_survey_size(ClewSurvey *survey, ClewWords *words, const ClewProfile *profile) {
    const ClewHistory *history = profile->history;
    if (history->n_rows == 0 && history->calls.count == 0)
        return;
    g_autoptr(GPtrArray) rows = clew_profile_rows(
        profile, profile->cells, &(ClewGrouping){{CLEW_BY_CALL}, 1, CLEW_ORDER_COUNT});
    ClewCost sum = {0};
    for (guint i = 0; i < rows->len; i++)
        clew_cost_add(&sum, ((const ClewProfileRow *)rows->pdata[i])->total.cost);
    const char *ranks = clew_say_count(words, history->n_procs, "rank");
    double length = find_length(profile);
    ClewRemark *remark =
        length > 0 ? clew_remark_add(survey->size, CLEW_LEAD_TIMELINE, "%s ran for %s", ranks,
                                     clew_say_quantity(words, length, CLEW_UNIT_SECONDS))
                   : clew_remark_add(survey->size, CLEW_LEAD_TIMELINE, "The run has %s", ranks);
    clew_remark_say(remark, "The trace holds %s.",
                    history->calls.count > 0 ? clew_say_count(words, sum.count, "MPI call")
                                             : clew_say_count(words, history->n_events, "event"));
    remark_on_traffic(survey->size, words, CLEW_WRITE);
    remark_on_traffic(survey->size, words, CLEW_ONE_SIDED);
    remark_on_files(survey->size, words);
    remark_on_calls(survey->calls, words, rows);
}

GPtrArray *clew_remarks_on_model(const ClewInference *inference) {
    GPtrArray *remarks = clew_remarks_new();
    const ClewGist *gist = &inference->gist;
    if (!gist->body)
        return remarks;
    g_autofree char *count = clew_quantity_text(gist->n_rounds, CLEW_UNIT_NONE);
    ClewRemark *remark;
    if (gist->n_rounds > 0) {
        remark = clew_remark_add(remarks, CLEW_LEAD_SHEET, "The %s loop runs %s times",
                                 gist->is_main ? "main" : "busiest", count);
        clew_remark_say(remark, "Each iteration has %s.", gist->body);
    } else {
        remark = clew_remark_add(remarks, CLEW_LEAD_SHEET, "The run consists of %s", gist->body);
    }
    remark->tree = clew_intern("run");
    remark->name = gist->loop;
    return remarks;
}
