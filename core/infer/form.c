#include "infer/form-finders.h"

/* An option with a shorter period more likely ends an inner loop. */
enum { SHORTEST_PERIOD = 5, MOST_ODD_OPTIONS = 3, MOST_REPEATED_LETTERS = 24 };

ClewForm *clew_form_new(ClewFormKind kind, guint32 letter) {
    ClewForm *form = g_new(ClewForm, 1);
    *form =
        (ClewForm){kind, letter, g_ptr_array_new_with_free_func((GDestroyNotify)clew_form_free)};
    return form;
}

void clew_form_free(ClewForm *form) {
    g_ptr_array_unref(form->parts);
    g_free(form);
}

ClewForm *clew_form_mix(guint64 letters) {
    ClewForm *mix = clew_form_new(CLEW_FORM_MIX, 0);
    for (; letters; letters &= letters - 1)
        g_ptr_array_add(mix->parts, clew_form_new(CLEW_FORM_LETTER, clew_lowest_bit(letters)));
    return mix;
}

guint clew_form_count_letters(const ClewForm *form) {
    guint count = form->kind == CLEW_FORM_LETTER;
    for (guint i = 0; i < form->parts->len; i++)
        count += clew_form_count_letters(clew_form_part(form, i));
    return count;
}

guint64 clew_form_alphabet(const ClewForm *form) {
    guint64 letters = form->kind == CLEW_FORM_LETTER ? (guint64)1 << form->letter : 0;
    for (guint i = 0; i < form->parts->len; i++)
        letters |= clew_form_alphabet(clew_form_part(form, i));
    return letters;
}

static void note_try(ClewForm *form, guint32 n_rounds) {
    form->least = form->n_tries++ ? MIN(form->least, n_rounds) : n_rounds;
    form->most = MAX(form->most, n_rounds);
    guint32 gap = form->n_tries - form->last_try;
    if (n_rounds > 0 && form->n_rounds == 1 && form->last_try <= gap)
        form->period = gap;
    else if (n_rounds > 0 ? gap != form->period : gap >= form->period)
        form->period = 0;
    form->last_try = n_rounds > 0 ? form->n_tries : form->last_try;
    form->n_rounds += n_rounds;
}

static guint32 take(ClewForm *form, ClewLetters string, guint32 at, gboolean notes);

static guint32 take_parts(ClewForm *form, ClewLetters string, guint32 at, gboolean notes) {
    if (form->kind == CLEW_FORM_MIX)
        return at < string.length && clew_form_alphabet(form) >> string.letters[at] & 1 ? at + 1
                                                                                        : CLEW_NONE;
    for (guint i = 0; i < form->parts->len && at != CLEW_NONE; i++)
        at = take(clew_form_part(form, i), string, at, notes);
    return at;
}

/* Returns where it ends, or CLEW_NONE. A round is noted only once it is known to succeed. */
static guint32 take(ClewForm *form, ClewLetters string, guint32 at, gboolean notes) {
    if (form->kind == CLEW_FORM_LETTER)
        return at < string.length && string.letters[at] == form->letter ? at + 1 : CLEW_NONE;
    if (form->kind == CLEW_FORM_SEQUENCE)
        return take_parts(form, string, at, notes);
    guint32 n_rounds = 0;
    while (n_rounds == 0 || form->kind != CLEW_FORM_OPTION) {
        guint32 end = take_parts(form, string, at, FALSE);
        if (end == CLEW_NONE || end == at)
            break;
        at = notes ? take_parts(form, string, at, TRUE) : end;
        n_rounds++;
    }
    if (notes)
        note_try(form, n_rounds);
    return n_rounds > 0 || form->kind == CLEW_FORM_OPTION ? at : CLEW_NONE;
}

static void forget(ClewForm *form) {
    *form = (ClewForm){form->kind, form->letter, form->parts};
    for (guint i = 0; i < form->parts->len; i++)
        forget(clew_form_part(form, i));
}

gboolean clew_form_measure(ClewForm *form, ClewLetters string) {
    forget(form);
    return take(form, string, 0, TRUE) == string.length;
}

typedef struct {
    guint count;
    guint n_odd; /* neither periodic nor taken just once */
    guint32 longest_period;
    guint n_ceasing; /* taken in the first rounds and then never again */
    guint n_uneven_loops;
} Options;

static void survey_options(const ClewForm *form, Options *options) {
    if (form->kind == CLEW_FORM_OPTION) {
        options->count++;
        options->n_ceasing += form->n_rounds > 1 && form->n_rounds == form->last_try;
        options->n_odd += form->period < 2 && (form->n_rounds > 1 || form->n_tries < 3);
        options->longest_period = MAX(options->longest_period, form->period);
    }
    options->n_uneven_loops += form->kind == CLEW_FORM_LOOP && form->least < form->most;
    for (guint i = 0; i < form->parts->len; i++)
        survey_options(clew_form_part(form, i), options);
}

/* Whether one loop of the program has come apart into several. */
static gboolean is_torn(const ClewForm *sequence) {
    guint64 looped = 0;
    for (guint i = 0; i < sequence->parts->len; i++) {
        const ClewForm *part = clew_form_part(sequence, i);
        guint64 letters = part->kind == CLEW_FORM_LOOP ? clew_form_alphabet(part) : 0;
        if (looped && letters && ((looped & letters) == letters || (looped & letters) == looped))
            return TRUE;
        looped = letters ? letters : looped;
    }
    return FALSE;
}

