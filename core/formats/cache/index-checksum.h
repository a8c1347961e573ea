/* The checksum that ends an index. */
#pragma once

#include <glib.h>

/* Adds it to a file that is open for reading and writing. */
gboolean clew_index_append_checksum(int descriptor);

/* Reads the whole file, on all cores. */
gboolean clew_index_is_intact(int descriptor);
