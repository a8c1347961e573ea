/* Chooses the calls to keep, and adds up the others. */
#include "format/abridge/survey.h"

enum {
    MOST_THREADS = 256,   /* a program may start one for each task */
    MOST_PART_LISTS = 64, /* that later collectives may repeat */
    /* Of the oldest open sends, and of the newest. A program that never waits has no end of them.
     */
    MOST_OPEN_SENDS = 4096,
};

static bool is_plain_send(const ClewAbridger *abridger, const ClewSurveyedRequest *request) {
    return request->maker && !request->is_persistent && request->n_operations == 1 &&
           abridger->operations.at[request->first_operation].turns.kind == CLEW_TURN_SEND;
}

static void keep_open_requests(ClewAbridger *abridger) {
    ClewSurveyedCall *calls = abridger->calls.at;
    uint32_t n_sends = 0;
    for (uint32_t slot = 1; slot < abridger->requests.count; slot++) {
        const ClewSurveyedRequest *request = &abridger->requests.at[slot];
        calls[request->maker].is_open_send = is_plain_send(abridger, request);
        if (calls[request->maker].is_open_send)
            n_sends++;
        else
            calls[request->maker].is_kept = calls[request->starter].is_kept = true;
    }
    for (uint32_t i = 1, n_seen = 0; n_seen < n_sends && i < abridger->calls.count; i++) {
        if (!calls[i].is_open_send)
            continue;
        calls[i].is_kept |= n_seen < MOST_OPEN_SENDS || n_sends - n_seen <= MOST_OPEN_SENDS;
        n_seen++;
    }
}

/* A thread's latest call and the polls since then tell where it stands. */
static void keep_latest_calls(ClewAbridger *abridger) {
    ClewSurveyedCall *calls = abridger->calls.at;
    for (uint32_t i = 1; i < abridger->n_context_calls; i++) {
        calls[i].is_kept = true;
        abridger->threads.at[calls[i].thread].is_in_context = true;
    }
    for (uint32_t i = abridger->calls.count - 1, n_threads = 0; i > 0; i--) {
        ClewSurveyedThread *thread = &abridger->threads.at[calls[i].thread];
        if (__builtin_expect(i < thread->last_left && calls[i].has_returned, 1))
            continue;
        if (!thread->is_kept &&
            (thread->is_in_context || thread->open || n_threads < MOST_THREADS)) {
            thread->is_kept = true;
            n_threads++;
        }
        calls[i].is_kept |= thread->is_kept && (!calls[i].polls || thread->n_kept_polls++ <=
                                                                       CLEW_MOST_DISTINCT_MISSES);
    }
}

static void keep_part_lists(ClewAbridger *abridger) {
    uint32_t n_kept = 0;
    for (uint32_t i = abridger->part_lists.count - 1; i > 0 && n_kept < MOST_PART_LISTS; i--) {
        ClewSurveyedCall *call = &abridger->calls.at[abridger->part_lists.at[i]];
        n_kept += !call->is_kept;
        call->is_kept = true;
    }
}

/* Ties mostly lead to calls nearby, in either direction. */
static void follow_ties(ClewAbridger *abridger) {
    ClewSurveyedCall *calls = abridger->calls.at;
    calls[0].is_kept = false;
    for (bool has_changed = true, is_forward = false; has_changed; is_forward = !is_forward) {
        has_changed = false;
        for (uint32_t i = 1; i < abridger->ties.count; i++) {
            ClewTie tie = abridger->ties.at[is_forward ? i : abridger->ties.count - i];
            if (calls[tie.call].is_kept && !calls[tie.needs].is_kept && tie.needs)
                has_changed = calls[tie.needs].is_kept = true;
        }
    }
}

void clew_add_totals(ClewAbridger *abridger, ClewSiteTotals totals) {
    uint32_t *index =
        clew_key_map_at(&abridger->totals_index, totals.site, totals.context, totals.object);
    if (!*index)
        *index = CLEW_ADD(abridger, totals, totals.site, totals.context, totals.object);
    ClewSiteTotals *sum = &abridger->totals.at[*index];
    sum->calls += totals.calls;
    sum->time += totals.time;
    sum->bytes += totals.bytes;
}

/* As the profile has it, the last miss of a loop that only spun lasts until the next call. */
static int64_t measure_spin(const ClewAbridger *abridger, uint32_t index) {
    const ClewSurveyedCall *calls = abridger->calls.at;
    const ClewSurveyedCall *next = &calls[index + 1];
    if (calls[index].polls < 2 || index + 1 == abridger->calls.count || next->polls ||
        next->thread != calls[index].thread || next->number != calls[index].number + 1)
        return 0;
    double n_polls = 0;
    for (uint32_t i = index; i > 0 && calls[i].polls; i--)
        n_polls += calls[i].thread == next->thread ? (double)calls[i].polls : 0;
    int64_t span = next->entry - calls[index].entry;
    return (double)span <= n_polls * CLEW_MOST_NANOSECONDS_A_SPIN ? span : 0;
}

static void add_up_dropped(ClewAbridger *abridger) {
    ClewGapFacts *gap = &abridger->gap;
    for (uint32_t i = abridger->n_context_operations; i < abridger->operations.count; i++) {
        const ClewSurveyedOperation *operation = &abridger->operations.at[i];
        abridger->calls.at[operation->call].bytes += operation->bytes;
    }
    int64_t charged_until = 0;
    for (uint32_t i = abridger->n_context_calls; i < abridger->calls.count; i++) {
        const ClewSurveyedCall *call = &abridger->calls.at[i];
        if (call->is_kept)
            continue;
        int64_t spin = call->polls ? measure_spin(abridger, i) : 0;
        int64_t time = call->time > spin ? call->time : spin;
        bool prepares = clew_surveyed_site(abridger, call->site)->form >= CLEW_FORM_PERSISTENT;
        clew_add_totals(abridger, (ClewSiteTotals){call->site, call->context, call->object,
                                                   call->polls ? call->polls : 1, (uint64_t)time,
                                                   prepares ? 0 : call->bytes});
        int64_t start = call->outer || call->entry > charged_until ? call->entry : charged_until;
        gap->busy += call->entry + time > start ? (uint64_t)(call->entry + time - start) : 0;
        charged_until = call->entry + time > charged_until ? call->entry + time : charged_until;
        gap->n_calls++;
        gap->n_errors += call->has_failed;
    }
}

static void keep_listed(ClewAbridger *abridger, const uint32_t *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls[i] < abridger->calls.count - 1)
            abridger->calls.at[calls[i] + 1].is_kept = true;
}

static void renumber_pinned(const ClewAbridger *abridger) {
    const ClewAbridging *wish = abridger->wish;
    uint32_t n_kept = 0;
    for (uint32_t i = 1, next = 0; next < wish->n_pinned && i < abridger->calls.count; i++) {
        if (wish->pinned[next] == i - 1)
            wish->pinned[next++] = n_kept;
        n_kept += abridger->calls.at[i].is_kept;
    }
}

void clew_choose_kept(ClewAbridger *abridger) {
    keep_listed(abridger, abridger->wish->kept, abridger->wish->n_kept);
    keep_listed(abridger, abridger->wish->pinned, abridger->wish->n_pinned);
    for (uint32_t i = 0; i < abridger->holds.capacity; i++)
        abridger->calls.at[abridger->holds.slots[i].value].is_kept = true;
    keep_open_requests(abridger);
    keep_latest_calls(abridger);
    keep_part_lists(abridger);
    follow_ties(abridger);
    add_up_dropped(abridger);
    renumber_pinned(abridger);
}
