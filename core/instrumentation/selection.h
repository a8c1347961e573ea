/* Which routines to measure, from a selection file in TAU's syntax. */
#pragma once

#include "symbols/symbols.h"

typedef enum {
    CLEW_LIST_EXCLUDE,
    CLEW_LIST_INCLUDE,
    CLEW_LIST_FILE_EXCLUDE,
    CLEW_LIST_FILE_INCLUDE,
    CLEW_LIST_INSTRUMENT, /* read, and not applied */
    CLEW_N_LISTS,
} ClewList;

typedef struct {
    char *text;
    GPtrArray *lists[CLEW_N_LISTS];
    guint instrument_line; /* where the first INSTRUMENT_SECTION begins, or 0 */
} ClewSelectionFile;

/* `name` is for errors. */
ClewSelectionFile *clew_selection_parse(const char *name, const char *text, GError **error);
ClewSelectionFile *clew_selection_load(const char *path, GError **error);
void clew_selection_free(ClewSelectionFile *selection);

gboolean clew_selection_takes_file(const ClewSelectionFile *selection, const char *path);
gboolean clew_selection_takes_routine(const ClewSelectionFile *selection, const ClewSymbol *symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSelectionFile, clew_selection_free)
