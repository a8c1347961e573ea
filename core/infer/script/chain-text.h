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
    /* A guarded event says where it is made: within `routine`, or without one at its site. */
    gboolean is_guarded;
    ClewQuark routine;
} ClewChainWriter;

GArray *clew_lines_new(void);
ClewLine *clew_lines_add(GArray *lines);

/* Adds to `lines` and to `needs`. */
void clew_write_pattern(const ClewChainWriter *writer, const ClewRoundPattern *pattern);
