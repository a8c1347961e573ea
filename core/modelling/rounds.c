#include "modelling/rounds.h"

#include "modelling/event-kind.h"

/* A rank's events, read in one direction. */
typedef struct {
    const ClewHistory *history;
    ClewEvent from;
    gboolean forward;
} Reading;

static ClewEvent event_at(Reading reading, guint32 i) {
    return reading.forward ? reading.from + i : reading.from - 1 - i;
}

static gboolean are_alike(Reading reading, guint32 i, guint32 j) {
    ClewEventKind a = clew_event_kind_of(reading.history, event_at(reading, i));
    ClewEventKind b = clew_event_kind_of(reading.history, event_at(reading, j));
    return a.type == b.type && a.op == b.op && a.callpath == b.callpath && a.site == b.site;
}

static guint32 count_left(Reading reading) {
    const ClewEvent *first =
        &reading.history->first[clew_history_pid(reading.history, event_at(reading, 0))];
    return reading.forward ? first[1] - reading.from : reading.from - first[0];
}

/* By Knuth, Morris and Pratt's borders: a stretch is two rounds if its longest border is its half.
 */
guint32 clew_longest_round(const ClewHistory *history, ClewEvent from, ClewEvent to) {
    if (from == to)
        return 0;
    Reading reading = {history, from, from < to};
    guint32 length = 2 * MIN(MAX(from, to) - MIN(from, to), count_left(reading) / 2);
    g_autofree guint32 *borders = g_new0(guint32, length + 1);
    guint32 longest = 0;
    for (guint32 i = 1, border = 0; i < length; i++) {
        while (border > 0 && !are_alike(reading, i, border))
            border = borders[border];
        border += are_alike(reading, i, border) ? 1 : 0;
        borders[i + 1] = border;
        longest = 2 * border == i + 1 ? border : longest;
    }
    return longest;
}
