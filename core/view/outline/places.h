/* Where in the program each node of a match is: the innermost line that all its events were called
 * through. A line that serves many callers, as a wrapper's does, gives way to its caller. */
#pragma once

#include "tree/tree.h"

/* It is immutable. */
typedef struct ClewPlaces ClewPlaces;

/* Takes a pass over the tree. */
ClewPlaces *clew_places_new(const ClewTree *tree);
ClewPlaces *clew_places_ref(const ClewPlaces *places);
void clew_places_unref(ClewPlaces *places);

/* Its `place` is 0 if the events share none, and its `function` if that is not known. */
ClewStackFrame clew_places_get(const ClewPlaces *places, guint32 node);

/* "solve, halo.c:270", or in brief "halo.c:270"; NULL for no place. */
char *clew_place_text(ClewStackFrame place, gboolean is_brief);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPlaces, clew_places_unref)
