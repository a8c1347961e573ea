/* At a difference, each edit is tried: another event in its place, some missing, some extra, or a
 * few in another order. The one after which the most events agree wins, less its own length. */
#include "infer/compare/reading.h"

#include "infer/model/extent.h"
#include "infer/model/values.h"

/* How far it looks: past a whole exchange with 26 neighbours. A swap is of two calls, which may
 * have a few others between them. */
enum { REACH = 64, WIDEST_SWAP = 8 };

typedef struct {
    ClewDiagnosticKind kind;
    guint32 n_expected; /* that it gets past */
    guint32 n_found;
    int gain;
} Edit;

static ClewExpected *expected_at(const ClewReading *reading, guint i) {
    return &g_array_index(reading->list, ClewExpected, i);
}

ClewLapse *clew_reading_report(ClewReading *reading, ClewDiagnosticKind kind,
                               const ClewExpected *expected) {
    const ClewSpelling *spelling = reading->expecter->spelling;
    ClewLapse lapse = {kind,
                       reading->pid,
                       reading->at,
                       reading->at < clew_reading_end(reading) ? spelling->rows[reading->at]
                                                               : CLEW_NONE,
                       expected != NULL,
                       expected ? *expected : (ClewExpected){.reference = CLEW_NONE}};
    lapse.is_doubled = kind == CLEW_DEPARTURE_EXTRA && lapse.found != CLEW_NONE &&
                       clew_is_doubled(spelling, reading->pid, reading->at);
    lapse.is_unsure = !reading->guide.is_exact;
    g_array_append_val(reading->lapses, lapse);
    return clew_lapse_at(reading->lapses, reading->lapses->len - 1);
}

/* A call such as MPI_Sendrecv makes two events. */
gboolean clew_is_doubled(const ClewSpelling *spelling, guint32 pid, guint32 position) {
    ClewStack path = clew_symbol_at(spelling, position)->path;
    for (guint32 at = position; at > spelling->first[pid] && position - at < 2;)
        if (spelling->tokens[--at] == spelling->tokens[position] &&
            clew_value_at(spelling, at, CLEW_VALUE_LABEL) ==
                clew_value_at(spelling, position, CLEW_VALUE_LABEL) &&
            (at + 1 == position || (path && clew_symbol_at(spelling, at + 1)->path == path)))
            return TRUE;
    return FALSE;
}

static ClewDiagnosticKind difference_at(const ClewReading *reading, guint i, guint32 at) {
    ClewEventKey found = clew_key_at(reading->expecter->spelling, at);
    return clew_difference(reading->expecter, expected_at(reading, i), reading->pid, &found);
}

/* A new line may stand for one that the run lacks, and a table has its own line for a wait. */
static gboolean is_same_place(const ClewReading *reading, guint i, guint32 at) {
    const ClewExpecter *expecter = reading->expecter;
    guint32 twin = clew_twin_at(expecter, at);
    return twin == expected_at(reading, i)->symbol ||
           (twin == CLEW_NONE &&
            (!clew_bits_get(expecter->used, expected_at(reading, i)->symbol) ||
             expecter->spelling->history->flags[expecter->spelling->rows[at]] & CLEW_FLAG_PENDING));
}

/* A value that differs does not hinder the alignment. */
static gboolean agrees(const ClewReading *reading, guint i, guint32 at) {
    if (i >= reading->list->len || at >= clew_reading_end(reading) ||
        !is_same_place(reading, i, at))
        return FALSE;
    ClewDiagnosticKind kind = difference_at(reading, i, at);
    return kind != CLEW_DEPARTURE_OTHER && kind != CLEW_DEPARTURE_PEER &&
           kind != CLEW_DEPARTURE_TAG;
}

static void consider(const ClewReading *reading, guint i, Edit edit, Edit *best) {
    int n_agreeing = edit.kind == CLEW_DEPARTURE_SWAPPED ? (int)edit.n_found : 0;
    for (guint k = 0; n_agreeing < REACH &&
                      agrees(reading, i + edit.n_expected + k, reading->at + edit.n_found + k);
         k++)
        n_agreeing++;
    edit.gain += n_agreeing;
    if (edit.gain > best->gain && n_agreeing > 0)
        *best = edit;
}

