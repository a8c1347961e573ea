/* The work done on a trace, as it is kept: its script, and the state of the views beside it. */
#pragma once

#include "export/export.h"
#include "view/members.h"

typedef struct {
    char *script;               /* or NULL */
    json_object *view;          /* an object, or NULL */
    ClewPrivacy privacy;        /* of a pack or a script that it is written as */
    const ClewHistory *history; /* whose hosts such a script leaves out, or NULL */
} ClewSaved;

void clew_saved_clear(ClewSaved *saved);

/* Finds nothing in a trace that holds no work. A view that is damaged, or of a later version, is
 * left out. */
ClewSaved clew_saved_read(const char *trace);

/* Refuses a script that an editor has saved in another encoding, which a save would garble. */
gboolean clew_saved_check(const ClewSaved *saved, const char *trace, GError **error);

/* Whether the trace is a bundle's folder, and one that can be written to. */
gboolean clew_saved_can_write(const char *trace);

/* Saves all of the work or none: into the trace's own folder, or as a new folder with a copy of the
 * trace. For a name that ends in .clewz, or a trace that is one file, it packs both into one file.
 * A name that ends in .ari gets just the script. Both paths are canonical. */
gboolean clew_saved_write_as(const ClewSaved *saved, const char *trace, const char *path,
                             const ClewProgress *progress, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewSaved, clew_saved_clear)
