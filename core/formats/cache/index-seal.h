/* A note beside an index that its checksum held since the machine started, which spares the next
 * open from reading it whole. Any write to the index breaks the seal. */
#pragma once

#include <glib.h>

#define CLEW_SEAL_ENDING ".seal"

/* `descriptor` is of the index at `path`. Sealing also marks it as used just now. */
void clew_index_seal(const char *path, int descriptor);
gboolean clew_index_is_sealed(const char *path, int descriptor);
