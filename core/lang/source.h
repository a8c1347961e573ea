/* The text of a script, and errors that point into it. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    char *text; /* valid UTF-8, without a byte-order mark */
    guint32 length;
    guint lines_before; /* a prompt numbers its lines on from one piece of text to the next */
    gboolean is_file;   /* `name` is a path, and includes are looked for beside it */
} ClewSource;

typedef struct {
    const ClewSource *source;
    guint32 start;
    guint32 end;
} ClewSpan;

ClewSource *clew_source_new(const char *name, const char *text);

/* These two refuse what is not UTF-8, or is longer than a script may be. */
ClewSource *clew_source_from_text(const char *name, const char *text, GError **error);
ClewSource *clew_source_load(const char *path, GError **error);

ClewSource *clew_source_ref(const ClewSource *source);
void clew_source_unref(ClewSource *source);

/* Appends the spanned text with each run of white space as one blank. */
void clew_span_append(GString *out, ClewSpan span);

/* Sets an error with its place and returns FALSE. */
gboolean clew_fail_at(GError **error, ClewSpan span, ClewError code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Gives a place to an error that has none; a cancellation stays as it is. */
void clew_error_point_at(GError **error, ClewSpan span);

/* The line and column where a span starts, from 1. */
void clew_span_locate(ClewSpan span, guint *line, guint *column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSource, clew_source_unref)
