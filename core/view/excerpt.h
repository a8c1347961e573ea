/* The lines of source around a call site. */
#pragma once

#include <glib.h>

typedef struct {
    char *file; /* its name, without folders */
    char *text; /* numbered lines */
    guint line; /* the site's own among them, from 0 */
} ClewExcerpt;

/* `site` is "file:line". Asks the debug information of the bundle's program where the file is, and
 * then looks beside the trace. Returns NULL if it is not found. */
ClewExcerpt *clew_excerpt_find(const char *trace, const char *site);
void clew_excerpt_free(ClewExcerpt *excerpt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewExcerpt, clew_excerpt_free)
