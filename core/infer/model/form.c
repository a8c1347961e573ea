#include "infer/model/form.h"

#include "base/containers/flat-map.h"

ClewForm *clew_form_new(ClewFormKind kind, guint32 letter) {
    ClewForm *form = g_new(ClewForm, 1);
    *form = (ClewForm){kind, letter,
                       .parts = g_ptr_array_new_with_free_func((GDestroyNotify)clew_form_free)};
    return form;
}

ClewForm *clew_form_copy(const ClewForm *form) {
    ClewForm *copy = clew_form_new(form->kind, form->letter);
    copy->routine = form->routine;
    for (guint i = 0; i < form->parts->len; i++)
        g_ptr_array_add(copy->parts, clew_form_copy(clew_form_part(form, i)));
    return copy;
}

void clew_form_free(ClewForm *form) {
    g_ptr_array_unref(form->parts);
    g_free(form);
}

ClewForm *clew_form_wrap(ClewForm *form, guint first, guint count, ClewFormKind kind) {
    ClewForm *wrapper = clew_form_new(kind, 0);
    while (count-- > 0)
        g_ptr_array_add(wrapper->parts, g_ptr_array_steal_index(form->parts, first));
    g_ptr_array_insert(form->parts, (int)first, wrapper);
    return wrapper;
}

void clew_form_unwrap(ClewForm *form, guint i) {
    g_autoptr(ClewForm) part = g_ptr_array_steal_index(form->parts, i);
    for (guint n = part->parts->len; n-- > 0;)
        g_ptr_array_insert(form->parts, (int)i, g_ptr_array_steal_index(part->parts, n));
}

typedef struct {
    const guint32 *letters;
    guint32 end;
    gboolean is_open;
    /* These are filled in place of the tallies, unless they are NULL. */
    GArray *spots;
    GArray *iterations;
    ClewFlatMap *n_rounds; /* by loop */
} Parser;

static guint32 match(const Parser *parser, const ClewForm *form, guint32 at);

/* These give where the form ends, or CLEW_NONE. */
static guint32 match_parts(const Parser *parser, const ClewForm *form, guint32 at) {
    for (guint i = 0; i < form->parts->len && at != CLEW_NONE; i++)
        at = match(parser, clew_form_part(form, i), at);
    return at;
}

static guint32 match_round(const Parser *parser, const ClewForm *form, guint32 at) {
    guint32 end = match_parts(parser, form, at);
    return end == at ? CLEW_NONE : end;
}

static guint32 match(const Parser *parser, const ClewForm *form, guint32 at) {
    if (at == parser->end && parser->is_open)
        return at;
    if (form->kind == CLEW_FORM_LETTER)
        return at < parser->end && parser->letters[at] == form->letter ? at + 1 : CLEW_NONE;
    if (form->kind == CLEW_FORM_SEQUENCE)
        return match_parts(parser, form, at);
    guint32 end = match_round(parser, form, at);
    if (form->kind == CLEW_FORM_OPTION)
        return end == CLEW_NONE ? at : end;
    for (guint32 next = end; next != CLEW_NONE; next = match_round(parser, form, end))
        end = next;
    return end;
}

static void count_try(ClewFormTally *tally, guint32 n_rounds) {
    guint32 gap = tally->n_tries - tally->last_try;
    if (n_rounds > 0 && tally->n_rounds > n_rounds)
        tally->period = tally->n_rounds == 2 || gap == tally->period ? gap : 0;
    tally->last_try = n_rounds > 0 ? tally->n_tries : tally->last_try;
    tally->n_changes += tally->n_tries > 0 && n_rounds != tally->last;
    tally->least = tally->n_tries++ > 0 ? MIN(tally->least, n_rounds) : n_rounds;
    tally->most = MAX(tally->most, n_rounds);
    tally->last = n_rounds;
    tally->history = clew_hash_mix(tally->history, n_rounds);
}

static gboolean has_round(const Parser *parser, const ClewForm *form, guint32 at, guint32 n_done) {
    if (form->kind == CLEW_FORM_OPTION || n_done > 0)
        return form->kind == (n_done ? CLEW_FORM_LOOP : CLEW_FORM_OPTION) &&
               match_round(parser, form, at) != CLEW_NONE;
    return TRUE;
}

