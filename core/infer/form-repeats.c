/* Replaces the run of repeats that covers most by a new letter, again and again. Such a letter does
 * not say how many rounds it had, so that outer loops show even if their inner ones vary. */
#include "infer/form-finders.h"

#include <string.h>

enum { LONGEST_BODY = 48, MOST_FOLDS = 40 };

typedef struct {
    guint32 start; /* of the longest run */
    guint32 length;
    guint32 period;
    guint32 covered; /* by all runs of that period */
} Runs;

static Runs find_runs(const GArray *string, guint32 period) {
    const guint32 *letters = &g_array_index(string, guint32, 0);
    Runs runs = {.period = period};
    for (guint32 start = 0, end = 0; start + 2 * period <= string->len; start = end + 1) {
        for (end = start; end + period < string->len && letters[end] == letters[end + period];)
            end++;
        if (end - start < period)
            continue;
        guint32 length = end - start + period;
        runs.covered += length - length % period;
        if (length > runs.length) {
            runs.start = start;
            runs.length = length;
        }
    }
    return runs;
}

static Runs find_best_runs(const GArray *string) {
    Runs best = {0};
    for (guint32 period = 1; period <= LONGEST_BODY && best.covered <= string->len / 5 * 4;
         period++) {
        Runs runs = find_runs(string, period);
        if (runs.covered > best.covered)
            best = runs;
    }
    return best;
}

static gboolean starts_with(const GArray *string, guint32 at, const GArray *body) {
    return at + body->len <= string->len && memcmp(&g_array_index(string, guint32, at), body->data,
                                                   body->len * sizeof(guint32)) == 0;
}

static guint32 count_rounds(const GArray *string, guint32 at, const GArray *body) {
    guint32 n_rounds = 0;
    while (starts_with(string, at + n_rounds * body->len, body))
        n_rounds++;
    return n_rounds;
}

/* A loop that is entered more than once is an inner one, and may then have a single round. */
static void replace_runs(GArray *string, const GArray *body, guint32 letter) {
    guint32 n_runs = 0;
    for (guint32 at = 0, n_rounds; at < string->len; at += MAX(1, n_rounds * body->len)) {
        n_rounds = count_rounds(string, at, body);
        n_runs += n_rounds > 1;
    }
    guint32 length = 0;
    for (guint32 at = 0; at < string->len;) {
        guint32 n_rounds = count_rounds(string, at, body);
        gboolean is_loop = n_rounds >= (n_runs > 1 ? 1 : 2);
        g_array_index(string, guint32, length++) = is_loop ? letter : clew_ids_get(string, at);
        at += is_loop ? n_rounds * body->len : 1;
    }
    g_array_set_size(string, length);
}

/* Where a run does not end with a whole round, its body could begin in several places. Low letters
 * are the likelier ones to begin with. */
static guint32 start_of_body(const GArray *string, Runs runs) {
    guint32 best = runs.start;
    for (guint32 at = runs.start; at <= runs.start + runs.length % runs.period; at++)
        if (clew_ids_get(string, at) < clew_ids_get(string, best))
            best = at;
    return best;
}

/* `bodies` holds the body of each letter from CLEW_MOST_LETTERS on. */
static void fold(GArray *string, GPtrArray *bodies) {
    while (bodies->len < MOST_FOLDS) {
        Runs runs = find_best_runs(string);
        if (runs.covered == 0)
            return;
        GArray *body = g_array_append_vals(
            clew_ids_new(), &g_array_index(string, guint32, start_of_body(string, runs)),
            runs.period);
        replace_runs(string, body, CLEW_MOST_LETTERS + bodies->len);
        g_ptr_array_add(bodies, body);
        fold(body, bodies);
    }
}

static gboolean add_parts(ClewForm *parent, const GArray *string, const GPtrArray *bodies,
                          guint *room) {
    for (guint i = 0; i < string->len; i++) {
        guint32 letter = clew_ids_get(string, i);
        gboolean is_loop = letter >= CLEW_MOST_LETTERS;
        ClewForm *part = clew_form_new(is_loop ? CLEW_FORM_LOOP : CLEW_FORM_LETTER, letter);
        g_ptr_array_add(parent->parts, part);
        if (is_loop ? !add_parts(part, bodies->pdata[letter - CLEW_MOST_LETTERS], bodies, room)
                    : (*room)-- == 0)
            return FALSE;
    }
    return TRUE;
}

ClewForm *clew_form_from_repeats(ClewLetters string, guint most_letters) {
    g_autoptr(GArray) folded = g_array_append_vals(clew_ids_new(), string.letters, string.length);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(ClewForm) sequence = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    fold(folded, bodies);
    return add_parts(sequence, folded, bodies, &most_letters) ? g_steal_pointer(&sequence) : NULL;
}
