#include "match/residue.h"

#include "base/containers/hash.h"
#include "match/machine.h"

enum { DEAD = CLEW_DEAD_RESIDUE, DONE };

typedef enum { CONSTANT, EVENT, THEN, EITHER, BOTH, STAR, TIMES } Shape;

typedef struct {
    Shape shape;
    guint32 a; /* for an event, the name of its class */
    guint32 b; /* for TIMES, the count */
    const ClewPattern *guarded;
    /* The rest follows from the above. */
    const ClewPattern *event; /* one of those that it stands for */
    gboolean may_end;
    guint32 number;
} Term;

struct ClewResidues {
    ClewViews *views;
    GPtrArray *terms;
    GHashTable *known;
    ClewArena arena;
};

static guint hash_term(gconstpointer key) {
    const Term *term = key;
    return (guint)clew_hash_mix((guint64)term->a << 32 | term->b,
                                (guintptr)term->guarded + term->shape);
}

static gboolean equal_terms(gconstpointer a, gconstpointer b) {
    const Term *x = a;
    const Term *y = b;
    return x->shape == y->shape && x->a == y->a && x->b == y->b && x->guarded == y->guarded;
}

static const Term *term_at(const ClewResidues *residues, guint32 number) {
    return residues->terms->pdata[number];
}

static guint32 intern(ClewResidues *residues, Term term) {
    const Term *known = g_hash_table_lookup(residues->known, &term);
    if (known)
        return known->number;
    term.number = residues->terms->len;
    Term *stored = clew_arena_copy(&residues->arena, &term, sizeof term);
    g_ptr_array_add(residues->terms, stored);
    g_hash_table_add(residues->known, stored);
    return term.number;
}

ClewResidues *clew_residues_new(ClewViews *views) {
    ClewResidues *residues = g_new0(ClewResidues, 1);
    residues->views = views;
    residues->terms = g_ptr_array_new();
    residues->known = g_hash_table_new(hash_term, equal_terms);
    intern(residues, (Term){.shape = CONSTANT, .a = DEAD});
    intern(residues, (Term){.shape = CONSTANT, .a = DONE, .may_end = TRUE});
    return residues;
}

void clew_residues_free(ClewResidues *residues) {
    g_ptr_array_unref(residues->terms);
    g_hash_table_unref(residues->known);
    clew_arena_clear(&residues->arena);
    g_free(residues);
}

gboolean clew_residue_may_end(const ClewResidues *residues, guint32 residue) {
    return term_at(residues, residue)->may_end;
}

/* THEN or BOTH. */
static guint32 join(ClewResidues *residues, Shape shape, guint32 a, guint32 b) {
    if (a == DEAD || b == DEAD)
        return DEAD;
    if (a == DONE || b == DONE)
        return a == DONE ? b : a;
    gboolean may_end = term_at(residues, a)->may_end && term_at(residues, b)->may_end;
    return intern(residues, (Term){.shape = shape, .a = a, .b = b, .may_end = may_end});
}

/* Alternatives form a list without repeats, highest first, or residues would grow without end. */
static guint32 either(ClewResidues *residues, guint32 a, guint32 b) {
    if (a == DEAD || b == DEAD || a == b)
        return MAX(a, b);
    const Term *x = term_at(residues, a);
    const Term *y = term_at(residues, b);
    guint32 head_a = x->shape == EITHER ? x->a : a;
    guint32 head_b = y->shape == EITHER ? y->a : b;
    guint32 head = MAX(head_a, head_b);
    if (head == head_a)
        a = x->shape == EITHER ? x->b : DEAD;
    if (head == head_b)
        b = y->shape == EITHER ? y->b : DEAD;
    guint32 tail = either(residues, a, b);
    if (tail == DEAD)
        return head;
    return intern(
        residues,
        (Term){.shape = EITHER, .a = head, .b = tail, .may_end = x->may_end || y->may_end});
}

static guint32 star(ClewResidues *residues, guint32 a) {
    return intern(residues, (Term){.shape = STAR, .a = a, .may_end = TRUE});
}

static guint32 times(ClewResidues *residues, guint32 a, guint32 count) {
    if (count == 0)
        return DONE;
    return intern(
        residues,
        (Term){.shape = TIMES, .a = a, .b = count, .may_end = term_at(residues, a)->may_end});
}

typedef struct {
    ClewResidues *residues;
    gboolean labels_change;
    gboolean *generous;
    GError **error;
} Translation;

static guint32 translate(const Translation *translation, const ClewPattern *pattern);

