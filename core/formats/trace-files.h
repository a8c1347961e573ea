/* The files of any trace, unpacked if need be. */
#pragma once

#include "base/io/files.h"
#include "base/progress.h"
#include "formats/storage/bundle-files.h"
#include "history/history.h"

typedef struct {
    const char *path;    /* as the user gave it */
    ClewScratch *folder; /* these two are NULL unless that is a pack */
    char *unpacked;
    ClewBundle *bundle; /* NULL for other kinds of trace */
} ClewTraceFiles;

/* Where several processes share them, they have to be a bundle's folder. */
gboolean clew_trace_files_open(ClewTraceFiles *files, const char *path, gboolean are_shared,
                               const ClewProgress *progress, GError **error);
void clew_trace_files_clear(ClewTraceFiles *files);

/* Reads all of the trace. */
ClewHistory *clew_trace_files_read(const ClewTraceFiles *files, const ClewProgress *progress,
                                   GError **error);

/* Makes a history, or without one the error, name the pack: its folder is gone by the time they are
 * read. Returns the history. */
ClewHistory *clew_trace_files_name(const ClewTraceFiles *files, ClewHistory *history,
                                   GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewTraceFiles, clew_trace_files_clear)
