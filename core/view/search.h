/* What a search finds in a run. It is immutable.
 *
 * Every term of the text has to hold. `rank 3`, `tag 7` and `line 99` name one number, and a number
 * alone may be any of the three. `halo.c:27` is that line, anywhere on the stack. Any other word is
 * part of the name of the call, or of a routine or file on its stack, in any letter case; or of its
 * window or file, or its op there. */
#pragma once

#include "base/progress.h"
#include "tree/tree.h"

typedef struct {
    char *text;
    GArray *terms;    /* private */
    ClewIdSet *rows;  /* of the history, up to n_rows */
    ClewIdSet *calls; /* empty for an event table */
} ClewSearch;

/* Returns NULL if it is cancelled. */
ClewSearch *clew_search_new(const ClewHistory *history, const char *text,
                            const ClewProgress *progress);
ClewSearch *clew_search_ref(const ClewSearch *search);
void clew_search_unref(ClewSearch *search);

/* For what a view shows that is no single call, such as a row of the profile or a frame. `label`
 * has its names and "file:line", and `ranks` is NULL if it is not of any in particular. */
gboolean clew_search_finds(const ClewSearch *search, const char *label, const GArray *ranks);

/* The nodes of a ready-made tree that it finds, by their names and ranks. */
ClewIdSet *clew_search_find_nodes(const ClewSearch *search, const ClewTree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSearch, clew_search_unref)
