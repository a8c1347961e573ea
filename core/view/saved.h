/* The work done on a trace, as it is kept: its script, and the state of the views beside it. */
#pragma once

#include <glib.h>
#include <json.h>

typedef struct {
    char *script;      /* or NULL */
    json_object *view; /* an object, or NULL */
} ClewSaved;

void clew_saved_clear(ClewSaved *saved);

/* Finds nothing in a trace that holds no work. A view that is damaged, or of a later version, is
 * left out. */
ClewSaved clew_saved_read(const char *trace);

/* Whether the trace is a bundle's folder, and one that can be written to. */
gboolean clew_saved_can_write(const char *trace);

/* Each file is replaced whole or not at all, and the trace's own are not touched. */
gboolean clew_saved_write(const ClewSaved *saved, const char *bundle, GError **error);

/* Makes a new bundle with a copy of the trace's files and this work, whole or not at all. */
gboolean clew_saved_write_copy(const ClewSaved *saved, const char *bundle, const char *copy,
                               GError **error);

/* Work not yet saved is kept among the user's own files, to outlive a crash. */
gboolean clew_unsaved_write(const char *trace, const char *script, GError **error);
char *clew_unsaved_read(const char *trace);
void clew_unsaved_discard(const char *trace);

/* Reading a view, which a stranger may have written. `view` may be NULL. */
const char *clew_view_get_text(json_object *view, const char *key);
gint64 clew_view_get_int(json_object *view, const char *key, gint64 low, gint64 high,
                         gint64 otherwise);

/* These leave out text that is NULL. */
void clew_view_set_text(json_object *view, const char *key, const char *text);
void clew_view_set_int(json_object *view, const char *key, gint64 number);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSaved, clew_saved_clear)
