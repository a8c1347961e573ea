/* A file that is written in a scratch folder beside its place, and moves there once it is whole.
 *
 * g_file_replace() on the place itself would not do. It writes a new or linked file where it lies,
 * and a kill leaves its temporary file for ever. */
#pragma once

#include "base/io/files.h"

#include <gio/gio.h>

typedef struct {
    const char *name; /* of the place, as it was given */
    char *target;     /* the same with links followed */
    ClewScratch *folder;
    char *path; /* absolute; another program may write there, in place of clew_draft_write() */
    GFileOutputStream *stream;
} ClewDraft;

/* Clear it even if this fails. */
gboolean clew_draft_begin(ClewDraft *draft, const char *path, GError **error);
gboolean clew_draft_write(ClewDraft *draft, gconstpointer data, gsize size, GError **error);

/* What is written next overwrites the start. */
gboolean clew_draft_rewind(ClewDraft *draft, GError **error);
gboolean clew_draft_commit(ClewDraft *draft, GError **error);

/* It takes a zeroed draft too. */
void clew_draft_clear(ClewDraft *draft);

/* All of the above at once. */
gboolean clew_file_write(const char *path, gconstpointer data, gsize size, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewDraft, clew_draft_clear)
