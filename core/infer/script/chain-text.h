/* The chain of a pattern in the language. */
#pragma once

#include "infer/rules/patterns.h"

/* A line of a definition. */
typedef struct {
    GString *code;
    GString *comment;
} ClewLine;

typedef struct {
    GArray *lines; /* ClewLine */
    const ClewModel *model;
    guint32 letter;
    guint *needs;
    /* NULL, or the ClewStack of other events that it might take. Its own then say where they are.
     */
    const GArray *rivals;
} ClewChainWriter;

GArray *clew_lines_new(void);
ClewLine *clew_lines_add(GArray *lines);

/* Adds to `lines` and to `needs`. */
void clew_write_pattern(const ClewChainWriter *writer, const ClewRoundPattern *pattern);