static gboolean is_permutation(const ClewReading *reading, guint i, guint width) {
    guint taken = 0;
    for (guint k = 0; k < width; k++) {
        guint m = 0;
        while (m < width && (taken >> m & 1 || !agrees(reading, i + m, reading->at + k)))
            m++;
        if (m == width)
            return FALSE;
        taken |= 1U << m;
    }
    return TRUE;
}

/* For where too little follows to tell, as just before a hang. */
static Edit guess_edit(const ClewReading *reading, guint i) {
    const ClewExpecter *expecter = reading->expecter;
    ClewDiagnosticKind kind = difference_at(reading, i, reading->at);
    gboolean is_new = clew_twin_at(expecter, reading->at) == CLEW_NONE;
    gboolean is_similar = kind == CLEW_DEPARTURE_PEER || kind == CLEW_DEPARTURE_TAG;
    gboolean is_doubled = clew_is_doubled(expecter->spelling, reading->pid, reading->at);
    ClewStack path = clew_symbol(expecter->model->spelling, expected_at(reading, i)->symbol)->path;
    if (is_similar && !is_doubled &&
        (is_new ||
         clew_symbol(expecter->model->spelling, clew_twin_at(expecter, reading->at))->path == path))
        return (Edit){kind, 1, 1, -1};
    return is_new || is_doubled ? (Edit){CLEW_DEPARTURE_EXTRA, 0, 1, -1}
                                : (Edit){CLEW_DEPARTURE_MISSING, 1, 0, -1};
}

static gint64 digest_before(const ClewReading *reading, guint32 *at) {
    const ClewSpelling *spelling = reading->expecter->spelling;
    guint32 limit = MAX(spelling->first[reading->pid] + REACH, *at) - REACH;
    while (*at > limit)
        if (spelling->tokens[--*at] == spelling->tokens[reading->at])
            return clew_history_code(spelling->history, CLEW_FIELD_DIGEST, spelling->rows[*at]);
    return CLEW_NIL_CODE;
}

/* A call twice in a row may also lack what should come between. Then its data has moved on. */
static gboolean repeats_data(const ClewReading *reading) {
    const ClewSpelling *spelling = reading->expecter->spelling;
    guint32 at = reading->at;
    gint64 digest = clew_history_code(spelling->history, CLEW_FIELD_DIGEST, spelling->rows[at]);
    if (digest == CLEW_NIL_CODE || digest_before(reading, &at) != digest)
        return FALSE;
    gint64 earlier = digest_before(reading, &at);
    return earlier != CLEW_NIL_CODE && earlier != digest;
}

static Edit choose_edit(const ClewReading *reading, guint i) {
    ClewDiagnosticKind kind = difference_at(reading, i, reading->at);
    Edit best = guess_edit(reading, i);
    /* That outweighs one event that agrees. */
    if (best.kind == CLEW_DEPARTURE_EXTRA && repeats_data(reading))
        best.gain += 2;
    consider(reading, i, best, &best);
    consider(reading, i,
             (Edit){kind == CLEW_DEPARTURE_PEER || kind == CLEW_DEPARTURE_TAG
                        ? kind
                        : CLEW_DEPARTURE_OTHER,
                    1, 1, -1},
             &best);
    for (guint n = 2; n <= WIDEST_SWAP; n++)
        if (is_permutation(reading, i, n))
            consider(reading, i, (Edit){CLEW_DEPARTURE_SWAPPED, n, n, -1}, &best);
    for (guint n = 1; n < REACH && REACH - (int)n > best.gain; n++) {
        consider(reading, i, (Edit){CLEW_DEPARTURE_MISSING, n, 0, -(int)n}, &best);
        consider(reading, i, (Edit){CLEW_DEPARTURE_EXTRA, 0, n, -(int)n}, &best);
    }
    return best;
}