/* A check after every so many steps may be cut off when another run has more of them. */
static void allow_last_check(ClewForm *repeats) {
    ClewForm *outer = clew_form_part(repeats, 0);
    if (repeats->parts->len > 1 || outer->parts->len < 2)
        return;
    const ClewForm *inner = clew_form_part(outer, 0);
    if (inner->kind != CLEW_FORM_LOOP || inner->least != inner->most)
        return;
    ClewForm *option = clew_form_new(CLEW_FORM_OPTION, 0);
    while (outer->parts->len > 1)
        g_ptr_array_add(option->parts, g_ptr_array_steal_index(outer->parts, 1));
    g_ptr_array_add(outer->parts, option);
}

/* Two calls of one routine are more likely than a loop of two. */
static void unroll_pairs(ClewForm *form) {
    for (guint i = 0; i < form->parts->len; i++) {
        ClewForm *part = clew_form_part(form, i);
        unroll_pairs(part);
        if (i == 0 || part->kind != CLEW_FORM_LOOP || part->n_tries < 3 || part->least != 2 ||
            part->most != 2 || part->parts->len > 1 ||
            clew_form_part(part, 0)->kind != CLEW_FORM_LETTER)
            continue;
        guint32 letter = clew_form_part(part, 0)->letter;
        g_ptr_array_remove_index(form->parts, i);
        for (int copy = 0; copy < 2; copy++)
            g_ptr_array_insert(form->parts, (gint)i, clew_form_new(CLEW_FORM_LETTER, letter));
    }
}

/* `flow` describes the flow graph's form of the same string, or is NULL if that does not fit. */
static gboolean prefers_repeats(const ClewForm *repeats, const Options *flow) {
    Options own = {0};
    survey_options(repeats, &own);
    if (!flow || flow->n_odd > 1 || flow->n_ceasing > 0)
        return TRUE;
    if (is_torn(repeats))
        return FALSE;
    if (flow->count == 0)
        return own.n_uneven_loops < flow->n_uneven_loops;
    return flow->n_odd > 0 || (flow->longest_period < SHORTEST_PERIOD &&
                               (flow->count > 1 || repeats->parts->len == 1));
}

static ClewForm *infer_stretch(ClewLetters string, guint32 n_procs) {
    g_autoptr(ClewForm) flow = clew_form_from_flow(string);
    guint64 alphabet = clew_form_alphabet(flow);
    gboolean flow_fits = clew_form_measure(flow, string);
    Options options = {0};
    survey_options(flow, &options);
    /* A round for each rank, or each other rank, is an inner loop however long, unless the period
     * is a round number such as a programmer would choose. */
    if (options.longest_period % 5 != 0 && n_procs - options.longest_period <= 1)
        options.longest_period = MIN(options.longest_period, SHORTEST_PERIOD - 1);
    if (flow_fits && options.count == 0 && options.n_uneven_loops == 0)
        return g_steal_pointer(&flow);
    g_autoptr(ClewForm) repeats = clew_form_from_repeats(
        string, MIN(MOST_REPEATED_LETTERS, 2 * clew_count_bits(alphabet) + 6));
    if (repeats && clew_form_measure(repeats, string) &&
        prefers_repeats(repeats, flow_fits ? &options : NULL)) {
        if (options.count == 1 && options.longest_period > 1)
            allow_last_check(repeats);
        return g_steal_pointer(&repeats);
    }
    if (flow_fits && options.n_odd <= MOST_ODD_OPTIONS)
        return g_steal_pointer(&flow);
    ClewForm *sequence = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    g_ptr_array_add(sequence->parts, clew_form_mix(alphabet));
    return sequence;
}

/* The ends of the stretches that share no letter. */
static GArray *find_stretches(ClewLetters string) {
    GArray *ends = clew_ids_new();
    guint32 last[CLEW_MOST_LETTERS] = {0};
    for (guint32 i = 0; i < string.length; i++)
        last[string.letters[i]] = i;
    for (guint32 i = 0, reach = 0; i < string.length; i++) {
        reach = MAX(reach, last[string.letters[i]]);
        if (reach == i)
            clew_ids_add(ends, i + 1);
    }
    return ends;
}

guint32 clew_last_stretch(ClewLetters string) {
    g_autoptr(GArray) ends = find_stretches(string);
    return ends->len > 1 ? clew_ids_get(ends, ends->len - 2) : 0;
}

ClewForm *clew_form_infer(ClewLetters string, guint32 n_procs) {
    ClewForm *sequence = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    g_autoptr(GArray) ends = find_stretches(string);
    for (guint32 i = 0, start = 0; i < ends->len; start = clew_ids_get(ends, i++)) {
        g_autoptr(ClewForm) stretch = infer_stretch(
            (ClewLetters){string.letters + start, clew_ids_get(ends, i) - start}, n_procs);
        while (stretch->parts->len > 0)
            g_ptr_array_add(sequence->parts, g_ptr_array_steal_index(stretch->parts, 0));
    }
    clew_form_measure(sequence, string);
    unroll_pairs(sequence);
    return sequence;
}
