#include "infer/compare/extras.h"

#include "infer/compare/evidence.h"

static const double TOLERATED_FACTOR = 2;
static const double TOLERATED_SECONDS = 0.01;

static double end_of(const ClewHistory *history, ClewEvent event) {
    return clew_history_seconds(history, CLEW_FIELD_TIME, event) +
           clew_history_seconds(history, CLEW_FIELD_DURATION, event);
}

/* The time since the rank's last share, without its waiting for others. */
static double busy_time(const ClewSpelling *spelling, ClewShare share) {
    const ClewHistory *history = spelling->history;
    ClewEvent first = history->first[share.pid] + share.start - spelling->first[share.pid];
    ClewEvent last = MIN(first + clew_share_length(&share), history->first[share.pid + 1]);
    double start = first > history->first[share.pid]
                       ? end_of(history, first - 1)
                       : clew_history_seconds(history, CLEW_FIELD_TIME, first);
    double end = start;
    double waiting = 0;
    for (ClewEvent event = first; event < last; event++) {
        end = MAX(end, end_of(history, event));
        waiting += clew_history_seconds(history, CLEW_FIELD_WAIT, event);
    }
    return end - start - waiting;
}

static void time_rank(ClewWalk *walk, guint32 pid, const double *longest) {
    guint32 last = walk->spelling->first[pid + 1];
    guint slow = CLEW_NONE;
    for (ClewShare share = {pid, .end = walk->spelling->first[pid]}; share.end < last;) {
        guint32 step = walk->steps[share.start = share.end];
        while (share.end < last && walk->steps[share.end] == step)
            share.end++;
        if (step >= walk->string->len)
            continue;
        ClewLapse lapse = clew_walk_lapse_at(walk, CLEW_DEPARTURE_TIMING, pid, share.start);
        lapse.seconds = busy_time(walk->spelling, share);
        lapse.usual_seconds = longest[clew_ids_get(walk->string, step)];
        if (lapse.seconds <= TOLERATED_FACTOR * lapse.usual_seconds + TOLERATED_SECONDS)
            continue;
        if (slow == CLEW_NONE)
            slow = g_array_append_val(walk->lapses, lapse)->len - 1;
        else
            clew_lapse_at(walk->lapses, slow)->n_repeats++;
    }
}

void clew_compare_timing(ClewWalk *walk) {
    const ClewModel *model = walk->model;
    g_autofree double *longest = g_new0(double, model->phases->len + 1);
    for (guint32 round = 0; round < model->string->len; round++) {
        double *own = &longest[clew_ids_get(model->string, round)];
        CLEW_FOREACH_SHARE (share, &model->rounds, round)
            *own = MAX(*own, busy_time(model->spelling, *share));
    }
    for (guint32 pid = 0; pid < walk->history->n_procs; pid++)
        time_rank(walk, pid, longest);
}

void clew_compare_wildcards(ClewWalk *walk) {
    const ClewSpelling *reference = walk->model->spelling;
    for (guint32 pid = 0, twin; pid < walk->history->n_procs; pid++) {
        guint32 at = clew_find_first_race(walk, pid, &twin);
        if (at == CLEW_NONE)
            continue;
        ClewLapse lapse = clew_walk_lapse_at(walk, CLEW_DEPARTURE_WILDCARD, pid, at);
        lapse.has_expected = TRUE;
        lapse.expected =
            (ClewExpected){clew_key_at(reference, twin), clew_channel_at(reference, twin)->symbol,
                           reference->rows[twin]};
        g_array_append_val(walk->lapses, lapse);
    }
}