/* What comes after the round is taken to be what came after it in the modelled run. */
static void look_ahead(const ClewReading *reading) {
    const ClewExpecter *expecter = reading->expecter;
    guint wanted = reading->list->len + 2 * REACH;
    guint32 end = MIN(expecter->model->string->len, reading->guide.round + 2 * REACH);
    ClewGuide guide = reading->guide;
    while (++guide.round < end && reading->list->len < wanted && clew_can_list(expecter, guide))
        clew_expect_round(expecter, guide, reading->pid, reading->list);
}

/* A rank that waits is reported later, with all that do. A table may end where a rank hung without
 * saying so. */
static void report_end(ClewReading *reading, const ClewExpected *expected) {
    const ClewHistory *history = reading->expecter->spelling->history;
    guint n_pending;
    gboolean has_finished = clew_rank_has_ending(history, reading->pid)
                                ? !clew_string_is_open(history, reading->pid)
                                : history->pending->len > 0 || !reading->expecter->has_symptom;
    reading->is_lost = TRUE;
    if (clew_string_is_cut(history, reading->pid) ||
        clew_history_pending_of(history, reading->pid, &n_pending))
        return;
    clew_reading_report(reading, has_finished ? CLEW_DEPARTURE_MISSING : CLEW_DEPARTURE_STOPPED,
                        expected);
    reading->n_edits += has_finished ? 1 : 0;
}

/* Returns how many expected events it gets past. */
static guint apply_edit(ClewReading *reading, guint i, guint n_due) {
    Edit edit = choose_edit(reading, i);
    if (edit.kind == CLEW_DEPARTURE_MISSING)
        edit.n_expected = MIN(edit.n_expected, n_due - i);
    clew_reading_report(reading, edit.kind, expected_at(reading, i));
    reading->n_edits++;
    reading->at += edit.n_found;
    return edit.n_expected;
}

/* Of events that may come in any order, brings the one that has come to the front, or else one from
 * its line. */
static void unshuffle(const ClewReading *reading, guint i, guint n_due) {
    ClewExpected first = *expected_at(reading, i);
    guint best = i;
    for (guint k = i; k < MIN(n_due, i + REACH) && expected_at(reading, k)->group == first.group &&
                      !agrees(reading, best, reading->at);
         k++)
        if (agrees(reading, k, reading->at) ||
            (is_same_place(reading, k, reading->at) && !is_same_place(reading, best, reading->at)))
            best = k;
    *expected_at(reading, i) = *expected_at(reading, best);
    *expected_at(reading, best) = first;
}

static void read_events(ClewReading *reading, gboolean is_strict, gboolean has_looked_ahead) {
    guint n_due = reading->list->len;
    guint i = reading->n_ahead;
    while (i < n_due && reading->at < clew_reading_end(reading)) {
        if (expected_at(reading, i)->group)
            unshuffle(reading, i, n_due);
        ClewDiagnosticKind kind = difference_at(reading, i, reading->at);
        if (kind == CLEW_NO_DIFFERENCE ? is_same_place(reading, i, reading->at)
                                       : agrees(reading, i, reading->at)) {
            if (kind != CLEW_NO_DIFFERENCE)
                clew_reading_report(reading, kind, expected_at(reading, i));

            reading->at++;
            i++;
        } else if (is_strict) {
            reading->n_edits++;
            return;
        } else {
            if (!has_looked_ahead)
                look_ahead(reading);
            has_looked_ahead = TRUE;
            i += apply_edit(reading, i, n_due);
        }
    }
    if (i < n_due)
        report_end(reading, expected_at(reading, i));
    reading->n_ahead = i > n_due ? i - n_due : 0;
}

void clew_read_list(ClewReading *reading, gboolean is_strict) {
    clew_expect_round(reading->expecter, reading->guide, reading->pid,
                      g_array_set_size(reading->list, 0));
    guint32 start = reading->at;
    guint n_lapses = reading->lapses->len;
    gboolean is_in_step = reading->n_ahead == 0;
    read_events(reading, is_strict, FALSE);
    if (is_in_step && reading->n_edits == 0 && reading->lapses->len == n_lapses)
        clew_check_starts(reading, start);
}

void clew_read_given_list(ClewReading *reading) {
    read_events(reading, FALSE, TRUE);
}
