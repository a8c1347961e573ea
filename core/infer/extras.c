#include "infer/extras.h"

static const double TOLERATED_FACTOR = 2;
static const double TOLERATED_SECONDS = 0.01;

static double end_of(const ClewHistory *history, ClewEvent event) {
    return clew_history_seconds(history, CLEW_FIELD_TIME, event) +
           clew_history_seconds(history, CLEW_FIELD_DURATION, event);
}

/* The time since the rank's last share, without its waiting for others. */
static double busy_time(const ClewHistory *history, const ClewShare *share) {
    double start = share->start > history->first[share->pid]
                       ? end_of(history, share->start - 1)
                       : clew_history_seconds(history, CLEW_FIELD_TIME, share->start);
    double end = start;
    double waiting = 0;
    for (ClewEvent event = share->start; event < share->end; event++) {
        end = MAX(end, end_of(history, event));
        waiting += clew_history_seconds(history, CLEW_FIELD_WAIT, event);
    }
    return end - start - waiting;
}

void clew_extras_init(ClewExtras *extras, const ClewModel *model, const ClewHistory *history,
                      ClewDiffOptions options) {
    *extras = (ClewExtras){model, history};
    if (options.wildcard_order)
        extras->next_wildcard =
            g_memdup2(model->history->first, (history->n_procs + 1) * sizeof(ClewEvent));
    if (!options.timing)
        return;
    extras->longest = g_new0(double, model->phases->len + 1);
    for (guint32 number = 0; number < model->string->len; number++) {
        const ClewRound *round = clew_round_at(&model->rounds, number);
        double *longest = &extras->longest[clew_ids_get(model->string, number)];
        for (guint32 i = round->first; i < round->end; i++)
            *longest = MAX(*longest, busy_time(model->history, clew_share_at(&model->rounds, i)));
    }
}

void clew_extras_clear(ClewExtras *extras) {
    g_free(extras->longest);
    g_free(extras->next_wildcard);
}

static void check_wildcard(ClewExtras *extras, guint32 pid, ClewEvent event, GArray *lapses) {
    const ClewHistory *good = extras->model->history;
    ClewEvent *next = &extras->next_wildcard[pid];
    ClewDeed found = clew_deed_of(extras->history, event);
    while (found.is_wildcard && *next < good->first[pid + 1]) {
        ClewExpected expected = {clew_deed_of(good, *next), .reference = *next};
        ++*next;
        if (!expected.deed.is_wildcard)
            continue;
        if (expected.deed.peer == found.peer &&
            clew_label_code(expected.deed.label) == clew_label_code(found.label))
            return;
        ClewLapse lapse = {CLEW_DEPARTURE_WILDCARD, pid, event, event, TRUE, expected,
                           .own_round = CLEW_NONE};
        g_array_append_val(lapses, lapse);
        *next = good->first[pid + 1];
    }
}

void clew_extras_check(ClewExtras *extras, guint32 letter, const ClewShare *share, GArray *lapses) {
    guint32 n_wildcards = 0;
    for (ClewEvent event = share->start; extras->next_wildcard && event < share->end; event++) {
        guint n_before = lapses->len;
        check_wildcard(extras, share->pid, event, lapses);
        if (lapses->len > n_before && clew_model_phase(extras->model, letter)->habits)
            g_array_index(lapses, ClewLapse, n_before).own_round = n_wildcards;
        n_wildcards += clew_deed_of(extras->history, event).is_wildcard ? 1 : 0;
    }
    if (!extras->longest || share->start == share->end)
        return;
    ClewLapse lapse = {CLEW_DEPARTURE_TIMING,
                       share->pid,
                       share->start,
                       share->start,
                       .own_round = CLEW_NONE,
                       .seconds = busy_time(extras->history, share),
                       .usual_seconds = extras->longest[letter]};
    if (lapse.seconds > TOLERATED_FACTOR * lapse.usual_seconds + TOLERATED_SECONDS)
        g_array_append_val(lapses, lapse);
}
