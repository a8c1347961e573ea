#include "infer/model/pieces.h"

#include "infer/model/repeats.h"

#include <string.h>

typedef struct {
    const ClewSpelling *spelling;
    ClewKinship *kin;
    GArray *pieces;
    guint32 *seen_in;     /* by channel: the end of the last stretch that had it */
    ClewLetters *periods; /* by family: the last that the rank had */
    guint32 family;       /* of the stretch at hand */
    guint32 start;
    /* Of the stretches that are most of their ranks' runs. */
    guint32 fewest_periods;
    guint32 most_periods;
    gboolean peers_change;
    gboolean is_spoilt; /* their family has become uncut */
} Cutter;

static void add_piece(const Cutter *cutter, guint32 end, gboolean is_unit) {
    ClewPiece piece = {cutter->start + end, cutter->family & 0x3fffffff, .is_unit = is_unit != 0};
    g_array_append_val(cutter->pieces, piece);
}

static gboolean agree(const guint32 *a, const guint32 *b, guint32 length) {
    return *a == *b && memcmp(a, b, length * sizeof *a) == 0;
}

/* Where a period begins. After a fault or a preamble, a repeat may start in the middle of one. */
static guint32 find_beginning(ClewLetters string, ClewTandem repeat) {
    for (guint32 at = repeat.start; at < repeat.start + repeat.period; at++)
        if (agree(string.letters, string.letters + at, repeat.period))
            return at;
    return repeat.end == string.length ? repeat.end - repeat.period : repeat.start;
}

/* What lies between periods is a piece too, or several if it is as long as several. */
static void cut_gap(const Cutter *cutter, guint32 from, guint32 to, guint32 period) {
    guint32 step = (to - from) % period == 0 ? period : to - from;
    while (from < to)
        add_piece(cutter, from += step, FALSE);
}

static gboolean cut_at(const Cutter *cutter, ClewLetters string, ClewLetters period,
                       guint32 most_between) {
    guint n_before = cutter->pieces->len;
    guint32 n_between = 0;
    guint32 cut = 0;
    for (guint32 at = 0; at < string.length && n_between <= most_between;) {
        guint32 length = MIN(period.length, string.length - at);
        if (!agree(string.letters + at, period.letters, length)) {
            n_between++;
            at++;
            continue;
        }
        cut_gap(cutter, cut, at, period.length);
        add_piece(cutter, cut = at += length, period.length == 1);
    }
    cut_gap(cutter, cut, string.length, period.length);
    g_array_set_size(cutter->pieces, n_between <= most_between ? cutter->pieces->len : n_before);
    return n_between <= most_between;
}

/* A period has to cover three quarters, or it may be only a loop over some neighbours. One event
 * has to cover all, unless it is the main loop. Returns the period, or one without letters. */
static ClewLetters cut_periods(const Cutter *cutter, ClewLetters string, gboolean is_main) {
    ClewTandem repeat = clew_find_repeat(string);
    ClewLetters period = {string.letters + find_beginning(string, repeat), repeat.period};
    return repeat.period && cut_at(cutter, string, period,
                                   is_main || repeat.period > 1 ? string.length / 4 : 0)
               ? period
               : (ClewLetters){0};
}

static guint32 cut_by_symbols(const Cutter *cutter, guint32 length) {
    g_autofree guint32 *symbols = g_new(guint32, length);
    for (guint32 i = 0; i < length; i++)
        symbols[i] = clew_channel_at(cutter->spelling, cutter->start + i)->symbol;
    return cut_periods(cutter, (ClewLetters){symbols, length}, TRUE).length;
}

/* Most of a rank's run has to hold its main loop, even if the peers change as that goes round. But
 * then the ranks are in one loop only if they go round about equally often. */
