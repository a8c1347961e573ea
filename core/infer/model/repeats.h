/* Finds what a string repeats back to back. */
#pragma once

#include <glib.h>

typedef struct {
    const guint32 *letters;
    guint32 length;
} ClewLetters;

/* From `start` to `end`, each letter is like the one `period` before it. */
typedef struct {
    guint32 start;
    guint32 end;
    guint32 period; /* 0 if nothing repeats */
} ClewTandem;

/* The one that saves the most letters, of those that have two whole periods. It takes linear time,
 * for which it may overlook one that is a small part of the string. */
ClewTandem clew_find_repeat(ClewLetters string);
