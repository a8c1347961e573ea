/* Which routines to measure, from a selection file in TAU's syntax. */
#pragma once

#include "symbols/symbols.h"

typedef enum {
    CLEW_LIST_EXCLUDE,
    CLEW_LIST_INCLUDE,
    CLEW_LIST_FILE_EXCLUDE,
    CLEW_LIST_FILE_INCLUDE,
    CLEW_LIST_INSTRUMENT, /* only its `loops` entries */
    CLEW_N_LISTS,
} ClewList;

typedef struct {
    char *text;
    GPtrArray *lists[CLEW_N_LISTS];
    GPtrArray *remarks; /* on entries that are not applied, each with its place */
} ClewSelectionFile;

/* `name` is for errors. */
ClewSelectionFile *clew_selection_parse(const char *name, const char *text, GError **error);
ClewSelectionFile *clew_selection_load(const char *path, GError **error);
void clew_selection_free(ClewSelectionFile *selection);

gboolean clew_selection_takes_file(const ClewSelectionFile *selection, const char *path);
gboolean clew_selection_takes_routine(const ClewSelectionFile *selection, const ClewSymbol *symbol);

/* Whether the loops of a routine in a source are to be measured, or with NULL those of any. */
gboolean clew_selection_takes_loops(const ClewSelectionFile *selection, const char *path,
                                    const ClewSymbol *symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSelectionFile, clew_selection_free)
