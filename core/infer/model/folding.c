#include "infer/model/folding.h"

#include "infer/model/follows.h"

/* Beyond that, a form that spells out its letters is no model that anyone reads. */
enum { MOST_SPELT_OUT = 256 };

/* To note a change takes its loop, its place and the new count. */
enum { CHANGE_COST = 3 };

static guint cost_of(const ClewForm *form) {
    guint cost = 1 + CHANGE_COST * form->tally.n_changes;
    for (guint i = 0; i < form->parts->len; i++)
        cost += cost_of(clew_form_part(form, i));
    return cost;
}

/* Takes over both; the second may be NULL. A flow is not charged for a last round that leaves its
 * loop early, which is two changes. */
static ClewForm *cheaper_of(ClewForm *by_flow, ClewForm *other) {
    g_autoptr(ClewForm) loser =
        other && cost_of(other) + 2 * CHANGE_COST < cost_of(by_flow) ? by_flow : other;
    return loser == by_flow ? other : by_flow;
}

typedef struct {
    const GArray *order;
    const GArray *loops;
    guint32 at;
    guint next_loop;
} Layout;

/* Every part is an option at first. */
static void lay_out(Layout *layout, ClewForm *form, guint32 end) {
    while (layout->at < end) {
        const ClewLoopSpan *loop =
            layout->next_loop < layout->loops->len
                ? &g_array_index(layout->loops, ClewLoopSpan, layout->next_loop)
                : NULL;
        ClewForm *part = clew_form_new(CLEW_FORM_LETTER, clew_ids_get(layout->order, layout->at));
        g_ptr_array_add(form->parts, part);
        clew_form_wrap(form, form->parts->len - 1, 1, CLEW_FORM_OPTION);
        if (loop && loop->first == layout->at) {
            part->kind = CLEW_FORM_LOOP;
            layout->next_loop++;
            lay_out(layout, part, loop->last + 1);
        } else {
            layout->at++;
        }
    }
}

/* Drops the options that were always taken, and joins those that were taken together. */
static void settle_options(ClewForm *form) {
    for (guint i = form->parts->len; i-- > 0;) {
        ClewForm *part = clew_form_part(form, i);
        const ClewForm *next = i + 1 < form->parts->len ? clew_form_part(form, i + 1) : NULL;
        settle_options(part);
        if (part->kind != CLEW_FORM_OPTION)
            continue;
        if (part->tally.least > 0) {
            clew_form_unwrap(form, i);
        } else if (next && next->kind == part->kind && next->tally.history == part->tally.history) {
            g_ptr_array_add(part->parts, g_ptr_array_steal_index(form->parts, i + 1));
            clew_form_unwrap(part, part->parts->len - 1);
        }
    }
    /* Two loops that were widened to the same letters are one. */
    if (form->kind == CLEW_FORM_LOOP && form->parts->len == 1 &&
        clew_form_part(form, 0)->kind == CLEW_FORM_LOOP)
        clew_form_unwrap(form, 0);
}

static ClewForm *fold_in_order(const ClewSample *sample, const GArray *order, const GArray *loops) {
    ClewForm *form = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    lay_out(&(Layout){order, loops}, form, order->len);
    clew_form_measure(form, sample);
    settle_options(form);
    clew_form_measure(form, sample);
    return form;
}

static int compare_lines(gconstpointer a, gconstpointer b, gpointer lines) {
    return CLEW_COMPARE(((guint32 *)lines)[*(const guint32 *)a],
                        ((guint32 *)lines)[*(const guint32 *)b]);
}

/* Letters of one line are its alternatives, so a step from elsewhere is to the first of them. */
static ClewFollows *list_steps(const ClewSample *sample, const guint32 *lines) {
    ClewFollows *follows = clew_follows_new();
    g_auto(ClewFlatMap) firsts = {0};
    for (guint32 i = 0, at = 0; i < sample->ends->len; i++)
        for (guint32 previous = CLEW_NONE; at < clew_ids_get(sample->ends, i); at++) {
            guint32 letter = sample->letters[at];
            guint32 first =
                lines && lines[letter] &&
                        (previous == CLEW_NONE || lines[previous] != lines[letter])
                    ? *clew_flat_map_at(&firsts, clew_hash_mix(0, lines[letter]), letter)
                    : letter;
            clew_follows_add(follows, previous, first);
            if (first != letter)
                clew_follows_add(follows, first, letter);
            previous = letter;
        }
    return follows;
}

