/* A receive is an event where it completes, so the events may be right though the calls that start
 * them are swapped or doubled. */
#include "infer/compare/reading.h"
#include "infer/model/values.h"

typedef struct {
    ClewCall due; /* first, for clew_compare_ids() */
    ClewCall found;
    guint32 index;
} Start;

static gboolean has_odd_start(const ClewReading *reading, guint32 first) {
    const ClewExpecter *expecter = reading->expecter;
    const ClewModel *model = expecter->model;
    guint32 letter = clew_letter_of(model, reading->guide.round);
    if (!expecter->has_same_ranks || model->kin[clew_phase(model, letter)->family].is_racy)
        return FALSE;
    for (guint32 at = first; at < reading->at; at++) {
        const ClewExpected *expected = &g_array_index(reading->list, ClewExpected, at - first);
        if (clew_symbol_at(expecter->spelling, at)->start && !expected->term &&
            clew_value_at(expecter->spelling, at, CLEW_VALUE_START) !=
                clew_value_at(model->spelling, model->spelling->positions[expected->reference],
                              CLEW_VALUE_START) &&
            (reading->guide.is_exact || clew_value_rule(model, letter, expected->symbol,
                                                        CLEW_VALUE_START) == CLEW_VALUE_CONSTANT))
            return TRUE;
    }
    return FALSE;
}

static gboolean are_alike(const ClewHistory *history, ClewCall a, ClewCall b) {
    return clew_call_code(&history->calls, CLEW_CALLS_SITE, a) ==
           clew_call_code(&history->calls, CLEW_CALLS_SITE, b);
}

/* Whether the call next to a start is like it, where it should not be or should start another. */
static gboolean is_doubled(const ClewReading *reading, const Start *start, const Start *next,
                           int side) {
    ClewCall beside = start->found + (ClewCall)side;
    ClewCall due_beside = start->due + (ClewCall)side;
    return are_alike(reading->expecter->spelling->history, start->found, beside) &&
           !(next && next->found == beside) &&
           (!are_alike(reading->expecter->model->history, start->due, due_beside) ||
            (next && next->due == due_beside));
}

static void report(ClewReading *reading, guint32 first, ClewDiagnosticKind kind, const Start *found,
                   const Start *due) {
    ClewReading there = *reading;
    there.at = first + found->index;
    ClewLapse *lapse =
        clew_reading_report(&there, kind, &g_array_index(reading->list, ClewExpected, due->index));
    lapse->is_doubled = kind == CLEW_DEPARTURE_EXTRA;
    lapse->is_of_start = TRUE;
}

void clew_check_starts(ClewReading *reading, guint32 first) {
    const ClewSpelling *spelling = reading->expecter->spelling;
    if (!has_odd_start(reading, first))
        return;
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(Start));
    for (guint32 i = 0; i < reading->at - first; i++) {
        Start start = {
            clew_history_start_call(reading->expecter->model->history,
                                    g_array_index(reading->list, ClewExpected, i).reference),
            clew_history_start_call(spelling->history, spelling->rows[first + i]), i};
        g_array_append_val(starts, start);
    }
    g_array_sort(starts, clew_compare_ids);
    const Start *all = (Start *)starts->data;
    for (guint i = 1; i < starts->len; i++) {
        if (all[i].found < all[i - 1].found) {
            report(reading, first, CLEW_DEPARTURE_SWAPPED, &all[i], &all[i - 1]);
            return;
        }
    }
    for (guint i = 0; i < starts->len; i++) {
        if (clew_symbol_at(spelling, first + all[i].index)->start &&
            (is_doubled(reading, &all[i], i > 0 ? &all[i - 1] : NULL, -1) ||
             is_doubled(reading, &all[i], i + 1 < starts->len ? &all[i + 1] : NULL, 1))) {
            report(reading, first, CLEW_DEPARTURE_EXTRA, &all[i], &all[i]);
            return;
        }
    }
}
