/* How a bundle's run was launched. A stranger may have written it. */
#pragma once

#include <glib.h>

typedef struct {
    GStrv command;
    char *folder;
} ClewRecorded;

/* Returns NULL if the trace does not say. */
ClewRecorded *clew_recorded_read(const char *trace);
void clew_recorded_free(ClewRecorded *recorded);

/* Words quoted so that none can hide or disguise another. */
char *clew_quote_words(const char *const *words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewRecorded, clew_recorded_free)
