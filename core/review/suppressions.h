/* Entries that silence known findings, in the syntax of valgrind's. See docs/ci.md. */
#pragma once

#include "base/diagnostic.h"

typedef enum {
    CLEW_FRAME_ANY_NUMBER, /* "..." */
    CLEW_FRAME_FUNCTION,
    CLEW_FRAME_MODULE,
    CLEW_FRAME_SOURCE,
} ClewFrameTest;

typedef struct {
    ClewFrameTest test;
    GPatternSpec *name;
    guint32 line; /* or 0 for any */
} ClewFramePattern;

typedef struct {
    char *name;
    char *file;
    guint line;
    guint64 kinds;  /* a bit for each ClewDiagnosticKind */
    GArray *frames; /* ClewFramePattern, innermost first */

    guint n_silenced;
    gboolean has_matched;       /* if only some of a finding's cases */
    gboolean would_match_later; /* with "..." as its first line */
} ClewSuppression;

/* An array that owns its ClewSuppression. */
GPtrArray *clew_suppressions_new(void);

/* Adds a file's entries. Those for valgrind's own tools are passed over. */
gboolean clew_suppressions_read(GPtrArray *suppressions, const char *path, GError **error);

/* Takes the silenced ones out of `findings`, and returns their number. */
guint clew_silence(GPtrArray *findings, GPtrArray *suppressions);

/* The entries that would silence the findings of that severity or a graver one. */
char *clew_suppressions_for(const GPtrArray *findings, ClewSeverity mildest, guint *n_entries);
