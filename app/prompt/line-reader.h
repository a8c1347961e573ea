/* Lines from standard input; on a terminal, with editing, history and completion. */
#pragma once

#include <glib.h>

typedef struct ClewLineReader ClewLineReader;
typedef GStrv (*ClewCompleteFunc)(const char *prefix, gpointer data);
typedef enum { CLEW_LINE_READ, CLEW_LINE_INTERRUPTED, CLEW_LINE_END } ClewLineResult;

ClewLineReader *clew_line_reader_new(ClewCompleteFunc complete, gpointer data);
void clew_line_reader_free(ClewLineReader *reader);
gboolean clew_line_reader_is_terminal(const ClewLineReader *reader);

/* Replaces the text of `line`, which keeps its line end. */
ClewLineResult clew_line_reader_read(ClewLineReader *reader, const char *prompt, GString *line);

/* Whether more input is there already. */
gboolean clew_line_reader_has_more(const ClewLineReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewLineReader, clew_line_reader_free)
