/* Gives each event of a phase a term, by its sort and the rule for its peer. */
#pragma once

#include "infer/model-private.h"

typedef struct {
    const ClewModel *model;
    GArray *terms;
    guint first[CLEW_MOST_SORTS]; /* by sort: its terms */
    guint end[CLEW_MOST_SORTS];
} ClewTermTable;

/* `sample` holds ClewShare by rank. Returns FALSE if there are more than CLEW_MOST_LETTERS. */
gboolean clew_term_table_init(ClewTermTable *table, const ClewModel *model, const GArray *sample);
void clew_term_table_clear(ClewTermTable *table);

/* Sets `letters` to the term of each event of a share, or CLEW_NONE for an exception. */
void clew_term_table_spell(const ClewTermTable *table, const ClewShare *share, GArray *letters);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewTermTable, clew_term_table_clear)
