/* Finds debugging information that was split from its program, on this host only. */
#pragma once

#include <elfutils/libdwfl.h>

/* The `find_debuginfo` of Dwfl_Callbacks; libdw's own may ask a debuginfod server. It looks by
 * build id, then by .gnu_debuglink beside the path that is the module's name. */
int clew_find_debug_file(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr base,
                         const char *opened_as, const char *link, GElf_Word checksum, char **found);