/* A branch at the head of a loop makes several that end alike. */
static guint count_ends(const GArray *loops) {
    g_autoptr(GArray) ends = clew_ids_new();
    for (guint i = 0; i < loops->len; i++)
        clew_ids_add(ends, g_array_index(loops, ClewLoopSpan, i).last);
    clew_ids_sort_unique(ends);
    return ends->len;
}

/* A string does not show where a loop begins if its first round skips something, but lines do. */
ClewForm *clew_fold_by_flow(const ClewSample *sample, const guint32 *lines) {
    g_autoptr(ClewFollows) follows = list_steps(sample, lines);
    g_autoptr(GArray) order = clew_follows_order(follows);
    g_autoptr(GArray) by_line = g_array_copy(follows->letters);
    if (lines)
        g_array_sort_with_data(by_line, compare_lines, (gpointer)lines);
    g_autoptr(GArray) loops = clew_follows_loops(follows, order);
    g_autoptr(GArray) loops_by_line = clew_follows_loops(follows, by_line);
    return count_ends(loops_by_line) <= count_ends(loops)
               ? fold_in_order(sample, by_line, loops_by_line)
               : fold_in_order(sample, order, loops);
}

static ClewForm *fold_string(ClewLetters string, gboolean is_open, guint *budget);

static void add_string(ClewForm *form, ClewLetters string, guint32 from, guint32 to,
                       gboolean is_open, guint *budget) {
    g_ptr_array_add(form->parts,
                    fold_string((ClewLetters){string.letters + from, to - from}, is_open, budget));
    clew_form_unwrap(form, form->parts->len - 1);
}

/* Most of a period after the last whole one is a round that the loop left early. */
static void add_repeat(ClewForm *form, ClewLetters string, ClewTandem repeat, gboolean is_open,
                       guint *budget) {
    ClewForm *loop = clew_form_new(CLEW_FORM_LOOP, 0);
    guint32 rest = (repeat.end - repeat.start) % repeat.period;
    guint32 exit = repeat.start + (2 * rest > repeat.period ? rest : repeat.period);
    gboolean breaks_off = is_open && repeat.end == string.length;
    add_string(form, string, 0, repeat.start, FALSE, budget);
    g_ptr_array_add(form->parts, loop);
    if (breaks_off)
        exit = repeat.start + repeat.period;
    add_string(loop, string, repeat.start, exit, FALSE, budget);
    if (exit < repeat.start + repeat.period) {
        g_ptr_array_add(loop->parts, clew_form_new(CLEW_FORM_OPTION, 0));
        add_string(clew_form_part(loop, loop->parts->len - 1), string, exit,
                   repeat.start + repeat.period, FALSE, budget);
    } else if (!breaks_off) {
        repeat.end -= rest;
    }
    add_string(form, string, repeat.end, string.length, is_open, budget);
}

static ClewForm *fold_string(ClewLetters string, gboolean is_open, guint *budget) {
    g_autoptr(GArray) ends = clew_ids_new();
    ClewSample sample = {string.letters, ends, is_open};
    clew_ids_add(ends, string.length);
    ClewForm *by_flow = clew_fold_by_flow(&sample, NULL);
    /* Nothing is cheaper than one loop, and it may be a long one. */
    if (string.length < 2 || cost_of(by_flow) <= 3 || *budget == 0)
        return by_flow;
    ClewTandem repeat = clew_find_repeat(string);
    ClewForm *form = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    --*budget;
    if (repeat.period) {
        add_repeat(form, string, repeat, is_open, budget);
    } else {
        add_string(form, string, 0, string.length / 2, FALSE, budget);
        add_string(form, string, string.length / 2, string.length, is_open, budget);
    }
    if (!clew_form_measure(form, &sample))
        g_clear_pointer(&form, clew_form_free);
    return cheaper_of(by_flow, form);
}

ClewForm *clew_fold_by_repeats(const ClewSample *sample) {
    guint budget = MOST_SPELT_OUT;
    guint n_strings = sample->ends->len;
    ClewForm *form = fold_string((ClewLetters){sample->letters, clew_ids_get(sample->ends, 0)},
                                 sample->is_open && n_strings == 1, &budget);
    if (n_strings == 1)
        return form;
    if (!clew_form_measure(form, sample))
        g_clear_pointer(&form, clew_form_free);
    return cheaper_of(clew_fold_by_flow(sample, NULL), form);
}