static gboolean takes_on_trust(const Translation *translation, const ClewExpr *expr) {
    gboolean trusts = expr && expr->reads_labels && translation->labels_change;
    *translation->generous |= trusts;
    return trusts;
}

static guint32 translate_repeat(const Translation *translation, const ClewPattern *pattern) {
    ClewResidues *residues = translation->residues;
    guint32 body = translate(translation, pattern->parts[0]);
    guint32 count = 0;
    if (pattern->repeat == CLEW_REPEAT_OPTIONAL)
        return either(residues, body, DONE);
    if (pattern->repeat == CLEW_REPEAT_PLUS)
        return join(residues, THEN, body, star(residues, body));
    if (pattern->repeat != CLEW_REPEAT_COUNTED || takes_on_trust(translation, pattern->expr))
        return star(residues, body);
    if (*translation->error ||
        !clew_eval_count(residues->views->eval, pattern->expr, &count, translation->error))
        return DEAD;
    return times(residues, body, count);
}

static guint32 translate_parts(const Translation *translation, const ClewPattern *pattern) {
    guint32 rest = pattern->kind == CLEW_PATTERN_CHOICE ? DEAD : DONE;
    for (guint i = pattern->n_parts; i-- > 0;) {
        guint32 part = translate(translation, pattern->parts[i]);
        if (pattern->kind == CLEW_PATTERN_CHOICE)
            rest = either(translation->residues, part, rest);
        else
            rest = join(translation->residues, pattern->kind == CLEW_PATTERN_SHUFFLE ? BOTH : THEN,
                        part, rest);
    }
    return rest;
}

static guint32 translate(const Translation *translation, const ClewPattern *pattern) {
    switch (pattern->kind) {
    case CLEW_PATTERN_EVENT: {
        gboolean tests = pattern->expr && !takes_on_trust(translation, pattern->expr);
        return intern(translation->residues, (Term){.shape = EVENT,
                                                    .a = pattern->event.name,
                                                    .guarded = tests ? pattern : NULL,
                                                    .event = pattern});
    }
    case CLEW_PATTERN_NAMED:
        return translate(translation, pattern->definition->pattern);
    case CLEW_PATTERN_REPEAT:
        return translate_repeat(translation, pattern);
    default:
        *translation->generous |= pattern->kind == CLEW_PATTERN_RETURN;
        return translate_parts(translation, pattern);
    }
}

guint32 clew_residue_of(ClewResidues *residues, const ClewPattern *pattern, gboolean labels_change,
                        gboolean *generous, GError **error) {
    return translate(&(Translation){residues, labels_change, generous, error}, pattern);
}

static gboolean event_fits(ClewViews *views, const Term *term, ClewEvent event, GError **error) {
    return clew_event_class_has(&term->event->event, views->history, event) &&
           (!term->guarded ||
            (!*error && clew_views_test_guard(views, term->guarded, event, error)));
}

guint32 clew_residue_after(ClewResidues *residues, guint32 residue, ClewEvent event,
                           GError **error) {
    const Term *term = term_at(residues, residue);
    if (term->shape == CONSTANT || term->shape == EVENT)
        return term->shape == EVENT && event_fits(residues->views, term, event, error) ? DONE
                                                                                       : DEAD;
    guint32 first = clew_residue_after(residues, term->a, event, error);
    if (term->shape == STAR)
        return join(residues, THEN, first, residue);
    if (term->shape == TIMES)
        return join(residues, THEN, first, times(residues, term->a, term->b - 1));
    gboolean second_may_start = term->shape != THEN || term_at(residues, term->a)->may_end;
    guint32 second = second_may_start ? clew_residue_after(residues, term->b, event, error) : DEAD;
    if (term->shape != EITHER)
        first = join(residues, term->shape, first, term->b);
    if (term->shape == BOTH)
        second = join(residues, BOTH, term->a, second);
    return either(residues, first, second);
}

void clew_residue_add_wanted(const ClewResidues *residues, guint32 residue, GPtrArray *wanted) {
    const Term *term = term_at(residues, residue);
    if (term->shape == EVENT && !g_ptr_array_find(wanted, term->event, NULL))
        g_ptr_array_add(wanted, (gpointer)term->event);
    if (term->shape == EVENT || term->shape == CONSTANT)
        return;
    clew_residue_add_wanted(residues, term->a, wanted);
    if (term->shape == EITHER || term->shape == BOTH ||
        (term->shape == THEN && term_at(residues, term->a)->may_end))
        clew_residue_add_wanted(residues, term->b, wanted);
}