/* Returns the iteration that the round lies in, or is. */
static guint32 note_round(const Parser *parser, ClewForm *form, guint32 at, ClewIteration round) {
    if (!parser->spots) {
        form->tally.onset = MIN(form->tally.onset, at);
        form->tally.n_rounds++;
    } else if (form->kind == CLEW_FORM_LETTER) {
        g_array_index(parser->spots, ClewSpot, at) = (ClewSpot){form, round.outer};
    } else if (form->kind == CLEW_FORM_LOOP) {
        round.overall =
            (*clew_flat_map_at(parser->n_rounds, clew_hash_mix(0, GPOINTER_TO_SIZE(form)), 0))++;
        return g_array_append_val(parser->iterations, round)->len - 1;
    }
    return round.outer;
}

/* Goes through a form that is known to match. */
static guint32 record(const Parser *parser, ClewForm *form, guint32 at, guint32 outer) {
    guint32 n_rounds = 0;
    if (at == parser->end && parser->is_open)
        return at;
    for (; has_round(parser, form, at, n_rounds); n_rounds++) {
        guint32 own = note_round(parser, form, at, (ClewIteration){form, n_rounds, .outer = outer});
        at += form->kind == CLEW_FORM_LETTER;
        for (guint i = 0; i < form->parts->len; i++)
            at = record(parser, clew_form_part(form, i), at, own);
    }
    /* A loop that the run broke off in says nothing of its count, unless nothing else does. */
    gboolean is_cut = at == parser->end && parser->is_open && form->kind == CLEW_FORM_LOOP;
    if (!parser->spots && is_cut && form->tally.n_tries > 0)
        form->tally.n_tries++;
    else if (!parser->spots)
        count_try(&form->tally, n_rounds);
    return at;
}

static void reset(ClewForm *form, const ClewForm *parent) {
    form->parent = parent;
    form->tally = (ClewFormTally){.onset = CLEW_NONE};
    for (guint i = 0; i < form->parts->len; i++)
        reset(clew_form_part(form, i), form);
}

gboolean clew_form_measure(ClewForm *form, const ClewSample *sample) {
    reset(form, NULL);
    for (guint32 i = 0, start = 0; i < sample->ends->len; start = clew_ids_get(sample->ends, i++)) {
        Parser parser = {sample->letters, clew_ids_get(sample->ends, i),
                         sample->is_open && i + 1 == sample->ends->len};
        if (match(&parser, form, start) != parser.end)
            return FALSE;
        record(&parser, form, start, CLEW_NONE);
    }
    return TRUE;
}

GArray *clew_form_follow(const ClewForm *form, ClewLetters string, GArray *iterations) {
    GArray *spots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ClewSpot)), string.length);
    g_auto(ClewFlatMap) n_rounds = {0};
    Parser parser = {string.letters, string.length, TRUE, spots, iterations, &n_rounds};
    for (guint32 low = 0, high = string.length; low < high; parser.end = high - (high - low) / 2) {
        if (match(&parser, form, 0) == parser.end)
            low = parser.end;
        else
            high = parser.end - 1;
    }
    record(&parser, (ClewForm *)form, 0, CLEW_NONE);
    return spots;
}

static gboolean add_firsts_from(const ClewForm *form, guint i, GPtrArray *leaves) {
    while (i < form->parts->len && clew_form_add_firsts(clew_form_part(form, i), leaves))
        i++;
    return i == form->parts->len;
}

gboolean clew_form_add_firsts(const ClewForm *form, GPtrArray *leaves) {
    if (form->kind != CLEW_FORM_LETTER)
        return add_firsts_from(form, 0, leaves) || form->kind == CLEW_FORM_OPTION;
    g_ptr_array_add(leaves, (gpointer)form);
    return FALSE;
}

gboolean clew_form_add_followers(const ClewForm *form, GPtrArray *leaves) {
    for (guint i; form->parent; form = form->parent) {
        g_ptr_array_find(form->parent->parts, form, &i);
        if (!add_firsts_from(form->parent, i + 1, leaves))
            return FALSE;
        if (form->parent->kind == CLEW_FORM_LOOP)
            clew_form_add_firsts(form->parent, leaves);
    }
    return TRUE;
}

void clew_form_add_leaves(const ClewForm *form, GPtrArray *leaves) {
    if (form->kind == CLEW_FORM_LETTER)
        g_ptr_array_add(leaves, (gpointer)form);
    for (guint i = 0; i < form->parts->len; i++)
        clew_form_add_leaves(clew_form_part(form, i), leaves);
}
