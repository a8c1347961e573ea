#include "infer/model/repeats.h"

/* A repeat is seen from any place with two of its periods to go. So many places are tried. */
enum { N_ANCHORS = 8 };

static guint32 saving_of(ClewTandem repeat) {
    return repeat.end - repeat.start - repeat.period;
}

/* By the Z-algorithm: `agreed[p]` is how far the string agrees with itself shifted by p. */
static ClewTandem repeat_from(ClewLetters string, guint32 anchor, guint32 *agreed) {
    const guint32 *letters = string.letters + anchor;
    guint32 length = string.length - anchor;
    ClewTandem best = {0};
    for (guint32 p = 1, from = 0, to = 0; 2 * p <= length && p + saving_of(best) < length; p++) {
        guint32 n = p < to ? MIN(to - p, agreed[p - from]) : 0;
        while (p + n < length && letters[n] == letters[p + n])
            n++;
        agreed[p] = n;
        if (p + n > to) {
            from = p;
            to = p + n;
        }
        if (n >= p && n > saving_of(best))
            best = (ClewTandem){anchor, anchor + p + n, p};
    }
    while (best.period && best.start > 0 &&
           string.letters[best.start - 1] == string.letters[best.start - 1 + best.period])
        best.start--;
    return best;
}

ClewTandem clew_find_repeat(ClewLetters string) {
    g_autofree guint32 *agreed = g_new(guint32, string.length / 2 + 1);
    ClewTandem best = {0};
    for (guint32 anchor = 0; anchor < string.length && 2 * saving_of(best) < string.length;
         anchor += MAX(string.length / N_ANCHORS, 1)) {
        ClewTandem repeat = repeat_from(string, anchor, agreed);
        best = saving_of(repeat) > saving_of(best) ? repeat : best;
    }
    return best;
}
