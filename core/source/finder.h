/* Finds and reads the source of a frame: where it was built or run, where the user has said that it
 * is, or beside the trace or the program. One thread at a time may use a finder. */
#pragma once

#include "history/history.h"
#include "symbols/source-paths.h"

typedef struct {
    char *origin;  /* the path that the trace tells of, or NULL. Equal for frames of one file. */
    char *path;    /* NULL if it was not found */
    GBytes *text;  /* NULL if it was not read. While a file is unchanged, it is the same object. */
    char *problem; /* a sentence: why there is no text, or why it may not be what ran; or NULL */
} ClewSourceFile;

void clew_source_file_clear(ClewSourceFile *file);

typedef struct ClewSourceFinder ClewSourceFinder;

/* `history` is NULL for a job without a trace. `paths` is NULL if the trace is to be asked, which
 * waits for the first use. */
ClewSourceFinder *clew_source_finder_new(const ClewHistory *history, const ClewSourcePaths *paths);
ClewSourceFinder *clew_source_finder_new_for_path(const char *trace);
ClewSourceFinder *clew_source_finder_ref(ClewSourceFinder *finder);
void clew_source_finder_unref(ClewSourceFinder *finder);

/* These take a frame that has a file. */
ClewSourceFile clew_source_finder_open(ClewSourceFinder *finder, const ClewStackFrame *frame);
char *clew_source_finder_origin(ClewSourceFinder *finder, const ClewStackFrame *frame);

/* Where it is, or else where it was, or NULL. */
char *clew_source_finder_path(ClewSourceFinder *finder, const ClewStackFrame *frame);

/* The user says where it is. That goes for its neighbours and for later openings too. */
gboolean clew_source_finder_learn(ClewSourceFinder *finder, const ClewStackFrame *frame,
                                  const char *path, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSourceFile, clew_source_file_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSourceFinder, clew_source_finder_unref)
