#pragma once

#include <glib.h>

/* Keeps, of the names offered, the one that a misspelt name most likely meant. */
typedef struct {
    const char *wanted;
    const char *best;
    guint distance;
} ClewSuggestion;

void clew_suggestion_offer(ClewSuggestion *suggestion, const char *candidate);

/* "; did you mean 'x'?", or an empty string. */
char *clew_suggestion_format(const ClewSuggestion *suggestion);
