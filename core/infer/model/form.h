/* The loops and routines of a string of letters, as a tree. It takes the string as a pt-chain
 * would: all that it can, without backtracking. */
#pragma once

#include "base/containers/ids.h"
#include "base/quark.h"
#include "infer/model/repeats.h"

typedef enum {
    CLEW_FORM_LETTER,
    CLEW_FORM_SEQUENCE,
    CLEW_FORM_LOOP,   /* its parts in sequence, once or more */
    CLEW_FORM_OPTION, /* its parts in sequence, or nothing */
} ClewFormKind;

/* What clew_form_measure() saw of a form. */
typedef struct {
    guint32 n_tries;
    guint32 n_rounds; /* in all tries */
    guint32 least;    /* rounds in one try */
    guint32 most;
    guint32 last;
    guint32 n_changes; /* of that number, from one try to the next */
    guint32 period;    /* of an option: it is taken at every so many tries; or 0 */
    guint32 last_try;  /* that took a round */
    guint64 history;   /* a hash of the rounds in each try */
    guint32 onset;     /* where in the string it was first taken, or CLEW_NONE */
} ClewFormTally;

typedef struct ClewForm {
    ClewFormKind kind;
    guint32 letter;
    ClewQuark routine;             /* of a sequence that is a call */
    GPtrArray *parts;              /* empty in a letter */
    const struct ClewForm *parent; /* as of the last measuring */
    ClewFormTally tally;
} ClewForm;

/* Strings that one form has to take: parts of `letters`. */
typedef struct {
    const guint32 *letters;
    GArray *ends;
    gboolean is_open; /* the last may stop anywhere, as in a run that broke off */
} ClewSample;

/* One round of a loop. */
typedef struct {
    const ClewForm *loop;
    guint32 index;
    guint32 overall; /* through all tries */
    guint32 outer;   /* the iteration around it, or CLEW_NONE */
} ClewIteration;

/* Where a form takes a letter. */
typedef struct {
    const ClewForm *leaf; /* NULL if it does not get that far */
    guint32 iteration;    /* the innermost, or CLEW_NONE */
} ClewSpot;

ClewForm *clew_form_new(ClewFormKind kind, guint32 letter);
ClewForm *clew_form_copy(const ClewForm *form);
void clew_form_free(ClewForm *form);

/* Puts `count` parts from `first` on into a new one of that kind, which it returns. */
ClewForm *clew_form_wrap(ClewForm *form, guint first, guint count, ClewFormKind kind);

/* Puts the parts of a part in its place. */
void clew_form_unwrap(ClewForm *form, guint i);

/* Sets the tallies and parents. Returns whether it takes every string whole. */
gboolean clew_form_measure(ClewForm *form, const ClewSample *sample);

/* A ClewSpot for each letter of a string, as far as the form takes it. Fills `iterations`. */
GArray *clew_form_follow(const ClewForm *form, ClewLetters string, GArray *iterations);

/* Adds the letters with which it can begin. Returns whether it can also be empty. */
gboolean clew_form_add_firsts(const ClewForm *form, GPtrArray *leaves);

/* Adds the letters that can come after it. Returns whether the string can also end there. */
gboolean clew_form_add_followers(const ClewForm *form, GPtrArray *leaves);

void clew_form_add_leaves(const ClewForm *form, GPtrArray *leaves);

static inline ClewForm *clew_form_part(const ClewForm *form, guint i) {
    return form->parts->pdata[i];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewForm, clew_form_free)
