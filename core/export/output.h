/* A draft that is written through a buffer, with reports of progress. */
#pragma once

#include "base/io/draft.h"
#include "base/progress.h"

typedef struct {
    GString *buffer; /* append to it, and call clew_output_step() often */
    ClewDraft draft;
    const ClewProgress *progress;
} ClewOutput;

gboolean clew_output_open(ClewOutput *output, const char *path, const ClewProgress *progress,
                          GError **error);

/* Writes the buffer if it is full, and then reports progress. */
gboolean clew_output_step(ClewOutput *output, guint64 done, guint64 total, GError **error);

/* Goes back, so that what comes next overwrites the start of the file. */
gboolean clew_output_rewind(ClewOutput *output, GError **error);
gboolean clew_output_commit(ClewOutput *output, GError **error);

/* Removes the file unless it was committed. It takes a zeroed output too. */
void clew_output_clear(ClewOutput *output);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewOutput, clew_output_clear)
