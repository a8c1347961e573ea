/* Tells the user's own code from the system's and from the runtime's, by the names of things. */
#pragma once

#include "base/stacks.h"

/* Of a program or shared library. */
ClewCodeOwner clew_owner_of_module(const char *path);

/* Of a compiled source or header, by its absolute path. */
ClewCodeOwner clew_owner_of_source(const char *path);

/* Of a routine without a source line, which may have been linked in statically. */
ClewCodeOwner clew_owner_of_routine(const char *name);

/* Of a Python source, by the name that its code objects have. */
ClewCodeOwner clew_owner_of_script(const char *path);