static void cut_main_stretch(Cutter *cutter, ClewLetters string) {
    guint32 period = cut_periods(cutter, string, TRUE).length;
    cutter->peers_change |= period == 0;
    period = period ? period : cut_by_symbols(cutter, string.length);
    cutter->fewest_periods = MIN(cutter->fewest_periods, period ? string.length / period : 0);
    cutter->most_periods = MAX(cutter->most_periods, period ? string.length / period : 0);
    if (cutter->peers_change && 2 * cutter->fewest_periods <= cutter->most_periods)
        cutter->is_spoilt = cutter->kin[cutter->family].is_uncut = TRUE;
}

static gboolean reuses_channel(const Cutter *cutter, ClewLetters string) {
    guint32 end = cutter->start + string.length;
    for (guint32 i = 0; i < string.length; i++) {
        if (cutter->seen_in[string.letters[i]] == end)
            return TRUE;
        cutter->seen_in[string.letters[i]] = end;
    }
    return FALSE;
}

/* A fault may spoil too much of a short stretch for it to show the period that an earlier one had.
 */
static void cut_stretch(Cutter *cutter, guint32 length, gboolean is_most) {
    ClewLetters string = {cutter->spelling->tokens + cutter->start, length};
    ClewLetters *known = &cutter->periods[cutter->family];
    if (cutter->kin[cutter->family].is_uncut || !reuses_channel(cutter, string)) {
        add_piece(cutter, length, FALSE);
    } else if (is_most) {
        cut_main_stretch(cutter, string);
    } else {
        ClewLetters period = cut_periods(cutter, string, FALSE);
        *known = period.length ? period : *known;
        if (!period.length && !(known->length && cut_at(cutter, string, *known, length / 2)))
            add_piece(cutter, length, FALSE);
    }
}

static gboolean stands_alone(const Cutter *cutter) {
    const ClewCallSymbol *symbol = clew_symbol_at(cutter->spelling, cutter->start);
    return !clew_type_names_peer(symbol->key.type) && !symbol->is_chosen &&
           !cutter->kin[cutter->family].is_uncut;
}

static void cut_rank(Cutter *cutter, guint32 pid) {
    const ClewSpelling *spelling = cutter->spelling;
    guint32 last = spelling->first[pid + 1];
    for (guint32 end = spelling->first[pid]; end < last;) {
        cutter->start = end++;
        cutter->family = clew_family_at(spelling, cutter->kin, cutter->start);
        if (!stands_alone(cutter))
            while (end < last && clew_family_at(spelling, cutter->kin, end) == cutter->family)
                end++;
        guint32 length = end - cutter->start;
        cut_stretch(cutter, length, length > (last - spelling->first[pid]) / 2);
    }
}

GArray *clew_cut_into_pieces(const ClewSpelling *spelling, ClewKinship *kin, guint32 *first) {
    g_autofree guint32 *seen_in = g_new0(guint32, spelling->channels->len + 1);
    g_autofree guint32 *seen_on = g_new0(guint32, spelling->symbols->len + 1);
    g_autofree ClewLetters *periods = g_new0(ClewLetters, spelling->symbols->len + 1);
    Cutter cutter = {spelling, kin,     g_array_new(FALSE, FALSE, sizeof(ClewPiece)),
                     seen_in,  periods, .fewest_periods = CLEW_NONE};
    first[0] = 0;
    for (guint32 pid = 0; pid < spelling->history->n_procs; pid++) {
        cut_rank(&cutter, pid);
        if (cutter.is_spoilt) {
            g_array_unref(cutter.pieces);
            return clew_cut_into_pieces(spelling, kin, first);
        }
        first[pid + 1] = cutter.pieces->len;
        for (guint32 i = first[pid + 1]; i-- > first[pid];) {
            ClewPiece *piece = &g_array_index(cutter.pieces, ClewPiece, i);
            piece->is_last = seen_on[piece->family] != pid + 1;
            seen_on[piece->family] = pid + 1;
            periods[piece->family].length = 0;
        }
    }
    return cutter.pieces;
}
