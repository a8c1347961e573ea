/* The work done on a trace, as it is kept: its script, and the state of the views beside it. */
#pragma once

#include "base/progress.h"
#include "plot/drawing.h"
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

/* Saves all of the work or none: into the trace's own folder, or as a new folder with a copy of the
 * trace. For a name that ends in .clewz, or a trace that is one file, it packs both into one file.
 * A name that ends in .ari gets just the script. Both paths are canonical. */
gboolean clew_saved_write_as(const ClewSaved *saved, const char *trace, const char *path,
                             const ClewProgress *progress, GError **error);

/* Work not yet saved is kept among the user's own files, to outlive a crash. */
gboolean clew_unsaved_write(const char *trace, const char *script, GError **error);
char *clew_unsaved_read(const char *trace);
void clew_unsaved_discard(const char *trace);

/* Reading a view, which a stranger may have written. `view` may be NULL. */
const char *clew_view_get_text(json_object *view, const char *key);
gint64 clew_view_get_int(json_object *view, const char *key, gint64 low, gint64 high,
                         gint64 otherwise);

ClewZoom clew_view_get_zoom(json_object *view, const char *key);

void clew_view_set_zoom(json_object *view, const char *key, ClewZoom zoom);

/* These leave out text that is NULL. */
void clew_view_set_text(json_object *view, const char *key, const char *text);
void clew_view_set_int(json_object *view, const char *key, gint64 number);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSaved, clew_saved_clear)
