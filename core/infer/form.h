/* The loops in a string of letters, as a tree. */
#pragma once

#include "base/bits.h"

enum { CLEW_MOST_LETTERS = 63 };

typedef enum {
    CLEW_FORM_LETTER,
    CLEW_FORM_SEQUENCE,
    CLEW_FORM_LOOP,   /* its parts in sequence, once or more */
    CLEW_FORM_OPTION, /* its parts in sequence, or nothing */
    CLEW_FORM_MIX,    /* its letters in no order that could be found */
} ClewFormKind;

typedef struct {
    ClewFormKind kind;
    guint32 letter;
    GPtrArray *parts; /* empty in a letter */

    /* What clew_form_measure() saw. */
    guint32 n_tries;
    guint32 n_rounds; /* in all tries */
    guint32 least;    /* rounds in one try */
    guint32 most;
    guint32 period;   /* of an option: it is taken at every so many tries; or 0 */
    guint32 last_try; /* that took a round */
} ClewForm;

typedef struct {
    const guint32 *letters;
    guint32 length;
} ClewLetters;

ClewForm *clew_form_new(ClewFormKind kind, guint32 letter);
void clew_form_free(ClewForm *form);

/* A sequence that takes the whole string without backtracking, as a pt-chain must. The letters are
 * below CLEW_MOST_LETTERS. */
ClewForm *clew_form_infer(ClewLetters string, guint32 n_procs);

/* A mix of the letters whose bits are set. */
ClewForm *clew_form_mix(guint64 letters);

/* Returns whether it takes the whole string without backtracking. */
gboolean clew_form_measure(ClewForm *form, ClewLetters string);

guint clew_form_count_letters(const ClewForm *form);
guint64 clew_form_alphabet(const ClewForm *form);

/* Where the last stretch begins whose letters do not occur before it. */
guint32 clew_last_stretch(ClewLetters string);

static inline ClewForm *clew_form_part(const ClewForm *form, guint i) {
    return form->parts->pdata[i];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewForm, clew_form_free)
