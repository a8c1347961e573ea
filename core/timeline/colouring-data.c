/* Picks out the bars whose data holds NaN, or differs from that of good runs. */
#include "history/details/contents.h"
#include "timeline/colouring.h"

static void colour_row(ClewColouring *colouring, ClewEvent row, guint16 tone) {
    guint32 ends[2];
    clew_bars_of_row(colouring->bars, row, ends);
    for (gsize i = 0; i < G_N_ELEMENTS(ends); i++)
        if (ends[i] != CLEW_NONE)
            colouring->tones[ends[i]] = tone;
}

void clew_colour_by_data(ClewColouring *colouring, const ClewIdSet *differing) {
    const ClewHistory *history = colouring->bars->clock.history;
    gboolean by_nan = colouring->by == CLEW_COLOUR_BY_NAN;
    guint64 *rows = clew_bits_new(history->n_rows);
    clew_colouring_add(colouring, CLEW_NEUTRAL_COLOUR, by_nan ? "no NaN" : "same or ignored");
    guint16 tone = clew_colouring_add(colouring, CLEW_WRONG_DATA_COLOUR,
                                      by_nan ? "holds NaN" : "data differs");
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        if (by_nan ? clew_history_holds_nan(history, row)
                   : differing && row < history->n_events && clew_id_set_has(differing, row)) {
            clew_bits_set(rows, row);
            colour_row(colouring, row, tone);
        }
    }
    colouring->wrong_rows = clew_id_set_new(rows, history->n_rows);
}
