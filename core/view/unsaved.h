/* Statements that are not saved yet are kept among the user's own files, to outlive a crash. */
#pragma once

#include <glib.h>

gboolean clew_unsaved_write(const char *trace, const char *script, GError **error);

/* Returns NULL if none are kept for this trace. */
char *clew_unsaved_read(const char *trace);
void clew_unsaved_discard(const char *trace);
