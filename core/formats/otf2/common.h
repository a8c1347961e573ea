/* What reading and writing OTF2 share. */
#pragma once

#include <glib.h>
#include <otf2/otf2.h>

/* What OTF2 has no place for travels in attributes named by this prefix and a column of an event
 * table, and in properties that hold the history's facts. An attribute of type UINT8 is nil. */
#define CLEW_OTF2_PREFIX "CLEW::"
#define CLEW_OTF2_FACT CLEW_OTF2_PREFIX "fact"

/* Keeps the library from printing its errors, and forgets this thread's. */
void clew_otf2_catch_errors(void);

/* The cause of this thread's first error since then, or NULL. */
const char *clew_otf2_first_error(void);
