/* Text that names lines of source, in labels that wrap. */
#pragma once

#include <glib.h>

/* Plain text as markup, in which no line breaks within "from halo.c:270", "3 ms" or "rank 7".
 * NULL gives "". */
char *clew_markup_keeping_places(const char *text);
